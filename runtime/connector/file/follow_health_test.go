//go:build unix

package file

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

func (r *rig) lag() int64 {
	lag, unit := r.health.Lag()
	assert.Equal(r, health.Bytes, unit)
	return lag
}

// awaitBusy waits until the partitions that hold event time back are those of these files.
func (r *rig) awaitBusy(want ...string) {
	r.Helper()
	r.until(fmt.Sprint("busy: ", want), func() bool {
		var busy []string
		for _, partition := range slices.Sorted(maps.Keys(r.idle)) {
			if path, _, _ := strings.Cut(partition, "#"); !r.idle[partition] {
				busy = append(busy, strings.TrimPrefix(path, r.dir+"/"))
			}
		}
		return slices.Equal(busy, want)
	})
}

func TestFollowedFileIsQuietSinceItsLastChange(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	r.idleAfter = time.Hour
	r.add("yesterday.log", "a\n")
	r.age("yesterday.log", 24*time.Hour)
	r.add("today.log", "a\n")
	r.start()
	r.await("a a")
	r.awaitBusy("today.log")
	r.add("yesterday.log", "b\n")
	r.await("a a b")
	r.awaitBusy("today.log", "yesterday.log")
}

func TestFollowedFileThatIsMissingGoesIdle(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.idleAfter = 100 * time.Millisecond
	r.start()
	r.awaitCondition(health.Missing, "app.log is not there")
	r.awaitBusy()
	r.add("app.log", "a\n")
	r.await("a")
	r.awaitHealth()
	r.awaitBusy()
}

func TestFollowOutlivesStaleHandles(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.idleAfter = time.Millisecond
	d := r.watchDisk()
	r.add("app.log", "a\n")
	r.start()
	r.await("a")
	d.epoch.Add(1)
	r.add("app.log", "b\n")
	r.await("a b")

	d.stale.Store(true)
	r.add("app.log", "c\n")
	r.awaitCondition(health.Unreadable, "app.log cannot be read")
	r.awaitBusy("app.log") // what cannot be looked at is not known to be quiet
	d.stale.Store(false)
	r.await("a b c")
	r.awaitHealth()
}

func TestFollowMeasuresLagWhileNothingReads(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.add("app.log", "a\n")
	r.start()
	r.await("a")
	r.flow.Lock()
	text := strings.Repeat(numbered("b"), 5)
	awaitLag := func(want int) {
		t.Helper()
		const inHand = 2 * 64 // a block of each file
		r.until(fmt.Sprint("a lag of ", want), func() bool { return int64(want-inHand) <= r.lag() && r.lag() <= int64(want) })
	}
	r.add("app.log", text)
	awaitLag(len(text))
	r.rename("app.log", "app.log.1")
	r.add("app.log", numbered("c"))
	awaitLag(len(text) + len(numbered("c")))
	r.flow.Unlock()
	r.await("a " + text + numbered("c"))
	awaitLag(0)
}

func TestFollowKeepsFewFilesOpen(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	d := r.watchDisk()
	var want string
	for i := range 2 * maxOpen {
		name := fmt.Sprint(i, ".log")
		r.add(name, name+"\n")
		r.age(name, time.Hour)
		want += name + "\n"
	}
	r.start()
	r.until("all files", func() bool { return len(r.records) == 2*maxOpen })
	assert.ElementsMatch(t, strings.Fields(want), r.records)
	assert.LessOrEqual(t, d.open.Load(), int64(maxOpen+1))
	r.add("0.log", "more\n")
	r.until("more", func() bool { return len(r.records) == 2*maxOpen+1 && r.records[2*maxOpen] == "more" })
	r.stop()
	r.until("closed files", func() bool { return d.open.Load() == 0 })
}

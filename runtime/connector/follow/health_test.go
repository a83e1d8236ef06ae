//go:build unix

package follow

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
	lag, unit := r.Health.Lag()
	assert.Equal(r, health.Bytes, unit)
	return lag
}

// awaitBusy waits until the partitions that hold event time back are those of these files.
func (r *rig) awaitBusy(want ...string) {
	r.Helper()
	r.Until(fmt.Sprint("busy: ", want), func() bool {
		var busy []string
		for _, partition := range slices.Sorted(maps.Keys(r.Idle)) {
			if path, _, _ := strings.Cut(partition, "#"); !r.Idle[partition] {
				busy = append(busy, strings.TrimPrefix(path, r.Dir+"/"))
			}
		}
		return slices.Equal(busy, want)
	})
}

func TestFollowedFileIsQuietSinceItsLastChange(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	r.IdleAfter = time.Hour
	r.Append("yesterday.log", "a\n")
	r.age("yesterday.log", 24*time.Hour)
	r.Append("today.log", "a\n")
	r.Start()
	r.Await("a a")
	r.awaitBusy("today.log")
	r.Append("yesterday.log", "b\n")
	r.Await("a a b")
	r.awaitBusy("today.log", "yesterday.log")
}

func TestFollowedFileThatIsMissingGoesIdle(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.IdleAfter = 100 * time.Millisecond
	r.Start()
	r.AwaitCondition(health.Missing, "app.log is not there")
	r.awaitBusy()
	r.Append("app.log", "a\n")
	r.Await("a")
	r.AwaitHealth()
	r.awaitBusy()
}

func TestFollowOutlivesStaleHandles(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.IdleAfter = time.Millisecond
	d := r.watchDisk()
	r.Append("app.log", "a\n")
	r.Start()
	r.Await("a")
	d.epoch.Add(1)
	r.Append("app.log", "b\n")
	r.Await("a b")

	d.stale.Store(true)
	r.Append("app.log", "c\n")
	r.AwaitCondition(health.Unreadable, "app.log cannot be read")
	r.awaitBusy("app.log") // what cannot be looked at is not known to be quiet
	d.stale.Store(false)
	r.Await("a b c")
	r.AwaitHealth()
}

func TestFollowMeasuresLagWhileNothingReads(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.Append("app.log", "a\n")
	r.Start()
	r.Await("a")
	r.Flow.Lock()
	text := strings.Repeat(numbered("b"), 5)
	awaitLag := func(want int) {
		t.Helper()
		const inHand = 2 * 64 // a block of each file
		r.Until(fmt.Sprint("a lag of ", want), func() bool { return int64(want-inHand) <= r.lag() && r.lag() <= int64(want) })
	}
	r.Append("app.log", text)
	awaitLag(len(text))
	r.Rename("app.log", "app.log.1")
	r.Append("app.log", numbered("c"))
	awaitLag(len(text) + len(numbered("c")))
	r.Flow.Unlock()
	r.Await("a " + text + numbered("c"))
	awaitLag(0)
}

func TestFollowKeepsFewFilesOpen(t *testing.T) {
	r := following(t, lines.Options{}, "*.log")
	d := r.watchDisk()
	var want string
	for i := range 2 * maxOpen {
		name := fmt.Sprint(i, ".log")
		r.Append(name, name+"\n")
		r.age(name, time.Hour)
		want += name + "\n"
	}
	r.Start()
	r.Until("all files", func() bool { return len(r.Records) == 2*maxOpen })
	assert.ElementsMatch(t, strings.Fields(want), r.Records)
	assert.LessOrEqual(t, d.open.Load(), int64(maxOpen+1))
	r.Append("0.log", "more\n")
	r.Until("more", func() bool { return len(r.Records) == 2*maxOpen+1 && r.Records[2*maxOpen] == "more" })
	r.Stop()
	r.Until("closed files", func() bool { return d.open.Load() == 0 })
}

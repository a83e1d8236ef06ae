//go:build unix

package file

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

func reloading(t *testing.T, paths ...string) *rig {
	t.Parallel()
	r := newRig(t, lines.Options{}, paths...)
	r.source.Reload = time.Millisecond
	return r
}

func TestReloadReplacesTheWholeTable(t *testing.T) {
	r := reloading(t, "base.gz", "*.list")
	r.write("base.gz", string(compression.Append("base.gz", nil, []byte("a\n"))))
	r.write("1.list", "b") // never had a line ending, and needs none
	r.start()
	r.await("a b")
	r.write("1.list", "c")
	r.await("a c")
	r.write("2.list", "d\n")
	r.await("a c d")
	r.remove("1.list")
	r.await("a d")
	r.write("2.list", "\n")
	r.await("a")
}

func TestReloadKeepsTheOldTable(t *testing.T) {
	for reason, spoil := range map[string]func(*rig){
		"no such file":       func(r *rig) { r.remove("list") },
		"list is empty":      func(r *rig) { r.write("list", "") },
		"list:2: it is bad":  func(r *rig) { r.write("list", "c\nbad\n") },
		"looks half-written": func(r *rig) { r.write("list", "c\nd") },
	} {
		t.Run(reason, func(t *testing.T) {
			r := reloading(t, "list")
			r.write("list", "a\nb\n")
			r.start()
			r.await("a b")
			spoil(r)
			r.awaitLog(reason)
			r.awaitCondition(health.Stale, "the old table is kept")
			assert.NotContains(t, r.health.Conditions()[0].Cause, "it is bad", "a reason may quote a record")
			r.stop()
			r.start()
			r.until("a second warning", func() bool { return strings.Count(r.log.String(), reason) >= 2 })
			r.await("a b")
			r.write("list", "e\n")
			r.await("e")
			r.awaitHealth()
		})
	}
}

func TestReloadNeedsAFirstTable(t *testing.T) {
	r := reloading(t, "list")
	require.ErrorContains(t, r.tryStart(), "no such file")
	r.write("list", "")
	require.ErrorContains(t, r.tryStart(), "is empty")
	r.write("list", "bad\n")
	assert.ErrorContains(t, r.tryStart(), "list:1: it is bad")
}

func TestReloadPassesOverAFileThatIsBeingWritten(t *testing.T) {
	r := reloading(t, "list")
	r.write("list", "a\n")
	r.start()
	r.until("a warning", func() bool {
		r.add("list", "a\n")
		return strings.Contains(r.log.String(), "still being written")
	})
	r.write("list", "b\n")
	r.await("b")
}

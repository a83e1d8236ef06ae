//go:build unix

package file

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/sourcetest"
	"github.com/streamgen-dev/streamgen/runtime/format/lines"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

func init() { settle = 100 * time.Millisecond }

func reloading(t *testing.T, paths ...string) *sourcetest.Rig {
	t.Parallel()
	r := sourcetest.New(t, lines.Options{}, paths...)
	r.Source = func() connector.Source[string] {
		return Source[string]{Paths: r.Paths, Formats: r.Formats, Reload: time.Millisecond}
	}
	return r
}

func TestReloadReplacesTheWholeTable(t *testing.T) {
	r := reloading(t, "base.gz", "*.list")
	r.WriteFile("base.gz", string(compression.Append("base.gz", nil, []byte("a\n"))))
	r.WriteFile("1.list", "b") // never had a line ending, and needs none
	r.Start()
	r.Await("a b")
	r.WriteFile("1.list", "c")
	r.Await("a c")
	r.WriteFile("2.list", "d\n")
	r.Await("a c d")
	r.Remove("1.list")
	r.Await("a d")
	r.WriteFile("2.list", "\n")
	r.Await("a")
}

func TestReloadKeepsTheOldTable(t *testing.T) {
	for reason, spoil := range map[string]func(*sourcetest.Rig){
		"no such file":       func(r *sourcetest.Rig) { r.Remove("list") },
		"list is empty":      func(r *sourcetest.Rig) { r.WriteFile("list", "") },
		"list:2: it is bad":  func(r *sourcetest.Rig) { r.WriteFile("list", "c\nbad\n") },
		"looks half-written": func(r *sourcetest.Rig) { r.WriteFile("list", "c\nd") },
	} {
		t.Run(reason, func(t *testing.T) {
			r := reloading(t, "list")
			r.WriteFile("list", "a\nb\n")
			r.Start()
			r.Await("a b")
			spoil(r)
			r.AwaitLog(reason)
			r.AwaitCondition(health.Stale, "the old table is kept")
			assert.NotContains(t, r.Health.Conditions()[0].Cause, "it is bad", "a reason may quote a record")
			r.Stop()
			r.Start()
			r.Until("a second warning", func() bool { return strings.Count(r.Logs.String(), reason) >= 2 })
			r.Await("a b")
			r.WriteFile("list", "e\n")
			r.Await("e")
			r.AwaitHealth()
		})
	}
}

func TestReloadNeedsAFirstTable(t *testing.T) {
	r := reloading(t, "list")
	require.ErrorContains(t, r.TryStart(), "no such file")
	r.WriteFile("list", "")
	require.ErrorContains(t, r.TryStart(), "is empty")
	r.WriteFile("list", "bad\n")
	assert.ErrorContains(t, r.TryStart(), "list:1: it is bad")
}

func TestReloadPassesOverAFileThatIsBeingWritten(t *testing.T) {
	r := reloading(t, "list")
	r.WriteFile("list", "a\n")
	r.Start()
	r.Until("a warning", func() bool {
		r.Append("list", "a\n")
		return strings.Contains(r.Logs.String(), "still being written")
	})
	r.WriteFile("list", "b\n")
	r.Await("b")
}

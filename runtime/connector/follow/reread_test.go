//go:build unix

package follow

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format/lines"
)

// again is a second reading up to the saved positions.
type again struct {
	Source[string]
	reached map[string][]byte
}

func (a again) Open(ctx context.Context, r connector.Reading[string]) error {
	r.Saved, r.Reached = nil, a.reached
	return a.Source.Open(ctx, r)
}

func TestATableRemembersItsRotatedFiles(t *testing.T) {
	r := following(t, lines.Options{}, "app.log")
	r.Broadcasts = true
	r.Append("app.log", "a\n")
	r.Start()
	read := "a"
	for i, line := range []string{"b", "c", "d", "e"} {
		r.Await(read)
		r.Rename("app.log", fmt.Sprint("app.log-2026010", i+1))
		r.Append("app.log", line+"\n")
		read += " " + line
	}
	r.Await(read)
	r.Remove("app.log-20260101")
	r.awaitPartitions(4)
	r.Stop()

	second := again{Source[string]{Paths: r.Paths, Formats: r.Formats}, r.Positions}
	r.Source, r.Positions = func() connector.Source[string] { return second }, map[string][]byte{}
	r.Start()
	r.Await(read + " b c d e")
	r.Stop()

	r.Remove("app.log-20260103")
	assert.ErrorContains(t, r.TryStart(), "app.log-20260103 is gone or overwritten")
}

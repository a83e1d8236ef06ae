// Package busy is the simulation's pipeline with a fan-out, processing timers and a reloaded table.
package busy

import (
	"fmt"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime"
	"github.com/streamgen-dev/streamgen/runtime/internal/simulation/pace"
)

//go:generate go tool streamgen generate

// Parts is how many rows the table has, and Keys how many keys the copies have.
const (
	Parts = 4
	Keys  = 5
)

// Copies returns how many copies are made of a row.
func Copies(id int64) int64 {
	if id%8 == 5 {
		return 40
	}
	return id % 3
}

// Count numbers the rows of each key.
type Count struct{}

// ProcessElement passes a row on with its number.
func (*Count) ProcessElement(ctx *CountContext, row Row, out *CountCollector) error {
	pace.Work()
	seen, _ := ctx.Seen().Get()
	ctx.Seen().Set(seen + 1)
	out.Collect(Counted{ID: row.ID, Key: row.Key, Note: row.Note, Nth: seen + 1})
	return nil
}

// Copier copies rows, and marks them with the version of the table.
type Copier struct{}

// ProcessBroadcastElement appends, so that a part which is applied twice shows.
func (*Copier) ProcessBroadcastElement(ctx *CopierBroadcastContext, part Part, _ *CopierCollector) error {
	pace.Work()
	ctx.Parts().Append(part.Part, part.Version)
	return nil
}

// ProcessElement fails unless the table is all of one version.
func (*Copier) ProcessElement(ctx *CopierContext, row Row, out *CopierCollector) error {
	pace.Work()
	var versions []int64
	for _, ofPart := range ctx.Parts().All() {
		versions = slices.AppendSeq(versions, ofPart.All())
	}
	if len(versions) != Parts || slices.Min(versions) != slices.Max(versions) {
		return fmt.Errorf("the table is not whole: its parts have the versions %v", versions)
	}
	for i := range Copies(row.ID) {
		out.Collect(Copy{ID: row.ID, Key: (row.ID + i) % Keys, Copy: i, Version: versions[0]})
	}
	return nil
}

// Echo numbers the copies of each key. It passes some on at once and the rest from timers, so a
// timer that fires at another point in a replay changes the output.
type Echo struct{}

// ProcessElement sets some timers for a time that has already come.
func (*Echo) ProcessElement(ctx *EchoContext, c Copy, out *EchoCollector) error {
	if c.Copy < 2 {
		pace.Work()
	}
	if (c.ID+c.Copy)%2 == 0 {
		emit(ctx, c, out)
		return nil
	}
	ctx.Waiting().Append(c)
	ctx.RegisterProcessingTimer(ctx.ProcessingTime().Add(time.Duration(c.ID%3-1) * 300 * time.Millisecond))
	return nil
}

// OnTimer passes on the copies that wait.
func (*Echo) OnTimer(ctx *EchoContext, _ runtime.Timer, out *EchoCollector) error {
	pace.Work()
	for c := range ctx.Waiting().All() {
		emit(ctx, c, out)
	}
	ctx.Waiting().Clear()
	return nil
}

func emit(ctx *EchoContext, c Copy, out *EchoCollector) {
	seen, _ := ctx.Seen().Get()
	c.Nth = seen + 1
	ctx.Seen().Set(c.Nth)
	out.Collect(c)
}

// Pass keeps every copy.
func Pass(Copy) (bool, error) { return true, nil }

// Package tables looks each word up in a table of each kind. The followed one also feeds a sink.
package tables

import (
	"context"
	"fmt"
	"time"
)

type Custom struct{}

// Run is slow to complete its table, so that events would overtake it if they could.
func (*Custom) Run(ctx context.Context, resume []byte, out *CustomEmitter) error {
	if len(resume) == 0 {
		time.Sleep(20 * time.Millisecond)
		if err := out.Emit(Row{Key: "a", Name: "custom"}, []byte("sent")); err != nil {
			return err
		}
	}
	out.CaughtUp()
	<-ctx.Done()
	return nil
}

// Named keeps nothing until it has been opened, as it must be when its table is read again.
type Named struct{ open bool }

func (n *Named) Open(context.Context) error {
	n.open = true
	return nil
}

func (n *Named) Filter(row Row) (bool, error) { return n.open && row.Name != "", nil }

func Doubled(row Row, out *DoubledCollector) error {
	out.Collect(row)
	row.Key += row.Key
	out.Collect(row)
	return nil
}

func Labels(row Row) (Label, error) { return Label{row.Key, row.Name}, nil }

func Keys(row Row) (Line, error) { return Line{row.Key}, nil }

type Join struct{}

func (*Join) ProcessElement(ctx *JoinContext, event Event, out *JoinCollector) error {
	count, _ := ctx.Count().Get()
	ctx.Count().Set(count + 1)
	plain, _ := ctx.Plain().Get(event.Word)
	label, _ := ctx.Labels().Get(event.Word)
	reloaded, _ := ctx.Reloaded().Get(event.Word)
	followed, _ := ctx.Followed().Get(event.Word + event.Word)
	custom, _ := ctx.Custom().Get(JoinCustomKey{event.Word})
	out.Collect(Line{fmt.Sprint(count+1, plain, label, reloaded, followed, custom)})
	return nil
}

// Count says how large its lookup is as each row of that is broadcast.
type Count struct{}

func (*Count) ProcessBroadcastElement(ctx *CountBroadcastContext, row Row, out *CountCollector) error {
	out.Collect(Line{fmt.Sprint(row.Key, ctx.Both().Len())})
	return nil
}

func (*Count) ProcessElement(*CountContext, Event, *CountCollector) error { return nil }

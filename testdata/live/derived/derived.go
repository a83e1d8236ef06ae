// Package derived has lookups that cannot be read again.
package derived

import "fmt"

func Kept(Tick) (bool, error) { return true, nil }

type Noted struct{}

func (*Noted) ProcessElement(_ *NotedContext, tick Tick, out *NotedCollector) error {
	out.Collect(tick)
	return nil
}

type Join struct{}

func (*Join) ProcessElement(ctx *JoinContext, tick Tick, out *JoinCollector) error {
	out.Collect(Line{fmt.Sprint(tick.At.Unix(), ctx.Direct().Len(), ctx.Filtered().Len(), ctx.Processed().Len())})
	return nil
}

package state

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/streamgen-dev/streamgen/runtime"
)

// hook is called by the operators below, with the name of the call and its number, if it has one.
var hook = func(ctx context.Context, call string, n int64) error { return nil }

// extra lets a call of the operators below emit more.
var extra = func(call string, n int64, out collector) {}

type collector interface{ Collect(Count) }

// unclosed counts the instances that have opened and not closed.
var unclosed atomic.Int64

func opened(err error) error {
	if err == nil {
		unclosed.Add(1)
	}
	return err
}

// Doubler emits each number twice.
type Doubler struct{}

func (*Doubler) Open(ctx context.Context) error { return opened(hook(ctx, "doubler opens", 0)) }

func (*Doubler) Close() error {
	unclosed.Add(-1)
	return hook(context.Background(), "doubler closes", 0)
}

func (*Doubler) ProcessElement(ctx *DoublerContext, n Count, out *DoublerCollector) error {
	out.Collect(n)
	out.Collect(n)
	extra("doubler", n.Count, out)
	return hook(ctx.Context(), "doubler", n.Count)
}

// onWrite gets what reaches the sink Rejoined.
var onWrite = func(Count) {}

// Rejoined must have all of a step from Restless, before it takes any of it from Chained.
type Rejoined struct{}

func (*Rejoined) Write(_ context.Context, n Count) error {
	onWrite(n)
	return nil
}

func (*Rejoined) Flush(context.Context) error { return nil }

func Chained(n Count) (Count, error) { return n, hook(context.Background(), "chained", n.Count) }

// Restless keeps a processing timer due from the number -1 until input ends.
type Restless struct{}

func (*Restless) Open(ctx context.Context) error { return opened(hook(ctx, "restless opens", 0)) }

func (*Restless) Close() error {
	unclosed.Add(-1)
	return nil
}

func (*Restless) ProcessElement(ctx *RestlessContext, n Count, out *RestlessCollector) error {
	if n.Count == -1 {
		ctx.RegisterProcessingTimer(ctx.ProcessingTime())
	}
	ctx.Seen().Set(true)
	out.Collect(n)
	extra("restless", n.Count, out)
	return hook(ctx.Context(), "restless", n.Count)
}

func (*Restless) OnTimer(ctx *RestlessContext, timer runtime.Timer, _ *RestlessCollector) error {
	if !timer.Final {
		ctx.RegisterProcessingTimer(ctx.ProcessingTime().Add(time.Nanosecond))
	}
	return hook(ctx.Context(), "timer", 0)
}

func (*Restless) OnEnd(ctx *RestlessContext, out *RestlessCollector) error {
	extra("end", ctx.Key(), out)
	ctx.RegisterProcessingTimer(time.Unix(0, 0))
	return nil
}

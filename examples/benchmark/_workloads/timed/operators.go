package main

import (
	"time"

	"github.com/streamgen-dev/streamgen/runtime"
)

const period = 5 * time.Minute

// Watch sums up a device's readings one period after the first, each judged by the limit of its time.
type Watch struct{}

func (*Watch) ProcessBroadcastElement(ctx *WatchBroadcastContext, rule Rule, out *WatchCollector) error {
	ctx.Limits().Put(rule.Sensor, rule.Limit)
	return nil
}

func (*Watch) ProcessElement(ctx *WatchContext, reading Reading, out *WatchCollector) error {
	tally, open := ctx.Tally().Get()
	if !open {
		ctx.RegisterEventTimer(reading.At.Add(period))
	}
	tally.Readings++
	tally.Last = reading.Value
	if limit, ok := ctx.Limits().Get(reading.Sensor); ok && reading.Value > limit {
		tally.Breaches++
	}
	ctx.Tally().Set(tally)
	return nil
}

func (*Watch) OnTimer(ctx *WatchContext, timer runtime.Timer, out *WatchCollector) error {
	tally, _ := ctx.Tally().Get()
	ctx.Tally().Clear()
	out.Collect(Summary{Device: ctx.Key(), Readings: tally.Readings, Breaches: tally.Breaches, Last: tally.Last, At: timer.At})
	return nil
}

package runtime

import (
	"context"
	"slices"
	"time"
)

// TB is the part of testing.TB that a harness uses.
type TB interface {
	Helper()
	Cleanup(func())
	Context() context.Context
	Fatalf(format string, args ...any)
}

// A Harness runs one operator for a generated test harness, through the code that a real run uses.
// It has one clock, for event time and processing time alike, which starts at the Unix epoch.
type Harness struct {
	t        TB
	graph    *Graph
	node     *Node
	operator any
	epoch    epoch
	input    *partition
	now      instant
	records  uint64
	keep     []func()
	ended    bool
}

// NewHarness returns a harness for the user's operator, and the graph to declare its streams in.
func NewHarness(t TB, operator any) (*Harness, *Graph) {
	h := &Harness{t: t, operator: operator, now: unixEpoch}
	o, _ := newOptions(1, nil) // the defaults are valid
	o.harness = h
	h.graph = &Graph{options: o}
	return h, h.graph
}

// Start opens n, whose chain addChain adds.
func (h *Harness) Start(n *Node, addChain func()) {
	h.t.Helper()
	h.node = n
	addChain()
	r := newRun(n.Name, h.graph)
	r.ctx, h.epoch.run = h.t.Context(), r
	h.input = &partition{feed: &feed{node: n}, name: "input"}
	r.feeder.feeds = []*feed{h.input.feed}
	h.check(r.feeder.add(h.input))
	h.t.Cleanup(func() { h.check(r.closeChains()) })
	h.check(h.graph.chains[0].open(r.ctx))
}

// Keep returns a function that gives all that the operator has put on s so far.
func Keep[T any](h *Harness, s *Stream[T]) func() []T {
	var kept []T
	h.keep = append(h.keep, func() { kept = append(kept, s.batch(&h.epoch).Records...) })
	return func() []T { return slices.Clone(kept) }
}

// MainInput is what Send calls the input that is not one of the chain's Broadcasts.
const MainInput = -1

// Send passes a record to an input of the operator at time at, or now if that is past.
func Send[T any](h *Harness, input int, record T, at time.Time) {
	h.t.Helper()
	h.step(at, func(e *epoch) {
		h.records++
		step := e.addStep(position{time: h.now, place: h.input.place | h.records})
		h.graph.chains[0].inlet(input).(*Stream[T]).batch(e).Add(record, step)
	})
}

// AdvanceTo moves the clock forward, and fires the timers up to and including t.
func (h *Harness) AdvanceTo(t time.Time) {
	h.t.Helper()
	if t.Before(h.now.time()) {
		h.t.Fatalf("AdvanceTo(%s): the clock is at %v, and cannot go back", t.Format(time.RFC3339Nano), h.now)
	}
	h.step(t, func(e *epoch) { e.until++ })
}

// End ends the input: the remaining timers fire, then OnEnd, then Close.
func (h *Harness) End() {
	h.t.Helper()
	h.step(time.Time{}, func(e *epoch) {
		e.arrival.ends, e.until = true, never
		h.input.feed.endedIn.Store(e.number)
	})
	h.ended = true
	h.check(h.epoch.run.closeChains())
}

func (h *Harness) step(at time.Time, fill func(*epoch)) {
	h.t.Helper()
	if h.ended {
		h.t.Fatalf("the input of %s has ended", h.node.Name)
	}
	e := &h.epoch
	e.from = h.now
	if at.After(h.now.time()) {
		now, ok := instantOf(at)
		if !ok {
			h.check(outOfRange(at))
		}
		h.now = now
	}
	e.now, e.until, e.latest, e.horizon = h.now, h.now, h.now, position{time: h.now, place: afterRecords}
	e.begin()
	fill(e)
	e.run.runChains(e)
	e.number++
	for _, keep := range h.keep {
		keep()
	}
	h.check(e.run.failure.error())
}

func (h *Harness) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatalf("%v", err)
	}
}

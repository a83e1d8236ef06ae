package modeltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/schema"
)

// A graph is a pipeline as the model and the templates know it. Each list is in schema order.
type graph struct {
	seed                      uint64
	Name                      string
	Sources, Operators, Sinks []*node
	// Nested spreads the same row over a list, a map, an enum and records, so that keys and state have those.
	Nested bool
}

type node struct {
	Name, Kind string
	Timed      bool
	From       []stream

	MaxDelay   time.Duration
	MaxAhead   time.Duration // 0 for never
	AcceptLate bool

	Side             bool
	KeyBy            string                   // as the schema spells it
	States           map[string]time.Duration // the ttl of "value", "list" and "map"
	Timers, OnEnd    bool
	Broadcast        []stream
	Lookups          []lookup
	Size, Slide, Gap time.Duration
	Offset           time.Duration
	Placement        string // a line of the schema that must not change results

	File string
}

type lookup struct {
	From  []stream
	KeyBy string
}

type stream struct {
	node *node
	side bool
}

func (s stream) String() string {
	if s.side {
		return s.node.Name + ".side"
	}
	return s.node.Name
}

func (n *node) BroadcastIsTimed() bool { return n.Broadcast[0].node.Timed }

func (n *node) broadcastInputs() []stream {
	inputs := slices.Clone(n.Broadcast)
	for _, l := range n.Lookups {
		inputs = append(inputs, l.From...)
	}
	return inputs
}

func (n *node) inputs() []stream { return append(n.broadcastInputs(), n.From...) }

// feeds reports whether n is, or is above, one of the streams.
func (n *node) feeds(streams []stream) bool {
	return slices.ContainsFunc(streams, func(s stream) bool { return s.node == n || n.feeds(s.node.inputs()) })
}

// A dice makes seeded choices.
type dice struct{ *rand.Rand }

func newDice(seed, purpose uint64) dice { return dice{rand.New(rand.NewPCG(seed, purpose))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) seconds(least, most int) time.Duration {
	return time.Duration(least+d.IntN(most-least+1)) * time.Second
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// randomGraph grows a graph an operator at a time, and draws again where that leaves its sources
// with no order.
func randomGraph(seed uint64) *graph {
	d := newDice(seed, 0)
	g := &graph{seed: seed, Name: fmt.Sprint("graph", seed), Nested: newDice(seed, 101).oneIn(2)}
	var streams []stream
	timedShare := pick(d, 0, 2, 3, 3, 3, 4)
	for i := range 2 + d.IntN(3) {
		n := &node{Name: fmt.Sprint("source", i), Kind: "source", Timed: d.IntN(4) < timedShare}
		n.MaxDelay, n.AcceptLate = pick(d, 0, d.seconds(1, 6)), d.oneIn(2)
		g.Sources = append(g.Sources, n)
		streams = append(streams, stream{node: n})
	}
	for count := 5 + d.IntN(6); len(g.Operators) < count; {
		n := randomOperator(d, fmt.Sprint("op", len(g.Operators)), streams)
		trial := &graph{Sources: g.Sources, Operators: append(slices.Clone(g.Operators), n)}
		if !trial.hasOrder() {
			continue
		}
		g.Operators = trial.Operators
		streams = append(streams, n.outputs()...)
	}
	g.addSink(randomUnion(d, streams, pick(d, streams...).node.Timed, 1))
	g.sinkUnreadStreams()
	timing := newDice(seed, 100)
	for _, n := range slices.Concat(g.Sources, g.Operators) {
		n.MaxAhead = pick(timing, 0, timing.seconds(1, 3), timing.seconds(1, 20))
		if n.Slide > 0 {
			n.Offset = timing.seconds(0, int(n.Slide.Seconds())-1)
		}
	}
	d.Shuffle(len(g.Operators), func(i, j int) { g.Operators[i], g.Operators[j] = g.Operators[j], g.Operators[i] })
	return g
}

func (n *node) outputs() []stream {
	if n.Side {
		return []stream{{n, false}, {n, true}}
	}
	return []stream{{n, false}}
}

func (g *graph) addSink(from []stream) {
	name := fmt.Sprint("sink", len(g.Sinks))
	g.Sinks = append(g.Sinks, &node{Name: name, Kind: "sink", From: from, File: name + ".csv"})
}

func (g *graph) sinkUnreadStreams() {
	for _, n := range slices.Concat(g.Sources, g.Operators) {
		for _, s := range n.outputs() {
			reads := func(reader *node) bool { return slices.Contains(reader.inputs(), s) }
			if !slices.ContainsFunc(slices.Concat(g.Operators, g.Sinks), reads) {
				g.addSink([]stream{s})
			}
		}
	}
}

// hasOrder reports whether the untimed sources can be read broadcast side first.
func (g *graph) hasOrder() bool {
	_, ok := untimedOrder(g)
	return ok
}

// randomUnion picks streams that are all timed or all untimed: another after each, one time in odds.
func randomUnion(d dice, streams []stream, timed bool, odds int) []stream {
	fit := slices.DeleteFunc(slices.Clone(streams), func(s stream) bool { return s.node.Timed != timed })
	var union []stream
	for len(fit) > 0 && len(union) < 3 && (union == nil || d.oneIn(odds)) {
		i := max(d.IntN(len(fit)), d.IntN(len(fit))) // later streams make deeper graphs
		union = append(union, fit[i])
		fit = slices.Delete(fit, i, i+1)
	}
	return union
}

func randomOperator(d dice, name string, streams []stream) *node {
	n := &node{Name: name, Timed: pick(d, streams...).node.Timed}
	n.Kind = string(pick(d, schema.KindFilter, schema.KindMap, schema.KindFlatMap, schema.KindAggregate, schema.KindAggregate,
		schema.KindProcess, schema.KindProcess, schema.KindProcess, schema.KindProcess))
	n.From = randomUnion(d, streams, n.Timed, 4)
	n.Placement = pick(d, "", "", "", "", "", "", "parallelism: 1", "parallelism: 3", "chain: head", "chain: never")
	keyBy := pick(d, "a", "a", "b", "[b, a]", "[b, a]", "[]")
	switch n.Kind {
	case "flat_map":
		n.Side = d.oneIn(2)
	case "aggregate":
		n.KeyBy = keyBy
		if n.Timed {
			addWindow(d, n)
		}
	case "process":
		n.Side = d.oneIn(3)
		if !d.oneIn(3) {
			n.KeyBy = keyBy
			addState(d, n)
		}
		broadcast := func() []stream { return randomUnion(d, streams, n.Timed && !d.oneIn(3), 5) }
		if d.oneIn(2) {
			n.Broadcast = broadcast()
		}
		for range pick(d, 0, 0, 0, 1, 1, 2) {
			if from := broadcast(); from != nil {
				n.Lookups = append(n.Lookups, lookup{from, pick(d, "a", "b", "[b, a]")})
			}
		}
	}
	return n
}

func addWindow(d dice, n *node) {
	switch d.IntN(4) {
	case 0:
		n.Size = d.seconds(1, 10)
		n.Slide = n.Size
	case 1:
		n.Slide = d.seconds(2, 4)
		n.Size = n.Slide + d.seconds(1, 5)
	case 2:
		n.Gap = d.seconds(1, 6)
	}
}

func addState(d dice, n *node) {
	n.States = map[string]time.Duration{}
	for range pick(d, 0, 1, 1, 2, 3, 4) {
		var ttl time.Duration
		if n.Timed && d.oneIn(2) {
			ttl = d.seconds(1, 12)
		}
		n.States[pick(d, "value", "list", "map")] = ttl
	}
	n.Timers = n.Timed && !d.oneIn(3)
	n.OnEnd = len(n.States) > 0 && d.oneIn(2)
}

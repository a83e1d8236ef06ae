//go:build streamgen_flink

package runtime

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// keyedStage is a keyed chain, as the vertices before it, of it and after it use it.
type keyedStage interface {
	// share divides the rows of a stream among the subtasks.
	share(e *epoch, from carrier, shares [][]int32)
	// join makes the chain one subtask among others.
	join(s *chainStation) keyedSubtask
	// merge puts what the subtasks emitted on the chain's streams, in the order of a local run.
	merge(s *chainStation, bodies []body)
}

// A keyedSubtask notes which call of the operator each step of a ticket is.
type keyedSubtask interface {
	checkKeys() error
	beginTicket(t *ticket)
	getRowNumbers(b body, n int)
	beginElement()
	endTicket(failed bool)
	putOutput(w *wire.Writer, counts []int64)
	// takeGroups returns, for each key group of the subtask, what has been saved since the last call.
	takeGroups() [][]byte
}

// A call places a call of a keyed operator among those of all its subtasks.
type call[K comparable] struct {
	at position
	// phase counts the rounds after the end of input, each of which follows all of the one before.
	phase int32
	kind  callKind
	// order is the number of an element and of the visit within it, the link and the number of
	// a row, or when a firing was due.
	order uint64
	key   K // of a visit or a firing
}

type callKind uint8

// These are in their order within a step. A visit of ForEachKey comes within its element.
const (
	elementCall callKind = iota
	rowCall
	firingCall
)

func (c *keyedChain[In, K, S]) earlier(a, b *call[K]) bool {
	switch {
	case a.phase != b.phase:
		return a.phase < b.phase
	case !a.at.ties(b.at):
		return a.at.before(b.at)
	case a.kind != b.kind || a.order != b.order:
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.order, b.order)) < 0
	default:
		return c.keyed.Key.Compare(a.key, b.key) < 0
	}
}

func (c *keyedChain[In, K, S]) putCall(w *wire.Writer, next, previous *call[K]) {
	putPosition(w, next.at, previous.at)
	w.Int32(next.phase<<2 | int32(next.kind))
	if w.Int64(int64(next.order - previous.order)); next.kind != rowCall {
		c.keyed.Key.Codec.Put(w, next.key)
	}
	*previous = *next
}

func (c *keyedChain[In, K, S]) getCall(r *wire.Reader, previous call[K]) call[K] {
	next := call[K]{at: getPosition(r, previous.at), phase: r.Int32(), order: previous.order + uint64(r.Int64())}
	if next.phase, next.kind = next.phase>>2, callKind(next.phase&3); next.kind != rowCall {
		next.key = c.keyed.Key.Codec.Get(r)
	}
	return next
}

// groupOf hashes the saved form of key, which is the same in every process and every release.
func (c *keyedChain[In, K, S]) groupOf(scratch *wire.Writer, key K) int {
	scratch.Buf = scratch.Buf[:0]
	c.keyed.Key.Codec.Put(scratch, key)
	hash := uint64(14695981039346656037) // FNV-1a, whose last byte needs the mixing below
	for _, b := range scratch.Buf {
		hash = (hash ^ uint64(b)) * 1099511628211
	}
	hi, lo := bits.Mul64(hash, 0x9e3779b97f4a7c15)
	return int((hi ^ lo) % keyGroups)
}

// ownerOf is Flink's own rule, by which it hands out saved key groups.
func ownerOf(group, subtasks int) int { return group * subtasks / keyGroups }

func (c *keyedChain[In, K, S]) share(e *epoch, from carrier, shares [][]int32) {
	for i := range shares {
		shares[i] = shares[i][:0]
	}
	keyOf := flinkSupport.Keys[c.head().Name].(func(*In) K)
	records := from.(*Stream[In]).batch(e).Records
	var scratch wire.Writer
	for row := range records {
		share := &shares[ownerOf(c.groupOf(&scratch, keyOf(&records[row])), len(shares))]
		*share = append(*share, int32(row))
	}
}

// leaving lists the streams that the chain puts in batches. Only those have a codec.
func (c *keyedChain[In, K, S]) leaving(g *Graph) (streams []carrier) {
	for _, p := range c.all[0].ports {
		if slices.ContainsFunc(g.nodes, func(n *Node) bool {
			return !slices.Contains(c.Operators, n) && slices.ContainsFunc(n.inputs, func(in edge) bool { return in.from == p.target() })
		}) {
			streams = append(streams, p.target().(carrier))
		}
	}
	return streams
}

func (c *keyedChain[In, K, S]) merge(s *chainStation, bodies []body) {
	e := &s.epoch
	var failed *call[K]
	for _, b := range bodies {
		s.addCounts(wire.Slice(wire.Int64()).Get(b.Reader))
		if !b.Bool() {
			continue
		}
		// Several subtasks may fail in one step, such as the end of input.
		at, message := c.getCall(b.Reader, call[K]{}), b.String()
		if at.at.ties(s.fault.at) && (failed == nil || c.earlier(&at, failed)) {
			failed, s.fault.message = &at, message
		}
	}
	kept, _ := s.merging.([]call[K])
	for _, stream := range c.leaving(s.run.graph) {
		calls := kept[:0]
		for _, b := range bodies {
			first, n := int32(len(e.positions)), b.Len()
			var next call[K]
			for range n {
				next = c.getCall(b.Reader, next)
				calls = append(calls, next)
				e.addStep(next.at)
			}
			stream.getRecords(e, b.Reader, first, n)
		}
		stream.arrange(e, e.sorter.sort(len(calls), func(a, b int32) bool { return c.earlier(&calls[a], &calls[b]) }))
		kept = calls
	}
	s.merging = reuse(kept)
}

type keyedPeer[In any, K comparable, S any] struct {
	station *chainStation
	chain   *keyedChain[In, K, S]
	keys    *Keys[K, S]
	streams []carrier

	ticket    int64
	rows      []uint64  // the order of each step that is a row; the first steps are those received
	calls     []call[K] // of the steps from firstOwn on
	firstOwn  int32
	element   uint64 // the order of the current part of a broadcast element
	lastVisit int32  // the step at which ForEachKey stopped in the current element, or -1
	phase     int32
	settled   bool     // the subtasks have agreed that no timers remain
	failure   *call[K] // in which this subtask failed on the current ticket

	saving  [keyGroups]wire.Writer
	scratch wire.Writer
}

func (c *keyedChain[In, K, S]) join(s *chainStation) keyedSubtask {
	c.all = c.all[:1]
	p := &keyedPeer[In, K, S]{station: s, chain: c, keys: c.all[0], streams: c.leaving(s.run.graph)}
	c.peers = p
	return p
}

func (p *keyedPeer[In, K, S]) beginTicket(t *ticket) {
	p.ticket, p.rows, p.calls = t.number, p.rows[:0], reuse(p.calls)
	p.element, p.phase, p.failure = 0, 0, nil
}

func (p *keyedPeer[In, K, S]) getRowNumbers(b body, n int) {
	steps := len(p.station.epoch.positions)
	p.rows = extend(p.rows, steps-len(p.rows))
	order := uint64(b.link.index) << 32
	for step := steps - n; step < steps; step++ {
		order += uint64(b.Int32())
		p.rows[step] = order
	}
}

// note says which call a step is. Steps are noted in the order in which they are added.
func (p *keyedPeer[In, K, S]) note(step int32, kind callKind, order uint64, key K) {
	if len(p.calls) == 0 {
		p.firstOwn = step
	}
	p.calls = append(p.calls, call[K]{p.station.epoch.positions[step], p.phase, kind, order, key})
}

func (p *keyedPeer[In, K, S]) callOf(step int32) call[K] {
	if len(p.calls) > 0 && step >= p.firstOwn {
		return p.calls[step-p.firstOwn]
	}
	c := call[K]{at: p.station.epoch.positions[step], kind: rowCall}
	if int(step) < len(p.rows) {
		c.order = p.rows[step]
	}
	return c
}

func (p *keyedPeer[In, K, S]) fired(firstStep int32, firings []firing[K]) {
	for i, f := range firings {
		p.note(firstStep+int32(i), firingCall, uint64(f.due), f.key)
	}
	if p.phase > 0 {
		p.phase++
	}
}

// visit gives what a broadcast element emits from here on a step of its own.
func (p *keyedPeer[In, K, S]) visit(key K) {
	p.keys.Step = p.station.epoch.addStep(p.keys.position())
	p.note(p.keys.Step, elementCall, p.element, key)
}

func (p *keyedPeer[In, K, S]) beginElement() {
	p.element, p.lastVisit = (p.element>>32+1)<<32, -1
	p.visit(*new(K))
}

func (p *keyedPeer[In, K, S]) beginVisits() (end func()) {
	p.keys.unmute()
	p.element++
	return func() {
		p.element++
		p.lastVisit = p.keys.Step
		p.visit(*new(K))
		p.station.mute(&p.keys.Subtask)
	}
}

func (p *keyedPeer[In, K, S]) agree(end instant, pending bool) (instant, bool) {
	return p.vote(end, pending, false)
}

// vote is a round of the end of input. A failure in any subtask ends it for all.
func (p *keyedPeer[In, K, S]) vote(end instant, pending, failed bool) (instant, bool) {
	p.phase++
	if keyed := p.chain.keyed; keyed.EventTimers == nil && keyed.ProcessingTimers == nil {
		return end, pending
	}
	flag := map[bool]int64{true: 1}
	votes := []int64{int64(end - unixEpoch), flag[pending], flag[failed]}
	err := p.station.conn.Max(fmt.Sprint(p.ticket, "/", p.phase), votes)
	if err != nil || votes[2] > 0 {
		p.keys.Stopped, votes[1] = true, 0
	}
	p.settled = votes[1] == 0
	return unixEpoch + instant(votes[0]), !p.settled
}

func (p *keyedPeer[In, K, S]) endTicket(failed bool) {
	k, e := p.keys, &p.station.epoch
	if failed {
		step := k.Step
		if step < 0 {
			step = ^step
		} else if k.via != nil {
			step = k.via[step]
		}
		c := p.callOf(step)
		if c.kind == elementCall && p.lastVisit >= 0 {
			c = p.callOf(p.lastVisit) // an error of a visit surfaces only when the element returns it
		}
		c.at, p.failure = p.station.fault.at, &c
	}
	if p.station.fault != nil && !p.settled && e.endsInput(p.chain.head()) {
		p.vote(beforeTime, false, true) // the others are waiting to hear from this one
	}
}

func (p *keyedPeer[In, K, S]) putOutput(w *wire.Writer, counts []int64) {
	e := &p.station.epoch
	if !p.station.atHome {
		for _, b := range p.chain.Broadcasts {
			counts[slices.IndexFunc(p.station.counters, func(c counter) bool { return c.Int64 == &b.base().replaced })] = 0
		}
	}
	wire.Slice(wire.Int64()).Put(w, counts)
	if w.Bool(p.failure != nil); p.failure != nil {
		p.chain.putCall(w, p.failure, new(call[K]))
		w.String(p.station.fault.message)
	}
	for _, s := range p.streams {
		steps := s.steps(e)
		w.Len(len(steps))
		var previous call[K]
		for _, step := range steps {
			next := p.callOf(step)
			p.chain.putCall(w, &next, &previous)
		}
		s.putRecords(e, w, e.rows(len(steps)))
	}
}

func (p *keyedPeer[In, K, S]) writerOf(key K) *wire.Writer {
	return &p.saving[p.chain.groupOf(&p.scratch, key)]
}

func (p *keyedPeer[In, K, S]) takeGroups() (saved [][]byte) {
	for group := range p.saving {
		if ownerOf(group, p.station.Parallelism) == p.station.subtask {
			saved = append(saved, p.saving[group].Buf)
		}
		p.saving[group].Buf = nil
	}
	return saved
}

// checkKeys refuses restored keys that have gained or lost a field, and with it their key group.
func (p *keyedPeer[In, K, S]) checkKeys() error {
	entries := p.keys.table.Entries()
	for i := range entries {
		if ownerOf(p.chain.groupOf(&p.scratch, entries[i].Key), p.station.Parallelism) != p.station.subtask {
			n := p.chain.head()
			return n.blame(fmt.Errorf("its key has other fields than in the savepoint; change key_by back, or pass -drop-state %s", n.UID))
		}
	}
	return nil
}

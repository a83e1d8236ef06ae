//go:build streamgen_flink

package runtime

import (
	"errors"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A chainStation takes each ticket through the nodes of one vertex, as an epoch of its own run.
type chainStation struct {
	*worker
	epoch   epoch
	keys    keyedSubtask // nil unless it runs a keyed chain
	atHome  bool         // the current ticket is this subtask's
	links   []*link      // those that leave it
	shares  [][]int32
	merging any // the memory of keyedStage.merge
	outbox  outbox
}

// soloChain is a chain, as a worker uses it.
type soloChain interface {
	spec() *Chain
	// keepOne drops all subtasks but the first, and returns that.
	keepOne() *Subtask
}

func (c *chainBase[In]) spec() *Chain { return &c.Chain }

func (c *chainBase[In]) keepOne() *Subtask {
	c.tasks = c.tasks[:1]
	return c.tasks[0].subtask()
}

func (b *broadcastInput[C, B]) surround(before, after func()) {
	process := b.process
	b.process = func(task C, element B) bool {
		before()
		replaced := process(task, element)
		after()
		return replaced
	}
}

func newChainStation(w *worker) *chainStation {
	s := &chainStation{worker: w, epoch: epoch{run: w.run, number: -1}}
	s.links = slices.DeleteFunc(slices.Clone(w.plan.Links), func(l *link) bool { return l.From != w.index })
	for _, c := range w.chains {
		sub := c.(soloChain).keepOne()
		if w.Duty == runsKeyed {
			s.keys = w.keyed.join(s)
		}
		for _, b := range c.(soloChain).spec().Broadcasts {
			if b.base().lookup != "" {
				continue
			}
			// Every subtask takes every element, but only one may pass on what that emits.
			b.(interface{ surround(before, after func()) }).surround(func() {
				if s.keys != nil {
					s.keys.beginElement()
				}
				s.mute(sub)
			}, sub.unmute)
		}
	}
	return s
}

func (s *chainStation) mute(sub *Subtask) {
	if !s.atHome && !sub.Stopped {
		sub.Stopped, sub.muted = true, true
	}
}

func (s *Subtask) unmute() {
	if s.muted {
		s.Stopped, s.muted = false, false
	}
}

func (s *chainStation) sections() (sections []section) {
	for _, c := range s.chains {
		sections = append(sections, c.sections(s.run)...)
	}
	return sections
}

func (s *chainStation) open() error {
	if s.keys != nil {
		if err := s.keys.checkKeys(); err != nil {
			return err
		}
	}
	for _, c := range s.chains {
		if err := c.open(s.run.ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *chainStation) take(messages [][]byte) ([][]byte, error) {
	t, bodies, err := s.receive(messages)
	if err != nil {
		return nil, err
	}
	r, e := s.run, &s.epoch
	s.begin(t)
	decoded := s.load(bodies)
	for _, b := range bodies {
		if err := b.Err(); err != nil {
			return nil, err
		}
	}
	s.noteFailure(0)
	for _, c := range s.chains {
		c.run(e)
		if failed := s.noteFailure(1 + slices.Index(r.graph.chains, c)); s.keys != nil {
			s.keys.endTicket(failed)
		}
		t.ended = max(t.ended, c.head().ended)
	}
	for _, out := range s.outputs {
		out.write(e, t.attempt, t.number, s.atHome && (decoded || out.head().Name != rejectsNode))
		s.noteFailure(1 + len(r.graph.chains) + slices.Index(r.graph.sinks, out.sink))
	}
	s.send(t)
	return s.outbox.drain(), nil
}

// begin starts an epoch that stands where the ticket's stood.
func (s *chainStation) begin(t *ticket) {
	r, e := s.run, &s.epoch
	if s.outputs == nil {
		s.outputs = outputsOf(s.sinks, t.run)
	}
	s.atHome = s.home(t.number) == s.subtask
	e.number++
	e.arrival, e.now = arrival{ends: t.ends}, wallClock()
	e.from, e.until, e.latest, e.horizon = t.from, t.until, t.latest, t.horizon
	e.begin()
	if r.clock.now, r.clock.latest = t.until, t.latest; t.until == never {
		r.clock.now = t.latest
	}
	for i, f := range r.feeder.feeds {
		f.endedIn.Store([]int64{feedOpen: notEnded, feedEndsNow: e.number, feedEnded: endedEarlier}[t.feeds[i]])
	}
	for _, c := range s.chains {
		for _, n := range c.head().above {
			n.ended = t.ended
		}
	}
	if s.keys != nil {
		s.keys.beginTicket(t)
	}
	if t.fault != nil && s.fault == nil {
		s.fault = t.fault
		e.fail(t.fault.at, errors.New(t.fault.message))
	}
}

// load puts the records of a ticket where the chain will look for them. It reports whether they
// came as a block of text, whose rejects are then this worker's to write.
func (s *chainStation) load(bodies []body) (decoded bool) {
	e := &s.epoch
	if s.Duty == mergesKeyed {
		s.keyed.merge(s, bodies)
		return false
	}
	for _, b := range bodies {
		if s.plan.Vertices[b.link.From].Duty != issuesTickets || !b.Bool() {
			if n := getRows(e, b.Reader, b.link.into); b.link.Route == toShare {
				s.keys.getRowNumbers(b, n)
			}
			continue
		}
		block, err := s.source.(fileSource).getBlock(e, b.Reader)
		if err != nil {
			e.fail(position{}, s.source.common().node.blame(err))
			return true
		}
		block.decode(e)
		block.admit(e)
		s.run.failAtReject(e)
		decoded = true
	}
	return decoded
}

func (s *chainStation) send(t *ticket) {
	t.fault = s.fault
	counts := s.takeCounts()
	if s.keys != nil {
		// The subtasks' counts add up, which the merge vertex sees to.
		w := s.outbox.begin(t, s.links[0], s.home(t.number))
		s.keys.putOutput(w, counts)
		return
	}
	for i, n := range counts {
		if s.atHome {
			t.counts[i] += n
		}
	}
	e := &s.epoch
	for _, l := range s.links {
		to := s.plan.Vertices[l.To]
		switch {
		case !s.atHome && !l.FromAll:
		case l.stream == nil:
			s.outbox.begin(t, l, to.home(t.number))
		case l.Route == toShare:
			s.shares = resize(s.shares, to.Parallelism)
			to.keyed.share(e, l.stream, s.shares)
			for subtask, rows := range s.shares {
				w := s.outbox.begin(t, l, subtask)
				putRows(e, w, l.stream, rows)
				putRowNumbers(w, rows)
			}
		default:
			putRows(e, s.outbox.begin(t, l, to.home(t.number)), l.stream, e.rows(len(l.stream.steps(e))))
		}
	}
}

func putRowNumbers(w *wire.Writer, rows []int32) {
	previous := int32(0)
	for _, row := range rows {
		w.Int32(row - previous)
		previous = row
	}
}

//go:build streamgen_flink

package runtime

import (
	"cmp"
	"crypto/rand"
	"fmt"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A ticket crosses several processes, so its block is larger than a local epoch's. But a checkpoint
// waits for all tickets on their way, so with slow functions blocks stay small.
const (
	firstTicketBlock = 4 << 10
	maxTicketBlock   = 1 << 20
	slowTicket       = 10 * time.Second
)

// A ticketStation runs the feeder. It only cuts untimed input into blocks, which the source's
// vertex decodes. Timed input needs the one clock, so it is decoded here, on all cores, as is any
// block that is more than its text.
type ticketStation struct {
	*worker
	name    string // of the run
	attempt string
	first   int64  // the number of the ticket of epoch 0
	written string // the paths of the sinks, as a checkpoint has them
	lanes   []*lane
	recent  []issue // a ring of the last window of tickets; nil if the block size is fixed
	over    bool    // a failure has been sent
}

// An issue is when a ticket left, and the size that its source's blocks had.
type issue struct {
	at   time.Time
	feed *feed
	size int64
}

// A lane is the memory for one of the tickets of a reply.
type lane struct {
	epoch
	issued bool
	block  textBlock // nil unless the source's vertex decodes it
	ticket *ticket
	outbox outbox
}

func (s *ticketStation) sections() []section {
	sections := []section{{
		owner: runOwner, name: "tickets",
		layout: wire.Record(wire.Field{Name: "run", Type: stringLayout}, wire.Field{Name: "next", Type: int64Layout}, wire.Field{Name: "sinks", Type: stringLayout}),
		save: func(w *wire.Writer) {
			w.String(s.name)
			w.Int64(s.first + s.run.feeder.issued)
			w.String(s.written)
		},
		load: func(r *wire.Reader) { s.name, s.first, s.written = r.String(), r.Int64(), r.String() },
	}}
	for _, source := range s.run.graph.sources {
		sections = append(sections, source.sections(s.run)...)
	}
	s.run.checkpoints = s.saved // so that blocks have positions
	return sections
}

func (s *ticketStation) open() error {
	r := s.run
	s.attempt = rand.Text()[:10]
	for i := range min(r.workers, goruntime.GOMAXPROCS(0)) {
		s.lanes = append(s.lanes, &lane{epoch: epoch{run: r, worker: i}})
	}
	if r.options.blockSize == 0 {
		s.recent = make([]issue, s.plan.Window+len(s.lanes)+1)
		for _, f := range r.feeder.feeds {
			f.blockSize.Store(firstTicketBlock)
		}
	}
	if err := s.saved.restoreInput(); err != nil || r.feeder.finished() {
		return err
	}
	if s.saved.resumed {
		r.clock.resume(r)
	}
	r.feeder.welcome()
	s.outputs = outputsOf(s.sinks, s.name)
	return s.prepareOutputs()
}

func (s *ticketStation) prepareOutputs() error {
	outputs := outputsOf(s.run.graph.sinks, s.name)
	var paths []string
	for _, out := range outputs {
		paths = append(paths, out.path)
		for _, p := range s.run.feeder.partitions() {
			if out.Holds(p.name) {
				return fmt.Errorf("sink %s replaces the folder %s, in which source %s reads %s", out.head().Name, out.path, p.feed.node.Name, p.name)
			}
		}
	}
	slices.Sort(paths)
	written := strings.Join(paths, ", ")
	if s.saved.resumed && written != s.written {
		return fmt.Errorf("the job that took the savepoint was writing %s, but this one writes %s; pass the same -sink and -rejects flags", s.written, written)
	}
	s.written = written
	for _, out := range outputs {
		prepare := out.Create
		if s.saved.resumed {
			prepare = out.Resume
		}
		if err := prepare(out.header); err != nil {
			return out.head().blame(err)
		}
	}
	return nil
}

// take returns the messages of the next few tickets, or none at the end.
func (s *ticketStation) take([][]byte) (messages [][]byte, err error) {
	r := s.run
	if s.over {
		return nil, nil
	}
	sideBySide(s.lanes, s.admit)
	lanes := slices.DeleteFunc(slices.Clone(s.lanes), func(l *lane) bool { return !l.issued })
	slices.SortFunc(lanes, func(a, b *lane) int { return cmp.Compare(a.number, b.number) })
	for _, l := range lanes {
		s.adaptBlockSize(&l.epoch)
		for _, out := range s.outputs {
			out.write(&l.epoch, s.attempt, s.first+l.number, l.block == nil)
		}
	}
	if s.noteFailure(0); s.fault != nil && len(lanes) == 0 {
		// If it is reading that failed, no epoch began, so the failure needs a ticket of its own.
		l := &lane{epoch: epoch{run: r, number: r.feeder.issued}}
		l.begin()
		s.over, lanes = true, append(lanes, l)
	}
	for _, l := range lanes {
		l.ticket = s.ticketOf(&l.epoch)
	}
	sideBySide(lanes, s.send)
	for _, l := range lanes {
		messages = append(messages, l.outbox.drain()...)
	}
	return messages, nil
}

// adaptBlockSize learns from the ticket a window before e, which is done, or e would not be issued.
func (s *ticketStation) adaptBlockSize(e *epoch) {
	p := e.arrival.partition
	if s.recent == nil || p == nil {
		return
	}
	slot := &s.recent[e.number%int64(len(s.recent))]
	done := *slot
	if *slot = (issue{time.Now(), p.feed, p.feed.blockSize.Load()}); done.feed != p.feed {
		return
	}
	if size := min(max(done.size*int64(slowTicket)/int64(time.Since(done.at)+1), minBlock), maxTicketBlock); size != slot.size {
		p.feed.blockSize.Store(size)
	}
}

func sideBySide(lanes []*lane, do func(*lane)) {
	var all sync.WaitGroup
	for _, l := range lanes {
		all.Go(func() { do(l) })
	}
	all.Wait()
}

func (s *ticketStation) admit(l *lane) {
	e := &l.epoch
	if l.issued = s.run.feeder.next(e, nil); !l.issued {
		return
	}
	e.begin()
	l.block = nil
	if b, ok := e.arrival.block.(textBlock); ok && b.decodesAnywhere() {
		l.block, e.arrival.block = b, nil
	}
	s.run.clock.admit(e)
	s.run.failAtReject(e)
}

func (s *ticketStation) ticketOf(e *epoch) *ticket {
	t := &ticket{
		number: s.first + e.number, first: s.first, run: s.name, attempt: s.attempt, files: s.files, counts: s.takeCounts(),
		from: e.from, until: e.until, latest: e.latest, horizon: e.horizon, ends: e.arrival.ends,
	}
	if s.run.failure.epoch.Load() <= e.number {
		t.fault = s.fault
	}
	for _, f := range s.run.feeder.feeds {
		state := feedOpen
		if endedIn := f.endedIn.Load(); endedIn == e.number {
			state = feedEndsNow
		} else if endedIn < e.number {
			state = feedEnded
		}
		t.feeds = append(t.feeds, state)
	}
	return t
}

func (s *ticketStation) send(l *lane) {
	e := &l.epoch
	for _, link := range s.plan.Links {
		if link.From != s.index {
			continue
		}
		to := s.plan.Vertices[link.To]
		w := l.outbox.begin(l.ticket, link, to.home(l.ticket.number))
		hasBlock := l.block != nil && e.arrival.partition.feed == to.source.common()
		if w.Bool(hasBlock); hasBlock {
			l.block.put(w, e.arrival.partition)
		} else {
			putRows(e, w, link.stream, e.rows(len(link.stream.steps(e))))
		}
	}
}

// A textBlock is a block that has yet to be decoded.
type textBlock interface {
	decodesAnywhere() bool
	put(w *wire.Writer, p *partition)
}

// fileSource is a source, as a cluster uses it.
type fileSource interface {
	whyNotOnFlink() string
	// paths are as the schema or -source gave them, with any variables.
	paths() []string
	// getBlock reads what put wrote.
	getBlock(e *epoch, r *wire.Reader) (block, error)
}

// decodesAnywhere reports whether the block's text and its file's header are all that a worker needs.
// A record that the reader has refused has no text, and by_order needs the rows before.
func (b *typedBlock[T]) decodesAnywhere() bool {
	return !b.source.timed && b.Ref != nil
}

func (b *typedBlock[T]) put(w *wire.Writer, p *partition) {
	w.Int64(int64(p.place >> lineBits))
	w.Bytes(b.Ref())
}

func (s *typedSource[T]) getBlock(e *epoch, r *wire.Reader) (block, error) {
	p := e.run.feeder.partitions()[r.Int64()-1]
	e.arrival.partition = p
	b, err := s.loaders[p.name](e.run.ctx, r.View())
	return &typedBlock[T]{s, b}, err
}

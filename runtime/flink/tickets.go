package flink

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/input"
	"github.com/streamgen-dev/streamgen/runtime/internal/job"
	"github.com/streamgen-dev/streamgen/runtime/internal/parts"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A ticket crosses several processes, so its block is larger than a local epoch's. But a checkpoint
// waits for all tickets on their way, so with slow functions blocks stay small.
const (
	firstTicketBlock = 4 << 10
	maxTicketBlock   = 1 << 20
	slowTicket       = 10 * time.Second
)

// The issuer runs the job's input.Reader. It only cuts untimed input into blocks, which the source's
// vertex decodes. Timed input needs the one clock, so it is decoded here, on all cores, as is any
// block that is more than its text.
type issuer struct {
	*worker
	name    string // of the run
	attempt string
	first   int64  // the number of the ticket of epoch 0
	written string // the paths of the sinks, as a checkpoint has them
	drafts  []*draft
	recent  []issue // a ring of the last window of tickets
	over    bool    // a failure has been sent
}

// An issue is when a ticket left, and the size that its source's blocks had.
type issue struct {
	at        time.Time
	blockSize *atomic.Int64
	size      int64
}

// A draft is the memory for one of the tickets of a reply.
type draft struct {
	*flow.Epoch
	ticket    *ticket // nil if none was issued
	blockSize *atomic.Int64
	decoded   bool
}

func newIssuer(w *worker) *issuer {
	s := &issuer{worker: w, name: setting("SUBMISSION"), attempt: rand.Text()[:10]}
	w.outputs = newOutputs(w.Job, func(n *flow.Node) bool { return n.UID == job.RejectsUID })
	w.outbox = newOutbox(w)
	widest := slices.MaxFunc(w.plan.Vertices, func(a, b Vertex) int { return a.Parallelism - b.Parallelism })
	for range min(widest.Parallelism, runtime.GOMAXPROCS(0)) {
		s.drafts = append(s.drafts, &draft{Epoch: w.Driver.NewEpoch()})
	}
	s.recent = make([]issue, w.plan.Window+len(s.drafts)+1)
	return s
}

func (s *issuer) states() []checkpoint.State {
	text := wire.String().Type
	return append([]checkpoint.State{{
		Owner: checkpoint.RunOwner, Name: "tickets",
		Layout: wire.Record(wire.Field{Name: "run", Type: text}, wire.Field{Name: "next", Type: wire.Int64().Type}, wire.Field{Name: "sinks", Type: text}),
		Save: func(w *wire.Writer) {
			w.String(s.name)
			w.Int64(s.first + s.Reader.Issued())
			w.String(s.written)
		},
		Load: func(r *wire.Reader) { s.name, s.first, s.written = r.String(), r.Int64(), r.String() },
	}}, s.Reader.States()...)
}

func (s *issuer) open() error {
	if err := s.Reader.Restore(); err != nil || s.Reader.Finished() {
		return err
	}
	if s.resumed {
		s.Reader.ResumeClock()
	}
	s.Reader.Enroll()
	if err := s.checkOutputs(); err != nil {
		return err
	}
	for _, sink := range s.Sinks {
		folder := parts.New(sink.File, s.name)
		prepare := folder.Create
		if s.resumed {
			prepare = folder.Resume
		}
		if err := prepare(sink.Header); err != nil {
			return sink.Node.Blame(err)
		}
	}
	return nil
}

func (s *issuer) checkOutputs() error {
	var paths []string
	for _, sink := range s.Sinks {
		paths = append(paths, sink.File)
		folder := parts.New(sink.File, s.name)
		for _, p := range s.Reader.Partitions() {
			if folder.Holds(p.Name) {
				return fmt.Errorf("sink %s replaces the folder %s, in which source %s reads %s", sink.Node.Name, sink.File, p.Source.Name, p.Name)
			}
		}
	}
	slices.Sort(paths)
	written := strings.Join(paths, ", ")
	if s.resumed && written != s.written {
		return fmt.Errorf("the job that took the savepoint was writing %s, but this one writes %s; pass the same -sink and -rejects flags", s.written, written)
	}
	s.written = written
	return nil
}

// take returns the messages of the next few tickets, or none at the end.
func (s *issuer) take([][]byte) (messages [][]byte, err error) {
	if s.over {
		return nil, nil
	}
	var all sync.WaitGroup
	for _, d := range s.drafts {
		d.ticket = nil
		all.Go(func() {
			if s.Reader.Next(d.Epoch, nil) {
				s.fill(d)
			}
		})
	}
	all.Wait()
	issued := slices.DeleteFunc(slices.Clone(s.drafts), func(d *draft) bool { return d.ticket == nil })
	if len(issued) == 0 && s.Driver.Failure.First() != nil {
		// If it is reading that failed, no epoch began, so the failure needs a ticket of its own.
		s.over = true
		issued = s.drafts[:1]
		s.Reader.Issue(issued[0].Epoch)
		s.fill(issued[0])
	}
	slices.SortFunc(issued, func(a, b *draft) int { return cmp.Compare(a.Number, b.Number) })
	for _, d := range issued {
		s.adaptBlockSize(d)
		s.outputs.write(d.Epoch, d.ticket, d.decoded)
		d.ticket.counts = s.counters.take()
		d.ticket.noteFault(d.Epoch)
		messages = append(messages, s.outbox.end(d.Epoch, d.ticket, true)...)
	}
	return messages, nil
}

// fill writes the bodies of an epoch's messages.
func (s *issuer) fill(d *draft) {
	e := d.Epoch
	d.blockSize = s.Reader.BlockSize(e)
	source, block := s.Reader.HandOver(e)
	d.decoded = source == nil
	s.Reader.Admit(e, nil)
	d.ticket = &ticket{number: s.first + e.Number, first: s.first, run: s.name, attempt: s.attempt, files: s.files, Header: e.Header}
	s.outbox.begin(e, d.ticket)
	for _, link := range s.outbox {
		w, getsBlock := link.message(e), source != nil && link.Node == source.Name && link.Stream == 0
		w.Bool(getsBlock)
		if getsBlock {
			w.Bytes(block)
		}
	}
	e.Drive()
}

// adaptBlockSize learns from the ticket a window before d, which is done, or d would not be issued.
func (s *issuer) adaptBlockSize(d *draft) {
	if d.blockSize == nil {
		return
	}
	slot := &s.recent[d.Number%int64(len(s.recent))]
	done := *slot
	*slot = issue{time.Now(), d.blockSize, d.blockSize.Load()}
	if done.blockSize == d.blockSize {
		size := done.size * int64(slowTicket) / int64(time.Since(done.at)+1)
		d.blockSize.Store(min(max(size, input.MinBlock), maxTicketBlock))
	}
}

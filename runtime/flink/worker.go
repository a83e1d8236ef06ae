package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"runtime"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/bridge"
	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/job"
)

const (
	// A worker whose bridge has gone has this long to leave user code and close its operators.
	orphanGrace = 2 * time.Second
	// The bridge tries again after an exit that looks like a signal's, and after no other.
	exitRetry = 128 + 15
	// Each ticket leaves about a block of garbage. Memory that is never touched spaces the collections out.
	ballastSize = 32 << 20
)

// A role is the work of one kind of vertex.
type role interface {
	// states lists what it saves; open follows their loading.
	states() []checkpoint.State
	open() error
	take(messages [][]byte) ([][]byte, error)
}

// A worker is one subtask of a vertex.
type worker struct {
	*job.Job
	plan    *Plan
	vertex  *Vertex
	index   int // of the vertex
	subtask int
	conn    *bridge.Conn
	role    role

	saved    []checkpoint.State
	resumed  bool
	files    uint32 // a checksum of the names of the partitions
	counters counters
	outputs  outputs
	outbox   outbox
	sawLast  bool
}

func work(stop context.Context, plan *Plan, j *job.Job) (err error) {
	defer runtime.KeepAlive(make([]byte, ballastSize))
	w := &worker{Job: j, plan: plan, index: number("VERTEX"), subtask: number("SUBTASK"), counters: countersOf(j)}
	w.vertex = &plan.Vertices[w.index]
	switch w.vertex.Duty {
	case Tickets:
		w.role = newIssuer(w)
	case Commit:
		w.role = &committer{worker: w}
	default:
		w.role = newProcessor(w)
	}
	context.AfterFunc(stop, func() { os.Exit(exitRetry) })
	w.conn, err = bridge.Dial(setting("SOCKET"), func() {
		j.Driver.Cancel()
		time.AfterFunc(orphanGrace, func() { os.Exit(exitRetry) })
	})
	if err != nil {
		return err
	}
	for request := range w.conn.Frames {
		reply, err := w.answer(request)
		if err == nil {
			err = w.conn.Send(bridge.OK, reply...)
		}
		if err != nil {
			_ = w.conn.Send(bridge.Failed, []byte(err.Error())) // if this fails, the bridge has gone
		}
	}
	return j.CloseChains()
}

func (w *worker) answer(request bridge.Frame) (reply [][]byte, err error) {
	switch request.Kind {
	case bridge.Open:
		return nil, w.open(request.Items)
	case bridge.Take:
		flow.Detached(func() { reply, err = w.role.take(request.Items) })
		return reply, err
	case bridge.Snapshot:
		return w.snapshot()
	case bridge.Finish:
		if w.Driver.Failure.First() != nil {
			return nil, nil // the commit vertex is about to report it
		}
		return nil, w.CloseChains()
	case bridge.Publish:
		return w.role.(*committer).publish()
	default:
		return nil, fmt.Errorf("the bridge sent a frame of kind %d", request.Kind)
	}
}

// open has every worker list the input files, because any may have to name one.
func (w *worker) open(saved [][]byte) error {
	if err := w.restore(saved); err != nil {
		return err
	}
	if err := w.Reader.Open(cmp.Or(w.Options.BlockSize, firstTicketBlock), w.vertex.Duty == Tickets); err != nil {
		return err
	}
	for _, p := range w.Reader.Partitions() {
		if p.Waits {
			return p.Source.Blame(fmt.Errorf("%s is a pipe or a device; a cluster reads only bounded files that its workers share", p.Name))
		}
		w.files = crc32.Update(w.files, crc32.IEEETable, []byte(p.Name+"\x00"))
	}
	return w.role.open()
}

// receive joins the messages of one ticket.
func (w *worker) receive(messages [][]byte) (t *ticket, bodies []body, err error) {
	for _, message := range messages {
		part, body := w.plan.open(message)
		bodies = append(bodies, body)
		if t == nil {
			t = part
		} else {
			t.join(part)
		}
	}
	if t.files != w.files {
		return nil, nil, errors.New("two workers find different files for the same sources; they must share the storage, and it must not change while the job starts")
	}
	w.sawLast = t.isLast()
	return t, bodies, nil
}

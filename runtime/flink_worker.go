//go:build streamgen_flink

package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	goruntime "runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/bridge"
)

const (
	// A worker whose bridge has gone has this long to leave user code and close its operators.
	orphanGrace = 2 * time.Second
	// The bridge tries again after an exit that looks like a signal's, and after no other.
	exitRetry = 128 + 15
	// Each ticket leaves about a block of garbage. Memory that is never touched spaces the collections out.
	ballastSize = 32 << 20
)

// A station is the work of one kind of vertex.
type station interface {
	// sections lists what it saves; open follows their loading.
	sections() []section
	open() error
	take(messages [][]byte) ([][]byte, error)
}

// A worker is one subtask of a vertex.
type worker struct {
	*vertex
	subtask int
	plan    *flinkPlan
	run     *run
	conn    *bridge.Conn
	station station
	saved   *checkpoints

	files    uint32
	outputs  []*output // of its sinks, once the run has a name
	counters []counter
	fault    *fault
	sawLast  bool
}

type counter struct {
	name string
	*atomic.Int64
}

func work(stop context.Context, r *run, plan *flinkPlan) error {
	ballast := make([]byte, ballastSize)
	defer goruntime.KeepAlive(ballast)
	w := &worker{vertex: plan.Vertices[flinkNumber("VERTEX")], subtask: flinkNumber("SUBTASK"), plan: plan, run: r, counters: countersOf(r)}
	switch w.Duty {
	case issuesTickets:
		w.station = &ticketStation{worker: w, name: flinkSetting("SUBMISSION")}
	case commits:
		w.station = &commitStation{worker: w}
	default:
		w.station = newChainStation(w)
	}
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(stop))
	r.feeder.bind(r.ctx)
	context.AfterFunc(stop, func() { os.Exit(exitRetry) })
	var err error
	w.conn, err = bridge.Dial(flinkSetting("SOCKET"), func() {
		r.cancel()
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
	return r.closeChains()
}

func (w *worker) answer(request bridge.Frame) ([][]byte, error) {
	switch request.Kind {
	case bridge.Open:
		return nil, w.open(request.Items)
	case bridge.Take:
		return w.station.take(request.Items)
	case bridge.Snapshot:
		return w.snapshot()
	case bridge.Finish:
		if w.fault != nil {
			return nil, nil // the commit vertex is about to report it
		}
		return nil, w.run.closeChains()
	case bridge.Publish:
		return w.station.(*commitStation).publish()
	default:
		return nil, fmt.Errorf("the bridge sent a frame of kind %d", request.Kind)
	}
}

// open has every worker list the input files, because any may have to name one.
func (w *worker) open(saved [][]byte) error {
	r := w.run
	if err := w.restore(saved); err != nil {
		return err
	}
	for _, s := range r.graph.sources {
		if err := guard(func() error { return s.open(r.ctx, r) }); err != nil {
			return s.common().node.blame(err)
		}
	}
	for _, p := range r.feeder.partitions() {
		if p.waits {
			return p.feed.node.blame(fmt.Errorf("%s is a pipe or a device; a cluster reads only bounded files that its workers share", p.name))
		}
		w.files = crc32.Update(w.files, crc32.IEEETable, []byte(p.name+"\x00"))
	}
	return w.station.open()
}

// receive joins the messages of one ticket, and returns their bodies in the order of the links.
func (w *worker) receive(messages [][]byte) (t *ticket, bodies []body, err error) {
	for _, message := range messages {
		part, body := w.plan.open(message)
		if bodies = append(bodies, body); t == nil {
			t = part
		} else {
			t.join(part)
		}
	}
	slices.SortStableFunc(bodies, func(a, b body) int { return cmp.Compare(a.link.index, b.link.index) })
	if t.files != w.files {
		return nil, nil, errors.New("two workers find different files for the same sources; they must share the storage, and it must not change while the job starts")
	}
	w.sawLast = t.isLast()
	return t, bodies, nil
}

// noteFailure makes a failure that has just happened the worker's fault, and reports whether there was one.
func (w *worker) noteFailure(rank int) bool {
	f := &w.run.failure
	if !f.happened() || w.fault != nil && !f.at.before(w.fault.at) {
		return false
	}
	w.fault = &fault{f.at, rank, f.error().Error()}
	return true
}

// countersOf lists what the summary is made from, by names that a savepoint can keep.
func countersOf(r *run) []counter {
	counters := []counter{{"consumed", &r.feeder.consumed}}
	for _, n := range r.graph.nodes {
		for _, s := range n.outputs {
			counters = append(counters, counter{n.UID + " output " + s.info().side, &s.info().records})
		}
	}
	for _, f := range r.feeder.feeds {
		counters = append(counters, counter{f.node.UID + " late", &f.late}, counter{f.node.UID + " rejected", &f.rejects.out.records})
	}
	for _, c := range r.graph.chains {
		for _, b := range c.(soloChain).spec().Broadcasts {
			counters = append(counters, counter{c.head().UID + " replaced " + b.base().lookup, &b.base().replaced})
		}
	}
	return counters
}

// takeCounts returns what has been counted since the last call.
func (w *worker) takeCounts() []int64 {
	counts := make([]int64, len(w.counters))
	for i, c := range w.counters {
		counts[i] = c.Swap(0)
	}
	return counts
}

func (w *worker) addCounts(counts []int64) {
	for i, n := range counts {
		w.counters[i].Add(n)
	}
}

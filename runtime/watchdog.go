package runtime

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

const (
	watchEvery  = time.Second
	remindEvery = 30 * time.Second

	// How long a call may take before its node counts as stuck.
	slowWrite = 5 * time.Second
	slowCall  = 30 * time.Second

	// How long the run may wait for one partition before that is trouble. One that can go idle gets
	// slowBacklog longer than that takes, up to longestWait.
	slowBacklog = 10 * time.Second
	longestWait = 90 * time.Second

	// hungGrace is how long a stuck call has to return once the run is cancelled.
	hungGrace = 2 * time.Second
)

// An activity counts the beginnings and ends of calls that never overlap, so it is odd during one.
type activity struct{ edges atomic.Int64 }

func (a *activity) begin() { a.edges.Add(1) }
func (a *activity) end()   { a.edges.Add(1) }

func (a *activity) do(call func() error) error {
	a.begin()
	defer a.end()
	return call()
}

// The watchdog finds what keeps a run from moving, and logs every node's conditions.
type watchdog struct {
	run *run

	mu    sync.Mutex
	calls []*watchedCall

	stuck     map[nodeSubject]bool
	wait      wait
	waitFrom  time.Time
	logged    map[nodeCondition]time.Time
	cancelled time.Time // when it first saw the context of the run done
}

type watchedCall struct {
	*activity
	nodeSubject
	limit time.Duration
	seen  int64
	since time.Time
}

type nodeSubject struct {
	node    *Node
	subject string
}

type nodeCondition struct {
	nodeSubject
	kind health.Kind
}

// A wait is the same for as long as the run gets no further with one partition.
type wait struct {
	partition *partition
	progress  uint64
}

// watch has n count as stuck while a call of a has lasted for limit. what names such a call.
func (w *watchdog) watch(a *activity, n *Node, what string, limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = append(w.calls, &watchedCall{activity: a, nodeSubject: nodeSubject{n, what}, limit: limit})
}

func (w *watchdog) start() (stop func()) {
	stopped := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		ticker := time.NewTicker(watchEvery)
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				w.findStuck(now)
				w.findWait(now)
				w.log(now)
				w.giveUpIfHung(now)
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		watching.Wait()
	}
}

func (w *watchdog) findStuck(now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	stuck := map[nodeSubject]bool{}
	for _, c := range w.calls {
		if edges := c.edges.Load(); edges != c.seen {
			c.seen, c.since = edges, now
		}
		if c.seen%2 == 1 && now.Sub(c.since) >= c.limit {
			stuck[c.nodeSubject] = true
			c.node.health.Raise(health.Stuck, c.subject, fmt.Sprintf("%s has not returned for over %v", c.subject, c.limit))
		}
	}
	for was := range w.stuck {
		if !stuck[was] {
			was.node.health.Clear(health.Stuck, was.subject)
		}
	}
	w.stuck = stuck
}

// giveUpIfHung ends a program that has been cancelled, but is in a call that cannot be, such as a
// write to a full pipe. To the next run that is a crash.
func (w *watchdog) giveUpIfHung(now time.Time) {
	r := w.run
	if r.ctx.Err() == nil || r.options.giveUp == nil {
		return
	}
	if w.cancelled.IsZero() {
		w.cancelled = now
	}
	for hung := range w.stuck {
		if hung.subject != savingSubject && now.Sub(w.cancelled) >= hungGrace {
			r.options.giveUp(errors.Join(r.failure.error(), hung.node.blame(fmt.Errorf("%s does not return, so the run ends without it", hung.subject))))
		}
	}
}

const waitSubject = "event time"

func (w *watchdog) findWait(now time.Time) {
	current, cause, limit := w.currentWait()
	if current != w.wait {
		if was := w.wait.partition; was != nil {
			was.feed.node.health.Clear(health.Waiting, waitSubject)
		}
		w.wait, w.waitFrom = current, now
	}
	if current.partition != nil && now.Sub(w.waitFrom) >= limit {
		current.partition.feed.node.health.Raise(health.Waiting, waitSubject, cause)
	}
}

// currentWait returns the zero wait if no records are kept waiting.
func (w *watchdog) currentWait() (_ wait, cause string, limit time.Duration) {
	r := w.run
	p := r.feeder.awaited.Load()
	switch {
	case p == nil || len(w.stuck) > 0:
		return wait{}, "", 0
	case p.inBacklog.Load():
		cause = "main records wait until " + p.label + " has caught up, because it feeds a broadcast input; a custom source says so by calling CaughtUp"
		return wait{p, uint64(p.blocks.Load())}, cause, slowBacklog
	case !p.feed.timed || r.heldBack() == 0:
		return wait{}, "", 0
	}
	cause, limit = "records wait, because "+p.label+" holds back event time", slowCall
	if idle := p.feed.idleAfter; idle > 0 {
		cause += fmt.Sprintf(", until it has a later record or has been found quiet for %v (idle_after)", idle)
		limit = min(idle, longestWait-slowBacklog) + slowBacklog
	} else {
		cause += "; set idle_after in event_time to go on without a quiet partition"
	}
	return wait{p, r.clock.shown.Load()}, cause, limit
}

// log warns of each kind of condition that a node has, when it begins and again while it lasts.
func (w *watchdog) log(now time.Time) {
	logged := map[nodeCondition]time.Time{}
	for _, n := range w.run.graph.nodes {
		lines := map[health.Kind]int{}
		for _, c := range n.health.Conditions() {
			key := nodeCondition{nodeSubject{n, c.Subject}, c.Kind}
			if lines[c.Kind]++; lines[c.Kind] > maxWarnings {
				continue
			}
			last, known := w.logged[key]
			if !known || now.Sub(last) >= remindEvery {
				last = now
				w.run.log.Warn("a node is in trouble", "node", n.Name, "condition", string(c.Kind), "cause", c.Cause, "for", now.Sub(c.Since).Round(time.Second))
			}
			logged[key] = last
		}
	}
	for key := range w.logged {
		if _, lasts := logged[key]; !lasts {
			w.run.log.Info("the trouble is over", "node", key.node.Name, "was", string(key.kind), "subject", key.subject)
		}
	}
	w.logged = logged
}

// maxWarnings is how many conditions of one kind are logged for a node, which may have thousands of files.
const maxWarnings = 5

package kafka

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

// A broker that has given no good answer for this long is unreachable. A leader that moves, or a
// connection that breaks, takes less to mend.
const patience = 3 * time.Second

// An outage keeps a node's Unreachable condition. A dead broker fails many requests at once, and
// the condition speaks for the one that has waited longest.
type outage struct {
	health *health.Node
	topic  string

	mu      sync.Mutex
	overdue []*wait // oldest first
}

// A wait lasts from a request until its first good answer, through any retries.
type wait struct {
	outage *outage
	peer   string
	timer  *time.Timer
	err    error // of the latest try
	ended  bool
}

// await begins a wait for peer, which is named as the subject of a sentence.
func (o *outage) await(peer string) *wait {
	w := &wait{outage: o, peer: peer}
	w.timer = time.AfterFunc(patience, func() {
		o.update(func() {
			if !w.ended {
				o.overdue = append(o.overdue, w)
			}
		})
	})
	return w
}

func (w *wait) failed(err error) {
	if code, fromKafka := errors.AsType[*kerr.Error](err); fromKafka {
		err = code // without the broker's own words, which may quote the credentials
	}
	w.outage.update(func() { w.err = err })
}

// end does nothing to a nil wait.
func (w *wait) end() {
	if w == nil || w.timer.Stop() {
		return
	}
	o := w.outage
	o.update(func() {
		w.ended = true
		o.overdue = slices.DeleteFunc(o.overdue, func(other *wait) bool { return other == w })
	})
}

func (w *wait) cause() string {
	if w.err == nil {
		return w.peer + " does not answer"
	}
	return fmt.Sprintf("%s is unavailable: %v", w.peer, w.err)
}

func (o *outage) update(change func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	change()
	if len(o.overdue) == 0 {
		o.health.Clear(health.Unreachable, o.topic)
	} else {
		o.health.Raise(health.Unreachable, o.topic, o.overdue[0].cause())
	}
}

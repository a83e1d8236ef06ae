package shop

import (
	"context"
	"time"

	"github.com/govalues/decimal"

	"github.com/streamgen-dev/streamgen/runtime"
)

// A Hook is called with the name of a call and the id of its record, if it has one.
type Hook func(call string, id int64) error

func (h Hook) call(name string, id int64) error {
	if h == nil {
		return nil
	}
	return h(name, id)
}

// plain is the hook of the plain functions.
var plain Hook

// Rules emits its field.
type Rules struct{ All []Rule }

func (r *Rules) Run(_ context.Context, _ []byte, out *RulesEmitter) error {
	for _, rule := range r.All {
		if err := out.Emit(rule, nil); err != nil {
			return err
		}
	}
	return nil
}

// Keep drops every tenth order.
type Keep struct{ Hook }

func (k *Keep) Filter(o Order) (bool, error) { return o.ID%10 != 9, k.call("keep", o.ID) }

// Price makes a line of an order.
type Price struct {
	Hook
	Edit func(*Line)
}

func (p *Price) Open(context.Context) error { return p.call("open", 0) }

func (p *Price) Close() error { return p.call("close", 0) }

func (p *Price) Map(o Order) (Line, error) {
	line := Line{ID: o.ID, User: o.User, At: o.At, Status: StatusNew, Price: decimal.MustNew(o.ID*10, 2)}
	if p.Edit != nil {
		p.Edit(&line)
	}
	return line, p.call("price", o.ID)
}

func Check(l Line) (bool, error) { return l.ID%10 != 8, plain.call("check", l.ID) }

// Split emits each line, and then Copies with negative ids.
type Split struct {
	Hook
	Copies int
}

func (s *Split) FlatMap(l Line, out *SplitCollector) error {
	out.Collect(l)
	for range s.Copies {
		other := l
		other.ID = -l.ID
		out.Collect(other)
	}
	return s.call("split", l.ID)
}

// WithPrice has the name that the option of Price would have had.
func WithPrice(l Line) (Line, error) {
	l.Status = StatusPaid
	return l, plain.call("with_price", l.ID)
}

// Watch passes lines on, and has a timer 2 s after each.
type Watch struct {
	Hook
	Label string // goes into the user of what timers emit
}

func (w *Watch) OnBroadcastChange(WatchBroadcastView) error { return w.call("change", 0) }

func (w *Watch) ProcessBroadcastElement(ctx *WatchBroadcastContext, rule Rule, _ *WatchCollector) error {
	ctx.Limits().Put(rule.User+w.Label, rule.Limit)
	if err := ctx.ForEachKey(func(*WatchContext) error { return w.call("visit", 0) }); err != nil {
		return err
	}
	return w.call("rule", rule.Limit)
}

func (w *Watch) ProcessElement(ctx *WatchContext, l Line, out *WatchCollector) error {
	ctx.Last().Set(l.ID)
	ctx.Ids().Append(l.ID)
	ctx.ByTags().Put(l.Tags, l.ID)
	ctx.RegisterEventTimer(l.At.Add(2 * time.Second))
	if l.Gift {
		ctx.RegisterProcessingTimer(l.At.Add(time.Second))
	}
	out.Collect(l)
	return w.call("watch", l.ID)
}

func (w *Watch) OnTimer(ctx *WatchContext, timer runtime.Timer, out *WatchCollector) error {
	id := ctx.Ids().At(0)
	ctx.Ids().DropFirst(1)
	ctx.ByTags().Clear()
	out.Timers(Order{ID: id, User: ctx.Key() + w.Label, At: timer.At})
	return w.call("timer", id)
}

func (w *Watch) OnEnd(*WatchContext, *WatchCollector) error { return w.call("end", 0) }

// After has no size, so its values may all have one address.
type After struct{}

func (*After) Map(o Order) (Order, error) { return o, plain.call("after", o.ID) }

// WithAfter is a helper of the user's, with the name that the option of After would have had.
func WithAfter() runtime.Option { return With_After(func() *After { return new(After) }) }

func Last(o Order) (bool, error) { return true, plain.call("last", o.ID) }

// Total counts the lines that have the same tags.
type Total struct{ Hook }

func (t *Total) Add(acc *Sum, l Line) error {
	acc.Count++
	return t.call("add", l.ID)
}

func (t *Total) Result(_ runtime.List[string], _ runtime.Window, acc Sum) (Sum, error) {
	return acc, t.call("result", 0)
}

// Slide counts each user's timers.
type Slide struct{}

func (*Slide) Add(acc *Sum, _ Order) error {
	acc.Count++
	return nil
}

func (*Slide) Result(_ string, _ runtime.Window, acc Sum) (Sum, error) { return acc, nil }

// Review looks up every user that it has seen, at each broadcast element.
type Review struct{ Hook }

func (*Review) ProcessElement(ctx *ReviewContext, _ Order, _ *ReviewCollector) error {
	ctx.Seen().Set(true)
	return nil
}

func (r *Review) ProcessBroadcastElement(ctx *ReviewBroadcastContext, _ Sum, _ *ReviewCollector) error {
	return ctx.ForEachKey(func(ctx *ReviewContext) error {
		if ctx.Users().Contains(ctx.Key()) {
			return r.call("review", 1)
		}
		return r.call("review", 0)
	})
}

// Store keeps what it gets.
type Store struct {
	Hook
	Sums []Sum
}

func (s *Store) Write(_ context.Context, sum Sum) error {
	s.Sums = append(s.Sums, sum)
	return s.call("store", int64(len(s.Sums)))
}

func (*Store) Flush(context.Context) error { return nil }

func (s *Store) Close() error { return s.call("store close", 0) }

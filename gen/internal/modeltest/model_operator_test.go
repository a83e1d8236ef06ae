package modeltest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/gen/internal/modeltest/behavior"
)

// An operator is the model of one node below the sources.
type operator struct {
	*node
	m    *model
	code behavior.Op
	out  behavior.Out

	keys    map[behavior.Key]*keyState
	timers  map[timer]bool
	rules   mapState
	history map[int64][]int64
	tables  []map[behavior.Key]behavior.Row
	panes   map[behavior.Key][]*pane
}

type timer struct {
	key behavior.Key
	at  time.Time
}

type pane struct {
	start, end time.Time
	acc        behavior.Acc
}

func newOperator(m *model, n *node, script *behavior.Script) *operator {
	op := &operator{
		node: n, m: m, code: behavior.Op{Name: n.Name, Script: script},
		keys: map[behavior.Key]*keyState{}, timers: map[timer]bool{}, panes: map[behavior.Key][]*pane{},
		rules: mapState{cell[map[string]int64]{now: &m.now}}, history: map[int64][]int64{},
	}
	for range n.Lookups {
		op.tables = append(op.tables, map[behavior.Key]behavior.Row{})
	}
	return op
}

func keyOf(keyBy string, row behavior.Row) behavior.Key {
	return map[string]behavior.Key{"a": {A: row.A}, "b": {B: row.B}, "[b, a]": {B: row.B, A: row.A}}[keyBy]
}

func compareKeys(a, b behavior.Key) int { return cmp.Or(cmp.Compare(a.B, b.B), cmp.Compare(a.A, b.A)) }

func (op *operator) check(err error) {
	if err != nil {
		op.m.faults = append(op.m.faults, fault{op.Name, op.m.position, err.Error()})
	}
}

// take handles what reaches the node in one step, and adds what it emits to rows.
func (op *operator) take(rows map[stream][]event) {
	emitTo := func(s stream) func(behavior.Row) {
		return func(r behavior.Row) { rows[s] = append(rows[s], event{r, op.m.own}) }
	}
	op.out = behavior.Out{Collect: emitTo(stream{op.node, false})}
	if op.Side {
		op.out.Side = emitTo(stream{op.node, true})
	}
	each := func(from []stream, handle func(behavior.Row)) {
		for _, s := range from {
			for _, e := range rows[s] {
				op.m.own = e.own
				handle(e.row)
			}
			op.m.own = time.Time{}
		}
	}
	for i, l := range op.Lookups {
		each(l.From, func(row behavior.Row) { op.tables[i][keyOf(l.KeyBy, row)] = row })
	}
	each(op.Broadcast, op.broadcast)
	each(op.From, op.element)
}

func (op *operator) element(row behavior.Row) {
	switch op.Kind {
	case "filter":
		keep, err := op.code.Filter(row)
		op.check(err)
		if keep {
			op.out.Collect(row)
		}
	case "map":
		mapped, err := op.code.Map(row)
		op.check(err)
		op.out.Collect(mapped)
	case "flat_map":
		op.check(op.code.FlatMap(row, op.out))
	case "process":
		op.check(op.code.Element(op.mainContext(keyOf(op.KeyBy, row)), row, op.out))
	case "aggregate":
		for _, p := range op.panesOf(keyOf(op.KeyBy, row)) {
			op.check(op.code.Add(&p.acc, row))
		}
	case "sink":
		op.m.sinks[op.File] = append(op.m.sinks[op.File], formatRow(row, op.m.nested))
	}
}

func (op *operator) broadcast(row behavior.Row) {
	ctx := behavior.BroadcastContext{Rules: &op.rules}
	ctx.AppendHistory = func(k, v int64) { op.history[k] = append(op.history[k], v) }
	if op.BroadcastIsTimed() {
		ctx.Now = op.m.now
	}
	if op.KeyBy != "" {
		ctx.ForEachKey = func(visit func(behavior.Context) error) error {
			for _, key := range op.keysWithState() {
				op.check(visit(op.context(key)))
			}
			return nil
		}
	}
	op.check(op.code.Broadcast(ctx, row, op.out))
}

func (op *operator) keysWithState() []behavior.Key {
	maps.DeleteFunc(op.keys, func(_ behavior.Key, s *keyState) bool { return s.empty() })
	return slices.SortedFunc(maps.Keys(op.keys), compareKeys)
}

// mainContext adds what OnBroadcastChange keeps in a field of the operator.
func (op *operator) mainContext(key behavior.Key) behavior.Context {
	ctx := op.context(key)
	if op.rules.Len() > 0 {
		ctx.RulesDigest = behavior.Digest(&op.rules)
	}
	return ctx
}

func (op *operator) context(key behavior.Key) behavior.Context {
	if op.keys[key] == nil {
		op.keys[key] = newKeyState(&op.m.now, op.States)
	}
	ctx := op.keys[key].context(op.States)
	ctx.Key = key
	if op.Timed {
		ctx.Now = op.m.now
	}
	if op.Timers {
		ctx.Register = func(at time.Time) { op.timers[timer{key, at}] = true }
		ctx.Delete = func(at time.Time) { delete(op.timers, timer{key, at}) }
	}
	if op.Broadcast != nil {
		ctx.Rules = &op.rules
		ctx.History = func(k int64) []int64 { return op.history[k] }
	}
	for i, l := range op.Lookups {
		ctx.Lookups = append(ctx.Lookups, func(row behavior.Row) (behavior.Row, bool) {
			found, ok := op.tables[i][keyOf(l.KeyBy, row)]
			return found, ok
		})
	}
	return ctx
}

func (op *operator) fireTimers() {
	for {
		var due []timer
		for t := range op.timers {
			if !t.at.After(op.m.now) {
				due = append(due, t)
			}
		}
		if due == nil {
			return
		}
		t := slices.MinFunc(due, func(a, b timer) int { return cmp.Or(compareKeys(a.key, b.key), a.at.Compare(b.at)) })
		delete(op.timers, t)
		if op.Kind == "aggregate" {
			op.closePane(t.key)
		} else {
			op.check(op.code.Timer(op.mainContext(t.key), t.at, op.m.final, op.out))
		}
	}
}

func (op *operator) end() {
	if op.OnEnd {
		for _, key := range op.keysWithState() {
			op.check(op.code.End(op.mainContext(key), op.out))
		}
		clear(op.timers)
	}
	for _, key := range slices.SortedFunc(maps.Keys(op.panes), compareKeys) {
		op.closePane(key)
	}
}

// panesOf opens or extends the windows that hold the current record's own time, and returns them.
func (op *operator) panesOf(key behavior.Key) (holding []*pane) {
	at, open := cmp.Or(op.m.own, op.m.now), op.panes[key]
	holds := func(p *pane) bool { return !at.Before(p.start) && at.Before(p.end) }
	op.setTimer(key, false)
	switch {
	case at.IsZero() && op.Gap+op.Size > 0:
		op.check(errors.New("belongs in no window"))
		return nil
	case op.Gap > 0:
		holding = []*pane{{start: at}}
		for _, p := range open {
			if holds(p) {
				holding[0] = p
			}
		}
		holding[0].end = later(holding[0].end, at.Add(op.Gap))
	case op.Size > 0:
		for start := at.Add(-op.Size).Truncate(time.Second).Add(time.Second); !start.After(at); start = start.Add(time.Second) {
			if start.Add(-op.Offset).Unix()%int64(op.Slide.Seconds()) != 0 {
				continue
			}
			p := &pane{start: start, end: start.Add(op.Size)}
			if i := slices.IndexFunc(open, func(p *pane) bool { return p.start.Equal(start) }); i >= 0 {
				p = open[i]
			}
			holding = append(holding, p)
		}
	case open == nil:
		holding = []*pane{{}}
	default:
		holding = open
	}
	for _, p := range holding {
		if !slices.Contains(open, p) {
			open = append(open, p)
		}
	}
	op.panes[key] = slices.SortedStableFunc(slices.Values(open), func(a, b *pane) int { return cmp.Or(a.end.Compare(b.end), a.start.Compare(b.start)) })
	op.setTimer(key, true)
	return holding
}

// setTimer sets or deletes the timer for the last instant of a key's first window.
func (op *operator) setTimer(key behavior.Key, set bool) {
	if len(op.panes[key]) == 0 || op.Gap+op.Size == 0 {
		return
	}
	t := timer{key, op.panes[key][0].end.Add(-time.Nanosecond)}
	if op.timers[t] = true; !set {
		delete(op.timers, t)
	}
}

func (op *operator) closePane(key behavior.Key) {
	p := op.panes[key][0]
	if op.panes[key] = op.panes[key][1:]; len(op.panes[key]) == 0 {
		delete(op.panes, key)
	}
	op.setTimer(key, true)
	late := op.Gap+op.Size > 0 && !p.end.After(op.m.now)
	row, err := op.code.Result(key, p.start, p.end, late, p.acc)
	op.check(err)
	if late {
		op.m.own = p.end.Add(-time.Nanosecond)
	}
	op.out.Collect(row)
	op.m.own = time.Time{}
}

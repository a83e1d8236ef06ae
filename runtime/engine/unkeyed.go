package engine

import (
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

// An UnkeyedTask is a chain whose first operator has no key.
type UnkeyedTask[In any] interface {
	Task
	// Process takes the records at rows for as long as Begin allows, and returns how many it took.
	Process(records []In, rows []int32) (done int)
}

type noKey = struct{}

// An unkeyedChain gives each epoch to one subtask, its home, in turn. The oldest epoch, if it is
// slow, also borrows those that are free.
type unkeyedChain[In any] struct {
	chain[noKey]
	newTask func() UnkeyedTask[In]
	from    *flow.Input[In]
	all     []UnkeyedTask[In]
	taken   []chan struct{} // for each subtask, holds a token while an epoch has it
}

// AddChain adds a chain whose first operator has no key.
func AddChain[In any](spec Chain, newTask func() UnkeyedTask[In]) {
	c := &unkeyedChain[In]{newTask: newTask}
	c.key.Compare = func(_, _ noKey) int { return 0 }
	c.init(spec, c, c)
}

// Start implements flow.Chain.
func (c *unkeyedChain[In]) Start(subtasks int) {
	for range subtasks {
		c.all = append(c.all, c.newTask())
		c.taken = append(c.taken, make(chan struct{}, 1))
	}
	c.from = flow.NewInput[In](c.head, c.head.Inputs[0])
	start(&c.chain, c.from, c.all)
}

func (c *unkeyedChain[In]) home(e *flow.Epoch) int { return int(e.Number % int64(len(c.all))) }

func (c *unkeyedChain[In]) awaitHome(e *flow.Epoch) {
	e.Wait(&c.subtasks[c.home(e)].gate, e.Number/int64(len(c.all)))
}

func (c *unkeyedChain[In]) tryTake(subtask int) bool {
	select {
	case c.taken[subtask] <- struct{}{}:
		return true
	default:
		return false
	}
}

// openLanes takes the home until the epoch leaves. To wait for it again would be a safepoint, and a
// checkpoint there would miss what earlier rounds of the pass have emitted.
func (c *unkeyedChain[In]) openLanes(e *flow.Epoch, r *round[noKey]) {
	c.awaitHome(e)
	p, home := c.progress.Of(e), c.home(e)
	if !p.hasHome && !c.tryTake(home) {
		e.Safepoints.Idle(func() { c.taken[home] <- struct{}{} })
	}
	p.hasHome = true
	c.addLane(r, home, r.todo, nil)
}

func (c *unkeyedChain[In]) closeLanes(r *round[noKey]) {
	for i := 1; i < len(r.lanes); i++ {
		<-c.taken[r.lanes[i].index]
	}
}

func (c *unkeyedChain[In]) prepare(e *flow.Epoch, p *progress[noKey]) {
	r := &p.round
	if p.spreads && r.kind == rowRound {
		c.borrow(r)
	}
	if len(r.lanes) == 1 || r.fault != nil {
		c.allot(e, p)
		return
	}
	for i := range r.lanes {
		r.lanes[i].done = false
	}
	c.allot(e, p)
	c.deal(e, r)
}

// borrow adds a lane for each subtask that is free, for as long as there are rows for it.
func (c *unkeyedChain[In]) borrow(r *round[noKey]) {
	rows := 0
	for i := range r.lanes {
		rows += len(r.lanes[i].rows)
	}
	for subtask := 0; subtask < len(c.all) && len(r.lanes) < rows; subtask++ {
		if !c.tryTake(subtask) {
			continue
		}
		if c.subtasks[subtask].halted { // by a later epoch
			<-c.taken[subtask]
		} else {
			c.addLane(r, subtask, nil, nil)
		}
	}
}

// deal hands the rows that are left, one by one, to the lanes that can take any. So the earliest rows
// are done first, and little has to wait behind the cut.
func (c *unkeyedChain[In]) deal(e *flow.Epoch, r *round[noKey]) {
	var takers []*lane[noKey]
	for i := range r.lanes {
		if l := &r.lanes[i]; !l.inCall && !l.halted && l.bytes > 0 {
			takers = append(takers, l)
		}
	}
	var rows []int32
	for i := range r.lanes {
		if l := &r.lanes[i]; !l.inCall && len(takers) > 0 {
			rows = append(rows, l.rows...)
			l.rows = nil
		}
	}
	slices.Sort(rows)
	for i, row := range rows {
		l := takers[i%len(takers)]
		l.rows = append(l.rows, row)
	}
	for i := range r.lanes {
		l := &r.lanes[i]
		l.done = len(l.rows) == 0
		if !l.done && !l.inCall {
			l.next = r.rowCall(e, l.rows[0])
		}
	}
}

func (c *unkeyedChain[In]) visit(e *flow.Epoch, p *progress[noKey], l *lane[noKey], bytes int) {
	c.runLane(e, p, l, bytes)
}

func (c *unkeyedChain[In]) work(l *lane[noKey]) {
	task, records, rows := c.all[l.index], c.from.Unconsumed(l.epoch), l.rows
	if len(rows) > 0 {
		l.Call = rows[0]
		l.noticeBroadcast(c.version)
	}
	done := inGroups(l.Subtask, records, rows, nil, nil, func(lo, hi int) int { return task.Process(records, rows[lo:hi]) })
	l.rows = rows[done:]
	l.done = len(l.rows) == 0
}

func (c *unkeyedChain[In]) awaitEarlier(e *flow.Epoch) {
	n := int64(len(c.all))
	for i, s := range c.subtasks {
		e.Wait(&s.gate, (e.Number-int64(i)+n-1)/n)
	}
}

func (c *unkeyedChain[In]) leave(e *flow.Epoch, p *progress[noKey]) {
	c.awaitHome(e)
	if p.hasHome {
		<-c.taken[c.home(e)]
	}
	c.subtasks[c.home(e)].gate.Pass()
}

func (*unkeyedChain[In]) wantsRound(*progress[noKey], order.Instant) bool { return false }

func (*unkeyedChain[In]) beginEndRound(*flow.Epoch, *progress[noKey]) bool { return false }

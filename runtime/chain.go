package runtime

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

// A Task is a generated chain of operators. It embeds a Subtask.
type Task interface{ subtask() *Subtask }

// An UnkeyedTask is a chain whose first operator has no key.
type UnkeyedTask[In any] interface {
	Task
	Process(in Batch[In])
}

// A Chain is operators that call each other directly. Records enter and leave it in batches.
type Chain struct {
	Operators  []*Node // in the order of Subtask.Operator; the first reads the chain's input
	Broadcasts []BroadcastInput
}

// A chainStage is a Chain at work.
type chainStage interface {
	saver
	open(ctx context.Context) error
	run(e *epoch)
	close() error
	head() *Node
	inlet(broadcast int) stream
	report(n *status.Node)
	watch(w *watchdog)
}

// chainBase is what keyed and unkeyed chains share.
type chainBase[In any] struct {
	Chain
	first    *Node
	from     *union[In]
	tasks    []Task
	entrance gate   // orders epochs, so that one with broadcast elements can have the chain to itself
	version  uint64 // changes with broadcast state
	entries  atomic.Int64
}

func (c *chainBase[In]) init(spec Chain, newTask func() Task) {
	c.Chain, c.first = spec, spec.Operators[0]
	subtasks := c.first.Parallelism
	harness := c.first.graph.options.harness
	if harness != nil {
		c.first, subtasks = harness.node, 1
	}
	c.from = mainInputs[In](c.head())
	for _, b := range c.Broadcasts {
		b.attach(c.head())
	}
	for range subtasks {
		task := newTask()
		task.subtask().operators = c.Operators
		task.subtask().Solo = harness != nil
		c.tasks = append(c.tasks, task)
	}
}

func (c *chainBase[In]) head() *Node { return c.first }

func (c *chainBase[In]) watch(w *watchdog) {
	what := "a call of its code"
	if len(c.Operators) > 1 {
		what += ", or of an operator chained to it,"
	}
	for _, task := range c.tasks {
		w.watch(&task.subtask().busy, c.head(), what, slowCall)
	}
}

// inlet returns a stream whose records the chain takes as if from its main input, or from a broadcast one.
func (c *chainBase[In]) inlet(broadcast int) stream {
	if broadcast < 0 {
		return c.from.merged
	}
	return c.Broadcasts[broadcast].inlet()
}

func (c *chainBase[In]) open(ctx context.Context) error {
	for _, task := range c.tasks {
		instances := task.subtask().instances
		for i := range instances {
			if err := task.subtask().busy.do(func() error { return instances[i].open(ctx) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *chainBase[In]) close() error {
	var errs []error
	for _, task := range c.tasks {
		instances := task.subtask().instances
		for i := range instances {
			errs = append(errs, instances[i].close())
		}
	}
	return errors.Join(errs...)
}

// AddChain adds a chain whose first operator has no key. Its subtasks take turns at whole epochs.
func AddChain[In any](spec Chain, newTask func() UnkeyedTask[In]) {
	c := new(unkeyedChain[In])
	c.init(spec, func() Task { return newTask() })
	c.head().graph.chains = append(c.head().graph.chains, c)
}

type unkeyedChain[In any] struct {
	chainBase[In]
}

func (c *unkeyedChain[In]) run(e *epoch) {
	lanes := int64(len(c.tasks))
	task := c.tasks[e.number%lanes].(UnkeyedTask[In])
	sub := task.subtask()
	process := func(in Batch[In], _ instant) {
		if in = in.slice(0, e.countBefore(in.Steps, e.limit)); len(in.Steps) == 0 {
			return
		}
		sub.visit(e, func() {
			sub.Step = in.Steps[0]
			sub.noticeBroadcast(c.version)
			inGroups(sub, in.Records, e.rows(len(in.Records)), nil, nil, func(lo, hi int) { task.Process(in.slice(lo, hi)) })
		})
	}
	awaitEarlier := func() {
		for lane, task := range c.tasks {
			task.subtask().gate.wait((e.number - int64(lane) + lanes - 1) / lanes)
		}
	}
	rest := c.takeBroadcasts(e, c.from.gather(e), task, awaitEarlier, process)
	sub.gate.wait(e.number / lanes)
	process(rest, e.until)
	e.leave(&sub.gate)
}

package runtime

import (
	"cmp"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/status"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A section is one thing that a checkpoint holds. One that saves nothing is left out.
type section struct {
	owner, name string
	layout      wire.Type
	save        func(*wire.Writer)
	load        func(*wire.Reader)       // reads one value of layout; with no check either, the section is passed over
	check       func(*wire.Reader) error // in place of load, for what only has to agree with the schema
	fedBy       []*Node                  // for broadcast state, what its elements come from
}

type saver interface {
	sections(r *run) []section
}

// checkpoints saves the gaps between epochs. The methods of a nil one do nothing.
type checkpoints struct {
	run      *run
	store    *checkpoint.Store
	sections []section
	sizes    []int // of each section the last time, to allocate by
	resumed  bool
	crashed  bool // the checkpoint that the run resumes from was not the last act of its run
	stopping bool
	// lostTable names a broadcast state that was dropped because it no longer fits.
	lostTable string
	complete  bool // all output has been written, and only its commit remains

	epochs  int64   // how many the last checkpoint covers
	due     instant // of the next
	busy    atomic.Bool
	writing sync.WaitGroup
	saving  activity
}

const savingSubject = "the saving of a checkpoint"

// checkpointDir has a default for a live run, whose restart would otherwise lose state and repeat output.
func (r *run) checkpointDir() string {
	if !r.live {
		return r.options.checkpointDir
	}
	return cmp.Or(r.options.checkpointDir, url.PathEscape(r.name)+".checkpoints")
}

func (r *run) openCheckpoints() error {
	if r.checkpointDir() == "" {
		return nil
	}
	store, err := checkpoint.Open(disk.From(r.ctx), r.checkpointDir(), r.log)
	if err != nil {
		return err
	}
	c := &checkpoints{run: r, store: store}
	r.checkpoints = c
	r.watchdog.watch(&c.saving, r.graph.nodes[0], savingSubject, slowCall)
	c.sections = append(r.clock.sections(), flagSection(runOwner, "running", func() bool { return !c.stopping }, func() { c.crashed = true }))
	for _, s := range r.graph.sources {
		c.sections = append(c.sections, s.sections(r)...)
	}
	for _, chain := range r.graph.chains {
		c.sections = append(c.sections, chain.sections(r)...)
	}
	c.sections = append(c.sections, c.outputSections()...)
	c.sizes = make([]int, len(c.sections))
	snapshot, err := store.Latest()
	if err != nil || snapshot == nil {
		return err
	}
	return c.restore(snapshot)
}

func (c *checkpoints) outputSections() []section {
	sections := []section{flagSection(runOwner, "finished", func() bool { return c.complete }, func() { c.complete = true })}
	for _, s := range c.run.graph.sinks {
		sections = append(sections, s.sections(c.run)...)
	}
	return sections
}

func (c *checkpoints) finished() bool { return c != nil && c.complete }

func (c *checkpoints) origin() status.Origin {
	switch {
	case c == nil || !c.resumed:
		return status.Fresh
	case c.crashed:
		return status.AfterCrash
	}
	return status.AfterStop
}

// begin records that a live run owns its output files, before it writes a row to them. A resumed
// run does too, as it may have a new sink or a new file.
func (c *checkpoints) begin() error {
	if c == nil {
		return nil
	}
	c.due = wallClock().plus(c.run.options.checkpointInterval)
	if !c.run.live || c.complete {
		return nil
	}
	if !c.resumed {
		c.run.log.Info("starting with no checkpoint", "dir", c.run.checkpointDir())
	}
	return c.takeNow()
}

// takeIfDue is called between epochs, and returns when to call it again. Workers wait only while
// state is copied; the disk is left to a goroutine.
func (c *checkpoints) takeIfDue(now instant) instant {
	if c == nil || c.epochs == c.run.feeder.issued || c.busy.Load() {
		return never
	}
	r := c.run
	if now < c.due && !r.journal.outgrows(r.checkpointSize.Load()) {
		return c.due
	}
	epoch := r.feeder.issued
	if r.done.wait(epoch); r.failure.happened() {
		return never
	}
	write, err := c.capture(c.sections)
	if err != nil {
		r.abort(err)
		return never
	}
	c.due, r.feeder.unflushed = wallClock().plus(r.options.checkpointInterval), false
	c.busy.Store(true)
	c.writing.Go(func() {
		if err := write(); err != nil {
			r.abort(err)
		}
		c.busy.Store(false)
		r.feeder.wake()
	})
	return never
}

// takeNow takes a checkpoint while no epoch runs.
func (c *checkpoints) takeNow() error { return c.take(c.sections) }

// takeLast lets a run that dies while it commits its sinks finish that when it is started again.
func (c *checkpoints) takeLast() error {
	if c == nil {
		return nil
	}
	c.complete = true
	return c.take(c.outputSections())
}

func (c *checkpoints) take(sections []section) error {
	if c.wait(); c.run.failure.happened() {
		return c.run.failure.error()
	}
	write, err := c.capture(sections)
	if err != nil {
		return err
	}
	return write()
}

// capture copies sections, and returns what makes them durable.
func (c *checkpoints) capture(sections []section) (write func() error, err error) {
	r := c.run
	if err := r.journal.cut(c.store.NextJournal, c.markSinks); err != nil {
		return nil, err
	}
	snapshot, size := &checkpoint.Snapshot{Pipeline: r.name}, 0
	for i, s := range sections {
		w := wire.Writer{Buf: make([]byte, 0, c.sizes[i]+c.sizes[i]/8)}
		if s.save(&w); len(w.Buf) > 0 {
			snapshot.Sections = append(snapshot.Sections, checkpoint.Section{Owner: s.owner, Name: s.name, Type: s.layout, Data: w.Buf})
		}
		c.sizes[i], size = len(w.Buf), size+len(w.Buf)
	}
	var acknowledge []func()
	for _, p := range r.feeder.partitions() {
		if position := p.position; p.notifySaved != nil && position != nil {
			acknowledge = append(acknowledge, func() { p.notifySaved(position) })
		}
	}
	c.epochs = r.feeder.issued
	c.freePartitions()
	return func() error {
		for _, s := range r.graph.sinks {
			if err := s.sync(); err != nil {
				return err
			}
		}
		if err := c.saving.do(func() error { return c.store.Save(snapshot) }); err != nil {
			return err
		}
		r.lastCheckpoint.Store(uint64(wallClock()))
		r.checkpointSize.Store(int64(size))
		for _, saved := range acknowledge {
			saved()
		}
		return nil
	}, nil
}

func (c *checkpoints) markSinks() error {
	for _, s := range c.run.graph.sinks {
		if !c.complete {
			if err := s.flush(c.run.ctx); err != nil {
				return err
			}
		}
		if err := s.mark(); err != nil {
			return err
		}
	}
	return nil
}

func (c *checkpoints) freePartitions() {
	holding := map[uint64]bool{}
	for _, s := range c.run.clock.sources {
		for at := range s.held() {
			holding[at.place&^lastLine] = true
		}
	}
	c.run.feeder.free(holding)
}

func (c *checkpoints) wait() {
	if c != nil {
		c.writing.Wait()
	}
}

func (c *checkpoints) clear() error {
	if c == nil {
		return nil
	}
	return c.store.Clear()
}

func (c *checkpoints) close() error {
	if c == nil {
		return nil
	}
	return c.store.Close()
}

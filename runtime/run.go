package runtime

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
	"github.com/streamgen-dev/streamgen/runtime/internal/report"
	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

// A run is one execution of a pipeline.
type run struct {
	name    string
	graph   *Graph
	options *options
	log     *slog.Logger
	started time.Time
	workers int
	live    bool // its main input need not end

	settling bool // see settle

	ctx    context.Context // what user code sees
	cancel context.CancelFunc

	feeder       feeder
	clock        clock
	fatalRejects *union[reject]
	done         gate // counts the epochs that have ended
	failure      failure
	checkpoints  *checkpoints // nil if the run takes none
	journal      *journal     // nil if it needs none
	watchdog     watchdog
	standing     atomic.Pointer[standing]

	outputFiles      []string
	printsToTerminal bool // so a progress bar would mix with the data
	lastCheckpoint   atomic.Uint64
	checkpointSize   atomic.Int64
}

// A run that is asked to stop has this long to reach a checkpoint before user code is cancelled.
const stopGrace = 20 * time.Second

func newRun(name string, g *Graph) *run {
	r := &run{name: name, graph: g, options: g.options, log: g.options.log, started: time.Now(), workers: 1}
	r.failure.epoch.Store(math.MaxInt64)
	r.watchdog.run = r
	r.feeder.init(r)
	r.standing.Store(&standing{phase: status.Starting, origin: status.Fresh})
	for _, s := range g.sources {
		s.common().findUses(g.nodes)
		r.feeder.feeds = append(r.feeder.feeds, s.common())
		if s.common().timed {
			r.clock.sources = append(r.clock.sources, s)
		}
	}
	for _, n := range g.nodes {
		r.workers = max(r.workers, n.Parallelism)
	}
	r.collectRejects()
	for _, s := range g.streams {
		s.allocate(r.workers)
	}
	return r
}

func (r *run) wallClock() instant {
	if h := r.options.harness; h != nil {
		return h.now
	}
	return wallClock()
}

// configure applies the options and checks the paths, before anything is opened.
func (r *run) configure() error {
	if err := r.options.check(r.graph); err != nil {
		return err
	}
	var reads, writes []paths.Use
	for _, s := range r.graph.sources {
		patterns, err := s.configure(r.options, r.workers)
		if err != nil {
			return err
		}
		for _, path := range patterns {
			reads = append(reads, paths.Use{By: "source " + s.common().node.Name, Path: path})
		}
		r.live = r.live || s.common().live && !s.common().broadcastOnly
	}
	r.clock.configure()
	for _, s := range r.graph.sinks {
		path, err := s.configure(r.options, r.workers)
		if err != nil {
			return err
		}
		prints := path == "-" && report.MayReachTerminal(os.Stdout)
		r.printsToTerminal = r.printsToTerminal || prints
		if r.live || !prints { // else it may only be waiting for someone to turn the page
			s.watch(&r.watchdog)
		}
		if path != "" {
			by := s.head().Name
			if by != rejectsNode {
				by = "sink " + by
			}
			writes = append(writes, paths.Use{By: by, Path: path})
			expanded, _ := paths.Expand(path) // the sink has checked it
			r.outputFiles = append(r.outputFiles, expanded)
		}
	}
	for _, c := range r.graph.chains {
		c.watch(&r.watchdog)
	}
	return paths.CheckClashes(reads, writes)
}

// execute runs until input ends, something fails or stop is done.
func (r *run) execute(stop context.Context) (err error) {
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(stop))
	r.feeder.bind(r.ctx)
	defer r.watchdog.start()()
	defer func() {
		err = errors.Join(err, r.close())
		r.conclude(err, stop.Err() != nil)
	}()

	// Until work begins there is nothing to save, so a stop cancels at once.
	cancelOpening := context.AfterFunc(stop, r.cancel)
	switch err := r.open(); {
	case err != nil && (stop.Err() == nil || !errors.Is(err, context.Canceled)):
		return err
	case err == nil && cancelOpening():
	case r.live:
		return nil
	default:
		return r.interrupted(stop)
	}
	r.enter(status.Running)
	defer context.AfterFunc(stop, r.cancelAfterGrace)()

	var workers sync.WaitGroup
	for worker := range r.workers {
		workers.Go(func() { r.work(r.newEpoch(worker), stop.Done()) })
	}
	workers.Wait()

	switch failure := r.failure.error(); {
	case failure != nil && (stop.Err() == nil || !errors.Is(failure, context.Canceled)):
		return failure
	case failure != nil, r.ctx.Err() != nil && (r.feeder.cutShort || !r.feeder.finished()):
		return r.interrupted(stop)
	case !r.feeder.finished():
		return r.suspend(stop)
	}
	if err := r.commit(); err != nil || !r.feeder.cutShort {
		return err
	}
	return fmt.Errorf("%w; the output is that of what had been read", r.interrupted(stop))
}

func (r *run) cancelAfterGrace() {
	r.enter(status.Stopping)
	if r.checkpoints != nil || r.feeder.keepsOutput() {
		r.log.Info("stopping", "grace", stopGrace)
		select {
		case <-time.After(stopGrace):
		case <-r.ctx.Done():
		}
	}
	r.cancel()
}

// openPast loads the newest checkpoint, and returns what the journals hold beyond it, if anything.
func (r *run) openPast() (*replay, error) {
	if err := r.openCheckpoints(); err != nil {
		return nil, err
	}
	if c := r.checkpoints; c != nil && c.resumed && !c.complete {
		return c.readJournals()
	}
	return nil, nil
}

func (r *run) open() error {
	past, err := r.openPast()
	if err != nil {
		return err
	}
	c := r.checkpoints
	if !c.finished() {
		if err := r.openInputs(); err != nil {
			return err
		}
	}
	if err := r.openOutputs(past); err != nil {
		return err
	}
	if err := past.play(); err != nil {
		return err
	}
	if c != nil && c.resumed {
		r.clock.resume(r)
	}
	r.feeder.welcome()
	return c.begin()
}

func (r *run) openInputs() error {
	for _, s := range r.graph.sources {
		if err := guard(func() error { return s.open(r.ctx, r) }); err != nil {
			return s.common().node.blame(err)
		}
	}
	return r.openChains()
}

func (r *run) openChains() error {
	if err := r.checkpoints.restoreInput(); err != nil {
		return err
	}
	for _, c := range r.graph.chains {
		if err := c.open(r.ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) openOutputs(past *replay) (err error) {
	writing := connector.Writing{Log: r.log, Live: r.live, Saves: r.checkpoints != nil, Finished: r.checkpoints.finished(), Files: r.outputFiles}
	isService := slices.ContainsFunc(r.feeder.feeds, func(f *feed) bool { return f.liveInSchema && !f.broadcastOnly })
	for _, s := range r.graph.sinks {
		_, redirected := r.options.sinks[s.head().Name]
		writing.Keeps = isService && !redirected
		if err := s.open(r.ctx, writing); err != nil {
			return err
		}
	}
	if r.journal, err = newJournal(r); err != nil {
		return err
	}
	return r.journal.start(past)
}

func (r *run) newEpoch(worker int) *epoch {
	return r.journal.equip(&epoch{run: r, worker: worker, quota: r.options.quota()})
}

func (r *run) heldBack() (records int64) {
	for _, s := range r.clock.sources {
		records += s.heldBack()
	}
	return records
}

func (r *run) work(e *epoch, stop <-chan struct{}) {
	for r.feeder.next(e, stop) {
		began := time.Now()
		r.carry(e)
		if p := e.arrival.partition; e.arrival.block != nil && r.options.blockSize == 0 {
			p.feed.adaptBlockSize(time.Since(began))
		}
	}
}

// carry takes an epoch from its block to the sinks.
func (r *run) carry(e *epoch) {
	e.begin()
	r.clock.admit(e)
	r.failAtReject(e)
	r.finishEpoch(e)
}

func (r *run) finishEpoch(e *epoch) {
	r.runChains(e)
	// Sinks go last, when it is known where a failure cuts the epoch short.
	for _, s := range r.graph.sinks {
		s.run(e)
	}
	r.journal.add(e)
	r.done.wait(e.number)
	if r.failure.epoch.Load() == e.number {
		r.cancel() // every earlier step has run, so later ones may be cut short
	}
	r.done.pass()
}

func (r *run) runChains(e *epoch) {
	for _, c := range r.graph.chains {
		c.run(e)
	}
}

var errInterrupted = errors.New("interrupted before the end of input")

func (r *run) interrupted(stop context.Context) error {
	return fmt.Errorf("%w: %w", errInterrupted, context.Cause(stop))
}

// suspend ends a run that was asked to stop.
func (r *run) suspend(stop context.Context) error {
	if r.checkpoints == nil {
		return r.interrupted(stop)
	}
	r.checkpoints.stopping = true
	if err := r.checkpoints.takeNow(); err != nil || r.live {
		return err
	}
	return fmt.Errorf("%w; run again to resume from the checkpoint", r.interrupted(stop))
}

// commit publishes the output of a run whose input has ended.
func (r *run) commit() error {
	// An operator that fails to close fails the run, so that must be known first.
	if err := r.closeChains(); err != nil {
		return err
	}
	if err := r.journal.commit(); err != nil {
		return err
	}
	for _, s := range r.graph.sinks {
		if err := s.finish(r.ctx); err != nil {
			return err
		}
	}
	if err := r.checkpoints.takeLast(); err != nil {
		return err
	}
	for _, s := range r.graph.sinks {
		if err := s.commit(); err != nil {
			return err
		}
	}
	return r.checkpoints.clear()
}

func (r *run) closeChains() error {
	var errs []error
	for _, c := range slices.Backward(r.graph.chains) {
		errs = append(errs, c.close())
	}
	return errors.Join(errs...)
}

func (r *run) close() error {
	r.checkpoints.wait()
	r.cancel()
	r.journal.close()
	r.feeder.close()
	errs := []error{r.closeChains()}
	for _, s := range r.graph.sinks {
		errs = append(errs, s.close())
	}
	return errors.Join(append(errs, r.checkpoints.close())...)
}

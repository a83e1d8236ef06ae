package local

import (
	"errors"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

// A standing is how far a run has come.
type standing struct {
	phase   status.Phase
	origin  status.Origin
	failure string
}

// enter moves a run on to a phase, unless it has ended.
func (r *run) enter(phase status.Phase) {
	if was := r.standing.Load(); was.phase == status.Starting || was.phase == status.Running {
		r.standing.CompareAndSwap(was, &standing{phase: phase, origin: r.origin()})
	}
}

func (r *run) origin() status.Origin {
	switch c := &r.checkpoints; {
	case !c.resumed:
		return status.Fresh
	case c.crashed:
		return status.AfterCrash
	}
	return status.AfterStop
}

func (r *run) conclude(err error, stopped bool) {
	s := &standing{phase: status.Failed, origin: r.origin()}
	switch blamed, known := errors.AsType[*flow.NodeError](err); {
	case err == nil && r.committed:
		s.phase = status.Finished
	case stopped && (err == nil || errors.Is(err, errInterrupted)):
		s.phase = status.Stopped
	case known:
		s.failure = blamed.Node.Name
	}
	r.standing.Store(s)
}

// status may be called on any goroutine.
func (r *run) status() status.Run {
	run, standing, c := r.Status(), r.standing.Load(), &r.checkpoints
	run.Phase, run.Origin, run.Failure = standing.phase, standing.origin, standing.failure
	run.Checkpointing = c.kept()
	run.LastCheckpoint, run.CheckpointSize = order.Instant(c.lastAt.Load()).Time(), c.size.Load()
	return run
}

package runtime

import (
	"errors"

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
		r.standing.CompareAndSwap(was, &standing{phase: phase, origin: r.checkpoints.origin()})
	}
}

func (r *run) conclude(err error, stopped bool) {
	s := &standing{phase: status.Failed, origin: r.checkpoints.origin()}
	switch blamed, known := errors.AsType[*nodeError](err); {
	case err == nil && r.feeder.finished():
		s.phase = status.Finished
	case stopped && (err == nil || errors.Is(err, errInterrupted)):
		s.phase = status.Stopped
	case known:
		s.failure = blamed.node.Name
	}
	r.standing.Store(s)
}

// status may be called on any goroutine.
func (r *run) status() status.Run {
	standing := r.standing.Load()
	run := status.Run{
		Live: r.live, Phase: standing.phase, Origin: standing.origin, Failure: standing.failure, Rejects: r.options.rejects,
		Name: r.name, Started: r.started, Consumed: r.feeder.consumed.Load(),
		EventTime: instant(r.clock.shown.Load()).time(), Nodes: make([]status.Node, len(r.graph.nodes)),
	}
	of := map[*Node]*status.Node{}
	for i, n := range r.graph.nodes {
		run.Nodes[i], of[n] = n.status(), &run.Nodes[i]
	}
	for _, s := range r.graph.sources {
		f := s.common()
		n := of[f.node]
		n.Rejected, n.Late, n.HeldBack = f.rejects.out.records.Load(), f.late.Load(), s.heldBack()
		n.In, n.EmptyFiles = n.Out+n.Rejected+n.HeldBack, f.emptyFiles.Load()
		if last := f.lastReject.Load(); last != nil {
			n.LastReject = *last
		}
	}
	sized := true
	for _, p := range r.feeder.partitions() {
		run.Size, sized = run.Size+p.size, sized && !p.waits
	}
	if !sized {
		run.Size = 0
	}
	for _, c := range r.graph.chains {
		c.report(of[c.head()])
	}
	if run.Checkpointing = r.checkpointDir() != ""; run.Checkpointing {
		run.LastCheckpoint, run.CheckpointSize = instant(r.lastCheckpoint.Load()).time(), r.checkpointSize.Load()
	}
	return run
}

func (n *Node) status() status.Node {
	s := status.Node{Name: n.Name, Kind: n.Kind, Chain: n.Chain, Parallelism: n.Parallelism, Conditions: n.health.Conditions()}
	s.Lag, s.LagUnit = n.health.Lag()
	for _, input := range n.inputs {
		from := input.from.info()
		edge := status.Edge{From: from.node.Name, Side: from.side, Broadcast: input.broadcast, Records: from.records.Load()}
		if s.Inputs = append(s.Inputs, edge); input.broadcast {
			s.Broadcast += edge.Records
		} else {
			s.In += edge.Records
		}
	}
	for _, output := range n.outputs {
		s.Out += output.info().records.Load()
	}
	if n.Kind == "sink" {
		s.Out = s.In
	}
	return s
}

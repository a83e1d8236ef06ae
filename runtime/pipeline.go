package runtime

import (
	"context"
	"os"

	"github.com/streamgen-dev/streamgen/runtime/internal/monitor"
	"github.com/streamgen-dev/streamgen/runtime/internal/report"
	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

// RunGoGenerateIfUndefinedV1 is what generated code refers to, so that it fails to compile, with
// a message that says what to do, against a runtime that it was not generated for.
const RunGoGenerateIfUndefinedV1 = true

// StubMustMatchSchema is how generated code has the compiler check a stub.
func StubMustMatchSchema[Expected any](Expected) bool { return true }

// A Pipeline is a generated job. Runs of it share nothing.
type Pipeline struct {
	name        string
	parallelism int
	build       func(*Graph)
}

// NewPipeline is for generated code. A parallelism of 0 means the CPUs at run time.
func NewPipeline(name string, parallelism int, build func(*Graph)) *Pipeline {
	return &Pipeline{name: name, parallelism: parallelism, build: build}
}

// Run runs the pipeline until its input ends, it fails, or ctx is done. A live pipeline that is
// stopped through ctx takes a checkpoint and returns nil; a bounded one returns an error that
// wraps that of ctx.
func (p *Pipeline) Run(ctx context.Context, opts ...Option) error {
	if takeOver != nil {
		takeOver(ctx, p, opts)
	}
	r, err := p.prepare(p.parallelism, opts)
	if err != nil {
		return err
	}
	o := r.options
	if o.metricsAddr != "" {
		stop, err := monitor.Serve(o.metricsAddr, r.status, r.log)
		if err != nil {
			return err
		}
		defer stop()
	}
	stopProgress := func() {}
	if o.report && !r.live && !r.printsToTerminal {
		stopProgress = report.Progress(os.Stderr, r.status)
	}
	err = r.execute(ctx)
	stopProgress()
	if o.report && err == nil {
		report.Summary(os.Stderr, r.status())
	}
	return err
}

// prepare returns a run that is configured and has opened nothing. opts override parallelism.
func (p *Pipeline) prepare(parallelism int, opts []Option) (*run, error) {
	o, err := newOptions(parallelism, opts)
	if err != nil {
		return nil, err
	}
	g := &Graph{options: o}
	p.build(g)
	r := newRun(p.name, g)
	return r, r.configure()
}

// status may be called on any goroutine.
func (r *run) status() status.Run {
	run := status.Run{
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
		n.In = n.Out + n.Rejected + n.HeldBack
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

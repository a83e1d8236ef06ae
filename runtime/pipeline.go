package runtime

import (
	"context"
	"errors"
	"os"

	"github.com/streamgen-dev/streamgen/runtime/internal/monitor"
	"github.com/streamgen-dev/streamgen/runtime/internal/report"
)

// RunGoGenerateIfUndefinedV2 is what generated code refers to, so that it fails to compile, with
// a message that says what to do, against a runtime that it was not generated for.
const RunGoGenerateIfUndefinedV2 = true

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
	if r.live && len(o.dropState) > 0 {
		switch err := p.settle(ctx, opts); {
		case ctx.Err() != nil && errors.Is(err, context.Canceled):
			return nil
		case err != nil:
			return err
		}
	}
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

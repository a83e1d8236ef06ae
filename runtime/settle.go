package runtime

import (
	"context"
	"errors"
	"log/slog"
	"slices"
)

// settle turns the journal that a crash has left into a checkpoint, for a run that is to drop state.
// A replay must meet the state that the records met the first time, so it cannot follow the drops.
func (p *Pipeline) settle(ctx context.Context, opts []Option) (err error) {
	r, err := p.prepare(p.parallelism, append(slices.Clip(opts), WithLogger(slog.New(slog.DiscardHandler))))
	if err != nil {
		return err
	}
	r.settling = true
	r.ctx, r.cancel = context.WithCancel(ctx)
	defer func() { err = errors.Join(err, r.close()) }()
	past, err := r.openPast()
	if err != nil || past == nil {
		return err
	}
	if err := r.openChains(); err != nil {
		return err
	}
	if err := r.openOutputs(past); err != nil {
		return err
	}
	if err := past.play(); err != nil {
		return err
	}
	return r.checkpoints.takeNow()
}

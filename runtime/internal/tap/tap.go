// Package tap is the stage that shows what a node emits. It is no sink: checkpoints know nothing of it,
// it refuses no value, and what it has written stays.
package tap

import (
	"context"
	"fmt"
	"io"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

// An Opener opens the file of a tap, which it empties unless told to keep it.
type Opener func(ctx context.Context, path string, keep bool) (io.WriteCloser, error)

// A Tap writes the records of a stream as JSON Lines.
type Tap struct {
	Name   string // for messages
	Path   string
	Stream flow.AnyStream
	Opener Opener

	from    flow.Queue
	text    flow.Local[[]byte]
	out     io.WriteCloser
	writing health.Activity
}

// Start has this process read the stream. No chain may have started.
func (t *Tap) Start() {
	n := t.Stream.Node()
	for n.Rank == 0 && n.Kind != flow.KindSource {
		n = n.Inputs[0].From[0].Node() // only the head of a chain has a rank
	}
	// So it gets the step that fails too, as far as a sequential run would have come.
	t.from = t.Stream.NewTap(n.Rank - 1)
	t.text = flow.NewLocal[[]byte](n.Graph, nil)
}

// Watch has the watchdog look after its writes.
func (t *Tap) Watch() { t.Stream.Node().Watch(&t.writing, "a write to its tap", flow.SlowWrite) }

// Open opens the file. A run that resumes adds to it, so that a restart keeps what led up to a crash.
func (t *Tap) Open(ctx context.Context, resumed bool) (err error) {
	t.out, err = t.Opener(ctx, t.Path, resumed)
	return t.blame(err)
}

// Run implements flow.Stage. It follows the sinks, so it knows of their failures.
func (t *Tap) Run(e *flow.Epoch) flow.Outcome {
	settled := e.Settled()
	if n := e.CountBefore(t.from.Steps(e), settled); n > 0 {
		text := t.text.Of(e)
		*text = t.from.AppendJSON(e, (*text)[:0], n)
		t.write(e, *text)
		t.from.Consume(e, n)
	}
	if settled == order.Last && t.from.Next(e, 0) == order.Last {
		return flow.Finished
	}
	return flow.Starved
}

// write waits for the earlier epochs, any of which may yet fail.
func (t *Tap) write(e *flow.Epoch, text []byte) {
	e.Wait(&e.Done, e.Number)
	if e.Abandoned() {
		return
	}
	err := t.writing.Do(func() error {
		_, err := t.out.Write(text)
		return err
	})
	if err != nil {
		e.Abort(t.blame(err))
	}
}

// Close closes the file, if it was opened.
func (t *Tap) Close() error {
	if t.out == nil {
		return nil
	}
	return t.blame(t.out.Close())
}

func (t *Tap) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", t.Name, err)
}

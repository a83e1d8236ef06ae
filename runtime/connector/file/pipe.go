package file

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
)

// A pipeReader reads what cannot be opened a second time: standard input, a named pipe or a device.
type pipeReader[T any] struct {
	cutter[T]
	waits    bool // it is not a plain file, so it may keep a read waiting
	greeted  bool
	raw      countingReader
	reported int64 // how much of raw the blocks have counted
	archive  io.Closer
}

func newPipeReader[T any](m match, input format.Input[T], saves bool) *pipeReader[T] {
	plain := m.info.Mode().IsRegular()
	return &pipeReader[T]{cutter: cutter[T]{name: m.name, input: input, saves: saves, fills: plain}, waits: !plain}
}

func (r *pipeReader[T]) open(ctx context.Context) error {
	r.raw.Reader = os.Stdin
	if r.waits {
		r.raw.Reader = cancellable(ctx, r.name)
	}
	plain, err := compression.NewReader(r.name, &r.raw)
	if err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	r.archive = plain
	if r.text, err = asUTF8(plain, r.input); err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return nil
}

func (r *pipeReader[T]) next(ctx context.Context, size int) (connector.Block[T], error) {
	if r.waits && !r.greeted {
		r.greeted = true // so that idle_after counts even if nothing ever comes
		return connector.Block[T]{CaughtUp: true}, nil
	}
	if r.text == nil {
		if err := r.open(ctx); err != nil {
			return connector.Block[T]{}, err
		}
	}
	block, err := r.cut(size)
	block.Consumed, r.reported = r.raw.n-r.reported, r.raw.n
	block.CaughtUp = r.waits
	return block, err
}

func (r *pipeReader[T]) resume(ctx context.Context, uid string, saved []byte) error {
	if err := r.open(ctx); err != nil {
		return err
	}
	return resumeAt(&r.cutter, uid, saved)
}

func (r *pipeReader[T]) close() {
	if r.archive != nil {
		_ = r.archive.Close() // Read has given any error
	}
}

func openFile(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(name)
}

// cancellable reads a pipe on a goroutine that can be left behind, because neither opening a named
// pipe nor reading standard input can be interrupted.
func cancellable(ctx context.Context, name string) io.Reader {
	out, in := io.Pipe()
	stop := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		f, err := openFile(name)
		if err == nil {
			defer f.Close()
			_, err = io.CopyBuffer(in, struct{ io.Reader }{f}, make([]byte, 128<<10))
		}
		in.CloseWithError(err)
	}()
	return out
}

type countingReader struct {
	io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

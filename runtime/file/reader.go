package file

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/internal/compression"
)

// A reader reads one file from start to end. It holds the file open only while it does.
type reader[T any] struct {
	cutter[T]
	size     int64
	stream   bool // a pipe or a device, which may keep a read waiting
	greeted  bool
	raw      countingReader
	reported int64 // how much of raw the blocks have counted
	closers  []io.Closer
}

func newReader[T any](m match, input format.Input[T], saves bool) *reader[T] {
	r := &reader[T]{cutter: cutter[T]{name: m.name, input: input, saves: saves}, stream: !m.info.Mode().IsRegular()}
	if !r.stream {
		r.size = m.info.Size()
	}
	r.fills = !r.stream
	return r
}

func (r *reader[T]) open(ctx context.Context) error {
	if r.stream {
		r.raw.Reader = cancellable(ctx, r.name)
	} else {
		f, err := openFile(r.name)
		if err != nil {
			return err
		}
		r.raw.Reader, r.closers = f, append(r.closers, f)
	}
	plain, err := compression.NewReader(r.name, &r.raw)
	if err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	r.closers = append(r.closers, plain)
	if r.text, err = asUTF8(plain, r.input); err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return nil
}

func asUTF8[T any](raw io.Reader, input format.Input[T]) (io.Reader, error) {
	peeker := bufio.NewReaderSize(raw, 16) // larger reads bypass it
	head, err := peeker.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if transcoder := input.Transcoder(head); transcoder != nil {
		return transform.NewReader(peeker, transcoder), nil
	}
	return peeker, nil
}

func (r *reader[T]) next(ctx context.Context, size int) (connector.Block[T], error) {
	if r.stream && !r.greeted {
		r.greeted = true // so that idle_after counts even if nothing ever comes
		return connector.Block[T]{CaughtUp: true}, nil
	}
	if r.text == nil && !r.done {
		if err := r.open(ctx); err != nil {
			return connector.Block[T]{}, err
		}
	}
	block, err := r.cut(size)
	block.Consumed, r.reported = r.raw.n-r.reported, r.raw.n
	block.CaughtUp = r.stream
	if r.done {
		r.close()
	}
	return block, err
}

// resume moves to a saved position, and makes sure that the text before it is what was read then.
func (r *reader[T]) resume(ctx context.Context, uid string, saved []byte) error {
	if len(saved) == 0 {
		return nil
	}
	if err := r.open(ctx); err != nil {
		return err
	}
	same, err := r.skipTo(saved)
	if err == nil && !same {
		err = replacedError(uid, r.name, "is not the file that the checkpoint was taken on")
	}
	if r.done {
		r.close()
	}
	return err
}

func (r *reader[T]) close() {
	for _, c := range r.closers {
		_ = c.Close() // nothing was written
	}
	r.closers, r.buffer, r.text, r.raw.Reader = nil, nil, nil, nil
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

package file

import (
	"bytes"
	"context"
	"io"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// keptWhenParked is the most text that a parked reader keeps, so that a tiny file is opened only once.
const keptWhenParked = 512

// A reader reads one plain file from start to end. Between blocks its pool may park it, and it then
// holds no buffer, decoder or descriptor.
type reader[T any] struct {
	cutter[T]
	content  content
	pool     *pool
	slot     slot // in pool.readers
	visited  bool
	reported int64 // how much of the file the blocks have counted
}

func newReader[T any](m match, input format.Input[T], saves bool, p *pool) *reader[T] {
	r := &reader[T]{cutter: cutter[T]{name: m.name, input: input, saves: saves, fills: true}, pool: p}
	r.content = content{file: handle{name: m.name, pool: p}, transcoderFor: input.Transcoder}
	r.text = &r.content
	return r
}

func (r *reader[T]) next(_ context.Context, size int) (connector.Block[T], error) {
	r.enter()
	defer r.leave()
	block, err := r.cut(size)
	if err == nil && block.Raw == nil {
		block.Ref = blockRef{line: block.Line, text: block.Text, end: r.bytes, verbatim: r.content.verbatim()}.encode
	}
	block.Consumed, r.reported = r.content.file.furthest-r.reported, r.content.file.furthest
	return block, err
}

func (r *reader[T]) resume(_ context.Context, uid string, saved []byte) error {
	r.enter()
	defer r.leave()
	return resumeAt(&r.cutter, uid, saved)
}

func (r *reader[T]) enter() {
	r.pool.mu.Lock()
	r.pool.readers.use(&r.slot, r, maxReaders)
}

func (r *reader[T]) leave() {
	defer r.pool.mu.Unlock()
	// Every timed file is looked into at the start, and most then wait for long.
	waits := !r.visited && r.pool.readers.Len() > maxDescriptors && r.content.offset <= freeReplay
	r.visited = true
	if r.done {
		r.release()
	} else if waits {
		r.park()
	}
}

func (r *reader[T]) park() {
	if r.atEOF && len(r.buffer) <= keptWhenParked {
		r.buffer = bytes.Clone(r.buffer)
		r.content.close()
	} else {
		r.content.park(r.buffer)
		r.buffer, r.atEOF = nil, false
	}
	r.pool.readers.drop(&r.slot)
}

func (r *reader[T]) release() {
	r.content.close()
	r.buffer = nil
	r.pool.readers.drop(&r.slot)
}

func (r *reader[T]) close() {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	r.release()
}

// resumeAt moves to a saved position, and makes sure that the text before it is what was read then.
func resumeAt[T any](c *cutter[T], uid string, saved []byte) error {
	same, err := c.skipTo(saved)
	if err == nil && !same {
		err = replacedError(uid, c.name, "is not the file that the checkpoint was taken on")
	}
	return err
}

func noBlocks[T any](context.Context, int) (connector.Block[T], error) {
	return connector.Block[T]{}, io.EOF
}

package file

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A cutter cuts text into blocks of whole records.
type cutter[T any] struct {
	name    string
	input   format.Input[T]
	text    io.Reader
	fills   bool // text never waits, so a block may as well be full
	saves   bool
	live    bool // text need never end, so nothing may wait for its end
	decoder format.Decoder[T]
	buffer  []byte // read, and not yet in a block
	atEOF   bool
	progress
}

// progress is how much of a file's text has gone into blocks.
type progress struct {
	bytes, lines int64
	checksum     uint32
	done         bool
}

func (p progress) encode() []byte {
	var w wire.Writer
	w.Int64(p.bytes)
	w.Int64(p.lines)
	w.Int64(int64(p.checksum))
	w.Bool(p.done)
	return w.Buf
}

func decodeProgress(saved []byte) (progress, error) {
	r := wire.NewReader(saved)
	return progress{bytes: r.Int64(), lines: r.Int64(), checksum: uint32(r.Int64()), done: r.Bool()}, r.Err()
}

// cut returns about size bytes of records, or io.EOF.
func (c *cutter[T]) cut(size int) (block connector.Block[T], err error) {
	if c.done {
		return block, io.EOF
	}
	if err := c.begin(); err != nil {
		return block, err
	}
	var whole format.Extent
	// What the header left may be enough, and a pipe may have no more to give for now.
	if !c.fills || c.atEOF || len(c.buffer) >= size {
		whole = c.cutWithin(size)
	}
	for whole.Bytes == 0 && !c.atEOF {
		if err := c.read(size); err != nil {
			return block, err
		}
		whole = c.cutWithin(size)
	}
	if whole.Bytes == 0 {
		whole.Bytes, c.done = len(c.buffer), true
	}
	block = connector.Block[T]{Text: string(c.buffer[:whole.Bytes]), Decode: c.decoder.Decode, Line: c.lines + 1}
	c.consume(whole)
	if c.saves {
		block.Position = c.encode()
	}
	return block, nil
}

// cutWithin measures the records in the first size bytes of the buffer or, failing that, a few more.
func (c *cutter[T]) cutWithin(size int) format.Extent {
	if len(c.buffer) == 0 {
		return format.Extent{}
	}
	for ; ; size *= 2 {
		if whole := c.decoder.Cut(c.buffer[:min(size, len(c.buffer))]); whole.Bytes > 0 || size >= len(c.buffer) {
			return whole
		}
	}
}

// begin reads the header, unless that has been done.
func (c *cutter[T]) begin() error {
	for c.decoder == nil {
		if err := c.read(4096); err != nil {
			return err
		}
		decoder, header, err := c.input.Begin(c.buffer, c.atEOF)
		if lineError := new(format.LineError); errors.As(err, &lineError) {
			return fmt.Errorf("%s:%d: %w", c.name, lineError.Line, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		if decoder != nil {
			c.decoder = decoder
			c.consume(header)
		}
	}
	return nil
}

// read adds to a buffer that holds less than a block. It at least doubles one that holds part of
// a long record, so that looking for the end again and again takes linear time.
func (c *cutter[T]) read(size int) error {
	have := len(c.buffer)
	const longest = format.MaxRecord + len("\r\n")
	if have >= longest {
		return fmt.Errorf("%s:%d: the record is longer than %d MiB, which is the limit; is a quote never closed, or a line never ended?", c.name, c.lines+1, format.MaxRecord>>20)
	}
	want := min(max(size, 2*have), longest)
	c.buffer = slices.Grow(c.buffer, want-have)
	for !c.atEOF && len(c.buffer) < want && (c.fills || len(c.buffer) == have) {
		n, err := c.text.Read(c.buffer[len(c.buffer):want])
		c.buffer, c.atEOF = c.buffer[:len(c.buffer)+n], errors.Is(err, io.EOF)
		if err != nil && !c.atEOF {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func (c *cutter[T]) consume(text format.Extent) {
	if c.saves {
		c.checksum = crc32.Update(c.checksum, crc32.MakeTable(crc32.Castagnoli), c.buffer[:text.Bytes])
	}
	c.bytes, c.lines = c.bytes+int64(text.Bytes), c.lines+int64(text.Lines)
	c.buffer = c.buffer[:copy(c.buffer, c.buffer[text.Bytes:])]
}

// skipTo reads up to a saved position, and reports whether the text was the same as then.
func (c *cutter[T]) skipTo(saved []byte) (same bool, err error) {
	target, err := decodeProgress(saved)
	if err != nil {
		return false, nil // another kind of source saved it
	}
	if err := c.begin(); err != nil {
		return false, err
	}
	for c.bytes < target.bytes || target.done && len(c.buffer) == 0 {
		if len(c.buffer) == 0 && c.atEOF {
			break
		}
		if len(c.buffer) == 0 {
			if err := c.read(128 << 10); err != nil {
				return false, err
			}
		}
		c.consume(format.Extent{Bytes: int(max(0, min(int64(len(c.buffer)), target.bytes-c.bytes)))})
	}
	c.lines, c.done = target.lines, target.done && len(c.buffer) == 0
	return c.progress == target, nil
}

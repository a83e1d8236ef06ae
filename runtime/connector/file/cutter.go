package file

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

const (
	// maxBuffer holds the longest record and its line ending.
	maxBuffer = format.MaxRecord + len("\r\n")
	// pieceSize is how much is read at a time of text that is passed over.
	pieceSize = 128 << 10
	// shownOfLongRecord is how many bytes of a record that is too long its reject has.
	shownOfLongRecord = 1 << 10
)

var errCompressed = errors.New("the text is compressed; a source reads gzip or zstd from a name that ends in .gz or .zst, " +
	"so rename the file or unpack it first")

// A cutter cuts text into blocks of whole records.
type cutter[T any] struct {
	name    string
	input   format.Input[T]
	text    io.Reader
	fills   bool // text never waits, so a block may as well be full
	saves   bool
	live    bool    // text need never end, so nothing may wait for its end
	review  *review // nil unless all of the file is to be decoded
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
	format1      bool // it measures the text that format.AsFormat1 gives
}

func (p progress) encode() []byte {
	var w wire.Writer
	w.Int64(p.bytes)
	w.Int64(p.lines)
	w.Int64(int64(p.checksum))
	w.Bool(p.done)
	w.Bool(p.format1)
	return w.Buf
}

func decodeProgress(saved []byte) (progress, error) {
	r := wire.NewReader(saved)
	p := progress{bytes: r.Int64(), lines: r.Int64(), checksum: uint32(r.Int64()), done: r.Bool()}
	p.format1 = !r.More() || r.Bool() // that format ended here
	return p, r.Err()
}

// cut returns about size bytes of records, or io.EOF. A block that the cutter itself refuses has a
// Raw in place of a Text.
func (c *cutter[T]) cut(size int) (block connector.Block[T], err error) {
	if c.done {
		return block, io.EOF
	}
	if err := c.begin(); err != nil {
		return block, err
	}
	frame, err := c.nextFrame(size)
	if err != nil {
		return block, err
	}
	switch {
	case frame.Reason != "":
		block = c.refuse(bytes.TrimRight(c.buffer[:frame.Bytes], "\r\n"), format.BadRecord{Reason: frame.Reason, Fatal: frame.Fatal})
		c.consume(frame.Extent)
	case frame.Bytes > 0:
		block = c.take(frame.Extent)
	case c.full():
		if block, err = c.skipLongRecord(); err != nil {
			return connector.Block[T]{}, err
		}
	default:
		block = c.take(format.Extent{Bytes: len(c.buffer)})
		c.done = true
	}
	if transcoder := transcoderOf(c.text); transcoder != nil {
		block.Original = func(text string) []byte { return format.Original(transcoder, text) }
	}
	c.awaitDecoding(&block)
	if c.saves {
		block.Position = c.encode()
	}
	return block, nil
}

// nextFrame reads until the buffer starts with something for a block, is full, or holds all the rest.
func (c *cutter[T]) nextFrame(size int) (format.Frame, error) {
	// What the header left may be enough, and a pipe may have no more to give for now.
	for worthTrying := !c.fills || c.atEOF || c.full() || len(c.buffer) >= size; ; worthTrying = true {
		var frame format.Frame
		if worthTrying {
			frame = c.frameWithin(size)
		}
		switch {
		case frame.Skip:
			c.consume(frame.Extent)
		case frame.Bytes == 0 && c.full():
			// What is held back in case it is a footer must not be taken for the long record after it.
			return format.Frame{Extent: c.decoder.Cut(c.buffer)}, nil
		case frame.Bytes > 0 || c.atEOF:
			return frame, nil
		default:
			if err := c.read(size); err != nil {
				return frame, err
			}
		}
	}
}

// frameWithin measures the records in the first size bytes of the buffer or, failing that, a few more.
func (c *cutter[T]) frameWithin(size int) (frame format.Frame) {
	if len(c.buffer) == 0 {
		return frame
	}
	framer, frames := c.decoder.(format.Framer)
	for ; ; size *= 2 {
		text, all := c.buffer[:min(size, len(c.buffer))], size >= len(c.buffer)
		if frames {
			frame = framer.Frame(text, all && c.atEOF, c.live)
		} else {
			frame.Extent = c.decoder.Cut(text)
		}
		if frame.Bytes > 0 || all {
			return frame
		}
	}
}

func (c *cutter[T]) take(records format.Extent) connector.Block[T] {
	block := connector.Block[T]{Text: string(c.buffer[:records.Bytes]), Decode: c.decoder.Decode, Line: c.lines + 1}
	c.consume(records)
	return block
}

// refuse returns a block of one bad record, which is at the front of the buffer.
func (c *cutter[T]) refuse(text []byte, bad format.BadRecord) connector.Block[T] {
	raw := string(text)
	return connector.Block[T]{
		Line: c.lines + 1,
		Raw:  func(format.Span) string { return raw },
		Decode: func(_ string, rows *format.Rows[T]) {
			rows.Bad = append(rows.Bad, bad)
		},
	}
}

// skipLongRecord refuses the record that fills the buffer, and reads to its end without keeping it.
func (c *cutter[T]) skipLongRecord() (connector.Block[T], error) {
	shown := shownOfLongRecord
	for shown > shownOfLongRecord-utf8.UTFMax && !utf8.RuneStart(c.buffer[shown]) {
		shown--
	}
	start, _, _ := bytes.Cut(c.buffer[:shown], []byte("\n"))
	block := c.refuse(start, format.BadRecord{Reason: tooLong("record")})
	skip := skipLine
	if skipper, ok := c.decoder.(format.Skipper); ok {
		skip = skipper.Skip()
	}
	for {
		passed, ended := skip(c.buffer)
		if !ended && c.atEOF {
			passed.Bytes, ended = len(c.buffer), true
		}
		c.consume(passed)
		if ended {
			c.buffer = bytes.Clone(c.buffer) // so that the large one is freed
			return block, nil
		}
		if err := c.read(pieceSize); err != nil {
			return block, err
		}
	}
}

func skipLine(piece []byte) (passed format.Extent, ended bool) {
	if end := bytes.IndexByte(piece, '\n'); end >= 0 {
		return format.Extent{Bytes: end + 1, Lines: 1}, true
	}
	return format.Extent{Bytes: len(piece)}, false
}

func tooLong(what string) string {
	return fmt.Sprintf("the %s is longer than %d MiB, which is the limit; is a quote never closed, or a line never ended?", what, format.MaxRecord>>20)
}

// holdsRecord reports whether the buffer has some of a record. A header waits there for the first.
func (c *cutter[T]) holdsRecord() bool {
	text := c.buffer
	if _, rest, whole := bytes.Cut(text, []byte("\n")); whole && c.decoder == nil {
		text = rest
	}
	return len(bytes.TrimSpace(text)) > 0
}

// full reports whether the buffer has room for no more of a record.
func (c *cutter[T]) full() bool { return len(c.buffer) >= maxBuffer }

// begin reads the header, unless that has been done.
func (c *cutter[T]) begin() error {
	if c.decoder != nil {
		return nil
	}
	header, err := c.findHeader()
	c.consume(header)
	return err
}

// findHeader sets the decoder, and leaves the header in the buffer.
func (c *cutter[T]) findHeader() (format.Extent, error) {
	size := 4 << 10
	if c.live {
		size = 32 << 10 // so that a header under many titles is seen before they are judged
	}
	for {
		if err := c.read(size); err != nil {
			return format.Extent{}, err
		}
		decoder, header, err := c.readHeader()
		if lineError := new(format.LineError); errors.As(err, &lineError) {
			return format.Extent{}, fmt.Errorf("%s:%d: %w", c.name, lineError.Line, err)
		} else if err != nil {
			return format.Extent{}, fmt.Errorf("%s: %w", c.name, err)
		}
		if decoder != nil {
			c.decoder = decoder
			return header, nil
		}
	}
}

func (c *cutter[T]) readHeader() (format.Decoder[T], format.Extent, error) {
	// A custom format may be meant for any bytes.
	if c.input.Name() != "custom" && unpackerFor(c.buffer) != nil {
		return nil, format.Extent{}, errCompressed
	}
	decoder, header, err := c.input.Begin(c.buffer, c.atEOF)
	if decoder != nil || err != nil {
		return decoder, header, err
	}
	if c.full() {
		// It may be only the first record that is too long.
		decoder, header, err = c.input.Begin(c.buffer, true)
		if err == nil && header.Bytes == len(c.buffer) {
			err = &format.LineError{Line: 1, Reason: tooLong("header")}
		}
	} else if checker, ok := c.input.(format.HeaderChecker); ok && c.live {
		err = checker.CheckHeader(c.buffer)
	}
	return decoder, header, err
}

// read adds to a buffer that holds less than a block. It at least doubles one that holds part of
// a long record, so that looking for the end again and again takes linear time.
func (c *cutter[T]) read(size int) error {
	have := len(c.buffer)
	want := min(max(size, 2*have), maxBuffer)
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
	header, err := c.findHeader()
	if err != nil {
		return false, err
	}
	if transcoder := transcoderOf(c.text); target.format1 && transcoder != nil {
		if same, err := c.skipAsFormat1(target, transcoder); !same {
			return false, err
		}
		target.bytes, target.checksum = c.bytes, c.checksum
	}
	target.format1 = false
	for c.bytes < target.bytes || target.done && len(c.buffer) == 0 {
		if len(c.buffer) == 0 && c.atEOF {
			break
		}
		if len(c.buffer) == 0 {
			if err := c.read(pieceSize); err != nil {
				return false, err
			}
		}
		c.consume(format.Extent{Bytes: int(max(0, min(int64(len(c.buffer)), target.bytes-c.bytes)))})
	}
	c.lines, c.done = target.lines, target.done && len(c.buffer) == 0
	return c.progress == target && c.bytes >= int64(header.Bytes), nil
}

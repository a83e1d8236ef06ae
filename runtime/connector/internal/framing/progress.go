package framing

import (
	"hash/crc32"
	"io"

	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// Progress is how much of a file's text has gone into blocks.
type Progress struct {
	Bytes, Lines int64
	checksum     uint32
	Done         bool
	format1      bool // it measures the text that format.AsFormat1 gives
}

// Encode returns p as a block's Position.
func (p Progress) Encode() []byte {
	var w wire.Writer
	w.Int64(p.Bytes)
	w.Int64(p.Lines)
	w.Int64(int64(p.checksum))
	w.Bool(p.Done)
	w.Bool(p.format1)
	return w.Buf
}

// DecodeProgress reads what Encode wrote.
func DecodeProgress(saved []byte) (Progress, error) {
	r := wire.NewReader(saved)
	p := Progress{Bytes: r.Int64(), Lines: r.Int64(), checksum: uint32(r.Int64()), Done: r.Bool()}
	p.format1 = !r.More() || r.Bool() // that format ended here
	return p, r.Err()
}

// SkipTo reads up to a saved position, and reports whether the text was the same as then.
func (c *Cutter[T]) SkipTo(saved []byte) (same bool, err error) {
	target, err := DecodeProgress(saved)
	if err != nil {
		return false, nil // another kind of source saved it
	}
	header, err := c.findHeader()
	if err != nil {
		return false, err
	}
	if transcoder := transcoderOf(c.Text); target.format1 && transcoder != nil {
		if same, err := c.skipAsFormat1(target, transcoder); !same {
			return false, err
		}
		target.Bytes, target.checksum = c.Bytes, c.checksum
	}
	target.format1 = false
	for c.Bytes < target.Bytes || target.Done && len(c.buffer) == 0 {
		if len(c.buffer) == 0 && c.atEOF {
			break
		}
		if len(c.buffer) == 0 {
			if err := c.read(PieceSize); err != nil {
				return false, err
			}
		}
		c.consume(format.Extent{Bytes: int(max(0, min(int64(len(c.buffer)), target.Bytes-c.Bytes)))})
	}
	c.Lines = target.Lines
	c.Done = target.Done && len(c.buffer) == 0
	return c.Progress == target && c.Bytes >= int64(header.Bytes), nil
}

// BeginsWith reports whether raw starts with all the text that a cutter had put in blocks.
func BeginsWith[T any](raw io.Reader, read Progress, input format.Input[T]) (bool, error) {
	text, err := AsUTF8(raw, input)
	if err != nil {
		return false, err
	}
	if transcoder := transcoderOf(text); read.format1 && transcoder != nil {
		text = transform.NewReader(text, format.AsFormat1(transcoder))
	}
	sum := crc32.New(castagnoli)
	n, err := io.Copy(sum, io.LimitReader(text, read.Bytes))
	return err == nil && n == read.Bytes && sum.Sum32() == read.checksum, err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

package framing

import (
	"errors"
	"hash/crc32"

	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

// skipAsFormat1 reads transcoded text up to a position of format 1, and reports whether it was the same as then.
func (c *Cutter[T]) skipAsFormat1(target Progress, transcoder transform.Transformer) (same bool, err error) {
	respell, piece := format.AsFormat1(transcoder), make([]byte, min(target.Bytes, PieceSize))
	sum := crc32.New(castagnoli)
	for left := target.Bytes; left > 0; {
		wrote, read, err := respell.Transform(piece[:min(left, PieceSize)], c.buffer, c.atEOF)
		sum.Write(piece[:wrote])
		left -= int64(wrote)
		c.consume(format.Extent{Bytes: read})
		if read > 0 {
			continue
		}
		if c.atEOF || errors.Is(err, transform.ErrShortDst) {
			return false, nil
		}
		if err := c.read(PieceSize); err != nil {
			return false, err
		}
	}
	return sum.Sum32() == target.checksum, nil
}

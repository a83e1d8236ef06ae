package byorder

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A Position is the connector's, the clocks, the length of the connector's in four bytes, and this mark.
// One without the mark was saved before the source had by_order.
const mark = "\x00by_order"

// joinPosition leaves a nil or empty Position as it is, since those have meanings of their own.
func joinPosition(inner []byte, clocks []clock) []byte {
	if len(inner) == 0 {
		return inner
	}
	w := wire.Writer{Buf: bytes.Clone(inner)}
	for _, c := range clocks {
		w.String(c.column)
		w.Int64(c.at.Unix())
		w.Int64(int64(c.at.Nanosecond()))
	}
	return append(binary.BigEndian.AppendUint32(w.Buf, uint32(len(inner))), mark...)
}

// splitPosition returns the connector's Position, and the last time of each column.
func splitPosition(position []byte) (inner []byte, times map[string]time.Time) {
	body, marked := bytes.CutSuffix(position, []byte(mark))
	if !marked {
		return position, nil
	}
	end := len(body) - 4
	size := binary.BigEndian.Uint32(body[end:])
	times = map[string]time.Time{}
	for r := wire.NewReader(body[size:end]); r.More(); {
		column, seconds, nanos := r.String(), r.Int64(), r.Int64()
		times[column] = time.Unix(seconds, nanos).UTC()
	}
	return body[:size:size], times
}

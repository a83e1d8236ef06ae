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
		putTick(&w, c.latest)
		putTick(&w, c.before)
		putTick(&w, c.earlier)
		w.Bool(c.behind)
	}
	return append(binary.BigEndian.AppendUint32(w.Buf, uint32(len(inner))), mark...)
}

// splitPosition returns the connector's Position, and the clock of each column.
func splitPosition(position []byte) (inner []byte, clocks map[string]clock) {
	body, marked := bytes.CutSuffix(position, []byte(mark))
	if !marked {
		return position, nil
	}
	end := len(body) - 4
	size := binary.BigEndian.Uint32(body[end:])
	clocks = map[string]clock{}
	for r := wire.NewReader(body[size:end]); r.More(); {
		c := clock{column: r.String(), latest: getTick(r), before: getTick(r), earlier: getTick(r), behind: r.Bool()}
		clocks[c.column] = c
	}
	return body[:size:size], clocks
}

func putTick(w *wire.Writer, t tick) {
	w.Int64(t.at.Unix())
	w.Int64(int64(t.at.Nanosecond()))
	w.Int64(t.rows)
}

func getTick(r *wire.Reader) tick {
	return tick{at: time.Unix(r.Int64(), r.Int64()).UTC(), rows: r.Int64()}
}

//go:build streamgen_flink

package runtime

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A ticket is what every vertex learns of an epoch. A message is an envelope, a ticket and a body.
type ticket struct {
	number  int64
	first   int64  // the first that was issued since the job last started
	run     string // names the unpublished output; a savepoint keeps it
	attempt string // names this start of the job
	files   uint32 // a checksum of the names of the partitions

	from, until, latest instant
	horizon             position
	ends                bool
	feeds               []byte // a feedState for each

	// These grow on the way.
	ended  instant // the latest of the nodes above
	counts []int64 // what the ticket has added to each counter
	fault  *fault
}

const (
	feedOpen byte = iota
	feedEndsNow
	feedEnded
)

// A fault is a failure on its way to the commit vertex, where that of the earliest step wins.
type fault struct {
	at      position
	rank    int // of what failed, in the order of a local run
	message string
}

func (f *fault) before(g *fault) bool {
	return g == nil || f.at.before(g.at) || f.at.ties(g.at) && f.rank < g.rank
}

// The bridge reads the envelope, as Message.java: the ticket's number and first, the link, and the subtask.
const envelopeSize = 8 + 8 + 4 + 4

func (t *ticket) put(w *wire.Writer, l *link, subtask int) {
	w.Buf = binary.BigEndian.AppendUint64(w.Buf, uint64(t.number))
	w.Buf = binary.BigEndian.AppendUint64(w.Buf, uint64(t.first))
	w.Buf = binary.BigEndian.AppendUint32(w.Buf, uint32(l.index))
	w.Buf = binary.BigEndian.AppendUint32(w.Buf, uint32(subtask))
	w.String(t.run)
	w.String(t.attempt)
	w.Int64(int64(t.files))
	for _, i := range []instant{t.from, t.until, t.latest, t.ended} {
		putInstant(w, i)
	}
	putPosition(w, t.horizon, position{})
	w.Bool(t.ends)
	w.Bytes(t.feeds)
	wire.Slice(wire.Int64()).Put(w, t.counts)
	if w.Bool(t.fault != nil); t.fault != nil {
		putPosition(w, t.fault.at, position{})
		w.Int64(int64(t.fault.rank))
		w.String(t.fault.message)
	}
}

// A body is the rest of a message.
type body struct {
	*wire.Reader
	link *link
}

func (p *flinkPlan) open(message []byte) (*ticket, body) {
	r := wire.NewReader(message[envelopeSize:])
	t := &ticket{
		number: int64(binary.BigEndian.Uint64(message)), first: int64(binary.BigEndian.Uint64(message[8:])),
		run: r.String(), attempt: r.String(), files: uint32(r.Int64()),
		from: getInstant(r), until: getInstant(r), latest: getInstant(r), ended: getInstant(r),
		horizon: getPosition(r, position{}), ends: r.Bool(), feeds: r.View(), counts: wire.Slice(wire.Int64()).Get(r),
	}
	if r.Bool() {
		t.fault = &fault{getPosition(r, position{}), int(r.Int64()), r.String()}
	}
	return t, body{r, p.Links[binary.BigEndian.Uint32(message[16:])]}
}

// join adds what the same ticket has gathered on another path. Each counter belongs to one vertex,
// so paths that both pass through it agree.
func (t *ticket) join(other *ticket) {
	t.ended = max(t.ended, other.ended)
	for i, n := range other.counts {
		t.counts[i] = max(t.counts[i], n)
	}
	if other.fault != nil && other.fault.before(t.fault) {
		t.fault = other.fault
	}
}

func (t *ticket) isLast() bool {
	for _, state := range t.feeds {
		if state == feedOpen {
			return false
		}
	}
	return true
}

// An outbox holds the messages of one reply, and reuses their memory for the next.
type outbox struct {
	writers []*wire.Writer
	used    int
}

func (o *outbox) begin(t *ticket, l *link, subtask int) *wire.Writer {
	if o.used == len(o.writers) {
		o.writers = append(o.writers, new(wire.Writer))
	}
	w := o.writers[o.used]
	o.used, w.Buf = o.used+1, w.Buf[:0]
	t.put(w, l, subtask)
	return w
}

// drain returns the messages, which are valid until the next begin.
func (o *outbox) drain() (messages [][]byte) {
	for _, w := range o.writers[:o.used] {
		messages = append(messages, w.Buf)
	}
	o.used = 0
	return messages
}

// putPosition writes the step from previous to p, which is short between neighbours.
func putPosition(w *wire.Writer, p, previous position) {
	w.Int64(int64(p.time - previous.time))
	w.Int64(int64(p.place - previous.place))
	w.Int64(int64(p.own))
}

func getPosition(r *wire.Reader, previous position) position {
	return position{previous.time + instant(r.Int64()), previous.place + uint64(r.Int64()), instant(r.Int64())}
}

// A carrier is a stream whose records travel between workers.
type carrier interface {
	stream
	putRecords(e *epoch, w *wire.Writer, rows []int32)
	// getRecords appends n records, and gives them the steps from first on.
	getRecords(e *epoch, r *wire.Reader, first int32, n int)
	arrange(e *epoch, order []int32)
}

func codecOf[T any]() recordCodec[T] {
	for _, c := range flinkSupport.Records {
		if c.of == reflect.TypeFor[T]() {
			return c.codec.(recordCodec[T])
		}
	}
	panic("streamgen generated no codec for " + reflect.TypeFor[T]().String())
}

func (s *Stream[T]) putRecords(e *epoch, w *wire.Writer, rows []int32) {
	records, put := s.batch(e).Records, codecOf[T]().put
	for _, row := range rows {
		put(w, &records[row])
	}
}

func (s *Stream[T]) getRecords(e *epoch, r *wire.Reader, first int32, n int) {
	b, get := s.batch(e), codecOf[T]().get
	start := len(b.Records)
	b.Records, b.Steps = extend(b.Records, n), extend(b.Steps, n)
	for i := range n {
		get(r, &b.Records[start+i])
		b.Steps[start+i] = first + int32(i)
	}
}

func (s *Stream[T]) arrange(e *epoch, order []int32) { s.batch(e).arrange(e, order) }

// extend lengthens s by n items of unspecified content.
func extend[T any](s []T, n int) []T { return slices.Grow(s, n)[:len(s)+n] }

// putRows writes some rows of a stream, with their positions.
func putRows(e *epoch, w *wire.Writer, s carrier, rows []int32) {
	w.Len(len(rows))
	steps, previous := s.steps(e), position{}
	for _, row := range rows {
		at := e.positions[steps[row]]
		putPosition(w, at, previous)
		previous = at
	}
	s.putRecords(e, w, rows)
}

// getRows appends what putRows wrote to s. Each row gets a step of its own.
func getRows(e *epoch, r *wire.Reader, s carrier) (n int) {
	first, n := len(e.positions), r.Len()
	e.positions = extend(e.positions, n)
	var at position
	for i := range n {
		at = getPosition(r, at)
		e.positions[first+i] = at
	}
	s.getRecords(e, r, int32(first), n)
	return n
}

// FlinkString reads a string that shares the memory of its message, which is never reused.
func FlinkString(r *wire.Reader) string {
	text := r.View()
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// PutFlinkTime writes t with its zone, which the next operator of a local run would see.
func PutFlinkTime(w *wire.Writer, t time.Time) {
	w.Time(t)
	if w.Bool(t.Location() != time.UTC); t.Location() != time.UTC {
		_, offset := t.Zone()
		w.String(t.Location().String())
		w.Int64(int64(offset))
	}
}

var zones sync.Map // by name; nil for one that is not in the database

// GetFlinkTime reads what PutFlinkTime wrote.
func GetFlinkTime(r *wire.Reader) time.Time {
	t := r.Time()
	if !r.Bool() {
		return t
	}
	name, offset := r.String(), int(r.Int64())
	zone, known := zones.Load(name)
	if !known {
		zone, _ = time.LoadLocation(name)
		zones.Store(name, zone)
	}
	if zone := zone.(*time.Location); zone != nil {
		if _, found := t.In(zone).Zone(); found == offset {
			return t.In(zone)
		}
	}
	return t.In(time.FixedZone(name, offset))
}

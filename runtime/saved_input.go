package runtime

import (
	"fmt"
	"maps"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// runOwner owns the sections that belong to no node. No node of a schema can have this uid.
const runOwner = "-run"

var (
	int64Layout  = wire.Scalar("int64")
	stringLayout = wire.Scalar("string")
)

// A saved instant is nanoseconds since 1970.
func putInstant(w *wire.Writer, i instant) { w.Int64(int64(i - unixEpoch)) }

func getInstant(r *wire.Reader) instant { return unixEpoch + instant(r.Int64()) }

func flagSection(owner, name string, get func() bool, set func()) section {
	return section{
		owner: owner, name: name, layout: wire.Scalar("bool"),
		save: func(w *wire.Writer) {
			if get() {
				w.Bool(true)
			}
		},
		load: func(r *wire.Reader) {
			if r.Bool() {
				set()
			}
		},
	}
}

// A time that may be absent, which is how format 1 reads where it lacks a field.
var optionalInstantLayout = wire.Nullable(int64Layout)

func putOptionalInstant(w *wire.Writer, i instant) {
	w.Bool(i != beforeTime)
	if i != beforeTime {
		putInstant(w, i)
	}
}

func getOptionalInstant(r *wire.Reader) instant {
	if !r.Bool() {
		return beforeTime
	}
	return getInstant(r)
}

func (c *clock) sections() []section {
	return []section{{
		owner: runOwner, name: "clock",
		layout: wire.Record(
			wire.Field{Name: "now", Type: int64Layout},
			wire.Field{Name: "latest", Type: int64Layout},
			wire.Field{Name: "last late", Type: optionalInstantLayout}),
		save: func(w *wire.Writer) {
			putInstant(w, c.now)
			putInstant(w, c.latest)
			putOptionalInstant(w, c.lastLateAt)
		},
		load: func(r *wire.Reader) {
			c.now, c.latest, c.lastLateAt = getInstant(r), getInstant(r), getOptionalInstant(r)
			c.horizon.time = c.now
		},
	}}
}

const outputState = "output"

func (s *typedSink[T]) sections(*run) []section {
	return []section{{
		owner: s.node.UID, name: outputState, layout: stringLayout,
		save: func(w *wire.Writer) {
			if len(s.saved) > 0 {
				w.Bytes(s.saved)
			}
		},
		load: func(r *wire.Reader) { s.saved = r.Bytes() },
	}}
}

type savedPartition struct {
	position []byte
	mark     watermark
}

var watermarkFields = []wire.Field{
	{Name: "latest", Type: int64Layout}, {Name: "after latest", Type: int64Layout},
	{Name: "leaps", Type: int64Layout}, {Name: "nearest", Type: int64Layout}, {Name: "after nearest", Type: int64Layout},
}

func (m *watermark) put(w *wire.Writer) {
	putInstant(w, m.latest.time)
	w.Int64(m.latest.next)
	w.Int64(m.leaps)
	putInstant(w, m.nearest.time)
	w.Int64(m.nearest.next)
}

func getWatermark(r *wire.Reader) watermark {
	return watermark{latest: stamped{getInstant(r), r.Int64()}, leaps: r.Int64(), nearest: stamped{getInstant(r), r.Int64()}}
}

func (f *feed) savedPositions() map[string][]byte {
	positions := map[string][]byte{}
	for name, saved := range f.saved {
		if len(saved.position) > 0 {
			positions[name] = saved.position
		}
	}
	return positions
}

func (s *typedSource[T]) sections(r *run) []section {
	s.saved = map[string]savedPartition{}
	sections := []section{
		s.positionsSection(r),
		flagSection(s.node.UID, "ended", func() bool { return s.endedIn.Load() != notEnded }, func() { s.endedIn.Store(endedEarlier) }),
	}
	if s.timed {
		sections = append(sections,
			heldSection(r, &s.feed, "held records", &s.records, s.Codec),
			heldSection(r, &s.feed, "held rejects", &s.rejects, rejectCodec))
	}
	return sections
}

func (f *feed) positionsSection(r *run) section {
	return section{
		owner: f.node.UID, name: "positions",
		layout: wire.Record(append([]wire.Field{{Name: "partition", Type: stringLayout}, {Name: "position", Type: stringLayout}}, watermarkFields...)...),
		save: func(w *wire.Writer) {
			for _, p := range r.feeder.partitions() {
				switch {
				case p.feed != f || !p.welcomed:
				case p.forgotten():
					delete(f.saved, p.name)
				default:
					f.saved[p.name] = savedPartition{p.position, p.mark}
				}
			}
			for _, name := range slices.Sorted(maps.Keys(f.saved)) {
				w.String(name)
				saved := f.saved[name]
				w.Bytes(saved.position)
				saved.mark.put(w)
			}
		},
		load: func(r *wire.Reader) {
			name := r.String()
			f.saved[name] = savedPartition{r.Bytes(), getWatermark(r)}
		},
	}
}

func runLayout(record wire.Type) wire.Type {
	return wire.List(wire.Record(
		wire.Field{Name: "time", Type: int64Layout},
		wire.Field{Name: "line", Type: int64Layout},
		wire.Field{Name: "own time", Type: optionalInstantLayout},
		wire.Field{Name: "record", Type: record}))
}

func (run heldRun[T]) put(w *wire.Writer, codec wire.Codec[T]) {
	w.Len(len(run.records))
	for i, at := range run.positions {
		putInstant(w, at.time)
		w.Int64(int64(at.place & lastLine))
		putOptionalInstant(w, at.own)
		codec.Put(w, run.records[i])
	}
}

// getRun returns records that have yet to be placed in a partition.
func getRun[T any](r *wire.Reader, codec wire.Codec[T]) heldRun[T] {
	n := r.Len()
	run := heldRun[T]{make([]T, n), make([]position, n)}
	for i := range n {
		run.positions[i] = position{getInstant(r), uint64(r.Int64()), getOptionalInstant(r)}
		run.records[i] = codec.Get(r)
	}
	return run
}

func (run heldRun[T]) placeIn(p *partition) {
	for i := range run.positions {
		run.positions[i].place |= p.place
	}
}

// An unplacedRun is held-back records that wait for their partition to have a number.
type unplacedRun struct {
	partition string
	place     func(*partition)
}

// heldSection saves records with their partitions. A bounded run finds those again by name, as their
// order decides ties. A live one keeps their numbers, which its journal goes by.
func heldSection[T any](r *run, f *feed, name string, h *holdback[T], codec wire.Codec[T]) section {
	return section{
		owner: f.node.UID, name: name,
		layout: wire.Record(
			wire.Field{Name: "partition", Type: stringLayout},
			wire.Field{Name: "label", Type: stringLayout},
			wire.Field{Name: "number", Type: int64Layout},
			wire.Field{Name: "records", Type: runLayout(codec.Type)}),
		save: func(w *wire.Writer) {
			for _, run := range h.runs {
				p := r.feeder.at(run.positions[0].place)
				w.String(p.name)
				w.String(p.label)
				w.Int64(int64(p.place >> lineBits))
				run.put(w, codec)
			}
		},
		load: func(reader *wire.Reader) {
			name, label, number, run := reader.String(), reader.String(), uint64(reader.Int64()), getRun(reader, codec)
			place := func(p *partition) {
				run.placeIn(p)
				h.add(run)
			}
			if r.live && number > 0 {
				place(r.feeder.recall(f, name, label, number))
			} else {
				f.unplaced = append(f.unplaced, unplacedRun{name, place})
			}
		},
	}
}

// restoreInput finishes restoring a source, once it has said which partitions it has.
func (f *feed) restoreInput(r *run) error {
	named := r.feeder.reading(f)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		p := named[name]
		if _, known := f.saved[p.name]; !known && f.endedIn.Load() != notEnded {
			return fmt.Errorf("%s is new, but the source had ended when the checkpoint was taken; take it away, pass -drop-state %s to read this source from its start, or remove the checkpoints to start afresh", p.name, f.node.UID)
		}
	}
	for _, run := range f.unplaced {
		if named[run.partition] == nil { // it no longer exists
			named[run.partition] = &partition{feed: f, name: run.partition, label: run.partition}
			if err := r.feeder.add(named[run.partition]); err != nil {
				return err
			}
		}
		run.place(named[run.partition])
	}
	f.unplaced = nil
	return nil
}

package runtime

import (
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A block is input on its way into an epoch. Its methods are called in this order.
type block interface {
	decode(e *epoch)
	// stamp gives each record its position. It runs in the order of epochs.
	stamp(e *epoch)
	// admit puts untimed records on the source's stream, and sorts timed ones for holding back.
	admit(e *epoch)
	// save writes what admit has let in, for the journal.
	save(e *epoch, records, rejects *wire.Writer)
}

type typedBlock[T any] struct {
	source *typedSource[T]
	connector.Block[T]
}

// A decodeSpace is a worker's memory for a block of one source.
type decodeSpace[T any] struct {
	rows      format.Rows[T]
	times     []time.Time
	positions []position // of rows.Records; zero for one that is rejected
	rejects   heldRun[reject]
}

func (b *typedBlock[T]) decode(e *epoch) {
	s, space := b.source, b.source.spaces[e.worker]
	rows := &space.rows
	rows.Records, rows.Spans, rows.Bad = reuse(rows.Records), reuse(rows.Spans), nil
	space.rejects = heldRun[reject]{}
	err := guard(func() error {
		b.Decode(b.Text, rows)
		return nil
	})
	if err != nil {
		*rows = format.Rows[T]{}
		e.fail(position{}, s.node.blame(fmt.Errorf("%s: %w", e.arrival.partition.label, err)))
	}
	if s.timed {
		space.times = resize(space.times, len(rows.Records))
		s.Time.Of(rows.Records, space.times)
	}
}

func (b *typedBlock[T]) line(span format.Span) int64 { return b.Line + int64(span.Line) }

func (b *typedBlock[T]) place(e *epoch, span format.Span) uint64 {
	return e.arrival.partition.place | uint64(b.line(span))&lastLine
}

func (b *typedBlock[T]) reject(e *epoch, at instant, bad format.BadRecord) {
	span, reason := bad.Span, bad.Reason
	if bad.Fatal {
		e.fail(position{time: at, place: b.place(e, span)}, fmt.Errorf("%s:%d: %s", e.arrival.partition.label, b.line(span), reason))
	}
	raw := b.Text[span.Start:span.End]
	if b.Raw != nil {
		raw = b.Raw(span)
	}
	var original []byte
	if b.Original != nil && !utf8.ValidString(raw) {
		original = b.Original(raw)
	}
	rejects := &b.source.spaces[e.worker].rejects
	rejects.positions = append(rejects.positions, position{time: at, place: b.place(e, span)})
	rejects.records = append(rejects.records, reject{
		Source: b.source.node.Name, File: e.arrival.partition.label, Line: b.line(span),
		Reason: reason, Raw: raw, RawBytes: original,
	})
}

func (b *typedBlock[T]) stamp(e *epoch) {
	s, c := b.source, &e.run.clock
	if !s.timed {
		return
	}
	space, mark, rules := s.spaces[e.worker], &e.arrival.partition.mark, &s.timeRules
	space.positions = resize(space.positions, len(space.times))
	wall, bad := never, space.rows.Bad
	if c.capped || s.live {
		wall = e.now
	}
	// A bad record has no time of its own, so it takes the time that its file has reached.
	floor, ceiling := max(mark.floor(rules), e.from), mark.ceiling(rules, wall)
	for i, span := range space.rows.Spans {
		for ; len(bad) > 0 && bad[0].Line < span.Line; bad = bad[1:] {
			b.reject(e, floor, bad[0])
		}
		at, ok := instantOf(space.times[i])
		if ok && floor <= at && at <= ceiling { // what observe would do, for nearly every record
			space.positions[i] = position{time: at, place: b.place(e, span)}
			mark.behindClock++
			if at <= mark.latest.time {
				continue
			}
			mark.latest, c.latest = stamped{at, b.line(span) + 1}, max(c.latest, at)
		} else {
			space.positions[i] = b.judge(e, space.times[i], span)
		}
		floor, ceiling = max(mark.floor(rules), e.from), mark.ceiling(rules, wall)
	}
	for _, record := range bad {
		b.reject(e, floor, record)
	}
}

// judge returns the position of a record that may be late or early, or zero if it rejects it.
func (b *typedBlock[T]) judge(e *epoch, t time.Time, span format.Span) position {
	s, p, c := b.source, e.arrival.partition, &e.run.clock
	refuse := func(reason string) position {
		b.reject(e, max(p.mark.floor(&s.timeRules), e.from), format.BadRecord{Span: span, Reason: fmt.Sprintf("column %q: %s", s.Time.Column, reason)})
		return position{}
	}
	at, ok := instantOf(t)
	if !ok {
		return refuse(outOfRange(t).Error())
	}
	switch verdict := p.mark.observe(stamped{at, b.line(span) + 1}, &s.timeRules, e.now); {
	case verdict == inTheFuture:
		return refuse(fmt.Sprintf("%v is in the future: it is %v ahead of the clock, and max_ahead is %v (check the writer's clock and the source's timezone, or raise it)",
			at, t.Sub(e.now.time()).Round(time.Second), s.maxAhead))
	case verdict == isLate && !s.Time.AcceptLate:
		return refuse(fmt.Sprintf("%v is late: it is %v before %s, and max_delay is %v (raise it, or set late: accept)",
			at, p.mark.latest.time.time().Sub(t), p.describeLatest(), s.maxDelay))
	case verdict != aheadOfClock:
		p.mark.behindClock++
	}
	// One that is behind only because time went on without its partition is passed on as a late one is.
	if floor := max(p.mark.floor(&s.timeRules), e.from); at < floor {
		s.late.Add(1)
		c.lastLateAt = max(c.lastLateAt, floor)
		return position{time: floor, place: b.place(e, span), own: at}
	}
	if s.maxAhead == Never {
		c.latest = max(c.latest, at)
	} else {
		c.note(at, e.now, p)
	}
	return position{time: at, place: b.place(e, span)}
}

func (p *partition) describeLatest() string {
	latest := p.mark.latest
	if latest.next == 0 {
		return fmt.Sprintf("an earlier record's %v", latest.time)
	}
	return fmt.Sprintf("the %v of %s:%d", latest.time, p.label, latest.next-1)
}

func (b *typedBlock[T]) admit(e *epoch) {
	s, space := b.source, b.source.spaces[e.worker]
	if s.timed {
		s.records.prepare(e, space.rows.Records, space.positions)
		s.rejects.prepare(e, space.rejects.records, space.rejects.positions)
	} else {
		b.admitUntimed(e, space)
	}
	if n := len(space.rejects.records); n > 0 {
		s.noteReject(space.rejects.records[n-1])
	}
}

func (b *typedBlock[T]) admitUntimed(e *epoch, space *decodeSpace[T]) {
	s, rows := b.source, &space.rows
	out := s.records.out.batch(e)
	out.Records, rows.Records = rows.Records, out.Records
	// These are the epoch's first steps, so each has the number of its row.
	out.Steps, e.positions = append(out.Steps, e.rows(len(rows.Spans))...), resize(e.positions, len(rows.Spans))
	positions, from, first := e.positions, e.from, b.place(e, format.Span{})
	for i, span := range rows.Spans {
		positions[i] = position{time: from, place: first + uint64(span.Line)}
	}
	s.records.out.records.Add(int64(len(out.Steps)))
	for _, record := range rows.Bad {
		b.reject(e, e.from, record)
	}
	s.rejects.emit(e, space.rejects)
}

func (b *typedBlock[T]) save(e *epoch, records, rejects *wire.Writer) {
	s := b.source
	run := s.records.prepared[e.worker]
	if !s.timed {
		run.records = s.records.out.batch(e).Records
		run.positions = e.positions[:len(run.records)]
	}
	run.put(records, s.Codec)
	s.spaces[e.worker].rejects.put(rejects, rejectCodec)
}

package runtime

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/file"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A Source says where the records of a source node come from.
type Source[T any] struct {
	Files     file.Source[T]      // -source replaces its paths
	Connector connector.Source[T] // read in place of Files, unless -source is given
	Time      *SourceTime[T]      // nil for an untimed source
}

// SourceTime is the event_time of a source.
type SourceTime[T any] struct {
	Column     string
	Of         func(records []T, times []time.Time)
	MaxDelay   time.Duration
	AcceptLate bool
	IdleAfter  time.Duration
	Codec      wire.Codec[T] // for the records that a checkpoint finds held back
}

// source is what the runtime does with a source without knowing its record type.
type source interface {
	saver
	common() *feed
	// configure applies the run's options, and returns the paths that the source will read.
	configure(o *options, workers int) ([]string, error)
	open(ctx context.Context, r *run) error
	// hold and release are the two halves of passing held-back records to an epoch.
	hold(e *epoch)
	release(e *epoch)
	heldBack() int64
}

// AddSource makes spec the source of out. Sources are added in reading order.
func AddSource[T any](out *Stream[T], spec Source[T]) {
	s := &typedSource[T]{Source: spec, records: holdback[T]{out: out}}
	s.node, s.rejects.out = out.node, scratch[reject](out.node)
	s.endedIn.Store(notEnded)
	if t := spec.Time; t != nil {
		s.timed, s.maxDelay, s.idleAfter = true, t.MaxDelay, t.IdleAfter
	}
	out.node.graph.sources = append(out.node.graph.sources, s)
}

type typedSource[T any] struct {
	Source[T]
	feed
	records holdback[T]
	spaces  []*decodeSpace[T] // one for each worker
}

// A decodeSpace is a worker's memory for a block of one source.
type decodeSpace[T any] struct {
	rows      format.Rows[T]
	times     []time.Time
	positions []position // of rows.Records; zero for one that is rejected
	rejects   heldRun[reject]
}

func (s *typedSource[T]) common() *feed { return &s.feed }

func (s *typedSource[T]) configure(o *options, workers int) ([]string, error) {
	if paths, ok := o.sources[s.node.Name]; ok {
		files, err := s.Files.At(paths)
		if err != nil {
			return nil, usageError{s.node.blame(err)}
		}
		s.Connector = files
	} else if s.Connector == nil {
		s.Connector = s.Files
	}
	s.live = s.Connector.Live()
	for range workers {
		s.spaces = append(s.spaces, new(decodeSpace[T]))
	}
	s.records.allocate(workers)
	s.rejects.allocate(workers)
	if files, ok := s.Connector.(file.Source[T]); ok {
		return files.Paths, nil
	}
	return nil, nil
}

func (s *typedSource[T]) open(ctx context.Context, r *run) error {
	return s.Connector.Open(ctx, connector.Reading[T]{
		UID:   s.node.UID,
		Log:   r.log.With("source", s.node.Name),
		Saves: r.checkpoints != nil,
		Saved: s.savedPositions(),
		Add:   func(p connector.Partition[T]) { r.feeder.add(s.partition(p)) },

		Health: s.node.health, IdleAfter: s.idleAfter, AcceptLoss: slices.Contains(r.options.dropState, s.node.UID+".lost"),
		Timed: s.timed, Broadcasts: s.feedsBroadcast,
	})
}

func (s *typedSource[T]) partition(p connector.Partition[T]) *partition {
	return &partition{
		feed: &s.feed, name: p.Name, size: p.Size, waits: p.Waits, notifySaved: p.Saved, close: p.Close,
		label: cmp.Or(p.Label, p.Name), position: p.Start,
		next: func(ctx context.Context, size int) (fetched, error) {
			b, err := p.Next(ctx, size)
			f := fetched{position: b.Position, consumed: b.Consumed, caughtUp: b.CaughtUp, idle: b.Idle, replaces: b.Replaces}
			if b.Decode != nil {
				f.block = &typedBlock[T]{s, b}
			}
			return f, err
		},
	}
}

// A block is input on its way into an epoch. Its methods are called in this order.
type block interface {
	decode(e *epoch)
	// stamp gives each record its position. It runs in the order of epochs.
	stamp(e *epoch)
	// admit puts untimed records on the source's stream, and sorts timed ones for holding back.
	admit(e *epoch)
}

type typedBlock[T any] struct {
	source *typedSource[T]
	connector.Block[T]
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

func (b *typedBlock[T]) place(e *epoch, span format.Span) uint64 {
	return e.arrival.partition.place | uint64(b.Line+int64(span.Line))&lastLine
}

func (b *typedBlock[T]) reject(e *epoch, at instant, span format.Span, reason string) {
	raw := b.Text[span.Start:span.End]
	if b.Raw != nil {
		raw = b.Raw(span)
	}
	rejects := &b.source.spaces[e.worker].rejects
	rejects.positions = append(rejects.positions, position{at, b.place(e, span)})
	rejects.records = append(rejects.records, reject{
		Source: b.source.node.Name, File: e.arrival.partition.label, Line: b.Line + int64(span.Line),
		Reason: reason, Raw: raw,
	})
}

func (b *typedBlock[T]) stamp(e *epoch) {
	s, p := b.source, e.arrival.partition
	if !s.timed {
		return
	}
	space := s.spaces[e.worker]
	space.positions = resize(space.positions, len(space.times))
	bad := space.rows.Bad
	// A bad record has no time of its own, so it takes the time that its file has reached.
	floor := max(p.latest.minus(s.maxDelay), e.from)
	for i, span := range space.rows.Spans {
		for ; len(bad) > 0 && bad[0].Line < span.Line; bad = bad[1:] {
			b.reject(e, floor, bad[0].Span, bad[0].Reason)
		}
		at, ok := instantOf(space.times[i])
		if !ok || at < floor {
			if reason := b.refusal(space.times[i], p); reason != "" {
				b.reject(e, floor, span, reason)
				space.positions[i] = position{}
				continue
			}
			at = floor
			s.late.Add(1)
		} else if at > p.latest {
			p.latest, floor = at, max(floor, at.minus(s.maxDelay))
		}
		space.positions[i] = position{at, b.place(e, span)}
	}
	for _, record := range bad {
		b.reject(e, floor, record.Span, record.Reason)
	}
}

// refusal says why a record whose time has passed is a bad one, or nothing if it is accepted.
func (b *typedBlock[T]) refusal(t time.Time, p *partition) string {
	s := b.source
	at, ok := instantOf(t)
	switch {
	case !ok:
		return fmt.Sprintf("column %q: %v", s.Time.Column, outOfRange(t))
	case s.Time.AcceptLate:
		return ""
	case at < p.latest.minus(s.maxDelay):
		return fmt.Sprintf("column %q: %v is late: it is %v before an earlier record's %v, and max_delay is %v (raise it, or set late: accept)",
			s.Time.Column, at, p.latest.time().Sub(t), p.latest, s.maxDelay)
	case s.broadcastOnly:
		return "" // it never held time back, so it takes effect now
	default:
		return fmt.Sprintf("column %q: %v is late: event time passed it while this partition was idle or not yet there (raise idle_after or max_delay, or set late: accept)",
			s.Time.Column, at)
	}
}

func (b *typedBlock[T]) admit(e *epoch) {
	s, space := b.source, b.source.spaces[e.worker]
	rows := &space.rows
	if s.timed {
		s.records.prepare(e, rows.Records, space.positions)
		s.rejects.prepare(e, space.rejects.records, space.rejects.positions)
		return
	}
	out := s.records.out.batch(e)
	out.Records, rows.Records = rows.Records, out.Records
	// These are the epoch's first steps, so each has the number of its row.
	out.Steps, e.positions = append(out.Steps, e.rows(len(rows.Spans))...), resize(e.positions, len(rows.Spans))
	positions, first := e.positions, position{e.from, b.place(e, format.Span{})}
	for i, span := range rows.Spans {
		positions[i] = position{first.time, first.place + uint64(span.Line)}
	}
	s.records.out.records.Add(int64(len(out.Steps)))
	for _, record := range rows.Bad {
		b.reject(e, e.from, record.Span, record.Reason)
	}
	s.rejects.emit(e, space.rejects)
}

func (s *typedSource[T]) hold(e *epoch) {
	s.records.take(e)
	s.rejects.take(e)
}

func (s *typedSource[T]) release(e *epoch) {
	s.records.release(e)
	s.rejects.release(e)
}

func (s *typedSource[T]) heldBack() int64 { return s.records.size.Load() }

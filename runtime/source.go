package runtime

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A Source says where the records of a source node come from.
type Source[T any] struct {
	Connector connector.Source[T]
	Files     func(paths []string) (connector.Source[T], error) // what -source puts in its place; nil if it is custom
	Time      *SourceTime[T]                                    // nil for an untimed source
	Codec     wire.Codec[T]                                     // for records that are held back, or that a live run journals

	// ByOrder is set for "repeated_hour: by_order". It stands between the connector and the runtime.
	ByOrder func(connector.Reading[T]) connector.Reading[T]
}

// Never is the MaxAhead or IdleAfter that the schema calls "never".
const Never = time.Duration(math.MaxInt64)

const (
	defaultMaxAhead  = time.Hour
	defaultIdleAfter = time.Minute
)

// SourceTime is the event_time of a source.
type SourceTime[T any] struct {
	Column          string
	Of              func(records []T, times []time.Time)
	MaxDelay        time.Duration
	AcceptLate      bool
	MaxAhead        time.Duration // 0 for the default
	IdleAfter       time.Duration // likewise
	AdvanceWhenIdle bool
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
	// held visits the positions of the records that are held back. No epoch may be running.
	held() iter.Seq[position]
	// recordType and recall are the source's part in a journal.
	recordType() wire.Type
	recall(p *partition, records, rejects *wire.Reader) (admit func(*epoch))
}

// AddSource makes spec the source of out. Sources are added in reading order.
func AddSource[T any](out *Stream[T], spec Source[T]) {
	s := &typedSource[T]{Source: spec, records: holdback[T]{out: out}}
	s.node, s.rejects.out = out.node, scratch[reject](out.node)
	s.loaders = map[string]func(context.Context, []byte) (connector.Block[T], error){}
	s.endedIn.Store(notEnded)
	if t := spec.Time; t != nil {
		s.timed, s.maxDelay, s.maxAhead = true, t.MaxDelay, cmp.Or(t.MaxAhead, defaultMaxAhead)
		s.advanceWhenIdle = t.AdvanceWhenIdle
	}
	out.node.graph.sources = append(out.node.graph.sources, s)
}

type typedSource[T any] struct {
	Source[T]
	feed
	records holdback[T]
	traits  connector.SourceTraits
	loaders map[string]func(context.Context, []byte) (connector.Block[T], error)
	spaces  []*decodeSpace[T] // one for each worker
}

func (s *typedSource[T]) common() *feed { return &s.feed }

func (s *typedSource[T]) configure(o *options, workers int) ([]string, error) {
	s.liveInSchema = s.Connector.Describe().Live
	if paths, ok := o.sources[s.node.Name]; ok {
		if s.Files == nil {
			return nil, usageError{s.node.blame(errCustom)}
		}
		files, err := s.Files(paths)
		if err != nil {
			return nil, usageError{s.node.blame(err)}
		}
		s.Connector = files
	}
	s.traits = s.Connector.Describe()
	s.live, s.fleeting = s.traits.Live, s.traits.Fleeting
	s.idleAfter = s.idleTime()
	s.blockSize.Store(o.firstBlockSize())
	for range workers {
		s.spaces = append(s.spaces, new(decodeSpace[T]))
	}
	s.records.allocate(workers)
	s.rejects.allocate(workers)
	return s.traits.Paths, nil
}

var errCustom = errors.New("it is custom, so no file can take its place")

// idleTime has no default for a pipe, whose result must not depend on how fast it is written.
func (s *typedSource[T]) idleTime() time.Duration {
	switch {
	case !s.timed || s.Time.IdleAfter == Never:
		return 0
	case s.live:
		return cmp.Or(s.Time.IdleAfter, defaultIdleAfter)
	}
	return s.Time.IdleAfter
}

// lostInput is the state that -drop-state names to go on without input that is gone.
const lostInput = "lost"

func (s *typedSource[T]) open(ctx context.Context, r *run) error {
	reading := connector.Reading[T]{
		UID:   s.node.UID,
		Log:   r.log.With("source", s.node.Name),
		Saves: r.checkpoints != nil,
		Saved: s.savedPositions(),
		Add: func(p connector.Partition[T]) {
			if err := r.feeder.add(s.partition(p)); err != nil {
				r.abort(s.node.blame(err))
			}
			r.feeder.wake()
		},
		PassOver: func(string) { s.emptyFiles.Add(1) },

		Health: s.node.health, IdleAfter: s.idleAfter, AcceptLoss: r.options.drops(s.node.UID + "." + lostInput),
		Timed: s.timed, Broadcasts: s.feedsBroadcast,
	}
	if s.ByOrder != nil {
		reading = s.ByOrder(reading)
	}
	return s.Connector.Open(ctx, reading)
}

func (s *typedSource[T]) partition(p connector.Partition[T]) *partition {
	if p.Load != nil {
		s.loaders[p.Name] = p.Load
	}
	return &partition{
		feed: &s.feed, name: p.Name, size: p.Size, waits: p.Waits, notifySaved: p.Saved, close: p.Close,
		label: cmp.Or(p.Label, p.Name), start: p.Start, listens: p.Listens || !s.live,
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

// hold lets the rejects of live input pass at once, since event time may stand still for long.
func (s *typedSource[T]) hold(e *epoch) {
	s.records.take(e, e.horizon)
	if s.live || e.run.live {
		s.rejects.take(e, lastPosition)
	} else {
		s.rejects.take(e, e.horizon)
	}
}

func (s *typedSource[T]) release(e *epoch) {
	s.records.release(e)
	s.rejects.release(e)
}

func (s *typedSource[T]) heldBack() int64 { return s.records.size.Load() }

func (s *typedSource[T]) held() iter.Seq[position] {
	return func(yield func(position) bool) {
		_ = s.records.visit(yield) && s.rejects.visit(yield)
	}
}

func (s *typedSource[T]) recordType() wire.Type { return s.Codec.Type }

func (s *typedSource[T]) recall(p *partition, records, rejects *wire.Reader) func(*epoch) {
	good, bad := getRun(records, s.Codec), getRun(rejects, rejectCodec)
	good.placeIn(p)
	bad.placeIn(p)
	return func(e *epoch) {
		if s.timed {
			s.records.prepared[e.worker], s.rejects.prepared[e.worker] = good, bad
		} else {
			s.records.emit(e, good)
			s.rejects.emit(e, bad)
		}
	}
}

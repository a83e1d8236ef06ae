package input

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

// A run that resumes may need fields that it did not save. A second Reader, which leaves no trace in
// the sources or the checkpoints, then reads some of them again.

// OpenAgain is Open and Enroll for the sources of first that have a uid among uids. Each is read from
// its start, and ends when it has caught up.
func (r *Reader) OpenAgain(first *Reader, uids []string, blockSize int) error {
	r.rereads = true
	for i, s := range r.Sources {
		if !slices.Contains(uids, s.Node.UID) {
			s.endedIn = endedEarlier
		}
		s.endsCaughtUp = s.Traits.Live && first.Sources[i].endedIn == notEnded
		if !r.options.Drops(s.Node.UID) {
			s.reached = first.Sources[i].savedPositions()
		}
	}
	if err := r.Open(blockSize, true); err != nil {
		return err
	}
	for _, p := range r.registry.partitions() {
		if p.once {
			return p.source.Node.Blame(fmt.Errorf("%s can be read only once (%s reads it from its start)", p.label, r.options.Spelling.Drop(p.source.Node.UID)))
		}
	}
	r.Enroll()
	return nil
}

// HasEnded reports whether the source has no more to give.
func (s *Source) HasEnded() bool { return s.endedIn != notEnded }

// IsAhead reports whether a second reading, now over, may have gone past the first one's positions.
func (s *Source) IsAhead() bool {
	return slices.ContainsFunc(s.reader.registry.partitions(), func(p *partition) bool {
		return p.source == s && p.enrolled && !p.forgotten() && !bytes.Equal(p.position, p.start) && !bytes.Equal(p.position, s.reached[p.name])
	})
}

// untilCaughtUp returns a Next that ends after the first block that has caught up.
func untilCaughtUp[T any](next func(context.Context, int) (connector.Block[T], error)) func(context.Context, int) (connector.Block[T], error) {
	caughtUp := false
	return func(ctx context.Context, size int) (connector.Block[T], error) {
		if caughtUp {
			return connector.Block[T]{}, io.EOF
		}
		block, err := next(ctx, size)
		caughtUp = block.CaughtUp
		return block, err
	}
}

// A loadedRun is held-back records as a checkpoint gave them.
type loadedRun[T any] struct {
	partition, label string
	heldRun[T]
}

// A rowID is what a record is known again by. The time keeps another file's line from passing for it.
type rowID struct {
	label string
	line  int64
	time  order.Instant
}

func idOf(label string, at order.Position) rowID {
	return rowID{label, at.Line(), cmp.Or(at.Own, at.Time)}
}

// A Renewal replaces the held-back records that a source has loaded with the same ones, read again.
type Renewal struct {
	Until   order.Instant // the time of the last of them
	Take    func(e *flow.Epoch)
	Missing func() (rows int, example string)
}

// Renew returns the Renewal that takes its records from twin, the same source in a second Reader.
func (s *typedSource[T]) Renew(twin *Source) Renewal {
	var renewal Renewal
	wanted := map[rowID]*T{}
	labels := map[string]string{} // by partition, whose file may have been rotated since
	for _, run := range s.loaded {
		labels[run.partition] = run.label
		for i, at := range run.positions {
			wanted[idOf(run.label, at)] = &run.records[i]
			renewal.Until = max(renewal.Until, at.Time)
		}
	}
	out := twin.typed.(*typedSource[T]).records.out
	renewal.Take = func(e *flow.Epoch) {
		batch := out.Batch(e)
		for i, step := range batch.Steps {
			at := e.Positions[step]
			p := twin.reader.registry.at(at.Partition())
			if id := idOf(cmp.Or(labels[p.name], p.label), at); wanted[id] != nil {
				*wanted[id] = batch.Records[i]
				delete(wanted, id)
			}
		}
	}
	renewal.Missing = func() (int, string) {
		if len(wanted) == 0 {
			return 0, ""
		}
		first := slices.MinFunc(slices.Collect(maps.Keys(wanted)), func(a, b rowID) int {
			return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.line, b.line))
		})
		return len(wanted), fmt.Sprintf("%s:%d", first.label, first.line)
	}
	return renewal
}

func (s *typedSource[T]) forgetLoaded() { s.loaded = nil }

package runtime

import (
	"context"

	"github.com/streamgen-dev/streamgen/runtime/connector"
)

// A Sink says where the records of a sink node go.
type Sink[T any] struct {
	Connector connector.Sink[T]
	File      func(path string) (connector.Sink[T], error) // what -sink puts in its place; nil if it is custom
}

// sink is what the runtime does with a sink without knowing its record type.
type sink interface {
	saver
	head() *Node
	// configure applies the run's options, and returns the path that the sink will write, if any.
	configure(o *options, workers int) (string, error)
	open(ctx context.Context, w connector.Writing) error
	run(e *epoch)
	flush(ctx context.Context) error
	finish(ctx context.Context) error
	mark() error
	sync() error
	commit() error
	close() error
	watch(w *watchdog)

	// These are its part in the journal. stageAt reports whether it stages, and so takes that place in an entry.
	stageAt(index int) bool
	stage(encoded []byte) (mark []byte, err error)
	publish() (done bool, err error)
	syncPublished() error
	resumeAt(mark []byte)
	resumePublished()
}

// AddSink makes spec the destination of the records that reach n.
func AddSink[T any](n *Node, spec Sink[T]) {
	n.graph.sinks = append(n.graph.sinks, &typedSink[T]{Sink: spec, node: n, from: mainInputs[T](n)})
}

type typedSink[T any] struct {
	Sink[T]
	traits  connector.SinkTraits[T]
	node    *Node
	from    *union[T]
	writer  connector.Writer[T]
	gate    gate
	buffers [][]byte // one for each worker
	saved   []byte

	stager connector.Stager // nil unless its rows go through the journal
	index  int              // among the sinks whose rows do

	published bool // the journal says that what saved has staged was written

	writing, syncing activity
}

func (s *typedSink[T]) head() *Node { return s.node }

func (s *typedSink[T]) configure(o *options, workers int) (string, error) {
	s.buffers = make([][]byte, workers)
	if path, ok := o.sinks[s.node.Name]; ok {
		if s.File == nil {
			return "", usageError{s.node.blame(errCustom)}
		}
		file, err := s.File(path)
		if err != nil {
			return "", usageError{s.node.blame(err)}
		}
		s.Connector = file
	}
	var err error
	s.traits, err = s.Connector.Describe()
	return s.traits.Path, s.blame(err)
}

func (s *typedSink[T]) open(ctx context.Context, w connector.Writing) error {
	w.UID, w.Saved, w.Log = s.node.UID, s.saved, w.Log.With("sink", s.node.Name)
	w.Health, w.Published = s.node.health, s.published
	return s.call(func() error {
		writer, err := s.Connector.Open(ctx, w)
		if err == nil {
			s.writer = writer
			s.stager, _ = writer.(connector.Stager)
		}
		return err
	})
}

func (s *typedSink[T]) run(e *epoch) {
	in := s.from.gather(e)
	if s.stager != nil {
		s.runStaged(e, in)
		return
	}
	var encoded []byte
	n := len(in.Records)
	if n > 0 {
		var err error
		if encoded, n, err = s.writer.Encode(s.buffers[e.worker][:0], in.Records); err != nil {
			e.failIn(s.node, e.positions[in.Steps[n]], err)
		}
		s.buffers[e.worker] = encoded
	}
	s.gate.wait(e.number)
	defer e.leave(&s.gate)
	if e.abandoned() {
		return
	}
	if n > 0 {
		written := 0
		err := s.guard(func() (err error) {
			written, err = s.writer.Write(e.run.ctx, in.Records[:n], encoded)
			return err
		})
		if at := e.positions[in.Steps[min(written, n-1)]]; err != nil && len(encoded) == 0 {
			e.failIn(s.node, at, err)
		} else if err != nil {
			e.fail(at, s.node.blame(err)) // bytes fail by no fault of a record
		}
	}
	if e.arrival.flush {
		if err := s.flush(e.run.ctx); err != nil {
			e.fail(lastPosition, err)
		}
	}
}

// runStaged leaves the rows with the epoch, for the journal to put in order.
func (s *typedSink[T]) runStaged(e *epoch, in Batch[T]) {
	n, rows := &e.entry, len(in.Records)
	if n.published != nil {
		in = in.slice(min(max(n.published[s.index]-n.rows[s.index], 0), rows), rows)
	}
	n.rows[s.index] += rows
	if len(in.Records) == 0 {
		return
	}
	encoded, count, err := s.writer.Encode(n.output[s.index], in.Records)
	if err != nil {
		e.failIn(s.node, e.positions[in.Steps[count]], err)
	}
	n.output[s.index] = encoded
}

func (s *typedSink[T]) stageAt(index int) bool {
	s.index = index
	return s.stager != nil
}

func (s *typedSink[T]) stage(encoded []byte) (mark []byte, err error) {
	err = s.call(func() (err error) {
		mark, err = s.stager.Stage(encoded)
		return err
	})
	return mark, err
}

func (s *typedSink[T]) publish() (done bool, err error) {
	err = s.call(func() (err error) {
		done, err = s.stager.Publish()
		return err
	})
	return done, err
}

func (s *typedSink[T]) syncPublished() error { return s.call(s.stager.SyncPublished) }

func (s *typedSink[T]) resumeAt(mark []byte) { s.saved, s.published = mark, false }

func (s *typedSink[T]) resumePublished() { s.published = true }

func (s *typedSink[T]) watch(w *watchdog) {
	what := "the sink"
	if s.node.Name == rejectsNode {
		what = "the file of rejects"
	}
	w.watch(&s.writing, s.node, "a write to "+what, slowWrite)
	w.watch(&s.syncing, s.node, "a sync of "+what, slowCall)
}

func (s *typedSink[T]) guard(method func() error) error {
	return s.writing.do(func() error { return guard(method) })
}

func (s *typedSink[T]) call(method func() error) error { return s.blame(s.guard(method)) }

func (s *typedSink[T]) blame(err error) error {
	if err == nil {
		return nil
	}
	return s.node.blame(err)
}

func (s *typedSink[T]) flush(ctx context.Context) error {
	return s.call(func() error { return s.writer.Flush(ctx) })
}

// finish is the last flush.
func (s *typedSink[T]) finish(ctx context.Context) error {
	if w, ok := s.writer.(connector.Finisher); ok {
		return s.call(func() error { return w.Finish(ctx) })
	}
	return s.flush(ctx)
}

func (s *typedSink[T]) mark() error {
	return s.call(func() (err error) {
		s.saved, err = s.writer.Mark()
		return err
	})
}

func (s *typedSink[T]) sync() error {
	return s.blame(s.syncing.do(func() error { return guard(s.writer.Sync) }))
}

func (s *typedSink[T]) commit() error { return s.call(s.writer.Commit) }

func (s *typedSink[T]) close() error {
	if s.writer == nil {
		return nil
	}
	return s.call(s.writer.Close)
}

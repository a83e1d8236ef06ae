package input

import (
	"github.com/streamgen-dev/streamgen/runtime/internal/eventtime"
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A runner may read in one process and do the rest in others, which open the same sources.

// A Partition is what a runner may know of one.
type Partition struct {
	Source *flow.Node
	Name   string
	Waits  bool // it is a pipe or a device
}

// Partitions returns all that the sources have added, in order.
func (r *Reader) Partitions() (all []Partition) {
	for _, p := range r.registry.partitions() {
		all = append(all, Partition{p.source.Node, p.name, p.Waits})
	}
	return all
}

// HandOver takes the block from e, before Admit, if another process can decode it. It returns the
// block's source, or nil, and what that process must give to AdmitBlock.
func (r *Reader) HandOver(e *flow.Epoch) (source *flow.Node, ref []byte) {
	a := r.arrivals.Of(e)
	if a.block == nil {
		return nil, nil
	}
	if ref = a.block.ref(); ref == nil {
		return nil, nil
	}
	a.block = nil
	var w wire.Writer
	w.Int64(int64(a.partition.number()))
	w.Bytes(ref)
	return a.partition.source.Node, w.Buf
}

// AdmitBlock puts the records of a block that was handed over on their stream.
func (r *Reader) AdmitBlock(e *flow.Epoch, ref []byte) {
	in := wire.NewReader(ref)
	p := r.registry.at(uint64(in.Int64()))
	got := p.load(e.Context, in.View())
	if got.err != nil {
		e.Fail(order.Position{}, 0, p.source.Node.Blame(got.err))
		return
	}
	got.block.decode(e, p)
	got.block.admit(e, p)
	p.source.publish(e)
	r.failAtReject(e)
}

// AdmitRows puts on an output of the source what a flow.Queue's PutRows wrote, for as long as in has more.
func (s *Source) AdmitRows(e *flow.Epoch, output int, in *wire.Reader) {
	if output == 0 {
		s.admitRows(e, in)
	} else {
		admitRows(e, s.Rejects, in)
	}
}

func (s *typedSource[T]) admitRows(e *flow.Epoch, in *wire.Reader) { admitRows(e, s.records.out, in) }

func admitRows[T any](e *flow.Epoch, out *flow.Stream[T], in *wire.Reader) {
	if !in.More() {
		return // any that the stream has are those of a block, and have been published
	}
	for in.More() {
		out.GetRows(e, in, out.Batch(e))
	}
	out.Publish(e)
}

// Follow sets the clock of a process that does not read to that of an epoch, for ClockState to save.
func (r *Reader) Follow(e *flow.Epoch) {
	r.clock.Set(eventtime.Reading{Horizon: e.Horizon, Latest: e.Latest})
}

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

// AdmitRows puts on the source's stream what a flow.Queue's PutRows wrote, for as long as in has more.
func (s *Source) AdmitRows(e *flow.Epoch, in *wire.Reader) {
	for in.More() {
		s.getRows(e, in)
	}
	s.publish(e)
}

func (s *typedSource[T]) getRows(e *flow.Epoch, in *wire.Reader) {
	s.records.out.GetRows(e, in, s.records.out.Batch(e))
}

// Follow sets the clock of a process that does not read to that of an epoch, for ClockState to save.
func (r *Reader) Follow(e *flow.Epoch) {
	r.clock.Set(eventtime.Reading{Horizon: e.Horizon, Latest: e.Latest})
}

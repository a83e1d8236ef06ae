package runtime

import (
	"slices"
	"sync/atomic"

	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

// A Graph is one run's nodes and streams. Generated code builds it, in topological order.
type Graph struct {
	options *options
	nodes   []*Node
	streams []stream
	sources []source // in reading order
	chains  []chainStage
	sinks   []sink
}

// A Node is a source, an operator or a sink.
type Node struct {
	Name, Kind  string
	UID         string // the Name if empty
	Chain       int
	Parallelism int // 0 for the run's

	graph   *Graph
	inputs  []edge
	outputs []stream
	above   []*Node // every node from which records can reach this one
	ended   instant // when its last timer fired
	health  *health.Node
}

type edge struct {
	from      stream
	broadcast bool
}

// An Input is a stream of any record type.
type Input interface{ stream }

// Add declares a node that reads inputs.
func (g *Graph) Add(node Node, inputs ...Input) *Node {
	n := &node
	n.graph, n.health = g, new(health.Node)
	if n.UID == "" {
		n.UID = n.Name
	}
	if n.Parallelism == 0 {
		n.Parallelism = g.options.parallelism
	}
	for _, input := range inputs {
		n.read(input, false)
	}
	g.nodes = append(g.nodes, n)
	return n
}

// Broadcasts declares inputs that every subtask of n sees.
func (n *Node) Broadcasts(inputs ...Input) *Node {
	for _, input := range inputs {
		n.read(input, true)
	}
	return n
}

func (n *Node) read(from stream, broadcast bool) {
	n.inputs = append(n.inputs, edge{from, broadcast})
	producer := from.info().node
	for _, ancestor := range append(slices.Clone(producer.above), producer) {
		if !slices.Contains(n.above, ancestor) {
			n.above = append(n.above, ancestor)
		}
	}
}

// A Stream is an output of a node.
type Stream[T any] struct {
	streamInfo
	batches []Batch[T] // one for each worker
}

type streamInfo struct {
	node    *Node
	side    string
	records atomic.Int64
}

// stream is what the runtime does with a Stream without knowing its record type.
type stream interface {
	info() *streamInfo
	allocate(workers int)
	reset(e *epoch)
	steps(e *epoch) []int32
	move(e *epoch, start int, to []int32)
	setAside(e *epoch, start int, retag func(int32) (int32, bool)) (putBack func())
	dropBefore(e *epoch, cut instant)
}

// NewStream declares the main output of n.
func NewStream[T any](n *Node) *Stream[T] { return NewSideStream[T](n, "") }

// NewSideStream declares a side output of n.
func NewSideStream[T any](n *Node, name string) *Stream[T] {
	s := &Stream[T]{streamInfo: streamInfo{node: n, side: name}}
	n.outputs = append(n.outputs, s)
	n.graph.streams = append(n.graph.streams, s)
	return s
}

// Node returns the node that writes s.
func (s *streamInfo) Node() *Node { return s.node }

func (s *streamInfo) info() *streamInfo { return s }

// scratch returns a stream that belongs to no node's outputs.
func scratch[T any](n *Node) *Stream[T] {
	s := &Stream[T]{streamInfo: streamInfo{node: n}}
	n.graph.streams = append(n.graph.streams, s)
	return s
}

// mainInputs returns the streams of n's from, which generated code has declared with type T.
func mainInputs[T any](n *Node) *union[T] {
	var streams []*Stream[T]
	for _, input := range n.inputs {
		if !input.broadcast {
			streams = append(streams, input.from.(*Stream[T]))
		}
	}
	return newUnion(n, streams)
}

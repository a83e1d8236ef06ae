package schema

import (
	"cmp"
	"slices"
)

// ParallelismOf returns the node's own parallelism or else the pipeline's. 0 means the CPUs at run time.
func (p *Pipeline) ParallelismOf(n *Node) int { return cmp.Or(n.Parallelism, p.Parallelism) }

// Main returns the main input. A source has none, and gives nil.
func (n *Node) Main() *Input {
	if len(n.Inputs) == 0 {
		return nil
	}
	return n.Inputs[0]
}

// Key returns what the node is keyed by, or nil.
func (n *Node) Key() *Key {
	if n.Main() == nil {
		return nil
	}
	return n.Main().Key
}

// InputsOf returns the inputs that have one of roles.
func (n *Node) InputsOf(roles ...Role) []*Input {
	return slices.DeleteFunc(slices.Clone(n.Inputs), func(in *Input) bool { return !slices.Contains(roles, in.Role) })
}

// Streams returns every stream that inputs read.
func Streams(inputs []*Input) []*Stream {
	var streams []*Stream
	for _, in := range inputs {
		streams = append(streams, in.From...)
	}
	return streams
}

// Record returns the type of the input's records.
func (in *Input) Record() *Record { return in.From[0].Record }

// IsStruct reports whether the key is a generated record.
func (k *Key) IsStruct() bool { return k.Type.Record != nil }

// Name returns what a "from" calls the stream: node, or node.side_output.
func (s *Stream) Name() string {
	if s.Side != nil {
		return s.Node.Name + "." + s.Side.Name
	}
	return s.Node.Name
}

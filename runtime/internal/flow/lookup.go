package flow

import "slices"

// A Lookup is the table that an Inlet fills.
type Lookup struct {
	Name  string
	Node  *Node
	Inlet *Inlet
	// Refill sets the table's rows aside, and has it take those of from, an inlet of n in another
	// graph of the same pipeline. The table's chain has been started, and is not running.
	Refill func(n *Node, from *Inlet) Refill
}

// A Refill fills a table anew.
type Refill interface {
	// Put takes the first rows that are ready at the inlet.
	Put(e *Epoch, rows int)
	// Missing returns how many keys that were set aside no row has put back or deleted, and one of them.
	Missing() (keys int, example string)
}

// Lookups returns those of all nodes.
func (g *Graph) Lookups() (all []*Lookup) {
	for _, n := range g.Nodes {
		for _, in := range n.Inputs {
			if in.Lookup != nil {
				all = append(all, in.Lookup)
			}
		}
	}
	return all
}

// Upstream returns the nodes from which records can reach the table, in topological order.
func (l *Lookup) Upstream() []*Node {
	return slices.DeleteFunc(slices.Clone(l.Node.Graph.Nodes), func(n *Node) bool { return !n.Feeds(l.Inlet) })
}

// Sources returns the sources among Upstream, in reading order.
func (l *Lookup) Sources() []*Node {
	return slices.DeleteFunc(slices.Clone(l.Node.Graph.Sources), func(n *Node) bool { return !n.Feeds(l.Inlet) })
}

// IsFedBy reports whether the records of a stream can reach the table.
func (l *Lookup) IsFedBy(s AnyStream) bool {
	reads := func(in *Inlet) bool { return slices.Contains(in.From, s) }
	return reads(l.Inlet) || slices.ContainsFunc(l.Upstream(), func(n *Node) bool { return slices.ContainsFunc(n.Inputs, reads) })
}

// IsFunction reports whether n is a plain function of each record, which may be called again.
func (n *Node) IsFunction() bool {
	return n.Kind == KindFilter || n.Kind == KindMap || n.Kind == KindFlatMap
}

// Fills returns the lookups that the records of a source reach through nothing but functions.
func (n *Node) Fills() []*Lookup {
	return slices.DeleteFunc(n.Graph.Lookups(), func(l *Lookup) bool { return !n.passesTo(l.Inlet) })
}

func (n *Node) passesTo(in *Inlet) bool {
	return slices.ContainsFunc(in.From, func(s AnyStream) bool {
		from := s.Node()
		return s == n.Outputs[0] || from.IsFunction() && n.Reaches(from) && n.passesTo(from.Inputs[0])
	})
}

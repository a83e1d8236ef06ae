package engine

import (
	"iter"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

// lookupReads is what one subtask has counted of a lookup since it last added that to the chain's counts.
type lookupReads struct {
	all, misses int64
	_           [48]byte // keeps it off the cache line of another subtask's
}

// CountRead counts a read of the lookup that is the chain's broadcast input of that number.
func (s *Subtask) CountRead(input int, found bool) {
	reads := &s.counting[input]
	reads.all++
	if !found {
		reads.misses++
	}
}

// flushReads keeps atomic operations off the path of a record.
func (c *chain[K]) flushReads(s *Subtask) {
	for i := range s.reads {
		if reads := &s.reads[i]; reads.all > 0 {
			counts := &c.Broadcasts[i].base().counts
			counts.Reads.Add(reads.all)
			counts.Misses.Add(reads.misses)
			reads.all, reads.misses = 0, 0
		}
	}
}

// countIn runs code with its reads of lookups counted in reads.
func (s *Subtask) countIn(reads []lookupReads, code func()) {
	before := s.counting
	s.counting = reads
	defer func() { s.counting = before }()
	code()
}

// uncounted runs code that every subtask repeats, so that the counts do not depend on their number.
func (s *Subtask) uncounted(code func()) { s.countIn(s.ignoredReads, code) }

// Lookups implements flow.Chain.
func (c *chain[K]) Lookups() iter.Seq2[string, *flow.LookupCounts] {
	return func(yield func(string, *flow.LookupCounts) bool) {
		for _, b := range c.Broadcasts {
			if b := b.base(); b.lookup != "" && !yield(b.lookup, &b.counts) {
				return
			}
		}
	}
}

// Report implements flow.Chain.
func (c *chain[K]) Report(n *status.Node) {
	n.Entries = c.entries.Load()
	for name, counts := range c.Lookups() {
		misses := counts.Misses.Load() // first, so that there are never more than reads
		n.Lookups = append(n.Lookups, status.Lookup{Name: name, Reads: counts.Reads.Load(), Misses: misses, Replaced: counts.Replaced.Load()})
	}
}

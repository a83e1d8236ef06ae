package runtime

import "container/heap"

// A lineup finds the partition that is furthest behind, in logarithmic time. Positions only move
// forward, so one that has moved is put right only when it comes to the front.
type lineup struct {
	// positionOf reports false for a partition that has left. It may join again.
	positionOf func(*partition) (position, bool)
	entries    minHeap[lineupEntry]
	listed     map[*partition]bool
}

type lineupEntry struct {
	at        position
	partition *partition
}

func (a lineupEntry) Precedes(b lineupEntry) bool { return a.at.before(b.at) }

func (l *lineup) join(p *partition) {
	at, member := l.positionOf(p)
	if !member || l.listed[p] {
		return
	}
	if l.listed == nil {
		l.listed = map[*partition]bool{}
	}
	l.listed[p] = true
	heap.Push(&l.entries, lineupEntry{at, p})
}

// first returns no partition if the lineup is empty.
func (l *lineup) first() (*partition, position) {
	for len(l.entries) > 0 {
		front := &l.entries[0]
		switch at, member := l.positionOf(front.partition); {
		case !member:
			delete(l.listed, front.partition)
			heap.Pop(&l.entries)
		case at != front.at:
			front.at = at
			heap.Fix(&l.entries, 0)
		default:
			return front.partition, at
		}
	}
	return nil, lastPosition
}

// A minHeap is for container/heap. Its least item is read at index 0, before it is popped.
type minHeap[T interface{ Precedes(T) bool }] []T

func (h minHeap[T]) Len() int           { return len(h) }
func (h minHeap[T]) Less(i, j int) bool { return h[i].Precedes(h[j]) }
func (h minHeap[T]) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *minHeap[T]) Push(item any)     { *h = append(*h, item.(T)) }

func (h *minHeap[T]) Pop() any {
	last := len(*h) - 1
	clear((*h)[last:])
	*h = (*h)[:last]
	return nil
}

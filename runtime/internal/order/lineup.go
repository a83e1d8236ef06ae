package order

import "container/heap"

// A Lineup finds the member that is furthest behind, in logarithmic time. Positions only move
// forward, so one that has moved is put right only when it comes to the front.
type Lineup[T comparable] struct {
	// PositionOf reports false for a member that has left. It may join again.
	PositionOf func(T) (Position, bool)

	entries Heap[lineupEntry[T]]
	listed  map[T]bool
}

type lineupEntry[T any] struct {
	at     Position
	member T
}

func (a lineupEntry[T]) Precedes(b lineupEntry[T]) bool { return a.at.Before(b.at) }

// Join lists member, if PositionOf accepts it.
func (l *Lineup[T]) Join(member T) {
	at, belongs := l.PositionOf(member)
	if !belongs || l.listed[member] {
		return
	}
	if l.listed == nil {
		l.listed = map[T]bool{}
	}
	l.listed[member] = true
	heap.Push(&l.entries, lineupEntry[T]{at, member})
}

// First returns the zero T if the lineup is empty.
func (l *Lineup[T]) First() (member T, at Position) {
	for len(l.entries) > 0 {
		front := &l.entries[0]
		switch at, belongs := l.PositionOf(front.member); {
		case !belongs:
			delete(l.listed, front.member)
			heap.Pop(&l.entries)
		case at != front.at:
			front.at = at
			heap.Fix(&l.entries, 0)
		default:
			return front.member, at
		}
	}
	return member, Last
}

// A Heap is for container/heap. Its least item is read at index 0, before it is popped.
type Heap[T interface{ Precedes(T) bool }] []T

func (h Heap[T]) Len() int           { return len(h) }
func (h Heap[T]) Less(i, j int) bool { return h[i].Precedes(h[j]) }
func (h Heap[T]) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }

// Push implements heap.Interface.
func (h *Heap[T]) Push(item any) { *h = append(*h, item.(T)) }

// Pop implements heap.Interface.
func (h *Heap[T]) Pop() any {
	last := len(*h) - 1
	clear((*h)[last:])
	*h = (*h)[:last]
	return nil
}

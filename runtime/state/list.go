package state

import "slices"

// A List is list state. No write disturbs a loop over All that is under way.
type List[V any] struct {
	Items[V]
	dropped int // items that the array still holds in front of the list
}

// Append adds an item at the end.
func (l *List[V]) Append(item V) { l.items = append(l.items, item) }

// Replace makes items, which the list then owns, its whole content.
func (l *List[V]) Replace(items []V) { *l = List[V]{Items: Items[V]{items}} }

// DropFirst removes the first n items, or all if there are fewer.
func (l *List[V]) DropFirst(n int) {
	n = min(max(n, 0), len(l.items))
	l.items, l.dropped = l.items[n:], l.dropped+n
	if len(l.items) == 0 {
		l.Clear()
	} else if l.dropped > len(l.items)+8 {
		l.Replace(slices.Clone(l.items))
	}
}

// Edit returns the items for the caller to change in place.
func (l *List[V]) Edit() []V { return l.items }

// Clear removes every item.
func (l *List[V]) Clear() { *l = List[V]{} }

// Empty reports whether the list has no item.
func (l *List[V]) Empty() bool { return len(l.items) == 0 }

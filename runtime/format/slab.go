package format

import "unsafe"

// A Slab is where the lists of one block get their items, so that they are not allocated one by one.
// Memory that it has given out is never used again, so records may keep it. The zero Slab is ready.
type Slab[T any] struct {
	free  []T
	chunk int // items in the last allocation
}

// A list keeps its whole chunk alive, so chunks start small and stop growing here.
const maxChunkBytes = 16 << 10

// Take returns n items for the caller to set.
func (s *Slab[T]) Take(n int) []T {
	if n > len(s.free) {
		s.grow(n)
	}
	return s.Close(s.free[:n])
}

// Open starts a list whose length is not yet known. Only one is open at a time.
func (s *Slab[T]) Open() []T { return s.free[:0] }

// Extend adds to the open list an item for the caller to set.
func (s *Slab[T]) Extend(items []T) []T {
	if len(items) == cap(items) {
		items = s.move(items)
	}
	return items[:len(items)+1]
}

// Close ends the open list.
func (s *Slab[T]) Close(items []T) []T {
	s.free = s.free[len(items):]
	return items[:len(items):len(items)]
}

//go:noinline
func (s *Slab[T]) move(items []T) []T {
	s.grow(2*len(items) + 1)
	return s.free[:copy(s.free, items)]
}

func (s *Slab[T]) grow(n int) {
	var item T
	s.chunk = min(max(8*s.chunk, 4), maxChunkBytes/int(max(unsafe.Sizeof(item), 1)))
	s.free = make([]T, max(n, s.chunk))
}

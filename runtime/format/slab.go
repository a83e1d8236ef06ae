package format

import "unsafe"

// A Slab is where the lists of one block get their items, so that they are not allocated one by one.
// Memory that it has given out is never used again, so records may keep it. The zero Slab is ready.
type Slab[T any] struct {
	free  []T
	chunk int // items in the last allocation
}

// A list keeps its whole chunk alive, so chunks start small and stop growing here.
const maxChunkBytes = 32 << 10

// Take returns n zero items.
func (s *Slab[T]) Take(n int) []T {
	if n > len(s.free) {
		s.grow(n)
	}
	items := s.free[:n:n]
	s.free = s.free[n:]
	return items
}

func (s *Slab[T]) grow(n int) {
	var item T
	s.chunk = min(max(4*s.chunk, 16), maxChunkBytes/int(max(unsafe.Sizeof(item), 1)))
	s.free = make([]T, max(n, s.chunk))
}

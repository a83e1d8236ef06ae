package order

import (
	"math/bits"
	"slices"
)

// A Sorter is a stable merge sort that reuses its memory. What the runtime sorts is nearly always
// a few sorted runs laid end to end, which it merges in one pass for each doubling.
type Sorter struct {
	order, spare []int32
	runs         []int
}

// Sort returns the numbers below n in the order that less gives. They are valid until the next sort.
func (s *Sorter) Sort(n int, less func(a, b int32) bool) []int32 {
	s.order = Resize(s.order, n)
	s.runs = append(s.runs[:0], 0)
	for i := range int32(n) {
		s.order[i] = i
		if i > 0 && less(i, i-1) {
			s.runs = append(s.runs, int(i))
		}
	}
	s.runs = append(s.runs, n)
	for len(s.runs) > 2 {
		merged := s.runs[:0]
		for i := 0; i < len(s.runs)-1; i += 2 {
			if i+2 < len(s.runs) {
				s.merge(s.order[s.runs[i]:s.runs[i+2]], s.runs[i+1]-s.runs[i], less)
			}
			merged = append(merged, s.runs[i])
		}
		merged = append(merged, n)
		s.runs = merged
	}
	return s.order
}

// merge merges order[:mid] and order[mid:], touching only the stretch in which they overlap.
func (s *Sorter) merge(order []int32, mid int, less func(a, b int32) bool) {
	out := mid
	for out > 0 && less(order[mid], order[out-1]) {
		out--
	}
	s.spare = append(s.spare[:0], order[out:mid]...)
	right := mid
	for _, left := range s.spare {
		for right < len(order) && less(order[right], left) {
			order[out] = order[right]
			out, right = out+1, right+1
		}
		order[out] = left
		out++
	}
}

// ByTime returns the numbers of the positions that are not zero, stably sorted by time alone.
// Out-of-order input has no long runs to merge, so this is a radix sort.
func (s *Sorter) ByTime(positions []Position) []int32 {
	s.order = s.order[:0]
	first, last, sorted := Never, BeforeTime, true
	for i, p := range positions {
		if p != (Position{}) {
			s.order = append(s.order, int32(i))
			sorted = sorted && last <= p.Time
			first, last = min(first, p.Time), max(last, p.Time)
		}
	}
	if sorted {
		return s.order
	}
	var varying Instant
	for _, i := range s.order {
		varying |= positions[i].Time - first
	}
	const digitBits, digits = 10, 1 << 10
	s.spare = Resize(s.spare, len(s.order))
	for shift := bits.TrailingZeros64(uint64(varying)); shift < bits.Len64(uint64(varying)); shift += digitBits {
		var next [digits]int32
		for _, i := range s.order {
			next[(positions[i].Time-first)>>shift%digits]++
		}
		StartsOf(next[:])
		for _, i := range s.order {
			place := &next[(positions[i].Time-first)>>shift%digits]
			s.spare[*place] = i
			*place++
		}
		s.order, s.spare = s.spare, s.order
	}
	return s.order
}

// StartsOf turns the sizes of groups that lie end to end into their starts.
func StartsOf(sizes []int32) {
	next := int32(0)
	for i, size := range sizes {
		sizes[i], next = next, next+size
	}
}

// Resize returns a slice of length n, with unspecified content, in the memory of s if that fits.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Reuse empties s, and lets go of the memory that a rare, huge epoch made it take.
func Reuse[T any](s []T) []T {
	if cap(s) > 1<<17 {
		return nil
	}
	return s[:0]
}

// Package slab hands out many small objects of one lifetime from few allocations.
package slab

import "slices"

// Slab is ready when zero. What it has handed out lives as long as the slab does.
type Slab[T any] struct {
	chunks [][]T
	begun  int // how many chunks items have come from
	free   []T // the rest of the last of those
	taken  int
}

// New returns a zero item.
func (s *Slab[T]) New() *T {
	if len(s.free) == 0 {
		if s.begun == len(s.chunks) {
			// At most a fifth is wasted, and the allocator keeps its quick path for small objects.
			chunk := slices.Grow([]T(nil), max(min(s.taken/4, 120), 8)) // as many as its size class holds
			s.chunks = append(s.chunks, chunk[:cap(chunk)])
		}
		s.free = s.chunks[s.begun]
		s.begun++
	}
	item := &s.free[0]
	s.free, s.taken = s.free[1:], s.taken+1
	return item
}

// Reset takes back all items, to hand them out again.
func (s *Slab[T]) Reset() {
	for _, chunk := range s.chunks[:s.begun] {
		clear(chunk)
	}
	*s = Slab[T]{chunks: s.chunks}
}

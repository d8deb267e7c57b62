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

// Take returns n zero items, which cannot grow into others.
func (s *Slab[T]) Take(n int) []T {
	for n > len(s.free) {
		if s.begun == len(s.chunks) {
			// At most a fifth is wasted, and the allocator keeps its quick path for small objects.
			chunk := slices.Grow([]T(nil), max(n, min(s.taken/4, 120), 8)) // as many as the allocator's size class holds
			s.chunks = append(s.chunks, chunk[:cap(chunk)])
		}
		s.free = s.chunks[s.begun]
		s.begun++
	}
	items := s.free[:n:n]
	s.free, s.taken = s.free[n:], s.taken+n
	return items
}

// New returns one zero item.
func (s *Slab[T]) New() *T { return &s.Take(1)[0] }

// Reset takes back all items, to hand them out again.
func (s *Slab[T]) Reset() {
	for _, chunk := range s.chunks[:s.begun] {
		clear(chunk)
	}
	*s = Slab[T]{chunks: s.chunks}
}

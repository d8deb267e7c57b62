// Package slab hands out many small objects of one lifetime from few allocations.
package slab

// Slab is ready when zero. What it has handed out lives as long as any of its neighbours.
type Slab[T any] struct {
	free  []T
	taken int
}

// Take returns n zero items, which cannot grow into others.
func (s *Slab[T]) Take(n int) []T {
	if n > len(s.free) {
		// At most a fifth is wasted, and the allocator keeps its quick path for small objects.
		s.free = make([]T, max(n, min(s.taken/4, 120), 8))
	}
	items := s.free[:n:n]
	s.free, s.taken = s.free[n:], s.taken+n
	return items
}

// New returns one zero item.
func (s *Slab[T]) New() *T { return &s.Take(1)[0] }

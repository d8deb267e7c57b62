package slab

import "slices"

// List is a place in some [Lists], in half the room of a slice. The zero List is empty.
type List struct{ start, length, room int32 }

// Len returns the number of items.
func (l List) Len() int { return int(l.length) }

// Pop drops the last item.
func (l *List) Pop() { l.length-- }

// Lists holds many short lists in one array. It is ready when zero.
type Lists[T any] struct{ items []T }

// Of returns the items of a list. They may move when any list is made or grows.
func (s *Lists[T]) Of(l List) []T {
	end := l.start + l.length
	return s.items[l.start:end:end]
}

// New returns a list of n zero items.
func (s *Lists[T]) New(n int) List {
	start := len(s.items)
	s.items = append(s.items, make([]T, n)...)
	return List{int32(start), int32(n), int32(n)}
}

// Append adds an item to a list.
func (s *Lists[T]) Append(l *List, item T) {
	if l.length == l.room {
		larger := s.New(max(2*l.Len(), 1))
		copy(s.Of(larger), s.Of(*l))
		l.start, l.room = larger.start, larger.room
	}
	s.items[l.start+l.length] = item
	l.length++
}

// Reserve makes room for so many more items.
func (s *Lists[T]) Reserve(n int) { s.items = slices.Grow(s.items, n) }

// Trim gives up the room that no list has.
func (s *Lists[T]) Trim() { s.items = slices.Clone(s.items) }

// Reset takes back all lists.
func (s *Lists[T]) Reset() {
	clear(s.items)
	s.items = s.items[:0]
}

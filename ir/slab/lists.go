package slab

import (
	"iter"
	"math/bits"
	"slices"
)

// List is a place in some [Lists], in a third of the room of a slice. The zero List is empty.
type List struct {
	start uint32
	// size has the length above sizeShift. Below is 0 for a list that has never grown, or else
	// the number of bits of its room, which is a power of two.
	size uint32
}

const sizeShift = 5

// Len returns the number of items.
func (l List) Len() int { return int(l.size >> sizeShift) }

// Pop drops the last item.
func (l *List) Pop() { l.size -= 1 << sizeShift }

func (l List) room() int { return max(l.Len(), 1<<(l.size%(1<<sizeShift))/2) }

// Lists holds many short lists in one array. It is ready when zero.
type Lists[T any] struct{ items []T }

// Of returns the items of a list. They may move when any list is made or grows.
func (s *Lists[T]) Of(l List) []T {
	end := int(l.start) + l.Len()
	return s.items[l.start:end:end]
}

// New returns a list of n zero items.
func (s *Lists[T]) New(n int) List {
	start := len(s.items)
	s.items = append(s.items, make([]T, n)...)
	return List{uint32(start), uint32(n) << sizeShift}
}

// Append adds an item to a list.
func (s *Lists[T]) Append(l *List, item T) {
	if n := l.Len(); n == l.room() {
		width := bits.Len(uint(n))
		larger := s.New(1 << width)
		copy(s.Of(larger), s.Of(*l))
		*l = List{larger.start, uint32(n<<sizeShift + width + 1)}
	}
	s.items[int(l.start)+l.Len()] = item
	l.size += 1 << sizeShift
}

// Reserve makes room for so many more items.
func (s *Lists[T]) Reserve(n int) { s.items = slices.Grow(s.items, n) }

// Trim gives up the room for further lists.
func (s *Lists[T]) Trim() { s.items = slices.Clone(s.items) }

// Compact is Trim, and gives up the room that lists have outgrown too. It must be given all lists.
func (s *Lists[T]) Compact(lists iter.Seq[*List]) {
	total := 0
	for l := range lists {
		total += l.room()
	}
	items := make([]T, 0, total)
	for l := range lists {
		start := uint32(len(items))
		items, l.start = append(items, s.items[l.start:][:l.room()]...), start
	}
	s.items = items
}

// Reset takes back all lists.
func (s *Lists[T]) Reset() {
	clear(s.items)
	s.items = s.items[:0]
}

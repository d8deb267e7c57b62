package slab

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestItemsAreZeroAndApart(t *testing.T) {
	var s Slab[int]
	for _, count := range []int{300, 7, 2000} {
		var items []*int
		for n := range count {
			items = append(items, s.New())
			*items[n] += n
		}
		for n, item := range items {
			if *item != n {
				t.Fatalf("item %d of %d is %d", n, count, *item)
			}
		}
		s.Reset()
	}
}

func TestListsBehaveAsSlices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s Lists[int]
		lists, want, next := []*List{{}}, map[*List][]int{}, 0
		pick := func(t *rapid.T) *List { return rapid.SampledFrom(lists).Draw(t, "list") }
		t.Repeat(map[string]func(*rapid.T){
			"new": func(t *rapid.T) {
				l := new(s.New(rapid.IntRange(0, 5).Draw(t, "length")))
				lists, want[l] = append(lists, l), make([]int, l.Len())
			},
			"append": func(t *rapid.T) {
				l := pick(t)
				for range rapid.IntRange(1, 9).Draw(t, "count") {
					next++
					s.Append(l, next)
					want[l] = append(want[l], next)
				}
			},
			"pop": func(t *rapid.T) {
				if l := pick(t); l.Len() > 0 {
					l.Pop()
					want[l] = want[l][:len(want[l])-1]
				}
			},
			"trim":    func(*rapid.T) { s.Trim() },
			"compact": func(*rapid.T) { s.Compact(maps.Keys(want)) },
			"": func(t *rapid.T) {
				for l, items := range want {
					if !slices.Equal(s.Of(*l), items) {
						t.Fatalf("got %v, want %v", s.Of(*l), items)
					}
				}
			},
		})
	})
}

// Stepping to and fro appends and pops without end.
func TestAListKeepsItsRoom(t *testing.T) {
	var s Lists[int]
	l := s.New(3)
	for range 100 {
		s.Append(&l, 1)
		s.Append(&l, 2)
		l.Pop()
		l.Pop()
		s.Compact(slices.Values([]*List{&l}))
		if len(s.items) != 8 {
			t.Fatalf("a list of at most 5 takes %d", len(s.items))
		}
	}
}

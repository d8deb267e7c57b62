package slab

import "testing"

func TestItemsAreZeroAndApart(t *testing.T) {
	var s Slab[int]
	var all [][]int
	for n := range 300 {
		all = append(all, s.Take(n))
	}
	for n, items := range all {
		for i := range items {
			items[i] += n
		}
		_ = append(items, -1)
	}
	for n, items := range all {
		if len(items) != n || n > 0 && (items[0] != n || items[n-1] != n) {
			t.Fatalf("the %d items are %v", n, items)
		}
	}
}

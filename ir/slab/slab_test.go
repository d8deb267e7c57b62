package slab

import "testing"

func TestItemsAreZeroAndApart(t *testing.T) {
	var s Slab[int]
	for _, step := range []int{1, 7, 2} {
		all := map[int][]int{}
		for n := 1; n < 300; n += step {
			all[n] = s.Take(n)
		}
		for n, items := range all {
			for i := range items {
				items[i] += n
			}
			_ = append(items, -1)
		}
		for n, items := range all {
			if len(items) != n || items[0] != n || items[n-1] != n {
				t.Fatalf("the %d items are %v", n, items)
			}
		}
		s.Reset()
	}
}

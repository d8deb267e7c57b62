// Package align lines up two sequences of keys.
//
// It is patience diff: equal ends are paired, then the keys that each side has once,
// as far as their order agrees, and then the same again between those anchors.
// Only a stretch without such keys goes to a search of bounded depth, so the
// whole takes near-linear time.
package align

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Pair is an index into each of two sequences.
type Pair struct{ A, B int }

// maxDepth bounds how often a stretch is split.
const maxDepth = 48

// Common returns the pairs of a long common subsequence, in order.
func Common[K comparable](a, b []K) []Pair {
	ids := map[K]rune{}
	number := func(keys []K) []rune {
		numbers := make([]rune, len(keys))
		for i, key := range keys {
			if ids[key] == 0 {
				ids[key] = rune(len(ids) + 1)
			}
			numbers[i] = ids[key]
		}
		return numbers
	}
	s := search{a: number(a), b: number(b)}
	s.between(Pair{}, Pair{len(a), len(b)}, 0)
	return s.pairs
}

type search struct {
	a, b  []rune
	pairs []Pair
}

// between appends the pairs from one place up to, but without, another.
func (s *search) between(from, to Pair, depth int) {
	for ; from.A < to.A && from.B < to.B && s.a[from.A] == s.b[from.B]; from.A, from.B = from.A+1, from.B+1 {
		s.pairs = append(s.pairs, from)
	}
	end := to
	for from.A < to.A && from.B < to.B && s.a[to.A-1] == s.b[to.B-1] {
		to.A, to.B = to.A-1, to.B-1
	}
	if a, b := s.a[from.A:to.A], s.b[from.B:to.B]; len(a) > 0 && len(b) > 0 && depth < maxDepth {
		anchors := InOrder(Unique(a, b))
		if len(anchors) == 0 {
			anchors = bounded(a, b)
		}
		base := from
		for _, p := range anchors {
			p = Pair{base.A + p.A, base.B + p.B}
			s.between(from, p, depth+1)
			s.pairs, from = append(s.pairs, p), Pair{p.A + 1, p.B + 1}
		}
		if len(anchors) > 0 {
			s.between(from, to, depth+1)
		}
	}
	for ; to.A < end.A; to.A, to.B = to.A+1, to.B+1 {
		s.pairs = append(s.pairs, to)
	}
}

// bounded returns what a search of limited depth finds to be common.
func bounded(a, b []rune) (pairs []Pair) {
	var at Pair
	for _, d := range append(lcs.DiffRunes(a, b), lcs.Diff{Start: len(a)}) {
		for ; at.A < d.Start; at.A, at.B = at.A+1, at.B+1 {
			pairs = append(pairs, at)
		}
		at = Pair{d.End, d.ReplEnd}
	}
	return pairs
}

// Unique pairs the keys that each side has exactly once, in the order of b.
func Unique[K comparable](a, b []K) (pairs []Pair) {
	type tally struct{ inA, inB, at int }
	tallies := make(map[K]tally, len(a))
	for i, key := range a {
		tallies[key] = tally{inA: tallies[key].inA + 1, at: i}
	}
	for _, key := range b {
		if t, ok := tallies[key]; ok {
			t.inB++
			tallies[key] = t
		}
	}
	for j, key := range b {
		if t := tallies[key]; t.inA == 1 && t.inB == 1 {
			pairs = append(pairs, Pair{t.at, j})
		}
	}
	return pairs
}

// InOrder returns a longest run of the pairs, which are in the order of B, in which A rises too.
func InOrder(pairs []Pair) []Pair {
	var tails []int // for each length, the pair that ends the best run of that length
	before := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(tails), func(k int) bool { return pairs[tails[k]].A >= p.A })
		before[i] = -1
		if length > 0 {
			before[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	if len(tails) == 0 {
		return nil
	}
	run := make([]Pair, 0, len(tails))
	for i := tails[len(tails)-1]; i >= 0; i = before[i] {
		run = append(run, pairs[i])
	}
	slices.Reverse(run)
	return run
}

package graph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func build(succs ...[]int) *Lists {
	g := New(len(succs))
	for from, list := range succs {
		for _, to := range list {
			g.AddEdge(from, to)
		}
	}
	return g
}

func randomGraphs(check func(g Graph)) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		g := New(1 + random.IntN(12))
		for n := range g.Len() {
			for range random.IntN(3) + random.IntN(2) {
				g.AddEdge(n, random.IntN(g.Len()))
			}
		}
		check(g)
	}
}

// reaches reports whether a path leads from one node to another without passing avoid.
func reaches(g Graph, from, to, avoid int) bool {
	seen := map[int]bool{avoid: true}
	for work := []int{from}; len(work) > 0; work = work[1:] {
		if n := work[0]; !seen[n] {
			seen[n] = true
			if n == to {
				return true
			}
			work = append(work, g.Succs(n)...)
		}
	}
	return false
}

func TestDominatorsMatchTheDefinition(t *testing.T) {
	randomGraphs(func(g Graph) {
		dom := Dominators(g)
		for a := range g.Len() {
			for b := range g.Len() {
				if want := !reaches(g, 0, b, a); dom.Dominates(a, b) != want {
					t.Fatalf("%v: Dominates(%d, %d) should be %v", g, a, b, want)
				}
				if !dom.Reachable(a) || !dom.Reachable(b) {
					continue
				}
				common := a
				for !dom.Dominates(common, b) {
					common = dom.Parent(common)
				}
				if got := dom.CommonAncestor(a, b); got != common {
					t.Fatalf("%v: CommonAncestor(%d, %d) = %d, want %d", g, a, b, got, common)
				}
				want := (a == b || !dom.Dominates(a, b)) &&
					slices.ContainsFunc(g.Preds(b), func(p int) bool { return dom.Reachable(p) && dom.Dominates(a, p) })
				if slices.Contains(dom.Frontier(a), b) != want {
					t.Fatalf("%v: Frontier(%d) = %v is wrong about %d", g, a, dom.Frontier(a), b)
				}
			}
		}
	})
}

func TestComponentsMatchTheDefinition(t *testing.T) {
	randomGraphs(func(g Graph) {
		place := map[int]int{}
		for i, component := range Components(g) {
			for _, n := range component {
				place[n] = i
			}
		}
		if len(place) != len(ReversePostorder(g)) {
			t.Fatalf("%v: components hold %v", g, place)
		}
		for a, i := range place {
			for b, j := range place {
				if forth := reaches(g, a, b, None); forth && i > j || (i == j) != (forth && reaches(g, b, a, None)) {
					t.Fatalf("%v: %d is in component %d and %d in %d", g, a, i, b, j)
				}
			}
		}
	})
}

func TestLoopsMatchTheDefinition(t *testing.T) {
	randomGraphs(func(g Graph) {
		dom := Dominators(g)
		natural, cycles := Loops(g, dom), Cycles(g)
		if natural.Irreducible != cycles.Irreducible {
			t.Fatalf("%v: the forests disagree on reducibility", g)
		}
		for _, loop := range natural.Loops {
			for _, n := range dom.Preorder() {
				want := n == loop.Header || slices.ContainsFunc(g.Preds(loop.Header), func(latch int) bool {
					return dom.Reachable(latch) && dom.Dominates(loop.Header, latch) && reaches(g, n, latch, loop.Header)
				})
				if loop.Contains(n) != want || slices.Contains(loop.Nodes, n) != want {
					t.Fatalf("%v: loop %v is wrong about %d", g, loop.Nodes, n)
				}
			}
		}
		for i, n := range cycles.Order() {
			for _, succ := range g.Succs(n) {
				loop := cycles.Innermost(succ)
				if slices.Index(cycles.Order(), succ) <= i && (loop == nil || loop.Header != succ || !loop.Contains(n)) {
					t.Fatalf("%v: the edge from %d to %d leads back in %v", g, n, succ, cycles.Order())
				}
			}
		}
	})
}

func TestPostDominators(t *testing.T) {
	for name, c := range map[string]struct {
		g       Graph
		parents []int
	}{
		"diamond":           {build([]int{1, 2}, []int{3}, []int{3}, nil), []int{3, 3, 3, None}},
		"two exits":         {build([]int{1, 2}, nil, nil), []int{None, None, None}},
		"infinite loop":     {build([]int{1}, []int{2}, []int{1}), []int{1, 2, None}},
		"loop beside exit":  {build([]int{1, 2}, []int{1}, nil), []int{None, None, None}},
		"loop leads to one": {build([]int{1, 2}, []int{2}, []int{2}), []int{2, 2, None}},
		"unreachable node":  {build(nil, []int{0}), []int{None, 0}},
	} {
		tree := PostDominators(c.g)
		for n, want := range c.parents {
			if got := tree.Parent(n); got != want {
				t.Errorf("%s: Parent(%d) = %d, want %d", name, n, got, want)
			}
		}
	}
}

func TestIteratedFrontier(t *testing.T) {
	g := build([]int{1}, []int{2, 3}, []int{3}, []int{1, 4}, nil)
	if got := Dominators(g).IteratedFrontier([]int{2}); !slices.Equal(got, []int{1, 3}) {
		t.Errorf("got %v, want the loop header and the join", got)
	}
}

func TestEmptyGraph(t *testing.T) {
	g := New(0)
	if n := len(Dominators(g).Roots()) + len(PostDominators(g).Roots()) + len(Cycles(g).Loops); n != 0 {
		t.Errorf("found %d things in an empty graph", n)
	}
}

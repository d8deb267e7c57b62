package graph

import (
	"maps"
	"slices"
)

// Tree is a dominator or post-dominator tree. For the latter, read "dominates"
// as "post-dominates" throughout.
type Tree struct {
	top       int // a virtual node above the roots
	parent    []int
	children  [][]int
	depth     []int
	skip      []int // an ancestor, so spaced that any other is a logarithmic walk away
	walk      *search
	preds     func(int) []int
	frontiers [][]int
}

func newTree(nodes int, roots []int, succs, preds func(int) []int) *Tree {
	t := &Tree{top: nodes, parent: immediateDominators(nodes, roots, succs, preds), preds: preds,
		children: roomyLists(nodes+1, 1), depth: make([]int, nodes+1), skip: make([]int, nodes+1)}
	for n, parent := range t.parent {
		if parent != None {
			t.children[parent] = append(t.children[parent], n)
		}
	}
	t.walk = newSearch(nodes+1, t.Children)
	t.depth[t.top], t.skip[t.top] = -1, t.top
	for _, n := range t.walk.from(t.top)[1:] {
		parent := t.parent[n]
		t.depth[n], t.skip[n] = t.depth[parent]+1, parent
		if far := t.skip[parent]; t.depth[parent]-t.depth[far] == t.depth[far]-t.depth[t.skip[far]] {
			t.skip[n] = t.skip[far]
		}
	}
	return t
}

func (t *Tree) visible(n int) int {
	if n == t.top {
		return None
	}
	return n
}

// Roots returns the nodes of the tree that have no parent: the entry, or the
// children of the virtual exit.
func (t *Tree) Roots() []int { return t.children[t.top] }

// Parent returns a node's immediate dominator, or [None] for a root or an unreachable node.
func (t *Tree) Parent(n int) int { return t.visible(t.parent[n]) }

// Children returns the nodes that n immediately dominates, in ascending order.
func (t *Tree) Children(n int) []int { return t.children[n] }

// Depth returns how many nodes strictly dominate n.
func (t *Tree) Depth(n int) int { return t.depth[n] }

// Reachable reports whether the tree holds a node.
func (t *Tree) Reachable(n int) bool { return t.walk.saw(n) }

// Preorder returns the nodes of the tree, each before those it dominates.
func (t *Tree) Preorder() []int { return t.walk.preorder[1:] }

// Dominates reports, in constant time, whether every path to b passes a. So a
// node dominates itself, and every node dominates an unreachable one.
func (t *Tree) Dominates(a, b int) bool { return !t.Reachable(b) || t.walk.encloses(a, b) }

// CommonAncestor returns the nearest node that dominates both a and b, or [None]
// if only the virtual exit does.
func (t *Tree) CommonAncestor(a, b int) int {
	if !t.Reachable(a) {
		return b
	}
	for !t.Dominates(a, b) {
		if t.Dominates(t.skip[a], b) {
			a = t.parent[a]
		} else {
			a = t.skip[a]
		}
	}
	return t.visible(a)
}

// Frontier returns, in ascending order, the nodes where n's dominance ends: it
// dominates one of their predecessors, but does not strictly dominate them. The
// first call computes all frontiers, so it is not safe for concurrent use.
func (t *Tree) Frontier(n int) []int {
	if t.frontiers == nil {
		t.findFrontiers()
	}
	return t.frontiers[n]
}

func (t *Tree) findFrontiers() {
	t.frontiers = make([][]int, t.top)
	for join := range t.top {
		for _, n := range t.preds(join) {
			for ; t.Reachable(n) && n != t.parent[join]; n = t.parent[n] {
				known := t.frontiers[n]
				if len(known) > 0 && known[len(known)-1] == join {
					break
				}
				t.frontiers[n] = append(known, join)
			}
		}
	}
}

// IteratedFrontier returns, in ascending order, the nodes that need a phi for a
// variable assigned in the given nodes.
func (t *Tree) IteratedFrontier(nodes []int) []int {
	found := map[int]bool{}
	for work := slices.Clone(nodes); len(work) > 0; work = work[1:] {
		for _, join := range t.Frontier(work[0]) {
			if !found[join] {
				found[join] = true
				work = append(work, join)
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

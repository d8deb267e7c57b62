package graph

import "slices"

// Dominators returns the dominator tree of the nodes that the entry reaches.
func Dominators(g Graph) *Tree {
	var roots []int
	if g.Len() > 0 {
		roots = []int{0}
	}
	return newTree(g.Len(), roots, g.Succs, g.Preds)
}

// PostDominators returns the post-dominator tree, which holds every node. Its
// root is a virtual exit that follows each node without successors and, as in
// LLVM, one node of each infinite loop.
func PostDominators(g Graph) *Tree { return newTree(g.Len(), exits(g), g.Preds, g.Succs) }

func exits(g Graph) []int {
	var roots []int
	leaves := newSearch(g.Len(), g.Preds)
	for n := range g.Len() {
		if len(g.Succs(n)) == 0 {
			roots = append(roots, n)
			leaves.from(n)
		}
	}
	if len(leaves.preorder) == g.Len() {
		return roots
	}

	// A node that cannot leave gets the far end of a search that takes later nodes first.
	laterFirst := make([][]int, g.Len())
	for n := range laterFirst {
		laterFirst[n] = slices.Sorted(slices.Values(g.Succs(n)))
		slices.Reverse(laterFirst[n])
	}
	ahead := newSearch(g.Len(), func(n int) []int { return laterFirst[n] })
	var ends []int
	for n := range g.Len() {
		if !leaves.saw(n) {
			found := ahead.from(n)
			end := found[len(found)-1]
			ahead.forget(found)
			ends = append(ends, end)
			leaves.from(end)
		}
	}

	// An end that leads to another, which can only be a later one, is not needed.
	covered := newSearch(g.Len(), g.Preds)
	for _, end := range slices.Backward(ends) {
		if len(covered.from(end)) > 0 {
			roots = append(roots, end)
		}
	}
	return roots
}

// immediateDominators is the simple form of Lengauer and Tarjan's algorithm ("A
// Fast Algorithm for Finding Dominators in a Flowgraph", 1979), on the graph with
// one more node, top, that leads to the roots. Unreachable nodes get None.
func immediateDominators(top int, roots []int, succs, preds func(int) []int) []int {
	dfs := newSearch(top+1, func(n int) []int {
		if n == top {
			return roots
		}
		return succs(n)
	})
	order := dfs.from(top)
	semi := slices.Clone(dfs.number)
	isRoot := make([]bool, top)
	for _, root := range roots {
		isRoot[root] = true
	}

	// The processed nodes form a forest. lowest returns the node with the least
	// semidominator on the way up from n, and shortens that way.
	ancestor, best := nones(top+1), make([]int, top+1)
	for n := range best {
		best[n] = n
	}
	var path []int
	lowest := func(n int) int {
		path = path[:0]
		for v := n; ancestor[v] != None && ancestor[ancestor[v]] != None; v = ancestor[v] {
			path = append(path, v)
		}
		for _, v := range slices.Backward(path) {
			above := ancestor[v]
			if semi[best[above]] < semi[best[v]] {
				best[v] = best[above]
			}
			ancestor[v] = ancestor[above]
		}
		return best[n]
	}

	idom := nones(top + 1)
	firstWaiting, nextWaiting := nones(top+1), nones(top+1) // nodes by semidominator
	for _, n := range slices.Backward(order[1:]) {
		if isRoot[n] {
			semi[n] = 0
		}
		for _, pred := range preds(n) {
			if dfs.saw(pred) {
				semi[n] = min(semi[n], semi[lowest(pred)])
			}
		}
		owner, parent := order[semi[n]], dfs.parent[n]
		nextWaiting[n], firstWaiting[owner] = firstWaiting[owner], n
		ancestor[n] = parent
		for v := firstWaiting[parent]; v != None; v = nextWaiting[v] {
			idom[v] = parent
			if u := lowest(v); semi[u] < semi[v] {
				idom[v] = u
			}
		}
		firstWaiting[parent] = None
	}
	for _, n := range order[1:] {
		if idom[n] != order[semi[n]] {
			idom[n] = idom[idom[n]]
		}
	}
	return idom
}

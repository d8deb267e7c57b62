package graph

import "slices"

// Loop is a strongly connected set of nodes. Two loops of a [Forest] are
// disjoint, or one holds the other.
type Loop struct {
	Header int
	Parent *Loop // nil for an outermost loop
	// Nodes holds the header and then all other nodes, those of inner loops too.
	Nodes []int
	// Entries holds the nodes that an edge from outside leads to, the header
	// first. Only a loop from [Cycles] can have more than one.
	Entries []int

	forest *Forest
	depth  int // 1 for an outermost loop
	first  int // where Nodes starts in the forest's order
	size   int
}

// Contains reports, in constant time, whether a node is in the loop or one inside it.
func (l *Loop) Contains(n int) bool {
	at := l.forest.place[n]
	return l.first <= at && at < l.first+l.size
}

// Forest is the loops of a graph, nested.
type Forest struct {
	// Loops holds every loop, each before those inside it.
	Loops []*Loop
	// Irreducible says that some cycle of the graph can be entered at two nodes.
	Irreducible bool

	innermost []*Loop
	place     []int // in Order
	order     []int
}

// Innermost returns the smallest loop that holds a node, or nil.
func (f *Forest) Innermost(n int) *Loop { return f.innermost[n] }

// Depth returns how many loops hold a node.
func (f *Forest) Depth(n int) int {
	if l := f.innermost[n]; l != nil {
		return l.depth
	}
	return 0
}

// Order returns the reachable nodes so that each loop's are together, header
// first, and every edge leads forward unless it goes to the header of a loop that
// holds its source. The latter needs a reducible graph, or a forest from [Cycles].
func (f *Forest) Order() []int { return f.order }

// Loops returns the natural loops: those whose header dominates them. dom is g's
// dominator tree.
func Loops(g Graph, dom *Tree) *Forest {
	dfs := newSearch(g.Len(), g.Succs)
	dfs.from(0)
	f := newForest(g, dfs, dom.Dominates)
	for _, n := range dfs.preorder {
		for _, succ := range g.Succs(n) {
			f.Irreducible = f.Irreducible || dfs.encloses(succ, n) && !dom.Dominates(succ, n)
		}
	}
	return f
}

// Cycles returns the natural loops and also those with several entries. The
// header of such a loop is the entry that a depth-first search meets first when,
// like LLVM's, it takes a node's last edge first.
func Cycles(g Graph) *Forest {
	dfs := newSearch(g.Len(), func(n int) []int {
		succs := slices.Clone(g.Succs(n))
		slices.Reverse(succs)
		return succs
	})
	dfs.from(0)
	f := newForest(g, dfs, dfs.encloses)
	f.Irreducible = slices.ContainsFunc(f.Loops, func(l *Loop) bool { return len(l.Entries) > 1 })
	return f
}

// newForest finds loops from the inside out, after Havlak ("Nesting of Reducible
// and Irreducible Loops", 1997). A header's loop is what reaches it through nodes
// that lie under it; a finished loop then counts as one node.
func newForest(g Graph, dfs *search, under func(header, n int) bool) *Forest {
	f := &Forest{innermost: make([]*Loop, g.Len()), place: nones(g.Len())}
	merged := nones(g.Len()) // the header of a loop that swallowed the node
	outermost := func(n int) int {
		top := n
		for merged[top] != None {
			top = merged[top]
		}
		for n != top {
			n, merged[n] = merged[n], top
		}
		return top
	}
	var work []int
	for _, header := range slices.Backward(dfs.preorder) {
		follow := func(n int) (isEntry bool) {
			for _, pred := range g.Preds(n) {
				if dfs.saw(pred) && under(header, pred) {
					work = append(work, pred)
				} else if dfs.saw(pred) {
					isEntry = true
				}
			}
			return isEntry
		}
		follow(header)
		if len(work) == 0 {
			continue
		}
		loop := &Loop{Header: header, Entries: []int{header}, forest: f, size: 1}
		f.innermost[header] = loop
		for len(work) > 0 {
			n := outermost(work[len(work)-1])
			work = work[:len(work)-1]
			if n == header {
				continue
			}
			merged[n] = header
			ways, size := []int{n}, 1
			if inner := f.innermost[n]; inner != nil {
				inner.Parent, ways, size = loop, inner.Entries, inner.size
			} else {
				f.innermost[n] = loop
			}
			loop.size += size
			for _, way := range ways {
				if follow(way) {
					loop.Entries = append(loop.Entries, way)
				}
			}
		}
	}
	f.arrange(dfs.postorder)
	return f
}

// arrange takes the nodes in reverse postorder, and sets aside room for a whole
// loop when it meets the header.
func (f *Forest) arrange(postorder []int) {
	f.order = make([]int, len(postorder))
	free := map[*Loop]int{} // the next place in each loop; nil is the whole graph
	for _, n := range slices.Backward(postorder) {
		loop := f.innermost[n]
		if loop != nil && loop.Header == n {
			loop.first, loop.depth = free[loop.Parent], 1
			loop.Nodes = slices.Clip(f.order[loop.first : loop.first+loop.size])
			free[loop.Parent] += loop.size
			free[loop] = loop.first
			if outer := loop.Parent; outer != nil {
				loop.depth += outer.depth
			}
			f.Loops = append(f.Loops, loop)
		}
		f.place[n], f.order[free[loop]] = free[loop], n
		free[loop]++
	}
}

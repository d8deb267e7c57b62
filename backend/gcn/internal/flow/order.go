package flow

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir/graph"
)

// tree is the dominator tree of the lane graph, with each node's children in the order of the
// code. A loop's exit block hangs under the preheader, so that it follows the whole loop.
type tree struct {
	*mir.Graph
	children [][]int
	headerOf map[int]int // by exit block
}

// order lays the blocks out along the tree.
func (p *plan) order() {
	t := newTree(p.f.Graph(mir.LaneGraph))
	var visit func(n int, dominator position)
	visit = func(n int, dominator position) {
		here := position(len(p.stops))
		p.positions[t.Block(n).ID()] = here
		s := stop{block: t.Block(n), dominator: dominator, exit: nowhere, latch: nowhere, header: nowhere, waiting: nowhere, next: nowhere}
		if header, ok := t.headerOf[n]; ok {
			s.header = p.positionOf(t.Block(header))
			p.stops[s.header].exit, p.stops[s.header].latch = here, here-1
		}
		p.stops = append(p.stops, s)
		for _, child := range t.children[n] {
			visit(child, here)
		}
	}
	visit(0, nowhere)
}

func newTree(g *mir.Graph) *tree {
	t := &tree{Graph: g, children: make([][]int, g.Len()), headerOf: map[int]int{}}
	dom, order := graph.Dominators(g), graph.ReversePostorder(g)
	loops := graph.Loops(g, dom)
	late := make([][]int, g.Len())
	for _, n := range order[1:] {
		parent := dom.Parent(n)
		if header, ok := t.headerOf[n]; ok {
			parent = dom.Parent(header)
		}
		isArm := len(g.Preds(n)) == 1 && len(g.Succs(parent)) > 1
		loop := loops.Innermost(parent)
		leaves := isArm && loop != nil && !loop.Contains(n)
		if leaves {
			t.headerOf[g.Succs(n)[0]] = loop.Header
		}
		// An edge out of a loop must come before the latch. Any other bare edge
		// comes first so that the branch condition dies early.
		isLatch := len(g.Succs(n)) == 1 && dom.Dominates(g.Succs(n)[0], n)
		if leaves || isArm && len(dom.Children(n)) == 0 && !isLatch && isHarmless(g.Block(n)) {
			t.children[parent] = append(t.children[parent], n)
		} else {
			late[parent] = append(late[parent], n)
		}
	}
	// While one arm of a divergent branch runs, the masks of the other wait in SGPRs.
	waiting := make([]int, g.Len()) // the most arms that wait at once within a subtree
	for _, n := range slices.Backward(order) {
		if arms := late[n]; t.startWithArms(n, arms) {
			if waiting[arms[0]] >= mostWaiting && waiting[arms[0]] > waiting[arms[1]] {
				arms[0], arms[1] = arms[1], arms[0]
			}
			waiting[n] = waiting[arms[0]] + 1
		}
		t.children[n] = append(t.children[n], late[n]...)
		for _, child := range t.children[n] {
			waiting[n] = max(waiting[n], waiting[child])
		}
	}
	return t
}

// mostWaiting is how many arms may wait at once for the sake of the source's order. Beyond
// it the simpler arm goes first, or a switch would hold two masks for each of its cases.
const mostWaiting = 4

// startWithArms reports whether the first two of some children are the sides of a node's divergent branch.
func (t *tree) startWithArms(n int, children []int) bool {
	return t.Block(n).Last().Op == machine.BranchLanes && len(children) >= 2 &&
		slices.Contains(t.Succs(n), children[0]) && slices.Contains(t.Succs(n), children[1])
}

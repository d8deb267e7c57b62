// Package graph holds the algorithms on control-flow graphs that IR, machine IR
// and llc's dumps share: orders, dominators, frontiers, components and loops.
//
// Nodes are numbered from 0, and node 0 is the entry. Nothing here recurses, so
// the depth of a graph does not matter. Slices that a method returns belong to
// its receiver.
package graph

import "slices"

// None stands for no node.
const None = -1

// Graph is a directed graph. An edge may appear more than once.
type Graph interface {
	Len() int
	Succs(n int) []int
	Preds(n int) []int
}

// Lists is a [Graph] kept as adjacency lists.
type Lists struct{ succs, preds [][]int }

// New returns a graph of n nodes and no edges.
func New(n int) *Lists {
	lists := roomyLists(2*n, 2)
	return &Lists{lists[:n], lists[n:]}
}

// roomyLists returns n empty lists that take their first few members from one array.
func roomyLists(n, few int) [][]int {
	lists, room := make([][]int, n), make([]int, n*few)
	for i := range lists {
		lists[i] = room[i*few : i*few : (i+1)*few]
	}
	return lists
}

// AddEdge adds an edge after those that its ends already have.
func (l *Lists) AddEdge(from, to int) {
	l.succs[from] = append(l.succs[from], to)
	l.preds[to] = append(l.preds[to], from)
}

// Len returns the number of nodes.
func (l *Lists) Len() int { return len(l.succs) }

// Succs returns where a node's edges lead.
func (l *Lists) Succs(n int) []int { return l.succs[n] }

// Preds returns where the edges into a node come from.
func (l *Lists) Preds(n int) []int { return l.preds[n] }

// ReversePostorder returns the nodes that the entry reaches, each before its
// successors except along edges that close a cycle.
func ReversePostorder(g Graph) []int {
	s := newSearch(g.Len(), g.Succs)
	s.from(0)
	slices.Reverse(s.postorder)
	return s.postorder
}

// Components returns the strongly connected components of the part that the
// entry reaches, in topological order (Kosaraju's algorithm). Each starts with
// the node through which a depth-first search enters it.
func Components(g Graph) [][]int {
	order := ReversePostorder(g)
	back := newSearch(g.Len(), g.Preds)
	clear(back.number) // only reachable nodes are open to the search
	for _, n := range order {
		back.number[n] = None
	}
	var components [][]int
	for _, n := range order {
		if found := back.from(n); len(found) > 0 {
			components = append(components, found)
		}
	}
	return components
}

// search is a depth-first search, which may go on from several roots.
type search struct {
	next                func(int) []int
	number              []int // place in preorder; None until seen
	end                 []int // one past the number of the last descendant
	parent              []int
	preorder, postorder []int
}

func newSearch(nodes int, next func(int) []int) *search {
	return &search{next: next, number: nones(nodes), end: make([]int, nodes), parent: nones(nodes),
		preorder: make([]int, 0, nodes), postorder: make([]int, 0, nodes)}
}

func nones(n int) []int { return slices.Repeat([]int{None}, n) }

func (s *search) saw(n int) bool { return s.number[n] != None }

// encloses reports whether n is ancestor or was found under it.
func (s *search) encloses(ancestor, n int) bool {
	return s.number[ancestor] <= s.number[n] && s.number[n] < s.end[ancestor] && s.saw(n)
}

// from visits what root reaches and no earlier call saw, and returns it in preorder.
func (s *search) from(root int) []int {
	if root >= len(s.number) || s.saw(root) {
		return nil
	}
	// The parents serve as the stack, and until a node is left its end counts the edges taken.
	enter := func(n, parent int) {
		s.number[n], s.parent[n], s.end[n] = len(s.preorder), parent, 0
		s.preorder = append(s.preorder, n)
	}
	enter(root, None)
	for n := root; n != None; {
		edges, k := s.next(n), s.end[n]
		for k < len(edges) && s.saw(edges[k]) {
			k++
		}
		if k < len(edges) {
			s.end[n] = k + 1
			enter(edges[k], n)
			n = edges[k]
		} else {
			s.end[n], s.postorder = len(s.preorder), append(s.postorder, n)
			n = s.parent[n]
		}
	}
	return slices.Clip(s.preorder[s.number[root]:])
}

// forget takes back the latest call of from, given its result.
func (s *search) forget(found []int) {
	for _, n := range found {
		s.number[n] = None
	}
	keep := len(s.preorder) - len(found)
	s.preorder, s.postorder = s.preorder[:keep], s.postorder[:keep]
}

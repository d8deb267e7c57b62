package interp

import (
	"wavestep/ir"
	"wavestep/ir/graph"
)

// A wave always runs the earliest block that some lane waits at, so the order of
// blocks decides where lanes reconverge. It is topological but for edges back to a
// loop's head, with each loop in one piece, even one with several entries. Lanes
// therefore meet at every join, and those that leave a loop wait for the rest.
// Each loop ends in a latch, an extra place that its back edges pass through, so that
// no lane starts an iteration before the others have finished theirs.

// position is a place in the order: a block, or the latch of the loop that it heads.
type position struct {
	block *ir.Block
	latch bool
}

// blockOrder orders the blocks that can be reached.
func blockOrder(f *ir.Function) []position {
	var blocks []*ir.Block
	nodes := make([]int, f.NumIDs())
	for b := range f.Blocks() {
		nodes[b.ID()], blocks = len(blocks), append(blocks, b)
	}
	cfg := graph.New(len(blocks))
	for n, b := range blocks {
		for _, succ := range b.Succs() {
			cfg.AddEdge(n, nodes[succ.ID()])
		}
	}
	cycles := graph.Cycles(cfg)
	var order []position
	for _, n := range cycles.Order() {
		order = append(order, position{block: blocks[n]})
		for loop := cycles.Innermost(n); loop != nil && loop.Nodes[len(loop.Nodes)-1] == n; loop = loop.Parent {
			order = append(order, position{block: blocks[loop.Header], latch: true})
		}
	}
	return order
}

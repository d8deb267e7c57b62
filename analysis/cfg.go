// Package analysis answers questions about IR: dominance, loops, uniformity, aliasing,
// memory dependence and register pressure. Known bits and floating-point classes are in
// [wavestep/analysis/known].
//
// An analysis is a snapshot, and is not safe for concurrent use. One that a pass
// consults for a decision reports the query to the function's recorder.
package analysis

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/graph"
)

// CFG is a function's control-flow graph, as a [graph.Graph] whose nodes are the
// blocks in the function's order. It stays valid until a block or an edge changes.
// The function may be in the middle of a rewrite: a block without a terminator
// has no successors.
type CFG struct {
	graph.Graph

	fn            *ir.Function
	blocks        []*ir.Block
	nodes         []int32 // by block ID: one more than the node, or 0
	dom           *graph.Tree
	loops, cycles *graph.Forest
}

// NewCFG returns the graph of a function as it is now.
func NewCFG(f *ir.Function) *CFG {
	c := &CFG{fn: f, blocks: slices.Collect(f.Blocks()), nodes: make([]int32, f.NumIDs())}
	for n, b := range c.blocks {
		c.nodes[b.ID()] = int32(n + 1)
	}
	edges := graph.New(len(c.blocks))
	for n, b := range c.blocks {
		for _, succ := range b.Succs() {
			if to := c.Node(succ); to != graph.None {
				edges.AddEdge(n, to)
			}
		}
	}
	c.Graph = edges
	return c
}

// Block returns the block of a node.
func (c *CFG) Block(n int) *ir.Block { return c.blocks[n] }

// Node returns the node of a block, or [graph.None] if it is nil or not in the graph.
func (c *CFG) Node(b *ir.Block) int {
	if b == nil || int(b.ID()) >= len(c.nodes) {
		return graph.None
	}
	return int(c.nodes[b.ID()]) - 1
}

// Dominators returns the dominator tree.
func (c *CFG) Dominators() *graph.Tree {
	if c.dom == nil {
		c.dom = graph.Dominators(c)
	}
	return c.dom
}

// Loops returns the natural loops.
func (c *CFG) Loops() *graph.Forest {
	if c.loops == nil {
		c.loops = graph.Loops(c, c.Dominators())
	}
	return c.loops
}

// Cycles returns all loops, also those with several entries.
func (c *CFG) Cycles() *graph.Forest {
	if c.cycles == nil {
		c.cycles = graph.Cycles(c)
	}
	return c.cycles
}

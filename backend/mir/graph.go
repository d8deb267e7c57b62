package mir

import (
	"fmt"
	"slices"

	"wavestep/ir/graph"
)

// Graph is a snapshot of one of a function's two graphs. Node n is the function's nth block.
type Graph struct {
	*graph.Lists
	blocks []*Block
	nodes  []int32 // by block ID: one more than the node, or 0
}

// Graph returns the graph that a bank follows. Until the function has a wave
// graph, both banks follow the lane graph.
func (f *Function) Graph(bank Bank) *Graph {
	bank = f.follows(bank)
	g := &Graph{Lists: graph.New(len(f.blocks)), blocks: f.blocks, nodes: make([]int32, f.NumBlocks())}
	for n, b := range f.blocks {
		g.nodes[b.id] = int32(n + 1)
	}
	for n, b := range f.blocks {
		for _, succ := range b.edges[bank].Succs {
			if to := g.Node(succ); to != graph.None {
				g.AddEdge(n, to)
			}
		}
	}
	return g
}

// follows returns the bank whose edges a bank's values follow now.
func (f *Function) follows(bank Bank) Bank {
	if len(f.blocks) > 0 && len(f.blocks[0].Wave().Succs) == 0 {
		return Vector
	}
	return bank
}

// Block returns a node's block.
func (g *Graph) Block(n int) *Block { return g.blocks[n] }

// Node returns a block's node, or [graph.None] for one that is not in the function.
func (g *Graph) Node(b *Block) int {
	if b == nil || int(b.id) >= len(g.nodes) {
		return graph.None
	}
	return int(g.nodes[b.id]) - 1
}

// Phis returns the block's phis whose results are in a bank.
func (b *Block) Phis(bank Bank) []*Inst {
	var phis []*Inst
	for inst := b.first; inst != nil && inst.Op == Phi; inst = inst.next {
		if inst.Defs[0].Class.Bank == bank {
			phis = append(phis, inst)
		}
	}
	return phis
}

// PredIndex returns which argument of the block's phis in a bank comes from pred.
func (b *Block) PredIndex(bank Bank, pred *Block) int { return slices.Index(b.edges[bank].Preds, pred) }

// BlockFact is the detail of an event that is about some blocks, which a view of the graph can mark.
type BlockFact struct {
	fmt.Stringer
	Blocks []*Block
}

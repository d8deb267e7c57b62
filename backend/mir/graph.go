package mir

import (
	"fmt"
	"slices"

	"wavestep/ir/graph"
)

// GraphKind names one of a function's two graphs.
type GraphKind uint8

// The graphs.
const (
	WaveGraph GraphKind = iota
	LaneGraph

	NumGraphs = iota
)

// GraphOf returns the graph that the values of a bank follow.
func GraphOf(bank Bank) GraphKind {
	if bank == Scalar {
		return WaveGraph
	}
	return LaneGraph
}

// Graph is a snapshot of one of a function's two graphs. Node n is the function's nth block.
type Graph struct {
	*graph.Lists
	blocks []*Block
	nodes  []int32 // by block ID: one more than the node, or 0
}

// Graph returns one of the graphs as it is now.
func (f *Function) Graph(kind GraphKind) *Graph {
	kind = f.standIn(kind)
	g := &Graph{Lists: graph.New(len(f.blocks)), blocks: f.blocks, nodes: make([]int32, f.NumBlocks())}
	for n, b := range f.blocks {
		g.nodes[b.id] = int32(n + 1)
	}
	for n, b := range f.blocks {
		for _, succ := range b.edges[kind].Succs {
			if to := g.Node(succ); to != graph.None {
				g.AddEdge(n, to)
			}
		}
	}
	return g
}

// standIn returns the graph that serves for one now: the lane graph, until there is a wave graph.
func (f *Function) standIn(kind GraphKind) GraphKind {
	if len(f.blocks) > 0 && len(f.blocks[0].Wave().Succs) == 0 {
		return LaneGraph
	}
	return kind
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
		if inst.Defs()[0].Class.Bank == bank {
			phis = append(phis, inst)
		}
	}
	return phis
}

// PredIndex returns which argument of the block's phis over a graph comes from pred.
func (b *Block) PredIndex(kind GraphKind, pred *Block) int {
	return slices.Index(b.edges[kind].Preds, pred)
}

// BlockFact is the detail of an event that is about some blocks, which a view of the graph can mark.
type BlockFact struct {
	fmt.Stringer
	Blocks []*Block
}

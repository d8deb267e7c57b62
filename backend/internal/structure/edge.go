package structure

import (
	"slices"

	"wavestep/ir"
)

// edge is one successor operand of a terminator.
type edge ir.Use

func (e edge) from() *ir.Block { return e.User.Block() }
func (e edge) to() *ir.Block   { return e.User.Operand(e.Index).(*ir.Block) }

// isBranch reports whether the edge's source has another.
func (e edge) isBranch() bool { return e.User.NumOperands() > 1 }

func edgesFrom(b *ir.Block) []edge {
	var edges []edge
	for end, k := b.Terminator(), 0; k < end.NumOperands(); k++ {
		if _, ok := end.Operand(k).(*ir.Block); ok {
			edges = append(edges, edge{end, k})
		}
	}
	return edges
}

func edgesTo(b *ir.Block) []edge {
	edges := make([]edge, len(b.Uses()))
	for k, use := range b.Uses() {
		edges[k] = edge(use)
	}
	return edges
}

// split puts a new block on an edge, and returns the edge out of that block.
func (e edge) split() edge {
	from, to := e.from(), e.to()
	middle := newBlock(from, "edge")
	jump := ir.NewBuilder(ir.AtEnd(middle), e.User).Jump(to)
	e.User.SetOperand(e.Index, middle)
	renamePred(to, from, middle)
	return edge{jump, 0}
}

// dropEdge removes one edge's entry from the phis of its target.
func dropEdge(from, to *ir.Block) {
	for phi := range to.Phis() {
		phi.RemoveIncoming(slices.Index(phi.Incoming(), from))
	}
}

// renamePred makes the phis of a block take from one predecessor what came from another.
func renamePred(b, old, with *ir.Block) {
	for phi := range b.Phis() {
		if k := slices.Index(phi.Incoming(), old); k >= 0 {
			phi.SetIncoming(k, with)
		}
	}
}

// newBlock adds an empty block after another.
func newBlock(after *ir.Block, name string) *ir.Block {
	f := after.Function()
	b := f.NewBlock(name)
	f.InsertBlock(b, after.Next())
	return b
}

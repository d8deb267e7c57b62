// Package structure brings any control flow into the simple shape that the back
// ends work on: two-way branches, one return, and loops with one way in and one way out.
package structure

import (
	"slices"

	"wavestep/analysis"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/graph"
)

// Clean folds branches that can go only one way, erases unreachable blocks, and
// joins blocks that always run together. Nothing unwinds on a GPU, so an invoke
// becomes a call; so does a callbr, whose assembly must not name a label.
func Clean(f *ir.Function) {
	for b := range f.Blocks() {
		end := b.Terminator()
		if target, why := onlyTarget(end); target != nil {
			rewrite.Step(f, "branch", end, func() { jumpTo(end, target) }, "%v always goes to %v: %s", b, target, why)
		}
	}
	eraseUnreachable(f)
	for b := f.Entry(); b != nil; b = b.Next() {
		for next := soleSuccessor(b); next != nil && next != b && len(next.Uses()) == 1; next = soleSuccessor(b) {
			rewrite.Step(f, "join", b, func() { join(b, next) }, "%v always runs after %v, and joins it", next, b)
		}
	}
}

func soleSuccessor(b *ir.Block) *ir.Block {
	if end := b.Terminator(); end.Op == ir.Br && end.NumOperands() == 1 {
		return end.Operand(0).(*ir.Block)
	}
	return nil
}

func onlyTarget(end *ir.Inst) (*ir.Block, string) {
	succs := end.Block().Succs()
	switch {
	case end.Op == ir.Invoke:
		return succs[0], "nothing unwinds on this target"
	case end.Op == ir.CallBr:
		return succs[0], "the assembly names no label"
	case end.Op != ir.Br || len(succs) == 1:
		return nil, ""
	case succs[0] == succs[1]:
		return succs[0], "both sides lead there"
	}
	switch c, ok := end.Operand(0).(*ir.Const); {
	case ok && rewrite.IsInt(c, 1):
		return succs[0], "the condition is true"
	case ok && c.Kind() != ir.ExprConst:
		return succs[1], "the condition is " + c.String()
	}
	return nil, ""
}

// jumpTo replaces a terminator by a jump to one of its targets, after the call that it makes, if any.
func jumpTo(end *ir.Inst, target *ir.Block) {
	b, succs := rewrite.Before(end), end.Block().Succs()
	kept := slices.Index(succs, target)
	for k, succ := range succs {
		if k != kept {
			dropEdge(end.Block(), succ)
		}
	}
	var result ir.Value
	if end.Op.IsCall() {
		props := end.Props
		props.Op = ir.Call
		result = b.Add(props, end.Type(), end.Operands()[:end.NumOperands()-len(succs)]...)
	}
	b.Jump(target)
	rewrite.Replace(end, result)
}

// dropEdge removes one edge's entry from the phis of its target.
func dropEdge(from, to *ir.Block) {
	for phi := range to.Phis() {
		phi.RemoveIncoming(slices.Index(phi.Incoming(), from))
	}
}

func eraseUnreachable(f *ir.Function) {
	cfg := analysis.NewCFG(f)
	reached := make([]bool, cfg.Len())
	for _, n := range graph.ReversePostorder(cfg) {
		reached[n] = true
	}
	var dead []*ir.Block
	for n, live := range reached {
		if !live {
			dead = append(dead, cfg.Block(n))
		}
	}
	if len(dead) == 0 {
		return
	}
	rewrite.Step(f, "unreachable", dead[0], func() {
		for _, b := range dead {
			for _, succ := range b.Succs() {
				dropEdge(b, succ)
			}
			b.Terminator().Erase()
		}
		for _, b := range dead {
			b.Erase()
		}
	}, "erases the blocks that nothing reaches: %d, from %v", len(dead), dead[0])
}

// join moves the instructions of next, whose one predecessor is b, into b.
func join(b, next *ir.Block) {
	for phi := range next.Phis() {
		rewrite.Replace(phi, phi.Operand(0))
	}
	for _, succ := range next.Succs() {
		renamePred(succ, next, b)
	}
	b.Terminator().Erase()
	for inst := range next.Insts() {
		inst.Move(ir.AtEnd(b))
	}
	next.Erase()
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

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
		props := end.Props()
		props.Op = ir.Call
		result = b.Add(props, end.Type(), end.Operands()[:end.NumOperands()-len(succs)]...)
	}
	b.Jump(target)
	rewrite.Replace(end, result)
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

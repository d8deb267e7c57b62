package rewrite

import (
	"wavestep/analysis"
	"wavestep/ir"
)

// While builds a loop at the builder's origin, and returns the state that it ends
// with. step returns the next state; the builder then stands after the loop.
func (b Builder) While(state []ir.Value, goOn func(state []ir.Value) ir.Value, step func(state []ir.Value) []ir.Value) []ir.Value {
	before := b.origin.Block()
	after := SplitBefore(b.origin, "loop.end")
	f := before.Function()
	test, body := f.NewBlock("loop.test"), f.NewBlock("loop.body")
	f.InsertBlock(test, after)
	f.InsertBlock(body, after)
	b.At = ir.AtEnd(before)
	b.Jump(test)

	b.At = ir.AtEnd(test)
	phis := make([]ir.Value, len(state))
	for i, initial := range state {
		phi := b.Phi(initial.Type())
		phi.AddIncoming(initial, before)
		phis[i] = phi
	}
	b.Branch(goOn(phis), body, after)

	b.At = ir.AtEnd(body)
	for i, next := range step(phis) {
		phis[i].(*ir.Inst).AddIncoming(next, body)
	}
	b.Jump(test)
	b.At = ir.Before(b.origin)
	return phis
}

// pieceLength is the size of the pieces that a long block is cut into after a new loop.
// Each further loop moves the rest of its block again, which would otherwise be quadratic.
const pieceLength = 512

// SplitBefore moves an instruction and those after it to a new block, which it returns,
// and leaves the old one without a terminator.
func SplitBefore(first *ir.Inst, name string) *ir.Block {
	block := first.Block()
	var tail, allocas []*ir.Inst
	for inst := first; inst != nil; inst = inst.Next() {
		if analysis.IsFixedAlloca(inst) {
			allocas = append(allocas, inst)
		} else {
			tail = append(tail, inst)
		}
	}
	for _, alloca := range allocas { // Only the entry block gives it a place in the frame.
		alloca.Move(ir.Before(first))
	}
	for cut := len(tail) - pieceLength; cut > pieceLength; cut -= pieceLength {
		rest := ir.SplitBlock(tail[cut], "rest")
		ir.NewBuilder(ir.AtEnd(block), first).Jump(rest)
	}
	return ir.SplitBlock(first, name)
}

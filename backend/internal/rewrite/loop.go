package rewrite

import "wavestep/ir"

// While builds a loop at the builder's origin, and returns the state that it ends
// with. step returns the next state; the builder then stands after the loop.
func (b Builder) While(state []ir.Value, goOn func(state []ir.Value) ir.Value, step func(state []ir.Value) []ir.Value) []ir.Value {
	before := b.origin.Block()
	after := ir.SplitBlock(b.origin, "loop.end")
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

package rewrite

import "wavestep/ir"

// If builds a branch at the builder's origin, and returns the values of the side that
// ran. Each side must stay within its block; the builder then stands after both.
func (b Builder) If(cond ir.Value, then, otherwise func() []ir.Value) []ir.Value {
	before := b.origin.Block()
	after := SplitBefore(b.origin, "if.end")
	f := before.Function()
	sides := [...]*ir.Block{f.NewBlock("if.then"), f.NewBlock("if.else")}
	var results [2][]ir.Value
	for i, build := range [...]func() []ir.Value{then, otherwise} {
		f.InsertBlock(sides[i], after)
		b.At = ir.AtEnd(sides[i])
		results[i] = build()
		b.Jump(after)
	}
	b.At = ir.AtEnd(before)
	b.Branch(cond, sides[0], sides[1])

	b.At = ir.Before(b.origin)
	phis := make([]ir.Value, len(results[0]))
	for k := range phis {
		phi := b.Phi(results[0][k].Type())
		for i, side := range sides {
			phi.AddIncoming(results[i][k], side)
		}
		phis[k] = phi
	}
	return phis
}

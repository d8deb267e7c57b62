// Package strength makes addresses and counters cheaper. It writes each as a sum of
// products, and computes it from a value that is at hand: an earlier address of the
// same block, or its own value in the last iteration of a loop.
//
// It works on legal IR whose loops have been given their shape, and keeps both.
package strength

import (
	"slices"

	"wavestep/analysis"
	"wavestep/analysis/known"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// Hardware says which units add 64 bits in one instruction.
type Hardware struct{ ScalarAdd64, VectorAdd64 bool }

type reducer struct {
	f        *ir.Function
	hardware Hardware
	facts    known.Facts
	cfg      *analysis.CFG
	// uniformity is made when it is first needed. It knows the values with IDs below analysed.
	uniformity *analysis.Uniformity
	analysed   int
	divergent  map[*ir.Inst]bool // of later values
}

// Run applies the rules to a function.
func Run(f *ir.Function, hardware Hardware) {
	r := &reducer{f: f, hardware: hardware, facts: known.New(f).Unfrozen(), divergent: map[*ir.Inst]bool{}}
	for b := range f.Blocks() {
		r.shareAddresses(b)
	}
	if hasLoop(f) {
		r.reduceLoops()
	}
	for b := range f.Blocks() {
		r.shareProducts(b)
	}
}

// hasLoop spares most functions their graph. Only a latch branches backward.
func hasLoop(f *ir.Function) bool {
	seen := make([]bool, f.NumIDs())
	for b := range f.Blocks() {
		seen[b.ID()] = true
		if end := b.Terminator(); end.Op == ir.Br && end.NumOperands() == 1 && seen[end.Operand(0).(*ir.Block).ID()] {
			return true
		}
	}
	return false
}

func (r *reducer) graph() *analysis.CFG {
	if r.cfg == nil {
		r.cfg = analysis.NewCFG(r.f)
	}
	return r.cfg
}

func (r *reducer) isDivergent(v ir.Value) bool {
	if r.uniformity == nil {
		r.uniformity, r.analysed = analysis.NewUniformity(r.graph()), r.f.NumIDs()
	}
	inst, ok := v.(*ir.Inst)
	if !ok || int(inst.ID()) < r.analysed {
		return r.uniformity.Divergent(v)
	}
	if _, asked := r.divergent[inst]; !asked {
		r.divergent[inst] = false // a counter is among its own operands
		r.divergent[inst] = slices.ContainsFunc(inst.Operands(), r.isDivergent)
	}
	return r.divergent[inst]
}

func (r *reducer) isDivergentTerm(t term) bool {
	return r.isDivergent(t.x.value) || t.y.value != nil && r.isDivergent(t.y.value)
}

// isArithmetic reports whether an instruction only computes an integer or an address, and cannot trap.
func isArithmetic(inst *ir.Inst) bool {
	switch inst.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor, ir.ZExt, ir.SExt, ir.Trunc, ir.GetElementPtr:
		return isWord(inst.Type())
	}
	return false
}

// isWord reports whether sums of a type simply wrap. In a flat or private address it matters which part the register holds.
func isWord(t *ir.Type) bool {
	if t.IsPointer() {
		return t.Space == ir.GlobalSpace || t.Space == ir.ConstantSpace || t.Space == ir.LocalSpace
	}
	return t == ir.I32 || t == ir.I64
}

// replace erases an instruction in favour of a value, with the arithmetic that only it needed.
func replace(inst *ir.Inst, with ir.Value) {
	operands := inst.Operands()
	rewrite.Replace(inst, with)
	for _, operand := range operands {
		release(operand)
	}
}

// release erases arithmetic as far as it is unused.
func release(v ir.Value) {
	if inst, ok := v.(*ir.Inst); ok && inst.Block() != nil && len(inst.Uses()) == 0 && isArithmetic(inst) {
		replace(inst, nil)
	}
}

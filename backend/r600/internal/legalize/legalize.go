// Package legalize rewrites a kernel into the part of IR that selection has
// instructions for. Its stages edit the function in place, on its timeline.
//
// In the end there are no calls but of intrinsics, and arithmetic is on i1, i32,
// i64 and float, without division. Vectors, aggregates and narrow integers remain
// only as arguments and as what one load or store moves, with the instructions that
// take them apart or put them together. Allocas stay, but for those of a private
// pointer: private memory gets its registers in machine IR.
package legalize

import (
	"strings"

	"wavestep/analysis"
	"wavestep/backend/internal/code"
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/floats"
	"wavestep/backend/internal/rewrite"
	"wavestep/backend/internal/screen"
	"wavestep/backend/internal/split"
	"wavestep/backend/internal/structure"
	"wavestep/backend/opt/simplify"
	"wavestep/ir"
	reciprocal "wavestep/passes/expand"
)

// Prepare refuses values that are too large, and expands what would be in the way of the optimisations.
func Prepare(f *ir.Function) error {
	if err := screen.Values(f); err != nil {
		return err
	}
	expand.ConstantExpressions(f)
	expand.Apply(f, expand.Hints)
	return nil
}

// Lower leaves only legal types and operations, and one return.
func Lower(f *ir.Function) error {
	for inst := range f.Insts() {
		if what := lacking(inst); what != "" {
			return code.Refuse(inst, "%s on R600", what)
		}
	}
	expand.Apply(f, expand.BlockMoves, expand.Reductions)
	structure.LowerSwitches(f)
	structure.SingleReturn(f)
	split.Vectors(f, memory{}, split.Pairing{})
	expand.Apply(f, expand.Addresses, expand.IntegerIntrinsics, expand.Divisions, divisions, floats.Conversions, floats.Operations, floatOperations)
	split.Integers(f)
	simplify.Run(f)
	return nil
}

// lacking names what an instruction needs that the back end has no code for, or returns "".
func lacking(inst *ir.Inst) string {
	switch in := inst.Intrinsic(); {
	case inst.Op == ir.Alloca && !analysis.IsFixedAlloca(inst):
		return "an alloca of variable size or outside the entry block"
	case inst.Op == ir.Fence || inst.Ordering != ir.NotAtomic:
		return "atomic operations"
	case inst.Op == ir.Call && strings.HasPrefix(inst.Callee().Name.Text, "llvm.amdgcn."), in == ir.LLVMConvertToFp16, in == ir.LLVMConvertFromFp16:
		return "the intrinsic " + inst.Callee().String()
	}
	for _, v := range append(inst.Operands(), inst) {
		if what := lackingType(v.Type(), inst.Block().Function().Layout()); what != "" {
			return what
		}
	}
	return ""
}

func lackingType(t *ir.Type, layout *ir.DataLayout) string {
	switch {
	case t.IsFloat() && t != ir.Float:
		return "the type " + t.String()
	case t.IsPointer() && (t.Space == ir.LocalSpace || t.Space == ir.RegionSpace):
		return "local memory"
	case t.IsPointer() && layout.Bits(t) != 32:
		return "64-bit pointers"
	case t.IsVector() || t.Kind == ir.ArrayKind:
		return lackingType(t.Elem, layout)
	}
	for _, field := range t.Fields {
		if what := lackingType(field, layout); what != "" {
			return what
		}
	}
	return ""
}

var divisions = expand.Rule{Name: "divide", Why: "there is no instruction that divides", Match: func(inst *ir.Inst) expand.Expansion {
	d, ok := expand.DivisionOf(inst)
	if !ok {
		return nil
	}
	return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		if inst.Type() == ir.I64 {
			return d.Unsigned(b, expand.BitByBit)
		}
		return reciprocal.Divide(b.Builder, inst.Op, d.X, d.Y)
	})
}}

// memory describes the loads and stores of Evergreen.
type memory struct{}

func (memory) Widest(space ir.AddrSpace, size, align int64) int64 {
	widest := int64(16)
	switch {
	case align < 4:
		widest = align
	case space != ir.GlobalSpace && space != ir.ConstantSpace:
		widest = 4
	}
	for widest > size {
		widest /= 2
	}
	return widest
}

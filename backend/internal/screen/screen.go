// Package screen refuses, before lowering starts, what no back end has code for.
package screen

import (
	"fmt"
	"math/big"

	"wavestep/backend/internal/code"
	"wavestep/backend/internal/expand"
	"wavestep/ir"
)

// Limits on one value, far above what registers can hold.
const (
	maxScalars = 4096
	maxIntBits = 1024
	// A product takes code by the square of its width, for each lane.
	maxLaneBits = 128
	// Where each lane becomes a loop, all the others are live through it.
	maxLoopingLanes = 256
)

// maxAllocaBits keeps the sum of all objects' sizes within an int64. A frame's own limit is far lower.
const maxAllocaBits = 40

// CallBrs refuses a callbr of anything but inline assembly.
func CallBrs(f *ir.Function) error {
	for b := range f.Blocks() {
		if end := b.Terminator(); end.Op == ir.CallBr {
			if _, ok := end.Operand(0).(*ir.InlineAsm); !ok {
				return code.Refuse(end, "a callbr of anything but inline assembly")
			}
		}
	}
	return nil
}

// Values refuses the instructions and types that lowering has no way to treat.
func Values(f *ir.Function) error {
	for _, arg := range f.Args() {
		if what := unfit(arg.Type(), f.Layout()); what != "" {
			return code.Refuse(nil, "%s, the type of %v", what, arg)
		}
	}
	for inst := range f.Insts() {
		switch inst.Op {
		case ir.IndirectBr, ir.Resume, ir.CatchSwitch, ir.CatchRet, ir.CleanupRet, ir.VAArg:
			return code.Refuse(inst, "the instruction %v", inst.Op)
		}
		if inst.Op == ir.Alloca && overflows(inst, f.Layout()) {
			return code.Refuse(inst, "an alloca of 2^%d bytes or more", maxAllocaBits)
		}
		if inst.Type().Lanes() > maxLoopingLanes && becomesLoop(inst) {
			return code.Refuse(inst, "frem, powi or a division wider than 64 bits on more than %d lanes", maxLoopingLanes)
		}
		if what := unfit(inst.Type(), f.Layout()); what != "" {
			return code.Refuse(inst, "%s", what)
		}
		for k := range inst.NumOperands() {
			operand := inst.Operand(k)
			if what := unfit(operand.Type(), f.Layout()); what != "" {
				return code.Refuse(inst, "%s", what)
			}
			if c, ok := operand.(*ir.Const); ok && c.Kind() == ir.SpelledConst {
				return code.Refuse(inst, "the constant %v", c)
			}
		}
	}
	return nil
}

func becomesLoop(inst *ir.Inst) bool {
	_, divides := expand.DivisionOf(inst)
	return divides && inst.Type().Scalar().Bits > 64 || inst.Op == ir.FRem || inst.Intrinsic() == ir.LLVMPowi
}

// overflows reports whether an alloca's size is a constant past the limit.
func overflows(alloca *ir.Inst, layout *ir.DataLayout) bool {
	size := big.NewInt(layout.Size(alloca.ElemType))
	if alloca.NumOperands() > 0 && ir.Number(alloca.Operand(0)) != nil {
		size.Mul(size, ir.Number(alloca.Operand(0)).Big())
	}
	return size.BitLen() > maxAllocaBits
}

// leaves counts a type's scalars and empty members, but stops just past the limit.
func leaves(t *ir.Type) int {
	count := 0
	if t.IsVector() || t.Kind == ir.ArrayKind {
		count = t.Len * leaves(t.Elem)
	}
	for _, field := range t.Fields {
		if count += leaves(field); count > maxScalars {
			break
		}
	}
	return min(max(count, 1), maxScalars+1)
}

// unfit names what is wrong with a type, or returns "".
func unfit(t *ir.Type, layout *ir.DataLayout) string {
	switch {
	case t.Scalable || t.Kind == ir.TargetKind || t.IsFloat() && t.Bits > 64:
		return fmt.Sprint("the type ", t)
	case t.IsPointer() && layout.Bits(t) != 32 && layout.Bits(t) != 64:
		return fmt.Sprint("pointers of address space ", t.Space)
	case t.IsVector() && t.Elem.Bits > maxLaneBits:
		return fmt.Sprintf("vectors of integers of more than %d bits", maxLaneBits)
	case t.IsInt() && t.Bits > maxIntBits:
		return fmt.Sprintf("integers of more than %d bits", maxIntBits)
	case leaves(t) > maxScalars:
		return fmt.Sprintf("values of more than %d scalars", maxScalars)
	case t.IsVector() || t.Kind == ir.ArrayKind:
		return unfit(t.Elem, layout)
	}
	for _, field := range t.Fields {
		if what := unfit(field, layout); what != "" {
			return what
		}
	}
	return ""
}

// Package screen refuses, before lowering starts, what no back end has code for.
package screen

import (
	"cmp"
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

// maxAtomicBits is the most that the hardware moves indivisibly.
const maxAtomicBits = 64

// maxAllocaBits keeps the sum of all objects' sizes within an int64. A frame's own limit is far lower.
const maxAllocaBits = 40

// bufferPointerBits has the sizes of the pointers that hold a buffer resource.
var bufferPointerBits = map[ir.AddrSpace]int64{ir.ResourceSpace: 128, ir.FatSpace: 160, ir.StridedSpace: 192}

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
		if what := cmp.Or(unfit(inst.Type(), f.Layout()), unfitOperation(inst, f.Layout())); what != "" {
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

// unfitOperation names what is wrong with an instruction apart from its types, or returns "".
func unfitOperation(inst *ir.Inst, layout *ir.DataLayout) string {
	switch inst.Op {
	case ir.IndirectBr, ir.Resume, ir.CatchSwitch, ir.CatchRet, ir.CleanupRet, ir.VAArg:
		return fmt.Sprint("the instruction ", inst.Op)
	}
	switch atomic := inst.Address() != nil && inst.Ordering != ir.NotAtomic; {
	case atomic && layout.Bits(inst.AccessType()) > maxAtomicBits:
		return fmt.Sprintf("atomic accesses of more than %d bits", maxAtomicBits)
	case atomic && inst.Align < layout.StoreSize(inst.AccessType()):
		return "an atomic access that is aligned to less than its size"
	case inst.Op == ir.Call && !inst.Intrinsic().ShapesAgree(inst.Site.FuncType):
		return fmt.Sprintf("%v with the type %v", inst.Callee(), inst.Site.FuncType)
	case inst.Op == ir.Alloca && overflows(inst, layout):
		return fmt.Sprintf("an alloca of 2^%d bytes or more", maxAllocaBits)
	case inst.Type().Lanes() > maxLoopingLanes && becomesLoop(inst):
		return fmt.Sprintf("frem, powi or a division wider than 64 bits on more than %d lanes", maxLoopingLanes)
	}
	return ""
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
		count += leaves(field)
		if count > maxScalars {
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
	case t.IsPointer() && layout.Bits(t) != 32 && layout.Bits(t) != 64 && layout.Bits(t) != bufferPointerBits[t.Space]:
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

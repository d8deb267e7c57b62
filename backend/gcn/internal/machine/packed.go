package machine

import (
	"wavestep/backend/gcn/isa"
	"wavestep/ir"
	"wavestep/ir/target"
)

// laneOperation is an operation of IR on elements of one type.
type laneOperation struct {
	elem      *ir.Type
	op        ir.Opcode
	intrinsic ir.Intrinsic
}

// packedOps has the opcode that is the heart of each operation on two lanes. Selection adds the modifiers.
var packedOps = func() map[laneOperation]isa.Op {
	table := map[laneOperation]isa.Op{}
	add := func(elem *ir.Type, operators map[ir.Opcode]isa.Op, intrinsics map[ir.Intrinsic]isa.Op) {
		for op, packed := range operators {
			table[laneOperation{elem, op, ir.NotIntrinsic}] = packed
		}
		for in, packed := range intrinsics {
			table[laneOperation{elem, ir.Call, in}] = packed
		}
	}
	add(ir.I16, map[ir.Opcode]isa.Op{
		ir.Add: isa.VPkAddU16, ir.Sub: isa.VPkSubU16, ir.Mul: isa.VPkMulLoU16,
		ir.Shl: isa.VPkLshlrevB16, ir.LShr: isa.VPkLshrrevB16, ir.AShr: isa.VPkAshrrevI16,
	}, map[ir.Intrinsic]isa.Op{
		ir.LLVMSmin: isa.VPkMinI16, ir.LLVMSmax: isa.VPkMaxI16, ir.LLVMUmin: isa.VPkMinU16, ir.LLVMUmax: isa.VPkMaxU16, ir.LLVMAbs: isa.VPkMaxI16,
		ir.LLVMSaddSat: isa.VPkAddI16, ir.LLVMSsubSat: isa.VPkSubI16, ir.LLVMUaddSat: isa.VPkAddU16, ir.LLVMUsubSat: isa.VPkSubU16,
	})
	add(ir.Half, map[ir.Opcode]isa.Op{
		ir.FAdd: isa.VPkAddF16, ir.FSub: isa.VPkAddF16, ir.FMul: isa.VPkMulF16, ir.FNeg: isa.VXorB32, ir.FPTrunc: isa.VCvtPkF16F32,
	}, map[ir.Intrinsic]isa.Op{
		ir.LLVMFma: isa.VPkFmaF16, ir.LLVMFmuladd: isa.VPkFmaF16, ir.LLVMFabs: isa.VAndB32, ir.LLVMCanonicalize: isa.VPkMaxF16,
		ir.LLVMMinnum: isa.VPkMinF16, ir.LLVMMaxnum: isa.VPkMaxF16, ir.LLVMMinimumnum: isa.VPkMinF16, ir.LLVMMaximumnum: isa.VPkMaxF16,
	})
	add(ir.BFloat, map[ir.Opcode]isa.Op{ir.FNeg: isa.VXorB32, ir.FPTrunc: isa.VCvtPkBf16F32}, map[ir.Intrinsic]isa.Op{ir.LLVMFabs: isa.VAndB32})
	add(ir.Float, map[ir.Opcode]isa.Op{ir.FAdd: isa.VPkAddF32, ir.FSub: isa.VPkAddF32, ir.FMul: isa.VPkMulF32},
		map[ir.Intrinsic]isa.Op{ir.LLVMFma: isa.VPkFmaF32, ir.LLVMFmuladd: isa.VPkFmaF32})
	return table
}()

// PackedOp returns the opcode that does an instruction's work on two lanes at once, or isa.Invalid.
func PackedOp(cpu *target.CPU, inst *ir.Inst) isa.Op {
	elem, needs := inst.Type().Scalar(), target.Packed16
	if elem == ir.Float {
		needs = target.PackedF32
	}
	op := packedOps[laneOperation{elem, inst.Op, inst.Intrinsic()}]
	switch {
	case op == isa.Invalid || !cpu.Has(needs) || !isa.For(cpu).Has(op):
		return isa.Invalid
	case inst.Op == ir.FPTrunc && inst.Operand(0).Type().Scalar() != ir.Float:
		return isa.Invalid
	}
	return op
}

// FloatSum returns the atomic operation that adds values of a floating-point type, or 0 if there is none.
func FloatSum(t *ir.Type) isa.Update {
	switch t {
	case ir.Float, ir.Double:
		return isa.AtomicFAdd
	case ir.Vector(2, ir.Half):
		return isa.AtomicPkAddF16
	case ir.Vector(2, ir.BFloat):
		return isa.AtomicPkAddBF16
	}
	return 0
}

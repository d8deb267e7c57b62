package legalize

import (
	"slices"

	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/floats"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// brainFloats computes with bfloat in float, whose upper half it is.
var brainFloats = expand.Rule{Name: "bfloat", Why: "the hardware has no bfloat arithmetic", Match: func(inst *ir.Inst) expand.Expansion {
	isBFloat := func(v ir.Value) bool { return v.Type() == ir.BFloat }
	op, in := inst.Op, inst.Intrinsic()
	computes := op.IsBinary() || op.IsCast() && op != ir.BitCast || op == ir.FNeg || op == ir.FCmp ||
		ir.LLVMFabs <= in && in <= ir.LLVMPowi
	switch {
	case !computes || !isBFloat(inst) && !slices.ContainsFunc(inst.Operands(), isBFloat):
		return nil
	case op == ir.FPExt:
		return expand.One(widenBFloat)
	case op == ir.FPTrunc:
		return expand.One(narrowToBFloat)
	}
	return floats.ThroughFloat
}}

func widenBFloat(b rewrite.Builder, inst *ir.Inst) ir.Value {
	bits := b.OpInt(ir.Shl, b.Cast(ir.ZExt, b.Bits(inst.Operand(0)), ir.I32), 16)
	return b.Cast(ir.FPExt, b.FromBits(bits, ir.Float), inst.Type())
}

// narrowToBFloat rounds to the nearest even upper half. A NaN is made quiet instead, lest it carry.
func narrowToBFloat(b rewrite.Builder, inst *ir.Inst) ir.Value {
	const belowHalf, quiet = 0x7fff, 0x400000
	x := inst.Operand(0)
	bits := b.Bits(x)
	rounded := b.Op(ir.Add, b.OpInt(ir.Add, bits, belowHalf), b.Low(b.OpInt(ir.LShr, bits, 16), 1))
	bits = b.Select(b.Compare(ir.FloatUNO, x, x), b.OpInt(ir.Or, bits, quiet), rounded)
	return b.FromBits(b.Cast(ir.Trunc, b.OpInt(ir.LShr, bits, 16), ir.I16), ir.BFloat)
}

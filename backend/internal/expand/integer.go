package expand

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// IntegerIntrinsics leaves only the intrinsics on i32 that have an instruction:
// abs, minimum and maximum, bit counts, bswap, bitreverse, funnel shifts, and
// saturating addition and subtraction.
var IntegerIntrinsics = Rule{"integer-intrinsic", "no instruction does it at this width", func(inst *ir.Inst) Expansion {
	if expansion := atEveryWidth[inst.Intrinsic()]; expansion != nil || inst.Type() == ir.I32 {
		return expansion
	}
	return atOtherWidths[inst.Intrinsic()]
}}

var atEveryWidth = map[ir.Intrinsic]Expansion{
	ir.LLVMScmp: threeWay(ir.IntSGT), ir.LLVMUcmp: threeWay(ir.IntUGT),
	ir.LLVMSshlSat: saturatingShift(true), ir.LLVMUshlSat: saturatingShift(false),
	ir.LLVMSaddWithOverflow: overflowing(ir.Add, true), ir.LLVMUaddWithOverflow: overflowing(ir.Add, false),
	ir.LLVMSsubWithOverflow: overflowing(ir.Sub, true), ir.LLVMUsubWithOverflow: overflowing(ir.Sub, false),
	ir.LLVMSmulWithOverflow: overflowing(ir.Mul, true), ir.LLVMUmulWithOverflow: overflowing(ir.Mul, false),
}

var atOtherWidths = map[ir.Intrinsic]Expansion{
	ir.LLVMAbs:  One(absolute),
	ir.LLVMSmax: extreme(ir.IntSGT), ir.LLVMSmin: extreme(ir.IntSLT), ir.LLVMUmax: extreme(ir.IntUGT), ir.LLVMUmin: extreme(ir.IntULT),
	ir.LLVMSaddSat: saturating(ir.Add, true), ir.LLVMUaddSat: saturating(ir.Add, false),
	ir.LLVMSsubSat: saturating(ir.Sub, true), ir.LLVMUsubSat: saturating(ir.Sub, false),
	ir.LLVMCtpop: One(countOnes), ir.LLVMCtlz: One(countZeros), ir.LLVMCttz: One(countZeros),
	ir.LLVMBswap: One(mirror), ir.LLVMBitreverse: One(mirror),
	ir.LLVMFshl: One(funnelShift), ir.LLVMFshr: One(funnelShift),
}

func threeWay(greater ir.Predicate) Expansion {
	return One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		x, y, t := inst.Arg(0), inst.Arg(1), inst.Type()
		return b.Op(ir.Sub, b.Cast(ir.ZExt, b.Compare(greater, x, y), t), b.Cast(ir.ZExt, b.Compare(greater, y, x), t))
	})
}

// Magnitude returns the absolute value of an integer, given its sign as 0 or -1.
// With the sign of a result, it also negates a magnitude back.
func Magnitude(b rewrite.Builder, x, sign ir.Value) ir.Value {
	return b.Op(ir.Sub, b.Op(ir.Xor, x, sign), sign)
}

func absolute(b rewrite.Builder, inst *ir.Inst) ir.Value {
	x := inst.Arg(0)
	if x.Type().Bits < 32 {
		return b.Cast(ir.Trunc, b.Apply(ir.LLVMAbs, b.Cast(ir.SExt, x, ir.I32), ir.ConstBool(false)), x.Type())
	}
	return Magnitude(b, x, b.Sign(x))
}

func extreme(wins ir.Predicate) Expansion {
	return One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		x, y := inst.Arg(0), inst.Arg(1)
		if extend := ir.Extension(wins.IsSigned()); x.Type().Bits < 32 {
			return b.Cast(ir.Trunc, b.Apply(inst.Intrinsic(), b.Cast(extend, x, ir.I32), b.Cast(extend, y, ir.I32)), x.Type())
		}
		return b.Select(b.Compare(wins, x, y), x, y)
	})
}

// withOverflow returns the wrapped result of an addition, subtraction or multiplication, and whether it wrapped.
func withOverflow(b rewrite.Builder, op ir.Opcode, signed bool, x, y ir.Value) (result, wrapped ir.Value) {
	result = b.Op(op, x, y)
	switch {
	case op == ir.Mul && signed:
		return result, b.Compare(ir.IntNE, b.MulHigh(true, x, y), b.Sign(result))
	case op == ir.Mul:
		return result, b.CompareInt(ir.IntNE, b.MulHigh(false, x, y), 0)
	case op == ir.Add && signed:
		return result, b.Op(ir.Xor, b.Compare(ir.IntSLT, result, x), b.CompareInt(ir.IntSLT, y, 0))
	case op == ir.Add:
		return result, b.Compare(ir.IntULT, result, x)
	case signed:
		return result, b.Op(ir.Xor, b.Compare(ir.IntSLT, result, x), b.CompareInt(ir.IntSGT, y, 0))
	}
	return result, b.Compare(ir.IntULT, x, y)
}

func overflowing(op ir.Opcode, signed bool) Expansion {
	return func(b rewrite.Builder, inst *ir.Inst) []ir.Value {
		result, wrapped := withOverflow(b, op, signed, inst.Arg(0), inst.Arg(1))
		return []ir.Value{result, wrapped}
	}
}

// limitLike returns the greatest signed integer, or the least if x is negative.
func limitLike(b rewrite.Builder, x ir.Value) ir.Value {
	return b.Op(ir.Xor, b.Sign(x), ir.ConstBig(x.Type(), rewrite.Ones(x.Type().Bits-1)))
}

func saturating(op ir.Opcode, signed bool) Expansion {
	return One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		x, y, t := inst.Arg(0), inst.Arg(1), inst.Type()
		if t.Bits < 32 { // In the top bits of an i32, it saturates at the same place.
			spare := int64(32 - t.Bits)
			raise := func(v ir.Value) ir.Value { return b.OpInt(ir.Shl, b.Cast(ir.ZExt, v, ir.I32), spare) }
			return b.Cast(ir.Trunc, b.OpInt(ir.LShr, b.Apply(inst.Intrinsic(), raise(x), raise(y)), spare), t)
		}
		result, wrapped := withOverflow(b, op, signed, x, y)
		switch {
		case signed:
			return b.Select(wrapped, limitLike(b, x), result)
		case op == ir.Add:
			return b.Select(wrapped, ir.ConstInt(t, -1), result)
		}
		return b.Select(wrapped, ir.Zero(t), result)
	})
}

func saturatingShift(signed bool) Expansion {
	return One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		x, count := inst.Arg(0), inst.Arg(1)
		back, limit := ir.LShr, ir.Value(ir.ConstInt(x.Type(), -1))
		if signed {
			back, limit = ir.AShr, limitLike(b, x)
		}
		shifted := b.Op(ir.Shl, x, count)
		return b.Select(b.Compare(ir.IntEQ, b.Op(back, shifted, count), x), shifted, limit)
	})
}

func countOnes(b rewrite.Builder, inst *ir.Inst) ir.Value {
	var sum ir.Value = ir.Zero(ir.I32)
	for _, dword := range b.Dwords(inst.Arg(0)) {
		sum = b.Op(ir.Add, sum, b.Apply(ir.LLVMCtpop, dword))
	}
	return b.Resize(ir.ZExt, sum, inst.Type())
}

// countZeros serves ctlz and cttz. It goes from the far dword to the near one, which has the last word.
func countZeros(b rewrite.Builder, inst *ir.Inst) ir.Value {
	in, t := inst.Intrinsic(), inst.Type()
	dwords := b.Dwords(inst.Arg(0))
	spare := int64(32*len(dwords) - t.Bits)
	if in == ir.LLVMCttz {
		slices.Reverse(dwords)
		if spare > 0 { // A bit above the integer stops the count at its width.
			dwords[0] = b.OpInt(ir.Or, dwords[0], 1<<(32-spare))
		}
		spare = 0
	}
	count := b.Apply(in, dwords[0], ir.ConstBool(false))
	for _, dword := range dwords[1:] {
		count = b.Select(b.CompareInt(ir.IntEQ, dword, 0), b.OpInt(ir.Add, count, 32), b.Apply(in, dword, ir.ConstBool(true)))
	}
	return b.Resize(ir.ZExt, b.OpInt(ir.Sub, count, spare), t)
}

// mirror serves bswap and bitreverse.
func mirror(b rewrite.Builder, inst *ir.Inst) ir.Value {
	dwords := b.Dwords(inst.Arg(0))
	for i, dword := range dwords {
		dwords[i] = b.Apply(inst.Intrinsic(), dword)
	}
	slices.Reverse(dwords)
	whole := ir.Int(32 * len(dwords))
	return b.Cast(ir.Trunc, b.OpInt(ir.LShr, b.Join(whole, dwords...), int64(whole.Bits-inst.Type().Bits)), inst.Type())
}

// funnelShift moves the other operand in two steps, so that neither count reaches the width.
func funnelShift(b rewrite.Builder, inst *ir.Inst) ir.Value {
	high, low, width := inst.Arg(0), inst.Arg(1), int64(inst.Type().Bits)
	main, other, toward, away := high, low, ir.Shl, ir.LShr
	if inst.Intrinsic() == ir.LLVMFshr {
		main, other, toward, away = low, high, ir.LShr, ir.Shl
	}
	if width == 1 {
		return main
	}
	count := b.OpInt(ir.URem, inst.Arg(2), width)
	rest := b.Op(ir.Sub, ir.ConstInt(inst.Type(), width-1), count)
	return b.Op(ir.Or, b.Op(toward, main, count), b.Op(away, b.OpInt(away, other, 1), rest))
}

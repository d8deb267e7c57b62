package cgp

import (
	"wavestep/ir"
	"wavestep/ir/target"
)

// mul24Bits is the width of the operands of the full-rate multiplier.
const mul24Bits = 24

func (p *pass) mayUseMul24(inst *ir.Inst) bool {
	return inst.Op == ir.Mul && p.options.Mul24 && (inst.Type().Scalar().Bits > 16 || !p.cpu.Has(target.Insts16))
}

// widest measures an instruction's two operands, or stand-ins for them, and returns the
// one that needs more bits.
func (p *pass) widest(at *ir.Inst, signed bool, x, y ir.Value) (operand ir.Value, bits int) {
	xBits, yBits := p.width(at, signed, x), p.width(at, signed, y)
	if yBits > xBits {
		return y, yBits
	}
	return x, xBits
}

func (p *pass) width(at *ir.Inst, signed bool, v ir.Value) int {
	if signed {
		return p.facts.At(at).SignedWidth(v)
	}
	return p.facts.At(at).UnsignedWidth(v)
}

// mul24 moves a divergent multiply of small operands to the 24-bit multiplier.
func (p *pass) mul24(mul *ir.Inst) bool {
	if !p.mayUseMul24(mul) {
		return false
	}
	try := p.rec.Try("mul24", mul.Ref())
	defer try.End()
	if !p.uniformity.QueryDivergent(mul) {
		return try.Decline("%v is uniform, and the scalar unit multiplies 32 bits as fast", mul)
	}
	x, y := mul.Operand(0), mul.Operand(1)
	signed, in, kind := false, ir.GCNMulU24, "unsigned"
	wide, bits := p.widest(mul, signed, x, y)
	if bits > mul24Bits {
		signedWide, signedBits := p.widest(mul, true, x, y)
		if signedBits < bits {
			signed, in, kind, wide, bits = true, ir.GCNMulI24, "signed", signedWide, signedBits
		}
	}
	if bits > mul24Bits {
		return try.Decline("%v needs %d bits, the limit is %d", wide, bits, mul24Bits)
	}
	if !try.Fire("%v is divergent and its operands fit in %d %s bits, the limit is %d", mul, bits, kind, mul24Bits) {
		return false
	}
	b, t, product := before(mul), mul.Type().Scalar(), ir.I32
	if t.Bits > 32 {
		product = ir.I64
	}
	extend := extension(signed)
	xs, ys := split(b, x), split(b, y)
	for i := range xs {
		xs[i] = b.Resize(extend, b.Intrinsic(in, product, b.Resize(extend, xs[i], ir.I32), b.Resize(extend, ys[i], ir.I32)), t)
	}
	return p.replace(mul, join(b, mul.Type(), xs))
}

// narrow does a wide add or multiply in 32 or 64 bits if the result fits.
func (p *pass) narrow(inst *ir.Inst) bool {
	all := inst.Type().Scalar().Bits
	if all <= 32 {
		return false
	}
	try := p.rec.Try("narrow", inst.Ref())
	defer try.End()
	bits := p.width(inst, false, inst)
	narrower := ir.I32
	if bits > 32 && all > 64 {
		narrower = ir.I64
	}
	switch {
	case bits == all: // nothing is known, as for most address arithmetic
		return false
	case bits > narrower.Bits:
		return try.Decline("%v needs %d bits, the limit is %d", inst, bits, narrower.Bits)
	case !try.Fire("%v needs only %d bits, so an %v %v will do", inst, bits, narrower, inst.Op):
		return false
	}
	b, t := before(inst), inst.Type().WithScalar(narrower)
	result := b.Binary(inst.Op, b.Cast(ir.Trunc, inst.Operand(0), t), b.Cast(ir.Trunc, inst.Operand(1), t))
	return p.replace(inst, b.Cast(ir.ZExt, result, inst.Type()))
}

package cgp

import (
	"wavestep/analysis/known"
	"wavestep/ir"
	"wavestep/ir/target"
)

// mul24Bits is the width of the operands of the full-rate multiplier.
const mul24Bits = 24

func (p *pass) mayUseMul24(inst *ir.Inst) bool {
	return inst.Op == ir.Mul && p.options.Mul24 && (inst.Type().Scalar().Bits > 16 || !p.cpu.Has(target.Insts16))
}

// factsAtDefinition counts only the assumptions that hold where v is made, as LLVM's mul24 does.
func (p *pass) factsAtDefinition(v ir.Value) known.Facts {
	inst, _ := v.(*ir.Inst)
	return p.facts.At(inst)
}

// mul24 moves a divergent multiply of small operands to the 24-bit multiplier.
func (p *pass) mul24(mul *ir.Inst) bool {
	if !p.mayUseMul24(mul) {
		return false
	}
	try := p.rec.Try("mul24", mul.Ref())
	defer try.End()
	if !p.uniformity().QueryDivergent(mul) {
		return try.Decline("%v is uniform, and the scalar unit multiplies 32 bits as fast", mul)
	}
	x, y := mul.Operand(0), mul.Operand(1)
	signed, in, kind := false, ir.GCNMulU24, "unsigned"
	w := measure(x, y, func(v ir.Value) int { return p.factsAtDefinition(v).UnsignedWidth(v) })
	if w.most > mul24Bits {
		// LLVM 22 asks this one question without flags and metadata.
		asSigned := measure(x, y, func(v ir.Value) int { return p.factsAtDefinition(v).Bare().SignedWidth(v) })
		if asSigned.most < w.most {
			signed, in, kind, w = true, ir.GCNMulI24, "signed", asSigned
		}
	}
	if w.most > mul24Bits {
		return try.Decline("%v needs %d bits, the limit is %d", w.widest, w.most, mul24Bits)
	}
	if !try.Fire("%v is divergent and its operands fit in %d %s bits, the limit is %d", mul, w.most, kind, mul24Bits) {
		return false
	}
	b, t, product := before(mul), mul.Type().Scalar(), ir.I32
	if t.Bits > 32 {
		product = ir.I64
	}
	extend := ir.Extension(signed)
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
	bits := p.facts.UnsignedWidth(inst)
	narrower := ir.I32
	if bits > 32 && all > 64 && inst.Type().Lanes() <= 4 { // LLVM's costs rule out longer vectors of i64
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

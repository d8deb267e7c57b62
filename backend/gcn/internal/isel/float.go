package isel

import (
	"math"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// byFormat holds something for half, float and double.
type byFormat[T any] [3]T

func (b byFormat[T]) of(t *ir.Type) T { return b[min(t.Bits/32, 2)] }

type floatOps = byFormat[isa.Op]

var (
	fadd = floatOps{isa.VAddF16, isa.VAddF32, isa.VAddF64}
	fmul = floatOps{isa.VMulF16, isa.VMulF32, isa.VMulF64}
	fma  = floatOps{isa.VFmaF16, isa.VFmaF32, isa.VFmaF64}
	fmin = floatOps{isa.VMinF16, isa.VMinF32, isa.VMinF64}
	fmax = floatOps{isa.VMaxF16, isa.VMaxF32, isa.VMaxF64}
	rcp  = floatOps{isa.VRcpF16, isa.VRcpF32, isa.VRcpF64}

	divFixup = floatOps{isa.VDivFixupF16, isa.VDivFixupF32, isa.VDivFixupF64}
	divScale = floatOps{isa.Invalid, isa.VDivScaleF32, isa.VDivScaleF64}
	divFmas  = floatOps{isa.Invalid, isa.VDivFmasF32, isa.VDivFmasF64}
)

func isHardwareFloat(t *ir.Type) bool { return t == ir.Half || t == ir.Float || t == ir.Double }

// float returns a value as the argument of a floating-point instruction, which
// negates and takes absolute values for nothing.
func (s *selector) float(v ir.Value) mir.Operand {
	if inst := ir.As(v, ir.FNeg); inst != nil {
		return negated(s.float(inst.Operand(0)))
	}
	if call := ir.AsIntrinsic(v, ir.LLVMFabs); call != nil {
		o := s.float(call.Arg(0))
		o.Flags = o.Flags&^fit.Signs | mir.Abs
		return o
	}
	return s.whole(v)
}

func negated(o mir.Operand) mir.Operand {
	o.Flags ^= mir.Neg
	return o
}

// negative returns the negation of a value as float does.
func (s *selector) negative(v ir.Value) mir.Operand {
	if c := ir.Number(v); c != nil {
		return s.whole(ir.ConstBits(c.Type(), c.Bits()^1<<(c.Type().Bits-1)))
	}
	return negated(s.float(v))
}

func (s *selector) floatConst(t *ir.Type, x float64) mir.Operand { return s.whole(ir.ConstFloat(t, x)) }

// signOf returns the sign bit in the last word of a floating-point type.
func signOf(t *ir.Type) word { return imm(1 << ((t.Bits - 1) % 32)) }

// withLast returns words with another last one.
func withLast(ws []word, last word) []word { return append(ws[:len(ws)-1:len(ws)-1], last) }

func (s *selector) floating(inst *ir.Inst) []word {
	t, x := inst.Type(), inst.Operand(0)
	if !isHardwareFloat(t) {
		return s.refuse("arithmetic on %v", t)
	}
	switch inst.Op {
	case ir.FNeg:
		ws := s.words(x)
		return withLast(ws, s.xor(ws[len(ws)-1], signOf(t)))
	case ir.FMul:
		return s.split(s.op(fmul.of(t), s.float(x), s.float(inst.Operand(1))))
	case ir.FDiv:
		return s.split(s.divide(inst))
	}
	return s.split(s.floatSum(inst))
}

// multiplyAdd returns the cheapest opcode for a product and a sum that may be fused.
// v_mad_f32 rounds twice, like the two apart, but flushes denormals.
func (s *selector) multiplyAdd(t *ir.Type) isa.Op {
	if t == ir.Float && s.flushesFloats && s.f.Set.Has(isa.VMadF32) {
		return isa.VMadF32
	}
	return fma.of(t)
}

// floatSum selects an addition or a subtraction, fused with a product where that is allowed.
func (s *selector) floatSum(inst *ir.Inst) mir.Operand {
	t := inst.Type()
	term := func(v ir.Value, side int) mir.Operand {
		if side == 1 && inst.Op == ir.FSub {
			return s.negative(v)
		}
		return s.float(v)
	}
	for side := range 2 {
		mul := onlyUse(inst.Operand(side), ir.FMul)
		if op := s.multiplyAdd(t); mul != nil && (op == isa.VMadF32 || (mul.Flags & inst.Flags).Has(ir.AllowContract)) {
			return s.op(op, term(mul.Operand(0), side), s.float(mul.Operand(1)), term(inst.Operand(1-side), 1-side))
		}
	}
	s.declineContraction(inst)
	a, b := s.float(inst.Operand(0)), term(inst.Operand(1), 1)
	if a.Flags == mir.Neg {
		a, b = b, a
	}
	if b.Flags&mir.Neg != 0 && t != ir.Double {
		return s.op(floatOps{isa.VSubF16, isa.VSubF32}.of(t), a, negated(b))
	}
	return s.op(fadd.of(t), a, b)
}

func (s *selector) divide(inst *ir.Inst) mir.Operand {
	t, x, y := inst.Type(), inst.Operand(0), inst.Operand(1)
	if c := ir.Number(y); c != nil {
		// Only a power of two has an exact reciprocal. Both must be far from the denormals.
		limit := byFormat[int]{13, 125, 1021}.of(t)
		if fraction, exp := math.Frexp(c.Float()); math.Abs(fraction) == 0.5 && -limit < exp && exp < limit {
			return s.op(fmul.of(t), s.float(x), s.floatConst(t, 1/c.Float()))
		}
	}
	switch {
	case inst.Flags.Has(ir.ApproxFunc) && t == ir.Double:
		return s.divideByNewton(s.float(x), s.float(y))
	case inst.Flags.Has(ir.ApproxFunc):
		reciprocal := s.op(rcp.of(t), s.float(y))
		if c := ir.Number(x); c != nil && c.Float() == 1 {
			return reciprocal
		}
		return s.op(fmul.of(t), s.float(x), reciprocal)
	case t == ir.Half:
		return s.divideHalves(s.float(x), s.float(y))
	}
	return s.divideExactly(t, s.joinIn(mir.Vector, s.words(x)...), s.joinIn(mir.Vector, s.words(y)...))
}

// refine improves q, an estimate of a/b, given r, an estimate of 1/b.
func (s *selector) refine(t *ir.Type, q, a, b, r mir.Operand) mir.Operand {
	return s.op(fma.of(t), s.op(fma.of(t), negated(b), q, a), r, q)
}

// reciprocal returns 1/b to the precision of its type, by Newton's method.
func (s *selector) reciprocal(t *ir.Type, b mir.Operand) mir.Operand {
	r := s.op(rcp.of(t), b)
	for range t.Bits / 32 {
		r = s.refine(t, r, s.floatConst(t, 1), b, r)
	}
	return r
}

func (s *selector) divideByNewton(a, b mir.Operand) mir.Operand {
	r := s.reciprocal(ir.Double, b)
	return s.refine(ir.Double, s.op(isa.VMulF64, a, r), a, b, r)
}

// divideHalves divides in float, which has bits enough for the second rounding to be harmless.
func (s *selector) divideHalves(a, b mir.Operand) mir.Operand {
	x, y := s.op(isa.VCvtF32F16, a), s.op(isa.VCvtF32F16, b)
	r := s.op(isa.VRcpF32, y)
	q := s.refine(ir.Float, s.op(isa.VMulF32, x, r), x, y, r)
	return s.op(isa.VDivFixupF16, s.op(isa.VCvtF16F32, q), b, a)
}

// divideExactly rounds correctly. div_scale moves the operands away from the ends
// of the exponent's range, div_fmas moves the quotient back as it rounds, and
// div_fixup supplies the special cases. The residuals in between may be denormal.
func (s *selector) divideExactly(t *ir.Type, a, b mir.Operand) mir.Operand {
	denominator := s.op(divScale.of(t), b, b, a)
	scaled := s.emit(divScale.of(t), a, b, a)
	numerator := scaled[0]
	restore := s.keepDenormals(t)
	r := s.reciprocal(t, denominator)
	q := s.op(fmul.of(t), numerator, r)
	if t == ir.Float {
		q = s.refine(t, q, numerator, denominator, r)
	}
	residual := s.op(fma.of(t), negated(denominator), q, numerator)
	restore()
	return s.op(divFixup.of(t), s.scaleBack(t, residual, r, q, scaled[1]), b, a)
}

func (s *selector) scaleBack(t *ir.Type, a, b, c mir.Operand, wasScaled word) mir.Operand {
	return s.op(divFmas.of(t), a, b, c, s.in(wasScaled, mir.Scalar).In(mir.Reg(isa.VCC)))
}

// keepDenormals turns on denormals of a type, and returns what turns them back.
func (s *selector) keepDenormals(t *ir.Type) (restore func()) {
	const keepInputs, keepOutputs = 1, 2
	field := isa.HWReg{ID: isa.HWRegMode, Offset: byFormat[uint8]{6, 4, 6}.of(t), Width: 2}
	hwreg := imm(field.Pack())
	mode := target.Denormals(s.global, t)
	isDynamic := mode.Input == target.Dynamic || mode.Output == target.Dynamic
	if !isDynamic && !mode.Input.Flushes() && !mode.Output.Flushes() {
		return func() {}
	}
	before := zero
	if !mode.Input.Flushes() {
		before = before.WithValue(before.Value() | keepInputs)
	}
	if !mode.Output.Flushes() {
		before = before.WithValue(before.Value() | keepOutputs)
	}
	set := isa.SSetregImm32B32
	if isDynamic {
		before, set = s.op(isa.SGetregB32, hwreg), isa.SSetregB32
	}
	s.setMode(isa.SSetregImm32B32, hwreg, imm(keepInputs|keepOutputs))
	return func() { s.setMode(set, hwreg, before) }
}

func (s *selector) setMode(op isa.Op, hwreg, value word) {
	s.insert(mir.Content{Op: mir.Op(op), Args: []mir.Operand{hwreg, value}})
}

// quiet returns a value as float does, but never as a signalling NaN: given one,
// v_min and v_max return a NaN where IR wants the other operand.
func (s *selector) quiet(v ir.Value) mir.Operand {
	o := s.float(v)
	if c := ir.Number(v); c != nil && !math.IsNaN(c.Float()) || s.inst.Flags.Has(ir.NoNaNs) {
		return o
	}
	if def := s.def(o); def != nil && !def.Op.IsPseudo() && machine.Info(def).Dst[0].Type.IsFloat() &&
		machine.Info(def).Dst[0].Type.Bits() == v.Type().Bits {
		return o
	}
	return s.op(fmax.of(v.Type()), o, o)
}

func (s *selector) copySign(x, y ir.Value) []word {
	a, b := s.words(x), s.words(y)
	sign := signOf(x.Type())
	magnitude, last, from := imm(^sign.Value()), a[len(a)-1], b[len(b)-1]
	if anyVector(last, from) && !isConst(from) && last != zero {
		return withLast(a, s.op(isa.VBfiB32, magnitude, last, from))
	}
	return withLast(a, s.or(s.and(last, magnitude), s.and(from, sign)))
}

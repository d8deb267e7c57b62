package fp

import "math/big"

// GCN divides by Newton-Raphson iteration on a reciprocal. DivScale moves the
// operands to where no step overflows or loses bits to a denormal, DivFMAs does
// the last step and undoes the scaling, and DivFixup handles special operands.

// divScaling returns the power of two that operands are scaled by, and the
// exponent gap from which a quotient is near overflow.
func (f Format) divScaling() (scale, hugeGap int) {
	if f == Double {
		return 128, 768
	}
	return 64, 96
}

// DivScale is v_div_scale for Single and Double. It scales a, which is either the
// denominator or the numerator, and reports whether the quotient will need scaling back.
func (f Format) DivScale(a, den, num uint64) (scaled uint64, rescale bool) {
	if f.Abs(den) == 0 || f.Abs(num) == 0 {
		return f.NaN(), false
	}
	scale, hugeGap := f.divScaling()
	only := func(which uint64, n int) uint64 {
		if a == which {
			return f.Ldexp(a, n)
		}
		return a
	}
	finite := !f.Is(den, AnyNaN|AnyInf) && !f.Is(num, AnyNaN|AnyInf)
	tinyReciprocal := finite && f.Abs(den) > uint64(2*f.Bias()-1)<<f.FractionBits()
	tinyQuotient := finite && f.quotientExponent(den, num) < 1-f.Bias()
	switch {
	case f.exponent(num)-f.exponent(den) >= hugeGap:
		return only(den, scale), true
	case f.exponent(den) == 0:
		return f.Ldexp(a, scale), false
	case tinyReciprocal && tinyQuotient:
		return only(den, -scale), true
	case tinyReciprocal:
		return f.Ldexp(a, -scale), false
	case tinyQuotient:
		return only(num, scale), true
	case f.exponent(num) <= f.FractionBits()+1:
		return f.Ldexp(a, scale), false
	}
	return a, false
}

// quotientExponent returns floor(log2(|num/den|)) for finite operands other than zero.
func (f Format) quotientExponent(den, num uint64) int {
	d, denExponent := f.Frexp(f.Abs(den))
	n, numExponent := f.Frexp(f.Abs(num))
	if n < d {
		numExponent--
	}
	return numExponent - denExponent
}

// DivFMAs is v_div_fmas: a*b+c, scaled back if DivScale asked for it, with a single rounding.
func (f Format) DivFMAs(a, b, c uint64, rescale bool) uint64 {
	plain := f.FMA(a, b, c)
	if !rescale || f.Is(plain, AnyNaN|AnyInf) {
		return plain
	}
	scale, _ := f.divScaling()
	if f.exponent(c) <= f.Bias() {
		scale = -scale
	}
	const exact = 4400 // bits: enough for any product of doubles plus a double
	sum := new(big.Float).SetPrec(exact).Mul(big.NewFloat(f.Float(a)), big.NewFloat(f.Float(b)))
	sum.SetMantExp(sum.Add(sum, big.NewFloat(f.Float(c))), scale)
	if f == Double {
		x, _ := sum.Float64()
		return f.Round(x)
	}
	x, _ := sum.Float32()
	return f.Round(float64(x))
}

// DivFixup is v_div_fixup: it gives the quotient its sign, or replaces it where
// an operand is special or the result is out of range.
func (f Format) DivFixup(quotient, den, num uint64) uint64 {
	const special = AnyNaN | AnyInf | AnyZero
	sign := (den ^ num) & f.Sign()
	switch {
	case f.Is(den, special) || f.Is(num, special):
		return f.Div(num, den)
	case f.quotientExponent(den, num) < -f.Bias()-f.FractionBits():
		return sign
	case f.Is(quotient, AnyNaN|AnyInf):
		return sign | f.Inf()
	}
	return sign | f.Abs(quotient)
}

package fp

import "math"

// A double has more than twice the precision of the narrower formats, so a sum,
// product, quotient or root computed in double and rounded again is still
// correctly rounded.

// result rounds x, which was computed from the operands a and b.
func (f Format) result(x float64, a, b uint64) uint64 {
	switch {
	case !math.IsNaN(x):
		return f.Round(x)
	case f.IsNaN(a):
		return f.quiet(a)
	case f.IsNaN(b):
		return f.quiet(b)
	}
	return f.NaN()
}

func (f Format) apply(op func(float64) float64, a uint64) uint64 {
	return f.result(op(f.Float(a)), a, a)
}

// Add returns a+b.
func (f Format) Add(a, b uint64) uint64 { return f.result(f.Float(a)+f.Float(b), a, b) }

// Sub returns a-b.
func (f Format) Sub(a, b uint64) uint64 { return f.result(f.Float(a)-f.Float(b), a, b) }

// Mul returns a*b.
func (f Format) Mul(a, b uint64) uint64 { return f.result(f.Float(a)*f.Float(b), a, b) }

// Div returns a/b.
func (f Format) Div(a, b uint64) uint64 { return f.result(f.Float(a)/f.Float(b), a, b) }

// Rem returns the remainder of a/b with the sign of a, as frem does.
func (f Format) Rem(a, b uint64) uint64 { return f.result(math.Mod(f.Float(a), f.Float(b)), a, b) }

// Sqrt returns the square root of a.
func (f Format) Sqrt(a uint64) uint64 { return f.apply(math.Sqrt, a) }

// Floor rounds a down to an integer.
func (f Format) Floor(a uint64) uint64 { return f.apply(math.Floor, a) }

// Ceil rounds a up to an integer.
func (f Format) Ceil(a uint64) uint64 { return f.apply(math.Ceil, a) }

// Trunc rounds a toward zero to an integer.
func (f Format) Trunc(a uint64) uint64 { return f.apply(math.Trunc, a) }

// RoundEven rounds a to the nearest integer, ties to even.
func (f Format) RoundEven(a uint64) uint64 { return f.apply(math.RoundToEven, a) }

// RoundAway rounds a to the nearest integer, ties away from zero.
func (f Format) RoundAway(a uint64) uint64 { return f.apply(math.Round, a) }

// FMA returns a*b+c with a single rounding.
func (f Format) FMA(a, b, c uint64) uint64 {
	x, y, z := f.Float(a), f.Float(b), f.Float(c)
	var sum float64
	if f == Double {
		sum = math.FMA(x, y, z)
	} else {
		sum = addToOdd(x*y, z) // the product is exact
	}
	if !math.IsNaN(sum) || f.IsNaN(b) {
		return f.result(sum, a, b)
	}
	return f.result(sum, a, c)
}

// addToOdd returns x+y with its last bit set if it is inexact. Rounding that to a
// narrower format equals rounding the exact sum (Boldo and Melquiond, 2008).
func addToOdd(x, y float64) float64 {
	sum := x + y
	if math.Float64bits(sum)&1 != 0 || math.IsInf(sum, 0) || math.IsNaN(sum) {
		return sum
	}
	part := sum - x
	if lost := (x - (sum - part)) + (y - part); lost != 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// Mad returns a*b+c as v_mad does: the product is rounded, and denormals are flushed throughout.
func (f Format) Mad(a, b, c uint64) uint64 {
	return f.Flush(f.Add(f.Flush(f.Mul(f.Flush(a), f.Flush(b))), f.Flush(c)))
}

// MulLegacy returns a*b by Direct3D 9's rule that zero times anything is +0.
func (f Format) MulLegacy(a, b uint64) uint64 {
	if f.Abs(a) == 0 || f.Abs(b) == 0 {
		return 0
	}
	return f.Mul(a, b)
}

// Ldexp returns a * 2^n.
func (f Format) Ldexp(a uint64, n int) uint64 {
	const beyondAnyRange = 1 << 12
	return f.result(math.Ldexp(f.Float(a), min(max(n, -beyondAnyRange), beyondAnyRange)), a, a)
}

// Frexp splits a into a fraction of magnitude in [0.5, 1) and a power of two.
// Zero, infinity and NaN come back with the exponent 0.
func (f Format) Frexp(a uint64) (fraction uint64, exponent int) {
	x, exponent := math.Frexp(f.Float(a))
	return f.result(x, a, a), exponent
}

// Fract returns a-floor(a), kept below 1. Infinity gives NaN.
func (f Format) Fract(a uint64) uint64 {
	if r := f.Sub(a, f.Floor(a)); r != f.One() {
		return r
	}
	return f.One() - 1
}

// Minimum is IEEE 754-2019's minimum: any NaN wins, and -0 is below +0.
func (f Format) Minimum(a, b uint64) uint64 { return f.result(min(f.Float(a), f.Float(b)), a, b) }

// Maximum is IEEE 754-2019's maximum.
func (f Format) Maximum(a, b uint64) uint64 { return f.result(max(f.Float(a), f.Float(b)), a, b) }

// numbers replaces a NaN operand by the other one.
func (f Format) numbers(a, b uint64) (x, y uint64) {
	switch {
	case f.IsNaN(a):
		return b, b
	case f.IsNaN(b):
		return a, a
	}
	return a, b
}

// MinNum returns the smaller operand, or the one that is not a NaN; -0 is below +0.
func (f Format) MinNum(a, b uint64) uint64 { return f.Minimum(f.numbers(a, b)) }

// MaxNum returns the larger operand, or the one that is not a NaN.
func (f Format) MaxNum(a, b uint64) uint64 { return f.Maximum(f.numbers(a, b)) }

func (f Format) signals(a, b uint64) bool { return f.Is(a, SignalingNaN) || f.Is(b, SignalingNaN) }

// MinIEEE is v_min in IEEE mode: MinNum, except that a signaling NaN wins.
func (f Format) MinIEEE(a, b uint64) uint64 {
	if f.signals(a, b) {
		return f.Minimum(a, b)
	}
	return f.MinNum(a, b)
}

// MaxIEEE is v_max in IEEE mode: MaxNum, except that a signaling NaN wins.
func (f Format) MaxIEEE(a, b uint64) uint64 {
	if f.signals(a, b) {
		return f.Maximum(a, b)
	}
	return f.MaxNum(a, b)
}

// Med3 returns the median of three, or as v_med3 does their minimum if one is a NaN.
func (f Format) Med3(a, b, c uint64) uint64 {
	if f.IsNaN(a) || f.IsNaN(b) || f.IsNaN(c) {
		return f.MinIEEE(f.MinIEEE(a, b), c)
	}
	return f.Maximum(f.Minimum(a, b), f.Minimum(f.Maximum(a, b), c))
}

// Clamp limits a to [0, 1]. NaN gives 0, as in the hardware's DX10 clamp mode.
func (f Format) Clamp(a uint64) uint64 {
	if f.IsNaN(a) || a&f.Sign() != 0 {
		return 0
	}
	return min(a, f.One())
}

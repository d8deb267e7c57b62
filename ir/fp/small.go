package fp

import "math"

// Small is a format of at most eight bits. It only stores numbers: arithmetic is done on
// their values, which a float64 holds exactly.
type Small uint8

// The small formats, named for their bits of exponent and fraction.
const (
	E4M3     Small = iota // fp8 of the Open Compute Project, on gfx950 and gfx12: no infinity
	E5M2                  // its bf8, with the infinities and NaNs of IEEE 754
	E2M3                  // fp6; this and the next two have neither infinity nor NaN
	E3M2                  // bf6
	E2M1                  // fp4
	E4M3FNUZ              // fp8 on gfx942: no infinity, and the only NaN is in the place of -0
	E5M2FNUZ              // bf8 on gfx942, likewise
)

type smallLayout struct {
	width, fraction, bias int
	// The codes of the largest number, and of what is given for infinity and NaN.
	largest, inf, nan uint64
}

var smallLayouts = [...]smallLayout{
	E4M3:     {8, 3, 7, 0x7e, 0x7f, 0x7f},
	E5M2:     {8, 2, 15, 0x7b, 0x7c, 0x7f},
	E2M3:     {6, 3, 1, 0x1f, 0x1f, 0x1f},
	E3M2:     {6, 2, 3, 0x1f, 0x1f, 0x1f},
	E2M1:     {4, 1, 1, 0x7, 0x7, 0x7},
	E4M3FNUZ: {8, 3, 8, 0x7f, 0x80, 0x80},
	E5M2FNUZ: {8, 2, 16, 0x7f, 0x80, 0x80},
}

// Width returns the size of a value in bits.
func (s Small) Width() int { return smallLayouts[s].width }

// Sign returns the mask of the sign bit.
func (s Small) Sign() uint64 { return 1 << (s.Width() - 1) }

// HasNaN reports whether the format has a NaN.
func (s Small) HasNaN() bool { return smallLayouts[s].nan > smallLayouts[s].largest }

func (s Small) hasMinusZero() bool { return smallLayouts[s].nan != s.Sign() }

// Float returns the value of the low bits of a.
func (s Small) Float(a uint64) float64 {
	l := &smallLayouts[s]
	magnitude, negative := a&(s.Sign()-1), a&s.Sign() != 0
	var x float64
	switch {
	case magnitude == 0 && negative && !s.hasMinusZero():
		return Double.Float(Double.NaN())
	case magnitude <= l.largest:
		binade := max(int(magnitude>>l.fraction), 1)
		significand := magnitude - uint64(binade-1)<<l.fraction
		x = math.Ldexp(float64(significand), binade-l.bias-l.fraction)
	case magnitude == l.inf && l.inf != l.nan:
		x = math.Inf(1)
	default:
		x = Double.Float(Double.NaN())
	}
	if negative {
		return math.Copysign(x, -1)
	}
	return x
}

// Overflow says what becomes of a value beyond the largest of a small format, infinity included.
type Overflow uint8

const (
	// Escape gives infinity; without one, NaN; and without that, the largest value.
	Escape Overflow = iota
	// Saturate gives the largest value, as under FP16_OVFL.
	Saturate
)

// Round returns the value of the format nearest to x, ties to even. A format without NaN
// gives its largest value for one.
func (s Small) Round(x float64, overflow Overflow) uint64 {
	return s.round(x, overflow, math.RoundToEven)
}

// RoundStochastic adds random/2^32 of a unit in the last place to the magnitude of x, and truncates.
func (s Small) RoundStochastic(x float64, random uint32, overflow Overflow) uint64 {
	return s.round(x, overflow, func(units float64) float64 {
		whole, rest := math.Modf(units)
		if rest >= 1-float64(random)*0x1p-32 {
			return whole + 1
		}
		return whole
	})
}

// round encodes x, given how to round a magnitude that is counted in units in the last place.
func (s Small) round(x float64, overflow Overflow, toWhole func(float64) float64) uint64 {
	l := &smallLayouts[s]
	sign := math.Float64bits(x) >> 63 * s.Sign()
	if math.IsNaN(x) {
		return sign | l.nan
	}
	const beyondAnyRange = 0x1p20
	size := min(math.Abs(x), beyondAnyRange)
	binade := max(Double.exponent(math.Float64bits(size))-Double.Bias()+l.bias, 1)
	// The leading one adds itself to the exponent, and so does a carry from rounding.
	magnitude := uint64(binade-1)<<l.fraction + uint64(toWhole(math.Ldexp(size, l.bias+l.fraction-binade)))
	switch {
	case magnitude == 0 && !s.hasMinusZero():
		return 0
	case magnitude <= l.largest:
		return sign | magnitude
	case overflow == Saturate:
		return sign | l.largest
	}
	return sign | l.inf
}

// E8M0 is the scale of a block of small numbers: a power of two with the bias of a float.
type E8M0 uint8

// ScaleOf returns the exponent of a float as a scale. Zeros and denormals give 2^-127.
func ScaleOf(single uint64) E8M0 { return E8M0(Single.exponent(single)) }

// Float returns the value of the scale. All ones are NaN.
func (e E8M0) Float() float64 {
	if e == math.MaxUint8 {
		return Double.Float(Double.NaN())
	}
	return math.Ldexp(1, int(e)-Single.Bias())
}

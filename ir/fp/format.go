// Package fp is bit-exact floating-point arithmetic for half, bfloat, float and
// double, as IEEE 754 and the GCN hardware define it.
//
// Values travel as their bit patterns in a uint64, and a Format says how to read
// them: fp.Single.Add(a, b). Every operation rounds once, to nearest even, and
// keeps denormals; a caller in flushing mode applies Flush to operands and result.
// A NaN operand comes out quieted, and an invalid operation gives Format.NaN, on
// every host.
package fp

import "math"

// Format is a binary floating-point format.
type Format uint8

// The formats.
const (
	Half Format = iota
	BFloat
	Single
	Double
)

// OfWidth returns the IEEE format of 16, 32 or 64 bits.
func OfWidth(bits int) Format {
	switch bits {
	case 16:
		return Half
	case 32:
		return Single
	}
	return Double
}

// Width returns the size of a value in bits.
func (f Format) Width() int { return [4]int{16, 16, 32, 64}[f&3] }

// FractionBits returns the number of stored significand bits.
func (f Format) FractionBits() int { return [4]int{10, 7, 23, 52}[f&3] }

// Bias returns the exponent bias, which is also the largest exponent.
func (f Format) Bias() int { return [4]int{15, 127, 127, 1023}[f&3] }

// Sign returns the mask of the sign bit.
func (f Format) Sign() uint64 { return [4]uint64{1 << 15, 1 << 15, 1 << 31, 1 << 63}[f&3] }

// Inf returns positive infinity, which is also the mask of the exponent.
func (f Format) Inf() uint64 { return [4]uint64{0x7c00, 0x7f80, 0x7f80_0000, 0x7ff << 52}[f&3] }

// One returns 1.0.
func (f Format) One() uint64 { return uint64(f.Bias()) << f.FractionBits() }

// NaN returns the default quiet NaN.
func (f Format) NaN() uint64 { return f.quiet(f.Inf()) }

// quiet sets the bit that makes a NaN quiet.
func (f Format) quiet(a uint64) uint64 { return a | 1<<(f.FractionBits()-1) }

// Abs clears the sign.
func (f Format) Abs(a uint64) uint64 { return a & (f.Sign() - 1) }

// Neg flips the sign.
func (f Format) Neg(a uint64) uint64 { return a ^ f.Sign() }

// IsNaN reports whether a is a NaN.
func (f Format) IsNaN(a uint64) bool { return f.Abs(a) > f.Inf() }

// Flush turns a denormal into a zero of the same sign.
func (f Format) Flush(a uint64) uint64 {
	if a&f.Inf() == 0 {
		return a & f.Sign()
	}
	return a
}

// Canonicalize quiets a NaN and leaves any other value alone.
func (f Format) Canonicalize(a uint64) uint64 {
	if f.IsNaN(a) {
		return f.quiet(a)
	}
	return a
}

// exponent returns the biased exponent field.
func (f Format) exponent(a uint64) int { return int(a & f.Inf() >> f.FractionBits()) }

// Class is a set of classes of values, in the bit order of llvm.is.fpclass and v_cmp_class.
type Class uint16

// The classes, and common unions of them.
const (
	SignalingNaN Class = 1 << iota
	QuietNaN
	NegInf
	NegNormal
	NegSubnormal
	NegZero
	PosZero
	PosSubnormal
	PosNormal
	PosInf

	AnyNaN  = SignalingNaN | QuietNaN
	AnyInf  = NegInf | PosInf
	AnyZero = NegZero | PosZero
)

// Classify returns the one class that a belongs to.
func (f Format) Classify(a uint64) Class {
	var distance int // from zero
	switch magnitude := f.Abs(a); {
	case magnitude >= f.NaN():
		return QuietNaN
	case magnitude > f.Inf():
		return SignalingNaN
	case magnitude == f.Inf():
		distance = 3
	case f.exponent(a) != 0:
		distance = 2
	case magnitude != 0:
		distance = 1
	}
	if a&f.Sign() != 0 {
		return NegZero >> distance
	}
	return PosZero << distance
}

// Is reports whether a belongs to one of the classes.
func (f Format) Is(a uint64, classes Class) bool { return f.Classify(a)&classes != 0 }

// Float returns the value of a, exactly. A NaN keeps its payload and may be quieted.
func (f Format) Float(a uint64) float64 {
	switch f {
	case Double:
		return math.Float64frombits(a)
	case Single:
		return float64(math.Float32frombits(uint32(a)))
	case BFloat:
		return float64(math.Float32frombits(uint32(a) << 16))
	}
	return HalfValue(a)
}

// HalfValue is [Format.Float] for a half, and small enough to be inlined.
func HalfValue(a uint64) float64 {
	const sign, exponent = 1 << 15, 0x7c00
	bits := a&sign<<48 | a&(sign-1)<<42
	if a&exponent == exponent {
		return math.Float64frombits(bits | 0x7ff<<52)
	}
	return math.Float64frombits(bits) * 0x1p1008 // the difference of the biases
}

// Rounding is a rounding direction, numbered as in the hardware's MODE register.
type Rounding uint8

// The rounding directions.
const (
	NearestEven Rounding = iota
	Upward
	Downward
	TowardZero
)

// Round returns the value of the format nearest to x.
func (f Format) Round(x float64) uint64 {
	switch f {
	case Double:
		return math.Float64bits(x)
	case Single:
		return uint64(math.Float32bits(float32(x)))
	}
	return f.RoundTo(x, NearestEven)
}

// RoundTo rounds x to the format in the given direction.
func (f Format) RoundTo(x float64, mode Rounding) uint64 {
	bits := math.Float64bits(x)
	if f == Double {
		return bits
	}
	sign := bits >> 63 * f.Sign()
	drop := Double.FractionBits() - f.FractionBits()
	significand := bits & (1<<52 - 1)
	switch {
	case math.IsNaN(x):
		return sign | f.NaN() | significand>>drop
	case math.IsInf(x, 0):
		return sign | f.Inf()
	case Double.exponent(bits) != 0:
		significand |= 1 << 52
	}
	exponent := Double.exponent(bits) - Double.Bias() + f.Bias()
	if exponent < 1 {
		drop, exponent = min(drop+1-exponent, 63), 1
	}
	// The leading one adds itself to the exponent, and so does a carry from rounding.
	magnitude := uint64(exponent-1)<<f.FractionBits() + significand>>drop
	rest, half := significand&(1<<drop-1), uint64(1)<<(drop-1)
	outward := mode == Upward && sign == 0 || mode == Downward && sign != 0
	if outward && rest != 0 || mode == NearestEven && rest+magnitude&1 > half {
		magnitude++
	}
	if outward || mode == NearestEven {
		return sign | min(magnitude, f.Inf())
	}
	return sign | min(magnitude, f.Inf()-1)
}

// Convert returns a, a value of format from, in format f.
func (f Format) Convert(from Format, a uint64) uint64 {
	return f.Canonicalize(f.Round(from.Float(a)))
}

// FromUint returns the value nearest to n.
func (f Format) FromUint(n uint64) uint64 {
	if f != Double && n >= 1<<53 {
		// Fold the bits that a double cannot hold into a sticky one.
		n = n&^0x7ff | min(n&0x7ff, 1)<<11
	}
	return f.Round(float64(n))
}

// FromInt returns the value nearest to n.
func (f Format) FromInt(n int64) uint64 {
	if n < 0 {
		return f.Neg(f.FromUint(-uint64(n)))
	}
	return f.FromUint(uint64(n))
}

// ToInt truncates a to a signed integer of 1 to 64 bits. It saturates, and NaN gives 0.
func (f Format) ToInt(a uint64, bits int) int64 {
	lowest := int64(-1) << (bits - 1)
	switch x := f.Float(a); {
	case math.IsNaN(x):
		return 0
	case x <= float64(lowest):
		return lowest
	case x >= -float64(lowest):
		return ^lowest
	default:
		return int64(x)
	}
}

// ToUint truncates a to an unsigned integer of 1 to 64 bits. It saturates, and NaN gives 0.
func (f Format) ToUint(a uint64, bits int) uint64 {
	switch x := f.Float(a); {
	case math.IsNaN(x) || x <= 0:
		return 0
	case x >= 2*float64(uint64(1)<<(bits-1)):
		return math.MaxUint64 >> (64 - bits)
	default:
		return uint64(x)
	}
}

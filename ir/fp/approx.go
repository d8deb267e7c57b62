package fp

import (
	"math"
	"math/big"
)

// The hardware approximates these functions; here they are computed in double
// and rounded once more.

// EstimateULPs is how far v_rcp_f64, v_rsq_f64 and v_sqrt_f64 may be from the right result.
const EstimateULPs = 1 << 29

// Estimate spoils exact, the result of one of those for the operand a, so that code
// which relies on more than they promise goes wrong. It is off by at least half of
// EstimateULPs and by less than all, in a direction that depends on a.
//
// Zeros, infinities and NaNs stay. So does the result for a significand of all ones:
// its reciprocal is all but a tie, which Newton's method misses from any other start.
func Estimate(exact, a uint64) uint64 {
	const (
		fraction = 1<<52 - 1
		golden   = 0x9e3779b97f4a7c15
	)
	if Double.Is(exact, AnyZero|AnyInf|AnyNaN) || a&fraction == fraction {
		return exact
	}
	hash := (a ^ a>>32) * golden
	miss := EstimateULPs/2 + hash>>33%(EstimateULPs/2)
	// Staying within the binade keeps the size of an ULP, and the result finite.
	if low := exact & fraction; low+miss > fraction || hash>>63 != 0 && low > miss {
		return exact - miss
	}
	return exact + miss
}

// Rcp returns 1/a.
func (f Format) Rcp(a uint64) uint64 { return f.Div(f.One(), a) }

// Rsq returns 1/sqrt(a).
func (f Format) Rsq(a uint64) uint64 {
	if f != Double || !f.Is(a, PosNormal|PosSubnormal) {
		return f.apply(func(x float64) float64 { return 1 / math.Sqrt(x) }, a)
	}
	const precision = 192
	root := new(big.Float).SetPrec(precision).Sqrt(big.NewFloat(f.Float(a)))
	x, _ := root.Quo(big.NewFloat(1), root).Float64()
	return f.Round(x)
}

// Exp2 returns 2^a.
func (f Format) Exp2(a uint64) uint64 { return f.apply(math.Exp2, a) }

// Log2 returns the base-2 logarithm of a.
func (f Format) Log2(a uint64) uint64 { return f.apply(log2, a) }

// log2 avoids the cancellation that math.Log2 suffers just above 1.
func log2(x float64) float64 {
	if x > 0.5 && x < 2 {
		return math.Log1p(x-1) * math.Log2E
	}
	return math.Log2(x)
}

// SinTurns returns sin(2πa), as v_sin does.
func (f Format) SinTurns(a uint64) uint64 {
	if f.Abs(a) == 0 {
		return a
	}
	return f.result(sinTurns(f.Float(a), 0), a, a)
}

// CosTurns returns cos(2πa), as v_cos does.
func (f Format) CosTurns(a uint64) uint64 { return f.result(sinTurns(f.Float(a), 1), a, a) }

// sinTurns returns the sine of x turns and some quarter turns. The reduction to
// an eighth of a turn is exact, so multiples of a quarter give exact results.
func sinTurns(x float64, quarters int) float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return math.NaN()
	}
	x -= math.Trunc(x)
	nearest := math.Round(4 * x)
	sin, cos := math.Sincos(2 * math.Pi * (x - nearest/4))
	return [4]float64{sin, cos, 0 - sin, -cos}[(int(nearest)+quarters)&3]
}

// twoOverPi holds the first 1216 bits of the fraction of 2/π.
var twoOverPi = [...]uint64{
	0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
	0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
	0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
	0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
	0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// TrigPreop is v_trig_preop_f64: the segment-th run of 53 bits of 2/π that
// matters when reducing the double a, at its true scale, or 2^128 times that
// for a huge a.
func TrigPreop(a uint64, segment uint32) uint64 {
	exponent := Double.exponent(a)
	skip := int(segment&31)*53 + max(exponent-1077, 0)
	var bits uint64
	for i := skip; i < skip+53; i++ {
		bits <<= 1
		if i <= 1200 {
			bits |= twoOverPi[i/64] >> (63 - i%64) & 1
		}
	}
	scale := -53 - skip
	if exponent >= 1968 {
		scale += 128
	}
	// The hardware truncates a denormal. So does this: the first bit that one loses is always bit 1074, a zero.
	return Double.Round(math.Ldexp(float64(bits), scale))
}

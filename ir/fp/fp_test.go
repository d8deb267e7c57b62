package fp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/x448/float16"
)

func TestValues(t *testing.T) {
	const nan, signaling, inf, one, two = 0x7fc00000, 0x7f800001, 0x7f800000, 0x3f800000, 0x40000000
	s := func(x float64) uint64 { return Single.Round(x) }
	for name, test := range map[string]struct{ got, want uint64 }{
		"half rounds once":       {Half.Round(1 + 0x1p-11 + 0x1p-40), 0x3c01},
		"half ties to even":      {Half.Round(1 + 0x1p-11), 0x3c00},
		"half overflows":         {Half.Round(65520), 0x7c00},
		"toward zero is finite":  {Half.RoundTo(1e9, TowardZero), 0x7bff},
		"downward leaves zero":   {Half.RoundTo(-1e-300, Downward), 0x8001},
		"bfloat":                 {BFloat.Round(1 + 0x1.8p-7), 0x3f82},
		"integer rounds once":    {Single.FromUint(1<<63 + 1<<39 + 1), 0x5f000001},
		"lowest integer":         {Single.FromInt(math.MinInt64), 0xdf000000},
		"signed saturates":       {uint64(Double.ToInt(Double.Round(0x1p63), 64)), math.MaxInt64},
		"unsigned saturates":     {Single.ToUint(s(256), 8), 255},
		"NaN converts to zero":   {Single.ToUint(nan, 32), 0},
		"invalid gives +NaN":     {Single.Sub(inf, inf), nan},
		"payload survives":       {Single.Add(one, signaling), nan | 1},
		"flush keeps the sign":   {Single.Flush(0x80000001), 0x80000000},
		"minnum skips NaN":       {Single.MinNum(signaling, one), one},
		"v_min signals":          {Single.MinIEEE(signaling, one), nan | 1},
		"zeros are ordered":      {Single.MaxNum(0x80000000, 0), 0},
		"median":                 {Single.Med3(s(3), one, two), two},
		"median with NaN":        {Single.Med3(nan, two, one), one},
		"fract stays below one":  {Single.Fract(s(-1e-20)), one - 1},
		"fract of infinity":      {Single.Fract(inf), nan},
		"ldexp into denormals":   {Single.Ldexp(s(1.5), -149), 2},
		"ldexp by a huge power":  {Single.Ldexp(one, math.MaxInt), inf},
		"legacy zero":            {Single.MulLegacy(0, inf), 0},
		"half a turn":            {Single.SinTurns(s(0.5)), 0},
		"a quarter turn":         {Single.CosTurns(s(-0.25)), 0},
		"a twelfth of a turn":    {Half.SinTurns(Half.Round(1.0 / 12)), 0x3800},
		"log2 just above one":    {Single.Log2(one + 1), 0x3438aa3a},
		"double rsq":             {Double.Rsq(Double.Round(2)), Double.Round(math.Sqrt2 / 2)},
		"the first bits of 2/pi": {TrigPreop(Double.One(), 0), 0x3fe45f306dc9c882},
		"the next bits of 2/pi":  {TrigPreop(Double.One(), 1), 0x3c94a7f09d5f47d4},
		"class of a denormal":    {uint64(Half.Classify(0x8001)), uint64(NegSubnormal)},
		"class of infinity":      {uint64(Single.Classify(inf)), uint64(PosInf)},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %#x, want %#x", name, test.got, test.want)
		}
	}
}

func TestHalfAgreesWithFloat16(t *testing.T) {
	for a := range uint64(1 << 16) {
		x := float16.Frombits(uint16(a)).Float32()
		if Half.IsNaN(a) {
			continue
		}
		if got := Half.Float(a); got != float64(x) {
			t.Fatalf("%#x is %v, want %v", a, got, x)
		}
		for _, step := range []uint32{0, 0xfff, 0x1000, 0x1001} {
			y := math.Float32frombits(math.Float32bits(x) + step)
			if got, want := Half.Round(float64(y)), float16.Fromfloat32(y).Bits(); got != uint64(want) {
				t.Fatalf("%v rounds to %#x, want %#x", y, got, want)
			}
		}
	}
}

// randomFinite favours the ends of the exponent range and short significands.
func randomFinite(r *rand.Rand, f Format) uint64 {
	exponent := []int{0, r.IntN(30), 2*f.Bias() - r.IntN(4), f.Bias() + r.IntN(3), r.IntN(2 * f.Bias())}[r.IntN(5)]
	fraction := r.Uint64() >> r.IntN(64) << r.IntN(64) & (1<<f.FractionBits() - 1)
	return r.Uint64()&f.Sign() | uint64(exponent)<<f.FractionBits() | fraction
}

func TestFMARoundsOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		a, b, c := randomFinite(r, Single), randomFinite(r, Single), randomFinite(r, Single)
		exact := new(big.Float).SetPrec(1000).Mul(big.NewFloat(Single.Float(a)), big.NewFloat(Single.Float(b)))
		want, _ := exact.Add(exact, big.NewFloat(Single.Float(c))).Float32()
		if got := Single.FMA(a, b, c); got != uint64(math.Float32bits(want)) {
			t.Fatalf("fma(%#x, %#x, %#x) = %#x, want %v", a, b, c, got, want)
		}
	}
}

// divideAsGCN follows the instructions that a compiler emits for an exact division.
func divideAsGCN(f Format, num, den uint64) uint64 {
	d, _ := f.DivScale(den, den, num)
	n, rescale := f.DivScale(num, den, num)
	reciprocal := f.Flush(f.Rcp(f.Flush(d)))
	reciprocal = f.FMA(f.FMA(f.Neg(d), reciprocal, f.One()), reciprocal, reciprocal)
	q := f.Mul(n, reciprocal)
	if f == Single {
		q = f.FMA(f.FMA(f.Neg(d), q, n), reciprocal, q)
	}
	return f.DivFixup(f.DivFMAs(f.FMA(f.Neg(d), q, n), reciprocal, q, rescale), den, num)
}

func TestDivisionSequenceIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, f := range []Format{Single, Double} {
		for range 200_000 {
			num, den := randomFinite(r, f), randomFinite(r, f)
			if got, want := divideAsGCN(f, num, den), f.Div(num, den); got != want {
				t.Fatalf("%#x / %#x = %#x, want %#x", num, den, got, want)
			}
		}
	}
}

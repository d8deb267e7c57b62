package fp

import (
	"math"
	"testing"
)

func TestSmallFormatsHaveTheirRanges(t *testing.T) {
	for _, c := range []struct {
		format           Small
		least, largest   float64
		one              uint64
		nans, infinities int
	}{
		{E4M3, 0x1p-9, 448, 0x38, 2, 0},
		{E5M2, 0x1p-16, 57344, 0x3c, 6, 2},
		{E4M3FNUZ, 0x1p-10, 240, 0x40, 1, 0},
		{E5M2FNUZ, 0x1p-17, 57344, 0x40, 1, 0},
		{E2M3, 0.125, 7.5, 0x08, 0, 0},
		{E3M2, 0.0625, 28, 0x0c, 0, 0},
		{E2M1, 0.5, 6, 0x2, 0, 0},
	} {
		s := c.format
		var largest float64
		var nans, infinities int
		for code := range uint64(1) << s.Width() {
			x := s.Float(code)
			switch {
			case math.IsNaN(x):
				nans++
				continue
			case math.IsInf(x, 0):
				infinities++
			default:
				largest = max(largest, x)
			}
			if back, random := s.Round(x, Escape), s.RoundStochastic(x, math.MaxUint32, Escape); back != code || random != code {
				t.Errorf("format %d: %#x is %v, which rounds to %#x and %#x", s, code, x, back, random)
			}
		}
		if s.Float(1) != c.least || s.Float(c.one) != 1 || largest != c.largest || nans != c.nans || infinities != c.infinities || s.HasNaN() != (nans > 0) {
			t.Errorf("format %d: from %v to %v, one is %v, %d NaNs, %d infinities", s, s.Float(1), largest, s.Float(c.one), nans, infinities)
		}
	}
}

func TestSmallRounding(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, c := range []struct {
		format             Small
		x                  float64
		escaped, saturated uint64
	}{
		{E4M3, 1.0625, 0x38, 0x38}, {E4M3, 1.1875, 0x3a, 0x3a}, {E4M3, 1.97, 0x40, 0x40},
		{E4M3, 464, 0x7e, 0x7e}, {E4M3, 465, 0x7f, 0x7e}, {E4M3, -inf, 0xff, 0xfe}, {E4M3, nan, 0x7f, 0x7f},
		{E4M3, -0x1p-10, 0x80, 0x80}, {E4M3, 0x1.1p-10, 0x01, 0x01}, {E4M3, 0x1.fp-7, 0x08, 0x08},
		{E5M2, 61439, 0x7b, 0x7b}, {E5M2, -61440, 0xfc, 0xfb}, {E5M2, 1e300, 0x7c, 0x7b},
		{E4M3FNUZ, -0x1p-12, 0, 0}, {E4M3FNUZ, 247, 0x7f, 0x7f}, {E4M3FNUZ, -248, 0x80, 0xff},
		{E5M2FNUZ, inf, 0x80, 0x7f}, {E5M2FNUZ, nan, 0x80, 0x80},
		{E2M1, 2.5, 0x4, 0x4}, {E2M1, 5, 0x6, 0x6}, {E2M1, 0.25, 0, 0}, {E2M1, -100, 0xf, 0xf},
		{E2M3, inf, 0x1f, 0x1f}, {E3M2, -26, 0x3e, 0x3e},
	} {
		if escaped, saturated := c.format.Round(c.x, Escape), c.format.Round(c.x, Saturate); escaped != c.escaped || saturated != c.saturated {
			t.Errorf("format %d rounds %v to %#x and %#x, want %#x and %#x", c.format, c.x, escaped, saturated, c.escaped, c.saturated)
		}
	}
}

func TestStochasticRoundingCarriesAtTheRest(t *testing.T) {
	const x = -1.03125 // a quarter of the way from -1 to -1.125
	for random, want := range map[uint32]uint64{0: 0xb8, 0xbfff_ffff: 0xb8, 0xc000_0000: 0xb9} {
		if got := E4M3.RoundStochastic(x, random, Escape); got != want {
			t.Errorf("with %#x: got %#x, want %#x", random, got, want)
		}
	}
}

func TestScales(t *testing.T) {
	for x, want := range map[float64]float64{1: 1, -7: 4, 0: 0x1p-127, 0x1.8p127: 0x1p127} {
		if got := ScaleOf(Single.Round(x)).Float(); got != want {
			t.Errorf("the scale of %v is %v, want %v", x, got, want)
		}
	}
	if got := ScaleOf(Single.Inf()).Float(); !math.IsNaN(got) {
		t.Errorf("the scale of infinity is %v", got)
	}
}

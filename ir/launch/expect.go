package launch

import (
	"bytes"
	"math"
	"slices"
)

// Expectation is what a buffer must hold after the launch.
type Expectation struct {
	// Data is as long as the buffer, whose type it has.
	Data []byte
	Tolerance
}

// Tolerance lets an element be off by Absolute + Relative × |expected|.
type Tolerance struct{ Absolute, Relative float64 }

// Mismatch is an element that is not as expected.
type Mismatch struct {
	Index     int
	Got, Want []byte
	// Off is the distance between the two. It is infinite where one is not finite, or has no type.
	Off float64
}

// Comparison is how a buffer differs from what was expected.
type Comparison struct {
	Elements, Mismatches int
	// First and Worst are set if there are mismatches. The worst is the furthest beyond its tolerance.
	First, Worst Mismatch
	// MostOff is the largest distance of any element, tolerated or not.
	MostOff float64
}

// Compare holds the final content of a buffer against its Expect. Any NaN equals any other, and 0 equals -0.
func (a Arg) Compare(final []byte) (c Comparison) {
	size, worst := a.Type.Size(), 0.0
	for got := range slices.Chunk(final, size) {
		m := Mismatch{Index: c.Elements, Got: got, Want: a.Expect.Data[c.Elements*size:][:len(got)]}
		c.Elements++
		if bytes.Equal(m.Got, m.Want) {
			continue
		}
		var magnitude float64
		m.Off, magnitude = a.Type.distance(m.Got, m.Want)
		c.MostOff = max(c.MostOff, m.Off)
		excess := m.Off - a.Expect.Absolute - a.Expect.Relative*magnitude
		if excess <= 0 {
			continue
		}
		if c.Mismatches == 0 {
			c.First = m
		}
		if excess > worst {
			c.Worst, worst = m, excess
		}
		c.Mismatches++
	}
	return c
}

// distance compares two elements whose bits differ. The magnitude is that of want, and is finite.
func (e Element) distance(got, want []byte) (off, magnitude float64) {
	x, y := e.bits(got), e.bits(want)
	format, isFloat := e.Format()
	switch {
	case e == "":
		return math.Inf(1), 0
	case e.isSigned():
		return float64(uint64(max(int64(x), int64(y)) - min(int64(x), int64(y)))), math.Abs(float64(int64(y)))
	case !isFloat:
		return float64(max(x, y) - min(x, y)), float64(y)
	case format.IsNaN(x) && format.IsNaN(y):
		return 0, 0
	case format.Abs(x) >= format.Inf() || format.Abs(y) >= format.Inf():
		return math.Inf(1), 0
	}
	return math.Abs(format.Float(x) - format.Float(y)), math.Abs(format.Float(y))
}

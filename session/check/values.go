package check

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"wavestep/ir"
	"wavestep/ir/fp"
)

// A theme decides the numbers of one input. Bugs in arithmetic need two operands to be
// special at once, which independent draws rarely give, so most themes fill every
// scalar from a palette of two values.
type theme struct {
	palette   []int64 // if empty, each integer is drawn afresh
	alternate bool    // take the palette in turn, not at random
	tame      bool    // small numbers, which serve as indexes and trip counts
}

// numbers draws scalars for one function.
type numbers struct {
	*rand.Rand
	widths    []int   // to which the function may narrow integers
	constants []int64 // that it compares with
	theme     theme
	turn      int
}

// maxHints bounds the widths and the constants taken from a function.
const maxHints = 12

func addHint[T comparable](hints []T, hint T) []T {
	if len(hints) < maxHints && !slices.Contains(hints, hint) {
		return append(hints, hint)
	}
	return hints
}

// study takes note of the edges that a function's own types and constants suggest.
func (n *numbers) study(f *ir.Function) {
	width := func(w int) {
		if w > 1 && w <= 64 {
			n.widths = addHint(n.widths, w)
		}
	}
	for inst := range f.Insts() {
		t := inst.Type().Scalar()
		if t.IsInt() {
			width(t.Bits)
		}
		if inst.Op == ir.SExt || inst.Op == ir.ZExt {
			width(inst.Operand(0).Type().Scalar().Bits)
		}
		for _, operand := range inst.Operands() {
			switch c := ir.Number(operand); {
			case c == nil || !c.Type().IsInt():
			case inst.Op == ir.AShr || inst.Op == ir.LShr:
				width(t.Bits - int(c.Int()))
			case inst.Op == ir.And:
				width(bits.Len64(c.Bits()))
			case inst.Op == ir.ICmp || inst.Op == ir.Switch:
				n.constants = addHint(n.constants, c.Int())
			}
		}
	}
	width(32)
}

// themes returns those that every function gets before random ones: the first of them even if it runs long.
func (n *numbers) themes() (first, rest []theme) {
	first = []theme{{tame: true}, {tame: true}, {tame: true}, {tame: true}, {}, {}, {}, {}}
	for _, w := range n.widths {
		pair := []int64{-1 << (w - 1), -1}
		first = append(first, theme{palette: pair, alternate: true}, theme{palette: []int64{pair[1], pair[0]}, alternate: true})
		rest = append(rest, slices.Repeat([]theme{{palette: pair}}, 6)...)
	}
	return first, rest
}

func (n *numbers) randomTheme() theme {
	switch n.IntN(6) {
	case 0:
		return theme{tame: true}
	case 1, 2:
		return theme{}
	case 3: // just short of a multiple, where a quotient is easily one too large
		top := int64(1) << (min(pick(n, n.widths), 62) - n.IntN(2))
		divisor := 1 + n.Int64N(min(top, 1<<n.IntN(16)))
		return theme{palette: []int64{(top-n.Int64N(top/2))/divisor*divisor - 1, divisor}, alternate: n.IntN(2) == 0}
	}
	return theme{palette: []int64{n.edge(), n.edge()}}
}

func pick[T any](n *numbers, choices []T) T { return choices[n.IntN(len(choices))] }

func (n *numbers) edge() int64 {
	near := n.Int64N(3) - 1
	switch n.IntN(8) {
	case 0, 1:
		return near
	case 2:
		return n.Int64N(33) - 16
	case 3:
		return 1<<(pick(n, n.widths)-n.IntN(2)) + near
	case 4:
		return -1<<(pick(n, n.widths)-1) + near
	case 5:
		if len(n.constants) > 0 {
			return pick(n, n.constants) + near
		}
	case 6:
		return int64(n.Uint64()) >> n.IntN(64)
	}
	return int64(n.Uint64())
}

// integer returns a number that the caller cuts to its width.
func (n *numbers) integer() int64 {
	switch t := n.theme; {
	case t.tame:
		return 1 + n.Int64N(15)
	case t.alternate:
		n.turn++
		return t.palette[(n.turn-1)%len(t.palette)]
	case len(t.palette) > 0:
		return pick(n, t.palette)
	}
	return n.edge()
}

func (n *numbers) float(f fp.Format) uint64 {
	sign := f.Sign() * n.Uint64N(2)
	leastNormal := uint64(1) << f.FractionBits()
	switch kind := n.IntN(8); {
	case n.theme.tame:
		return f.Round(0.25 + 8*n.Float64())
	case kind < 3:
		return sign | pick(n, []uint64{0, 1, leastNormal - 1, leastNormal, f.One() - 1, f.One(), f.One() + 1, f.Inf() - 1, f.Inf(), f.Inf(), f.NaN()})
	case kind == 3:
		return sign | f.Round(float64(n.IntN(16))/2)
	case kind == 4:
		return sign | n.Uint64N(f.Inf())
	}
	return sign | f.Round(math.Ldexp(1+n.Float64(), n.IntN(16)-8))
}

package target

import (
	"cmp"
	"strconv"
	"strings"

	"wavestep/ir"
)

// DenormalKind says what becomes of a denormal, as "denormal-fp-math" spells it.
type DenormalKind string

// The treatments of denormals.
const (
	IEEE         DenormalKind = "ieee"          // kept
	PreserveSign DenormalKind = "preserve-sign" // flushed to a zero of the same sign
	PositiveZero DenormalKind = "positive-zero" // may be flushed to +0
	Dynamic      DenormalKind = "dynamic"       // as the caller left the mode register
)

// Flushes reports whether denormals are sure to become zeros. The hardware can only
// flush to a zero of the same sign, so under PositiveZero it keeps them, as with llc.
func (k DenormalKind) Flushes() bool { return k == PreserveSign }

// DenormalMode is the treatment of denormal results and operands.
type DenormalMode struct{ Output, Input DenormalKind }

// Denormals returns a function's mode for a floating-point type or a vector of one.
func Denormals(g *ir.Global, t *ir.Type) DenormalMode {
	text := g.Attrs.Value("denormal-fp-math")
	if t.Scalar() == ir.Float {
		text = cmp.Or(g.Attrs.Value("denormal-fp-math-f32"), text)
	}
	output, input, _ := strings.Cut(cmp.Or(text, string(IEEE)), ",")
	return DenormalMode{DenormalKind(output), DenormalKind(cmp.Or(input, output))}
}

// MaxWorkGroupSize is the most work-items that a work-group can have.
const MaxWorkGroupSize = 1024

// FlatWorkGroupSize returns the bounds on the work-items in a work-group that runs a function.
func FlatWorkGroupSize(g *ir.Global) (least, most int) {
	return bounds(g.Attrs.Value("amdgpu-flat-work-group-size"), MaxWorkGroupSize)
}

// RequiredWorkGroupSize returns a kernel's !reqd_work_group_size, if it has one.
func RequiredWorkGroupSize(g *ir.Global) (size [3]int, ok bool) {
	node := g.Meta.Get("reqd_work_group_size")
	for axis := range size {
		c := node.Const(axis)
		if c == nil || c.Int() < 1 || c.Int() > MaxWorkGroupSize {
			return [3]int{}, false
		}
		size[axis] = int(c.Int())
	}
	return size, true
}

// MaxWorkItemID returns the greatest work-item ID along an axis: 0, 1 or 2.
func MaxWorkItemID(g *ir.Global, axis int) int {
	if size, ok := RequiredWorkGroupSize(g); ok {
		return size[axis] - 1
	}
	_, most := FlatWorkGroupSize(g)
	return most - 1
}

// WavesPerEU returns the bounds on occupancy for a function: those it asks for, with
// the least raised to what its largest work-group needs to fit on one compute unit.
func (c *CPU) WavesPerEU(g *ir.Global) (least, most int) {
	const simds = 4
	_, items := FlatWorkGroupSize(g)
	needed := min((items+simds*c.WaveSize-1)/(simds*c.WaveSize), c.MaxWaves)
	least, most = bounds(g.Attrs.Value("amdgpu-waves-per-eu"), c.MaxWaves)
	return max(least, needed), max(most, needed)
}

// bounds reads "least" or "least,most". What is absent or out of range gives 1 and limit.
func bounds(text string, limit int) (least, most int) {
	first, second, _ := strings.Cut(text, ",")
	least, _ = strconv.Atoi(strings.TrimSpace(first))
	most, err := strconv.Atoi(strings.TrimSpace(second))
	if err != nil {
		most = limit
	}
	if least < 1 || least > most || most > limit {
		return 1, limit
	}
	return least, most
}

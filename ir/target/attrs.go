package target

import (
	"cmp"
	"slices"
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

// IEEEMode reports whether the hardware runs a function in the mode that quiets signalling NaNs. Shaders must ask for it.
func IEEEMode(g *ir.Global) bool {
	if stated := g.Attrs.Value("amdgpu-ieee"); stated != "" {
		return stated != "false"
	}
	return !g.IsShader()
}

// MaxWorkGroupSize is the most work-items that a work-group can have.
const MaxWorkGroupSize = 1024

// FlatWorkGroupSize returns the bounds on the work-items in a work-group that runs a function.
func FlatWorkGroupSize(g *ir.Global) (least, most int) {
	least, most, _ = bounds(g.Attrs.Value("amdgpu-flat-work-group-size"), MaxWorkGroupSize)
	return least, most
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

// oneWaveShaders are the calling conventions whose groups are a single wave unless they say otherwise.
var oneWaveShaders = []ir.CallConv{"amdgpu_vs", "amdgpu_ls", "amdgpu_hs", "amdgpu_es", "amdgpu_gs", "amdgpu_ps"}

// WavesPerGroup returns the bounds on the waves in a work-group that runs a function.
func (c *CPU) WavesPerGroup(g *ir.Global) (least, most int) {
	least, most, ok := bounds(g.Attrs.Value("amdgpu-flat-work-group-size"), MaxWorkGroupSize)
	if !ok && slices.Contains(oneWaveShaders, g.Conv) {
		return 1, 1
	}
	return (least + c.WaveSize - 1) / c.WaveSize, (most + c.WaveSize - 1) / c.WaveSize
}

// LeastWaves returns how many waves must fit on a SIMD for a function's largest work-group to run.
func (c *CPU) LeastWaves(g *ir.Global) int {
	if c.Arch() == R600 {
		return 1
	}
	_, largest := c.WavesPerGroup(g)
	return (largest + c.Unit.SIMDs - 1) / c.Unit.SIMDs
}

// WavesPerEU returns the bounds on occupancy that a function asks for.
// As in LLVM, a request is void if its minimum is below [CPU.LeastWaves].
func (c *CPU) WavesPerEU(g *ir.Global) (least, most int) {
	least, most, _ = bounds(g.Attrs.Value("amdgpu-waves-per-eu"), c.MaxWaves)
	if needed := c.LeastWaves(g); least < needed {
		return needed, c.MaxWaves
	}
	return least, most
}

// bounds reads "least" or "least,most". What is absent or out of range gives 1, limit and false.
func bounds(text string, limit int) (least, most int, ok bool) {
	first, second, _ := strings.Cut(text, ",")
	least, _ = strconv.Atoi(strings.TrimSpace(first))
	most, err := strconv.Atoi(strings.TrimSpace(second))
	if err != nil {
		most = limit
	}
	if least < 1 || least > most || most > limit {
		return 1, limit, false
	}
	return least, most, true
}

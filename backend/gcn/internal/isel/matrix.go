package isel

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

var (
	broadcastSize  = immediate(8, func(d *draft, n uint8) { d.mods.CBSZ = n })
	broadcastBlock = immediate(16, func(d *draft, n uint8) { d.mods.ABID = n })
	lanePattern    = immediate(8, func(d *draft, n uint8) { d.mods.BLGP = n })
)

// matrixProduct selects MFMA and WMMA, and their sparse kin. The sum is made in VGPRs, in place.
func (s *selector) matrixProduct(call *ir.Inst, name string) ([]word, bool) {
	family, _, _ := strings.Cut(name, ".")
	if !slices.Contains([]string{"mfma", "smfmac", "wmma", "swmmac"}, family) {
		return nil, false
	}
	name, isTied := strings.CutSuffix(name, ".tied")
	op := s.opcodeNamed(name)
	if op == isa.Invalid {
		return s.lacks(call), true
	}
	d := s.newDraft(op)
	sum := role(addend)
	if isTied {
		sum = source
	}
	switch m := d.info.Matrix; {
	case m.A == isa.ElemF8F6F4:
		d = s.scaledProduct(call, op)
	case family == "mfma":
		d.take(call, source, source, addend, broadcastSize, broadcastBlock, lanePattern)
	case family == "smfmac":
		d.take(call, source, source, accumulated, source, broadcastSize, broadcastBlock)
	case m.Sparse && m.D == isa.ElemI32:
		d.take(call, signs, source, signs, source, accumulated, source, clamps)
	case m.Sparse:
		d.take(call, source, source, accumulated, source)
	case m.D == isa.ElemI32:
		d.take(call, signs, source, signs, source, addend, clamps)
	default:
		d.take(call, source, source, sum, opSel(2, 1))
	}
	return d.result(call), true
}

// accumulated is the role of the addend of a sparse product, which has no operand for it.
func accumulated(d *draft, arg ir.Value) { d.old = d.bitsOf(arg) }

// addend is the role of the matrix that a product is added to. One inline constant can stand for all its elements.
func addend(d *draft, arg ir.Value) {
	slot := d.slot()
	elements := slices.Collect(slices.Chunk(d.bitsOf(arg), slot.Type.Bits()/32))
	first := elements[0]
	isSplat := !slices.ContainsFunc(first, word.IsTemp) &&
		!slices.ContainsFunc(elements, func(e []word) bool { return !slices.Equal(e, first) })
	if !isSplat {
		source(d, arg)
		return
	}
	if c := d.join(first...); c.Value() == 0 || arg.Type().Scalar().Bits > 16 && isa.IsInline(c.Value(), slot.Type) {
		d.args = append(d.args, c)
		return
	}
	source(d, arg)
}

var unscaledProducts = map[isa.Op]isa.Op{
	isa.VMfmaScaleF32_16x16x128F8f6f4: isa.VMfmaF32_16x16x128F8f6f4, isa.VMfmaScaleF32_32x32x64F8f6f4: isa.VMfmaF32_32x32x64F8f6f4,
}

// scaledProduct takes (A, B, C, the formats of A and B, and for each a byte and the word that has its scale there).
// Two constant scales of 0 ask for no scaling.
func (s *selector) scaledProduct(call *ir.Inst, op isa.Op) *draft {
	const firstScale = 5
	isScaled := s.word(call.Arg(firstScale+1)) != zero || s.word(call.Arg(firstScale+3)) != zero
	if !isScaled {
		op = unscaledProducts[op]
	}
	d := s.newDraft(op)
	broadcastSize(d, call.Arg(3))
	lanePattern(d, call.Arg(4))
	for k := range 2 { // A narrow format may come in a vector that is longer than it needs.
		factor := s.bitsOf(call.Arg(k))
		d.add(factor[:min(len(factor), int(d.slot().Dwords))]...)
	}
	addend(d, call.Arg(2))
	for k := 0; isScaled && k < 2; k++ {
		which := uint8(s.word(call.Arg(firstScale + 2*k)).Value())
		d.mods.OpSel |= which & 1 << k
		d.mods.OpSelHi |= which >> 1 & 1 << k
		d.args = append(d.args, s.in(s.word(call.Arg(firstScale+2*k+1)), mir.Vector))
	}
	return d
}

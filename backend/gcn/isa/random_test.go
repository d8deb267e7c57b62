package isa

import (
	"math/rand/v2"
	"testing"
)

// testSets has a set for each edition, and some in waves of 64.
func testSets() (sets []*Set) {
	for _, name := range []string{"gfx9-generic", "gfx900", "gfx904", "gfx906", "gfx908", "gfx90a", "gfx9-4-generic", "gfx942", "gfx950",
		"gfx1010", "gfx1011", "gfx1013", "gfx1030", "gfx1100", "gfx1150", "gfx1200"} {
		sets = append(sets, Named(name))
	}
	for _, name := range []string{"gfx1030", "gfx1100", "gfx1200"} {
		sets = append(sets, Named(name).WithWaveSize(64))
	}
	return sets
}

func testName(s *Set) string {
	if s.WaveSize != s.CPU.WaveSize {
		return s.String() + "-wave64"
	}
	return s.String()
}

func eachSet(t *testing.T, test func(*testing.T, *Set)) {
	for _, s := range testSets() {
		t.Run(testName(s), func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// generator makes random instructions.
type generator struct {
	*rand.Rand
	set *Set
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// operand returns one that the slot may take.
func (g generator) operand(slot Slot) Operand {
	size := int(slot.Dwords)
	aligned := func(first Reg, count int) Operand {
		align := g.set.Alignment(first, size)
		return R(first+Reg(g.IntN(count-size+1)/align*align), size)
	}
	for {
		switch Class(1<<g.IntN(7)) & slot.Takes {
		case SGPRs:
			if g.IntN(3) == 0 && size <= 2 {
				return R(pick(g, VCC, VCC, VCC, M0, Null, Exec, TTMP0+2, FlatScratch, SharedBase), size)
			}
			return aligned(S0, g.set.SGPRs)
		case VGPRs:
			return aligned(V0, pick(g, 128, g.set.VGPRs))
		case AGPRs:
			return aligned(A0, g.set.AGPRs)
		case Inlines:
			return Imm(pick(g, g.Int64N(81)-16, inlineFloat(g.IntN(len(inlineFloats)-int(bit(slot.Type.Bits() == 16, 0))), slot.Type)))
		case Literals:
			return Imm(FromLiteral(g.Uint32()>>(32-min(slot.Type.Bits(), 32)), slot.Type))
		case Absent:
			return Operand{Kind: Off}
		case Field:
			return Imm(g.field(slot.Type))
		default:
		}
	}
}

func (g generator) field(t Type) int64 {
	switch t {
	case WaitCounts:
		return g.set.waitSpelling().pack(g.set.waitSpelling().unpack(g.Int64()))
	case Dependences:
		return g.Int64() & g.set.noDependences()
	case Delay:
		return g.Int64N(12) | g.Int64N(6)<<4 | g.Int64N(12)<<7
	case IndexMode, Count, Message:
		return g.Int64N(16)
	case Attribute:
		return g.Int64N(33 * 4)
	case Parameter:
		return g.Int64N(3)
	case ExportTarget:
		return g.Int64N(9)
	case Version:
		return pick[int64](g, 4, 6, 9)
	default:
		return g.Int64N(1 << 15)
	}
}

// attempt returns an instruction that may be valid. Each modifier is used with the given chance.
func (g generator) attempt(op Op, enc Encoding, chance float64) Inst {
	in := Inst{Set: g.set, Op: op, Enc: enc}
	info, f := in.Info(), in.form()
	maybe := func() bool { return g.Float64() < chance }
	for _, m := range f.mods {
		n := m.unsaid
		if maybe() || m.role == fDPP || m.role == fDMask || m.role == fGDS && info.Is(needsGDS) {
			n = g.Uint32() & m.mask
		}
		switch {
		case m.syntax == choice:
			n %= uint32(len(m.names))
		case op == DsSwizzleB32 && m.role == fOffset: // a pattern that has a name
			n = pick(g, SwizzleQuad|n&255, n&0x7c00|31, SwizzleRotate|n&0x7e0, SwizzleFFT|n&31)
		case m.role == fOffset && m.field.coding == signed && n != 0:
			n -= m.mask / 2
		}
		in.Mods.set(m.role, n)
	}
	for i := len(info.Src) - 1; i >= 0; i-- { // the base before the address
		in.Src[i] = g.operand(in.SrcSlot(i))
		if info.Format == VOP3PX2 && i > 2 { // the manual allows constant scales, and llvm-mc does not
			in.Src[i] = g.operand(Slot{Takes: VGPRs, Dwords: 1})
		}
		if f.src[i] == fNone {
			in.Src[i] = g.set.Mask.VCC
		}
		o := &in.Src[i]
		o.Neg, o.Abs = f.signs>>i&1 != 0 && maybe(), f.signs>>i&1 != 0 && maybe()
		if o.needsLiteral(info.Src[i]) && info.Src[i].Type == F64 || op == VPkFmacF16 && enc == SDWA { // llvm-mc mishandles signs here
			o.Neg, o.Abs = false, false
		}
		o.Sext = f.sexts>>i&1 != 0 && o.Kind == Register && maybe()
	}
	for i := range info.Dst {
		switch slot := in.DstSlot(i); {
		case info.Is(ReturnsWithGLC) && !in.Mods.GLC:
		case info.ReturnsInPlace():
			in.Dst[i] = R(in.Src[0].Reg, int(slot.Dwords))
		case f.dst[i] == fNone:
			in.Dst[i] = g.set.Mask.VCC
		default:
			in.Dst[i] = g.operand(slot)
		}
	}
	if in.halves() != 0 {
		if f.halvesInline && maybe() {
			in.Mods.OpSel = uint8(g.Uint32()) & in.halves()
		}
		in.True16 = in.prefersTrue16()
	}
	switch {
	case info.Format == MIMG:
		g.imageAddress(&in)
	case in.Mods.Export.Compressed:
		in.Src[2], in.Src[4] = in.Src[1], in.Src[3]
	case enc == DualX:
		for in.Y == nil {
			if y := pick(g, g.set.Ops()...); g.set.Info(y).Has(DualY) {
				in.Y = new(g.attempt(y, DualY, chance))
			}
		}
	}
	return in
}

func (g generator) imageAddress(in *Inst) {
	var parts []Operand
	for _, size := range in.addressParts() {
		parts = append(parts, g.operand(Slot{Takes: VGPRs, Dwords: size}))
	}
	switch address := in.Memory().Address; {
	case g.set.WithWaveSize(32) == nil:
	case len(parts) > 1 && g.IntN(2) == 0:
		*address = ListOf(parts...)
	default:
		*address = g.operand(Slot{Takes: VGPRs, Dwords: uint8(tupleOf(sum(in.addressParts())))})
	}
}

// everyForm returns some valid instructions for each encoding of each opcode. Those of one opcode do not depend on the others.
func everyForm(t *testing.T, s *Set, each int) (insts []Inst) {
	t.Helper()
	for _, op := range s.Ops() {
		var seed uint64
		for _, c := range op.String() {
			seed = seed*31 + uint64(c)
		}
		g := generator{rand.New(rand.NewPCG(seed, uint64(s.edition))), s}
		for enc := range DualY {
			for found, tries := 0, 0; found < each && s.Info(op).Has(enc); tries++ {
				in := g.attempt(op, enc, 0.6)
				if err := in.Validate(); err == nil {
					insts = append(insts, in)
					found++
				} else if tries > 20000 {
					t.Errorf("found no valid %s (%s), such as %s: %v", op, encodingNames[enc], in, err)
					break
				}
			}
		}
	}
	return insts
}

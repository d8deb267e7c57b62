package isa

import (
	"strings"

	"wavestep/backend/gcn/isa/internal/table"
)

// form is one encoding of one opcode: which field of a layout holds each operand and modifier.
type form struct {
	*layout
	mnemonic string
	dst      [len(Inst{}.Dst)]role
	src      [len(Inst{}.Src)]role
	// mods is in the order of printing.
	mods []boundModifier
	// fixed has the bits that no operand or modifier sets. Those under checked must be so for Decode.
	fixed, checked words
	// signs and sexts have a bit for each source that takes neg and abs, or sext.
	signs, sexts uint32
	// halvesInline says that the top bit of a VGPR's number chooses its half.
	halvesInline bool
}

// boundModifier is a modifier as a form has it.
type boundModifier struct {
	*modifier
	field *field
	// mask has the bits that it may have, and unsaid its value where the assembly leaves it out.
	mask, unsaid uint32
}

// form returns an encoding of the opcode, or nil.
func (info *Info) form(enc Encoding) *form {
	if info.set == nil || enc >= numEncodings {
		return nil
	}
	info.formsSet.Do(func() {
		var chosen [numEncodings]*layout
		for _, l := range info.set.layouts {
			if info.suits(l) && (chosen[l.enc] == nil || l.only != nil) {
				chosen[l.enc] = l
			}
		}
		for enc, l := range chosen {
			if l != nil {
				info.forms[enc] = info.newForm(l)
			}
		}
	})
	return info.forms[enc]
}

func (info *Info) suits(l *layout) bool {
	switch {
	case l.enc == DualX || l.enc == DualY:
		return info.Is(HasDual) && uint32(info.dualCode) <= l.fields[fOpcode].mask() && info.set.WaveSize == 32
	case l.format != info.Format, info.Is(onlyDual), l.only != nil && !l.only(info):
		return false
	case l.enc == SDWA:
		return info.Is(HasSDWA)
	case l.enc == E64:
		return !info.Is(NoE64)
	case l.enc.crossesLanes():
		return info.Is(HasDPP) && (l.enc <= DPP8 || !info.Is(NoE64))
	}
	return true
}

func (info *Info) mnemonic(enc Encoding) string {
	switch {
	case enc >= DualX:
		return "v_dual_" + strings.TrimPrefix(info.Name, "v_")
	case enc >= E64DPP:
		return info.Name + "_e64_dpp"
	case enc >= DPP && info.Format == VOPC:
		return info.Name
	case enc >= DPP:
		return info.Name + "_dpp"
	case enc == SDWA:
		return info.Name + "_sdwa"
	case info.Format == VINTRP && info.set.edition < table.GFX1100:
		return info.Name + "_e32"
	case (info.Format.isShort() && !info.Is(NoE64)) == info.Is(oddSuffix):
		return info.Name
	case enc == E32 && info.Format.isShort():
		return info.Name + "_e32"
	}
	return info.Name + "_e64"
}

func (info *Info) newForm(l *layout) *form {
	f := &form{layout: l, mnemonic: info.mnemonic(l.enc), fixed: l.match, checked: l.mask}
	isLong := l.enc == E64 || l.enc == E64DPP || l.enc == E64DPP8 || !info.Format.isShort()
	f.halvesInline = !isLong && info.set.edition >= table.GFX1100
	// taken has the bits that operands and modifiers set.
	var taken words
	bind := func(r role) role {
		if r != fLiteral && !l.fields[r].exists() {
			return fNone
		}
		l.fields[r].put(&taken, l.fields[r].mask())
		return r
	}
	for i := range info.Dst {
		if !info.ReturnsInPlace() {
			f.dst[i] = bind(fDst + role(i))
		}
	}
	next := fSrc0
	for i, slot := range info.Src {
		if slot.role != fNone {
			f.src[i] = bind(slot.role)
			continue
		}
		f.src[i] = bind(next)
		next++
		f.signs |= bit(slot.Signs && f.src[i] != fNone, i)
		f.sexts |= bit(!slot.Type.IsFloat() && !slot.Signs && !info.Is(noDstSel) && f.src[i] != fNone, i)
	}
	f.signs &= l.fields[fNeg].mask()
	f.sexts &= l.fields[fSext].mask()
	l.fields[fNeg].put(&taken, f.signs)
	l.fields[fAbs].put(&taken, f.signs)
	l.fields[fSext].put(&taken, f.sexts)

	for i := range modifiers {
		m := &modifiers[i]
		if l.fields[m.role].exists() && (m.when == nil || m.when(info, l.enc)) {
			bound := info.bind(m, &l.fields[m.role])
			bound.field.put(&taken, bound.mask)
			if bound.mask != 0 {
				f.mods = append(f.mods, bound)
			}
		}
	}
	f.fix(info, &taken)
	return f
}

func (info *Info) bind(m *modifier, f *field) boundModifier {
	b := boundModifier{modifier: m, field: f, mask: f.mask(), unsaid: m.unsaid}
	sources := uint32(1)<<len(info.Src) - 1
	switch m.role {
	case fOpSel:
		b.mask &= 1<<info.selects - 1
		if info.selectsDst() {
			b.mask = b.mask>>1 | OpSelDst
		}
		if info.Format.isShort() {
			b.mask &= sources | OpSelDst*bit(info.Format != VOPC && (info.Dst[0].Halves || info.set.edition < table.GFX1200), 0)
		}
	case fOpSelHi:
		b.mask &= sources
		if !info.Is(Mixed) && info.Format == VOP3P {
			b.unsaid = b.mask
		}
	case fNegLo:
		b.mask &= sources & uint32(info.negLo)
	case fNegHi:
		b.mask &= sources & uint32(info.negHi)
	case fIndexKey:
		// The key picks the part of 32 bits of indices that a lane needs.
		parts := 64 * info.set.WaveSize / 32 / info.Matrix.K
		if info.Matrix.A == ElemIU4 {
			parts = min(parts, 2)
		}
		b.mask = uint32(parts - 1)
	case fGLC:
		b.mask = bit(info.Access.Kind != Atomic || len(info.Dst) > 0, 0)
	case fSLC:
		b.mask = bit(info.Access.Kind != NoAccess, 0)
	case fDLC:
		b.mask = bit(info.Access.Kind != Atomic || info.Format != MUBUF || info.set.edition >= table.GFX1100, 0)
	case fSC1:
		b.mask = bit(info.set.edition != table.GFX90A || info.Access.Update < AtomicFAdd, 0)
	default:
	}
	return b
}

// selectsDst reports whether the last entry of op_sel is about the destination.
func (info *Info) selectsDst() bool { return info.Format < VOP3P && int(info.selects) > len(info.Src) }

// mustBeClear lists the fields in which stray bits make an instruction invalid.
var mustBeClear = [...]role{fDst, fSrc0, fSrc1, fSrc2, fImmediate, fAddress, fData0, fData1, fSampler, fNeg, fAbs, fSext, fClamp, fOMod}

// fix sets the opcode, and the fields that the form leaves unused.
func (f *form) fix(info *Info, taken *words) {
	s, code := info.set, info.Code+f.firstCode
	if f.enc >= DualX {
		code = uint16(info.dualCode)
	}
	f.fields[fOpcode].put(&f.fixed, uint32(code))
	f.fields[fOpcode].put(&f.checked, f.fields[fOpcode].mask())

	var idle, strict words
	fill := func(r role, value uint32) { f.fields[r].put(&idle, value) }
	fill(fDstSel, Dword.code())
	switch {
	case info.Format == VOP3P:
		fill(fOpSelHi, 7)
	case info.Format == VOPC && f.enc != SDWA:
		fill(fDst, s.regCode(Exec))
	case info.Format == MUBUF:
		fill(fFormat, 1)
	case info.Format >= FLAT && info.Format <= Scratch && s.edition >= table.GFX1010:
		fill(fBase, s.regCode(Null))
	case info.Is(needsGDS):
		fill(fGDS, 1)
	}
	for _, r := range mustBeClear {
		if info.Format.IsVALU() || info.Format == DS || info.Format == SOPP || r == fSampler {
			f.fields[r].put(&strict, f.fields[r].mask())
		}
	}
	if info.Format == VOPC && len(info.Dst) == 0 {
		strict[0] &^= f.fields[fDst].mask()
	}
	for i := range taken {
		f.fixed[i] |= idle[i] &^ taken[i]
		f.checked[i] |= strict[i] &^ taken[i]
	}
}

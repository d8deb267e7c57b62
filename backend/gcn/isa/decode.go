package isa

import (
	"encoding/binary"
	"errors"

	"wavestep/backend/gcn/isa/internal/table"
)

// The errors of Decode.
var (
	ErrNoInstruction = errors.New("the bytes are no instruction of this target")
	ErrCutShort      = errors.New("the code ends within an instruction")
)

// prefixBits is how many leading bits narrow down the layouts.
const prefixBits = 9

// decodeIndex leads from bits to opcodes.
type decodeIndex struct {
	layouts [1 << prefixBits][]*layout
	infos   [numFormats][]*Info // by number
	duals   [32]*Info
	dualY   *layout
}

func (s *Set) indexCodes() *decodeIndex {
	index := &decodeIndex{}
	for _, l := range s.layouts {
		if l.enc == DualY {
			index.dualY = l
			continue
		}
		const shift = 32 - prefixBits
		for prefix := range index.layouts {
			if uint32(prefix)&(l.mask[0]>>shift) == l.match[0]>>shift {
				index.layouts[prefix] = append(index.layouts[prefix], l)
			}
		}
	}
	for _, op := range s.ops {
		info := s.infos[op]
		if info.Is(HasDual) {
			index.duals[info.dualCode] = info
		}
		if list := &index.infos[info.Format]; !info.Is(onlyDual) {
			*list = append(*list, make([]*Info, max(int(info.Code)+1-len(*list), 0))...)
			(*list)[info.Code] = info
		}
	}
	return index
}

func (w *words) agree(value, mask *words) bool {
	return (w[0]^value[0])&mask[0]|(w[1]^value[1])&mask[1]|(w[2]^value[2])&mask[2]|(w[3]^value[3])&mask[3] == 0
}

// find returns the opcode and form that some dwords have in a layout.
func (index *decodeIndex) find(l *layout, w *words) (*Info, *form) {
	if !w.agree(&l.match, &l.mask) {
		return nil, nil
	}
	infos := index.infos[l.format]
	if l.enc >= DualX {
		infos = index.duals[:]
	}
	code := l.fields[fOpcode].get(w) - uint32(l.firstCode)
	if code >= uint32(len(infos)) || infos[code] == nil {
		return nil, nil
	}
	f := infos[code].form(l.enc)
	if f == nil || !w.agree(&f.fixed, &f.checked) {
		return nil, nil
	}
	return infos[code], f
}

// Decode reads the instruction at the start of some code, and returns it with its size in bytes.
// Its operands exist, but it may break a rule that Validate knows, such as that of the constant bus.
// A branch's target is a constant: the distance in dwords from the next instruction.
func (s *Set) Decode(code []byte) (in Inst, size int, err error) {
	d := decoder{set: s}
	for i := range min(len(code)/4, len(d.words)) {
		d.words[i] = binary.LittleEndian.Uint32(code[4*i:])
	}
	if len(code) < 4 {
		return Inst{}, 0, ErrCutShort
	}
	index := s.byCode()
	for _, l := range index.layouts[d.words[0]>>(32-prefixBits)] {
		info, f := index.find(l, &d.words)
		if f == nil {
			continue
		}
		ok := d.decode(&in, info, f)
		if ok && l.enc == DualX {
			ok = d.decodeY(&in, index)
		}
		size = 4 * (f.dwords + d.extra)
		switch {
		case ok && size > len(code):
			return Inst{}, 0, ErrCutShort
		case ok:
			return in, size, nil
		}
		in, d.extra = Inst{}, 0
	}
	return Inst{}, 0, ErrNoInstruction
}

type decoder struct {
	set   *Set
	words words
	// extra counts the dwords after those of the layout.
	extra int
}

func (d *decoder) decodeY(x *Inst, index *decodeIndex) bool {
	info, f := index.find(index.dualY, &d.words)
	x.Y = &Inst{}
	if f == nil || !d.decode(x.Y, info, f) {
		return false
	}
	x.Y.Dst[0].Reg |= ^x.Dst[0].Reg & 1 // one result is even, and the other odd
	return true
}

func (d *decoder) decode(in *Inst, info *Info, f *form) bool {
	w := &d.words
	in.Set, in.Op, in.Enc, in.decoded = d.set, info.Op, f.enc, true
	for _, m := range f.mods {
		n := m.field.get(w) & m.mask
		if m.field.coding == signed && n > m.mask>>1 {
			n |= ^m.mask
		}
		if m.syntax == choice && int(n) >= len(m.names) {
			return false
		}
		in.Mods.set(m.role, n)
	}
	if in.Enc.IsDPP() && !in.hasValidDPP() || in.Enc.IsDPP8() && in.Mods.FetchInactive == (f.fields[fMarker].get(w) != 0) ||
		info.Is(needsGDS) && !in.Mods.GDS {
		return false
	}
	// An address comes last, since its size depends on the base.
	address := -1
	for i := range info.Src {
		if f.src[i] == fAddress {
			address = i
		} else if !d.source(in, f, i) {
			return false
		}
	}
	if address >= 0 && !d.address(in, f, address) {
		return false
	}
	for i := range info.Dst {
		slot := in.DstSlot(i)
		switch {
		case info.Is(ReturnsWithGLC) && !in.Mods.GLC:
		case info.ReturnsInPlace():
			in.Dst[0] = R(in.Src[0].Reg, int(slot.Dwords))
		case !d.operand(in, f, f.dst[i], &in.Dst[i], slot, OpSelDst):
			return false
		}
	}
	in.True16 = in.True16 && in.prefersTrue16()
	return true
}

// prefersTrue16 reports whether LLVM would name halves. On gfx12 it does so only on request, and else has op_sel for some opcodes.
func (in *Inst) prefersTrue16() bool {
	info := in.Info()
	return in.Set.edition < table.GFX1200 || in.Op == VMovB16 || in.Op == VSwapB16 ||
		in.Mods.OpSel != 0 && (info.Is(needsTrue16) || info.Format.isShort())
}

func (d *decoder) source(in *Inst, f *form, i int) bool {
	o, r, slot := &in.Src[i], f.src[i], in.SrcSlot(i)
	if f.format == EXP && i > 0 {
		if f.fields[fEnabled].get(&d.words)>>(i-1)&1 == 0 {
			o.Kind = Off
			return true
		}
		if in.Mods.Export.Compressed {
			r = fSrc1 + role(i-1)/2
		}
	}
	if r == fScalarOffset && slot.Type == ByteOffset {
		return d.scalarOffset(in, f, o)
	}
	if !d.operand(in, f, r, o, slot, 1<<i) {
		return false
	}
	if f.signs>>i&1 != 0 {
		o.Neg = f.fields[fNeg].get(&d.words)>>i&1 != 0
		o.Abs = f.fields[fAbs].get(&d.words)>>i&1 != 0 && f.dst[1] != fCarry
	}
	o.Sext = f.sexts>>i&1 != 0 && f.fields[fSext].get(&d.words)>>i&1 != 0
	return true
}

func (d *decoder) address(in *Inst, f *form, i int) bool {
	if f.format == MIMG {
		return d.imageAddress(in, f, &in.Src[i])
	}
	slot := in.SrcSlot(i)
	if f.format == Scratch && slot.Takes == VGPRs|Absent {
		present := f.fields[fHasAddress].get(&d.words) != 0
		if !f.fields[fHasAddress].exists() {
			present = f.fields[fBase].get(&d.words) == d.set.noBase(false)
		}
		if !present {
			slot.Takes = Absent
		}
	}
	if slot.Takes == Absent {
		in.Src[i].Kind = Off
		return true
	}
	return d.operand(in, f, fAddress, &in.Src[i], slot, 0)
}

func (d *decoder) scalarOffset(in *Inst, f *form, o *Operand) bool {
	s, w := d.set, &d.words
	code := f.fields[fScalarOffset].get(w)
	hasOffset, hasRegister := f.fields[fHasOffset].get(w) != 0, f.fields[fHasScalarOffset].get(w) != 0
	if s.edition >= table.GFX1010 {
		hasOffset = in.Mods.Offset != 0 || s.edition >= table.GFX1200
		hasRegister = s.regAt(code) != Null || !hasOffset
	}
	switch {
	case hasOffset && !hasRegister:
		*o, in.Mods.Offset = Imm(int64(in.Mods.Offset)), 0
		return true
	case hasOffset:
		in.ZeroOffset = in.Mods.Offset == 0
	case hasRegister:
		in.Mods.Offset = 0
	default:
		code, in.Mods.Offset = uint32(in.Mods.Offset)&0x7f, 0
	}
	*o = R(s.regAt(code), 1)
	return s.checkRegs(o.Reg, 1) == nil
}

// operand reads the field with a role. half is the operand's bit in Mods.OpSel.
func (d *decoder) operand(in *Inst, f *form, r role, o *Operand, slot Slot, half uint8) bool {
	s, field := d.set, &f.fields[r]
	code := field.get(&d.words)
	switch {
	case r == fNone:
		*o = s.Mask.VCC
		return true
	case r == fLiteral:
		code = codeLiteral
	case slot.Takes == Field:
		o.Kind, o.Value = Constant, int64(code)
		if field.coding == signed && code > field.mask()>>1 || slot.Type == Target && code > 0x7fff {
			o.Value -= int64(field.mask()) + 1
		}
		return true
	case r == fBase && slot.Takes&Absent != 0 && (code == s.noBase(false) || f.format == Scratch && s.edition >= table.GFX1030 && code == s.noBase(true)):
		o.Kind = Off
		return true
	}
	isVector := slot.Takes&(VGPRs|AGPRs) != 0
	switch field.coding {
	case vector:
		if isVector {
			code = code&0xff | uint32(V0) | code>>8*accBit
		}
	case sdwaSource:
		code ^= uint32(V0)
	case sdwaMask:
		code &= 0x7f
		if field.get(&d.words) < 128 {
			code = uint32(VCC)
		}
	case pairs:
		code = 2*code | bit(isVector, 8)
	case quads:
		code *= 4
	default:
	}
	isAGPR := slot.Takes&AGPRs != 0 && (code&accBit != 0 || slot.Takes&VGPRs == 0)
	code &^= accBit
	if bits, ok := inlineConstant(code, slot.Type); ok {
		o.Kind, o.Value = Constant, bits
		return slot.Takes&Inlines != 0
	}
	if code == codeLiteral {
		d.extra = 1
		o.Kind, o.Value = Constant, FromLiteral(d.words[f.dwords], slot.Type)
		o.Lit = slot.Takes&Inlines != 0 && IsInline(o.Value, slot.Type)
		return slot.Takes&Literals != 0
	}
	o.Kind, o.Size, o.Reg = Register, slot.Dwords, s.regAt(code)
	switch {
	case o.Reg < V0:
		return slot.Takes&SGPRs != 0 && (code < codeZero || o.Reg.isReadOnly()) && s.checkRegs(o.Reg, o.Size) == nil
	case isAGPR:
		o.Reg += A0 - V0
	case slot.Halves:
		in.True16 = true
		if f.halvesInline && o.Reg&highHalf != 0 {
			o.Reg, in.Mods.OpSel = o.Reg&^highHalf, in.Mods.OpSel|half
		}
	}
	return isVector && s.checkRegs(o.Reg, o.Size) == nil
}

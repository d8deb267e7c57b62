package isa

import "encoding/binary"

// Size returns the length of the instruction in bytes: 4 or 8.
func (in Inst) Size() int {
	format := in.Info().Format
	if format.IsSALU() || format.IsVALU() && !in.isLong() && in.Enc == E32 {
		if _, ok := in.literal(); !ok {
			return 4
		}
	}
	return 8
}

// literal returns the dword that follows a short instruction, if it has one.
func (in *Inst) literal() (dword uint32, ok bool) {
	for i, slot := range in.Info().Src {
		if o := &in.Src[i]; o.needsLiteral(slot) {
			if o.Kind == Constant {
				dword, _ = Literal(o.Value, slot.Type)
			}
			return dword, true
		}
	}
	return 0, false
}

// Encode appends the bytes of a valid instruction to dst. A symbol's literal is
// zero, for the linker to fill; a label's field is the operand's Value.
func (in Inst) Encode(dst []byte) []byte {
	var first, second uint32
	switch format := in.Info().Format; {
	case format.IsSALU():
		first = in.encodeScalar()
		second, _ = in.literal()
	case in.isLong():
		first, second = in.encodeLong()
	case format.IsVALU():
		first, second = in.encodeShort()
	case format == SMEM:
		first, second = in.encodeSMEM()
	case format == DS:
		first, second = in.encodeDS()
	case format == MUBUF:
		first, second = in.encodeBuffer()
	default:
		first, second = in.encodeFlat()
	}
	dst = binary.LittleEndian.AppendUint32(dst, first)
	if in.Size() == 8 {
		dst = binary.LittleEndian.AppendUint32(dst, second)
	}
	return dst
}

func bit(set bool, position int) uint32 {
	if set {
		return 1 << position
	}
	return 0
}

// number returns a register's number within its file, or 0 for any other operand.
func (o *Operand) number() uint32 {
	if o.Kind != Register {
		return 0
	}
	return o.Reg.code() & 0xff
}

// source returns the 9-bit field for source i, or 0 if there is none.
func (in *Inst) source(i int) uint32 {
	switch o := &in.Src[i]; o.Kind {
	case Register:
		return o.Reg.code()
	case Symbol:
		return codeLiteral
	case Constant:
		if slot := in.Info().Src[i]; slot.Takes&Field == 0 {
			return sourceCode(o.Value, slot.Type)
		}
		return uint32(uint16(o.Value))
	case Label:
		return uint32(uint16(o.Value))
	default:
		return 0
	}
}

func (in *Inst) encodeScalar() uint32 {
	info := in.Info()
	code, dst := uint32(info.Code), in.Dst[0].number()
	switch info.Format {
	case SOP1:
		return 0xbe800000 | dst<<16 | code<<8 | in.source(0)
	case SOP2:
		return 0x80000000 | code<<23 | dst<<16 | in.source(1)<<8 | in.source(0)
	case SOPC:
		return 0xbf000000 | code<<16 | in.source(1)<<8 | in.source(0)
	case SOPP:
		return 0xbf800000 | code<<16 | in.source(0)
	default:
		// SOPK has one register field, for the destination or for a source.
		word := 0xb0000000 | code<<23 | dst<<16
		for i, slot := range info.Src {
			if slot.Takes == Field {
				word |= in.source(i)
			}
			word |= in.Src[i].number() << 16
		}
		return word
	}
}

func (in *Inst) encodeShort() (first, second uint32) {
	info := in.Info()
	code, src0, src1 := uint32(info.Code), in.source(0), in.source(1)&0xff
	if len(info.Src) == 3 && info.Src[1].Takes == Literals {
		src1 = in.Src[2].number()
	}
	switch in.Enc {
	case SDWA:
		src0, second = codeSDWA, in.encodeSDWA()
	case DPP:
		src0, second = codeDPP, in.encodeDPP()
	default:
		second, _ = in.literal()
	}
	switch info.Format {
	case VOP1:
		return 0x7e000000 | in.Dst[0].number()<<17 | code<<9 | src0, second
	case VOPC:
		return 0x7c000000 | code<<17 | src1<<9 | src0, second
	default:
		return code<<25 | in.Dst[0].number()<<17 | src1<<9 | src0, second
	}
}

// code returns the hardware's number for the part, in which Dword comes last.
func (s Sel) code() uint32 { return (uint32(s) + 6) % 7 }

func (in *Inst) encodeSDWA() uint32 {
	info, m := in.Info(), &in.Mods
	word := in.source(0) & 0xff
	if info.Format != VOPC {
		word |= m.DstSel.code()<<8 | uint32(m.DstUnused)<<11 | bit(m.Clamp, 13) | uint32(m.OMod)<<14
	} else if in.Dst[0].Reg != VCC {
		word |= in.Dst[0].number()<<8 | 1<<15
	}
	for i := range min(len(info.Src), 2) {
		o := &in.Src[i]
		word |= (m.SrcSel[i].code() | bit(o.Sext, 3) | bit(o.Neg, 4) | bit(o.Abs, 5) | bit(!o.IsVGPR(), 7)) << (16 + 8*i)
	}
	return word
}

func (in *Inst) encodeDPP() uint32 {
	m, a, b := &in.Mods, &in.Src[0], &in.Src[1]
	return a.number() | uint32(m.DPP)<<8 | bit(m.BoundCtrl, 19) |
		bit(a.Neg, 20) | bit(a.Abs, 21) | bit(b.Neg, 22) | bit(b.Abs, 23) |
		uint32(m.BankMask)<<24 | uint32(m.RowMask)<<28
}

// longCodeBase is where each format's opcodes start in VOP3's numbering.
var longCodeBase = [...]uint32{VOPC: 0, VOP2: 0x100, VOP1: 0x140, VOP3: 0, VOP3P: 0x380}

func (in *Inst) encodeLong() (first, second uint32) {
	info, m := in.Info(), &in.Mods
	first = 0xd0000000 | (longCodeBase[info.Format]+uint32(info.Code))<<16 | bit(m.Clamp, 15) |
		uint32(m.OpSel)<<11 | uint32(m.NegHi)<<8 | in.Dst[1].number()<<8 | in.Dst[0].number()
	second = uint32(m.NegLo)<<29 | uint32(m.OMod)<<27
	for i := range info.Src {
		first |= bit(in.Src[i].Abs, 8+i)
		second |= in.source(i)<<(9*i) | bit(in.Src[i].Neg, 29+i)
	}
	if info.Format == VOP3P {
		first |= bit(m.OpSelHi&4 != 0 || len(info.Src) == 2, 14)
		second |= uint32(m.OpSelHi&3) << 27
	}
	return first, second
}

func (in *Inst) encodeSMEM() (first, second uint32) {
	const offsetMask, isImmediate, plusRegister = 1<<21 - 1, 1 << 17, 1 << 14
	m := in.Memory()
	first = 0xc0000000 | uint32(in.Info().Code)<<18 | bit(in.Mods.GLC, 16) |
		(in.Dst[0].number()|m.Data[0].number())<<6 | m.Base.number()>>1
	switch {
	case m.Offset.Kind == Constant:
		return first | isImmediate, uint32(m.Offset.Value) & offsetMask
	case in.Mods.Offset != 0:
		return first | isImmediate | plusRegister, m.Offset.number()<<25 | uint32(in.Mods.Offset)&offsetMask
	}
	return first, m.Offset.number()
}

func (in *Inst) encodeDS() (first, second uint32) {
	m := in.Memory()
	return 0xd8000000 | uint32(in.Info().Code)<<17 | uint32(in.Mods.Offset1)<<8 | uint32(in.Mods.Offset),
		in.Dst[0].number()<<24 | m.Data[1].number()<<16 | m.Data[0].number()<<8 | m.Address.number()
}

func (in *Inst) encodeFlat() (first, second uint32) {
	const offsetMask, noBase = 1<<13 - 1, 0x7f
	info, m := in.Info(), in.Memory()
	base := m.Base.number()
	if m.Base.Kind == Off {
		base = noBase
	}
	first = 0xdc000000 | uint32(info.Code)<<18 | bit(in.Mods.SLC, 17) | bit(in.Mods.GLC, 16) |
		bit(info.Format == Global, 15) | bit(info.Format == Scratch, 14) | uint32(in.Mods.Offset)&offsetMask
	return first, in.Dst[0].number()<<24 | base<<16 | m.Data[0].number()<<8 | m.Address.number()
}

func (in *Inst) encodeBuffer() (first, second uint32) {
	info, m, mods := in.Info(), in.Memory(), &in.Mods
	first = 0xe0000000 | uint32(info.Code)<<18 | bit(mods.SLC, 17) | bit(mods.GLC, 14) |
		bit(mods.IdxEn, 13) | bit(mods.OffEn, 12) | uint32(mods.Offset)
	offset := in.source(max(len(info.Src)-1, 0))
	return first, offset<<24 | m.Base.number()>>2<<16 | (in.Dst[0].number()|m.Data[0].number())<<8 | m.Address.number()
}

func (r Reg) code() uint32 {
	if r >= FlatScratch && r < NumScalars {
		return uint32(r - FlatScratch + 102)
	}
	return uint32(r)
}

package isa

import (
	"encoding/binary"

	"wavestep/backend/gcn/isa/internal/table"
)

// Size returns the length of the instruction in bytes.
func (in Inst) Size() int {
	f := in.form()
	if f == nil {
		return 0
	}
	_, hasLiteral := in.literal()
	return 4 * (f.dwords + int(bit(hasLiteral, 0)) + in.addressDwords(f))
}

// form returns the instruction's form, or nil if its opcode lacks the encoding.
func (in *Inst) form() *form { return in.Info().form(in.Enc) }

// literal returns the dword that follows the instruction, if it has one.
func (in *Inst) literal() (dword uint32, ok bool) {
	for i, slot := range in.Info().Src {
		if o := &in.Src[i]; o.needsLiteral(slot) {
			if o.Kind == Constant {
				dword, _ = Literal(o.Value, slot.Type)
			}
			return dword, true
		}
	}
	if in.Y != nil {
		return in.Y.literal()
	}
	return 0, false
}

// Encode appends the bytes of a valid instruction to dst. A symbol's literal is
// zero, for the linker to fill; a label's field is the operand's Value.
func (in Inst) Encode(dst []byte) []byte {
	var w words
	in.encode(&w)
	if in.Y != nil {
		in.Y.encode(&w)
	}
	if dword, ok := in.literal(); ok {
		w[in.form().dwords] = dword
	}
	for _, dword := range w[:in.Size()/4] {
		dst = binary.LittleEndian.AppendUint32(dst, dword)
	}
	return dst
}

func (in *Inst) encode(w *words) {
	info, f := in.Info(), in.form()
	for i := range w {
		w[i] |= f.fixed[i]
	}
	for _, m := range f.mods {
		m.field.put(w, in.Mods.get(m.role))
	}
	for i := range info.Dst {
		in.encodeOperand(w, f, f.dst[i], &in.Dst[i], &info.Dst[i], OpSelDst)
	}
	for i := range info.Src {
		o := &in.Src[i]
		in.encodeOperand(w, f, f.src[i], o, &info.Src[i], 1<<i)
		if o.Neg || o.Abs || o.Sext {
			f.fields[fNeg].put(w, bit(o.Neg, i))
			f.fields[fAbs].put(w, bit(o.Abs, i))
			f.fields[fSext].put(w, bit(o.Sext, i))
		}
	}
	switch {
	case in.Enc.IsDPP8():
		f.fields[fMarker].put(w, bit(!in.Mods.FetchInactive, 0))
	case info.Format == Scratch:
		f.fields[fHasAddress].put(w, bit(in.Memory().Address.Kind == Register, 0))
	case info.Format == MIMG:
		in.encodeAddresses(w, f)
	case info.Format == EXP:
		for i, o := range in.Src[1:] {
			f.fields[fEnabled].put(w, bit(o.Kind == Register, i))
		}
	}
}

// highHalf marks the high half in the number of a VGPR, where a short encoding names halves.
const highHalf = 128

// encodeOperand sets an operand's field. half is its bit in Mods.OpSel.
func (in *Inst) encodeOperand(w *words, f *form, r role, o *Operand, slot *Slot, half uint8) {
	field := &f.fields[r]
	var code uint32
	switch {
	case slot.Type == ByteOffset && r == fScalarOffset:
		in.encodeScalarOffset(w, f, o)
		return
	case in.Mods.Export.Compressed && r >= fSrc2:
		// Two registers hold the four values, and the assembly names each twice.
		if r != fSrc3 {
			return
		}
		field, code = &f.fields[fSrc2], uint32(o.Reg&0xff)
	case o.Kind == Off && r == fBase:
		code = in.Set.noBase(in.Info().Format == Scratch && in.Memory().Address.Kind == Off)
	case o.Kind == Symbol, o.Kind == Constant && o.Lit:
		code = codeLiteral
	case slot.Takes == Field:
		code = uint32(o.Value)
	case o.Kind == Constant:
		code = sourceCode(o.Value, slot.Type)
	case o.Kind == Register:
		code = in.Set.regCode(o.Reg)
		if f.halvesInline && slot.Halves && in.Mods.OpSel&half != 0 {
			code |= highHalf
		}
	default:
		return
	}
	switch field.coding {
	case vector:
		code = code&0xff | code&accBit>>1
	case sdwaSource:
		code ^= uint32(V0)
	case sdwaMask:
		code = (code | 128) * bit(o.Reg != VCC, 0)
	case pairs:
		code = code & 0xff / 2
	case quads:
		code /= 4
	default:
	}
	field.put(w, code)
}

// noBase returns the code for "off" as a scalar base. On gfx10 it also says that scratch has no address either.
func (s *Set) noBase(noAddress bool) uint32 {
	const last = 0x7f
	if s.edition < table.GFX1010 || s.edition < table.GFX1100 && noAddress {
		return last
	}
	return s.regCode(Null)
}

// encodeScalarOffset sets the offset of scalar memory: a number, a register, or a register and Mods.Offset.
func (in *Inst) encodeScalarOffset(w *words, f *form, o *Operand) {
	isGFX9 := f.fields[fHasOffset].exists()
	switch {
	case o.Kind == Constant:
		f.fields[fOffset].put(w, uint32(o.Value))
		f.fields[fHasOffset].put(w, 1)
		if !isGFX9 {
			f.fields[fScalarOffset].put(w, in.Set.regCode(Null))
		}
	case isGFX9 && in.Mods.Offset == 0 && !in.ZeroOffset:
		f.fields[fOffset].put(w, in.Set.regCode(o.Reg))
	default:
		f.fields[fScalarOffset].put(w, in.Set.regCode(o.Reg))
		f.fields[fHasOffset].put(w, 1)
		f.fields[fHasScalarOffset].put(w, 1)
	}
}

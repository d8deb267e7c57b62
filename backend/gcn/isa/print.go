package isa

import (
	"fmt"
	"strconv"
	"strings"

	"wavestep/backend/gcn/isa/internal/table"
	"wavestep/backend/internal/scan"
)

// String prints the instruction as llvm-mc does.
func (in Inst) String() string {
	var buffer [96]byte
	return string(in.Append(buffer[:0]))
}

// Append appends what String returns.
func (in *Inst) Append(b []byte) []byte {
	info, f := in.Info(), in.form()
	if f == nil {
		b = append(b, in.Op.String()...)
	} else {
		b = append(b, f.mnemonic...)
	}
	separator := " "
	write := func(o *Operand, slot *Slot, half uint8) {
		if o.Kind == None {
			return
		}
		var suffix string
		if in.True16 && slot.Halves {
			suffix = [...]string{".l", ".h"}[bit(in.Mods.OpSel&half != 0, 0)]
		}
		b = append(b, separator...)
		if half, ok := in.halfInHex(o, slot); ok {
			b = appendHex(b, half)
		} else {
			b = in.Set.appendOperand(b, o, slot, suffix)
		}
		if slot.Type != ExportTarget {
			separator = ", "
		}
	}
	for i := range info.Dst {
		if !info.ReturnsInPlace() {
			write(&in.Dst[i], &info.Dst[i], OpSelDst)
		}
	}
	for i := range info.Src {
		// A mask that the second half of VOPD leaves unsaid is VCC.
		if in.Enc < DualX || info.Src[i].Type != LaneMask {
			write(&in.Src[i], &info.Src[i], 1<<i)
		}
	}
	b = in.appendMods(b, f)
	if in.Y != nil {
		b = in.Y.Append(append(b, " :: "...))
	}
	return b
}

// halfInHex returns the bits of the half that llvm-objdump shows for an inline float, where it takes the source for an integer.
func (in *Inst) halfInHex(o *Operand, slot *Slot) (bits int64, ok bool) {
	isInteger := (slot.Type == B16 || slot.Type == I16) && in.Op != VLdexpF16 && in.Op != VCvtPkF32Fp8 && in.Op != VCvtPkF32Bf8 || slot.Type == F16 && in.Info().Format == SOPC
	if !in.decoded || !isInteger || o.Kind != Constant || o.Lit || o.Neg || o.Abs || o.Sext {
		return 0, false
	}
	code := sourceCode(o.Value, slot.Type)
	if code < codeFloat || code == codeLiteral {
		return 0, false
	}
	return inlineFloat(int(code-codeFloat), F16), true
}

// Format prints an operand as it appears in the given slot.
func (s *Set) Format(o *Operand, slot Slot) string { return string(s.appendOperand(nil, o, &slot, "")) }

// appendOperand prints an operand, and after a VGPR the suffix that names its half.
func (s *Set) appendOperand(b []byte, o *Operand, slot *Slot, half string) []byte {
	var closing string
	switch {
	case o.Sext:
		b, closing = append(b, "sext("...), ")"
	case o.Neg && o.Kind == Constant && !o.Abs && !o.Lit:
		b, closing = append(b, "neg("...), ")" // -1 is another constant than neg(1)
	case o.Neg:
		b = append(b, '-')
	}
	if o.Abs {
		b = append(b, '|')
	}
	switch o.Kind {
	case None:
	case Register:
		b = o.Reg.AppendRange(b, int(o.Size))
		if o.Reg.IsVGPR() {
			b = append(b, half...)
		}
	case Constant:
		b = s.appendConstant(b, o, slot)
	case Symbol:
		b = o.appendSymbol(b)
	case Label:
		b = append(b, QuoteSymbol(o.Name)...)
	case Off:
		b = append(b, "off"...)
	case List:
		separator := "["
		for _, part := range o.Parts() {
			b, separator = part.Reg.AppendRange(append(b, separator...), int(part.Size)), ", "
		}
		b = append(b, ']')
	}
	if o.Abs {
		b = append(b, '|')
	}
	return append(b, closing...)
}

func (o *Operand) appendSymbol(b []byte) []byte {
	name := QuoteSymbol(o.Name)
	switch {
	case o.Reloc == DiffLo:
		return fmt.Appendf(b, "(%s-%s)&4294967295", name, QuoteSymbol(o.Base))
	case o.Reloc == DiffHi:
		return fmt.Appendf(b, "(%s-%s)>>32", name, QuoteSymbol(o.Base))
	case o.Value != 0:
		return fmt.Appendf(b, "%s%s%+d", name, relocSuffixes[o.Reloc], o.Value)
	}
	return append(append(b, name...), relocSuffixes[o.Reloc]...)
}

// QuoteSymbol puts a name in quotes if the assembler needs them.
func QuoteSymbol(name string) string { return scan.Quote(name) }

func appendInt[T ~int | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32](b []byte, n T) []byte {
	return strconv.AppendInt(b, int64(n), 10)
}

func appendHex(b []byte, n int64) []byte {
	if n < 0 {
		b, n = append(b, '-'), -n
	}
	return strconv.AppendUint(append(b, "0x"...), uint64(n), 16)
}

// appendList prints count numbers of a width, the lowest first, as in "[1,0,0]".
func appendList(b []byte, packed uint32, count, width int) []byte {
	separator := byte('[')
	for i := range count {
		b, separator = appendInt(append(b, separator), packed>>(i*width)&(1<<width-1)), ','
	}
	return append(b, ']')
}

func (s *Set) appendConstant(b []byte, o *Operand, slot *Slot) []byte {
	if slot.Takes&Field != 0 {
		return s.appendField(b, o.Value, slot.Type)
	}
	dword, fits := Literal(o.Value, slot.Type)
	switch code := sourceCode(o.Value, slot.Type); {
	case o.Lit && code != codeLiteral:
		return append(appendHex(append(b, "lit("...), int64(dword)), ')')
	case code == codeLiteral && !fits:
		return strconv.AppendUint(append(b, "0x"...), uint64(o.Value), 16)
	case code == codeLiteral || slot.Takes == Literals && slot.Type.IsFloat():
		return appendHex(b, int64(dword))
	case code < codeFloat:
		return appendInt(b, slot.Type.signExtend(o.Value))
	case slot.Type.Bits() == 64 && int(code-codeFloat) == len(inlineFloats)-1:
		return append(b, "0.15915494309189532"...)
	default:
		return append(b, inlineFloats[code-codeFloat].text...)
	}
}

// FormatMods prints the modifiers of an instruction, each after a space.
func (in *Inst) FormatMods() string {
	f := in.form()
	if in.Enc == E32 && in.Info().Has(E64) {
		f = in.Info().form(E64) // the back end chooses the length last
	}
	return string(in.appendMods(nil, f))
}

func (in *Inst) appendMods(b []byte, f *form) []byte {
	if f == nil {
		return b
	}
	saysLDS := in.Info().Is(saysLDS)
	for i := range f.mods {
		m := &f.mods[i]
		if m.role == fGLC && in.Op == BufferStoreLdsDword {
			b, saysLDS = append(b, ldsSuffix...), false
		}
		n := in.Mods.get(m.role)
		if m.role == fOpSel && !in.Info().Is(TakesOpSel) {
			continue // the names of the halves say it all
		}
		if m.syntax == bitList {
			n &= m.mask
		}
		if n != m.unsaid || m.always || m.role == fOpSelHi && f.format == VOP3PX2 || m.role == fOffset && in.spellsZeroOffset() {
			b = in.appendModifier(append(b, ' '), m, n)
		}
	}
	if saysLDS {
		b = append(b, ldsSuffix...)
	}
	return b
}

// spellsZeroOffset reports whether scalar memory shows an offset of zero after its register.
func (in *Inst) spellsZeroOffset() bool {
	return in.ZeroOffset || in.Set.edition >= table.GFX1200 && in.Info().Format == SMEM && in.Memory().Offset.Kind == Register
}

func (in *Inst) appendModifier(b []byte, m *boundModifier, n uint32) []byte {
	info := in.Info()
	switch {
	case m.role == fOMod:
		return append(b, omodNames[n&3]...)
	case m.role == fDPP:
		return in.Set.appendDPP(b, DPPControl(n))
	case m.syntax == bare:
		return append(b, m.name...)
	}
	b = append(append(b, m.name...), ':')
	switch {
	case m.syntax == hexadecimal, m.syntax == smallNumber && n > 10:
		return appendHex(b, int64(n))
	case m.syntax == choice && int(n) < len(m.names):
		return append(b, m.names[n]...)
	case m.syntax == bitList:
		count := info.listLength(m.role)
		if m.role == fOpSel && info.Format == VOP2 && count == 4 && !in.decoded {
			n |= n & OpSelDst >> 1 // the addend is the result
		}
		if m.role == fOpSel && info.Format == VOPC && in.Enc != E64 {
			count = len(info.Src)
		} else if m.role == fOpSel && info.selectsDst() {
			n = n&^OpSelDst | n/OpSelDst<<(count-1)
		}
		return appendList(b, n, count, 1)
	case m.role == fLanes:
		return appendList(b, n, 8, 3)
	case m.role == fHint && in.hintName(n) != "":
		return append(b, in.hintName(n)...)
	case m.role == fHint && info.Access.Kind == Atomic:
		return appendHex(append(b, hintPrefixes[Atomic]...), int64(n))
	case m.role == fHint, m.role == fOffset && info.Format == SMEM:
		return appendHex(b, int64(int32(n)))
	case m.role == fOffset && in.Op == DsSwizzleB32:
		return appendSwizzle(b, n)
	case m.role == fFormat && in.Set.bufferFormatNames(uint8(n)) != nil:
		return fmt.Appendf(b, "[%s]", strings.Join(in.Set.bufferFormatNames(uint8(n)), ","))
	}
	return appendInt(b, int32(n))
}

// listLength returns the number of entries in a modifier that is a list of bits.
func (info *Info) listLength(r role) int {
	if r == fOpSel || r == fOpSelHi {
		return int(info.selects)
	}
	return len(info.Src)
}

package isa

import (
	"fmt"
	"strconv"
	"strings"

	"wavestep/backend/internal/scan"
)

// String prints the instruction as llvm-mc does.
func (in Inst) String() string {
	info := in.Info()
	var b strings.Builder
	b.WriteString(info.Name)
	if info.hasEncodings() {
		b.WriteString(encodingSuffixes[in.Enc&3])
	}
	separator := " "
	write := func(operands []Operand, slots []Slot) {
		for i, slot := range slots {
			if operands[i].Kind != None {
				b.WriteString(separator)
				b.WriteString(in.Set.Format(&operands[i], slot))
				separator = ", "
			}
		}
	}
	if !info.returnsInPlace() {
		write(in.Dst[:], info.Dst)
	}
	write(in.Src[:], info.Src)
	b.WriteString(in.FormatMods())
	return b.String()
}

// returnsInPlace reports whether an atomic's result replaces its data, so that
// the assembly does not name it.
func (info *Info) returnsInPlace() bool {
	return info.Is(ReturnsWithGLC) && (info.Format == MUBUF || info.Format == SMEM)
}

// Format prints the operand as it appears in the given slot.
func (s *Set) Format(o *Operand, slot Slot) string {
	var text string
	switch o.Kind {
	case None:
	case Register:
		text = o.Reg.Range(int(o.Size))
	case Constant:
		text = s.formatConstant(o.Value, slot)
	case Symbol:
		text = o.formatSymbol()
	case Label:
		text = QuoteSymbol(o.Name)
	case Off:
		text = "off"
	}
	if o.Abs {
		text = "|" + text + "|"
	}
	switch {
	case o.Sext:
		return "sext(" + text + ")"
	case o.Neg && o.Kind == Constant && !o.Abs:
		return "neg(" + text + ")" // -1 is another constant than neg(1)
	case o.Neg:
		return "-" + text
	}
	return text
}

func (o *Operand) formatSymbol() string {
	name := QuoteSymbol(o.Name)
	switch {
	case o.Reloc == DiffLo:
		return "(" + name + "-" + QuoteSymbol(o.Base) + ")&4294967295"
	case o.Reloc == DiffHi:
		return "(" + name + "-" + QuoteSymbol(o.Base) + ")>>32"
	case o.Value != 0:
		return fmt.Sprintf("%s%s%+d", name, relocSuffixes[o.Reloc], o.Value)
	}
	return name + relocSuffixes[o.Reloc]
}

// QuoteSymbol puts a name in quotes if the assembler needs them.
func QuoteSymbol(name string) string { return scan.Quote(name) }

func hex(n int64) string { return fmt.Sprintf("%#x", n) }

func (s *Set) formatConstant(bits int64, slot Slot) string {
	if slot.Takes&Field != 0 {
		return s.formatField(bits, slot.Type)
	}
	switch code := sourceCode(bits, slot.Type); {
	case code == codeLiteral || slot.Takes == Literals && slot.Type.IsFloat():
		dword, ok := Literal(bits, slot.Type)
		if !ok {
			return fmt.Sprintf("%#x", uint64(bits))
		}
		return hex(int64(dword))
	case code < codeFloat:
		return strconv.FormatInt(slot.Type.signExtend(bits), 10)
	case slot.Type.Bits() == 64 && int(code-codeFloat) == len(inlineFloats)-1:
		return "0.15915494309189532"
	default:
		return inlineFloats[code-codeFloat].text
	}
}

func (s *Set) formatField(n int64, t Type) string {
	switch t {
	case ByteOffset:
		return hex(n)
	case SImm16, UImm16:
		return hex(n & 0xffff)
	case WaitCounts:
		return s.FormatWait(s.UnpackWait(n))
	case HWRegField:
		return UnpackHWReg(n).String()
	case Message:
		if n >= 0 && n < int64(len(messageNames)) && messageNames[n] != "" {
			return "sendmsg(" + messageNames[n] + ")"
		}
		if n&^0x37f == 0 {
			return fmt.Sprintf("sendmsg(%d, %d, %d)", n&15, n>>4&7, n>>8)
		}
	case IndexMode:
		var modes []string
		for i, name := range indexModeNames {
			if n>>i&1 != 0 {
				modes = append(modes, name)
			}
		}
		return "gpr_idx(" + strings.Join(modes, ",") + ")"
	case Count:
		if n > 64 {
			return hex(n)
		}
	default:
	}
	return strconv.FormatInt(n&0xffff, 10)
}

var (
	selNames    = [...]string{"DWORD", "BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1"}
	unusedNames = [...]string{"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"}
	omodNames   = [...]string{Mul2: "mul:2", Mul4: "mul:4", Div2: "div:2"}
)

// plainOpSelHi returns the op_sel_hi that the assembly leaves unsaid.
func (info *Info) plainOpSelHi() uint8 {
	if info.Format != VOP3P || info.Is(Mixed) {
		return 0
	}
	return 1<<len(info.Src) - 1
}

// FormatMods prints the modifiers of an instruction, each after a space.
func (in *Inst) FormatMods() string {
	info, m, enc := in.Info(), in.Mods, in.Enc
	if m == (Mods{}) && enc <= E64 && info.Format != VOP3P {
		return ""
	}
	var b strings.Builder
	put := func(when bool, format string, args ...any) {
		if when {
			b.WriteByte(' ')
			fmt.Fprintf(&b, format, args...)
		}
	}
	put(m.IdxEn, "idxen")
	put(m.OffEn, "offen")
	switch {
	case info.Access.Stride != 0:
		put(m.Offset != 0, "offset0:%d", m.Offset)
		put(m.Offset1 != 0, "offset1:%d", m.Offset1)
	case info.Format == SMEM:
		put(m.Offset != 0, "offset:%#x", m.Offset)
	default:
		put(m.Offset != 0, "offset:%d", m.Offset)
	}
	put(m.GLC, "glc")
	put(m.SLC, "slc")

	n := len(info.Src)
	if info.Format == VOP3P {
		put(m.OpSel != 0, "op_sel:%s", bitList(m.OpSel, n))
		put(m.OpSelHi&(1<<n-1) != info.plainOpSelHi(), "op_sel_hi:%s", bitList(m.OpSelHi, n))
		put(m.NegLo != 0, "neg_lo:%s", bitList(m.NegLo, n))
		put(m.NegHi != 0, "neg_hi:%s", bitList(m.NegHi, n))
	} else {
		put(m.OpSel != 0, "op_sel:%s", bitList(m.OpSel&^OpSelDst|m.OpSel/OpSelDst<<n, n+1))
	}
	put(m.Clamp, "clamp")
	put(m.OMod != NoOMod, "%s", omodNames[m.OMod])
	if enc == SDWA {
		put(info.Format != VOPC, "dst_sel:%s dst_unused:%s", selNames[m.DstSel], unusedNames[m.DstUnused])
		put(true, "src0_sel:%s", selNames[m.SrcSel[0]])
		put(n > 1, "src1_sel:%s", selNames[m.SrcSel[1]])
	}
	if enc == DPP {
		put(true, "%s row_mask:%#x bank_mask:%#x", m.DPP, m.RowMask, m.BankMask)
		put(m.BoundCtrl, "bound_ctrl:1")
	}
	return b.String()
}

// bitList prints the low n bits, the lowest first, as in "[1,0,0]".
func bitList(bits uint8, n int) string {
	digits := make([]string, n)
	for i := range digits {
		digits[i] = strconv.Itoa(int(bits >> i & 1))
	}
	return "[" + strings.Join(digits, ",") + "]"
}

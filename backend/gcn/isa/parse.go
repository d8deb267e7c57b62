package isa

import (
	"math"
	"strconv"
	"strings"

	"wavestep/ir/fp"
)

// Parse reads one instruction in llvm-mc's syntax, with or without a comment
// after it, and validates it. A mnemonic without a suffix gets the shortest
// encoding. The error is a *SyntaxError.
func Parse(line string) (Inst, error) {
	s := Scanner{text: line}
	in := s.Inst()
	return in, s.Err()
}

// Inst reads the rest of the line as Parse does.
func (s *Scanner) Inst() Inst {
	start := s.Offset()
	mnemonic := s.Name()
	in, hasSuffix := lookupMnemonic(mnemonic)
	if in.Op == Invalid {
		s.Failf(start, "%.40s is not a supported gfx900 instruction", mnemonic)
		return in
	}
	info := in.Op.Info()
	s.operands(&in)
	s.modifiers(&in, hasSuffix)
	if info.returnsInPlace() && in.Mods.GLC {
		in.Dst[0] = R(in.Src[0].Reg, int(info.Dst[0].Dwords))
	}
	if !hasSuffix || info.Format == VOP3 || info.Format == VOP3P {
		in.Enc = in.Shortest()
	}
	if s.err == nil {
		if err := in.Validate(); err != nil {
			s.Failf(start, "%v", err)
		}
	}
	return in
}

func lookupMnemonic(mnemonic string) (in Inst, hasSuffix bool) {
	mnemonic = strings.ToLower(mnemonic)
	for enc, suffix := range encodingSuffixes {
		if name, ok := strings.CutSuffix(mnemonic, suffix); ok {
			return Inst{Op: Lookup(name), Enc: Encoding(enc)}, true
		}
	}
	return Inst{Op: Lookup(mnemonic)}, false
}

func (s *Scanner) operands(in *Inst) {
	info := in.Op.Info()
	// The assembly may leave out an atomic's result, and a compare's or select's vcc.
	short := func() bool { return s.countOperands() == len(info.Dst)+len(info.Src)-1 }
	dsts, srcs := info.Dst, info.Src
	switch {
	case info.returnsInPlace(), info.Is(ReturnsWithGLC) && short():
		dsts = nil
	case info.Format == VOPC && short():
		dsts, in.Dst[0] = nil, R(VCC, 2)
	case in.Op == VCndmaskB32 && short():
		srcs, in.Src[2] = srcs[:2], R(VCC, 2)
	}
	for i, slot := range dsts {
		in.Dst[i] = s.operand(slot)
		s.Accept(",")
	}
	for i, slot := range srcs {
		in.Src[i] = s.operand(slot)
		s.Accept(",")
	}
}

// countOperands counts the comma-separated parts of the rest of the line.
func (s *Scanner) countOperands() int {
	n, depth := 1, 0
	for _, c := range []byte(s.rest()) {
		switch {
		case c == ';' || c == '/':
			return n
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == ',' && depth == 0:
			n++
		}
	}
	return n
}

// operand reads an operand with its neg, abs or sext.
func (s *Scanner) operand(slot Slot) Operand {
	if s.AtEnd() {
		s.Failf(s.pos, "too few operands")
		return Operand{}
	}
	if slot.Takes == Field {
		return s.field(slot.Type)
	}
	if o, ok := s.acceptRegister(slot); ok {
		return o
	}
	parens := 0
	call := func(name string) bool {
		ok := s.acceptCall(name)
		parens += int(bit(ok, 0))
		return ok
	}
	sext := call("sext")
	neg := call("neg") || s.acceptNegation()
	bars := s.Accept("|")
	abs := bars || call("abs")
	o := s.bareOperand(slot, bars)
	o.Sext, o.Neg, o.Abs = sext, neg, abs
	if bars {
		s.Expect("|")
	}
	for range parens {
		s.Expect(")")
	}
	return o
}

// acceptNegation consumes a minus that is a modifier, and not the sign of a number.
func (s *Scanner) acceptNegation() bool {
	after, ok := strings.CutPrefix(s.rest(), "-")
	return ok && after != "" && (after[0] == '|' || nameLength(after) > 0 && !isDigit(after[0])) && s.Accept("-")
}

func (s *Scanner) bareOperand(slot Slot, inBars bool) Operand {
	if o, ok := s.acceptRegister(slot); ok {
		return o
	}
	start, word := s.Offset(), s.peekWord()
	if word == "off" && !s.atRelocated() {
		s.pos += len(word)
		return Operand{Kind: Off}
	}
	if s.atSymbol() {
		return s.symbol()
	}
	if o, ok := s.acceptDifference(); ok {
		return o
	}
	if x, ok := s.acceptFloat(); ok {
		return Imm(floatBits(x, slot.Type))
	}
	var n int64
	if inBars {
		n = s.unary() // the closing bar is no operator
	} else {
		n = s.Expr()
	}
	width := min(slot.Type.Bits(), 32)
	switch fits := n >= -1<<(width-1) && n < 1<<width; {
	case slot.Takes&Field != 0, slot.Type.Bits() == 64 && IsInline(n, slot.Type):
	case slot.Type.Bits() == 64 && fits:
		n = FromLiteral(uint32(n), slot.Type)
	case slot.Type.Bits() == 64:
	case !fits && (width == 32 || n>>16 != 0xffff):
		s.Failf(start, "%#x does not fit in %d bits", n, width)
	}
	return Imm(n)
}

// floatBits returns what a number with a decimal point means in a slot of type t.
func floatBits(x float64, t Type) int64 {
	switch {
	case t.Bits() == 64:
		return int64(math.Float64bits(x))
	case t == F16 || t == V2F16:
		return int64(fp.Half.Round(x))
	}
	return int64(fp.Single.Round(x))
}

func (s *Scanner) acceptRegister(slot Slot) (Operand, bool) {
	if s.atRelocated() {
		return Operand{}, false
	}
	start, word := s.Offset(), s.peekWord()
	prefix := strings.TrimRight(word, "0123456789")
	var base Reg
	var count int64
	switch prefix {
	case "s":
		base, count = S0, NumSGPRs
	case "v":
		base, count = V0, NumVGPRs
	case "ttmp":
		base, count = TTMP0, int64(M0-TTMP0)
	default:
		for _, special := range specialRegs {
			if word == strings.TrimPrefix(special.name, "src_") || word == special.name {
				s.pos += len(word)
				if special.size == 0 {
					return R(special.reg, int(max(slot.Dwords, 1))), true
				}
				return R(special.reg, int(special.size)), true
			}
		}
		return Operand{}, false
	}
	s.pos += len(word)
	first, err := strconv.ParseInt(word[len(prefix):], 10, 16)
	last := first
	if word == prefix {
		if !s.Accept("[") {
			s.pos = start
			return Operand{}, false
		}
		first, err = s.Expr(), nil
		if last = first; s.Accept(":") {
			last = s.Expr()
		}
		s.Expect("]")
	}
	if err != nil || first < 0 || last < first || last >= count || last-first >= 32 {
		s.Failf(start, "%.30s %v", s.text[start:s.pos], errNoRegister)
	}
	return R(base+Reg(first), int(last-first+1)), true
}

// ParseRegister reads a register or a range of them, as in "v[4:7]" or "vcc".
func ParseRegister(text string) (Operand, bool) {
	s := Scanner{text: text}
	o, ok := s.acceptRegister(Slot{})
	s.ExpectEnd()
	return o, ok && s.err == nil
}

func (s *Scanner) atSymbol() bool {
	word := s.peekWord()
	return word != "" && !isDigit(word[0]) || strings.HasPrefix(s.rest(), `"`)
}

// atRelocated reports whether the next word has a relocation, which makes a symbol even of a register's name.
func (s *Scanner) atRelocated() bool { return strings.HasPrefix(s.rest()[len(s.peekWord()):], "@") }

// symbol reads a name with its relocation and addend.
func (s *Scanner) symbol() Operand {
	o := Sym(s.Name(), Absolute, 0)
	for reloc, suffix := range relocSuffixes {
		if suffix != "" && s.Accept(suffix) {
			o.Reloc = Reloc(reloc)
		}
	}
	switch rest := s.rest(); {
	case strings.HasPrefix(rest, "@"):
		s.Failf(s.pos, "unsupported relocation")
	case strings.HasPrefix(rest, "+") || strings.HasPrefix(rest, "-"):
		o.Value = s.Expr()
	}
	return o
}

// acceptDifference consumes one half of a long branch's distance if one comes next.
func (s *Scanner) acceptDifference() (Operand, bool) {
	start := s.Offset()
	if !s.Accept("(") || !s.atSymbol() {
		s.pos = start
		return Operand{}, false
	}
	o := Sym(s.Name(), DiffLo, 0)
	s.Expect("-")
	o.Base = s.Name()
	s.Expect(")")
	if s.Accept(">>") {
		o.Reloc = DiffHi
		s.number(32, 32)
	} else if s.Accept("&") {
		s.number(math.MaxUint32, math.MaxUint32)
	}
	return o, true
}

// field reads an operand that has a field of its own, in its special syntax or as a number.
func (s *Scanner) field(t Type) Operand {
	var n int64
	switch {
	case t == Target && s.atSymbol():
		return To(s.Name())
	case t == WaitCounts && s.atSymbol():
		return Imm(s.waitCounts().Pack())
	case t == HWRegField && s.acceptCall("hwreg"):
		n = s.hwReg().Pack()
	case t == Message && s.acceptCall("sendmsg"):
		n = s.nameOrNumber("a supported message", messageNames[:], 15)
		if s.Accept(",") {
			n |= s.number(0, 7) << 4 // the operation
		}
		if s.Accept(",") {
			n |= s.number(0, 3) << 8 // the stream
		}
	case t == IndexMode && s.acceptCall("gpr_idx"):
		for s.atSymbol() {
			n |= 1 << s.choice("an operand to index", indexModeNames[:])
			s.Accept(",")
		}
	default:
		return Imm(s.Expr())
	}
	s.Expect(")")
	return Imm(n)
}

func (s *Scanner) nameOrNumber(what string, names []string, highest int64) int64 {
	if s.atSymbol() {
		return int64(s.choice(what, names))
	}
	return s.number(0, highest)
}

func (s *Scanner) waitCounts() Wait {
	w, highest := NoWait(), NoWait()
	for s.atSymbol() {
		i := s.choice("a counter", counterNames[:])
		s.Expect("(")
		*w.counts()[i] = uint8(s.number(0, int64(*highest.counts()[i])))
		s.Expect(")")
		_ = s.Accept("&") || s.Accept(",")
	}
	return w
}

func (s *Scanner) hwReg() HWReg {
	h := HWReg{ID: uint8(s.nameOrNumber("a hardware register", hwRegNames[:], 63)), Width: 32}
	if s.Accept(",") {
		h.Offset = uint8(s.number(0, 31))
		s.Expect(",")
		h.Width = uint8(s.number(1, 32))
	}
	return h
}

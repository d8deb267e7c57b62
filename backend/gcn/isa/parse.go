package isa

import (
	"math"
	"strconv"
	"strings"

	"wavestep/backend/internal/scan"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// reader reads the instructions of a set.
type reader struct {
	*scan.Scanner
	set *Set
}

// Scanner returns a scanner of a line that knows the functions in which llc counts registers.
func (s *Set) Scanner(line string) *scan.Scanner {
	scanner := scan.New(line)
	scanner.Call = s.countRegisters
	return scanner
}

func (s *Set) countRegisters(function string, args []int64) (count int64, ok bool) {
	switch {
	case function == "totalnumvgprs" && len(args) == 2:
		agprs, vgprs := args[0], args[1]
		if s.CPU.SharesVectorFile() && agprs > 0 {
			return (vgprs+3)&^3 + agprs, true
		}
		return max(agprs, vgprs), true
	case function == "extrasgprs" && len(args) == 3:
		// VCC, the XNACK mask and flat scratch are stacked in that order.
		vcc, flatScratch, xnack := args[0] != 0, args[1] != 0 || s.Scratch == Scratch, args[2] != 0
		if s.CPU.Generation >= target.GFX10 {
			flatScratch, xnack = false, false
		}
		return int64(max(2*bit(vcc, 0), 4*bit(xnack, 0), 6*bit(flatScratch, 0))), true
	}
	return 0, false
}

// Parse reads one instruction in llvm-mc's syntax, with or without a comment
// after it, and validates it. A mnemonic without a suffix gets the shortest
// encoding. The error is a *scan.Error.
func (s *Set) Parse(line string) (Inst, error) {
	scanner := s.Scanner(line)
	in := s.Read(scanner)
	return in, scanner.Err()
}

// Read reads the rest of a line as Parse does.
func (s *Set) Read(scanner *scan.Scanner) Inst { return reader{scanner, s}.inst() }

func (s reader) inst() Inst {
	start := s.Offset()
	mnemonic := s.Name()
	in, hasSuffix := s.set.lookupMnemonic(mnemonic)
	if in.Op == Invalid {
		s.Failf(start, "%.40s is not a supported %s instruction", mnemonic, s.set)
		return in
	}
	info := in.Info()
	s.operands(&in)
	s.modifiers(&in, hasSuffix)
	if info.returnsInPlace() && in.Mods.GLC {
		in.Dst[0] = R(in.Src[0].Reg, int(info.Dst[0].Dwords))
	}
	if !hasSuffix || info.Format == VOP3 || info.Format == VOP3P {
		in.Enc = in.Shortest()
	}
	if s.Err() == nil {
		if err := in.Validate(); err != nil {
			s.Failf(start, "%v", err)
		}
	}
	return in
}

func (s *Set) lookupMnemonic(mnemonic string) (in Inst, hasSuffix bool) {
	mnemonic = strings.ToLower(mnemonic)
	for enc, suffix := range encodingSuffixes {
		if name, ok := strings.CutSuffix(mnemonic, suffix); ok {
			return Inst{Set: s, Op: s.Lookup(name), Enc: Encoding(enc)}, true
		}
	}
	return Inst{Set: s, Op: s.Lookup(mnemonic)}, false
}

func (s reader) operands(in *Inst) {
	info := in.Info()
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
func (s reader) countOperands() int {
	n, depth := 1, 0
	for _, c := range []byte(s.Rest()) {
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
func (s reader) operand(slot Slot) Operand {
	if s.AtEnd() {
		s.Failf(s.Offset(), "too few operands")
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
		ok := s.AcceptCall(name)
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
func (s reader) acceptNegation() bool {
	after, ok := strings.CutPrefix(s.Rest(), "-")
	return ok && after != "" && (after[0] == '|' || after[0] != '"' && scan.New(after).AtName()) && s.Accept("-")
}

func (s reader) bareOperand(slot Slot, inBars bool) Operand {
	if o, ok := s.acceptRegister(slot); ok {
		return o
	}
	start, word := s.Offset(), s.PeekWord()
	if word == "off" && !s.atRelocated() {
		s.Name()
		return Operand{Kind: Off}
	}
	if s.AtName() {
		return s.symbol()
	}
	if o, ok := s.acceptDifference(); ok {
		return o
	}
	if x, ok := s.AcceptFloat(); ok {
		return Imm(floatBits(x, slot.Type))
	}
	var n int64
	if inBars {
		n = s.Unary() // the closing bar is no operator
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

func (s reader) acceptRegister(slot Slot) (Operand, bool) {
	if s.atRelocated() {
		return Operand{}, false
	}
	start, word := s.Offset(), s.PeekWord()
	prefix := strings.TrimRight(word, "0123456789")
	var base Reg
	var count int64
	switch prefix {
	case "s":
		base, count = S0, int64(s.set.SGPRs)
	case "v":
		base, count = V0, int64(s.set.VGPRs)
	case "ttmp":
		base, count = TTMP0, int64(M0-TTMP0)
	default:
		for _, special := range specialRegs {
			if word == strings.TrimPrefix(special.name, "src_") || word == special.name {
				s.Name()
				if special.size == 0 {
					return R(special.reg, int(max(slot.Dwords, 1))), true
				}
				return R(special.reg, int(special.size)), true
			}
		}
		return Operand{}, false
	}
	s.Name()
	first, err := strconv.ParseInt(word[len(prefix):], 10, 16)
	last := first
	if word == prefix {
		if !s.Accept("[") {
			s.Seek(start)
			return Operand{}, false
		}
		first, err = s.Expr(), nil
		if last = first; s.Accept(":") {
			last = s.Expr()
		}
		s.Expect("]")
	}
	if err != nil || first < 0 || last < first || last >= count || last-first >= 32 {
		s.Failf(start, "%.30s %v", s.Since(start), errNoRegister)
	}
	return R(base+Reg(first), int(last-first+1)), true
}

// ParseRegister reads a register or a range of them, as in "v[4:7]" or "vcc".
func (set *Set) ParseRegister(text string) (Operand, bool) {
	s := reader{scan.New(text), set}
	o, ok := s.acceptRegister(Slot{})
	s.ExpectEnd()
	return o, ok && s.Err() == nil
}

// atRelocated reports whether the next word has a relocation, which makes a symbol even of a register's name.
func (s reader) atRelocated() bool { return strings.HasPrefix(s.Rest()[len(s.PeekWord()):], "@") }

// symbol reads a name with its relocation and addend.
func (s reader) symbol() Operand {
	o := Sym(s.Name(), Absolute, 0)
	for reloc, suffix := range relocSuffixes {
		if suffix != "" && s.Accept(suffix) {
			o.Reloc = Reloc(reloc)
		}
	}
	switch rest := s.Rest(); {
	case strings.HasPrefix(rest, "@"):
		s.Failf(s.Offset(), "unsupported relocation")
	case strings.HasPrefix(rest, "+") || strings.HasPrefix(rest, "-"):
		o.Value = s.Expr()
	}
	return o
}

// acceptDifference consumes one half of a long branch's distance if one comes next.
func (s reader) acceptDifference() (Operand, bool) {
	start := s.Offset()
	if !s.Accept("(") || !s.AtName() {
		s.Seek(start)
		return Operand{}, false
	}
	o := Sym(s.Name(), DiffLo, 0)
	s.Expect("-")
	o.Base = s.Name()
	s.Expect(")")
	if s.Accept(">>") {
		o.Reloc = DiffHi
		s.Number(32, 32)
	} else if s.Accept("&") {
		s.Number(math.MaxUint32, math.MaxUint32)
	}
	return o, true
}

// field reads an operand that has a field of its own, in its special syntax or as a number.
func (s reader) field(t Type) Operand {
	var n int64
	switch {
	case t == Target && s.AtName():
		return To(s.Name())
	case t == WaitCounts && s.AtName():
		return Imm(s.set.PackWait(s.waitCounts()))
	case t == HWRegField && s.AcceptCall("hwreg"):
		n = s.hwReg().Pack()
	case t == Message && s.AcceptCall("sendmsg"):
		n = s.nameOrNumber("a supported message", messageNames[:], 15)
		if s.Accept(",") {
			n |= s.Number(0, 7) << 4 // the operation
		}
		if s.Accept(",") {
			n |= s.Number(0, 3) << 8 // the stream
		}
	case t == IndexMode && s.AcceptCall("gpr_idx"):
		for s.AtName() {
			n |= 1 << s.Choice("an operand to index", indexModeNames[:])
			s.Accept(",")
		}
	default:
		return Imm(s.Expr())
	}
	s.Expect(")")
	return Imm(n)
}

func (s reader) nameOrNumber(what string, names []string, highest int64) int64 {
	if s.AtName() {
		return int64(s.Choice(what, names))
	}
	return s.Number(0, highest)
}

func (s reader) waitCounts() Wait {
	w := NoWait()
	for s.AtName() {
		i := Counter(s.Choice("a counter", []string{"vmcnt", "expcnt", "lgkmcnt"}))
		s.Expect("(")
		w[i] = uint8(s.Number(0, int64(s.set.Counter(i).Max)))
		s.Expect(")")
		_ = s.Accept("&") || s.Accept(",")
	}
	return w
}

func (s reader) hwReg() HWReg {
	h := HWReg{ID: uint8(s.nameOrNumber("a hardware register", hwRegNames[:], 63)), Width: 32}
	if s.Accept(",") {
		h.Offset = uint8(s.Number(0, 31))
		s.Expect(",")
		h.Width = uint8(s.Number(1, 32))
	}
	return h
}

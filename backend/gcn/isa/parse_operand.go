package isa

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"wavestep/backend/internal/scan"
	"wavestep/ir/fp"
)

// spelledOperand is an operand with the half of it that the text names.
type spelledOperand struct {
	Operand
	half Half
}

// countOperands counts the comma-separated parts of the rest of the line.
func (r reader) countOperands() int {
	n, depth := 1, 0
	for _, c := range []byte(r.Rest()) {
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
func (r reader) operand(slot Slot) spelledOperand {
	if r.AtEnd() {
		r.Failf(r.Offset(), "too few operands")
		return spelledOperand{}
	}
	if slot.Takes == Field {
		return spelledOperand{Operand: r.field(slot.Type)}
	}
	if o, ok := r.acceptRegister(slot); ok {
		return o
	}
	if slot.role == fAddress && r.Accept("[") {
		return spelledOperand{Operand: r.addressList()}
	}
	parens := 0
	call := func(name string) bool {
		ok := r.AcceptCall(name)
		parens += int(bit(ok, 0))
		return ok
	}
	sext := call("sext")
	neg := call("neg") || r.acceptNegation()
	bars := r.Accept("|")
	abs := bars || call("abs")
	o, isRegister := r.acceptRegister(slot)
	if !isRegister {
		lit := r.AcceptCall("lit")
		o.Operand = r.value(slot, bars && !lit)
		if lit {
			o.Lit = o.Kind == Constant && IsInline(o.Value, slot.Type)
			r.Expect(")")
		}
	}
	o.Sext, o.Neg, o.Abs = sext, neg, abs
	if bars {
		r.Expect("|")
	}
	for range parens {
		r.Expect(")")
	}
	return o
}

// acceptNegation consumes a minus that is a modifier, and not the sign of a number.
func (r reader) acceptNegation() bool {
	after, ok := strings.CutPrefix(r.Rest(), "-")
	return ok && after != "" && (after[0] == '|' || after[0] != '"' && scan.New(after).AtName()) && r.Accept("-")
}

// addressList reads the scattered address of an image, after its bracket.
func (r reader) addressList() Operand {
	const most = 16
	var parts []Operand
	for more := true; more; more = r.Accept(",") {
		part, ok := r.acceptRegister(Slot{})
		if !ok || !part.IsVGPR() || len(parts) == most || part.Size > most {
			r.Failf(r.Offset(), "expected a VGPR of the address")
		}
		parts = append(parts, part.Operand)
	}
	r.Expect("]")
	if len(parts) == 1 {
		return parts[0]
	}
	return ListOf(parts...)
}

// value reads an operand that is no register.
func (r reader) value(slot Slot, inBars bool) Operand {
	start, word := r.Offset(), r.PeekWord()
	if word == "off" && !r.atRelocated() {
		r.Name()
		return Operand{Kind: Off}
	}
	if r.AtName() && !r.atConstant() {
		return r.symbol()
	}
	if o, ok := r.acceptDifference(); ok {
		return o
	}
	if x, ok := r.AcceptFloat(); ok {
		return Imm(floatBits(x, slot.Type))
	}
	var n int64
	if inBars {
		n = r.Unary() // the closing bar is no operator
	} else {
		n = r.Expr()
	}
	width := min(slot.Type.Bits(), 32)
	switch fits := n >= -1<<(width-1) && n < 1<<width; {
	case slot.Takes&Field != 0, slot.Type.Bits() == 64 && IsInline(n, slot.Type):
	case slot.Type.Bits() == 64 && fits:
		n = FromLiteral(uint32(n), slot.Type)
	case slot.Type.Bits() == 64:
	case !fits && (width == 32 || n>>16 != 0xffff):
		r.Failf(start, "%#x does not fit in %d bits", n, width)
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
	case t == BF16 || t == V2BF16:
		if x == 0.15915494 { // the inline constant is cut short, not rounded
			return inlineFloat(len(inlineFloats)-1, t)
		}
		return int64(fp.BFloat.Round(x))
	}
	return int64(fp.Single.Round(x))
}

func (r reader) acceptRegister(slot Slot) (o spelledOperand, ok bool) {
	if r.atRelocated() {
		return o, false
	}
	start, word := r.Offset(), r.PeekWord()
	name := word
	if n := len(word) - len(".l"); n > 1 && word[0] == 'v' && (word[n:] == ".l" || word[n:] == ".h") {
		name, o.half = word[:n], LowHalf+Half(bit(word[n:] == ".h", 0))
	}
	prefix := strings.TrimRight(name, "0123456789")
	var base Reg
	var count int
	switch {
	case prefix == "s":
		base, count = S0, r.set.SGPRs
	case prefix == "v":
		base, count = V0, r.set.VGPRs
	case (prefix == "a" || prefix == "acc") && r.set.AGPRs > 0:
		base, count = A0, r.set.AGPRs
	case prefix == "ttmp":
		base, count = TTMP0, int(M0-TTMP0)
	default:
		return r.acceptSpecialRegister(word, slot)
	}
	r.Name()
	first, err := strconv.ParseInt(name[len(prefix):], 10, 16)
	last := first
	if name == prefix {
		if !r.Accept("[") {
			r.Seek(start)
			return spelledOperand{}, false
		}
		first, err = r.Expr(), nil
		last = first
		if r.Accept(":") {
			last = r.Expr()
		}
		r.Expect("]")
	}
	if err != nil || first < 0 || last < first || last >= int64(count) || last-first >= 32 {
		r.Failf(start, "%.30s %v", r.Since(start), errNoRegister)
	} else if o.half != Whole && !slot.Halves {
		r.Failf(start, "this operand cannot be half a register")
	}
	o.Operand = R(base+Reg(first), int(last-first+1))
	return o, true
}

func (r reader) acceptSpecialRegister(word string, slot Slot) (o spelledOperand, ok bool) {
	for _, special := range specialRegs {
		if word == strings.TrimPrefix(special.name, "src_") || word == special.name {
			r.Name()
			o.Operand = R(special.reg, int(cmp.Or(special.size, slot.Dwords, 1)))
			return o, true
		}
	}
	return o, false
}

// ParseRegister reads a register or a range of them, as in "v[4:7]" or "vcc".
func (s *Set) ParseRegister(text string) (Operand, bool) {
	r := reader{scan.New(text), s}
	o, ok := r.acceptRegister(Slot{})
	r.ExpectEnd()
	return o.Operand, ok && r.Err() == nil
}

// atConstant reports whether the next name is a symbol whose value is known, as after .set.
func (r reader) atConstant() bool {
	if r.IsConstant == nil || r.atRelocated() {
		return false
	}
	return r.IsConstant(r.PeekWord())
}

// atRelocated reports whether the next word has a relocation, which makes a symbol even of a register's name.
func (r reader) atRelocated() bool { return strings.HasPrefix(r.Rest()[len(r.PeekWord()):], "@") }

// symbol reads a name with its relocation and addend.
func (r reader) symbol() Operand {
	o := Sym(r.Name(), Absolute, 0)
	for reloc, suffix := range relocSuffixes {
		if suffix != "" && r.Accept(suffix) {
			o.Reloc = Reloc(reloc)
		}
	}
	switch rest := r.Rest(); {
	case strings.HasPrefix(rest, "@"):
		r.Failf(r.Offset(), "unsupported relocation")
	case strings.HasPrefix(rest, "+") || strings.HasPrefix(rest, "-"):
		o.Value = r.Expr()
	}
	return o
}

// acceptDifference consumes one half of a long branch's distance if one comes next.
func (r reader) acceptDifference() (Operand, bool) {
	start := r.Offset()
	if !r.Accept("(") || !r.AtName() {
		r.Seek(start)
		return Operand{}, false
	}
	o := Sym(r.Name(), DiffLo, 0)
	r.Expect("-")
	o.Base = r.Name()
	r.Expect(")")
	if r.Accept(">>") {
		o.Reloc = DiffHi
		r.Number(32, 32)
	} else if r.Accept("&") {
		r.Number(math.MaxUint32, math.MaxUint32)
	}
	return o, true
}

package parse

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"wavestep/ir"
	"wavestep/ir/fp"
)

// number reads an integer or a float of type t.
func (p *parser) number(t *ir.Type) *ir.Const {
	var c *ir.Const
	switch text := p.tok.text; {
	case len(text) > maxIntBits:
		fail(p.tok.start, "this number is longer than the limit of %d digits", maxIntBits)
	case t.IsInt():
		c = integer(t, text)
		if c == nil {
			p.expected("a whole number of type " + t.String())
		}
	case t.IsFloat():
		c = p.float(t, text)
	case t.IsVector():
		fail(p.tok.start, "a number is no vector; for the same in every lane write 'splat (%v %s)'", t.Elem, shorten(text))
	default:
		p.expected("a value of type " + t.String())
	}
	p.next()
	return c
}

// integer returns nil if the text is no integer. As in LLVM, one that is too large wraps.
func integer(t *ir.Type, text string) *ir.Const {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return ir.ConstInt(t, n)
	}
	digits, base := text, 10
	if text[0] == 'u' || text[0] == 's' {
		digits, base = text[len("u0x"):], 16
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return nil
	}
	if text[0] == 's' && n.Sign() > 0 { // The highest bit that is set is the sign.
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(n.BitLen())))
	}
	return ir.ConstBig(t, n)
}

// hexFormats gives the types whose bits follow 0x and a letter.
var hexFormats = map[byte]*ir.Type{'H': ir.Half, 'R': ir.BFloat, 'K': ir.X86FP80, 'L': ir.FP128, 'M': ir.PPCFP128}

func (p *parser) float(t *ir.Type, text string) *ir.Const {
	digits, isHex := strings.CutPrefix(text, "0x")
	if isHex && digits != "" && hexFormats[digits[0]] != nil {
		return p.floatBits(t, digits)
	}
	var bits uint64
	var err error
	if isHex {
		bits, err = strconv.ParseUint(digits, 16, 64)
	} else {
		var v float64
		v, err = strconv.ParseFloat(text, 64)
		bits = math.Float64bits(v)
	}
	if err != nil || !isHex && !strings.Contains(text, ".") {
		p.expected("a " + t.String() + " with a decimal point, such as 1.0, or in hexadecimal")
	}
	if t.Bits > 64 {
		fail(p.tok.start, "a constant of type %v must be written as its bits: 0xK, 0xL or 0xM and hexadecimal digits", t)
	}
	c := narrow(t, bits)
	if c == nil {
		nearest := ir.ConstFloat(t, math.Float64frombits(bits))
		fail(p.tok.start, "a %v cannot hold %s exactly; a close value is %v", t, shorten(text), nearest)
	}
	return c
}

// floatBits reads the letter and digits after 0x.
func (p *parser) floatBits(t *ir.Type, text string) *ir.Const {
	digits := text[1:]
	if t.Bits == 16 && hexFormats[text[0]] == t { // the common kind, which needs no big number
		if bits, err := strconv.ParseUint(digits, 16, 16); err == nil {
			return ir.ConstBits(t, bits)
		}
	}
	if t.Bits == 128 && len(digits) == 32 { // The low half comes first.
		digits = digits[16:] + digits[:16]
	}
	bits, ok := new(big.Int).SetString(digits, 16)
	if !ok || hexFormats[text[0]] != t || bits.Sign() < 0 || bits.BitLen() > t.Bits {
		p.expected("a value of type " + t.String())
	}
	return ir.ConstBig(t, bits)
}

// narrow returns the constant of type t that equals a double, or nil if there is none.
func narrow(t *ir.Type, double uint64) *ir.Const {
	v := math.Float64frombits(double)
	if t == ir.Double {
		return ir.ConstBits(t, double)
	}
	if !math.IsNaN(v) {
		if c := ir.ConstFloat(t, v); c.Float() == v {
			return c
		}
		return nil
	}
	// Converting would quiet a signalling NaN, so its payload is moved by hand.
	format, _ := t.Format()
	doubleFraction := fp.Double.FractionBits()
	payload, dropped := double&(1<<doubleFraction-1), doubleFraction-format.FractionBits()
	if payload&(1<<dropped-1) != 0 {
		return nil
	}
	return ir.ConstBits(t, double>>63*format.Sign()|format.Inf()|payload>>dropped)
}

package isa

// inlineFloats lists the floating-point inline constants from source code 240 on.
var inlineFloats = [...]struct {
	text         string
	half, bfloat uint16
	single       uint32
	double       uint64
}{
	{"0.5", 0x3800, 0x3f00, 0x3f000000, 0x3fe0 << 48},
	{"-0.5", 0xb800, 0xbf00, 0xbf000000, 0xbfe0 << 48},
	{"1.0", 0x3c00, 0x3f80, 0x3f800000, 0x3ff0 << 48},
	{"-1.0", 0xbc00, 0xbf80, 0xbf800000, 0xbff0 << 48},
	{"2.0", 0x4000, 0x4000, 0x40000000, 0x4000 << 48},
	{"-2.0", 0xc000, 0xc000, 0xc0000000, 0xc000 << 48},
	{"4.0", 0x4400, 0x4080, 0x40800000, 0x4010 << 48},
	{"-4.0", 0xc400, 0xc080, 0xc0800000, 0xc010 << 48},
	{"0.15915494", 0x3118, 0x3e22, 0x3e22f983, 0x3fc45f306dc9c882}, // 1/(2π)
}

// Codes in a source field that are not registers.
const (
	codeZero    = 128
	codeMinus   = 192
	codeFloat   = 240
	codeDPP8    = 233 // and 234, which fetches inactive lanes
	codeSDWA    = 249
	codeDPP     = 250
	codeLiteral = 255
)

// signExtend reads the low bits of a constant as a signed number of the type's width.
func (t Type) signExtend(bits int64) int64 {
	shift := 64 - t.Bits()
	return bits << shift >> shift
}

// sourceCode returns the source field for a constant: an inline one, or codeLiteral.
func sourceCode(bits int64, t Type) uint32 {
	n := t.signExtend(bits)
	if t == B16 || t == I16 {
		// An inline float is a single here, of which the low half counts.
		if code := sourceCode(bits, B32); code >= codeFloat && code != codeLiteral {
			return code
		}
	}
	switch {
	case n >= 0 && n <= 64:
		return codeZero + uint32(n)
	case n >= -16 && n < 0:
		return codeMinus + uint32(-n)
	}
	for i := range inlineFloats {
		if t != B16 && t != I16 && n == t.signExtend(inlineFloat(i, t)) {
			return codeFloat + uint32(i)
		}
	}
	return codeLiteral
}

// inlineFloat returns the bits that a source of type t gets from one of inlineFloats.
func inlineFloat(i int, t Type) int64 {
	switch f := &inlineFloats[i]; {
	case t == F16 || t == V2F16:
		return int64(f.half)
	case t == BF16 || t == V2BF16:
		return int64(f.bfloat)
	case t.Bits() == 64:
		return int64(f.double)
	default:
		return int64(f.single)
	}
}

// inlineConstant is the inverse of sourceCode.
func inlineConstant(code uint32, t Type) (bits int64, ok bool) {
	switch {
	case code >= codeZero && code <= codeMinus:
		return int64(code - codeZero), true
	case code > codeMinus && code <= codeMinus+16:
		return -int64(code - codeMinus), true
	case code >= codeFloat && int(code-codeFloat) < len(inlineFloats):
		return inlineFloat(int(code-codeFloat), t), true
	}
	return 0, false
}

// IsInline reports whether a source of type t can hold the constant without a
// literal. For a packed type, bits is the whole dword before op_sel picks from it.
func IsInline(bits int64, t Type) bool { return sourceCode(bits, t) != codeLiteral }

// Literal returns the literal dword that gives a source of type t these bits,
// if there is one. It supplies the high half of a double, and is sign-extended
// for I64 and zero-extended for B64.
func Literal(bits int64, t Type) (dword uint32, ok bool) {
	switch t {
	case F64:
		return uint32(bits >> 32), uint32(bits) == 0
	case I64:
		return uint32(bits), bits == int64(int32(bits))
	case B64, LaneMask:
		return uint32(bits), bits>>32 == 0
	case B16, I16, F16, BF16:
		return uint32(uint16(bits)), true
	default:
		return uint32(bits), true
	}
}

// FromLiteral is the inverse of Literal.
func FromLiteral(dword uint32, t Type) int64 {
	switch t {
	case F64:
		return int64(dword) << 32
	case I64:
		return int64(int32(dword))
	default:
		return int64(dword)
	}
}

// needsLiteral reports whether the operand takes up the literal dword.
func (o *Operand) needsLiteral(slot Slot) bool {
	return o.Kind == Symbol ||
		o.Kind == Constant && slot.Takes&Field == 0 && (o.Lit || slot.Takes&Inlines == 0 || !IsInline(o.Value, slot.Type))
}

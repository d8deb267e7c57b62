package sim

import (
	"math"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// number is a format in which matrix, dot and conversion instructions pack values into registers.
type number struct {
	bits int
	kind numberKind
	// One of these is the format of a float.
	wide  fp.Format
	small fp.Small
}

type numberKind uint8

const (
	unsignedNumber numberKind = iota
	signedNumber
	wideFloat
	smallFloat
	// shortFloat is a float of which only ten bits of fraction count.
	shortFloat
)

func wideNumber(f fp.Format) number { return number{bits: f.Width(), kind: wideFloat, wide: f} }
func smallNumber(s fp.Small) number { return number{bits: s.Width(), kind: smallFloat, small: s} }

// numbers has the formats by their names in mnemonics. Those that start with iu take their sign from a modifier.
var numbers = map[string]number{
	"f64": wideNumber(fp.Double), "f32": wideNumber(fp.Single), "f16": wideNumber(fp.Half), "bf16": wideNumber(fp.BFloat),
	"xf32": {bits: 32, kind: shortFloat},
	"fp8":  smallNumber(fp.E4M3), "bf8": smallNumber(fp.E5M2),
	"fp6": smallNumber(fp.E2M3), "bf6": smallNumber(fp.E3M2), "fp4": smallNumber(fp.E2M1),
	"i32": {bits: 32, kind: signedNumber}, "i16": {bits: 16, kind: signedNumber},
	"i8": {bits: 8, kind: signedNumber}, "i4": {bits: 4, kind: signedNumber},
	"u32": {bits: 32}, "u16": {bits: 16}, "u8": {bits: 8}, "u4": {bits: 4}, "iu8": {bits: 8}, "iu4": {bits: 4},
}

// numberNamed returns what a name means on a CPU. The first to have 8-bit floats had its own kind of them.
func numberNamed(name string, set *isa.Set) number {
	if set.CPU.Generation == target.GFX9 && !set.Has(isa.VCvtScalef32F32Fp8) {
		switch name {
		case "fp8":
			return smallNumber(fp.E4M3FNUZ)
		case "bf8":
			return smallNumber(fp.E5M2FNUZ)
		}
	}
	return numbers[name]
}

func (n number) isInteger() bool { return n.kind <= signedNumber }

// signedIf makes an unsigned format signed.
func (n number) signedIf(signed bool) number {
	if signed && n.kind == unsignedNumber {
		n.kind = signedNumber
	}
	return n
}

// value returns the number with the given bits. A float64 holds any exactly.
func (n number) value(bits uint64) float64 {
	const droppedFraction = 1<<13 - 1
	switch n.kind {
	case unsignedNumber:
		return float64(bits)
	case signedNumber:
		return float64(int64(bits<<(64-n.bits)) >> (64 - n.bits))
	case wideFloat:
		return n.wide.Float(bits)
	case smallFloat:
		return n.small.Float(bits)
	default:
		if !fp.Single.IsNaN(bits) {
			bits &^= droppedFraction
		}
		return fp.Single.Float(bits)
	}
}

// flush replaces a denormal of a wide float by zero.
func (n number) flush(bits uint64) uint64 {
	if n.kind == wideFloat {
		return n.wide.Flush(bits)
	}
	return bits
}

// round returns the bits for a sum, in a wide float or an integer. An integer wraps unless it is clamped.
func (n number) round(x float64, clamp bool) uint64 {
	switch {
	case math.IsNaN(x):
		return n.wide.NaN()
	case !n.isInteger():
		return n.wide.Round(x)
	case clamp:
		return saturate(uint64(int64(x)), n.bits, n.kind == signedNumber)
	}
	return uint64(int64(x))
}

// checkOverflow refuses a finite value that has been rounded to infinity under FP16_OVFL,
// which the manuals apply to some of these results and not to others.
func (w *Wave) checkOverflow(n number, x float64, bits uint64) error {
	if w.mode&modeSaturate != 0 && n.kind == wideFloat && n.wide.Abs(bits) == n.wide.Inf() && !math.IsInf(x, 0) {
		return unsupported("an overflow of this result under FP16_OVFL")
	}
	return nil
}

// bitsAt returns a field of one lane of some registers, which count as one long number.
func bitsAt(registers []vector, lane, first, width int) uint64 {
	value := uint64(registers[first/32][lane])
	if first%32+width > 32 {
		value |= uint64(registers[first/32+1][lane]) << 32
	}
	return bitField(value, uint64(first%32), uint64(width), false)
}

// setBits is the inverse of bitsAt.
func setBits(registers []vector, lane, first, width int, value uint64) {
	mask := uint64(math.MaxUint64) >> (64 - width) << (first % 32)
	value = value << (first % 32) & mask
	for r := first / 32; mask != 0; r++ {
		registers[r][lane] = registers[r][lane]&^uint32(mask) | uint32(value)
		mask, value = mask>>32, value>>32
	}
}

package isa

import (
	"fmt"
	"math/bits"
	"strings"
)

// SwizzleQuad marks a ds_swizzle pattern whose low byte permutes each four
// lanes. Without it, the pattern holds three 5-bit masks for the lane number:
// and, or, xor.
const SwizzleQuad = 0x8000

// A pattern from SwizzleRotate on rotates each 32 lanes by bits 5 to 9, to the right if it has
// SwizzleRight; the low bits mark what of a lane's number stays. SwizzleFFT starts another mode.
const SwizzleRotate, SwizzleRight, SwizzleFFT = 0xc000, 0x400, 0xe000

// swizzle reads the arguments of the swizzle macro and returns the pattern.
func (r reader) swizzle() int64 {
	const keepAll, orShift, xorShift = 31, 5, 10
	next := func(lowest, highest int64) int64 {
		r.Expect(",")
		return r.Number(lowest, highest)
	}
	groupSize := func(lowest, highest int64) int64 {
		start := r.Offset()
		n := next(lowest, highest)
		if bits.OnesCount64(uint64(n)) != 1 {
			r.Failf(start, "the group size must be a power of two")
		}
		return n
	}
	var pattern int64
	switch start := r.Offset(); r.Name() {
	case "QUAD_PERM":
		pattern = SwizzleQuad | next(0, 3) | next(0, 3)<<2 | next(0, 3)<<4 | next(0, 3)<<6
	case "ROTATE":
		pattern = SwizzleRotate | next(0, 1)*SwizzleRight | next(0, 31)<<5
	case "FFT":
		pattern = SwizzleFFT | next(0, 31)
	case "BROADCAST":
		size := groupSize(2, 32)
		pattern = keepAll&^(size-1) | next(0, size-1)<<orShift
	case "SWAP":
		pattern = keepAll | groupSize(1, 16)<<xorShift
	case "REVERSE":
		pattern = keepAll | (groupSize(2, 32)-1)<<xorShift
	case "BITMASK_PERM":
		r.Expect(",")
		spec := r.Quoted()
		if len(spec) != 5 || strings.Trim(spec, "01pi") != "" {
			r.Failf(start, "expected five of the characters 0, 1, p and i")
		}
		for _, c := range []byte(spec) {
			pattern = pattern<<1 | int64(bit(c == 'p' || c == 'i', 0)|bit(c == '1', orShift)|bit(c == 'i', xorShift))
		}
	default:
		r.Failf(start, "unsupported swizzle mode")
	}
	r.Expect(")")
	return pattern
}

// appendSwizzle spells a pattern as a macro, where there is one. Like llvm-mc, it drops bits that mean nothing.
func appendSwizzle(b []byte, pattern uint32) []byte {
	const keepAll = 31
	and, or, xor := pattern&31, pattern>>5&31, pattern>>10&31
	group := keepAll - and + 1
	switch {
	case pattern >= SwizzleFFT:
		return fmt.Appendf(b, "swizzle(FFT,%d)", and)
	case pattern >= SwizzleRotate:
		return fmt.Appendf(b, "swizzle(ROTATE,%d,%d)", xor&1, or)
	case pattern&0xff00 == SwizzleQuad:
		return fmt.Appendf(b, "swizzle(QUAD_PERM,%d,%d,%d,%d)", pattern&3, pattern>>2&3, pattern>>4&3, pattern>>6&3)
	case pattern >= SwizzleQuad:
		return appendInt(b, pattern)
	case and == keepAll && or == 0 && bits.OnesCount32(xor) == 1:
		return fmt.Appendf(b, "swizzle(SWAP,%d)", xor)
	case and == keepAll && or == 0 && xor > 0 && bits.OnesCount32(xor+1) == 1:
		return fmt.Appendf(b, "swizzle(REVERSE,%d)", xor+1)
	case group > 1 && bits.OnesCount32(group) == 1 && or < group && xor == 0:
		return fmt.Appendf(b, "swizzle(BROADCAST,%d,%d)", group, or)
	}
	b = append(b, `swizzle(BITMASK_PERM,"`...)
	ofZero, ofOne := or^xor, (and|or)^xor
	for i := 4; i >= 0; i-- {
		b = append(b, "0pi1"[ofZero>>i&1<<1|ofOne>>i&1])
	}
	return append(b, `")`...)
}

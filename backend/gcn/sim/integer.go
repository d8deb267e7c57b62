package sim

import (
	"math"
	"math/bits"

	"wavestep/backend/gcn/isa"
)

// semantics returns what an instruction computes in each lane, or nil if it needs a handler of its own.
func semantics(in *inst) laneFunc {
	op, info := in.Op, in.info
	if op == isa.VBitop3B16 || op == isa.VBitop3B32 {
		return truthTable(in.Mods.BitOp)
	}
	if info.Format == isa.VOPC || info.Format == isa.SOPC {
		return comparison(info)
	}
	if len(info.Src) == 0 || len(info.Dst) == 0 {
		return nil
	}
	for _, family := range [...]func(isa.Op, *isa.Info) laneFunc{integerArithmetic, bitManipulation, byteArithmetic, floatArithmetic, floatFunction, conversion} {
		if compute := family(op, info); compute != nil {
			return compute
		}
	}
	return floatSelection(in)
}

func integerArithmetic(op isa.Op, info *isa.Info) laneFunc {
	switch op {
	case isa.VAddU32, isa.VAddI32, isa.VAddCoU32, isa.VAddU16, isa.VAddI16, isa.VPkAddU16, isa.VPkAddI16:
		return func(a, b, _ uint64) uint64 { return a + b }
	case isa.VSubU32, isa.VSubI32, isa.VSubCoU32, isa.VSubU16, isa.VSubI16, isa.VPkSubU16, isa.VPkSubI16:
		return func(a, b, _ uint64) uint64 { return a - b }
	case isa.VSubrevU32, isa.VSubrevCoU32, isa.VSubrevU16:
		return func(a, b, _ uint64) uint64 { return b - a }
	case isa.VAddcCoU32, isa.VAdd3U32:
		return func(a, b, c uint64) uint64 { return a + b + c }
	case isa.VSubbCoU32:
		return func(a, b, c uint64) uint64 { return a - b - c }
	case isa.VSubbrevCoU32:
		return func(a, b, c uint64) uint64 { return b - a - c }
	case isa.VMulLoU32, isa.VMulLoU16, isa.VPkMulLoU16, isa.VMulLoI32:
		return func(a, b, _ uint64) uint64 { return a * b }
	case isa.VMulHiU32, isa.VMulHiI32:
		return func(a, b, _ uint64) uint64 { return a * b >> 32 }
	case isa.VMadU16, isa.VMadI16, isa.VMadLegacyU16, isa.VMadLegacyI16, isa.VMadU32U16, isa.VMadI32I16, isa.VPkMadU16, isa.VPkMadI16:
		return func(a, b, c uint64) uint64 { return a*b + c }
	case isa.VMulU32U24, isa.VMulI32I24, isa.VMulHiU32U24, isa.VMulHiI32I24, isa.VMadU32U24, isa.VMadI32I24:
		signed, addend := info.Src[0].Type.IsSigned(), flag(len(info.Src) == 3)
		shift := 32 * flag(op == isa.VMulHiU32U24 || op == isa.VMulHiI32I24)
		return func(a, b, c uint64) uint64 {
			return bitField(a, 0, 24, signed)*bitField(b, 0, 24, signed)>>shift + c*addend
		}
	case isa.VMinU32, isa.VMinI32, isa.VMinU16, isa.VMinI16, isa.VPkMinU16, isa.VPkMinI16:
		return binaryOp(minimum)
	case isa.VMaxU32, isa.VMaxI32, isa.VMaxU16, isa.VMaxI16, isa.VPkMaxU16, isa.VPkMaxI16:
		return binaryOp(maximum)
	case isa.VMin3U32, isa.VMin3I32, isa.VMin3U16, isa.VMin3I16:
		return twice(minimum)
	case isa.VMax3U32, isa.VMax3I32, isa.VMax3U16, isa.VMax3I16:
		return twice(maximum)
	case isa.VMed3U32, isa.VMed3I32, isa.VMed3U16, isa.VMed3I16:
		return func(a, b, c uint64) uint64 { return maximum(minimum(a, b), minimum(maximum(a, b), c)) }
	case isa.VMaxminU32, isa.VMaxminI32:
		return chain(maximum, minimum)
	case isa.VMinmaxU32, isa.VMinmaxI32:
		return chain(minimum, maximum)
	case isa.VLshlAddU64:
		return func(a, b, c uint64) uint64 { return a<<(b&7*flag(b&7 <= 4)) + c } // a greater distance counts as 0
	case isa.VXadU32:
		return func(a, b, c uint64) uint64 { return (a ^ b) + c }
	case isa.VLshlAddU32:
		return func(a, b, c uint64) uint64 { return a<<(b&31) + c }
	case isa.VAddLshlU32:
		return func(a, b, c uint64) uint64 { return (a + b) << (c & 31) }
	default:
		return nil
	}
}

func bitManipulation(op isa.Op, info *isa.Info) laneFunc {
	t, distances := info.Src[0].Type, uint64(element(info.Dst[0].Type).Bits()-1)
	switch op {
	case isa.VMovB32, isa.VMovB16, isa.VMovB64, isa.VAccvgprReadB32, isa.VAccvgprWriteB32, isa.VAccvgprMovB32, isa.VCvtI32I16, isa.VCvtU32U16, isa.VMovreldB32, isa.VMovrelsB32, isa.VMovrelsdB32, isa.VMovrelsd2B32:
		return func(a, _, _ uint64) uint64 { return a }
	case isa.VCndmaskB32, isa.VCndmaskB16:
		return func(a, b, c uint64) uint64 { return a ^ (a^b)&-c }
	case isa.VNotB32, isa.VNotB16:
		return func(a, _, _ uint64) uint64 { return ^a }
	case isa.VAndB32, isa.VAndB16:
		return func(a, b, _ uint64) uint64 { return a & b }
	case isa.VOrB32, isa.VOrB16:
		return func(a, b, _ uint64) uint64 { return a | b }
	case isa.VXorB32, isa.VXorB16:
		return func(a, b, _ uint64) uint64 { return a ^ b }
	case isa.VXnorB32:
		return func(a, b, _ uint64) uint64 { return ^(a ^ b) }
	case isa.VXor3B32:
		return func(a, b, c uint64) uint64 { return a ^ b ^ c }
	case isa.VPrngB32:
		return func(a, _, _ uint64) uint64 { return uint64(nextRandom(uint32(a))) }
	case isa.VOr3B32:
		return func(a, b, c uint64) uint64 { return a | b | c }
	case isa.VAndOrB32:
		return func(a, b, c uint64) uint64 { return a&b | c }
	case isa.VLshlOrB32:
		return func(a, b, c uint64) uint64 { return a<<(b&31) | c }
	case isa.VLshlrevB16, isa.VLshlrevB32, isa.VLshlrevB64, isa.VPkLshlrevB16:
		return func(a, b, _ uint64) uint64 { return b << (a & distances) }
	case isa.VLshrrevB16, isa.VLshrrevB32, isa.VLshrrevB64, isa.VPkLshrrevB16:
		return func(a, b, _ uint64) uint64 { return b >> (a & distances) }
	case isa.VAshrrevI16, isa.VAshrrevI32, isa.VAshrrevI64, isa.VPkAshrrevI16:
		return func(a, b, _ uint64) uint64 { return uint64(int64(b) >> (a & distances)) }
	case isa.VBfeU32, isa.VBfeI32:
		return func(a, b, c uint64) uint64 { return bitField(a, b&31, c&31, t.IsSigned()) }
	case isa.VBfiB32:
		return func(a, b, c uint64) uint64 { return a&b | c&^a }
	case isa.VBfmB32:
		return func(a, b, _ uint64) uint64 { return (1<<(a&31) - 1) << (b & 31) }
	case isa.VAlignbitB32:
		return func(a, b, c uint64) uint64 { return (a<<32 | b) >> (c & 31) }
	case isa.VAlignbyteB32:
		return func(a, b, c uint64) uint64 { return (a<<32 | b) >> (c & 3 * 8) }
	case isa.VBfrevB32:
		return func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> 32 }
	case isa.VBcntU32B32, isa.VMbcntLoU32B32, isa.VMbcntHiU32B32:
		return func(a, b, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) + b }
	case isa.VFfbhU32, isa.VFfbhI32:
		return func(a, _, _ uint64) uint64 { return leadingBits(a, t) }
	case isa.VFfblB32:
		return unaryOp(lowestOne)
	default:
		return nil
	}
}

// byteArithmetic has the operations on the bytes or halves of a dword.
func byteArithmetic(op isa.Op, info *isa.Info) laneFunc {
	switch op {
	case isa.VPermB32:
		return permuteBytes
	case isa.VLerpU8:
		return func(a, b, c uint64) (result uint64) {
			for shift := 0; shift < 32; shift += 8 {
				result |= (a>>shift&0xff + b>>shift&0xff + c>>shift&1) >> 1 << shift
			}
			return result
		}
	case isa.VSadU8, isa.VMsadU8:
		return func(a, b, c uint64) uint64 { return sumOfDifferences(a, b, 8, op == isa.VMsadU8) + c }
	case isa.VSadHiU8:
		return func(a, b, c uint64) uint64 { return sumOfDifferences(a, b, 8, false)<<16 + c }
	case isa.VSadU16:
		return func(a, b, c uint64) uint64 { return sumOfDifferences(a, b, 16, false) + c }
	case isa.VSadU32:
		return func(a, b, c uint64) uint64 { return sumOfDifferences(a, b, 32, false) + c }
	case isa.VQsadPkU16U8, isa.VMqsadPkU16U8:
		return func(a, b, c uint64) (result uint64) {
			for i := range 4 {
				result |= (sumOfDifferences(a>>(8*i), b, 8, op == isa.VMqsadPkU16U8) + c>>(16*i)) & 0xffff << (16 * i)
			}
			return result
		}
	case isa.VSatPkU8I16:
		return func(a, _, _ uint64) uint64 {
			return saturate(extend(a, isa.I16), 8, false) | saturate(extend(a>>16, isa.I16), 8, false)<<8
		}
	case isa.VAshrPkI8I32, isa.VAshrPkU8I32:
		return func(a, b, c uint64) uint64 {
			narrow := func(n uint64) uint64 { return saturate(uint64(int64(n)>>(c&31)), 8, op == isa.VAshrPkI8I32) & 0xff }
			return narrow(a) | narrow(b)<<8
		}
	case isa.VCvtPkU16U32, isa.VCvtPkI16I32:
		return packBoth(func(a uint64) uint64 { return saturate(a, 16, op == isa.VCvtPkI16I32) })
	default:
		return nil
	}
}

func unaryOp(op func(a uint64) uint64) laneFunc {
	return func(a, _, _ uint64) uint64 { return op(a) }
}

func binaryOp(op func(a, b uint64) uint64) laneFunc {
	return func(a, b, _ uint64) uint64 { return op(a, b) }
}

func twice(op func(a, b uint64) uint64) laneFunc { return chain(op, op) }

// chain combines the first two sources, and then that result with the third.
func chain(first, second func(a, b uint64) uint64) laneFunc {
	return func(a, b, c uint64) uint64 { return second(first(a, b), c) }
}

// truthTable is v_bitop3: the bits of the sources, first to last, number a bit of the table.
func truthTable(table uint8) laneFunc {
	return func(a, b, c uint64) (result uint64) {
		for row := range uint64(8) {
			result |= -uint64(table>>row&1) & (a ^ (row>>2&1 - 1)) & (b ^ (row>>1&1 - 1)) & (c ^ (row&1 - 1))
		}
		return result
	}
}

func packBoth(op func(a uint64) uint64) laneFunc {
	return func(a, b, _ uint64) uint64 { return pack(op(a), op(b)) }
}

func pack(low, high uint64) uint64 { return low&0xffff | high&0xffff<<16 }

// minimum and maximum take values of up to 32 bits, extended by their type.
func minimum(a, b uint64) uint64 { return uint64(min(int64(a), int64(b))) }
func maximum(a, b uint64) uint64 { return uint64(max(int64(a), int64(b))) }

// saturate limits an exact, signed result to the range of a narrower integer.
func saturate(v uint64, width int, signed bool) uint64 {
	lowest := -int64(flag(signed) << (width - 1))
	return uint64(min(max(int64(v), lowest), lowest+1<<width-1))
}

// bitField returns width bits of a from offset on. A signed a continues with its sign.
func bitField(a, offset, width uint64, signed bool) uint64 {
	unused := 64 - min(width, 64)
	if signed {
		return uint64(int64(a) >> offset << unused >> unused)
	}
	return a >> offset << unused >> unused
}

// noBit is the result of a search for a bit that is not there.
const noBit = math.MaxUint32

func lowestOne(a uint64) uint64 {
	if a == 0 {
		return noBit
	}
	return uint64(bits.TrailingZeros64(a))
}

// leadingBits counts the zeros above the highest one, or for a signed type the copies of the sign.
func leadingBits(a uint64, t isa.Type) uint64 {
	if t.IsSigned() && int64(a) < 0 {
		a = ^a
	}
	if a == 0 {
		return noBit
	}
	return uint64(t.Bits() - bits.Len64(a))
}

// permuteBytes is v_perm_b32: each byte of the selector picks a byte of a:b, a sign or a constant.
func permuteBytes(a, b, selector uint64) (result uint64) {
	both := a<<32 | b
	for shift := 0; shift < 32; shift += 8 {
		var picked uint64
		switch choice := selector >> shift & 0xff; {
		case choice < 8:
			picked = both >> (8 * choice)
		case choice < 12:
			picked = -(both >> (16*(choice-8) + 15) & 1)
		case choice > 12:
			picked = 0xff
		}
		result |= picked & 0xff << shift
	}
	return result
}

// sumOfDifferences adds the distances between the fields of two dwords. If
// masked, it skips the fields where the reference b is zero.
func sumOfDifferences(a, b uint64, width int, masked bool) (sum uint64) {
	for shift := 0; shift < 32; shift += width {
		if x, y := a>>shift&(1<<width-1), b>>shift&(1<<width-1); y != 0 || !masked {
			sum += max(x, y) - min(x, y)
		}
	}
	return sum
}

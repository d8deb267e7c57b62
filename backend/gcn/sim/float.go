package sim

import (
	"math"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// testsClass reports whether a comparison takes a mask of classes, which from gfx11 on may be spelled as a half.
func testsClass(info *isa.Info) bool {
	return !info.Src[1].Type.IsFloat() || info.Op == isa.VCmpClassF16 || info.Op == isa.VCmpxClassF16
}

func comparison(info *isa.Info) laneFunc {
	t, holds := info.Src[0].Type, info.Cond
	f := formatOf(t)
	switch {
	case !t.IsFloat():
		signed := t.IsSigned()
		return func(a, b, _ uint64) uint64 { return flag(compareIntegers(a, b, signed)&holds != 0) }
	case testsClass(info):
		return func(a, b, _ uint64) uint64 { return flag(f.Is(a, fp.Class(b))) }
	}
	return func(a, b, _ uint64) uint64 {
		outcome := isa.Unordered
		switch x, y := f.Float(a), f.Float(b); {
		case x < y:
			outcome = isa.Less
		case x > y:
			outcome = isa.Greater
		case x == y:
			outcome = isa.Equal
		}
		return flag(outcome&holds != 0)
	}
}

// formats returns the formats of an opcode's first source and of its result.
func formats(info *isa.Info) (from, to fp.Format) {
	if len(info.Src) > 0 && len(info.Dst) > 0 {
		return formatOf(info.Src[0].Type), formatOf(info.Dst[0].Type)
	}
	return fp.Single, fp.Single
}

func floatArithmetic(op isa.Op, info *isa.Info) laneFunc {
	f, _ := formats(info)
	switch op {
	case isa.VAddF16, isa.VAddF32, isa.VAddF64, isa.VPkAddF16, isa.VPkAddF32, isa.SAddF16, isa.SAddF32:
		return func(a, b, _ uint64) uint64 { return f.Add(a, b) }
	case isa.VSubF16, isa.VSubF32, isa.SSubF16, isa.SSubF32:
		return func(a, b, _ uint64) uint64 { return f.Sub(a, b) }
	case isa.VSubrevF16, isa.VSubrevF32:
		return func(a, b, _ uint64) uint64 { return f.Sub(b, a) }
	case isa.VMulF16, isa.VMulF32, isa.VMulF64, isa.VPkMulF16, isa.VPkMulF32, isa.SMulF16, isa.SMulF32:
		return func(a, b, _ uint64) uint64 { return f.Mul(a, b) }
	case isa.VMulLegacyF32:
		return binaryOp(f.MulLegacy)
	case isa.VFmaF16, isa.VFmaLegacyF16, isa.VFmaF32, isa.VFmaF64, isa.VPkFmaF16, isa.VPkFmaF32,
		isa.VFmacF16, isa.VFmacF32, isa.VFmacF64, isa.VPkFmacF16, isa.VFmaakF16, isa.VFmaakF32, isa.VFmamkF16, isa.VFmamkF32,
		isa.SFmacF16, isa.SFmacF32, isa.SFmaakF32, isa.SFmamkF32:
		return f.FMA
	case isa.VFmaLegacyF32, isa.VFmacLegacyF32:
		return func(a, b, c uint64) uint64 {
			if f.Abs(a) == 0 || f.Abs(b) == 0 {
				return c
			}
			return f.FMA(a, b, c)
		}
	case isa.VFmaMixF32:
		return fp.Single.FMA
	case isa.VFmaMixloF16, isa.VFmaMixhiF16:
		return func(a, b, c uint64) uint64 { return fp.Half.Convert(fp.Single, fp.Single.FMA(a, b, c)) }
	case isa.VMadF16, isa.VMadLegacyF16, isa.VMacF16, isa.VMadakF16, isa.VMadmkF16,
		isa.VMadF32, isa.VMacF32, isa.VMadakF32, isa.VMadmkF32:
		return f.Mad
	case isa.VMadLegacyF32, isa.VMacLegacyF32:
		return func(a, b, c uint64) uint64 { return f.Mad(f.MulLegacy(f.Flush(a), f.Flush(b)), f.One(), c) }
	case isa.VMadMixF32:
		return fp.Single.Mad
	case isa.VMadMixloF16, isa.VMadMixhiF16:
		return func(a, b, c uint64) uint64 { return fp.Half.Convert(fp.Single, fp.Single.Mad(a, b, c)) }
	case isa.VLdexpF16, isa.VLdexpF32, isa.VLdexpF64:
		return func(a, b, _ uint64) uint64 { return f.Ldexp(a, int(int32(b))) }
	case isa.VDivFixupF16, isa.VDivFixupLegacyF16, isa.VDivFixupF32, isa.VDivFixupF64:
		return f.DivFixup
	case isa.VTrigPreopF64:
		return func(a, b, _ uint64) uint64 { return fp.TrigPreop(a, uint32(b)) }
	case isa.VCubeidF32, isa.VCubescF32, isa.VCubetcF32, isa.VCubemaF32:
		return func(x, y, z uint64) uint64 { return cubeMap(x, y, z)[op-isa.VCubeidF32] }
	default:
		return nil
	}
}

// floatSelection has the operations that choose one of their sources. From gfx12 on, a
// signalling NaN loses to a number as a quiet one does.
func floatSelection(in *inst) laneFunc {
	f, _ := formats(in.info)
	least, greatest := f.MinIEEE, f.MaxIEEE
	if in.Set.CPU.Generation >= target.GFX12 {
		least, greatest = f.MinNum, f.MaxNum
	}
	switch in.Op {
	case isa.VMinF16, isa.VMinF32, isa.VMinF64, isa.VPkMinF16, isa.SMinF16, isa.SMinF32:
		return binaryOp(least)
	case isa.VMaxF16, isa.VMaxF32, isa.VMaxF64, isa.VPkMaxF16, isa.SMaxF16, isa.SMaxF32:
		return binaryOp(greatest)
	case isa.VMin3F16, isa.VMin3F32:
		return twice(least)
	case isa.VMax3F16, isa.VMax3F32:
		return twice(greatest)
	case isa.VMinmaxF16, isa.VMinmaxF32:
		return chain(least, greatest)
	case isa.VMaxminF16, isa.VMaxminF32:
		return chain(greatest, least)
	case isa.VMed3F16, isa.VMed3F32:
		return func(a, b, c uint64) uint64 {
			if f.IsNaN(a) || f.IsNaN(b) || f.IsNaN(c) {
				return least(least(a, b), c)
			}
			return f.Med3(a, b, c)
		}
	case isa.VMinimumF16, isa.VMinimumF32, isa.VMinimumF64, isa.VPkMinimumF16, isa.SMinimumF16, isa.SMinimumF32:
		return binaryOp(f.Minimum)
	case isa.VMaximumF16, isa.VMaximumF32, isa.VMaximumF64, isa.VPkMaximumF16, isa.SMaximumF16, isa.SMaximumF32:
		return binaryOp(f.Maximum)
	case isa.VMinimum3F16, isa.VMinimum3F32, isa.VPkMinimum3F16:
		return twice(f.Minimum)
	case isa.VMaximum3F16, isa.VMaximum3F32, isa.VPkMaximum3F16:
		return twice(f.Maximum)
	case isa.VMinimummaximumF16, isa.VMinimummaximumF32:
		return chain(f.Minimum, f.Maximum)
	case isa.VMaximumminimumF16, isa.VMaximumminimumF32:
		return chain(f.Maximum, f.Minimum)
	default:
		return nil
	}
}

// cubeMap returns, for a direction, the face of a cube map, the two coordinates
// on it, and twice the major axis.
func cubeMap(x, y, z uint64) [4]uint64 {
	const f = fp.Single
	size := func(a uint64) float64 { return math.Abs(f.Float(a)) }
	face, major, s, t := uint64(0), x, f.Neg(z), f.Neg(y)
	flipped := &s
	if size(z) >= size(x) && size(z) >= size(y) {
		face, major, s = 4, z, x
	} else if size(y) >= size(x) {
		face, major, s, t, flipped = 2, y, x, z, &t
	}
	if f.Float(major) < 0 {
		face, *flipped = face+1, f.Neg(*flipped)
	}
	return [...]uint64{f.FromUint(face), s, t, f.Add(major, major)}
}

func floatFunction(op isa.Op, info *isa.Info) laneFunc {
	f, _ := formats(info)
	// The unit for transcendental functions has no denormal floats, whatever the mode.
	transcendental := func(op func(uint64) uint64) laneFunc {
		switch f {
		case fp.Single:
			return func(a, _, _ uint64) uint64 { return f.Flush(op(f.Flush(a))) }
		case fp.Double:
			return func(a, _, _ uint64) uint64 { return fp.Estimate(op(a), a) }
		default:
			return unaryOp(op)
		}
	}
	switch op {
	case isa.VRcpF16, isa.VRcpF32, isa.VRcpIflagF32, isa.VRcpF64, isa.VSRcpF16, isa.VSRcpF32:
		return transcendental(f.Rcp)
	case isa.VRsqF16, isa.VRsqF32, isa.VRsqF64, isa.VSRsqF16, isa.VSRsqF32:
		return transcendental(f.Rsq)
	case isa.VSqrtF16, isa.VSqrtF32, isa.VSqrtF64, isa.VSSqrtF16, isa.VSSqrtF32:
		return transcendental(f.Sqrt)
	case isa.VExpF16, isa.VExpF32, isa.VExpLegacyF32, isa.VSExpF16, isa.VSExpF32:
		return transcendental(f.Exp2)
	case isa.VLogF16, isa.VLogF32, isa.VLogLegacyF32, isa.VSLogF16, isa.VSLogF32:
		return transcendental(f.Log2)
	case isa.VSinF16, isa.VSinF32:
		return unaryOp(f.SinTurns)
	case isa.VCosF16, isa.VCosF32:
		return unaryOp(f.CosTurns)
	case isa.VTruncF16, isa.VTruncF32, isa.VTruncF64, isa.STruncF16, isa.STruncF32:
		return unaryOp(f.Trunc)
	case isa.VCeilF16, isa.VCeilF32, isa.VCeilF64, isa.SCeilF16, isa.SCeilF32:
		return unaryOp(f.Ceil)
	case isa.VFloorF16, isa.VFloorF32, isa.VFloorF64, isa.SFloorF16, isa.SFloorF32:
		return unaryOp(f.Floor)
	case isa.VRndneF16, isa.VRndneF32, isa.VRndneF64, isa.SRndneF16, isa.SRndneF32:
		return unaryOp(f.RoundEven)
	case isa.VFractF16, isa.VFractF32, isa.VFractF64:
		return unaryOp(f.Fract)
	case isa.VFrexpMantF16, isa.VFrexpMantF32, isa.VFrexpMantF64:
		return func(a, _, _ uint64) uint64 {
			fraction, _ := f.Frexp(a)
			return fraction
		}
	case isa.VFrexpExpI16F16, isa.VFrexpExpI32F32, isa.VFrexpExpI32F64:
		return func(a, _, _ uint64) uint64 {
			_, exponent := f.Frexp(a)
			return uint64(exponent)
		}
	default:
		return nil
	}
}

func conversion(op isa.Op, info *isa.Info) laneFunc {
	from, to := formats(info)
	toInt := func(x float64) uint64 { return uint64(fp.Double.ToInt(math.Float64bits(x), 32)) }
	// A normalised integer spreads [0, 1], or [-1, 1], over its range.
	unorm := func(a uint64) uint64 { return toInt(math.RoundToEven(min(max(from.Float(a), 0), 1) * math.MaxUint16)) }
	snorm := func(a uint64) uint64 { return toInt(math.RoundToEven(min(max(from.Float(a), -1), 1) * math.MaxInt16)) }
	switch op {
	case isa.VCvtPkF16F32, isa.VCvtPkBf16F32:
		return packBoth(func(a uint64) uint64 { return to.Convert(from, a) })
	case isa.VCvtPkI16F32:
		return packBoth(func(a uint64) uint64 { return uint64(from.ToInt(a, 16)) })
	case isa.VCvtPkU16F32:
		return packBoth(func(a uint64) uint64 { return from.ToUint(a, 16) })
	case isa.SCvtHiF32F16:
		return func(a, _, _ uint64) uint64 { return to.Convert(fp.Half, a>>16) }
	case isa.VCvtF32F16, isa.VCvtF64F32, isa.VCvtF32Bf16, isa.SCvtF32F16:
		return func(a, _, _ uint64) uint64 { return to.Convert(from, a) }
	case isa.VCvtF16I16, isa.VCvtF16U16, isa.VCvtF32I32, isa.VCvtF32U32, isa.VCvtF64I32, isa.VCvtF64U32, isa.SCvtF32I32, isa.SCvtF32U32:
		return func(a, _, _ uint64) uint64 { return to.FromInt(int64(a)) }
	case isa.VCvtI16F16, isa.VCvtI32F32, isa.VCvtI32F64, isa.SCvtI32F32:
		return func(a, _, _ uint64) uint64 { return uint64(from.ToInt(a, to.Width())) }
	case isa.VCvtU16F16, isa.VCvtU32F32, isa.VCvtU32F64, isa.SCvtU32F32:
		return func(a, _, _ uint64) uint64 { return from.ToUint(a, to.Width()) }
	case isa.VCvtF32Ubyte0, isa.VCvtF32Ubyte1, isa.VCvtF32Ubyte2, isa.VCvtF32Ubyte3:
		return func(a, _, _ uint64) uint64 { return to.FromUint(a >> (8 * (op - isa.VCvtF32Ubyte0)) & 0xff) }
	case isa.VCvtRpiI32F32:
		return func(a, _, _ uint64) uint64 { return toInt(math.Floor(from.Float(a) + 0.5)) }
	case isa.VCvtFlrI32F32:
		return func(a, _, _ uint64) uint64 { return toInt(math.Floor(from.Float(a))) }
	case isa.VCvtOffF32I4:
		return func(a, _, _ uint64) uint64 { return to.Round(float64(int64(bitField(a, 0, 4, true))) / 16) }
	case isa.VCvtPkrtzF16F32, isa.SCvtPkRtzF16F32:
		return packBoth(func(a uint64) uint64 { return fp.Half.RoundTo(from.Float(a), fp.TowardZero) })
	case isa.VPackB32F16:
		return binaryOp(pack)
	case isa.VCvtNormU16F16:
		return unaryOp(unorm)
	case isa.VCvtNormI16F16:
		return unaryOp(snorm)
	case isa.VCvtPknormU16F16, isa.VCvtPknormU16F32:
		return packBoth(unorm)
	case isa.VCvtPknormI16F16, isa.VCvtPknormI16F32:
		return packBoth(snorm)
	case isa.VCvtPkU8F32, isa.VCvtPkaccumU8F32:
		return func(a, b, c uint64) uint64 { return c&^(0xff<<(b&3*8)) | from.ToUint(from.RoundEven(a), 8)<<(b&3*8) }
	default:
		return nil
	}
}

// dependsOnRounding reports whether an instruction with a float result may round it
// to nearest, here, where the hardware would follow the mode.
func dependsOnRounding(in *inst) bool {
	switch in.Op {
	case isa.VCvtF16F32, isa.VCvtF32F64, isa.VCvtF32F16, isa.VCvtF64F32, isa.VCvtF64I32, isa.VCvtF64U32,
		isa.SCvtF16F32, isa.SCvtF32F16, isa.SCvtHiF32F16, isa.VCvtF32Bf16:
		return false
	default:
		return floatSelection(in) == nil
	}
}

package isel

import (
	"math"
	"math/bits"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// direct has the intrinsics that are one vector instruction with the same arguments,
// by the format of the first. One that takes a 32-bit integer stands with the floats.
var direct = map[ir.Intrinsic]floatOps{
	ir.LLVMFma:       fma,
	ir.LLVMFloor:     {isa.VFloorF16, isa.VFloorF32, isa.VFloorF64},
	ir.LLVMCeil:      {isa.VCeilF16, isa.VCeilF32, isa.VCeilF64},
	ir.LLVMTrunc:     {isa.VTruncF16, isa.VTruncF32, isa.VTruncF64},
	ir.LLVMRint:      {isa.VRndneF16, isa.VRndneF32, isa.VRndneF64},
	ir.GCNRcp:        rcp,
	ir.GCNRsq:        {isa.VRsqF16, isa.VRsqF32, isa.VRsqF64},
	ir.GCNSqrt:       {isa.VSqrtF16, isa.VSqrtF32, isa.VSqrtF64},
	ir.GCNExp2:       {isa.VExpF16, isa.VExpF32},
	ir.GCNLog:        {isa.VLogF16, isa.VLogF32},
	ir.GCNSin:        {isa.VSinF16, isa.VSinF32},
	ir.GCNCos:        {isa.VCosF16, isa.VCosF32},
	ir.GCNFract:      {isa.VFractF16, isa.VFractF32, isa.VFractF64},
	ir.GCNFrexpMant:  {isa.VFrexpMantF16, isa.VFrexpMantF32, isa.VFrexpMantF64},
	ir.GCNFrexpExp:   {isa.VFrexpExpI16F16, isa.VFrexpExpI32F32, isa.VFrexpExpI32F64},
	ir.GCNClass:      classTests,
	ir.GCNFmed3:      {isa.VMed3F16, isa.VMed3F32},
	ir.GCNFmadFtz:    {isa.VMadF16, isa.VMadF32},
	ir.GCNDivFixup:   divFixup,
	ir.GCNTrigPreop:  {2: isa.VTrigPreopF64},
	ir.GCNFmulLegacy: {1: isa.VMulLegacyF32},
	ir.GCNCvtPkU8F32: {1: isa.VCvtPkU8F32},
	ir.GCNCubeid:     {1: isa.VCubeidF32},
	ir.GCNCubema:     {1: isa.VCubemaF32},
	ir.GCNCubesc:     {1: isa.VCubescF32},
	ir.GCNCubetc:     {1: isa.VCubetcF32},
	ir.GCNMulhiU24:   {1: isa.VMulHiU32U24},
	ir.GCNMulhiI24:   {1: isa.VMulHiI32I24},
	ir.GCNUbfe:       {1: isa.VBfeU32},
	ir.GCNSbfe:       {1: isa.VBfeI32},
	ir.GCNSffbh:      {1: isa.VFfbhI32},
	ir.GCNPerm:       {1: isa.VPermB32},
	ir.GCNAlignbyte:  {1: isa.VAlignbyteB32},
	ir.GCNLerp:       {1: isa.VLerpU8},
	ir.GCNSadU8:      {1: isa.VSadU8},
	ir.GCNSadHiU8:    {1: isa.VSadHiU8},
	ir.GCNSadU16:     {1: isa.VSadU16},
	ir.GCNMsadU8:     {1: isa.VMsadU8},
	ir.GCNMbcntLo:    {1: isa.VMbcntLoU32B32},
	ir.GCNMbcntHi:    {1: isa.VMbcntHiU32B32},
}

var classTests = floatOps{isa.VCmpClassF16, isa.VCmpClassF32, isa.VCmpClassF64}

func (s *selector) intrinsic(call *ir.Inst) []word {
	for _, family := range [...]func(*ir.Inst) ([]word, bool){
		s.tabled, s.integerIntrinsic, s.floatIntrinsic, s.crossLane, s.namedIntrinsic, s.systemIntrinsic, s.wholeWaveIntrinsic, s.constrained,
	} {
		if ws, ok := family(call); ok {
			return ws
		}
	}
	return s.refuse("the intrinsic %v", call.Callee())
}

// tabled selects the intrinsics that a table maps to an opcode.
func (s *selector) tabled(call *ir.Inst) ([]word, bool) {
	op := controls[call.Intrinsic()]
	if ops, ok := direct[call.Intrinsic()]; ok {
		if t := call.Arg(0).Type(); isHardwareFloat(t) || t == ir.I32 {
			op = ops.of(t)
		}
	}
	info := s.f.Set.Info(op)
	if !s.f.Set.Has(op) || len(info.Src) != call.Site.NumArgs {
		return nil, false
	}
	args := make([]mir.Operand, len(info.Src))
	for k := range args {
		args[k] = s.float(call.Arg(k))
		if info.Src[k].Takes == isa.Field && !fitsField(args[k]) {
			return nil, false
		}
	}
	switch defs := s.emit(op, args...); {
	case len(defs) == 0 || call.Type() == ir.I1:
		return defs, true
	case op == isa.VFrexpExpI16F16:
		return []word{s.signedField(defs[0], 0, 16)}, true
	case int(defs[0].Class.Size) != s.count(call.Type()):
		return nil, false
	default:
		return s.split(defs[0]), true
	}
}

func (s *selector) integerIntrinsic(call *ir.Inst) ([]word, bool) {
	in := call.Intrinsic()
	if in == ir.GCNMulU24 || in == ir.GCNMulI24 {
		return s.mul24(call), true
	}
	if call.Type() != ir.I32 || call.Site.NumArgs == 0 || call.Arg(0).Type() != ir.I32 {
		return nil, false
	}
	a, b := s.word(call.Arg(0)), s.word(call.Arg(min(1, call.Site.NumArgs-1)))
	x, y := s.maybeSet(a), s.maybeSet(b)
	var w word
	switch in {
	case ir.LLVMAbs:
		if anyVector(a) {
			w = s.op(isa.VMaxI32, a, s.sub(zero, a))
		} else {
			w = s.op(isa.SAbsI32, a)
		}
	case ir.LLVMSmin, ir.LLVMSmax:
		w = s.signedBound(in == ir.LLVMSmax, a, b)
	case ir.LLVMUmin:
		w = s.within(s.either(isa.SMinU32, isa.VMinU32, a, b), upTo(uint64(min(x, y))))
	case ir.LLVMUmax:
		w = s.within(s.either(isa.SMaxU32, isa.VMaxU32, a, b), x|y)
	case ir.LLVMCtpop:
		if anyVector(a) {
			w = s.op(isa.VBcntU32B32, a, zero)
		} else {
			w = s.op(isa.SBcnt1I32B32, a)
		}
		w = s.within(w, upTo(uint64(bits.OnesCount32(x))))
	case ir.LLVMCtlz:
		w = s.zerosOr32(s.either(isa.SFlbitI32B32, isa.VFfbhU32, a), b)
	case ir.LLVMCttz:
		w = s.zerosOr32(s.either(isa.SFf1I32B32, isa.VFfblB32, a), b)
	case ir.LLVMBitreverse:
		w = s.either(isa.SBrevB32, isa.VBfrevB32, a)
	case ir.LLVMBswap:
		w = s.op(isa.VPermB32, zero, a, imm(0x00010203))
	case ir.LLVMFshl, ir.LLVMFshr:
		w = s.funnel(in == ir.LLVMFshl, a, b, s.lowBits(s.word(call.Arg(2)), amountBits32))
	case ir.LLVMUaddSat, ir.LLVMUsubSat, ir.LLVMSaddSat, ir.LLVMSsubSat:
		op := map[ir.Intrinsic]isa.Op{
			ir.LLVMUaddSat: isa.VAddU32, ir.LLVMUsubSat: isa.VSubU32, ir.LLVMSaddSat: isa.VAddI32, ir.LLVMSsubSat: isa.VSubI32,
		}[in]
		w = s.emitWith(op, isa.E32, isa.Mods{Clamp: true}, a, b)[0]
	default:
		return nil, false
	}
	return []word{w}, true
}

func (s *selector) signedBound(isMax bool, a, b word) word {
	var w word
	if isMax {
		w = s.either(isa.SMaxI32, isa.VMaxI32, a, b)
	} else {
		w = s.either(isa.SMinI32, isa.VMinI32, a, b)
	}
	return s.eitherOf(w, a, b)
}

// zerosOr32 mends a count of zeros, which the hardware gives as -1 for a word of 0,
// unless that case is poison.
func (s *selector) zerosOr32(count, zeroIsPoison word) word {
	if zeroIsPoison == s.f.AllLanes() {
		return count
	}
	return s.within(s.either(isa.SMinU32, isa.VMinU32, count, imm(32)), 63)
}

// funnel shifts the pair high:low, and returns the word that it is shifted towards.
func (s *selector) funnel(left bool, high, low, amount word) word {
	if left && (isConst(amount) && amount.Value()&31 != 0 || high == low) {
		left, amount = false, s.sub(zero, amount)
	}
	if isConst(amount) {
		amount = imm(amount.Value() & 31)
	}
	switch {
	case !anyVector(high, low, amount) && left:
		return s.split(s.op(isa.SLshlB64, s.join(low, high), s.and(amount, imm(31))))[1]
	case !anyVector(high, low, amount):
		return s.split(s.op(isa.SLshrB64, s.join(low, high), s.and(amount, imm(31))))[0]
	case left:
		// Left by n is right by 32-n, which takes two steps when n is 0.
		return s.op(isa.VAlignbitB32, s.lshr(high, imm(1)), s.op(isa.VAlignbitB32, high, low, imm(1)), s.xor(amount, allOnes))
	}
	return s.op(isa.VAlignbitB32, high, low, amount)
}

func (s *selector) mul24(call *ir.Inst) []word {
	a, b := s.word(call.Arg(0)), s.word(call.Arg(1))
	low, high, most := isa.VMulI32I24, isa.VMulHiI32I24, uint64(math.MaxUint64)
	if call.Intrinsic() == ir.GCNMulU24 {
		low, high = isa.VMulU32U24, isa.VMulHiU32U24
		most = uint64(s.maybeSet(a)%limit24) * uint64(s.maybeSet(b)%limit24)
	}
	a, b = s.lowBits(a, 24), s.lowBits(b, 24)
	ws := []word{s.within(s.op(low, a, b), upTo(most))}
	if call.Type() == ir.I64 {
		ws = append(ws, s.within(s.op(high, a, b), upTo(most>>32)))
	}
	return ws
}

func (s *selector) floatIntrinsic(call *ir.Inst) ([]word, bool) {
	if call.Site.NumArgs == 0 || !isHardwareFloat(call.Arg(0).Type()) {
		return nil, false
	}
	x, t := call.Arg(0), call.Arg(0).Type()
	var o mir.Operand
	switch in := call.Intrinsic(); in {
	case ir.LLVMFabs:
		ws := s.words(x)
		return withLast(ws, s.and(ws[len(ws)-1], imm(signOf(t).Value()-1))), true
	case ir.LLVMCopysign:
		return s.copySign(x, call.Arg(1)), true
	case ir.LLVMIsFpclass:
		return s.emit(classTests.of(t), s.float(x), s.word(call.Arg(1))), true
	case ir.GCNCvtPkrtz:
		return s.unpack(call.Type(), s.emit(isa.VCvtPkrtzF16F32, s.float(x), s.float(call.Arg(1))), nil), true
	case ir.GCNDivScale, ir.GCNDivFmas:
		return s.divisionStep(call), t != ir.Half
	case ir.LLVMFmuladd:
		o = s.op(s.multiplyAdd(t), s.float(x), s.float(call.Arg(1)), s.float(call.Arg(2)))
	case ir.LLVMMinnum, ir.LLVMMinimumnum:
		o = s.op(fmin.of(t), s.quiet(x), s.quiet(call.Arg(1)))
	case ir.LLVMMaxnum, ir.LLVMMaximumnum:
		o = s.op(fmax.of(t), s.quiet(x), s.quiet(call.Arg(1)))
	case ir.LLVMCanonicalize:
		o = s.op(fmax.of(t), s.float(x), s.float(x))
	case ir.LLVMLdexp, ir.GCNLdexp:
		exponent := s.resize(call.Arg(1), ir.I32, true)[0]
		if t == ir.Half && !s.fitsSigned(exponent, 16) {
			exponent = s.op(isa.VMed3I32, exponent, imm(-64), imm(64)) // beyond the range of halves
		}
		o = s.op(floatOps{isa.VLdexpF16, isa.VLdexpF32, isa.VLdexpF64}.of(t), s.float(x), exponent)
	case ir.GCNRsqClamp:
		limit := byFormat[float64]{65504, math.MaxFloat32, math.MaxFloat64}.of(t)
		o = s.op(fmin.of(t), s.op(direct[ir.GCNRsq].of(t), s.float(x)), s.floatConst(t, limit))
		o = s.op(fmax.of(t), o, s.floatConst(t, -limit))
	case ir.GCNFdivFast:
		// The reciprocal of a huge divisor would be flushed, so both are scaled down.
		y := s.word(call.Arg(1))
		size := y
		size.Flags |= mir.Abs
		scale := s.pick(s.op(isa.VCmpGtF32, size, s.floatConst(t, 0x1p96)), s.floatConst(t, 0x1p-32), s.floatConst(t, 1))
		o = s.op(isa.VMulF32, scale, s.op(isa.VMulF32, s.float(x), s.op(isa.VRcpF32, s.op(isa.VMulF32, y, scale))))
	default:
		return nil, false
	}
	return s.split(o), true
}

func (s *selector) divisionStep(call *ir.Inst) []word {
	t := call.Arg(0).Type()
	switch {
	case t == ir.Half:
		return nil
	case call.Intrinsic() == ir.GCNDivFmas:
		return s.split(s.scaleBack(t, s.float(call.Arg(0)), s.float(call.Arg(1)), s.float(call.Arg(2)), s.word(call.Arg(3))))
	}
	a, b := s.joinIn(mir.Vector, s.words(call.Arg(0))...), s.joinIn(mir.Vector, s.words(call.Arg(1))...)
	scaled := b
	if s.word(call.Arg(2)) == s.f.AllLanes() {
		scaled = a
	}
	defs := s.emit(divScale.of(t), scaled, b, a)
	return slices.Concat(s.split(defs[0]), defs[1:])
}

package sim

import (
	"math/bits"

	"wavestep/backend/gcn/isa"
)

// scalarALU executes scalar arithmetic. Sources arrive extended to 64 bits by
// their type, so one formula serves all widths and both signs of an operation.
func (w *Wave) scalarALU(in *inst) error {
	info := in.info
	var src [2]uint64
	for i, slot := range info.Src {
		src[i] = w.scalar(in, i)
		switch slot.Type {
		case isa.SImm16:
			src[i] = extend(src[i], isa.I16)
		case isa.UImm16:
			src[i] = extend(src[i], isa.B16)
		default:
			src[i] = extend(src[i], slot.Type)
		}
	}
	a, b := src[0], src[1]
	if len(info.Dst) == 0 {
		w.scc = scalarTest(in, a, b)
		return nil
	}
	dst := &in.Dst[0]
	if info.Is(isa.ReadsDst) {
		b = w.scalarRegister(dst)
		if dst.Size == 1 {
			b = extend(b, isa.I32)
		}
	}
	if info.Writes&isa.WithExec != 0 {
		w.updateExec(in, a)
		return nil
	}
	result, scc, ok := scalarArithmetic(in.Op, a, b, w.scc)
	if !ok {
		result = extend(w.scalarBits(in, a, b), info.Dst[0].Type)
		scc = result != 0
	}
	w.setScalar(dst, result)
	if info.Writes&isa.WithSCC != 0 {
		w.scc = scc
	}
	return nil
}

func scalarTest(in *inst, a, b uint64) bool {
	t := in.info.Src[0].Type
	switch in.Op {
	case isa.SBitcmp0B32, isa.SBitcmp0B64:
		return a>>(b%uint64(t.Bits()))&1 == 0
	case isa.SBitcmp1B32, isa.SBitcmp1B64:
		return a>>(b%uint64(t.Bits()))&1 != 0
	default:
		return compareIntegers(a, b, t.IsSigned())&in.info.Cond != 0
	}
}

func compareIntegers(a, b uint64, signed bool) isa.Cond {
	switch {
	case a == b:
		return isa.Equal
	case signed && int64(a) < int64(b), !signed && a < b:
		return isa.Less
	}
	return isa.Greater
}

// scalarArithmetic computes the operations that do not set SCC to "result is not zero".
func scalarArithmetic(op isa.Op, a, b uint64, scc bool) (result uint64, newSCC, ok bool) {
	carrying := func(r uint64) (uint64, bool, bool) { return r, r>>32 != 0, true }
	overflowing := func(r uint64) (uint64, bool, bool) { return r, r != extend(r, isa.I32), true }
	switch op {
	case isa.SAddU32:
		return carrying(a + b)
	case isa.SSubU32:
		return carrying(a - b)
	case isa.SAddcU32:
		return carrying(a + b + flag(scc))
	case isa.SSubbU32:
		return carrying(a - b - flag(scc))
	case isa.SLshl1AddU32, isa.SLshl2AddU32, isa.SLshl3AddU32, isa.SLshl4AddU32:
		return carrying(a<<(op-isa.SLshl1AddU32+1) + b)
	case isa.SAddI32, isa.SAddkI32:
		return overflowing(a + b)
	case isa.SAddU64:
		return a + b, false, true
	case isa.SSubU64:
		return a - b, false, true
	case isa.SSubI32:
		return overflowing(a - b)
	case isa.SMinI32, isa.SMinU32:
		return minimum(a, b), int64(a) < int64(b), true
	case isa.SMaxI32, isa.SMaxU32:
		return maximum(a, b), int64(a) > int64(b), true
	default:
		return 0, false, false
	}
}

// updateExec executes s_*_saveexec and s_*_wrexec.
func (w *Wave) updateExec(in *inst, a uint64) {
	register := isa.R(isa.Exec, int(in.info.Dst[0].Dwords))
	saved := w.scalarRegister(&register)
	exec := extend(bitwise(in.Op, a, saved), in.info.Src[0].Type)
	switch in.Op {
	case isa.SAndn1WrexecB32, isa.SAndn1WrexecB64, isa.SAndn2WrexecB32, isa.SAndn2WrexecB64:
		saved = exec
	default:
	}
	w.setScalar(&in.Dst[0], saved)
	w.setScalar(&register, exec)
	w.scc = exec != 0
}

func bitwise(op isa.Op, a, b uint64) uint64 {
	switch op {
	case isa.SAndB32, isa.SAndB64, isa.SAndSaveexecB32, isa.SAndSaveexecB64:
		return a & b
	case isa.SOrB32, isa.SOrB64, isa.SOrSaveexecB32, isa.SOrSaveexecB64:
		return a | b
	case isa.SXorB32, isa.SXorB64, isa.SXorSaveexecB32, isa.SXorSaveexecB64:
		return a ^ b
	case isa.SAndn2B32, isa.SAndn2B64, isa.SAndn2SaveexecB32, isa.SAndn2SaveexecB64, isa.SAndn2WrexecB32, isa.SAndn2WrexecB64:
		return a &^ b
	case isa.SAndn1SaveexecB32, isa.SAndn1SaveexecB64, isa.SAndn1WrexecB32, isa.SAndn1WrexecB64:
		return b &^ a
	case isa.SOrn2B32, isa.SOrn2B64, isa.SOrn2SaveexecB32, isa.SOrn2SaveexecB64:
		return a | ^b
	case isa.SOrn1SaveexecB32, isa.SOrn1SaveexecB64:
		return b | ^a
	case isa.SNandB32, isa.SNandB64, isa.SNandSaveexecB32, isa.SNandSaveexecB64:
		return ^(a & b)
	case isa.SNorB32, isa.SNorB64, isa.SNorSaveexecB32, isa.SNorSaveexecB64:
		return ^(a | b)
	case isa.SXnorB32, isa.SXnorB64, isa.SXnorSaveexecB32, isa.SXnorSaveexecB64:
		return ^(a ^ b)
	default:
		panic("sim: no semantics for " + op.String()) // TestEveryOpcodeRuns rules it out
	}
}

// scalarBits computes the remaining operations. If one reads its destination, that is b.
func (w *Wave) scalarBits(in *inst, a, b uint64) uint64 {
	width := 32 * uint64(in.info.Dst[0].Dwords)
	switch in.Op {
	case isa.SMovB32, isa.SMovB64, isa.SMovkI32:
		return a
	case isa.SCselectB32, isa.SCselectB64, isa.SCmovB32, isa.SCmovB64, isa.SCmovkI32:
		if w.scc {
			return a
		}
		return b
	case isa.SGetpcB64:
		return in.Address + 4
	case isa.SLshlB32, isa.SLshlB64:
		return a << (b & (width - 1))
	case isa.SLshrB32, isa.SLshrB64:
		return a >> (b & (width - 1))
	case isa.SAshrI32, isa.SAshrI64:
		return uint64(int64(a) >> (b & (width - 1)))
	case isa.SBfmB32, isa.SBfmB64:
		return (1<<(a&(width-1)) - 1) << (b & (width - 1))
	case isa.SBfeU32, isa.SBfeI32, isa.SBfeU64, isa.SBfeI64:
		return bitField(a, b&(width-1), b>>16&0x7f, in.info.Src[0].Type.IsSigned())
	case isa.SMulI32, isa.SMulkI32, isa.SMulU64:
		return a * b
	case isa.SMulHiU32, isa.SMulHiI32:
		return a * b >> 32
	case isa.SAbsI32, isa.SAbsdiffI32:
		difference := extend(a-b, isa.I32)
		return maximum(difference, -difference)
	case isa.SPackLlB32B16:
		return pack(a, b)
	case isa.SPackLhB32B16:
		return pack(a, b>>16)
	case isa.SPackHlB32B16:
		return pack(a>>16, b)
	case isa.SPackHhB32B16:
		return pack(a>>16, b>>16)
	case isa.SNotB32, isa.SNotB64:
		return ^a
	case isa.SBrevB32, isa.SBrevB64:
		return bits.Reverse64(a) >> (64 - width)
	case isa.SSextI32I8:
		return uint64(int8(a))
	case isa.SSextI32I16:
		return uint64(int16(a))
	case isa.SBitset0B32, isa.SBitset0B64:
		return b &^ (1 << (a & (width - 1)))
	case isa.SBitset1B32, isa.SBitset1B64:
		return b | 1<<(a&(width-1))
	default:
		return scalarCount(in, a, b)
	}
}

// scalarCount computes the operations that count, find or regroup bits.
func scalarCount(in *inst, a, b uint64) uint64 {
	t := in.info.Src[0].Type
	switch in.Op {
	case isa.SBcnt0I32B32, isa.SBcnt0I32B64:
		return uint64(t.Bits() - bits.OnesCount64(a))
	case isa.SBcnt1I32B32, isa.SBcnt1I32B64:
		return uint64(bits.OnesCount64(a))
	case isa.SFf0I32B32, isa.SFf0I32B64:
		return lowestOne(extend(^a, t))
	case isa.SFf1I32B32, isa.SFf1I32B64:
		return lowestOne(a)
	case isa.SFlbitI32B32, isa.SFlbitI32B64, isa.SFlbitI32, isa.SFlbitI32I64:
		return leadingBits(a, t)
	case isa.SWqmB32, isa.SWqmB64:
		return regroup(a, 4, 4)
	case isa.SQuadmaskB32, isa.SQuadmaskB64:
		return regroup(a, 4, 1)
	case isa.SBitreplicateB64B32:
		return regroup(a, 1, 2)
	default:
		return bitwise(in.Op, a, b)
	}
}

// regroup turns each group of from bits into one of to bits, all set if any was.
func regroup(a uint64, from, to int) (result uint64) {
	for i := 0; a != 0; i, a = i+to, a>>from {
		result |= flag(a&(1<<from-1) != 0) * (1<<to - 1) << i
	}
	return result
}

package sim

import (
	"math"
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
)

// specialHandler returns the handler of a vector opcode that needs more than a
// laneFunc: other lanes, the mode, or a second result.
func specialHandler(op isa.Op) handler {
	switch op {
	case isa.VNop, isa.VClrexcp, isa.VPipeflush:
		return doNothing
	case isa.VReadfirstlaneB32, isa.VReadlaneB32:
		return (*Wave).readLane
	case isa.VWritelaneB32:
		return (*Wave).writeLane
	case isa.VSwapB32, isa.VSwapB16:
		return (*Wave).swap
	case isa.VMovreldB32, isa.VMovrelsB32, isa.VMovrelsdB32, isa.VMovrelsd2B32, isa.VSwaprelB32:
		return (*Wave).moveRelativeVector
	case isa.VPermlane16B32, isa.VPermlanex16B32, isa.VPermlane16VarB32, isa.VPermlanex16VarB32:
		return (*Wave).permuteRows
	case isa.VPermlane64B32:
		return (*Wave).swapHalves
	case isa.VPermlane16SwapB32:
		return swapRows(16)
	case isa.VPermlane32SwapB32:
		return swapRows(32)
	case isa.VPkMovB32:
		return (*Wave).packedMove
	case isa.VMbcntLoU32B32, isa.VMbcntHiU32B32:
		return (*Wave).countLowerLanes
	case isa.VMadU64U32, isa.VMadI64I32:
		return (*Wave).multiplyAdd64
	case isa.VDivScaleF32, isa.VDivScaleF64:
		return (*Wave).divScale
	case isa.VDivFmasF32, isa.VDivFmasF64:
		return (*Wave).divFMAs
	case isa.VCvtF16F32, isa.VCvtF32F64, isa.SCvtF16F32:
		return (*Wave).narrowFloat
	case isa.VMqsadU32U8:
		return (*Wave).quadSAD
	default:
		return nil
	}
}

func doNothing(*Wave, *inst) error { return nil }

func (w *Wave) swap(in *inst) error {
	a, b, width := w.registers(&in.Dst[0]), w.registers(&in.Src[0]), in.info.Dst[0].Type.Bits()
	inA, inB := 16*int(flag(in.Mods.OpSel&isa.OpSelDst != 0)), 16*int(in.Mods.OpSel&1)
	for lane := range simulate.Lanes(w.exec()) {
		x, y := bitsAt(a, lane, inA, width), bitsAt(b, lane, inB, width)
		setBits(a, lane, inA, width, y)
		setBits(b, lane, inB, width, x)
	}
	return nil
}

// moveRelativeVector adds M0, or a field of it, to the number of the source, the destination or both.
func (w *Wave) moveRelativeVector(in *inst) error {
	const fieldMask = 1<<10 - 1
	from, to := w.sgprs[isa.M0], w.sgprs[isa.M0]
	switch in.Op {
	case isa.VMovrelsB32:
		to = 0
	case isa.VMovrelsd2B32, isa.VSwaprelB32:
		from, to = from&fieldMask, to>>16&fieldMask
	default:
	}
	moved := &w.machine.indexed
	*moved = *in
	if in.Op != isa.VMovreldB32 {
		w.shift(&moved.Src[0], from)
	}
	if !w.shift(&moved.Dst[0], to) {
		return nil
	}
	if err := w.pending.check(moved); err != nil {
		return err
	}
	moved.run = (*Wave).vectorALU
	if in.Op == isa.VSwaprelB32 {
		moved.run = (*Wave).swap
	}
	return w.executeMoved(moved)
}

// dual executes both halves of a VOPD instruction. Each reads the registers as they were before either.
func (w *Wave) dual(in *inst) error {
	first, second := in.halves[0], in.halves[1]
	dst := w.vgpr(&first.Dst[0], 0)
	before := *dst
	if err := first.run(w, first); err != nil {
		return err
	}
	after := *dst
	*dst = before
	err := second.run(w, second)
	*dst = after
	return err
}

// eachLane runs the three stages with a computation that knows its lane.
func (w *Wave) eachLane(in *inst, compute func(lane int, a, b, c uint64) uint64) error {
	ws := &w.machine.workspace
	w.fetchAll(in)
	for lane := range simulate.Lanes(ws.enabled) {
		ws.out[lane] = compute(lane, ws.src[0][lane], ws.src[1][lane], ws.src[2][lane])
	}
	return w.finishAndCommit(in)
}

func (w *Wave) countLowerLanes(in *inst) error {
	half := 32 * flag(in.Op == isa.VMbcntHiU32B32)
	return w.eachLane(in, func(lane int, a, b, c uint64) uint64 { return in.compute(a&((1<<lane-1)>>half), b, c) })
}

func (w *Wave) multiplyAdd64(in *inst) error {
	var carries uint64
	signed := in.Op == isa.VMadI64I32
	err := w.eachLane(in, func(lane int, a, b, c uint64) uint64 {
		sum, carry := bits.Add64(a*b, c, 0)
		overflow, limit := carry, uint64(math.MaxUint64)
		if signed {
			// The mask gets bit 64 of the exact sum.
			carry ^= (a*b ^ c) >> 63
			overflow, limit = carry^sum>>63, math.MaxInt64+carry
		}
		carries |= carry << lane
		if overflow != 0 && in.Mods.Clamp {
			return limit
		}
		return sum
	})
	w.setScalar(&in.Dst[1], carries)
	return err
}

func (w *Wave) divScale(in *inst) error {
	var mask uint64
	f, _ := formats(in.info)
	err := w.eachLane(in, func(lane int, a, den, num uint64) uint64 {
		scaled, rescale := f.DivScale(a, den, num)
		mask |= flag(rescale) << lane
		return scaled
	})
	w.setScalar(&in.Dst[1], mask)
	return err
}

func (w *Wave) divFMAs(in *inst) error {
	f, _ := formats(in.info)
	vcc := w.vcc()
	return w.eachLane(in, func(lane int, a, b, c uint64) uint64 { return f.DivFMAs(a, b, c, vcc>>lane&1 != 0) })
}

func (w *Wave) narrowFloat(in *inst) error {
	from, to := formats(in.info)
	rounding := w.mode.rounding(to)
	return w.eachLane(in, func(_ int, a, _, _ uint64) uint64 { return to.RoundTo(from.Float(a), rounding) })
}

// quadSAD is the one vector operation with a result of four dwords.
func (w *Wave) quadSAD(in *inst) error {
	ws := &w.machine.workspace
	w.fetchAll(in)
	for i := range 4 {
		sums, dst := w.vgpr(&in.Src[2], i), w.vgpr(&in.Dst[0], i)
		for lane := range simulate.Lanes(ws.enabled) {
			dst[lane] = sums[lane] + uint32(sumOfDifferences(ws.src[0][lane]>>(8*i), ws.src[1][lane], 8, true))
		}
	}
	return nil
}

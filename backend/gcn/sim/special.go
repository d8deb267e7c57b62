package sim

import (
	"errors"
	"math"
	"math/bits"

	"wavestep/backend/gcn/internal/isa"
	"wavestep/backend/internal/simulate"
)

// specialHandler returns the handler of a vector opcode that needs more than a
// laneFunc: other lanes, the mode, or a second result.
func specialHandler(op isa.Op) handler {
	switch op {
	case isa.VNop, isa.VClrexcp:
		return doNothing
	case isa.VReadfirstlaneB32, isa.VReadlaneB32:
		return (*wave).readLane
	case isa.VWritelaneB32:
		return (*wave).writeLane
	case isa.VSwapB32:
		return (*wave).swap
	case isa.VMbcntLoU32B32, isa.VMbcntHiU32B32:
		return (*wave).countLowerLanes
	case isa.VMadU64U32, isa.VMadI64I32:
		return (*wave).multiplyAdd64
	case isa.VDivScaleF32, isa.VDivScaleF64:
		return (*wave).divScale
	case isa.VDivFmasF32, isa.VDivFmasF64:
		return (*wave).divFMAs
	case isa.VCvtF16F32, isa.VCvtF32F64:
		return (*wave).narrowFloat
	case isa.VMqsadU32U8:
		return (*wave).quadSAD
	default:
		return nil
	}
}

func doNothing(*wave, *inst) error { return nil }

func (w *wave) readLane(in *inst) error {
	lane := uint64(bits.TrailingZeros64(w.exec()))
	if in.Op == isa.VReadlaneB32 {
		lane = w.scalar(in, 1)
	}
	w.setScalar(&in.Dst[0], uint64(w.vgpr(&in.Src[0], 0)[lane%isa.WaveSize]))
	return nil
}

func (w *wave) writeLane(in *inst) error {
	w.vgpr(&in.Dst[0], 0)[w.scalar(in, 1)%isa.WaveSize] = uint32(w.scalar(in, 0))
	return nil
}

func (w *wave) swap(in *inst) error {
	a, b := w.vgpr(&in.Dst[0], 0), w.vgpr(&in.Src[0], 0)
	for lane := range simulate.Lanes(w.exec()) {
		a[lane], b[lane] = b[lane], a[lane]
	}
	return nil
}

// eachLane runs the three stages with a computation that knows its lane.
func (w *wave) eachLane(in *inst, compute func(lane int, a, b, c uint64) uint64) error {
	ws := &w.machine.workspace
	w.fetchAll(in)
	for lane := range simulate.Lanes(ws.enabled) {
		ws.out[lane] = compute(lane, ws.src[0][lane], ws.src[1][lane], ws.src[2][lane])
	}
	return w.finishAndCommit(in)
}

func (w *wave) countLowerLanes(in *inst) error {
	half := 32 * flag(in.Op == isa.VMbcntHiU32B32)
	return w.eachLane(in, func(lane int, a, b, c uint64) uint64 { return in.compute(a&((1<<lane-1)>>half), b, c) })
}

func (w *wave) multiplyAdd64(in *inst) error {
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

func (w *wave) divScale(in *inst) error {
	var mask uint64
	f, _ := formats(in.Op)
	err := w.eachLane(in, func(lane int, a, den, num uint64) uint64 {
		scaled, rescale := f.DivScale(a, den, num)
		mask |= flag(rescale) << lane
		return scaled
	})
	w.setScalar(&in.Dst[1], mask)
	return err
}

func (w *wave) divFMAs(in *inst) error {
	f, _ := formats(in.Op)
	vcc := w.pair(isa.VCC)
	return w.eachLane(in, func(lane int, a, b, c uint64) uint64 { return f.DivFMAs(a, b, c, vcc>>lane&1 != 0) })
}

func (w *wave) narrowFloat(in *inst) error {
	from, to := formats(in.Op)
	rounding := w.mode.rounding(to)
	return w.eachLane(in, func(_ int, a, _, _ uint64) uint64 { return to.RoundTo(from.Float(a), rounding) })
}

// quadSAD is the one vector operation with a result of four dwords.
func (w *wave) quadSAD(in *inst) error {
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

// fetchAcrossLanes fetches the first source through DPP, and disables the lanes
// that are masked out or, without bound_ctrl, have no active lane to read.
func (w *wave) fetchAcrossLanes(in *inst) {
	ws, m := &w.machine.workspace, &in.Mods
	src, exec := w.vgpr(&in.Src[0], 0), w.exec()
	for lane := range simulate.Lanes(exec) {
		from, ok := m.DPP.Source(lane)
		ok = ok && exec>>from&1 != 0
		ws.src[0][lane] = 0
		if ok {
			ws.src[0][lane] = uint64(src[from])
		}
		if !ok && !m.BoundCtrl || m.RowMask>>(lane/16)&1 == 0 || m.BankMask>>(lane/4%4)&1 == 0 {
			ws.enabled &^= 1 << lane
		}
	}
}

// permute executes the DS instructions that move data between lanes and touch
// no memory. Reading an inactive lane gives zero.
func (w *wave) permute(in *inst) error {
	exec, offset, result := w.exec(), uint32(in.Mods.Offset), &w.machine.result
	first, data := w.vgpr(&in.Src[0], 0), w.vgpr(&in.Src[len(in.info.Src)-1], 0)
	*result = vector{}
	for lane := range simulate.Lanes(exec) {
		from, to := int((first[lane]+offset)/4%isa.WaveSize), lane
		switch {
		case in.Op == isa.DsPermuteB32:
			from, to = to, from
		case in.Op == isa.DsBpermuteB32:
		case offset >= isa.SwizzleFFT:
			return errorf(errors.ErrUnsupported, "the FFT mode of ds_swizzle_b32 is not supported")
		case offset >= isa.SwizzleRotate:
			distance, fixed := int(offset>>5&31), int(offset&31)|32
			if offset&isa.SwizzleRight != 0 {
				distance = -distance
			}
			from = lane&fixed | (lane+distance)&31&^fixed
		case offset&isa.SwizzleQuad != 0:
			from, _ = isa.DPPControl(offset & 0xff).Source(lane)
		default:
			and, or, xor := int(offset&31), int(offset>>5&31), int(offset>>10&31)
			from = lane&32 | ((lane&and | or) ^ xor)
		}
		if exec>>from&1 != 0 {
			result[to] = data[from]
		}
	}
	w.vgpr(&in.Dst[0], 0).merge(result, exec)
	w.pending.issue(localQueue, in)
	return nil
}

// merge copies the lanes of the mask.
func (v *vector) merge(from *vector, mask uint64) {
	for lane := range simulate.Lanes(mask) {
		v[lane] = from[lane]
	}
}

package sim

import (
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/target"
)

// This file holds the instructions by which lanes see each other's registers.

func (w *Wave) readLane(in *inst) error {
	lane := uint64(bits.TrailingZeros64(w.exec()))
	if in.Op == isa.VReadlaneB32 {
		lane = w.scalar(in, 1)
	}
	w.setScalar(&in.Dst[0], uint64(w.vgpr(&in.Src[0], 0)[lane%uint64(w.machine.waveSize)]))
	return nil
}

func (w *Wave) writeLane(in *inst) error {
	w.vgpr(&in.Dst[0], 0)[w.scalar(in, 1)%uint64(w.machine.waveSize)] = uint32(w.scalar(in, 0))
	return nil
}

// permutedSource returns the source that DPP applies to. The manual says the first, but
// the hardware exchanges the sources of an integer "rev" opcode before it permutes.
func permutedSource(in *inst) int {
	switch in.Op {
	case isa.VSubrevU16, isa.VSubrevU32, isa.VSubrevCoU32, isa.VSubbrevCoU32,
		isa.VLshlrevB16, isa.VLshrrevB16, isa.VAshrrevI16, isa.VLshlrevB32, isa.VLshrrevB32, isa.VAshrrevI32:
		return 1
	default:
		return 0
	}
}

// fetchAcrossLanes fetches source i through DPP, and disables the lanes that
// are masked out or, without bound_ctrl, have no lane to read.
func (w *Wave) fetchAcrossLanes(in *inst, i int) {
	ws, m := &w.machine.workspace, &in.Mods
	src, readable := w.registers(&in.Src[i]), w.exec()
	if m.FetchInactive {
		readable = w.allLanes
	}
	for lane := range simulate.Lanes(w.exec()) {
		from, ok := lane&^7|int(m.Lanes>>(lane%8*3)&7), true
		if in.Enc.IsDPP() {
			from, ok = m.DPP.Source(lane)
		}
		ok = ok && readable>>from&1 != 0
		ws.src[i][lane] = 0
		if ok {
			ws.src[i][lane] = bitsAt(src, from, 0, 32*len(src))
		}
		if in.Enc.IsDPP() && (!ok && !m.BoundCtrl || m.RowMask>>(lane/16)&1 == 0 || m.BankMask>>(lane/4%4)&1 == 0) {
			ws.enabled &^= 1 << lane
		}
	}
}

// permuteRows executes v_permlane16 and v_permlanex16, in which each lane chooses
// among those of its own row or the neighbouring one. Their op_sel holds fi and bound_ctrl.
func (w *Wave) permuteRows(in *inst) error {
	exec, src, dst := w.exec(), *w.vgpr(&in.Src[0], 0), w.vgpr(&in.Dst[0], 0)
	fetchInactive, boundCtrl := in.Mods.OpSel&1 != 0, in.Mods.OpSel&2 != 0
	otherRow := 16 * int(flag(in.Op == isa.VPermlanex16B32 || in.Op == isa.VPermlanex16VarB32))
	for lane := range simulate.Lanes(exec) {
		var choice uint64
		if in.Src[1].IsVector() {
			choice = uint64(w.vgpr(&in.Src[1], 0)[lane])
		} else {
			choice = w.scalar(in, 1+lane%16/8) >> (lane % 8 * 4)
		}
		switch from := lane&^15 ^ otherRow | int(choice&15); {
		case fetchInactive || exec>>from&1 != 0:
			dst[lane] = src[from]
		case boundCtrl:
			dst[lane] = 0
		}
	}
	return nil
}

// swapHalves executes v_permlane64_b32, which does nothing in a wave of 32 lanes.
func (w *Wave) swapHalves(in *inst) error {
	src, dst := *w.vgpr(&in.Src[0], 0), w.vgpr(&in.Dst[0], 0)
	for lane := range simulate.Lanes(w.exec() * flag(w.machine.waveSize == 64)) {
		dst[lane] = src[lane^32]
	}
	return nil
}

// swapRows returns the handler that exchanges the odd runs of lanes in the destination with the even ones in the source.
func swapRows(run int) handler {
	return func(w *Wave, in *inst) error {
		exec, src, dst := w.exec(), w.vgpr(&in.Src[0], 0), w.vgpr(&in.Dst[0], 0)
		for lane := range simulate.Lanes(exec) {
			if exec>>(lane^run)&1 == 0 {
				return laneError{lane, unsupported("%v with an inactive partner", in.Op)}
			}
			if lane&run == 0 {
				src[lane], dst[lane+run] = dst[lane+run], src[lane]
			}
		}
		return nil
	}
}

// permute executes the DS instructions that move data between lanes and touch no memory.
func (w *Wave) permute(in *inst) error {
	w.issue(in, in.queues, 0)
	return w.exchangeLanes(in)
}

// exchangeLanes is what permute does to registers. Reading an inactive lane gives zero.
func (w *Wave) exchangeLanes(in *inst) error {
	exec, offset, result := w.exec(), uint32(in.Mods.Offset), &w.machine.result
	first, data := w.vgpr(&in.Src[0], 0), w.vgpr(&in.Src[len(in.info.Src)-1], 0)
	reach := w.machine.waveSize
	if g := in.Set.CPU.Generation; g == target.GFX10 || g == target.GFX11 {
		reach = 32 // each half of a wave is on its own
	}
	*result = vector{}
	for lane := range simulate.Lanes(exec) {
		from, to := lane&^(reach-1)|int((first[lane]+offset)/4)&(reach-1), lane
		switch {
		case in.Op == isa.DsPermuteB32:
			from, to = to, from
		case in.Op != isa.DsSwizzleB32:
		case offset >= isa.SwizzleFFT:
			return unsupported("the FFT mode of ds_swizzle_b32")
		case offset >= isa.SwizzleRotate:
			distance, fixed := int(offset>>5&31), int(offset&31)|32
			if offset&isa.SwizzleRight != 0 {
				distance = -distance
			}
			from = lane&fixed | (lane+distance)&31&^fixed
		case offset&isa.SwizzleQuad != 0:
			from = lane&^3 | int(offset>>(lane%4*2)&3)
		default:
			and, or, xor := int(offset&31), int(offset>>5&31), int(offset>>10&31)
			from = lane&32 | ((lane&and | or) ^ xor)
		}
		if exec>>from&1 != 0 || in.Op == isa.DsBpermuteFiB32 {
			result[to] = data[from]
		}
	}
	w.vgpr(&in.Dst[0], 0).merge(result, exec)
	return nil
}

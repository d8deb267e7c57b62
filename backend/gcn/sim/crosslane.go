package sim

import (
	"errors"
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
)

// This file holds the instructions by which lanes see each other's registers.

func (w *Wave) readLane(in *inst) error {
	lane := uint64(bits.TrailingZeros64(w.exec()))
	if in.Op == isa.VReadlaneB32 {
		lane = w.scalar(in, 1)
	}
	w.setScalar(&in.Dst[0], uint64(w.vgpr(&in.Src[0], 0)[lane%maxLanes]))
	return nil
}

func (w *Wave) writeLane(in *inst) error {
	w.vgpr(&in.Dst[0], 0)[w.scalar(in, 1)%maxLanes] = uint32(w.scalar(in, 0))
	return nil
}

// permutedSource returns the source that DPP applies to. The manual says the first, but
// the hardware exchanges the sources of an integer "rev" opcode before it permutes.
func permutedSource(op isa.Op) int {
	switch op {
	case isa.VSubrevU16, isa.VSubrevU32, isa.VSubrevCoU32, isa.VSubbrevCoU32,
		isa.VLshlrevB16, isa.VLshrrevB16, isa.VAshrrevI16, isa.VLshlrevB32, isa.VLshrrevB32, isa.VAshrrevI32:
		return 1
	default:
		return 0
	}
}

// fetchAcrossLanes fetches source i through DPP, and disables the lanes that
// are masked out or, without bound_ctrl, have no active lane to read.
func (w *Wave) fetchAcrossLanes(in *inst, i int) {
	ws, m := &w.machine.workspace, &in.Mods
	src, exec := w.vgpr(&in.Src[i], 0), w.exec()
	for lane := range simulate.Lanes(exec) {
		from, ok := m.DPP.Source(lane)
		ok = ok && exec>>from&1 != 0
		ws.src[i][lane] = 0
		if ok {
			ws.src[i][lane] = uint64(src[from])
		}
		if !ok && !m.BoundCtrl || m.RowMask>>(lane/16)&1 == 0 || m.BankMask>>(lane/4%4)&1 == 0 {
			ws.enabled &^= 1 << lane
		}
	}
}

// permute executes the DS instructions that move data between lanes and touch
// no memory. Reading an inactive lane gives zero.
func (w *Wave) permute(in *inst) error {
	exec, offset, result := w.exec(), uint32(in.Mods.Offset), &w.machine.result
	first, data := w.vgpr(&in.Src[0], 0), w.vgpr(&in.Src[len(in.info.Src)-1], 0)
	*result = vector{}
	for lane := range simulate.Lanes(exec) {
		from, to := int((first[lane]+offset)/4%maxLanes), lane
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
	w.issue(in, in.queues, 0)
	return nil
}

package sim

// LLVM turns a read of LDS under a condition into a read by all lanes and a v_cndmask. The search hears
// of such a read only at the v_cndmask, and only for the lanes that keep its value.

import (
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
	"wavestep/ir/sanitize"
)

// selection is the v_cndmask that is the only use of a load.
type selection struct {
	index int
	mask  isa.Operand
	// onSet says that the lanes with a bit in the mask take the loaded value, and not those without.
	onSet bool
}

// heldRead waits for its selection.
type heldRead struct {
	*selection
	access launch.Access
	manner sanitize.Manner
}

// selectionOf returns nil unless a load's register is read by one v_cndmask and then dies, with no branch or change of EXEC on the way.
func (p *Program) selectionOf(load *inst) (found *selection) {
	loaded := &load.Dst[0]
	if load.info.Format != isa.DS || load.info.Access.Kind != isa.Load || loaded.Size != 1 || load.idiom != ordinary {
		return nil
	}
	for index := load.index + 1; index < min(load.index+idiomReach, len(p.Code)); index++ {
		code, dies := &p.Code[index], false
		if code.Op == isa.SEndpgm {
			return found
		}
		if code.Op == isa.Invalid || interrupts(code) || code.Info().Is(isa.Branch) {
			return nil
		}
		for in := &code.Inst; in != nil; in = in.Y {
			info, exec := in.Info(), &load.Set.Mask.Exec
			mayRelease := found == nil && (info.Access.Kind == isa.Store || info.Access.Kind == isa.Atomic || in.Op == isa.SBarrierSignal)
			if mayRelease || info.Writes&isa.WithExec != 0 || in.Dst[0].Overlaps(exec) || in.Dst[1].Overlaps(exec) {
				return nil
			}
			isPlain := in.Enc != isa.SDWA && !in.Enc.IsDPP() && !in.Enc.IsDPP8() && !info.Is(isa.ReadsDst)
			for i := range info.Src {
				if !in.Src[i].Overlaps(loaded) {
					continue
				}
				if found != nil || in.Op != isa.VCndmaskB32 || !isPlain {
					return nil
				}
				found = &selection{index, load.Set.Mask.VCC, i == 1}
				if in.Src[2].Kind == isa.Register {
					found.mask = in.Src[2]
				} else if code.Y == nil {
					return nil
				}
			}
			if in.Dst[0].Overlaps(loaded) {
				if !isPlain || info.Format.IsVALU() && info.Dst[0].Type.Bits() < 32 || info.Access.Half != isa.Whole {
					return nil
				}
				dies = true
			}
		}
		if dies {
			return found
		}
	}
	return nil
}

// noteSelections hands over the reads that wait for the instruction about to run.
func (w *Wave) noteSelections(in *inst) {
	w.taint.held = slices.DeleteFunc(w.taint.held, func(read heldRead) bool {
		if read.index != in.index {
			return false
		}
		keeps := w.Scalar(read.mask)
		if !read.onSet {
			keeps = ^keeps
		}
		read.access.Lanes &= keeps
		w.machine.search.Access(&read.access, read.manner)
		return true
	})
}

package sim

import (
	"errors"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// With XNACK on, the hardware runs memory instructions again after a page fault.
// These checks apply to code whose target says that it suits XNACK.

// leastKernargAlign is the alignment that the argument segment has unless the metadata asks for more.
const leastKernargAlign = 16

// checkClause moves past an instruction, and returns an error if its clause could not be replayed.
// The manual has this rule for scalar clauses only, and llc keeps it for vector ones only if they are short.
func (w *Wave) checkClause(in *inst) error {
	if w.clause.Len() == 0 && in.info.Format != isa.SMEM {
		return nil
	}
	w.clause.Add(&in.Inst.Inst)
	if w.clause.Len() > 1 && in.info.Format == isa.SMEM && w.clause.OverwritesSource() {
		return errorf(launch.ErrHazard, "its clause overwrites a register that it reads, and cannot be replayed under XNACK: it needs s_nop 0 before it")
	}
	return nil
}

// checkScalarReplay returns an error if a scalar load may overwrite its address and then
// meet a page fault. One that is aligned to its size lies in one page, and is done whole or not at all.
func (m *Machine) checkScalarReplay(in *inst, address uint64) error {
	ops, dst, size := &in.memory, &in.Dst[0], uint64(in.info.Access.Bytes)
	if !m.replays || !dst.Overlaps(ops.Base) && !dst.Overlaps(ops.Offset) {
		return nil
	}
	isArgument := m.dispatch.Kernarg <= address && address < m.dispatch.Hidden
	if address%size != 0 || isArgument && size > max(m.kernargAlign, leastKernargAlign) {
		return errors.New("it overwrites its own address and may cross a page, so it cannot be replayed under XNACK")
	}
	return nil
}

// hasXNACK reports whether the CPU can replay. RDNA could only in its first generation, the last with v_mad_f32.
func hasXNACK(set *isa.Set) bool {
	return set.CPU.Generation == target.GFX9 || set.CPU.Has(target.MadF32)
}

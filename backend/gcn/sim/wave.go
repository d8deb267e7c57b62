package sim

import (
	"fmt"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/launch"
)

// vector is one VGPR.
type vector [waveSize]uint32

// merge copies the lanes of the mask.
func (v *vector) merge(from *vector, mask uint64) {
	for lane := range simulate.Lanes(mask) {
		v[lane] = from[lane]
	}
}

type runState uint8

const (
	running runState = iota
	atBarrier
	ended
	numStates
)

// wave is 64 lanes that execute together. Its storage serves one work-group after another.
type wave struct {
	machine *machine
	// index is the wave's place in its group.
	index int
	sgprs [isa.NumScalars]uint32
	vgprs []vector
	// private is each lane's scratch memory, as far as it has been touched.
	private [waveSize][]byte
	pending scoreboard
	waveState
}

// waveState is the part of a wave that starts out as zero.
type waveState struct {
	state runState
	pc    int
	scc   bool
	mode  mode
	// launched has the lanes that hold a work-item.
	launched uint64
	// missed has those that were masked off at a barrier.
	missed  uint64
	hazards isa.Hazards
	clause  isa.Clause
}

func newWave(m *machine, index int) *wave {
	const idRegisters = 3
	return &wave{machine: m, index: index, vgprs: make([]vector, max(m.owned.vgprs, idRegisters))}
}

// takeTurn runs the wave until it waits, ends or has had its share.
func (w *wave) takeTurn() error {
	m, code := w.machine, w.machine.program.code
	for n := 0; n < turnLength && w.state == running; n++ {
		in := &code[w.pc]
		w.pc++
		if m.steps++; m.steps > m.stepLimit {
			return w.fault(in, fmt.Errorf("%w: %d instructions have run; the loop may be endless", launch.ErrStepLimit, m.stepLimit))
		}
		if err := w.step(in); err != nil {
			return w.fault(in, err)
		}
	}
	return nil
}

func (w *wave) step(in *inst) error {
	if err := w.machine.owned.cover(in.needs); err != nil {
		return err
	}
	if w.pending.busy() && in.info != nil {
		if err := w.pending.check(in); err != nil {
			return err
		}
	}
	if hazard := w.hazards.Check(&in.Inst); hazard.Missing > 0 {
		return errorf(ErrMissingWait, "missing wait states: it %s, and needs s_nop %d before it", hazard.Reason, hazard.Missing-1)
	}
	w.hazards.Issue(&in.Inst)
	if w.machine.program.replays {
		if err := w.checkClause(in); err != nil {
			return err
		}
	}
	if w.mode&modeIndexing != 0 && in.Info().Format.IsVALU() {
		return w.runIndexed(in)
	}
	return in.run(w, in)
}

// runIndexed runs vector arithmetic under s_set_gpr_idx_on, which adds M0 to the
// chosen VGPR operands. As on the hardware, a source that is then out of range
// reads v0, and such a destination is not written.
func (w *wave) runIndexed(in *inst) error {
	moved := &w.machine.indexed
	*moved = *in
	m0 := w.sgprs[isa.M0]
	for i, o := range [...]*isa.Operand{&moved.Src[0], &moved.Src[1], &moved.Src[2], &moved.Dst[0]} {
		if !o.IsVGPR() || m0>>(indexModeShift+i)&1 == 0 {
			continue
		}
		if o.Reg += isa.Reg(m0 & indexMask); int(o.Reg-isa.V0)+int(o.Size) > len(w.vgprs) {
			if o == &moved.Dst[0] {
				return nil
			}
			o.Reg = isa.V0
		}
	}
	return moved.run(w, moved)
}

func (w *wave) pair(r isa.Reg) uint64 { return uint64(w.sgprs[r]) | uint64(w.sgprs[r+1])<<32 }

func (w *wave) setPair(r isa.Reg, value uint64) {
	w.sgprs[r], w.sgprs[r+1] = uint32(value), uint32(value>>32)
}

func (w *wave) exec() uint64 { return w.pair(isa.Exec) }

// vgpr returns dword i of a vector operand.
func (w *wave) vgpr(o *isa.Operand, i int) *vector { return &w.vgprs[int(o.Reg-isa.V0)+i] }

// scalar returns the bits of source i, which is not in VGPRs.
func (w *wave) scalar(in *inst, i int) uint64 {
	if o := &in.Src[i]; o.Kind == isa.Register {
		return w.scalarRegister(o)
	}
	return in.constants[i]
}

func (w *wave) scalarRegister(o *isa.Operand) uint64 {
	if o.Reg < isa.NumScalars {
		if o.Size == 1 {
			return uint64(w.sgprs[o.Reg])
		}
		return w.pair(o.Reg)
	}
	switch o.Reg {
	case isa.SharedBase:
		return launch.LocalAperture
	case isa.SharedLimit:
		return launch.LocalAperture + launch.ApertureSize - 1
	case isa.PrivateBase:
		return launch.PrivateAperture
	case isa.PrivateLimit:
		return launch.PrivateAperture + launch.ApertureSize - 1
	case isa.VCCZ:
		return flag(w.pair(isa.VCC) == 0)
	case isa.ExecZ:
		return flag(w.exec() == 0)
	default:
		return flag(w.scc)
	}
}

func (w *wave) setScalar(o *isa.Operand, value uint64) {
	if w.sgprs[o.Reg] = uint32(value); o.Size == 2 {
		w.sgprs[o.Reg+1] = uint32(value >> 32)
	}
}

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// extend widens the bits of a value of type t to 64, by its sign if it has one.
func extend(value uint64, t isa.Type) uint64 {
	unused := 64 - t.Bits()
	if t.IsSigned() {
		return uint64(int64(value<<unused) >> unused)
	}
	return value << unused >> unused
}

package sim

import (
	"fmt"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/launch"
)

const maxLanes = launch.MaxWaveSize

// vector is one VGPR or AGPR. A wave of 32 lanes uses the first half.
type vector [maxLanes]uint32

// merge copies the lanes of the mask.
func (v *vector) merge(from *vector, mask uint64) {
	for lane := range simulate.Lanes(mask) {
		v[lane] = from[lane]
	}
}

// State says whether a wave can go on.
type State uint8

// The states.
const (
	Running State = iota
	AtBarrier
	Ended
	numStates
)

// Wave is the lanes that execute together.
type Wave struct {
	machine *Machine
	// index is the wave's place in its group.
	index int
	// allLanes has a bit for each of its lanes.
	allLanes uint64
	sgprs    [isa.NumScalars]uint32
	// vgprs is indexed from isa.V0, so any AGPRs come after a gap.
	vgprs []vector
	// private is each lane's scratch memory, as far as it has been touched.
	private [maxLanes][]byte
	pending scoreboard
	// taint is nil unless the machine has a search.
	taint *taint
	waveState
}

// waveState is the part of a wave that an assignment can copy.
type waveState struct {
	state State
	pc    int
	// until is the number of steps that all waves had taken after its latest, or 0.
	until uint64
	scc   bool
	mode  mode
	// launched has the lanes that hold a work-item.
	launched uint64
	// missed has those that were masked off at a barrier.
	missed uint64
	// signalled is set from s_barrier_signal until the barrier lifts.
	signalled bool
	// writeBack is the step after the last write-back of the second-level cache that a search has seen, or 0.
	writeBack uint64
	hazards   *isa.Hazards
	clause    isa.Clause
}

func newWave(m *Machine, index int) *Wave {
	const idRegisters = 3
	count := int(max(m.owned.vgprs, idRegisters))
	if m.owned.agprs > 0 {
		count = int(isa.A0-isa.V0) + int(m.owned.agprs)
	}
	return &Wave{machine: m, index: index, allLanes: 1<<m.waveSize - 1, vgprs: make([]vector, count)}
}

// Index returns the wave's place in its group.
func (w *Wave) Index() int { return w.index }

func (w *Wave) firstItem() int { return w.index * w.machine.waveSize }

// State returns whether the wave can go on.
func (w *Wave) State() State { return w.state }

// PC returns the index in the program's code of the wave's next instruction. After a fault, it is one past that at fault.
func (w *Wave) PC() int { return w.pc }

// Scalar returns the value of one or two scalar registers, special ones included.
func (w *Wave) Scalar(o isa.Operand) uint64 { return w.scalarRegister(&o) }

// Vector returns the lanes of a VGPR or AGPR, or nil if the kernel does not own it. Callers must not change them.
func (w *Wave) Vector(r isa.Reg) []uint32 {
	o, need := isa.R(r, 1), registerNeeds{}
	need.add(&o)
	if !r.IsVector() || !w.machine.owned.covers(&need) {
		return nil
	}
	return w.vgpr(&o, 0)[:w.machine.waveSize]
}

// Private returns a lane's scratch memory, as far as it has been touched. Callers must not change it.
func (w *Wave) Private(lane int) []byte { return w.private[lane] }

// runTo runs the wave until its turn ends, or the machine has taken so many steps.
func (w *Wave) runTo(end uint64) error {
	m := w.machine
	for m.steps < end {
		in := m.program.at(w.pc)
		w.pc++
		m.steps++
		m.surplus += in.surplus
		if m.steps+m.surplus > m.limits.Steps {
			return w.fault(in, fmt.Errorf("%w: %d instructions have run; the loop may be endless", launch.ErrStepLimit, m.steps-1))
		}
		if m.steps > m.groupEnd {
			return w.fault(in, m.limits.GroupTooLong())
		}
		if err := w.step(in); err != nil {
			return w.fault(in, err)
		}
		if m.model != nil {
			m.model.Executed(w.index, in.index, w.pc != in.index+1)
		}
		if w.state != Running || m.steps >= m.turnEnd && w.pc <= in.index {
			if w.state != Ended && m.repeats() {
				return w.fault(in, launch.ErrEndless)
			}
			return m.schedule()
		}
	}
	return nil
}

func (w *Wave) step(in *inst) error {
	m := w.machine
	if in.hosted {
		return m.guest.Step(w, in.index)
	}
	if !m.owned.covers(&in.needs) {
		return errorf(launch.ErrTooFewRegisters, "%s", m.shortfall(&in.needs))
	}
	if w.pending.loading > 0 {
		if err := w.pending.check(in); err != nil {
			return err
		}
	}
	if err := w.passHazards(in); err != nil {
		return err
	}
	if m.replays {
		if err := w.checkClause(in); err != nil {
			return err
		}
	}
	if w.mode&modeIndexing != 0 && in.info.Format.IsVALU() {
		return w.runIndexed(in)
	}
	if w.taint != nil {
		return w.track(in)
	}
	return in.run(w, in)
}

// runIndexed runs vector arithmetic under s_set_gpr_idx_on, which adds M0 to the
// chosen VGPR operands. As on the hardware, a source that is then out of range
// reads v0, and such a destination is not written.
func (w *Wave) runIndexed(in *inst) error {
	moved := &w.machine.indexed
	*moved = *in
	m0 := w.sgprs[isa.M0]
	for i, o := range [...]*isa.Operand{&moved.Src[0], &moved.Src[1], &moved.Src[2], &moved.Dst[0]} {
		if !o.IsVGPR() || m0>>(indexModeShift+i)&1 == 0 {
			continue
		}
		if !w.shift(o, m0&indexMask) && o == &moved.Dst[0] {
			return nil
		}
	}
	if in.footprint.flow == indexes {
		return moved.run(w, moved)
	}
	return w.executeMoved(moved)
}

// shift adds an index to an operand in VGPRs. If that leaves the wave's registers, it reports false and names v0.
func (w *Wave) shift(o *isa.Operand, index uint32) bool {
	if uint64(o.Reg-isa.V0)+uint64(index)+uint64(o.Size) > uint64(w.machine.owned.vgprs) {
		o.Reg = isa.V0
		return false
	}
	o.Reg += isa.Reg(index)
	return true
}

func (w *Wave) pair(r isa.Reg) uint64 { return uint64(w.sgprs[r]) | uint64(w.sgprs[r+1])<<32 }

func (w *Wave) setPair(r isa.Reg, value uint64) {
	w.sgprs[r], w.sgprs[r+1] = uint32(value), uint32(value>>32)
}

func (w *Wave) exec() uint64 { return w.pair(isa.Exec) & w.allLanes }
func (w *Wave) vcc() uint64  { return w.pair(isa.VCC) & w.allLanes }

// vgpr returns dword i of a vector operand.
func (w *Wave) vgpr(o *isa.Operand, i int) *vector { return &w.vgprs[int(o.Reg-isa.V0)+i] }

// registers returns the registers of a vector operand, or none if it is absent.
func (w *Wave) registers(o *isa.Operand) []vector {
	if o.Kind != isa.Register {
		return nil
	}
	return w.vgprs[o.Reg-isa.V0:][:o.Size]
}

// scalar returns the bits of source i, which is not in vector registers.
func (w *Wave) scalar(in *inst, i int) uint64 {
	if o := &in.Src[i]; o.Kind == isa.Register {
		return w.scalarRegister(o)
	}
	return in.constants[i]
}

func (w *Wave) scalarRegister(o *isa.Operand) uint64 {
	if o.Reg < isa.NumScalars && o.Reg != isa.Null {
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
		return flag(w.vcc() == 0)
	case isa.ExecZ:
		return flag(w.exec() == 0)
	case isa.SCC:
		return flag(w.scc)
	default:
		return 0
	}
}

func (w *Wave) setScalar(o *isa.Operand, value uint64) {
	if o.Reg == isa.Null {
		return
	}
	w.sgprs[o.Reg] = uint32(value)
	if o.Size == 2 {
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

package mirexec

// The simulator executes a real instruction. If it has operands that no hardware has, such as virtual
// registers or frame indexes, it runs on a file of staging registers to which those are copied.

import (
	"math/bits"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/backend/gcn/sim"
	"wavestep/backend/internal/simulate"
)

// real adds the step of a real instruction.
func (f *function) real(in *instruction) {
	s := &staged{function: f, inPlace: in.fitsInPlace()}
	s.bind(in)
	if in.second != nil {
		if !s.inPlace {
			f.refuseForm()
		}
		s.bind(in.second)
		in.Y = &in.second.Inst
	}
	slot := f.slot()
	slot.Inst = in.Inst
	s.decoded = sim.Decode(slot, len(f.steps))
	if in.label != nil {
		f.whenPlaced = append(f.whenPlaced, func() { s.decoded.BranchTo(in.label.first) })
	}
	if s.inPlace {
		f.emitAt(slot, func(w *wave) error { return w.Execute(s.decoded, f.Demands) })
		return
	}
	s.mayVary = in.Info().Format.IsSALU() && !slices.ContainsFunc(f.inst.Implicit, func(o mirtext.Operand) bool { return o.Def && !o.Dead })
	f.emitAt(slot, s.run)
}

func takesVectors(slot isa.Slot) bool { return slot.Takes&(isa.VGPRs|isa.AGPRs) != 0 }

// suits reports whether an operand of a place's kind can stand in a slot.
func suits(p *place, slot isa.Slot) bool {
	switch p.bank {
	case vectorBank:
		return takesVectors(slot)
	case scalarBank, conditionCode:
		return slot.Takes&isa.SGPRs != 0
	case constant:
		return slot.Takes&^(isa.VGPRs|isa.AGPRs|isa.Absent) != 0
	default:
		return false
	}
}

// fitsInPlace reports whether the hardware could execute the instruction as it is.
func (in *instruction) fitsInPlace() bool {
	info := in.Info()
	fits := func(places []*place, slots []isa.Slot) bool {
		for i, slot := range slots {
			if p := places[i]; p != nil && (p.virtual || !suits(p, slot) || p.first%32 != 0 && !info.Format.IsVALU()) {
				return false
			}
		}
		return true
	}
	isTied := in.old == nil || in.dst[0] != nil && *in.old == *in.dst[0]
	return isTied && fits(in.dst[:], info.Dst) && fits(in.src[:], info.Src) && (in.second == nil || in.second.fitsInPlace())
}

// maxStagedScalars is more than any instruction reads and writes.
const maxStagedScalars = 32

// staged is an instruction with the way of its operands to the simulator and back.
type staged struct {
	*function
	decoded *sim.Decoded
	inPlace bool
	// Each output is an input too, for the lanes and bits that the instruction leaves alone.
	inputs, outputs  []binding
	old              *binding
	scalars, vectors int
	// varying has the inputs that are scalars to the instruction, but have a value for each lane.
	// If it may vary, it is executed once for each of their values.
	varying []*place
	mayVary bool
}

// binding is a place with its staging register.
type binding struct {
	*place
	at isa.Operand
}

func (s *staged) bind(in *instruction) {
	info := in.Info()
	for i := range info.Src {
		in.Src[i].Kind = isa.Off
		if in.src[i] != nil {
			in.Src[i].Kind = isa.Register // which decides the size of other slots
		}
	}
	for i := range info.Src {
		if p := in.src[i]; p != nil {
			o := s.operand(p, in.SrcSlot(i), info.Src[i])
			o.Neg, o.Abs, o.Sext = in.Src[i].Neg, in.Src[i].Abs, in.Src[i].Sext
			in.Src[i] = o
			s.selectHalf(in, p, 1<<i)
		}
	}
	for i, slot := range info.Dst {
		p := in.dst[i]
		switch {
		case p == nil && info.Is(isa.ReturnsWithGLC):
			continue
		case p == nil:
			s.refuseForm()
		case p.bank == constant:
			in.Dst[i] = isa.R(isa.Null, int(slot.Dwords))
			continue
		}
		before := len(s.inputs)
		in.Dst[i] = s.operand(p, in.DstSlot(i), slot)
		s.outputs = append(s.outputs, s.inputs[before:]...)
		s.varying = slices.DeleteFunc(s.varying, func(input *place) bool { return input == p })
		s.selectHalf(in, p, isa.OpSelDst)
	}
	if in.old != nil && !s.inPlace {
		if len(s.outputs) == 0 || in.old.isRegister() && in.old.dwords() < int(in.Dst[0].Size) {
			s.refuseForm()
		}
		s.old = &binding{in.old, in.Dst[0]}
	}
}

// selectHalf makes op_sel agree with a register of 16 bits. One that is staged lies in the low half.
func (s *staged) selectHalf(in *instruction, p *place, bit uint8) {
	if p.bank != vectorBank || p.bits != 16 || !in.Info().Format.IsVALU() || s.isGeneric {
		return
	}
	in.Mods.OpSel &^= bit
	if s.inPlace && p.first%32 != 0 {
		in.Mods.OpSel |= bit
	}
}

// operand returns what stands for a place in a slot, which has that size here and takes so much in any encoding.
func (s *staged) operand(p *place, sized, slot isa.Slot) isa.Operand {
	dwords := int(max(sized.Dwords, 1))
	isSpecial := p.bank == scalarBank && !p.virtual && !p.reg().IsSGPR() && suits(p, slot)
	switch {
	case p.bank == constant && suits(p, slot) && slot.Takes&^(isa.SGPRs|isa.Absent) == 0 && p.value == 0:
		return isa.R(isa.Null, dwords)
	case p.bank == constant && suits(p, slot) && slot.Takes&^(isa.SGPRs|isa.Absent) != 0:
		return isa.Imm(p.value)
	case p.bank == conditionCode:
		return isa.R(isa.SCC, dwords)
	case p.isRegister() && p.dwords() < dwords:
		panic(unsupported("an operand of %d bits for one of %d in %s", p.bits, 32*dwords, s.inst.Opcode))
	case isSpecial, s.inPlace && p.isRegister():
		return isa.R(p.reg(), dwords)
	case s.inPlace:
		s.refuseForm()
	}
	var at isa.Operand
	if takesVectors(slot) && (p.bank == vectorBank || slot.Takes&isa.SGPRs == 0) {
		at = isa.R(isa.V(s.vectors), dwords)
		s.vectors += dwords
	} else {
		at = isa.R(isa.S(s.scalars), dwords)
		s.scalars += dwords
		if p.bank == vectorBank {
			s.varying = append(s.varying, p)
		}
	}
	*p = p.raw()
	s.inputs = append(s.inputs, binding{p, at})
	return at
}

// dword returns one of the place's. The last may be cut short.
func (b *binding) dword(i int) place {
	if b.bank == constant {
		return b.part(32*i, 32)
	}
	return b.part(32*i, min(32, b.bits-32*i))
}

func (s *staged) run(w *wave) error {
	left := w.exec()
	if len(s.varying) == 0 || left == 0 {
		return s.runFor(w, left)
	}
	for left != 0 {
		lanes := s.alike(w, left)
		if lanes != w.exec() && !s.mayVary {
			return unsupported("a scalar operand that differs between lanes")
		}
		if err := s.runFor(w, lanes); err != nil {
			return err
		}
		left &^= lanes
	}
	return nil
}

// alike returns those of some lanes that have the same inputs as the first.
func (s *staged) alike(w *wave, lanes uint64) uint64 {
	first := bits.TrailingZeros64(lanes)
	for _, p := range s.varying {
		for i := range p.dwords() {
			dword := (&binding{place: p}).dword(i)
			want := w.get(&dword, first)
			for lane := range simulate.Lanes(lanes) {
				lanes &^= flag(w.get(&dword, lane) != want) << lane
			}
		}
	}
	return lanes
}

func (s *staged) runFor(w *wave, lanes uint64) error {
	var scalars [maxStagedScalars]uint32
	for i := range s.inputs {
		w.stage(&s.inputs[i], &scalars, lanes, s.allLanes)
	}
	if s.old != nil {
		w.stage(s.old, &scalars, lanes, lanes)
	}
	sgprs, file := w.Scalars(), w.Vectors()
	exchange := func() {
		for i := range s.scalars {
			sgprs[i], scalars[i] = scalars[i], sgprs[i]
		}
	}
	exchange()
	vgprs := *file
	*file = w.run.staging[:]
	err := w.Execute(s.decoded, sim.DemandNothing)
	*file = vgprs
	exchange()
	for i := range s.outputs {
		w.unstage(&s.outputs[i], &scalars, lanes)
	}
	return err
}

// stage copies a place to its staging registers: a scalar from the first of the active lanes, and a vector in the copied ones.
func (w *wave) stage(b *binding, scalars *[maxStagedScalars]uint32, active, copied uint64) {
	for i := range int(b.at.Size) {
		from := b.dword(i)
		if !b.at.IsVector() {
			scalars[int(b.at.Reg)+i] = uint32(w.get(&from, bits.TrailingZeros64(active)%64))
			continue
		}
		to := &w.run.staging[int(b.at.Reg-isa.V0)+i]
		if from.isVectorDword() && copied == w.function.allLanes {
			*to = w.vectorsOf(&from)[0]
			continue
		}
		for lane := range simulate.Lanes(copied) {
			to[lane] = uint32(w.get(&from, lane))
		}
	}
}

func (w *wave) unstage(b *binding, scalars *[maxStagedScalars]uint32, active uint64) {
	for i := range int(b.at.Size) {
		to := b.dword(i)
		if !b.at.IsVector() {
			value := place{bank: constant, value: int64(scalars[int(b.at.Reg)+i]), bits: 32}
			if to.bank == scalarBank {
				w.set(&to, 0, uint64(value.value))
			} else {
				w.move(&to, &value, active)
			}
			continue
		}
		from := &w.run.staging[int(b.at.Reg-isa.V0)+i]
		if to.isVectorDword() {
			w.vectorsOf(&to)[0] = *from
			continue
		}
		for lane := range simulate.Lanes(active) {
			w.set(&to, lane, uint64(from[lane]))
		}
	}
}

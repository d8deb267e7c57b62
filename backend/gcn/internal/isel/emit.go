package isel

import (
	"math"
	"slices"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// tempInfo is what the selector remembers of a temp.
type tempInfo struct {
	def   *mir.Inst
	clear uint32 // the bits of a word that are known to be 0
	signs uint8  // how many bits below the sign are known to equal it
}

func (s *selector) info(w word) *tempInfo {
	if missing := int(w.Temp()) + 1 - len(s.temps); missing > 0 {
		s.temps = append(s.temps, make([]tempInfo, missing)...)
	}
	return &s.temps[w.Temp()]
}

// def returns the instruction that made a word, or nil.
func (s *selector) def(w word) *mir.Inst {
	if !w.IsTemp() {
		return nil
	}
	return s.info(w).def
}

// opcode returns the real opcode of an instruction, which may be nil.
func opcode(inst *mir.Inst) isa.Op {
	if inst == nil {
		return isa.Invalid
	}
	return machine.Opcode(inst)
}

// maybeSet returns the bits of a word that may be 1, which is also its greatest value.
func (s *selector) maybeSet(w word) uint32 {
	switch w.Kind {
	case mir.Const:
		return uint32(w.Value())
	case mir.Virtual:
		return ^s.info(w).clear
	}
	return math.MaxUint32
}

// within notes that only some bits of a word may be 1, and returns the word.
func (s *selector) within(w word, maybeSet uint32) word {
	if maybeSet == 0 {
		return zero
	}
	if w.IsTemp() {
		s.info(w).clear |= ^maybeSet
	}
	return w
}

func (s *selector) temp(class mir.Class) mir.Operand {
	var holds ir.Local
	if s.inst != nil && s.inst.Type() != ir.Void {
		holds = s.inst
	}
	return s.f.NewTemp(class, holds)
}

// insert appends an instruction as it is.
func (s *selector) insert(c mir.Content) *mir.Inst {
	inst := mir.Insert(mir.AtEnd(s.block), s.inst, c)
	for _, def := range c.Defs {
		if def.IsTemp() {
			s.info(def).def = inst
		}
	}
	return inst
}

// pseudo appends a pseudo-instruction with one result.
func (s *selector) pseudo(op mir.Op, class mir.Class, args ...mir.Operand) mir.Operand {
	def := s.temp(class)
	s.insert(mir.Content{Op: op, Defs: []mir.Operand{def}, Args: args})
	return def
}

// emitWith appends a real instruction, after whatever moves its arguments need,
// and returns its results. The moves leave SCC alone.
func (s *selector) emitWith(op isa.Op, enc isa.Encoding, mods isa.Mods, args ...mir.Operand) []mir.Operand {
	return s.emitReal(op, enc, mods, mir.Memory{}, args)
}

// emitAccess is emitWith for an instruction that accesses or orders memory.
func (s *selector) emitAccess(op isa.Op, mods isa.Mods, memory mir.Memory, args ...mir.Operand) []mir.Operand {
	return s.emitReal(op, isa.E32, mods, memory, args)
}

func (s *selector) emitReal(op isa.Op, enc isa.Encoding, mods isa.Mods, memory mir.Memory, args []mir.Operand) []mir.Operand {
	info := s.f.Set.Info(op)
	slots := info.Dst
	if info.Is(isa.ReturnsWithGLC) && !mods.GLC {
		slots = nil
	}
	operands := append(make([]mir.Operand, len(slots), len(slots)+len(args)), args...)
	c := fit.With(s.f.Set, mir.Content{Op: mir.Op(op), Defs: operands[:len(slots):len(slots)], Args: operands[len(slots):]}, enc, mods)
	c.Memory = memory
	fit.Args(s.f.Set, &c, s.in)
	for k, slot := range slots {
		class := machine.SGPRs(int(slot.Dwords))
		if slot.Takes&(isa.VGPRs|isa.AGPRs) != 0 {
			class.Bank = mir.Vector
		}
		c.Defs[k] = s.temp(class)
	}
	s.insert(c)
	return c.Defs
}

// emit is emitWith for an instruction without modifiers.
func (s *selector) emit(op isa.Op, args ...mir.Operand) []mir.Operand {
	return s.emitWith(op, isa.E32, isa.Mods{}, args...)
}

// op is emit for the first result.
func (s *selector) op(op isa.Op, args ...mir.Operand) mir.Operand { return s.emit(op, args...)[0] }

// either emits the scalar opcode if all arguments are scalar, and else the vector one.
func (s *selector) either(scalar, vector isa.Op, args ...mir.Operand) mir.Operand {
	if anyVector(args...) {
		return s.op(vector, args...)
	}
	return s.op(scalar, args...)
}

// in returns an operand in a temp of a bank. Going from VGPRs to SGPRs takes the
// first active lane, so the operand must be uniform.
func (s *selector) in(o mir.Operand, bank mir.Bank) mir.Operand {
	switch {
	case o.IsTemp() && o.Class.Bank == bank:
		return o
	case fit.IsVector(o) && o.Class.Size == 1:
		return s.within(s.op(isa.VReadfirstlaneB32, o), s.maybeSet(o))
	case fit.IsVector(o):
		return s.join(s.scalars(s.split(o))...)
	}
	return s.pseudo(mir.Copy, mir.Class{Bank: bank, Size: o.Class.Size}, o)
}

// scalars returns uniform words as constants and SGPRs.
func (s *selector) scalars(ws []word) []word {
	ws = slices.Clone(ws)
	for k, w := range ws {
		if fit.IsVector(w) {
			ws[k] = s.in(w, mir.Scalar)
		}
	}
	return ws
}

// split returns the words of an operand.
func (s *selector) split(o mir.Operand) []word {
	switch def := s.def(o); {
	case o.Class.Size == 1:
		return []word{o}
	case isConst(o):
		return []word{imm(o.Value()), imm(o.Value() >> 32)}
	case def != nil && def.Op == mir.Compose:
		return def.Args()
	}
	ws := make([]word, o.Class.Size)
	for k := range ws {
		ws[k] = s.temp(mir.Class{Bank: o.Class.Bank, Size: 1})
	}
	s.insert(mir.Content{Op: mir.Split, Defs: ws, Args: []mir.Operand{o}})
	return ws
}

// join returns words as one operand.
func (s *selector) join(ws ...word) mir.Operand {
	switch def := s.def(ws[0]); {
	case len(ws) == 1:
		return ws[0]
	case len(ws) == 2 && isConst(ws[0]) && isConst(ws[1]):
		return mir.Imm(ws[1].Value()<<32|int64(uint32(ws[0].Value())), 2)
	case def != nil && def.Op == mir.Split && slices.Equal(def.Defs(), ws):
		return def.Args()[0]
	case anyVector(ws...):
		return s.pseudo(mir.Compose, machine.VGPRs(len(ws)), ws...)
	}
	return s.pseudo(mir.Compose, machine.SGPRs(len(ws)), ws...)
}

// joinIn returns words as one temp of a bank.
func (s *selector) joinIn(bank mir.Bank, ws ...word) mir.Operand {
	if bank == mir.Scalar {
		ws = s.scalars(ws)
	} else if len(ws) > 1 && !anyVector(ws...) {
		return s.pseudo(mir.Compose, machine.VGPRs(len(ws)), ws...)
	}
	return s.in(s.join(ws...), bank)
}

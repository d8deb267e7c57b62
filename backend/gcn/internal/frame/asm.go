package frame

// This file keeps inline assembly from destroying the registers that lead to private memory.

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// reserved returns the registers that the function's private memory depends on.
func (fr *frame) reserved() (set mir.RegSet) {
	if fr.hasStack() || slices.ContainsFunc(fr.f.Frame(), func(o *mir.FrameObject) bool { return !o.InLanes && o.Size > 0 }) {
		set = fr.f.Scratch().Descriptor()
		set.Add(mir.Reg(isa.FlatScratch), 2)
	}
	if fr.hasStack() {
		set.Add(stackPointer, 1)
	}
	if fr.hasPointer {
		set.Add(framePointer, 1)
	}
	if fr.realigns() {
		set.Add(basePointer, 1)
	}
	return set
}

// chooseGuards gives a lane to each reserved register that inline assembly clobbers.
// It refuses assembly that has an operand in one.
func (fr *frame) chooseGuards() error {
	var clobbered mir.RegSet
	reserved := fr.reserved()
	for inst := range fr.f.Insts() {
		if inst.Op != machine.InlineAsm {
			continue
		}
		var named mir.RegSet
		machine.AddRegs(&named, inst.Operands())
		for r := range named.Intersect(reserved).All() {
			return code.Refuse(inst.Source(), "an operand of inline assembly in %s, which this function needs for private memory", isa.Reg(r).Range(1))
		}
		clobbered = clobbered.Union(fr.f.Clobbers(inst))
	}
	for r := range clobbered.Intersect(reserved).All() {
		fr.guards = append(fr.guards, newSave(machine.Reg(r, 1), "inline assembly clobbers it, and private memory depends on it"))
	}
	return nil
}

// guard saves the reserved registers that inline assembly clobbers, and restores them after it.
func (fr *frame) guard(asm *mir.Inst) {
	before, after := fr.writerAt(asm), fr.writerAt(asm.Next())
	after.source = asm.Source()
	clobbers := fr.f.Clobbers(asm)
	for _, s := range fr.guards {
		if clobbers.Has(s.reg.Reg) {
			fr.rec.Say(trace.FrameSave, asm.Ref(), "%s is saved in %s: %s", s.object.Name, s.object.Home(), s.reason)
			fr.rec.Fold(func() { before.transfer(s.reg, s.object, toFrame) })
			fr.rec.Say(trace.FrameRestore, asm.Ref(), "%s is restored from %s", s.object.Name, s.object.Home())
			fr.rec.Fold(func() { after.transfer(s.reg, s.object, fromFrame) })
		}
	}
}

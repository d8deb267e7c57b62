package frame

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// chooseSaves lists the callee-saved registers that the function changes.
func (fr *frame) chooseSaves() {
	f := fr.f
	written, borrower := f.Written(), fr.spareBorrower()
	var borrowed mir.RegSet
	if borrower != "" {
		borrowed = mir.Run(f.Resources.Spare, 2).Minus(written)
	}
	written = written.Union(borrowed).Union(fr.detour()).Intersect(f.Convention().CalleeSaved)
	written.Remove(stackPointer, 1)
	add := func(reg mir.Operand, reason string) {
		written.Remove(reg.Reg, int(reg.Class.Size))
		f.Resources.Restored.Add(reg.Reg, int(reg.Class.Size))
		if borrowed.Has(reg.Reg) {
			reason = borrower + " borrows it"
		}
		if s := newSave(reg, reason); reg.Class.Bank == mir.Scalar {
			fr.scalars = append(fr.scalars, s)
		} else {
			fr.vectors = append(fr.vectors, s)
		}
	}
	if address := machine.Reg(machine.ReturnAddress, 2); written.HasAny(address.Reg, 2) {
		if reason := fr.whyReturnAddress(); f.Options.Bugs.Has(target.ReturnAddressUnsaved) {
			written.Remove(address.Reg, 2)
			fr.rec.Say(trace.Decline, trace.Ref{}, "the return address is not saved, though %s: %v is on", reason, target.ReturnAddressUnsaved)
		} else {
			add(address, reason)
		}
	}
	if fr.hasPointer {
		add(machine.Reg(framePointer, 1), "it becomes this function's frame pointer")
	}
	if fr.realigns() {
		add(machine.Reg(basePointer, 1), "it keeps the stack pointer while the frame is realigned")
	}
	for r := range written.All() {
		add(machine.Reg(r, 1), "it is callee-saved, and the function changes it")
	}
}

func newSave(reg mir.Operand, reason string) save {
	name := isa.Reg(reg.Reg).Range(int(reg.Class.Size))
	return save{reg, &mir.FrameObject{Kind: mir.SavedRegister, Name: name, Size: 4 * int64(reg.Class.Size), Align: 4,
		InLanes: reg.Class.Bank == mir.Scalar}, reason}
}

// whyReturnAddress says what overwrites s[30:31].
func (fr *frame) whyReturnAddress() string {
	if fr.calls {
		return "the function makes a call"
	}
	for inst := range fr.f.Insts() {
		if inst.Op == machine.InlineAsm {
			changed := fr.f.Clobbers(inst)
			machine.AddRegs(&changed, inst.Defs())
			if changed.HasAny(mir.Reg(machine.ReturnAddress), 2) {
				return "inline assembly clobbers it"
			}
		}
	}
	return "the allocator needed it"
}

// spareBorrower names what may overwrite the spare SGPRs from here on, or returns "".
func (fr *frame) spareBorrower() string {
	// No instruction grows to more than this with its waits and padding, for each register that it names.
	const worstBytes = 36
	if fr.f.Interface.WholeWaveVGPRs > 0 {
		return "whole-wave mode"
	}
	memory := fr.f.Interface.OutgoingBytes
	for _, o := range fr.f.Frame() {
		offset, _ := o.Offset()
		memory += offset + o.Size + o.Align
	}
	if memory+4*int64(fr.f.Set.VGPRs) > fr.f.Scratch().MaxOffset() {
		return "a large frame offset"
	}
	starts, size := make([]int, fr.f.NumBlocks()), 0
	ends := slices.Clone(starts)
	for _, b := range fr.f.Blocks() {
		starts[b.ID()] = size
		for inst := range b.Insts() {
			if fr.leavesObject(inst) {
				return "an offset outside its object"
			}
			size += worstBytes
			switch inst.Op {
			case machine.FrameAddress:
				if inst.Defs()[0].Class.Bank == mir.Scalar && sccLive(inst) {
					return "a frame address"
				}
			case machine.Spill, machine.Reload:
				size += worstBytes * int(objectOf(inst).Size/4)
			case machine.InlineAsm:
				for _, line := range machine.MeasureAsm(inst) {
					size += line.Bytes
				}
			}
		}
		ends[b.ID()] = size
	}
	for _, b := range fr.f.Blocks() {
		for _, succ := range b.Wave().Succs {
			if distance := starts[succ.ID()] - ends[b.ID()]; max(distance, -distance) > machine.BranchReach {
				return "a long branch"
			}
		}
	}
	return ""
}

// leavesObject reports whether an instruction is an access at a constant offset that lies outside its frame object.
func (fr *frame) leavesObject(inst *mir.Inst) bool {
	scratch := fr.f.Scratch()
	if !scratch.Reaches(inst) {
		return false
	}
	at := scratch.AddressOf(inst)
	o, inFrame := fr.f.Target(at.Base).(*mir.FrameObject)
	offset := at.Base.Value() + int64(at.Offset)
	return inFrame && (offset < 0 || offset > o.Size)
}

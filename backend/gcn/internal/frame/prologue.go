package frame

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// flatScratchHWReg is the first of the two hardware registers that flat_scratch is on gfx10.
const flatScratchHWReg = 20

// kernelPrologue points the scratch descriptor and flat scratch at the wave's own memory, and starts the stack.
func (fr *frame) kernelPrologue(at mir.Position) {
	w, inputs := &writer{frame: fr, at: at}, fr.f.Interface.Inputs
	offsetPair := func(to, from isa.Reg) {
		w.real(isa.SAddU32, machine.Reg(to, 1), machine.Reg(from, 1), machine.Reg(inputs.KernelReg(machine.WaveOffset), 1))
		w.real(isa.SAddcU32, machine.Reg(to+1, 1), machine.Reg(from+1, 1), mir.Imm(0, 1))
	}
	descriptor := fr.f.Scratch().Descriptor()
	fr.f.Resources.UsesScratch = fr.hasStack() || fr.f.Resources.FrameBytes > 0 || fr.touchesScratch()
	switch {
	case !fr.f.Resources.UsesScratch, descriptor.Len() == 0 && !fr.hasStack():
		return
	case descriptor.Len() == 0:
		fr.rec.Say(trace.Insert, trace.Ref{}, "the kernel starts the stack after its own frame")
	default:
		fr.rec.Say(trace.Insert, trace.Ref{}, "the kernel uses private memory, so it adds its wave's offset to the scratch descriptor")
	}
	fr.rec.Fold(func() {
		switch init := inputs.KernelReg(machine.FlatScratchInit); {
		case !inputs.Has(machine.FlatScratchInit):
		case fr.f.CPU.Generation < target.GFX10:
			offsetPair(isa.FlatScratch, init)
		default:
			offsetPair(init, init)
			w.setFlatScratch(machine.Reg(init, 1), machine.Reg(init+1, 1))
		}
		if descriptor.Len() > 0 && fr.f.BuildsDescriptor() {
			w.buildDescriptor()
		} else if descriptor.Len() > 0 {
			offsetPair(machine.ScratchRegs, machine.ScratchRegs)
		}
		if fr.hasStack() {
			w.real(isa.SMovB32, machine.Reg(stackPointer, 1), fr.scaled(fr.f.Resources.FrameBytes))
		}
	})
}

// touchesScratch reports whether some instruction accesses private memory, or names the address in its descriptor.
func (fr *frame) touchesScratch() bool {
	scratch := fr.f.Scratch()
	for inst := range fr.f.Insts() {
		if scratch.Reaches(inst) {
			return true
		}
	}
	named := fr.f.Named().Intersect(scratch.Descriptor())
	return named.Has(mir.Reg(fr.f.Interface.Descriptor))
}

// boundary writes a prologue or an epilogue, with SGPRs of its own that hold nothing there.
type boundary struct {
	writer
	savedExec mir.Operand
	// oldFramePointer is the caller's, between the frame pointer and its lane.
	oldFramePointer mir.Operand
}

func (fr *frame) newBoundary(at mir.Position, busy mir.RegSet) *boundary {
	take := func() mir.Reg {
		r := fr.f.Convention().FreePair(busy)
		busy.Add(r, 2)
		return r
	}
	b := &boundary{writer: writer{frame: fr, at: at}, savedExec: mir.Phys(take(), fr.f.Mask()), oldFramePointer: machine.Reg(take(), 1)}
	b.spare = b.oldFramePointer.Reg + 1
	return b
}

// pass saves a register or restores it, as an event.
func (b *boundary) pass(s save, way direction) {
	name := s.object.Name
	if isa.Reg(s.reg.Reg) == machine.ReturnAddress {
		name = "the return address " + name
	}
	if way == toFrame {
		b.rec.Say(trace.FrameSave, trace.Ref{}, "%s is saved in %s: %s", name, s.object.Home(), s.reason)
	} else {
		b.rec.Say(trace.FrameRestore, trace.Ref{}, "%s is restored from %s", name, s.object.Home())
	}
	if s.reg.Reg == framePointer && b.hasPointer {
		s.reg = b.oldFramePointer
	}
	b.rec.Fold(func() { b.transfer(s.reg, s.object, way) })
}

func (b *boundary) passLaneVGPRs(way direction) {
	if len(b.laneSaves) == 0 {
		return
	}
	b.real(b.f.Set.Mask.OrSaveExec, b.savedExec, b.f.AllLanes())
	for _, s := range b.laneSaves {
		b.pass(s, way)
	}
	b.real(b.f.Set.Mask.Mov, b.f.Exec(), b.savedExec)
}

func (fr *frame) prologue(at mir.Position, arriving mir.RegSet) {
	b := fr.newBoundary(at, arriving)
	sp, fp := machine.Reg(stackPointer, 1), machine.Reg(framePointer, 1)
	if fr.hasPointer {
		b.real(isa.SMovB32, b.oldFramePointer, fp)
		if fr.realigns() {
			b.real(isa.SAddI32, fp, sp, fr.scaled(fr.align-1))
			b.real(isa.SAndB32, fp, fp, fr.scaled(-fr.align))
		} else {
			b.real(isa.SMovB32, fp, sp)
		}
	}
	b.passLaneVGPRs(toFrame)
	for _, s := range slices.Concat(fr.scalars, fr.vectors) {
		b.pass(s, toFrame)
	}
	if fr.realigns() {
		b.real(isa.SMovB32, machine.Reg(basePointer, 1), sp)
	}
	if fr.hasPointer {
		b.real(isa.SAddI32, sp, sp, fr.scaled(fr.f.Resources.FrameBytes))
	}
}

// epilogue undoes the prologue before a return or a tail call, and makes that real.
func (fr *frame) epilogue(exit *mir.Inst) {
	if fr.f.StartsWave() {
		fr.endWave(exit)
		return
	}
	var leaving mir.RegSet
	machine.AddRegs(&leaving, exit.Args())
	b := fr.newBoundary(mir.Before(exit), leaving)
	b.source = exit.Source()
	sp, fp := machine.Reg(stackPointer, 1), machine.Reg(framePointer, 1)
	if fr.realigns() {
		b.real(isa.SMovB32, sp, machine.Reg(basePointer, 1))
	} else if fr.hasPointer {
		b.real(isa.SMovB32, sp, fp)
	}
	vectors := slices.Clone(fr.vectors)
	if fr.detour().Len() > 0 { // AGPRs come back before the VGPR that they pass through
		slices.Reverse(vectors)
	}
	for _, s := range slices.Concat(vectors, fr.scalars) {
		b.pass(s, fromFrame)
	}
	b.passLaneVGPRs(fromFrame)
	if fr.hasPointer {
		b.real(isa.SMovB32, fp, b.oldFramePointer)
	}
	jump := mir.Content{Op: mir.Op(isa.SSetpcB64), Args: exit.Args(), Extra: exit.Extra}
	if exit.Op == machine.Return {
		jump.Args = append([]mir.Operand{machine.Reg(machine.ReturnAddress, 2)}, exit.Args()...)
	}
	exit.Set(jump)
}

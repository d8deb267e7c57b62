// Package frame lays out a function's private memory, writes its prologue and
// epilogue, and replaces the pseudo-instructions that depended on either.
//
// The stack grows up. From its start a frame holds the stack arguments, the saved
// VGPRs, the spill slots, and then the objects, the smallest first. A kernel's frame
// is at address 0. A leaf's is at the stack pointer, which it leaves alone. Any other
// function moves the stack pointer past its frame, and finds that by the frame pointer.
//
// Saved and spilled SGPRs go to the lanes of VGPRs that nothing else uses, the
// lane VGPRs. Those lanes belong to the caller's inactive work-items too, so a lane VGPR is
// saved with EXEC full.
package frame

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/trace"
)

const (
	stackPointer = mir.Reg(machine.StackPointer)
	framePointer = mir.Reg(machine.FramePointer)
	basePointer  = mir.Reg(machine.BasePointer)
)

// frame is one function's frame as it takes shape.
type frame struct {
	f   *machine.Function
	rec *trace.Recorder

	calls bool
	// hasPointer is set if the frame pointer is in use, and align above the stack's if it must be rounded up.
	hasPointer bool
	align      int64
	// scalars, laneSaves and vectors are what a function that is no kernel saves, in that order.
	scalars, laneSaves, vectors []save
	laneVGPRs                   []mir.Reg
	// parked has the first AGPR of each spill slot that is kept in AGPRs.
	parked map[*mir.FrameObject]mir.Reg
	// wholeWave is the first VGPR that is set aside for whole-wave mode, and allLanesOn says that such code is being written.
	wholeWave  mir.Reg
	allLanesOn bool
	// guards are saved around inline assembly.
	guards []save
}

// save is a register that the prologue puts away, and why.
type save struct {
	reg    mir.Operand
	object *mir.FrameObject
	reason string
}

// Run finishes the frame of a function that has left SSA form.
func Run(f *machine.Function) error {
	fr := &frame{f: f, rec: f.Recorder(), calls: f.Calls(), align: machine.StackAlign}
	for _, o := range f.Frame() {
		if o.Kind == mir.LocalObject {
			fr.align = max(fr.align, o.Align)
		}
	}
	fr.hasPointer = !f.StartsWave() && (fr.calls || f.Interface.DynamicStack || fr.realigns())
	entry := f.Blocks()[0].First()
	for entry.Op != mir.Entry {
		entry = entry.Next()
	}
	var arriving mir.RegSet
	machine.AddRegs(&arriving, entry.Defs())
	if destroyed := fr.destroyedByCalls(); fr.realigns() && destroyed.Has(basePointer) {
		return code.Refuse(nil, "a call that does not preserve s34, from a frame that is aligned to more than %d bytes", machine.StackAlign)
	}
	if !f.StartsWave() {
		fr.chooseSaves()
	}
	if err := fr.chooseGuards(); err != nil {
		return err
	}
	if err := fr.placeLanes(); err != nil {
		return err
	}
	fr.park()
	if err := fr.placeWholeWave(); err != nil {
		return err
	}
	if err := fr.placeMemory(); err != nil {
		return err
	}
	var exits []*mir.Inst
	for inst := range f.Insts() {
		if inst.Op == machine.Return || inst.Op == machine.TailCall {
			exits = append(exits, inst)
		} else {
			fr.lower(inst)
		}
	}
	start := mir.AtStart(f.Blocks()[0])
	if f.StartsWave() {
		fr.kernelPrologue(start)
		fr.startLanes(start)
		fr.startWholeQuads(start)
	} else {
		fr.prologue(start, arriving)
	}
	entry.Erase()
	for _, exit := range exits {
		fr.epilogue(exit)
	}
	return nil
}

func (fr *frame) realigns() bool { return fr.align > machine.StackAlign && !fr.f.StartsWave() }

// hasStack reports whether the stack pointer is in use.
func (fr *frame) hasStack() bool {
	return !fr.f.StartsWave() || fr.calls || fr.f.Interface.DynamicStack
}

// placeLanes picks the lane VGPRs, and gives each saved or spilled SGPR its lane.
func (fr *frame) placeLanes() error {
	f := fr.f
	var objects []*mir.FrameObject
	for _, s := range slices.Concat(fr.scalars, fr.guards) {
		objects = append(objects, s.object)
	}
	for _, o := range f.Frame() {
		if o.InLanes {
			objects = append(objects, o)
		}
	}
	if len(objects) == 0 {
		return nil
	}
	var bytes int64
	for _, o := range objects {
		bytes += o.Size
	}
	for r := range machine.Files[mir.Vector].Minus(f.Named()).Minus(fr.destroyed()).Minus(fr.detour()).All() {
		if len(fr.laneVGPRs)*f.CPU.WaveSize < int(bytes/4) {
			fr.laneVGPRs = append(fr.laneVGPRs, r)
		}
	}
	if len(fr.laneVGPRs)*f.CPU.WaveSize < int(bytes/4) {
		return code.Refuse(nil, "a function that leaves no VGPR free to hold %d saved and spilled SGPRs", bytes/4)
	}
	for _, r := range fr.laneVGPRs {
		if !f.StartsWave() {
			fr.laneSaves = append(fr.laneSaves, newSave(machine.Reg(r, 1), "it holds SGPRs, so it is saved in all lanes"))
			f.Resources.Restored.Add(r, 1)
		}
	}
	var offset int64
	for _, o := range objects {
		vgpr, lane := fr.lane(offset)
		home := fmt.Sprintf("%v lane %d", isa.Reg(vgpr.Reg), lane.Value())
		if o.Size > 4 {
			home = fmt.Sprintf("%v lanes %d-%d", isa.Reg(vgpr.Reg), lane.Value(), lane.Value()+o.Size/4-1)
		}
		fr.place(o, offset, home)
		offset += o.Size
	}
	return nil
}

// detour returns the spare VGPR, if AGPRs may have to pass through it on their way to the frame.
func (fr *frame) detour() (set mir.RegSet) {
	if r := fr.f.Resources.SpareVGPR; r != 0 && !fr.f.CPU.SharesVectorFile() {
		set.Add(r, 1)
	}
	return set
}

// destroyed returns what the calls that come back, and inline assembly, clobber.
func (fr *frame) destroyed() (set mir.RegSet) {
	for inst := range fr.f.Insts() {
		if inst.Op == machine.Call || inst.Op == machine.InlineAsm {
			set = set.Union(fr.f.Clobbers(inst))
		}
	}
	return set
}

func (fr *frame) destroyedByCalls() (set mir.RegSet) {
	for inst := range fr.f.Insts() {
		if inst.Op == machine.Call {
			set = set.Union(fr.f.Clobbers(inst))
		}
	}
	return set
}

// lane returns the lane VGPR and the lane at an offset among the lanes.
func (fr *frame) lane(offset int64) (vgpr, lane mir.Operand) {
	n := int(offset / 4)
	return machine.Reg(fr.laneVGPRs[n/fr.f.CPU.WaveSize], 1), mir.Imm(int64(n%fr.f.CPU.WaveSize), 1)
}

func (fr *frame) place(o *mir.FrameObject, offset int64, home string) {
	fr.rec.Say(trace.FrameObject, trace.Ref{}, "the %v %s, %d bytes, goes to %s", o.Kind, o.Name, o.Size, home)
	if o.Kind == mir.SavedRegister {
		fr.f.AddObject(o)
	}
	fr.f.Place(o, offset)
	fr.f.SetHome(o, home)
}

// placeMemory gives each object in memory its offset.
func (fr *frame) placeMemory() error {
	var objects []*mir.FrameObject
	var end int64
	place := func(o *mir.FrameObject, offset int64) {
		home := fmt.Sprint("address ", offset)
		if base := fr.base(o); base.HasReg() {
			home = fmt.Sprintf("%v+%d", isa.Reg(base.Reg), offset)
		}
		fr.place(o, offset, home)
		end = max(end, offset+o.Size)
	}
	for _, s := range slices.Concat(fr.laneSaves, fr.vectors) {
		objects = append(objects, s.object)
	}
	for _, o := range fr.f.Frame() {
		if offset, _ := o.Offset(); o.Kind == mir.IncomingArgument {
			place(o, offset)
		} else if !o.InLanes && fr.parked[o] == 0 {
			objects = append(objects, o)
		}
	}
	slices.SortStableFunc(objects, func(a, b *mir.FrameObject) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Size, b.Size))
	})
	for _, o := range objects {
		place(o, ir.AlignUp(end, max(o.Align, 1)))
		if end > fr.f.Set.MaxScratchBytes() || o.Size > fr.f.Set.MaxScratchBytes() {
			return code.Refuse(nil, "a frame of more than %d bytes, the most that a work-item can have", fr.f.Set.MaxScratchBytes())
		}
	}
	switch {
	case fr.realigns():
		end = ir.AlignUp(end, machine.StackAlign) + fr.align
	case fr.calls || fr.f.Interface.DynamicStack:
		end = ir.AlignUp(end, machine.StackAlign)
	}
	fr.f.Resources.FrameBytes = ir.AlignUp(end, 4)
	return nil
}

// base returns what an object's offset counts from, as the base of an access.
func (fr *frame) base(o *mir.FrameObject) mir.Operand {
	switch {
	case fr.f.StartsWave():
		return fr.f.Scratch().NoBase
	case fr.realigns() && o.Kind == mir.IncomingArgument:
		return machine.Reg(basePointer, 1)
	case fr.hasPointer:
		return machine.Reg(framePointer, 1)
	}
	return machine.Reg(stackPointer, 1)
}

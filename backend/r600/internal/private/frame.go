// Package private puts private memory into registers, which is all the room that R600 has for it.
//
// [Lay] gives each object its place in a frame. The frame is as wide as one, two or
// four channels, and runs down the register file. [Lower] then removes every load
// and store. An object that a dynamic index may reach stays in its channels for
// good, so direct and relative accesses always see each other. The dwords of any
// other object become ordinary values, with phis where stores meet.
package private

import (
	"fmt"

	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

const (
	dwordBytes = 4
	// firstRegister is where the frame starts, after the registers that bring the IDs.
	firstRegister = isa.GroupIDRegister + 1
	// spareRegisters are kept out of the frame, for all other values.
	spareRegisters = 8
	frameRegisters = machine.Registers - firstRegister - spareRegisters
)

// Frame is the layout of a kernel's private memory. An address counts bytes from T0.X.
type Frame struct {
	f *machine.Function
	// width is how many channels of each register the frame takes.
	width   int64
	indexed map[*mir.FrameObject]bool
	placed  []placement // in the order of their offsets
}

type placement struct {
	object *mir.FrameObject
	offset int64
	event  trace.Seq
}

// Lay gives each frame object its offset, those with a dynamic index first.
func Lay(f *machine.Function) (*Frame, error) {
	frame := &Frame{f: f, indexed: indexedObjects(f)}
	var indexed, others []int
	for n, object := range f.Frame() {
		if frame.indexed[object] {
			indexed = append(indexed, n)
		} else {
			others = append(others, n)
		}
	}
	for frame.width = 1; ; frame.width *= 2 {
		size := frame.arrange(indexed, func(int, int64) {})
		limit := frameRegisters * frame.width * dwordBytes
		if size <= limit {
			break
		}
		if frame.width == isa.Channels {
			return nil, code.Refuse(nil, "a frame of %d bytes on R600, where the register file has room for %d", size, limit)
		}
	}
	frame.arrange(append(indexed, others...), frame.place)
	return frame, nil
}

// indexedObjects finds the objects that a dynamic index may reach: those whose address
// is used for anything but an access at a constant offset.
func indexedObjects(f *machine.Function) map[*mir.FrameObject]bool {
	indexed := map[*mir.FrameObject]bool{}
	for inst := range f.Insts() {
		for k, arg := range inst.Args() {
			if object, ok := f.Target(arg).(*mir.FrameObject); ok && (k > 0 || !isDirect(inst)) {
				indexed[object] = true
			}
		}
	}
	return indexed
}

func isAccess(inst *mir.Inst) bool {
	return inst.Op == machine.PrivateLoad || inst.Op == machine.PrivateStore
}

func isDirect(inst *mir.Inst) bool { return isAccess(inst) && inst.Args()[1].Kind == mir.Const }

// arrange puts some objects, given by number, one after another, and returns how many bytes they take.
func (fr *Frame) arrange(objects []int, place func(n int, offset int64)) int64 {
	start := firstRegister * fr.width * dwordBytes
	offset := start
	for _, n := range objects {
		offset = ir.AlignUp(offset, max(fr.f.Frame()[n].Align, dwordBytes))
		place(n, offset)
		offset += fr.room(n)
	}
	return offset - start
}

// room returns how many bytes the frame sets aside for an object.
func (fr *Frame) room(n int) int64 {
	if fr.f.Options.Bugs.Has(target.R600FrameOffset) {
		t, elements := fr.f.Allocas[n].ElemType, 1
		if t.Kind == ir.ArrayKind {
			t, elements = t.Elem, t.Len
		}
		return int64(elements*t.Lanes()) * dwordBytes
	}
	return ir.AlignUp(max(fr.f.Frame()[n].Size, 1), dwordBytes)
}

func (fr *Frame) place(n int, offset int64) {
	object := fr.f.Frame()[n]
	last := offset + max(object.Size, 1) - 1
	home, why := fmt.Sprintf("bytes %d-%d", offset, last), "every address is constant, so its dwords become values"
	if fr.indexed[object] {
		home += fmt.Sprintf(", %v-%v", fr.channel(offset), fr.channel(last))
		why = fmt.Sprintf("a dynamic index may reach it, so it keeps its registers (stack width %d)", fr.width)
		for row := fr.channel(offset).Index(); row <= fr.channel(last).Index(); row++ {
			fr.f.Indexed.Add(mir.Reg(isa.T(row, 0)), int(fr.width))
		}
	}
	fr.f.Recorder().Say(trace.FrameObject, fr.f.Allocas[n].Ref(), "%s has %d bytes, aligned to %d, and is given %d from offset %d: %s",
		object.Name, object.Size, object.Align, fr.room(n), offset, why)
	fr.placed = append(fr.placed, placement{object, offset, fr.f.Recorder().Latest()})
	fr.f.Place(object, offset)
	fr.f.SetHome(object, home)
}

// channel returns the channel that holds an address. Only a wrong layout reaches past the last register.
func (fr *Frame) channel(address int64) isa.Reg {
	dword := address / dwordBytes
	return isa.T(int(min(dword/fr.width, machine.Registers-1)), int(dword%fr.width))
}

// addressOf returns the number that an operand into the frame stands for.
func addressOf(f *machine.Function, o mir.Operand) int64 {
	if object, ok := f.Target(o).(*mir.FrameObject); ok {
		offset, _ := object.Offset()
		return offset + o.Value()
	}
	return o.Value()
}

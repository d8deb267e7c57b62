package frame

import (
	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/trace"
)

// writer adds instructions at one place.
type writer struct {
	*frame
	at     mir.Position
	source *ir.Inst
	// spare is a pair of SGPRs that may be overwritten here.
	spare mir.Reg
	// keepSCC reports whether SCC holds something here. It is nil where it never does.
	keepSCC func() bool
}

func (w *writer) add(content mir.Content) { mir.Insert(w.at, w.source, content) }

func (w *writer) real(op isa.Op, def mir.Operand, args ...mir.Operand) {
	w.add(machine.Real(op, def, args...))
}

// sccReach bounds the search for a reader of SCC; beyond it, there is taken to be one.
const sccReach = 256

// sccLive reports whether a later instruction may read the SCC that an instruction finds.
func sccLive(inst *mir.Inst) bool {
	for range sccReach {
		inst = inst.Next()
		if inst == nil {
			return false
		}
		switch info := machine.Info(inst); {
		case machine.ReadsSCC(inst):
			return true
		case inst.Op == machine.Call || inst.Op == machine.SymbolAddress || info.Writes&isa.WithSCC != 0:
			return false
		}
	}
	return true
}

// sparingSCC writes code that clobbers SCC, and puts that back if it is live.
func (w *writer) sparingSCC(write func()) {
	if w.keepSCC == nil || !w.keepSCC() {
		write()
		return
	}
	saved := machine.Reg(w.spare+1, 1)
	w.real(isa.SCselectB32, saved, mir.Imm(1, 1), mir.Imm(0, 1))
	write()
	w.add(machine.Effect(isa.SCmpLgU32, saved, mir.Imm(0, 1)))
}

// scaled returns a number of one work-item's bytes in the units of the stack pointer.
func (fr *frame) scaled(bytes int64) mir.Operand {
	return mir.Imm(int64(int32(bytes<<fr.f.Scratch().BaseShift())), 1)
}

// reach returns the base and the immediate of an access for a place beyond a base.
func (w *writer) reach(base mir.Operand, offset int64) (mir.Operand, int32) {
	low := offset & w.f.Scratch().MaxOffset()
	if low == offset {
		return base, int32(low)
	}
	sum := machine.Reg(w.spare, 1)
	if base.HasReg() {
		w.sparingSCC(func() { w.real(isa.SAddI32, sum, base, w.scaled(offset-low)) })
	} else {
		w.real(isa.SMovB32, sum, w.scaled(offset-low))
	}
	return sum, int32(low)
}

// direction says which way a register goes.
type direction bool

const (
	toFrame   direction = true
	fromFrame direction = false
)

// transfer stores registers in a frame object, or loads them from it.
func (w *writer) transfer(reg mir.Operand, o *mir.FrameObject, way direction) {
	if first := w.parked[o]; first != 0 {
		w.transferParked(reg, first, way)
		return
	}
	start, _ := o.Offset()
	size, step := int(reg.Class.Size), 1
	if !o.InLanes && regfile.Aligned(w.f.Set, reg.Reg, reg.Class) && !w.needsDetour(reg) {
		step = w.f.Scratch().WidestDwords
	}
	for i := 0; i < size; i += step {
		part, offset := reg, start+4*int64(i)
		if size > step {
			part = machine.Reg(reg.Reg+mir.Reg(i), min(step, size-i))
		}
		switch {
		case o.InLanes && way == toFrame:
			vgpr, lane := w.lane(offset)
			w.real(isa.VWritelaneB32, vgpr, part, lane, vgpr)
		case o.InLanes:
			vgpr, lane := w.lane(offset)
			w.real(isa.VReadlaneB32, part, vgpr, lane)
		case !w.needsDetour(reg):
			w.access(part, w.base(o), offset, way)
		case way == toFrame:
			w.real(isa.VAccvgprReadB32, w.spareVGPR(), part)
			w.access(w.spareVGPR(), w.base(o), offset, way)
		default:
			w.access(w.spareVGPR(), w.base(o), offset, way)
			w.real(isa.VAccvgprWriteB32, part, w.spareVGPR())
		}
	}
}

// needsDetour reports whether registers reach memory only through the spare VGPR.
func (fr *frame) needsDetour(reg mir.Operand) bool {
	return reg.Class.Bank == mir.Accumulator && !fr.f.CPU.SharesVectorFile()
}

func (fr *frame) spareVGPR() mir.Operand { return machine.Reg(fr.f.Resources.SpareVGPR, 1) }

// access stores vector registers in private memory, or loads them, in one instruction.
func (w *writer) access(reg, base mir.Operand, offset int64, way direction) {
	scratch, width := w.f.Scratch(), machine.Dword+machine.Width(reg.Class.Size-1)
	var at machine.ScratchAddress
	at.Base, at.Offset = w.reach(base, offset)
	var mods isa.Mods
	var content mir.Content
	if way == toFrame {
		content = machine.Effect(scratch.Store[width], scratch.Args(at, &mods, reg)...)
		content.Memory = mir.Memory{Kind: mir.Store, Space: ir.PrivateSpace}
	} else {
		content = machine.Real(scratch.Load[width], reg, scratch.Args(at, &mods)...)
		content.Memory = mir.Memory{Kind: mir.Load, Space: ir.PrivateSpace}
	}
	w.add(fit.With(w.f.Set, content, isa.E32, mods))
}

// objectOf returns the frame object that a spill, a reload or a frame address points into.
func objectOf(inst *mir.Inst) *mir.FrameObject {
	return inst.Unit().Target(inst.Args()[len(inst.Args())-1]).(*mir.FrameObject)
}

// lower replaces an instruction that is not real yet, or that points into the frame.
func (fr *frame) lower(inst *mir.Inst) {
	switch inst.Op {
	case machine.Spill:
		fr.replace(inst, func(w *writer) {
			if inst.Args()[0].IsTemp() {
				w.transfer(inst.Args()[0], objectOf(inst), toFrame)
			}
		})
	case machine.Reload:
		fr.replace(inst, func(w *writer) { w.transfer(inst.Defs()[0], objectOf(inst), fromFrame) })
	case machine.FrameAddress:
		fr.replace(inst, func(w *writer) { w.frameAddress(inst.Defs()[0], objectOf(inst), inst.Args()[0].Value()) })
	case machine.SymbolAddress:
		fr.replace(inst, func(w *writer) { w.symbolAddress(inst.Defs()[0], inst.Args()[0]) })
	case machine.WholeWave:
		fr.replace(inst, func(w *writer) { w.unwrap(inst) })
	case machine.InlineAsm:
		fr.guard(inst)
	case machine.Call:
		inst.Set(mir.Content{Op: mir.Op(isa.SSwappcB64), Args: inst.Args(), Extra: inst.Extra,
			Defs: append([]mir.Operand{machine.Reg(machine.ReturnAddress, 2)}, inst.Defs()...)})
	default:
		if fr.f.Scratch().Reaches(inst) {
			fr.resolve(inst)
		} else if fr.f.MayShiftWrongly(new(inst.Content())) {
			fr.moveAmount(inst)
		}
	}
}

// moveAmount has a shift read its amount from the low half of its result, if that amount may be in the wave's last VGPR.
func (fr *frame) moveAmount(shift *mir.Inst) {
	amount := shift.Args()[0]
	if int(isa.Reg(amount.Reg)-isa.V0+1)%fr.f.CPU.VGPRGranule != 0 {
		return
	}
	fr.rec.Say(trace.Replace, shift.Ref(), "%v gets a shift wrong whose amount is in the last VGPR, so the amount moves", fr.f.CPU)
	fr.rec.Fold(func() {
		content := shift.Clone()
		content.Args[0] = machine.Reg(shift.Defs()[0].Reg, 1)
		fr.writerAt(shift).real(isa.VMovB32, content.Args[0], amount)
		shift.Set(content)
	})
}

func (fr *frame) writerAt(inst *mir.Inst) *writer {
	return &writer{fr, mir.Before(inst), inst.Source(), fr.f.Resources.Spare, func() bool { return sccLive(inst) }}
}

func (fr *frame) replace(inst *mir.Inst, write func(*writer)) {
	fr.rec.Say(trace.Replace, inst.Ref(), "turns %v into real instructions", inst)
	fr.rec.Fold(func() {
		write(fr.writerAt(inst))
		inst.Erase()
	})
}

// resolve gives a private access a base in a register, and an immediate that fits.
func (fr *frame) resolve(inst *mir.Inst) {
	scratch := fr.f.Scratch()
	at := scratch.AddressOf(inst)
	base, offset := at.Base, int64(at.Offset)
	if o, ok := fr.f.Target(base).(*mir.FrameObject); ok {
		start, _ := o.Offset()
		offset += start + base.Value()
		base = fr.base(o)
	} else if offset <= scratch.MaxOffset() {
		return
	}
	base, immediate := fr.writerAt(inst).reach(base, offset)
	inst.Set(scratch.Rebased(inst, base, immediate))
}

func (w *writer) frameAddress(result mir.Operand, o *mir.FrameObject, within int64) {
	start, _ := o.Offset()
	base, offset := w.base(o), mir.Imm(start+within, 1)
	shift := mir.Imm(w.f.Scratch().BaseShift(), 1)
	switch vector := result.Class.Bank == mir.Vector; {
	case !base.HasReg() && vector:
		w.real(isa.VMovB32, result, offset)
	case !base.HasReg():
		w.real(isa.SMovB32, result, offset)
	case vector:
		w.real(isa.VLshrrevB32, result, shift, base)
		if offset.Value() != 0 {
			w.real(isa.VAddU32, result, offset, result)
		}
	case shift.Value() == 0 && offset.Value() == 0:
		w.real(isa.SMovB32, result, base)
	case shift.Value() == 0:
		w.sparingSCC(func() { w.real(isa.SAddI32, result, base, offset) })
	default:
		w.sparingSCC(func() {
			w.real(isa.SLshrB32, result, base, shift)
			if offset.Value() != 0 {
				w.real(isa.SAddI32, result, result, offset)
			}
		})
	}
}

// symbolAddress adds a symbol's distance to the program counter. A relocation counts from its
// own literal; emission adds how far that lies past the address that s_getpc_b64 gives.
func (w *writer) symbolAddress(result, address mir.Operand) {
	symbol := w.f.Target(address).(*mir.Symbol)
	half := func(suffix string) mir.Operand {
		return w.f.AddressOf(&mir.Symbol{Name: symbol.Name, Relocation: symbol.Relocation + suffix}, address.Value())
	}
	low, high := machine.Reg(result.Reg, 1), machine.Reg(result.Reg+1, 1)
	w.real(isa.SGetpcB64, result)
	if w.f.Suffers(machine.UnsignedPC) {
		w.real(isa.SSextI32I16, high, high)
	}
	w.real(isa.SAddU32, low, low, half("@lo"))
	w.real(isa.SAddcU32, high, high, half("@hi"))
}

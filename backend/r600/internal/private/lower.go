package private

import (
	"math/bits"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
)

// Lower replaces every load and store of private memory, and every address in the frame.
// With verify, it also checks that each load has got the right value.
func Lower(fr *Frame, verify bool) error {
	promoted := newPromoter(fr.f)
	for inst := range fr.f.Insts() {
		if isAccess(inst) {
			fr.lowerAccess(inst, promoted)
		}
	}
	promoted.run()
	for inst := range fr.f.Insts() {
		for k, arg := range inst.Args() {
			if _, ok := fr.f.Target(arg).(*mir.FrameObject); ok {
				fr.f.Step("address", inst.Ref(), func() {
					content := inst.Clone()
					content.Args[k] = machine.Imm(uint32(addressOf(fr.f, arg)))
					inst.Set(content)
				}, "%v is at address %d", fr.f.Target(arg), addressOf(fr.f, arg)-arg.Value())
			}
		}
	}
	if verify {
		return promoted.verify()
	}
	return nil
}

func (fr *Frame) lowerAccess(inst *mir.Inst, promoted *promoter) {
	base := inst.Args()[0]
	object, _ := fr.f.Target(base).(*mir.FrameObject)
	inside := object != nil && 0 <= base.Value() && base.Value() < object.Size
	switch {
	case !isDirect(inst):
		fr.f.Step("dynamic-index", inst.Ref(), func() { fr.lowerIndexed(inst, inside) },
			"the index is known only at run time, so MOVA_INT puts it into AR.x for a relative move")
	case !inside:
		fr.f.Step("out-of-bounds", inst.Ref(), func() { replaceAccess(inst, machine.Undefined) },
			"offset %d is outside %v, so the access is undefined", base.Value(), object)
	case fr.indexed[object]:
		r := fr.channel(addressOf(fr.f, base))
		fr.f.Step("constant-index", inst.Ref(), func() { replaceAccess(inst, machine.InRegister(r)) },
			"offset %d of %v is always in %v, so a copy will do", base.Value(), object, r)
	default:
		promoted.add(inst)
	}
}

// replaceAccess makes a load a copy from a place, and a store a copy to it.
func replaceAccess(inst *mir.Inst, place mir.Operand) {
	switch {
	case inst.Op == machine.PrivateLoad:
		inst.Set(machine.Copy(inst.Defs()[0], place))
	case place.Kind == mir.Undef:
		inst.Erase()
	default:
		inst.Set(machine.Copy(place, inst.Args()[2]))
	}
}

// lowerIndexed reaches a dword through AR.x, which picks only the register. In a
// wider frame it reads that register's channels, and the index chooses among them.
func (fr *Frame) lowerIndexed(inst *mir.Inst, inside bool) {
	at, base, index := mir.Before(inst), addressOf(fr.f, inst.Args()[0]), inst.Args()[1]
	compute := func(op isa.Op, args ...mir.Operand) mir.Operand { return fr.f.Compute(at, inst.Source(), op, args...) }
	if !inside || fr.width > 1 {
		base, index = 0, compute(isa.AddInt, index, machine.Imm(uint32(base/dwordBytes)))
	}
	if fr.width == 1 {
		content := inst.Clone()
		content.Op = machine.IndexedLoad
		if inst.Op == machine.PrivateStore {
			content.Op = machine.IndexedStore
		}
		content.Args[0], content.Args[1] = machine.InRegister(fr.channel(base)), index
		inst.Set(content)
		return
	}
	row := compute(isa.Lshr, index, machine.Imm(uint32(bits.TrailingZeros64(uint64(fr.width)))))
	wanted := compute(isa.AndInt, index, machine.Imm(uint32(fr.width-1)))
	var found mir.Operand
	for channel := range int(fr.width) {
		column, old := machine.InRegister(isa.T(0, channel)), fr.f.NewTemp(machine.Word, nil)
		mir.Insert(at, inst.Source(), mir.Content{Op: machine.IndexedLoad, Defs: []mir.Operand{old}, Args: []mir.Operand{column, row}})
		elsewhere := compute(isa.XorInt, wanted, machine.Imm(uint32(channel)))
		switch {
		case inst.Op == machine.PrivateStore:
			value := compute(isa.CndeInt, elsewhere, inst.Args()[2], old)
			mir.Insert(at, inst.Source(), mir.Content{Op: machine.IndexedStore, Args: []mir.Operand{column, row, value}})
		case channel == 0:
			found = old
		default:
			found = compute(isa.CndeInt, elsewhere, old, found)
		}
	}
	replaceAccess(inst, found)
}

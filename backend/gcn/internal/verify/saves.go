package verify

import (
	"fmt"
	"maps"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// location is a register, one lane of a VGPR, or a dword at an offset from a base register.
type location struct {
	kind  locationKind
	reg   mir.Reg
	index int64
}

type locationKind uint8

const (
	inRegister locationKind = iota
	inLane
	inMemory
)

// origins tells, for the locations that hold one, whose value on entry to the function that is.
type origins map[location]mir.Reg

// Saves proves that a function with its frame gives the return address and every
// callee-saved register back as it found them. It follows their values through
// moves, lanes and the stack, knowing nothing of what the frame stage meant to do.
func Saves(f *machine.Function) error {
	if f.StartsWave() {
		return nil
	}
	// The values of the others cannot be lost, and following them all would be slow.
	watched := f.Written().Intersect(f.Convention().CalleeSaved)
	start := origins{}
	for r := range watched.All() {
		start[location{reg: r}] = r
	}
	entries := map[*mir.Block]origins{f.Blocks()[0]: start}
	for again := true; again; {
		again = false
		for _, b := range f.Blocks() {
			now := maps.Clone(entries[b])
			if now == nil {
				continue
			}
			for inst := range b.Insts() {
				if machine.Opcode(inst) == isa.SSetpcB64 {
					if err := now.checkRestored(watched); err != nil {
						return fmt.Errorf("%v leaves by %v, but %w", f.IR.Global(), inst, err)
					}
				}
				now.execute(f, inst)
			}
			for _, succ := range b.Wave().Succs {
				known := entries[succ]
				if known == nil {
					entries[succ] = maps.Clone(now)
					continue
				}
				before := len(known)
				maps.DeleteFunc(known, func(p location, r mir.Reg) bool { return !now.holds(p, r) })
				again = again || len(known) < before
			}
		}
	}
	return nil
}

func (o origins) holds(p location, r mir.Reg) bool {
	origin, ok := o[p]
	return ok && origin == r
}

func (o origins) checkRestored(watched mir.RegSet) error {
	for r := range watched.All() {
		switch {
		case o.holds(location{reg: r}, r):
		case machine.ReturnAddressRegs.Has(r):
			return fmt.Errorf("the return address in %s has been overwritten and not restored", machine.ReturnAddress.Range(2))
		default:
			return fmt.Errorf("the callee-saved %v has been overwritten and not restored", isa.Reg(r))
		}
	}
	return nil
}

// transferOf returns the two locations of an instruction that moves one dword unchanged.
func transferOf(f *machine.Function, inst *mir.Inst) (to, from location, ok bool) {
	if scratch := f.Scratch(); scratch.Reaches(inst) {
		return stackTransfer(scratch, inst)
	}
	switch op, args := machine.Opcode(inst), inst.Args(); {
	case op == isa.SMovB32 && args[0].HasReg():
		return location{reg: inst.Defs()[0].Reg}, location{reg: args[0].Reg}, true
	case op == isa.VWritelaneB32 && args[0].HasReg() && args[1].Kind == mir.Const && !inst.Defs()[0].IsTemp():
		return location{inLane, inst.Defs()[0].Reg, args[1].Value()}, location{reg: args[0].Reg}, true
	case op == isa.VReadlaneB32 && args[1].Kind == mir.Const:
		return location{reg: inst.Defs()[0].Reg}, location{inLane, args[0].Reg, args[1].Value()}, true
	}
	return location{}, location{}, false
}

func stackTransfer(scratch machine.Scratch, access *mir.Inst) (to, from location, ok bool) {
	at := scratch.AddressOf(access)
	slot := location{inMemory, at.Base.Reg, int64(at.Offset)}
	isFixed := at.Index.Kind == mir.Undef && at.Base.HasReg()
	switch machine.Opcode(access) {
	case scratch.Load[machine.Dword]:
		to, from, ok = location{reg: access.Defs()[0].Reg}, slot, isFixed
	case scratch.Store[machine.Dword]:
		data := access.Args()[scratch.DataIndex()]
		to, from, ok = slot, location{reg: data.Reg}, isFixed && !data.IsTemp()
	}
	return to, from, ok
}

func (o origins) execute(f *machine.Function, inst *mir.Inst) {
	to, from, moves := transferOf(f, inst)
	origin, known := o[from]
	changed := f.Clobbers(inst)
	// Nothing could save the stack pointer from inline assembly: it must leave that as it is, whatever it claims.
	changed.Remove(mir.Reg(machine.StackPointer), 1)
	machine.AddRegs(&changed, inst.Defs())
	if machine.Opcode(inst) == isa.VSwapB32 {
		machine.AddRegs(&changed, inst.Args())
	}
	for r := range changed.All() {
		delete(o, location{reg: r})
	}
	if moves && to.kind == inLane {
		delete(o, to)
	} else if changed.End() > mir.Reg(isa.V0) {
		maps.DeleteFunc(o, func(p location, _ mir.Reg) bool { return p.kind == inLane && changed.Has(p.reg) })
	}
	if moves && known {
		o[to] = origin
	}
}

package spill

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// slots writes the spill code of one bank. Temps of one size share a slot if their
// lives, taken as intervals in the order of the code, do not overlap.
type slots struct {
	f      *machine.Function
	rec    *trace.Recorder
	bank   mir.Bank
	temps  []tenant
	bySize map[uint8][]slot // ordered by busyUntil
	dwords int
}

// tenant is what the spill code needs to know of a temp.
type tenant struct {
	def         *mir.Inst
	first, last int32
	slot        *mir.FrameObject
}

type slot struct {
	object    *mir.FrameObject
	busyUntil int32
}

func newSlots(f *machine.Function, bank mir.Bank, live *mir.Liveness) *slots {
	s := &slots{f: f, rec: f.Recorder(), bank: bank, bySize: map[uint8][]slot{},
		temps: slices.Repeat([]tenant{{first: math.MaxInt32}}, f.NumTemps())}
	cover := func(t mir.Temp, at int32) {
		s.temps[t].first, s.temps[t].last = min(s.temps[t].first, at), max(s.temps[t].last, at)
	}
	starts, ends := make([]int32, f.NumBlocks()), make([]int32, f.NumBlocks())
	var at int32
	for _, b := range f.Blocks() {
		starts[b.ID()] = at
		for inst := range b.Insts() {
			if inst.Op != mir.Phi {
				at++
				for _, arg := range inst.Args() {
					cover(arg.Temp(), at)
				}
			}
			for _, def := range inst.Defs() {
				cover(def.Temp(), at)
				s.temps[def.Temp()].def = inst
			}
		}
		for _, succ := range b.Edges(mir.GraphOf(bank)).Succs {
			for _, phi := range succ.Phis(bank) {
				cover(phi.Defs()[0].Temp(), at)
			}
		}
		ends[b.ID()] = at
		at++
	}
	for _, blocks := range f.AlikeBlocks() {
		// A temp that is live from one block on into the next neither starts nor ends there.
		var before mir.LiveSet
		for n, b := range blocks {
			for t := range live.In(b).Without(before) {
				cover(t, starts[b.ID()])
			}
			var after mir.LiveSet
			before = live.Out(b)
			if n+1 < len(blocks) {
				after = live.In(blocks[n+1])
			}
			for t := range before.Without(after) {
				cover(t, ends[b.ID()])
			}
		}
	}
	return s
}

func (s *slots) isConstant(t mir.Temp) bool { return machine.MakesConstant(s.temps[t].def) }

// assign gives a temp its slot, as part of the latest event.
func (s *slots) assign(t mir.Temp) {
	size, tenant := s.f.Operand(t).Class.Size, &s.temps[t]
	list := s.bySize[size]
	if len(list) > 0 && list[0].busyUntil < tenant.first {
		tenant.slot, list = list[0].object, list[1:]
	} else {
		tenant.slot = &mir.FrameObject{Kind: mir.SpillSlot, Name: fmt.Sprint("spill.", len(s.f.Frame())),
			Size: 4 * int64(size), Align: 4, InLanes: s.bank == mir.Scalar}
		s.f.AddObject(tenant.slot)
		s.dwords += int(size)
	}
	at, _ := slices.BinarySearchFunc(list, tenant.last, func(s slot, last int32) int { return cmp.Compare(s.busyUntil, last) })
	s.bySize[size] = slices.Insert(list, at, slot{tenant.slot, tenant.last})
}

func (s *slots) address(t mir.Temp) mir.Operand { return s.f.AddressOf(s.temps[t].slot, 0) }

// store records that a temp leaves its register at an instruction, and sees to it that it can be reloaded.
func (s *slots) store(t mir.Temp, at *mir.Inst, reason fmt.Stringer) {
	switch def := s.temps[t].def; {
	case s.isConstant(t):
		s.rec.Say(trace.Spill, at.Ref(), "%v is dropped, being a constant: %v", t, reason)
	case s.temps[t].slot != nil:
		s.rec.Say(trace.Spill, at.Ref(), "%v is spilled again, with no new store: %v", t, reason)
	default:
		s.rec.Say(trace.Spill, at.Ref(), "%v is spilled: %v", t, reason)
		s.assign(t)
		after := mir.After(def)
		if def.Op == mir.Phi {
			after = mir.AfterPhis(def.Block())
		}
		s.insertStore(after, def, mir.Content{Op: machine.Spill, Args: []mir.Operand{s.f.Operand(t), s.address(t)}})
	}
}

func (s *slots) insertStore(at mir.Position, serves *mir.Inst, content mir.Content) {
	if value := content.Args[0]; value.IsTemp() {
		s.f.Resources.Spilled = s.f.Resources.Spilled.With(s.bank, int(value.Class.Size))
	}
	s.rec.Fold(func() { mir.Insert(at, serves.Source(), content) })
}

// keepPhi decides that the result of a phi starts its life in a slot.
func (s *slots) keepPhi(t mir.Temp, reason fmt.Stringer) {
	s.rec.Say(trace.Spill, s.temps[t].def.Ref(), "%v is spilled from its start, so each predecessor stores it: %v", t, reason)
	s.assign(t)
}

// storeIncoming writes an argument of a spilled phi to its slot, before an instruction.
func (s *slots) storeIncoming(phi *mir.Inst, arg mir.Operand, before *mir.Inst) {
	result := phi.Defs()[0]
	s.rec.Say(trace.Spill, phi.Ref(), "%v is spilled: %v stores what it brings", result.Temp(), before.Block())
	if arg.Kind == mir.Undef {
		arg.Class = result.Class
	} else if !arg.IsTemp() {
		value := s.f.NewTemp(result.Class, nil)
		s.rec.Fold(func() { mir.Insert(mir.Before(before), phi.Source(), machine.Copy(value, arg)) })
		arg = value
	}
	s.insertStore(mir.Before(before), phi, mir.Content{Op: machine.Spill,
		Args: []mir.Operand{arg, s.address(result.Temp())}, Extra: &machine.Incoming{Result: result.Temp()}})
}

// load defines a spilled temp anew, before an instruction.
func (s *slots) load(t mir.Temp, before *mir.Inst, reason fmt.Stringer) {
	content, how := s.temps[t].def.Content(), "made anew"
	if !s.isConstant(t) {
		content, how = mir.Content{Op: machine.Reload, Defs: []mir.Operand{s.f.Operand(t)}, Args: []mir.Operand{s.address(t)}}, "reloaded"
	}
	s.rec.Say(trace.Reload, before.Ref(), "%v is %s: %v", t, how, reason)
	s.rec.Fold(func() { mir.Insert(mir.Before(before), before.Source(), content) })
}

package isel

// This file selects the counters, stacks and semaphores that the hardware keeps in LDS and in the global data share.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

var dataShareOps = map[string]isa.Op{
	"ds.append": isa.DsAppend, "ds.consume": isa.DsConsume,
	"ds.ordered.add": isa.DsOrderedCount, "ds.ordered.swap": isa.DsOrderedCount,
	"ds.add.gs.reg.rtn": isa.DsAddGsRegRtn, "ds.sub.gs.reg.rtn": isa.DsSubGsRegRtn,
	"ds.bvh.stack.rtn": isa.DsBvhStackRtnB32, "ds.bvh.stack.push4.pop1.rtn": isa.DsBvhStackRtnB32,
	"ds.bvh.stack.push8.pop1.rtn": isa.DsBvhStackPush8Pop1RtnB32, "ds.bvh.stack.push8.pop2.rtn": isa.DsBvhStackPush8Pop2RtnB64,
}

func (s *selector) dataShare(call *ir.Inst, name string) ([]word, bool) {
	op, ok := dataShareOps[name]
	if strings.HasPrefix(name, "ds.gws.") {
		op, ok = s.opcodeNamed(name), true
	}
	switch {
	case !ok:
		return nil, false
	case !s.f.Set.Has(op):
		return s.lacks(call), true
	case op == isa.DsAppend || op == isa.DsConsume:
		return s.countLanes(call, op), true
	case op == isa.DsOrderedCount:
		return s.countInOrder(call, name == "ds.ordered.swap"), true
	case strings.HasPrefix(name, "ds.bvh."):
		return s.moveStack(call, op), true
	case strings.HasPrefix(name, "ds.gws."):
		s.synchronizeWaves(call, op)
		return nil, true
	case call.Type() != ir.I32 && call.Type() != ir.I64:
		return nil, false
	}
	return s.inGlobalShare(op, s.word(call.Arg(1)).Value(), s.word(call.Arg(0)))[:s.count(call.Type())], true
}

// inGlobalShare emits an operation on GDS, and waits for it: it reads its registers late, and completes out of order.
func (s *selector) inGlobalShare(op isa.Op, offset int64, args ...mir.Operand) (ws []word) {
	mods := isa.Mods{GDS: true, Offset: int32(offset)}
	s.checkMods(op, isa.E32, mods)
	defs := s.emitWith(op, isa.E32, mods, args...)
	s.insert(machine.Wait{Set: s.f.Set}.Content())
	for _, def := range defs {
		ws = append(ws, s.split(def)...)
	}
	return ws
}

// countLanes selects the addition of the number of active lanes to a counter, or its subtraction.
func (s *selector) countLanes(call *ir.Inst, op isa.Op) []word {
	s.setM0(s.word(call.Arg(0)))
	switch call.Arg(0).Type().Space {
	case ir.LocalSpace:
		return s.emit(op)
	case ir.RegionSpace:
		return s.inGlobalShare(op, 0)
	}
	return s.refuse("%v through a %v", call.Callee(), call.Arg(0).Type())
}

// orderedStages numbers the shaders for an ordered count. Any other function counts as compute.
var orderedStages = map[ir.CallConv]int64{ir.PixelConv: 1, "amdgpu_vs": 2, ir.GeometryConv: 3}

// countInOrder takes (M0, value, three unused, counter, whether the wave releases, whether it is done).
// From gfx10 on, bits 24 to 27 of the counter say how many dwords it has. All of that goes into the offset field.
func (s *selector) countInOrder(call *ir.Inst, swaps bool) []word {
	const counters, mostDwords = 64, 4
	counter, dwords := s.word(call.Arg(5)).Value(), int64(1)
	releases, isDone := s.word(call.Arg(6)).Value()&1, s.word(call.Arg(7)).Value()&1
	if s.f.CPU.Generation >= target.GFX10 {
		counter, dwords = counter&^(15<<24), counter>>24&15
	}
	if counter < 0 || counter >= counters || dwords < 1 || dwords > mostDwords || isDone > releases {
		return s.refuse("these immediates of %v", call.Callee())
	}
	control := releases | isDone<<1 | (dwords-1)<<6
	if swaps {
		control |= 1 << 4
	}
	if s.f.CPU.Generation < target.GFX11 {
		control |= orderedStages[s.global.Conv] << 2
	}
	value := s.in(s.word(call.Arg(1)), mir.Vector)
	s.setM0(s.word(call.Arg(0)))
	return s.inGlobalShare(isa.DsOrderedCount, control<<8|counter<<2, value)
}

// moveStack selects a step on the stack of a ray's traversal, which returns the next node and updates its address in place.
func (s *selector) moveStack(call *ir.Inst, op isa.Op) []word {
	c := machine.Effect(op)
	for k := range 3 {
		c.Args = append(c.Args, s.joinIn(mir.Vector, s.words(call.Arg(k))...))
	}
	results := []mir.Class{machine.VGPRs(s.count(call.Type()) - 1), machine.VGPRs(1)}
	defs := s.emitInto(results, c, isa.Mods{Offset: int32(s.word(call.Arg(3)).Value())})
	return slices.Concat(s.split(defs[0]), defs[1:])
}

// synchronizeWaves selects an operation of the global wave sync unit: ([value,] resource). The resource's number goes in the high half of M0.
func (s *selector) synchronizeWaves(call *ir.Inst, op isa.Op) {
	var args []mir.Operand
	if call.Site.NumArgs == 2 {
		args = []mir.Operand{s.in(s.word(call.Arg(0)), mir.Vector)}
		if s.f.Set.Alignment(isa.V0, 2) > 1 { // It must be in an even register there.
			args[0] = s.joinIn(mir.Vector, args[0], args[0])
		}
	}
	s.setM0(s.shl(s.scalars(s.words(call.Arg(call.Site.NumArgs - 1)))[0], imm(16)))
	s.inGlobalShare(op, 0, args...)
}

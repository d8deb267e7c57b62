package isel

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// permutations has the opcodes of the intrinsics that move values between lanes, beyond those that gfx9 began with.
var permutations = map[string]isa.Op{
	"permlane16": isa.VPermlane16B32, "permlanex16": isa.VPermlanex16B32,
	"permlane16.var": isa.VPermlane16VarB32, "permlanex16.var": isa.VPermlanex16VarB32,
	"permlane16.swap": isa.VPermlane16SwapB32, "permlane32.swap": isa.VPermlane32SwapB32,
	"permlane64": isa.VPermlane64B32, "mov.dpp8": isa.VMovB32,
}

func (s *selector) permutation(call *ir.Inst, name string) ([]word, bool) {
	op, ok := permutations[name]
	switch {
	case !ok:
		return nil, false
	case !s.f.Set.Has(op) || op == isa.VMovB32 && !s.f.Set.Info(op).Has(isa.DPP8):
		return s.lacks(call), true
	}
	switch op {
	case isa.VPermlane16SwapB32, isa.VPermlane32SwapB32:
		return s.swapRows(call, op), true
	case isa.VPermlane64B32:
		if s.f.CPU.WaveSize == 32 { // the instruction would write nothing
			return s.words(call.Arg(0)), true
		}
		return s.eachDword(call, func(ws []word) word { return s.op(op, ws[0]) }, 0), true
	case isa.VMovB32:
		mods := isa.Mods{Lanes: uint32(s.word(call.Arg(1)).Value()) & (1<<24 - 1)}
		return s.eachDword(call, func(ws []word) word { return s.emitWith(op, isa.DPP8, mods, s.in(ws[0], mir.Vector))[0] }, 0), true
	}
	// The arguments are the old value, the source, the selectors, and two flags.
	args := call.Args()
	selectors, flags := args[2:len(args)-2], args[len(args)-2:]
	return s.eachDword(call, func(ws []word) word {
		d := s.newDraft(op)
		if !ir.IsUndefined(args[0]) {
			d.old = ws[:1]
		}
		d.add(ws[1])
		for _, selector := range selectors {
			source(d, selector)
		}
		for k, flag := range flags {
			opSel(k, 1)(d, flag)
		}
		return d.finish(1)[0]
	}, 0, 1), true
}

// swapRows selects an exchange between two registers, each of which is an argument and a result.
func (s *selector) swapRows(call *ir.Inst, op isa.Op) []word {
	mods := isa.Mods{FetchInactive: s.word(call.Arg(2)).Value() != 0, BoundCtrl: s.word(call.Arg(3)).Value() != 0}
	first, second := s.in(s.word(call.Arg(0)), mir.Vector), s.in(s.word(call.Arg(1)), mir.Vector)
	if first == second {
		second = s.op(isa.VMovB32, first)
	}
	return s.emitInto(slices.Repeat([]mir.Class{machine.VGPRs(1)}, 2), machine.Effect(op, second, first), mods)
}

// shuffle selects a read of any lane, through the LDS unit. On gfx10 and gfx11 that keeps the halves of a wave of 64 apart.
func (s *selector) shuffle(call *ir.Inst) []word {
	if g := s.f.CPU.Generation; s.f.Set.WaveSize == 64 && (g == target.GFX10 || g == target.GFX11) {
		return s.refuse("%v in waves of 64 on %v", call.Callee(), s.f.CPU)
	}
	lane := s.shl(s.word(call.Arg(1)), imm(2))
	return s.eachDword(call, func(ws []word) word { return s.op(isa.DsBpermuteB32, lane, ws[0]) }, 0)
}

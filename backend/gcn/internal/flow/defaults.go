package flow

import (
	"slices"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// presetDefaults empties a side of a divergent branch that only moves values into registers which the
// other side overwrites. The moves go before the branch, and the side then needs no mask.
func presetDefaults(f *machine.Function, b *mir.Block) {
	if len(b.Lane().Succs) != 2 || len(b.Wave().Succs) != 1 {
		return
	}
	save, guard := b.Last().Prev(), b.Wave().Succs[0]
	if save == nil || machine.Opcode(save) != f.Set.Mask.Mov || !machine.IsExec(save.Args()[0]) || execWrite(guard) != guard.First() || guard.First().Next().Op != mir.Jump {
		return
	}
	for k, side := range b.Lane().Succs {
		other := b.Lane().Succs[1-k]
		moves := movesOf(side)
		isNeeded := func(move *mir.Inst) bool { return !overwrites(other, move.Defs()[0]) }
		if len(moves) == 0 || !slices.Equal(side.Wave().Preds, b.Wave().Succs) || slices.ContainsFunc(moves, isNeeded) {
			continue
		}
		f.Rewrite("preset", moves[0], func() {
			for _, move := range moves {
				move.Move(mir.Before(save))
			}
		}, "%v only sets registers that %v overwrites, which all lanes can do before the branch", side, other)
		return
	}
}

// movesOf returns the instructions of a block that only moves into VGPRs, or nil.
func movesOf(b *mir.Block) (moves []*mir.Inst) {
	for inst := b.First(); inst.Op != mir.Jump; inst = inst.Next() {
		if op := machine.Opcode(inst); op != isa.VMovB32 && op != isa.VMovB64 || inst.Extra != nil {
			return nil
		}
		moves = append(moves, inst)
	}
	return moves
}

// overwrites reports whether a block sets all of some VGPRs before it can depend on them.
func overwrites(b *mir.Block, regs mir.Operand) bool {
	overlaps := func(o mir.Operand) bool { return machine.Overlap(o, regs) }
	for inst, n := b.First(), 0; inst != nil && n < lookahead; inst, n = inst.Next(), n+1 {
		info := machine.Info(inst)
		if inst.Op.IsPseudo() || slices.ContainsFunc(inst.Args(), overlaps) || slices.ContainsFunc(inst.Defs(), machine.IsExec) || effect.SetsMode(inst) {
			return false
		}
		if k := slices.IndexFunc(inst.Defs(), overlaps); k >= 0 {
			def := inst.Defs()[k]
			isWhole := info.Format.IsVALU() && inst.Extra == nil && info.Dst[0].Type.Bits() >= 32 && machine.Opcode(inst) != isa.VWritelaneB32 ||
				inst.Memory.Kind == mir.Load && (info.Format == isa.DS || info.Format == isa.Global)
			return isWhole && !info.Is(isa.ReadsDst) && def.Reg <= regs.Reg && def.Reg+mir.Reg(def.Class.Size) >= regs.Reg+mir.Reg(regs.Class.Size)
		}
	}
	return false
}

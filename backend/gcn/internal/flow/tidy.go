package flow

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// Tidy gives the control flow its final form, once registers are allocated and
// it is known which edges needed no copies. It drops the writes of EXEC that
// nothing sees and the blocks left empty, and turns the branches into real ones.
func Tidy(f *machine.Function) {
	for _, b := range f.Blocks() {
		presetDefaults(f, b)
	}
	// Backward, so that a write is judged by what remains after it.
	for _, b := range slices.Backward(f.Blocks()) {
		if write := execWrite(b); write != nil && isUnseen(write) {
			write.Erase()
		}
	}
	for _, b := range f.Blocks() {
		if write := execWrite(b); write != nil {
			fuseSave(write)
		}
	}
	f.Recorder().Say(trace.Erase, trace.Ref{}, "drops the empty blocks of %v, and makes its branches real", f.IR.Global())
	f.Recorder().Fold(func() {
		dropEmptyBlocks(f)
		if f.IR.Global().IsKernel() {
			moveDetoursAside(f)
		}
		blocks := f.Blocks()
		for i, b := range blocks {
			var following *mir.Block
			if i+1 < len(blocks) {
				following = blocks[i+1]
			}
			lowerBranch(b, following)
		}
	})
}

// setsExec reports whether an instruction gives EXEC a value that does not depend on the old one.
func setsExec(inst *mir.Inst) bool {
	op, mask := machine.Opcode(inst), &machine.SetOf(inst).Mask
	return (op == mask.Mov || op == mask.And || op == mask.AndN2) && machine.IsExec(inst.Defs()[0]) && !slices.ContainsFunc(inst.Args(), machine.IsExec)
}

// execWrite returns the instruction with which a guard sets EXEC, or nil.
func execWrite(b *mir.Block) *mir.Inst {
	if b.WaveOnly() {
		for inst := range b.Backward() {
			if setsExec(inst) {
				return inst
			}
		}
	}
	return nil
}

// lookahead bounds the search for a reader of EXEC.
const lookahead = 32

// isUnseen reports whether EXEC is set again, or the wave ends, before anything depends on a write.
func isUnseen(write *mir.Inst) bool {
	inst := write.Next()
	for range lookahead {
		switch op := machine.Opcode(inst); {
		case inst.Op == mir.Jump:
			inst = inst.Block().Wave().Succs[0].First()
		case setsExec(inst) || op == isa.SEndpgm:
			return true
		case (op == isa.SMovB32 || op == isa.SMovB64) && !machine.IsExec(inst.Defs()[0]) && !machine.IsExec(inst.Args()[0]):
			inst = inst.Next()
		default:
			return false
		}
	}
	return false
}

// fuseSave merges a copy of EXEC into the write that narrows EXEC right after it.
func fuseSave(write *mir.Inst) {
	mask := &machine.SetOf(write).Mask
	fused, ok := map[isa.Op]isa.Op{mask.And: mask.AndSaveExec, mask.AndN2: mask.AndN1SaveExec}[machine.Opcode(write)]
	save := write.Prev()
	for b := write.Block(); save == nil; save = b.Last().Prev() {
		preds := b.Wave().Preds
		if len(preds) != 1 || preds[0].Last().Op != mir.Jump {
			return
		}
		b = preds[0]
	}
	if ok && machine.Opcode(save) == mask.Mov && machine.IsExec(save.Args()[0]) && save.Defs()[0].Reg == write.Args()[0].Reg {
		write.Set(machine.Real(fused, save.Defs()[0], write.Args()[1]))
		save.Erase()
	}
}

// dropEmptyBlocks removes the blocks that only jump, from both graphs.
func dropEmptyBlocks(f *machine.Function) {
	dropped := make([]bool, f.NumBlocks())
	seen := make([]bool, f.NumBlocks())
	var kept []*mir.Block
	for i, b := range f.Blocks() {
		// A loop keeps its header, so that no chain of dropped blocks is a cycle.
		heads := slices.ContainsFunc(b.Wave().Preds, func(pred *mir.Block) bool { return !seen[pred.ID()] })
		seen[b.ID()] = true
		dropped[b.ID()] = i > 0 && !heads && b.First().Op == mir.Jump && len(b.Lane().Succs) < 2
		if !dropped[b.ID()] {
			kept = append(kept, b)
		}
	}
	for kind := range mir.GraphKind(mir.NumGraphs) {
		beyond := make([]*mir.Block, f.NumBlocks())
		var resolve func(b *mir.Block) *mir.Block
		resolve = func(b *mir.Block) *mir.Block {
			if !dropped[b.ID()] {
				return b
			}
			if beyond[b.ID()] == nil {
				beyond[b.ID()] = resolve(b.Edges(kind).Succs[0])
			}
			return beyond[b.ID()]
		}
		edges := make([]mir.Edges, f.NumBlocks())
		for _, b := range kept {
			for _, succ := range b.Edges(kind).Succs {
				succ = resolve(succ)
				edges[b.ID()].Succs = append(edges[b.ID()].Succs, succ)
				edges[succ.ID()].Preds = append(edges[succ.ID()].Preds, b)
			}
		}
		for _, b := range kept {
			b.SetEdges(kind, edges[b.ID()])
		}
	}
	f.SetBlocks(kept)
}

// moveDetoursAside puts past the end of a kernel each block that only makes the copies of an edge around
// other code, such as a loop that runs no trip. The way into that code then takes no branch.
func moveDetoursAside(f *machine.Function) {
	blocks := f.Blocks()
	var kept, detours []*mir.Block
	for i, b := range blocks {
		if i > 0 && i+1 < len(blocks) && isDetour(blocks[i-1], b, blocks[i+1]) {
			detours = append(detours, b)
		} else {
			kept = append(kept, b)
		}
	}
	if len(detours) > 0 {
		f.SetBlocks(append(kept, detours...))
	}
}

func isDetour(before, b, after *mir.Block) bool {
	for inst := range b.Insts() {
		if op := machine.Opcode(inst); inst.Op != mir.Jump && op != isa.SMovB32 && op != isa.SMovB64 && op != isa.VMovB32 && op != isa.VMovB64 {
			return false
		}
	}
	succs := before.Wave().Succs
	return before.Last().Op == machine.BranchSCC && slices.Contains(succs, b) && slices.Contains(succs, after) && b.Wave().Succs[0] != after
}

// conditionals gives the real branches of a pseudo-instruction: if its condition holds, and if not.
var conditionals = map[mir.Op][2]isa.Op{
	machine.BranchSCC:     {isa.SCbranchScc1, isa.SCbranchScc0},
	machine.BranchNoLanes: {isa.SCbranchExecz, isa.SCbranchExecnz},
}

// lowerBranch replaces a block's terminator by as few real branches as the layout allows.
func lowerBranch(b, following *mir.Block) {
	end := b.Last()
	ops, conditional := conditionals[end.Op]
	if !conditional && end.Op != mir.Jump {
		return
	}
	branch := func(op isa.Op, target *mir.Block) {
		mir.Insert(mir.Before(end), end.Source(), mir.Content{Op: mir.Op(op), Args: []mir.Operand{b.Function().AddressOf(target, 0)}})
	}
	succs := b.Wave().Succs
	rest := succs[len(succs)-1]
	switch succs[0] {
	case rest:
	case following:
		branch(ops[1], rest)
		rest = following
	default:
		branch(ops[0], succs[0])
	}
	if rest != following {
		branch(isa.SBranch, rest)
	}
	end.Erase()
}

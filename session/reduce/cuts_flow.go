package reduce

import (
	"slices"

	"wavestep/ir"
)

// takeBranch makes branches and switches always go to their n-th target.
func takeBranch(n int) func(*draft, picker) {
	return func(d *draft, pick picker) {
		for _, inst := range d.insts() {
			if targets := inst.Block().Succs(); inst.Op.IsTerminator() && len(targets) > 1 && pick() {
				retarget(inst, func(b *ir.Builder) { b.Jump(targets[n]) })
			}
		}
		d.dropUnreachable()
	}
}

func dropCases(d *draft, pick picker) {
	const firstCase, perCase = 2, 2
	for _, inst := range d.insts() {
		if inst.Op != ir.Switch {
			continue
		}
		operands := inst.Operands()
		cases := thin(slices.Collect(slices.Chunk(operands[firstCase:], perCase)), pick)
		kept := slices.Concat(operands[:firstCase], slices.Concat(cases...))
		retarget(inst, func(b *ir.Builder) { b.Add(ir.Props{Op: ir.Switch}, ir.Void, kept...) })
	}
	d.dropUnreachable()
}

func returnEarly(d *draft, pick picker) {
	for f, inst := range d.insts() {
		if !inst.Op.IsTerminator() || len(inst.Block().Succs()) == 0 || !pick() {
			continue
		}
		var result []ir.Value
		if t := f.Global().ValueType.Elem; t != ir.Void {
			result = append(result, ir.Zero(t))
		}
		retarget(inst, func(b *ir.Builder) { b.Ret(result...) })
	}
	d.dropUnreachable()
}

// retarget replaces a terminator by one with some of its edges, and takes the others out of the phis.
func retarget(terminator *ir.Inst, build func(*ir.Builder)) {
	from := terminator.Block()
	lost := slices.Clone(from.Succs())
	build(ir.NewBuilder(ir.Before(terminator), terminator))
	terminator.Erase()
	for _, kept := range from.Succs() {
		at := slices.Index(lost, kept)
		lost = slices.Delete(lost, at, at+1)
	}
	dropEdges(from, lost)
}

func dropEdges(from *ir.Block, targets []*ir.Block) {
	for _, to := range targets {
		for phi := range to.Phis() {
			phi.RemoveIncoming(slices.Index(phi.Incoming(), from))
		}
	}
}

func (d *draft) dropUnreachable() {
	for _, f := range d.functions {
		reached := map[*ir.Block]bool{f.Entry(): true}
		for pending := []*ir.Block{f.Entry()}; len(pending) > 0; pending = pending[1:] {
			for _, b := range pending[0].Succs() {
				if !reached[b] {
					reached[b] = true
					pending = append(pending, b)
				}
			}
		}
		unreached := slices.DeleteFunc(slices.Collect(f.Blocks()), func(b *ir.Block) bool { return reached[b] })
		for _, b := range unreached {
			dropEdges(b, b.Succs())
			b.Terminator().Erase()
		}
		for _, b := range unreached {
			b.Erase()
		}
	}
}

// joinBlocks appends a block to the only one that leads to it, if that leads nowhere else.
func joinBlocks(d *draft, pick picker) {
	for _, f := range d.functions {
		for b := range f.Blocks() {
			preds := b.Preds()
			if len(preds) != 1 || preds[0] == b || preds[0].Terminator().NumOperands() != 1 || !pick() {
				continue
			}
			pred := preds[0]
			pred.Terminator().Erase()
			for inst := range b.Insts() {
				if inst.Op == ir.Phi {
					ir.ReplaceUses(inst, inst.Operand(0))
					inst.Erase()
				} else {
					inst.Move(ir.AtEnd(pred))
				}
			}
			for _, succ := range pred.Succs() {
				for phi := range succ.Phis() {
					phi.SetIncoming(slices.Index(phi.Incoming(), b), pred)
				}
			}
			b.Erase()
		}
	}
}

package regalloc

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/trace"
)

// LeaveSSA turns phis, copies, splits and composes into real moves, where any are
// needed. None of them changes SCC.
func LeaveSSA(f *machine.Function) error {
	named := f.Named()
	if named.Intersect(machine.Files[mir.Accumulator]).Len() > 0 {
		vgpr, ok := regfile.Find(f.Set, machine.Files[mir.Vector].Minus(named), machine.VGPRs(machine.SpareVGPRs(f.Set)))
		if !ok {
			return code.Refuse(nil, "a function that leaves no VGPR free to move AGPRs through")
		}
		f.Resources.SpareVGPR = vgpr
	}
	pair, ok := spare(f, named)
	if !ok {
		return code.Refuse(nil, "inline assembly whose operands leave no pair of SGPRs free")
	}
	f.Resources.Spare = pair
	rec := f.Recorder()
	for _, b := range f.Blocks() {
		for inst := range b.Insts() {
			if !machine.IsMove(inst) {
				continue
			}
			moves := movesOf(new(inst.Content()))
			if len(moves) == 0 {
				rec.Say(trace.Erase, inst.Ref(), "the %s needs no code: everything is in place", inst.OpName())
			} else {
				rec.Say(trace.Replace, inst.Ref(), "the %s becomes real moves, of %d bytes in all", inst.OpName(), 4*len(moves))
			}
			rec.Fold(func() {
				sequence(f, moves, mir.Before(inst), inst.Source())
				inst.Erase()
			})
		}
	}
	for _, b := range f.Blocks() {
		for _, bank := range machine.Banks {
			lowerPhis(f, b, bank)
		}
	}
	return nil
}

// spare picks the pair of SGPRs that later stages borrow: one that no operand names, and
// that costs no save if there is such a one. The return address is the last resort.
func spare(f *machine.Function, named mir.RegSet) (mir.Reg, bool) {
	free := mir.Run(mir.Reg(isa.S0), f.Set.SGPRs).Minus(named).Minus(f.Scratch().Descriptor())
	free.Remove(mir.Reg(machine.StackPointer), 4)
	if !f.StartsWave() {
		within := free.Intersect(mir.Run(0, int(f.Resources.Usable[mir.Scalar].End())+2))
		for _, costly := range [...]mir.RegSet{f.Convention().CalleeSaved.Minus(f.Written()), machine.ReturnAddressRegs} {
			if r, ok := regfile.Find(f.Set, within.Minus(costly), machine.SGPRs(2)); ok {
				return r, true
			}
		}
	}
	return regfile.Find(f.Set, free, machine.SGPRs(2))
}

func lowerPhis(f *machine.Function, b *mir.Block, bank mir.Bank) {
	phis, rec := b.Phis(bank), f.Recorder()
	if len(phis) == 0 {
		return
	}
	rec.Say(trace.Replace, phis[0].Ref(), "the %v phis of %v become moves on its edges, where registers differ", bank, b)
	rec.Fold(func() {
		edge := mir.Content{Op: mir.Copy, Defs: make([]mir.Operand, len(phis)), Args: make([]mir.Operand, len(phis))}
		for k, pred := range b.Edges(mir.GraphOf(bank)).Preds {
			for i, phi := range phis {
				edge.Defs[i], edge.Args[i] = phi.Defs()[0], phi.Args()[k]
			}
			sequence(f, movesOf(&edge), mir.Before(pred.Last()), pred.Last().Source())
		}
		for _, phi := range phis {
			phi.Erase()
		}
	})
}

// move gives one register, or a pair that cannot be read by halves, a value.
type move struct{ to, from mir.Operand }

// dword returns one register's worth of an operand.
func dword(o mir.Operand, index int) mir.Operand {
	switch {
	case o.Kind == mir.Const:
		return mir.Imm(int64(int32(o.Value()>>(32*index))), 1)
	case o.Class.Size == 1:
		return o
	}
	return machine.Reg(o.Reg+mir.Reg(index), 1)
}

// movesOf lists the registers that a copy, split or compose changes.
func movesOf(c *mir.Content) (moves []move) {
	var written mir.RegSet
	for p := range machine.Pieces(c) {
		def, arg := c.Defs[p.Def], c.Args[p.Arg]
		m := move{dword(def, p.To), dword(arg, p.From)}
		if arg.Kind == mir.Physical && isa.Reg(arg.Reg) > isa.ExecHi && arg.Class == machine.SGPRs(2) {
			// An aperture register has no name for its upper half.
			m = move{machine.Reg(m.to.Reg-mir.Reg(p.From), 2), arg}
		}
		// Temps that share a register are equal there, so one move serves them all.
		if arg.Kind != mir.Undef && !written.Has(m.to.Reg) {
			written.Add(m.to.Reg, 1)
			if !m.from.HasReg() || m.from.Reg != m.to.Reg {
				moves = append(moves, m)
			}
		}
	}
	return moves
}

// sequence writes moves that are meant to happen at once in an order that has that effect.
// A register is written when no move has still to read it; what then remains is cycles.
func sequence(f *machine.Function, moves []move, at mir.Position, source *ir.Inst) {
	if len(moves) == 0 {
		return
	}
	var readers [mir.NumRegs]int16
	count := func(m move, n int16) {
		if m.from.HasReg() {
			readers[m.from.Reg] += n
		}
	}
	for _, m := range moves {
		count(m, 1)
	}
	for len(moves) > 0 {
		waiting := moves[:0]
		for i := 0; i < len(moves); i++ {
			m := moves[i]
			if readers[m.to.Reg] > 0 {
				waiting = append(waiting, m)
				continue
			}
			count(m, -1)
			if i+1 < len(moves) && readers[moves[i+1].to.Reg] == 0 {
				if pair, ok := joined(f.Set, m, moves[i+1]); ok {
					count(moves[i+1], -1)
					m, i = pair, i+1
				}
			}
			m.insert(f, at, source)
		}
		if len(waiting) == len(moves) {
			m, saved := waiting[0], machine.Reg(f.Resources.Spare, 1)
			switch {
			case m.to.Class.Bank == mir.Vector && m.from.Class.Bank == mir.Vector:
				saved, waiting = machine.Reg(m.from.Reg, 1), waiting[1:]
				count(m, -1)
				mir.Insert(at, source, machine.Real(isa.VSwapB32, machine.Reg(m.to.Reg, 1), saved))
			case m.to.Class.Bank == mir.Scalar:
				move{saved, machine.Reg(m.to.Reg, 1)}.insert(f, at, source)
			case !f.Set.Has(isa.VAccvgprMovB32) && m.to.Class.Bank == mir.Accumulator && m.from.Class.Bank == mir.Accumulator:
				saved, waiting = machine.Reg(m.from.Reg, 1), waiting[1:]
				count(m, -1)
				swapAGPRs(f, machine.Reg(m.to.Reg, 1), saved, at, source)
			default:
				saved = machine.Reg(f.Resources.SpareVGPR+mir.Reg(machine.SpareVGPRs(f.Set)-1), 1)
				move{saved, machine.Reg(m.to.Reg, 1)}.insert(f, at, source)
			}
			reader := slices.IndexFunc(waiting, func(w move) bool { return w.from.Reg == m.to.Reg })
			count(waiting[reader], -1)
			waiting[reader].from = saved
			if waiting[reader].to.Reg == saved.Reg {
				waiting = slices.Delete(waiting, reader, reader+1)
			} else {
				count(waiting[reader], 1)
			}
		}
		moves = waiting
	}
}

// swapAGPRs exchanges two AGPRs where every move between them takes a spare VGPR.
func swapAGPRs(f *machine.Function, a, b mir.Operand, at mir.Position, source *ir.Inst) {
	first, second := machine.Reg(f.Resources.SpareVGPR, 1), machine.Reg(f.Resources.SpareVGPR+1, 1)
	for _, m := range [...]move{{first, a}, {second, b}, {a, second}, {b, first}} {
		m.insert(f, at, source)
	}
}

// joined returns two moves as one of 64 bits, if they can be.
func joined(set *isa.Set, low, high move) (move, bool) {
	isScalar := low.to.Class == machine.SGPRs(1)
	hasWideMove := isScalar || low.to.Class == machine.VGPRs(1) && set.Has(isa.VMovB64)
	if !hasWideMove || high.to.Class != low.to.Class || low.to.Reg%2 != 0 || high.to.Reg != low.to.Reg+1 {
		return move{}, false
	}
	to := machine.Reg(low.to.Reg, 2)
	if low.from.Kind == mir.Const && high.from.Kind == mir.Const {
		value := high.from.Value()<<32 | int64(uint32(low.from.Value()))
		return move{to, mir.Imm(value, 2)}, isa.IsInline(value, isa.B64) || value>>31 == 0
	}
	isReadable := low.from.Class.Bank == mir.Scalar || low.from.Class.Bank == low.to.Class.Bank
	return move{to, machine.Reg(low.from.Reg, 2)}, low.from.HasReg() && high.from.HasReg() &&
		isReadable && low.from.Reg%2 == 0 && high.from.Reg == low.from.Reg+1
}

// insert writes the move, by way of the spare VGPR if no one instruction makes it.
func (m move) insert(f *machine.Function, at mir.Position, source *ir.Inst) {
	op := m.opcode(f.Set)
	if op == isa.Invalid {
		through := machine.Reg(f.Resources.SpareVGPR, 1)
		move{through, m.from}.insert(f, at, source)
		m.from = through
		op = m.opcode(f.Set)
	}
	mir.Insert(at, source, machine.Real(op, m.to, m.from))
}

// moveOpcodes is indexed by the banks of the result and the source.
var moveOpcodes = [mir.NumBanks][mir.NumBanks]isa.Op{
	mir.Scalar:      {isa.SMovB32, isa.VReadfirstlaneB32, isa.Invalid},
	mir.Vector:      {isa.VMovB32, isa.VMovB32, isa.VAccvgprReadB32},
	mir.Accumulator: {isa.VAccvgprWriteB32, isa.VAccvgprWriteB32, isa.VAccvgprMovB32},
}

func (m move) opcode(set *isa.Set) isa.Op {
	to, from := m.to.Class.Bank, m.from.Class.Bank
	switch op := moveOpcodes[to][from]; {
	case m.to.Class == machine.SGPRs(2):
		return isa.SMovB64
	case m.to.Class == machine.VGPRs(2):
		return isa.VMovB64
	case to == mir.Accumulator && m.from.Kind == mir.Const && !isa.IsInline(m.from.Value(), isa.B32),
		to == mir.Accumulator && from == mir.Scalar && m.from.HasReg() && !set.CPU.SharesVectorFile(),
		!set.Has(op):
		return isa.Invalid
	default:
		return op
	}
}

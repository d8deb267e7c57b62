// Package regalloc gives every temp its registers, and then leaves SSA form.
//
// It walks the blocks in order, which has each after its dominators, and places
// each result in registers that are free at that moment. In SSA form that is enough
// for single registers (Hack, "Register Allocation for Programs in SSA Form", 2007).
// Where tuples or fixed operands do not fit as things stand, live values move just
// before the instruction; the spiller has made sure that some arrangement exists.
// A temp keeps its name when it moves, and where the predecessors of a block leave
// it in different places it gets a phi of its own name.
//
// The result of a copy, split or compose shares the registers of its source when it
// can, even if the source lives on. Other copies are avoided by preference: see [hints].
package regalloc

import (
	"fmt"
	"math"
	"slices"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// allocator is the state of the walk.
type allocator struct {
	f     *machine.Function
	rec   *trace.Recorder
	live  *mir.Liveness
	hints *hints
	banks []mir.Bank // those that the function has values in
	// tiers holds for each bank growing sets of registers, the cheapest first.
	// Values move rather than go beyond the tier at index affordable.
	tiers      [mir.NumBanks][]mir.RegSet
	affordable [mir.NumBanks]int

	home    []mir.Reg // by temp: where it is, or last was
	present mir.TempSet
	sharers [mir.NumRegs]uint16
	busy    mir.RegSet
	// busyUntil has for each busy register the position of its last read, if that is in this block.
	busyUntil [mir.NumRegs]int32
	liveOut   mir.LiveSet
	// unpaired is the latest instruction that could be half of a VOPD instruction, unless it has a partner.
	unpaired *mir.Inst
	// entry and exit are by block ID, and in the order of temps. A block still to come has nil.
	entry, exit [][]placement

	// lastUses reuses these from block to block.
	scratch mir.TempSet
	steps   []step
	ending  []mir.Temp
}

// Run assigns registers to a function that has been spilled, and whose pressure is as given.
func Run(f *machine.Function, pressure *mir.Pressure) error {
	a := &allocator{f: f, rec: f.Recorder(), live: pressure.Liveness(), home: make([]mir.Reg, f.NumTemps()),
		entry: make([][]placement, f.NumBlocks()), exit: make([][]placement, f.NumBlocks())}
	a.hints = newHints(f, a.live)
	for _, bank := range machine.Banks {
		if pressure.Peak().Of(bank) > 0 {
			a.banks = append(a.banks, bank)
		}
	}
	a.setTiers(pressure.Peak())
	for _, b := range f.Blocks() {
		if err := a.allocateBlock(b); err != nil {
			return err
		}
	}
	for _, b := range f.Blocks() {
		a.joinEdges(b)
	}
	return nil
}

func (a *allocator) setTiers(peak analysis.Registers) {
	f, usable := a.f, a.f.Resources.Usable
	sgprs := usable[mir.Scalar]
	a.tiers[mir.Scalar] = []mir.RegSet{sgprs}
	if !f.StartsWave() {
		// A callee-saved register costs a save, and the return address is the last to go.
		a.tiers[mir.Scalar] = []mir.RegSet{sgprs.Minus(f.Convention().CalleeSaved), sgprs.Minus(machine.ReturnAddressRegs), sgprs}
		a.affordable[mir.Scalar] = 1
	}
	lowest := func(bank mir.Bank, n int) mir.RegSet { return usable[bank].Intersect(machine.Lowest(bank, n)) }
	taken := peak.Folded(f.CPU).VGPRs
	sameOccupancy, _ := f.CPU.Budget(f.CPU.Occupancy(taken, 0))
	headroom := sameOccupancy - taken
	a.tiers[mir.Accumulator] = []mir.RegSet{lowest(mir.Accumulator, peak.AGPRs), usable[mir.Accumulator]}
	a.affordable[mir.Accumulator] = 1 // its tuples are too long to move for less
	a.tiers[mir.Vector] = []mir.RegSet{lowest(mir.Vector, peak.VGPRs), lowest(mir.Vector, peak.VGPRs+headroom), usable[mir.Vector]}
	a.affordable[mir.Vector] = 1
	if a.hints.destroyed.Intersect(machine.Files[mir.Vector]) != (mir.RegSet{}) {
		a.affordable[mir.Vector] = 2 // what survives a call decides the count
	}
}

func (a *allocator) class(t mir.Temp) mir.Class { return a.f.Operand(t).Class }

func (a *allocator) occupy(t mir.Temp, first mir.Reg) {
	a.home[t] = first
	a.present.Add(t)
	until := a.hints.temps[t].lastRead
	if a.liveOut.Has(t) {
		until = math.MaxInt32
	}
	for r := first; r < first+mir.Reg(a.class(t).Size); r++ {
		if a.sharers[r] == 0 || until > a.busyUntil[r] {
			a.busyUntil[r] = until
		}
		a.sharers[r]++
	}
	a.busy.Add(first, int(a.class(t).Size))
}

func (a *allocator) release(t mir.Temp) {
	if !a.present.Remove(t) {
		return
	}
	for r := a.home[t]; r < a.home[t]+mir.Reg(a.class(t).Size); r++ {
		a.sharers[r]--
		if a.sharers[r] == 0 {
			a.busy.Remove(r, 1)
		}
	}
}

// placement is where a temp is at some point.
type placement struct {
	temp mir.Temp
	reg  mir.Reg
}

// homes returns where some temps are now. The result is never nil.
func (a *allocator) homes(temps mir.LiveSet) []placement {
	all := make([]placement, 0, len(a.present.Members()))
	for t := range temps.All() {
		all = append(all, placement{t, a.home[t]})
	}
	return all
}

// assigned returns an operand with its register.
func assigned(o mir.Operand, r mir.Reg) mir.Operand {
	o.Reg = r
	o.Flags |= mir.Assigned
	return o
}

func (a *allocator) allocateBlock(b *mir.Block) error {
	a.liveOut, a.unpaired = a.live.Out(b), nil
	steps, deadPhis := a.lastUses(b)
	if err := a.enter(b); err != nil {
		return err
	}
	for _, t := range deadPhis {
		a.release(t)
	}
	for _, s := range slices.Backward(steps) {
		if err := a.allocate(s); err != nil {
			return err
		}
	}
	a.exit[b.ID()] = a.homes(a.live.Out(b))
	return nil
}

// step is an instruction with the temps whose lives end there: arguments read for
// the last time, and results never read.
type step struct {
	inst   *mir.Inst
	ending []mir.Temp
}

// lastUses returns the steps of a block from last to first, and the results of its phis that nothing reads.
func (a *allocator) lastUses(b *mir.Block) (steps []step, deadPhis []mir.Temp) {
	live := &a.scratch
	live.Reset(a.live.Out(b))
	steps, ending := a.steps[:0], a.ending[:0]
	defer func() { a.steps, a.ending = steps, ending }()
	for inst := b.Last(); inst != nil; inst = inst.Prev() {
		first := len(ending)
		for _, def := range inst.Defs() {
			if def.IsTemp() && !live.Remove(def.Temp()) {
				ending = append(ending, def.Temp())
			}
		}
		if inst.Op == mir.Phi {
			deadPhis = append(deadPhis, ending[first:]...)
			continue
		}
		for _, arg := range inst.Args() {
			if arg.IsTemp() && live.Add(arg.Temp()) {
				ending = append(ending, arg.Temp())
			}
		}
		steps = append(steps, step{inst, ending[first:]})
	}
	return steps, deadPhis
}

// allocate assigns the operands of one instruction.
func (a *allocator) allocate(s step) error {
	inst := s.inst
	a.hints.now = a.hints.position[inst.ID()]
	if len(s.ending) > 0 && machine.MakesConstant(inst) {
		inst.Erase() // the spiller makes it anew wherever it is read
		return nil
	}
	a.spareClause(inst)
	content := inst.Clone()
	for _, bank := range a.banks {
		// A scalar load only asks that its arguments stay, which placeResults sees to.
		if regfile.Constrains(inst, bank) && !machine.IsScalarLoad(inst) || !a.placeResults(s, &content, bank) {
			if err := a.rearrange(s, &content, bank); err != nil {
				return err
			}
		}
	}
	a.spareUnreadParts(s)
	for _, t := range s.ending {
		a.release(t)
	}
	a.announce(inst, content.Defs, content.Args)
	a.notePair(inst)
	return nil
}

// announce gives an instruction its registers, as an event if it has results.
func (a *allocator) announce(inst *mir.Inst, defs, args []mir.Operand) {
	if a.rec != nil {
		a.explain(inst, defs, args)
	}
	inst.Assign(defs, args)
}

// placeResults assigns one bank's operands without moving anything. If a result
// finds no place it returns false, and leaves the registers as they were.
func (a *allocator) placeResults(s step, content *mir.Content, bank mir.Bank) bool {
	ours := func(o *mir.Operand) bool { return o.IsTemp() && o.Class.Bank == bank }
	for k := range content.Args {
		if arg := &content.Args[k]; ours(arg) {
			*arg = assigned(*arg, a.home[arg.Temp()])
			if slices.Contains(s.ending, arg.Temp()) && !machine.IsScalarLoad(s.inst) {
				a.release(arg.Temp())
			}
		}
	}
	// Results that share come first, before another takes the registers that they are in.
	for _, choose := range [...]func(*mir.Content, int) (mir.Reg, bool){a.share, a.choose} {
		for k := range content.Defs {
			if def := &content.Defs[k]; ours(def) && !a.present.Has(def.Temp()) {
				if r, ok := choose(content, k); ok {
					a.settle(def, r)
				}
			}
		}
	}
	if !slices.ContainsFunc(content.Defs, func(def mir.Operand) bool { return ours(&def) && !a.present.Has(def.Temp()) }) {
		return true
	}
	for _, def := range content.Defs {
		if ours(&def) {
			a.release(def.Temp())
		}
	}
	for _, arg := range content.Args {
		if ours(&arg) && !a.present.Has(arg.Temp()) {
			a.occupy(arg.Temp(), arg.Reg)
		}
	}
	return false
}

// solve finds an arrangement: with few moves if there is one, and otherwise from scratch.
func (a *allocator) solve(packing *regfile.Packing, bank mir.Bank) bool {
	for i := range packing.Needs {
		n := &packing.Needs[i]
		n.From = a.home[n.Temp]
	}
	tiers := a.tiers[bank]
	return packing.Adjust(tiers[:a.affordable[bank]+1]) || packing.Adjust(tiers) || packing.Pack(a.f.Resources.Usable[bank])
}

// rearrange assigns one bank's operands, and moves whatever has to make way for them.
func (a *allocator) rearrange(s step, content *mir.Content, bank mir.Bank) error {
	inst := s.inst
	packing := regfile.NewPacking(a.f, inst, bank, a.present.Members(), func(t mir.Temp) bool { return !slices.Contains(s.ending, t) })
	if !a.solve(packing, bank) {
		return fmt.Errorf("internal error: no arrangement of registers suits %v", inst)
	}
	moves := mir.Content{Op: mir.Copy}
	for _, n := range packing.Needs {
		if n.Temp != 0 && n.From != n.Reg {
			value := a.f.Operand(n.Temp)
			moves.Defs, moves.Args = append(moves.Defs, assigned(value, n.Reg)), append(moves.Args, assigned(value, n.From))
		}
		a.release(n.Temp)
	}
	for _, n := range packing.Needs {
		if n.IsHome() {
			a.occupy(n.Temp, n.Reg)
		}
	}
	for k, arg := range content.Args {
		if arg.IsTemp() && arg.Class.Bank == bank {
			content.Args[k] = assigned(arg, a.home[arg.Temp()])
		}
	}
	for _, n := range packing.Needs {
		if n.Arg >= 0 {
			content.Args[n.Arg].Reg = n.Reg
		}
		if n.Def >= 0 {
			a.settle(&content.Defs[n.Def], n.Reg)
		}
	}
	if len(moves.Defs) > 0 {
		a.rec.Emit(trace.Assign, inst.Ref(), movement{moves, inst})
		a.rec.Fold(func() { mir.Insert(mir.Before(inst), inst.Source(), moves) })
	}
	return nil
}

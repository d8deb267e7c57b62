package regalloc

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// atExit returns where a temp that is live out of a block is at its end.
func (a *allocator) atExit(b *mir.Block, t mir.Temp) mir.Reg {
	exit := a.exit[b.ID()]
	i, _ := slices.BinarySearchFunc(exit, t, func(p placement, t mir.Temp) int { return cmp.Compare(p.temp, t) })
	return exit[i].reg
}

// enter starts a block with each bank as its latest predecessor so far left it, and places its phis.
func (a *allocator) enter(b *mir.Block) error {
	a.present.Clear()
	a.sharers, a.busy = [mir.NumRegs]uint16{}, mir.RegSet{}
	a.hints.now = a.hints.position[b.First().ID()]
	var models [mir.NumBanks]*mir.Block
	for _, bank := range machine.Banks {
		for _, pred := range b.Edges(mir.GraphOf(bank)).Preds {
			if a.exit[pred.ID()] != nil {
				models[bank] = pred
			}
		}
	}
	for t := range a.live.In(b).All() {
		model := models[a.class(t).Bank]
		if model == nil {
			return fmt.Errorf("internal error: %v is read on a path that does not define it", t)
		}
		a.occupy(t, a.atExit(model, t))
	}
	for _, bank := range machine.Banks {
		phis := b.Phis(bank)
		if !a.placePhis(b, phis) && !a.rearrangePhis(phis, bank) {
			return fmt.Errorf("internal error: no arrangement of registers suits the phis of %v", b)
		}
		for _, phi := range phis {
			t := phi.Defs()[0].Temp()
			a.hints.settle(t, a.home[t], a.class(t).Size)
			a.announce(phi, []mir.Operand{assigned(phi.Defs()[0], a.home[t])}, nil)
		}
	}
	a.entry[b.ID()] = a.homes(a.live.In(b))
	return nil
}

// placePhis puts the results of phis in free registers: those of an argument, if it can.
func (a *allocator) placePhis(b *mir.Block, phis []*mir.Inst) bool {
	for _, phi := range phis {
		result := phi.Defs()[0]
		for k, pred := range slices.Backward(b.Edges(mir.GraphOf(result.Class.Bank)).Preds) {
			if arg := phi.Args()[k]; arg.IsTemp() && a.exit[pred.ID()] != nil && a.suits(result, a.atExit(pred, arg.Temp())) {
				a.occupy(result.Temp(), a.atExit(pred, arg.Temp()))
				break
			}
		}
	}
	for _, phi := range phis {
		if t := phi.Defs()[0].Temp(); !a.present.Has(t) {
			r, ok := a.choose(new(phi.Content()), 0)
			if !ok {
				return false
			}
			a.occupy(t, r)
		}
	}
	return true
}

// rearrangePhis makes room for phis by moving other values, which the edges will see to.
func (a *allocator) rearrangePhis(phis []*mir.Inst, bank mir.Bank) bool {
	packing := regfile.Packing{Set: a.f.Set}
	for k, phi := range phis {
		a.release(phi.Defs()[0].Temp())
		packing.Needs = append(packing.Needs, regfile.Need{Class: phi.Defs()[0].Class, After: true, Arg: -1, Def: k})
	}
	for _, t := range a.present.Members() {
		if class := a.class(t); class.Bank == bank {
			packing.Needs = append(packing.Needs, regfile.Need{Class: class, After: true, Temp: t, Arg: -1, Def: -1})
		}
	}
	if !a.solve(&packing, bank) {
		return false
	}
	for _, n := range packing.Needs {
		if n.Def >= 0 {
			n.Temp = phis[n.Def].Defs()[0].Temp()
		}
		a.release(n.Temp)
		a.occupy(n.Temp, n.Reg)
	}
	return true
}

// joinEdges assigns the arguments of a block's phis, and adds a phi for each temp
// that some predecessor leaves in another place than the block expects.
func (a *allocator) joinEdges(b *mir.Block) {
	for phi := b.First(); phi.Op == mir.Phi; phi = phi.Next() {
		content := phi.Clone()
		for k, pred := range b.Edges(mir.GraphOf(phi.Defs()[0].Class.Bank)).Preds {
			if arg := content.Args[k]; arg.IsTemp() {
				content.Args[k] = assigned(arg, a.atExit(pred, arg.Temp()))
			}
		}
		a.rec.Fold(func() { phi.Set(content) })
	}
	for _, entry := range a.entry[b.ID()] {
		t, expected, value := entry.temp, entry.reg, a.f.Operand(entry.temp)
		preds := b.Edges(mir.GraphOf(value.Class.Bank)).Preds
		if !slices.ContainsFunc(preds, func(pred *mir.Block) bool { return a.atExit(pred, t) != expected }) {
			continue
		}
		phi := mir.Content{Op: mir.Phi, Defs: []mir.Operand{assigned(value, expected)}}
		for _, pred := range preds {
			phi.Args = append(phi.Args, assigned(value, a.atExit(pred, t)))
		}
		a.rec.Say(trace.PhiInsert, b.Ref(), "%v reaches %v in different registers, and is gathered in %s", t, b, regName(phi.Defs[0]))
		a.rec.Fold(func() { mir.Insert(mir.AtStart(b), nil, phi) })
	}
}

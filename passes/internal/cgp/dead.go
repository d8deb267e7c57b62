package cgp

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// deadVals holds what waits for the sweep.
type deadVals struct {
	order []*ir.Inst
	heirs map[*ir.Inst]ir.Value // what replaced each; nil if it only fed something dead
}

func (d *deadVals) has(inst *ir.Inst) bool {
	_, ok := d.heirs[inst]
	return ok
}

func (d *deadVals) add(inst *ir.Inst, heir ir.Value) {
	d.order, d.heirs[inst] = append(d.order, inst), heir
}

// replace hands an instruction's uses to another value and puts it in DeadVals. It
// returns true, for the rule to pass on.
func (p *pass) replace(old *ir.Inst, with ir.Value) bool {
	ir.ReplaceUses(old, with)
	p.dead.add(old, with)
	p.rec.Say(trace.DeadAdd, old.Ref(), "%v joins DeadVals: replaced by %v", old, with)
	return true
}

// absorb puts an operand in DeadVals if its only user is there.
func (p *pass) absorb(operand *ir.Inst) {
	if hasOneUse(operand) && p.dead.has(operand.Uses()[0].User) && !p.dead.has(operand) {
		p.dead.add(operand, nil)
		p.rec.Say(trace.DeadAdd, operand.Ref(), "%v joins DeadVals: only %v used it", operand, operand.Uses()[0].User)
	}
}

// replaceNow is for the rules after which LLVM sweeps nothing: the operands stay.
func replaceNow(old *ir.Inst, with ir.Value) bool {
	ir.ReplaceUses(old, with)
	erase(old, with)
	return true
}

func erase(old *ir.Inst, heir ir.Value) {
	salvageRecords(old)
	old.Erase()
	if heir, ok := heir.(*ir.Inst); ok && heir.Block() != nil {
		ir.Inherit(heir, old)
	}
}

func (p *pass) sweep() {
	for _, inst := range p.dead.order {
		if inst.Block() != nil && inst.IsDead() {
			p.sweepFrom(inst)
		}
	}
	p.dead.order = nil
}

// sweepFrom erases a member of DeadVals, and then each operand that this leaves unused.
func (p *pass) sweepFrom(root *ir.Inst) {
	defer p.rec.Begin(trace.DeadSweep, root.Ref(), trace.Say("sweeps %v, and what only it kept alive", root)).End()
	for work := []*ir.Inst{root}; len(work) > 0; {
		inst := work[len(work)-1]
		work = work[:len(work)-1]
		switch {
		case inst.Block() == nil || !inst.IsDead():
			continue
		case inst != root && p.dead.has(inst):
			p.sweepFrom(inst)
			continue
		}
		erase(inst, p.dead.heirs[inst])
		for _, operand := range slices.Backward(inst.Operands()) {
			if operand, ok := operand.(*ir.Inst); ok {
				work = append(work, operand)
			}
		}
	}
}

// Package deadvals holds what a pass has replaced until its walk is over, so that
// the walk never meets an erased instruction. The IR passes and the back ends share it.
package deadvals

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// Set is the DeadVals of one run of a pass.
type Set struct {
	rec   *trace.Recorder
	order []*ir.Inst
	heirs map[*ir.Inst]ir.Value // what replaced each; nil if it only fed something dead
}

// New returns an empty set for a function.
func New(f *ir.Function) *Set { return &Set{rec: f.Recorder(), heirs: map[*ir.Inst]ir.Value{}} }

// Has reports whether an instruction has joined the set.
func (s *Set) Has(inst *ir.Inst) bool {
	_, ok := s.heirs[inst]
	return ok
}

// Heir returns what stands in for a member, or nil.
func (s *Set) Heir(inst *ir.Inst) ir.Value { return s.heirs[inst] }

// Add puts in the set an instruction that heir stands in for.
func (s *Set) Add(inst *ir.Inst, heir ir.Value) {
	s.order, s.heirs[inst] = append(s.order, inst), heir
	s.rec.Say(trace.DeadAdd, inst.Ref(), "%v joins DeadVals: replaced by %v", inst, heir)
}

// Absorb puts an operand in the set if its only user is there.
func (s *Set) Absorb(operand *ir.Inst) {
	if uses := operand.Uses(); len(uses) == 1 && s.Has(uses[0].User) && !s.Has(operand) {
		s.order, s.heirs[operand] = append(s.order, operand), nil
		s.rec.Say(trace.DeadAdd, operand.Ref(), "%v joins DeadVals: only %v used it", operand, uses[0].User)
	}
}

// Sweep erases the members that nothing uses, and the operands that only they kept alive.
func (s *Set) Sweep() {
	for _, inst := range s.order {
		if inst.Block() != nil && inst.IsDead() {
			s.sweepFrom(inst)
		}
	}
	s.order = nil
}

func (s *Set) sweepFrom(root *ir.Inst) {
	defer s.rec.Begin(trace.DeadSweep, root.Ref(), trace.Say("sweeps %v, and what only it kept alive", root)).End()
	for work := []*ir.Inst{root}; len(work) > 0; {
		inst := work[len(work)-1]
		work = work[:len(work)-1]
		switch {
		case inst.Block() == nil || !inst.IsDead():
			continue
		case inst != root && s.Has(inst):
			s.sweepFrom(inst)
			continue
		}
		Erase(inst, s.heirs[inst])
		for _, operand := range slices.Backward(inst.Operands()) {
			if operand, ok := operand.(*ir.Inst); ok {
				work = append(work, operand)
			}
		}
	}
}

// Erase removes an unused instruction at once. Its name goes to its heir, which may be nil.
func Erase(old *ir.Inst, heir ir.Value) {
	salvageRecords(old)
	old.Erase()
	if heir, ok := heir.(*ir.Inst); ok && heir.Block() != nil {
		ir.Inherit(heir, old)
	}
}

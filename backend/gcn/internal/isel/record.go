package isel

import (
	"fmt"

	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/trace"
)

// record runs the selection of one instruction, or with nil of the entry, as one event.
func (s *selector) record(inst *ir.Inst, choose func()) {
	s.inst = inst
	rec := s.f.Recorder()
	if rec == nil {
		choose()
		return
	}
	var subject trace.Ref
	if inst != nil {
		subject = inst.Ref()
	}
	scope, first := rec.Begin(trace.Select, subject, nil), s.f.NumInsts()
	defer scope.End()
	rec.Fold(choose)
	if inst != nil {
		s.f.NameWords(inst, s.values[inst.ID()])
	} else {
		for _, arg := range s.f.IR.Args() {
			s.f.NameWords(arg, s.values[arg.ID()])
		}
	}
	trace.DescribeByNote(scope, s.reasons, choice{trace.ID(first), trace.ID(s.f.NumInsts()), s.number(s.reason(inst))})
}

func (s *selector) reason(inst *ir.Inst) fmt.Stringer {
	switch {
	case inst == nil:
		return nil
	case inst.Op == ir.Br && inst.NumOperands() > 1:
		return s.uniform.Explain(inst.Operand(0))
	case inst.Type() == ir.Void:
		return nil
	case !s.uniform.Divergent(inst) && anyVector(s.values[inst.ID()]...):
		return uniformInVGPR
	}
	return s.uniform.Explain(inst)
}

var uniformInVGPR = trace.Say("uniform, but made by the vector unit")

// reasons has those of a function's choices. One may be nil.
type reasons struct {
	f   *mir.Function
	all []fmt.Stringer
}

// number returns a reason's place among the function's.
func (s *selector) number(reason fmt.Stringer) int32 {
	number, known := s.reasonNumbers[reason]
	if !known {
		number = int32(len(s.reasons.all))
		s.reasons.all, s.reasonNumbers[reason] = append(s.reasons.all, reason), number
	}
	return number
}

// choice is the [trace.Note] of a select event.
type choice struct {
	first, end trace.ID // of the machine instructions
	reason     int32
}

func (c choice) Detail(r *reasons, inst trace.ID) fmt.Stringer { return &chosen{c, r, inst} }

// chosen words a choice.
type chosen struct {
	choice
	*reasons
	inst trace.ID
}

// mostShown bounds the instructions that an event's sentence spells out.
const mostShown = 6

func (c *chosen) String() string { return trace.Text(c) }

func (c *chosen) AppendTo(out []byte) []byte {
	if c.inst == 0 {
		out = append(out, "the entry"...)
	} else {
		out = trace.Append(out, c.f.IR.Value(c.inst))
	}
	if reason := c.all[c.reason]; reason != nil {
		out = append(trace.Append(append(out, " ("...), reason), ')')
	}
	if c.first == c.end {
		return append(out, " needs no code here"...)
	}
	before := " becomes "
	for id := c.first; id < min(c.end, c.first+mostShown); id++ {
		out, before = c.f.Inst(id).AppendTo(append(out, before...)), "; "
	}
	if more := int(c.end-c.first) - mostShown; more > 0 {
		out = trace.Appendf(out, "; and %d more", more)
	}
	return out
}

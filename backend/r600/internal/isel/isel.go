// Package isel chooses machine instructions for legal IR.
//
// A value is a list of words: one for each scalar in it, and two for an i64. The
// bits above a narrow integer are arbitrary. Selection looks at one instruction at
// a time, and leaves constants and identities to package combine.
package isel

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/analysis/known"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir"
	"wavestep/ir/trace"
)

type (
	word  = mir.Operand
	words = []mir.Operand
)

var (
	imm  = machine.Imm
	zero = imm(0)
)

type selector struct {
	f      *machine.Function
	layout *ir.DataLayout
	facts  known.Facts
	values []words      // by the ID of an IR value
	roots  []ir.Value   // by the ID of a pointer that is derived from another
	blocks []*mir.Block // by the ID of an IR block
	ids    map[isa.Reg]word
	// implicit is where the implicit arguments start in the parameter buffer.
	implicit int64
	phis     []openPhi

	block   *mir.Block
	current *ir.Inst
	refusal error // the first
}

// openPhi is one word of a phi, which gets its arguments once all blocks have their code.
type openPhi struct {
	inst *mir.Inst
	word int
}

// Run fills an empty machine function from its IR, whose blocks must follow their dominators.
func Run(f *machine.Function) error {
	n := f.IR.NumIDs()
	s := &selector{f: f, layout: f.IR.Layout(), facts: known.New(f.IR).Unfrozen(),
		values: make([]words, n), roots: make([]ir.Value, n), blocks: make([]*mir.Block, n)}
	s.copyGraph()
	s.block = f.Blocks()[0]
	s.report(trace.Ref{}, "the entry", s.enter)
	for b := range f.IR.Blocks() {
		s.block = s.blocks[b.ID()]
		for s.current = range b.Insts() {
			if s.refusal != nil {
				return s.refusal
			}
			s.report(s.current.Ref(), s.current.String(), func() { s.values[s.current.ID()] = s.choose(s.current) })
		}
	}
	s.closePhis()
	return s.refusal
}

func (s *selector) copyGraph() {
	for b := range s.f.IR.Blocks() {
		s.blocks[b.ID()] = s.f.NewBlock(b.Name().String(), b)
		s.f.AppendBlock(s.blocks[b.ID()])
	}
	for b := range s.f.IR.Blocks() {
		for _, succ := range b.Succs() {
			mir.Connect(mir.LaneGraph, s.blocks[b.ID()], s.blocks[succ.ID()])
		}
	}
}

// selection is the detail of a select event.
type selection struct {
	what string
	made []*mir.Inst
}

func (d *selection) String() string {
	if len(d.made) == 0 {
		return d.what + " needs no instruction"
	}
	names := make([]string, len(d.made))
	for i, inst := range d.made {
		names[i] = inst.OpName()
	}
	return d.what + " becomes " + strings.Join(names, ", ")
}

// report runs a choice as one select event.
func (s *selector) report(subject trace.Ref, what string, choose func()) {
	rec, detail, first := s.f.Recorder(), &selection{what: what}, s.f.NumInsts()
	defer rec.Begin(trace.Select, subject, detail).End()
	rec.Fold(choose)
	for id := first; rec != nil && id < s.f.NumInsts(); id++ {
		detail.made = append(detail.made, s.f.Inst(trace.ID(id)))
	}
}

// refuse notes that the current instruction has no code, and returns a stand-in for its result.
func (s *selector) refuse(format string, args ...any) words {
	if s.refusal == nil {
		s.refusal = code.Refuse(s.current, "%s on R600", fmt.Sprintf(format, args...))
	}
	return words{machine.Undefined}
}

func (s *selector) emit(content mir.Content) *mir.Inst {
	return mir.Insert(mir.AtEnd(s.block), s.current, content)
}

func (s *selector) op(op isa.Op, args ...word) word {
	return s.f.Compute(mir.AtEnd(s.block), s.current, op, args...)
}

// temps returns new temps for the result of the current instruction.
func (s *selector) temps(n int) words {
	temps := make(words, n)
	for i := range temps {
		temps[i] = s.f.NewTemp(machine.Word, s.current)
	}
	return temps
}

func (s *selector) choose(inst *ir.Inst) words {
	if from := derivedFrom(inst); from != nil {
		s.roots[inst.ID()] = s.rootOf(from)
	}
	switch op := inst.Op; {
	case op == ir.Phi:
		temps := s.temps(wordsIn(inst.Type()))
		for i := range temps {
			s.phis = append(s.phis, openPhi{s.emit(mir.Content{Op: mir.Phi, Defs: temps[i : i+1]}), i})
		}
		return temps
	case op == ir.Ret:
		s.emit(mir.Content{Op: machine.Return})
	case op == ir.Br && inst.NumOperands() == 1:
		s.emit(mir.Content{Op: mir.Jump})
	case op == ir.Br:
		s.emit(machine.ALU(isa.PredSetneInt, nil, s.word(inst.Operand(0)), zero))
	case op == ir.Store:
		s.store(inst)
	case op == ir.Load:
		return s.load(inst)
	case op == ir.Alloca:
		return words{s.alloca(inst)}
	case op == ir.GetElementPtr:
		return words{s.offset(s.word(inst.Operand(0)), s.word(inst.Operand(1)))}
	case op == ir.Call:
		return s.intrinsic(inst)
	case op.IsCast():
		return s.cast(inst)
	case op == ir.ExtractElement, op == ir.InsertElement, op == ir.ExtractValue:
		return s.member(inst)
	default:
		return s.compute(inst)
	}
	return nil
}

func (s *selector) closePhis() {
	for _, phi := range s.phis {
		s.current = phi.inst.Source()
		content := phi.inst.Clone()
		for _, pred := range phi.inst.Block().Lane().Preds {
			content.Args = append(content.Args, s.words(s.current.IncomingFrom(pred.Source))[phi.word])
		}
		phi.inst.Set(content)
	}
}

func wordsIn(t *ir.Type) int {
	switch t.Kind {
	case ir.VectorKind, ir.ArrayKind:
		return t.Len * wordsIn(t.Elem)
	case ir.StructKind:
		return wordsBefore(t, len(t.Fields))
	case ir.IntKind:
		return (t.Bits + 31) / 32
	default:
		return 1
	}
}

// wordsBefore returns how many words precede a member.
func wordsBefore(t *ir.Type, member int) (n int) {
	if t.Kind != ir.StructKind {
		return member * wordsIn(t.Elem)
	}
	for _, field := range t.Fields[:member] {
		n += wordsIn(field)
	}
	return n
}

func (s *selector) member(inst *ir.Inst) words {
	whole, t, path := s.words(inst.Operand(0)), inst.Operand(0).Type(), inst.Indices
	if inst.Op != ir.ExtractValue {
		path = []int{int(ir.Number(inst.Operand(inst.NumOperands() - 1)).Bits())}
	}
	start := 0
	for _, index := range path {
		start, t = start+wordsBefore(t, index), t.Member(index)
	}
	if inst.Op == ir.InsertElement {
		return slices.Concat(whole[:start], s.words(inst.Operand(1)), whole[start+wordsIn(t):])
	}
	return whole[start:][:wordsIn(t)]
}

func (s *selector) word(v ir.Value) word { return s.words(v)[0] }

func (s *selector) words(v ir.Value) words {
	switch v := v.(type) {
	case ir.Local:
		return s.values[v.ID()]
	case *ir.Global:
		if what := machine.Unplaceable(v); what != "" {
			return s.refuse("%s", what)
		}
		return words{s.f.AddressOf(&mir.Symbol{Name: machine.Symbol(v)}, 0)}
	}
	c, t := v.(*ir.Const), v.Type()
	var parts words
	switch {
	case t == ir.I1: // Even an undefined truth value is all ones or zero.
		return words{imm(-uint32(c.Bits()))}
	case c.IsUndefined():
		return slices.Repeat(words{machine.Undefined}, wordsIn(t))
	case t.IsVector() || t.IsAggregate():
		for i := range t.Members() {
			parts = append(parts, s.words(c.Member(i))...)
		}
	default:
		for i := range wordsIn(t) {
			parts = append(parts, imm(uint32(c.Bits()>>(32*i))))
		}
	}
	return parts
}

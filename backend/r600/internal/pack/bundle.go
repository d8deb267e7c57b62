package pack

import (
	"slices"
	"strings"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir/trace"
)

// candidates bounds how many ready instructions are tried for a bundle.
const candidates = 16

// fillBundle makes one bundle. An indexed access takes two: it is returned from the
// one that holds its MOVA_INT, and must be given to the next, for its move.
func (p *packer) fillBundle(addressed *task) (indexed *task) {
	var bundle isa.Bundle
	var members []*task
	if addressed != nil {
		bundle, members = bundle.With(p.relativeMove(addressed.inst)), append(members, addressed)
		p.release(addressed.together)
	}
	for at := 0; at < min(len(p.ready[aluUnit]), candidates) && len(bundle) < isa.NumSlots; at++ {
		fuller := bundle.With(p.alu(p.ready[aluUnit][at].inst))
		if fuller == nil {
			continue
		}
		t := p.take(aluUnit, at)
		bundle, at = fuller, at-1
		if isIndexed(t.inst) {
			indexed = t
			continue
		}
		members = append(members, t)
		p.release(t.together)
	}
	p.finishBundle(bundle)
	for _, t := range members {
		p.release(t.later)
	}
	return indexed
}

// slotList words a bundle.
type slotList isa.Bundle

func (l slotList) String() string {
	words := make([]string, len(l))
	for i, inst := range l {
		words[i] = inst.Op.String() + " in " + inst.Slot.String()
	}
	return strings.Join(words, ", ")
}

// finishBundle puts a bundle's instructions in their order, and marks them with their places.
func (p *packer) finishBundle(bundle isa.Bundle) {
	p.f.Step("bundle", p.instOf(bundle[0]).Ref(), func() {
		for i, alu := range bundle {
			inst := p.instOf(alu)
			content := machine.ALU(alu.Op, inst.Defs(), inst.Args()...)
			switch {
			case alu.Op == isa.MovaInt:
				content.Defs, content.Args = nil, inst.Args()[1:2]
				inst = mir.Insert(p.end, inst.Source(), content)
			case inst.Op == machine.IndexedLoad:
				content.Args = inst.Args()[:1]
			case inst.Op == machine.IndexedStore:
				content.Defs, content.Args = inst.Args()[:1], inst.Args()[2:]
			}
			content.Extra = machine.Packed{ALU: alu, OpensClause: p.slots == 0 && i == 0, EndsBundle: i == len(bundle)-1}
			inst.Set(content)
			inst.Move(p.end)
		}
	}, "a bundle runs %v", slotList(bundle))
	p.slots, p.previous = p.slots+bundle.Size(), bundle
}

func (p *packer) instOf(alu isa.ALU) *mir.Inst { return p.f.Inst(trace.ID(alu.Origin)) }

// alu returns an instruction as it would stand in the next bundle; for an indexed access, its MOVA_INT.
func (p *packer) alu(inst *mir.Inst) isa.ALU {
	alu, args := isa.ALU{Op: isa.Op(inst.Op), Origin: isa.Origin(inst.ID())}, inst.Args()
	switch {
	case isIndexed(inst):
		alu.Op, alu.Result.Kind, args = isa.MovaInt, isa.Address, args[1:2]
	case alu.Op.Is(isa.SetsPredicate):
		alu.Result.Kind = isa.ExecMask
	default:
		alu.Result.Reg = isa.Reg(inst.Defs()[0].Reg)
	}
	for _, arg := range args {
		alu.Sources = append(alu.Sources, p.source(arg))
	}
	return alu
}

func (p *packer) relativeMove(inst *mir.Inst) isa.ALU {
	relative := isa.Operand{Kind: isa.Relative, Reg: isa.Reg(inst.Args()[0].Reg)}
	to, from := relative, relative
	if inst.Op == machine.IndexedLoad {
		to = isa.Operand{Kind: isa.Register, Reg: isa.Reg(inst.Defs()[0].Reg)}
	} else {
		from = p.source(inst.Args()[2])
	}
	return isa.ALU{Op: isa.Mov, Result: to, Sources: []isa.Operand{from}, Origin: isa.Origin(inst.ID())}
}

// source prefers PV and PS to the register that the last bundle wrote, since they need no read port.
func (p *packer) source(o mir.Operand) (s isa.Operand) {
	switch target := p.f.Target(o).(type) {
	case machine.Parameter:
		s = isa.Operand{Kind: isa.Cached, Reg: isa.Reg(target)}
	case *mir.Symbol:
		s = isa.Constant(isa.Word{Bits: uint32(o.Value()), Symbol: target.Name})
	default:
		s = isa.Constant(isa.Word{Bits: uint32(o.Value())})
	}
	if o.HasReg() {
		s = isa.Operand{Kind: isa.Register, Reg: isa.Reg(o.Reg)}
		if at := slices.IndexFunc(p.previous, func(alu isa.ALU) bool { return alu.Result == s }); at >= 0 {
			s = isa.Operand{Kind: isa.Previous, Reg: isa.Reg(p.previous[at].Slot)}
		}
	}
	s.Neg, s.Abs = o.Flags&mir.Neg != 0, o.Flags&mir.Abs != 0
	return s
}

package analysis

import (
	"cmp"
	"slices"

	"wavestep/ir"
	"wavestep/ir/graph"
	"wavestep/ir/target"
)

// LiveValue is a value with the registers that it occupies.
type LiveValue struct {
	Value ir.Local
	Registers
}

// Pressure estimates from IR how many registers are in use at each instruction.
// A uniform value takes SGPRs and a divergent one VGPRs, except that a divergent
// i1 is a lane mask in SGPRs. The address of a fixed alloca is a constant.
//
// An instruction is measured just after it, with its result, unless more is
// live just before it. The function may be in the middle of a rewrite.
type Pressure struct {
	cfg   *CFG
	cpu   *target.CPU
	live  *liveness
	sizes []Registers // of each value, by ID
	at    []Registers // by ID
}

// NewPressure measures the function that u describes.
func NewPressure(u *Uniformity, cpu *target.CPU) *Pressure {
	cfg := u.cfg
	p := &Pressure{cfg: cfg, cpu: cpu, live: newLiveness(cfg),
		sizes: make([]Registers, cfg.fn.NumIDs()), at: make([]Registers, cfg.fn.NumIDs())}
	for _, arg := range cfg.fn.Args() {
		p.declare(u, arg, graph.None)
	}
	for inst := range cfg.fn.Insts() {
		if !IsFixedAlloca(inst) {
			p.declare(u, inst, cfg.Node(inst.Block()))
		}
	}
	live := liveSet{sizes: p.sizes, place: make([]int, len(p.sizes))}
	for n, b := range cfg.blocks {
		live.reset(p.live.out[n])
		for inst := b.Last(); inst != nil; inst = inst.Prev() {
			live.add(inst)
			after := live.total
			live.stepOver(inst)
			p.at[inst.ID()] = after
			if live.total.Compare(after) > 0 {
				p.at[inst.ID()] = live.total
			}
		}
	}
	return p
}

func (p *Pressure) declare(u *Uniformity, v ir.Local, def int) {
	size := p.sizeOf(v.Type(), u.Divergent(v) || slices.ContainsFunc(v.Uses(), u.divergentUse))
	p.sizes[v.ID()] = size
	if size != (Registers{}) {
		p.live.add(v, def)
	}
}

func (p *Pressure) sizeOf(t *ir.Type, divergent bool) (size Registers) {
	const registerBits = 32
	switch {
	case t.Kind == ir.StructKind:
		for _, field := range t.Fields {
			size = size.plus(1, p.sizeOf(field, divergent))
		}
		return size
	case t.Kind == ir.ArrayKind:
		return size.plus(t.Len, p.sizeOf(t.Elem, divergent))
	case t.Scalar() == ir.I1 && divergent:
		return Registers{SGPRs: t.Lanes() * max(p.cpu.WaveSize/registerBits, 1)}
	}
	words := int(ir.AlignUp(p.cfg.fn.Layout().Bits(t), registerBits) / registerBits)
	if divergent {
		return Registers{VGPRs: words}
	}
	return Registers{SGPRs: words}
}

// At returns the pressure at an instruction; it is zero for one that is not in the function.
func (p *Pressure) At(inst *ir.Inst) Registers {
	if int(inst.ID()) >= len(p.at) {
		return Registers{}
	}
	return p.at[inst.ID()]
}

// Live returns the values that make up the pressure at an instruction, the largest first.
func (p *Pressure) Live(inst *ir.Inst) []LiveValue {
	if inst == nil || p.cfg.Node(inst.Block()) == graph.None {
		return nil
	}
	live := liveSet{sizes: p.sizes, place: make([]int, len(p.sizes))}
	live.reset(p.live.out[p.cfg.Node(inst.Block())])
	for later := inst.Block().Last(); later != inst; later = later.Prev() {
		live.stepOver(later)
	}
	live.add(inst)
	if live.total != p.At(inst) {
		live.stepOver(inst)
	}
	values := make([]LiveValue, len(live.members))
	for i, v := range live.members {
		values[i] = LiveValue{v, p.sizes[v.ID()]}
	}
	slices.SortFunc(values, func(a, b LiveValue) int {
		return cmp.Or(b.Compare(a.Registers), cmp.Compare(a.Value.ID(), b.Value.ID()))
	})
	return values
}

// liveSet is the values live at one point of a backward walk.
type liveSet struct {
	sizes   []Registers
	members []ir.Local
	place   []int // by ID: one more than the index in members, or 0
	total   Registers
}

func (s *liveSet) reset(values []ir.Local) {
	for len(s.members) > 0 {
		s.remove(s.members[0])
	}
	for _, v := range values {
		s.add(v)
	}
}

func (s *liveSet) add(v ir.Local) {
	if size := s.sizes[v.ID()]; s.place[v.ID()] == 0 && size != (Registers{}) {
		s.members = append(s.members, v)
		s.place[v.ID()], s.total = len(s.members), s.total.plus(1, size)
	}
}

func (s *liveSet) remove(v ir.Local) {
	if place := s.place[v.ID()]; place != 0 {
		last := s.members[len(s.members)-1]
		s.members[place-1], s.place[last.ID()] = last, place
		s.members = s.members[:len(s.members)-1]
		s.place[v.ID()], s.total = 0, s.total.plus(-1, s.sizes[v.ID()])
	}
}

// stepOver moves the point from after an instruction to before it.
func (s *liveSet) stepOver(inst *ir.Inst) {
	s.remove(inst)
	if inst.Op == ir.Phi {
		return
	}
	for i := range inst.NumOperands() {
		if v, ok := inst.Operand(i).(ir.Local); ok {
			s.add(v)
		}
	}
}

// Package regalloc gives each temp a channel of a T register, and leaves SSA form.
//
// It first adds copies, for phis and wherever an instruction is particular about its
// operands. It then builds the interference graph, merges the ends of every copy that
// it can, and colours what remains (Chaitin and others, "Register Allocation via
// Coloring", 1981). A result's channel decides its slot in a bundle, and a reused
// channel orders two instructions, so colours are handed out in rotation.
// Nothing is spilled: a kernel that does not fit is refused.
package regalloc

import (
	"slices"

	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir/trace"
)

const channels = machine.Registers * isa.Channels

// node is a temp in the interference graph, or several that have been merged.
type node struct {
	leader     mir.Temp // of the merged temps; the node's own if it leads
	neighbours []mir.Temp
	// tied says that something other than interference decides the node's channel.
	tied     bool
	reg      mir.Reg
	coloured bool
}

type allocator struct {
	f     *machine.Function
	nodes []node
	// groups lists the temps that must fill one register from channel X on.
	groups [][]mir.Temp
	// limit is the first channel past those in rotation; given says when each was last handed out.
	limit mir.Reg
	given [channels]int
	clock int
	// frugal gives up rotation, and ties no value to a channel for longer than it must.
	frugal bool
}

// Run allocates a function's registers. Copies that remain become MOV instructions.
func Run(f *machine.Function) error {
	pressure := mir.NewPressure(f.Function)
	pressure.Report()
	need := pressure.Peak().VGPRs + f.Indexed.Len()
	if need > channels {
		return tooMany(need)
	}
	a := &allocator{f: f, limit: mir.Reg(min(need/isa.Channels+2, machine.Registers) * isa.Channels)}
	a.constrain()
	if !a.colour() {
		f.Recorder().Say(trace.Assign, trace.Ref{}, "the registers are too crowded for rotation, so each value takes the first that is free")
		a.limit, a.frugal = 0, true
		if !a.colour() {
			return tooMany(need)
		}
	}
	a.rewrite()
	return nil
}

func tooMany(need int) error {
	return code.Refuse(nil, "%d dwords live at once on R600, which has %d registers of four and does not spill", need, machine.Registers)
}

func (a *allocator) node(t mir.Temp) *node {
	for a.nodes[t].leader != t {
		a.nodes[t].leader = a.nodes[a.nodes[t].leader].leader
		t = a.nodes[t].leader
	}
	return &a.nodes[t]
}

// build makes each result interfere with all that is live after it, but for the source of a copy.
func (a *allocator) build() {
	a.nodes = make([]node, a.f.NumTemps())
	for t := range a.nodes {
		a.nodes[t].leader = mir.Temp(t)
	}
	for _, t := range slices.Concat(a.groups...) {
		a.nodes[t].tied = true
	}
	liveness := mir.NewLiveness(a.f.Function)
	var live mir.TempSet
	for _, b := range a.f.Blocks() {
		live.Reset(liveness.Out(b))
		for inst := range b.Backward() {
			addTemps(&live, inst.Defs())
			for _, def := range inst.Defs() {
				if live.Remove(def.Temp()) {
					a.define(inst, def, live.Members())
				}
			}
			addTemps(&live, inst.Args())
		}
	}
}

func addTemps(live *mir.TempSet, operands []mir.Operand) {
	for _, o := range operands {
		if o.IsTemp() {
			live.Add(o.Temp())
		}
	}
}

func (a *allocator) define(inst *mir.Inst, def mir.Operand, live []mir.Temp) {
	n := &a.nodes[def.Temp()]
	if def.HasReg() {
		n.tied, n.coloured, n.reg = true, true, def.Reg
	}
	for _, other := range live {
		if inst.Op != mir.Copy || inst.Args()[0].Temp() != other {
			n.neighbours = append(n.neighbours, other)
			a.nodes[other].neighbours = append(a.nodes[other].neighbours, def.Temp())
		}
	}
}

func (a *allocator) coalesce() {
	for inst := range a.f.Insts() {
		if inst.Op != mir.Copy || !inst.Defs()[0].IsTemp() || !inst.Args()[0].IsTemp() {
			continue
		}
		large, small := a.node(inst.Defs()[0].Temp()), a.node(inst.Args()[0].Temp())
		if len(large.neighbours) < len(small.neighbours) {
			large, small = small, large
		}
		isLarge := func(t mir.Temp) bool { return a.node(t) == large }
		binds := large.tied && small.tied || a.frugal && (large.tied || small.tied)
		if large == small || binds || slices.ContainsFunc(small.neighbours, isLarge) {
			continue
		}
		if small.tied {
			large.tied, large.coloured, large.reg = true, small.coloured, small.reg
		}
		large.neighbours = append(large.neighbours, small.neighbours...)
		small.leader, small.neighbours = large.leader, nil
	}
}

// taken returns the channels that a temp cannot have.
func (a *allocator) taken(t mir.Temp) mir.RegSet {
	taken := a.f.Indexed
	for _, other := range a.node(t).neighbours {
		if n := a.node(other); n.coloured {
			taken.Add(n.reg, 1)
		}
	}
	return taken
}

// colour serves the groups first, since they have the least choice.
func (a *allocator) colour() bool {
	a.build()
	a.coalesce()
	for _, group := range a.groups {
		if !a.assign(group, isa.Channels) {
			return false
		}
	}
	for inst := range a.f.Insts() {
		for _, def := range inst.Defs() {
			if def.IsTemp() && !a.node(def.Temp()).coloured && !a.assign([]mir.Temp{def.Temp()}, 1) {
				return false
			}
		}
	}
	return true
}

// assign gives some temps consecutive channels from a multiple of stride on: those
// in rotation that have rested longest, or else the first beyond.
func (a *allocator) assign(temps []mir.Temp, stride mir.Reg) bool {
	var taken [isa.Channels]mir.RegSet
	for k, t := range temps {
		taken[k] = a.taken(t)
	}
	best, found := mir.Reg(0), false
	for r := mir.Reg(0); r < channels && (r < a.limit || !found); r += stride {
		free := true
		for k := range temps {
			free = free && !taken[k].Has(r+mir.Reg(k))
		}
		if free && (!found || a.given[r] < a.given[best]) {
			best, found = r, true
		}
	}
	a.clock++
	if !a.frugal {
		a.limit = max(a.limit, (best/isa.Channels+1)*isa.Channels)
	}
	for k, t := range temps {
		n := a.node(t)
		n.reg, n.coloured = best+mir.Reg(k), true
		a.given[n.reg] = a.clock
	}
	return found
}

func (a *allocator) rewrite() {
	rec := a.f.Recorder()
	for inst := range a.f.Insts() {
		content := inst.Clone()
		for _, operands := range [...][]mir.Operand{content.Defs, content.Args} {
			for k, o := range operands {
				if o.IsTemp() {
					operands[k].Reg, operands[k].Flags = a.node(o.Temp()).reg, o.Flags|mir.Assigned
				}
			}
		}
		for _, def := range content.Defs {
			if def.IsTemp() {
				rec.Say(trace.Assign, def.Temp().Ref(), "%v gets %v", def.Temp(), isa.Reg(def.Reg))
			}
		}
		rec.Fold(func() { settle(inst, content) })
	}
}

// settle gives an instruction its registers. A copy becomes a move, or is not needed.
func settle(inst *mir.Inst, content mir.Content) {
	if content.Op == mir.Copy {
		if from := content.Args[0]; from.Kind == mir.Undef || from.HasReg() && from.Reg == content.Defs[0].Reg {
			inst.Erase()
			return
		}
		content.Op = mir.Op(isa.Mov)
	}
	inst.Set(content)
}

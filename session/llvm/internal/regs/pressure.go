// Package regs measures the register pressure of LLVM's machine IR.
//
// Liveness is kept for each lane, so that the dead half of a tuple does not count.
// For virtual registers it spreads from each use backwards along the edges, at a
// cost in proportion to the live ranges. For physical ones, LLVM lists it at each block.
// The pressure at an instruction is the greater of what is live before it, and what
// is live after it together with all that it writes.
package regs

import (
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/ir/graph"
	"wavestep/session/internal/dump"
)

// Pressure is the registers in use along one machine function.
type Pressure struct {
	At   []analysis.Registers // for each line; zero at a label
	Peak analysis.Registers   // the most of each bank
	// PeakLine is the first line with the most vector registers and, among those, the most SGPRs; or -1.
	PeakLine int
	// Extent is one more than the highest physical register of each bank that is named.
	Extent analysis.Registers
	// Allocated says that no virtual register is left.
	Allocated bool

	flow      *blockGraph
	registers []register
	accesses  [][]access // by line
	out       []map[int]lanes
}

type register struct {
	class
	name     string
	physical bool
	written  lanes // anywhere in the function; the other lanes never hold a value
}

// access is an operand, or one unit of a physical operand.
type access struct {
	register int
	lanes    lanes
	*dump.Operand
}

// blockGraph is the control flow of a machine function.
type blockGraph struct {
	*graph.Lists
	starts []int // the line of each block's label, and then the number of lines
	nodes  map[string]int
}

// newBlockGraph returns the graph that the blocks' lists of successors give.
func newBlockGraph(f *dump.Function) *blockGraph {
	flow := &blockGraph{nodes: map[string]int{}}
	for i := range f.Lines {
		if f.Lines[i].Label {
			flow.nodes[f.Lines[i].Name()] = len(flow.starts)
			flow.starts = append(flow.starts, i)
		}
	}
	flow.Lists = graph.New(len(flow.starts))
	for n, start := range flow.starts {
		for _, name := range f.Lines[start].Successors {
			if to, ok := flow.nodes[name]; ok {
				flow.AddEdge(n, to)
			}
		}
	}
	flow.starts = append(flow.starts, len(f.Lines))
	return flow
}

// blockAt returns the block that holds a line.
func (f *blockGraph) blockAt(line int) int {
	n, _ := slices.BinarySearch(f.starts, line+1)
	return n - 1
}

// Measure returns the pressure of a machine function. Physical registers count only once
// allocation has begun, and then in the banks that have no virtual register left.
// Before that they only pass arguments, and LLVM's own tracker leaves them out too.
func Measure(f *dump.Function, waveSize int, allocating bool) *Pressure {
	p := &Pressure{At: make([]analysis.Registers, len(f.Lines)), PeakLine: -1, flow: newBlockGraph(f), accesses: make([][]access, len(f.Lines))}
	p.readOperands(f, waveSize)
	var virtual [uncounted + 1]bool
	for _, r := range p.registers {
		virtual[r.bank] = virtual[r.bank] || !r.physical
	}
	p.Allocated = !slices.Contains(virtual[:], true)
	allocating = allocating || p.Allocated
	for i, r := range p.registers {
		if r.physical && (!allocating || virtual[r.bank]) {
			p.registers[i].bank = uncounted
		}
	}
	p.spreadLiveness()
	for n := range p.flow.Len() {
		p.walk(n, func(line int, live *liveSet) { p.At[line] = p.At[line].Max(live.total) })
	}
	for i, at := range p.At {
		p.Peak = p.Peak.Max(at)
		if !f.Lines[i].Label && (p.PeakLine < 0 || at.Compare(p.At[p.PeakLine]) > 0) {
			p.PeakLine = i
		}
	}
	return p
}

func (p *Pressure) readOperands(f *dump.Function, waveSize int) {
	ids, classes, tuples := map[string]int{}, map[string]class{}, map[string][]Unit{}
	idOf := func(r register) int {
		id, known := ids[r.name]
		if !known {
			id, ids[r.name] = len(p.registers), len(p.registers)
			p.registers = append(p.registers, r)
		}
		return id
	}
	for i := range f.Lines {
		line := &f.Lines[i]
		if line.IsBundle() {
			continue
		}
		p.accesses[i] = make([]access, 0, len(line.Registers))
		for k := range line.Registers {
			o := &line.Registers[k]
			if strings.HasPrefix(o.Name, "$") {
				units := memo(tuples, o.Name, Units)
				for word, u := range units {
					if o.Lanes != 0 && len(units) > 1 {
						u.lanes &= lanes(o.Lanes >> (2 * word))
					}
					p.Extent = p.Extent.Max(analysis.Registers{}.With(u.Bank, u.Index+1))
					p.accesses[i] = append(p.accesses[i], access{idOf(register{class{u.Bank, lanesOf(32)}, u.Name, true, lanesOf(32)}), u.lanes, o})
				}
				continue
			}
			c := memo(classes, o.Class, func(name string) class { return classNamed(name, waveSize) })
			a := access{idOf(register{class: c, name: o.Name}), c.all, o}
			if o.Sub != "" {
				a.lanes = subLanes(o.Sub)
			}
			if o.Def {
				p.registers[a.register].written |= a.lanes
			}
			p.accesses[i] = append(p.accesses[i], a)
		}
	}
}

func memo[V any](known map[string]V, key string, compute func(string) V) V {
	value, ok := known[key]
	if !ok {
		value = compute(key)
		known[key] = value
	}
	return value
}

// reads returns the lanes that an access needs live in its own block.
func (p *Pressure) reads(a access) lanes {
	if a.Def || a.Undef || a.From != "" && !p.registers[a.register].physical {
		return 0
	}
	return a.lanes & p.registers[a.register].written
}

// ends returns the lanes whose earlier value an access ends. A write marked undef ends them all.
func (a access) ends() lanes {
	switch {
	case !a.Def:
		return 0
	case a.Undef:
		return ^lanes(0)
	}
	return a.lanes
}

// spreadLiveness finds what is live at the end of each block.
func (p *Pressure) spreadLiveness() {
	type demand struct {
		block, register int
		lanes           lanes
	}
	var work []demand // each is live at the end of its block
	liveInto := func(n, register int, l lanes) {
		for _, pred := range p.flow.Preds(n) {
			work = append(work, demand{pred, register, l})
		}
	}
	ended := make([]map[int]lanes, p.flow.Len())
	p.out = make([]map[int]lanes, p.flow.Len())
	for n := range ended {
		ended[n], p.out[n] = map[int]lanes{}, map[int]lanes{}
		for _, a := range p.accesses[p.flow.starts[n]] {
			liveInto(n, a.register, a.lanes)
		}
		for _, accesses := range p.accesses[p.flow.starts[n]+1 : p.flow.starts[n+1]] {
			for _, a := range accesses {
				if p.registers[a.register].physical {
					continue
				}
				if pred, ok := p.flow.nodes[a.From]; ok && !a.Def && !a.Undef {
					work = append(work, demand{pred, a.register, a.lanes})
				} else if l := p.reads(a) &^ ended[n][a.register]; l != 0 {
					liveInto(n, a.register, l)
				}
			}
			for _, a := range accesses {
				if a.Def {
					ended[n][a.register] |= a.ends()
				}
			}
		}
	}
	for len(work) > 0 {
		d := work[len(work)-1]
		work = work[:len(work)-1]
		fresh := d.lanes &^ p.out[d.block][d.register]
		if fresh == 0 {
			continue
		}
		p.out[d.block][d.register] |= fresh
		if through := fresh &^ ended[d.block][d.register]; through != 0 && !p.registers[d.register].physical {
			liveInto(d.block, d.register, through)
		}
	}
}

// liveSet is the live lanes of each register, with their sum.
type liveSet struct {
	registers []register
	lanes     map[int]lanes
	total     analysis.Registers
}

func (s *liveSet) set(register int, l lanes) {
	if bank := s.registers[register].bank; bank != uncounted {
		s.total = s.total.With(bank, l.registers()-s.lanes[register].registers())
		s.lanes[register] = l
	}
}

// walk goes backwards through a block, and shows each instruction's two states: after it and before it.
func (p *Pressure) walk(n int, look func(line int, live *liveSet)) {
	live := &liveSet{registers: p.registers, lanes: make(map[int]lanes, len(p.out[n]))}
	for register, l := range p.out[n] {
		live.set(register, l)
	}
	for line := p.flow.starts[n+1] - 1; line > p.flow.starts[n]; line-- {
		apply := func(change func(a access, now lanes) lanes) {
			for _, a := range p.accesses[line] {
				live.set(a.register, change(a, live.lanes[a.register]))
			}
		}
		apply(func(a access, now lanes) lanes { return now | a.lanes&a.ends() })
		look(line, live)
		// What is written early cannot share a register with what is read.
		apply(func(a access, now lanes) lanes {
			if a.EarlyClobber {
				return now
			}
			return now &^ a.ends()
		})
		apply(func(a access, now lanes) lanes { return now | p.reads(a) })
		look(line, live)
		apply(func(a access, now lanes) lanes { return now &^ a.ends() })
		apply(func(a access, now lanes) lanes { return now | p.reads(a) })
	}
}

// Live returns the registers that make up the pressure at a line, each with its live part.
func (p *Pressure) Live(line int) map[string]analysis.Registers {
	var values map[string]analysis.Registers
	var most analysis.Registers
	p.walk(p.flow.blockAt(line), func(at int, live *liveSet) {
		if at != line || values != nil && live.total.Compare(most) <= 0 {
			return
		}
		values, most = map[string]analysis.Registers{}, live.total
		for id, l := range live.lanes {
			if r := p.registers[id]; l != 0 {
				var count analysis.Registers
				count = count.With(r.bank, l.registers())
				values[r.name] = count
			}
		}
	})
	return values
}

// Range returns the lines at which any part of a register is live, or is written.
func (p *Pressure) Range(name string) (lines []int) {
	id := slices.IndexFunc(p.registers, func(r register) bool { return r.name == name })
	for n := 0; id >= 0 && n < p.flow.Len(); n++ {
		p.walk(n, func(line int, live *liveSet) {
			if live.lanes[id] != 0 {
				lines = append(lines, line)
			}
		})
	}
	return slices.Compact(lines)
}

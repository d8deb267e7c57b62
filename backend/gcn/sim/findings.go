package sim

// This file joins the machine to package sanitize, and names what its findings are about.

import (
	"cmp"
	"errors"
	"fmt"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/sanitize"
)

// search is the state of the search for races and unwritten values. No snapshot has it.
type search struct {
	*sanitize.Sanitizer
	// local says which bits of the group's LDS are unwritten.
	local memoryTaint
	// parts counts the accesses that the current instruction has made.
	parts int
	moved footprint
	trial trialRoom
}

func (m *Machine) startSearch() {
	m.sanitizer = sanitize.New(names{m}, m.waveSize, m.limits)
	m.search = &search{Sanitizer: m.sanitizer}
	for _, w := range m.waves {
		w.taint = new(taint)
	}
}

// endSearch keeps the findings so far, and looks for no more.
func (m *Machine) endSearch() {
	m.search = nil
	m.endTaint()
}

// endTaint leaves only the search for races.
func (m *Machine) endTaint() {
	for _, w := range m.waves {
		w.taint = nil
	}
}

// Findings returns what the launch has shown so far. A fault that ended it is the last.
// The search for the others ends at the first [Machine.Restore].
func (m *Machine) Findings() []launch.Finding {
	findings := m.sanitizer.Findings()
	fault, failed := errors.AsType[*launch.Fault](m.fault)
	if kind, ok := launch.KindOf(m.fault); ok && failed {
		findings = append(findings, launch.Finding{Kind: kind, Text: fault.Err.Error(), Variable: m.faultVariable, Site: m.faultSite})
	}
	return findings
}

// noteFault keeps what [Machine.Findings] needs of a lane's fault in the step being taken.
func (w *Wave) noteFault(in *inst, lane int, err error) {
	m := w.machine
	site := names{m}.Site(in.index)
	site.Step, site.WorkItem, site.Wave, site.Lane = m.steps-1, m.group.GlobalID(w.firstItem()+lane), w.index, lane
	m.faultSite = site
	if in.info.Format == isa.SMEM {
		lane = 0
	}
	if at := &m.locations[lane]; errors.Is(err, launch.ErrOutOfBounds) {
		m.faultVariable, _ = names{m}.Variable(observedSpaces[at.space], at.address)
	}
}

// lane returns a lane in the step being taken.
func (w *Wave) lane(in *inst, lane int) sanitize.Lane {
	return sanitize.Lane{Step: w.machine.steps - 1, Inst: in.index, Wave: w.index, Lane: lane}
}

// names is the machine as a [sanitize.Program].
type names struct{ *Machine }

func (n names) Site(index int) launch.Site {
	in := n.program.at(index)
	site := launch.Site{Inst: "(no instruction)", Code: launch.Position{File: n.program.File, Line: in.Line, Address: in.fileAddress()}}
	if in.Op != isa.Invalid {
		site.Inst = in.String()
	}
	source := in.Source
	if source == nil {
		source = n.program.sourceNear(in)
		site.Near = source != nil
	}
	if source != nil {
		site.File, site.Line = source.File, source.Line
	}
	return site
}

// sourceNear returns a line for an instruction that has none, as one that merges several:
// that which made what it stores, or else the last before it in its function. It may be nil.
func (p *Program) sourceNear(in *inst) (nearest *object.Location) {
	const reach = 256
	for i := in.index - 1; i >= max(in.index-reach, 0) && p.Code[i].Op != isa.SEndpgm && p.Code[i].Op != isa.SSetpcB64; i-- {
		before := &p.Code[i]
		if data := in.memory.Data[0]; data != nil && before.Source != nil && before.Dst[0].Overlaps(data) {
			return before.Source
		}
		nearest = cmp.Or(nearest, before.Source)
	}
	return nearest
}

// Variable knows arguments and the program's data. Machine code has no names for static LDS or scratch memory.
func (n names) Variable(space ir.AddrSpace, address uint64) (name string, offset uint64) {
	if space == ir.GlobalSpace && address < launch.LowestAddress {
		return n.symbolAt(address)
	}
	buffer, _ := n.memory.Near(address)
	for i, arg := range n.launch.Args {
		switch start := n.dispatch.Pointers[i]; {
		case space == ir.GlobalSpace && arg.Kind == launch.Buffer && start == buffer:
			return cmp.Or(n.argNames[i], fmt.Sprint("buffer ", i)), address - start
		case space == ir.LocalSpace && arg.Kind == launch.Local && address-start < arg.Len():
			return cmp.Or(n.argNames[i], fmt.Sprint("local argument ", i)), address - start
		}
	}
	return "", 0
}

func (n names) symbolAt(address uint64) (name string, offset uint64) {
	i := n.program.sectionNear(address)
	if i < 0 || address < n.program.Data[i].Address {
		return "", 0
	}
	for _, symbol := range n.program.SymbolsIn(n.program.Data[i].Address, address+1) {
		if symbol.Kind != object.Function {
			name, offset = symbol.Name, address-symbol.Address
		}
	}
	return name, offset
}

package sim

// This file joins the machine to package sanitize.

import (
	"errors"

	"wavestep/backend/gcn/isa"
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

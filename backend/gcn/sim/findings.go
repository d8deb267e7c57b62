package sim

import (
	"errors"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

// Findings returns what the launch has shown so far. A fault that ended it is the last.
func (m *Machine) Findings() (findings []launch.Finding) {
	fault, failed := errors.AsType[*launch.Fault](m.fault)
	if kind, ok := launch.KindOf(m.fault); ok && failed {
		findings = append(findings, launch.Finding{Kind: kind, Text: fault.Err.Error(), Site: m.faultSite})
	}
	return findings
}

// siteOf returns what is known of an instruction before it runs.
func (p *Program) siteOf(in *inst) launch.Site {
	site := launch.Site{Inst: "(no instruction)", Code: launch.Position{File: p.File, Line: in.Line, Address: in.fileAddress()}}
	if in.Op != isa.Invalid {
		site.Inst = in.String()
	}
	if in.Source != nil && in.Source.Line != 0 {
		site.File, site.Line = in.Source.File, in.Source.Line
	}
	return site
}

// site returns that of a lane in the step being taken.
func (w *Wave) site(in *inst, lane int) launch.Site {
	m := w.machine
	site := m.program.siteOf(in)
	site.Step, site.WorkItem, site.Wave, site.Lane = m.steps-1, m.group.GlobalID(w.firstItem()+lane), w.index, lane
	return site
}

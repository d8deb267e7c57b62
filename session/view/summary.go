package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"wavestep/analysis"
	"wavestep/session/symbol"
)

// Summary is a function's register peak with what makes it up. Its JSON starts a line of `wavestep pressure --json`.
type Summary struct {
	Function   string `json:"function"`
	CPU        string `json:"cpu"`
	CPUAssumed bool   `json:"cpu_assumed"`
	Registers
	Estimated bool `json:"estimated"` // from IR, and so no measure of any code
	// Occupancy and Limit are nil where they are not known.
	Occupancy *int           `json:"occupancy"`
	Limit     *string        `json:"limit"`
	Basis     string         `json:"basis"`
	At        string         `json:"at"`
	Source    string         `json:"source,omitempty"`
	Live      []Live         `json:"live"`
	Lines     []LinePressure `json:"lines"`

	cpu   string
	limit analysis.Limit
}

// LinePressure is the most registers in use at the instructions that come from one line of the source.
type LinePressure struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Registers
	Instructions int `json:"instructions"`
}

// Summary sums up [Viewer.Peak]. Its occupancy is that which the peak allows, or that of finished code.
func (v *Viewer) Summary() Summary {
	p, live := v.Peak()
	cpu := v.src.CPU()
	s := Summary{Function: v.Function(), CPU: cpu.Name, CPUAssumed: cpu.Assumed, cpu: cpu.Label(), Registers: p.Peak, Estimated: p.Estimated,
		Basis: p.Basis, At: p.PeakInst, Live: append([]Live{}, live...), Lines: append([]LinePressure{}, v.bySourceLine(p)...)}
	if p.Empty == "" {
		s.Source = v.locationOf(p.Insts[p.PeakIndex]).String()
	}
	if f := v.Finished(); f != nil {
		p.Occupancy = f.Allocation().Occupancy
	}
	s.SetOccupancy(p.Occupancy)
	return s
}

func (v *Viewer) bySourceLine(p Pressure) []LinePressure {
	lines := map[Location]LinePressure{}
	for i, inst := range p.Insts {
		if at := v.locationOf(inst); at.Line != 0 {
			key := Location{File: at.File, Line: at.Line}
			lines[key] = LinePressure{at.File, at.Line, lines[key].Max(p.Series[i]), lines[key].Instructions + 1}
		}
	}
	return slices.SortedFunc(maps.Values(lines), func(a, b LinePressure) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
}

// SetOccupancy replaces the occupancy, by one that may be unknown.
func (s *Summary) SetOccupancy(o analysis.Occupancy) {
	s.Occupancy, s.Limit, s.limit = nil, nil, o.Limit
	if o.Waves > 0 {
		s.Occupancy = &o.Waves
	}
	if o.Limit != "" {
		s.Limit = new(o.Limit.Resource())
	}
}

// String words the peak and the occupancy.
func (s Summary) String() string {
	occupancy := "unknown"
	switch {
	case s.Limit != nil:
		occupancy = fmt.Sprintf("%d, limited by %s,", *s.Occupancy, s.limit)
	case s.Occupancy != nil:
		occupancy = fmt.Sprint(*s.Occupancy)
	}
	return fmt.Sprintf("@%s: %s %s, %s (%s)\n  occupancy %s on %s\n", symbol.Full(s.Function), pick(s.Estimated, "estimated peak", "peak"),
		Count(s.VGPRs, "VGPR"), Count(s.SGPRs, "SGPR"), s.Basis, occupancy, s.cpu)
}

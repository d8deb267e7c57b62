package view

import "wavestep/analysis"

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
	// Holders divides what is live by the line that defines it.
	Holders []Holder `json:"holders"`
	// The rest is set by [Viewer.Conclude]. LDSBytes is static and dynamic.
	NextWave   *analysis.NextWave `json:"next_wave,omitempty"`
	LDSBytes   int64              `json:"lds_bytes,omitempty"`
	LacksLDS   bool               `json:"lds_unknown,omitempty"`
	Unresolved []string           `json:"unresolved,omitempty"`
	Taken      Registers          `json:"-"`
	// Origin is the folder of a kernel from Triton's cache, where a report has several.
	Origin string `json:"folder,omitempty"`

	IsKernel  bool           `json:"-"`
	CPULabel  string         `json:"-"`
	LimitedBy analysis.Limit `json:"-"`
}

// Final is what a compiler knows of a function's final code.
type Final struct {
	IsKernel  bool
	Occupancy analysis.Occupancy
	// Taken is the registers that the occupancy rests on.
	Taken Registers
	// LacksLDS says that it takes dynamic LDS of which nothing gives the size.
	LacksLDS bool
	// Unresolved lists the functions that it may call and that the input does not define.
	Unresolved []string
}

// Summary sums up [Viewer.Peak]. Its occupancy is that which the peak allows, or that of finished code.
func (v *Viewer) Summary() Summary {
	p, live := v.Peak()
	cpu := v.src.CPU()
	s := Summary{Function: v.Function(), CPU: cpu.Name, CPUAssumed: cpu.Assumed, CPULabel: cpu.Label(), Registers: p.Peak, Estimated: p.Estimated,
		Basis: p.Basis, At: p.PeakInst, Live: append([]Live{}, live...), Lines: append([]LinePressure{}, v.bySourceLine(p, live)...),
		Holders: append([]Holder{}, holders(live, 0)...)}
	if p.Empty == "" {
		s.Source = v.locationOf(p.Insts[p.PeakIndex]).String()
	}
	if f := v.Finished(); f != nil {
		p.Occupancy = f.Allocation().Occupancy
	}
	s.setOccupancy(p.Occupancy)
	return s
}

// Conclude is [Viewer.Summary] with the occupancy of the final code, and the way to a higher one. Code that is not whole has neither.
func (v *Viewer) Conclude(final Final) Summary {
	s := v.Summary()
	s.IsKernel, s.Taken, s.LacksLDS, s.Unresolved = final.IsKernel, final.Taken, final.LacksLDS, final.Unresolved
	if len(final.Unresolved) > 0 {
		final.Occupancy = analysis.Occupancy{}
	}
	s.setOccupancy(final.Occupancy)
	if r := v.src.Residency(); r != nil {
		s.LDSBytes = r.LDSBytes()
		if s.Limit != nil {
			s.NextWave = r.Next(final.Taken)
		}
	}
	return s
}

// Peak returns the summary itself, which a compiler's report has embedded.
func (s *Summary) Peak() *Summary { return s }

func (s *Summary) setOccupancy(o analysis.Occupancy) {
	s.Occupancy, s.Limit, s.LimitedBy = nil, nil, o.Limit
	if o.Waves > 0 {
		s.Occupancy = &o.Waves
	}
	if o.Limit != "" {
		s.Limit = new(o.Limit.Resource())
	}
}

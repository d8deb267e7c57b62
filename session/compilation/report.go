package compilation

import (
	"fmt"
	"maps"

	"wavestep/analysis"
	"wavestep/backend"
	"wavestep/session/compiler"
	"wavestep/session/view"
)

// peakReport is a line of `wavestep pressure --json`.
type peakReport struct {
	view.Summary
	Allocated *backend.Stats `json:"allocated,omitempty"`
	NoCode    string         `json:"no_code,omitempty"`
}

// Report gives the register peak just before allocation, what is live there, and the occupancy of the
// final code. Where there is no machine code, the peak is estimated from IR and the occupancy is unknown.
func (t *timeline) Report() (compiler.Report, error) {
	defer t.Goto(t.Cursor())
	t.Goto(t.Len() - 1)
	peak, final := &peakReport{}, compiler.FinalOf(t.run.Function.Global(), t.run.Dispatch)
	if t.run.Err != nil {
		peak.NoCode = t.run.Err.Error()
	} else if len(t.run.Code) > 0 {
		peak.Allocated = new(totalStats(t.run.Code))
		final.Taken, final.Occupancy = peak.Allocated.Registers, analysis.Occupancy{Waves: peak.Allocated.Occupancy, Limit: peak.Allocated.LimitedBy}
	}
	if len(final.Unresolved) > 0 {
		peak.Allocated = nil // it has room for the worst that a callee could do
	}
	peak.Summary = t.Conclude(final)
	return peak, nil
}

func (r *peakReport) Details() (text string) {
	if r.Allocated != nil {
		text += fmt.Sprintf("  allocated: %v\n", r.Allocated)
	} else if r.NoCode != "" {
		text += "  no machine code: " + r.NoCode + "\n"
	}
	if r.Estimated {
		text += "  the code may need far more registers, or far fewer; --llvm measures llc's\n"
	}
	return text
}

func (t *timeline) Costs() compiler.Costs {
	if t.run.Err != nil || len(t.run.Code) == 0 {
		return nil
	}
	defer t.Goto(t.Cursor())
	t.Goto(t.Len() - 1)
	costs := compiler.Costs{}
	addCosts(costs, t.run.Code)
	if p := t.Pressure(); !p.Estimated {
		costs[compiler.PeakVGPRs], costs[compiler.PeakSGPRs] = p.Peak.VGPRs, p.Peak.SGPRs
	}
	return costs
}

func addCosts(costs compiler.Costs, code []*backend.Code) {
	s := totalStats(code)
	maps.Copy(costs, compiler.Costs{compiler.VGPRs: s.VGPRs, compiler.SGPRs: s.SGPRs, compiler.Occupancy: s.Occupancy,
		compiler.Instructions: s.Instructions, compiler.Spills: s.VGPRSpills + s.SGPRSpills, compiler.ScratchBytes: int(s.ScratchBytes)})
}

// totalStats returns what a function and the parts split off it cost together.
func totalStats(code []*backend.Code) backend.Stats {
	total := code[len(code)-1].Stats // its registers and scratch include its callees'
	for _, part := range code[:len(code)-1] {
		total.Instructions += part.Stats.Instructions
		total.CodeBytes += part.Stats.CodeBytes
		total.VGPRSpills += part.Stats.VGPRSpills
		total.SGPRSpills += part.Stats.SGPRSpills
	}
	return total
}

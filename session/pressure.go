package session

import (
	"context"
	"fmt"
	"io"

	"wavestep/analysis"
	"wavestep/backend"
	"wavestep/session/internal/recorded"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// peakReport is a line of `wavestep pressure --json`.
type peakReport struct {
	view.Summary
	Allocated *backend.Stats `json:"allocated,omitempty"`
	NoCode    string         `json:"no_code,omitempty"`
}

// WritePressure reports each function's register peak just before allocation,
// what is live there, and the occupancy of its final code. Where there is no machine
// code, the peak is estimated from IR and the occupancy is unknown.
func WritePressure(ctx context.Context, w io.Writer, p *pipeline.Pipeline, function string, asJSON bool) error {
	return writeReports(ctx, w, p, function, func(w io.Writer, run *pipeline.Run) error {
		v := recorded.View(run)
		v.Goto(v.Len() - 1)
		peak := peakReport{Summary: v.Summary()}
		if run.Err != nil {
			peak.NoCode = run.Err.Error()
		} else if len(run.Code) > 0 {
			peak.Allocated = new(totalStats(run.Code))
			peak.SetOccupancy(analysis.Occupancy{Waves: peak.Allocated.Occupancy, Limit: peak.Allocated.LimitedBy})
		}
		if asJSON {
			return jsonLines(w).Encode(peak)
		}
		text := peak.String()
		if peak.Allocated != nil {
			text += fmt.Sprintf("  allocated: %v\n", peak.Allocated)
		} else if peak.NoCode != "" {
			text += "  no machine code: " + peak.NoCode + "\n"
		}
		if peak.Estimated {
			text += "  the code may need far more registers, or far fewer; --llvm measures llc's\n"
		}
		_, err := io.WriteString(w, transcript.Printable(text+"  live at "+peak.At+":\n"+table("    ", peak.Live)))
		return err
	})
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

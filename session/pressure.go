package session

import (
	"context"
	"fmt"
	"io"

	"wavestep/backend"
	"wavestep/session/internal/recorded"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// peakReport is a line of `wavestep pressure --json`.
type peakReport struct {
	Function string `json:"function"`
	view.Registers
	Occupancy int            `json:"occupancy"`
	Basis     string         `json:"basis"`
	At        string         `json:"at"`
	Live      []view.Live    `json:"live"`
	Allocated *backend.Stats `json:"allocated,omitempty"`
	NoCode    string         `json:"no_code,omitempty"`
}

func peakOf(v *view.Viewer) peakReport {
	p, live := v.Peak()
	return peakReport{Function: v.Function(), Registers: p.Peak, Occupancy: p.Occupancy, Basis: p.Basis, At: p.PeakInst,
		Live: append([]view.Live{}, live...)}
}

// WritePressure reports each function's register peak just before allocation,
// and what is live there. Where there is no machine code, it is estimated from IR.
func WritePressure(ctx context.Context, w io.Writer, p *pipeline.Pipeline, function string, asJSON bool) error {
	return writeReports(ctx, w, p, function, func(w io.Writer, run *pipeline.Run) error {
		v := recorded.View(run)
		v.Goto(v.Len() - 1)
		peak := peakOf(v)
		if run.Err != nil {
			peak.NoCode = run.Err.Error()
		} else if len(run.Code) > 0 {
			peak.Allocated = new(totalStats(run.Code))
		}
		if asJSON {
			return jsonLines(w).Encode(peak)
		}
		text := fmt.Sprintf("@%s: peak %s, %s, occupancy %d (%s)\n", peak.Function, view.Count(peak.VGPRs, "VGPR"), view.Count(peak.SGPRs, "SGPR"), peak.Occupancy, peak.Basis)
		if peak.Allocated != nil {
			text += fmt.Sprintf("  allocated: %v\n", peak.Allocated)
		} else if peak.NoCode != "" {
			text += "  no machine code: " + peak.NoCode + "\n"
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

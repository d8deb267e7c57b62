package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/chart"
	"wavestep/tui/internal/list"
)

// pressureView charts the registers in use along the function, or lists the peak after each pass.
// Under the chart its rows are the instructions, so that the selection moves along it.
type pressureView struct {
	scroller
	byPass bool
	chart  chart.Chart
	// unfinished says that drawing again would list more passes.
	unfinished bool
}

// instsPerFrame keeps keys quick while the passes of a large function are measured.
const instsPerFrame = 3000

func (p *pressureView) draw(c canvas.Canvas, s scene) caption {
	if p.byPass {
		peaks, all := s.FirstPassPeaks(instsPerFrame)
		p.show(c, s, passPeakRows(s, peaks))
		if p.unfinished = !all; p.unfinished {
			return caption{note: canvas.Notice.Text("peak after each pass, still measuring")}
		}
		return caption{note: canvas.Notice.Text("peak after each pass")}
	}
	pressure := s.Pressure()
	rows := list.Rows{Len: len(pressure.Insts), Current: pressure.Current,
		At: func(i int) list.Row { return list.Row{Ref: pressure.Insts[i]} }}
	if s.selected != (view.Ref{}) {
		rows.Current = placeAmong(pressure.Insts, s)
	}
	p.list.Set(rows)
	if pressure.Empty != "" {
		list.Explain(c, pressure.Empty)
		return caption{}
	}
	c = c.Sub(1, 0, c.Width()-2, c.Height())
	at := p.list.Index()
	summary := peakLine(pressure)
	if at != list.None {
		here := pressure.Series[at]
		summary = summary.Add(canvas.Accent.Bold("  ▲ here "), canvas.Plain.Text(fmt.Sprintf("%dv %ds", here.VGPRs, here.SGPRs)))
	}
	c.Put(0, 0, summary.Fit(c.Width()))
	p.chart.Draw(c.Below(1), pressure, at)
	if code := s.Finished(); code != nil {
		return caption{note: canvas.Dim.Text(pressure.Basis), foot: allocatedLine(code.Allocation())}
	}
	return caption{note: canvas.Dim.Text(pressure.Basis), foot: passEffect(s)}
}

// peakLine words the peak, with the occupancy that it allows if that is known.
func peakLine(p view.Pressure) canvas.Text {
	title := "◆ peak "
	if p.Estimated {
		title = "◆ estimated peak "
	}
	line := canvas.Notice.Bold(title).Add(canvas.Plain.Text(p.Peak.String()))
	if p.Occupancy.Waves == 0 {
		return line
	}
	line = line.Add(canvas.Dim.Text("  allows "), canvas.Plain.Bold(view.Count(p.Occupancy.Waves, "wave")))
	if p.Occupancy.Limit == analysis.ByHardware {
		return line
	}
	return line.Add(canvas.Dim.Text(fmt.Sprintf(" (%s)", p.Occupancy.Limit)))
}

// allocatedLine words what a finished kernel was given, which decides its occupancy.
func allocatedLine(a view.Allocation) canvas.Text {
	if a.Occupancy.Waves == 0 {
		return nil
	}
	return canvas.Dim.Text(fmt.Sprintf("allocated %v: %v", a.Registers, a.Occupancy))
}

// marked spells a count of a pass's peak.
func marked(n int, peak view.PassPeak) string { return fmt.Sprint(view.EstimateMark(!peak.Machine), n) }

// placeAmong returns the index of the instruction that stands for the selection, or [list.None].
func placeAmong(insts []view.Ref, s scene) int {
	if code := s.Finished(); code != nil {
		return code.Number(s.selected)
	}
	i := slices.Index(insts, s.selected)
	if line := s.Locate(s.selected); i < 0 && line >= 0 {
		return slices.Index(insts, s.Listing(view.Ref{}).At(line).Ref)
	}
	return i
}

// rowAt returns the row under a point of the frame.
func (p *pressureView) rowAt(point image.Point) int {
	if p.byPass {
		return p.list.RowAt(point)
	}
	return p.chart.IndexAt(point)
}

// passEffect returns the peak before and after the current pass.
func passEffect(s scene) canvas.Text {
	before, after, ok := s.PeaksAround(s.CurrentPass())
	if !ok {
		return nil
	}
	return canvas.Dim.Text(fmt.Sprintf("%s: VGPRs %s → %s, SGPRs %s → %s", after.Label,
		marked(before.VGPRs, before), marked(after.VGPRs, after), marked(before.SGPRs, before), marked(after.SGPRs, after)))
}

func passPeakRows(s scene, peaks []view.PassPeak) list.Rows {
	end := s.Passes()[s.CurrentPass()].End
	current := slices.IndexFunc(peaks, func(peak view.PassPeak) bool { return peak.Seq == end })
	const barWidth = 24
	labels, highest := 16, 1
	for _, peak := range peaks {
		labels, highest = max(labels, len(peak.Label)), max(highest, peak.VGPRs)
	}
	return list.Rows{Len: len(peaks), Current: current, Empty: "no pass leaves anything to measure", At: func(i int) list.Row {
		peak, before := peaks[i], peaks[max(i-1, 0)]
		waves := peak.Waves()
		if !peak.Machine {
			waves = "estimate"
		}
		text := canvas.Plain.Text(peak.Label).Pad(labels).Add(
			canvas.Plain.Text(fmt.Sprintf("%4s VGPRs ", marked(peak.VGPRs, peak))), change(before.VGPRs, peak.VGPRs, fewer).Pad(5),
			canvas.Plain.Text(fmt.Sprintf("%4s SGPRs ", marked(peak.SGPRs, peak))), change(before.SGPRs, peak.SGPRs, fewer).Pad(5),
			canvas.Dim.Text(waves).Pad(len("10 waves ")), canvas.Accent.Text(strings.Repeat("━", peak.VGPRs*barWidth/highest)))
		return list.Row{Gutter: cursorMark(i == current).Add(canvas.Spaces(1)), Text: text, Paper: paperIf(i == current, canvas.Here), Seq: &peak.Seq}
	}}
}

// better is the sign of a change for the better.
type better int

const (
	fewer better = -1
	more  better = 1
)

// change returns the difference between two figures, or nothing.
func change(before, after int, way better) canvas.Text {
	if before == after {
		return nil
	}
	ink := canvas.Bad
	if (after-before)*int(way) > 0 {
		ink = canvas.Good
	}
	return ink.Bold(fmt.Sprintf("%+d", after-before))
}

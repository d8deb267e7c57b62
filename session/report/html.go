package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"wavestep/session/transcript"
	"wavestep/session/view"
)

//go:embed page.html
var pageText string

// page is what the template shows.
type page struct {
	Title    string
	Overview grid
	Rows     []pageRow
	Problems []string
	Notes    []string
	Sections []pageSection
}

type pageRow struct {
	Cells              []cell
	Section            string // its anchor, or ""
	OpensGroup, Failed bool
}

type pageSection struct {
	ID, Heading, Findings string
	Loops                 grid
	Plot                  *plot
	Columns               []view.Column
	Source                []pageLine
	NoSource              string
	Launched              bool
	Code                  []pageInst
}

// pageLine is a line of the source, or the title of a file.
type pageLine struct {
	ID, Text          string
	Number            int
	Cells             []heatCell
	IsTitle, AfterGap bool
	HasCode           bool
}

// heatCell is a figure, with its share of the largest in its column as a percentage.
type heatCell struct {
	Text string
	Heat int
}

type pageInst struct {
	view.FinalLine
	// Anchors has those of its source lines, with spaces between, and Place is the innermost.
	Anchors, Place string
	IsLabel        bool
	Ran            view.Ran
}

// The plot's own units.
const plotColumns, plotHeight = 400, 100

type plot struct {
	Basis       string
	Width, Peak int
	Bars        []bar
	// Next is the most VGPRs with which another wave fits, at the height NextY; or 0.
	Next, NextY, NextWaves int
}

// bar stands for some instructions, by the one with the most VGPRs.
type bar struct {
	X, Y, Height  int
	Title, Anchor string
	IsPeak        bool
}

func (t *Table) writeHTML(w io.Writer) error {
	p := page{Title: t.Rows[0].Title(), Overview: t.overview(), Notes: t.Notes()}
	for _, problem := range t.Problems() {
		p.Problems = append(p.Problems, transcript.Printable(problem))
	}
	for i, r := range t.Rows {
		row := pageRow{Cells: p.Overview.Rows[i], OpensGroup: r.First == r, Failed: r.Errors != nil || r.Unmet != nil}
		if r.Source != nil && !t.Brief {
			row.Section = fmt.Sprint("k", i)
			p.Sections = append(p.Sections, r.section(row.Section))
		}
		p.Rows = append(p.Rows, row)
	}
	layout, err := template.New("page").Parse(pageText)
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

func (r *Row) section(id string) pageSection {
	s := pageSection{ID: id, Heading: r.heading(), Findings: r.findings(), Loops: r.loops(), Launched: r.Source.Launched}
	anchors := s.addSource(r.Source)
	for _, line := range r.Source.Code {
		inst := pageInst{FinalLine: line, IsLabel: line.Kind == view.LabelLine || line.Kind == view.HeaderLine, Ran: line.Figures().Ran}
		var own []string
		for _, at := range line.Lines {
			own, inst.Place = append(own, anchors[at]), at.String()
		}
		inst.Anchors = strings.Join(own, " ")
		s.Code = append(s.Code, inst)
	}
	s.Plot = r.plot(anchors)
	return s
}

// addSource returns the anchor of each line.
func (s *pageSection) addSource(src *view.AnnotatedSource) map[view.SourceLine]string {
	if len(src.Files) == 0 {
		s.NoSource = view.NoLineTables
		return nil
	}
	columns, anchors := src.Columns(), map[view.SourceLine]string{}
	largest := make([]int, len(columns))
	for i, c := range columns {
		s.Columns, largest[i] = append(s.Columns, c), max(c.Of(src.Unplaced), 1)
		for _, line := range src.Lines {
			largest[i] = max(largest[i], c.Of(line))
		}
	}
	cells := func(figures view.LineFigures) (cells []heatCell) {
		for i, c := range columns {
			cells = append(cells, heatCell{c.Cell(figures), 100 * c.Of(figures) / largest[i]})
		}
		return cells
	}
	for _, file := range src.Files {
		s.Source = append(s.Source, pageLine{Text: file.Path, IsTitle: true, Cells: cells(view.LineFigures{})})
		for _, row := range file.Rows {
			anchors[row.SourceLine] = fmt.Sprint(s.ID, "-", len(s.Source))
			s.Source = append(s.Source, pageLine{ID: anchors[row.SourceLine], Text: row.Text, Number: row.Line, Cells: cells(row.LineFigures),
				AfterGap: row.AfterGap, HasCode: row.Instructions > 0})
		}
	}
	if src.HasUnplaced() {
		s.Source = append(s.Source, pageLine{Text: "no source line", IsTitle: true, Cells: cells(src.Unplaced)})
	}
	return anchors
}

func (r *Row) plot(anchors map[view.SourceLine]string) *plot {
	points := r.Source.Plot
	if len(points) == 0 {
		return nil
	}
	p := &plot{Basis: r.Summary.Basis, Width: min(len(points), plotColumns)}
	highest := make([]view.Point, p.Width)
	for i, point := range points {
		if x := i * p.Width / len(points); point.VGPRs >= highest[x].VGPRs {
			highest[x] = point
		}
		p.Peak = max(p.Peak, point.VGPRs)
	}
	scaled := func(vgprs int) int { return vgprs * plotHeight / max(p.Peak, 1) }
	for x, point := range highest {
		b := bar{X: x, Y: plotHeight - scaled(point.VGPRs), Height: scaled(point.VGPRs), Title: point.String(), IsPeak: point.VGPRs == p.Peak}
		if n := len(point.Lines); n > 0 {
			b.Title, b.Anchor = b.Title+" at "+point.Lines[n-1].String(), anchors[point.Lines[n-1]]
		}
		p.Bars = append(p.Bars, b)
	}
	if next := r.Summary.NextWave; next != nil && next.VGPRs < p.Peak {
		p.Next, p.NextY, p.NextWaves = next.VGPRs, plotHeight-scaled(next.VGPRs), next.Waves
	}
	return p
}

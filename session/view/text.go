package view

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// This file words each view as `print` shows it.

// Count returns a number with its noun: "1 VGPR", "2 VGPRs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Columns aligns the cells of some lines, which tabs separate.
func Columns(lines ...string) string {
	var aligned, text strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	// Writing to a strings.Builder cannot fail.
	_, _ = fmt.Fprintln(w, strings.Join(lines, "\n"))
	_ = w.Flush()
	for line := range strings.Lines(aligned.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}

// String returns every row on a line of its own, or why there are none.
func (l List[T]) String() string {
	if l.Len == 0 {
		return l.Empty + "\n"
	}
	lines := make([]string, l.Len)
	for i, row := range l.All() {
		lines[i] = fmt.Sprint(row)
	}
	return Columns(lines...)
}

func pick(holds bool, text, otherwise string) string {
	if holds {
		return text
	}
	return otherwise
}

func (l Line) String() string {
	gutter := strings.Repeat(" ", len("~123v 123s"))
	if l.Pressure != nil {
		gutter = fmt.Sprintf("%4sv %3ds", fmt.Sprint(EstimateMark(l.Estimated), l.Pressure.VGPRs), l.Pressure.SGPRs)
	}
	return fmt.Sprintf("%s %s%s %s%s", gutter, l.Marks.Glyph(), pick(l.Marks.Has(Current), ">", " "), l.Kind.Indent(), l.Text)
}

func (l AsmLine) String() string {
	return fmt.Sprintf("%4d %s %s%s", l.Number, pick(l.Linked, ">", " "), l.Kind.Indent(), l.Text)
}

// Fate says what has become of the value so far.
func (d DeadVal) Fate() string {
	var fates []string
	for _, fate := range []string{pick(d.Number == 0, "lost its last use", ""), pick(d.ReplacedBy != "", "replaced by "+d.ReplacedBy, ""),
		pick(d.Skipped, "passed over", ""), pick(d.Swept, pick(d.Inferred, "erased", "swept"), "")} {
		if fate != "" {
			fates = append(fates, fate)
		}
	}
	return pick(len(fates) == 0, "waits for the sweep", strings.Join(fates, ", "))
}

func (d DeadVal) String() string {
	return fmt.Sprintf("%s\t%s\t%s", pick(d.Number == 0, "└", fmt.Sprint(d.Number)), d.Text, d.Fate())
}

// Glyph returns one character for how the block stands to the current one.
func (b Block) Glyph() string {
	return pick(b.Current, ">", pick(b.Dominates, "*", " "))
}

func (b Block) String() string {
	text := b.Glyph() + " " + b.Guide + b.Name
	if len(b.Succs) > 0 {
		text += " -> " + strings.Join(b.Succs, ", ")
	}
	return text + pick(b.LoopDepth > 0, fmt.Sprintf("  (loop depth %d)", b.LoopDepth), "") + pick(b.Frontier, "  (frontier)", "") +
		pick(b.Involved, "  (this event)", "")
}

func (o FrameObject) String() string {
	return fmt.Sprintf("%s\t%s\t%s\talign %d\t%s", pick(o.Home != "", o.Home, "not placed"),
		o.Kind, Count(int(o.Size), "byte"), o.Align, o.Name)
}

// chartWidth is the most columns that a printed chart takes.
const chartWidth = 64

// chart draws the VGPRs in columns, each the highest of its
// instructions. It also returns the column of the current instruction, or -1.
func (p Pressure) chart() (chart string, current int) {
	bars, width := []rune("▁▂▃▄▅▆▇█"), min(chartWidth, len(p.Series))
	heights := make([]int, width)
	for i, registers := range p.Series {
		column := i * width / len(p.Series)
		heights[column] = max(heights[column], registers.VGPRs)
	}
	var text strings.Builder
	for _, height := range heights {
		text.WriteRune(bars[height*(len(bars)-1)/max(p.Peak.VGPRs, 1)])
	}
	if p.Current < 0 {
		return text.String(), -1
	}
	return text.String(), p.Current * width / len(p.Series)
}

func (p Pressure) String() string {
	if p.Empty != "" {
		return p.Empty + "\n"
	}
	chart, current := p.chart()
	lines := []string{"VGPRs\t" + chart}
	if current >= 0 {
		lines = append(lines, fmt.Sprintf("here\t%*s^ %v", current, "", p.Series[p.Current]))
	}
	lines = append(lines, fmt.Sprintf("peak\t%s, %s, %s", Count(p.Peak.VGPRs, "VGPR"), Count(p.Peak.SGPRs, "SGPR"), p.Basis), "at\t"+p.PeakInst)
	return Columns(append(lines, "occupancy\t"+p.allowed())...)
}

// allowed words the occupancy that the peak allows, and the nearest step to a better one.
func (p Pressure) allowed() string {
	if p.Estimated {
		return "does not follow from an estimate"
	} else if p.Occupancy.Waves == 0 {
		return "unknown"
	}
	text := fmt.Sprint("this peak allows ", p.Occupancy)
	for _, step := range slices.Backward(p.Steps) {
		if step.VGPRs < p.Peak.VGPRs && step.Waves > p.Occupancy.Waves {
			return text + fmt.Sprintf("; %d VGPRs would allow %d", step.VGPRs, step.Waves)
		}
	}
	return text
}

// Waves words the occupancy that the peak allows, or returns "".
func (p PassPeak) Waves() string {
	return pick(p.Occupancy.Waves > 0, Count(p.Occupancy.Waves, "wave"), "")
}

func (p PassPeak) String() string {
	return fmt.Sprintf("%s\t%s\t%s\t%s\t%s", p.Label, Count(p.VGPRs, "VGPR"), Count(p.SGPRs, "SGPR"), p.Waves(),
		pick(p.Machine, "machine IR", "estimated from IR"))
}

// EstimateMark returns what stands before a bare number if that is an estimate.
func EstimateMark(estimated bool) string { return pick(estimated, "~", "") }

func (l Live) String() string {
	return fmt.Sprintf("%s\t%v\t%s%s", l.Name+pick(l.Holds != "", " ("+l.Holds+")", ""), l.Registers, l.Defined,
		pick(l.Location != "", "  ; "+l.Location, ""))
}

func (d Diff) String() string {
	if len(d.Lines) == 0 {
		return d.Title + ": no change\n"
	}
	lines := d.Lines
	if d.Underlined {
		lines = nil
		for i, line := range d.Lines {
			lines = append(lines, line)
			if marks := underline(line, d.PartsOf(i)); marks != "" {
				lines = append(lines, "?"+marks[1:])
			}
		}
	}
	return d.Title + ":\n" + strings.Join(lines, "\n") + "\n"
}

func (w Why) String() string {
	lines := make([]string, len(w.Steps))
	for i, step := range w.Steps {
		lines[i] = fmt.Sprintf("  %s\t%s\t%s%s\t%s", pick(step.Pass != "", fmt.Sprint(step.Seq), ""), step.Pass, pick(step.Fact, "  ", ""), step.Label, step.Text)
	}
	if len(lines) == 0 {
		return w.Title + "\n"
	}
	return w.Title + "\n" + Columns(lines...)
}

func (v Value) String() string {
	lines := []string{pick(v.Absent != "", "state\t"+v.Absent, ""), pick(v.Block != "", "block\t"+v.Block, ""),
		pick(v.Location.InputLine != 0, fmt.Sprint("input\tline ", v.Location.InputLine), ""),
		pick(v.Location.Line != 0, "source\t"+v.Location.String(), "")}
	if v.Live != nil {
		lines = append(lines, fmt.Sprint("pressure\t", *v.Live, pick(v.Estimated, ", estimated from IR", "")))
	}
	for i, stretch := range v.Range {
		lines = append(lines, pick(i == 0, "live for\t", "\t")+stretch)
	}
	lines = append(lines, pick(len(v.Users) == 0, "used by\tnothing", ""))
	for i, user := range v.Users {
		lines = append(lines, pick(i == 0, "used by\t", "\t")+user)
	}
	var kept []string
	for _, line := range lines {
		if line != "" {
			kept = append(kept, "  "+line)
		}
	}
	return v.Text + "\n" + Columns(kept...)
}

// Table prints each row on an indented line, with the cells aligned.
func Table[T any](indent string, rows []T) string {
	if len(rows) == 0 {
		return ""
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = indent + fmt.Sprint(row)
	}
	return Columns(lines...)
}

// JSONLines returns an encoder that leaves the characters of HTML as they are.
func JSONLines(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

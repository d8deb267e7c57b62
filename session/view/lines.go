package view

import (
	"cmp"
	"maps"
	"path"
	"slices"
)

// SourceLine names a line of the source program. The zero value stands for code that has none.
type SourceLine struct {
	Dir  string `json:"-"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Lines returns the line of the outermost call that a place was inlined at, the calls within that, and then
// its own line. Each stands once, and it has none that is not known.
func (l Location) Lines() (lines []SourceLine) {
	for at := &l; at != nil; at = at.Call {
		if line := (SourceLine{at.Dir, at.File, at.Line}); at.Line != 0 && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	slices.Reverse(lines)
	return lines
}

// Path returns where the compiler found the file.
func (l SourceLine) Path() string {
	if path.IsAbs(l.File) {
		return l.File
	}
	return path.Join(l.Dir, l.File)
}

// Is reports whether two lines are one, however their paths are divided.
func (l SourceLine) Is(other SourceLine) bool {
	return l.Line == other.Line && path.Clean(l.Path()) == path.Clean(other.Path())
}

func (l SourceLine) String() string { return Location{File: l.File, Line: l.Line}.String() }

func (l SourceLine) compare(other SourceLine) int {
	return cmp.Or(cmp.Compare(l.File, other.File), cmp.Compare(l.Dir, other.Dir), l.Line-other.Line)
}

// LinePressure is the figures of one line of the source. Each takes in the code that was inlined there.
type LinePressure struct {
	SourceLine
	// Registers is the most in use at any of its instructions.
	Registers
	Instructions int `json:"instructions"`
	// Holds is those of the registers live at the function's peak that it defines.
	Holds Registers `json:"holds"`
}

// Holder is a line with the registers that it defines and that are live at the peak.
type Holder struct {
	SourceLine
	Registers
	// Inlined divides those that come from the functions that it calls.
	Inlined []Holder `json:"inlined,omitempty"`
}

// bySourceLine returns the lines in the order of their files.
func (v *Viewer) bySourceLine(p Pressure, live []Live) []LinePressure {
	lines := map[SourceLine]LinePressure{}
	for i, inst := range p.Insts {
		for _, line := range v.locationOf(inst).Lines() {
			lines[line] = LinePressure{SourceLine: line, Registers: lines[line].Max(p.Series[i]), Instructions: lines[line].Instructions + 1}
		}
	}
	for _, value := range live {
		for _, line := range value.Lines {
			figures := lines[line]
			figures.SourceLine, figures.Holds = line, figures.Holds.Plus(value.Registers)
			lines[line] = figures
		}
	}
	return slices.SortedFunc(maps.Values(lines), func(a, b LinePressure) int { return a.compare(b.SourceLine) })
}

// holders groups values by their line at some depth of inlining, the largest first. At depth 0 it leaves none out.
func holders(live []Live, depth int) (all []Holder) {
	groups := map[SourceLine][]Live{}
	for _, value := range live {
		if depth < len(value.Lines) {
			groups[value.Lines[depth]] = append(groups[value.Lines[depth]], value)
		} else if depth == 0 {
			groups[SourceLine{}] = append(groups[SourceLine{}], value)
		}
	}
	for line, values := range groups {
		h := Holder{SourceLine: line, Inlined: holders(values, depth+1)}
		for _, value := range values {
			h.Registers = h.Plus(value.Registers)
		}
		all = append(all, h)
	}
	slices.SortFunc(all, func(a, b Holder) int { return cmp.Or(b.Compare(a.Registers), a.compare(b.SourceLine)) })
	return all
}

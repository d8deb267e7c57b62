package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/source"
)

// NoLineTables is what stands in the place of the source of a function that has none.
const NoLineTables = "no line tables say where the code comes from; clang writes them with -gline-tables-only"

// AnnotatedSource is the text around the lines that a function comes from, with their figures.
type AnnotatedSource struct {
	*Annotation
	// Files has the function's own first.
	Files []SourceFile
}

// SourceFile is the part of one file that a function comes from.
type SourceFile struct {
	Path    string
	Missing bool
	Rows    []SourceRow
}

// Title returns the path, and says if the file is missing.
func (f SourceFile) Title() string {
	return f.Path + pick(f.Missing, " is not found, there or beside the input", "")
}

// SourceRow is a line of a [SourceFile].
type SourceRow struct {
	LineFigures
	Text string `json:"text,omitempty"`
	// AfterGap says that lines are left out between it and the row above.
	AfterGap bool `json:"-"`
}

// contextLines is how many lines are shown on each side of one that has figures.
const contextLines = 3

// Source reads the text of the lines.
func (a *Annotation) Source(files *SourceFiles) *AnnotatedSource {
	s, own := &AnnotatedSource{Annotation: a}, map[string]int{}
	for _, point := range a.Plot {
		own[source.Printable(orNone(point.Lines)[0].Path())]++
	}
	for rest := a.Lines; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].File == rest[0].File && rest[n].Dir == rest[0].Dir {
			n++
		}
		s.Files, rest = append(s.Files, annotateFile(rest[:n], files)), rest[n:]
	}
	slices.SortStableFunc(s.Files, func(a, b SourceFile) int { return own[b.Path] - own[a.Path] })
	return s
}

func annotateFile(lines []LineFigures, files *SourceFiles) SourceFile {
	text := files.Lines(lines[0].Path())
	file, last := SourceFile{Path: source.Printable(lines[0].Path()), Missing: text == nil}, 0
	if len(text) > 0 && text[len(text)-1] == "" {
		text = text[:len(text)-1]
	}
	add := func(figures LineFigures) {
		row := SourceRow{LineFigures: figures, AfterGap: !file.Missing && last > 0 && figures.Line > last+1}
		if figures.Line > 0 && figures.Line <= len(text) {
			row.Text = source.Printable(strings.ReplaceAll(strings.TrimRight(text[figures.Line-1], " \t\r"), "\t", "    "))
		}
		file.Rows, last = append(file.Rows, row), figures.Line
	}
	addContext := func(from, to int) {
		for n := max(from, last+1, 1); n <= min(to, len(text)); n++ {
			add(LineFigures{SourceLine: SourceLine{lines[0].Dir, lines[0].File, n}})
		}
	}
	for _, line := range lines {
		if last > 0 {
			addContext(last+1, min(last+contextLines, line.Line-1))
		}
		addContext(line.Line-contextLines, line.Line-1)
		add(line)
	}
	addContext(last+1, last+1)
	return file
}

// Figured returns the rows that have figures.
func (s *AnnotatedSource) Figured() []SourceRow {
	rows := []SourceRow{}
	for _, file := range s.Files {
		for _, row := range file.Rows {
			if row.Instructions > 0 || row.Holds != (Registers{}) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// Text lays the files out under some titles, with > before a line. It leaves the notes out.
func (s *AnnotatedSource) Text(current SourceLine, title func(SourceFile) string) string {
	if len(s.Files) == 0 {
		return NoLineTables + "\n"
	}
	columns, widths, digits := s.Columns(), []int{}, len("line")
	for _, c := range columns {
		width := max(len(c.Title), len(c.Cell(s.Unplaced)))
		for _, line := range s.Lines {
			width, digits = max(width, len(c.Cell(line))), max(digits, len(fmt.Sprint(line.Line+contextLines)))
		}
		widths = append(widths, width)
	}
	var b strings.Builder
	write := func(cell func(Column) string, number, mark, text string) {
		line := ""
		for i, c := range columns {
			line += fmt.Sprintf("%*s  ", widths[i], cell(c))
		}
		b.WriteString(strings.TrimRight(fmt.Sprintf("%s%*s %1s %s", line, digits, number, mark, text), " ") + "\n")
	}
	blank := func(Column) string { return "" }
	for i, file := range s.Files {
		if i == 0 {
			write(func(c Column) string { return c.Title }, "line", "", title(file))
		} else {
			b.WriteString("\n")
			write(blank, "", "", title(file))
		}
		for _, row := range file.Rows {
			if row.AfterGap {
				write(blank, "…", "", "")
			}
			write(func(c Column) string { return c.Cell(row.LineFigures) }, fmt.Sprint(row.Line), pick(row.Is(current), ">", ""), row.Text)
		}
	}
	if s.HasUnplaced() {
		write(func(c Column) string { return c.Cell(s.Unplaced) }, "", "", "(no source line)")
	}
	return b.String()
}

// HasUnplaced reports whether code without a line has any figure to show.
func (a *Annotation) HasUnplaced() bool {
	return cmp.Or(a.Unplaced.Instructions, a.Unplaced.Holds.VGPRs) > 0
}

// Origin is [Viewer.Location] in whatever state the timeline is, so that it costs no move.
func (v *Viewer) Origin(ref Ref) Location { return v.locationOf(ref) }

// FirstFrom returns the first instruction of the code at the cursor that counts at a line, or nothing.
func (v *Viewer) FirstFrom(line SourceLine) Ref {
	for _, row := range v.rowsAt(v.showing(v.cursor)) {
		if row.Kind == InstLine && slices.Contains(v.locationOf(row.Ref).Lines(), line) {
			return row.Ref
		}
	}
	return Ref{}
}

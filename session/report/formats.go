package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"wavestep/ir/lazy"
	"wavestep/ir/source"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// Format is a way to write a [Table].
type Format struct {
	Name string
	// Endings are those of the files that get it unasked.
	Endings []string
	Write   func(*Table, io.Writer) error
}

// Formats returns them, the default first.
func Formats() []Format {
	return []Format{{"text", nil, (*Table).writeText}, {"json", []string{".json", ".jsonl"}, (*Table).writeJSON},
		{"markdown", []string{".md", ".markdown"}, (*Table).writeMarkdown}, {"html", []string{".html", ".htm"}, (*Table).writeHTML}}
}

// detailed returns the rows that have a section of their own.
func (t *Table) detailed() []*Row {
	return slices.DeleteFunc(slices.Clone(t.Rows), func(r *Row) bool { return t.Brief || r.Source == nil })
}

// findings returns the answer of `pressure` without its heading, and then the notes.
func (r *Row) findings() string {
	_, text, _ := strings.Cut(r.answer, "\n")
	return transcript.Printable(text + view.Table("  note: ", r.Source.Notes))
}

// heading names a row's section.
func (r *Row) heading() string {
	return fmt.Sprintf("%s: occupancy %s on %s", r.Title(), occupancy(r.Summary), r.Summary.CPULabel)
}

func (r *Row) sourceText() string {
	return r.Source.Text(view.SourceLine{}, func(f view.SourceFile) string { return f.Path })
}

func (t *Table) writeText(w io.Writer) error {
	var b strings.Builder
	b.WriteString(t.overview().text())
	for _, r := range t.detailed() {
		fmt.Fprintf(&b, "\n%s\n%s\n%s\n%s", r.heading(), r.findings(), indented(r.loops().text()), indented(r.sourceText()))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func indented(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			b.WriteString("  ")
		}
		b.WriteString(line)
	}
	return b.String()
}

// text aligns the numbers on their right, and their changes after them.
func (g grid) text() string {
	if g.Heads == nil {
		return ""
	}
	rows := append([][]cell{g.Heads}, g.Rows...)
	lines := make([]string, len(rows))
	for column := range g.Heads {
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[column].Text))
		}
		for i, row := range rows {
			c := row[column]
			if c.Number {
				c.Text = fmt.Sprintf("%*s", width, c.Text)
			}
			lines[i] += c.String() + "\t"
		}
	}
	return view.Columns(lines...)
}

// Line is a line of `wavestep report --json`.
type Line struct {
	File       string            `json:"file"`
	Variant    map[string]string `json:"variant"`
	Function   string            `json:"function"`
	Name       string            `json:"name"`
	Group      int               `json:"group"`
	CPU        string            `json:"cpu,omitempty"`
	CPUAssumed bool              `json:"cpu_assumed,omitempty"`
	Limit      *string           `json:"limit,omitempty"`
	LacksLDS   bool              `json:"lds_unknown,omitempty"`
	Unresolved []string          `json:"unresolved,omitempty"`
	Figures    map[Figure]int    `json:"figures"`
	Mix        *view.Mix         `json:"mix,omitempty"`
	Loops      []view.Loop       `json:"loops,omitzero"`
	Lines      []view.SourceRow  `json:"lines,omitzero"`
	Notes      []string          `json:"notes,omitempty"`
	Errors     []string          `json:"errors,omitempty"`
	Unmet      []string          `json:"unmet,omitempty"`
}

func (t *Table) writeJSON(w io.Writer) error {
	group := -1
	for _, r := range t.Rows {
		if r.First == r {
			group++
		}
		line := Line{File: r.File, Variant: map[string]string{}, Function: r.Function, Name: r.Name(), Group: group, Figures: r.Figures, Errors: r.Errors, Unmet: r.Unmet}
		for _, o := range r.Options {
			line.Variant[o.Name] = o.Value
		}
		if s := r.Summary; s != nil {
			line.CPU, line.CPUAssumed, line.Limit, line.LacksLDS, line.Unresolved = s.CPU, s.CPUAssumed, s.Limit, s.LacksLDS, s.Unresolved
			line.Notes = r.Source.Notes
		}
		if r.Source != nil && !t.Brief {
			line.Mix, line.Loops, line.Lines = &r.Source.Whole.Mix, append([]view.Loop{}, r.Source.Loops...), r.Source.Figured()
		}
		if err := view.JSONLines(w).Encode(line); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) writeMarkdown(w io.Writer) error {
	var b strings.Builder
	b.WriteString(t.overview().markdown())
	for _, problem := range t.Problems() {
		fmt.Fprintf(&b, "\n**Failed:** %s\n", escaped(problem))
	}
	for _, r := range t.detailed() {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n%s\n%s", escaped(r.heading()), fenced(r.findings()), r.loops().markdown(), fenced(r.sourceText()))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (g grid) markdown() string {
	if g.Heads == nil {
		return ""
	}
	var b strings.Builder
	write := func(row []cell, text func(cell) string) {
		for _, c := range row {
			b.WriteString("| " + text(c) + " ")
		}
		b.WriteString("|\n")
	}
	content := func(c cell) string { return escaped(c.String()) }
	write(g.Heads, content)
	write(g.Heads, func(c cell) string {
		if c.Number {
			return "--:"
		}
		return "---"
	})
	for _, row := range g.Rows {
		write(row, content)
	}
	return b.String()
}

var (
	// markup matches what has a meaning within a line of Markdown, or makes a link, on GitHub too.
	markup    = lazy.MustCompile("[\\\\`*_\\[\\]<>|&~#!$@]|://|www\\.")
	backticks = lazy.MustCompile("`+")
)

// escaped returns text as one line that Markdown shows as it is.
func escaped(text string) string {
	return markup.ReplaceAllStringFunc(source.Printable(strings.ReplaceAll(text, "\n", " ")), func(match string) string {
		return match[:len(match)-1] + `\` + match[len(match)-1:]
	})
}

// fenced returns a block that nothing in the text can end.
func fenced(text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + "text\n" + text + fence + "\n"
}

package view

import (
	"fmt"
	"strings"

	"wavestep/ir/launch"
	"wavestep/ir/source"
)

// Finding is a fault in a kernel, as run and check print it.
type Finding struct {
	Kind     string `json:"kind"`
	Text     string `json:"text"`
	Variable string `json:"variable,omitempty"`
	Site
	Other   *Site  `json:"other,omitempty"`
	Repeats uint64 `json:"repeats,omitempty"`
	Launch  int    `json:"launch,omitempty"` // counted from 1, where several launches share a list
}

// Site is an instruction that a work-item executed.
type Site struct {
	File     string      `json:"file,omitempty"`
	Line     int         `json:"line,omitempty"`
	Near     bool        `json:"near,omitempty"`
	Inst     string      `json:"inst"`
	Position string      `json:"position"` // of Inst, in the file that ran
	WorkItem launch.Dim3 `json:"work_item"`
	Wave     int         `json:"wave"`
	Lane     int         `json:"lane"`
	Step     uint64      `json:"step,omitempty"`

	place string
}

func siteOf(s *launch.Site) Site {
	return Site{s.File, s.Line, s.Near, s.Inst, s.Code.String(), s.WorkItem, s.Wave, s.Lane, s.Step, s.Place()}
}

// Findings returns those of a result, which may be nil. The list never is.
func Findings(result *launch.Result) []Finding {
	list := []Finding{}
	if result == nil {
		return list
	}
	for _, f := range result.Findings {
		list = append(list, FindingOf(f))
	}
	return list
}

// FindingOf returns one for showing.
func FindingOf(f launch.Finding) Finding {
	shown := Finding{Kind: f.Kind.String(), Text: f.Text, Variable: f.Variable, Site: siteOf(&f.Site), Repeats: f.Repeats}
	if f.Other != nil {
		shown.Other = new(siteOf(f.Other))
	}
	return shown
}

// String words the finding for people, in several lines.
func (f Finding) String() string {
	var b strings.Builder
	b.WriteString(source.Printable(fmt.Sprintf("%s: %s: %s", f.place, f.Kind, f.Text)) + "\n")
	row := func(label, text string) { fmt.Fprintf(&b, "  %-9s %s\n", label+":", source.Printable(text)) }
	if !strings.Contains(f.Text, f.Variable) {
		row("variable", f.Variable)
	}
	row("at", f.describe())
	if f.Other != nil {
		row("earlier", f.Other.describe())
	}
	if f.Repeats > 0 {
		row("repeats", fmt.Sprint(f.Repeats))
	}
	if f.Launch > 1 {
		row("launch", fmt.Sprint(f.Launch))
	}
	return b.String()
}

func (s *Site) describe() string {
	text := fmt.Sprintf("%s, work-item %v: %s", s.place, s.WorkItem, s.Inst)
	if s.Near {
		text = "near " + text
	}
	if s.Line != 0 {
		text += fmt.Sprintf(" (%s)", s.Position)
	}
	return text
}

package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/internal/align"
	"wavestep/session/llvm"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// RunDiff is one function in two runs. Its JSON is a line of `wavestep diff --json`.
type RunDiff struct {
	Function string `json:"function"`
	Same     bool   `json:"same"`
	// OnlyIn is "a" or "b" if the other run lacks the function; then the rest is unset.
	OnlyIn string `json:"only_in,omitempty"`
	// PartsAt is the first pass after which the code differs, and Parting that difference.
	PartsAt string   `json:"parts_at,omitempty"`
	Parting []string `json:"diff,omitempty"`
	// WidensAt is, for runs whose inputs differ already, the first pass that adds to the difference.
	WidensAt string     `json:"widens_at,omitempty"`
	Figures  []Figure   `json:"figures,omitempty"`
	Passes   []PassPair `json:"passes,omitempty"`
	// AssumedCPU is the CPU of a run in which nothing names one.
	AssumedCPU string `json:"assumed_cpu,omitempty"`

	comparison *Comparison
}

// PassPair is one pass in two runs. A side is nil if that run lacks the pass, or LLVM's changed nothing.
type PassPair struct {
	Pass string     `json:"pass"`
	A    *PassState `json:"a"`
	B    *PassState `json:"b"`
	Same bool       `json:"same"` // whether the code is the same after it, names aside
}

// PassState is the code after a pass.
type PassState struct {
	Seq             int `json:"seq"`
	Instructions    int `json:"instructions"`
	*view.Registers     // the peak; nil in IR
}

// DiffRuns compares each function of two sessions, as far as their what-ifs have changed them.
func DiffRuns(ctx context.Context, a, b *Session) (diffs []RunDiff, err error) {
	inB := map[string]int{}
	for j, name := range b.functions {
		inB[name] = j
	}
	for i, name := range a.functions {
		j, shared := inB[name]
		if delete(inB, name); !shared {
			diffs = append(diffs, RunDiff{Function: name, OnlyIn: "a"})
			continue
		}
		if err := errors.Join(a.turnTo(ctx, i), b.turnTo(ctx, j)); err != nil {
			return nil, err
		}
		diffs = append(diffs, diffFunction(a, b))
	}
	for _, name := range b.functions {
		if _, left := inB[name]; left {
			diffs = append(diffs, RunDiff{Function: name, OnlyIn: "b"})
		}
	}
	return diffs, nil
}

// milestones returns the name and last event of each pass, after those of the input.
func (s *Session) milestones() (names []string, ends []int) {
	if s.inferred == nil {
		names, ends = []string{"input"}, []int{0}
	}
	for _, pass := range s.viewer.Passes() {
		names, ends = append(names, pass.Name), append(ends, pass.End)
	}
	return names, ends
}

func (s *Session) stateAt(seq int) (*PassState, llvm.Code) {
	defer s.viewer.Goto(s.viewer.Cursor())
	s.viewer.Goto(seq)
	state, code := &PassState{Seq: seq}, llvm.Code{}
	if code.Text, code.Machine = s.viewer.MachineIR(); code.Machine {
		if p := s.viewer.Pressure(); !p.Estimated {
			state.Registers = &p.Peak
		}
	} else {
		code.Text = s.viewer.IR()
	}
	state.Instructions = code.Instructions()
	return state, code
}

func diffFunction(a, b *Session) RunDiff {
	d := RunDiff{Function: a.viewer.Function(), comparison: &Comparison{Before: "A: " + a.runName(), After: "B: " + b.runName()}}
	d.Figures = figures(a.finalCosts(), b.finalCosts(), peakVGPRs, peakSGPRs, vgprs, sgprs, occupancy, spills, instructions)
	d.Figures = slices.DeleteFunc(d.Figures, func(f Figure) bool { return f.Before < 0 && f.After < 0 })
	d.AssumedCPU = d.comparison.noteAssumed(a.viewer.CPU(), b.viewer.CPU())
	d.comparePasses(a, b)
	d.comparison.Figures, d.comparison.Failures = d.Figures, slices.Concat(a.failure(), b.failure())
	d.comparison.Code = view.NewDiff("final code", a.finalCode(), b.finalCode())
	d.Same = d.PartsAt == "" && len(d.comparison.Code.Lines) == 0 && !slices.ContainsFunc(d.Figures, func(f Figure) bool { return f.Before != f.After })
	return d
}

// comparePasses lines up the passes by name, and finds where the code parts.
// A run that lacks a pass keeps the code that it had before.
func (d *RunDiff) comparePasses(a, b *Session) {
	const lacking = -1
	namesA, endsA := a.milestones()
	namesB, endsB := b.milestones()
	var codeA, codeB llvm.Code
	// Two versions of LLVM may spell one input differently. That is no difference between the runs.
	inputA, _, _ := a.origin()
	inputB, _, _ := b.origin()
	oneInput, atStart := inputA.Text != "" && inputA.Text == inputB.Text, map[string]bool{}
	isNew := func(line string) bool { return (line[0] == '+' || line[0] == '-') && !atStart[line] }
	add := func(i, j int) {
		var pair PassPair
		if i != lacking {
			pair.Pass = namesA[i]
			pair.A, codeA = a.stateAt(endsA[i])
		}
		if j != lacking {
			pair.Pass = namesB[j]
			pair.B, codeB = b.stateAt(endsB[j])
		}
		diff := llvm.Compare("after "+pair.Pass, codeA, codeB)
		if d.Passes == nil {
			for _, line := range diff.Lines {
				atStart[line] = true
			}
		}
		widens := slices.ContainsFunc(diff.Lines, isNew)
		if pair.Same = len(diff.Lines) == 0 || oneInput && !widens; !pair.Same && d.PartsAt == "" {
			d.PartsAt, d.Parting, d.comparison.IR = pair.Pass, diff.Lines, diff
		} else if widens && !d.Passes[0].Same && d.WidensAt == "" {
			d.WidensAt = pair.Pass
		}
		d.Passes = append(d.Passes, pair)
	}
	var at align.Pair
	for _, shared := range append(align.Common(namesA, namesB), align.Pair{A: len(namesA), B: len(namesB)}) {
		for ; at.A < shared.A; at.A++ {
			add(at.A, lacking)
		}
		for ; at.B < shared.B; at.B++ {
			add(lacking, at.B)
		}
		if shared.A < len(namesA) {
			add(shared.A, shared.B)
		}
		at = align.Pair{A: shared.A + 1, B: shared.B + 1}
	}
}

func (s *Session) runName() string {
	name := s.File()
	if s.inferred != nil && s.llvm.Input().Text != "" {
		name += " in LLVM"
	}
	return strings.TrimSpace(name + " " + s.WhatIf())
}

func (s *Session) failure() []string {
	if last := s.viewer.Len() - 1; s.viewer.Raw(last).Kind == trace.Failure {
		return []string{s.runName() + ": " + s.viewer.Event(last).Text}
	}
	return nil
}

func (s *Session) finalCode() string {
	var text strings.Builder
	for _, line := range s.viewer.Asm(view.Ref{}).All() {
		text.WriteString(line.Kind.Indent() + line.Text + "\n")
	}
	return text.String()
}

// finalCosts returns the peak and what the final code takes.
func (s *Session) finalCosts() costs {
	c := costs{}
	if s.inferred == nil {
		maps.Copy(c, s.outcomeIn(s.pipeline).costs)
		if end, _ := s.stateAt(s.viewer.Len() - 1); end.Registers != nil && c.of(vgprs) >= 0 {
			c[peakVGPRs], c[peakSGPRs] = end.VGPRs, end.SGPRs
		}
	} else if r, err := s.inferred.Report(); err == nil {
		c[peakVGPRs], c[peakSGPRs] = r.VGPRs, r.SGPRs
		if a := r.Allocated; a != nil {
			c[vgprs], c[sgprs], c[instructions], c[spills] = a.VGPRs, a.SGPRs, a.Instructions, 0
			if a.Occupancy > 0 {
				c[occupancy] = a.Occupancy
			}
			for _, depth := range r.Spills {
				c[spills] += depth.VGPRSpills + depth.SGPRSpills
			}
		}
	}
	return c
}

// Comparison returns the figures, the first difference and the final code, for the screen.
// It is nil for a function that only one run has.
func (d RunDiff) Comparison() *Comparison { return d.comparison }

func (p *PassState) String() string {
	switch {
	case p == nil:
		return "-"
	case p.Registers == nil:
		return fmt.Sprint(p.Instructions)
	}
	return fmt.Sprintf("%d %dv %ds", p.Instructions, p.VGPRs, p.SGPRs)
}

// shownLines is how much of the first difference the text has. JSON and the screen have all of it.
const shownLines = 60

// String words the difference for people.
func (d RunDiff) String() string {
	var text string
	switch {
	case d.OnlyIn != "":
		text = fmt.Sprintf("@%s: only in %s\n", d.Function, strings.ToUpper(d.OnlyIn))
	case d.Same:
		text = fmt.Sprintf("@%s: the same after each pass\n%s", d.Function, table("", d.comparison.Notes))
	case d.PartsAt == "":
		text = fmt.Sprintf("@%s: the runs part only in the final code\n%s", d.Function, d.comparison.summary())
	default:
		rows := []string{"instructions and peak after\tA\tB\t"}
		for _, p := range d.Passes {
			row := fmt.Sprintf("%s\t%v\t%v\t", p.Pass, p.A, p.B)
			if p.Same {
				row += "same"
			}
			rows = append(rows, row)
		}
		where := d.PartsAt
		if d.WidensAt != "" {
			where += ", and further at " + d.WidensAt
		}
		text = fmt.Sprintf("@%s: the runs first part at %s\n%s\n%s\n%v", d.Function, where, d.comparison.summary(), view.Columns(rows...),
			view.Diff{Title: d.comparison.IR.Title, Lines: d.Parting[:min(len(d.Parting), shownLines)]})
		if more := len(d.Parting) - shownLines; more > 0 {
			text += fmt.Sprintf("and %s more\n", view.Count(more, "line"))
		}
	}
	return transcript.Printable(text)
}

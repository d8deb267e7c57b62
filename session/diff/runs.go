package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/internal/align"
	"wavestep/session/internal/dump"
	"wavestep/session/symbol"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// Function is one function in two runs. Its JSON is a line of `wavestep diff --json`.
type Function struct {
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
	codeOnly   bool // a side is finished code, which has no passes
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

// Side is one of two runs.
type Side struct {
	Compiler  compiler.Compiler
	Functions []debugger.Function // those to compare
	WhatIf    string              // what has been changed in it, or ""
	timed     []timedLaunch
}

func (s Side) name() string {
	title := s.Compiler.Title()
	if cpu, ok := strings.CutPrefix(s.WhatIf, "mcpu="); ok && strings.HasSuffix(title, " "+cpu) { // as a code object's is
		return title
	}
	return strings.TrimSpace(title + " " + s.WhatIf)
}

// compiled is a function on one side.
type compiled struct {
	Side
	compiler.Compilation
}

func (s Side) compile(ctx context.Context, f debugger.Function) (compiled, error) {
	c, err := s.Compiler.Compile(ctx, f, func(string) {})
	return compiled{s, c}, err
}

// Runs compares each function of two runs.
func Runs(ctx context.Context, a, b Side) (diffs []Function, err error) {
	inB := map[string]debugger.Function{}
	for _, f := range b.Functions {
		inB[f.Name] = f
	}
	for _, f := range a.Functions {
		counterpart, shared := inB[f.Name]
		if !shared {
			diffs = append(diffs, Function{Function: f.Name, OnlyIn: "a"})
			continue
		}
		delete(inB, f.Name)
		left, errA := a.compile(ctx, f)
		right, errB := b.compile(ctx, counterpart)
		if err := errors.Join(errA, errB); err != nil {
			return nil, err
		}
		diffs = append(diffs, compareFunction(left, right))
	}
	for _, f := range b.Functions {
		if _, left := inB[f.Name]; left {
			diffs = append(diffs, Function{Function: f.Name, OnlyIn: "b"})
		}
	}
	return diffs, nil
}

func (c compiled) stateAt(seq int) (*PassState, dump.Code) {
	v := c.View()
	v.Goto(seq)
	var code dump.Code
	code.Text, code.Machine = v.MachineIR()
	if !code.Machine {
		code.Text = v.IR()
	}
	state := &PassState{Seq: seq, Instructions: code.Instructions()}
	if code.Machine {
		if p := v.Pressure(); !p.Estimated {
			state.Registers = &p.Peak
		}
	}
	return state, code
}

func compareFunction(a, b compiled) Function {
	d := Function{Function: a.Function(), comparison: &Comparison{Before: "A: " + a.name(), After: "B: " + b.name()}}
	d.Figures = figures(a.Costs(), b.Costs(), compiler.PeakVGPRs, compiler.PeakSGPRs, compiler.VGPRs, compiler.SGPRs,
		compiler.Occupancy, compiler.Spills, compiler.Instructions)
	d.Figures = append(d.Figures, figures(a.launchCosts(d.Function), b.launchCosts(d.Function), compiler.Executed, compiler.Cycles)...)
	d.Figures = slices.DeleteFunc(d.Figures, func(f Figure) bool { return f.Before < 0 && f.After < 0 })
	d.AssumedCPU = d.comparison.noteAssumed(a.View().CPU(), b.View().CPU())
	if a.View().Finished() == nil && b.View().Finished() == nil {
		d.comparison.Code = view.NewDiff("final code", a.finalCode(), b.finalCode())
		d.comparePasses(a, b)
	} else {
		d.comparison.Code = view.NewDiff("final code", a.plainCode(), b.plainCode())
		d.Parting, d.codeOnly = d.comparison.Code.Lines, true
	}
	d.comparison.Figures = d.Figures
	d.comparison.Failures = slices.Concat(a.failure(), b.failure())
	d.Same = d.PartsAt == "" && len(d.comparison.Code.Lines) == 0 && !slices.ContainsFunc(d.Figures, func(f Figure) bool { return f.Before != f.After })
	return d
}

// comparePasses lines up the passes by name, and finds where the code parts.
// A run that lacks a pass keeps the code that it had before.
func (d *Function) comparePasses(a, b compiled) {
	const lacking = -1
	namesA, endsA := a.milestones()
	namesB, endsB := b.milestones()
	var codeA, codeB dump.Code
	// Two versions of LLVM may spell one input differently. That is no difference between the runs.
	inputA, inputB := a.Compiler.Input(), b.Compiler.Input()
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
		diff := dump.Compare("after "+pair.Pass, codeA, codeB)
		if d.Passes == nil {
			for _, line := range diff.Lines {
				atStart[line] = true
			}
		}
		widens := slices.ContainsFunc(diff.Lines, isNew)
		pair.Same = len(diff.Lines) == 0 || oneInput && !widens
		if !pair.Same && d.PartsAt == "" {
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

// milestones returns the name and the last event of the input and of each pass.
func (c compiled) milestones() (names []string, ends []int) {
	for _, m := range c.Milestones() {
		names, ends = append(names, m.Name), append(ends, m.Seq)
	}
	return names, ends
}

func (c compiled) failure() []string {
	if last := c.Len() - 1; c.View().Raw(last).Kind == trace.Failure {
		return []string{c.name() + ": " + c.Word(last).Text}
	}
	return nil
}

func (c compiled) finalCode() string {
	var text strings.Builder
	for _, line := range c.View().Asm(view.Ref{}).All() {
		text.WriteString(line.Kind.Indent() + line.Text + "\n")
	}
	return text.String()
}

// plainCode returns the instructions of the final code, with the labels that they lead to numbered in their order.
func (c compiled) plainCode() string {
	lines, targets := c.View().Asm(view.Ref{}), map[string]bool{}
	lastWord := func(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }
	for _, line := range lines.All() {
		targets[lastWord(line.Text)] = true
	}
	labels := map[string]string{}
	for _, line := range lines.All() {
		if name, _, _ := strings.Cut(line.Text, ":"); line.Kind == view.LabelLine && targets[name] {
			labels[name] = fmt.Sprint("L", len(labels)+1)
		}
	}
	var text strings.Builder
	for _, line := range lines.All() {
		name, _, _ := strings.Cut(line.Text, ":")
		switch last := lastWord(line.Text); {
		case line.Kind == view.LabelLine && labels[name] != "":
			text.WriteString(labels[name] + ":\n")
		case line.Kind == view.InstLine:
			text.WriteString("  " + strings.TrimSuffix(line.Text, last) + cmp.Or(labels[last], last) + "\n")
		}
	}
	return text.String()
}

// Comparison returns the figures, the first difference and the final code, for the screen.
// It is nil for a function that only one run has.
func (d Function) Comparison() *Comparison { return d.comparison }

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
func (d Function) String() string {
	var text string
	name := symbol.Full(d.Function)
	switch {
	case d.OnlyIn != "":
		text = fmt.Sprintf("@%s: only in %s\n", name, strings.ToUpper(d.OnlyIn))
	case d.Same && d.codeOnly:
		text = fmt.Sprintf("@%s: the same code\n%s", name, view.Table("", d.comparison.Notes))
	case d.codeOnly && len(d.Parting) == 0:
		text = fmt.Sprintf("@%s: the same code, with other resources\n%s", name, d.comparison.Summary())
	case d.codeOnly:
		text = fmt.Sprintf("@%s: the code differs\n%s\n%s", name, d.comparison.Summary(), d.startOfParting(d.comparison.Code.Title))
	case d.Same:
		text = fmt.Sprintf("@%s: the same after each pass\n%s", name, view.Table("", d.comparison.Notes))
	case d.PartsAt == "":
		text = fmt.Sprintf("@%s: the runs part only in the final code\n%s", name, d.comparison.Summary())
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
		text = fmt.Sprintf("@%s: the runs first part at %s\n%s\n%s\n%v", name, where, d.comparison.Summary(), view.Columns(rows...),
			d.startOfParting(d.comparison.IR.Title))
	}
	return transcript.Printable(text)
}

func (d Function) startOfParting(title string) string {
	text := view.Diff{Title: title, Lines: d.Parting[:min(len(d.Parting), shownLines)]}.String()
	if more := len(d.Parting) - shownLines; more > 0 {
		text += fmt.Sprintf("and %s more\n", view.Count(more, "line"))
	}
	return text
}

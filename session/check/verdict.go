package check

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/internal/recorded"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// Options says what [Compiler] runs.
type Options struct {
	Function   string          // only this one and its callees; "" for all
	Launches   []launch.Launch // the inputs; with none, it makes its own from Seed
	Seed       uint64
	Limits     launch.Limits
	NoFindings bool // leaves out the search for races and unwritten values
}

// Verdict is the outcome of a check. Its JSON is what `wavestep check --json` prints.
type Verdict struct {
	OK bool `json:"ok"` // no difference or finding was found, and all that was asked for was compared
	// Executed names the functions whose results were compared, and Simulated those of
	// them whose machine code was run too.
	Executed  []string `json:"executed"`
	Simulated []string `json:"simulated"`
	// Unchecked gives the reason for each other function, and Partial what was left
	// out of one that was executed.
	Unchecked map[string]string `json:"unchecked"`
	Partial   map[string]string `json:"partial"`
	// Coverage is the share of each function's instructions that compared inputs reached,
	// and Unreached lists the other blocks of those that ran.
	Coverage  map[string]float64  `json:"coverage"`
	Unreached map[string][]string `json:"unreached"`
	// Findings are the faults that the launches show in the original IR.
	Findings []view.Finding `json:"findings,omitempty"`

	// The rest is set if a difference was found. Detail is Input and Problem together.
	Kind    Kind        `json:"kind,omitempty"`
	Event   *view.Event `json:"event,omitempty"`
	Input   string      `json:"input,omitempty"`
	Problem string      `json:"problem,omitempty"`
	Detail  string      `json:"detail,omitempty"`
	Command string      `json:"command,omitempty"` // opens the debugger at Event; for the caller to fill in
	// For LLVM's machine passes: the one at fault, after any that could not be cleared; and what the event's instruction computes.
	Suspects []Suspect `json:"suspects,omitempty"`
	Value    string    `json:"value,omitempty"`

	// Execution is set if the difference shows in machine code.
	Execution *Execution `json:"-"`

	functions []string // in the order of the file
}

// Compiler looks for the first event of a compiler's work that breaks the IR or changes what it computes.
func Compiler(ctx context.Context, c compiler.Compiler, options Options) (*Verdict, error) {
	work, err := c.Work()
	if err != nil {
		return nil, err
	}
	v, err := Work(ctx, work, options)
	if err == nil && v.Event == nil {
		err = c.Fault()
	}
	return v, err
}

// Work is [Compiler] for work that no compiler is at hand for.
func Work(ctx context.Context, work compiler.Work, options Options) (*Verdict, error) {
	request := Request{Launches: options.Launches, Seed: options.Seed, Limits: options.Limits, NoFindings: options.NoFindings, Foreign: work.Foreign}
	if options.Function != "" {
		only, err := work.Pipeline.Functions(options.Function)
		if err != nil {
			return nil, err
		}
		request.Function = only[0]
	}
	report, err := Run(ctx, work.Pipeline, request)
	if err != nil {
		return nil, err
	}
	v := &Verdict{OK: report.Finding == nil && report.Complete() && len(report.Own) == 0, Executed: []string{}, Simulated: []string{},
		Unchecked: map[string]string{}, Partial: map[string]string{}, Coverage: map[string]float64{}, Unreached: map[string][]string{}}
	for _, own := range report.Own {
		shown := view.FindingOf(own.Finding)
		shown.Launch = own.Launch
		v.Findings = append(v.Findings, shown)
	}
	for _, covered := range report.Functions {
		v.add(covered)
	}
	if report.Finding == nil {
		return v, nil
	}
	return v, v.blame(ctx, report.Finding, work.Foreign)
}

func (v *Verdict) blame(ctx context.Context, f *Finding, foreign *compiler.Foreign) error {
	v.Kind, v.Input, v.Problem = f.Kind, source.Printable(f.Input), source.Printable(f.Problem)
	v.Execution = f.Execution
	if foreign == nil {
		v.Event = new(recorded.View(f.Run).Word(int(f.Seq)))
	} else {
		event, doubt, err := foreign.Blame(ctx, f.Stage, f.Ran)
		if err != nil {
			return err
		}
		event.Inst = cmp.Or(source.Printable(f.Inst), event.Inst)
		v.Event, v.Suspects, v.Value = &event, f.Suspects, f.Value
		if doubt != "" {
			v.Problem += "; " + source.Printable(doubt)
		}
	}
	v.Detail = v.Problem
	if v.Input != "" {
		v.Detail = "on " + v.Input + ": " + v.Problem
	}
	return nil
}

func (v *Verdict) add(covered Coverage) {
	name, gap := pipeline.FunctionName(covered.Function), source.Printable(covered.Gap)
	v.functions = append(v.functions, name)
	// Rounded down, so that 1 means all.
	v.Coverage[name] = math.Floor(covered.Share*1000) / 1000
	for _, block := range covered.Unreached {
		v.Unreached[name] = append(v.Unreached[name], source.Printable(block))
	}
	if !covered.Executed {
		v.Unchecked[name] = gap
		return
	}
	v.Executed = append(v.Executed, name)
	if covered.Simulated {
		v.Simulated = append(v.Simulated, name)
	}
	if gap != "" {
		v.Partial[name] = gap
	}
}

// WriteJSON prints the verdict as one line.
func (v *Verdict) WriteJSON(w io.Writer) error { return view.JSONLines(w).Encode(v) }

// String words the verdict for people.
func (v *Verdict) String() string {
	var b strings.Builder
	for _, f := range v.Findings {
		b.WriteString(f.String())
	}
	if v.Event != nil {
		e := v.Event
		pass := e.Pass
		if len(v.Suspects) > 0 {
			pass = v.Suspects[len(v.Suspects)-1].String()
		}
		fmt.Fprintf(&b, "@%s goes wrong at event %d, in %s\n", e.Function, e.Seq, pass)
		problem := v.Problem
		if problem == e.Text {
			problem = ""
		}
		for _, row := range [][2]string{{e.Kind, e.Sentence()}, {"at", e.Inst}, {"value", v.Value}, {"input", v.Input}, {"problem", problem}, {"debug", v.Command}} {
			if row[1] != "" {
				fmt.Fprintf(&b, "  %-11s %s\n", row[0]+":", row[1])
			}
		}
		return b.String()
	}
	compared := fmt.Sprintf("%d of %d functions as IR, and %d as machine code", len(v.Executed), len(v.functions), len(v.Simulated))
	switch {
	case v.OK:
		fmt.Fprintf(&b, "no difference found: compared %s\n", compared)
	case len(v.Findings) > 0:
		fmt.Fprintf(&b, "%s in the input itself; no difference in what could be compared, which is %s\n", view.Count(len(v.Findings), "finding"), compared)
	case len(v.Executed) == 0:
		b.WriteString("incomplete: the IR stays valid, but no function could be compared\n")
	default:
		fmt.Fprintf(&b, "incomplete: no difference in what could be compared, which is %s\n", compared)
	}
	v.writeGaps(&b, "unchecked", v.Unchecked)
	v.writeGaps(&b, "partly checked", v.Partial)
	v.writeUnreached(&b)
	return b.String()
}

const (
	// namesPerGap is how many functions are named for one reason, and blocks for one function.
	namesPerGap = 4
	// unreachedLines is for how many functions the blocks are listed.
	unreachedLines = 10
)

func firstNames(names []string) string {
	list := strings.Join(names[:min(len(names), namesPerGap)], ", ")
	if more := len(names) - namesPerGap; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

// writeUnreached lists the blocks that no input reached, of the functions that were reached least.
func (v *Verdict) writeUnreached(b *strings.Builder) {
	names := slices.DeleteFunc(slices.Clone(v.functions), func(name string) bool { return len(v.Unreached[name]) == 0 })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(v.Coverage[a], v.Coverage[b]) })
	for _, name := range names[:min(len(names), unreachedLines)] {
		fmt.Fprintf(b, "  not reached: in @%s, %s; coverage %d%%\n", name, firstNames(v.Unreached[name]), int(100*v.Coverage[name]))
	}
	if more := len(names) - unreachedLines; more > 0 {
		fmt.Fprintf(b, "  not reached: blocks of %d more functions, which --json lists\n", more)
	}
}

// writeGaps prints a line for each reason.
func (v *Verdict) writeGaps(b *strings.Builder, label string, gaps map[string]string) {
	var reasons []string
	names := map[string][]string{}
	for _, name := range v.functions {
		if reason, ok := gaps[name]; ok {
			names[reason] = append(names[reason], "@"+name)
			if len(names[reason]) == 1 {
				reasons = append(reasons, reason)
			}
		}
	}
	for _, reason := range reasons {
		fmt.Fprintf(b, "  %s: %s: %s\n", label, firstNames(names[reason]), reason)
	}
}

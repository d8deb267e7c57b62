package session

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
	"wavestep/session/internal/check"
	"wavestep/session/internal/recorded"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// CheckOptions says what [Check] runs.
type CheckOptions struct {
	Function string          // only this one and its callees; "" for all
	Launches []launch.Launch // the inputs; with none, Check makes its own from Seed
	Seed     uint64
	Limits   launch.Limits
}

// Verdict is the outcome of a check. Its JSON is what `wavestep check --json` prints.
type Verdict struct {
	OK bool `json:"ok"` // no difference was found, and all that was asked for was compared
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

	// The rest is set if a difference was found. Detail is Input and Problem together.
	Event   *view.Event `json:"event,omitempty"`
	Input   string      `json:"input,omitempty"`
	Problem string      `json:"problem,omitempty"`
	Detail  string      `json:"detail,omitempty"`
	Command string      `json:"command,omitempty"` // opens the debugger at Event; for the caller to fill in

	functions []string // in the order of the file
}

// Check looks for the first event that breaks the IR or changes what it computes.
func Check(ctx context.Context, p *pipeline.Pipeline, options CheckOptions) (*Verdict, error) {
	v, f, err := verdictOn(ctx, p, options, nil)
	if f != nil {
		v.blame(recorded.View(f.Run).Word(int(f.Seq)), f.Input, f.Problem)
	}
	return v, err
}

// verdictOn runs a check. If there is a finding, the verdict has yet to blame its event.
func verdictOn(ctx context.Context, p *pipeline.Pipeline, options CheckOptions, foreign *check.Foreign) (*Verdict, *check.Finding, error) {
	request := check.Request{Launches: options.Launches, Seed: options.Seed, Limits: options.Limits, Foreign: foreign}
	if options.Function != "" {
		only, err := p.Functions(options.Function)
		if err != nil {
			return nil, nil, err
		}
		request.Function = only[0]
	}
	report, err := check.Run(ctx, p, request)
	if err != nil {
		return nil, nil, err
	}
	v := &Verdict{OK: report.Finding == nil && report.Complete(), Executed: []string{}, Simulated: []string{},
		Unchecked: map[string]string{}, Partial: map[string]string{}, Coverage: map[string]float64{}, Unreached: map[string][]string{}}
	for _, covered := range report.Functions {
		v.add(covered)
	}
	return v, report.Finding, nil
}

func (v *Verdict) blame(event view.Event, input, problem string) {
	v.Event, v.Input, v.Problem = &event, source.Printable(input), source.Printable(problem)
	if v.Detail = v.Problem; v.Input != "" {
		v.Detail = "on " + v.Input + ": " + v.Problem
	}
}

func (v *Verdict) add(covered check.Coverage) {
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
func (v *Verdict) WriteJSON(w io.Writer) error { return jsonLines(w).Encode(v) }

// String words the verdict for people.
func (v *Verdict) String() string {
	var b strings.Builder
	if v.Event != nil {
		e := v.Event
		fmt.Fprintf(&b, "@%s goes wrong at event %d, in %s\n", e.Function, e.Seq, e.Pass)
		problem := v.Problem
		if problem == e.Text {
			problem = ""
		}
		for _, row := range [][2]string{{e.Kind, e.Sentence()}, {"at", e.Inst}, {"input", v.Input}, {"problem", problem}, {"debug", v.Command}} {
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
			if names[reason] = append(names[reason], "@"+name); len(names[reason]) == 1 {
				reasons = append(reasons, reason)
			}
		}
	}
	for _, reason := range reasons {
		fmt.Fprintf(b, "  %s: %s: %s\n", label, firstNames(names[reason]), reason)
	}
}

// check is the debugger's command: it checks the current function, or all, and goes to what it finds.
func (s *Session) check(c *call) error {
	options := CheckOptions{Function: s.viewer.Function()}
	switch c.args {
	case "":
	case "all":
		options.Function = s.only
	default:
		return fmt.Errorf("check takes nothing or `all`, not %q; for a launch file use `wavestep check --launch`", c.args)
	}
	defer s.progress.Store(nil)
	s.progress.Store(new("checking"))
	var verdict *Verdict
	var err error
	if s.inferred != nil {
		verdict, err = CheckLLVM(c, s.llvm, options)
	} else {
		verdict, err = Check(c, s.pipeline, options)
	}
	if err != nil {
		return err
	}
	c.printf("%v", verdict)
	if verdict.Event != nil {
		index, err := s.indexOf(verdict.Event.Function)
		if err != nil { // a callee that this session leaves out
			c.printf("to go there, open the file without --function\n")
			return c.give(verdict)
		}
		if err := s.turnTo(c, index); err != nil {
			return err
		}
		s.viewer.Goto(verdict.Event.Seq)
	}
	return c.give(verdict)
}

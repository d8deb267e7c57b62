package llvm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/target"
	"wavestep/session/llvm/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
)

// ownPasses are those of llc's passes that wavestep has its own version of.
var ownPasses = []string{"amdgpu-codegenprepare", "amdgpu-late-codegenprepare"}

// ownPass returns which of ownPasses a stage ran, under either pass manager's name, or "".
func ownPass(stage logfile.Stage) string {
	for _, name := range ownPasses {
		if stage.Pass != nil && (stage.Pass.Name == name || strings.EqualFold(stage.Pass.Name, strings.ReplaceAll(name, "-", "")+"pass")) {
			return name
		}
	}
	return ""
}

// Rerun is wavestep's version of a pass on the IR that LLVM's version was given.
type Rerun struct {
	Pipeline *pipeline.Pipeline // runs that one pass
	Pass     string
	// Same says that both versions end in the same IR, names and metadata aside.
	// SameWithBugs says that they do once the bugs of LLVM 22 are switched on.
	Same, SameWithBugs bool
	Ours, Theirs       string // the two results, as they were compared
}

// Rerun prepares a CodeGenPrepare pass: the one whose name has a word in it or, for "",
// the one at the cursor, or else the next, or else the last. It may have folded away.
func (t *Timeline) Rerun(word string) (*Rerun, error) {
	stages, at := t.function.Stages, 0
	for i := 1; i < len(stages) && (at == 0 || word == "" && at < t.passAtCursor().Index); i++ {
		if name := ownPass(stages[i]); name != "" && strings.Contains(name, word) {
			at = i
		}
	}
	if at == 0 {
		return nil, fmt.Errorf("the log has no such pass with the IR before it; wavestep has its own %s", strings.Join(ownPasses, " and "))
	}
	if stages[at-1].Form != logfile.IR {
		return nil, errors.New("the log has only a loop, and not the whole function, as it was before that pass")
	}
	text, err := t.run.splice(stages[at-1].Context, map[string]*logfile.Dump{t.function.Name: stages[at-1].Dump})
	if err != nil {
		return nil, err
	}
	theirs, err := t.run.log.Text(stages[at].Span)
	if err != nil {
		return nil, err
	}
	r := &Rerun{Pass: ownPass(stages[at]), Theirs: canonicalIR(theirs)}
	input := pipeline.Input{Name: t.run.input.Name + " before " + r.Pass, Text: text}
	config := t.run.config
	config.Backend, config.Options.CPU = false, t.cpu
	if err := config.Set("passes", r.Pass); err != nil {
		return nil, err
	}
	if r.Pipeline, r.Ours, err = t.resultOf(input, config); err != nil {
		return nil, err
	}
	if r.Same = r.Ours == r.Theirs; !r.Same {
		for _, bug := range slices.DeleteFunc(target.AllBugs(), func(b target.Bug) bool { return !b.InLLVM22() }) {
			config.Options.Bugs = config.Options.Bugs.With(bug)
		}
		_, faithful, err := t.resultOf(input, config)
		r.SameWithBugs = err == nil && faithful == r.Theirs
	}
	return r, nil
}

func (t *Timeline) resultOf(input pipeline.Input, config pipeline.Config) (*pipeline.Pipeline, string, error) {
	p, err := pipeline.Open(input, config)
	if err != nil {
		return nil, "", err
	}
	functions, err := p.Functions(t.function.Name)
	if err != nil {
		return nil, "", err
	}
	body, err := p.Body(functions[0])
	if err != nil {
		return nil, "", err
	}
	return p, canonicalIR(body.String()), nil
}

func canonicalIR(function string) string {
	return strings.Join(dump.Canonical(dump.ParseIR(function).Lines), "\n") + "\n"
}

// Canonical returns lines of IR or machine IR in a form that does not depend on what
// their values and blocks are called, nor on metadata.
func Canonical(lines []string, isLabel func(int) bool) []string {
	model := make([]dump.Line, len(lines))
	for i, text := range lines {
		model[i] = dump.Line{Text: text, Label: isLabel(i)}
	}
	return dump.Canonical(model)
}

package llvm

import (
	"errors"
	"fmt"
	"strings"

	"wavestep/session/compilation"
	"wavestep/session/compiler"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
	"wavestep/session/view"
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

// Rerun prepares a CodeGenPrepare pass: the one whose name has a word in it or, for "",
// the one at the cursor, or else the next, or else the last.
func (t *Timeline) Rerun(word string) (*compiler.Rerun, error) {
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
	r := &compiler.Rerun{Pass: ownPass(stages[at])}
	input := pipeline.Input{Name: t.run.input.Name + " before " + r.Pass, Text: text}
	config := t.run.config
	config.Backend, config.Options.CPU, config.RunLine = false, t.cpu, 0
	if t.cpu.Assumed { // LLVM has written it into the function as if it were given.
		config.Options.Retarget = t.cpu
	}
	if err := config.Set("passes", r.Pass); err != nil {
		return nil, err
	}
	if r.Compiler, r.Diff, err = t.rerun(input, config, theirs); err != nil {
		return nil, err
	}
	if len(r.Diff.Lines) > 0 {
		if err := config.Set("bugs", "llvm22"); err != nil {
			return nil, err
		}
		_, faithful, err := t.rerun(input, config, theirs)
		r.SameWithBugs = err == nil && len(faithful.Lines) == 0
	}
	return r, nil
}

func (t *Timeline) rerun(input pipeline.Input, config pipeline.Config, theirs string) (compiler.Compiler, view.Diff, error) {
	p, err := pipeline.Open(input, config)
	if err != nil {
		return nil, view.Diff{}, err
	}
	functions, err := p.Functions(t.function.Name)
	if err != nil {
		return nil, view.Diff{}, err
	}
	body, err := p.Body(functions[0])
	if err != nil {
		return nil, view.Diff{}, err
	}
	return compilation.New(p), dump.Compare("from LLVM's result to ours", dump.Code{Text: theirs}, dump.Code{Text: body.String()}), nil
}

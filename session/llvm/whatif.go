package llvm

// This file runs LLVM again with a pass left out or an option changed. A transcript keeps the log of each
// such run under the words for what it changes, so that a replay finds it there and starts no program.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestep/ir/source"
	"wavestep/ir/suggest"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/internal/dump"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// whatIf is all that a run has changed, against the first of its family.
type whatIf struct {
	settings map[string]string
	leftOut  []string // sorted
}

func (w whatIf) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(w.settings)) {
		parts = append(parts, name+"="+w.settings[name])
	}
	for _, pass := range w.leftOut {
		parts = append(parts, "no "+pass)
	}
	return strings.Join(parts, ", ")
}

// family is a run with all its what-ifs.
type family struct {
	first   *Run
	options *Options          // those of the first; nil in a replay and for a saved log
	listed  map[string]string // what `set` shows of the first; nil for a saved log
	runs    map[string]*rerun // by what they change
	asked   []*rerun          // since [Run.TakeRuns]
}

// maxWhatIfs bounds the runs of a family, each of which keeps its log in an open temporary file.
const maxWhatIfs = 200

// rerun is one what-if. It has its run or its packed log, or both, or else an error.
type rerun struct {
	kept transcript.Run
	run  *Run
}

// usualOptions are always listed, with the values that completion offers.
var usualOptions = map[string][]string{
	"O":           {"0", "1", "2", "3"},
	"passes":      {"default<O1>", "default<O2>", "default<O3>"},
	"global-isel": {"true", "false"},
	"mattr":       nil, "mcpu": nil, "retarget": nil, "run-line": nil,
}

// listedOptions returns the options that the programs were given, by name.
func listedOptions(calls []invocation, o Options) map[string]string {
	listed := map[string]string{}
	for name := range usualOptions {
		listed[name] = ""
	}
	for _, call := range calls {
		for _, flag := range pipeline.RunLineOf(call.args).Flags {
			if flag == showMIR {
				continue
			}
			_, value, hasValue := strings.Cut(flag, "=")
			if keyOf(flag) == "O" {
				value = flag[len("-O"):]
			} else if !hasValue {
				value = "true"
			}
			listed[keyOf(flag)] = value
		}
	}
	spelled := o.Config.Spelled()
	listed["retarget"], listed["run-line"], listed["passes"] = spelled["retarget"], spelled["run-line"], cmp.Or(o.Passes, listed["passes"])
	return listed
}

// Reruns implements [compiler.Recompiler].
func (r *Run) Reruns() error {
	if r.family.listed == nil {
		return errors.New("this is only a log of LLVM's; open its input with --llvm, or compare two logs with `wavestep diff`")
	}
	return nil
}

func (r *Run) option(name string) string {
	if value, set := r.whatIf.settings[name]; set {
		return value
	}
	return r.family.listed[name]
}

// Options implements [compiler.Recompiler].
func (r *Run) Options() (options []compiler.Option) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.family.listed)), maps.Keys(r.whatIf.settings))
	slices.Sort(names)
	choices := maps.Clone(usualOptions)
	for _, s := range pipeline.Settings() {
		if s.Name == "mcpu" || s.Name == "retarget" {
			choices[s.Name] = s.Choices
		}
	}
	for _, name := range slices.Compact(names) {
		options = append(options, compiler.Option{Name: name, Value: r.option(name), Choices: choices[name]})
	}
	return options
}

// Changes implements [compiler.Recompiler].
func (r *Run) Changes(other compiler.Recompiler) string {
	theirs := other.(*Run)
	own := whatIf{map[string]string{}, slices.DeleteFunc(slices.Clone(r.whatIf.leftOut), func(pass string) bool { return slices.Contains(theirs.whatIf.leftOut, pass) })}
	for _, option := range slices.Concat(r.Options(), theirs.Options()) {
		if value := r.option(option.Name); value != theirs.option(option.Name) {
			own.settings[option.Name] = cmp.Or(value, "default")
		}
	}
	return source.Printable(own.String())
}

// Setting implements [compiler.Recompiler].
func (r *Run) Setting(ctx context.Context, name, value string) (compiler.Recompiler, error) {
	if keyOf("-"+name) == "O" && name != "O" && value == "" {
		name, value = "O", name[1:]
	}
	next := whatIf{map[string]string{}, r.whatIf.leftOut}
	maps.Copy(next.settings, r.whatIf.settings)
	next.settings[name] = cmp.Or(value, "true")
	if own, listed := r.family.listed[name]; listed && own == value && len(next.settings) == 1 {
		delete(next.settings, name)
	}
	return r.family.run(ctx, next)
}

// set changes one option: one that wavestep turns into arguments, or one of LLVM's own that only steers the compilation.
func (o *Options) set(name, value string) error {
	flag := "-" + name + "=" + value
	switch name {
	case "mcpu", "retarget", "run-line":
		if err := o.Config.Set(name, value); err != nil || name != "mcpu" {
			return err
		}
	case "passes":
		o.Passes = value
		if value == "none" {
			o.Passes = llcPass
		}
	case "O":
		flag = "-O" + value
	}
	if len(pipeline.RunLineOf([]string{flag}).Flags) == 0 {
		if _, ours := o.Config.Spelled()[name]; ours && name != "passes" {
			return fmt.Errorf("%s is an option of wavestep's own compiler, which LLVM does not have", name)
		}
		if _, usual := usualOptions[name]; usual {
			return fmt.Errorf("%q is no value for %s", value, name)
		}
		return suggest.Unknown("option", name, slices.Sorted(maps.Keys(usualOptions)),
			"set takes those of LLVM's that only steer the compilation, such as amdgpu-… and disable-…; others go after -- on the command line")
	}
	if name != "passes" {
		o.Args = append(slices.Clip(o.Args), flag)
	}
	return nil
}

// indispensable has the passes that -opt-disable takes, but only makes do their work as at -O0.
var indispensable = []string{"amdgpu-isel", "twoaddressinstruction", "irtranslator", "regbankselect", "instruction-select"}

// Toggling implements [compiler.Recompiler]. It leaves out every run of the pass, in every function.
func (r *Run) Toggling(ctx context.Context, _ debugger.Function, on debugger.Recorded) (compiler.Recompiler, error) {
	t := on.(*Timeline)
	pass := t.passAtCursor().Pass
	if t.CurrentPass() == 0 || t.Passes()[t.CurrentPass()].Failed {
		return nil, errors.New("the cursor is in no pass; `goto PASS` goes to one")
	}
	name := pass.Switch
	switch {
	case pass.Name == sinkPass:
		name = sinkPass
	case !r.log.Disables:
		return nil, fmt.Errorf("%s cannot be skipped: that takes LLVM %d, and no -opt-bisect-limit; `set` takes options such as disable-machine-cse", pass.Name, disablesPasses)
	case name == "" || slices.Contains(indispensable, name):
		return nil, fmt.Errorf("%s cannot be skipped: LLVM has no way to leave it out", pass.Name)
	}
	next := whatIf{r.whatIf.settings, slices.Clone(r.whatIf.leftOut)}
	if i, found := slices.BinarySearch(next.leftOut, name); found {
		next.leftOut = slices.Delete(next.leftOut, i, i+1)
	} else {
		next.leftOut = slices.Insert(next.leftOut, i, name)
	}
	return r.family.run(ctx, next)
}

// run returns a what-if, for which it starts LLVM unless it has been run before.
func (f *family) run(ctx context.Context, w whatIf) (compiler.Recompiler, error) {
	key := w.String()
	if key == "" {
		return f.first, nil
	}
	options := *cmp.Or(f.options, &Options{Config: f.first.config})
	options.leftOut = w.leftOut
	for _, name := range slices.Sorted(maps.Keys(w.settings)) {
		if err := options.set(name, w.settings[name]); err != nil {
			return nil, err
		}
	}
	other := f.runs[key]
	var err error
	switch {
	case other == nil && f.options == nil:
		return nil, fmt.Errorf("the transcript has no run with %s, and a replay starts no program; open the input with --llvm", key)
	case other == nil && len(f.runs) >= maxWhatIfs:
		return nil, fmt.Errorf("this session has made %d different runs of LLVM, which is the limit; those can still be used", maxWhatIfs)
	case other == nil:
		other = &rerun{kept: transcript.Run{WhatIf: key}}
		if other.run, err = Compile(ctx, f.first.input, options); ctx.Err() != nil && err != nil {
			return nil, ctx.Err()
		} else if err != nil {
			other.kept.Error = err.Error()
		}
		f.runs[key] = other
	case other.run == nil && other.kept.Error == "":
		if other.run, err = unpack(other.kept.Log, f.first.input, options.Config); err != nil {
			return nil, err
		}
	}
	f.asked = append(f.asked, other)
	if other.run == nil {
		return nil, errors.New(other.kept.Error)
	}
	other.run.family, other.run.whatIf = f, w
	return other.run, nil
}

// TakeRuns implements [compiler.Keeper].
func (r *Run) TakeRuns() (runs []transcript.Run, err error) {
	asked := r.family.asked
	r.family.asked = nil
	for _, other := range asked {
		if other.run != nil && other.kept.Log == nil {
			if other.kept.Log, err = other.run.pack(); err != nil {
				return runs, err
			}
		}
		runs = append(runs, other.kept)
	}
	return runs, nil
}

// Outcome implements [compiler.Recompiler]. Its IR is that which selection is given.
func (r *Run) Outcome(ctx context.Context, f debugger.Function) compiler.Outcome {
	if o, known := r.outcomes[f.Name]; known {
		return o
	}
	t, err := r.timelineOf(ctx, f.Name)
	if err != nil {
		return compiler.Outcome{Err: err}
	}
	t.Goto(t.Len() - 1)
	o := compiler.Outcome{CPU: t.cpu, Costs: compiler.Costs{}, Err: t.Failure()}
	if text := t.IR(); strings.Contains(text, "define ") {
		o.IR = dump.Reference.ReplaceAllString(text, "")
		o.Costs[compiler.IRInstructions] = dump.Code{Text: text}.Instructions()
	}
	maps.Copy(o.Costs, t.Costs())
	if bytes, known := t.remarks["ScratchSize"]; known {
		o.Costs[compiler.ScratchBytes] = bytes
	}
	var code strings.Builder
	for _, line := range t.Asm(view.Ref{}).All() {
		code.WriteString(line.Text + "\n")
	}
	o.Code = code.String()
	r.outcomes[f.Name] = o
	return o
}

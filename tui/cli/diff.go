package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wavestep/ir/source"
	"wavestep/session"
	"wavestep/session/command"
	"wavestep/session/debugger"
	"wavestep/session/diff"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
	"wavestep/session/transcript"
	"wavestep/session/view"
	"wavestep/tui"
)

type diffFlags struct {
	*compileFlags
	own        [2][]string // what only one run is given
	sideBySide bool
	launching  *launchFlags
}

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "diff A B", Short: "Compare two runs pass by pass: transcripts, files or LLVM's logs"}
	cmd.Long = cmd.Short + ".\n\nIt exits with 1 if they differ. With only A, both runs are of that file."
	cmd.Example = "  wavestep diff old.log new.log\n  wavestep diff kernel.ll --left llvm=llc-19 --right llvm=llc-22\n  wavestep diff sample:rsq --right order=forward"
	f, flags := &diffFlags{}, cmd.Flags()
	f.launching = addLaunchFlags(cmd, "print a line of JSON for each function")
	flags.BoolVar(&f.sideBySide, "side-by-side", false, "open the first function that differs on the screen")
	flags.StringArrayVar(&f.own[0], "left", nil, "give only A this `option=value`; llvm[=PATH] and llc=ARGUMENT are options too")
	flags.StringArrayVar(&f.own[1], "right", nil, "give only B this `option=value`")
	cmd.MarkFlagsMutuallyExclusive("json", "side-by-side")
	flags.BoolVar(&f.launching.limits.EarlyExit, "early-exit", false, earlyExitHelp)
	f.compileFlags = addCompileFlags(cmd, pipeline.DefaultConfig())
	cmd.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) != 2 && (len(args) != 1 || f.own[0] == nil && f.own[1] == nil):
			return usagef("diff takes A and B, or one FILE with --left or --right")
		case args[0] == "-" && args[len(args)-1] == "-":
			return usagef("standard input can be only one of the two runs")
		}
		return nil
	}
	cmd.RunE = f.run
	f.allowLLVM(cmd)
	return cmd
}

func (f *diffFlags) run(cmd *cobra.Command, args []string) error {
	var runs [2]diffRun
	for i, file := range []string{args[0], args[len(args)-1]} {
		run, err := f.openRun(cmd, file, f.own[i])
		if err != nil {
			return err
		}
		defer release(run.Compiler)
		runs[i] = run
	}
	if err := f.time(cmd, args, &runs); err != nil {
		return err
	}
	diffs, err := diff.Runs(cmd.Context(), runs[0].Side, runs[1].Side)
	if err != nil {
		return err
	}
	if f.function != "" { // a transcript has its own idea of that
		diffs = slices.DeleteFunc(diffs, func(d diff.Function) bool { return !symbol.Names(f.function, d.Function) })
		if len(diffs) == 0 {
			return fmt.Errorf("neither run has a function named %s", f.function)
		}
	}
	if err := f.show(cmd, args, runs[0], diffs); err != nil {
		return err
	}
	if slices.ContainsFunc(diffs, func(d diff.Function) bool { return !d.Same }) {
		return errReported
	}
	return nil
}

// time runs the launches of --launch, if that is given, on both sides.
func (f *diffFlags) time(cmd *cobra.Command, files []string, runs *[2]diffRun) error {
	if f.launching.file == "-" && slices.Contains(files, "-") {
		return usagef("a run and --launch cannot both be standard input")
	}
	launches, err := f.launching.read(cmd, "")
	if err != nil || launches == nil {
		return err
	}
	for i, name := range [...]string{"A", "B"} {
		if err := runs[i].Time(launches, f.launching.limits); err != nil {
			return fmt.Errorf("%s: %w", name, withRemedy(err))
		}
	}
	return nil
}

func (f *diffFlags) show(cmd *cobra.Command, files []string, a diffRun, diffs []diff.Function) (err error) {
	if i := slices.IndexFunc(diffs, func(d diff.Function) bool { return !d.Same && d.OnlyIn == "" }); f.sideBySide && i >= 0 {
		if !isTerminal(cmd.OutOrStdout()) {
			return usagef("--side-by-side needs a terminal")
		}
		return f.showSideBySide(cmd, files, a, diffs[i])
	}
	for i := 0; i < len(diffs) && err == nil; i++ {
		if f.launching.json {
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(diffs[i])
		} else {
			_, err = io.WriteString(cmd.OutOrStdout(), diffs[i].String())
		}
	}
	return err
}

func (f *diffFlags) showSideBySide(cmd *cobra.Command, files []string, a diffRun, d diff.Function) (err error) {
	ctx, s := cmd.Context(), a.played
	if s == nil {
		if s, err = command.Open(ctx, a.Compiler, f.function); err != nil {
			return err
		}
	}
	s.Protect(inputsOf(cmd, files))
	s.Run(ctx, command.TurnTo(a.Functions[slices.IndexFunc(a.Functions, func(f debugger.Function) bool { return f.Name == d.Function })]))
	// If only B has that pass, A stays at its start.
	if i := slices.IndexFunc(s.View().Passes(), func(p view.Pass) bool { return p.Name == d.PartsAt && !p.Idle }); i >= 0 {
		s.Run(ctx, command.GotoPass(s.View().Passes()[i]))
	}
	activityIn(ctx).leaveToScreen()
	return tui.Compare(ctx, s, d.Comparison())
}

// diffRun is one side, with the session that a transcript has led to if it is one.
type diffRun struct {
	diff.Side
	played *command.Session
}

// openRun opens one side with its own options.
func (f *diffFlags) openRun(cmd *cobra.Command, arg string, own []string) (diffRun, error) {
	side := *f.compileFlags
	for _, option := range own {
		if err := side.set(option); err != nil {
			return diffRun{}, usageError{err}
		}
	}
	file, err := side.read(cmd, arg)
	if err != nil {
		return diffRun{}, err
	}
	if strings.HasPrefix(strings.TrimSpace(file.Text.Text), "{") {
		return playToEnd(cmd, file.Text)
	}
	c, err := file.Compiler(cmd.Context(), side.options())
	if err != nil {
		return diffRun{}, err
	}
	functions, err := c.Functions(f.function)
	if err == nil && len(functions) == 0 {
		err = fmt.Errorf("%s defines no function, so there is nothing to compare", arg)
	}
	if err != nil {
		return diffRun{}, errors.Join(err, c.Close())
	}
	return diffRun{Side: diff.Side{Compiler: c, Functions: functions, WhatIf: source.Printable(strings.Join(own, " "))}}, nil
}

// set applies one option of --left or --right.
func (f *compileFlags) set(option string) error {
	name, value, hasValue := strings.Cut(strings.TrimLeft(option, "-"), "=")
	switch {
	case name == "llvm" && !hasValue:
		f.llc = newestLLC
	case name == "llvm":
		f.llc = value
	case name == "llc":
		f.args = append(slices.Clip(f.args), value)
	case name == "passes":
		f.setPasses(value)
	case !hasValue:
		return f.config.Set(name, "true")
	default:
		return f.config.Set(name, f.cutModes(name, value))
	}
	return nil
}

func playToEnd(cmd *cobra.Command, in pipeline.Input) (diffRun, error) {
	t, err := transcript.Parse(in.Name, in.Text)
	if err != nil {
		return diffRun{}, err
	}
	if t.OtherRelease() {
		warn(cmd, in.Name+" is from another release; this compares what the present one makes of its input and its what-ifs")
	}
	replay, err := session.NewReplay(cmd.Context(), t)
	if err != nil {
		return diffRun{}, err
	}
	err = replay.Seek(cmd.Context(), len(t.Records))
	s := replay.Session()
	return diffRun{diff.Side{Compiler: s.Compiler(), Functions: s.Functions(), WhatIf: s.WhatIf()}, s}, err
}

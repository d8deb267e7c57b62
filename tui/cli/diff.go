package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wavestep/session"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/tui"
)

type diffFlags struct {
	*compileFlags
	own                [2][]string // what only one run is given
	asJSON, sideBySide bool
}

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "diff A B", Short: "Compare two runs pass by pass: transcripts, files or LLVM's logs"}
	cmd.Long = cmd.Short + ".\n\nIt exits with 1 if they differ. With only A, both runs are of that file."
	cmd.Example = "  wavestep diff old.log new.log\n  wavestep diff kernel.ll --left llvm=llc-19 --right llvm=llc-22\n  wavestep diff sample:rsq --right order=forward"
	f, flags := &diffFlags{}, cmd.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "print a line of JSON for each function")
	flags.BoolVar(&f.sideBySide, "side-by-side", false, "open the first function that differs on the screen")
	flags.StringArrayVar(&f.own[0], "left", nil, "give only A this `option=value`; llvm[=PATH] and llc=ARGUMENT are options too")
	flags.StringArrayVar(&f.own[1], "right", nil, "give only B this `option=value`")
	cmd.MarkFlagsMutuallyExclusive("json", "side-by-side")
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
	var runs [2]*session.Session
	for i, file := range []string{args[0], args[len(args)-1]} {
		s, release, err := f.openRun(cmd, file, f.own[i])
		if err != nil {
			return err
		}
		defer release()
		s.Protect(inputsOf(cmd, args))
		runs[i] = s
	}
	diffs, err := session.DiffRuns(cmd.Context(), runs[0], runs[1])
	if err != nil {
		return err
	}
	if f.function != "" { // a transcript has its own idea of that
		diffs = slices.DeleteFunc(diffs, func(d session.RunDiff) bool { return d.Function != strings.Trim(f.function, `@"`) })
		if len(diffs) == 0 {
			return fmt.Errorf("neither run has a function named %s", f.function)
		}
	}
	if err := f.show(cmd, runs[0], diffs); err != nil {
		return err
	}
	if slices.ContainsFunc(diffs, func(d session.RunDiff) bool { return !d.Same }) {
		return errReported
	}
	return nil
}

func (f *diffFlags) show(cmd *cobra.Command, a *session.Session, diffs []session.RunDiff) (err error) {
	if i := slices.IndexFunc(diffs, func(d session.RunDiff) bool { return !d.Same && d.OnlyIn == "" }); f.sideBySide && i >= 0 {
		if !isTerminal(cmd.OutOrStdout()) {
			return usagef("--side-by-side needs a terminal")
		}
		a.Do(cmd.Context(), "function "+diffs[i].Function)
		a.Do(cmd.Context(), "goto "+diffs[i].PartsAt) // if only B has that pass, A stays at its start
		return tui.Compare(cmd.Context(), a, diffs[i].Comparison())
	}
	for i := 0; i < len(diffs) && err == nil; i++ {
		if f.asJSON {
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(diffs[i])
		} else {
			_, err = io.WriteString(cmd.OutOrStdout(), diffs[i].String())
		}
	}
	return err
}

// openRun opens one side with its own options. A transcript is played to its end.
func (f *diffFlags) openRun(cmd *cobra.Command, file string, own []string) (s *session.Session, release func(), err error) {
	side := *f.compileFlags
	for _, option := range own {
		if err := side.set(option); err != nil {
			return nil, nil, usageError{err}
		}
	}
	in, run, err := llvm.Read(cmd.Context(), file, cmd.InOrStdin(), side.llvmOptions())
	c := compilation{llvm: run}
	if err == nil && strings.HasPrefix(strings.TrimSpace(in.Text), "{") {
		return playToEnd(cmd, in)
	} else if err == nil && run == nil {
		c, err = side.compile(cmd, in)
	}
	if err == nil {
		s, err = c.session(cmd, f.function)
	}
	if err != nil {
		c.close()
	}
	return s, c.close, err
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
	case !hasValue:
		return f.config.Set(name, "true")
	default:
		return f.config.Set(name, value)
	}
	return nil
}

func playToEnd(cmd *cobra.Command, in pipeline.Input) (*session.Session, func(), error) {
	t, err := transcript.Parse(in.Name, in.Text)
	if err != nil {
		return nil, nil, err
	}
	replay, err := session.NewReplay(cmd.Context(), t)
	if err != nil {
		return nil, nil, err
	}
	err = replay.Seek(cmd.Context(), len(t.Records))
	return replay.Session(), func() {}, err
}

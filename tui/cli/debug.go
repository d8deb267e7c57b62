package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wavestep/ir/suggest"
	"wavestep/samples"
	"wavestep/session"
	"wavestep/session/command"
	"wavestep/session/execution"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/tui"
)

type debugFlags struct {
	*compileFlags
	lines                    []string       // from --ex and -x, in the order given
	piped                    pipeline.Input // the script of -x -
	batch, asJSON, overwrite bool
	record                   string
	launching                *launchFlags
	seed                     uint64
}

// sourcePiped is the line that -x - stands for.
const sourcePiped = "source -"

func debugCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "debug [FILE]", Short: "Open the debugger, or with --batch run its commands without a screen"}
	cmd.Long = cmd.Short + ".\n\n" + fileHelp + " `--batch --ex help` lists the commands."
	cmd.Example = `  wavestep debug sample:rsq --batch --ex 'break rewrite' --ex continue --ex 'print ir'`
	f, flags := &debugFlags{}, cmd.Flags()
	flags.BoolVar(&f.batch, "batch", false, "run the commands and leave, without a screen")
	flags.Func("ex", "run this `command` first; may be repeated", func(line string) error { f.lines = append(f.lines, line); return nil })
	flags.FuncP("command", "x", "run the commands in this `script` first; - is standard input", func(path string) error { f.lines = append(f.lines, "source "+path); return nil })
	flags.BoolVar(&f.asJSON, "json", false, "with --batch, print a transcript record for each command")
	flags.StringVar(&f.record, "record", "", "write a transcript to this `file`")
	flags.BoolVar(&f.overwrite, "overwrite", false, "let --record replace a file")
	f.launching = addLaunchFlags(cmd, "")
	flags.BoolVar(&f.launching.limits.EarlyExit, "early-exit", false, earlyExitHelp)
	flags.Uint64Var(&f.seed, "seed", 0, seedHelp)
	f.compileFlags = addCompileFlags(cmd, pipeline.DefaultConfig())
	cmd.Args, cmd.RunE = debugArguments, f.run
	f.followsRunLine = true
	f.allowLLVM(cmd)
	return cmd
}

// debugArguments tells a misspelt subcommand from a FILE.
func debugArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if _, err := os.Stat(args[0]); err != nil && !cmd.HasParent() && args[0] != "-" && !strings.ContainsAny(args[0], `./\:`) {
		hint := ""
		if _, ok := samples.Lookup(args[0]); ok {
			hint = "; did you mean " + pipeline.SamplePrefix + args[0] + "?"
		} else if near, ok := suggest.Nearest(args[0], subcommandNames(cmd)); ok {
			hint = "; did you mean " + near + "?"
		}
		return fmt.Errorf("%q is neither a command nor a file%s", args[0], hint)
	}
	return oneArgument("FILE")(cmd, args)
}

func subcommandNames(root *cobra.Command) (names []string) {
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	return names
}

func (f *debugFlags) run(cmd *cobra.Command, args []string) (err error) {
	switch {
	case f.asJSON && !f.batch:
		return usagef("--json needs --batch")
	case len(args) == 0 && (f.batch || f.lines != nil || f.record != "" || f.function != "" || f.llc != "" || f.launching.file != ""):
		return usagef("--batch, --ex, -x, --function, --launch, --llvm and --record need a FILE")
	case len(args) == 0:
		return f.tour(cmd)
	case args[0] == "-" && slices.Contains(f.lines, sourcePiped):
		return usagef("FILE and -x cannot both be standard input")
	case f.launching.file == "-" && slices.Contains(f.lines, sourcePiped):
		return usagef("--launch and -x cannot both be standard input")
	case slices.Contains(f.lines, sourcePiped):
		if f.piped, err = pipeline.ReadInput("-", cmd.InOrStdin()); err != nil {
			return err
		}
	}
	launches, err := f.launching.read(cmd, args[0])
	if err != nil {
		return err
	}
	wait := activityOf(cmd)
	wait.say("reading " + args[0])
	c, err := f.load(cmd, args[0])
	if err != nil {
		return err
	}
	wait.say("recording the first function")
	s, err := command.Open(cmd.Context(), c, f.function)
	if err != nil {
		return errors.Join(err, c.Close())
	}
	defer func() { err = cmp.Or(err, s.Close()) }()
	if !f.batch {
		if err := needTerminal(cmd); err != nil {
			return err
		}
	}
	wait.say("running the launch")
	if err := s.Plan(cmd.Context(), execution.Plan{Launches: launches, Seed: f.seed, Limits: f.launching.limits}); err != nil {
		return withRemedy(err)
	}
	f.protectInputs(cmd, s, slices.Concat(args, f.launching.files()))
	if f.record != "" {
		if err := s.Record(f.record, f.overwrite); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists; --overwrite replaces it", f.record)
		} else if err != nil {
			return err
		}
	}
	if f.batch {
		return f.runBatch(cmd, s)
	}
	f.assumed = "" // the header names it
	return f.runScreen(cmd.Context(), s, wait)
}

func (f *debugFlags) protectInputs(cmd *cobra.Command, s *command.Session, files []string) {
	inputs := inputsOf(cmd, files)
	if slices.Contains(f.lines, sourcePiped) {
		inputs.AddStdin(cmd.InOrStdin())
	}
	s.Protect(inputs)
	for _, line := range f.lines {
		if line == sourcePiped {
			line = f.piped.Text
		}
		s.ProtectScripts(line)
	}
}

func (f *debugFlags) do(ctx context.Context, s *command.Session, line string) command.Result {
	activityIn(ctx).ask(func() string { return cmp.Or(s.Progress(), "running "+line) })
	if line == sourcePiped {
		return s.Source(ctx, f.piped)
	}
	return s.Do(ctx, line)
}

// runBatch runs every command, also after one has failed.
func (f *debugFlags) runBatch(cmd *cobra.Command, s *command.Session) error {
	var failed, unwritten error
	s.Observe(func(r transcript.Record) {
		if f.asJSON {
			unwritten = cmp.Or(unwritten, transcript.WriteLine(cmd.OutOrStdout(), r))
		} else if unwritten == nil {
			_, unwritten = io.WriteString(cmd.OutOrStdout(), r.Output)
		}
	})
	if crash := s.Crash(); crash != "" {
		complain(cmd.ErrOrStderr(), errors.New(crash))
		failed = errReported
	}
	if f.lines == nil && !f.asJSON {
		_, unwritten = io.WriteString(cmd.OutOrStdout(), s.Where())
	}
	for _, line := range f.lines {
		r := f.do(cmd.Context(), s, line)
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		if r.Error != "" {
			complain(cmd.ErrOrStderr(), errors.New(r.Error))
			failed = errReported
		}
		if r.Quit || unwritten != nil {
			break
		}
	}
	return cmp.Or(unwritten, failed)
}

// runScreen runs the commands and then opens the screen, on their first failure or else the sample's hint.
func (f *debugFlags) runScreen(ctx context.Context, s *command.Session, wait *activity) error {
	var hint, failure string
	if name, ok := strings.CutPrefix(s.File(), pipeline.SamplePrefix); ok {
		sample, _ := samples.Lookup(name)
		hint = sample.Watch
	}
	for _, line := range f.lines {
		r := f.do(ctx, s, line)
		if r.Quit || ctx.Err() != nil {
			return ctx.Err()
		} else if r.Error != "" {
			failure = cmp.Or(failure, "error: "+r.Error)
		}
	}
	wait.leaveToScreen()
	return tui.Debug(ctx, s, cmp.Or(failure, hint))
}

func (f *debugFlags) tour(cmd *cobra.Command) error {
	if err := needTerminal(cmd); err != nil {
		return err
	}
	activityOf(cmd).leaveToScreen()
	return tui.Tour(cmd.Context(), func(ctx context.Context, sample samples.Sample) (*command.Session, error) {
		return session.Open(ctx, pipeline.SamplePrefix+sample.Name, f.options())
	})
}

package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/execution"
	"wavestep/session/pipeline"
	"wavestep/session/report"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// launchFlags are the flags of the subcommands that execute code.
type launchFlags struct {
	file   string
	json   bool
	limits launch.Limits
	arrays []string // the paths of those that the launch file names
}

const (
	earlyExitHelp = "let work-items end without reaching a barrier, as the hardware does"
	findingsHelp  = "look for races and for uses of unwritten memory; --findings=false runs faster"
)

func addLaunchFlags(cmd *cobra.Command, jsonHelp string) *launchFlags {
	f := &launchFlags{}
	cmd.Flags().StringVar(&f.file, "launch", "", "the JSON `file` with the kernels to launch and their arguments")
	if jsonHelp != "" {
		cmd.Flags().BoolVar(&f.json, "json", false, jsonHelp)
	}
	cmd.Flags().Uint64Var(&f.limits.Steps, "steps", 0, fmt.Sprintf("the most `instructions` that a launch may execute, counted once for a wave and more if they are large (default %d, and %d in one work-group)", launch.DefaultSteps, launch.DefaultGroupSteps))
	cmd.Flags().Uint64Var(&f.limits.Memory, "memory", 0, fmt.Sprintf("the most `bytes` of memory that a launch may use (default %d)", launch.DefaultMemory))
	return f
}

// read returns the launches, or without --launch those of a sample, if it has any.
func (f *launchFlags) read(cmd *cobra.Command, program string) ([]launch.Launch, error) {
	switch {
	case f.file == "":
		return execution.SampleLaunches(program), nil
	case f.file == "-" && program == "-":
		return nil, usagef("FILE and --launch cannot both be standard input")
	}
	in, err := pipeline.ReadInput(f.file, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	launches, err := launch.ParseWith(in.Name, in.Text, f.loadArray)
	if err != nil {
		return nil, err
	}
	return launches, complete(cmd, program, launches)
}

// withRemedy adds to an error its [remedy].
func withRemedy(err error) error {
	if remedy(err) == "" {
		return err
	}
	return fmt.Errorf("%w%s", err, remedy(err))
}

// remedy names the flag that lifts the limit which a run has reached.
func remedy(err error) string {
	switch {
	case errors.Is(err, launch.ErrEndless):
	case errors.Is(err, launch.ErrStepLimit):
		return " (--steps raises the limit)"
	case errors.Is(err, launch.ErrMemoryLimit):
		return " (--memory raises the limit on the total)"
	case errors.Is(err, launch.ErrMissedBarrier):
		return " (--early-exit lets work-items end before a barrier, as the hardware does)"
	}
	return ""
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run FILE --launch L.json", Short: "Execute IR in the interpreter, or assembly or a code object in the simulator",
		Example: "  wavestep run scale.ll --launch scale.json\n  wavestep compile scale.ll | wavestep run - --launch scale.json"}
	cmd.Long = cmd.Short + ". With --passes, IR goes through them first.\n\n" + fileHelp
	config := pipeline.DefaultConfig()
	config.Passes, config.Backend = nil, false
	launching, compiling := addLaunchFlags(cmd, "print a line of JSON for each launch"), addCompileFlags(cmd, config)
	cmd.Flags().BoolVar(&launching.limits.Timed, "cycles", true, "estimate the cycles of GCN code; --cycles=false runs faster")
	cmd.Flags().BoolVar(&launching.limits.Sanitized, "findings", true, findingsHelp)
	cmd.Flags().BoolVar(&launching.limits.EarlyExit, "early-exit", false, earlyExitHelp)
	saves := addSaveFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if launching.file == "" && execution.SampleLaunches(args[0]) == nil {
			return usagef("run needs --launch, to say which kernel to run on which arguments; `wavestep launch` writes such a file")
		}
		launches, err := launching.read(cmd, args[0])
		if err != nil {
			return err
		}
		if only := compiling.function; only != "" {
			launches = slices.DeleteFunc(launches, func(l launch.Launch) bool { return !symbol.Names(only, l.Kernel) && !symbol.Names(l.Kernel, only) })
			if len(launches) == 0 {
				return fmt.Errorf("%s has no launch of %q", launching.file, only)
			}
		}
		file, err := compiling.readProgram(cmd, args[0])
		if err != nil {
			return err
		}
		defer release(file)
		program, err := file.Executable(compiling.options())
		if err != nil {
			return err
		}
		if program.Code != nil {
			compiling.noteChoice(cmd, program.Code)
		} else if program.IR != nil {
			compiling.findAssumedCPU(program.IR)
		}
		run, err := saves.saving(cmd, program.Run, launches, append(launching.files(), args[0]))
		if err != nil {
			return err
		}
		return launching.runAll(cmd, run, launches)
	}
	return cmd
}

// runAll goes on after a launch that fails.
func (f *launchFlags) runAll(cmd *cobra.Command, run execution.Runner, launches []launch.Launch) (status error) {
	for i, l := range launches {
		activityOf(cmd).say(fmt.Sprintf("running %s, launch %d of %d", symbol.Short(l.Kernel), i+1, len(launches)))
		result, failure := run(l, f.limits)
		findings := view.Findings(result)
		if failure != nil || len(findings) > 0 || !report.AsExpected(l, result) {
			status = errReported
		}
		var err error
		switch {
		case f.json:
			err = report.WriteLaunchJSON(cmd.OutOrStdout(), l, result, withRemedy(failure))
		case failure != nil:
			err = report.WriteOutputBefore(cmd.OutOrStdout(), l, failure)
		default:
			err = report.WriteBuffers(cmd.OutOrStdout(), l, result, isTerminal(cmd.OutOrStdout()))
		}
		if err != nil {
			return err
		}
		if !f.json {
			complainOfLaunch(cmd, i+1, findings, failure)
		}
	}
	return status
}

// complainOfLaunch prints a launch's findings and why it failed, if it has any or did.
func complainOfLaunch(cmd *cobra.Command, number int, findings []view.Finding, failure error) {
	for _, finding := range findings {
		cmd.PrintErr(finding)
	}
	_, isFinding := launch.KindOf(failure)
	switch placed, isPlaced := errors.AsType[*source.Error](failure); {
	case isPlaced:
		complain(cmd.ErrOrStderr(), placed)
	case isFinding:
		complain(cmd.ErrOrStderr(), fmt.Errorf("launch %d stopped at that fault%s", number, remedy(failure)))
	case failure != nil:
		complain(cmd.ErrOrStderr(), fmt.Errorf("launch %d: %w", number, withRemedy(failure)))
	case len(findings) > 0:
		complain(cmd.ErrOrStderr(), fmt.Errorf("launch %d has %s", number, view.Count(len(findings), "finding")))
	}
}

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
)

// launchFlags are the flags of the subcommands that execute code.
type launchFlags struct {
	file   string
	json   bool
	limits launch.Limits
	arrays []string // the paths of those that the launch file names
}

const earlyExitHelp = "let work-items end without reaching a barrier, as the hardware does"

func addLaunchFlags(cmd *cobra.Command, jsonHelp string) *launchFlags {
	f := &launchFlags{}
	cmd.Flags().StringVar(&f.file, "launch", "", "the JSON `file` with the kernels to launch and their arguments")
	if jsonHelp != "" {
		cmd.Flags().BoolVar(&f.json, "json", false, jsonHelp)
	}
	cmd.Flags().Uint64Var(&f.limits.Steps, "steps", 0, fmt.Sprintf("the most `instructions` that a launch may execute, counted once for a wave and more if they are large (default %d)", launch.DefaultSteps))
	cmd.Flags().Uint64Var(&f.limits.Memory, "memory", 0, fmt.Sprintf("the most `bytes` of memory that a launch may use (default %d)", launch.DefaultMemory))
	return f
}

// read returns the launches, or none without --launch.
func (f *launchFlags) read(cmd *cobra.Command, program string) ([]launch.Launch, error) {
	switch {
	case f.file == "":
		return nil, nil
	case f.file == "-" && program == "-":
		return nil, usagef("FILE and --launch cannot both be standard input")
	}
	in, err := pipeline.ReadInput(f.file, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	return launch.ParseWith(in.Name, in.Text, f.loadArray)
}

// withRemedy names the flag that lifts the limit which a run has reached.
func withRemedy(err error) error {
	switch {
	case errors.Is(err, launch.ErrStepLimit):
		return fmt.Errorf("%w (--steps raises the limit)", err)
	case errors.Is(err, launch.ErrMemoryLimit):
		return fmt.Errorf("%w (--memory raises the limit on the total)", err)
	case errors.Is(err, launch.ErrMissedBarrier):
		return fmt.Errorf("%w (--early-exit lets work-items end before a barrier, as the hardware does)", err)
	}
	return err
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run FILE --launch L.json", Short: "Execute IR in the interpreter, or assembly or a code object in the simulator",
		Example: "  wavestep run scale.ll --launch scale.json\n  wavestep compile scale.ll | wavestep run - --launch scale.json"}
	cmd.Long = cmd.Short + ". With --passes, IR goes through them first.\n\n" + fileHelp
	config := pipeline.DefaultConfig()
	config.Passes, config.Backend = nil, false
	launching, compiling := addLaunchFlags(cmd, "print a line of JSON for each launch"), addCompileFlags(cmd, config)
	cmd.Flags().BoolVar(&launching.limits.Timed, "cycles", true, "estimate the cycles of GCN code; --cycles=false runs faster")
	cmd.Flags().BoolVar(&launching.limits.EarlyExit, "early-exit", false, earlyExitHelp)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if launching.file == "" {
			return usagef("run needs --launch, to say which kernel to run on which arguments")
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
		return launching.runAll(cmd, program.Run, launches)
	}
	return cmd
}

// runAll goes on after a launch that fails.
func (f *launchFlags) runAll(cmd *cobra.Command, run execution.Runner, launches []launch.Launch) (status error) {
	for i, l := range launches {
		result, failure := run(l, f.limits)
		failure = withRemedy(failure)
		if failure != nil {
			status = errReported
		}
		var err error
		switch placed, isPlaced := errors.AsType[*source.Error](failure); {
		case f.json:
			err = report.WriteLaunchJSON(cmd.OutOrStdout(), l, result, failure)
		case isPlaced:
			complain(cmd.ErrOrStderr(), placed)
		case failure != nil:
			err = report.WriteOutputBefore(cmd.OutOrStdout(), l, failure)
			complain(cmd.ErrOrStderr(), fmt.Errorf("launch %d: %w", i+1, failure))
		default:
			err = report.WriteBuffers(cmd.OutOrStdout(), l, result)
		}
		if err != nil {
			return err
		}
	}
	return status
}

package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"wavestep/ir/launch"
	"wavestep/session"
	"wavestep/session/draft"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
)

// mostDrafts bounds the kernels that get a launch at once, as each takes dozens of runs.
const mostDrafts = 64

func launchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "launch FILE", Short: "Print a launch file to start from, made from each kernel's signature or metadata",
		Example: "  wavestep launch gemm.hip --mcpu gfx1100 -o gemm.json\n  wavestep launch ~/.triton/cache --function attention"}
	cmd.Long = cmd.Short + ".\n\nIt launches one work-group, with sizes that were tried and found to run.\n\n" + fileHelp
	config := pipeline.DefaultConfig()
	config.Passes, config.Backend = nil, false
	output, flags := addOutputFlag(cmd), addCompileFlags(cmd, config)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := output.check(cmd, args); err != nil {
			return err
		}
		launches, err := flags.draftLaunches(cmd, args[0])
		if err != nil {
			return err
		}
		return output.write(cmd, func(w io.Writer) error {
			_, err := io.WriteString(w, launch.Format(launches...))
			return err
		})
	}
	return cmd
}

func (f *compileFlags) draftLaunches(cmd *cobra.Command, arg string) (launches []launch.Launch, err error) {
	file, err := f.readProgram(cmd, arg)
	if err != nil {
		return nil, err
	}
	defer release(file)
	program, err := file.Executable(f.options())
	if err != nil {
		return nil, err
	}
	signatures, err := file.Signatures(program, f.function)
	if err != nil {
		return nil, err
	}
	if len(signatures) > mostDrafts {
		return nil, fmt.Errorf("%s has %d kernels; choose one with --function", file.Name(), len(signatures))
	}
	for _, s := range signatures {
		if given := f.config.Dispatch; given.LDS != nil {
			s.LDS = given.LDS
		}
		if size := f.config.Dispatch.GroupSize; size > 0 {
			if err := s.Narrow(size); err != nil {
				return nil, err
			}
		}
		activityOf(cmd).say("trying launches of " + symbol.Short(s.Kernel))
		l, doubt := draft.Launch(s, program.Run)
		if doubt != nil {
			warn(cmd, fmt.Sprintf("no clean run of %s was found, so its launch may need edits: %v", symbol.Short(s.Kernel), doubt))
		}
		launches = append(launches, l)
	}
	return launches, nil
}

// complete adds what the command's other flags and its FILE say about some launches. The first then chooses the kernel in a cache.
func complete(cmd *cobra.Command, program string, launches []launch.Launch) error {
	setting, ok := cmd.Flags().Lookup(cpuFlag).Value.(settingFlag)
	if !ok {
		return errors.New("internal error: a subcommand that launches has no --mcpu")
	}
	setting.of.launched = launches[0]
	return session.Complete(launches, program, setting.of.options())
}

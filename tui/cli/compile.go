package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"wavestep/backend"
	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/session"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
)

// compileCommandFor returns a subcommand that opens its FILE and writes something made from it.
// With writeLLVM, which may be nil, it takes --llvm and logs too.
func compileCommandFor(cmd *cobra.Command, config pipeline.Config, write func(io.Writer, *pipeline.Pipeline, string) error,
	writeLLVM func(io.Writer, *llvm.Run, string) error) (*cobra.Command, *compileFlags) {
	output, flags := addOutputFlag(cmd), addCompileFlags(cmd, config)
	cmd.Long = cmd.Short + ".\n\n" + fileHelp
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := output.check(cmd, args); err != nil {
			return err
		}
		c, err := flags.load(cmd, args[0])
		if err != nil {
			return err
		}
		defer c.close()
		return output.write(cmd, func(w io.Writer) error {
			switch {
			case c.llvm == nil:
				return write(w, c.ours, flags.function)
			case writeLLVM == nil:
				return refuseLog(args[0])
			}
			return writeLLVM(w, c.llvm, flags.function)
		})
	}
	if writeLLVM != nil {
		flags.allowLLVM(cmd)
	}
	return cmd, flags
}

func optCommand() *cobra.Command {
	config := pipeline.DefaultConfig()
	config.Passes, config.Backend = nil, false
	cmd, _ := compileCommandFor(&cobra.Command{Use: "opt FILE", Short: "Print IR after some passes; with none, read, verify and print it"}, config,
		func(w io.Writer, p *pipeline.Pipeline, function string) error { return p.WriteIR(w, function) }, nil)
	return cmd
}

func compileCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "compile FILE", Short: "Run the whole pipeline and print assembly"}
	stats := cmd.Flags().Bool("stats", false, "print each function's registers, spills, size and occupancy to standard error")
	showEncoding := cmd.Flags().Bool("show-encoding", false, "add each instruction's offset and bytes as a comment")
	cmd, flags := compileCommandFor(cmd, pipeline.DefaultConfig(), func(w io.Writer, p *pipeline.Pipeline, function string) error {
		code, err := p.WriteAssembly(w, function, *showEncoding)
		if err == nil {
			printWarnings(cmd, code)
		}
		if *stats {
			printStats(cmd, code)
		}
		if placed, ok := errors.AsType[*source.Error](err); ok {
			return placed // Editors look for the place at the start, where the function's name would stand.
		}
		if misfit, ok := errors.AsType[target.Misfit](err); ok {
			return misfit // it names the function itself
		}
		return err
	}, nil)
	cmd.Flags().BoolVar(&flags.config.Verify, "verify", false, "check the machine IR between stages, and prove the allocation")
	return cmd
}

func printWarnings(cmd *cobra.Command, code []*backend.Code) {
	for _, f := range code {
		if f.Warning != "" {
			warn(cmd, f.Warning)
		}
	}
}

func printStats(cmd *cobra.Command, code []*backend.Code) {
	for _, f := range code {
		cmd.PrintErrf("%v: %v on %s\n", f.Global, f.Stats, f.CPU.Label())
	}
}

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trace FILE", Short: "Print events as JSON Lines; with --passes, those of the IR passes alone"}
	cmd, flags := compileCommandFor(cmd, pipeline.DefaultConfig(), func(w io.Writer, p *pipeline.Pipeline, function string) error {
		return session.WriteTrace(cmd.Context(), w, p, function)
	}, func(w io.Writer, run *llvm.Run, function string) error {
		return session.WriteLLVMTrace(cmd.Context(), w, run, function)
	})
	flags.followsRunLine = true
	cmd.PreRun = func(*cobra.Command, []string) { flags.config.Backend = !flags.passesGiven() }
	return cmd
}

func pressureCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pressure FILE", Short: "Report each function's register peak and what is live there"}
	asJSON := cmd.Flags().Bool("json", false, "print a line of JSON for each function")
	cmd, _ = compileCommandFor(cmd, pipeline.DefaultConfig(), func(w io.Writer, p *pipeline.Pipeline, function string) error {
		return session.WritePressure(cmd.Context(), w, p, function, *asJSON)
	}, func(w io.Writer, run *llvm.Run, function string) error {
		return session.WriteLLVMPressure(cmd.Context(), w, run, function, *asJSON)
	})
	cmd.PostRun = nil // the report itself names the CPU
	return cmd
}

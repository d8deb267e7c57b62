package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"wavestep/backend"
	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/session/binary"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
	"wavestep/session/report"
	"wavestep/session/symbol"
)

// writingCommand makes a subcommand that opens its FILE and writes something made from it.
func writingCommand[T any](cmd *cobra.Command, config pipeline.Config, open func(*compileFlags, *cobra.Command, string) (T, error),
	write func(w io.Writer, opened T, function string) error) *compileFlags {
	output, flags := addOutputFlag(cmd), addCompileFlags(cmd, config)
	cmd.Long = cmd.Short + ".\n\n" + fileHelp
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := output.check(cmd, args); err != nil {
			return err
		}
		opened, err := open(flags, cmd, args[0])
		if err != nil {
			return err
		}
		return output.write(cmd, func(w io.Writer) error { return write(w, opened, flags.function) })
	}
	return flags
}

// reportingCommand is [writingCommand] for the work of any compiler.
func reportingCommand(cmd *cobra.Command, write func(w io.Writer, c compiler.Compiler, function string) error) *compileFlags {
	flags := writingCommand(cmd, pipeline.DefaultConfig(), (*compileFlags).load, func(w io.Writer, c compiler.Compiler, function string) error {
		defer release(c)
		return write(w, c, function)
	})
	flags.allowLLVM(cmd)
	return flags
}

func optCommand() *cobra.Command {
	config := pipeline.DefaultConfig()
	config.Passes, config.Backend = nil, false
	cmd := &cobra.Command{Use: "opt FILE", Short: "Print IR after some passes; with none, read, verify and print it"}
	writingCommand(cmd, config, (*compileFlags).open, func(w io.Writer, p *pipeline.Pipeline, function string) error { return p.WriteIR(w, function) })
	return cmd
}

func compileCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "compile FILE", Short: "Run the whole pipeline and print assembly"}
	stats := cmd.Flags().Bool("stats", false, "print each function's registers, spills, size and occupancy to standard error")
	showEncoding := cmd.Flags().Bool("show-encoding", false, "add each instruction's offset and bytes as a comment")
	flags := writingCommand(cmd, pipeline.DefaultConfig(), (*compileFlags).open, func(w io.Writer, p *pipeline.Pipeline, function string) error {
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
	})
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
		if unresolved := pipeline.Unresolved(f.Global); len(unresolved) > 0 {
			cmd.PrintErrf("  not final: it calls %s, which the input does not define\n", source.Printable(symbol.Short(unresolved[0])))
		}
	}
}

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trace FILE", Short: "Print events as JSON Lines; with --passes, those of the IR passes alone"}
	flags := reportingCommand(cmd, func(w io.Writer, c compiler.Compiler, function string) error {
		if _, isCode := c.(*binary.File); isCode {
			return binary.Refusal(c.Input().Name, cmd.Name())
		}
		return report.WriteTrace(cmd.Context(), w, c, function)
	})
	flags.followsRunLine, flags.needsIR = true, true
	cmd.PreRun = func(*cobra.Command, []string) { flags.config.Backend = !flags.passesGiven() }
	return cmd
}

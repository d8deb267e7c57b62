package cli

import (
	"io"

	"github.com/spf13/cobra"

	"wavestep/backend"
	"wavestep/session"
	"wavestep/session/pipeline"
)

// compileCommandFor returns a subcommand that opens its FILE and writes something made from it.
func compileCommandFor(cmd *cobra.Command, config pipeline.Config, write func(io.Writer, *pipeline.Pipeline, string) error) (*cobra.Command, *compileFlags) {
	output, flags := addOutputFlag(cmd), addCompileFlags(cmd, config)
	cmd.Long = cmd.Short + ".\n\n" + fileHelp
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := flags.open(cmd, args[0])
		if err != nil {
			return err
		}
		return output.write(cmd, func(w io.Writer) error { return write(w, p, flags.function) })
	}
	return cmd, flags
}

func optCommand() *cobra.Command {
	config := pipeline.DefaultConfig()
	config.Passes, config.Backend = nil, false
	cmd, _ := compileCommandFor(&cobra.Command{Use: "opt FILE", Short: "Print IR after some passes; with none, read, verify and print it"}, config,
		func(w io.Writer, p *pipeline.Pipeline, function string) error { return p.WriteIR(w, function) })
	return cmd
}

func compileCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "compile FILE", Short: "Run the whole pipeline and print assembly"}
	stats := cmd.Flags().Bool("stats", false, "print each function's registers, spills, size and occupancy to standard error")
	showEncoding := cmd.Flags().Bool("show-encoding", false, "add each instruction's offset and bytes as a comment")
	cmd, flags := compileCommandFor(cmd, pipeline.DefaultConfig(), func(w io.Writer, p *pipeline.Pipeline, function string) error {
		code, err := p.WriteAssembly(w, function, *showEncoding)
		if *stats {
			printStats(cmd, code)
		}
		return err
	})
	cmd.Flags().BoolVar(&flags.config.Verify, "verify", false, "check the machine IR between stages, and prove the allocation")
	return cmd
}

func printStats(cmd *cobra.Command, code []*backend.Code) {
	for _, f := range code {
		cmd.PrintErrf("%v: %v\n", f.Global, f.Stats)
	}
}

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trace FILE", Short: "Print events as JSON Lines; with --passes, those of the IR passes alone"}
	cmd, flags := compileCommandFor(cmd, pipeline.DefaultConfig(), func(w io.Writer, p *pipeline.Pipeline, function string) error {
		return session.WriteTrace(cmd.Context(), w, p, function)
	})
	cmd.PreRun = func(*cobra.Command, []string) { flags.config.Backend = !flags.passesGiven() }
	return cmd
}

func pressureCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pressure FILE", Short: "Report each function's register peak and what is live there"}
	asJSON := cmd.Flags().Bool("json", false, "print a line of JSON for each function")
	cmd, _ = compileCommandFor(cmd, pipeline.DefaultConfig(), func(w io.Writer, p *pipeline.Pipeline, function string) error {
		return session.WritePressure(cmd.Context(), w, p, function, *asJSON)
	})
	return cmd
}

package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"wavestep/ir/target"
	"wavestep/session"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
)

// newestLLC is the value of a bare --llvm.
const newestLLC = "newest"

// llvmFlags are the flags for LLVM's own programs.
type llvmFlags struct {
	llc       string   // "" unless --llvm is given
	args      []string // after --
	clangArgs []string
	// followsRunLine says that a lit test's RUN line may choose the passes.
	followsRunLine bool
	// needsCallees says that llc must print every function, whatever --function says.
	needsCallees bool
}

// allowLLVM gives a subcommand --llvm, and lets llc's arguments follow its own after --.
func (f *compileFlags) allowLLVM(cmd *cobra.Command) {
	f.flags.StringVar(&f.llc, "llvm", "", "take the passes from the newest llc on PATH, or from that at a `path`; its own arguments follow --")
	f.flags.Lookup("llvm").NoOptDefVal = newestLLC
	validate, run := cmd.Args, cmd.RunE
	own := func(cmd *cobra.Command, args []string) []string {
		if dash := cmd.ArgsLenAtDash(); dash > 0 && (f.llc != "" || cmd.Flags().Changed("left") || cmd.Flags().Changed("right")) {
			f.args = args[dash:]
			return args[:dash]
		}
		return args
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error { return validate(cmd, own(cmd, args)) }
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd, own(cmd, args)) }
}

// compilation is what a FILE argument leads to: our own pipeline, or else a run of LLVM.
type compilation struct {
	ours *pipeline.Pipeline
	llvm *llvm.Run
}

func (c compilation) close() {
	if c.llvm != nil {
		_ = c.llvm.Close() // it was only read
	}
}

func (c compilation) session(cmd *cobra.Command, function string) (*session.Session, error) {
	if c.llvm != nil {
		return session.OpenLLVM(cmd.Context(), c.llvm, function)
	}
	return session.Open(cmd.Context(), c.ours, function)
}

func (f *compileFlags) llvmOptions() llvm.Options {
	options := llvm.Options{Config: f.config, Args: f.args, ClangArgs: f.clangArgs, Function: f.function}
	if f.llc != newestLLC {
		options.LLC = f.llc
	}
	if f.passesGiven() {
		options.Passes = f.flags.Lookup("passes").Value.String()
	}
	return options
}

// load reads a FILE argument, which may be a log, and runs llc on it if --llvm says so.
func (f *compileFlags) load(cmd *cobra.Command, file string) (compilation, error) {
	in, run, err := llvm.Read(cmd.Context(), file, cmd.InOrStdin(), f.llvmOptions())
	if run != nil || err != nil {
		return compilation{llvm: run}, err
	}
	return f.compile(cmd, in)
}

// read returns the text of a FILE argument that must not be a log.
func (f *compileFlags) read(cmd *cobra.Command, file string) (pipeline.Input, error) {
	in, run, err := llvm.Read(cmd.Context(), file, cmd.InOrStdin(), f.llvmOptions())
	if run != nil {
		compilation{llvm: run}.close()
		return in, refuseLog(file)
	}
	return in, err
}

func refuseLog(file string) error {
	return fmt.Errorf("%s is a log of LLVM's passes, which only debug, trace, pressure, check and diff read", file)
}

func (f *compileFlags) compile(cmd *cobra.Command, in pipeline.Input) (c compilation, err error) {
	if f.llc != "" {
		options := f.llvmOptions()
		if f.needsCallees {
			options.Function = ""
		}
		c.llvm, err = llvm.Compile(cmd.Context(), in, options)
		if err == nil && c.llvm.AssumesCPU() {
			f.assumed = target.DefaultCPU
		}
		return c, err
	}
	config := f.config
	if f.followsRunLine {
		llvm.FollowRunLine(&config, in.Text, f.flags.Changed)
	}
	c.ours, err = pipeline.Open(in, config)
	if err == nil && (config.Backend || len(config.Passes) > 0) {
		f.findAssumedCPU(c.ours)
	}
	return c, err
}

func (f *compileFlags) findAssumedCPU(p *pipeline.Pipeline) {
	if cpu := p.AssumedCPU(f.function); cpu != nil {
		f.assumed = cpu.Name
	}
}

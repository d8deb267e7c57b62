package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session"
	"wavestep/session/binary"
	"wavestep/session/compiler"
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
	// optPasses is a --passes that wavestep cannot run, and notOurs says why. Opt may still have them.
	optPasses string
	notOurs   error
	// followsRunLine says that a lit test's RUN line may choose the passes.
	followsRunLine bool
	// needsCallees says that llc must print every function, whatever --function says.
	needsCallees bool
	// needsIR says that finished code is of no use, and launched names the first kernel of --launch.
	needsIR  bool
	launched launch.Launch
}

// passesFlag is --passes where --llvm may yet follow.
type passesFlag struct {
	pflag.Value
	of *compileFlags
}

func (f passesFlag) String() string { return cmp.Or(f.of.optPasses, f.Value.String()) }

func (f passesFlag) Set(text string) error {
	f.of.setPasses(text)
	return nil
}

func (f *compileFlags) setPasses(text string) {
	f.optPasses, f.notOurs = text, f.config.Set("passes", text)
	if f.notOurs == nil {
		f.optPasses = f.config.Spelled()["passes"]
	}
}

// checkPasses refuses passes that only opt has, unless LLVM is to run them.
func (f *compileFlags) checkPasses() error {
	if f.notOurs != nil && f.llc == "" {
		return usagef("invalid argument %q for \"--passes\" flag: %w; with --llvm it takes any pipeline of opt", f.optPasses, f.notOurs)
	}
	return nil
}

// allowLLVM gives a subcommand --llvm, and lets llc's arguments follow its own after --.
func (f *compileFlags) allowLLVM(cmd *cobra.Command) {
	f.flags.StringVar(&f.llc, "llvm", "", "take the passes from the newest llc on PATH, or from that at a `path`; its own arguments follow --")
	f.flags.Lookup("llvm").NoOptDefVal = newestLLC
	passes := f.flags.Lookup("passes")
	passes.Value = passesFlag{passes.Value, f}
	validate, run := cmd.Args, cmd.RunE
	own := func(cmd *cobra.Command, args []string) []string {
		if dash := cmd.ArgsLenAtDash(); dash > 0 && (f.llc != "" || cmd.Flags().Changed("left") || cmd.Flags().Changed("right") || cmd.Flags().Changed("vary")) {
			f.args = args[dash:]
			return args[:dash]
		}
		return args
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error { return validate(cmd, own(cmd, args)) }
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd, own(cmd, args)) }
}

func (f *compileFlags) options() session.Options {
	options := session.Options{UseLLVM: f.llc != "", NeedsCallees: f.needsCallees, NeedsIR: f.needsIR, Launched: f.launched, Modes: f.modes,
		Options: llvm.Options{Config: f.config, Args: f.args, ClangArgs: f.clangArgs, Function: f.function, Passes: f.optPasses}}
	if f.llc != newestLLC {
		options.LLC = f.llc
	}
	if f.followsRunLine {
		options.Given = f.flags.Changed
	}
	return options
}

func (f *compileFlags) read(cmd *cobra.Command, arg string) (session.File, error) {
	if err := f.checkPasses(); err != nil {
		return session.File{}, err
	}
	options := f.options()
	options.Notify = notifier(cmd)
	return session.Read(cmd.Context(), arg, cmd.InOrStdin(), options)
}

func notifier(cmd *cobra.Command) func(string) {
	return func(note string) { cmd.PrintErrf("wavestep: note: %s\n", source.Printable(note)) }
}

// load returns the work on a FILE argument: ours, llc's if --llvm says so, or that in a log.
func (f *compileFlags) load(cmd *cobra.Command, arg string) (compiler.Compiler, error) {
	file, err := f.read(cmd, arg)
	if err != nil {
		return nil, err
	}
	return f.compilerOf(cmd, file)
}

func (f *compileFlags) compilerOf(cmd *cobra.Command, file session.File) (compiler.Compiler, error) {
	options := f.options()
	options.Notify = notifier(cmd)
	c, err := file.Compiler(cmd.Context(), options)
	if code, ok := c.(*binary.File); ok {
		f.noteChoice(cmd, code)
	} else if err == nil {
		f.assumed = c.AssumedCPU(f.function)
	}
	return c, err
}

// noteChoice says what was taken for granted in opening finished code.
func (f *compileFlags) noteChoice(cmd *cobra.Command, code *binary.File) {
	f.assumed = code.AssumedCPU(f.function)
	if code.Note != "" {
		notifier(cmd)(code.Note)
	}
}

// release closes what was only read.
func release(c io.Closer) { _ = c.Close() }

// readProgram reads a FILE argument that must not be a log.
func (f *compileFlags) readProgram(cmd *cobra.Command, arg string) (session.File, error) {
	file, err := f.read(cmd, arg)
	if file.Done != nil {
		release(file)
		return file, fmt.Errorf("%s is a log of LLVM's passes, which only debug, trace, pressure, report, check and diff read", arg)
	}
	return file, err
}

// open returns our pipeline for a FILE argument.
func (f *compileFlags) open(cmd *cobra.Command, arg string) (*pipeline.Pipeline, error) {
	f.needsIR = true
	file, err := f.readProgram(cmd, arg)
	if err != nil {
		return nil, err
	}
	if file.Objects != nil {
		release(file)
		return nil, binary.Refusal(file.Name(), cmd.Name())
	}
	p, err := file.Pipeline(f.config)
	if err == nil && (f.config.Backend || len(f.config.Passes) > 0) {
		f.findAssumedCPU(p)
	}
	return p, err
}

func (f *compileFlags) findAssumedCPU(p *pipeline.Pipeline) {
	if cpu := p.AssumedCPU(f.function); cpu != nil {
		f.assumed = cpu.Name
	}
}

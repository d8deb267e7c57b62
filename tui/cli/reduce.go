package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"wavestep/session"
	"wavestep/session/check"
	"wavestep/session/compiler"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
	"wavestep/session/reduce"
)

func reduceCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "reduce FILE -o OUT", Short: "Shrink an input that is miscompiled, or stops the compiler, to a small lit test",
		Example: "  wavestep reduce kernel.ll --llvm -o small.ll\n  wavestep reduce kernel.ll --llvm -o small.ll -- -global-isel"}
	cmd.Long = cmd.Short + ".\n\nIt cuts for as long as `check` finds the same kind of fault in the same pass, or the compiler\nfails with the same message. Ctrl-C keeps the smallest so far.\n\n" + fileHelp
	r := reduction{cmd: cmd, output: addOutputFlag(cmd), launching: addLaunchFlags(cmd, "")}
	cmd.Flags().Uint64Var(&r.seed, "seed", 0, seedHelp)
	r.compileFlags = addCompileFlags(cmd, pipeline.DefaultConfig())
	cmd.RunE = func(_ *cobra.Command, args []string) error { return r.run(args[0]) }
	r.needsCallees, r.needsIR = true, true
	r.allowLLVM(cmd)
	return cmd
}

// reduction is the flags of `reduce`.
type reduction struct {
	*compileFlags
	cmd       *cobra.Command
	output    *outputFlag
	launching *launchFlags
	seed      uint64
}

func (r *reduction) run(arg string) error {
	if err := r.output.check(r.cmd, []string{arg, r.launching.file}); err != nil {
		return err
	}
	job, commands, err := r.plan(arg)
	if err != nil {
		return err
	}
	save := func(result *reduce.Result) error {
		return r.output.write(r.cmd, func(w io.Writer) error {
			_, err := io.WriteString(w, result.Test(commands))
			return err
		})
	}
	if r.output.isFile() { // so that not even a kill loses the work
		job.Improved = save
	}
	ctx, busy := r.cmd.Context(), activityOf(r.cmd)
	job.Progress = busy.say
	busy.windUp()
	r.cmd.SetContext(context.WithoutCancel(ctx)) // the smallest so far is written all the same
	result, err := reduce.Run(ctx, job)
	if result != nil && job.Improved == nil {
		err = errors.Join(err, save(result))
	}
	if result != nil && (err == nil || ctx.Err() != nil) {
		r.cmd.PrintErrf("wavestep: %v\n", result)
	}
	return err
}

func (r *reduction) plan(arg string) (job reduce.Job, commands reduce.Commands, err error) {
	launches, err := r.launching.read(r.cmd, arg)
	if err != nil {
		return job, commands, err
	}
	r.config.Backend = !r.passesGiven() && !r.options().UseLLVM // a test is for one of LLVM's programs, so llc does not follow opt
	file, err := r.readProgram(r.cmd, arg)
	if err != nil {
		return job, commands, err
	}
	defer release(file)
	if file.IsCode() || strings.HasSuffix(file.Name(), ".mir") {
		return job, commands, fmt.Errorf("%s is machine code, and reduce takes only IR, or source that clang makes IR of", file.Name())
	}
	if file.Triton != nil && r.config.Options.CPU == nil { // the test will stand without the metadata
		if err := r.flags.Set(cpuFlag, file.Triton.CPU); err != nil {
			return job, commands, err
		}
	}
	options := r.options()
	job = reduce.Job{Input: file.Text, Triple: r.config.Triple,
		Check: check.Options{Function: r.function, Launches: launches, Seed: r.seed, Limits: r.launching.limits},
		Compile: func(ctx context.Context, in pipeline.Input) (compiler.Compiler, error) {
			return session.File{Text: in}.Compiler(ctx, options)
		}}
	line, _ := r.config.RunLineIn(file.Text.Text) // compiling reports one that is missing
	commands.Run, commands.Target = r.checkWords(), litWords(line.Target())
	if options.UseLLVM {
		var words []string
		words, job.Input.Text, err = llvm.CommandLine(r.cmd.Context(), file.Text, options.Options)
		commands = reduce.Commands{Run: append(litWords(words), "<", "%s"), Check: commands.Run}
	}
	return job, commands, err
}

// checkWords returns the command that checks a test as the reduction did.
func (r *reduction) checkWords() []string {
	var flags []string
	r.flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"output", "clang", "run-line"}, flag.Name) {
			flags = append(flags, strings.TrimSuffix("--"+flag.Name+"="+flag.Value.String(), "="+newestLLC))
		}
	})
	if r.args != nil {
		flags = append(append(flags, "--"), r.args...)
	}
	return append([]string{"wavestep", "check", "%s"}, litWords(flags)...)
}

// litWords quotes words for lit's shell, in which a percent sign starts a substitution.
func litWords(words []string) (quoted []string) {
	for _, word := range words {
		quoted = append(quoted, strings.ReplaceAll(shellWord(word), "%", "%%"))
	}
	return quoted
}

package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"wavestep/ir/lazy"
	"wavestep/session/check"
	"wavestep/session/compiler"
	"wavestep/session/execution"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
)

const seedHelp = "another `number` gives other inputs, where there is no --launch"

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check FILE", Short: "Find the first event that breaks the IR or changes what it computes",
		Example: "  wavestep check kernel.ll --launch kernel.json\n  wavestep check library.ll --bugs=llvm22"}
	cmd.Long = cmd.Short + ".\n\nWithout --launch it makes its own inputs. With --passes it leaves the back end out.\nThe exit status is 1 for a difference or a finding, and 3 if there is none but something could not be compared.\n\n" + fileHelp
	launching := addLaunchFlags(cmd, "print the verdict as JSON")
	seed := cmd.Flags().Uint64("seed", 0, seedHelp)
	findings := cmd.Flags().Bool("findings", true, findingsHelp)
	compiling := addCompileFlags(cmd, pipeline.DefaultConfig())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		launches, err := launching.read(cmd, args[0])
		if err != nil {
			return err
		}
		compiling.config.Backend, compiling.needsIR = !compiling.passesGiven(), true
		options := check.Options{Function: compiling.function, Launches: launches, Seed: *seed, Limits: launching.limits, NoFindings: !*findings}
		verdict, err := compiling.check(cmd, args[0], options)
		if err != nil {
			return err
		}
		if launching.json {
			err = verdict.WriteJSON(cmd.OutOrStdout())
		} else {
			_, err = io.WriteString(cmd.OutOrStdout(), verdict.String())
		}
		switch {
		case err != nil || verdict.OK:
			return err
		case verdict.Event != nil || len(verdict.Findings) > 0:
			return errReported
		}
		return errIncomplete
	}
	compiling.needsCallees = true
	compiling.allowLLVM(cmd)
	return cmd
}

func (f *compileFlags) check(cmd *cobra.Command, arg string, options check.Options) (*check.Verdict, error) {
	file, err := f.read(cmd, arg)
	if err != nil {
		return nil, err
	}
	if file.IsMachineIR() && !f.options().UseLLVM {
		work, err := compiler.MachineInput(file.Text, f.config)
		if err != nil {
			return nil, err
		}
		return check.Work(cmd.Context(), work, options)
	}
	c, err := f.compilerOf(cmd, file)
	if err != nil {
		return nil, err
	}
	defer release(c)
	for _, l := range options.Launches {
		if _, err := c.Functions(l.Kernel); errors.Is(err, symbol.ErrAmbiguous) {
			return nil, err
		}
	}
	options = execution.Plan{Launches: options.Launches, Seed: options.Seed, Limits: options.Limits}.Check(c, options.Function)
	verdict, err := check.Compiler(cmd.Context(), c, options)
	if err == nil && verdict.Event != nil {
		verdict.Command = f.debugLine(arg, verdict)
	}
	return verdict, err
}

// debugLine returns the shell command that opens the same compilation at a verdict's event.
// For a difference in machine code, it finds that again and goes on to the execution.
func (f *compileFlags) debugLine(file string, verdict *check.Verdict) string {
	event, words := verdict.Event, []string{"wavestep", "debug", shellWord(file)}
	for _, s := range pipeline.Settings() {
		if f.flags.Changed(s.Name) {
			words = append(words, "--"+s.Name+"="+shellWord(s.Get(&f.config)))
		}
	}
	if f.llc != "" {
		words = append(words, "--llvm="+shellWord(f.llc))
	}
	lines := []string{fmt.Sprint("goto ", event.Seq)}
	switch {
	case verdict.Execution != nil:
		for _, name := range []string{"launch", "seed", "steps", "memory"} {
			if f.flags.Changed(name) {
				words = append(words, "--"+name+"="+shellWord(f.flags.Lookup(name).Value.String()))
			}
		}
		lines = []string{"check all", "run"}
		if f.function != "" { // the execution may enter others
			lines = []string{"function " + f.function, "check", "run"}
		}
	case f.llc == "":
		words = append(words, "--function="+shellWord(event.Function))
	default: // printing only one function would change what LLVM's dumps have
		lines = append([]string{"function " + event.Function}, lines...)
	}
	for _, line := range lines {
		words = append(words, "--ex", shellWord(line))
	}
	if f.args != nil {
		words = append(words, "--")
	}
	for _, arg := range f.args {
		words = append(words, shellWord(arg))
	}
	return strings.Join(words, " ")
}

var plainWord = lazy.MustCompile(`^[\w./:,+@=-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

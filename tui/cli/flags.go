package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"wavestep/backend/gcn/object"
	"wavestep/passes"
	"wavestep/samples"
	"wavestep/session/pipeline"
)

const fileHelp = "FILE is a path, - for standard input, or sample:NAME. The path may be a folder of Triton's cache."

// compileFlags are the flags of every subcommand that compiles.
type compileFlags struct {
	config   pipeline.Config
	function string
	flags    *pflag.FlagSet
	assumed  string   // the CPU that the result rests on though nothing names it, or ""
	modes    []string // what follows the CPU in --mcpu
	llvmFlags
}

// settingFlag is a setting of the pipeline as a flag.
type settingFlag struct {
	pipeline.Setting
	of *compileFlags
}

func (f settingFlag) String() string { return f.Get(&f.of.config) }
func (f settingFlag) Set(text string) error {
	return f.Setting.Set(&f.of.config, f.of.cutModes(f.Name, text))
}

const cpuFlag = "mcpu"

// cutModes keeps the modes of a CPU such as gfx90a:xnack+, and returns the rest of a setting's value.
func (f *compileFlags) cutModes(setting, value string) string {
	if _, err := object.ParseTargetID(value); setting != cpuFlag || err != nil {
		return value
	}
	parts := strings.Split(value, ":")
	f.modes = nil
	if len(parts) > 1 {
		f.modes = parts[1:]
	}
	return parts[0]
}

func (f settingFlag) Type() string {
	if f.Boolean {
		return "bool"
	}
	return "value"
}

// addCompileFlags gives a subcommand its FILE argument, and flags that change config.
func addCompileFlags(cmd *cobra.Command, config pipeline.Config) *compileFlags {
	f := addFileFlags(cmd, config)
	f.flags.StringArrayVar(&f.clangArgs, "clang", nil, "pass this `argument` to clang, for a .cl or .hip file; may be repeated")
	for _, s := range pipeline.Settings() {
		f.addSetting(cmd, s)
	}
	return f
}

// addCodeFlags is [addCompileFlags] for a subcommand that takes only finished code.
func addCodeFlags(cmd *cobra.Command) *compileFlags {
	f := addFileFlags(cmd, pipeline.DefaultConfig())
	for _, s := range pipeline.Settings() {
		if s.Name == cpuFlag {
			f.addSetting(cmd, s)
		}
	}
	return f
}

func addFileFlags(cmd *cobra.Command, config pipeline.Config) *compileFlags {
	f := &compileFlags{config: config, flags: cmd.Flags()}
	cmd.Args, cmd.ValidArgsFunction = oneArgument("FILE"), completeFile
	cmd.PostRun = f.noteAssumedCPU
	f.flags.SortFlags = false
	f.flags.StringVar(&f.function, "function", "", "only the function of this `name`: its symbol, or its C++ name")
	return f
}

func (f *compileFlags) addSetting(cmd *cobra.Command, s pipeline.Setting) {
	if s.Name == cpuFlag {
		s.Help += ", or that whose code objects are wanted"
	}
	flag := f.flags.VarPF(settingFlag{s, f}, s.Name, "", s.Help)
	if s.Boolean {
		flag.NoOptDefVal = "true"
	}
	if s.Choices != nil {
		// This fails only for a flag that does not exist.
		_ = cmd.RegisterFlagCompletionFunc(s.Name, cobra.FixedCompletions(s.Choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

// noteAssumedCPU comes last, since editors look for an error's place at the start.
func (f *compileFlags) noteAssumedCPU(cmd *cobra.Command, args []string) {
	// A sample is written for the CPU that is assumed.
	if f.assumed != "" && len(args) > 0 && !strings.HasPrefix(args[0], pipeline.SamplePrefix) {
		cmd.PrintErrf("wavestep: note: %s is assumed, since nothing names a CPU; --mcpu does\n", f.assumed)
	}
}

// passesGiven reports whether the command line chose the passes.
func (f *compileFlags) passesGiven() bool { return f.flags.Changed("passes") }

func oneArgument(name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch len(args) {
		case 0:
			return fmt.Errorf("%s needs a %s", cmd.Name(), name)
		case 1:
			return nil
		}
		return fmt.Errorf("%s takes one %s, but got both %q and %q", cmd.Name(), name, args[0], args[1])
	}
}

func completeFile(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, sample := range samples.All() {
		if name := pipeline.SamplePrefix + sample.Name; strings.HasPrefix(typed, "sample") && strings.HasPrefix(name, typed) {
			names = append(names, name)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

// fromLLVMSpelling rewrites the options that LLVM's tools spell with one dash:
// -mcpu=gfx900 gets another, and the names of passes become one --passes.
func fromLLVMSpelling(root *cobra.Command, args []string) []string {
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return args
	}
	lookup := func(name string) *pflag.Flag {
		for _, cmd := range root.Commands() {
			if flag := cmd.Flags().Lookup(name); flag != nil {
				return flag
			}
			if len(name) == 1 && cmd.Flags().ShorthandLookup(name) != nil {
				return cmd.Flags().ShorthandLookup(name)
			}
		}
		return nil
	}
	out, end := []string{}, len(args)
	var named []string
	for i := 0; i < end; i++ {
		arg := args[i]
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flag := lookup(name)
		switch {
		case arg == "--":
			end = i
		case !strings.HasPrefix(arg, "-") || arg == "-":
			out = append(out, arg)
		case arg == "-S": // the output is always text
		case !hasValue && slices.ContainsFunc(passes.All(), func(p passes.Pass) bool { return string(p.Name) == name }):
			named = append(named, name)
		case len(name) > 1 && (flag != nil || !strings.HasPrefix(name, "o") || hasValue):
			arg = "--" + strings.TrimLeft(arg, "-")
			fallthrough
		default:
			out = append(out, arg)
			if flag != nil && flag.NoOptDefVal == "" && !hasValue && i+1 < end {
				i++
				out = append(out, args[i])
			}
		}
	}
	if named != nil {
		out = append(out, "--passes="+strings.Join(named, ","))
	}
	return append(out, args[end:]...)
}

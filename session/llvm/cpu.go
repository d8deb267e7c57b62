package llvm

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"wavestep/ir/target"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
)

// cpuFor returns a function's CPU and, if that is only assumed, why.
func (r *Run) cpuFor(f *logfile.Function) (cpu *target.CPU, doubt string) {
	options, named := r.config.Options, ""
	chosen := cmp.Or(options.Retarget, options.CPU)
	if g := r.declaration(f); g != nil {
		named = g.Attrs.Value("target-cpu")
		cpu, _ = options.CPUFor(g) // if there is none, the doubt says so
	}
	switch {
	case cpu == nil && named != "":
		doubt = "wavestep does not know " + named
	case chosen == nil && named == "", named == target.DefaultCPU && r.assumesCPU: // llc copies -mcpu into each function
		doubt = "nothing names it"
	}
	standard, _ := target.Lookup(target.DefaultCPU)
	cpu = cmp.Or(cpu, chosen, standard)
	if doubt != "" {
		cpu = cpu.AsAssumed()
	}
	return cpu, doubt
}

// AssumedCPU implements [compiler.Compiler].
func (r *Run) AssumedCPU(string) string {
	if r.assumesCPU {
		return target.DefaultCPU
	}
	return ""
}

func namesNoCPU(in pipeline.Input, config pipeline.Config) bool {
	options := config.Options
	return in.Text != "" && options.CPU == nil && options.Retarget == nil && !ownCPU.MatchString(in.Text) && pipeline.RunLine{Flags: runFlags(in, config)}.Value("mcpu") == ""
}

// runFlags returns those of the RUN line that is followed.
func runFlags(in pipeline.Input, config pipeline.Config) []string {
	line, _ := config.RunLineIn(in.Text) // the plan reports one that is missing
	if line.Then != nil {
		return slices.Concat(line.Then.Flags, line.Flags)
	}
	return line.Flags
}

// withCPUOfArgs makes a -mcpu among LLVM's own arguments part of the configuration, which transcripts keep.
func (o Options) withCPUOfArgs() Options {
	if cpu, err := target.Lookup(pipeline.RunLineOf(o.Args).Value("mcpu")); err == nil {
		o.Config.Options.CPU = cpu
	}
	return o
}

// checkCPU refuses a function that does not fit an assumed or a forced CPU, on which llc would crash or be wrong.
// What wavestep cannot read is left to LLVM, and so is a target that LLVM's own options describe.
func (o Options) checkCPU(in pipeline.Input) error {
	describesTarget := func(arg string) bool { return strings.Contains(arg, "-mcpu") || strings.Contains(arg, "-mattr") }
	if o.Config.Options.Retarget == nil &&
		(!namesNoCPU(in, o.Config) || slices.ContainsFunc(slices.Concat(o.Args, runFlags(in, o.Config)), describesTarget)) {
		return nil
	}
	p, err := pipeline.Open(in, o.Config)
	if err != nil {
		return nil
	}
	for g := range p.Module().Definitions() {
		_, err := p.Options().CPUFor(g)
		if _, refused := errors.AsType[target.Misfit](err); refused {
			return err
		}
	}
	return nil
}

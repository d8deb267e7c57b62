package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/ir/target"
)

// r600Triple stands in where only the CPU says that the target is R600.
const r600Triple = "r600--"

// resolveTarget returns the triple and the CPU for IR that names none: those of
// the configuration, or else of the RUN line, or else the defaults. The triple may
// be missing, which stands for GCN.
func (c *Config) resolveTarget(text string) (triple string, cpu *target.CPU, err error) {
	run, err := c.RunLineIn(text)
	if err != nil {
		return "", nil, err
	}
	triple, cpu = c.Triple, c.Options.CPU
	if c.Options.Retarget != nil {
		cpu = c.Options.Retarget
	}
	if arch := target.ArchOf(triple); triple != "" && arch != target.GCN && arch != target.R600 {
		return "", nil, fmt.Errorf("the triple %q is for neither amdgcn nor r600", triple)
	}
	for _, offered := range []string{run.Value("mtriple"), run.Value("march")} {
		if arch := target.ArchOf(offered); triple == "" && (arch == target.GCN || arch == target.R600) && (cpu == nil || cpu.Arch() == arch) {
			triple = offered
		}
	}
	if name := run.Value("mcpu"); cpu == nil && name != "" {
		offered, err := target.Lookup(name)
		switch {
		case err != nil && (c.Backend || len(c.Passes) > 0):
			return "", nil, fmt.Errorf("the RUN line: %w (--mcpu overrides it)", err)
		case err == nil && (triple == "" || offered.Arch() == target.ArchOf(triple)):
			cpu = offered
		}
	}
	if offered, _ := target.Lookup(run.Value("mcpu")); cpu != nil && cpu == offered && c.Options.Retarget == nil {
		cpu = cpu.InModes(run.Features())
	}
	switch {
	case cpu == nil && target.ArchOf(triple) == target.R600:
		if cpu, err = target.Lookup(target.DefaultR600CPU); err == nil {
			cpu = cpu.AsAssumed()
		}
	case triple == "" && cpu != nil && cpu.Arch() == target.R600:
		triple = r600Triple
	case triple != "" && cpu != nil && cpu.Arch() != target.ArchOf(triple):
		err = fmt.Errorf("%v is an %s CPU, but the triple is %s", cpu, cpu.Arch(), triple)
	}
	if cpu == nil && err == nil {
		cpu = target.AssumeFor(text)
	}
	if c.Options.Retarget != nil { // What the IR was made for says which wave size it may depend on.
		offered, _ := target.Lookup(run.Value("mcpu"))
		if offered != nil {
			offered = offered.InModes(run.Features())
		}
		cpu = cmp.Or(c.Options.CPU, offered)
	}
	return triple, cpu, err
}

// AssumedCPU returns the CPU that is assumed for the function of a name or, for "", for any function; or nil.
func (p *Pipeline) AssumedCPU(function string) *target.CPU {
	functions, _ := p.Functions(function) // none has no CPU either
	i := slices.IndexFunc(functions, p.options.Assumes)
	if i < 0 {
		return nil
	}
	cpu, _ := p.options.CPUFor(functions[i]) // a misfit is reported when it is compiled
	return cpu
}

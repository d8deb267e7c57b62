package target

import (
	"cmp"
	"fmt"
	"strings"

	"wavestep/ir"
)

// The CPUs that are assumed where nothing names one.
const (
	DefaultCPU     = "gfx900"
	DefaultR600CPU = "redwood"
)

// Order is the direction in which amdgpu-codegenprepare walks a function.
type Order string

// The orders.
const (
	Reverse Order = "reverse"
	Forward Order = "forward"
)

// Options is everything besides the input that decides what a compilation does.
// Start from [Defaults]. Copies are independent; [Settings] describes each field.
type Options struct {
	CPU      *CPU // for functions that name none; if it is nil, one is assumed
	Retarget *CPU // overrides whatever the input names; may be nil
	Order    Order
	Bugs     Bugs
	IPRA     bool

	// amdgpu-codegenprepare
	Mul24               bool
	BreakLargePhis      bool
	ForceBreakLargePhis bool
	LargePhiBits        int
	WidenConstantLoads  bool
	ExpandDiv64         bool
	KeepIntDivision     bool
	KeepFloatDivision   bool

	// amdgpu-late-codegenprepare
	LateWidenConstantLoads bool

	// amdgpu-rewrite-out-arguments
	AnySpaceOutArguments bool
	MaxReturnRegisters   int
	SpaceAliasing        bool
}

// Defaults returns LLVM's defaults, with no bug switched on.
func Defaults() Options {
	return Options{Order: Reverse, Mul24: true, BreakLargePhis: true, LargePhiBits: 32,
		LateWidenConstantLoads: true, MaxReturnRegisters: 16}
}

// CPUFor returns the CPU that a function is compiled for: Retarget, or else its
// "target-cpu", or else the default, the last two as its "target-features" change them.
// It returns a [Misfit] for a function that cannot be for Retarget, or for a CPU that is assumed.
func (o *Options) CPUFor(g *ir.Global) (*CPU, error) {
	if o.Retarget != nil {
		return o.Retarget, o.checkRetarget(g)
	}
	triple, _, _ := strings.Cut(g.Module.Triple, "-")
	arch, name := Arch(triple), DefaultCPU
	switch {
	case o.CPU != nil:
		name = o.CPU.Name
	case arch == R600:
		name = DefaultR600CPU
	}
	cpu, err := Lookup(cmp.Or(g.Attrs.Value("target-cpu"), name))
	if err != nil {
		return nil, fmt.Errorf("target-cpu of %v: %w", g, err)
	}
	if (arch == GCN || arch == R600) && arch != cpu.Arch() {
		return nil, fmt.Errorf("%v is an %s CPU, but the triple is %s", cpu, cpu.Arch(), g.Module.Triple)
	}
	features := g.Attrs.Value("target-features")
	if o.CPU != nil && o.CPU.Name == cpu.Name && o.CPU.modes != "" {
		features += "," + o.CPU.modes
	}
	cpu = cpu.withFeatures(features)
	switch {
	case !o.Assumes(g):
		return cpu, nil
	case cpu.Arch() == GCN:
		err = o.checkAssumption(g)
	}
	return cpu.AsAssumed(), err
}

// Assumes reports whether nothing names a function's CPU.
func (o *Options) Assumes(g *ir.Global) bool {
	return o.Retarget == nil && (o.CPU == nil || o.CPU.Assumed) && g.Attrs.Value("target-cpu") == ""
}

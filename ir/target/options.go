package target

import (
	"cmp"
	"fmt"
	"strings"

	"wavestep/ir"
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
	CPU      *CPU // for functions that name none; nil is gfx900, or redwood under an r600 triple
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
func (o *Options) CPUFor(g *ir.Global) (*CPU, error) {
	if o.Retarget != nil {
		return o.Retarget, nil
	}
	triple, _, _ := strings.Cut(g.Module.Triple, "-")
	arch, name := Arch(triple), "gfx900"
	switch {
	case o.CPU != nil:
		name = o.CPU.Name
	case arch == R600:
		name = "redwood"
	}
	cpu, err := Lookup(cmp.Or(g.Attrs.Value("target-cpu"), name))
	if err != nil {
		return nil, fmt.Errorf("target-cpu of %v: %w", g, err)
	}
	if (arch == GCN || arch == R600) && arch != cpu.Arch() {
		return nil, fmt.Errorf("%v is an %s CPU, but the triple is %s", cpu, cpu.Arch(), g.Module.Triple)
	}
	return cpu.withFeatures(g.Attrs.Value("target-features")), nil
}

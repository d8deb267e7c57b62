// Package gcntest compiles and runs kernels for the tests of the GCN back end.
package gcntest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/backend/gcn/sim"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// Build is a module with its code.
type Build struct {
	Module    *ir.Module
	Assembly  string
	Functions []*backend.Code
}

// Targets has a CPU of each kind, in each wave size. A plus adds a mode.
var Targets = []string{"gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200",
	"gfx908", "gfx1010", "gfx1030+wavefrontsize64", "gfx1100+wavefrontsize64", "gfx1200+wavefrontsize64", "gfx1150"}

// TargetFor spreads generated programs over the targets, so that testing all of them takes no longer than one.
func TargetFor(seed uint64) string { return Targets[seed%uint64(len(Targets))] }

// Options returns the default options for a target.
func Options(name string) target.Options {
	options := target.Defaults()
	name, mode, _ := strings.Cut(name, "+")
	cpu, err := target.Lookup(name)
	if err != nil {
		panic(err)
	}
	options.CPU = cpu.InModes("+" + mode)
	return options
}

// LLVMFlags returns those that choose a target in llc and llvm-mc.
func LLVMFlags(name string) []string {
	name, mode, hasMode := strings.Cut(name, "+")
	if hasMode {
		return []string{"-mcpu=" + name, "-mattr=+" + mode}
	}
	return []string{"-mcpu=" + name}
}

// Compile compiles a module with every checker on, and no IR pass. It passes over the decisions in skip.
func Compile(text string, options target.Options, skip ...trace.Decision) (*Build, error) {
	module, err := parse.Module("test.ll", text)
	if err != nil {
		return nil, err
	}
	var assembly strings.Builder
	functions, err := backend.WriteModule(&assembly, module, backend.Output{Options: &options}, envUnder(&options, skip, nil).Callee)
	return &Build{module, assembly.String(), functions}, err
}

// Env returns an environment that compiles a callee afresh whenever it is asked for one.
func Env(options *target.Options) backend.Env { return envUnder(options, nil, nil) }

func envUnder(options *target.Options, skip []trace.Decision, callers []*ir.Global) backend.Env {
	return backend.Env{Options: options, Verify: true, Callee: func(g *ir.Global) (*backend.Result, error) {
		if slices.Contains(callers, g) {
			return nil, errors.New("the call is recursive")
		}
		f, err := g.Body()
		if err != nil {
			return nil, err
		}
		if len(skip) > 0 {
			f.Record(trace.NewRecorder())
			f.Recorder().Skip = map[trace.Decision]bool{}
			for _, decision := range skip {
				f.Recorder().Skip[decision] = true
			}
		}
		return backend.Compile(f, envUnder(options, skip, append(slices.Clip(callers), g)))
	}}
}

// Simulate runs a launch on the code.
func (b *Build) Simulate(l launch.Launch) (*launch.Result, error) {
	program, err := sim.Load("test.s", b.Assembly)
	if err != nil {
		return nil, err
	}
	return program.Run(l, launch.Limits{})
}

// Compare runs a launch on the code and on the IR, and says how they differ.
func (b *Build) Compare(l launch.Launch) error {
	want, err := interp.New(b.Module, (*ir.Global).Body, interp.Options{}).Run(l, launch.Limits{})
	if err != nil {
		return fmt.Errorf("the interpreter: %w", err)
	}
	got, err := b.Simulate(l)
	if err != nil {
		return fmt.Errorf("the simulator: %w", err)
	}
	for i := range want.Buffers {
		if !bytes.Equal(got.Buffers[i], want.Buffers[i]) {
			return fmt.Errorf("the code leaves argument %d as %.64x, but the IR as %.64x", i, got.Buffers[i], want.Buffers[i])
		}
	}
	return nil
}

// Package execution runs launches: of IR in the interpreter, and of machine code in a simulator.
// It also offers a launch of GCN code to the debugger, as a [Target].
package execution

import (
	"wavestep/backend"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/binary"
	"wavestep/session/pipeline"
)

// Runner executes one launch on fresh memory.
type Runner func(launch.Launch, launch.Limits) (*launch.Result, error)

// Simulate runs finished GCN code. It reads only what the launched kernels need.
func Simulate(code *binary.File) Runner {
	var kernel, symbol string
	var program backend.Program
	return func(l launch.Launch, limits launch.Limits) (*launch.Result, error) {
		if program == nil || l.Kernel != kernel {
			linked, name, err := code.Link(l.Kernel)
			if err != nil {
				return nil, err
			}
			kernel, symbol, program = l.Kernel, name, backend.Prepare(linked)
		}
		l.Kernel = symbol
		return program.Run(l, limits)
	}
}

// SimulateText runs the assembly of any back end.
func SimulateText(in pipeline.Input) (Runner, error) {
	program, err := backend.Load(in.Name, in.Text)
	if err != nil {
		return nil, source.Blame(err, in.Name, in.Text, source.Assembly)
	}
	return program.Run, nil
}

// Interpret runs a pipeline's IR after its passes.
func Interpret(p *pipeline.Pipeline) Runner {
	programs := map[interp.Hardware]*interp.Program{}
	return func(l launch.Launch, limits launch.Limits) (*launch.Result, error) {
		kernels, err := p.Functions(l.Kernel)
		if err != nil {
			return nil, err
		}
		cpu, err := p.Options().CPUFor(kernels[0])
		if err != nil {
			return nil, err
		}
		hardware := interp.HardwareOf(cpu)
		if programs[hardware] == nil {
			programs[hardware] = interp.New(p.Module(), p.Body, interp.Options{Hardware: hardware})
		}
		l.Kernel = kernels[0].Name.Text
		return programs[hardware].Run(l, limits)
	}
}

// Package execution runs launches: of IR in the interpreter, and of machine code in a simulator.
package execution

import (
	"path/filepath"
	"regexp"
	"strings"

	"wavestep/backend"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/pipeline"
)

// Runner executes one launch on fresh memory.
type Runner func(launch.Launch, launch.Limits) (*launch.Result, error)

var (
	irDefinition = regexp.MustCompile(`(?m)^[ \t]*(define|declare|target|source_filename)\b`)
	assemblyLine = regexp.MustCompile(`(?m)^[ \t]*(\.[a-z]\w+|s_endpgm|CF_END)\b`)
)

func isAssembly(in pipeline.Input) bool {
	switch strings.ToLower(filepath.Ext(in.Name)) {
	case ".s", ".asm":
		return true
	case ".ll":
		return false
	}
	// What is neither goes to the reader of IR, which says what it is.
	return !irDefinition.MatchString(in.Text) && assemblyLine.MatchString(in.Text)
}

// NewRunner loads assembly into the simulator, or IR into the interpreter after the
// configuration's passes. The input's extension says which it is, or else its content.
func NewRunner(in pipeline.Input, config pipeline.Config) (Runner, error) {
	if isAssembly(in) {
		program, err := backend.Load(in.Name, in.Text)
		if err != nil {
			return nil, source.Blame(err, in.Name, in.Text, source.Assembly)
		}
		return program.Run, nil
	}
	p, err := pipeline.Open(in, config)
	if err != nil {
		return nil, err
	}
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
		return programs[hardware].Run(l, limits)
	}, nil
}

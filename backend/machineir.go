package backend

import (
	"fmt"
	"strings"

	"wavestep/backend/gcn/mirexec"
	"wavestep/backend/gcn/mirexec/mirtext"
	gcnsim "wavestep/backend/gcn/sim"
	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

// MachineIR is a .mir file of LLVM's that is ready to run.
type MachineIR = mirexec.Program

// Culprit is the instruction of machine IR at which a wrong result starts.
type Culprit = mirexec.Culprit

// Demands says what machine IR must already have, of the things that llc adds last.
type Demands = gcnsim.Demands

// Each includes those before it.
const (
	DemandNothing = gcnsim.DemandNothing
	DemandWaits   = gcnsim.DemandWaits
	DemandHazards = gcnsim.DemandHazards
)

// IsMachineIR reports whether a text is a .mir file.
func IsMachineIR(text string) bool { return mirtext.Recognize(text) }

// EmbeddedIR returns the module in a .mir file, on the lines that it has there.
func EmbeddedIR(name, text string) (string, error) {
	file, err := parseMachineIR(name, text)
	if err != nil {
		return "", err
	}
	return file.IR, nil
}

func parseMachineIR(name, text string) (*mirtext.File, error) {
	file, err := mirtext.Parse(name, text)
	if err == nil && file.IR == "" {
		err = fmt.Errorf("%s has no module of IR, which says what its functions take and should compute; llc -stop-after writes one", name)
	}
	return file, err
}

// LoadMachineIR reads a .mir file, and links it with some assembly. The name appears in errors.
func LoadMachineIR(name, text, assembly string, options *target.Options, demands Demands) (*MachineIR, error) {
	file, err := parseMachineIR(name, text)
	if err != nil {
		return nil, err
	}
	module, err := parse.ModuleFor(name, file.IR, "amdgcn-amd-amdhsa")
	if err != nil {
		return nil, err
	}
	data := *options
	for g := range module.Definitions() { // the data is written for the functions' CPU
		if data.CPU, err = options.CPUFor(g); err != nil {
			return nil, err
		}
	}
	var linked strings.Builder
	if _, err := WriteModule(&linked, module, Output{Options: &data}, func(*ir.Global) (*Result, error) { return &Result{}, nil }); err != nil {
		return nil, err
	}
	linked.WriteString("\n" + assembly)
	return mirexec.Load(mirexec.Source{File: file, Module: module, Options: options, Assembly: linked.String(), Demands: demands})
}

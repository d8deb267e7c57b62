// Package gcn is the back end for gfx900 and the CPUs that share its instructions.
// Use it through package backend.
package gcn

import (
	"errors"

	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// Supports reports whether the back end has code for a CPU.
func Supports(cpu *target.CPU) bool {
	return cpu.Generation == target.GFX9 && !cpu.Has(target.AccRegisters)
}

// Stages lists the stages in order.
func Stages() []code.Stage { return nil }

// Compile runs every stage.
func Compile(*code.Job) error { return errors.New("the GCN back end has no stages") }

// File returns the text of an assembly file around its functions.
func File(*ir.Module, *target.CPU, []*code.Function) (code.File, error) { return code.File{}, nil }

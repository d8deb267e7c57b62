package backend

import (
	"errors"
	"fmt"
	"slices"

	"wavestep/backend/gcn/object"
	gcnsim "wavestep/backend/gcn/sim"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/target"
)

// Program is machine code that is ready to run. Several launches may run at once.
type Program = simulate.Program

// Load reads assembly into the simulator of its back end. The name appears in errors,
// which are of type *source.Error. Text that no back end recognises is left to the first.
func Load(name, text string) (Program, error) {
	return backEnds[recognize(text)].simulator.Load(name, text)
}

func recognize(text string) int {
	return max(slices.IndexFunc(backEnds, func(b backEnd) bool { return b.simulator.Recognizes != nil && b.simulator.Recognizes(text) }), 0)
}

// ErrOnlyRuns is why [Assemble] refuses the assembly of another back end, which [Load] takes.
var ErrOnlyRuns = errors.New("R600 assembly, which only run takes")

// Assemble reads GCN assembly. The CPU, which may be nil, is for text that names none.
func Assemble(name, text string, cpu *target.CPU) (*object.Program, error) {
	switch {
	case recognize(text) != 0:
		return nil, fmt.Errorf("%s is %w", name, ErrOnlyRuns)
	case cpu != nil:
		return object.AssembleFor(cpu, name, text)
	}
	return object.Assemble(name, text)
}

// Prepare loads a GCN program into the simulator.
func Prepare(p *object.Program) Program { return gcnsim.New(p) }

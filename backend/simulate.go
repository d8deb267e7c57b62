package backend

import (
	"slices"

	"wavestep/backend/internal/simulate"
)

// Program is machine code that is ready to run. Several launches may run at once.
type Program = simulate.Program

// Load reads assembly into the simulator of its back end. The name appears in errors,
// which are of type *source.Error. Text that no back end recognises is left to the first.
func Load(name, text string) (Program, error) {
	i := slices.IndexFunc(backEnds, func(b backEnd) bool { return b.simulator.Recognizes != nil && b.simulator.Recognizes(text) })
	return backEnds[max(i, 0)].simulator.Load(name, text)
}

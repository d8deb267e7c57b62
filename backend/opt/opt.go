// Package opt holds the back ends' own optimisations of IR. Each is a stage, which is
// stepped and named like any other.
//
// A new one is a package, a row in the table of stages, and its lines in [Order].
package opt

import (
	"wavestep/backend/internal/code"
	"wavestep/backend/internal/structure"
	"wavestep/backend/opt/internal/deadstores"
	"wavestep/backend/opt/internal/forward"
	"wavestep/backend/opt/internal/hoistloads"
	"wavestep/backend/opt/internal/promote"
	"wavestep/backend/opt/simplify"
	"wavestep/ir"
	"wavestep/ir/trace"
)

// Group stands for the optimisations in a header.
const Group = "opt"

// Policy is what a back end says about which optimisations pay on its hardware.
type Policy struct {
	// Promotes selects the allocas that may move into registers.
	Promotes func(alloca *ir.Inst) bool
	// Accesses selects the loads and stores that may be moved or dropped.
	Accesses func(access *ir.Inst) bool
}

// Always selects every instruction.
func Always(*ir.Inst) bool { return true }

// stages lists the optimisations in order. Every block must be reachable before each, and is after it.
var stages = [...]struct {
	name    trace.Pass
	summary string
	run     func(*ir.Function, Policy)
}{
	{"promote", "moves private objects into registers", func(f *ir.Function, p Policy) { promote.Run(f, p.Promotes) }},
	{"simplify", "replaces instructions by simpler values, and drops the unused", func(f *ir.Function, _ Policy) { simplify.Run(f) }},
	{"prune", "folds branches that go one way, and joins blocks", func(f *ir.Function, _ Policy) { structure.Clean(f) }},
	{"forward", "gives a load the value of an earlier access", func(f *ir.Function, p Policy) { forward.Run(f, p.Accesses) }},
	{"hoist-loads", "moves loads out of the loops that leave their memory alone", func(f *ir.Function, p Policy) { hoistloads.Run(f, p.Accesses) }},
	{"drop-stores", "drops the stores that nobody can see", func(f *ir.Function, p Policy) { deadstores.Run(f, p.Accesses) }},
}

// Order says what must run before what. A back end checks it with its own constraints.
var Order = []code.Constraint{
	{First: "promote", Then: "simplify", Why: "constants that were kept in memory can be folded"},
	{First: "simplify", Then: "prune", Why: "a branch folds once its condition is a constant"},
	{First: "prune", Then: "forward", Why: "an access on a path that is never taken would stop a query"},
	{First: "forward", Then: "hoist-loads", Why: "a load that is repeated in a loop should move once"},
	{First: "forward", Then: "drop-stores", Why: "a store is dead once its loads have its value"},
	{First: "promote", Then: "forward", Why: "accesses of promoted objects would be in the way of each query"},
}

// Steps returns the optimisations for a back end that keeps each function's IR in a T.
func Steps[T any](source func(T) *ir.Function, policy Policy) (steps code.Pipeline[T]) {
	for _, s := range stages {
		run := func(function T) { s.run(source(function), policy) }
		steps = append(steps, code.NewStep(s.name, s.summary, code.Infallible(run)).In(Group))
	}
	return steps
}

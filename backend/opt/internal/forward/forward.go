// Package forward removes loads whose value is at hand.
package forward

import (
	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/passes/deadvals"
)

// Run replaces each selected load by the value that its block has
// just stored there or loaded from there, as memory dependence finds it.
func Run(f *ir.Function, selected func(load *ir.Inst) bool) {
	memory, dead := analysis.NewAliasing(f), deadvals.New(f)
	for inst := range f.Insts() {
		if inst.Op == ir.Load && inst.IsSimple() && selected(inst) {
			forward(inst, memory, dead)
		}
	}
	dead.Sweep()
}

func forward(load *ir.Inst, memory *analysis.Aliasing, dead *deadvals.Set) bool {
	try := load.Block().Function().Recorder().Try("forward", load.Ref())
	defer try.End()
	q := memory.QueryDependence(analysis.LocationOf(load), ir.Reads, load)
	switch earlier := q.Inst; {
	case q.Answer == analysis.Clobber:
		return try.Decline("%v must read memory, which %v may have changed", load, earlier)
	case q.Answer != analysis.Def || earlier.Address() == nil:
		return try.Decline("%v must read memory: no access just before it has the value", load)
	case !earlier.IsSimple() || earlier.AccessType() != load.Type() || earlier.Meta.Get("range") != load.Meta.Get("range"):
		return try.Decline("%v is not the same kind of access as %v", load, earlier)
	}
	// Even noalias says nothing of what other work-items do.
	for between := q.Inst; between != load; between = between.Next() {
		if between.Effects().Other&ir.Writes != 0 {
			return try.Decline("at %v, other work-items may change what %v reads", between, load)
		}
	}
	value := valueOf(q.Inst, dead)
	if !try.Fire("%v reads %v, which is at hand", load, value) {
		return false
	}
	ir.ReplaceUses(load, value)
	dead.Add(load, value)
	return true
}

// valueOf returns what a load or store found in memory or left there.
func valueOf(access *ir.Inst, dead *deadvals.Set) ir.Value {
	switch {
	case access.Op == ir.Store:
		return access.Operand(0)
	case dead.Has(access):
		return dead.Heir(access)
	}
	return access
}

// Package deadstores removes stores that nobody can see.
package deadstores

import (
	"wavestep/analysis"
	"wavestep/ir"
)

// Run removes each selected store whose bytes are written again, or cease to exist, before anything may read them.
func Run(f *ir.Function, selected func(store *ir.Inst) bool) {
	var stores []*ir.Inst
	for inst := range f.Insts() {
		if inst.Op == ir.Store && inst.IsSimple() && selected(inst) {
			stores = append(stores, inst)
		}
	}
	if len(stores) == 0 {
		return
	}
	memory := analysis.NewMemDep(analysis.NewCFG(f))
	for _, store := range stores {
		remove(store, memory)
	}
}

func remove(store *ir.Inst, memory *analysis.MemDep) bool {
	try := store.Block().Function().Recorder().Try("dead-store", store.Ref())
	defer try.End()
	q, fires := memory.After(store), false
	switch {
	case q.Answer == analysis.Clobber:
		return try.Decline("%v stays: it may be seen at %v", store, q.Inst)
	case q.Answer == analysis.Unknown:
		return try.Decline("%v stays: no store near enough overwrites it", store)
	case q.Answer != analysis.Def:
		return try.Decline("%v stays: on some path nothing overwrites it", store)
	case q.Inst == nil:
		fires = try.Fire("%v is never read", store)
	default:
		fires = try.Fire("%v is overwritten before anything may read it", store)
	}
	if fires {
		store.Erase()
	}
	return fires
}

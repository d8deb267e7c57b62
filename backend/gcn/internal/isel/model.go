package isel

// This file holds the memory model of each generation. An access must get as far as the
// cache that all of its scope shares. A release writes back the caches before that one, and an
// acquire invalidates them. LDS has no cache, but is not in order with global memory.

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// byScope holds something for a wave, a work-group, an agent and the system.
type byScope[T any] [mir.SystemScope + 1]T

// cacheControl is an instruction that writes a cache back or invalidates it.
type cacheControl struct {
	op   isa.Op
	mods isa.Mods
}

// cachePolicies has the cache bits of one kind of access.
type cachePolicies struct {
	atomic                byScope[isa.Mods]
	volatile, nontemporal isa.Mods
}

// memoryModel is how a generation keeps memory coherent. The tables are for work-groups
// that spread over several compute units; [modelOf] drops what others do not need.
type memoryModel struct {
	load, store, update   cachePolicies
	writeBack, invalidate byScope[[]cacheControl]
	// drainsGroups says that the waves of a work-group may see each other's global accesses out of order.
	drainsGroups bool
	// namesGroups says that the hardware itself knows what the bits of work-group scope call for.
	namesGroups bool
}

var (
	glc, slc       = isa.Mods{GLC: true}, isa.Mods{SLC: true}
	glcSLC, glcDLC = isa.Mods{GLC: true, SLC: true}, isa.Mods{GLC: true, DLC: true}

	// gfx942 spells a scope in the bits sc0 and sc1, and gfx12 in a field.
	sc0, sc1, sc01 = glc, isa.Mods{SC1: true}, isa.Mods{GLC: true, SC1: true}
	scopeBits      = byScope[isa.Mods]{{}, sc0, sc1, sc01}
	scopeFields    = byScope[isa.Mods]{{}, {Scope: isa.ScopeSE}, {Scope: isa.ScopeDevice}, {Scope: isa.ScopeSystem}}

	invalidateL1  = cacheControl{op: isa.BufferWbinvl1Vol}
	invalidateGL0 = cacheControl{op: isa.BufferGl0Inv}
	invalidateGL1 = cacheControl{op: isa.BufferGl1Inv}
	invalidateGL  = byScope[[]cacheControl]{nil, {invalidateGL0}, {invalidateGL1, invalidateGL0}, {invalidateGL1, invalidateGL0}}
)

// atEachScope returns an instruction for each scope from the first on.
func atEachScope(op isa.Op, first mir.Scope, mods byScope[isa.Mods]) (controls byScope[[]cacheControl]) {
	for scope := first; scope <= mir.SystemScope; scope++ {
		controls[scope] = []cacheControl{{op, mods[scope]}}
	}
	return controls
}

var (
	gfx9Model = memoryModel{
		load:       cachePolicies{byScope[isa.Mods]{{}, glc, glc, glc}, glc, glcSLC},
		store:      cachePolicies{nontemporal: glcSLC},
		invalidate: byScope[[]cacheControl]{nil, {invalidateL1}, {invalidateL1}, {invalidateL1}},
	}
	gfx90aModel = memoryModel{
		load:       gfx9Model.load,
		store:      gfx9Model.store,
		writeBack:  byScope[[]cacheControl]{mir.SystemScope: {{op: isa.BufferWbl2}}},
		invalidate: byScope[[]cacheControl]{nil, {invalidateL1}, {invalidateL1}, {{op: isa.BufferInvl2}, invalidateL1}},
	}
	gfx942Model = memoryModel{
		load:        cachePolicies{scopeBits, sc01, slc},
		store:       cachePolicies{scopeBits, sc01, slc},
		update:      cachePolicies{atomic: byScope[isa.Mods]{mir.SystemScope: sc1}},
		writeBack:   atEachScope(isa.BufferWbl2, mir.AgentScope, scopeBits),
		invalidate:  atEachScope(isa.BufferInv, mir.WorkgroupScope, scopeBits),
		namesGroups: true,
	}
	gfx10Model = memoryModel{
		load:         cachePolicies{byScope[isa.Mods]{{}, glc, glcDLC, glcDLC}, glcDLC, slc},
		store:        cachePolicies{nontemporal: glcSLC},
		invalidate:   invalidateGL,
		drainsGroups: true,
	}
	gfx11Model = memoryModel{
		load:         cachePolicies{byScope[isa.Mods]{{}, glc, glc, glc}, glcDLC, isa.Mods{SLC: true, DLC: true}},
		store:        cachePolicies{volatile: isa.Mods{DLC: true}, nontemporal: isa.Mods{GLC: true, SLC: true, DLC: true}},
		invalidate:   invalidateGL,
		drainsGroups: true,
	}
	gfx12Model = memoryModel{
		load:         cachePolicies{scopeFields, scopeFields[mir.SystemScope], glc}, // the temporal hint NT
		store:        cachePolicies{scopeFields, scopeFields[mir.SystemScope], glc},
		update:       cachePolicies{atomic: scopeFields},
		writeBack:    atEachScope(isa.GlobalWb, mir.SystemScope, scopeFields),
		invalidate:   atEachScope(isa.GlobalInv, mir.WorkgroupScope, scopeFields),
		drainsGroups: true,
	}
)

// modelOf returns the memory model of a function's CPU in its mode.
func modelOf(f *machine.Function) memoryModel {
	model := gfx9Model
	switch {
	case f.CPU.Generation >= target.GFX10:
		model = [...]memoryModel{gfx10Model, gfx11Model, gfx12Model}[f.CPU.Generation-target.GFX10]
	case f.Set.Has(isa.BufferInv):
		model = gfx942Model
	case f.Set.Has(isa.BufferInvl2):
		model = gfx90aModel
	}
	if f.CPU.SpreadsGroups() {
		model.drainsGroups = true
		return model
	}
	model.invalidate[mir.WorkgroupScope] = nil
	if !model.namesGroups {
		for _, policies := range [...]*cachePolicies{&model.load, &model.store, &model.update} {
			policies.atomic[mir.WorkgroupScope] = isa.Mods{}
		}
	}
	return model
}

// policy returns the cache bits of an access.
func (model *memoryModel) policy(m mir.Memory) isa.Mods {
	policies := &model.update
	switch m.Kind {
	case mir.Load:
		policies = &model.load
	case mir.Store:
		policies = &model.store
	}
	mods := policies.atomic[m.Scope]
	isShared := m.Ordering != ir.NotAtomic && m.Space != ir.PrivateSpace
	if m.Volatile {
		mods = bothPolicies(mods, policies.volatile)
	}
	// Only where the scope has a field of its own can a volatile access have the hint too.
	if m.Nontemporal && !isShared && (!m.Volatile || mods.Scope != isa.ScopeCU) {
		mods = bothPolicies(mods, policies.nontemporal)
	}
	return mods
}

func bothPolicies(a, b isa.Mods) isa.Mods {
	return isa.Mods{GLC: a.GLC || b.GLC, SLC: a.SLC || b.SLC, DLC: a.DLC || b.DLC, SC1: a.SC1 || b.SC1, Scope: max(a.Scope, b.Scope)}
}

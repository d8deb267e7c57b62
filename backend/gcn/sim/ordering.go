package sim

// This file reads the memory model of AMDGPUUsage backwards: from waits, cache bits and
// cache controls it tells the sanitizer what a wave has released and acquired.

import (
	"wavestep/backend/gcn/isa"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/sanitize"
	"wavestep/ir/target"
)

// widestAtomic is in bytes.
const widestAtomic = 8

// complete returns which of the wave's accesses before a step are complete for a scope.
func (w *Wave) complete(scope sanitize.Scope, step uint64) sanitize.Horizon {
	oldest := func(q isa.Queue) uint64 {
		if pending := w.pending.queues[q]; len(pending) > 0 {
			return pending[0].step
		}
		return step
	}
	// The model leaves scalar loads out: they are for memory that does not change.
	h := sanitize.Before(step)
	h[sanitize.LocalPath], h[sanitize.FillPath] = oldest(isa.LocalQueue), oldest(isa.VectorQueue)
	if scope == sanitize.GroupScope && !w.machine.spreads {
		return h // the group's waves share one cache, which takes their accesses in order
	}
	h[sanitize.LoadPath], h[sanitize.StorePath] = oldest(isa.VectorQueue), oldest(isa.StoreQueue)
	if w.machine.set.CPU.Generation < target.GFX10 {
		h[sanitize.StorePath] = h[sanitize.LoadPath]
	}
	return h
}

// noteArrival says what the wave brings to a barrier.
func (w *Wave) noteArrival() {
	if s := w.machine.search; s != nil {
		s.Arrive(w.index, w.complete(sanitize.GroupScope, w.machine.steps))
	}
}

// noteEnd says that the wave has ended, which the hardware allows only once its accesses have.
func (w *Wave) noteEnd() {
	if s := w.machine.search; s != nil {
		s.Arrive(w.index, sanitize.Before(w.machine.steps))
	}
}

// scopesInBits reports whether the CPU spells scopes in sc0 and sc1. It then has several second-level caches.
func scopesInBits(set *isa.Set) bool { return set.Has(isa.BufferInv) }

// scopeOf returns the scope that the cache bits of an instruction name.
func scopeOf(in *inst) sanitize.Scope {
	switch m := &in.Mods; {
	case in.Set.CPU.Generation >= target.GFX12:
		return min(sanitize.Scope(m.Scope-isa.ScopeCU), sanitize.DeviceScope)
	case scopesInBits(in.Set):
		return max(sanitize.Scope(flag(m.SC1))*sanitize.DeviceScope, sanitize.Scope(flag(m.GLC))*sanitize.GroupScope)
	case m.GLC && !m.SLC && in.info.Access.Kind == isa.Load: // with slc it is a hint
		return sanitize.DeviceScope
	}
	return sanitize.WaveScope
}

// noteCacheControl follows an invalidation or a write-back.
func (w *Wave) noteCacheControl(in *inst) {
	switch s := w.machine.search; in.Op {
	case isa.BufferGl0Inv:
		s.Acquire(w.index, sanitize.GroupScope)
	case isa.BufferWbinvl1, isa.BufferWbinvl1Vol, isa.BufferGl1Inv:
		s.Acquire(w.index, sanitize.DeviceScope)
	case isa.BufferInv, isa.GlobalInv, isa.GlobalWbinv:
		s.Acquire(w.index, scopeOf(in))
	case isa.BufferWbl2:
		if scopeOf(in) == sanitize.DeviceScope {
			w.writeBack = w.machine.steps
		}
	default:
	}
}

// noteAccess hands an access to the search for races.
func (w *Wave) noteAccess(in *inst, a *launch.Access) {
	if a.Space == ir.PrivateSpace {
		return
	}
	manner := w.machine.mannerOf(in, a)
	if in.selection != nil && w.taint != nil {
		w.taint.held = append(w.taint.held, heldRead{in.selection, *a, manner})
		return
	}
	if a.Kind != launch.Load && manner.Atomicity != sanitize.Plain {
		w.release(a)
	}
	w.machine.search.Access(a, manner)
}

// release says what a write would tell a wave that takes it for a flag.
func (w *Wave) release(a *launch.Access) {
	s := w.machine.search
	toGroup := w.complete(sanitize.GroupScope, a.Step)
	if a.Space == ir.LocalSpace {
		toGroup[sanitize.LocalPath] = a.Step // it cannot overtake them
	}
	s.Release(w.index, sanitize.GroupScope, toGroup)
	toDevice := w.complete(sanitize.DeviceScope, a.Step)
	if scopesInBits(w.machine.set) {
		if w.writeBack == 0 {
			return
		}
		toDevice[sanitize.StorePath] = min(toDevice[sanitize.StorePath], w.writeBack)
	}
	s.Release(w.index, sanitize.DeviceScope, toDevice)
}

func (k *kernel) mannerOf(in *inst, a *launch.Access) sanitize.Manner {
	manner := sanitize.Manner{Path: pathOf(in, a), Coherent: sanitize.DeviceScope}
	scope := sanitize.WaveScope
	if a.Space == ir.GlobalSpace {
		scope = scopeOf(in)
	}
	switch a.Kind {
	case launch.Load:
		if scope > sanitize.WaveScope || in.idiom == polls {
			manner.Atomicity, manner.Listens = sanitize.Polling, true
		} else if in.idiom == seeds {
			manner.Atomicity = sanitize.Atomic
		}
		if a.Space == ir.GlobalSpace {
			manner.Coherent = max(scope, sanitize.GroupScope-sanitize.Scope(flag(k.spreads)))
		}
	case launch.Store:
		marksAtomics := scopesInBits(k.set) || k.set.CPU.Generation >= target.GFX12 && k.spreads
		if scope > sanitize.WaveScope {
			manner.Atomicity = sanitize.Atomic
		} else if a.Size <= widestAtomic && (a.Space == ir.LocalSpace || !marksAtomics) {
			manner.Atomicity = sanitize.MaybeAtomic
		}
	case launch.Atomic:
		manner.Atomicity, manner.Listens = sanitize.Atomic, in.Dst[0].Kind == isa.Register
		if update := in.info.Access.Update; in.idiom == polls || update == isa.AtomicSwap || compares(update) {
			manner.Atomicity = sanitize.Polling
		}
	}
	return manner
}

func pathOf(in *inst, a *launch.Access) sanitize.Path {
	switch {
	case a.Scalar:
		return sanitize.ScalarPath
	case a.Space == ir.LocalSpace && in.info.Access.LDS:
		return sanitize.FillPath
	case a.Space == ir.LocalSpace:
		return sanitize.LocalPath
	case in.queues.Has(isa.StoreQueue), a.Kind != launch.Load && in.Set.CPU.Generation < target.GFX10:
		return sanitize.StorePath
	}
	return sanitize.LoadPath
}

package sim

import (
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir"
	"wavestep/ir/launch"
)

var (
	observedSpaces = [...]ir.AddrSpace{globalSpace: ir.GlobalSpace, localSpace: ir.LocalSpace, privateSpace: ir.PrivateSpace, bufferSpace: ir.GlobalSpace}
	observedKinds  = [...]launch.AccessKind{isa.Load: launch.Load, isa.Store: launch.Store, isa.Atomic: launch.Atomic}
)

// observe tells the observer, the search and the timing model, if there are any, what some lanes have done at their locations.
func (w *Wave) observe(in *inst, access *isa.Access, lanes uint64) {
	if w.taint != nil {
		w.trackAccess(in, access, lanes)
	}
	if w.machine.observer != nil || w.machine.search != nil || w.machine.model.WantsAccesses() {
		w.report(in, access, lanes)
	}
}

// report makes one call for each space and size among the lanes.
func (w *Wave) report(in *inst, access *isa.Access, lanes uint64) {
	m := w.machine
	a := &m.observed
	a.Step, a.Inst, a.Wave, a.FirstItem = m.steps-1, in.index, w.index, w.firstItem()
	a.Kind, a.Scalar = observedKinds[access.Kind], in.info.Format == isa.SMEM
	for lanes != 0 {
		first := &m.locations[bits.TrailingZeros64(lanes)]
		space, size, alike := first.space, first.passing(access), uint64(0)
		for lane := range simulate.Lanes(lanes) {
			if at := &m.locations[lane]; at.space == space && at.passing(access) == size {
				a.Addresses[lane] = at.address
				alike |= 1 << lane
			}
		}
		lanes &^= alike
		a.Space, a.Size, a.Lanes = observedSpaces[space], size, alike
		if size > 0 && m.observer != nil {
			m.observer.Access(a)
		}
		if size > 0 && m.search != nil {
			w.noteAccess(in, a)
		}
		if size > 0 && m.model.WantsAccesses() {
			m.model.Access(a)
		}
	}
}

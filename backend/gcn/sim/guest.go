package sim

// This file lets code that is not yet machine code run on the simulator. A guest takes some
// places of a program for its own, and has the wave execute the real instructions among them.

import (
	"cmp"
	"fmt"
	"math"
	"sync/atomic"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/launch"
)

// Guest is such code during one launch.
type Guest interface {
	// Step executes the place with an index in the program's code. The wave has already moved past it.
	Step(w *Wave, index int) error
	// Digest adds all the state that the guest keeps for itself.
	Digest(*launch.Digest)
}

// Lanes is one vector register.
type Lanes = vector

// Host is [New] for a program that leaves the places with some indexes to a guest.
func Host(p *object.Program, places []int) *Program {
	host := New(p)
	for _, index := range places {
		host.decoded[index].Store(&inst{Inst: p.Code[index], info: p.Code[index].Info(), index: index, hosted: true})
	}
	return host
}

// RunGuest is [Program.Run] with the guest for this launch, and an observer that may be nil.
// Of the findings that let a launch go on it has only races, and those only if waits are demanded.
func (p *Program) RunGuest(l launch.Launch, limits launch.Limits, guest Guest, observer launch.Observer) (*launch.Result, error) {
	m, err := p.Start(l, limits, observer)
	if err != nil {
		return nil, err
	}
	m.guest = guest
	m.endTaint() // a guest has registers of its own
	if err := m.RunTo(math.MaxUint64); err != nil {
		return nil, err
	}
	return m.Result(), nil
}

// Decoded is a real instruction of a guest.
type Decoded struct{ inst }

// Decode prepares an instruction for the place with an index.
func Decode(in object.Inst, index int) *Decoded {
	d := &Decoded{inst{Inst: in, index: index, target: noTarget, passed: new(atomic.Pointer[transition])}}
	d.prepare()
	d.footprint = newFootprint(&d.inst)
	return d
}

// BranchTo gives a branch the index at which it lands.
func (d *Decoded) BranchTo(index int) { d.target = index }

// Demands says what code must already have, of the things that a compiler adds last.
type Demands uint8

// Each includes those before it.
const (
	DemandNothing Demands = iota
	DemandWaits           // for memory operations
	DemandHazards         // wait states, and clauses that can be replayed
)

// Execute runs an instruction. What is not demanded is done for it.
func (w *Wave) Execute(d *Decoded, demands Demands) error {
	if demands < DemandWaits {
		w.machine.search = nil // such code does not yet show what it orders
		w.pending.wait(d.Set, isa.Wait{})
	}
	if demands < DemandHazards {
		w.hazards, w.clause = noHazards, isa.Clause{}
	}
	return w.step(&d.inst)
}

// Settle completes the wave's memory operations, and lets its hazards pass.
func (w *Wave) Settle(set *isa.Set) {
	w.hazards, w.clause = noHazards, isa.Clause{}
	w.pending.wait(set, isa.Wait{})
}

// Goto continues at an index in the code.
func (w *Wave) Goto(index int) { w.pc = index }

// Jump continues at an address.
func (w *Wave) Jump(address uint64) error {
	p := w.machine.program
	index, ok := p.landing(address)
	if !ok {
		return cmp.Or(p.undefinedAt(address), fmt.Errorf("jumps to %#x, where no instruction starts", address))
	}
	w.pc = index
	return nil
}

// Scalars returns the scalar registers, for reading and writing.
func (w *Wave) Scalars() *[isa.NumScalars]uint32 { return &w.sgprs }

// SCC returns the scalar condition code, for reading and writing.
func (w *Wave) SCC() *bool { return &w.scc }

// Vectors returns the vector registers from v0 on. A guest may put others in their place for one instruction.
func (w *Wave) Vectors() *[]Lanes { return &w.vgprs }

// Flushes reports whether the wave's mode flushes denormal results of a format.
func (w *Wave) Flushes(f fp.Format) bool { return w.mode.flushesOutput(f) }

// Memory returns at most 64 bytes as a lane sees them, at an address in the flat, local, private or global space.
// A load may get a copy, which lasts until the next.
func (w *Wave) Memory(space ir.AddrSpace, address uint64, lane, size int, writes bool) ([]byte, error) {
	at, aperture := location{address: address}, address&^(launch.ApertureSize-1)
	switch {
	case space == ir.LocalSpace, space == ir.FlatSpace && aperture == launch.LocalAperture:
		at = location{space: localSpace, address: uint64(uint32(address))}
	case space == ir.PrivateSpace, space == ir.FlatSpace && aperture == launch.PrivateAperture:
		at = location{space: privateSpace, address: uint64(uint32(address))}
	}
	data, err := w.storage(&at, lane, uint64(size), writes)
	if err != nil {
		return nil, laneError{lane, err}
	}
	return data, nil
}

// Dispatch returns where the launch lies in memory.
func (w *Wave) Dispatch() *launch.Dispatch { return w.machine.dispatch }

// Steps returns how many instructions all waves of the launch have begun.
func (w *Wave) Steps() uint64 { return w.machine.steps }

// WorkItem returns a lane's position in the grid, if it has a work-item.
func (w *Wave) WorkItem(lane int) (id launch.Dim3, ok bool) {
	if w.launched>>lane&1 == 0 {
		return id, false
	}
	return w.machine.group.GlobalID(w.firstItem() + lane), true
}

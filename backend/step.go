package backend

import (
	"wavestep/backend/gcn/object"
	gcnsim "wavestep/backend/gcn/sim"
)

// The parts of the GCN simulator by which a debugger steps a launch.
type (
	// Steppable is a program whose launches can be started and then stepped.
	Steppable = gcnsim.Program
	// Machine is the device during one launch.
	Machine = gcnsim.Machine
	// Snapshot is a state of a machine.
	Snapshot = gcnsim.Snapshot
	// Wave is the lanes that execute together.
	Wave = gcnsim.Wave
	// Write is a register that an instruction writes.
	Write = gcnsim.Write
	// Cell is one lane of a register.
	Cell = gcnsim.Cell
)

// The states of a wave that cannot go on.
const (
	AtBarrier = gcnsim.AtBarrier
	Ended     = gcnsim.Ended
)

// PrepareSteps is [Prepare] for a debugger.
func PrepareSteps(p *object.Program) *Steppable { return gcnsim.New(p) }

package launch

import "wavestep/ir"

// Observer follows what a launch does to memory, in the interpreter or in a simulator.
// Work-groups run one after another. What it is given is valid only during the call.
type Observer interface {
	// StartGroup precedes the accesses of a work-group, whose local and private memory are fresh.
	StartGroup(Group)
	// Access follows the lanes' access. An instruction may make several.
	Access(*Access)
	// Barrier says that the waves of the group have met, and go on.
	Barrier()
}

// MaxWaveSize is the most lanes that a wave has.
const MaxWaveSize = 64

// Access is what some lanes of one wave do to memory in one step.
type Access struct {
	// Step counts the instructions that all waves executed before.
	Step uint64
	// Inst tells the instruction apart: in machine code, it is its index in the program.
	Inst int
	// Wave counts within the group. Its lane n holds the group's work-item FirstItem+n.
	Wave, FirstItem int
	// Lanes has a bit for each lane that takes part. A scalar access has lane 0 alone.
	Lanes  uint64
	Scalar bool
	Kind   AccessKind
	// Space is global, local or private.
	Space ir.AddrSpace
	// Size counts the bytes of each lane.
	Size uint64
	// Addresses is by lane. In local and private memory they are offsets.
	Addresses [MaxWaveSize]uint64
	// Changed has the lanes whose store made a difference to memory.
	Changed uint64
}

// AccessKind tells loads, stores and atomics apart.
type AccessKind uint8

// The kinds of access.
const (
	Load AccessKind = iota
	Store
	Atomic
)

// Package isa describes the Evergreen instruction set: the opcodes, the shape of a
// program, the rules that a bundle must keep, and llc's syntax for all of it.
//
// A kernel is a short control-flow program. Its instructions branch, loop, store,
// or run a clause: a list of fetches, or a list of bundles of up to five ALU
// instructions that read their sources together and then write their results together.
package isa

import (
	"fmt"

	"wavestep/ir/launch"
)

// Limits of the hardware.
const (
	Channels       = 4
	NumRegisters   = 128
	MaxClauseSlots = 128 // instructions and pairs of literals in an ALU clause
	MaxFetches     = 16  // in a fetch clause
	MaxLiterals    = 4   // in a bundle
	MaxStack       = 255 // entries of the control-flow stack
	// LockedWords is how much of a constant buffer one of a clause's two locks reaches.
	LockedWords = 32 * Channels
)

const channelNames = "XYZW"

// Reg is one channel of a T register: four times its index, plus the channel.
type Reg uint16

// T returns a channel of a register.
func T(index, channel int) Reg { return Reg(index*Channels + channel) }

// Index returns the number of the register.
func (r Reg) Index() int { return int(r / Channels) }

// Channel returns 0 to 3 for X to W.
func (r Reg) Channel() int { return int(r % Channels) }

func (r Reg) String() string { return fmt.Sprintf("T%d.%c", r.Index(), channelNames[r.Channel()]) }

// Where a work-item finds its IDs, in the channels X to Z.
const (
	LocalIDRegister = 0
	GroupIDRegister = 1
)

// Where constant buffer 0 describes the launch, in dwords. The first three have x, y and z.
const (
	GroupCountWord = 0
	GridSizeWord   = 3
	GroupSizeWord  = 6
	ArgumentsWord  = 9
)

// Kind classifies an operand of an ALU instruction.
type Kind uint8

// The kinds of operand.
const (
	Register Kind = iota
	Relative      // the register whose index is Reg's plus AR.x
	Cached        // a constant: Reg counts the dwords of the first lock, and then of the second
	Literal
	Inline   // one of the few constants that need no literal
	Previous // what the last bundle computed in the Slot that Reg holds

	// Only results are of these kinds.
	Masked    // nothing but PV or PS; Reg still decides the slot
	Address   // AR.x
	Predicate // the lane's predicate bit
	ExecMask  // whether the lane stays active after the clause
)

// Word is a constant: a number, plus the address of a symbol if there is one.
type Word struct {
	Bits   uint32
	Symbol string
}

// Operand is a source or the result of an ALU instruction.
type Operand struct {
	Kind     Kind
	Neg, Abs bool
	Reg      Reg
	Word     Word
}

var inlineNames = map[uint32]string{0: "0.0", 1: "1", 0x3f000000: "0.5", floatOne: "1.0"}

// Constant returns a word as a source, inline if it can be.
func Constant(w Word) Operand {
	if w.Symbol == "" && inlineNames[w.Bits] != "" {
		return Operand{Kind: Inline, Word: w}
	}
	return Operand{Kind: Literal, Word: w}
}

// Slot is one of the five units that run a bundle: one for each channel, and Trans.
type Slot uint8

// The fifth slot, and the number of slots.
const (
	Trans    Slot = Channels
	NumSlots      = Channels + 1
)

func (s Slot) String() string { return "xyzwt"[s : s+1] }

// Guard says which lanes an ALU instruction runs for.
type Guard uint8

// The guards.
const (
	Always Guard = iota
	IfClear
	IfSet
)

var guardNames = [...]string{IfClear: "Pred_sel_zero", IfSet: "Pred_sel_one"}

// Origin says where an instruction came from: a line for one that was read, and
// the ID of a machine instruction for one that was compiled.
type Origin int32

// ALU is an instruction of an ALU clause.
type ALU struct {
	Op      Op
	Result  Operand
	Sources []Operand
	Slot    Slot
	Swizzle Swizzle
	Guard   Guard
	Origin  Origin
}

// Buffer names what a fetch reads.
type Buffer uint8

// The buffers that a kernel is given.
const (
	GlobalBuffer    Buffer = 1
	CodeBuffer      Buffer = 2 // the file's own constants
	ParameterBuffer Buffer = 3
)

// Fetch is an instruction of a fetch clause. It fills consecutive channels, and
// extends a byte or a short with zeros.
type Fetch struct {
	Bytes           int // 1, 2, 4, 8 or 16
	Result, Address Reg
	Offset          uint16
	Buffer          Buffer
	Origin          Origin
}

// Words returns how many channels the fetch fills.
func (f Fetch) Words() int { return (f.Bytes + 3) / 4 }

// ControlOp is an opcode of the control-flow program.
type ControlOp uint8

// The control-flow opcodes.
const (
	RunALU        ControlOp = iota
	PushBeforeALU           // pushes the active lanes, then runs the clause
	PopAfterALU
	RunFetches
	Store       // writes dwords
	MaskedStore // clears the bits of channel W in a dword, and sets those of X
	Push
	Jump // if no lane is active, pops and goes to the target
	Else // swaps the active lanes for the others of the last push, then acts as Jump
	Pop
	LoopStart
	LoopBreak
	LoopEnd
	End
	Pad
)

var controlNames = [...]string{
	RunALU: "ALU", PushBeforeALU: "ALU_PUSH_BEFORE", PopAfterALU: "ALU_POP_AFTER", RunFetches: "TEX",
	Store: "MEM_RAT_CACHELESS STORE_RAW", MaskedStore: "MEM_RAT MSKOR",
	Push: "PUSH", Jump: "JUMP", Else: "ELSE", Pop: "POP",
	LoopStart: "LOOP_START_DX10", LoopBreak: "LOOP_BREAK", LoopEnd: "END_LOOP", End: "CF_END", Pad: "PAD",
}

func (op ControlOp) String() string { return controlNames[op] }

// IsALU reports whether the opcode runs an ALU clause.
func (op ControlOp) IsALU() bool { return op <= PopAfterALU }

// Lock is the run of constants, of four dwords each, that a clause can read.
type Lock struct{ From, To int }

// Control is an instruction of the control-flow program, with its clause.
type Control struct {
	Op ControlOp
	// Target is the place in the program that a branch goes to, after so many Pops.
	Target, Pops int

	Bundles []Bundle
	Locks   [2]Lock
	Fetches []Fetch

	// A store takes Words channels from Data on, and the address of a dword from Index.
	Data, Index Reg
	Words       int
	EndsProgram bool

	Origin Origin
}

// Kernel is one entry point.
type Kernel struct {
	Name string
	// Registers and Stack are what the kernel asks of the hardware for each work-item and wave.
	Registers, Stack int
	// Params says where the arguments lie, from ArgumentsWord on. It is nil if the text does not say.
	Params  []launch.Param
	Program []Control
}

// StackEntries returns the room that some loops and pushes take on the control-flow stack.
func StackEntries(loops, pushes int) int {
	const pushesPerEntry = 4
	return loops + (pushes+pushesPerEntry-1)/pushesPerEntry
}

// File is what an assembly file holds.
type File struct {
	Kernels []*Kernel
	Data    []*Data
}

// Data is a constant variable.
type Data struct {
	Name  string
	Bytes []byte
}

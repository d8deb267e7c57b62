// Package isa describes the gfx900 instruction set.
//
// One table, with a row (Info) for each opcode, serves the printer (Inst.String),
// the assembly reader (Parse), the encoder (Inst.Encode), the operand verifier
// (Inst.Validate), the wait-state rules (Hazards) and the simulator. Images,
// exports, interpolation, typed buffers and the global data share are left out.
//
// An instruction lists its destinations and sources in assembly order. A lane
// mask is always an operand, even where the short encoding fixes it to VCC:
//
//	v_addc_co_u32_e32 v1, vcc, 0, v2, vcc    Dst: v1, vcc    Src: 0, v2, vcc
//	global_store_dword v0, v1, s[4:5]        Src: v0, v1, s[4:5]
//	buffer_load_dword v0, off, s[0:3], s33   Dst: v0         Src: off, s[0:3], s33
package isa

// Op is an opcode. It has one meaning, whatever each generation calls it.
type Op uint16

// String returns the oldest mnemonic. [Info.Name] has that of a set.
func (op Op) String() string { return table[op].Name }

// Info is what the table knows about an opcode.
type Info struct {
	Name   string
	Format Format
	// Code is the opcode's number within its format.
	Code uint16
	// Dst and Src are the explicit operands, in assembly order.
	Dst, Src []Slot
	// Reads and Writes are the registers used without being named.
	Reads, Writes Implicit
	Flags         Flags
	// Swapped computes the same with the first two sources exchanged, or is Invalid.
	Swapped Op
	// Cond is the set of outcomes for which a compare holds.
	Cond   Cond
	Access Access
}

// Is reports whether the opcode has any of the flags.
func (info *Info) Is(flags Flags) bool { return info.Flags&flags != 0 }

// Format is a family of opcodes that share a binary layout.
type Format uint8

// The formats.
const (
	SOP1 Format = iota + 1
	SOP2
	SOPK
	SOPC
	SOPP
	SMEM
	VOP1
	VOP2
	VOPC
	VOP3
	VOP3P
	DS
	FLAT
	Global
	Scratch
	MUBUF
)

// IsSALU reports whether the format is scalar arithmetic or program control.
func (f Format) IsSALU() bool { return f >= SOP1 && f <= SOPP }

// IsVALU reports whether the format is vector arithmetic.
func (f Format) IsVALU() bool { return f >= VOP1 && f <= VOP3P }

// IsVMEM reports whether the format goes through the vector memory unit.
func (f Format) IsVMEM() bool { return f >= FLAT }

// Implicit is a set of registers that an instruction uses without naming them.
type Implicit uint8

// The implicit registers.
const (
	WithSCC Implicit = 1 << iota
	WithVCC
	WithExec
	WithM0
)

// Flags is a set of properties of an opcode.
type Flags uint32

// The properties.
const (
	// ReadsDst: the old value of the first destination is used, or partly kept.
	ReadsDst Flags = 1 << iota
	// EarlyClobber: the destination must not overlap a source.
	EarlyClobber
	// ReturnsWithGLC: an atomic that has its destination only with Mods.GLC. In
	// MUBUF and SMEM the destination starts at the same register as the data.
	ReturnsWithGLC
	// SideEffects: it does something that its operands and Access do not show.
	SideEffects
	// Branch: it may continue elsewhere.
	Branch
	// Terminator: it never continues with the next instruction.
	Terminator
	// Call: it jumps and leaves the return address in its destination.
	Call
	// Mixed: Mods.OpSelHi says which sources are halves and not floats.
	Mixed
	// TakesSigns: its 32-bit sources take neg and abs though they are not floats.
	TakesSigns
	TakesClamp
	TakesOMod
	TakesOpSel
	// NoE64: a VOP1 or VOP2 opcode that lacks the long encoding.
	NoE64
	HasSDWA
	HasDPP

	scaled   = TakesClamp | TakesOMod
	extended = HasSDWA | HasDPP
)

// Cond is a set of outcomes of a comparison.
type Cond uint8

// The outcomes.
const (
	Less Cond = 1 << iota
	Equal
	Greater
	Unordered
)

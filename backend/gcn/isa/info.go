// Package isa describes the instruction sets of gfx9 to gfx12.
//
// There is one list of opcodes. A [Set] says which of them a CPU has, and gives each a
// row ([Info]) that serves the printer, the assembly reader, the encoder, the decoder,
// the verifier ([Inst.Validate]), the rules on hazards and counters, and the simulator.
// Of interpolation there is only that of floats, without modifiers of its operands.
//
// An instruction lists its destinations and sources in assembly order. A lane
// mask is always an operand, even where the short encoding fixes it to VCC:
//
//	v_addc_co_u32_e32 v1, vcc, 0, v2, vcc    Dst: v1, vcc    Src: 0, v2, vcc
//	global_store_dword v0, v1, s[4:5]        Src: v0, v1, s[4:5]
//	buffer_load_dword v0, off, s[0:3], s33   Dst: v0         Src: off, s[0:3], s33
//	v_cmpx_eq_u32_e32 v0, v1                 Src: v0, v1     (from gfx10 on it writes only EXEC)
package isa

import (
	"sync"

	"wavestep/backend/gcn/isa/internal/table"
)

//go:generate go run ./internal/constants

// Op is an opcode. It has one meaning, whatever each generation calls it.
type Op uint16

// String returns the name of the opcode's row. [Info.Name] has its mnemonic in a set.
func (op Op) String() string {
	if op == Invalid || op >= NumOps {
		return ""
	}
	return table.Rows()[op-1].Name
}

// Info is what a set knows about an opcode.
type Info struct {
	Op     Op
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
	// Matrix is nil unless the opcode multiplies matrices.
	Matrix *Matrix

	set      *Set
	dualCode uint8
	// selects is the length of the list of op_sel.
	selects uint8
	// negLo and negHi have a bit for each source that takes them.
	negLo, negHi uint8
	traits       trait
	// causes has a bit for each rule of the set whose first instruction it may be.
	causes   uint64
	formsSet sync.Once
	forms    [numEncodings]*form
}

// Is reports whether the opcode has any of the flags.
func (info *Info) Is(flags Flags) bool { return info.Flags&flags != 0 }

// Has reports whether the opcode has an encoding.
func (info *Info) Has(enc Encoding) bool { return info.form(enc) != nil }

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
	VOP3PX2 // a matrix product with scales
	VINTRP  // from gfx11 on, VINTERP
	LDSDIR
	DS
	EXP
	FLAT
	Global
	Scratch
	MUBUF
	MTBUF
	MIMG
	numFormats
)

var formatNames = [numFormats]string{"", "SOP1", "SOP2", "SOPK", "SOPC", "SOPP", "SMEM", "VOP1", "VOP2", "VOPC", "VOP3", "VOP3P", "VOP3PX2",
	"VINTRP", "LDSDIR", "DS", "EXP", "FLAT", "Global", "Scratch", "MUBUF", "MTBUF", "MIMG"}

func (f Format) String() string { return formatNames[f] }

// IsSALU reports whether the format is scalar arithmetic or program control.
func (f Format) IsSALU() bool { return f >= SOP1 && f <= SOPP }

// IsVALU reports whether the format is vector arithmetic.
func (f Format) IsVALU() bool { return f >= VOP1 && f <= VOP3PX2 }

// IsVMEM reports whether the format goes through the vector memory unit.
func (f Format) IsVMEM() bool { return f >= FLAT }

// IsBuffer reports whether the format reaches memory through a buffer descriptor.
func (f Format) IsBuffer() bool { return f == MUBUF || f == MTBUF }

// isShort reports whether the format is vector arithmetic in one dword.
func (f Format) isShort() bool { return f >= VOP1 && f <= VOPC }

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
	// MUBUF, MIMG and SMEM the destination starts at the same register as the data.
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
	// Transcendental: it runs on the unit for rcp, sqrt, exp, log, sin and cos.
	Transcendental
	// TakesSigns: a source takes neg and abs though it is no float.
	TakesSigns
	TakesClamp
	TakesOMod
	TakesOpSel
	// NoE64: a VOP1 or VOP2 opcode that lacks the long encoding.
	NoE64
	HasSDWA
	HasDPP
	// HasDual: it can be half of a VOPD instruction.
	HasDual

	onlyDual
	ignoresExec
	// needsTrue16: on gfx12, its halves can be chosen only by their names.
	needsTrue16
	takesByteSel
	takesBitOp
	takesIndexKey
	takesFetch  // fi and bound_ctrl without DPP
	takesPolicy // though it is no access
	takesD16
	noDstSel
	needsGDS
	// saysLDS: it shares its mnemonic with a plain load, and the modifier lds tells them apart.
	saysLDS
	// oddSuffix: it has _e32 or _e64 with one encoding, or neither with two.
	oddSuffix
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

package isa

// Slot describes one operand of an opcode. For vector arithmetic it gives the
// union over the encodings; Validate knows what each of them takes away.
type Slot struct {
	Takes Class
	// Dwords is the size of a register here. Modifiers and other operands may change it: see [Inst.SrcSlot].
	Dwords uint8
	// Type is that of each element, for the operands of matrices and of wide conversions.
	Type Type
	// Signs says that the source takes neg and abs.
	Signs bool
	// Halves says that the operand is half a VGPR, which Mods.OpSel chooses in every encoding.
	Halves bool
	role   role
}

// Class is a set of sorts of operand.
type Class uint8

// The sorts of operand.
const (
	SGPRs    Class = 1 << iota // any scalar register, special ones included
	VGPRs                      // any vector register
	AGPRs                      // any accumulator register
	Inlines                    // a constant that the source field itself holds
	Literals                   // a constant or symbol in a dword after the instruction
	Field                      // a number in a field of its own, or a label
	Absent                     // "off"
)

// Type says how an operand's bits are read.
type Type uint8

// The types. A B type is unsigned or has no sign.
const (
	B32 Type = iota
	I32
	F32
	B16
	I16
	F16
	B64
	I64
	F64
	V2I16
	V2F16
	BF16
	V2BF16
	V2F32 // two dwords; a constant is the low one
	V2B32
	LaneMask
	Dwords // three or more

	SImm16
	UImm16
	Count // of s_nop, s_trap and the like
	Decimal
	ByteOffset  // of scalar memory
	Target      // a label, or dwords from the next instruction
	WaitCounts  // see Wait
	HWRegField  // see HWReg
	Message     // of s_sendmsg
	IndexMode   // of s_set_gpr_idx_on: bits for src0, src1, src2 and dst
	Dependences // see [Dependence]
	Delay       // of s_delay_alu
	Version
	ExportTarget
	Attribute // four times its number, plus the channel
	Parameter // of a primitive
)

// IsFloat reports whether the type is one floating-point number.
func (t Type) IsFloat() bool { return t == F16 || t == BF16 || t == F32 || t == F64 }

// IsSigned reports whether the type is a signed integer.
func (t Type) IsSigned() bool { return t == I16 || t == I32 || t == I64 }

// Bits returns the width of a source of this type: 16, 32 or 64.
func (t Type) Bits() int {
	switch t {
	case B16, I16, F16, BF16:
		return 16
	case B64, I64, F64, LaneMask:
		return 64
	default:
		return 32
	}
}

package isa

// Slot describes one operand of an opcode. For vector arithmetic it gives the
// union over the encodings; Validate knows what each of them takes away.
type Slot struct {
	Takes Class
	// Dwords is the size of a register here. An address in VGPRs may differ: it
	// is 1 beside a scalar base, and 2 in MUBUF with both idxen and offen.
	Dwords uint8
	Type   Type
}

// Class is a set of sorts of operand.
type Class uint8

// The sorts of operand.
const (
	SGPRs    Class = 1 << iota // any scalar register, special ones included
	VGPRs                      // any vector register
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
	LaneMask
	Dwords // three or more

	SImm16
	UImm16
	Count      // of s_nop, s_trap and the like
	ByteOffset // of scalar memory
	Target     // a label, or dwords from the next instruction
	WaitCounts // see Wait
	HWRegField // see HWReg
	Message    // of s_sendmsg
	IndexMode  // of s_set_gpr_idx_on: bits for src0, src1, src2 and dst
)

// IsFloat reports whether the type is one floating-point number.
func (t Type) IsFloat() bool { return t == F16 || t == F32 || t == F64 }

// IsSigned reports whether the type is a signed integer.
func (t Type) IsSigned() bool { return t == I16 || t == I32 || t == I64 }

// Bits returns the width of a source of this type: 16, 32 or 64.
func (t Type) Bits() int {
	switch t {
	case B16, I16, F16:
		return 16
	case B64, I64, F64, LaneMask:
		return 64
	default:
		return 32
	}
}

type slots = []Slot

const (
	scalar = SGPRs | Inlines | Literals
	anySrc = scalar | VGPRs
)

// The slots of the table. The prefix says what may stand there: s a scalar
// register, v a vector register, x any scalar value, a anything, k a literal.
var (
	sB32   = Slot{SGPRs, 1, B32}
	sI32   = Slot{SGPRs, 1, I32}
	sB64   = Slot{SGPRs, 2, B64}
	sB128  = Slot{SGPRs, 4, Dwords}
	sB256  = Slot{SGPRs, 8, Dwords}
	sB512  = Slot{SGPRs, 16, Dwords}
	vB16   = Slot{VGPRs, 1, B16}
	vF16   = Slot{VGPRs, 1, F16}
	vI16   = Slot{VGPRs, 1, I16}
	vV2F16 = Slot{VGPRs, 1, V2F16}
	vV2I16 = Slot{VGPRs, 1, V2I16}
	vB32   = Slot{VGPRs, 1, B32}
	vF32   = Slot{VGPRs, 1, F32}
	vI32   = Slot{VGPRs, 1, I32}
	vB64   = Slot{VGPRs, 2, B64}
	vF64   = Slot{VGPRs, 2, F64}
	vI64   = Slot{VGPRs, 2, I64}
	vB96   = Slot{VGPRs, 3, Dwords}
	vB128  = Slot{VGPRs, 4, Dwords}
	xB32   = Slot{scalar, 1, B32}
	xI32   = Slot{scalar, 1, I32}
	xB64   = Slot{scalar, 2, B64}
	xI64   = Slot{scalar, 2, I64}
	aB16   = Slot{anySrc, 1, B16}
	aF16   = Slot{anySrc, 1, F16}
	aI16   = Slot{anySrc, 1, I16}
	aV2F16 = Slot{anySrc, 1, V2F16}
	aV2I16 = Slot{anySrc, 1, V2I16}
	aB32   = Slot{anySrc, 1, B32}
	aF32   = Slot{anySrc, 1, F32}
	aI32   = Slot{anySrc, 1, I32}
	aB64   = Slot{anySrc, 2, B64}
	aF64   = Slot{anySrc, 2, F64}
	aI64   = Slot{anySrc, 2, I64}
	kF16   = Slot{Literals, 1, F16}
	kB32   = Slot{Literals, 1, B32}
	kF32   = Slot{Literals, 1, F32}

	mask       = Slot{SGPRs, 2, LaneMask}
	lane       = Slot{SGPRs | Inlines, 1, B32}
	vaddr      = Slot{VGPRs, 2, B64}
	vaddr32    = Slot{VGPRs | Absent, 1, B32}
	bufferAddr = Slot{VGPRs | Absent, 1, B32}
	saddr32    = Slot{SGPRs | Absent, 1, B32}
	saddr64    = Slot{SGPRs | Absent, 2, B64}
	smemOffset = Slot{SGPRs | Field, 1, ByteOffset}
	simm16     = Slot{Field, 0, SImm16}
	uimm16     = Slot{Field, 0, UImm16}
	count      = Slot{Field, 0, Count}
	label      = Slot{Field, 0, Target}
	counters   = Slot{Field, 0, WaitCounts}
	hwreg      = Slot{Field, 0, HWRegField}
	message    = Slot{Field, 0, Message}
	indexMode  = Slot{Field, 0, IndexMode}
)

package isa

// Access is what an instruction does to memory.
type Access struct {
	Kind AccessKind
	// Bytes is the size of one element, for one lane.
	Bytes uint8
	// Signed loads extend the sign.
	Signed bool
	Half   Half
	Update Update
	// Stride is not zero for a DS access of two elements; their offsets count
	// in units of Stride*Bytes.
	Stride uint8
}

// AccessKind tells loads, stores and atomics apart.
type AccessKind uint8

// The kinds of access.
const (
	NoAccess AccessKind = iota
	Load
	Store
	Atomic
)

// Half is the part of a register that a d16 access uses.
type Half uint8

// The parts.
const (
	Whole Half = iota
	LowHalf
	HighHalf
)

// Update is the operation of an atomic.
type Update uint8

// The atomic operations.
const (
	AtomicSwap     Update = iota + 1
	AtomicCmpSwap         // one data operand: the new value, then the expected one
	AtomicCmpStore        // two data operands: the expected value, then the new one
	AtomicFCmpStore
	AtomicAdd
	AtomicSub
	AtomicRSub
	AtomicSMin
	AtomicUMin
	AtomicSMax
	AtomicUMax
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicMaskOr
	AtomicInc
	AtomicDec
	AtomicFAdd
	AtomicFMin
	AtomicFMax
)

// MemoryOperands names the parts of a memory instruction. Those it lacks have kind None or Off.
type MemoryOperands struct {
	// Address is in VGPRs. Base is in SGPRs: an address or a buffer descriptor.
	Address, Base *Operand
	// Offset is the scalar offset of SMEM and MUBUF.
	Offset *Operand
	// Data is what is stored or combined; only DS has two.
	Data [2]*Operand
}

var noOperand Operand

// Memory sorts the sources of a memory instruction by their role.
func (in *Inst) Memory() MemoryOperands {
	info, rest := in.Info(), in.Srcs()
	take := func(present bool) *Operand {
		if !present || len(rest) == 0 {
			return &noOperand
		}
		o := &rest[0]
		rest = rest[1:]
		return o
	}
	hasData := info.Access.Kind == Store || info.Access.Kind == Atomic
	m := MemoryOperands{Base: &noOperand, Offset: &noOperand, Data: [2]*Operand{&noOperand, &noOperand}}
	switch info.Format {
	case SMEM, MUBUF:
		m.Data[0], m.Address, m.Base, m.Offset = take(hasData), take(info.Format == MUBUF), take(true), take(true)
	case DS:
		m.Address, m.Data[0], m.Data[1] = take(in.Op != DsWriteAddtidB32), take(true), take(true)
	default:
		m.Address, m.Data[0], m.Base = take(true), take(hasData), take(true)
	}
	return m
}

// OffsetRange returns the bounds of Mods.Offset for the opcode.
func (s *Set) OffsetRange(op Op) (lowest, highest int32) {
	info := s.Info(op)
	if len(info.Dst)+len(info.Src) == 0 {
		return 0, 0
	}
	switch info.Format {
	case SMEM:
		if len(info.Src) >= 2 && info.Src[len(info.Src)-2].Dwords == 4 {
			return 0, 1<<20 - 1 // into a buffer
		}
		return -1 << 20, 1<<20 - 1
	case DS:
		if info.Access.Stride != 0 {
			return 0, 255
		}
		return 0, 1<<16 - 1
	case FLAT, MUBUF:
		return 0, 4095
	case Global, Scratch:
		return -4096, 4095
	default:
		return 0, 0
	}
}

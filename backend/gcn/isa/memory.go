package isa

import (
	"slices"

	"wavestep/backend/gcn/isa/internal/table"
)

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
	// LDS: the data goes to or comes from LDS at M0, and not through a VGPR.
	// Formatted: the descriptor or Mods.Format converts it, and Bytes counts the bytes in registers.
	// Transposed: the lanes exchange elements on the way.
	LDS, Formatted, Transposed bool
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
	AtomicCmpStore        // two data operands, which Inst.Memory gives as the expected value, then the new one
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
	AtomicFCmpSwap
	AtomicSubClamp // stops at zero
	AtomicCondSub  // subtracts unless that would wrap
	AtomicPkAddF16
	AtomicPkAddBF16
	AtomicWrap
	AtomicCondSwap
	AtomicOrderedAdd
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
	m := MemoryOperands{&noOperand, &noOperand, &noOperand, [2]*Operand{&noOperand, &noOperand}}
	info := in.Info()
	for i := range info.Src {
		switch o := &in.Src[i]; info.Src[i].role {
		case fAddress:
			m.Address = o
		case fBase:
			m.Base = o
		case fScalarOffset:
			m.Offset = o
		case fData0:
			m.Data[0] = o
		case fData1:
			m.Data[1] = o
		default:
		}
	}
	if info.Format == DS && in.Set.edition >= table.GFX1100 && (info.Access.Update == AtomicCmpStore || info.Access.Update == AtomicFCmpStore) {
		m.Data[0], m.Data[1] = m.Data[1], m.Data[0] // ds_cmpstore names them the other way round
	}
	return m
}

// ReturnsInPlace reports whether an atomic's result replaces its data, so that
// the assembly does not name it.
func (info *Info) ReturnsInPlace() bool {
	return info.Is(ReturnsWithGLC) && (info.Format == MUBUF || info.Format == SMEM || info.Format == MIMG)
}

// OffsetRange returns the bounds of Mods.Offset for the opcode.
func (s *Set) OffsetRange(op Op) (lowest, highest int32) {
	info := s.Info(op)
	f := info.form(E32)
	if f == nil {
		return 0, 0
	}
	for _, m := range f.mods {
		if m.role != fOffset && m.role != fOffset0 {
			continue
		}
		if m.field.coding != signed {
			return 0, int32(m.mask)
		}
		highest = int32(m.mask >> 1)
		if info.Format == SMEM && slices.ContainsFunc(info.Src, func(slot Slot) bool { return slot.role == fBase && slot.Dwords == 4 }) {
			return 0, highest // into a buffer
		}
		return -highest - 1, highest
	}
	return 0, 0
}

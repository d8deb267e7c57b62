package mir

import (
	"wavestep/analysis"
	"wavestep/ir/trace"
)

// Bank is a file of registers.
type Bank = analysis.Bank

// The banks.
const (
	Scalar      = analysis.Scalar
	Vector      = analysis.Vector
	Accumulator = analysis.Accumulator

	NumBanks = analysis.NumBanks
)

// Class says what registers a value needs: Size consecutive ones of 32 bits.
type Class struct {
	Bank Bank
	Size uint8
}

// Temp is a virtual register. Temps are dense from 1, so they index slices.
type Temp int32

// Ref returns the temp as the subject of an event.
func (t Temp) Ref() trace.Ref { return trace.Ref{Space: trace.MachineTemp, ID: trace.ID(t)} }

// Reg is a physical register, numbered by the target.
type Reg uint16

// OperandKind classifies an operand.
type OperandKind uint8

// The kinds of operand.
const (
	Undef    OperandKind = iota // any value of the Class will do
	Virtual                     // Temp
	Physical                    // Reg, outside the allocator's care
	Const                       // Value holds the bits
	Address                     // Target plus Value bytes
)

// OperandFlags qualify an operand.
type OperandFlags uint8

// The flags of an operand.
const (
	Fixed        OperandFlags = 1 << iota // a temp that must be in Reg at this instruction
	Assigned                              // a temp that the allocator has put in Reg
	EarlyClobber                          // a result written before all arguments are read
	Neg                                   // the source modifiers
	Abs
	Sext
)

// Referent is what an [Address] operand points at: a *[Block], a *[FrameObject] or a *[Symbol].
type Referent interface{ String() string }

// Symbol is a name that the assembler or linker resolves.
type Symbol struct {
	Name       string
	Relocation string // as the assembler spells it after "@"; may be empty
}

func (s *Symbol) String() string {
	if s.Relocation == "" {
		return s.Name
	}
	return s.Name + "@" + s.Relocation
}

// Operand is a result or an argument of an instruction.
type Operand struct {
	Kind   OperandKind
	Flags  OperandFlags
	Class  Class
	Reg    Reg
	Temp   Temp
	Value  int64
	Target Referent
}

// Imm returns a constant of size registers.
func Imm(value int64, size uint8) Operand {
	return Operand{Kind: Const, Class: Class{Scalar, size}, Value: value}
}

// Phys returns a physical register as an operand.
func Phys(reg Reg, class Class) Operand { return Operand{Kind: Physical, Class: class, Reg: reg} }

// AddressOf returns an offset into a block, frame object or symbol.
func AddressOf(target Referent, offset int64) Operand {
	return Operand{Kind: Address, Class: Class{Scalar, 1}, Target: target, Value: offset}
}

// In returns the operand, fixed to a register.
func (o Operand) In(reg Reg) Operand {
	o.Reg = reg
	o.Flags |= Fixed
	return o
}

// IsTemp reports whether the operand is a virtual register, assigned or not.
func (o Operand) IsTemp() bool { return o.Kind == Virtual }

// HasReg reports whether Reg says where the operand is.
func (o Operand) HasReg() bool { return o.Kind == Physical || o.Flags&(Fixed|Assigned) != 0 }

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
	Const                       // Value gives the bits
	Address                     // a target plus Value bytes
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
	Kind  OperandKind
	Flags OperandFlags
	Class Class
	Reg   Reg
	// bits has the temp, the constant or, for an address, the number that its target has in the unit
	// and below that 32 bits of offset. So an operand takes 16 bytes, and none is a pointer.
	bits int64
}

// Imm returns a constant of size registers.
func Imm(value int64, size uint8) Operand {
	return Operand{Kind: Const, Class: Class{Scalar, size}, bits: value}
}

// Phys returns a physical register as an operand.
func Phys(reg Reg, class Class) Operand { return Operand{Kind: Physical, Class: class, Reg: reg} }

// AddressOf returns an offset into a block, frame object or symbol. It wraps at 32 bits.
func (u *Unit) AddressOf(target Referent, offset int64) Operand {
	number, known := u.targetNumbers[target]
	if !known {
		number = len(u.targets)
		u.targets, u.targetNumbers[target] = append(u.targets, target), number
	}
	return Operand{Kind: Address, Class: Class{Scalar, 1}, bits: int64(number) << 32}.WithValue(offset)
}

// Target returns what an address points at, and nil for any other operand.
func (u *Unit) Target(o Operand) Referent {
	if o.Kind != Address {
		return nil
	}
	return u.targets[o.bits>>32]
}

// Temp returns the virtual register, or 0.
func (o Operand) Temp() Temp {
	if o.Kind != Virtual {
		return 0
	}
	return Temp(o.bits)
}

// WithTemp returns the operand as a virtual register, with its class and its flags.
func (o Operand) WithTemp(t Temp) Operand {
	o.Kind, o.bits = Virtual, int64(t)
	return o
}

// Value returns the bits of a constant or the offset of an address, and otherwise 0.
func (o Operand) Value() int64 {
	switch o.Kind {
	case Const:
		return o.bits
	case Address:
		return int64(int32(o.bits))
	}
	return 0
}

// WithValue returns a constant with other bits, or an address with another offset.
func (o Operand) WithValue(value int64) Operand {
	if o.Kind == Address {
		value = o.bits>>32<<32 | int64(uint32(value))
	}
	o.bits = value
	return o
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

package ir

import (
	"math/bits"
	"strings"
)

// Flags are the keywords that qualify an instruction.
type Flags uint32

// The flags, in the order in which they print.
const (
	Tail Flags = 1 << iota
	MustTail
	NoTail
	InAlloca
	SwiftError
	Weak
	Volatile
	InBounds
	NUSW
	NUW
	NSW
	Exact
	Disjoint
	NonNeg
	SameSign
	Reassoc
	NoNaNs
	NoInfs
	NoSignedZeros
	AllowReciprocal
	AllowContract
	ApproxFunc
	Cleanup
	UnwindsToBlock // a catchswitch whose last operand is its unwind target; it has no keyword

	// FastMath is all the fast-math flags: "fast".
	FastMath = Reassoc | NoNaNs | NoInfs | NoSignedZeros | AllowReciprocal | AllowContract | ApproxFunc
)

var flagNames = [...]string{
	"tail", "musttail", "notail", "inalloca", "swifterror", "weak", "volatile", "inbounds",
	"nusw", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "reassoc",
	"nnan", "ninf", "nsz", "arcp", "contract", "afn", "cleanup",
}

// Has reports whether all of want are set.
func (f Flags) Has(want Flags) bool { return f&want == want }

func (f Flags) String() string {
	words := make([]string, 0, len(flagNames))
	fast := f.Has(FastMath)
	if fast {
		f &^= FastMath
	}
	for f &^= UnwindsToBlock; f != 0; f &= f - 1 {
		words = append(words, flagNames[bits.TrailingZeros32(uint32(f))])
	}
	if fast {
		words = append(words, "fast")
	}
	return strings.Join(words, " ")
}

// Predicate is the condition of a comparison. Those of fcmp come first; their bits,
// from the lowest, accept equal, greater, less and unordered operands.
type Predicate uint8

// The values of Predicate.
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
	IntEQ
	IntNE
	IntUGT
	IntUGE
	IntULT
	IntULE
	IntSGT
	IntSGE
	IntSLT
	IntSLE
)

var predicateNames = [...]string{
	FloatFalse: "false", FloatOEQ: "oeq", FloatOGT: "ogt", FloatOGE: "oge", FloatOLT: "olt",
	FloatOLE: "ole", FloatONE: "one", FloatORD: "ord", FloatUNO: "uno", FloatUEQ: "ueq",
	FloatUGT: "ugt", FloatUGE: "uge", FloatULT: "ult", FloatULE: "ule", FloatUNE: "une",
	FloatTrue: "true", IntEQ: "eq", IntNE: "ne", IntUGT: "ugt", IntUGE: "uge",
	IntULT: "ult", IntULE: "ule", IntSGT: "sgt", IntSGE: "sge", IntSLT: "slt",
	IntSLE: "sle",
}

func (p Predicate) String() string { return predicateNames[p] }

// Relation returns which of FloatOEQ, FloatOGT, FloatOLT and FloatUNO holds. An fcmp
// is true if its predicate has that bit.
func Relation(x, y float64) Predicate {
	switch {
	case x == y:
		return FloatOEQ
	case x > y:
		return FloatOGT
	case x < y:
		return FloatOLT
	}
	return FloatUNO
}

// IsSigned reports whether the predicate orders integers as signed.
func (p Predicate) IsSigned() bool { return p >= IntSGT }

// Inverse returns the predicate that holds exactly when p does not.
func (p Predicate) Inverse() Predicate {
	switch {
	case p <= FloatTrue:
		return FloatTrue - p
	case p <= IntNE:
		return IntEQ + IntNE - p
	case p <= IntULE:
		return IntUGT + IntULE - p
	}
	return IntSGT + IntSLE - p
}

// Swapped returns the predicate that gives p's result for exchanged operands.
func (p Predicate) Swapped() Predicate {
	switch {
	case p <= FloatTrue:
		return p&^(FloatOGT|FloatOLT) | p&FloatOGT<<1 | p&FloatOLT>>1
	case p <= IntNE:
		return p
	}
	return IntUGT + ((p - IntUGT) ^ 2)
}

// Ordering is the memory ordering of an atomic operation.
type Ordering uint8

// The values of Ordering.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

var orderingNames = [...]string{
	NotAtomic: "", Unordered: "unordered", Monotonic: "monotonic", Acquire: "acquire", Release: "release",
	AcqRel: "acq_rel", SeqCst: "seq_cst",
}

func (o Ordering) String() string { return orderingNames[o] }

// RMWOp is the operation of an atomicrmw.
type RMWOp uint8

// The values of RMWOp.
const (
	RMWXchg RMWOp = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWFMaximum
	RMWFMinimum
	RMWUIncWrap
	RMWUDecWrap
	RMWUSubCond
	RMWUSubSat
)

var rmwNames = [...]string{
	RMWXchg: "xchg", RMWAdd: "add", RMWSub: "sub", RMWAnd: "and", RMWNand: "nand",
	RMWOr: "or", RMWXor: "xor", RMWMax: "max", RMWMin: "min", RMWUMax: "umax",
	RMWUMin: "umin", RMWFAdd: "fadd", RMWFSub: "fsub", RMWFMax: "fmax", RMWFMin: "fmin",
	RMWFMaximum: "fmaximum", RMWFMinimum: "fminimum", RMWUIncWrap: "uinc_wrap", RMWUDecWrap: "udec_wrap", RMWUSubCond: "usub_cond",
	RMWUSubSat: "usub_sat",
}

func (r RMWOp) String() string { return rmwNames[r] }

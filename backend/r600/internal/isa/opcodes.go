package isa

import (
	"math"
	"math/bits"

	"wavestep/ir/fp"
)

// Op is an ALU opcode.
type Op uint16

// The ALU opcodes; the table below says what each computes.
const (
	Mov Op = iota
	MovaInt

	AddInt
	SubInt
	AddcUint
	SubbUint
	AndInt
	OrInt
	XorInt
	NotInt
	Lshl
	Lshr
	Ashr
	MinInt
	MaxInt
	MinUint
	MaxUint
	MulloInt
	MulhiInt
	MulhiUint
	MulUint24
	MuladdUint24
	RecipUint
	BfeUint
	BfeInt
	BfiInt
	BfmInt
	BitAlignInt
	BfrevInt
	BcntInt
	FfbhUint
	FfblInt

	SeteInt
	SetneInt
	SetgtInt
	SetgeInt
	SetgtUint
	SetgeUint
	CndeInt
	CndgtInt
	CndgeInt
	PredSeteInt
	PredSetneInt
	PredSetgtInt
	PredSetgeInt

	Add
	Mul
	MulIEEE
	MuladdIEEE
	Fma
	Min
	Max
	MinDX10
	MaxDX10
	Fract
	Trunc
	Ceil
	Floor
	Rndne
	RecipIEEE
	RecipsqrtIEEE
	SqrtIEEE
	ExpIEEE
	LogIEEE
	Sin
	Cos

	Sete
	Setne
	Setgt
	Setge
	SeteDX10
	SetneDX10
	SetgtDX10
	SetgeDX10
	Cnde
	Cndgt
	Cndge
	PredSete
	PredSetne
	PredSetgt
	PredSetge

	FltToInt
	FltToUint
	IntToFlt
	UintToFlt

	numOps
)

// Traits are the yes-or-no facts about an opcode.
type Traits uint8

// The traits. An opcode with neither of the first two runs in any slot.
const (
	VectorOnly    Traits = 1 << iota // not in the transcendental slot
	TransOnly                        // only there
	Float                            // reads floats, so its sources may be negated
	Commutative                      // in its first two sources
	SetsPredicate                    // decides for each lane, and writes no register
)

// Info is one row of the opcode table.
type Info struct {
	Name    string
	Sources int
	Traits  Traits
	// Eval computes one lane's result. For a predicate it is not zero where that holds.
	Eval func(a, b, c uint32) uint32
}

// Info returns the opcode's row.
func (op Op) Info() *Info { return &table[op] }

// Is reports whether the opcode has any of some traits.
func (op Op) Is(traits Traits) bool { return table[op].Traits&traits != 0 }

func (op Op) String() string { return table[op].Name }

// True is what an integer comparison gives where it holds.
const True = math.MaxUint32

const (
	single   = fp.Single
	floatOne = 0x3f800000
	signBit  = 1 << 31
)

var table = [numOps]Info{
	Mov:     {"MOV", 1, Float, first},
	MovaInt: {"MOVA_INT", 1, VectorOnly, first},

	AddInt:       {"ADD_INT", 2, Commutative, func(a, b, _ uint32) uint32 { return a + b }},
	SubInt:       {"SUB_INT", 2, 0, func(a, b, _ uint32) uint32 { return a - b }},
	AddcUint:     {"ADDC_UINT", 2, Commutative, func(a, b, _ uint32) uint32 { return pick(a+b < a, 1, 0) }},
	SubbUint:     {"SUBB_UINT", 2, 0, func(a, b, _ uint32) uint32 { return pick(a < b, 1, 0) }},
	AndInt:       {"AND_INT", 2, Commutative, func(a, b, _ uint32) uint32 { return a & b }},
	OrInt:        {"OR_INT", 2, Commutative, func(a, b, _ uint32) uint32 { return a | b }},
	XorInt:       {"XOR_INT", 2, Commutative, func(a, b, _ uint32) uint32 { return a ^ b }},
	NotInt:       {"NOT_INT", 1, 0, func(a, _, _ uint32) uint32 { return ^a }},
	Lshl:         {"LSHL", 2, 0, func(a, b, _ uint32) uint32 { return a << (b % 32) }},
	Lshr:         {"LSHR", 2, 0, func(a, b, _ uint32) uint32 { return a >> (b % 32) }},
	Ashr:         {"ASHR", 2, 0, func(a, b, _ uint32) uint32 { return uint32(int32(a) >> (b % 32)) }},
	MinInt:       {"MIN_INT", 2, Commutative, func(a, b, _ uint32) uint32 { return uint32(min(int32(a), int32(b))) }},
	MaxInt:       {"MAX_INT", 2, Commutative, func(a, b, _ uint32) uint32 { return uint32(max(int32(a), int32(b))) }},
	MinUint:      {"MIN_UINT", 2, Commutative, func(a, b, _ uint32) uint32 { return min(a, b) }},
	MaxUint:      {"MAX_UINT", 2, Commutative, func(a, b, _ uint32) uint32 { return max(a, b) }},
	MulloInt:     {"MULLO_INT", 2, TransOnly | Commutative, func(a, b, _ uint32) uint32 { return a * b }},
	MulhiInt:     {"MULHI_INT", 2, TransOnly | Commutative, func(a, b, _ uint32) uint32 { return uint32(int64(int32(a)) * int64(int32(b)) >> 32) }},
	MulhiUint:    {"MULHI", 2, TransOnly | Commutative, func(a, b, _ uint32) uint32 { return uint32(uint64(a) * uint64(b) >> 32) }},
	MulUint24:    {"MUL_UINT24", 2, VectorOnly | Commutative, func(a, b, _ uint32) uint32 { return (a & 0xffffff) * (b & 0xffffff) }},
	MuladdUint24: {"MULADD_UINT24", 3, VectorOnly | Commutative, func(a, b, c uint32) uint32 { return (a&0xffffff)*(b&0xffffff) + c }},
	RecipUint:    {"RECIP_UINT", 1, TransOnly, func(a, _, _ uint32) uint32 { return uint32(min(1<<32/uint64(max(a, 1)), math.MaxUint32)) }},
	BfeUint:      {"BFE_UINT", 3, VectorOnly, extractBits[uint32]},
	BfeInt:       {"BFE_INT", 3, VectorOnly, extractBits[int32]},
	BfiInt:       {"BFI_INT", 3, VectorOnly, func(a, b, c uint32) uint32 { return a&b | ^a&c }},
	BfmInt:       {"BFM_INT", 2, VectorOnly, func(a, b, _ uint32) uint32 { return (1<<(a%32) - 1) << (b % 32) }},
	BitAlignInt:  {"BIT_ALIGN_INT", 3, VectorOnly, func(a, b, c uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) >> (c % 32)) }},
	BfrevInt:     {"BFREV_INT", 1, VectorOnly, func(a, _, _ uint32) uint32 { return bits.Reverse32(a) }},
	BcntInt:      {"BCNT_INT", 1, VectorOnly, func(a, _, _ uint32) uint32 { return uint32(bits.OnesCount32(a)) }},
	FfbhUint:     {"FFBH_UINT", 1, VectorOnly, func(a, _, _ uint32) uint32 { return pick(a == 0, True, uint32(bits.LeadingZeros32(a))) }},
	FfblInt:      {"FFBL_INT", 1, VectorOnly, func(a, _, _ uint32) uint32 { return pick(a == 0, True, uint32(bits.TrailingZeros32(a))) }},

	SeteInt:      {"SETE_INT", 2, Commutative, set(equal[int32], True)},
	SetneInt:     {"SETNE_INT", 2, Commutative, set(unequal[int32], True)},
	SetgtInt:     {"SETGT_INT", 2, 0, set(above[int32], True)},
	SetgeInt:     {"SETGE_INT", 2, 0, set(atLeast[int32], True)},
	SetgtUint:    {"SETGT_UINT", 2, 0, set(above[uint32], True)},
	SetgeUint:    {"SETGE_UINT", 2, 0, set(atLeast[uint32], True)},
	CndeInt:      {"CNDE_INT", 3, 0, choose(equal[int32])},
	CndgtInt:     {"CNDGT_INT", 3, 0, choose(above[int32])},
	CndgeInt:     {"CNDGE_INT", 3, 0, choose(atLeast[int32])},
	PredSeteInt:  {"PRED_SETE_INT", 2, SetsPredicate, set(equal[int32], True)},
	PredSetneInt: {"PRED_SETNE_INT", 2, SetsPredicate, set(unequal[int32], True)},
	PredSetgtInt: {"PRED_SETGT_INT", 2, SetsPredicate, set(above[int32], True)},
	PredSetgeInt: {"PRED_SETGE_INT", 2, SetsPredicate, set(atLeast[int32], True)},

	Add:           {"ADD", 2, Float | Commutative, binary(single.Add)},
	Mul:           {"MUL", 2, Float | Commutative, binary(single.MulLegacy)},
	MulIEEE:       {"MUL_IEEE", 2, Float | Commutative, binary(single.Mul)},
	MuladdIEEE:    {"MULADD_IEEE", 3, Float | Commutative, ternary(func(a, b, c uint64) uint64 { return single.Add(single.Mul(a, b), c) })},
	Fma:           {"FMA", 3, VectorOnly | Float | Commutative, ternary(single.FMA)},
	Min:           {"MIN", 2, Float, func(a, b, _ uint32) uint32 { return pick(above[float32](b, a), a, b) }},
	Max:           {"MAX", 2, Float, func(a, b, _ uint32) uint32 { return pick(atLeast[float32](a, b), a, b) }},
	MinDX10:       {"MIN_DX10", 2, Float, binary(single.MinNum)},
	MaxDX10:       {"MAX_DX10", 2, Float, binary(single.MaxNum)},
	Fract:         {"FRACT", 1, Float, unary(single.Fract)},
	Trunc:         {"TRUNC", 1, Float, unary(single.Trunc)},
	Ceil:          {"CEIL", 1, Float, unary(single.Ceil)},
	Floor:         {"FLOOR", 1, Float, unary(single.Floor)},
	Rndne:         {"RNDNE", 1, Float, unary(single.RoundEven)},
	RecipIEEE:     {"RECIP_IEEE", 1, TransOnly | Float, nearest(func(x float64) float64 { return 1 / x })},
	RecipsqrtIEEE: {"RECIPSQRT_IEEE", 1, TransOnly | Float, nearest(func(x float64) float64 { return 1 / math.Sqrt(x) })},
	SqrtIEEE:      {"SQRT_IEEE", 1, TransOnly | Float, unary(single.Sqrt)},
	ExpIEEE:       {"EXP_IEEE", 1, TransOnly | Float, unary(single.Exp2)},
	LogIEEE:       {"LOG_IEEE", 1, TransOnly | Float, unary(single.Log2)},
	Sin:           {"SIN", 1, TransOnly | Float, unary(single.SinTurns)},
	Cos:           {"COS", 1, TransOnly | Float, unary(single.CosTurns)},

	Sete:      {"SETE", 2, Float | Commutative, set(equal[float32], floatOne)},
	Setne:     {"SETNE", 2, Float | Commutative, set(unequal[float32], floatOne)},
	Setgt:     {"SETGT", 2, Float, set(above[float32], floatOne)},
	Setge:     {"SETGE", 2, Float, set(atLeast[float32], floatOne)},
	SeteDX10:  {"SETE_DX10", 2, Float | Commutative, set(equal[float32], True)},
	SetneDX10: {"SETNE_DX10", 2, Float | Commutative, set(unequal[float32], True)},
	SetgtDX10: {"SETGT_DX10", 2, Float, set(above[float32], True)},
	SetgeDX10: {"SETGE_DX10", 2, Float, set(atLeast[float32], True)},
	Cnde:      {"CNDE", 3, Float, choose(equal[float32])},
	Cndgt:     {"CNDGT", 3, Float, choose(above[float32])},
	Cndge:     {"CNDGE", 3, Float, choose(atLeast[float32])},
	PredSete:  {"PRED_SETE", 2, Float | SetsPredicate, set(equal[float32], True)},
	PredSetne: {"PRED_SETNE", 2, Float | SetsPredicate, set(unequal[float32], True)},
	PredSetgt: {"PRED_SETGT", 2, Float | SetsPredicate, set(above[float32], True)},
	PredSetge: {"PRED_SETGE", 2, Float | SetsPredicate, set(atLeast[float32], True)},

	FltToInt:  {"FLT_TO_INT", 1, Float, unary(func(a uint64) uint64 { return uint64(single.ToInt(a, 32)) })},
	FltToUint: {"FLT_TO_UINT", 1, TransOnly | Float, unary(func(a uint64) uint64 { return single.ToUint(a, 32) })},
	IntToFlt:  {"INT_TO_FLT", 1, TransOnly, unary(func(a uint64) uint64 { return single.FromInt(int64(int32(a))) })},
	UintToFlt: {"UINT_TO_FLT", 1, TransOnly, unary(single.FromUint)},
}

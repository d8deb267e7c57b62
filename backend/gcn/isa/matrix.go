package isa

import (
	"strings"

	"wavestep/backend/gcn/isa/internal/table"
)

// Matrix describes a product D = A×B + C of an M×K and a K×N matrix.
type Matrix struct {
	M, N, K int
	// Blocks counts the independent products that one instruction computes.
	Blocks int
	// A and B are the elements of the factors, and D those of the sum.
	A, B, D Element
	// Sparse: half of A is zero and left out. The third source says which half, and the destination is also C.
	Sparse bool
}

// Element is the type of the numbers in a matrix.
type Element uint8

// The elements.
const (
	ElemF64 Element = iota + 1
	ElemF32
	ElemXF32 // a float of which only ten bits of the fraction count
	ElemF16
	ElemBF16
	ElemFP8
	ElemBF8
	ElemF8F6F4 // Mods.CBSZ or Mods.BLGP says which: fp8, bf8, fp6, bf6 or fp4
	ElemI32
	ElemI8
	ElemIU8 // Mods.NegLo says whether it is signed
	ElemIU4
)

var elementNames = map[string]Element{
	"f64": ElemF64, "f32": ElemF32, "xf32": ElemXF32, "f16": ElemF16, "bf16": ElemBF16, "fp8": ElemFP8, "bf8": ElemBF8,
	"f8f6f4": ElemF8F6F4, "i32": ElemI32, "i8": ElemI8, "iu8": ElemIU8, "iu4": ElemIU4,
}

// matrixOf reads a name such as v_mfma_f32_4x4x4_16b_f16. It returns nil for any other opcode.
func matrixOf(name string) *Matrix {
	parts := strings.Split(strings.Replace(name, "_scale_f", "_f", 1), "_")
	if len(parts) < 5 || strings.Count(parts[3], "x") != 2 {
		return nil
	}
	shape := strings.Split(parts[3], "x")
	m := &Matrix{M: int(atoi(shape[0])), N: int(atoi(shape[1])), K: int(atoi(shape[2])), Blocks: 1, D: must(elementNames, parts[2]), Sparse: parts[1][0] == 's'}
	factors := parts[4:]
	if blocks, ok := strings.CutSuffix(factors[0], "b"); ok {
		m.Blocks, factors = int(atoi(blocks)), factors[1:]
	}
	m.A, m.B = must(elementNames, factors[0]), must(elementNames, factors[len(factors)-1])
	return m
}

// smallFloatDwords is the size of a factor of an f8f6f4 product, by its format.
var smallFloatDwords = [8]uint8{8, 8, 6, 6, 4, 8, 8, 8}

// Passes returns how long an MFMA holds the matrix unit, in passes of four cycles.
func (in *Inst) Passes() int {
	m, edition := in.Info().Matrix, in.Set.edition
	switch {
	case m.A == ElemF64 && m.M == 4:
		return 4
	case m.A == ElemF64 && edition == table.GFX950:
		return 16
	case m.M == 4:
		return 2
	}
	passes := m.M / 2
	const firstNarrow = 2 // the first format of fewer than eight bits
	switch {
	case edition < table.Generic94, m.Blocks > 1, m.A == ElemF32, m.A == ElemF64:
	case m.A == ElemF8F6F4 && min(in.Mods.CBSZ, in.Mods.BLGP) < firstNarrow:
	default:
		passes /= 2
	}
	return passes
}

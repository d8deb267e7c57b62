package isa

import "math"

// This file holds the pieces from which the opcode table builds its operations.

type operation = func(a, b, c uint32) uint32

func first(a, _, _ uint32) uint32 { return a }

func pick(holds bool, then, otherwise uint32) uint32 {
	if holds {
		return then
	}
	return otherwise
}

// number is a way to read 32 bits.
type number interface{ int32 | uint32 | float32 }

func as[T number](bits uint32) T {
	if _, isFloat := any(T(0)).(float32); isFloat {
		return T(math.Float32frombits(bits))
	}
	return T(bits)
}

func equal[T number](a, b uint32) bool   { return as[T](a) == as[T](b) }
func unequal[T number](a, b uint32) bool { return as[T](a) != as[T](b) }
func above[T number](a, b uint32) bool   { return as[T](a) > as[T](b) }
func atLeast[T number](a, b uint32) bool { return as[T](a) >= as[T](b) }

// set compares two sources, and gives truth or zero.
func set(holds func(a, b uint32) bool, truth uint32) operation {
	return func(a, b, _ uint32) uint32 { return pick(holds(a, b), truth, 0) }
}

// choose compares the first source with zero, and gives the second or the third.
func choose(holds func(a, b uint32) bool) operation {
	return func(a, b, c uint32) uint32 { return pick(holds(a, 0), b, c) }
}

// extractBits extends a field as T does. One that reaches past the top ends there.
func extractBits[T int32 | uint32](a, offset, width uint32) uint32 {
	offset, width = offset%32, width%32
	spare := 32 - min(offset+width, 32)
	return pick(width == 0, 0, uint32(T(a<<spare)>>(spare+offset)))
}

func unary(f func(a uint64) uint64) operation {
	return func(a, _, _ uint32) uint32 { return uint32(f(uint64(a))) }
}

func binary(f func(a, b uint64) uint64) operation {
	return func(a, b, _ uint32) uint32 { return uint32(f(uint64(a), uint64(b))) }
}

func ternary(f func(a, b, c uint64) uint64) operation {
	return func(a, b, c uint32) uint32 { return uint32(f(uint64(a), uint64(b), uint64(c))) }
}

// nearest stands in for a hardware approximation with the nearest float.
func nearest(f func(float64) float64) operation {
	return unary(func(a uint64) uint64 { return single.Round(f(single.Float(a))) })
}

// Modify applies a source's modifiers to its value.
func Modify(bits uint32, abs, neg bool) uint32 {
	return bits&^pick(abs, signBit, 0) ^ pick(neg, signBit, 0)
}

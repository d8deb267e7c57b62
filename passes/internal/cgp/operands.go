package cgp

import "wavestep/ir"

// This file holds what several rules use to measure operands and to build results.

// widths holds how many bits two operands need.
type widths struct {
	first, most int
	widest      ir.Value
}

func measure(x, y ir.Value, width func(ir.Value) int) widths {
	xBits, yBits := width(x), width(y)
	if yBits > xBits {
		return widths{xBits, yBits, y}
	}
	return widths{xBits, xBits, x}
}

func before(inst *ir.Inst) *ir.Builder { return ir.NewBuilder(ir.Before(inst), inst) }

func i32(n int) ir.Value { return ir.ConstInt(ir.I32, int64(n)) }

func i64(n int64) ir.Value { return ir.ConstInt(ir.I64, n) }

// split returns the lanes of a vector, or a scalar by itself.
func split(b *ir.Builder, v ir.Value) []ir.Value {
	if !v.Type().IsVector() {
		return []ir.Value{v}
	}
	lanes := make([]ir.Value, v.Type().Len)
	for i := range lanes {
		lanes[i] = b.ExtractElement(v, i)
	}
	return lanes
}

// join undoes split.
func join(b *ir.Builder, t *ir.Type, lanes []ir.Value) ir.Value {
	if !t.IsVector() {
		return lanes[0]
	}
	var vector ir.Value = ir.Poison(t)
	for i, lane := range lanes {
		vector = b.InsertElement(vector, lane, i)
	}
	return vector
}

// mapLanes applies a scalar operation to each lane of v.
func mapLanes(b *ir.Builder, v ir.Value, operation func(lane ir.Value) ir.Value) ir.Value {
	lanes := split(b, v)
	for i, lane := range lanes {
		lanes[i] = operation(lane)
	}
	return join(b, v.Type(), lanes)
}

// unary calls an intrinsic whose result has the type of its argument.
func unary(b *ir.Builder, in ir.Intrinsic, x ir.Value) ir.Value { return b.Intrinsic(in, x.Type(), x) }

func hasOneUse(inst *ir.Inst) bool { return len(inst.Uses()) == 1 }

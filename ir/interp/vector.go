package interp

import (
	"slices"

	"wavestep/ir"
)

// replaced returns v with the columns of member from an index on.
func replaced(v value, at int, member value) value {
	v = slices.Clone(v)
	copy(v[at:], member)
	return v
}

// chosen returns a cell that was picked from several by a selector that is not exact.
func chosen(c, selector cell, width int) cell {
	return tainted(max(selector.kind, c.kind), c.bits, width)
}

// pick is select on one column.
func (d *decoder) pick(condition, then, otherwise column, width int) column {
	result := d.column()
	d.emit(func(w *wave) {
		conditions, x, y, out := w.at(condition), w.at(then), w.at(otherwise), w.at(result)
		for _, lane := range w.active {
			c, picked := conditions[lane], y[lane]
			if c.bits != 0 {
				picked = x[lane]
			}
			if c.kind != exact && (c.kind == poison || x[lane] != y[lane]) {
				picked = chosen(picked, c, width)
			}
			out[lane] = picked
		}
	})
	return result
}

func (d *decoder) choose(inst *ir.Inst) value {
	conditions, then, otherwise := d.operand(0), d.operand(1), d.operand(2)
	result := make(value, len(then))
	for i, width := range d.widthsOf(inst.Type()) {
		result[i] = d.pick(conditions[i*len(conditions)/len(then)], then[i], otherwise[i], width)
	}
	if t := inst.Type().Scalar(); t.IsFloat() && d.fastMath() != 0 {
		op := d.floatOp(floatIdentity, t, t)
		for i := range result {
			result[i] = d.float(op, []value{result[i : i+1]})
		}
	}
	return result
}

func (d *decoder) freeze(v value) value {
	result := make(value, len(v))
	for i := range v {
		result[i] = d.transform(v[i], func(c cell) cell {
			c.kind = min(c.kind, loose)
			return c
		})
	}
	return result
}

// fixedLane returns the element of a vector that an index picks, or -1 unless it is a constant within bounds.
func fixedLane(vector *ir.Type, index ir.Value) int {
	if c := ir.Number(index); c != nil && c.Bits() < uint64(vector.Len) {
		return int(c.Bits())
	}
	return -1
}

func (d *decoder) extractElement(inst *ir.Inst) value {
	t, vector := inst.Operand(0).Type(), d.operand(0)
	if lane := fixedLane(t, inst.Operand(1)); lane >= 0 {
		return d.element(vector, t, lane)
	}
	index, widths := d.operand(1)[0], d.widthsOf(t.Elem)
	result := make(value, len(widths))
	for i, width := range widths {
		result[i] = d.compute(func(w *wave, lane int) cell {
			at := w.at(index)[lane]
			if at.bits >= uint64(t.Len) {
				return tainted(poison, 0, width)
			}
			c := w.at(vector[int(at.bits)*len(widths)+i])[lane]
			if at.kind != exact {
				return chosen(c, at, width)
			}
			return c
		})
	}
	return result
}

func (d *decoder) insertElement(inst *ir.Inst) value {
	t, vector, element := inst.Type(), d.operand(0), d.operand(1)
	if lane := fixedLane(t, inst.Operand(2)); lane >= 0 {
		return replaced(vector, lane*len(element), element)
	}
	index, result := d.operand(2)[0], make(value, len(vector))
	for i, width := range d.widthsOf(t) {
		here := d.transform(index, func(at cell) cell {
			if at.bits >= uint64(t.Len) {
				at.kind = poison
			}
			return tainted(at.kind, bit(at.bits == uint64(i/len(element))), 1)
		})
		result[i] = d.pick(here, element[i%len(element)], vector[i], width)
	}
	return result
}

func (d *decoder) insertVector(inst *ir.Inst) value {
	t, first := inst.Type(), d.immediate(2)
	if !t.IsVector() || inst.Arg(1).Type().Elem != t.Elem {
		panic(d.unsupportedTypes())
	}
	if first < 0 || first > t.Len-inst.Arg(1).Type().Len {
		return d.value(ir.Poison(t))
	}
	return replaced(d.arg(0), first*len(d.widthsOf(t.Elem)), d.arg(1))
}

func (d *decoder) shuffle(inst *ir.Inst) value {
	t := inst.Operand(0).Type()
	sources := [2]value{d.operand(0), d.operand(1)}
	var result value
	for _, index := range inst.Mask() {
		if index < 0 {
			result = append(result, d.value(ir.Poison(t.Elem))...)
		} else {
			result = append(result, d.element(sources[index/t.Len], t, index%t.Len)...)
		}
	}
	return result
}

// reinterpret is bitcast. Where the widths differ, it truncates or extends with zeros.
func (d *decoder) reinterpret(v value, from, to *ir.Type) value {
	return d.regroup(v, d.widthsOf(from), d.widthsOf(to))
}

func (d *decoder) regroup(v value, before, after []int) value {
	if slices.Equal(before, after) {
		return v
	}
	result := make(value, len(after))
	for i, parts := range regroup(before, after) {
		if len(parts) == 1 {
			s := parts[0]
			result[i] = d.transform(v[s.source], func(c cell) cell { return c.field(s.from, s.width) })
			continue
		}
		result[i] = d.compute(func(w *wave, lane int) (c cell) {
			for _, s := range parts {
				c = c.with(w.at(v[s.source])[lane].field(s.from, s.width), s.to)
			}
			return c
		})
	}
	return result
}

package strength

import (
	"math"
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// view says how a value counts in a sum.
type view uint8

const (
	asIs     view = iota
	unsigned      // an i32 with zeros before it
	signed        // an i32 with its sign extended
)

// factor is a value that a sum does not look into.
type factor struct {
	value ir.Value
	view  view
}

// term is a multiple of a factor, or of the product of two.
type term struct {
	x, y  factor
	times int64
}

func (t term) isLike(u term) bool { return t.x == u.x && t.y == u.y || t.x == u.y && t.y == u.x }

func (t term) isBase() bool { return t.x.value.Type().IsPointer() }

// sum is an integer or an address as terms and a constant, modulo 2 to the 64. Of
// a narrower value only the low bits count. An address has its base among the terms.
type sum struct {
	terms    []term
	constant int64
}

func single(f factor) sum { return sum{terms: []term{{x: f, times: 1}}} }

// plus returns s + times*other.
func (s sum) plus(other sum, times int64) sum {
	terms := append(make([]term, 0, len(s.terms)+len(other.terms)), s.terms...)
	for _, t := range other.terms {
		t.times *= times
		if k := slices.IndexFunc(terms, t.isLike); k >= 0 {
			terms[k].times += t.times
		} else {
			terms = append(terms, t)
		}
	}
	return sum{slices.DeleteFunc(terms, func(t term) bool { return t.times == 0 }), s.constant + times*other.constant}
}

// product multiplies out. It fails if a term would have three factors.
func product(a, b sum) (sum, bool) {
	result := sum{}.plus(a, b.constant).plus(sum{terms: b.terms}, a.constant)
	for _, t := range a.terms {
		for _, u := range b.terms {
			if t.y.value != nil || u.y.value != nil {
				return sum{}, false
			}
			result = result.plus(sum{terms: []term{{t.x, u.x, t.times}}}, u.times)
		}
	}
	return result, true
}

// part returns the terms that pass a test, and the rest of the sum.
func (s sum) part(test func(term) bool) (passed, rest sum) {
	rest.constant = s.constant
	for _, t := range s.terms {
		if test(t) {
			passed.terms = append(passed.terms, t)
		} else {
			rest.terms = append(rest.terms, t)
		}
	}
	return passed, rest
}

// hash is the same for sums with the same terms, in whatever order.
func (s sum) hash() (h uint64) {
	const odd = 0x9e3779b97f4a7c15
	id := func(f factor) uint64 {
		if local, ok := f.value.(ir.Local); ok {
			return uint64(local.ID())*odd>>16 | 1
		}
		return 1
	}
	for _, t := range s.terms {
		h += id(t.x) * id(t.y) * uint64(t.times)
	}
	return h
}

// mostSteps bounds the instructions that one sum looks into.
const mostSteps = 16

// reader writes one value as a sum.
type reader struct {
	*reducer
	enters func(*ir.Inst) bool
	steps  int
}

func anywhere(*ir.Inst) bool { return true }

// sumOf looks into the instructions that enters accepts. The sum equals the value unless that is poison.
func (r *reducer) sumOf(f factor, enters func(*ir.Inst) bool) sum {
	return (&reader{reducer: r, enters: enters}).read(f)
}

func (r *reader) read(f factor) sum {
	if c := ir.Number(f.value); c != nil && c.Type().IsInt() {
		if f.view == unsigned {
			return sum{constant: int64(c.Bits())}
		}
		return sum{constant: c.Int()}
	}
	if inst, ok := f.value.(*ir.Inst); ok && r.steps < mostSteps && isLinear(inst) && r.enters(inst) && r.isExact(inst, f.view) {
		r.steps++
		if s, ok := r.apply(inst, f.view); ok {
			return s
		}
	}
	return single(f)
}

// isLinear reports whether an instruction is of a kind that sums look into.
func isLinear(inst *ir.Inst) bool {
	switch inst.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.GetElementPtr:
		return isWord(inst.Type())
	case ir.Or:
		return isWord(inst.Type()) && inst.Flags.Has(ir.Disjoint)
	case ir.Shl:
		count := ir.Number(inst.Operand(1))
		return isWord(inst.Type()) && count != nil && count.Bits() < uint64(inst.Type().Bits)
	case ir.ZExt, ir.SExt:
		return inst.Type() == ir.I64 && inst.Operand(0).Type() == ir.I32
	}
	return false
}

// isExact reports whether extending an instruction's result is the same as extending its operands.
func (r *reducer) isExact(inst *ir.Inst, v view) bool {
	if v == asIs || inst.Op == ir.Or || inst.Flags.Has([...]ir.Flags{unsigned: ir.NUW, signed: ir.NSW}[v]) {
		return true
	}
	x := r.facts.Bits(inst.Operand(0)).Max()
	if x > math.MaxInt32 {
		return false
	}
	switch y := r.facts.Bits(inst.Operand(1)).Max(); inst.Op {
	case ir.Add:
		return x+y <= math.MaxInt32
	case ir.Mul:
		return x*y <= math.MaxInt32
	case ir.Shl:
		return x<<y <= math.MaxInt32
	}
	return false
}

func (r *reader) apply(inst *ir.Inst, v view) (sum, bool) {
	operand := func(k int) sum { return r.read(factor{inst.Operand(k), v}) }
	switch inst.Op {
	case ir.ZExt, ir.SExt:
		v = signed
		inner, _ := inst.Operand(0).(*ir.Inst)
		prefersSign := inst.Flags.Has(ir.NonNeg) && inner != nil && !inner.Flags.Has(ir.NUW) && inner.Flags.Has(ir.NSW)
		if inst.Op == ir.ZExt && !prefersSign {
			v = unsigned
		}
		return operand(0), true
	case ir.Sub:
		return operand(0).plus(operand(1), -1), true
	case ir.Shl:
		return sum{}.plus(operand(0), 1<<ir.Number(inst.Operand(1)).Bits()), true
	case ir.Mul:
		return product(operand(0), operand(1))
	}
	return operand(0).plus(operand(1), 1), true
}

// indexType returns the integer that counts in a type.
func (r *reducer) indexType(t *ir.Type) *ir.Type { return ir.Int(int(r.f.Layout().Bits(t))) }

// build computes a sum as a value of type t. Uniform terms come first, so that the scalar unit adds them.
func (r *reducer) build(b rewrite.Builder, s sum, t *ir.Type) ir.Value {
	index := r.indexType(t)
	base, offset := s.part(term.isBase)
	var total ir.Value = ir.Zero(index)
	if t.IsPointer() {
		total = base.terms[0].x.value
	}
	add := func(v ir.Value) {
		if t.IsPointer() {
			total = b.Offset(total, v)
		} else {
			total = b.Op(ir.Add, total, v)
		}
	}
	value := func(f factor) ir.Value { return b.Resize(ir.Extension(f.view == signed), f.value, index) }
	divergent, uniform := offset.part(r.isDivergentTerm)
	for _, t := range slices.Concat(uniform.terms, divergent.terms) {
		v := value(t.x)
		if t.y.value != nil {
			v = b.Op(ir.Mul, v, value(t.y))
		}
		add(b.OpInt(ir.Mul, v, t.times))
	}
	add(ir.ConstInt(index, s.constant))
	return total
}

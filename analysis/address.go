package analysis

import (
	"slices"

	"wavestep/ir"
)

// The bounds on taking an address apart.
const (
	maxTerms      = 8
	maxIndexDepth = 6
)

// address is base + Σ terms + offset, modulo two to the power of bits.
type address struct {
	base   ir.Value
	terms  []term
	offset int64
	bits   int
}

// term is a multiple of an integer.
type term struct {
	value ir.Value
	// extension is ZExt or SExt if the value is narrower than the address.
	extension ir.Opcode
	scale     int64
}

// withTerm adds a term to a sum, in place.
func withTerm(sum []term, t term) []term {
	i := slices.IndexFunc(sum, func(other term) bool { return other.value == t.value && other.extension == t.extension })
	if i < 0 {
		return append(sum, t)
	}
	sum[i].scale += t.scale
	if sum[i].scale == 0 {
		return slices.Delete(sum, i, i+1)
	}
	return sum
}

// wrap returns the signed number in the low bits of n.
func wrap(n int64, bits int) int64 {
	spare := max(64-bits, 0)
	return n << spare >> spare
}

// addressOf strips casts and getelementptrs off a pointer, for as long as the terms are few.
func (a *Aliasing) addressOf(pointer ir.Value) address {
	at := address{base: pointer, bits: 64}
	if a.AsLLVM {
		at.base, at.offset = ConstantOffset(a.layout, pointer)
		return at
	}
	for range maxPointerSteps {
		at.bits = min(at.bits, a.layout.IndexBits(at.base.Type().Scalar().Space))
		props, operands := derivation(at.base)
		switch {
		case props.Op == ir.GetElementPtr && !at.base.Type().IsVector():
			next := at
			next.terms = slices.Clone(at.terms)
			bytes, indexes := a.layout.Offsets(props.ElemType, operands[1:])
			next.offset += bytes
			for _, index := range indexes {
				next.add(term{index.Index, ir.SExt, index.Stride}, maxIndexDepth)
			}
			if len(next.terms) > maxTerms {
				return at
			}
			at = next
		case props.Op != ir.BitCast && props.Op != ir.AddrSpaceCast:
			return at
		}
		at.base = operands[0]
	}
	return at
}

// add adds a term, taken apart as far as its arithmetic is linear.
func (at *address) add(t term, depth int) {
	width := t.value.Type().Bits
	if width >= at.bits {
		t.extension = ir.NoOpcode
	}
	if c := ir.Number(t.value); c != nil && width <= 64 {
		at.offset += t.scale * extended(c, t.extension)
		return
	}
	inst, ok := t.value.(*ir.Inst)
	if !ok || depth == 0 || width > 64 || len(at.terms) > maxTerms || !isLinear(inst, t.extension) {
		at.terms = withTerm(at.terms, t)
		return
	}
	t.value = inst.Operand(0)
	switch inst.Op {
	case ir.ZExt, ir.SExt:
		t.extension = inst.Op
		if inst.Flags.Has(ir.NonNeg) {
			t.extension = ir.SExt
		}
	case ir.Mul:
		t.scale *= extended(ir.Number(inst.Operand(1)), t.extension)
	case ir.Shl:
		t.scale <<= ir.Number(inst.Operand(1)).Bits()
	case ir.Sub:
		at.add(term{inst.Operand(1), t.extension, -t.scale}, depth-1)
	default:
		at.add(term{inst.Operand(1), t.extension, t.scale}, depth-1)
	}
	at.add(t, depth-1)
}

func extended(c *ir.Const, extension ir.Opcode) int64 {
	if extension == ir.ZExt {
		return int64(c.Bits())
	}
	return c.Int()
}

// isLinear reports whether the extended result of an instruction is linear in its extended operands.
func isLinear(inst *ir.Inst, extension ir.Opcode) bool {
	cannotWrap := extension == ir.NoOpcode || extension == ir.SExt && inst.Flags.Has(ir.NSW) || extension == ir.ZExt && inst.Flags.Has(ir.NUW)
	switch inst.Op {
	case ir.ZExt:
		return true
	case ir.SExt:
		return extension != ir.ZExt
	case ir.Or:
		return inst.Flags.Has(ir.Disjoint)
	case ir.Add, ir.Sub:
		return cannotWrap
	case ir.Mul, ir.Shl:
		return cannotWrap && ir.Number(inst.Operand(1)) != nil
	}
	return false
}

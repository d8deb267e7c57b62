package split

// This file keeps 16-bit elements two to a dword, and operations two lanes at a time, on a target that has use for that.

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// Pairing says what a target does with two lanes at once.
type Pairing struct {
	// Halves says that vectors of 16-bit elements pass through phis, selects and calls as whole dwords.
	Halves bool
	// Keeps reports whether an operation on vectors has an instruction for two lanes. It may be nil.
	Keeps func(inst *ir.Inst) bool
}

// dwordsFor returns the i32 or the vector of i32 that holds a type's elements in pairs, or nil.
func (v *vectors) dwordsFor(t *ir.Type) *ir.Type {
	switch {
	case !v.pairing.Halves || !t.IsVector() || t.Elem.Bits != 16 || t.Len%2 != 0:
		return nil
	case t.Len == 2:
		return ir.I32
	}
	return ir.Vector(t.Len/2, ir.I32)
}

// packHalves rewrites what only moves the bits of such a vector, so that it does so dword by dword.
func (v *vectors) packHalves(f *ir.Function) {
	for _, inst := range f.InstList() {
		dwords := v.dwordsFor(inst.Type())
		isBitwise := inst.Op == ir.And || inst.Op == ir.Or || inst.Op == ir.Xor
		if dwords == nil || !isBitwise && inst.Op != ir.Phi && (inst.Op != ir.Select || inst.Operand(0).Type().IsVector()) {
			continue
		}
		rewrite.Step(f, "pack-halves", inst, func() {
			rewrite.Replace(inst, onDwords(inst, dwords))
		}, "%v keeps its elements two to a register", inst.String())
	}
}

func onDwords(inst *ir.Inst, dwords *ir.Type) ir.Value {
	b, t := rewrite.Before(inst), inst.Type()
	// Folding a constant now would let one undefined element spoil its neighbour.
	asDwords := func(b rewrite.Builder, x ir.Value) ir.Value { return b.Add(ir.Props{Op: ir.BitCast}, dwords, x) }
	if inst.Op != ir.Phi {
		operands := inst.Operands()
		for k, x := range operands {
			if x.Type() == t {
				operands[k] = asDwords(b, x)
			}
		}
		return b.Add(ir.Props{Op: ir.BitCast}, t, b.Add(ir.Props{Op: inst.Op}, dwords, operands...))
	}
	phi, fromPred := b.Phi(dwords), map[*ir.Block]ir.Value{}
	for k, pred := range inst.Incoming() {
		if fromPred[pred] == nil {
			fromPred[pred] = asDwords(rewrite.At(ir.Before(pred.Terminator()), inst), inst.Operand(k))
		}
		phi.AddIncoming(fromPred[pred], pred)
	}
	return rewrite.At(ir.AtStart(inst.Block()), inst).Add(ir.Props{Op: ir.BitCast}, t, phi)
}

// pair returns two lanes as an operand. Where they are still side by side it says so; elsewhere
// it leaves them to selection, which may find a modifier that picks each.
func (v *vectors) pair(b rewrite.Builder, lanes []ir.Value) ir.Value {
	t := ir.Vector(2, lanes[0].Type())
	if t.Elem.Bits == 16 {
		fields := filled(fieldsOf(v.layout, t), lanes)
		pieces := mergeNeighbours(slices.Concat(piecesOf(b, fields[0]), piecesOf(b, fields[1])))
		if len(pieces) == 1 && pieces[0].bits == 32 {
			return b.Cast(ir.BitCast, pieces[0].dword, t)
		}
	}
	low, high := ir.As(lanes[0], ir.ExtractElement), ir.As(lanes[1], ir.ExtractElement)
	if low != nil && high != nil && low.Operand(0) == high.Operand(0) && low.Operand(0).Type() == t &&
		rewrite.IsInt(low.Operand(1), 0) && rewrite.IsInt(high.Operand(1), 1) {
		return low.Operand(0)
	}
	return b.Vector(lanes...)
}

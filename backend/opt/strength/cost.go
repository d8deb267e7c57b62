package strength

import (
	"slices"

	"wavestep/ir"
)

// cost is an estimate of work, in halves of a plain instruction.
type cost int

const (
	plain       cost = 2
	multiplyAdd cost = 3 // one instruction, but a slow one
	multiply    cost = 4
)

// addCost returns what it takes to add to a value of a type.
func (r *reducer) addCost(t *ir.Type, divergent bool) cost {
	if r.indexType(t) == ir.I32 || t.IsPointer() && (divergent && r.hardware.VectorAdd64 || !divergent && r.hardware.ScalarAdd64) {
		return plain
	}
	return 2 * plain
}

func isExtension(v ir.Value) bool { return ir.As(v, ir.ZExt) != nil || ir.As(v, ir.SExt) != nil }

// isScaledIndex reports whether a value is a multiple of an i32, which the vector unit extends, scales and adds at once.
func isScaledIndex(v ir.Value) bool {
	inst, ok := v.(*ir.Inst)
	if ok && (inst.Op == ir.Shl || inst.Op == ir.Mul) && (ir.Number(inst.Operand(1)) != nil || isExtension(inst.Operand(1))) {
		v = inst.Operand(0)
	}
	return isExtension(v)
}

// costOf estimates what selection makes of some arithmetic.
func (r *reducer) costOf(inst *ir.Inst) cost {
	divergent, isWide := r.isDivergent(inst), r.indexType(inst.Type()) == ir.I64
	switch {
	case inst.Op == ir.GetElementPtr:
		if _, isVariable := inst.Operand(0).(*ir.Global); ir.Number(inst.Operand(1)) != nil || isVariable && !isWide {
			return 0 // it goes in the access's offset
		} else if divergent && isWide && isScaledIndex(inst.Operand(1)) {
			return multiplyAdd
		}
	case isWide && divergent && isScaledIndex(inst):
		return 0
	case inst.Op == ir.Mul && isWide && !isScaledIndex(inst):
		return 3 * multiply
	case inst.Op == ir.Mul && (divergent || isWide):
		return multiply
	case inst.Op == ir.Shl && !isWide:
		return plain / 2 // it often fuses with a sum
	case inst.Op != ir.Add && inst.Op != ir.Sub:
		return plain
	}
	return r.addCost(inst.Type(), divergent)
}

// onlyFor returns an instruction and the arithmetic that nothing else needs, as far as within accepts it, with their cost.
func (r *reducer) onlyFor(root *ir.Inst, within func(*ir.Inst) bool) (insts []*ir.Inst, total cost) {
	insts = append(insts, root)
	isOther := func(use ir.Use) bool { return !slices.Contains(insts, use.User) }
	for k := 0; k < min(len(insts), mostSteps); k++ {
		total += r.costOf(insts[k])
		for _, operand := range insts[k].Operands() {
			inst, ok := operand.(*ir.Inst)
			if ok && isLinear(inst) && within(inst) && !slices.Contains(insts, inst) && !slices.ContainsFunc(inst.Uses(), isOther) {
				insts = append(insts, inst)
			}
		}
	}
	return insts, total
}

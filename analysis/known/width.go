package known

import (
	"math/big"

	"wavestep/ir"
)

// unsignedWidth reads the known bits. For integers too wide for those, it follows the
// few operations that make a wide number out of narrow ones.
func (q query) unsignedWidth(v ir.Value) int {
	all := q.width(v)
	if all <= 64 {
		return all - q.bits(v).leadingZeros()
	}
	return q.wideMax(v).BitLen()
}

// wideMax returns a bound on an unsigned integer of any width.
func (q query) wideMax(v ir.Value) *big.Int {
	all, one := q.width(v), big.NewInt(1)
	ones := func(n int) *big.Int { return new(big.Int).Sub(new(big.Int).Lsh(one, uint(min(n, all))), one) }
	if c := ir.Number(v); c != nil {
		return c.Big()
	}
	if all <= 64 {
		return new(big.Int).SetUint64(q.bits(v).Max())
	}
	inst, ok := v.(*ir.Inst)
	if !ok || q.depth >= maxDepth {
		return ones(all)
	}
	operand := func(i int) *big.Int { return q.deeper().wideMax(inst.Operand(i)) }
	bound := new(big.Int)
	switch inst.Op {
	case ir.ZExt:
		return operand(0)
	case ir.And:
		return bound.And(operand(0), operand(1))
	case ir.Or, ir.Xor:
		return bound.Or(operand(0), operand(1))
	case ir.Select:
		return bound.Or(operand(1), operand(2))
	case ir.Add:
		return ones(bound.Add(operand(0), operand(1)).BitLen())
	case ir.Mul:
		return ones(bound.Mul(operand(0), operand(1)).BitLen())
	case ir.LShr:
		if n, ok := shiftAmount(inst); ok {
			return bound.Rsh(operand(0), uint(n))
		}
	case ir.Shl:
		if n, ok := shiftAmount(inst); ok {
			return bound.And(bound.Lsh(operand(0), uint(n)), ones(all))
		}
	}
	return ones(all)
}

// shiftAmount returns the amount of a shift, if it is constant and in range.
func shiftAmount(shift *ir.Inst) (n int, ok bool) {
	c := ir.Number(shift.Operand(1))
	if c == nil || !c.Big().IsUint64() || c.Bits() >= uint64(c.Type().Bits) {
		return 0, false
	}
	return int(c.Bits()), true
}

func constantSignBits(c *ir.Const) int {
	n := c.SignedBig()
	if n.Sign() < 0 {
		n.Not(n)
	}
	return c.Type().Bits - n.BitLen()
}

// signBits returns how many of the highest bits are known to equal the sign: at least 1.
func (q query) signBits(v ir.Value) int {
	if q.depth >= maxDepth {
		return 1
	}
	all, n := q.width(v), 1
	switch v := v.(type) {
	case *ir.Const:
		if lanes, ok := constantLanes(v, q.lanes); ok {
			for _, lane := range lanes {
				all = min(all, constantSignBits(lane))
			}
			return all
		}
	case *ir.Inst:
		var final bool
		n, final = q.deeper().instSignBits(v, all)
		if final {
			return n
		}
	}
	if all > 64 {
		return max(n, all-q.unsignedWidth(v), 1)
	}
	return max(n, q.bits(v).signBits())
}

// instSignBits works from the operands' sign bits. Unless its answer is final, the known
// bits may improve on it.
func (q query) instSignBits(inst *ir.Inst, all int) (n int, final bool) {
	operand := func(i int) int { return q.signBits(inst.Operand(i)) }
	least := func(i, k int) int {
		if n := operand(i); n > 1 {
			return min(n, operand(k))
		}
		return 1
	}
	switch inst.Op {
	case ir.SExt, ir.Trunc:
		return max(operand(0)+all-q.width(inst.Operand(0)), 1), true
	case ir.SDiv, ir.SRem:
		return q.divisionSignBits(inst, all)
	case ir.AShr:
		if amount, ok := shiftAmount(inst); ok || ir.Number(inst.Operand(1)) == nil {
			return min(operand(0)+amount, all), true
		}
	case ir.Shl:
		amount, ok := shiftAmount(inst)
		if !ok {
			break
		}
		if ext := ir.As(inst.Operand(0), ir.ZExt); ext != nil && amount >= all-q.width(ext.Operand(0)) {
			n = q.signBits(ext.Operand(0)) + all - q.width(ext.Operand(0)) - amount
		} else {
			n = operand(0) - amount
		}
		return max(n, 1), n > 0
	case ir.And, ir.Or, ir.Xor:
		return least(0, 1), false
	case ir.Select:
		return least(1, 2), operand(1) > 1
	case ir.Add, ir.Sub:
		return q.sumSignBits(inst, all, least(0, 1))
	case ir.Mul:
		if x, y := operand(0), operand(1); x > 1 && y > 1 {
			return max(x+y-all-1, 1), true
		}
	case ir.Phi:
		const mostEntries = 4
		if count := inst.NumOperands(); count > 0 && count <= mostEntries {
			for i := 0; i < count && all > 1; i++ {
				all = min(all, q.leaving(inst.Incoming()[i]).signBits(inst.Operand(i)))
			}
			return all, true
		}
	case ir.ExtractElement:
		return q.in(allLanes).signBits(inst.Operand(0)), true
	case ir.ShuffleVector:
		from := sources(inst, q.lanes)
		for _, part := range from {
			all = min(all, q.in(part.lanes).signBits(part.value))
		}
		if from == nil {
			return 1, true
		}
		return all, all > 1
	case ir.Call:
		if low, high, ok := signedClamp(inst); ok {
			return min(constantSignBits(low), constantSignBits(high)), true
		}
		if inst.Intrinsic() == ir.LLVMAbs {
			n = q.signBits(inst.Arg(0)) - 1
		}
	}
	return max(n, 1), n > 0
}

func (q query) divisionSignBits(inst *ir.Inst, all int) (n int, final bool) {
	divisor := new(big.Int)
	if c := ir.Number(inst.Operand(1)); c != nil {
		divisor = c.SignedBig()
	}
	switch {
	case inst.Op == ir.SDiv && divisor.Sign() > 0:
		return min(q.signBits(inst.Operand(0))+divisor.BitLen()-1, all), true
	case inst.Op == ir.SDiv:
		return 1, false
	case divisor.Sign() > 0:
		n = all - divisor.Sub(divisor, big.NewInt(1)).BitLen()
	}
	return max(q.signBits(inst.Operand(0)), n), true
}

// sumSignBits allows one bit for the carry, except in x-1 and 0-x where x is not negative.
func (q query) sumSignBits(inst *ir.Inst, all, operandSignBits int) (n int, final bool) {
	x, special := inst.Operand(0), ir.Same(inst.Operand(1), ir.ConstInt(inst.Type(), -1))
	if inst.Op == ir.Sub {
		x, special = inst.Operand(1), ir.Same(x, ir.Zero(inst.Type()))
	}
	if operandSignBits == 1 {
		return 1, false
	}
	if special {
		switch width := q.unsignedWidth(x); {
		case width <= 1:
			return all, true
		case width < all:
			return operandSignBits, true
		}
	}
	return operandSignBits - 1, true
}

package structure

import (
	"math/big"
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// LowerSwitches turns each switch into a chain of branches, one for each target.
func LowerSwitches(f *ir.Function) {
	for b := range f.Blocks() {
		if end := b.Terminator(); end.Op == ir.Switch {
			rewrite.Step(f, "switch", end, func() { lowerSwitch(end) }, "the switch on %v becomes a chain of branches", end.Operand(0))
		}
	}
	eraseUnreachable(f)
}

func lowerSwitch(end *ir.Inst) {
	home, value, fallback := end.Block(), end.Operand(0), end.Operand(1).(*ir.Block)
	var targets []*ir.Block
	cases := map[*ir.Block][]*big.Int{}
	for k := 2; k < end.NumOperands(); k += 2 {
		target := end.Operand(k + 1).(*ir.Block)
		if target == fallback || cases[target] != nil {
			dropEdge(home, target) // One edge will serve all its cases.
		} else {
			targets = append(targets, target)
		}
		cases[target] = append(cases[target], end.Operand(k).(*ir.Const).Big())
	}
	if last := len(targets) - 1; last >= 0 && fallback.FirstNonPhi().Op == ir.Unreachable {
		dropEdge(home, fallback)
		targets, fallback = targets[:last], targets[last]
	}

	b, current := rewrite.Before(end), home
	if len(targets) == 0 {
		b.Jump(fallback)
	}
	for i, target := range targets {
		renamePred(target, home, current)
		if i == len(targets)-1 {
			b.Branch(matches(b, value, cases[target]), target, fallback)
			break
		}
		current = newBlock(current, "case")
		b.Branch(matches(b, value, cases[target]), target, current)
		b.At = ir.AtEnd(current)
	}
	renamePred(fallback, home, current)
	end.Erase()
}

// matches tests a value against some cases, a run of neighbours at a time.
func matches(b rewrite.Builder, value ir.Value, cases []*big.Int) ir.Value {
	slices.SortFunc(cases, (*big.Int).Cmp)
	var found ir.Value = ir.ConstBool(false)
	for len(cases) > 0 {
		n := 1
		for n < len(cases) && new(big.Int).Sub(cases[n], cases[0]).Cmp(big.NewInt(int64(n))) == 0 {
			n++
		}
		first := ir.ConstBig(value.Type(), cases[0])
		if n == 1 {
			found = b.Op(ir.Or, found, b.Compare(ir.IntEQ, value, first))
		} else {
			found = b.Op(ir.Or, found, b.CompareInt(ir.IntULE, b.Op(ir.Sub, value, first), int64(n-1)))
		}
		cases = cases[n:]
	}
	return found
}

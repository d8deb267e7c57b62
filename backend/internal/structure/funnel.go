package structure

import (
	"slices"

	"wavestep/ir"
)

// funnel is a new block that some edges now pass through, on the way to where they led.
type funnel struct {
	hub *ir.Block
	// added holds all the new blocks, the hub too.
	added []*ir.Block
}

// newFunnel leads edges through a hub. Each edge into the hub gets a source with no
// other successor. If they had several targets, a phi remembers which and a chain
// of branches tests it, with the target that last accepts coming at its end.
func newFunnel(name string, edges []edge, last func(*ir.Block) bool) funnel {
	var fn funnel
	var targets []*ir.Block
	number := map[*ir.Block]int{}
	for k, e := range edges {
		if e.isBranch() {
			edges[k] = e.split()
			fn.added = append(fn.added, edges[k].from())
		}
		if _, seen := number[edges[k].to()]; !seen {
			number[edges[k].to()] = 0
			targets = append(targets, edges[k].to())
		}
	}
	if k := slices.IndexFunc(targets, last); k >= 0 {
		targets[k], targets[len(targets)-1] = targets[len(targets)-1], targets[k]
	}
	for k, target := range targets {
		number[target] = k
	}

	fn.hub = newBlock(edges[len(edges)-1].from(), name)
	fn.added = append(fn.added, fn.hub)
	b := ir.NewBuilder(ir.AtEnd(fn.hub), edges[0].User)
	carried := make([][]ir.Value, len(targets))
	for k, target := range targets {
		for phi := range target.Phis() {
			carried[k] = append(carried[k], carry(fn.hub, phi, edges))
		}
	}
	selector := newSelector(b, edges, number)
	for _, e := range edges {
		e.User.SetOperand(e.Index, fn.hub)
	}

	current := fn.hub
	for k, target := range targets {
		next := 0
		for phi := range target.Phis() {
			phi.AddIncoming(carried[k][next], current)
			next++
		}
		switch remaining := len(targets) - 1 - k; {
		case selector == nil:
			b.Jump(target)
		case remaining == 1:
			b.Branch(selects(b, selector, k), target, targets[k+1])
		case remaining > 1:
			current = newBlock(current, name+".next")
			fn.added = append(fn.added, current)
			b.Branch(selects(b, selector, k), target, current)
			b.At = ir.AtEnd(current)
		}
	}
	return fn
}

// carry takes from a phi its entries for some edges, and returns their value in the hub.
func carry(hub *ir.Block, phi *ir.Inst, edges []edge) ir.Value {
	position := make(map[*ir.Block]int, len(edges))
	values := make([]ir.Value, len(edges))
	for k, e := range edges {
		position[e.from()], values[k] = k, ir.Poison(phi.Type())
	}
	for index := phi.NumOperands() - 1; index >= 0; index-- {
		if k, ok := position[phi.Incoming()[index]]; ok {
			values[k] = phi.Operand(index)
			phi.RemoveIncoming(index)
		}
	}
	if !slices.ContainsFunc(values, func(v ir.Value) bool { return !ir.Same(v, values[0]) }) {
		return values[0]
	}
	merged := ir.NewBuilder(ir.AtEnd(hub), phi).Phi(phi.Type())
	for k, e := range edges {
		merged.AddIncoming(values[k], e.from())
	}
	return merged
}

// newSelector returns the phi that says which target an edge had, or nil if there is only one.
func newSelector(b *ir.Builder, edges []edge, number map[*ir.Block]int) *ir.Inst {
	if len(number) == 1 {
		return nil
	}
	t := ir.I32
	if len(number) == 2 {
		t = ir.I1
	}
	selector := b.Named("which").Phi(t)
	for _, e := range edges {
		if t == ir.I1 {
			selector.AddIncoming(ir.ConstBool(number[e.to()] == 0), e.from())
		} else {
			selector.AddIncoming(ir.ConstInt(t, int64(number[e.to()])), e.from())
		}
	}
	return selector
}

func selects(b *ir.Builder, selector *ir.Inst, target int) ir.Value {
	if selector.Type() == ir.I1 {
		return selector
	}
	return b.Compare(ir.IntEQ, selector, ir.ConstInt(ir.I32, int64(target)))
}

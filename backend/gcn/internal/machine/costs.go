package machine

import (
	"sync"
	"sync/atomic"

	"wavestep/backend/gcn/isa"
)

// Costs remembers the costs of one set's opcodes, which are slow to find.
type Costs struct {
	set   *isa.Set
	known [isa.NumOps]atomic.Pointer[isa.Cost]
}

var costsBySet sync.Map

// CostsOf returns the costs of a set, which all functions share.
func CostsOf(set *isa.Set) *Costs {
	costs, ok := costsBySet.Load(set)
	if !ok {
		costs, _ = costsBySet.LoadOrStore(set, &Costs{set: set})
	}
	return costs.(*Costs)
}

// Of returns the cost of an opcode without modifiers.
func (c *Costs) Of(op isa.Op) isa.Cost {
	cost := c.known[op].Load()
	if cost == nil {
		in := isa.Inst{Set: c.set, Op: op}
		cost = new(in.Cost())
		c.known[op].Store(cost)
	}
	return *cost
}

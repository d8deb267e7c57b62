package machine

import "wavestep/backend/gcn/isa"

// Costs remembers the costs of one set's opcodes, which are slow to find.
type Costs map[isa.Op]isa.Cost

// Of returns the cost of an opcode without modifiers.
func (c Costs) Of(set *isa.Set, op isa.Op) isa.Cost {
	cost, known := c[op]
	if !known {
		in := isa.Inst{Set: set, Op: op}
		cost = in.Cost()
		c[op] = cost
	}
	return cost
}

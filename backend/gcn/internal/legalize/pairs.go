package legalize

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/split"
	"wavestep/ir"
	"wavestep/ir/target"
)

// pairing keeps the operations that have a packed instruction.
func pairing(cpu *target.CPU) split.Pairing {
	return split.Pairing{Halves: cpu.Has(target.Packed16), Keeps: func(inst *ir.Inst) bool { return machine.PackedOp(cpu, inst) != isa.Invalid }}
}

// unlessPacked keeps some rules from what the CPU has a packed instruction for.
func unlessPacked(cpu *target.CPU, rules ...expand.Rule) []expand.Rule {
	for i, rule := range rules {
		rules[i].Match = func(inst *ir.Inst) expand.Expansion {
			if (inst.Type().IsVector() || inst.Op == ir.FPTrunc) && machine.PackedOp(cpu, inst) != isa.Invalid {
				return nil
			}
			return rule.Match(inst)
		}
	}
	return rules
}

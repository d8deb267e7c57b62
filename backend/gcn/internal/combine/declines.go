package combine

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// This file says why a rule that nearly applies does not. It changes nothing.

// declineFusion explains an instruction that could have taken in the definition of an argument.
func (c *combiner) declineFusion(inst *mir.Inst) {
	if !c.f.Explains() {
		return
	}
	eachOrder(inst, func(arg, _ mir.Operand) bool {
		inner := c.Def(arg)
		if inner == nil || c.absorbable(inst, arg) != nil {
			return false
		}
		op, fuses := fusions[struct{ outer, inner isa.Op }{machine.Opcode(inst), machine.Opcode(inner)}]
		if fuses {
			c.f.Decline("fuse", inst.Ref(), "%v does not take in %v, as %v: %s", inst, inner, op, c.whyKept(inst, inner, arg))
		}
		return fuses
	})
}

// whyKept says why the definition of an argument is not absorbable.
func (c *combiner) whyKept(user, def *mir.Inst, arg mir.Operand) string {
	switch {
	case c.Uses(arg) != 1:
		return "its result has other uses"
	case def.Block() != user.Block():
		return "it stands in another block"
	}
	return "it has modifiers or a fixed register"
}

// declineMerge explains an access whose neighbour in memory must stay as it is.
func (c *combiner) declineMerge(access, other *mir.Inst) {
	if c.f.Explains() && !other.Memory.IsPlain() && areNeighbours(access, other) {
		c.f.Decline("merge-accesses", access.Ref(), "%v does not join %v, which is volatile or atomic", access, other)
	}
}

// areNeighbours reports whether two accesses are alike, and one starts where the other ends.
func areNeighbours(a, b *mir.Inst) bool {
	if a.Op != b.Op || a.Args()[0] != b.Args()[0] {
		return false
	}
	if last := len(a.Args()) - 1; machine.Info(a).Format == isa.Global && a.Args()[last] != b.Args()[last] {
		return false
	}
	distance := machine.ModifiersOf(a).Offset - machine.ModifiersOf(b).Offset
	return max(distance, -distance) == int32(machine.Info(a).Access.Bytes)
}

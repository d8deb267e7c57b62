package regalloc

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
)

func regName(o mir.Operand) string { return machine.Syntax{}.RegName(o.Reg, o.Class) }

// assignment is the detail of the event in which results get their registers.
type assignment []choice

type choice struct {
	result mir.Operand
	reason string
	other  mir.Temp // completes the reason, unless 0
}

func (a assignment) String() string {
	parts := make([]string, len(a))
	for i, c := range a {
		parts[i] = fmt.Sprintf("%v gets %s, %s", c.result.Temp, regName(c.result), c.reason)
		if c.other != 0 {
			parts[i] += " " + c.other.String()
		}
	}
	return strings.Join(parts, "; ")
}

// explain says what each result gains by the registers it has been given.
func (a *allocator) explain(inst *mir.Inst, content mir.Content) assignment {
	var all assignment
	for _, def := range content.Defs {
		if !def.IsTemp() {
			continue
		}
		hint, c := a.hints.temps[def.Temp], choice{result: def, reason: "which is free"}
		source := slices.IndexFunc(content.Args, func(arg mir.Operand) bool { return arg.IsTemp() && machine.Overlap(arg, def) })
		switch leader := a.leaderServed(def); {
		case def.Flags&mir.Fixed != 0:
			c.reason = "as " + inst.OpName() + " demands"
		case machine.IsMove(inst) && source >= 0:
			c.reason, c.other = "which it shares with", content.Args[source].Temp
		case leader != 0:
			c.reason, c.other = "to save a copy into", leader
		case def.Reg == vcc:
			c.reason = "for the short encoding"
		case hint.survives && !a.hints.destroyed.HasAny(def.Reg, int(def.Class.Size)):
			c.reason = "which no call or inline assembly clobbers"
		case source >= 0:
			c.reason, c.other = "freed by", content.Args[source].Temp
		case inst.Op == mir.Phi:
			c.reason = "which each edge must fill"
		}
		all = append(all, c)
	}
	return all
}

// leaderServed returns the nearest of a result's leaders that has its place around the result, or 0.
func (a *allocator) leaderServed(def mir.Operand) mir.Temp {
	hint, offset := a.hints.temps[def.Temp], mir.Reg(0)
	for i := 0; i < maxChain && hint.leader != 0; i++ {
		leader := hint.leader
		hint, offset = a.hints.temps[leader], offset+hint.offset
		if hint.hasReg && hint.reg+offset == def.Reg {
			return leader
		}
	}
	return 0
}

// movement is the detail of the event in which live values change their registers.
type movement struct {
	moves mir.Content
	inst  *mir.Inst
}

func (m movement) String() string {
	const shown = 4
	var parts []string
	for k, to := range m.moves.Defs[:min(shown, len(m.moves.Defs))] {
		parts = append(parts, fmt.Sprintf("%v goes from %s to %s", to.Temp, regName(m.moves.Args[k]), regName(to)))
	}
	if more := len(m.moves.Defs) - shown; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more move", more))
	}
	return fmt.Sprintf("%s, to suit the operands of %s", strings.Join(parts, ", "), m.inst.OpName())
}

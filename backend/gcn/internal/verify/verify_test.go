package verify

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// TestSSA puts one instruction at the join of a diamond, whose entry defines x and whose left side y.
func TestSSA(t *testing.T) {
	for want, content := range map[string]func(x, y, fresh mir.Operand) mir.Content{
		"<nil>":                     func(x, y, r mir.Operand) mir.Content { return phi(r, y, x) },
		"no definition of %2":       func(_, y, r mir.Operand) mir.Content { return machine.Copy(r, y) },
		"phi %1, %2: no definition": func(x, y, r mir.Operand) mir.Content { return phi(r, x, y) },
		"%1 is defined twice":       func(x, _, _ mir.Operand) mir.Content { return machine.Copy(x, mir.Imm(0, 1)) },
		"an argument for each":      func(x, _, r mir.Operand) mir.Content { return phi(r, x) },
		"1 results and 2 arguments": func(x, _, r mir.Operand) mir.Content { return machine.Real(isa.VAddU32, r, x) },
		"facts about memory":        func(x, _, r mir.Operand) mir.Content { return machine.Real(isa.DsReadB32, r, x) },
	} {
		f := &machine.Function{Set: isa.Named("gfx900"), Function: mir.NewUnit(machine.Syntax{Set: isa.Named("gfx900")}, nil).NewFunction(nil)}
		entry, left, right, join := f.NewBlock("entry", nil), f.NewBlock("left", nil), f.NewBlock("right", nil), f.NewBlock("join", nil)
		f.SetBlocks([]*mir.Block{entry, left, right, join})
		for _, edge := range [][2]*mir.Block{{entry, left}, {entry, right}, {left, join}, {right, join}} {
			mir.Connect(mir.LaneGraph, edge[0], edge[1])
		}
		x, y, fresh := f.NewTemp(machine.VGPRs(1), nil), f.NewTemp(machine.VGPRs(1), nil), f.NewTemp(machine.VGPRs(1), nil)
		mir.Insert(mir.AtEnd(entry), nil, mir.Content{Op: mir.Entry, Defs: []mir.Operand{x}})
		mir.Insert(mir.AtEnd(left), nil, machine.Copy(y, x))
		mir.Insert(mir.AtEnd(join), nil, content(x, y, fresh))
		if got := fmt.Sprint(SSA(f)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func phi(result mir.Operand, args ...mir.Operand) mir.Content {
	return mir.Content{Op: mir.Phi, Defs: []mir.Operand{result}, Args: args}
}

package verify

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/target"
)

// choices is an allocation, right or wrong, of a loop in which x is live throughout,
// y is spilled before it and reloaded after, and a counter goes round through a call.
type choices struct {
	x, counter, next, phiReadsNext int
	otherSlot                      bool
}

func loopWith(c choices) *machine.Function {
	f := &machine.Function{Set: isa.Named("gfx900"), Function: mir.NewUnit(machine.Syntax{Set: isa.Named("gfx900")}, nil).NewFunction(nil), Options: new(target.Defaults()),
		Resources: machine.Resources{Usable: machine.Files}}
	var blocks []*mir.Block
	for _, name := range []string{"entry", "loop", "exit"} {
		blocks = append(blocks, f.NewBlock(name, nil))
	}
	f.SetBlocks(blocks)
	entry, loop, exit := blocks[0], blocks[1], blocks[2]
	for _, edge := range [][2]*mir.Block{{entry, loop}, {loop, loop}, {loop, exit}} {
		mir.Connect(mir.LaneGraph, edge[0], edge[1])
	}
	slots := map[bool]*mir.FrameObject{false: {Kind: mir.SpillSlot, Size: 4}, true: {Kind: mir.SpillSlot, Size: 4}}
	f.AddObject(slots[false])
	f.AddObject(slots[true])
	temp := func() func(int) mir.Operand {
		o := f.NewTemp(machine.VGPRs(1), nil)
		o.Flags = mir.Assigned
		return func(n int) mir.Operand {
			o.Reg = mir.Reg(isa.V(n))
			return o
		}
	}
	x, y, counter, next, sum := temp(), temp(), temp(), temp(), temp()
	add := func(b *mir.Block, op mir.Op, defs []mir.Operand, args ...mir.Operand) {
		mir.Insert(mir.AtEnd(b), nil, mir.Content{Op: op, Defs: defs, Args: args})
	}
	add(entry, mir.Entry, []mir.Operand{x(0), y(1)})
	add(entry, machine.Spill, nil, y(1), f.AddressOf(slots[false], 0))
	add(entry, mir.Copy, []mir.Operand{x(c.x)}, x(0))
	add(loop, mir.Phi, []mir.Operand{counter(c.counter)}, mir.Imm(0, 1), next(c.phiReadsNext))
	add(loop, mir.Op(isa.VAddU32), []mir.Operand{next(c.next)}, counter(c.counter), x(c.x))
	mir.Insert(mir.AtEnd(loop), nil, mir.Content{Op: machine.Call, Extra: &machine.Callee{}})
	add(exit, machine.Reload, []mir.Operand{y(2)}, f.AddressOf(slots[c.otherSlot], 0))
	add(exit, mir.Op(isa.VAddU32), []mir.Operand{sum(0)}, y(2), y(2))
	return f
}

func TestAllocation(t *testing.T) {
	for name, test := range map[string]struct {
		choices
		want string
	}{
		"right":                              {choices{40, 0, 41, 41, false}, "<nil>"},
		"overwritten only on the second lap": {choices{40, 0, 40, 40, false}, "dword 0 of %1 is not where it is read"},
		"a phi takes a live register":        {choices{40, 40, 41, 41, false}, "dword 0 of %1 is not where it is read"},
		"clobbered by the call":              {choices{5, 0, 41, 41, false}, "dword 0 of %1 is not where it is read"},
		"a phi reads the wrong register":     {choices{40, 0, 41, 42, false}, "on the edge from bb2.loop"},
		"reloaded from the wrong slot":       {choices{40, 0, 41, 41, true}, "dword 0 of %2 is not where it is read"},
	} {
		if got := fmt.Sprint(Allocation(loopWith(test.choices))); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestTuplesMustBeAlignedAndInTheirBank(t *testing.T) {
	for _, test := range []struct {
		cpu  string
		bank mir.Bank
		reg  isa.Reg
		want string
	}{
		{"gfx900", mir.Vector, isa.V(1), "<nil>"},
		{"gfx90a", mir.Vector, isa.V(1), "does not start at a multiple of 2"},
		{"gfx90a", mir.Accumulator, isa.A(2), "<nil>"},
		{"gfx90a", mir.Accumulator, isa.A(3), "does not start at a multiple of 2"},
		{"gfx90a", mir.Accumulator, isa.V(2), "no register of its bank"},
		{"gfx90a", mir.Vector, isa.V(254), "no register of its bank"},
	} {
		set := isa.Named(test.cpu)
		f := &machine.Function{Set: set, Function: mir.NewUnit(machine.Syntax{Set: set}, nil).NewFunction(nil)}
		f.AppendBlock(f.NewBlock("entry", nil))
		tuple := f.NewTemp(mir.Class{Bank: test.bank, Size: 4}, nil)
		tuple.Reg, tuple.Flags = mir.Reg(test.reg), mir.Assigned
		mir.Insert(mir.AtEnd(f.Blocks()[0]), nil, machine.Copy(tuple, mir.Operand{Class: tuple.Class}))
		if got := fmt.Sprint(Allocation(f)); !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

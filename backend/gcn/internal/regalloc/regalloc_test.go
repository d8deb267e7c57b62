package regalloc_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/flow"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regalloc"
	"wavestep/backend/gcn/internal/spill"
	"wavestep/backend/gcn/internal/verify"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

var functions = flag.Uint64("functions", 30, "how many functions to generate for each CPU")

// TestAllocationCannotFailAfterSpilling gives the spiller and the allocator functions that are crowded
// with tuples of every size. On gfx90a they must be aligned, and some are in accumulators.
func TestAllocationCannotFailAfterSpilling(t *testing.T) {
	for _, cpu := range []string{"gfx900", "gfx908", "gfx90a", "gfx1100"} {
		t.Run(cpu, func(t *testing.T) {
			set := isa.Named(cpu)
			var spilled analysis.Registers
			for seed := range *functions {
				f := generate(t, set, seed, 12+int(seed*37%500))
				if err := allocate(f); err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				spilled = spilled.Max(f.Resources.Spilled)
			}
			if spilled.VGPRs == 0 || spilled.SGPRs == 0 || spilled.AGPRs == 0 && set.AGPRs > 0 {
				t.Errorf("the functions are too easy: at most %v are spilled", spilled)
			}
		})
	}
}

func TestVGPRsAndAGPRsKeepToOneBudget(t *testing.T) {
	set := isa.Named("gfx90a")
	for seed := range uint64(20) {
		budget := 256 + 8*int(seed)           // enough for the widest instruction in both banks
		f := generate(t, set, seed, budget/2) // the attribute counts either bank
		if err := allocate(f); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		usable := f.Resources.Usable
		if taken := analysis.WithAGPRs(set.CPU, usable[mir.Vector].Len(), usable[mir.Accumulator].Len()); taken > budget {
			t.Errorf("seed %d: %d registers are usable, but the budget is %d", seed, taken, budget)
		}
	}
}

func allocate(f *machine.Function) error {
	flow.Masks(f)
	if err := verify.SSA(f); err != nil {
		return err
	}
	pressure, err := spill.Run(f)
	if err != nil {
		return err
	}
	if err := regalloc.Run(f, pressure); err != nil {
		return err
	}
	return verify.Allocation(f)
}

// generator writes machine IR whose variables all live to the end. No stage
// under test asks what an opcode computes, so one stands for all, with operands of any class.
type generator struct {
	*rand.Rand
	f         *machine.Function
	block     *mir.Block
	variables []mir.Operand
}

const compute = mir.Op(isa.VAdd3U32)

func generate(t *testing.T, set *isa.Set, seed uint64, budget int) *machine.Function {
	module, err := parse.Module("test.ll", fmt.Sprintf(
		`define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,256" "amdgpu-num-vgpr"="%d" { ret void }`, budget))
	if err != nil {
		t.Fatal(err)
	}
	source, err := module.Globals[0].Body()
	if err != nil {
		t.Fatal(err)
	}
	f := &machine.Function{Function: mir.NewUnit(machine.Syntax{Set: set}, nil).NewFunction(source),
		CPU: set.CPU, Set: set, Options: new(target.Defaults())}
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 2)), f: f}
	g.start(f.NewBlock("entry", nil))
	g.add(mir.Entry, nil)
	widest := []int{3, 5, 9, 32}[g.IntN(4)]
	for range 8 + g.IntN(60) {
		g.variables = append(g.variables, g.define(g.class(widest), mir.Imm(0, 1)))
	}
	g.statements(3)
	for _, v := range g.variables {
		g.define(machine.VGPRs(1), v)
	}
	g.add(machine.Return, nil)
	return f
}

func (g *generator) class(widest int) mir.Class {
	class := mir.Class{Bank: mir.Vector, Size: uint8(1 + g.IntN(widest))}
	switch n := g.IntN(6); {
	case n < 2:
		return machine.SGPRs(1 << g.IntN(4))
	case n < 4 && g.f.Set.AGPRs > 0:
		class.Bank = mir.Accumulator
	}
	if g.IntN(3) == 0 {
		class.Size = 1
	}
	return class
}

func (g *generator) start(b *mir.Block) {
	g.f.AppendBlock(b)
	g.block = b
}

func (g *generator) add(op mir.Op, defs []mir.Operand, args ...mir.Operand) *mir.Inst {
	return mir.Insert(mir.AtEnd(g.block), nil, mir.Content{Op: op, Defs: defs, Args: args})
}

func (g *generator) fresh(class mir.Class) []mir.Operand {
	return []mir.Operand{g.f.NewTemp(class, nil)}
}

func (g *generator) define(class mir.Class, from mir.Operand) mir.Operand {
	return g.add(compute, g.fresh(class), from, mir.Imm(1, 1), mir.Imm(2, 1)).Defs()[0]
}

func (g *generator) pick() mir.Operand { return g.variables[g.IntN(len(g.variables))] }

func (g *generator) statements(depth int) {
	for range 1 + g.IntN(8) {
		switch kind := g.IntN(8); {
		case kind == 0 && depth > 0:
			g.branch(depth - 1)
		case kind == 1 && depth > 0:
			g.loop(depth - 1)
		default:
			v := &g.variables[g.IntN(len(g.variables))]
			*v = g.f.Operand(g.update(*v).Temp())
		}
	}
}

// update returns a new value for a variable.
func (g *generator) update(old mir.Operand) mir.Operand {
	result := g.fresh(old.Class)
	args := []mir.Operand{g.pick(), g.pick(), g.pick()}
	switch g.IntN(8) {
	case 0:
		result[0].Flags = mir.EarlyClobber
	case 1:
		args = append(args, old) // which ties it to the result
	case 2:
		return g.shuffle(old)
	case 3:
		g.call()
	case 4:
		asm := &machine.Asm{}
		for _, bank := range machine.Banks[1:] {
			asm.Clobbers.Add(mir.Reg(machine.FirstReg[bank])+mir.Reg(g.IntN(64)), 1+g.IntN(5))
		}
		mir.Insert(mir.AtEnd(g.block), nil, mir.Content{Op: machine.InlineAsm, Extra: asm})
	case 5:
		if old.Class.Bank != mir.Scalar { // by way of VGPRs, from whichever bank
			through := g.add(mir.Copy, g.fresh(machine.VGPRs(int(old.Class.Size))), old).Defs()[0]
			return g.add(mir.Copy, result, through).Defs()[0]
		}
	}
	return g.add(compute, result, args...).Defs()[0]
}

// shuffle takes a tuple apart, changes one part, and puts them together in another order.
func (g *generator) shuffle(tuple mir.Operand) mir.Operand {
	var parts []mir.Operand
	for left := int(tuple.Class.Size); left > 0; {
		size := 1
		if tuple.Class.Bank != mir.Scalar {
			size += g.IntN(min(left, 4))
		}
		parts = append(parts, g.f.NewTemp(mir.Class{Bank: tuple.Class.Bank, Size: uint8(size)}, nil))
		left -= size
	}
	g.add(mir.Split, slices.Clone(parts), tuple)
	parts[0] = g.define(parts[0].Class, parts[0])
	g.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return g.add(mir.Compose, g.fresh(tuple.Class), parts...).Defs()[0]
}

func (g *generator) call() {
	content := mir.Content{Op: machine.Call, Extra: &machine.Callee{}, Args: []mir.Operand{g.define(machine.SGPRs(2), g.pick())}}
	for n := range g.IntN(4) {
		content.Args = append(content.Args, g.define(machine.VGPRs(1), g.pick()).In(mir.Reg(isa.V(n))))
	}
	mir.Insert(mir.AtEnd(g.block), nil, content)
}

func (g *generator) jump(to *mir.Block) {
	g.add(mir.Jump, nil)
	mir.Connect(mir.LaneGraph, g.block, to)
}

// fork ends the block with a divergent branch.
func (g *generator) fork(taken, other *mir.Block) {
	g.add(machine.BranchLanes, nil, g.define(g.f.Mask(), g.pick()))
	mir.Connect(mir.LaneGraph, g.block, taken)
	mir.Connect(mir.LaneGraph, g.block, other)
}

// join gives each variable a phi of its values on the ways in. Lanes may come by any,
// so a scalar goes back to the value that it had before they parted.
func (g *generator) join(before []mir.Operand, ways ...[]mir.Operand) (phis []*mir.Inst) {
	g.variables = slices.Clone(before)
	for i, v := range before {
		if v.Class.Bank == mir.Scalar {
			continue
		}
		var args []mir.Operand
		for _, way := range ways {
			args = append(args, way[i])
		}
		phi := g.add(mir.Phi, g.fresh(v.Class), args...)
		g.variables[i] = phi.Defs()[0]
		phis = append(phis, phi)
	}
	return phis
}

func (g *generator) branch(depth int) {
	arms := []*mir.Block{g.f.NewBlock("then", nil), g.f.NewBlock("else", nil)}
	end := g.f.NewBlock("end", nil)
	g.fork(arms[0], arms[1])
	before := g.variables
	var ways [][]mir.Operand
	for _, arm := range arms {
		g.start(arm)
		g.variables = slices.Clone(before)
		g.statements(depth)
		g.jump(end)
		ways = append(ways, g.variables)
	}
	g.start(end)
	g.join(before, ways...)
}

func (g *generator) loop(depth int) {
	head, latch := g.f.NewBlock("head", nil), g.f.NewBlock("latch", nil)
	leave, exit := g.f.NewBlock("leave", nil), g.f.NewBlock("exit", nil)
	before := g.variables
	g.jump(head)
	g.start(head)
	phis := g.join(before, before)
	g.statements(depth)
	g.fork(latch, leave)
	carried := slices.DeleteFunc(slices.Clone(g.variables), func(v mir.Operand) bool { return v.Class.Bank == mir.Scalar })
	for i, phi := range phis {
		content := phi.Clone()
		content.Args = append(content.Args, carried[i])
		phi.Set(content)
	}
	g.start(latch)
	g.jump(head)
	g.start(leave)
	g.jump(exit)
	g.start(exit)
	g.join(before, g.variables)
}

package reduce

import (
	"fmt"
	"slices"

	"wavestep/ir"
)

// cut is one way to make IR smaller. It need not leave the IR valid.
type cut struct {
	what string
	// coarse cuts are repeated for as long as instructions go, before the others are tried.
	coarse bool
	make   func(*draft, picker)
}

// picker is asked at each site in turn whether to cut there.
type picker func() bool

var cuts = []cut{
	{"functions", true, dropBodies},
	{"debug information", true, dropDebugInfo},
	{"branches", true, takeBranch(0)},
	{"branches", true, takeBranch(1)},
	{"instructions", true, replaceInsts(zero)},
	{"unused values", true, dropDead},
	{"variables", true, dropVariables},
	{"blocks", true, joinBlocks},
	{"cases", false, dropCases},
	{"returns", false, returnEarly},
	{"instructions for operands", false, replaceInsts(operand(0))},
	{"instructions for operands", false, replaceInsts(operand(1))},
	{"instructions for parameters", false, instsToParams},
	{"operands", false, zeroOperands},
	{"parameters", false, dropParams},
	{"attributes", false, dropAttributes},
	{"flags", false, dropFlags},
	{"metadata", false, dropMetadata},
}

// thin drops the picked items.
func thin[S ~[]E, E any](items S, pick picker) S {
	return slices.DeleteFunc(slices.Clone(items), func(E) bool { return pick() })
}

// dropBodies turns definitions into declarations, which stay only while something uses them.
func dropBodies(d *draft, pick picker) {
	d.functions = slices.DeleteFunc(d.functions, func(f *function) bool {
		if !pick() {
			return false
		}
		g := f.Global()
		g.Source, g.Personality, g.Meta, g.Placement, g.Linkage = nil, nil, nil, nil, ""
		return true
	})
}

// dropVariables drops the variables and aliases that no function uses, and the contents of the others.
func dropVariables(d *draft, pick picker) {
	used := map[*ir.Global]bool{}
	for _, f := range d.functions {
		for _, g := range f.Global().Mentions() {
			used[g] = true
		}
	}
	d.Globals = slices.DeleteFunc(d.Globals, func(g *ir.Global) bool {
		content, _ := g.Init.(*ir.Const)
		if used[g] && content != nil && content.Kind() == ir.AggregateConst && pick() {
			g.Init = ir.Zero(g.ValueType)
		}
		return g.Kind != ir.FunctionGlobal && !used[g] && pick()
	})
}

// A substitute returns what is to stand for an instruction's result, or nil. None gives poison,
// on which any result is right.
type substitute func(*ir.Inst) ir.Value

func zero(inst *ir.Inst) ir.Value { return ir.Zero(inst.Type()) }

// operand substitutes the n-th operand that has the type of the result, and is no constant.
func operand(n int) substitute {
	return func(inst *ir.Inst) ir.Value {
		fitting := slices.DeleteFunc(slices.Clone(inst.Operands()), func(v ir.Value) bool {
			return v.Type() != inst.Type() || ir.IsConstant(v) || v == ir.Value(inst)
		})
		if n >= len(fitting) {
			return nil
		}
		return fitting[n]
	}
}

func replaceInsts(with substitute) func(*draft, picker) {
	return func(d *draft, pick picker) {
		// Each cut changes the operands of later instructions, so the sites are settled first.
		var picked []*ir.Inst
		for _, inst := range d.insts() {
			if !inst.Op.IsTerminator() && with(inst) != nil && pick() {
				picked = append(picked, inst)
			}
		}
		for _, inst := range picked {
			if v := with(inst); v != nil {
				ir.ReplaceUses(inst, v)
				inst.Erase()
			}
		}
	}
}

// instsToParams has the caller supply a result, which frees what it was computed from.
func instsToParams(d *draft, pick picker) {
	roots := d.roots()
	for f, inst := range d.insts() {
		if !roots[f] || inst.Op.IsTerminator() || len(inst.Uses()) == 0 || !pick() {
			continue
		}
		name := inst.Name()
		if name.Text == "" {
			name = ir.Name{Text: fmt.Sprint("arg", len(f.params), ".", name.Number)}
		}
		f.params = append(f.params, param{name: name, typ: inst.Type()})
		ir.ReplaceUses(inst, ir.Spelled(inst.Type(), "%"+name.String()))
		inst.Erase()
	}
}

func dropParams(d *draft, pick picker) {
	roots := d.roots()
	for _, f := range d.functions {
		var kept []param
		for i, arg := range f.Args() {
			switch {
			case !roots[f] || len(arg.Uses()) > 0 || !pick():
				kept = append(kept, f.params[i])
			case arg.Name().Text == "":
				// The print numbers the values, and must not count this one.
				ir.Define(arg, ir.Name{Text: "unused"}, ir.Pos{})
			}
		}
		f.params = kept
	}
}

// dropDead drops, a function at a time, all that has no effect.
func dropDead(d *draft, pick picker) {
	for _, f := range d.functions {
		pending := f.InstList()
		isDead := func(inst *ir.Inst) bool { return !inst.Op.IsTerminator() && inst.IsDead() }
		if !slices.ContainsFunc(pending, isDead) || !pick() {
			continue
		}
		for _, inst := range slices.Backward(pending) {
			if isDead(inst) {
				inst.Erase()
			}
		}
	}
}

func zeroOperands(d *draft, pick picker) {
	for _, inst := range d.insts() {
		for i, v := range inst.Operands() {
			if _, isLocal := v.(ir.Local); isLocal && v.Type() != ir.Label && !v.Type().IsPointer() && pick() {
				inst.SetOperand(i, ir.Zero(v.Type()))
			}
		}
	}
}

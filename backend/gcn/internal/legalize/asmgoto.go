package legalize

// A jump out of inline assembly would pass by the code that switches lanes and moves
// registers on an edge. So each label becomes one inside the text, where a result
// is set to its number, and a switch on that result then takes the edge.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// containJumps turns each callbr whose assembly names a label into a call and a switch.
func containJumps(f *ir.Function) {
	for b := range f.Blocks() {
		end := b.Terminator()
		if end.Op != ir.CallBr {
			continue
		}
		if asm, jumps := withOwnLabels(end.Operand(0).(*ir.InlineAsm)); jumps {
			rewrite.Step(f, "asm-goto", end, func() { callAndSwitch(end, asm) },
				"the assembly now says which of its labels it jumped to, and a switch goes there")
		}
	}
}

// withOwnLabels returns assembly that gives, as a last result, the number of the label
// that it jumped to, or 0. It reports whether the text names any label.
func withOwnLabels(asm *ir.InlineAsm) (_ *ir.InlineAsm, jumps bool) {
	constraints := strings.Split(asm.Constraints, ",")
	isLabel := func(constraint string) bool { return strings.HasPrefix(constraint, "!") }
	firstLabel := slices.IndexFunc(constraints, isLabel)
	if firstLabel < 0 {
		return asm, false
	}
	outputs := slices.IndexFunc(constraints, func(constraint string) bool { return !strings.HasPrefix(constraint, "=") })
	others := slices.DeleteFunc(slices.Clone(constraints), isLabel)
	labels := len(constraints) - len(others)
	label := func(n int) string { return fmt.Sprint(".Lgoto${:uid}_", n) }

	contained := *asm
	contained.Constraints, contained.SideEffect = strings.Join(slices.Insert(others, outputs, "=s"), ","), true
	contained.Text = machine.AsmOperand.ReplaceAllStringFunc(asm.Text, func(match string) string {
		groups := machine.AsmOperand.FindStringSubmatch(match)
		switch n, err := strconv.Atoi(groups[1] + groups[2]); {
		case err != nil || n < outputs:
			return match
		case firstLabel <= n && n < firstLabel+labels:
			jumps = true
			return label(n - firstLabel + 1)
		default:
			return fmt.Sprintf("${%d:%s}", n+1, groups[3])
		}
	})
	for n := range labels + 1 {
		if n > 0 {
			contained.Text += fmt.Sprintf("\ns_branch %s\n%s:", label(0), label(n))
		}
		contained.Text += fmt.Sprintf("\ns_mov_b32 $%d, %d", outputs, n)
	}
	contained.Text += "\n" + label(0) + ":"
	return &contained, jumps
}

func callAndSwitch(end *ir.Inst, asm *ir.InlineAsm) {
	b, targets := rewrite.Before(end), end.Block().Succs()
	t := ir.I32
	if old := end.Type(); old.Kind == ir.StructKind {
		t = ir.Struct(false, append(slices.Clone(old.Fields), ir.I32)...)
	} else if old != ir.Void {
		t = ir.Struct(false, old, ir.I32)
	}
	props, site := end.Props(), *end.Site
	site.FuncType, site.ResultAttrs = ir.Func(t, false, site.FuncType.Fields...), nil
	props.Op, props.Site = ir.Call, &site
	call := b.Add(props, t, append([]ir.Value{asm}, end.Operands()[1:end.NumOperands()-len(targets)]...)...)

	var taken, result ir.Value = call, nil
	if end.Type() != ir.Void {
		taken = b.ExtractValue(call, len(t.Fields)-1)
	}
	if end.Type().Kind == ir.StructKind {
		result = ir.Poison(end.Type())
		for k := range end.Type().Fields {
			result = b.InsertValue(result, b.ExtractValue(call, k), k)
		}
	} else if end.Type() != ir.Void {
		result = b.ExtractValue(call, 0)
	}
	operands := []ir.Value{taken, targets[0]}
	for k, target := range targets[1:] {
		operands = append(operands, ir.ConstInt(ir.I32, int64(k+1)), target)
	}
	b.Add(ir.Props{Op: ir.Switch}, ir.Void, operands...)
	rewrite.Replace(end, result)
}

// Package screen refuses, before lowering starts, what no back end has code for.
package screen

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"wavestep/backend/internal/code"
	"wavestep/backend/internal/split"
	"wavestep/ir"
)

// Limits on one value, far above what registers can hold.
const (
	maxScalars = 4096
	maxIntBits = 1024
)

var asmOperand = regexp.MustCompile(`\$\$|\$\{?(\d+)`)

// Labels refuses a callbr whose assembly can jump. Its labels are the last operands.
func Labels(f *ir.Function) error {
	for b := range f.Blocks() {
		end := b.Terminator()
		if end.Op != ir.CallBr {
			continue
		}
		asm, ok := end.Operand(0).(*ir.InlineAsm)
		if !ok {
			return code.Refuse(end, "a callbr of anything but inline assembly")
		}
		constraints := strings.Split(asm.Constraints, ",")
		for _, match := range asmOperand.FindAllStringSubmatch(asm.Text, -1) {
			if n, err := strconv.Atoi(match[1]); err == nil && n < len(constraints) && strings.HasPrefix(constraints[n], "!") {
				return code.Refuse(end, "inline assembly that jumps to a label")
			}
		}
	}
	return nil
}

// Values refuses the instructions and types that lowering has no way to treat.
func Values(f *ir.Function) error {
	for _, arg := range f.Args() {
		if what := unfit(arg.Type(), f.Layout()); what != "" {
			return code.Refuse(nil, "%s, the type of %v", what, arg)
		}
	}
	for inst := range f.Insts() {
		switch inst.Op {
		case ir.IndirectBr, ir.Resume, ir.CatchSwitch, ir.CatchRet, ir.CleanupRet, ir.VAArg:
			return code.Refuse(inst, "the instruction %v", inst.Op)
		}
		for k := -1; k < inst.NumOperands(); k++ {
			v := ir.Value(inst)
			if k >= 0 {
				v = inst.Operand(k)
			}
			if what := unfit(v.Type(), f.Layout()); what != "" {
				return code.Refuse(inst, "%s", what)
			}
			if c, ok := v.(*ir.Const); ok && c.Kind() == ir.SpelledConst {
				return code.Refuse(inst, "the constant %v", c)
			}
		}
	}
	return nil
}

// unfit names what is wrong with a type, or returns "".
func unfit(t *ir.Type, layout *ir.DataLayout) string {
	switch {
	case t.Scalable || t.Kind == ir.TargetKind || t.IsFloat() && t.Bits > 64:
		return fmt.Sprint("the type ", t)
	case t.IsPointer() && layout.Bits(t) != 32 && layout.Bits(t) != 64:
		return fmt.Sprint("pointers of address space ", t.Space)
	case t.IsInt() && t.Bits > maxIntBits:
		return fmt.Sprintf("integers of more than %d bits", maxIntBits)
	case t.Len > maxScalars || split.Scalars(t) > maxScalars:
		return fmt.Sprintf("values of more than %d scalars", maxScalars)
	case t.IsVector() || t.Kind == ir.ArrayKind:
		return unfit(t.Elem, layout)
	}
	for _, field := range t.Fields {
		if what := unfit(field, layout); what != "" {
			return what
		}
	}
	return ""
}

package legalize

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/backend/internal/code"
	"wavestep/backend/internal/rewrite"
	"wavestep/backend/internal/screen"
	"wavestep/backend/internal/structure"
	"wavestep/ir"
	"wavestep/passes"
)

// maxValues bounds a kernel, which nested inlining can grow exponentially.
const maxValues = 1 << 20

// inliner holds the bodies of all that a kernel calls.
type inliner struct {
	kernel *ir.Function
	bodies ir.Bodies
	loaded map[ir.Name]*ir.Function // nil while the function's own callees are being loaded
	sizes  map[ir.Name]int          // in values, with all calls inlined
}

// Inline replaces every call by the body of its callee, since the hardware has no stack for calls.
func Inline(f *ir.Function, bodies ir.Bodies) error {
	in := &inliner{f, bodies, map[ir.Name]*ir.Function{}, map[ir.Name]int{}}
	if err := in.load(f); err != nil {
		return err
	}
	for {
		structure.Clean(f)
		calls := callsIn(f)
		if len(calls) == 0 {
			return nil
		}
		// Going backwards, splitting a block at a call never moves an instruction twice.
		for _, call := range slices.Backward(calls) {
			rewrite.Step(f, "inline", call, func() { passes.Inline(call, in.loaded[call.Callee().Name]) },
				"R600 has no calls, so the body of %v takes the place of this one", call.Callee())
		}
	}
}

func callsIn(f *ir.Function) (calls []*ir.Inst) {
	for inst := range f.Insts() {
		if inst.Op.IsCall() && inst.Intrinsic() == ir.NotIntrinsic {
			calls = append(calls, inst)
		}
	}
	return calls
}

// load reads what a function calls, and refuses what cannot be inlined.
func (in *inliner) load(f *ir.Function) error {
	if err := screen.CallBrs(f); err != nil {
		return err
	}
	name := f.Global().Name
	in.loaded[name], in.sizes[name] = nil, f.NumIDs()
	for _, call := range callsIn(f) {
		if err := in.loadCallee(call); err != nil {
			return err
		}
		in.sizes[name] += in.sizes[call.Callee().Name]
		if in.sizes[name] > maxValues {
			return code.Refuse(call, "inlining on R600 that takes a kernel past %d values", maxValues)
		}
	}
	in.loaded[name] = f
	return nil
}

func (in *inliner) loadCallee(call *ir.Inst) error {
	g := call.Callee()
	if _, isAsm := call.Operand(0).(*ir.InlineAsm); isAsm {
		return code.Refuse(call, "inline assembly on R600")
	} else if g == nil {
		return code.Refuse(call, "an indirect call on R600")
	}
	owner := cmp.Or(g.SplitFrom, g)
	switch body, seen := in.loaded[g.Name]; {
	case body != nil:
		return nil
	case seen:
		return code.Refuse(call, "the recursion of %v on R600", g)
	case owner.Source == nil:
		return code.Refuse(call, "a call of the external function %v on R600", g)
	case g.ValueType.Variadic:
		return code.Refuse(call, "a call of the variadic function %v on R600", g)
	}
	whole := in.kernel
	if owner.Name != whole.Global().Name {
		var err error
		whole, err = in.bodies(owner)
		if err != nil {
			return err
		}
	}
	for _, part := range whole.WithParts() {
		if part.Global().Name == g.Name {
			return in.load(part)
		}
	}
	return fmt.Errorf("%v has no part %v", owner, g)
}

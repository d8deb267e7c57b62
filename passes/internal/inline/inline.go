// Package inline is always-inline: it replaces each call of an alwaysinline
// function with a copy of its body. Callees are compiled first, so the copy has
// had its own calls inlined, and one pass over the caller is enough.
package inline

import (
	"slices"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/trace"
)

const (
	ruleInline trace.Rule = "inline"

	// maxValues bounds a caller.
	maxValues = 1 << 18
	// maxNested bounds what is copied again, having been inlined into the callee. Without
	// it, each level of a chain that doubles would come close to maxValues.
	maxNested = 1 << 14
	// leftCallWeight is what an alwaysinline call that stayed counts towards maxNested.
	// Above the level that was declined, it is these calls that double.
	leftCallWeight = 1 << 10
)

// Run inlines into f the bodies that callees gives, which it only reads.
func Run(f *ir.Function, callees ir.Bodies) {
	if callees == nil {
		return
	}
	var calls []*ir.Inst
	for inst := range f.Insts() {
		if inst.Callee() != nil && inst.Intrinsic() == ir.NotIntrinsic {
			calls = append(calls, inst)
		}
	}
	// Going backwards, splitting a block at a call never moves an instruction twice.
	for _, call := range slices.Backward(calls) {
		consider(call, callees)
	}
}

// mayBecomeStub reports whether amdgpu-rewrite-out-arguments could have made a
// function alwaysinline. No other callee needs to be compiled to find out.
func mayBecomeStub(g *ir.Global) bool {
	return g.Source != nil && slices.ContainsFunc(g.ValueType.Fields, (*ir.Type).IsPointer)
}

func consider(call *ir.Inst, callees ir.Bodies) bool {
	g, marked := call.Callee(), call.CallHas("alwaysinline")
	if g.SplitFrom != nil || !marked && !mayBecomeStub(g) {
		return false
	}
	callee, err := callees(g)
	if !marked && (err != nil || !callee.Global().Attrs.Has("alwaysinline")) {
		return false
	}
	caller := call.Block().Function()
	rec := caller.Recorder()
	defer rec.Begin(trace.Visit, call.Ref(), trace.Say("visits %v", call)).End()
	try := rec.Try(ruleInline, call.Ref())
	defer try.End()
	if err != nil {
		return try.Decline("there is no finished body to copy: %v", err)
	}
	if why := obstacleAtCall(call, callee.Global()); why != "" {
		return try.Decline("the call to %v stays: %s", g, why)
	}
	size, nested := 0, 0
	for inst := range callee.Insts() {
		if why := obstacleInBody(inst, caller); why != "" {
			return try.Decline("the call to %v stays: %s", g, why)
		}
		size++
		nested += nestedWeight(inst)
	}
	if nested > maxNested {
		return try.Decline("the call to %v stays: what was inlined into it counts as %d instructions, the limit is %d", g, nested, maxNested)
	}
	if caller.NumIDs()+size > maxValues {
		return try.Decline("%d more instructions from %v would take the caller past %d values", size, g, maxValues)
	}
	if !try.Fire("%v is alwaysinline; instructions to copy: %d", g, size) {
		return false
	}
	Expand(call, callee)
	return true
}

// nestedWeight returns what an instruction of a callee counts towards maxNested.
func nestedWeight(inst *ir.Inst) int {
	switch origin := inst.Origin(); {
	case origin == nil || origin.Op != ir.Call:
		return 0
	case inst.Op == ir.Call && inst.CallHas("alwaysinline"):
		return leftCallWeight
	}
	return 1
}

func obstacleAtCall(call *ir.Inst, callee *ir.Global) string {
	caller := call.Block().Function().Global()
	switch {
	case call.Op != ir.Call:
		return "it ends its block, and only plain calls are inlined"
	case call.Site.Attrs.Has("noinline"):
		return "it is marked noinline"
	case call.Flags.Has(ir.MustTail):
		return "it is musttail"
	case len(call.Site.Bundles) > 0:
		return "it has operand bundles"
	case call.Site.Conv != callee.Conv:
		return "its calling convention is not the callee's"
	case analysis.MayBeReplaced(callee):
		return "the linker may choose another definition"
	case callee.ValueType.Variadic:
		return "the callee is variadic"
	case callee.Attrs.Has("strictfp") != caller.Attrs.Has("strictfp"):
		return "only one of the two functions is strictfp"
	case callee.GC != "" && callee.GC != caller.GC:
		return "the callee has another garbage collector"
	}
	return ""
}

func obstacleInBody(inst *ir.Inst, caller *ir.Function) string {
	switch {
	case inst.Op == ir.IndirectBr:
		return "the callee takes the addresses of its blocks"
	case inst.Flags.Has(ir.MustTail):
		return "the callee makes a musttail call"
	case inst.Op.IsCall() && inst.CallHas("returns_twice"):
		return "the callee calls a function that returns twice"
	case inst.Callee() != nil && ir.Same(inst.Callee(), inst.Block().Function().Global()):
		return "the callee is recursive"
	case inst.Op.IsPad() || inst.Op == ir.Resume:
		if own := caller.Global().Personality; own == nil || !ir.Same(own, inst.Block().Function().Global().Personality) {
			return "the callee handles exceptions with another personality"
		}
	}
	return ""
}

package verify

import (
	"errors"
	"fmt"
	"slices"

	"wavestep/ir"
)

// limit is something that a calling convention rules out.
type limit uint8

const (
	noResult limit = 1 << iota
	noVarargs
	noSRet
	noStackArgs
	noCalls

	shader = noVarargs | noSRet | noStackArgs | noCalls
)

const (
	chainConv         ir.CallConv = "amdgpu_cs_chain"
	chainPreserveConv ir.CallConv = "amdgpu_cs_chain_preserve"
	wholeWaveConv     ir.CallConv = "amdgpu_gfx_whole_wave"
)

var conventionLimits = map[ir.CallConv]limit{
	ir.KernelConv: shader | noResult, chainConv: shader | noResult, chainPreserveConv: shader | noResult,
	ir.SPIRKernel: noResult | noVarargs | noSRet | noCalls,
	"amdgpu_vs":   shader, "amdgpu_hs": shader, "amdgpu_gs": shader, "amdgpu_ps": shader, "amdgpu_cs": shader,
	"amdgpu_ls": noCalls, "amdgpu_es": noCalls, wholeWaveConv: noVarargs | noCalls,
	ir.FastConv: noVarargs, "coldcc": noVarargs, "intel_ocl_bicc": noVarargs, "ptx_kernel": noVarargs, "ptx_device": noVarargs,
}

// IsCallable reports whether a call may have a convention.
func IsCallable(conv ir.CallConv) bool { return conventionLimits[conv]&noCalls == 0 }

// checkConvention holds a function's header against its calling convention.
func checkConvention(g *ir.Global) error {
	t, limits := g.ValueType, conventionLimits[g.Conv]
	switch {
	case g.IsKernel() && t.Elem != ir.Void:
		return fmt.Errorf("a kernel must return void, not %v", t.Elem)
	case limits&noResult != 0 && t.Elem != ir.Void:
		return fmt.Errorf("a function that is %s must return void, not %v", g.Conv, t.Elem)
	case limits&noVarargs != 0 && t.Variadic:
		return fmt.Errorf("a function that is %s cannot take '...'", g.Conv)
	case g.Conv == wholeWaveConv && (len(t.Fields) == 0 || t.Fields[0] != ir.I1 || has(g.Param(0), "inreg")):
		return fmt.Errorf("the first parameter of a function that is %s must be an i1 that is not inreg", g.Conv)
	case g.Conv == "x86_intrcc" && len(t.Fields) > 0 && !has(g.Param(0), "byval"):
		return fmt.Errorf("the first parameter of a function that is %s must be byval", g.Conv)
	}
	for index, attrs := range g.ParamAttrs {
		for _, a := range attrs {
			switch {
			case a.Type == nil:
			case a.Key == "sret" && limits&noSRet != 0, a.Key != "sret" && a.Key != "byref" && limits&noStackArgs != 0:
				return fmt.Errorf("on parameter %d, a function that is %s cannot have %s", index+1, g.Conv, a.Key)
			case a.Key == "byref" && limits&noStackArgs != 0 && namesTarget(g.Module) && t.Fields[index].Space == g.Module.Layout.AllocaSpace:
				return fmt.Errorf("on parameter %d, a function that is %s cannot have byref in the stack's address space", index+1, g.Conv)
			}
		}
	}
	return nil
}

// passingAttrs are the attributes that change how an argument is passed.
var passingAttrs = []ir.AttrKey{"sret", "byval", "swiftself", "swiftasync", "alignstack", "byref", "inalloca", "inreg", "preallocated", "swifterror"}

// barredFromTailConv are those that tailcc and swifttailcc cannot pass in a musttail call.
var barredFromTailConv = passingAttrs[5:]

func checkMustTail(call *ir.Inst) error {
	caller, site := call.Block().Function().Global(), call.Site
	ours, theirs := caller.ValueType, site.FuncType
	_, isAsm := call.Operand(0).(*ir.InlineAsm)
	switch {
	case isAsm:
		return errors.New("a musttail call cannot be of inline assembly")
	case ours.Elem != theirs.Elem || ours.Variadic != theirs.Variadic:
		return fmt.Errorf("a musttail call needs its caller's type, %v, not %v", ours, theirs)
	case caller.Conv != site.Conv:
		return errors.New("a musttail call needs its caller's calling convention")
	case !returnsAtOnce(call):
		return errors.New("a musttail call must be followed by a ret of its result")
	case site.Conv == "tailcc" || site.Conv == "swifttailcc":
		for _, attrs := range slices.Concat(caller.ParamAttrs, site.ParamAttrs) {
			if i := slices.IndexFunc(barredFromTailConv, attrs.Has); i >= 0 {
				return fmt.Errorf("a musttail call that is %s cannot pass %s, nor can its caller take it", site.Conv, barredFromTailConv[i])
			}
		}
		return require(!ours.Variadic, "a musttail call that is %s cannot take '...'", site.Conv)
	case ours != theirs && call.Intrinsic() == ir.NotIntrinsic:
		return fmt.Errorf("a musttail call needs its caller's type, %v, not %v", ours, theirs)
	}
	for index := range ours.Fields {
		if key := passedDifferently(caller.Param(index), site.Param(index)); key != "" {
			return fmt.Errorf("a musttail call must pass argument %d as its caller takes it, but they differ in %s", index+1, key)
		}
	}
	return nil
}

func passedDifferently(a, b ir.Attrs) ir.AttrKey {
	for _, key := range passingAttrs {
		x, _ := a.Get(key)
		y, _ := b.Get(key)
		if x != y {
			return key
		}
	}
	if (a.Has("byval") || a.Has("byref")) && a.Value("align") != b.Value("align") {
		return "align"
	}
	return ""
}

// returnsAtOnce reports whether a ret of a call's result follows it, with at most a bitcast between.
func returnsAtOnce(call *ir.Inst) bool {
	result, next := call, call.Next()
	if next.Op == ir.BitCast && next.Operand(0) == call {
		result, next = next, next.Next()
	}
	return next.Op == ir.Ret && (next.NumOperands() == 0 || next.Operand(0) == result || ir.IsUndefined(next.Operand(0)))
}

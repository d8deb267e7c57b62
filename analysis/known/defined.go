package known

import (
	"slices"

	"wavestep/ir"
)

// poisonFlags are the flags whose broken promise gives poison.
const poisonFlags = ir.InBounds | ir.NUSW | ir.NUW | ir.NSW | ir.Exact | ir.Disjoint | ir.NonNeg | ir.SameSign | ir.NoNaNs | ir.NoInfs

// hazard is a kind of value that is no one number.
type hazard uint8

const (
	// undef may differ from one use to the next.
	undef hazard = iota
	// poison makes freeze pick any value.
	poison
)

// freeOf reports whether v never has a hazard.
func (q query) freeOf(h hazard, v ir.Value) bool {
	if q.depth >= maxDepth {
		return false
	}
	if own, declared := resultAttrs(v); own.Has("noundef") || declared.Has("noundef") {
		return true
	}
	switch v := v.(type) {
	case *ir.Global:
		return true
	case *ir.Const:
		_, numbers := constantLanes(v, allLanes)
		return v.IsZero() || ir.Number(v) != nil || h == undef && (numbers || v.Kind() == ir.PoisonConst)
	case *ir.Inst:
		switch in := v.Intrinsic(); {
		case v.Op == ir.Freeze || v.Op == ir.Alloca || v.Meta.Get("noundef") != nil:
			return true
		case ir.GCNWorkitemIDX <= in && in <= ir.GCNWorkgroupIDZ:
			return true
		}
		if inputs, ok := passesOn(v, h); ok {
			if !slices.ContainsFunc(inputs, func(input ir.Value) bool { return input != v && !q.deeper().freeOf(h, input) }) {
				return true
			}
		}
	}
	return h == poison && poisonIsFatal(v)
}

// passesOn returns the inputs of an instruction that is free of a hazard if they are.
func passesOn(inst *ir.Inst, h hazard) (inputs []ir.Value, ok bool) {
	if h == poison && inst.Flags&poisonFlags != 0 {
		return nil, false
	}
	switch op := inst.Op; op {
	case ir.Shl, ir.LShr, ir.AShr:
		amount := ir.Number(inst.Operand(1))
		ok = h == undef || amount != nil && amount.Type().Bits <= 64 && amount.Bits() < uint64(amount.Type().Bits)
	case ir.FPToSI, ir.FPToUI, ir.ExtractElement, ir.InsertElement, ir.ShuffleVector:
		ok = h == undef
	case ir.Select, ir.Phi, ir.ICmp, ir.FCmp, ir.FNeg, ir.GetElementPtr, ir.ExtractValue, ir.InsertValue:
		ok = true
	case ir.Call:
		return inst.Args(), isArithmetic(inst.Intrinsic()) && (h == undef || !callMakesPoison(inst))
	default:
		ok = op.IsBinary() || op.IsCast()
	}
	return inst.Operands(), ok
}

// isArithmetic reports whether an intrinsic is one of the target-independent functions of numbers.
func isArithmetic(in ir.Intrinsic) bool { return ir.LLVMAbs <= in && in <= ir.LLVMPowi }

func callMakesPoison(call *ir.Inst) bool {
	switch call.Intrinsic() {
	case ir.LLVMSshlSat, ir.LLVMUshlSat:
		return true
	case ir.LLVMAbs, ir.LLVMCtlz, ir.LLVMCttz:
		if !ir.Same(call.Arg(1), ir.ConstBool(false)) {
			return true
		}
	}
	return len(call.Site.ResultAttrs) > 0 || call.Meta.Get("range") != nil
}

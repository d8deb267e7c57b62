package known

import (
	"slices"

	"wavestep/ir"
)

// poisonScan is how many instructions after a value are searched for a use that poison would make undefined.
const poisonScan = 32

// poisonIsFatal reports whether, if v were poison, the code that is sure to run
// next would have undefined behaviour. Then v may be taken not to be.
func poisonIsFatal(v ir.Value) bool {
	var inst *ir.Inst
	switch v := v.(type) {
	case *ir.Inst:
		inst = v.Next()
	case *ir.Arg:
		inst = v.Function().Entry().First()
	}
	poisoned := []ir.Value{v}
	isPoisoned := func(operand ir.Value) bool { return slices.Contains(poisoned, operand) }
	// Meeting a poisoned value again would mean another iteration of a loop.
	for scanned := 1; inst != nil && !isPoisoned(inst) && scanned < poisonScan; scanned++ {
		if slices.ContainsFunc(mustBeDefined(inst), isPoisoned) {
			return true
		}
		if slices.ContainsFunc(spreadsPoison(inst), isPoisoned) {
			poisoned = append(poisoned, inst)
		}
		inst = sureToFollow(inst)
	}
	return false
}

// sureToFollow returns the instruction that always runs after inst, phis aside, or nil.
func sureToFollow(inst *ir.Inst) *ir.Inst {
	switch {
	case inst.Op == ir.Br && inst.NumOperands() == 1:
		return inst.Operand(0).(*ir.Block).FirstNonPhi()
	case inst.Op == ir.Store && inst.Flags.Has(ir.Volatile):
		return nil
	case inst.Op == ir.Call && inst.HasSideEffects() && (!inst.CallHas("willreturn") || !inst.CallHas("nounwind")):
		return nil
	}
	return inst.Next()
}

// mustBeDefined returns the operands that make an instruction undefined if they are poison.
func mustBeDefined(inst *ir.Inst) []ir.Value {
	switch inst.Op {
	case ir.Load, ir.Store, ir.AtomicRMW, ir.CmpXchg:
		return []ir.Value{inst.Address()}
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return []ir.Value{inst.Operand(1)}
	case ir.Br, ir.Switch:
		return []ir.Value{inst.Operand(0)}
	case ir.Ret:
		if inst.Block().Function().Global().ResultAttrs.Has("noundef") {
			return inst.Operands()
		}
	case ir.Call, ir.Invoke:
		var args []ir.Value
		for i, arg := range inst.Args() {
			if callee := inst.Callee(); inst.Site.Param(i).Has("noundef") || callee != nil && callee.Param(i).Has("noundef") {
				args = append(args, arg)
			}
		}
		return args
	}
	return nil
}

// spreadsPoison returns the operands that make an instruction's result poison if they are.
func spreadsPoison(inst *ir.Inst) []ir.Value {
	switch op := inst.Op; {
	case op.IsBinary() || op.IsCast() || op == ir.FNeg || op == ir.ICmp || op == ir.FCmp || op == ir.GetElementPtr:
		return inst.Operands()
	case op == ir.Select:
		return []ir.Value{inst.Operand(0)}
	case op == ir.Call && isArithmetic(inst.Intrinsic()):
		return inst.Args()
	}
	return nil
}

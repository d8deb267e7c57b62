package expand

import (
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// Hints removes the intrinsics that only talk to the optimizer.
var Hints = Rule{"hint", "it only informs the optimizer", func(inst *ir.Inst) Expansion {
	if in := inst.Intrinsic(); in.IsHint() && in != ir.GCNSchedBarrier { // That one talks to the scheduler.
		return func(rewrite.Builder, *ir.Inst) []ir.Value { return nil }
	}
	return hints[inst.Intrinsic()]
}}

var firstArgument = One(func(_ rewrite.Builder, inst *ir.Inst) ir.Value { return inst.Arg(0) })

var hints = map[ir.Intrinsic]Expansion{
	ir.LLVMExpect:                firstArgument,
	ir.LLVMExpectWithProbability: firstArgument,
	ir.LLVMLaunderInvariantGroup: firstArgument,
	ir.LLVMStripInvariantGroup:   firstArgument,
	ir.LLVMArithmeticFence:       firstArgument,
	ir.LLVMIsConstant: One(func(_ rewrite.Builder, inst *ir.Inst) ir.Value {
		return ir.ConstBool(ir.Number(inst.Arg(0)) != nil)
	}),
	// "Unknown" is 0 when the least size is asked for, and otherwise -1.
	ir.LLVMObjectsize: One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		return b.Cast(ir.SExt, b.Not(inst.Arg(1)), inst.Type())
	}),
}

// Reductions combines the lanes of a vector one by one.
var Reductions = Rule{"reduce", "its lanes are combined one by one", func(inst *ir.Inst) Expansion {
	if _, ok := reductions[inst.Intrinsic()]; ok {
		return One(reduce)
	}
	return nil
}}

// reductions gives the operator or the intrinsic that combines two lanes.
var reductions = map[ir.Intrinsic]struct {
	op ir.Opcode
	in ir.Intrinsic
}{
	ir.LLVMVectorReduceAdd: {op: ir.Add}, ir.LLVMVectorReduceMul: {op: ir.Mul},
	ir.LLVMVectorReduceAnd: {op: ir.And}, ir.LLVMVectorReduceOr: {op: ir.Or}, ir.LLVMVectorReduceXor: {op: ir.Xor},
	ir.LLVMVectorReduceFadd: {op: ir.FAdd}, ir.LLVMVectorReduceFmul: {op: ir.FMul},
	ir.LLVMVectorReduceSmax: {in: ir.LLVMSmax}, ir.LLVMVectorReduceSmin: {in: ir.LLVMSmin},
	ir.LLVMVectorReduceUmax: {in: ir.LLVMUmax}, ir.LLVMVectorReduceUmin: {in: ir.LLVMUmin},
	ir.LLVMVectorReduceFmax: {in: ir.LLVMMaxnum}, ir.LLVMVectorReduceFmin: {in: ir.LLVMMinnum},
	ir.LLVMVectorReduceFmaximum: {in: ir.LLVMMaximum}, ir.LLVMVectorReduceFminimum: {in: ir.LLVMMinimum},
}

func reduce(b rewrite.Builder, inst *ir.Inst) ir.Value {
	how, args := reductions[inst.Intrinsic()], inst.Args()
	vector := args[len(args)-1]
	var result ir.Value
	if len(args) == 2 {
		result = args[0]
	}
	for i := range vector.Type().Len {
		switch lane := b.Element(vector, i); {
		case result == nil:
			result = lane
		case how.op != ir.NoOpcode:
			result = b.Op(how.op, result, lane)
		default:
			result = b.Apply(how.in, result, lane)
		}
	}
	return result
}

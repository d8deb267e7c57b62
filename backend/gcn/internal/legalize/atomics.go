package legalize

import (
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// atomics leaves only the atomic operations that gfx9 has: on 32 or 64 bits, and
// not in private memory, where no other work-item can interfere.
var atomics = expand.Rule{Name: "atomic", Why: "the hardware has no such atomic operation", Match: func(inst *ir.Inst) expand.Expansion {
	if inst.Op != ir.AtomicRMW && inst.Op != ir.CmpXchg {
		return nil
	}
	t, space := inst.AccessType(), inst.Address().Type().Space
	switch bits := inst.Block().Function().Layout().Bits(t); {
	case space == ir.PrivateSpace:
		return plainUpdate
	case bits < 32, inst.Op == ir.AtomicRMW && !isNative(inst.RMW, t, space):
		return swapLoop
	}
	return nil
}}

func isNative(op ir.RMWOp, t *ir.Type, space ir.AddrSpace) bool {
	switch op {
	case ir.RMWFAdd:
		return t == ir.Float && space == ir.LocalSpace
	case ir.RMWNand, ir.RMWFSub, ir.RMWFMax, ir.RMWFMin, ir.RMWFMaximum, ir.RMWFMinimum, ir.RMWUSubCond, ir.RMWUSubSat:
		return false
	}
	return true
}

var (
	rmwOperators = map[ir.RMWOp]ir.Opcode{
		ir.RMWAdd: ir.Add, ir.RMWSub: ir.Sub, ir.RMWAnd: ir.And, ir.RMWOr: ir.Or, ir.RMWXor: ir.Xor, ir.RMWFAdd: ir.FAdd, ir.RMWFSub: ir.FSub,
	}
	rmwIntrinsics = map[ir.RMWOp]ir.Intrinsic{
		ir.RMWMax: ir.LLVMSmax, ir.RMWMin: ir.LLVMSmin, ir.RMWUMax: ir.LLVMUmax, ir.RMWUMin: ir.LLVMUmin, ir.RMWUSubSat: ir.LLVMUsubSat,
		ir.RMWFMax: ir.LLVMMaxnum, ir.RMWFMin: ir.LLVMMinnum, ir.RMWFMaximum: ir.LLVMMaximum, ir.RMWFMinimum: ir.LLVMMinimum,
	}
)

// updated returns what an atomicrmw or cmpxchg leaves in memory that held old.
func updated(b rewrite.Builder, inst *ir.Inst, old ir.Value) ir.Value {
	v := inst.Operand(1)
	if inst.Op == ir.CmpXchg {
		return b.Select(b.Compare(ir.IntEQ, old, v), inst.Operand(2), old)
	}
	if op, ok := rmwOperators[inst.RMW]; ok {
		return b.Op(op, old, v)
	}
	if in, ok := rmwIntrinsics[inst.RMW]; ok {
		return b.Apply(in, old, v)
	}
	switch inst.RMW {
	case ir.RMWNand:
		return b.Not(b.Op(ir.And, old, v))
	case ir.RMWUIncWrap:
		return b.Select(b.Compare(ir.IntUGE, old, v), ir.Zero(v.Type()), b.OpInt(ir.Add, old, 1))
	case ir.RMWUDecWrap:
		less := b.OpInt(ir.Sub, old, 1)
		return b.Select(b.Compare(ir.IntUGE, less, v), v, less)
	case ir.RMWUSubCond:
		return b.Select(b.Compare(ir.IntUGE, old, v), b.Op(ir.Sub, old, v), old)
	}
	return v
}

// outcome returns the result of an atomicrmw or cmpxchg that found old in memory.
func outcome(b rewrite.Builder, inst *ir.Inst, old ir.Value) []ir.Value {
	if inst.Op == ir.CmpXchg {
		return []ir.Value{old, b.Compare(ir.IntEQ, old, inst.Operand(1))}
	}
	return []ir.Value{old}
}

func plainUpdate(b rewrite.Builder, inst *ir.Inst) []ir.Value {
	old := b.Load(inst.AccessType(), inst.Address(), inst.Align)
	b.Store(updated(b, inst, old), inst.Address(), inst.Align)
	return outcome(b, inst, old)
}

// swapLoop retries a cmpxchg on the word that holds the value, until no other work-item came between.
func swapLoop(b rewrite.Builder, inst *ir.Inst) []ir.Value {
	t, address := inst.AccessType(), inst.Address()
	own := ir.Int(int(b.Layout.Bits(t)))
	word := ir.Int(max(own.Bits, 32))
	var shift ir.Value = ir.Zero(word)
	if own != word && inst.Align < 4 {
		within := b.Low(b.Cast(ir.Trunc, b.Bits(address), ir.I32), 2)
		address, shift = b.Offset(address, b.Negate(within)), b.OpInt(ir.Shl, within, 3)
	}
	valueIn := func(whole ir.Value) ir.Value {
		return b.FromBits(b.Cast(ir.Trunc, b.Op(ir.LShr, whole, shift), own), t)
	}
	placed := func(bits ir.Value) ir.Value { return b.Op(ir.Shl, b.Cast(ir.ZExt, bits, word), shift) }
	others := b.Not(placed(ir.ConstInt(own, -1)))

	swap := ir.Props{Op: ir.CmpXchg, Ordering: inst.Ordering, Failure: ir.Monotonic, Scope: inst.Scope,
		Flags: inst.Flags & ir.Volatile, Align: int64(word.Bits / 8)}
	guess := b.Add(ir.Props{Op: ir.Load, Ordering: ir.Monotonic, Scope: inst.Scope, Align: swap.Align}, word, address)
	end := b.While([]ir.Value{guess, ir.ConstBool(true)},
		func(state []ir.Value) ir.Value { return state[1] },
		func(state []ir.Value) []ir.Value {
			next := b.Op(ir.Or, b.Op(ir.And, state[0], others), placed(b.Bits(updated(b, inst, valueIn(state[0])))))
			result := b.Add(swap, ir.Struct(false, word, ir.I1), address, state[0], next)
			return []ir.Value{b.ExtractValue(result, 0), b.Not(b.ExtractValue(result, 1))}
		})
	return outcome(b, inst, valueIn(end[0]))
}

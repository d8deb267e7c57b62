package legalize

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/target"
)

// What an atomic operation may say about its memory.
const (
	notInSpaces    ir.AttachmentKind = "noalias.addrspace"
	notRemote      ir.AttachmentKind = "amdgpu.no.remote.memory"
	notFineGrained ir.AttachmentKind = "amdgpu.no.fine.grained.memory"
	mayFlush       ir.AttachmentKind = "amdgpu.ignore.denormal.mode"
)

// atomics leaves only the atomic operations that the CPU has: on 32 or 64 bits, and
// not in private memory, where no other work-item can interfere.
func atomics(cpu *target.CPU) expand.Rule {
	return expand.Rule{Name: "atomic", Why: "the hardware has no such atomic operation on all the memory that it may reach", Match: func(inst *ir.Inst) expand.Expansion {
		if inst.Op != ir.AtomicRMW && inst.Op != ir.CmpXchg {
			return nil
		}
		space := inst.Address().Type().Space
		switch bits := inst.Block().Function().Layout().Bits(inst.AccessType()); {
		case space == ir.PrivateSpace:
			return plainUpdate
		case bits == 64 && space == ir.FlatSpace && !excludesPrivate(inst):
			return testForPrivate
		case bits < 32, inst.Op == ir.AtomicRMW && !isNative(isa.For(cpu), inst):
			return swapLoop
		}
		return nil
	}}
}

func isNative(set *isa.Set, rmw *ir.Inst) bool {
	// PCIe carries only exchange, addition and compare-and-swap to another device's fine-grained memory.
	// Before gfx942 and gfx12, not even a GPU's own fine-grained memory takes floats, nor does a narrow scope help.
	isNear := rmw.Meta.Get(notRemote) != nil
	isSystem := rmw.Scope == "" || rmw.Scope == "one-as"
	takesAll := rmw.Address().Type().Space == ir.LocalSpace || rmw.Meta.Get(notFineGrained) != nil ||
		(set.Has(isa.BufferInv) || set.Has(isa.GlobalInv)) && (isNear || !isSystem)
	switch rmw.RMW {
	case ir.RMWXchg, ir.RMWAdd:
		return true
	case ir.RMWFAdd:
		return takesAll && addsFloats(set, rmw)
	case ir.RMWNand, ir.RMWFSub, ir.RMWFMax, ir.RMWFMin, ir.RMWFMaximum, ir.RMWFMinimum, ir.RMWUSubCond, ir.RMWUSubSat:
		return false
	}
	return takesAll || isNear
}

var atomicFormats = map[ir.AddrSpace]isa.Format{ir.FatSpace: isa.MUBUF, ir.FlatSpace: isa.FLAT, ir.GlobalSpace: isa.Global, ir.LocalSpace: isa.DS}

// addsFloats reports whether one instruction does an atomic fadd. Before gfx12 it flushes denormal floats in
// global memory. So the manuals say; llc takes that only of gfx90a.
func addsFloats(set *isa.Set, rmw *ir.Inst) bool {
	t, format := rmw.AccessType(), atomicFormats[rmw.Address().Type().Space]
	flushes := t == ir.Float && format != isa.DS && set.CPU.Generation < target.GFX12
	mode := target.Denormals(rmw.Block().Function().Global(), ir.Float)
	isAllowed := rmw.Meta.Get(mayFlush) != nil || mode.Input == target.PreserveSign && mode.Output == target.PreserveSign
	if machine.FloatSum(t) == 0 || flushes && !isAllowed {
		return false
	}
	sum := isa.Access{Kind: isa.Atomic, Bytes: uint8(t.Lanes() * t.Scalar().Bits / 8), Update: machine.FloatSum(t)}
	return machine.AtomicOp(set, format, sum, true) != isa.Invalid
}

// excludesPrivate reports whether the private space lies in one of the ranges that an access rules out.
func excludesPrivate(inst *ir.Inst) bool {
	const private = uint64(ir.PrivateSpace)
	ranges := inst.Meta.Get(notInSpaces)
	for i := 0; ranges.Const(i) != nil && ranges.Const(i+1) != nil; i += 2 {
		if ranges.Const(i).Bits() <= private && private < ranges.Const(i+1).Bits() {
			return true
		}
	}
	return false
}

// testForPrivate keeps a flat atomic of 64 bits from private memory, where its two dwords lie apart.
func testForPrivate(b rewrite.Builder, inst *ir.Inst) []ir.Value {
	at := func(props ir.Props, address ir.Value) []ir.Value {
		result := b.Add(props, inst.Type(), append([]ir.Value{address}, inst.Operands()[1:]...)...)
		if inst.Op == ir.CmpXchg {
			return []ir.Value{b.ExtractValue(result, 0), b.ExtractValue(result, 1)}
		}
		return []ir.Value{result}
	}
	private, elsewhere := int64(ir.PrivateSpace), inst.Props()
	elsewhere.Meta = elsewhere.Meta.With(notInSpaces, ir.Tuple(ir.ConstInt(ir.I32, private), ir.ConstInt(ir.I32, private+1)))
	return b.If(b.Intrinsic(ir.GCNIsPrivate, ir.I1, inst.Address()),
		func() []ir.Value {
			return at(inst.Props(), b.Cast(ir.AddrSpaceCast, inst.Address(), ir.Pointer(ir.PrivateSpace)))
		},
		func() []ir.Value { return at(elsewhere, inst.Address()) })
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

// eitherOrdering returns the weakest ordering that serves for both success and failure.
func eitherOrdering(inst *ir.Inst) ir.Ordering {
	if inst.Ordering == ir.Release && inst.Failure == ir.Acquire {
		return ir.AcqRel
	}
	return max(inst.Ordering, inst.Failure)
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

	swap := ir.Props{Op: ir.CmpXchg, Ordering: eitherOrdering(inst), Failure: ir.Monotonic, Scope: inst.Scope,
		Flags: inst.Flags & ir.Volatile, Align: int64(word.Bits / 8)}
	swap.Meta = swap.Meta.With(notInSpaces, inst.Meta.Get(notInSpaces))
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

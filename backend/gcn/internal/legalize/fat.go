package legalize

// A fat pointer is a buffer resource over an offset, and a strided one has an index in between.
// Selection holds either as one value, but needs to see where the resource comes from: lanes
// that differ only in the offset must not pay for a waterfall loop.

import (
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

const offsetBits = 32

func holdsResource(t *ir.Type) bool {
	return t.IsPointer() && t.Space >= ir.FatSpace && t.Space <= ir.StridedSpace
}

// widePointers does on integers what else needs the bits of such pointers.
var widePointers = expand.Rule{Name: "buffer-pointer", Why: "a pointer into a buffer is wider than any instruction", Match: func(inst *ir.Inst) expand.Expansion {
	switch {
	case inst.Op == ir.ICmp && holdsResource(inst.Operand(0).Type()):
		return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			return b.Compare(inst.Pred, b.Bits(inst.Operand(0)), b.Bits(inst.Operand(1)))
		})
	case inst.Intrinsic() == ir.LLVMPtrmask && holdsResource(inst.Type()):
		return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			cleared := b.Op(ir.And, b.Cast(ir.Trunc, b.Bits(inst.Arg(0)), inst.Arg(1).Type()), b.Not(inst.Arg(1)))
			return b.Offset(inst.Arg(0), b.Negate(cleared))
		})
	}
	return nil
}}

// splitFatPointers gives the resource and the offset of a fat pointer a phi or a select each.
func splitFatPointers(f *ir.Function) {
	type splitPhi struct{ old, resource, offset *ir.Inst }
	var phis []splitPhi
	var old []*ir.Inst
	for _, inst := range f.InstList() {
		if inst.Type() != ir.Pointer(ir.FatSpace) || inst.Op != ir.Phi && inst.Op != ir.Select {
			continue
		}
		old = append(old, inst)
		rewrite.Step(f, "fat-pointer", inst, func() {
			b := rewrite.Before(inst)
			if inst.Op == ir.Phi {
				p := splitPhi{inst, b.Phi(ir.Pointer(ir.ResourceSpace)), b.Phi(ir.I32)}
				phis = append(phis, p)
				ir.ReplaceUses(inst, fatPointer(rewrite.At(ir.AtStart(inst.Block()), inst), p.resource, p.offset))
				return
			}
			cond := inst.Operand(0)
			resource, offset := fatParts(b, inst.Operand(1))
			otherResource, otherOffset := fatParts(b, inst.Operand(2))
			ir.ReplaceUses(inst, fatPointer(b, b.Select(cond, resource, otherResource), b.Select(cond, offset, otherOffset)))
		}, "%v becomes a resource and an offset", inst)
	}
	for _, p := range phis {
		rewrite.Step(f, "fat-pointer", p.old, func() {
			parts := map[*ir.Block][2]ir.Value{}
			for k, pred := range p.old.Incoming() {
				if _, ok := parts[pred]; !ok {
					resource, offset := fatParts(rewrite.At(ir.Before(pred.Terminator()), p.old), p.old.Operand(k))
					parts[pred] = [2]ir.Value{resource, offset}
				}
				p.resource.AddIncoming(parts[pred][0], pred)
				p.offset.AddIncoming(parts[pred][1], pred)
			}
		}, "the parts of %v get their incoming values", p.old)
	}
	rewrite.EraseAll(f, old, "were split")
}

func fatPointer(b rewrite.Builder, resource, offset ir.Value) ir.Value {
	return b.Offset(b.Add(ir.Props{Op: ir.AddrSpaceCast}, ir.Pointer(ir.FatSpace), resource), offset)
}

// fatParts takes a fat pointer apart. The resource is that of the pointer which it is an offset from.
func fatParts(b rewrite.Builder, pointer ir.Value) (resource, offset ir.Value) {
	offset = b.Cast(ir.Trunc, b.Bits(pointer), ir.I32)
	for ir.As(pointer, ir.GetElementPtr) != nil {
		pointer = pointer.(*ir.Inst).Operand(0)
	}
	t := ir.Pointer(ir.ResourceSpace)
	if cast := ir.As(pointer, ir.AddrSpaceCast); cast != nil && cast.Operand(0).Type() == t {
		return cast.Operand(0), offset
	}
	if root, ok := pointer.(*ir.Inst); ok && root.Op != ir.Phi { // Once, however many pointers come from it.
		b = rewrite.At(ir.After(root), root)
	}
	return b.FromBits(b.Cast(ir.Trunc, b.OpInt(ir.LShr, b.Bits(pointer), offsetBits), ir.Int(int(b.Layout.Bits(t)))), t), offset
}

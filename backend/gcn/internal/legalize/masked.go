package legalize

import (
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// maskedAccesses gives each element of a masked load, store, gather or scatter a branch of its own.
var maskedAccesses = expand.Rule{Name: "masked", Why: "each element is accessed only if its bit is set", Match: func(inst *ir.Inst) expand.Expansion {
	pointer := 0
	switch gcnName(inst) {
	case "llvm.masked.load", "llvm.masked.gather":
	case "llvm.masked.store", "llvm.masked.scatter":
		pointer = 1
	default:
		return nil
	}
	vector := inst.Arg(inst.Site.NumArgs - 1) // what a load gives where it reads nothing
	mask := inst.Arg(inst.Site.NumArgs - 2)
	if pointer == 1 {
		vector, mask = inst.Arg(0), vector
	}
	align := max(inst.Site.Param(pointer).Number("align"), 1)
	if inst.Callee().HasOldSignature() {
		stated := ir.Number(inst.Arg(pointer + 1))
		if stated == nil {
			return nil
		}
		align = max(stated.Int(), 1)
	}
	if layout := inst.Block().Function().Layout(); layout.Bits(vector.Type().Elem) != 8*layout.Size(vector.Type().Elem) {
		return nil
	}
	return func(b rewrite.Builder, inst *ir.Inst) []ir.Value {
		elem, lanes := vector.Type().Elem, make([]ir.Value, vector.Type().Len)
		for lane := range lanes {
			at, known := inst.Arg(pointer), align
			if at.Type().IsVector() {
				at = b.Element(at, lane)
			} else {
				offset := int64(lane) * b.Layout.Size(elem)
				at, known = b.OffsetBy(at, offset), (offset|align)&-(offset|align)
			}
			given := b.Element(vector, lane)
			lanes[lane] = b.If(b.Element(mask, lane), func() []ir.Value {
				if pointer == 0 {
					return []ir.Value{b.Load(elem, at, known)}
				}
				b.Store(given, at, known)
				return []ir.Value{given}
			}, func() []ir.Value { return []ir.Value{given} })[0]
		}
		if pointer == 1 {
			return nil
		}
		return []ir.Value{b.Vector(lanes...)}
	}
}}

// checksAllowed answers the question whether a sanitizer's check is worth its cost.
var checksAllowed = expand.Rule{Name: "hint", Why: "every check is kept", Match: func(inst *ir.Inst) expand.Expansion {
	if name := gcnName(inst); name != "llvm.allow.runtime.check" && name != "llvm.allow.ubsan.check" {
		return nil
	}
	return expand.One(func(rewrite.Builder, *ir.Inst) ir.Value { return ir.ConstBool(true) })
}}

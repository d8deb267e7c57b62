package legalize

import (
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// flatAllocas accepts IR written without a thought for address spaces.
var flatAllocas = expand.Rule{Name: "flat-alloca", Why: "the object is private, and has a flat address too", Match: func(inst *ir.Inst) expand.Expansion {
	if inst.Op != ir.Alloca || inst.Type().Space != ir.FlatSpace {
		return nil
	}
	return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		return b.Cast(ir.AddrSpaceCast, b.Add(inst.Props(), ir.Pointer(ir.PrivateSpace), inst.Operands()...), inst.Type())
	})
}}

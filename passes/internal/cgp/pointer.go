package cgp

import (
	"wavestep/ir"
	"wavestep/ir/target"
)

// nonNullCast marks a cast between a flat pointer and a local or private one whose operand
// is never null. Null is 0 on one side and -1 on the other, so a plain cast must test for it.
func (p *pass) nonNullCast(cast *ir.Inst) bool {
	source := cast.Operand(0)
	isSegment := func(s ir.AddrSpace) bool { return s == ir.LocalSpace || s == ir.PrivateSpace }
	from, to := source.Type().Space, cast.Type().Space
	if cast.Type().IsVector() || (from != ir.FlatSpace || !isSegment(to)) && (to != ir.FlatSpace || !isSegment(from)) {
		return false
	}
	try := p.rec.Try("nonnull-cast", cast.Ref())
	defer try.End()
	objects, complete := p.underlyingObjects(source)
	if !complete {
		return try.Decline("%v may come from more than %d pointers, where the search stops", source, maxPointers)
	}
	for _, object := range objects {
		if !p.neverNull(object, from) {
			if gep := ir.As(object, ir.GetElementPtr); gep != nil && !gep.Flags.Has(ir.InBounds) {
				return try.Decline("%v is not inbounds, so it may be null wherever it starts", gep)
			}
			return try.Decline("%v may be null", object)
		}
	}
	return try.Fire("%v is never null, so the cast need not test for that", source) &&
		p.replace(cast, before(cast).Intrinsic(ir.GCNAddrspacecastNonnull, cast.Type(), source))
}

// maxPointers bounds the search for each cast, which would otherwise make the pass quadratic.
const maxPointers = 256

// underlyingObjects follows a pointer through offsets, casts, selects and phis.
func (p *pass) underlyingObjects(pointer ir.Value) (objects []ir.Value, complete bool) {
	seen := map[ir.Value]bool{}
	for work := []ir.Value{pointer}; len(work) > 0; work = work[1:] {
		v := p.stripOffsets(work[0])
		if seen[v] {
			continue
		}
		seen[v] = true
		if len(seen) > maxPointers {
			return nil, false
		}
		if sel := ir.As(v, ir.Select); sel != nil {
			work = append(work, sel.Operand(1), sel.Operand(2))
		} else if phi := ir.As(v, ir.Phi); phi != nil {
			work = append(work, phi.Operands()...)
		} else {
			objects = append(objects, v)
		}
	}
	return objects, true
}

func (p *pass) stripOffsets(v ir.Value) ir.Value {
	const reach = 10
	for range reach {
		var step ir.Props
		var base ir.Value
		switch v := v.(type) {
		case *ir.Inst:
			if v.NumOperands() > 0 {
				step, base = v.Props(), v.Operand(0)
			}
		case *ir.Const:
			if props, operands := v.Expr(); props != nil {
				step, base = *props, operands[0]
			}
		}
		staysInside := step.Op == ir.GetElementPtr && (step.Flags.Has(ir.InBounds) || p.options.Bugs.Has(target.NonNullOffset))
		if !staysInside && step.Op != ir.BitCast && step.Op != ir.AddrSpaceCast || !base.Type().IsPointer() {
			break
		}
		v = base
	}
	return v
}

func (p *pass) neverNull(object ir.Value, space ir.AddrSpace) bool {
	switch v := object.(type) {
	case *ir.Global:
		return v.Linkage != "extern_weak" || p.options.Bugs.Has(target.NonNullOffset)
	case *ir.Arg:
		if v.Attrs().Has("nonnull") || v.Type().Space == ir.FlatSpace && v.Attrs().Number("dereferenceable") > 0 &&
			!p.fn.Global().Attrs.Has("null_pointer_is_valid") {
			return true
		}
	case *ir.Inst:
		if v.Op == ir.Alloca || v.Op == ir.Load && v.Meta.Get("nonnull") != nil {
			return true
		}
	}
	if object.Type().Space != space {
		return false
	}
	if space == ir.FlatSpace {
		return p.facts.Bits(object).One != 0
	}
	return p.facts.Bits(object).Zero != 0
}

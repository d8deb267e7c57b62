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
	objects := underlyingObjects(source)
	for _, object := range objects {
		if !p.neverNull(object, from) {
			return try.Decline("%v may be null", object)
		}
	}
	return try.Fire("%v is never null, so the cast need not test for that", source) &&
		p.replace(cast, before(cast).Intrinsic(ir.GCNAddrspacecastNonnull, cast.Type(), source))
}

// underlyingObjects follows a pointer through offsets, casts, selects and phis.
func underlyingObjects(pointer ir.Value) []ir.Value {
	var objects []ir.Value
	seen := map[ir.Value]bool{}
	for work := []ir.Value{pointer}; len(work) > 0; work = work[1:] {
		v := stripOffsets(work[0])
		if seen[v] {
			continue
		}
		seen[v] = true
		if sel := ir.As(v, ir.Select); sel != nil {
			work = append(work, sel.Operand(1), sel.Operand(2))
		} else if phi := ir.As(v, ir.Phi); phi != nil {
			work = append(work, phi.Operands()...)
		} else {
			objects = append(objects, v)
		}
	}
	return objects
}

func stripOffsets(v ir.Value) ir.Value {
	const reach = 10
	for range reach {
		op, base := ir.NoOpcode, ir.Value(nil)
		switch v := v.(type) {
		case *ir.Inst:
			if v.NumOperands() > 0 {
				op, base = v.Op, v.Operand(0)
			}
		case *ir.Const:
			if props, operands := v.Expr(); props != nil {
				op, base = props.Op, operands[0]
			}
		}
		if op != ir.GetElementPtr && op != ir.BitCast && op != ir.AddrSpaceCast || !base.Type().IsPointer() {
			break
		}
		v = base
	}
	return v
}

func (p *pass) neverNull(object ir.Value, space ir.AddrSpace) bool {
	switch v := object.(type) {
	case *ir.Global:
		return true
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

// widenLoad reads a whole word for a small uniform constant, since scalar loads come no smaller.
func (p *pass) widenLoad(load *ir.Inst) bool {
	t, space := load.Type(), load.Address().Type().Space
	if !p.options.WidenConstantLoads || space != ir.ConstantSpace && space != ir.Constant32Space || t.IsAggregate() {
		return false
	}
	bits := int(p.fn.Layout().Bits(t))
	if bits >= 32 {
		return false
	}
	try := p.rec.Try("widen-load", load.Ref())
	defer try.End()
	switch {
	case !load.IsSimple():
		return try.Decline("%v is volatile or atomic", load)
	case load.Align < 4:
		return try.Decline("%v is aligned to %d bytes, and a word needs 4", load, load.Align)
	case p.uniformity.QueryDivergent(load):
		return try.Decline("%v is divergent, so it cannot be a scalar load", load)
	case !try.Fire("%v reads %d uniform bits of constant memory at the start of a word", load, bits):
		return false
	}
	b := before(load)
	word := b.Add(ir.Props{Op: ir.Load, Align: 4, Meta: p.widenedMetadata(load)}, ir.I32, load.Address())
	return p.replace(load, b.Cast(ir.BitCast, b.Cast(ir.Trunc, word, ir.Int(bits)), t))
}

// widenedMetadata keeps what still holds when unknown bytes lie above the value.
func (p *pass) widenedMetadata(load *ir.Inst) ir.Attachments {
	careless, bounds := p.options.Bugs.Has(target.WidenNoundef), load.Meta.Get("range")
	meta := load.Meta.With("range", nil)
	if !careless {
		meta = meta.With("noundef", nil)
	}
	// The word is at least the value, so a lower bound survives unless the range wraps.
	if low, high := bounds.Const(0), bounds.Const(1); low != nil && high != nil && !low.IsZero() &&
		(careless || len(bounds.Fields) == 2 && (low.Bits() < high.Bits() || high.IsZero())) {
		meta = meta.With("range", ir.Tuple(ir.ConstBits(ir.I32, low.Bits()), i32(0)))
	}
	return meta
}

package cgp

import (
	"wavestep/ir"
	"wavestep/ir/target"
)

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
	case p.uniformity().QueryDivergent(load):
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

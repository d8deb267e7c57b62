package latecgp

import (
	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

const (
	ruleWiden trace.Rule = "widen-load"

	dwordBytes = 4
)

// isSmallConstantLoad reports whether inst reads less than an aligned dword of constant memory.
func (p *pass) isSmallConstantLoad(inst *ir.Inst) bool {
	if inst.Op != ir.Load || inst.Align >= dwordBytes {
		return false
	}
	space := inst.Address().Type().Space
	return (space == ir.ConstantSpace || space == ir.Constant32Space) && p.fn.Layout().StoreSize(inst.Type()) < dwordBytes
}

// widen turns a small load into one of the aligned dword around it, which the
// scalar unit can do.
func (p *pass) widen(load *ir.Inst) bool {
	try := p.rec.Try(ruleWiden, load.Ref())
	defer try.End()
	layout := p.fn.Layout()
	switch t := load.Type(); {
	case !p.options.LateWidenConstantLoads:
		return try.Decline("amdgpu-late-codegenprepare-widen-constant-loads is off")
	case p.cpu.Has(target.ScalarBytes):
		return try.Decline("%v has scalar loads of 8 and 16 bits", p.cpu)
	case !load.IsSimple():
		return try.Decline("%v is volatile or atomic", load)
	case t.IsAggregate():
		return try.Decline("%v loads the aggregate %v", load, t)
	case load.Align < layout.Align(t):
		return try.Decline("%v is aligned to %d and %v needs %d, so it may straddle two dwords", load, load.Align, t, layout.Align(t))
	case p.uniformity.QueryDivergent(load):
		return try.Decline("%v is divergent, so no scalar load can do it", load)
	}
	base, offset := analysis.ConstantOffset(layout, load.Address())
	if zeros := p.facts.Bits(base).TrailingZeros(); zeros < 2 {
		return try.Decline("its base %v is known to be aligned to %d only, not to %d", base, 1<<zeros, dwordBytes)
	}
	within := offset & (dwordBytes - 1)
	if within == 0 {
		if !try.Fire("%v is uniform and starts a dword, at %v%+d, so it is aligned to %d", load, base, offset, dwordBytes) {
			return false
		}
		props := load.Props()
		props.Align = dwordBytes
		load.SetProps(props)
		return true
	}
	if !try.Fire("%v is uniform and starts at byte %d of the dword at %v%+d", load, within, base, offset-within) {
		return false
	}
	p.loadDword(load, base, offset-within, within)
	return true
}

func (p *pass) loadDword(load *ir.Inst, base ir.Value, offset, within int64) {
	// What the metadata says of the value need not hold for the bytes around it.
	meta := load.Meta.With("range", nil)
	if !p.has(target.WidenNoundef) {
		meta = meta.With("noundef", nil).With("nofpclass", nil)
	}
	b := ir.NewBuilder(ir.Before(load), load)
	pointer := address(b, base, load.Address().Type(), offset)
	dword := b.Add(ir.Props{Op: ir.Load, Align: dwordBytes, Meta: meta}, ir.I32, pointer)
	shifted := b.Binary(ir.LShr, dword, ir.ConstInt(ir.I32, 8*within))
	value := b.Cast(ir.BitCast, b.Cast(ir.Trunc, shifted, ir.Int(int(p.fn.Layout().Bits(load.Type())))), load.Type())
	ir.ReplaceUses(load, value)
	p.dead.Add(load, value)
	p.forgetUses()
}

// address returns base, as a pointer of type t, plus an offset. For a constant it
// is a constant expression.
func address(b *ir.Builder, base ir.Value, t *ir.Type, offset int64) ir.Value {
	bytes := ir.ConstInt(ir.I64, offset)
	if !ir.IsConstant(base) {
		return b.Offset(b.Cast(ir.AddrSpaceCast, base, t), bytes)
	}
	if base.Type() != t {
		base = ir.Expr(ir.Props{Op: ir.AddrSpaceCast}, t, base)
	}
	if offset == 0 {
		return base
	}
	return ir.Expr(ir.Props{Op: ir.GetElementPtr, ElemType: ir.I8}, t, base, bytes)
}

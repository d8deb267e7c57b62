package interp

import (
	"strings"

	"wavestep/ir"
	"wavestep/ir/target"
)

// This file holds the IR to what its attributes and metadata promise. A broken
// promise makes a value poison, or with noundef is undefined behaviour. All of it
// is for Options.Audit only: hardware does not look at promises.

// demand makes poison of the scalars that fail a test.
func (d *decoder) demand(v value, t *ir.Type, holds func(bits uint64) bool) value {
	if t.IsAggregate() || len(v) != t.Lanes() {
		return v
	}
	width, kept := d.widthsOf(t)[0], make(value, len(v))
	for i := range v {
		kept[i] = d.transform(v[i], func(c cell) cell {
			if c.kind < undef && !holds(c.bits) {
				return tainted(poison, c.bits, width)
			}
			return c
		})
	}
	return kept
}

func (d *decoder) demandDefined(v value) {
	for _, col := range v {
		d.inspect(col, func(w *wave, lane int, c cell) {
			if c.kind >= undef {
				panic(w.undefined(lane, "a noundef value is %v", c.kind))
			}
		})
	}
}

// inRange reports whether bits lie in [low, high), which may wrap.
func inRange(bits, low, high uint64, width int) bool {
	return (bits-low)&ones(width) < (high-low)&ones(width)
}

func (d *decoder) keepAttrs(v value, t *ir.Type, attrs ir.Attrs) value {
	if !d.options.Audit || len(attrs) == 0 {
		return v
	}
	if low, high, ok := attrs.Range(); ok {
		v = d.demand(v, t, func(bits uint64) bool { return inRange(bits, low, high, t.Scalar().Bits) })
	}
	f, isFloat := t.Format()
	if excluded := attrs.ExcludedClasses(); excluded != 0 && isFloat {
		v = d.demand(v, t, func(bits uint64) bool { return !f.Is(bits, excluded) })
	}
	if attrs.Has("nonnull") {
		v = d.demand(v, t, func(bits uint64) bool { return bits != 0 && bits != nullOf(t.Scalar().Space) })
	}
	if align := uint64(attrs.Number("align")); align > 1 && !attrs.Has("byval") {
		v = d.demand(v, t, func(bits uint64) bool { return bits%align == 0 })
	}
	if attrs.Has("noundef") {
		d.demandDefined(v)
	}
	return v
}

func (d *decoder) keepMetadata(v value, inst *ir.Inst) value {
	if !d.options.Audit {
		return v
	}
	t := inst.Type()
	if node := inst.Meta.Get("range"); node != nil {
		v = d.demand(v, t, func(bits uint64) bool { return inRanges(bits, node, t.Scalar().Bits) })
	}
	if inst.Meta.Get("nonnull") != nil {
		v = d.demand(v, t, func(bits uint64) bool { return bits != 0 })
	}
	if inst.Meta.Get("noundef") != nil {
		d.demandDefined(v)
	}
	return v
}

// keepDenials holds a function to attributes such as "amdgpu-no-dispatch-ptr".
func (d *decoder) keepDenials(call *ir.Inst) {
	input, isOurs := strings.CutPrefix(call.Callee().Name.Text, "llvm.amdgcn.")
	denial := ir.AttrKey("amdgpu-no-" + strings.ReplaceAll(input, ".", "-"))
	alwaysGiven := d.fn.global.IsKernel() && strings.HasSuffix(input, ".id.x") // so LLVM denies them to any kernel
	if d.options.Audit && isOurs && !alwaysGiven && d.fn.global.Attrs.Has(denial) {
		d.emit(func(w *wave) { panic(w.undefined(w.active[0], "the function has %q", denial)) })
	}
	isGraphics := d.fn.global.IsShader() || d.fn.global.Conv == ir.GraphicsConv
	isGiven := !strings.HasPrefix(input, "workitem.id.") && (!strings.HasPrefix(input, "workgroup.id.") || d.cpu.generation >= target.GFX12)
	if d.options.Audit && isGraphics && !isGiven {
		d.emit(func(w *wave) { panic(w.undefined(w.active[0], "%s passes no %s", d.fn.global.Conv, input)) })
	}
}

func (w *wave) matchConvention(call *ir.Inst, callee *ir.Global) {
	if !w.run.options.Audit {
		return
	}
	if call.Site.Conv != callee.Conv {
		panic(w.undefined(w.active[0], "the call and %v have different calling conventions", callee))
	}
	for i := range callee.ValueType.Fields {
		if call.Site.Param(i).Has("inreg") && !callee.Param(i).Has("inreg") {
			panic(w.undefined(w.active[0], "the call passes argument %d inreg, and %v does not take it so", i+1, callee))
		}
	}
}

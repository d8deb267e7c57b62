package analysis

import (
	"cmp"
	"math"
	"slices"

	"wavestep/ir"
)

// ArgumentCopy marks the load by which a kernel gets an argument. It has the argument's
// position, so that alias analysis still knows the attributes.
const ArgumentCopy ir.AttachmentKind = "kernel.argument"

// object is what a pointer may be based on.
type object struct {
	value    ir.Value
	arg      *ir.Arg // that the value is, or is a copy of
	memories memories
	// isNowhere: null or undefined. isLocal: on entry, the only way to its memory.
	// isForeign: it can point to a local object only if that has escaped.
	isNowhere, isLocal, isGlobal, isForeign bool
	// isDynamicLDS: an LDS variable that is only declared. All of those start at one address.
	isDynamicLDS bool
	// isConstant: nothing writes it while the kernel runs.
	isConstant bool
}

// objectsAt returns the objects of a base.
func (a *Aliasing) objectsAt(base ir.Value) []object {
	objects, ok := a.objects[base]
	if !ok {
		for _, v := range objectsOf(base) {
			objects = append(objects, a.describe(v))
		}
		a.objects[base] = objects
	}
	return objects
}

func (a *Aliasing) describe(v ir.Value) object {
	o := object{value: v, memories: memoriesOf(v.Type().Scalar().Space), isLocal: isLocalObject(v), isForeign: comesFromOutside(v)}
	switch v := v.(type) {
	case *ir.Const:
		o.isNowhere = v.IsUndefined() || v.IsZero() && v.Type() == ir.Pointer(ir.FlatSpace)
	case *ir.Global:
		o.isGlobal, o.isConstant = v.Kind != ir.AliasGlobal, v.Constant
		o.isDynamicLDS = !a.AsLLVM && v.Space == ir.LocalSpace && o.isGlobal && (v.Init == nil || a.layout.Size(v.ValueType) == 0)
	case *ir.Arg:
		o.arg = v
	case *ir.Inst:
		o.arg = a.copiedArgument(v)
		if v.Op == ir.Alloca && !a.AsLLVM && v.Block() != nil && !IsFixedAlloca(v) {
			o.isLocal = false // it may get the bytes of an earlier one
		}
	}
	if o.arg == nil {
		return o
	}
	o.isLocal, o.isForeign = isLocalObject(o.arg), false
	if a.fn.Global().IsKernel() {
		o.isConstant = o.arg.Attrs().Has("noalias") && o.arg.Attrs().Has("readonly")
		if o.arg.Type() == ir.Pointer(ir.FlatSpace) {
			o.memories = globalMemory // the host has no address of LDS or private memory
		}
	}
	return o
}

// copiedArgument returns the argument that a load marked with [ArgumentCopy] reads whole, or nil.
func (a *Aliasing) copiedArgument(load *ir.Inst) *ir.Arg {
	position, args := load.Meta.Get(ArgumentCopy).Const(0), a.fn.Args()
	if position == nil || load.Op != ir.Load || position.Bits() >= uint64(len(args)) {
		return nil
	}
	if arg := args[position.Bits()]; arg.Type() == load.Type() && len(arg.Uses()) == 0 {
		return arg
	}
	return nil
}

// overlapOfObjects relates two pointers by what they may be based on.
func (a *Aliasing) overlapOfObjects(xs, ys []object) (answer Overlap, why string) {
	for i := range xs {
		for k := range ys {
			why = a.apart(&xs[i], &ys[k])
			if why == "" {
				why = a.apart(&ys[k], &xs[i])
			}
			if why == "" {
				return MayAlias, "nothing tells the pointers apart"
			}
		}
	}
	return NoAlias, why
}

// apart says why nothing based on p is based on q, or returns "". It is not symmetric.
func (a *Aliasing) apart(p, q *object) string {
	switch {
	case p.isNowhere:
		return "one pointer is null or undefined"
	case ir.Same(p.value, q.value), p.arg != nil && p.arg == q.arg, p.isDynamicLDS && q.isDynamicLDS:
		return ""
	case p.isLocal && (q.arg != nil || q.isLocal || q.isGlobal):
		if p.arg != nil {
			return "one is a noalias or byval argument"
		}
		return "one is allocated in this function"
	case p.isGlobal && q.isGlobal:
		return "they are different globals"
	case p.isLocal && q.isForeign && !a.mayEscape(p.value):
		return "the address of one never escapes"
	case p.isGlobal && q.arg != nil && a.objectSize(p.value) < q.arg.Attrs().Number("dereferenceable"):
		return "the argument is dereferenceable for more bytes than the global has"
	}
	return ""
}

// objectSize returns an upper bound on the size of the object at p.
func (a *Aliasing) objectSize(p ir.Value) int64 {
	if g, ok := p.(*ir.Global); ok && g.Kind == ir.VariableGlobal && g.Init != nil && !MayBeReplaced(g) {
		return ir.AlignUp(a.layout.Size(g.ValueType), max(g.Align, 1))
	}
	return math.MaxInt64
}

// MayBeReplaced reports whether the linker may pick a different definition of a symbol.
func MayBeReplaced(g *ir.Global) bool {
	return slices.Contains([]ir.Linkage{"weak", "linkonce", "common", "extern_weak"}, g.Linkage)
}

// isConstant reports whether nothing writes a place while the kernel runs.
func (p *Place) isConstant() bool {
	space := p.Pointer.Type().Scalar().Space
	return space == ir.ConstantSpace || space == ir.Constant32Space || !slices.ContainsFunc(p.objects, func(o object) bool { return !o.isConstant })
}

// IsInvariant reports whether nothing writes what a load reads while the kernel runs.
func (p *Place) IsInvariant(load *ir.Inst) bool {
	return p.isConstant() || load.Meta.Get("invariant.load") != nil
}

// isInFrame reports whether a place ceases to exist when the function returns.
func (p *Place) isInFrame() bool {
	return !slices.ContainsFunc(p.objects, func(o object) bool { return ir.As(o.value, ir.Alloca) == nil })
}

// IsAlwaysReadable reports whether a load at an alignment may run where the program does not ask for it:
// it lies within a constant object, so that it can neither fault nor race.
func (p *Place) IsAlwaysReadable(align int64) bool {
	if len(p.terms) > 0 || p.Size == UnknownSize || !p.isConstant() {
		return false
	}
	var size, objectAlign int64
	switch base := p.base.(type) {
	case *ir.Global:
		if base.Kind == ir.VariableGlobal && base.Init != nil && !MayBeReplaced(base) {
			size, objectAlign = p.of.layout.StoreSize(base.ValueType), cmp.Or(base.Align, p.of.layout.Align(base.ValueType))
		}
	case *ir.Arg:
		size, objectAlign = base.Attrs().Number("dereferenceable"), max(base.Attrs().Number("align"), 1)
	}
	return p.offset >= 0 && p.offset <= size-p.Size && objectAlign >= align && p.offset%align == 0
}

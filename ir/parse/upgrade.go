package parse

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/ir"
)

// This file turns what older releases wrote into LLVM 22's form, so that no pass sees another.

// oldMemoryAttrs gives, for each attribute that memory(...) replaced, an access or the places of it.
var oldMemoryAttrs = map[ir.AttrKey]struct {
	access string
	places []string
}{
	"readnone":                      {access: "none"},
	"readonly":                      {access: "read"},
	"writeonly":                     {access: "write"},
	"argmemonly":                    {places: []string{"argmem"}},
	"inaccessiblememonly":           {places: []string{"inaccessiblemem"}},
	"inaccessiblemem_or_argmemonly": {places: []string{"argmem", "inaccessiblemem"}},
}

// upgradeMemoryAttrs merges a function's old attributes about memory into one.
func upgradeMemoryAttrs(attrs ir.Attrs) ir.Attrs {
	access, count := "readwrite", len(attrs)
	var places []string
	attrs = slices.DeleteFunc(attrs, func(a ir.Attr) bool {
		old, ok := oldMemoryAttrs[a.Key]
		switch {
		case !ok || a.Quoted:
			return false
		case old.places != nil:
			places = old.places
		case access == "readwrite":
			access = old.access
		case access != old.access:
			access = "none"
		}
		return true
	})
	if len(attrs) == count {
		return attrs
	}
	if places != nil && access != "none" {
		access = strings.Join(places, ": "+access+", ") + ": " + access
	}
	return append(attrs, ir.Attr{Key: "memory", Value: access})
}

// oldForm is how an intrinsic's parameters have changed.
type oldForm struct {
	dropped int // the index of a parameter that is gone, or -1
	added   int // how many flags, all false, have come at the end
}

// oldFormOf reports whether t is an old type of an intrinsic, and how it differs from today's.
func oldFormOf(in ir.Intrinsic, t *ir.Type) (oldForm, bool) {
	n := len(t.Fields)
	switch in {
	case ir.LLVMLifetimeStart, ir.LLVMLifetimeEnd:
		return oldForm{dropped: 0}, n == 2
	case ir.LLVMMemcpy, ir.LLVMMemmove, ir.LLVMMemset:
		return oldForm{dropped: 3}, n == 5
	case ir.LLVMCtlz, ir.LLVMCttz:
		return oldForm{dropped: -1, added: 1}, n == 1
	case ir.LLVMObjectsize:
		return oldForm{dropped: -1, added: 4 - n}, n == 2 || n == 3
	}
	return oldForm{}, false
}

// upgrade returns today's type, and drops the attributes of a parameter that is gone.
func (form oldForm) upgrade(t *ir.Type, s *ir.Signature) *ir.Type {
	s.ParamAttrs = without(s.ParamAttrs, form.dropped)
	params := without(slices.Clone(t.Fields), form.dropped)
	return ir.Func(t.Elem, t.Variadic, append(params, slices.Repeat([]*ir.Type{ir.I1}, form.added)...)...)
}

// without deletes an element if the list has it.
func without[T any](list []T, index int) []T {
	if index < 0 || index >= len(list) {
		return list
	}
	return slices.Delete(list, index, index+1)
}

// declare adds a function's declaration to the module, in today's form.
func (p *parser) declare(g *ir.Global) {
	if debugKind(g) != "" {
		return
	}
	if form, old := oldFormOf(g.Intrinsic, g.ValueType); old {
		g.ValueType = form.upgrade(g.ValueType, &g.Signature)
	}
	p.module.Add(g)
}

// upgradeCall gives the call being read the arguments that its intrinsic takes today.
func (p *parser) upgradeCall(site *ir.CallSite, in ir.Intrinsic) {
	b := p.body
	form, old := oldFormOf(in, site.FuncType)
	if !old || site.NumArgs != len(site.FuncType.Fields) {
		return
	}
	site.FuncType = form.upgrade(site.FuncType, &site.Signature)
	site.NumArgs, b.oldLifetime = len(site.FuncType.Fields), isLifetime(in)
	for range form.added {
		p.push(ir.ConstBool(false))
	}
	if form.dropped < 0 {
		return
	}
	gone := ir.Number(b.operands[1+form.dropped])
	b.operands = without(b.operands, 1+form.dropped)
	if !isLifetime(in) && gone != nil && gone.Bits() > 1 {
		checkAlignment(p.lastEnd-1, gone.Bits()) // at the end of the call
		alignPointers(site, gone.Bits())
	}
}

// alignPointers states on a call's pointer arguments the alignment that was an argument of its own.
func alignPointers(site *ir.CallSite, align uint64) {
	attrs := make([]ir.Attrs, site.NumArgs)
	for i, t := range site.FuncType.Fields {
		attrs[i] = site.Param(i)
		if t.IsPointer() {
			attrs[i] = attrs[i].With(ir.Attr{Key: "align", Value: strconv.FormatUint(align, 10)})
		}
	}
	site.ParamAttrs = attrs
}

func isLifetime(in ir.Intrinsic) bool { return in == ir.LLVMLifetimeStart || in == ir.LLVMLifetimeEnd }

// debugKind returns the debug record that has replaced calls to callee, or "".
func debugKind(callee ir.Value) ir.RecordKind {
	if g, ok := callee.(*ir.Global); ok {
		if kind, ok := strings.CutPrefix(g.Name.Text, "llvm.dbg."); ok {
			return ir.RecordKind("dbg_" + kind)
		}
	}
	return ""
}

// addCall appends the call that has been read or, for llvm.dbg.*, a debug record.
func (b *body) addCall(props ir.Props, t *ir.Type, d definition) {
	kind := debugKind(b.operands[0])
	if kind == "" {
		if call := b.add(props, t, d); b.oldLifetime {
			b.lifetimes = append(b.lifetimes, call)
		}
		return
	}
	r := record{kind: kind}
	for _, arg := range b.operands[1:] {
		if md, ok := arg.(*ir.MetadataValue); ok {
			r.args = append(r.args, md.Metadata)
		}
	}
	// Calls from before 2015 have fewer arguments, and debug information that LLVM drops too.
	if location := props.Meta.Get(ir.DebugLocation); location != nil && len(r.args)+1 == recordArgs[kind] {
		r.args = append(r.args, location)
		b.records = append(b.records, r)
	}
}

// upgradeLifetimes makes each marker name an alloca itself, as it now must. One
// that leads to no alloca says nothing any more, and goes.
func upgradeLifetimes(markers []*ir.Inst) {
	for _, marker := range markers {
		object := stripCasts(marker.Arg(0))
		c, _ := object.(*ir.Const)
		switch {
		case c != nil && c.Kind() == ir.PoisonConst:
		case ir.As(object, ir.Alloca) == nil || object.Type() != marker.Arg(0).Type():
			marker.Erase()
		case object != marker.Arg(0):
			marker.SetOperand(1, object)
		}
	}
}

// stripCasts looks through bitcasts and through address arithmetic that adds nothing.
func stripCasts(v ir.Value) ir.Value {
	nonZero := func(index ir.Value) bool { c := ir.Number(index); return c == nil || !c.IsZero() }
	for range maxDepth { // The body is not verified yet, so casts may form a cycle.
		inst, ok := v.(*ir.Inst)
		if !ok || inst.Op != ir.BitCast && (inst.Op != ir.GetElementPtr || slices.ContainsFunc(inst.Operands()[1:], nonZero)) {
			break
		}
		v = inst.Operand(0)
	}
	return v
}

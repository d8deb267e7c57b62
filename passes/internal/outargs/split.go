package outargs

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// split moves the function's blocks into a body that returns what the sunk stores
// stored, and builds the stub.
func (r *rewriter) split() {
	try := r.rec.Try(ruleSplit, trace.Ref{})
	defer try.End()
	g := r.fn.Global()
	var fields []*ir.Type
	if result := g.ValueType.Elem; result != ir.Void {
		fields = append(fields, result)
	}
	for _, out := range r.sunk {
		out.field, fields = len(fields), append(fields, out.stored)
	}
	header := r.bodyHeader(fields)
	if !try.Fire("%v returns %v, and %v becomes a stub that stores it", header, ir.Struct(false, fields...), g) {
		return
	}
	order := r.storeOrder()
	body := r.fn.SplitBody(header)
	for i := range r.returns {
		r.returnStruct(i, header.ValueType.Elem)
	}
	stub := *g
	stub.Attrs = g.Attrs.With(ir.Attr{Key: "alwaysinline"})
	r.fn.SetGlobal(&stub)
	r.buildStub(body, order)
}

func (r *rewriter) bodyHeader(fields []*ir.Type) *ir.Global {
	g := r.fn.Global()
	name := cmp.Or(g.Name.Text, g.Name.String())
	result := ir.NamedStruct(freshName(name, func(candidate ir.Name) bool {
		// Another function may want its own name for its struct.
		return candidate.Text != name && g.Module.Lookup(candidate) != nil ||
			slices.ContainsFunc(g.Module.Types, func(t *ir.Type) bool { return t.Name == candidate })
	}))
	result.SetFields(false, fields...)

	body := *g
	body.Name = freshName(name+".body", func(candidate ir.Name) bool { return g.Module.Lookup(candidate) != nil })
	body.ValueType = ir.Func(result, false, g.ValueType.Fields...)
	body.Linkage, body.Visibility, body.DSOLocal, body.Qualifiers = ir.PrivateLinkage, "", false, nil
	// A subprogram describes one function, and stays with the name.
	body.Meta, body.Source, body.SplitFrom = nil, nil, g
	body.Placement = slices.Clone(g.Placement)
	if i := slices.Index(body.Placement, "comdat"); i >= 0 {
		body.Placement[i] = fmt.Sprintf("comdat($%v)", g.Name)
	}

	body.ResultAttrs, body.ParamAttrs = g.ResultAttrs.Without("signext", "zeroext", "noalias"), slices.Clone(g.ParamAttrs)
	if !r.has(target.OutArgReturnAttrs) {
		body.ResultAttrs = slices.DeleteFunc(slices.Clone(g.ResultAttrs), func(a ir.Attr) bool { return a.Key != "inreg" })
		for i, attrs := range body.ParamAttrs {
			body.ParamAttrs[i] = attrs.Without("returned")
		}
	}
	for _, out := range r.sunk {
		if i := out.arg.Index(); i < len(body.ParamAttrs) && !r.has(target.OutArgPoisonPointer) {
			body.ParamAttrs[i] = body.ParamAttrs[i].Without("noundef", "dereferenceable", "dereferenceable_or_null", "writable", "initializes")
		}
	}
	return &body
}

func freshName(text string, taken func(ir.Name) bool) ir.Name {
	name := ir.Name{Text: text}
	for n := 1; taken(name); n++ {
		name.Text = fmt.Sprint(text, ".", n)
	}
	return name
}

func (r *rewriter) inArgumentOrder() []*outArg {
	return slices.SortedFunc(slices.Values(r.sunk), func(a, b *outArg) int { return cmp.Compare(a.arg.Index(), b.arg.Index()) })
}

// storeOrder returns the order of the stub's stores: that of the arguments if no two
// may alias, and otherwise the one in which they stand before each return.
func (r *rewriter) storeOrder() []*outArg {
	if r.has(target.OutArgStoreOrder) {
		return r.inArgumentOrder()
	}
	for i, first := range r.sunk {
		for _, second := range r.sunk[:i] {
			if overlap, _ := r.memory.Alias(analysis.LocationOf(first.last[0]), analysis.LocationOf(second.last[0])); overlap != analysis.NoAlias {
				order := slices.Clone(r.sunk)
				slices.Reverse(order)
				return order
			}
		}
	}
	return r.inArgumentOrder()
}

// returnStruct replaces one return, and the stores that sank to it, with a return of the struct.
func (r *rewriter) returnStruct(index int, result *ir.Type) {
	ret := r.returns[index]
	b := ir.NewBuilder(ir.Before(ret), ret)
	var packed ir.Value = ir.Poison(result)
	if ret.NumOperands() > 0 {
		packed = b.InsertValue(packed, ret.Operand(0), 0)
	}
	for _, out := range r.sunk {
		store := out.last[index]
		packed = b.InsertValue(packed, store.Operand(0), out.field)
		r.rec.Say(trace.Erase, store.Ref(), "erases the store through %v: the body returns %v in field %d", out.arg, store.Operand(0), out.field)
		r.rec.Fold(store.Erase)
	}
	b.Ret(packed)
	ret.Erase()
}

func (r *rewriter) buildStub(body *ir.Function, order []*outArg) {
	entry := r.fn.NewBlock("")
	r.fn.InsertBlock(entry, nil)
	// The stub has no source lines, but its instructions know where they come from.
	from := func(origin *ir.Inst) *ir.Builder {
		b := ir.NewBuilder(ir.AtEnd(entry), origin)
		b.Location = nil
		return b
	}
	args := []ir.Value{body.Global()}
	for _, arg := range r.fn.Args() {
		args = append(args, arg)
	}
	for _, out := range r.sunk {
		if len(pointerUses(out.arg)) == 0 || r.has(target.OutArgPoisonPointer) {
			args[1+out.arg.Index()] = ir.Poison(out.arg.Type())
		}
	}
	site := &ir.CallSite{FuncType: body.Global().ValueType, NumArgs: len(args) - 1}
	if !r.has(target.OutArgCallConv) {
		site.Conv = body.Global().Conv
	}
	call := from(r.returns[0]).Add(ir.Props{Op: ir.Call, Site: site}, site.FuncType.Elem, args...)

	if r.has(target.OutArgSwap) {
		first := r.sunk[0].field
		for i, out := range r.inArgumentOrder() {
			out.field = first + i
		}
	}
	for _, out := range order {
		b := from(out.last[0])
		field, pointer := b.ExtractValue(call, out.field), r.fn.Args()[out.arg.Index()]
		r.rec.Say(trace.Insert, pointer.Ref(), "the stub stores field %d through %v, which stands for %v", out.field, pointer, out.arg)
		r.rec.Fold(func() { b.Store(field, pointer, r.alignment(out)) })
	}
	if b := from(r.returns[0]); r.returns[0].NumOperands() == 0 {
		b.Ret()
	} else {
		b.Ret(b.ExtractValue(call, 0))
	}
}

// alignment returns what the stub's store may claim: what the argument states, or
// else what its type needs, if the stores that it stands for claimed as much.
func (r *rewriter) alignment(out *outArg) int64 {
	if stated := out.arg.Attrs().Number("align"); stated != 0 {
		return stated
	}
	align := r.fn.Layout().Align(out.stored)
	if !r.has(target.OutArgAlign) {
		for _, store := range out.last {
			align = min(align, store.Align)
		}
	}
	return align
}

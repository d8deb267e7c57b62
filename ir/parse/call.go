package parse

import (
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/verify"
)

// call reads the rest of a call, an invoke or a callbr.
func (p *parser) call(props *ir.Props) *ir.Type {
	b := p.body
	b.oldLifetime = false
	site := &ir.CallSite{Signature: ir.Signature{Conv: p.callConv()}}
	props.Site = site
	site.ResultAttrs = p.attrs(ir.OnResult, nil)
	pointer := ir.Pointer(p.addrSpace())
	typeStart := p.tok.start
	stated, pointee := p.anyType(), p.pointee

	calleeStart := p.tok.start
	callee, undeclared := p.callee(pointer)
	p.push(callee)
	forwards := p.params(func() {
		t := p.typ()
		site.ParamAttrs = withParam(site.ParamAttrs, site.NumArgs, p.attrs(ir.OnParam, p.pointee))
		site.NumArgs++
		p.push(p.argument(t))
	})
	if forwards != (props.Flags.Has(ir.MustTail) && b.fn.Global().ValueType.Variadic) {
		fail(p.lastEnd-1, "the arguments must end with '...' exactly in a musttail call from a function that takes '...'")
	}
	g, _ := callee.(*ir.Global)
	switch {
	case stated.Kind == ir.FuncKind:
		site.FuncType = stated
	case g != nil && pointee != nil && g.ValueType == pointee:
		site.FuncType = pointee // Until 2015, a call stated the type of the pointer that it calls.
	default:
		checkResult(stated, typeStart)
		site.FuncType = impliedType(stated, b.operands[1:], g)
	}
	if g != nil && g.Intrinsic != ir.NotIntrinsic {
		p.upgradeCall(site, g.Intrinsic)
	}
	if undeclared {
		b.operands[0] = p.undeclaredIntrinsic(g, site.FuncType, calleeStart)
	}
	site.Attrs = p.functionAttrs()
	p.bundles(site)
	p.callTargets(props.Op)
	return site.FuncType.Elem
}

// callee reads what is called. For an intrinsic that the module does not declare
// it returns a global without a type.
func (p *parser) callee(pointer *ir.Type) (callee ir.Value, undeclared bool) {
	if p.accept("asm") {
		asm := &ir.InlineAsm{}
		asm.SideEffect = p.accept("sideeffect")
		asm.AlignStack = p.accept("alignstack")
		asm.IntelDialect = p.accept("inteldialect")
		asm.Unwind = p.accept("unwind")
		asm.Text = p.str()
		p.expect(",")
		asm.Constraints = p.str()
		return asm, false
	}
	if p.tok.kind == tokGlobal && strings.HasPrefix(p.tok.text, "llvm.") && p.globals.known[p.name()] == nil {
		g := &ir.Global{Module: p.module, Kind: ir.FunctionGlobal, Pos: p.place(p.tok.start)}
		g.Name = p.takeName(tokGlobal, "a function")
		g.Intrinsic = ir.LookupIntrinsic(g.Name.Text)
		return g, true
	}
	return p.value(pointer), false
}

// intrinsicUse is an undeclared intrinsic's name as written, and the type that it is called at.
type intrinsicUse struct {
	name ir.Name
	typ  *ir.Type
}

// undeclaredIntrinsic returns the one global that stands for g, at type t, in this body.
func (p *parser) undeclaredIntrinsic(g *ir.Global, t *ir.Type, offset int) *ir.Global {
	b, use := p.body, intrinsicUse{g.Name, t}
	if known := b.intrinsics[use]; known != nil {
		return known
	}
	g.ValueType = t
	if g.NeedsDeclaration() {
		fail(offset, "%v is neither declared nor an intrinsic of LLVM 22", g)
	}
	p.verified(verify.Global(g), offset)
	if b.intrinsics == nil {
		b.intrinsics = map[intrinsicUse]*ir.Global{}
	}
	b.intrinsics[use] = g
	return g
}

// impliedType returns the function type of a call that states only its result.
func impliedType(result *ir.Type, args []ir.Value, callee *ir.Global) *ir.Type {
	if callee != nil && callee.ValueType != nil {
		// Nearly always the callee's own, which saves looking it up.
		t := callee.ValueType
		if t.Kind == ir.FuncKind && t.Elem == result && !t.Variadic &&
			slices.EqualFunc(t.Fields, args, func(param *ir.Type, arg ir.Value) bool { return param == arg.Type() }) {
			return t
		}
	}
	params := make([]*ir.Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type()
	}
	return ir.Func(result, false, params...)
}

// argument reads a value of type t, which here may be metadata.
func (p *parser) argument(t *ir.Type) ir.Value {
	if t != ir.Meta {
		return p.value(t)
	}
	if len(p.body.operands) > 0 && debugKind(p.body.operands[0]) != "" {
		return &ir.MetadataValue{Metadata: p.recordArg()}
	}
	return &ir.MetadataValue{Metadata: p.metadata()}
}

func (p *parser) bundles(site *ir.CallSite) {
	if !p.accept("[") {
		return
	}
	p.list("]", func() {
		bundle := ir.Bundle{Tag: p.str()}
		p.expect("(")
		p.list(")", func() {
			p.push(p.argument(p.typ()))
			bundle.Operands++
		})
		site.Bundles = append(site.Bundles, bundle)
	})
}

func (p *parser) callTargets(op ir.Opcode) {
	if op == ir.Call {
		return
	}
	p.expect("to")
	p.label()
	if op == ir.Invoke {
		p.expect("unwind")
		p.label()
	} else {
		p.labels()
	}
}

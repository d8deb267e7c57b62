package parse

import (
	"strconv"
	"strings"

	"wavestep/ir"
)

// linkage reads what every kind of global starts with, and reports whether it
// says that the definition is elsewhere.
func (p *parser) linkage(g *ir.Global) (external bool) {
	switch word := p.word(); word {
	case "external":
		external = p.accept(word)
	case "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr",
		"common", "appending", "extern_weak":
		g.Linkage, external = ir.Linkage(word), word == "extern_weak"
		p.next()
	}
	g.DSOLocal = p.acceptAny("dso_local", "dso_preemptable") == "dso_local"
	if word := p.acceptAny("default", "hidden", "protected"); word != "default" {
		g.Visibility = ir.Visibility(word)
	}
	if word := p.acceptAny("dllimport", "dllexport"); word != "" {
		g.Qualifiers = append(g.Qualifiers, word)
	}
	if word := p.acceptAny("thread_local"); word != "" {
		g.Qualifiers = append(g.Qualifiers, word+p.optionalArgument())
	}
	return external
}

// optionalArgument reads what stands in parentheses, if any follow, and returns it with them.
func (p *parser) optionalArgument() string {
	if p.is("(") {
		return "(" + p.parenthesized() + ")"
	}
	return ""
}

func (p *parser) unnamedAddr() string { return p.acceptAny("unnamed_addr", "local_unnamed_addr") }

// defineGlobal reads the name in a definition.
func (p *parser) defineGlobal() *ir.Global {
	start := p.tok.start
	g := p.globals.define(p.takeName(tokGlobal, "a name that starts with '@'"), start)
	g.Pos = p.place(start)
	p.later(func() { p.verified(ir.VerifyGlobal(g), start) })
	return g
}

// variable reads a global variable, an alias or an ifunc.
func (p *parser) variable() {
	g := p.defineGlobal()
	p.expect("=")
	external := p.linkage(g)
	g.UnnamedAddr = p.unnamedAddr()
	g.Space = p.addrSpace()
	g.ExternallyInitialized = p.accept("externally_initialized")
	switch word := p.acceptAny("global", "constant", "alias", "ifunc"); word {
	case "global", "constant":
		g.Constant, g.ValueType = word == "constant", p.dataType()
		if !external {
			g.Init = p.constant(g.ValueType)
		}
	case "alias":
		p.alias(g, ir.AliasGlobal)
	case "ifunc":
		p.alias(g, ir.IFuncGlobal)
	default:
		p.expected("'global', 'constant', 'alias' or 'ifunc'")
	}
	for p.accept(",") {
		if p.tok.kind == tokMetaName {
			g.Meta = append(g.Meta, p.attachment())
		} else if !p.placement(g) {
			p.expected("'align', 'section', 'comdat' or metadata")
		}
	}
	g.Attrs = p.functionAttrs()
	p.module.Add(g)
}

func (p *parser) alias(g *ir.Global, kind ir.GlobalKind) {
	g.Kind, g.ValueType = kind, p.anyType()
	p.expect(",")
	start := p.tok.start
	if p.atType() {
		g.Init = p.typedConstant()
	} else {
		g.Init = p.constantExpr()
	}
	if !g.Init.Type().IsPointer() {
		fail(start, "an alias or ifunc must stand for a pointer, not %v", g.Init.Type())
	}
	g.Space = g.Init.Type().Space
}

// placement reads one clause that says where a global goes, if one is there.
func (p *parser) placement(g *ir.Global) bool {
	clause := p.word()
	switch clause {
	case "align":
		p.next()
		g.Align = p.alignment()
		return true
	case "section", "partition", "code_model":
		p.next()
		clause += " " + p.spelledString()
	case "comdat":
		clause += p.comdatArgument(g)
	case "no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit":
		p.next()
	default:
		return false
	}
	g.Placement = append(g.Placement, clause)
	return true
}

func (p *parser) comdatArgument(g *ir.Global) string {
	start := p.tok.start
	p.next()
	if !p.accept("(") {
		p.comdats.use(g.Name.Text, start)
		return ""
	}
	start = p.tok.start
	name := p.take(tokComdat, "a comdat's name")
	p.comdats.use(name, start)
	p.expect(")")
	return "($" + ir.Name{Text: name}.String() + ")"
}

// kernelConvNumber is amdgpu_kernel when spelled "cc N".
const kernelConvNumber = "91"

func (p *parser) callConv() ir.CallConv {
	word := p.word()
	family, _, _ := strings.Cut(word, "_")
	switch {
	case word == "ccc":
		p.next()
		return ir.DefaultConv
	case strings.HasPrefix(word, "cc"):
		p.next()
		number := word[len("cc"):]
		if number == "" {
			number = strconv.FormatInt(p.count("a calling convention", 1023), 10)
		}
		if number == kernelConvNumber {
			return ir.KernelConv
		}
		return ir.CallConv("cc" + number)
	case strings.HasSuffix(word, "cc"), family == "amdgpu", family == "spir", family == "ptx", family == "aarch64":
		p.next()
		return ir.CallConv(word + p.optionalArgument())
	}
	return ir.DefaultConv
}

// function reads a declaration, or a definition less its body.
func (p *parser) function() {
	defines := p.acceptAny("define", "declare") == "define"
	head := ir.Global{Kind: ir.FunctionGlobal}
	if !defines {
		head.Meta = p.functionAttachments()
	}
	p.linkage(&head)
	head.Conv = p.callConv()
	head.ResultAttrs = p.paramAttrs(nil)
	start := p.tok.start
	result := p.anyType()
	checkResult(result, start)

	g := p.defineGlobal()
	head.Name, head.Pos, head.Intrinsic = g.Name, g.Pos, ir.LookupIntrinsic(g.Name.Text)
	*g = head
	params := p.signature(g, result)
	p.functionClauses(g)
	if !defines {
		p.declare(g)
		return
	}
	g.Meta = p.functionAttachments()
	if !p.is("{") {
		p.expected("'{' to open the function's body")
	}
	g.Source = &bodySource{scope: p.scope, text: p.text, start: p.tok.start, lines: p.lines, params: params}
	p.skipBody()
	p.module.Add(g)
}

// signature reads a function's parameters, and returns how each is named.
func (p *parser) signature(g *ir.Global, result *ir.Type) []definition {
	var types []*ir.Type
	var params []definition
	variadic := p.params(func() {
		start := p.tok.start
		types = append(types, p.typ())
		g.ParamAttrs = withParam(g.ParamAttrs, len(params), p.paramAttrs(p.pointee))
		param := definition{name: implicitName, offset: start, pos: p.place(start)}
		if p.tok.kind == tokLocal {
			param.name = p.takeName(tokLocal, "a name")
		}
		params = append(params, param)
	})
	g.ValueType = ir.Func(result, variadic, types...)
	return params
}

func (p *parser) functionClauses(g *ir.Global) {
	g.UnnamedAddr = p.unnamedAddr()
	g.Space = p.addrSpace()
	for {
		g.Attrs = append(g.Attrs, p.functionAttrs()...)
		if !p.placement(g) {
			break
		}
	}
	if p.accept("gc") {
		g.GC = p.str()
	}
	if p.accept("prefix") {
		g.Prefix = p.typedConstant()
	}
	if p.accept("prologue") {
		g.Prologue = p.typedConstant()
	}
	if p.accept("personality") {
		g.Personality = p.typedConstant()
	}
}

func (p *parser) functionAttachments() ir.Attachments {
	var meta ir.Attachments
	for p.tok.kind == tokMetaName {
		meta = append(meta, p.attachment())
	}
	return meta
}

// global reads a use of a global's address, of type t.
func (p *parser) global(t *ir.Type) *ir.Global {
	start := p.tok.start
	g := p.globals.use(p.takeName(tokGlobal, "a name that starts with '@'"), start)
	p.later(func() { checkType(g, t, start) })
	if p.body == nil && g.Pos == (ir.Pos{}) {
		g.Space = t.Space // until its definition says
	}
	return g
}

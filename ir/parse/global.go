package parse

import (
	"slices"
	"strings"
	"sync"

	"wavestep/ir"
	"wavestep/ir/verify"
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
	return external
}

func (p *parser) threadLocal(g *ir.Global) {
	word := p.acceptAny("thread_local")
	if word == "" {
		return
	}
	if p.accept("(") {
		word += "(" + p.oneOf("localdynamic", "initialexec", "localexec") + ")"
		p.expect(")")
	}
	g.Qualifiers = append(g.Qualifiers, word)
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
	if g.Name.Text == "" {
		if g.Name.Number < p.nextGlobal {
			fail(start, "numbers must increase, so this must be @%d or higher", p.nextGlobal)
		}
		p.nextGlobal = g.Name.Number + 1
	}
	p.later(func() { p.verified(verify.Global(g), start) })
	return g
}

// variable reads a global variable, an alias or an ifunc.
func (p *parser) variable() {
	g := p.defineGlobal()
	p.expect("=")
	external := p.linkage(g)
	p.threadLocal(g)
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
		if p.tok.kind == tokMetaName && g.Kind != ir.AliasGlobal {
			g.Meta = append(g.Meta, p.attachment())
		} else if placed := p.placement(g); !placed && g.Kind == ir.VariableGlobal {
			p.expected("'align', 'section', 'comdat' or metadata")
		} else if !placed {
			p.expected("'partition'")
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

// placements gives the clauses that each kind of global can have.
var placements = [...][]string{
	ir.VariableGlobal: strings.Fields(`align section partition comdat code_model
		no_sanitize_address no_sanitize_hwaddress sanitize_memtag sanitize_address_dyninit`),
	ir.FunctionGlobal: {"align", "section", "partition", "comdat"},
	ir.AliasGlobal:    {"partition"},
	ir.IFuncGlobal:    {"partition"},
}

var codeModels = []string{"tiny", "small", "kernel", "medium", "large"}

// placement reads one clause that says where a global goes, if one is there.
func (p *parser) placement(g *ir.Global) bool {
	clause := p.word()
	if !slices.Contains(placements[g.Kind], clause) {
		return false
	}
	switch clause {
	case "align":
		p.next()
		g.Align = p.alignment()
		return true
	case "section", "partition", "code_model":
		p.next()
		if clause == "code_model" && !slices.Contains(codeModels, p.tok.text) {
			p.expected("a code model, such as \"small\"")
		}
		clause += " " + p.spelledString()
	case "comdat":
		clause += p.comdatArgument(g)
	default:
		p.next()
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

// function reads a declaration, or a definition less its body.
func (p *parser) function() {
	defines := p.acceptAny("define", "declare") == "define"
	head := ir.Global{Kind: ir.FunctionGlobal}
	if !defines {
		head.Meta = p.functionAttachments()
	}
	p.linkage(&head)
	head.Conv = p.callConv()
	head.ResultAttrs = p.attrs(ir.OnResult, nil)
	start := p.tok.start
	result := p.anyType()
	checkResult(result, start)

	g := p.defineGlobal()
	head.Name, head.Pos, head.Intrinsic = g.Name, g.Pos, ir.LookupIntrinsic(g.Name.Text)
	*g = head
	params := p.signature(g, result)
	p.functionClauses(g)
	if !defines {
		checkParamNames(params)
		p.declare(g)
		return
	}
	g.Meta = p.functionAttachments()
	if !p.is("{") {
		p.expected("'{' to open the function's body")
	}
	source := &bodySource{scope: p.scope, text: p.text, start: p.tok.start, lines: p.lines, params: params}
	source.labels = sync.OnceValue(source.findLabels)
	g.Source = source
	p.skipBody()
	source.end = p.tok.start
	p.module.Add(g)
}

// signature reads a function's parameters, and returns how each is named.
func (p *parser) signature(g *ir.Global, result *ir.Type) []definition {
	var types []*ir.Type
	var params []definition
	variadic := p.params(func() {
		start := p.tok.start
		types = append(types, p.typ())
		g.ParamAttrs = withParam(g.ParamAttrs, len(params), p.attrs(ir.OnParam, p.pointee))
		param := definition{name: implicitName, offset: start, pos: p.place(start)}
		if p.tok.kind == tokLocal {
			param.name = p.takeName(tokLocal, "a name")
		}
		params = append(params, param)
	})
	g.ValueType = ir.Func(result, variadic, types...)
	return params
}

// checkParamNames does for a declaration what reading the body does for a definition.
func checkParamNames(params []definition) {
	var seen map[ir.Name]bool
	for _, param := range params {
		if param.name == implicitName {
			continue
		}
		if seen[param.name] {
			fail(param.offset, "two parameters are called %%%v", param.name)
		}
		if seen == nil {
			seen = map[ir.Name]bool{}
		}
		seen[param.name] = true
	}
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

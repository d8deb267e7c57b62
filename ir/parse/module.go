package parse

import (
	"cmp"
	"maps"
	"slices"

	"wavestep/ir"
)

func (p *parser) readModule(defaultTriple string) {
	for p.next(); p.tok.kind != tokEnd; {
		p.entity()
	}
	m := p.module
	if m.Layout == nil {
		if m.Triple == "" && defaultTriple == "" {
			p.neutral = p.layout("", 0)
		}
		m.Layout = p.layout(ir.DefaultLayout(cmp.Or(m.Triple, defaultTriple)), 0)
	}
	p.types.seal()
	p.globals.seal()
	p.nodes.seal()
	p.comdats.seal()
	inTextOrder := func(a, b *ir.Type) int { return cmp.Compare(p.unmeasured[a], p.unmeasured[b]) }
	for _, t := range slices.SortedFunc(maps.Keys(p.unmeasured), inTextOrder) {
		p.measure(t, p.unmeasured[t], 0)
	}
	for _, check := range p.checks {
		check()
	}
	p.checks, p.unmeasured = nil, nil
}

// entity reads one item at the top level.
func (p *parser) entity() {
	switch {
	case p.tok.kind == tokLocal:
		p.typeDefinition()
	case p.tok.kind == tokGlobal:
		p.variable()
	case p.tok.kind == tokComdat:
		p.comdat()
	case p.tok.kind == tokMetaID:
		p.nodeDefinition()
	case p.tok.kind == tokMetaName:
		p.namedMetadata()
	case p.is("define") || p.is("declare"):
		p.function()
	case p.accept("attributes"):
		p.attrGroup()
	case p.accept("target"):
		p.target()
	case p.accept("source_filename"):
		p.expect("=")
		p.module.SourceName = p.str()
	case p.accept("module"):
		p.expect("asm")
		p.module.Asm = append(p.module.Asm, p.str())
	case p.accept("^"):
		p.skipSummary()
	case p.acceptAny("uselistorder", "uselistorder_bb") != "":
		p.skipUseListOrder()
	default:
		p.expected("a definition, such as 'define', 'declare' or '@name ='")
	}
}

func (p *parser) target() {
	what := p.acceptAny("triple", "datalayout")
	if what == "" {
		p.expected("'triple' or 'datalayout'")
	}
	p.expect("=")
	start := p.tok.start
	text := p.str()
	if what == "triple" {
		p.module.Triple = text
	} else if text != "" {
		p.module.LayoutText, p.module.Layout = text, p.layout(text, start)
	}
}

func (p *parser) layout(text string, offset int) *ir.DataLayout {
	layout, err := ir.ParseLayout(text)
	if err != nil {
		fail(offset, "%v", err)
	}
	return layout
}

func (p *parser) comdat() {
	c := p.comdats.define(p.tok.text, p.tok.start)
	p.next()
	p.expect("=")
	p.expect("comdat")
	c.Selection = p.acceptAny("any", "exactmatch", "largest", "nodeduplicate", "samesize")
	if c.Selection == "" {
		p.expected("a comdat's kind, such as 'any'")
	}
	p.module.Comdats = append(p.module.Comdats, *c)
}

// skipSummary passes over an entry of a ThinLTO index, which describes the module and is no part of it.
func (p *parser) skipSummary() {
	p.take(tokNumber, "the number of a summary entry")
	p.expect("=")
	p.take(tokLabel, "the kind of a summary entry")
	if p.is("(") {
		p.parenthesized()
	} else {
		p.take(tokNumber, "a number or '('")
	}
}

// skipUseListOrder passes over a directive that orders LLVM's own use lists.
func (p *parser) skipUseListOrder() {
	for p.tok.kind != tokEnd && (!p.accept(",") || !p.is("{")) {
		if !p.is(",") {
			p.next()
		}
	}
	p.enclosed("{", "}")
}

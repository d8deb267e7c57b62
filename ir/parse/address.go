package parse

import (
	"fmt"
	"strings"

	"wavestep/ir"
)

// These addresses are kept as written, so what they name is checked here.

func (p *parser) blockAddress(t *ir.Type) ir.Value {
	p.expect("(")
	start := p.tok.start
	fn := p.global(t)
	p.expect(",")
	block := p.takeName(tokLocal, "a block")
	p.expect(")")
	p.later(func() {
		source, defined := fn.Source.(*bodySource)
		if !defined {
			fail(start, "%v has no body, so it has no blocks", fn)
		}
		// A block without a label has a number, which only reading the body would tell.
		switch isEntry, labelled := source.labels()[block]; {
		case isEntry:
			fail(start, "the entry block of %v has no address", fn)
		case !labelled && block.Text != "":
			fail(start, "%v has no block %%%v", fn, block)
		}
	})
	return ir.Spelled(t, fmt.Sprintf("blockaddress(%v, %%%v)", fn, block))
}

// findLabels returns the labels in a body, with true for the entry block's.
func (s *bodySource) findLabels() map[ir.Name]bool {
	labels := map[ir.Name]bool{}
	first := true
	s.scan(func(p *parser) {
		if p.tok.kind == tokLabel {
			labels[p.name()] = first
		}
		first = false
	})
	return labels
}

// markedGlobal reads the global after dso_local_equivalent or no_cfi.
func (p *parser) markedGlobal(mark string, t *ir.Type) ir.Value {
	start := p.tok.start
	g := p.global(t)
	p.later(func() {
		if mark == "dso_local_equivalent" && g.ValueType.Kind != ir.FuncKind {
			fail(start, "%s needs a function, and %v is none", mark, g)
		}
	})
	return ir.Spelled(t, mark+" "+g.String())
}

// signedPointer reads the operands of ptrauth.
func (p *parser) signedPointer(t *ir.Type) ir.Value {
	p.expect("(")
	var operands []string
	for _, want := range [...]*ir.Type{t, ir.I32, ir.I64, nil, nil} {
		start, v := p.tok.start, p.typedConstant()
		if want != nil && v.Type() != want || want == nil && !v.Type().IsPointer() || v.Type().IsInt() && ir.Number(v) == nil {
			fail(start, "ptrauth takes a pointer, a number that is i32, and perhaps one that is i64 and pointers")
		}
		operands = append(operands, v.Type().String()+" "+v.String())
		if len(operands) > 1 && p.is(")") {
			break
		}
		p.expect(",")
	}
	p.expect(")")
	return ir.Spelled(t, "ptrauth ("+strings.Join(operands, ", ")+")")
}

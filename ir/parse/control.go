package parse

import "wavestep/ir"

// label reads "label %name" as an operand.
func (p *parser) label() {
	p.expect("label")
	p.push(p.value(ir.Label))
}

// labels reads a list of labels in square brackets.
func (p *parser) labels() {
	p.expect("[")
	p.list("]", p.label)
}

func (p *parser) branchOperands(op ir.Opcode) {
	switch op {
	case ir.Ret:
		if t := p.anyType(); t != ir.Void {
			p.push(p.value(t))
		}
	case ir.Br:
		if p.operand() != ir.Label {
			p.expect(",")
			p.label()
			p.expect(",")
			p.label()
		}
	case ir.Switch:
		p.switchCase()
		for p.expect("["); !p.accept("]"); {
			p.switchCase()
		}
	case ir.IndirectBr:
		p.operand()
		p.expect(",")
		p.labels()
	case ir.Resume:
		p.operand()
	}
}

func (p *parser) switchCase() {
	p.operand()
	p.expect(",")
	p.label()
}

func (p *parser) exceptionOperands(props *ir.Props) *ir.Type {
	op := props.Op
	if op == ir.LandingPad {
		return p.landingPad(props)
	}
	result, preposition := ir.Token, "within"
	if !op.IsPad() {
		result, preposition = ir.Void, "from"
	}
	p.expect(preposition)
	p.push(p.value(ir.Token))
	switch op {
	case ir.CatchSwitch:
		p.labels()
		if p.unwindTarget() {
			props.Flags |= ir.UnwindsToBlock
		}
	case ir.CatchRet:
		p.expect("to")
		p.label()
	case ir.CleanupRet:
		p.unwindTarget()
	default:
		p.expect("[")
		p.list("]", func() { p.push(p.argument(p.typ())) })
	}
	return result
}

// unwindTarget reads where an exception goes on to, and reports whether that is a block.
func (p *parser) unwindTarget() bool {
	p.expect("unwind")
	if p.accept("to") {
		p.expect("caller")
		return false
	}
	p.label()
	return true
}

func (p *parser) landingPad(props *ir.Props) *ir.Type {
	t := p.typ()
	if p.accept("cleanup") {
		props.Flags |= ir.Cleanup
	}
	for p.is("catch") || p.is("filter") {
		start, filter := p.tok.start, p.is("filter")
		p.next()
		if clause := p.push(p.typedConstant()); filter != (clause.Kind == ir.ArrayKind) {
			fail(start, "a filter takes an array and a catch takes a pointer, not %v", clause)
		}
	}
	return t
}

package parse

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/verify"
)

// A body is read in one pass. A name that is not defined yet, be it a value's or
// a block's, stands in its instruction as a [forward] until the closing brace.
// So IDs follow the order of the text.

// bodySource is where a function's body stands in the text.
type bodySource struct {
	scope  *scope
	text   string
	start  int // of the opening brace
	end    int // of what follows the closing one
	lines  lineCounter
	params []definition
	labels func() map[ir.Name]bool // see [bodySource.findLabels]
}

// definition is the name that the text gives a local value, and where.
type definition struct {
	name   ir.Name
	offset int
	pos    ir.Pos
}

// implicitName is that of a value that the text leaves to be numbered.
var implicitName = ir.Name{Number: -1}

// body is the state of one function being read.
type body struct {
	fn         *ir.Function
	block      *ir.Block
	named      map[string]ir.Local
	numbered   []ir.Local // by increasing number, which may have gaps
	nextNumber int
	operands   []ir.Value // of the instruction being read

	forwardUses []ir.Use
	edges       []phiEdge
	records     []record
	lifetimes   []*ir.Inst // calls of llvm.lifetime.* in the old form
	oldLifetime bool       // whether the call being read is one
	intrinsics  map[intrinsicUse]*ir.Global
}

// forward is a use of a name that comes before its definition.
type forward struct {
	name   ir.Name
	typ    *ir.Type
	offset int
}

func (f *forward) Type() *ir.Type { return f.typ }
func (f *forward) String() string { return "%" + f.name.String() }

// phiEdge is one entry of a phi.
type phiEdge struct {
	phi         *ir.Inst
	value, pred ir.Value
}

// shortLine keeps a body of blank lines from being taken for one of instructions.
const shortLine = 24

// Build implements [ir.BodySource].
func (s *bodySource) Build(g *ir.Global) (*ir.Function, error) {
	b, lines := &body{fn: ir.NewFunction(g)}, min(strings.Count(s.text[s.start:s.end], "\n"), (s.end-s.start)/shortLine)
	b.fn.Reserve(lines + lines/2) // passes add some
	// Names are mostly all kept or all discarded.
	if len(s.params) > 0 && s.params[0].name.Text != "" {
		b.named = make(map[string]ir.Local, lines)
	} else {
		b.named, b.numbered = map[string]ir.Local{}, make([]ir.Local, 0, lines)
	}
	p := &parser{lexer: lexer{text: s.text, lines: s.lines}, scope: s.scope, body: b}
	if err := p.catch(func() { p.readBody(s) }); err != nil {
		return nil, err
	}
	return p.body.fn, nil
}

// Mentions implements [ir.BodySource].
func (s *bodySource) Mentions() (globals []*ir.Global) {
	s.scan(func(p *parser) {
		if p.tok.kind != tokGlobal {
			return
		}
		if g := p.globals.known[p.name()]; g != nil {
			globals = append(globals, g)
		}
	})
	return globals
}

// scan visits the tokens after the body's opening brace, as far as they can be read.
func (s *bodySource) scan(visit func(*parser)) {
	p := &parser{lexer: lexer{text: s.text}, scope: s.scope}
	_ = p.catch(func() { // Build reports it
		p.seek(s.start)
		p.expect("{")
		for depth := 1; depth > 0 && p.tok.kind != tokEnd; p.next() {
			switch {
			case p.is("{"):
				depth++
			case p.is("}"):
				depth--
			}
			visit(p)
		}
	})
}

func (p *parser) readBody(s *bodySource) {
	b := p.body
	for i, arg := range b.fn.Args() {
		b.define(arg, s.params[i])
	}
	p.seek(s.start)
	p.expect("{")
	for p.readBlock(); !p.is("}"); {
		if p.accept("uselistorder") {
			p.skipUseListOrder()
		} else {
			p.readBlock()
		}
	}
	b.resolveAll()
	upgradeLifetimes(b.lifetimes)
	p.verified(verify.Function(b.fn), s.start)
}

// verified refuses what the verifier did: at the value that it blames or else at an offset.
func (p *parser) verified(err error, offset int) {
	if err == nil {
		return
	}
	if invalid, ok := errors.AsType[*verify.Error](err); ok {
		if invalid.Value != nil {
			offset = p.offsetOf(invalid.Value.Pos())
		}
		fail(offset, "%s", invalid.Message)
	}
	fail(offset, "%v", err)
}

// definition reads the name of a block or of a result, if it has one.
func (p *parser) definition(kind tokenKind) definition {
	d := definition{name: implicitName, offset: p.tok.start, pos: p.place(p.tok.start)}
	if p.tok.kind == kind {
		d.name = p.takeName(kind, "a name")
	}
	return d
}

func (p *parser) readBlock() {
	b := p.body
	b.block = b.fn.NewBlock("")
	b.define(b.block, p.definition(tokLabel))
	b.fn.InsertBlock(b.block, nil)
	for b.block.Terminator() == nil {
		switch {
		case p.tok.kind == tokRecord:
			p.debugRecord()
		case p.tok.kind == tokLabel || p.is("}"):
			fail(p.tok.start, "block %v must end with a terminator, such as 'br' or 'ret', before this", b.block)
		default:
			p.instruction()
		}
	}
}

// add appends an instruction, with the operands read, to the current block.
func (b *body) add(props ir.Props, t *ir.Type, d definition) *ir.Inst {
	inst := b.fn.NewInst(props, t, b.operands...)
	if t != ir.Void {
		b.define(inst, d)
	} else if d.name == implicitName {
		ir.Define(inst, d.name, d.pos)
	} else {
		fail(d.offset, "this %v has no result to call %%%v", props.Op, d.name)
	}
	ir.Insert(ir.AtEnd(b.block), inst)
	for index, v := range b.operands {
		if _, ok := v.(*forward); ok {
			b.forwardUses = append(b.forwardUses, ir.Use{User: inst, Index: index})
		}
	}
	for i := len(b.records) - 1; i >= 0 && b.records[i].inst == nil; i-- {
		b.records[i].inst = inst
	}
	for i := len(b.edges) - 1; i >= 0 && b.edges[i].phi == nil; i-- {
		b.edges[i].phi = inst
	}
	return inst
}

func (b *body) define(v ir.Local, d definition) {
	switch {
	case d.name.Text != "":
		if earlier := b.named[d.name.Text]; earlier != nil {
			fail(d.offset, "%v is already defined, on line %d", earlier, earlier.Pos().Line)
		}
		b.named[d.name.Text] = v
	case d.name == implicitName:
		d.name.Number = b.nextNumber
		fallthrough
	case d.name.Number >= b.nextNumber:
		b.numbered, b.nextNumber = append(b.numbered, v), d.name.Number+1
	default:
		fail(d.offset, "numbers must increase, so this must be %%%d or higher; unnamed parameters and blocks count too", b.nextNumber)
	}
	ir.Define(v, d.name, d.pos)
}

// lookup returns the value of a name, or nil if it is not defined yet.
func (b *body) lookup(name ir.Name) ir.Local {
	if name.Text != "" {
		return b.named[name.Text]
	}
	if len(b.numbered) == b.nextNumber && name.Number < b.nextNumber {
		return b.numbered[name.Number]
	}
	index, found := slices.BinarySearchFunc(b.numbered, name.Number, func(v ir.Local, number int) int {
		return cmp.Compare(v.Name().Number, number)
	})
	if !found {
		return nil
	}
	return b.numbered[index]
}

// value reads an operand of type t.
func (p *parser) value(t *ir.Type) ir.Value {
	if p.tok.kind != tokLocal {
		return p.constant(t)
	}
	start := p.tok.start
	name := p.takeName(tokLocal, "a value")
	v := p.body.lookup(name)
	if v == nil {
		return &forward{name, t, start}
	}
	checkType(v, t, start)
	return v
}

// resolve returns what a forward stands for, and any other value as it is.
func (b *body) resolve(v ir.Value) ir.Value {
	f, ok := v.(*forward)
	if !ok {
		return v
	}
	defined := b.lookup(f.name)
	if defined == nil {
		fail(f.offset, "%v is not defined in %v", f, b.fn.Global())
	}
	checkType(defined, f.typ, f.offset)
	return defined
}

func (b *body) resolveAll() {
	for _, use := range b.forwardUses {
		use.User.SetOperand(use.Index, b.resolve(use.User.Operand(use.Index)))
	}
	for _, edge := range b.edges {
		edge.phi.AddIncoming(b.resolve(edge.value), b.resolve(edge.pred).(*ir.Block))
	}
	for _, r := range b.records {
		for i, arg := range r.args {
			r.args[i] = ir.MapValues(arg, b.resolve)
		}
		r.inst.AddRecord(r.kind, r.args)
	}
}

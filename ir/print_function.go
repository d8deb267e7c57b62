package ir

import (
	"bytes"
	"sync"
)

// String returns the function, after its parts, as LLVM reads it: unnamed values
// are numbered afresh.
func (f *Function) String() string {
	buffer := printBuffers.Get().(*[]byte)
	defer printBuffers.Put(buffer)
	*buffer = f.appendTo((*buffer)[:0])
	return string(*buffer)
}

// printBuffers spares each function's text from being copied as it grows.
var printBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Header returns the function's define line in brief, with lasting numbers.
func (f *Function) Header() string {
	p := printer{brief: true}
	p.header(f.global, f.args)
	return string(p.out)
}

func (f *Function) appendTo(out []byte) []byte {
	p := printer{out: out, numbers: make([]int, f.NumIDs())}
	for i, fn := range f.WithParts() {
		if i > 0 {
			p.text("\n")
		}
		p.renumber(fn)
		p.header(fn.global, fn.args)
		p.text(" {\n")
		for b := range fn.Blocks() {
			p.block(b)
		}
		p.text("}\n")
	}
	return p.out
}

func (p *printer) renumber(f *Function) {
	next := 0
	count := func(l *local) {
		if !l.name.isText() && l.typ != Void {
			p.numbers[l.id] = next
			next++
		}
	}
	for _, arg := range f.args {
		count(&arg.local)
	}
	for b := range f.Blocks() {
		count(&b.local)
		for inst := range b.Insts() {
			count(&inst.local)
		}
	}
}

// renumberedTarget returns a block that an indirectbr can reach and that prints under
// another number than its own, or nil. A blockaddress is kept as text, so it cannot follow.
func (f *Function) renumberedTarget() *Block {
	var p printer
	for b := range f.Blocks() {
		if b.last == nil || b.last.Op != IndirectBr {
			continue
		}
		if p.numbers == nil {
			p.numbers = make([]int, f.NumIDs())
			p.renumber(f)
		}
		for _, target := range b.Succs() {
			if !target.name.isText() && target.Name().Number != p.numbers[target.id] {
				return target
			}
		}
	}
	return nil
}

// predsColumn is where the comment that lists a block's predecessors starts.
const predsColumn = 50

func (p *printer) block(b *Block) {
	if b.prev != nil {
		p.text("\n")
	}
	if b.prev != nil || b.name.isText() {
		start := len(p.out)
		p.localName(&b.local)
		p.text(":")
		for i, pred := range b.Preds() {
			if i == 0 {
				p.out = append(p.out, bytes.Repeat([]byte{' '}, max(start+predsColumn-len(p.out), 1))...)
				p.text("; preds = ")
			}
			p.comma(i)
			p.value(pred)
		}
		p.text("\n")
	}
	for inst := range b.Insts() {
		for _, record := range inst.Records() {
			p.text("    #", string(record.Kind), "(")
			for i, arg := range record.args {
				p.comma(i)
				p.metadata(arg)
			}
			p.text(")\n")
		}
		p.text("  ")
		p.inst(inst)
		p.text("\n")
	}
}

func (p *printer) linkage(g *Global) {
	p.word(string(g.Linkage))
	p.wordIf(g.Linkage == "" && g.Kind == VariableGlobal && g.Init == nil, "external")
	p.wordIf(g.DSOLocal, "dso_local")
	p.word(string(g.Visibility))
	for _, qualifier := range g.Qualifiers {
		p.word(qualifier)
	}
}

// header writes a function's define line or, if args is nil, its declaration.
func (p *printer) header(g *Global, args []*Arg) {
	if args == nil {
		p.text("declare")
		p.attachments(" ", g.Meta)
	} else {
		p.text("define")
	}
	p.linkage(g)
	p.word(string(g.Conv))
	p.attrs(g.ResultAttrs, false)
	p.text(" ", g.ValueType.Elem.text, " ")
	p.value(g)
	p.params(g, args)
	if p.brief {
		return
	}
	p.word(g.UnnamedAddr)
	p.space(" ", g.Space)
	p.attrs(g.Attrs, false)
	for _, clause := range g.Placement {
		p.word(clause)
	}
	p.align(" ", g.Align)
	if g.GC != "" {
		p.text(" gc ")
		p.quoted(g.GC)
	}
	for i, v := range [...]Value{g.Prefix, g.Prologue, g.Personality} {
		if v != nil {
			p.text([...]string{" prefix ", " prologue ", " personality "}[i])
			p.typed(v)
		}
	}
	if args != nil {
		p.attachments(" ", g.Meta)
	}
}

func (p *printer) params(g *Global, args []*Arg) {
	p.text("(")
	for i, t := range g.ValueType.Fields {
		p.comma(i)
		p.text(t.text)
		p.attrs(g.Param(i), false)
		if args != nil {
			p.text(" ")
			p.value(args[i])
		}
	}
	if g.ValueType.Variadic {
		p.comma(len(g.ValueType.Fields))
		p.text("...")
	}
	p.text(")")
}

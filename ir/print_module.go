package ir

import (
	"bufio"
	"cmp"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// printedBody is a function's text, with what it needs that the module lacks.
type printedBody struct {
	text       []byte
	types      []*Type
	intrinsics []*Global
	err        error
}

// Write prints the module with the bodies that bodies gives. It asks for each
// once, from several goroutines, and keeps only its text. If any fails, it
// writes nothing and returns the error of the first in the file.
func (m *Module) Write(w io.Writer, bodies Bodies) error {
	printed := make([]printedBody, len(m.Globals))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, g := range m.Globals {
		if g.Source != nil {
			workers.Go(func() error {
				printed[i] = m.printBody(g, bodies)
				return printed[i].err
			})
		}
	}
	if workers.Wait() != nil {
		return printed[slices.IndexFunc(printed, func(b printedBody) bool { return b.err != nil })].err
	}

	out := bufio.NewWriter(w)
	var p printer
	flush := func(body []byte) {
		// A bufio.Writer keeps its first error for Flush.
		_, _ = out.Write(p.out)
		_, _ = out.Write(body)
		p.out = p.out[:0]
	}
	p.preamble(m, printed)
	for i, g := range m.Globals {
		if g.Source != nil {
			p.text("\n")
			flush(printed[i].text)
		} else if g.Kind == FunctionGlobal {
			p.declaration(g)
		}
	}
	p.postamble(m, printed)
	flush(nil)
	return out.Flush()
}

func (m *Module) printBody(g *Global, bodies Bodies) printedBody {
	f, err := bodies(g)
	if err != nil {
		return printedBody{err: err}
	}
	body := printedBody{text: f.print()}
	for _, fn := range f.WithParts() {
		if t := fn.global.ValueType.Elem; fn != f && t.Name.Text != "" && !slices.Contains(m.Types, t) {
			body.types = append(body.types, t)
		}
		for inst := range fn.Insts() {
			if inst.Intrinsic() <= UnknownIntrinsic {
				continue
			}
			// What the input calls without declaring stays so: its name may lack the type suffixes.
			if callee := inst.Callee(); callee.Pos == (Pos{}) && m.Lookup(callee.Name) == nil {
				body.intrinsics = append(body.intrinsics, callee)
			}
		}
	}
	return body
}

// section writes a blank line and then a line for each item, if there are any.
func section[T any](p *printer, items []T, line func(T)) {
	if len(items) > 0 && len(p.out) > 0 {
		p.text("\n")
	}
	for _, item := range items {
		line(item)
		p.text("\n")
	}
}

func (p *printer) preamble(m *Module, bodies []printedBody) {
	for _, line := range [][2]string{{"source_filename", m.SourceName}, {"target datalayout", m.LayoutText}, {"target triple", m.Triple}} {
		if line[1] != "" {
			p.text(line[0], " = ")
			p.quoted(line[1])
			p.text("\n")
		}
	}
	section(p, m.Asm, func(text string) {
		p.text("module asm ")
		p.quoted(text)
	})
	types := slices.Clone(m.Types)
	for _, body := range bodies {
		types = append(types, body.types...)
	}
	section(p, types, func(t *Type) { p.text(t.text, " = type ", t.structBody()) })
	section(p, m.Comdats, func(c Comdat) { p.text("$", Name{Text: c.Name}.String(), " = comdat ", c.Selection) })
	section(p, slices.DeleteFunc(slices.Clone(m.Globals), func(g *Global) bool { return g.Kind == FunctionGlobal }), p.variable)
}

func (p *printer) declaration(g *Global) {
	p.text("\n")
	p.header(g, nil)
	p.text("\n")
}

func (p *printer) postamble(m *Module, bodies []printedBody) {
	var added []*Global
	for _, body := range bodies {
		added = append(added, body.intrinsics...)
	}
	slices.SortFunc(added, func(a, b *Global) int { return cmp.Compare(a.Name.Text, b.Name.Text) })
	for _, g := range slices.CompactFunc(added, func(a, b *Global) bool { return a.Name == b.Name }) {
		p.declaration(g)
	}
	if len(p.out) == 0 && len(m.AttrGroups)+len(m.Named)+len(m.Nodes) > 0 {
		p.text("\n")
	}
	section(p, m.AttrGroups, func(group *AttrGroup) {
		p.text("attributes #")
		p.number(int64(group.Number))
		p.text(" = {")
		p.attrs(group.Attrs, true)
		p.text(" }")
	})
	section(p, m.Named, func(named NamedMetadata) {
		p.text("!", named.Name, " = !{")
		for i, node := range named.Nodes {
			p.comma(i)
			p.metadata(node)
		}
		p.text("}")
	})
	section(p, m.Nodes, func(node *Node) {
		p.metadata(node)
		p.text(" = ")
		p.node(node)
	})
}

// variable writes a global variable, an alias or an ifunc.
func (p *printer) variable(g *Global) {
	p.value(g)
	p.text(" =")
	p.linkage(g)
	p.word(g.UnnamedAddr)
	if g.Kind == VariableGlobal {
		p.space(" ", g.Space)
		p.wordIf(g.ExternallyInitialized, "externally_initialized")
		p.wordIf(g.Constant, "constant")
		p.wordIf(!g.Constant, "global")
		p.word(g.ValueType.text)
		if g.Init != nil {
			p.text(" ")
			p.value(g.Init)
		}
	} else {
		p.wordIf(g.Kind == AliasGlobal, "alias")
		p.wordIf(g.Kind == IFuncGlobal, "ifunc")
		p.text(" ", g.ValueType.text, ", ")
		if c, ok := g.Init.(*Const); ok && c.kind == ExprConst {
			p.value(c)
		} else {
			p.typed(g.Init)
		}
	}
	for _, clause := range g.Placement {
		p.text(", ", clause)
	}
	p.align(", ", g.Align)
	p.attachments(", ", g.Meta)
	p.attrs(g.Attrs, false)
}

package ir

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// printedBody is a function's text, with what it needs that the module lacks.
type printedBody struct {
	text       string
	types      []*Type
	intrinsics []*Global
	err        error
}

// Write prints the module with the bodies that bodies gives. It asks for each
// once, from several goroutines, and keeps only its text. If any fails, it
// writes nothing and returns the error of the first in the file.
func (m *Module) Write(w io.Writer, bodies Bodies) error {
	return m.WriteAndReturn(w, bodies, func(*Function) {})
}

// WriteAndReturn is Write that hands each body to done once it has the text.
func (m *Module) WriteAndReturn(w io.Writer, bodies Bodies, done func(*Function)) error {
	printed := make([]printedBody, len(m.Globals))
	var workers errgroup.Group
	var taken atomic.Int64
	for range runtime.GOMAXPROCS(0) { // A goroutine for each body would grow a stack for each.
		workers.Go(func() (err error) {
			for i := int(taken.Add(1)) - 1; i < len(printed); i = int(taken.Add(1)) - 1 {
				if g := m.Globals[i]; g.Source != nil {
					printed[i] = m.printBody(g, bodies, done)
					err = cmp.Or(err, printed[i].err)
				}
			}
			return err
		})
	}
	if workers.Wait() != nil {
		return printed[slices.IndexFunc(printed, func(b printedBody) bool { return b.err != nil })].err
	}

	// A bufio.Writer keeps its first error for Flush.
	p := modulePrinter{to: bufio.NewWriterSize(w, 64<<10)}
	p.preamble(m, printed)
	for i, g := range m.Globals {
		if g.Kind == FunctionGlobal || i == 0 || m.Globals[i-1].Kind == FunctionGlobal {
			p.paragraph()
		}
		switch {
		case g.Source != nil:
			_, _ = p.to.WriteString(printed[i].text)
		case g.Kind == FunctionGlobal:
			p.header(g, nil)
			p.endLine()
		default:
			p.variable(g)
			p.endLine()
		}
	}
	p.postamble(m, printed)
	return p.to.Flush()
}

// modulePrinter writes the top level of a module, line by line.
type modulePrinter struct {
	printer
	to      *bufio.Writer
	started bool
}

func (p *modulePrinter) endLine() {
	p.text("\n")
	_, _ = p.to.Write(p.out)
	p.out, p.started = p.out[:0], true
}

// paragraph writes a blank line, unless nothing comes before it.
func (p *modulePrinter) paragraph() {
	if p.started {
		p.endLine()
	}
	p.started = true
}

func (m *Module) printBody(g *Global, bodies Bodies, done func(*Function)) printedBody {
	f, err := bodies(g)
	if err != nil {
		return printedBody{err: err}
	}
	defer done(f)
	body := printedBody{text: f.String()}
	for _, fn := range f.WithParts() {
		if b := fn.renumberedTarget(); b != nil {
			return printedBody{err: fmt.Errorf("%s: %v cannot be printed: block %v would get another number than its blockaddress has; give it a name", m.File, g, b)}
		}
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

// section writes a paragraph with a line for each item, if there are any.
func section[T any](p *modulePrinter, items []T, line func(T)) {
	if len(items) > 0 {
		p.paragraph()
	}
	for _, item := range items {
		line(item)
		p.endLine()
	}
}

func (p *modulePrinter) preamble(m *Module, bodies []printedBody) {
	for _, line := range [][2]string{{"source_filename", m.SourceName}, {"target datalayout", m.LayoutText}, {"target triple", m.Triple}} {
		if line[1] != "" {
			p.text(line[0], " = ")
			p.quoted(line[1])
			p.endLine()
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
}

func (p *modulePrinter) postamble(m *Module, bodies []printedBody) {
	var added []*Global
	for _, body := range bodies {
		added = append(added, body.intrinsics...)
	}
	slices.SortFunc(added, func(a, b *Global) int { return cmp.Compare(a.Name.Text, b.Name.Text) })
	for _, g := range slices.CompactFunc(added, func(a, b *Global) bool { return a.Name == b.Name }) {
		p.paragraph()
		p.header(g, nil)
		p.endLine()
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

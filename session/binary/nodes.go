package binary

import (
	"fmt"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/source"
	"wavestep/ir/trace"
	"wavestep/session/view"
)

// inst is an instruction as a [view.Node], and as the detail of its event.
type inst struct {
	plain
	*code
	index int
}

func (c *code) inst(index int) inst { return inst{code: c, index: index} }

func (n inst) Text() string {
	in := n.flow.Code[n.index]
	if in.Op == isa.Invalid {
		return fmt.Sprintf("; %s that are no instruction", view.Count(int(in.Bytes), "byte"))
	}
	to, lands := n.flow.Target(n.index)
	if o := in.TargetOperand(); o != nil && lands {
		*o = isa.To(n.blockNames[n.flow.BlockOf(to)])
	}
	return in.String()
}

func (n inst) Location() view.Location {
	in := &n.flow.Code[n.index]
	var at view.Location
	if in.Source != nil {
		at = *locationOf(in.Source)
	}
	at.InputLine = in.Line
	return at
}

func locationOf(at *object.Location) *view.Location {
	if at == nil {
		return nil
	}
	return &view.Location{File: source.Printable(at.File), Line: at.Line, Column: at.Column, Call: locationOf(at.Call)}
}

func (n inst) Peak() (vgprs, sgprs int) { return n.pressure[n.index].VGPRs, n.pressure[n.index].SGPRs }
func (n inst) String() string           { return n.Text() }
func (n inst) Brief() string            { return n.Text() }
func (inst) Name() string               { return "" }
func (n inst) Opcode() string           { return n.flow.Code[n.index].Info().Name }
func (n inst) Block() view.Ref          { return blockRef(n.flow.BlockOf(n.index)) }
func (n inst) Results() []view.Ref      { return []view.Ref{instRef(n.index)} }

// block is a block as a [view.Node].
type block struct {
	plain
	*code
	index int
}

func (n block) Name() string          { return n.blockNames[n.index] }
func (n block) Text() string          { return n.Name() + ":" }
func (n block) Brief() string         { return n.Text() }
func (block) Opcode() string          { return "" }
func (n block) Block() view.Ref       { return blockRef(n.index) }
func (n block) Results() []view.Ref   { return []view.Ref{n.Block()} }
func (block) Location() view.Location { return view.Location{} }

// plain is what the nodes share: they have no history, and their operands are registers.
type plain struct{}

func (plain) Born() trace.Seq      { return trace.NoEvent }
func (plain) Origin() view.Ref     { return view.Ref{} }
func (plain) Definition() view.Ref { return view.Ref{} }
func (plain) Operands() []view.Ref { return nil }

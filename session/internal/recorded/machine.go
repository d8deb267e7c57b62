package recorded

import (
	"fmt"
	"slices"

	"wavestep/backend/mir"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
	"wavestep/session/view"
)

// machineCode is the machine functions that selection has begun so far.
type machineCode []*mir.Function

func (machineCode) Machine() bool { return true }

func (c machineCode) Header(part int) string {
	return fmt.Sprint("machine function ", c[part].IR.Global())
}

func (c machineCode) Rows() []view.Row {
	rows := make([]view.Row, 0, c[0].NumInsts()+c[0].NumBlocks()+2*len(c))
	for i, f := range c {
		part := int32(i)
		rows = append(rows, view.Row{Kind: view.HeaderLine, Part: part})
		for _, b := range f.Blocks() {
			rows = append(rows, view.Row{Ref: b.Ref(), Origin: machineBlock{block: b}.Origin(), Kind: view.LabelLine, Part: part})
			for inst := range b.Insts() {
				rows = append(rows, rowOf(inst, part))
			}
		}
		rows = append(rows, view.Row{Kind: view.OtherLine, Part: part})
	}
	return rows
}

func (c machineCode) place(ref view.Ref) (row view.Row, above view.Ref) {
	if ref.Space != trace.MachineInst {
		return row, above
	}
	inst := c[0].Inst(ref.ID)
	above = (machineInst{inst}).Block()
	if inst.Prev() != nil {
		above = inst.Prev().Ref()
	}
	return rowOf(inst, 0), above
}

func rowOf(inst *mir.Inst, part int32) view.Row {
	return view.Row{Ref: inst.Ref(), Origin: refOf(inst.Source()), Part: part}
}

// Graph gives the wave's path, which takes in every block.
func (c machineCode) Graph(part int) (graph.Graph, []view.Ref) {
	g := c[min(part, len(c)-1)].Graph(mir.WaveGraph)
	blocks := make([]view.Ref, g.Len())
	for n := range blocks {
		blocks[n] = g.Block(n).Ref()
	}
	return g, blocks
}

func (c machineCode) Measure() view.Measure {
	m := measure{insts: map[view.Ref]measured{}}
	for _, f := range c {
		if len(f.Blocks()) == 0 {
			continue
		}
		for inst := range f.Insts() {
			m.allocated = m.allocated || slices.ContainsFunc(inst.Defs(), func(o mir.Operand) bool { return o.Flags&mir.Assigned != 0 })
		}
		pressure := mir.NewPressure(f)
		// A block that runs no lane is off the graph that VGPRs follow, yet the
		// waiting lanes keep there what they had on leaving the block above.
		var above *mir.Block
		for _, b := range f.Blocks() {
			var held []mir.LiveValue
			if !b.WaveOnly() {
				above = b
			} else {
				held = pressure.LiveOut(above, mir.LaneGraph)
			}
			m.addBlock(b, pressure, held)
		}
	}
	return m
}

// addBlock adds a block's instructions, throughout which some more values are held.
func (m measure) addBlock(b *mir.Block, pressure *mir.Pressure, held []mir.LiveValue) {
	live := func(at view.Ref) map[view.Ref]view.Registers {
		values := map[view.Ref]view.Registers{}
		for _, v := range slices.Concat(pressure.Live(b.Function().Inst(at.ID)), held) {
			if ref := tempNamed(v.Name); ref != (view.Ref{}) {
				values[ref] = view.Registers{}.With(v.Class.Bank, int(v.Class.Size))
			}
		}
		return values
	}
	var least view.Registers
	for _, v := range held {
		least = least.With(v.Class.Bank, int(v.Class.Size))
	}
	for inst := range b.Insts() {
		m.insts[inst.Ref()] = measured{pressure.At(inst).Max(least), live}
	}
}

func (c machineCode) Frame() []view.FrameObject {
	var objects []view.FrameObject
	for _, f := range c {
		for _, o := range f.Frame() {
			object := view.FrameObject{Kind: o.Kind.String(), Name: o.Name, Size: o.Size, Align: o.Align, Home: o.Home()}
			if offset, placed := o.Offset(); placed && object.Home == "" {
				object.Home = fmt.Sprint("offset ", offset)
			}
			if len(c) > 1 {
				object.Name += fmt.Sprint(" in ", f.IR.Global())
			}
			objects = append(objects, object)
		}
	}
	return objects
}

type machineInst struct{ inst *mir.Inst }

func (i machineInst) Text() string         { return i.inst.String() }
func (i machineInst) Brief() string        { return i.inst.String() }
func (i machineInst) Opcode() string       { return i.inst.OpName() }
func (i machineInst) Born() trace.Seq      { return i.inst.Born() }
func (i machineInst) Origin() view.Ref     { return refOf(i.inst.Source()) }
func (machineInst) Definition() view.Ref   { return view.Ref{} }
func (i machineInst) Results() []view.Ref  { return tempsAmong(i.inst.Defs()) }
func (i machineInst) Operands() []view.Ref { return tempsAmong(i.inst.Args()) }

func tempsAmong(operands []mir.Operand) []view.Ref {
	var refs []view.Ref
	for _, o := range operands {
		if o.IsTemp() {
			refs = append(refs, o.Temp().Ref())
		}
	}
	return refs
}

func (i machineInst) Name() string {
	if defs := i.inst.Defs(); len(defs) > 0 && defs[0].IsTemp() {
		return defs[0].Temp().String()
	}
	return ""
}

func (i machineInst) spell(s *view.Subject) {
	s.Text, s.Opcode, s.Line = i.inst.AppendTo(s.Text), i.Opcode(), lineOf(i.inst.Source())
	if defs := i.inst.Defs(); len(defs) > 0 && defs[0].IsTemp() {
		s.Name = defs[0].Temp().AppendTo(s.Name)
	}
	if b := i.inst.Block(); b != nil {
		s.Block = b.AppendTo(s.Block)
	}
}

func (i machineInst) Block() view.Ref {
	if b := i.inst.Block(); b != nil {
		return b.Ref()
	}
	return view.Ref{}
}

func (i machineInst) Location() view.Location {
	if i.inst.Source() == nil {
		return view.Location{}
	}
	return irInst{i.inst.Source()}.Location()
}

type machineBlock struct {
	plain
	block *mir.Block
}

func (b machineBlock) Name() string        { return b.block.String() }
func (b machineBlock) Text() string        { return b.block.Label() }
func (b machineBlock) Brief() string       { return b.block.Label() }
func (b machineBlock) Block() view.Ref     { return b.block.Ref() }
func (b machineBlock) Results() []view.Ref { return []view.Ref{b.block.Ref()} }

func (b machineBlock) Origin() view.Ref {
	if b.block.Source == nil {
		return view.Ref{}
	}
	return b.block.Source.Ref()
}

// temp is a virtual register.
type temp struct {
	plain
	unit *mir.Unit
	id   mir.Temp
}

func (t temp) Name() string        { return t.id.String() }
func (t temp) Text() string        { return fmt.Sprintf("%v:%v", t.id, t.unit.Operand(t.id).Class) }
func (t temp) Brief() string       { return t.Text() }
func (t temp) Results() []view.Ref { return []view.Ref{t.id.Ref()} }

func (t temp) Origin() view.Ref {
	if held := t.unit.Holds(t.id); held != nil {
		return held.Ref()
	}
	return view.Ref{}
}

func (t temp) Definition() view.Ref {
	if inst := t.unit.Definition(t.id); inst != nil {
		return inst.Ref()
	}
	return view.Ref{}
}

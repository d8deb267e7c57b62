package recorded

import (
	"cmp"
	"strconv"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/graph"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/session/view"
)

type irCode struct {
	parts []*ir.Function
	cpu   *target.CPU
}

func (irCode) Machine() bool             { return false }
func (irCode) Frame() []view.FrameObject { return nil }
func (c irCode) Header(part int) string  { return c.parts[part].Header() }

func (c irCode) Rows() []view.Row {
	rows := make([]view.Row, 0, c.parts[0].NumIDs()+2*len(c.parts))
	for i, f := range c.parts {
		part := int32(i)
		rows = append(rows, view.Row{Kind: view.HeaderLine, Part: part})
		for b := range f.Blocks() {
			rows = append(rows, view.Row{Ref: b.Ref(), Kind: view.LabelLine, Part: part})
			for inst := range b.Insts() {
				rows = append(rows, view.Row{Ref: inst.Ref(), Part: part})
			}
		}
		rows = append(rows, view.Row{Kind: view.OtherLine, Part: part})
	}
	return rows
}

func (c irCode) place(ref view.Ref) (row view.Row, above view.Ref) {
	if ref.Space != trace.IRValue {
		return row, above
	}
	switch v := c.parts[0].Value(ref.ID).(type) {
	case *ir.Inst:
		return view.Row{Ref: ref}, cmp.Or(refOf(v.Prev()), irInst{v}.Block())
	case *ir.Block:
		if prev := v.Prev(); prev != nil {
			return view.Row{Ref: ref, Kind: view.LabelLine}, cmp.Or(refOf(prev.Last()), prev.Ref())
		}
	}
	return row, above
}

func (c irCode) Graph(part int) (graph.Graph, []view.Ref) {
	cfg := analysis.NewCFG(c.parts[min(part, len(c.parts)-1)])
	blocks := make([]view.Ref, cfg.Len())
	for n := range blocks {
		blocks[n] = cfg.Block(n).Ref()
	}
	return cfg, blocks
}

func (c irCode) Measure() view.Measure {
	m := measure{insts: map[view.Ref]measured{}}
	for _, f := range c.parts {
		if f.Entry() == nil {
			continue
		}
		pressure := analysis.NewPressure(analysis.NewUniformity(analysis.NewCFG(f)), c.cpu)
		live := func(at view.Ref) map[view.Ref]view.Registers {
			values := map[view.Ref]view.Registers{}
			for _, v := range pressure.Live(f.Value(at.ID).(*ir.Inst)) {
				values[v.Value.Ref()] = v.Registers
			}
			return values
		}
		for inst := range f.Insts() {
			m.insts[inst.Ref()] = measured{pressure.At(inst), live}
		}
	}
	return m
}

// measure holds the pressure at each instruction.
type measure struct {
	insts     map[view.Ref]measured
	allocated bool
}

type measured struct {
	registers view.Registers
	live      func(view.Ref) map[view.Ref]view.Registers
}

func (m measure) At(inst view.Ref) (view.Registers, bool) {
	at, ok := m.insts[inst]
	return at.registers, ok
}

func (m measure) Live(inst view.Ref) map[view.Ref]view.Registers {
	return m.insts[inst].live(inst)
}

func (m measure) Allocated() bool { return m.allocated }

func nodeOf(v ir.Local) view.Node {
	if inst, ok := v.(*ir.Inst); ok {
		return irInst{inst}
	}
	return irLocal{value: v}
}

// irLocal is an argument or a block.
type irLocal struct {
	plain
	value ir.Local
}

func (l irLocal) Name() string        { return l.value.String() }
func (l irLocal) Brief() string       { return l.Text() }
func (l irLocal) Results() []view.Ref { return []view.Ref{l.value.Ref()} }

func (l irLocal) Text() string {
	if _, ok := l.value.(*ir.Block); ok {
		return l.value.Name().String() + ":"
	}
	return l.value.Type().String() + " " + l.value.String()
}

func (l irLocal) Block() view.Ref {
	if b, ok := l.value.(*ir.Block); ok && b.Function() != nil {
		return b.Ref()
	}
	return view.Ref{}
}

func (l irLocal) Location() view.Location { return view.Location{InputLine: int(l.value.Pos().Line)} }

type irInst struct{ inst *ir.Inst }

func (i irInst) Text() string        { return i.inst.Text() }
func (i irInst) Brief() string       { return i.inst.Brief() }
func (i irInst) Opcode() string      { return i.inst.Op.String() }
func (i irInst) Born() trace.Seq     { return i.inst.Born() }
func (i irInst) Origin() view.Ref    { return refOf(i.inst.Origin()) }
func (irInst) Definition() view.Ref  { return view.Ref{} }
func (i irInst) Results() []view.Ref { return []view.Ref{i.inst.Ref()} }

func refOf(inst *ir.Inst) view.Ref {
	if inst == nil {
		return view.Ref{}
	}
	return inst.Ref()
}

func (i irInst) Name() string {
	if i.inst.Type() == ir.Void {
		return ""
	}
	return i.inst.String()
}

func (i irInst) spell(s *view.Subject) {
	s.Text, s.Opcode, s.Line = i.inst.AppendFull(s.Text), i.Opcode(), lineOf(i.inst)
	if i.inst.Type() != ir.Void {
		s.Name = i.inst.AppendTo(s.Name)
	}
	if b := i.inst.Block(); b != nil {
		s.Block = b.AppendTo(s.Block)
	}
}

func (i irInst) Block() view.Ref {
	if b := i.inst.Block(); b != nil {
		return b.Ref()
	}
	return view.Ref{}
}

func (i irInst) Operands() []view.Ref {
	var refs []view.Ref
	for k := range i.inst.NumOperands() {
		if v, ok := i.inst.Operand(k).(ir.Local); ok {
			refs = append(refs, v.Ref())
		}
	}
	return refs
}

func (i irInst) Location() view.Location {
	const mostCalls = 256 // nothing verifies that the chain ends
	at := locationOf(i.inst.Meta.Get(ir.DebugLocation), mostCalls)
	at.InputLine = int(i.inst.Pos().Line)
	return at
}

// numberIn returns a field of a node, or 0.
func numberIn(node *ir.Node, field string) (n int) {
	if word, ok := node.Field(field).(ir.MDWord); ok {
		n, _ = strconv.Atoi(string(word))
	}
	return n
}

// lineOf is the Line of an instruction's Location. The instruction may be nil.
func lineOf(inst *ir.Inst) int {
	if inst == nil {
		return 0
	}
	return numberIn(inst.Meta.Get(ir.DebugLocation), "line")
}

func locationOf(at *ir.Node, calls int) view.Location {
	scope, _ := at.Field("scope").(*ir.Node)
	file, _ := scope.Field("file").(*ir.Node)
	name, _ := file.Field("filename").(ir.MDString)
	dir, _ := file.Field("directory").(ir.MDString)
	place := view.Location{Dir: string(dir), File: string(name), Line: numberIn(at, "line"), Column: numberIn(at, "column")}
	if call, _ := at.Field("inlinedAt").(*ir.Node); call != nil && calls > 0 {
		place.Call = new(locationOf(call, calls-1))
	}
	return place
}

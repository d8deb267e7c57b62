package binary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/live"
	"wavestep/backend/gcn/object"
	"wavestep/ir/graph"
	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/session/internal/spillcode"
	"wavestep/session/view"
)

// code is one function as a [view.Finished]. It is its own [view.Code], as it has only one state.
type code struct {
	flow     *live.Function
	function function
	program  *object.Program
	kernel   *object.Kernel // nil for any other function
	cpu      *target.CPU
	dispatch analysis.Dispatch
	timeline *trace.Timeline
	pressure []view.Registers
	text     []string // the lines of the whole assembly, if it is from one

	blockNames []string
	loops      *graph.Forest
	rows       []view.Row
	output     []view.OutputLine
	found      map[query][]int
}

func newCode(p *object.Program, f function, dispatch analysis.Dispatch) *code {
	c := &code{function: f, program: p, kernel: p.Kernel(f.Name), dispatch: dispatch, found: map[query][]int{}}
	c.flow = live.Analyze(p.Body(f.Symbol), c.kernel)
	c.cpu = p.Target.CPU.InMode(c.flow.Code[0].Set.WaveSize, c.kernel != nil && c.kernel.Settings[object.WGPMode] == 0)
	c.loops = graph.Cycles(c.flow.Graph)
	recorder := trace.NewRecorder()
	c.rows = append(make([]view.Row, 0, len(c.flow.Code)+len(c.flow.Blocks)+2), view.Row{Kind: view.HeaderLine})
	for n, b := range c.flow.Blocks {
		c.blockNames = append(c.blockNames, c.nameBlock(n))
		c.rows = append(c.rows, view.Row{Ref: blockRef(n), Kind: view.LabelLine})
		for i := b.Start; i < b.End; i++ {
			c.pressure = append(c.pressure, c.flow.Pressure(i).Folded(c.cpu))
			c.rows = append(c.rows, view.Row{Ref: instRef(i), Kind: view.InstLine})
			recorder.Emit(trace.Visit, instRef(i), c.inst(i))
		}
	}
	c.rows, c.timeline = append(c.rows, view.Row{Kind: view.OtherLine}), recorder.Timeline()
	return c
}

// nameBlock takes the label that a branch to the block names, or any there, or else makes one up.
func (c *code) nameBlock(n int) string {
	if n == 0 {
		return "entry"
	}
	start := c.flow.Blocks[n].Start
	for _, pred := range c.flow.Graph.Preds(n) {
		last := c.flow.Blocks[pred].End - 1
		if to, ok := c.flow.Target(last); ok && to == start {
			if o := c.flow.Code[last].TargetOperand(); o != nil && o.Kind == isa.Label {
				return source.Printable(o.Name)
			}
		}
	}
	for _, s := range c.program.SymbolsIn(c.flow.Code[start].Address, c.flow.Code[start].Address+1) {
		if !strings.HasPrefix(s.Name, ".Ltmp") {
			return source.Printable(s.Name)
		}
	}
	return fmt.Sprint("bb", n)
}

func instRef(i int) view.Ref  { return view.Ref{Space: trace.MachineInst, ID: trace.ID(i + 1)} }
func blockRef(n int) view.Ref { return view.Ref{Space: trace.MachineBlock, ID: trace.ID(n + 1)} }

func (c *code) Function() string          { return c.function.unique }
func (c *code) CPU() *target.CPU          { return c.cpu }
func (*code) Inferred() bool              { return false }
func (c *code) Timeline() *trace.Timeline { return c.timeline }
func (*code) Label(trace.Pass) string     { return "code" }
func (*code) IR() string                  { return "" }
func (c *code) Code() view.Code           { return c }
func (*code) Named(string) []view.Ref     { return nil }
func (*code) Machine() bool               { return true }
func (c *code) Rows() []view.Row          { return c.rows }
func (c *code) Header(int) string         { return "@" + c.function.unique }
func (c *code) Measure() view.Measure     { return measure(c.pressure) }
func (*code) Frame() []view.FrameObject   { return nil }

func (c *code) Graph(int) (graph.Graph, []view.Ref) {
	blocks := make([]view.Ref, len(c.flow.Blocks))
	for n := range blocks {
		blocks[n] = blockRef(n)
	}
	return c.flow.Graph, blocks
}

func (c *code) Node(ref view.Ref) view.Node {
	switch index := int(ref.ID) - 1; {
	case index < 0:
	case ref.Space == trace.MachineInst && index < len(c.flow.Code):
		return c.inst(index)
	case ref.Space == trace.MachineBlock && index < len(c.flow.Blocks):
		return block{code: c, index: index}
	}
	return nil
}

func (c *code) Output() ([]view.OutputLine, error) {
	if c.output == nil {
		for _, row := range c.rows[1 : len(c.rows)-1] {
			c.output = append(c.output, view.OutputLine{Text: c.Node(row.Ref).Text(), Kind: row.Kind, Inst: row.Ref})
		}
		c.markSpills()
	}
	return c.output, nil
}

// markSpills goes by LLVM's comments. What they do not say it tells by its form, if the metadata counts any spill.
func (c *code) markSpills() {
	noted := false
	for i, line := range c.output {
		if line.Kind != view.InstLine {
			continue
		}
		if n := c.flow.Code[c.Number(line.Inst)].Line; n > 0 && n <= len(c.text) {
			c.output[i].Transfer = spillcode.Noted(c.text[n-1])
			noted = noted || c.output[i].Transfer != view.NoTransfer
		}
	}
	if c.kernel == nil || c.kernel.Metadata == nil {
		return
	}
	if c.kernel.Metadata.SGPRSpills > 0 {
		spillcode.MarkLanes(c.output)
	}
	if c.kernel.Metadata.VGPRSpills > 0 && !noted {
		spillcode.MarkSlots(c.output)
	}
}

func (c *code) Number(ref view.Ref) int {
	if ref.Space == trace.MachineBlock {
		return c.flow.Blocks[ref.ID-1].Start
	}
	return int(ref.ID) - 1
}

func (c *code) LoopDepth(ref view.Ref) int { return c.loops.Depth(c.flow.BlockOf(c.Number(ref))) }

// Residency is known for kernels.
func (c *code) Residency() *analysis.Residency {
	if c.kernel == nil {
		return nil
	}
	smallest, largest := int64(1), int64(target.MaxWorkGroupSize)
	if m := c.kernel.Metadata; m != nil {
		largest = min(cmp.Or(max(m.MaxGroupSize, 0), largest), largest)
		if size := m.RequiredGroupSize; len(size) == 3 && size[0]*size[1]*size[2] > 0 {
			largest = min(size[0]*size[1]*size[2], target.MaxWorkGroupSize)
			smallest = largest
		}
	}
	return analysis.GroupResidency(c.cpu, int(smallest), int(largest), int64(c.kernel.Settings[object.GroupSegmentSize])).Under(c.dispatch)
}

// Allocation takes the counts of registers from the metadata, which has them exactly, and the occupancy from the descriptor, as the GPU does.
func (c *code) Allocation() view.Allocation {
	a := view.Allocation{Instructions: len(c.flow.Code), CodeBytes: int(end(c.flow.Code) - c.flow.Code[0].Address)}
	if c.kernel == nil {
		a.Registers = c.named()
		return a
	}
	s := c.kernel.Settings
	given := view.Registers{VGPRs: int(s[object.NextFreeVGPR]), SGPRs: int(s[object.NextFreeSGPR])}
	a.Registers, a.LDSBytes, a.ScratchBytes = given, int64(s[object.GroupSegmentSize]), int64(s[object.PrivateSegmentSize])
	if m := c.kernel.Metadata; m != nil {
		a.VGPRs, a.SGPRs, a.Spills = int(m.VGPRs), int(m.SGPRs), int(m.VGPRSpills+m.SGPRSpills)
		given.SGPRs = a.SGPRs
		if a.VGPRs < c.named().VGPRs { // metadata that was written by hand
			a.VGPRs = given.VGPRs
		}
	}
	a.Occupancy = c.Residency().Occupancy(given)
	return a
}

// final says what the occupancy rests on.
func (c *code) final() view.Final {
	a := c.Allocation()
	final := view.Final{IsKernel: c.kernel != nil, Occupancy: a.Occupancy, Taken: a.Registers}
	if c.flow.Doubts&live.Calls != 0 {
		for _, s := range c.program.Undefined {
			final.Unresolved = append(final.Unresolved, s.Name)
		}
	}
	if c.kernel == nil {
		return final
	}
	if c.Residency().Occupancy(a.Registers) != a.Occupancy { // the descriptor asks for more than the code uses
		final.Taken.VGPRs = int(c.kernel.Settings[object.NextFreeVGPR])
	}
	final.LacksLDS = c.dispatch.LDS == nil && c.usesDynamicLDS()
	return final
}

// usesDynamicLDS goes by the metadata, or else by accesses to LDS in a kernel that has none of its own.
func (c *code) usesDynamicLDS() bool {
	isSized := func(arg object.Argument) bool {
		return arg.Kind == object.LocalPointer || arg.Kind == object.Hidden("dynamic_lds_size")
	}
	if m := c.kernel.Metadata; m != nil && slices.ContainsFunc(m.Args, isSized) {
		return true
	}
	return c.kernel.Settings[object.GroupSegmentSize] == 0 && slices.ContainsFunc(c.flow.Code, func(in object.Inst) bool {
		return in.Op != isa.Invalid && in.Info().Format == isa.DS && in.Info().Access.Kind == isa.Store
	})
}

// named counts the registers up to the highest that the code names.
func (c *code) named() (n view.Registers) {
	for r := range c.flow.Named().All() {
		switch {
		case r.IsAGPR():
			n.AGPRs = int(r-isa.A0) + 1
		case r.IsVGPR():
			n.VGPRs = int(r-isa.V0) + 1
		case r.IsSGPR():
			n.SGPRs = int(r) + 1
		}
	}
	return n.Folded(c.cpu)
}

// measure has the pressure at each instruction.
type measure []view.Registers

func (m measure) At(ref view.Ref) (view.Registers, bool) {
	if ref.Space != trace.MachineInst {
		return view.Registers{}, false
	}
	return m[ref.ID-1], true
}

// Live is empty: [code.Live] lists registers, which are no values.
func (measure) Live(view.Ref) map[view.Ref]view.Registers { return nil }
func (measure) Allocated() bool                           { return false }

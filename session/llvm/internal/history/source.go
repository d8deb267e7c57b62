package history

import (
	"cmp"
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/ir/graph"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/session/llvm/internal/regs"
	"wavestep/session/view"
)

// Function returns the function's name.
func (h *History) Function() string { return h.function.Name }

// CPU returns the processor that the function is compiled for.
func (h *History) CPU() *target.CPU { return h.cpu }

// Inferred reports that the events come from dumps.
func (*History) Inferred() bool { return true }

// Timeline returns the inferred events.
func (h *History) Timeline() *trace.Timeline { return h.timeline }

// Label returns the name by which opt takes a pass, or else its [Label].
func (h *History) Label(pass trace.Pass) string { return cmp.Or(h.labels[pass], Label(string(pass))) }

// Label returns a pass's name without the target's prefix, unless LLVM has another pass of that name.
func Label(pass string) string {
	if label := strings.TrimPrefix(pass, "amdgpu-"); label != "codegenprepare" && label != "always-inline" {
		return label
	}
	return pass
}

// IR returns LLVM's own dump between passes, and within one the lines as they stand.
func (h *History) IR() string {
	if h.irDump != nil {
		if text, err := h.log.Text(h.irDump.Span); err == nil {
			return text
		}
	}
	if h.ir.header == "" {
		return "; the log has no IR of this function\n"
	}
	var text strings.Builder
	text.WriteString(h.ir.header + " {\n")
	for n := range h.ir.nodes() {
		text.WriteString(n.kind().Indent() + n.text + "\n")
	}
	return text.String() + "}\n"
}

func (n *node) kind() view.LineKind {
	if n.label {
		return view.LabelLine
	}
	return view.InstLine
}

// Code returns the machine IR once there is any, and the IR until then.
func (h *History) Code() view.Code { return code{h, h.shown} }

// Node returns what a handle stands for, or nil.
func (h *History) Node(ref view.Ref) view.Node {
	if id := int(ref.ID); id > 0 && id < len(h.nodes) && h.nodes[id].ref == ref {
		return h.nodes[id]
	}
	return nil
}

// Named returns whatever has a name at any time.
func (h *History) Named(name string) (refs []view.Ref) {
	for _, n := range h.named[name] {
		refs = append(refs, n.ref)
	}
	if temp := h.temps[name]; temp != nil {
		refs = append(refs, temp.ref)
	}
	return refs
}

// Registers folds the AGPRs into the VGPRs.
func (h *History) Registers(count analysis.Registers) view.Registers {
	return count.Folded(h.cpu)
}

type code struct {
	history *History
	*listing
}

func (c code) Machine() bool     { return c.machine }
func (c code) Header(int) string { return c.header }

func (c code) Rows() []view.Row {
	rows := []view.Row{{Kind: view.HeaderLine}}
	for n := range c.nodes() {
		row := view.Row{Ref: n.ref, Kind: n.kind()}
		if c.machine {
			origin := n.origin
			for origin != nil && origin.ref.Space != trace.IRValue {
				origin = origin.origin
			}
			row.Origin = refOf(origin)
		}
		rows = append(rows, row)
	}
	return append(rows, view.Row{Kind: view.OtherLine})
}

func (c code) Graph(int) (graph.Graph, []view.Ref) {
	var blocks []view.Ref
	index := map[string]int{}
	for n := range c.nodes() {
		if n.label {
			index[n.Name()], blocks = len(blocks), append(blocks, n.ref)
		}
	}
	g, from := graph.New(len(blocks)), -1
	for n := range c.nodes() {
		if n.label {
			from++
		}
		// A machine block lists its successors; in IR they are the labels that a terminator takes.
		if from < 0 || c.machine && !n.label || !c.machine && !strings.Contains(n.text, "label %") {
			continue
		}
		for _, name := range n.uses() {
			if to, ok := index[name]; ok {
				g.AddEdge(from, to)
			}
		}
	}
	return g, blocks
}

func (c code) Frame() (objects []view.FrameObject) {
	for _, o := range c.history.Passes[c.history.finished-1].frame {
		objects = append(objects, view.FrameObject{Kind: "stack object", Name: o.Name, Size: o.Size, Align: o.Align, Home: o.Home})
	}
	return objects
}

// Measure reads the dump of the pass that has just ended. Within a pass there is none to measure.
func (c code) Measure() view.Measure {
	h := c.history
	pass := h.Passes[h.finished-1]
	if h.timeline.Version() != h.timeline.VersionAt(pass.End) {
		return nil
	}
	if !c.machine {
		return h.estimate()
	}
	nodes := slices.Collect(c.nodes())
	f, err := h.read(pass.Dump)
	if err != nil || !f.Machine || len(f.Lines) != len(nodes) {
		return nil
	}
	m := measure{h, regs.Measure(f, h.cpu.WaveSize, pass.Allocating), nodes, make(map[view.Ref]int, len(nodes))}
	for i, n := range nodes {
		if !n.label {
			m.lines[n.ref] = i
		}
	}
	return m
}

type measure struct {
	history  *History
	pressure *regs.Pressure
	nodes    []*node // by line
	lines    map[view.Ref]int
}

func (m measure) At(inst view.Ref) (view.Registers, bool) {
	line, ok := m.lines[inst]
	if !ok {
		return view.Registers{}, false
	}
	return m.history.Registers(m.pressure.At[line]), true
}

// Range implements [view.Ranger].
func (m measure) Range(register view.Ref) map[view.Ref]bool {
	live := map[view.Ref]bool{}
	for _, line := range m.pressure.Range(m.history.Node(register).Name()) {
		live[m.nodes[line].ref] = true
	}
	return live
}

// Allocated is false, since Live answers after every pass.
func (measure) Allocated() bool { return false }

func (m measure) Live(inst view.Ref) map[view.Ref]view.Registers {
	values := map[view.Ref]view.Registers{}
	for name, count := range m.pressure.Live(m.lines[inst]) {
		if temp := m.history.temps[name]; temp != nil {
			values[temp.ref] = view.Registers{VGPRs: count.VGPRs + count.AGPRs, SGPRs: count.SGPRs}
		}
	}
	return values
}

// Measured returns the pass after which the register peak counts: the last to change machine IR before allocation. It may be nil.
func (h *History) Measured() (measured *Pass) {
	for i, pass := range h.Passes {
		if pass.Machine() && pass.Changed && (measured == nil || !pass.Allocating) {
			measured = &h.Passes[i]
		}
	}
	return measured
}

// BeforeAllocation implements [view.Allocating].
func (h *History) BeforeAllocation() (trace.Seq, bool) {
	if pass := h.Measured(); pass != nil {
		return pass.End, true
	}
	return 0, false
}

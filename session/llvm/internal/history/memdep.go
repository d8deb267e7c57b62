package history

// This file answers memory dependence for LLVM's code. The dumps have no queries, so the
// IR is read by wavestep's parser, and its analysis answers.

import (
	"errors"
	"slices"
	"strconv"

	"wavestep/ir"
	"wavestep/ir/lazy"
	"wavestep/ir/trace"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/view"
)

// parsedIR is a dump as instructions, with the node of each.
type parsedIR struct {
	dump  *logfile.Dump
	insts map[*node]*ir.Inst
	nodes map[*ir.Inst]*node
	err   error
}

var (
	irAccesses = []string{"load", "store", "atomicrmw", "cmpxchg"}
	// memoryOperand matches what a machine instruction says of its access.
	memoryOperand = lazy.MustCompile(` :: \(.*\b(?:load|store) `)
)

// Inquire implements [view.Inquirer].
func (n *node) Inquire(d *view.Dependences) *view.Inquiry {
	const ours = "wavestep's analysis, not LLVM's, of "
	q, access, basis := &view.Inquiry{}, n, ours+"LLVM's IR"
	switch {
	case n.ref.Space == trace.MachineInst && memoryOperand.MatchString(n.text):
		access, basis = n.irAccess(), ours+"the first access through the same pointer in LLVM's last IR"
		if access == nil {
			q.Add(view.BasisLine, view.Ref{}, "no answer: LLVM's dump does not say which load or store of the IR this serves")
			return q
		}
	case n.ref.Space != trace.IRValue || !slices.Contains(irAccesses, n.Opcode()):
		return nil
	}
	parsed := n.history.parsedWith(access)
	if parsed.err != nil {
		q.Add(view.BasisLine, view.Ref{}, "no answer: %v", parsed.err)
		return q
	}
	q.Add(view.BasisLine, view.Ref{}, "%s", basis)
	q.AddIR(d.Explain(parsed.insts[access]), func(inst *ir.Inst) view.Ref { return refOf(parsed.nodes[inst]) })
	return q
}

// irAccess returns the load or store of the IR whose pointer a machine instruction names, or nil.
func (n *node) irAccess() *node {
	m := irPointer.FindStringSubmatch(n.text)
	if m == nil {
		return nil
	}
	return n.history.accesses[pointerAccess{m[1], n.history.stableIRName(m[2])}]
}

// parsedWith moves to a state near the cursor in which LLVM has dumped the IR with a line, and reads that dump.
func (h *History) parsedWith(line *node) *parsedIR {
	// A line that the current pass erases is in the dump before.
	at := h.finished - 1
	near := []Pass{h.Passes[at], h.changingPass(at, -1)}
	if h.timeline.Version() != h.timeline.VersionAt(h.Passes[at].End) {
		near = []Pass{h.changingPass(at, 1), h.Passes[at]}
	}
	for _, pass := range near {
		h.timeline.Goto(pass.End)
		if h.irDump != nil && line.prev != nil {
			if h.parsed.dump != h.irDump {
				h.parsed = h.parse(h.ReadIR(pass.Context, h.irDump))
			}
			return &h.parsed
		}
	}
	return &parsedIR{err: errors.New("LLVM has printed only a part of the IR here")}
}

// changingPass returns the nearest pass before or after one that changes the code, or else that one itself.
func (h *History) changingPass(from, step int) Pass {
	for i := from + step; i >= 0 && i < len(h.Passes); i += step {
		if h.Passes[i].Changed {
			return h.Passes[i]
		}
	}
	return h.Passes[from]
}

// parse pairs what was read from the IR dump at the cursor with the lines, and gives its values the names that they have on screen.
func (h *History) parse(f *ir.Function, err error) parsedIR {
	p := parsedIR{dump: h.irDump, insts: map[*node]*ir.Inst{}, nodes: map[*ir.Inst]*node{}}
	if err != nil {
		p.err = err
		return p
	}
	var values []ir.Local
	for b := range f.Blocks() {
		values = append(values, b)
		for inst := range b.Insts() {
			values = append(values, inst)
		}
	}
	lines := slices.Collect(h.ir.nodes())
	if len(lines) != len(values) {
		p.err = errors.New("wavestep reads other instructions from LLVM's dump than it has lines")
		return p
	}
	for i, line := range lines {
		if name := line.Name(); name != "" {
			if number, err := strconv.Atoi(name[1:]); err == nil {
				ir.Define(values[i], ir.Name{Number: number}, values[i].Pos())
			}
		}
		inst, isInst := values[i].(*ir.Inst)
		if slices.Contains(irAccesses, line.Opcode()) && (!isInst || inst.Address() == nil) {
			p.err = errors.New("wavestep reads another instruction from LLVM's dump than its line has")
		}
		if isInst {
			p.insts[line], p.nodes[inst] = inst, line
		}
	}
	return p
}

package history

import (
	"slices"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/regs"
	"wavestep/session/view"
)

// node is a line, or else an argument or a register, whose text is its name.
// What it defines and uses is read from its text when asked for.
type node struct {
	history           *History
	ref               trace.Ref
	text              string
	label, value      bool
	born              trace.Seq
	prev, next, block *node      // prev is nil while a line is not in its listing
	origin            *node      // of an assigned register, its definition
	guessed           bool       // whether the origin is only a neighbour
	assigned          regs.Tuple // of a virtual register
	source            dump.Location
}

func (h *History) newNode(space trace.Space, text string) *node {
	n := &node{history: h, ref: trace.Ref{Space: space, ID: trace.ID(len(h.nodes))}, text: strings.Clone(text), born: trace.NoEvent}
	h.nodes = append(h.nodes, n)
	return n
}

func (h *History) newLine(l *listing, line *dump.Line, from origin) *node {
	space := trace.IRValue
	if l.machine && line.Label {
		space = trace.MachineBlock
	} else if l.machine {
		space = trace.MachineInst
	}
	n := h.newNode(space, line.Text)
	n.label = line.Label
	if !n.label {
		n.origin, n.guessed = from.node, from.guessed
	}
	h.index(n)
	return n
}

func (h *History) setText(n *node, text string) {
	trace.Set(h.rec, &n.text, strings.Clone(text))
	h.index(n)
}

// index makes the names in a node's present text known.
func (h *History) index(n *node) {
	if name := n.Name(); n.ref.Space != trace.MachineInst {
		if name != "" && !slices.Contains(h.named[name], n) {
			h.named[name] = append(h.named[name], n)
		}
		return
	}
	// The halves are read apart, as Results and Operands do: a stray quote in one would hide names in the other.
	results, rest := new(n.line()).Split()
	for _, name := range slices.Concat(registersIn(results), registersIn(rest)) {
		if h.temps[name] == nil {
			temp := h.newNode(trace.MachineTemp, name)
			temp.value, h.temps[temp.text] = true, temp
		}
	}
}

// registersIn returns the virtual registers of a text, and the units of its physical ones.
func registersIn(text string) (names []string) {
	text, _, _ = strings.Cut(text, " :: ")
	for start, end := range dump.Names(text) {
		name := text[start:end]
		if name[0] == '%' && !strings.Contains(name, ".") {
			names = append(names, name)
		} else if name[0] == '$' {
			for _, unit := range regs.Units(name) {
				names = append(names, unit.Name)
			}
		}
	}
	return names
}

func (h *History) addArguments(header string) {
	for _, name := range dump.Arguments(header) {
		if !slices.ContainsFunc(h.named[name], func(n *node) bool { return n.value }) {
			argument := h.newNode(trace.IRValue, name)
			argument.value = true
			h.index(argument)
		}
	}
}

// holder returns the block, IR instruction or argument that has a name at the cursor, or nil.
func (h *History) holder(name string) (found *node) {
	for _, n := range h.named[name] {
		if n.Name() == name && (found == nil || n.prev != nil) {
			found = n
		}
	}
	return found
}

func (n *node) line() dump.Line { return dump.Line{Text: n.text, Label: n.label, Source: n.source} }

func (n *node) Text() string    { return n.text }
func (n *node) Brief() string   { return dump.Brief(n.text) }
func (n *node) Born() trace.Seq { return n.born }

func (n *node) Name() string {
	if n.value {
		return n.text
	}
	return new(n.line()).Name()
}

func (n *node) Opcode() string {
	if n.value {
		return ""
	}
	return new(n.line()).Opcode(n.ref.Space != trace.IRValue)
}

func refOf(n *node) view.Ref {
	if n == nil {
		return view.Ref{}
	}
	return n.ref
}

func (n *node) Origin() view.Ref { return refOf(n.origin) }

func (n *node) OriginIsGuess() bool { return n.guessed && n.origin != nil }

func (n *node) Block() view.Ref {
	if n.prev == nil {
		return view.Ref{}
	}
	return refOf(n.block)
}

func (n *node) Location() view.Location {
	return n.history.location(n.source)
}

func (n *node) Definition() view.Ref {
	if n.ref.Space == trace.MachineTemp {
		for line := range n.history.mir.nodes() {
			if !line.label && strings.Contains(line.text, n.text[1:]) && slices.Contains(line.Results(), n.ref) {
				return line.ref
			}
		}
		return refOf(n.origin)
	}
	return view.Ref{}
}

func (n *node) Results() []view.Ref {
	if n.ref.Space != trace.MachineInst {
		return []view.Ref{n.ref}
	}
	results, _ := new(n.line()).Split()
	return n.history.registers(results)
}

func (h *History) registers(text string) (refs []view.Ref) {
	for _, name := range registersIn(text) {
		refs = append(refs, h.temps[name].ref)
	}
	return refs
}

// uses returns the names after an instruction's equals sign, or a machine block's successors.
func (n *node) uses() []string {
	if n.value {
		return nil
	}
	_, rest := new(n.line()).Split()
	return dump.NamesIn(rest)
}

// Operands has, for a virtual register, the physical ones that it gets.
func (n *node) Operands() (refs []view.Ref) {
	for _, unit := range n.assigned.Units() {
		if temp := n.history.temps[unit]; temp != nil {
			refs = append(refs, temp.ref)
		}
	}
	if n.ref.Space == trace.MachineInst {
		_, rest := new(n.line()).Split()
		refs = n.history.registers(rest)
	}
	for _, name := range n.uses() {
		if held := n.history.holder(name); held != nil && (held.ref.Space == trace.IRValue) == (n.ref.Space == trace.IRValue) {
			refs = append(refs, held.ref)
		}
	}
	return refs
}

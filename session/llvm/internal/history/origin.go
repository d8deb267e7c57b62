package history

import (
	"slices"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/view"
)

// locate gives each node the place in the source that its line has. For IR that takes
// the module's metadata, which only the dump of a whole module has.
func (h *History) locate(nodes []*node, lines []dump.Line, d *logfile.Dump) error {
	var info dump.DebugInfo
	for j, n := range nodes {
		at := lines[j].Source
		if id := lines[j].DebugID; id != "" && n.source.File == "" && d.Module != nil {
			if info == nil {
				module, err := h.log.Text(*d.Module)
				if err != nil {
					return err
				}
				info = dump.ParseDebugInfo(module)
				if h.dirs == nil {
					h.dirs = info.Dirs()
				}
			}
			at = info.Location(id)
		}
		if at.File == "" {
			continue
		}
		at.File, at.Inlined = h.intern(at.File), h.intern(at.Inlined)
		n.source = at
	}
	return nil
}

// intern returns a copy of a text that does not keep its dump alive.
func (h *History) intern(text string) string {
	if _, known := h.files[text]; !known {
		text = strings.Clone(text)
		h.files[text] = text
	}
	return h.files[text]
}

func (h *History) location(at dump.Location) view.Location {
	place := view.Location{Dir: h.dirs[at.File], File: at.File, Line: int(at.Line), Column: int(at.Column)}
	if call, inlined := at.Call(); inlined {
		place.Call = new(h.location(call))
	}
	return place
}

var (
	irBlockName = lazy.MustCompile(`^bb\.\d+(?:\.(\S+?)(?: \(|:  ;)|.*%ir-block\.([^,)]+))`)
	irPointer   = lazy.MustCompile(`(load|store) \(.*?\) (?:from|into) %ir\.([^ ,)]+)`)
)

// pointerAccess is a load or a store through a named pointer.
type pointerAccess struct{ opcode, pointer string }

// stableIRName returns the name on screen for one that machine IR gives after its "%ir.".
func (h *History) stableIRName(name string) string { return h.ir.restate(&dump.Line{Text: "%" + name}) }

func withoutCalls(at dump.Location) dump.Location {
	at.Inlined = ""
	return at
}

// linkToIR finds what selection made the first machine IR from. A block names its IR block,
// and a memory access its IR pointer; any other instruction has only its place in the source.
func (h *History) linkToIR(nodes []*node) {
	blocks, places := map[string]*node{}, map[dump.Location]*node{}
	h.accesses = map[pointerAccess]*node{}
	rivalled := map[*node]bool{} // a later access has the same pointer
	shared := map[dump.Location]bool{}
	for _, n := range slices.Backward(slices.Collect(h.ir.nodes())) {
		if opcode, names := n.Opcode(), n.uses(); n.label {
			blocks[n.Name()] = n
		} else if len(names) > 0 && (opcode == "load" || opcode == "store") {
			access := pointerAccess{opcode, names[len(names)-1]}
			rivalled[n], h.accesses[access] = h.accesses[access] != nil, n
		}
		if n.source.Line > 0 {
			shared[withoutCalls(n.source)] = places[withoutCalls(n.source)] != nil
			places[withoutCalls(n.source)] = n
		}
	}
	for _, n := range nodes {
		if n.label {
			if m := irBlockName.FindStringSubmatch(n.text); m != nil {
				n.origin = blocks[h.stableIRName(m[1]+m[2])]
			}
		} else if access := n.irAccess(); access != nil {
			n.origin, n.guessed = access, rivalled[access]
		} else {
			n.origin, n.guessed = places[withoutCalls(n.source)], shared[withoutCalls(n.source)]
		}
	}
}

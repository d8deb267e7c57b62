package history

import (
	"regexp"
	"slices"
	"strings"

	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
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
			}
			at = info.Location(id)
		}
		if at.File == "" {
			continue
		}
		if _, known := h.files[at.File]; !known {
			file := strings.Clone(at.File)
			h.files[file] = file
		}
		at.File = h.files[at.File]
		n.source = at
	}
	return nil
}

var (
	irBlockName = regexp.MustCompile(`^bb\.\d+(?:\.(\S+?)(?: \(|:  ;)|.*%ir-block\.([^,)]+))`)
	irPointer   = regexp.MustCompile(`(load|store) \(.*?\) (?:from|into) %ir\.([^ ,)]+)`)
)

// linkToIR finds what selection made the first machine IR from. A block names its IR block,
// and a memory access its IR pointer; any other instruction has only its place in the source.
func (h *History) linkToIR(nodes []*node) {
	type access struct{ opcode, pointer string }
	blocks, accesses, places := map[string]*node{}, map[access]*node{}, map[dump.Location]*node{}
	for _, n := range slices.Backward(slices.Collect(h.ir.nodes())) {
		if opcode, names := n.Opcode(), n.uses(); n.label {
			blocks[n.Name()] = n
		} else if len(names) > 0 && (opcode == "load" || opcode == "store") {
			accesses[access{opcode, names[len(names)-1]}] = n
		}
		if n.source.Line > 0 {
			places[n.source] = n
		}
	}
	stable := func(name string) string { return h.ir.restate(&dump.Line{Text: "%" + name}) }
	for _, n := range nodes {
		if n.label {
			if m := irBlockName.FindStringSubmatch(n.text); m != nil {
				n.origin = blocks[stable(m[1]+m[2])]
			}
		} else if m := irPointer.FindStringSubmatch(n.text); m != nil && accesses[access{m[1], stable(m[2])}] != nil {
			n.origin = accesses[access{m[1], stable(m[2])}]
		} else {
			n.origin = places[n.source]
		}
	}
}

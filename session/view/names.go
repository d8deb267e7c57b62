package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// handleLetters spell the spaces of IDs in a handle such as *m7.
var handleLetters = [...]string{trace.IRValue: "i", trace.MachineInst: "m", trace.MachineBlock: "b", trace.MachineTemp: "t"}

// Spell returns the word by which commands know something at the cursor: its
// name if that leads back to it, and otherwise a handle such as *m7.
func (v *Viewer) Spell(ref Ref) string {
	v.timeline.Goto(v.cursor)
	if name := v.src.Node(ref).Name(); ref.Space == trace.IRValue && strings.HasPrefix(name, "%") {
		if found, ok := v.Lookup(name); ok && found == ref {
			return name
		}
	}
	return fmt.Sprint("*", handleLetters[ref.Space], ref.ID)
}

// Named returns all that a name such as %x, or a handle, stands for at any time.
// A rewrite often hands a name on, so there may be several.
func (v *Viewer) Named(name string) []Ref {
	for space, letter := range handleLetters {
		if digits, ok := strings.CutPrefix(name, "*"+letter); ok && letter != "" {
			id, err := strconv.ParseUint(digits, 10, 31)
			if ref := (Ref{Space: trace.Space(space), ID: trace.ID(id)}); err == nil && v.src.Node(ref) != nil {
				return []Ref{ref}
			}
			return nil
		}
	}
	refs, known := v.names[name]
	if !known {
		for _, state := range []trace.Seq{trace.NoEvent, trace.Seq(v.Len() - 1)} {
			v.timeline.Goto(state)
			for _, ref := range v.src.Named(name) {
				if !slices.Contains(refs, ref) {
					refs = append(refs, ref)
				}
			}
		}
		v.names[name] = refs
	}
	return refs
}

// Lookup returns what a name or a handle means at the cursor. It prefers what
// the code shows: %5 is a virtual register once there is machine IR.
func (v *Viewer) Lookup(name string) (Ref, bool) {
	refs := slices.Clone(v.Named(name))
	v.timeline.Goto(v.cursor)
	refs = append(v.src.Named(name), refs...)
	if len(refs) == 0 {
		return Ref{}, false
	}
	machine := v.src.Code().Machine()
	rank := func(ref Ref) int {
		switch node := v.src.Node(ref); {
		case machine != (ref.Space != trace.IRValue):
			return 2
		case node.Opcode() != "" && node.Block() == (Ref{}):
			return 1
		}
		return 0
	}
	return slices.MinFunc(refs, func(a, b Ref) int { return rank(a) - rank(b) }), true
}

// Names returns the names of the values and blocks that the code has at the cursor.
func (v *Viewer) Names() []string {
	var names []string
	seen := map[Ref]bool{}
	for _, row := range v.rowsAt(v.cursor) {
		if node := v.src.Node(row.Ref); node != nil {
			for _, ref := range append(node.Results(), node.Operands()...) {
				if name := v.src.Node(ref).Name(); !seen[ref] && strings.HasPrefix(name, "%") {
					names, seen[ref] = append(names, name), true
				}
			}
		}
	}
	return names
}

// IsBlock reports whether something is a block that the code has at the cursor.
func (v *Viewer) IsBlock(ref Ref) bool {
	v.timeline.Goto(v.cursor)
	node := v.src.Node(ref)
	return node != nil && node.Block() == ref
}

// Blocks returns the names of the blocks that the code has at the cursor, as events have them.
func (v *Viewer) Blocks() []string {
	var names []string
	for _, row := range v.rowsAt(v.cursor) {
		if row.Kind == LabelLine {
			names = append(names, v.BlockName(row.Ref))
		}
	}
	return names
}

// Location returns where something, or what it was made from, stands in the input and the source.
func (v *Viewer) Location(ref Ref) Location {
	v.timeline.Goto(v.cursor)
	return v.locationOf(ref)
}

func (v *Viewer) locationOf(ref Ref) Location {
	var found Location
	for ancestor := range v.lineage(ref) {
		at := v.src.Node(ancestor).Location()
		if found.Line == 0 {
			found = at
		}
		found.InputLine = at.InputLine
	}
	for at := &found; at != nil; at = at.Call {
		at.File = source.Printable(at.File)
	}
	return found
}

// Value is what is known about one value at the cursor.
type Value struct {
	Text      string // its definition
	Block     string
	Absent    string // why the code does not hold it now, if it does not
	Location  Location
	Users     []string
	Range     []string   // of one of LLVM's registers, each stretch in which it is live
	Live      *Registers // the pressure at its definition
	Estimated bool       // whether Live is estimated from IR
}

// Value describes a value at the cursor.
func (v *Viewer) Value(ref Ref) Value {
	value := Value{Location: v.Location(ref), Range: v.stretches(ref)}
	rows, node := v.rowsAt(v.cursor), v.src.Node(ref)
	for _, row := range rows {
		if user := v.src.Node(row.Ref); row.Kind == InstLine && overlap(user.Operands(), node.Results()) {
			value.Users = append(value.Users, source.Printable(user.Brief()))
		}
	}
	if def := node.Definition(); def != (Ref{}) {
		ref, node = def, v.src.Node(def)
	}
	value.Text = source.Printable(node.Text())
	switch block := node.Block(); {
	case block != (Ref{}):
		value.Block = v.BlockName(block)
	case node.Born() > v.cursor:
		value.Absent = fmt.Sprintf("not made until event %d", node.Born())
	case node.Opcode() != "":
		value.Absent = "erased"
	}
	if registers, ok := v.measurement().at(ref); ok && value.Absent == "" {
		value.Live, value.Estimated = &registers, !v.measurement().machine
	}
	return value
}

func overlap(a, b []Ref) bool {
	return slices.ContainsFunc(a, func(ref Ref) bool { return slices.Contains(b, ref) })
}

package view

import (
	"cmp"
	"slices"

	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// Marks say how a line stands to the current pass and to the selection.
type Marks uint16

// The marks of a line.
const (
	Current  Marks = 1 << iota // the current event is about it
	Visited                    // the current pass has arrived at it
	Inserted                   // the current pass made it
	Changed                    // it differs from when the current pass began
	Dead                       // it is in DeadVals
	Erased                     // the current event erases it
	User                       // it uses the selected value
	Operand                    // it defines a value that the selection uses
	Linked                     // it is the selection, or one was made from the other
	InRange                    // a register that the selection writes is live there
)

// Has reports whether any of some marks is set.
func (m Marks) Has(marks Marks) bool { return m&marks != 0 }

// Glyph returns one character for what the current pass has done to the line.
func (m Marks) Glyph() string {
	switch {
	case m.Has(Erased):
		return "-"
	case m.Has(Dead):
		return "x"
	case m.Has(Inserted):
		return "+"
	case m.Has(Changed):
		return "~"
	case m.Has(Visited):
		return "·"
	}
	return " "
}

// Line is a line of IR or machine IR. Its text is not indented.
type Line struct {
	Ref       Ref // nothing for a header or a closing brace
	Kind      LineKind
	Text      string
	Marks     Marks
	Parts     []Part     // of a Changed line, those of Text that differ
	Pressure  *Registers // at an instruction, where that is known
	Estimated bool       // whether Pressure is estimated from IR
}

// Listing is the code at the cursor.
type Listing struct {
	List[Line]
	Machine bool // whether it is machine IR
}

// passMarks is what one pass does to the lines.
type passMarks struct {
	before        map[Ref]lineText  // each line when the pass began; nil if it edits nothing
	from          trace.Seq         // that state, which is after any renaming
	visited, dead map[Ref]trace.Seq // when that first happens
}

type lineText struct{ full, brief string }

func (v *Viewer) marksOf(pass Pass) *passMarks {
	m := &passMarks{visited: map[Ref]trace.Seq{}, dead: map[Ref]trace.Seq{}}
	m.from, _ = v.before(trace.Seq(pass.Begin))
	if v.timeline.VersionAt(m.from) != v.timeline.VersionAt(trace.Seq(pass.End)) {
		rows := v.rowsAt(m.from)
		m.before = make(map[Ref]lineText, len(rows))
		for _, row := range rows {
			if node := v.src.Node(row.Ref); node != nil {
				m.before[row.Ref] = lineText{node.Text(), node.Brief()}
			}
		}
	}
	for seq := pass.End; seq >= pass.Begin; seq-- {
		switch e := v.Raw(seq); e.Kind {
		case trace.Visit, trace.DeadSkip:
			m.visited[e.Subject] = e.Seq
		case trace.DeadAdd:
			m.dead[e.Subject] = e.Seq
		}
	}
	return m
}

func (m *passMarks) at(cursor trace.Seq, ref Ref, text string) (marks Marks) {
	if seq, ok := m.visited[ref]; ok && seq <= cursor {
		marks |= Visited
	}
	if seq, ok := m.dead[ref]; ok && seq <= cursor {
		marks |= Dead
	}
	switch old, ok := m.before[ref]; {
	case m.before == nil || cursor < m.from:
	case !ok:
		marks |= Inserted
	case old.full != text:
		marks |= Changed
	}
	return marks
}

// Listing returns the IR, or the machine IR once there is any. An unnamed value
// keeps its number throughout. The selection, which may be nothing, decides the
// marks User, Operand, Linked and InRange.
func (v *Viewer) Listing(selected Ref) Listing {
	cursor, state, pass := v.cursor, v.showing(v.cursor), v.CurrentPass()
	marks := &passMarks{}
	if v.marks.has(pass) || !v.putOff() {
		marks = v.marks.get(pass, func() *passMarks { return v.marksOf(v.passes[pass]) })
	}
	pressure, inRange := v.measurement(), v.rangeOf(selected).insts
	current, chosen := v.Locate(v.Focus()), v.Locate(selected)
	rows, code := v.rowsAt(state), v.src.Code()
	var results, operands []Ref
	if node := v.src.Node(selected); node != nil {
		results, operands = node.Results(), node.Operands()
	}
	line := func(i int) Line {
		row := v.rowsAt(state)[i]
		line := Line{Ref: row.Ref, Kind: row.Kind, Text: source.Printable(v.rowText(code, row))}
		mark := func(mark Marks, holds bool) {
			if holds {
				line.Marks |= mark
			}
		}
		mark(Current, i == current)
		if node := v.src.Node(row.Ref); node != nil {
			line.Marks |= marks.at(cursor, row.Ref, node.Text())
			if line.Marks.Has(Changed) {
				_, line.Parts = ChangedParts(source.Printable(marks.before[row.Ref].brief), line.Text)
			}
			mark(InRange, inRange[row.Ref])
			mark(Erased, state != cursor && row.Ref == v.timeline.Event(cursor).Subject)
			mark(User, overlap(node.Operands(), results))
			mark(Operand, overlap(node.Results(), operands))
			mark(Linked, i == chosen || slices.Contains(slices.Collect(v.lineage(row.Ref)), selected))
		}
		if registers, ok := pressure.at(row.Ref); ok && row.Kind == InstLine {
			line.Pressure, line.Estimated = &registers, !pressure.machine
		}
		return line
	}
	return Listing{List[Line]{Len: len(rows), Current: current, row: line}, code.Machine()}
}

func (v *Viewer) rowText(code Code, row Row) string {
	switch row.Kind {
	case HeaderLine:
		return code.Header(int(row.Part)) + " {"
	case OtherLine:
		return "}"
	}
	return v.src.Node(row.Ref).Brief()
}

// Locate returns the line of the listing that best stands for something: its
// own, or one made from it, or one that it was made from. It returns -1 if there is none.
func (v *Viewer) Locate(ref Ref) int {
	rows := v.rowsAt(v.showing(v.cursor))
	lines := v.located.get(v.timeline.Version(), func() map[Ref]int { return map[Ref]int{} })
	if _, known := lines[ref]; !known {
		lines[ref] = v.locate(rows, ref)
	}
	return lines[ref]
}

func (v *Viewer) locate(rows []Row, ref Ref) int {
	if node := v.src.Node(ref); node != nil {
		ref = cmp.Or(node.Definition(), ref)
	}
	for ancestor := range v.lineage(ref) {
		for i := range rows {
			if rows[i].Ref == ancestor || rows[i].Origin == ancestor {
				return i
			}
		}
	}
	return -1
}

// AsmLine is a line of the final assembly. Its text is not indented.
type AsmLine struct {
	Number int // from 1, as `why` takes it
	Ref    Ref // the machine instruction, if the line has one
	Kind   LineKind
	Text   string
	Linked bool // whether it comes from the selection
}

// Asm returns the function's final code. With nothing selected, the lines that
// come from the current instruction are linked. The first of them is current.
func (v *Viewer) Asm(selected Ref) List[AsmLine] {
	lines, err := v.src.Output()
	if err != nil {
		return empty[AsmLine]("no machine code: " + err.Error())
	}
	if selected == (Ref{}) {
		selected = v.Focus()
	}
	linked := v.linesFrom(selected)
	list := List[AsmLine]{Len: len(lines), Current: -1, row: func(i int) AsmLine {
		_, isLinked := slices.BinarySearch(linked, i)
		return AsmLine{i + 1, lines[i].Inst, lines[i].Kind, source.Printable(lines[i].Text), isLinked}
	}}
	if len(linked) > 0 {
		list.Current = linked[0]
	}
	return list
}

// linesFrom returns the lines of the final code that were made from something.
// What the back end made and dropped again stands for its IR instruction.
func (v *Viewer) linesFrom(ref Ref) []int {
	if v.links == nil {
		v.links = map[Ref][]int{}
		lines, _ := v.src.Output()
		for i, line := range lines {
			for ancestor := range v.lineage(line.Inst) {
				v.links[ancestor] = append(v.links[ancestor], i)
			}
		}
	}
	if lines := v.links[ref]; lines != nil || ref.Space == trace.IRValue || ref == (Ref{}) {
		return lines
	}
	return v.links[v.src.Node(ref).Origin()]
}

// Frame returns the objects in the function's private memory.
func (v *Viewer) Frame() List[FrameObject] {
	v.timeline.Goto(v.cursor)
	code := v.src.Code()
	objects := code.Frame()
	switch {
	case !code.Machine():
		return empty[FrameObject]("no frame yet: it comes with machine IR")
	case len(objects) == 0:
		return empty[FrameObject]("nothing is in private memory so far: no alloca, spill or saved register")
	}
	return List[FrameObject]{Len: len(objects), Current: -1, row: func(i int) FrameObject {
		object := objects[i]
		object.Name = source.Printable(object.Name)
		return object
	}}
}

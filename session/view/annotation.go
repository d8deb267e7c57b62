package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"wavestep/ir/graph"
	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// Annotation is a function's final code and its register peak, by source line and by loop.
// It is the same wherever the cursor is, and needs no timeline to be read.
type Annotation struct {
	Function string
	Code     []FinalLine
	// Lines is in the order of files and lines. Inlined code counts at its own line, and at each call on the way there.
	Lines []LineFigures
	// Loops has each before those inside it.
	Loops []Loop
	// Whole is the function as if it were a loop, and Unplaced is the part of it that has no line.
	Whole    Loop
	Unplaced LineFigures
	// Plot is the registers along the code in which the peak is measured.
	Plot []Point
	// Launched says that the figures have those of a launch.
	Launched bool
	// Notes says what the figures lack, or rest on.
	Notes []string

	holds map[SourceLine]Registers
}

// FinalLine is a line of the final code.
type FinalLine struct {
	OutputLine
	// Lines is where it counts, as [Location.Lines] has them.
	Lines   []SourceLine
	Profile launch.Profile
	// Depth is how many loops hold it, and loop is one more than the index of the innermost.
	Depth, loop int
}

// Figures returns those of an instruction, and zeros for any other line.
func (l FinalLine) Figures() (f Figures) {
	if l.Kind != InstLine {
		return f
	}
	f.Instructions, f.Ran = 1, RanOf(l.Profile)
	switch l.Transfer {
	case Spill:
		f.Spills = 1
	case Reload:
		f.Reloads = 1
	}
	return f
}

// LineFigures is what a line of the source costs.
type LineFigures struct {
	SourceLine
	// Holds is those of the registers live at the function's peak that it defines.
	Holds Registers `json:"holds"`
	Figures
}

// Loop is one of the final code. Its figures include those of the loops inside it.
type Loop struct {
	Label string `json:"label"`
	Depth int    `json:"depth"`
	// SourceLine is that of the branch which repeats or ends it or, failing that, its first.
	SourceLine
	Figures
	Mix Mix `json:"mix"`

	parent int // as in a [FinalLine]
}

// Point is the registers in use at an instruction.
type Point struct {
	Registers
	Lines []SourceLine
}

// Allocating is a [Source] that goes on naming live values after allocation.
type Allocating interface {
	// BeforeAllocation returns the event at which its register peak counts, if it has machine IR.
	BeforeAllocation() (trace.Seq, bool)
}

// HasSource reports whether line tables say where any of the function comes from.
func (v *Viewer) HasSource() bool {
	return v.hasSource.get(struct{}{}, func() bool { return v.Mentions(func(at Location) bool { return at.Line != 0 }) })
}

// Mentions reports whether any instruction of the input, or of LLVM's final code, has a place that passes a test.
func (v *Viewer) Mentions(test func(Location) bool) bool {
	passes := func(row Row) bool { return row.Kind == InstLine && test(v.locationOf(row.Ref)) }
	if !v.src.Inferred() {
		return slices.ContainsFunc(v.rowsAt(trace.NoEvent), passes) || slices.ContainsFunc(v.rowsAt(v.endOfInlining()), passes)
	}
	return slices.ContainsFunc(v.rowsAt(v.after(1)), passes) || slices.ContainsFunc(v.rowsAt(v.after(len(v.passes))), passes)
}

// endOfInlining returns a state in which our compiler has brought in the lines of the callees.
func (v *Viewer) endOfInlining() trace.Seq {
	return v.after(slices.IndexFunc(v.passes, func(p Pass) bool { return p.Name == "always-inline" }) + 1)
}

// Annotation returns the figures without a launch. The caller must not change them.
func (v *Viewer) Annotation() *Annotation { return v.annotation.get(struct{}{}, v.annotate) }

func (v *Viewer) annotate() *Annotation {
	defer v.Goto(v.Cursor())
	a := &Annotation{Function: v.Function(), holds: map[SourceLine]Registers{}}
	v.Goto(v.Len() - 1)
	if src, ok := v.src.(Allocating); ok {
		if seq, found := src.BeforeAllocation(); found {
			v.Goto(int(seq))
		}
	}
	pressure, live := v.Peak()
	for i, inst := range pressure.Insts {
		a.Plot = append(a.Plot, Point{pressure.Series[i], v.locationOf(inst).Lines()})
	}
	for _, value := range live {
		for _, line := range orNone(value.Lines) {
			a.holds[line] = a.holds[line].Plus(value.Registers)
		}
	}
	if pressure.Estimated {
		a.Notes = append(a.Notes, "the registers are estimated from IR")
	}
	if err := v.addCode(a); err != nil {
		a.Notes = append(a.Notes, source.Printable("no machine code: "+err.Error()))
	}
	if slices.ContainsFunc(a.Code, func(l FinalLine) bool { return l.Guessed }) {
		a.Notes = append(a.Notes, "spills and reloads are told by their form, so accesses to a private array may be among them, and copies to AGPRs are not")
	}
	a.tally()
	return a
}

// orNone has code without a line count at the zero line.
func orNone(lines []SourceLine) []SourceLine {
	if len(lines) == 0 {
		return []SourceLine{{}}
	}
	return lines
}

// addCode sets the final code and its loops.
func (v *Viewer) addCode(a *Annotation) error {
	lines, err := v.src.Output()
	if err != nil {
		return err
	}
	rows := v.rowsAt(trace.Seq(v.Len() - 1))
	blocks := make([]Ref, len(lines))
	var above []SourceLine
	for i, line := range lines {
		line.Text = source.Printable(line.Text)
		a.Code = append(a.Code, FinalLine{OutputLine: line})
		a.Code[i].Lines = v.placeOf(line).Lines()
		if a.Code[i].Lines != nil {
			above = a.Code[i].Lines
		} else if line.Transfer != NoTransfer { // as of a phi; a spill is worth a line that is only near
			a.Code[i].Lines = above
		}
		if line.Inst != (Ref{}) {
			blocks[i] = v.src.Node(line.Inst).Block()
		}
	}
	spreadBlocks(lines, blocks)
	places := map[Ref]loopPlace{}
	for part := range int(rows[len(rows)-1].Part) + 1 {
		v.addLoops(a, part, places)
	}
	a.placeLoops(blocks, places)
	return nil
}

// placeOf trusts the assembly's line table over the instruction that a line is taken to spell.
// Spill code is the exception: the table has it on the line of whatever stands before it.
func (v *Viewer) placeOf(line OutputLine) Location {
	own := v.locationOf(line.Inst)
	if listed := line.Place; listed != nil && listed.Line != 0 && (own.Line == 0 || listed.Line != own.Line && line.Transfer == NoTransfer) {
		for at := listed; at != nil; at = at.Call {
			at.File = source.Printable(at.File)
		}
		return *listed
	}
	return own
}

// spreadBlocks gives each line that lacks a block that of its neighbours under the same label.
func spreadBlocks(lines []OutputLine, blocks []Ref) {
	for i := 1; i < len(lines); i++ {
		if blocks[i] == (Ref{}) && lines[i].Kind != LabelLine {
			blocks[i] = blocks[i-1]
		}
	}
	for i := len(lines) - 2; i >= 0; i-- {
		if blocks[i] == (Ref{}) && lines[i+1].Kind != LabelLine {
			blocks[i] = blocks[i+1]
		}
	}
}

// loopPlace is how a block stands to its innermost loop.
type loopPlace struct {
	loop int // as in a [FinalLine]
	// decides says that it may leave the loop, or start it again.
	heads, decides bool
}

func (v *Viewer) addLoops(a *Annotation, part int, places map[Ref]loopPlace) {
	g, blocks := v.src.Code().Graph(part)
	if g.Len() == 0 {
		return
	}
	forest, numbers := graph.Cycles(g), map[*graph.Loop]int{}
	for _, n := range forest.Order() {
		loop := forest.Innermost(n)
		if loop == nil {
			continue
		}
		if n == loop.Header {
			a.Loops = append(a.Loops, Loop{Label: source.Printable(v.src.Node(blocks[n]).Name()), Depth: forest.Depth(n), parent: numbers[loop.Parent]})
			numbers[loop] = len(a.Loops)
		}
		decides := slices.ContainsFunc(g.Succs(n), func(to int) bool { return to == loop.Header || !loop.Contains(to) })
		places[blocks[n]] = loopPlace{numbers[loop], n == loop.Header, decides}
	}
}

// placeLoops puts the code in its loops, and gives each its label there and its line.
func (a *Annotation) placeLoops(blocks []Ref, places map[Ref]loopPlace) {
	type candidate struct {
		rank  int // the higher, the better
		lines []SourceLine
	}
	best, labelled := make([]candidate, len(a.Loops)), make([]bool, len(a.Loops))
	for i := range a.Code {
		line, place := &a.Code[i], places[blocks[i]]
		if place.loop == 0 {
			continue
		}
		loop, held := &a.Loops[place.loop-1], &best[place.loop-1]
		line.loop, line.Depth = place.loop, loop.Depth
		if line.Kind == LabelLine && (place.heads || !labelled[place.loop-1]) { // a header that is only fallen into has no label
			loop.Label, labelled[place.loop-1] = strings.TrimSuffix(line.Text, ":"), true
		}
		c := candidate{1, line.Lines}
		if place.decides && unitOf(line.Text) == BranchUnit {
			c.rank++
		}
		if len(c.lines) > 0 && cmp.Or(c.rank-held.rank, slices.CompareFunc(held.lines, c.lines, SourceLine.compare)) > 0 {
			*held, loop.SourceLine = c, c.lines[len(c.lines)-1]
		}
	}
}

// With returns the annotation with what a launch did at each line of its code, and a note if that is not "".
func (a *Annotation) With(profile []launch.Profile, note string) *Annotation {
	with := *a
	with.Code, with.Loops, with.Launched = slices.Clone(a.Code), slices.Clone(a.Loops), a.Launched || profile != nil
	for i, p := range profile {
		with.Code[i].Profile.Add(p)
	}
	if note != "" && !slices.Contains(a.Notes, note) {
		with.Notes = append(slices.Clip(a.Notes), source.Printable(note))
	}
	with.tally()
	return &with
}

// tally sums up the code by line and by loop.
func (a *Annotation) tally() {
	byLine := map[SourceLine]LineFigures{}
	for line, holds := range a.holds {
		byLine[line] = LineFigures{SourceLine: line, Holds: holds}
	}
	a.Whole = Loop{}
	for i := range a.Loops {
		a.Loops[i].Figures, a.Loops[i].Mix = Figures{}, Mix{}
	}
	for _, inst := range a.Code {
		if inst.Kind != InstLine {
			continue
		}
		loop := a.loop(inst.loop)
		loop.add(inst.Figures())
		loop.Mix[unitOf(inst.Text)]++
		for _, line := range orNone(inst.Lines) {
			figures := byLine[line]
			figures.SourceLine = line
			figures.add(inst.Figures())
			byLine[line] = figures
		}
	}
	for _, inner := range slices.Backward(a.Loops) {
		outer := a.loop(inner.parent)
		outer.add(inner.Figures)
		for unit, n := range inner.Mix {
			outer.Mix[unit] += n
		}
	}
	a.Unplaced = byLine[SourceLine{}]
	delete(byLine, SourceLine{})
	a.Lines = slices.SortedFunc(maps.Values(byLine), func(a, b LineFigures) int { return a.compare(b.SourceLine) })
}

func (a *Annotation) loop(number int) *Loop {
	if number == 0 {
		return &a.Whole
	}
	return &a.Loops[number-1]
}

// Columns returns those that have something to say about the source lines.
func (a *Annotation) Columns() []Column {
	columns := []Column{HoldsColumn, InstructionsColumn}
	if a.Whole.Spills+a.Whole.Reloads > 0 {
		columns = append(columns, SpillsColumn, ReloadsColumn)
	}
	if a.Launched {
		columns = append(columns, CyclesColumn, StallsColumn, ConflictsColumn, CacheLinesColumn)
	}
	return columns
}

package view

import (
	"fmt"
	"slices"

	"wavestep/analysis"
	"wavestep/ir/source"
)

// Finished is a [Source] of final code with no compilation behind it. Each of its
// events is one instruction, in the order of the code, and goes by that number.
type Finished interface {
	Source
	// Number returns that of an instruction, or of the first in a block.
	Number(Ref) int
	// Find returns in order the instructions that a word names: a number, an address, a label,
	// FILE:LINE, a pattern of opcodes, or registers. For a watch, it is those that write the registers.
	Find(word string, watch bool) []int
	// Live lists the registers in use at an instruction, in runs that were written together.
	Live(inst Ref) []Live
	// Neighbours returns the instructions that write what one reads, and those that read what it writes.
	Neighbours(inst Ref) (writers, readers []Ref)
	// Why explains an instruction or a block.
	Why(Ref) Why
	// WhyRegisters explains what some registers, such as v[2:3], hold at an instruction.
	WhyRegisters(inst Ref, registers string) (Why, error)
	// LoopDepth returns how many loops hold an instruction or a block.
	LoopDepth(Ref) int
	Allocation() Allocation
}

// Allocation is what a function asks of the GPU.
type Allocation struct {
	Registers
	LDSBytes     int64 `json:"lds_bytes"`
	ScratchBytes int64 `json:"scratch_bytes"`
	Spills       int   `json:"spills"`
	Instructions int   `json:"instructions"`
	CodeBytes    int   `json:"code_bytes"`
	// Occupancy is unknown for a function that is no kernel. Its registers are those that it names.
	Occupancy analysis.Occupancy `json:"-"`
}

func (a Allocation) String() string {
	text := a.Registers.String()
	if a.LDSBytes > 0 {
		text += fmt.Sprintf(", %d bytes of LDS", a.LDSBytes)
	}
	if a.ScratchBytes > 0 {
		text += fmt.Sprintf(", %d bytes of scratch", a.ScratchBytes)
	}
	if a.Spills > 0 {
		text += ", " + Count(a.Spills, "spill")
	}
	return text
}

// FinishedPanes returns those of finished code.
func FinishedPanes() []Pane { return []Pane{CodePane, LivePane, DominatorsPane, PressurePane} }

// Finished returns the source if it is finished code, and otherwise nil.
func (v *Viewer) Finished() Finished {
	f, _ := v.src.(Finished)
	return f
}

// CodeLine is a line of finished code.
type CodeLine struct {
	Line
	Number    int
	LoopDepth int
	// Source is its file and line, unless the line above has the same.
	Source string
}

// Code returns finished code. The marks relate the lines to the selection, or else to the current instruction.
func (v *Viewer) Code(selected Ref) List[CodeLine] {
	f, current := v.Finished(), v.Focus()
	if selected == (Ref{}) {
		selected = current
	}
	lines, _ := f.Output()
	near := v.neighbours.get(selected, func() (near [2][]Ref) {
		near[0], near[1] = f.Neighbours(selected)
		return near
	})
	sourceOf := func(i int) string {
		at := f.Node(lines[i].Inst).Location()
		at.Column = 0
		return source.Printable(at.String())
	}
	return List[CodeLine]{Len: len(lines), Current: v.linesFrom(selected)[0], row: func(i int) CodeLine {
		ref := lines[i].Inst
		line := CodeLine{Line: Line{Ref: ref, Kind: lines[i].Kind, Text: source.Printable(lines[i].Text)}, Number: f.Number(ref), LoopDepth: f.LoopDepth(ref)}
		switch {
		case ref == current:
			line.Marks = Current
		case ref == selected:
			line.Marks = Linked
		case slices.Contains(near[0], ref):
			line.Marks = Operand
		case slices.Contains(near[1], ref):
			line.Marks = User
		}
		if registers, ok := v.measurement().at(ref); ok {
			line.Pressure = &registers
			if at := sourceOf(i); at != sourceOf(i-1) {
				line.Source = at
			}
		}
		return line
	}}
}

func (l CodeLine) String() string {
	if l.Pressure == nil {
		return fmt.Sprintf("%17s%s%s", "", l.Text, pick(l.LoopDepth > 0, fmt.Sprintf("  ; loop depth %d", l.LoopDepth), ""))
	}
	return fmt.Sprintf("%4d %s %3dv %3ds   %s%s", l.Number, pick(l.Marks.Has(Current), ">", " "), l.Pressure.VGPRs, l.Pressure.SGPRs,
		l.Text, pick(l.Source != "", "  ; "+l.Source, ""))
}

// LiveAt lists the registers that finished code uses at a selection, or else at the current instruction.
func (v *Viewer) LiveAt(selected Ref) List[Live] {
	number := v.Cursor()
	if selected != (Ref{}) {
		number = v.Finished().Number(selected)
	}
	live := v.live.get(number, func() []Live { return v.Finished().Live(v.Raw(number).Subject) })
	return List[Live]{Len: len(live), Current: -1, Empty: "no register is in use here", row: func(i int) Live { return live[i] }}
}

// whyFinishedPeak is [Viewer.WhyPeak] for finished code.
func (v *Viewer) whyFinishedPeak(why Why, values []Live) Why {
	for _, live := range values {
		step := Step{Seq: -1, Ref: live.Ref, Label: live.Name, Text: live.Defined + pick(live.Location != "", "  ; "+live.Location, "")}
		if live.Ref != (Ref{}) {
			step.Seq = v.Finished().Number(live.Ref)
			step.Pass = v.BlockName(v.src.Node(live.Ref).Block())
		}
		why.Steps = append(why.Steps, step)
		if live.NextUse != "" {
			why.Steps = append(why.Steps, Step{Seq: -1, Fact: true, Label: "next use", Text: live.NextUse})
		}
	}
	return why
}

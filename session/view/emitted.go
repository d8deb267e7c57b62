package view

import (
	"wavestep/ir"
	"wavestep/ir/trace"
)

// Allocator is a [Source] that knows which IR values its registers hold.
type Allocator interface {
	// Holdings returns a function that lists each register which an instruction of the final code reads or writes.
	Holdings() func(inst Ref) (reads, writes []Holding)
}

// Holding is a register, as the target numbers it, with the words of IR values that it is known to be.
type Holding struct {
	Register int
	Words    []Word
}

// Word is 32 bits of an IR value, which has Count such words.
type Word struct {
	Value        string
	Type         *ir.Type
	Index, Count int
}

// Emitted is a line of the final code with where it comes from. It needs no timeline to be read.
type Emitted struct {
	OutputLine
	// Born is the event that made it, or -1.
	Born          int
	Location      Location
	Reads, Writes []Holding
}

// Emitted returns the final code, wherever the cursor is.
func (v *Viewer) Emitted() ([]Emitted, error) {
	lines, err := v.src.Output()
	if err != nil {
		return nil, err
	}
	v.timeline.Goto(trace.Seq(v.Len() - 1))
	holdings := func(Ref) (reads, writes []Holding) { return nil, nil }
	if a, ok := v.src.(Allocator); ok {
		holdings = a.Holdings()
	}
	emitted := make([]Emitted, len(lines))
	for i, line := range lines {
		e := Emitted{OutputLine: line, Born: -1}
		if line.Inst.Space == trace.MachineInst {
			e.Born, e.Location = int(v.src.Node(line.Inst).Born()), v.locationOf(line.Inst)
			e.Reads, e.Writes = holdings(line.Inst)
		}
		if i+1 < len(lines) && lines[i+1].Inst == line.Inst { // the result is there only after the last line
			for k := range e.Writes {
				e.Writes[k].Words = nil
			}
		}
		emitted[i] = e
	}
	return emitted, nil
}

package view

import (
	"fmt"
	"path"

	"wavestep/analysis"
	"wavestep/ir/graph"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// Ref is a handle on an instruction, a block, an argument or a virtual register.
// It holds for the whole of one timeline. The zero Ref is nothing.
type Ref = trace.Ref

// Source is one function's recorded compilation, whichever compiler made it.
// Its answers are about the state at its timeline's cursor.
type Source interface {
	// Function returns the function's name, without its @.
	Function() string
	// CPU returns the processor that the function is compiled for.
	CPU() *target.CPU
	// Residency returns what decides the occupancy besides registers, or nil if that is not known.
	Residency() *analysis.Residency
	// Inferred reports whether the events were worked out from another compiler's dumps.
	Inferred() bool
	// Timeline returns the record, which has at least one event.
	Timeline() *trace.Timeline
	// Label returns a short name for a pass.
	Label(trace.Pass) string
	// IR returns the function as `opt` prints it.
	IR() string
	// Code returns the machine IR once there is any, and the IR until then.
	Code() Code
	// Node returns what a handle stands for, or nil.
	Node(Ref) Node
	// Named returns whatever has a name such as %x, erased or not yet inserted as it may be.
	Named(name string) []Ref
	// Output returns the final code, wherever the cursor is.
	Output() ([]OutputLine, error)
}

// Grouper is a [Source] some of whose neighbouring passes go by one word in a header.
type Grouper interface {
	// Group returns that word, or "" for a pass that stands alone.
	Group(trace.Pass) string
}

func groupOf(src Source, pass trace.Pass) string {
	if g, ok := src.(Grouper); ok {
		return g.Group(pass)
	}
	return ""
}

// Code is a function, with the parts split off it, in one form: IR or machine IR.
type Code interface {
	// Machine reports whether the form is machine IR.
	Machine() bool
	// Rows returns the lines, unprinted. The next call may change the slice.
	Rows() []Row
	// Header returns the line that opens a part.
	Header(part int) string
	// Graph returns a part's control flow, and the block of each node.
	// The trees of a graph that is returned again are not built again.
	Graph(part int) (graph.Graph, []Ref)
	// Measure returns the register pressure, or nil if there is no telling.
	Measure() Measure
	// Frame returns the objects in private memory.
	Frame() []FrameObject
}

// LineKind says what a line of code is.
type LineKind uint8

// The kinds of line.
const (
	InstLine   LineKind = iota // an instruction
	LabelLine                  // opens a block
	HeaderLine                 // opens a function
	OtherLine                  // a closing brace, a directive or a comment
)

// Row is a line of [Code] that has not been printed.
type Row struct {
	Ref    Ref
	Origin Ref // for a machine instruction, the IR instruction that it serves
	Kind   LineKind
	Part   int32
}

// Node is an instruction, a block, an argument or a virtual register.
type Node interface {
	// Name returns the name as an operand, or "" if there is none.
	Name() string
	// Text returns the line in full.
	Text() string
	// Brief returns the line without what matters least, for the screen.
	Brief() string
	// Opcode returns the opcode of an instruction, and otherwise "".
	Opcode() string
	// Block returns the block that holds an instruction now, or a block itself.
	Block() Ref
	// Born returns the event that inserted an instruction, or NoEvent.
	Born() trace.Seq
	// Origin returns what this was made from, or for.
	Origin() Ref
	// Definition returns the instruction that defines a virtual register, and otherwise nothing.
	Definition() Ref
	// Results returns the values that an instruction defines; any other node is its own.
	Results() []Ref
	// Operands returns the values and blocks that an instruction uses.
	Operands() []Ref
	// Location returns where the input and the source program have this.
	Location() Location
}

// Location is a place in the input and, where there is debug information, in the source program.
type Location struct {
	InputLine    int // 0 for what a pass made
	Dir, File    string
	Line, Column int // 0 if not known
	// Call is where the function that has this place was inlined, or nil.
	Call *Location
}

// String returns file:line:column without the folders, or "" if the place in the source is not known.
func (l Location) String() string {
	switch {
	case l.Line == 0:
		return ""
	case l.Column == 0:
		return fmt.Sprintf("%s:%d", path.Base(l.File), l.Line)
	}
	return fmt.Sprintf("%s:%d:%d", path.Base(l.File), l.Line, l.Column)
}

// Registers is a number of 32-bit registers of each file.
type Registers = analysis.Registers

// Measure is the register pressure of [Code] in one state.
type Measure interface {
	// At returns the pressure at an instruction, if it was there to be measured.
	At(inst Ref) (Registers, bool)
	// Live returns the values that make up that pressure. The timeline must be in the state measured.
	Live(inst Ref) map[Ref]Registers
	// Allocated reports whether it counts registers, and so cannot say which values are live.
	Allocated() bool
}

// OutputLine is a line of the final assembly.
type OutputLine struct {
	Text string
	Kind LineKind
	Inst Ref // the machine instruction that it spells, if any
	// Place is what the assembly's own line table says of it, where Inst may not know; or nil.
	Place *Location
	// Transfer says whether it is spill code, and Guessed that only its form says so.
	Transfer Transfer
	Guessed  bool
}

// Transfer is the direction of spill code.
type Transfer uint8

// The transfers.
const (
	NoTransfer Transfer = iota
	Spill
	Reload
)

// FrameObject is a piece of one work-item's private memory. Sizes are in bytes.
type FrameObject struct {
	Kind, Name  string
	Size, Align int64
	Home        string // where it is, as "s33+16"; empty until that is decided
}

// Package machine is what the stages of the R600 back end agree on: the
// pseudo-instructions, the operands and the state of a function.
//
// Every temp is one channel of a T register, and follows the lane graph; the
// control-flow stack keeps the wave's path out of the registers. A truth value is
// all ones or zero. A block ends in a jump, a return, or a PRED_SET instruction,
// which goes to its first successor where it holds.
package machine

import (
	"fmt"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// The pseudo-instructions, each with its arguments. Any lower opcode is an [isa.Op].
const (
	Fetch       = mir.FirstTargetPseudo + 1 + iota // address; its Extra is an Access
	Store                                          // dword address, up to four dwords
	MaskedStore                                    // dword address, bits to set, 0, 0, bits to clear

	// Until private memory has registers. A base counts bytes, and an index dwords.
	PrivateLoad  // base, index
	PrivateStore // base, index, value

	// From then until packing, each stands for a MOVA_INT and a relative MOV.
	IndexedLoad  // register, index
	IndexedStore // register, index, value

	// Once control flow is nested, these take the place of jumps. A PRED_SET opens an if.
	Else
	EndIf
	Loop
	Break
	EndLoop

	Return
)

var pseudoNames = [...]string{"VTX_READ", "STORE_RAW", "MSKOR", "private.load", "private.store",
	"MOVA_INT.load", "MOVA_INT.store", "else", "end.if", "loop", "break", "end.loop", "return"}

// Syntax spells R600's opcodes and registers.
type Syntax struct{}

// OpName names an ALU opcode or a pseudo-instruction.
func (Syntax) OpName(op mir.Op) string {
	if op.IsPseudo() {
		return pseudoNames[op-Fetch]
	}
	return isa.Op(op).String()
}

// AppendReg names a channel of a register.
func (Syntax) AppendReg(out []byte, r mir.Reg, _ mir.Class) []byte {
	return append(out, isa.Reg(r).String()...)
}

// Word is the class of every temp.
var Word = mir.Class{Bank: mir.Vector, Size: 1}

// Undefined is the operand for which any value will do.
var Undefined = mir.Operand{Class: Word}

// Imm returns a constant operand.
func Imm(bits uint32) mir.Operand { return mir.Imm(int64(int32(bits)), 1) }

// InRegister returns a channel as an operand outside the allocator's care.
func InRegister(r isa.Reg) mir.Operand { return mir.Phys(mir.Reg(r), Word) }

// Parameter is a dword of constant buffer 0. An operand that refers to one stands for its value.
type Parameter isa.Reg

// MaxParameters is how many dwords of that buffer an ALU instruction can reach.
const MaxParameters = 2 * isa.LockedWords

func (p Parameter) String() string { return isa.Operand{Kind: isa.Cached, Reg: isa.Reg(p)}.String() }

// ALU returns an ALU instruction.
func ALU(op isa.Op, defs []mir.Operand, args ...mir.Operand) mir.Content {
	return mir.Content{Op: mir.Op(op), Defs: defs, Args: args}
}

// Copy returns a copy.
func Copy(to, from mir.Operand) mir.Content {
	return mir.Content{Op: mir.Copy, Defs: []mir.Operand{to}, Args: []mir.Operand{from}}
}

// Is reports whether an opcode is that of an ALU instruction with any of some traits.
func Is(op mir.Op, traits isa.Traits) bool { return !op.IsPseudo() && isa.Op(op).Is(traits) }

// Access is what a [Fetch] reads.
type Access struct {
	Bytes    int
	Offset   uint16
	Buffer   isa.Buffer
	Volatile bool
	// Opens says, after packing, that the fetch is the first of its clause.
	Opens bool
}

func (a Access) String() string {
	return fmt.Sprintf("bytes:%d offset:%d #%d", a.Bytes, a.Offset, a.Buffer)
}

// Packed is the Extra of an ALU instruction that has its place in a bundle.
type Packed struct {
	isa.ALU
	OpensClause, EndsBundle bool
}

func (p Packed) String() string {
	text := fmt.Sprint("; slot ", p.Slot)
	if p.Result.Kind == isa.Relative || p.Sources[0].Kind == isa.Relative {
		text += ", plus AR.x"
	}
	if p.EndsBundle {
		text += " *"
	}
	return text
}

// Registers is how many T registers a kernel may use. The last four are left for clause temporaries.
const Registers = isa.NumRegisters - 4

// Function is a kernel on its way through the stages.
type Function struct {
	*mir.Function
	CPU     *target.CPU
	Options *target.Options
	// Params says where the arguments lie. Selection sets it.
	Params []launch.Param
	// Allocas holds the instruction behind each frame object. Selection sets it.
	Allocas []*ir.Inst
	// Indexed holds the channels of private memory that a dynamic index may reach. The frame stage sets it.
	Indexed mir.RegSet
}

// Compute inserts an ALU instruction, and returns its result.
func (f *Function) Compute(at mir.Position, source *ir.Inst, op isa.Op, args ...mir.Operand) mir.Operand {
	var holds ir.Local
	if source != nil && source.Type() != ir.Void {
		holds = source
	}
	result := f.NewTemp(Word, holds)
	mir.Insert(at, source, ALU(op, []mir.Operand{result}, args...))
	return result
}

// Step makes some edits as one rewrite event that cannot be skipped.
func (f *Function) Step(rule trace.Rule, subject trace.Ref, edit func(), format string, facts ...any) {
	try := f.Recorder().Try(rule, subject)
	defer try.End()
	try.Insist(format, facts...)
	f.Recorder().Fold(edit)
}

// UsedChannels returns the channels that the code names or indexes.
func (f *Function) UsedChannels() mir.RegSet {
	used := f.Indexed
	for inst := range f.Insts() {
		for _, o := range inst.Operands() {
			if o.HasReg() {
				used.Add(o.Reg, 1)
			}
		}
	}
	return used
}

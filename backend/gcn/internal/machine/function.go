package machine

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// Function is a machine function with what the GCN stages know about it.
type Function struct {
	*mir.Function
	CPU     *target.CPU
	Options *target.Options
	// Local is the LDS of the module, shared by its functions.
	Local *LocalMemory
	// Interface is filled in by selection.
	Interface Interface
	// CodeOf returns the finished code of a callee, or nil where it is not known.
	CodeOf func(*ir.Global) *code.Function
	// Resources is filled in from spilling on.
	Resources Resources
}

// Mask returns the class of a lane mask.
func (f *Function) Mask() mir.Class { return SGPRs(f.CPU.WaveSize / 32) }

// Exec returns EXEC as an operand.
func (f *Function) Exec() mir.Operand { return mir.Phys(mir.Reg(isa.Exec), f.Mask()) }

// Syntax spells GCN opcodes and registers in machine IR.
type Syntax struct{}

// OpName names an opcode.
func (Syntax) OpName(op mir.Op) string {
	if op >= mir.FirstTargetPseudo {
		return pseudoNames[op-mir.FirstTargetPseudo]
	}
	return isa.Op(op).String()
}

// RegName names a run of registers. A [mir.Reg] is an [isa.Reg].
func (Syntax) RegName(reg mir.Reg, class mir.Class) string {
	return isa.Reg(reg).Range(int(class.Size))
}

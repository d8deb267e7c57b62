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
	Set     *isa.Set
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
func (f *Function) Mask() mir.Class { return SGPRs(int(f.Set.Mask.Dwords)) }

// Exec returns EXEC as an operand.
func (f *Function) Exec() mir.Operand { return mir.Phys(mir.Reg(isa.Exec), f.Mask()) }

// NoLanes and AllLanes return the constant lane masks.
func (f *Function) NoLanes() mir.Operand  { return mir.Imm(0, f.Set.Mask.Dwords) }
func (f *Function) AllLanes() mir.Operand { return mir.Imm(-1, f.Set.Mask.Dwords) }

// Syntax spells GCN opcodes and registers in machine IR.
type Syntax struct{ Set *isa.Set }

// OpName names an opcode.
func (s Syntax) OpName(op mir.Op) string {
	if op >= mir.FirstTargetPseudo {
		return pseudoNames[op-mir.FirstTargetPseudo]
	}
	return s.Set.Info(isa.Op(op)).Name
}

// AppendReg names a run of registers. A [mir.Reg] is an [isa.Reg].
func (Syntax) AppendReg(out []byte, reg mir.Reg, class mir.Class) []byte {
	return isa.Reg(reg).AppendRange(out, int(class.Size))
}

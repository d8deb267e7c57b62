package machine

import (
	"fmt"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// Modifiers is the Extra of a real instruction that has any.
type Modifiers struct {
	Set *isa.Set // this and Op are for printing
	Op  isa.Op
	Enc isa.Encoding // SDWA or DPP; any other is chosen last
	isa.Mods
	// Pinned says that the rounding mode at this place and the exceptions that it raises count.
	Pinned bool
}

func (m *Modifiers) String() string {
	in := isa.Inst{Set: m.Set, Op: m.Op, Enc: m.Enc, Mods: m.Mods}
	return strings.TrimSpace(in.FormatMods())
}

// ModifiersOf returns a copy of a real instruction's modifiers.
func ModifiersOf(inst *mir.Inst) Modifiers {
	if m, ok := inst.Extra.(*Modifiers); ok {
		return *m
	}
	return Modifiers{Set: SetOf(inst), Op: Opcode(inst)}
}

// Dual is the Extra of a VOPD instruction, whose results and arguments are those of both its halves.
type Dual struct{ Inst isa.Inst }

func (d *Dual) String() string { return "(as " + d.Inst.String() + ")" }

// Callee is the Extra of a call.
type Callee struct {
	Function *ir.Global // nil for an indirect call
	Conv     ir.CallConv
}

func (c *Callee) String() string {
	if c.Function == nil {
		return "(indirect)"
	}
	return "(" + c.Function.String() + ")"
}

// Asm is the Extra of inline assembly.
type Asm struct {
	// Text has $0, $1 and so on for the results and then the arguments, as in IR.
	Text string
	// Tied gives, for each argument, the result whose register it shares, or -1.
	Tied []int
	// Clobbers are the registers that the text destroys.
	Clobbers mir.RegSet
}

func (a *Asm) String() string { return fmt.Sprintf("%q", a.Text) }

// Incoming is the Extra of a [Spill] that stands for one edge of a phi whose
// result is kept in the slot: from there on the slot holds that result.
type Incoming struct{ Result mir.Temp }

func (in *Incoming) String() string { return "as " + in.Result.String() }

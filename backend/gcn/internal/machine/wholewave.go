package machine

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// Wrapped is the Extra of [WholeWave]. An ordinary VGPR may hold another value in each inactive
// lane, so what is computed for all lanes goes into VGPRs that the frame stage sets aside.
type Wrapped struct {
	// Inner names those VGPRs as if they started at v0. Its temps are the operands of the
	// pseudo-instruction, in order, and get their registers there.
	Inner mir.Content
	// Tied is the argument that the result must start as, or -1.
	Tied int
	// Active says that the instruction brings a value out, so that it runs only in the active lanes.
	Active bool
	Name   string
}

func (w *Wrapped) String() string { return "(" + w.Name + ")" }

// Unwrap returns the instruction in a [WholeWave] that has its registers, given the first of those set aside.
func Unwrap(inst *mir.Inst, first mir.Reg) mir.Content {
	c := inst.Extra.(*Wrapped).Inner.Clone()
	fill := func(operands, temps []mir.Operand) {
		for k, o := range operands {
			if o.IsTemp() {
				operands[k], temps = temps[0], temps[1:]
			} else if o.Kind == mir.Physical && o.Class.Bank == mir.Vector {
				operands[k].Reg += first - mir.Reg(isa.V0)
			}
		}
	}
	fill(c.Defs, inst.Defs())
	fill(c.Args, inst.Args())
	return c
}

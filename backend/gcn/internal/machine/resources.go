package machine

import (
	"wavestep/backend/gcn/internal/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// Resources is what the stages from spilling on decide about registers and the stack.
type Resources struct {
	// Usable holds, for each bank, the registers that the allocator may choose.
	Usable [2]mir.RegSet
	// Spare is a pair of SGPRs that no temp ever has. The code that comes after
	// allocation borrows it for a few instructions at a time.
	Spare mir.Reg
	// Spilled counts the registers that spill code stores.
	Spilled mir.Demand
	// FrameBytes is the size of one work-item's frame.
	FrameBytes int64
	// UsesScratch is set for a kernel that sets up private memory.
	UsesScratch bool
	// Restored holds the registers that the function gives back as it found them.
	Restored mir.RegSet
}

// FirstSavedVGPR is the number of the lowest callee-saved VGPR.
const FirstSavedVGPR = 40

// Sets of registers that the calling convention gives a role. They must not be changed.
var (
	// Files holds each bank's numbered registers.
	Files = [2]mir.RegSet{mir.Run(mir.Reg(isa.S0), isa.NumSGPRs), mir.Run(mir.Reg(isa.V0), isa.NumVGPRs)}
	// ReturnAddressRegs is s[30:31].
	ReturnAddressRegs = mir.Run(mir.Reg(ReturnAddress), 2)
	// CalleeSavedRegs holds the registers for which [CalleeSaved] is true.
	CalleeSavedRegs = func() (set mir.RegSet) {
		for r := range isa.Reg(isa.NumRegs) {
			if CalleeSaved(r) {
				set.Add(mir.Reg(r), 1)
			}
		}
		return set
	}()
	// CallerSavedRegs is what a function may change without giving it back.
	CallerSavedRegs = Files[mir.Scalar].Union(Files[mir.Vector]).Union(mir.Run(mir.Reg(isa.VCC), 2)).
			Minus(CalleeSavedRegs).Minus(mir.Run(mir.Reg(ScratchRegs), 4))
)

// IsKernel reports whether the dispatcher, and not a call, starts the function.
func (f *Function) IsKernel() bool { return f.IR.Global().IsKernel() }

// Calls reports whether the function has a call that comes back to it.
func (f *Function) Calls() bool {
	for inst := range f.Insts() {
		if inst.Op == Call {
			return true
		}
	}
	return false
}

// Clobbers returns the registers that a call or inline assembly destroys besides
// its results. Only with IPRA does a callee's own code decide that.
func (f *Function) Clobbers(inst *mir.Inst) (set mir.RegSet) {
	switch extra := inst.Extra.(type) {
	case *Asm:
		for _, r := range extra.Clobbers {
			set.Add(mir.Reg(r), 1)
		}
	case *Callee:
		set = CallerSavedRegs
		if f.Options.IPRA && isFinal(extra.Function) {
			if callee := f.CodeOf(extra.Function); callee != nil {
				set = callee.Clobbers
			}
		}
		if inst.Op == Call || Opcode(inst) == isa.SSwappcB64 {
			set = set.Union(ReturnAddressRegs)
		}
	}
	return set
}

// isFinal reports whether no linker can put other code in the place of a function's.
func isFinal(g *ir.Global) bool {
	return g != nil && (g.Linkage.IsLocal() || g.Linkage == "" || g.Linkage == "external")
}

// Written returns the registers that the function's instructions change, once it has its registers.
func (f *Function) Written() (set mir.RegSet) {
	for inst := range f.Insts() {
		AddRegs(&set, inst.Defs)
		if inst.Op == mir.Entry { // The return address may arrive as a value, which does not change it.
			set = set.Minus(ReturnAddressRegs)
		}
		if Opcode(inst) == isa.VSwapB32 {
			AddRegs(&set, inst.Args)
		}
		if inst.Extra != nil {
			set = set.Union(f.Clobbers(inst))
		}
	}
	return set
}

// Named returns the registers that operands name.
func (f *Function) Named() (set mir.RegSet) {
	for inst := range f.Insts() {
		AddRegs(&set, inst.Defs)
		AddRegs(&set, inst.Args)
	}
	return set
}

// AddRegs adds the registers of some operands to a set.
func AddRegs(set *mir.RegSet, operands []mir.Operand) {
	for k := range operands {
		if o := &operands[k]; o.HasReg() {
			set.Add(o.Reg, int(o.Class.Size))
		}
	}
}

// Reg returns size physical registers from r on as an operand.
func Reg[R isa.Reg | mir.Reg](r R, size int) mir.Operand {
	if isa.Reg(r).IsVGPR() {
		return mir.Phys(mir.Reg(r), VGPRs(size))
	}
	return mir.Phys(mir.Reg(r), SGPRs(size))
}

// Incoming is the Extra of a [Spill] that stands for one edge of a phi whose
// result is kept in the slot: from there on the slot holds that result.
type Incoming struct{ Result mir.Temp }

func (in *Incoming) String() string { return "as " + in.Result.String() }

// FreePair returns the lowest pair of SGPRs that a function may change freely and that is not busy.
// The convention has more such pairs than arguments and a prologue can take.
func FreePair(busy mir.RegSet) mir.Reg {
	free, r := CallerSavedRegs.Minus(busy), mir.Reg(isa.S0)
	for !free.HasAll(r, 2) {
		r += 2
	}
	return r
}

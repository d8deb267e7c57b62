package machine

import (
	"wavestep/analysis"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// Resources is what the stages from spilling on decide about registers and the stack.
type Resources struct {
	// Usable holds, for each bank, the registers that the allocator may choose.
	Usable [mir.NumBanks]mir.RegSet
	// Spare is a pair of SGPRs that no temp ever has. The code that comes after
	// allocation borrows it for a few instructions at a time.
	Spare mir.Reg
	// SpareVGPR is the same for the moves that AGPRs cannot make alone. It is 0 in a function without AGPRs.
	SpareVGPR mir.Reg
	// Spilled counts the registers that spill code stores.
	Spilled analysis.Registers
	// FrameBytes is the size of one work-item's frame.
	FrameBytes int64
	// UsesScratch is set for a kernel that sets up private memory.
	UsesScratch bool
	// Restored holds the registers that the function gives back as it found them.
	Restored mir.RegSet
}

// SpareVGPRs returns how many VGPRs from [Resources.SpareVGPR] on are kept free: two where no instruction copies an AGPR.
func SpareVGPRs(set *isa.Set) int {
	if set.Has(isa.VAccvgprMovB32) {
		return 1
	}
	return 2
}

// StartsWave reports whether the function is a kernel or a shader, which nothing calls.
func (f *Function) StartsWave() bool { return f.IR.Global().StartsWave() }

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
		set = extra.Clobbers
	case *Callee:
		set = f.CallerSaved(extra.Conv)
		if f.Options.IPRA && extra.Function != nil && IsFinal(extra.Function) {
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

// Written returns the registers that the function's instructions change, once it has its registers.
func (f *Function) Written() (set mir.RegSet) {
	for inst := range f.Insts() {
		AddRegs(&set, inst.Defs())
		if inst.Op == mir.Entry { // What arrives in a callee-saved register, as the return address may, does not change it.
			set = set.Minus(f.Convention().CalleeSaved)
		}
		if Opcode(inst) == isa.VSwapB32 {
			AddRegs(&set, inst.Args())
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
		AddRegs(&set, inst.Defs())
		AddRegs(&set, inst.Args())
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

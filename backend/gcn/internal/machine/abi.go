package machine

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// The registers that LLVM's calling convention gives a role. The stack grows up.
// [Scratch] says what its pointers count.
const (
	// ScratchRegs, s[0:3], hold the buffer descriptor of private memory, where that has one.
	ScratchRegs = isa.S0
	// ReturnAddress is s[30:31].
	ReturnAddress = isa.S0 + 30
	// StackPointer is s32. On entry it points at the stack arguments, which are
	// thus the first bytes of the callee's frame.
	StackPointer = isa.S0 + 32
	// FramePointer is s33.
	FramePointer = isa.S0 + 33
	// BasePointer, s34, keeps the incoming stack pointer in a realigned frame.
	BasePointer = isa.S0 + 34
	// PackedIDs, v31, holds the three work-item IDs in IDBits bits each.
	PackedIDs = isa.V0 + 31
	// IDBits is the width of a work-item ID.
	IDBits = 10
	// StackAlign is the alignment of one work-item's stack at a call.
	StackAlign = 16
)

// RegRange is the registers from First up to, but without, End.
type RegRange struct{ First, End isa.Reg }

// Where arguments and results go, a register for each dword. What does not
// fit the SGPRs goes in VGPRs, and what does not fit those on the stack.
var (
	ScalarArgRegs = RegRange{isa.S(16), isa.S(30)} // for inreg
	VectorArgRegs = RegRange{isa.V(0), PackedIDs}
	ResultRegs    = RegRange{isa.V(0), isa.V(32)}
)

// CalleeSaved reports whether a function must give a register back as it found
// it: every other run of eight from s32 and from v40, all SGPRs from s96, all AGPRs from
// a32, and the return address. VGPRs outside the set must still be kept in inactive lanes.
func CalleeSaved(reg isa.Reg) bool {
	if reg.IsAGPR() {
		return reg >= isa.A(32)
	}
	if reg.IsVGPR() {
		n := reg - isa.V0
		return n >= FirstSavedVGPR && n/8%2 == 1
	}
	return reg.IsSGPR() && reg >= ReturnAddress && (reg < StackPointer || reg >= 96 || reg/8%2 == 0)
}

// FirstSavedVGPR is the number of the lowest callee-saved VGPR.
const FirstSavedVGPR = 40

// Sets of registers that the calling convention gives a role. They must not be changed.
var (
	// Files holds each bank's numbered registers, of which a set may lack the last.
	Files = [mir.NumBanks]mir.RegSet{
		mir.Scalar:      Lowest(mir.Scalar, int(isa.VCC-isa.S0)),
		mir.Vector:      Lowest(mir.Vector, int(isa.A0-isa.V0)),
		mir.Accumulator: Lowest(mir.Accumulator, int(isa.NumRegs-isa.A0)),
	}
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
	// callerSavedRegs is what a function may change on every target.
	callerSavedRegs = Files[mir.Scalar].Union(Files[mir.Vector]).Union(Files[mir.Accumulator]).Union(mir.Run(mir.Reg(isa.VCC), 2)).
			Minus(CalleeSavedRegs).Minus(mir.Run(mir.Reg(ScratchRegs), 4))
)

// CallerSaved returns the registers that a function of a convention may change without giving them back.
func (f *Function) CallerSaved(conv ir.CallConv) mir.RegSet {
	if f.Scratch().IsArchitected() {
		return ConventionOf(conv).callerSaved.Union(mir.Run(mir.Reg(ScratchRegs), 4))
	}
	return ConventionOf(conv).callerSaved
}

// FreePair returns the lowest pair of SGPRs that a function may change freely and that is not busy.
// The convention has more such pairs than arguments and a prologue can take.
func (c *Convention) FreePair(busy mir.RegSet) mir.Reg {
	free, r := c.callerSaved.Minus(busy), mir.Reg(isa.S0)
	for !free.HasAll(r, 2) {
		r += 2
	}
	return r
}

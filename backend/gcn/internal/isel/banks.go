package isel

import (
	"strings"

	"wavestep/ir"
)

// forecastBanks works out which values will be in VGPRs. A phi needs its bank
// before its arguments are selected; a uniform one that the vector unit feeds goes
// in VGPRs too, so that a loop does not move it back and forth. A wrong forecast
// costs a move and no more.
func (s *selector) forecastBanks() {
	s.inVGPRs = make([]bool, s.f.IR.NumIDs())
	var work []ir.Local
	mark := func(v ir.Local) {
		if !s.inVGPRs[v.ID()] && v.Type() != ir.I1 {
			s.inVGPRs[v.ID()] = true
			work = append(work, v)
		}
	}
	for inst := range s.f.IR.Insts() {
		if s.uniform.Divergent(inst) || s.needsVectorUnit(inst) {
			mark(inst)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, use := range work[0].Uses() {
			if user := use.User; !user.Intrinsic().SamePerWave() && (user.Op != ir.Load || !s.isScalarLoad(user)) {
				mark(user)
			}
		}
	}
}

func (s *selector) needsVectorUnit(inst *ir.Inst) bool {
	switch inst.Op {
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FPTrunc, ir.FPExt, ir.FPToUI, ir.FPToSI, ir.UIToFP, ir.SIToFP:
		return true
	case ir.Load:
		return !s.isScalarLoad(inst)
	case ir.Call:
		if name := targetName(inst); name != "" {
			return !strings.HasPrefix(name, "s.") && name != "make.buffer.rsrc"
		}
		return inst.Type().Scalar().IsFloat() && inst.Intrinsic() != ir.LLVMFabs && !inst.Intrinsic().SamePerWave()
	}
	return false
}

// isScalarLoad reports whether a load can go through the scalar cache, which does
// not see the writes of the vector unit.
func (s *selector) isScalarLoad(load *ir.Inst) bool {
	pointer := load.Address()
	if !load.IsSimple() || s.uniform.Divergent(load) {
		return false
	}
	if _, ok := s.withinDword(load); !ok {
		return false
	}
	switch pointer.Type().Space {
	case ir.ConstantSpace, ir.Constant32Space:
		return true
	case ir.GlobalSpace:
		return !s.stale[load.ID()] || load.Meta.Get("invariant.load") != nil || s.isUnwritten(pointer)
	}
	return false
}

// withinDword returns how far into an aligned dword a load starts, if that is known
// and the load either starts the dword or ends within it.
func (s *selector) withinDword(load *ir.Inst) (int64, bool) {
	if load.Align >= 4 {
		return 0, true
	}
	base, offset := splitOffset(load.Address())
	skip := offset & 3
	isAligned := s.known.Bits(base).TrailingZeros() >= 2
	if call := ir.As(base, ir.Call); call != nil {
		_, isInput := inputIntrinsics[call.Intrinsic()]
		isAligned = isAligned || isInput
	}
	return skip, isAligned && (skip == 0 || skip+s.layout.StoreSize(load.Type()) <= 4)
}

// isUnwritten reports whether a pointer leads into memory that nothing writes while the kernel runs.
func (s *selector) isUnwritten(pointer ir.Value) bool {
	for gep := ir.As(pointer, ir.GetElementPtr); gep != nil; gep = ir.As(pointer, ir.GetElementPtr) {
		pointer = gep.Operand(0)
	}
	g, ok := pointer.(*ir.Global)
	return ok && g.Constant
}

// findStaleLoads marks the loads that a write to global memory may come before.
// In a function that is no kernel, that is all of them.
func (s *selector) findStaleLoads() {
	s.stale = make([]bool, s.f.IR.NumIDs())
	var work []*ir.Block
	spread := func(b *ir.Block, written bool) {
		for inst := range b.Insts() {
			s.stale[inst.ID()] = written
			written = written || mayWriteGlobal(inst)
		}
		if written {
			work = append(work, b.Succs()...)
		}
	}
	for b := range s.f.IR.Blocks() {
		spread(b, !s.global.StartsWave())
	}
	for ; len(work) > 0; work = work[1:] {
		if b := work[0]; !s.stale[b.First().ID()] {
			spread(b, true)
		}
	}
}

// mayWriteGlobal counts fences and barriers in, for what other waves write.
func mayWriteGlobal(inst *ir.Inst) bool {
	if pointer := inst.Address(); pointer != nil {
		return max(inst.Ordering, inst.Failure) > ir.Monotonic || inst.Op != ir.Load && !isSegment(pointer.Type().Space)
	}
	if inst.Intrinsic().IsHint() {
		return false
	}
	effects := inst.Effects()
	return (effects.Args|effects.Other)&ir.Writes != 0 || inst.Intrinsic() == ir.GCNSBarrier
}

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
		for len(work) > 0 {
			uses := work[len(work)-1].Uses()
			work = work[:len(work)-1]
			for _, use := range uses {
				if user := use.User; !user.Intrinsic().SamePerWave() && (user.Op != ir.Load || !s.isScalarLoad(user)) {
					mark(user)
				}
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

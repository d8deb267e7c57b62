package isel

import "wavestep/ir"

// declineContraction says why a sum was not fused with a product that it takes, if it takes one.
func (s *selector) declineContraction(sum *ir.Inst) {
	if !s.f.Explains() {
		return
	}
	for side := range 2 {
		product, ok := sum.Operand(side).(*ir.Inst)
		if !ok || product.Op != ir.FMul {
			continue
		}
		why, culprit := "%v lacks the flag contract, and fusing would round once less", product
		switch {
		case len(product.Uses()) > 1:
			why = "%v has other uses, so it is computed anyway"
		case onlyUse(product, ir.FMul) == nil:
			why = "%v is computed elsewhere"
		case product.Flags.Has(ir.AllowContract):
			culprit = sum
		}
		s.f.Decline("contract", sum.Ref(), "%v and %v stay apart: "+why, product, sum, culprit)
		return
	}
}

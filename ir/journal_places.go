package ir

import "wavestep/ir/trace"

// This file makes a [trace.Placer] of each edit that can move a line or an edge.

func (e linkInst) Places() (inst trace.Ref, flow bool) { return e.inst.Ref(), e.inst.Op.IsTerminator() }

func (linkBlock) Places() (inst trace.Ref, flow bool) { return trace.Ref{}, true }

func (e *swapOperand) Places() (inst trace.Ref, flow bool) {
	_, flow = e.other.(*Block)
	return trace.Ref{}, flow
}

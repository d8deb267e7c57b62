package strength

import (
	"math/bits"
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// exitTest returns the comparison that decides at the bottom whether the loop goes on, or nil.
func (l *loop) exitTest() *ir.Inst {
	if end := l.bottom.Terminator(); end.NumOperands() > 1 {
		return ir.As(end.Operand(0), ir.ICmp)
	}
	return nil
}

// simplifyExit rewrites a test of a counter against an invariant bound.
func (l *loop) simplifyExit() bool {
	test := l.exitTest()
	if test == nil || len(test.Uses()) > 1 || !isWord(test.Operand(0).Type()) || l.isInvariant(test.Operand(0)) == l.isInvariant(test.Operand(1)) {
		return false
	}
	tested, bound := test.Operand(0), test.Operand(1)
	if l.isInvariant(tested) {
		tested, bound = bound, tested
	}
	s := l.sumOf(factor{value: tested}, l.contains)
	if len(s.terms) != 1 || s.terms[0] != (term{x: factor{value: s.terms[0].x.value}, times: 1}) {
		return false
	}
	// The ends of a loop over a row differ from lane to lane, but their distance may not.
	enters, t := l.contains, l.indexType(tested.Type())
	if l.isDivergent(test) || tested.Type().IsPointer() {
		enters = anywhere
	}
	p, isCounter := l.counter(s.terms[0].x, enters)
	step := ir.ConstInt(t, p.step.constant).Int()
	if !isCounter || len(p.step.terms) > 0 || step == 0 {
		return false
	}
	phi := s.terms[0].x.value.(*ir.Inst)
	next := phi.IncomingFrom(l.latch).(*ir.Inst) // a counter's is a sum with the phi in it
	distance := l.sumOf(factor{value: bound}, enters).plus(p.start, -1).plus(sum{constant: s.constant}, -1)

	try := l.f.Recorder().Try("exit-test", test.Ref())
	defer try.End()
	shift := bits.TrailingZeros64(uint64(step))
	isWhole := (step>>shift == 1 || step>>shift == -1) && l.trailingZeros(distance) >= shift
	isUniform := !l.isDivergentSum(distance) && !slices.ContainsFunc(distance.terms, term.isBase)
	goesOnIfEqual := (test.Pred == ir.IntEQ) == (l.bottom.Succs()[0] == l.latch)
	switch pays := l.onlyCounts(phi, nil) || l.isDivergent(test); {
	case test.Pred != ir.IntEQ && test.Pred != ir.IntNE || goesOnIfEqual:
		return try.Decline("%v stays: the loop at %v does not end when %v reaches one value", test, l.header, tested)
	case pays && isWhole && isUniform:
		if !try.Fire("the iterations of the loop at %v are known when it starts, so a scalar counts them down in place of %v", l.header, test.String()) {
			return false
		}
		l.f.Recorder().Fold(func() {
			b := l.before(test)
			steps := b.OpInt(ir.LShr, l.build(b, sum{}.plus(distance, step>>shift), t), int64(shift))
			l.retest(test, l.addPhi(phi, steps, ir.ConstInt(t, -1)), ir.Zero(t))
		})
		l.eraseIdleCounters()
		return true
	case tested == phi && next.Op == ir.Add && next.Block() == l.bottom && next.Operand(0) == phi && ir.Number(next.Operand(1)) != nil:
		if !try.Fire("%v tests %v in place of %v, so that the two need only one register", test.String(), next, phi) {
			return false
		}
		l.f.Recorder().Fold(func() {
			props := next.Props()
			props.Flags = 0 // the last increment may wrap
			next.SetProps(props)
			l.retest(test, next, l.before(test).OpInt(ir.Add, bound, step))
		})
		return true
	case !pays:
		return try.Decline("%v stays: %v does more than count iterations", test, phi)
	case !isWhole:
		return try.Decline("%v stays: steps of %d may pass %v", test, step, bound)
	}
	return try.Decline("%v stays: the distance to %v is not known to be the same in all lanes", test, bound)
}

// trailingZeros returns how many of the lowest bits of a sum are known to be clear.
func (r *reducer) trailingZeros(s sum) int {
	zeros := bits.TrailingZeros64(uint64(s.constant))
	for _, t := range s.terms {
		zeros = min(zeros, bits.TrailingZeros64(uint64(t.times))+r.facts.Bits(t.x.value).TrailingZeros())
	}
	return zeros
}

// retest ends the loop when two other values are equal.
func (l *loop) retest(test *ir.Inst, x, y ir.Value) {
	branch := l.bottom.Terminator()
	if test.Pred == ir.IntNE {
		branch.SetOperand(1, branch.Operand(2))
		branch.SetOperand(2, l.latch)
	}
	replace(test, rewrite.At(ir.Before(branch), test).Compare(ir.IntEQ, x, y))
}

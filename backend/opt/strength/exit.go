package strength

import (
	"math/bits"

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
	if test == nil || len(test.Uses()) > 1 || !isWord(test.Operand(0).Type()) || test.Operand(0).Type().IsPointer() || l.isInvariant(test.Operand(0)) == l.isInvariant(test.Operand(1)) {
		return false
	}
	tested, bound := test.Operand(0), test.Operand(1)
	if l.isInvariant(tested) {
		tested, bound = bound, tested
	}
	s := l.sumOf(factor{value: tested}, l.contains)
	if len(s.terms) != 1 || s.terms[0].times != 1 || s.terms[0].y.value != nil || s.terms[0].x.view != asIs {
		return false
	}
	p, isCounter := l.counter(s.terms[0].x, l.contains)
	if !isCounter || len(p.step.terms) > 0 {
		return false
	}
	phi, t := s.terms[0].x.value.(*ir.Inst), tested.Type()
	step := ir.ConstInt(t, p.step.constant).Int()
	next := phi.IncomingFrom(l.latch).(*ir.Inst) // a counter's is a sum with the phi in it

	try := l.f.Recorder().Try("exit-test", test.Ref())
	defer try.End()
	// With a step of 2 to the n, the distance to the bound is sure to be a number of steps if both ends are.
	shift := bits.TrailingZeros64(uint64(step))
	isMultiple := func(v ir.Value) bool { return l.facts.Bits(v).TrailingZeros() >= shift }
	isWhole := (step>>shift == 1 || step>>shift == -1) && isMultiple(bound) && isMultiple(phi.IncomingFrom(l.preheader)) && bits.TrailingZeros64(uint64(s.constant)) >= shift
	goesOnIfEqual := (test.Pred == ir.IntEQ) == (l.bottom.Succs()[0] == l.latch)
	switch isSpare := l.onlyCounts(phi, nil); {
	case test.Pred != ir.IntEQ && test.Pred != ir.IntNE || goesOnIfEqual:
		return try.Decline("%v stays: the loop at %v does not end when %v reaches one value", test, l.header, tested)
	case isSpare && isWhole && !l.isDivergent(test):
		if !try.Fire("%v only counts the iterations of the loop at %v, so it counts down to zero", phi.String(), l.header) {
			return false
		}
		l.f.Recorder().Fold(func() {
			b := l.before(test)
			first := p.start.plus(sum{constant: s.constant}, 1)
			distance := sum{}.plus(l.sumOf(factor{value: bound}, l.contains).plus(first, -1), step>>shift)
			left := l.addPhi(phi, b.OpInt(ir.LShr, l.build(b, distance, t), int64(shift)), ir.ConstInt(t, -1))
			l.retest(test, left, ir.Zero(t))
		})
		l.eraseIdleCounters()
		return true
	case tested == phi && next.Block() == l.bottom && next.Operand(0) == phi && ir.Number(next.Operand(1)) != nil:
		if !try.Fire("%v tests %v in place of %v, so that the two need only one register", test.String(), next, phi) {
			return false
		}
		l.f.Recorder().Fold(func() {
			props := next.Props
			props.Flags = 0 // the last increment may wrap
			next.SetProps(props)
			l.retest(test, next, l.before(test).OpInt(ir.Add, bound, step))
		})
		return true
	case !isSpare:
		return try.Decline("%v stays: %v does more than count iterations", test, phi)
	case !isWhole:
		return try.Decline("%v stays: steps of %d may pass %v", test, step, bound)
	}
	return try.Decline("%v stays: lanes leave the loop at different times", test)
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

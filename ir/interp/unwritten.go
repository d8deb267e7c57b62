package interp

// What nobody wrote is undef, which cells follow anyway. Under a search, the kinds between
// undef and poison are undef with an origin, so that comes along too.

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/sanitize"
)

func (k kind) isUndef() bool { return undef <= k && k < poison }

// label gives an origin to the undef that a lane's latest access has read.
func (w *wave) label(lane int, c cell) cell {
	s := w.run.search
	if c.kind != undef || s == nil {
		return c
	}
	s.vague = true
	if last := &s.labelled; last.inst != w.frame.inst() || last.object != s.object {
		origin := s.ReadUnwritten(w.lane(lane), s.object.space(), s.object.base+uint64(s.offset))
		last.inst, last.object, last.kind = w.frame.inst(), s.object, undef+kind(origin)
	}
	c.kind = s.labelled.kind
	return c
}

// useUnwritten reports a use of undef, which the lanes of one step make once.
func (w *wave) useUnwritten(lane int, k kind, role string) {
	s, use := w.run.search, unwrittenUse{w.frame.inst(), w.run.steps, k}
	if w.lastUse != use {
		w.lastUse = use
		s.flush()
		s.UseUnwritten(w.lane(lane), role, sanitize.Origin(k-undef), "undef, such as a variable that nothing has written")
	}
}

type unwrittenUse struct {
	inst *ir.Inst
	step uint64
	kind kind
}

const asOutput = "the value that goes to global memory"

func (o *object) isOutput() bool { return o.space() == ir.GlobalSpace && !o.ofHost }

// checkOutput reports what a lane writes to an object, if that is an output and the
// undef in it is no padding. Padding is only a part of a value, and only copied.
func (w *wave) checkOutput(lane int, o *object, v value, slots []slot, computed bool) {
	found, whole, meant := exact, true, false
	for i, s := range slots {
		c := w.at(v[i])[lane]
		w.run.search.vague = w.run.search.vague || c.kind >= loose
		whole = whole && c.kind >= undef && ^c.aux&ones(s.width) == 0
		if c.kind.isUndef() {
			found, meant = max(found, c.kind), meant || computed && v[i] >= 0
		}
	}
	if found != exact && o.isOutput() && (whole || meant) {
		w.useUnwritten(lane, found, asOutput)
	}
}

// checkCopy is checkOutput for bytes that a lane has just read, and is about to copy.
func (w *wave) checkCopy(lane int, target, source *object, at, size int) {
	if !source.isVague(at, size) {
		return
	}
	w.run.search.vague = true
	if target.isOutput() && !slices.ContainsFunc(source.marks[at:at+size], func(m mark) bool { return !m.kind.isUndef() }) {
		w.useUnwritten(lane, w.label(lane, source.load(at, 8)).kind, asOutput)
	}
}

func (b *Bytes) isVague(at, size int) bool {
	return b.marks != nil && slices.ContainsFunc(b.marks[at:at+size], func(m mark) bool { return m.kind >= loose })
}

// isComputed reports whether a value is made by more than copying, masking and selecting, as far as a few steps back show.
func isComputed(v ir.Value, depth int) bool {
	inst, ok := v.(*ir.Inst)
	if !ok || depth == 0 {
		return false
	}
	switch op := inst.Op; op {
	case ir.Phi, ir.InsertElement, ir.ShuffleVector, ir.InsertValue, ir.BitCast, ir.Trunc, ir.ZExt, ir.SExt:
		return slices.ContainsFunc(inst.Operands()[:min(inst.NumOperands(), computedWidth)], func(operand ir.Value) bool { return isComputed(operand, depth-1) })
	case ir.Select:
		return isComputed(inst.Operand(1), depth-1) || isComputed(inst.Operand(2), depth-1)
	case ir.And, ir.Or, ir.Shl, ir.LShr, ir.AShr:
		return false
	default:
		return op.IsBinary() || op.IsCast() || op == ir.FNeg || op == ir.ICmp || op == ir.FCmp ||
			op.IsCall() && inst.Intrinsic() != ir.NotIntrinsic && inst.Type().Scalar().IsFloat()
	}
}

// These keep the look back cheap even through wide phis.
const computedDepth, computedWidth = 3, 8

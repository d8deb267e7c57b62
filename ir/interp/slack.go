package interp

import (
	"math"

	"wavestep/ir"
	"wavestep/ir/fp"
)

// The IR lets a floating-point result vary: by !fpmath, fast-math flags, contraction,
// the flushing of denormals and the payload of a NaN. Under Options.Bounds each result
// carries a bound on that, by interval arithmetic: the operation is evaluated at the
// corners of its operands' intervals, and its own error is added. Where no bound can
// be given, the result is loose. Bounds err on the wide side only.

// The errors, in units in the last place, that stand for the flags that state none.
const (
	contractedULPs  = 2
	reciprocalULPs  = 4
	approximateULPs = 16
)

// relaxations are the attributes that stand for flags on all of a function's operations.
var relaxations = [...]struct {
	key   ir.AttrKey
	flags ir.Flags
}{
	{"no-nans-fp-math", ir.NoNaNs}, {"no-infs-fp-math", ir.NoInfs}, {"no-signed-zeros-fp-math", ir.NoSignedZeros},
}

func relaxationsOf(g *ir.Global) (flags ir.Flags) {
	for _, r := range relaxations {
		if g.Attrs.Value(r.key) == "true" {
			flags |= r.flags
		}
	}
	return flags
}

// allowError widens the operation's own error by what an instruction permits.
func (op *floatOp) allowError(inst *ir.Inst) {
	if op.traits&rounds == 0 {
		op.flags &^= ir.ApproxFunc | ir.AllowReciprocal
		return
	}
	expanded := op.ulps > 0 || inst.Op == ir.FRem // into steps whose errors multiply
	if accuracy := inst.Meta.Get("fpmath").Const(0); accuracy != nil {
		op.ulps += accuracy.Float() + 0.5 // it is measured from the exact result
	}
	if inst.Op != ir.FDiv && inst.Op != ir.FRem {
		op.flags &^= ir.AllowReciprocal
	}
	if inst.Op == ir.FAdd || inst.Op == ir.FSub || inst.Op == ir.FMul {
		op.flags &^= ir.ApproxFunc
	}
	switch {
	case op.flags.Has(ir.Reassoc) && inst.Op != ir.FDiv && inst.Intrinsic() != ir.LLVMSqrt,
		op.flags&(ir.ApproxFunc|ir.AllowReciprocal) != 0 && expanded:
		op.traits |= unbounded
	case op.flags&(ir.ApproxFunc|ir.Reassoc) != 0:
		op.ulps += approximateULPs
	case op.flags.Has(ir.AllowReciprocal):
		op.ulps += reciprocalULPs
	case op.flags.Has(ir.AllowContract):
		op.ulps += contractedULPs
	}
}

// unquieted is the radius of a NaN that may be a signaling operand, handed on as it was.
const unquieted = 1

func maySignal(f fp.Format, c cell) bool {
	return f.Is(c.bits, fp.SignalingNaN) || c.kind.isNear() && f.IsNaN(c.bits) && c.aux == unquieted
}

// passesSignal reports whether a result may be an operand's signaling NaN.
func (op *floatOp) passesSignal(x *[3]cell, r uint64) bool {
	for i, f := range op.formats {
		if op.isFloat[i] && maySignal(f, x[i]) {
			return op.format.IsNaN(r) && op.traits&quiets == 0
		}
	}
	return false
}

// corners returns the ends of the interval that an operand may lie in.
func (op *floatOp) corners(i int, c cell) (low, high uint64, ok bool) {
	f := op.formats[i]
	switch {
	case !op.isFloat[i] || c.kind != exact && c.kind != nearKind(f):
		return c.bits, c.bits, c.kind <= pinned
	case op.traits&quietOnly != 0 && maySignal(f, c):
		return c.bits, c.bits, false
	case c.kind == exact && (f.Abs(c.bits) != 0 || !op.flags.Has(ir.NoSignedZeros)):
		return c.bits, c.bits, true
	case f.IsNaN(c.bits):
		return f.Neg(c.bits), c.bits, true
	}
	x, radius := f.Float(c.bits), f.Float(f.Abs(c.aux))
	low, high = f.RoundTo(x-radius, fp.Downward), f.RoundTo(x+radius, fp.Upward)
	if f.Abs(low) == 0 {
		low = f.Sign()
	}
	if f.Abs(high) == 0 {
		high = 0
	}
	divides := i == 1 || !op.isFloat[1] // the last float operand is the one with a pole
	return low, high, op.traits&monotone != 0 && (op.traits&breaksAtZero == 0 || !divides || (low^high)&f.Sign() == 0)
}

// hull gathers the results that an operation may have.
type hull struct {
	op     *floatOp
	centre uint64
	radius float64
	varies bool
	open   bool // there is no bound
	// minusZero is set if -0 is among the results before they are flushed.
	minusZero bool
}

func (h *hull) add(r uint64) {
	f := h.op.format
	h.minusZero = h.minusZero || r == f.Sign()
	switch {
	case r == h.centre:
	case h.op.toFloat && f.IsNaN(r) && f.IsNaN(h.centre):
		h.varies = true
	case !h.op.toFloat || f.Is(r, fp.AnyNaN|fp.AnyInf) || f.Is(h.centre, fp.AnyNaN|fp.AnyInf):
		h.open = true
	default:
		h.varies, h.radius = true, max(h.radius, math.Abs(f.Float(r)-f.Float(h.centre)))
	}
}

// mayFlush reports whether denormals of a format are at the implementation's mercy.
func (op *floatOp) mayFlush(kernel *denormals, f fp.Format) bool {
	if f == fp.BFloat && op.mayFlush(kernel, fp.Single) { // the hardware computes it as a float
		return true
	}
	return op.traits&keepsDenormals == 0 && (op.denormal.of(f) != flushing{} || kernel.of(f) != flushing{})
}

// addCorner adds the results for some operands, with each denormal flushed or not.
func (h *hull) addCorner(kernel *denormals, x [3]uint64, from int) {
	op, mustFlush := h.op, false
	for i := from; i < len(x); i++ {
		if f := op.formats[i]; op.isFloat[i] && f.Is(x[i], subnormal) && op.mayFlush(kernel, f) {
			flushed := x
			flushed[i] = f.Flush(x[i])
			if op.denormal.of(f).in == flushToPositive && kernel.of(f).in != flushToSigned {
				flushed[i] = 0
			}
			h.addCorner(kernel, flushed, i+1)
			mustFlush = mustFlush || op.traits&obeysMode != 0 && op.denormal.of(f).in == flushToSigned && kernel.of(f).in == flushToSigned
		}
	}
	// Even then x*1 may fold to x, so a denormal can come through.
	if r := op.eval(op.format, x[0], x[1], x[2]); !mustFlush || op.format.Is(r, subnormal) {
		h.add(r)
	}
	if op.other != nil {
		h.add(op.other(op.format, x[0], x[1], x[2]))
	}
	if op.traits&mayUnfuse != 0 && op.mayFlush(kernel, op.format) {
		h.add(op.format.Mad(x[0], x[1], x[2]))
	}
}

// bound returns r, the result for operands x, with how far it may vary.
func (op *floatOp) bound(kernel *denormals, x *[3]cell, r uint64) cell {
	h := hull{op: op, centre: r, open: op.traits&unbounded != 0}
	var ends [3][2]uint64
	var wide int // a bit for each operand whose ends differ
	for i, c := range x {
		low, high, ok := op.corners(i, c)
		ends[i], h.open = [2]uint64{low, high}, h.open || !ok
		wide |= int(bit(low != high)) << i
	}
	for corner := 0; corner <= wide && !h.open; corner++ {
		if corner&^wide == 0 {
			at := [3]uint64{ends[0][corner&1], ends[1][corner>>1&1], ends[2][corner>>2]}
			h.addCorner(kernel, at, 0)
			h.open = h.open || op.flags&(ir.ApproxFunc|ir.AllowReciprocal) != 0 && !op.moderate(at, r) ||
				op.valid != nil && !op.valid(at[0]) || op.traits&overflowsFreely != 0 && !op.fits(at[0])
		}
	}
	if op.toFloat && !h.open {
		h.addOwnError(kernel, x)
	}
	r &= ones(op.width)
	switch {
	case h.open:
		return tainted(loose, r, op.width)
	case h.varies && op.passesSignal(x, r):
		return cell{r, unquieted, nearKind(op.format)}
	case h.varies:
		radius := op.format.RoundTo(h.radius, fp.Upward)
		if wide == 0 && !h.minusZero && op.flushesOnlyToPlusZero(kernel) {
			radius = op.format.Neg(radius)
		}
		return cell{r, radius, nearKind(op.format)}
	}
	return cell{bits: r}
}

// flushesOnlyToPlusZero reports whether nothing but the arithmetic itself can make the result -0.
func (op *floatOp) flushesOnlyToPlusZero(kernel *denormals) bool {
	return op.denormal.of(op.format).out == flushToPositive && kernel.of(op.format).out != flushToSigned &&
		op.ulps == 0 && !op.flags.Has(ir.NoSignedZeros)
}

// fits reports whether a float, however it is rounded, lies within the signed result.
func (op *floatOp) fits(a uint64) bool {
	return math.Abs(op.format.Float(a)) < math.Ldexp(1, op.width-1)-1
}

// moderate reports whether operands and result are far enough from overflow and
// underflow that an approximation through a reciprocal stays near.
func (op *floatOp) moderate(x [3]uint64, r uint64) bool {
	within := func(f fp.Format, a uint64) bool {
		_, exponent := f.Frexp(a)
		return f.Is(a, fp.NegNormal|fp.PosNormal) && max(exponent, -exponent) < f.Bias()-3
	}
	for i, f := range op.formats {
		if op.isFloat[i] && !within(f, x[i]) {
			return false
		}
	}
	return !op.toFloat || within(op.format, r)
}

func (h *hull) addOwnError(kernel *denormals, x *[3]cell) {
	op, f := h.op, h.op.format
	switch {
	case f.IsNaN(h.centre):
		h.varies = h.varies || op.traits&movesBits == 0
		return
	case f.Is(h.centre, fp.AnyInf):
		// An overflow may not happen to a result that is less exact, or more.
		h.open = op.ulps > 0 && !op.hasSpecial(x)
		return
	}
	size, leastNormal := math.Abs(f.Float(h.centre)), f.Float(1<<f.FractionBits())
	if op.ulps > 0 && (size != 0 || h.varies || !op.hasSpecial(x)) {
		_, exponent := math.Frexp(max(size+h.radius, leastNormal))
		h.varies, h.radius = true, h.radius+math.Ceil(op.ulps)*math.Ldexp(1, exponent-1-f.FractionBits())
	}
	if op.mayFlush(kernel, f) && size-h.radius < leastNormal && size+h.radius > 0 {
		h.varies, h.radius = true, max(h.radius, size)+leastNormal*float64(bit(op.ulps > 0))
	}
	h.varies = h.varies || size == 0 && op.flags.Has(ir.NoSignedZeros)
	h.open = f.Is(f.RoundTo(size+h.radius, fp.Upward), fp.AnyInf)
}

// hasSpecial reports whether an operand is exactly zero or infinite, which makes the result exact.
func (op *floatOp) hasSpecial(x *[3]cell) bool {
	for i, f := range op.formats {
		if op.isFloat[i] && x[i].kind == exact && f.Is(x[i].bits, fp.AnyZero|fp.AnyInf) {
			return true
		}
	}
	return false
}

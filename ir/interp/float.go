package interp

import (
	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// floatRule describes an operation with floating-point operands.
type floatRule struct {
	// eval computes in the format of the result, or if that is no float of the first
	// operand. It may put more above an integer result's width, which then tells
	// cases apart when slack.go compares the corners of an interval.
	eval func(f fp.Format, a, b, c uint64) uint64
	// other, if set, is a second result that the IR allows.
	other  func(f fp.Format, a, b, c uint64) uint64
	valid  func(a uint64) bool // if set, the result is poison where this fails
	ulps   float64             // how far an implementation may be off
	traits floatTrait
}

type floatTrait uint16

const (
	monotone        floatTrait = 1 << iota // in each operand, so that extremes lie at corners
	breaksAtZero                           // but not across zero
	keepsDenormals                         // whatever the function's mode
	flushesSingle                          // likewise
	movesBits                              // a NaN keeps its payload
	rounds                                 // fast-math flags and !fpmath can change the result
	unbounded                              // implementations may differ by any amount
	quietOnly                              // a signaling NaN may or may not count as a number
	quiets                                 // the result is never a signaling NaN
	mayUnfuse                              // the product may be rounded, and flushed
	overflowsFreely                        // an integer result that does not fit is unspecified
	estimatesDouble                        // for doubles, eval is off by up to fp.EstimateULPs, and so may another execution be
	obeysMode                              // a denormal operand is zero if the mode says so; other operations may be expanded to ones that keep it
)

const subnormal = fp.NegSubnormal | fp.PosSubnormal

// denormalMode is one half of a "denormal-fp-math" attribute.
type denormalMode uint8

const (
	keep denormalMode = iota
	flushToSigned
	flushToPositive
	inherit // "dynamic": as the kernel has it
)

// denormals holds a function's modes for the inputs and the output, of float and of the other formats.
type denormals struct{ single, other flushing }

type flushing struct{ in, out denormalMode }

func denormalsOf(g *ir.Global) denormals {
	modes := map[target.DenormalKind]denormalMode{target.PreserveSign: flushToSigned, target.PositiveZero: flushToPositive, target.Dynamic: inherit}
	read := func(t *ir.Type) flushing {
		mode := target.Denormals(g, t)
		return flushing{in: modes[mode.Input], out: modes[mode.Output]}
	}
	return denormals{read(ir.Float), read(ir.Double)}
}

func (m *denormals) of(f fp.Format) flushing {
	if f == fp.Single {
		return m.single
	}
	return m.other
}

func (m denormalMode) apply(kernel denormalMode, f fp.Format, a uint64) uint64 {
	if m == inherit {
		m = kernel
	}
	switch {
	case m == flushToSigned:
		return f.Flush(a)
	case m == flushToPositive && f.Is(a, subnormal):
		return 0
	}
	return a
}

// floatOp is a rule at the types and flags of one instruction.
type floatOp struct {
	floatRule
	format   fp.Format // that eval works in
	formats  [3]fp.Format
	isFloat  [3]bool
	toFloat  bool
	width    int // of the result
	flags    ir.Flags
	denormal denormals
	excluded fp.Class // by nnan and ninf
}

// fastMath returns the flags that hold for the current instruction.
func (d *decoder) fastMath() ir.Flags { return d.inst.Flags&ir.FastMath | d.relaxed }

// floatOp instantiates a rule at scalar types for the current instruction.
func (d *decoder) floatOp(rule floatRule, result *ir.Type, operands ...*ir.Type) *floatOp {
	if result.IsInt() && result.Bits > 64 {
		panic(d.unsupportedTypes())
	}
	op := &floatOp{floatRule: rule, width: result.Bits, flags: d.fastMath(), denormal: d.denormal}
	for i, t := range operands {
		op.formats[i], op.isFloat[i] = floatFormat(t)
	}
	op.format, op.toFloat = floatFormat(result)
	if !op.toFloat {
		op.format = op.formats[0]
	}
	if rule.traits&keepsDenormals != 0 {
		op.denormal = denormals{}
	}
	if rule.traits&flushesSingle != 0 {
		op.denormal.single = flushing{flushToSigned, flushToSigned}
	}
	if op.flags.Has(ir.NoNaNs) {
		op.excluded |= fp.AnyNaN
	}
	if op.flags.Has(ir.NoInfs) {
		op.excluded |= fp.AnyInf
	}
	if d.r600 && (d.inst.Op == ir.FDiv || d.inst.Intrinsic() == ir.LLVMSqrt) { // it has only approximations
		op.flags |= ir.ApproxFunc
	}
	if rule.traits&estimatesDouble != 0 && op.format == fp.Double {
		op.ulps = 2 * fp.EstimateULPs
	}
	op.allowError(d.inst)
	return op
}

// compute evaluates the operation under the denormal modes.
func (op *floatOp) compute(kernel *denormals, x [3]uint64) uint64 {
	if op.denormal == (denormals{}) {
		return op.eval(op.format, x[0], x[1], x[2])
	}
	for i, f := range op.formats {
		if op.isFloat[i] {
			x[i] = op.denormal.of(f).in.apply(kernel.of(f).in, f, x[i])
		}
	}
	r := op.eval(op.format, x[0], x[1], x[2])
	if op.toFloat {
		r = op.denormal.of(op.format).out.apply(kernel.of(op.format).out, op.format, r)
	}
	return r
}

func (op *floatOp) apply(w *wave, x *[3]cell) cell {
	r := op.compute(&w.run.denormal, [3]uint64{x[0].bits, x[1].bits, x[2].bits})
	worst := max(x[0].kind, x[1].kind, x[2].kind)
	if op.valid != nil && !op.valid(x[0].bits) || op.excluded != 0 && op.breaksFlags(x, r) {
		worst = poison
	}
	if w.run.options.Bounds && worst < loose {
		return op.bound(&w.run.denormal, x, r)
	}
	return tainted(worst, r&ones(op.width), op.width)
}

func (op *floatOp) breaksFlags(x *[3]cell, r uint64) bool {
	for i, f := range op.formats {
		if op.isFloat[i] && f.Is(x[i].bits, op.excluded) {
			return true
		}
	}
	return op.toFloat && op.format.Is(r, op.excluded)
}

func (d *decoder) float(op *floatOp, args []value) column {
	a, b, c := d.three(args)
	result, mask := d.column(), ones(op.width)
	plain := !d.options.Bounds && op.valid == nil && op.excluded == 0 && op.denormal == denormals{}
	d.emit(func(w *wave) {
		x, y, z, out := w.at(a), w.at(b), w.at(c), w.at(result)
		for _, lane := range w.active {
			if x, y, z := &x[lane], &y[lane], &z[lane]; plain && x.kind|y.kind|z.kind == exact {
				out[lane] = cell{bits: op.eval(op.format, x.bits, y.bits, z.bits) & mask}
			} else {
				out[lane] = op.apply(w, &[3]cell{*x, *y, *z})
			}
		}
		if w.overflow == fp.Saturate && op.toFloat && op.width == 16 {
			w.refuseSaturation(op, [3][]cell{x, y, z}, out)
		}
	})
	return result
}

// floats decodes a rule on up to three operands, which may be vectors.
func (d *decoder) floats(rule floatRule, result *ir.Type, operands ...ir.Value) value {
	types := make([]*ir.Type, len(operands))
	for i, operand := range operands {
		types[i] = operand.Type().Scalar()
	}
	op := d.floatOp(rule, result.Scalar(), types...)
	return d.elementwise(operands, func(args []value) value { return value{d.float(op, args)} })
}

func unary(f func(fp.Format, uint64) uint64, traits floatTrait) floatRule {
	return floatRule{traits: traits, eval: func(format fp.Format, a, _, _ uint64) uint64 { return f(format, a) }}
}

func dyadic(f func(fp.Format, uint64, uint64) uint64, traits floatTrait) floatRule {
	return floatRule{traits: traits, eval: func(format fp.Format, a, b, _ uint64) uint64 { return f(format, a, b) }}
}

const signOnly = monotone | keepsDenormals | movesBits

var floatIdentity = unary(func(_ fp.Format, a uint64) uint64 { return a }, signOnly)

var floatInstructions = map[ir.Opcode]floatRule{
	ir.FAdd: dyadic(fp.Format.Add, monotone|rounds|obeysMode),
	ir.FSub: dyadic(fp.Format.Sub, monotone|rounds|obeysMode),
	ir.FMul: dyadic(fp.Format.Mul, monotone|rounds|obeysMode),
	ir.FDiv: dyadic(fp.Format.Div, monotone|breaksAtZero|rounds),
	ir.FRem: dyadic(fp.Format.Rem, rounds),
	ir.FNeg: unary(fp.Format.Neg, signOnly),
}

func floatConversion(from *ir.Type) floatRule {
	source, _ := floatFormat(from)
	return unary(func(f fp.Format, a uint64) uint64 { return f.Convert(source, a) }, monotone|rounds)
}

func floatComparison(pred ir.Predicate) floatRule {
	return dyadic(func(f fp.Format, a, b uint64) uint64 {
		relation := ir.Relation(f.Float(a), f.Float(b))
		holds := bit(pred&relation != 0)
		if greater, equal, less := pred&ir.FloatOGT != 0, pred&ir.FloatOEQ != 0, pred&ir.FloatOLT != 0; greater == less && less != equal {
			return uint64(relation)<<1 | holds // equality can hide between two corners
		}
		return holds
	}, monotone)
}

package interp

import (
	"math"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/fp"
)

// Dot and matrix instructions add up products, in an order and with roundings that no manual
// states. Here the sum is formed in double and rounded once. Its bound allows every step to be
// truncated to the result's format, and every denormal to be flushed.

// number is an operand's value, and how far from it another execution's may be.
type number struct {
	value, radius float64
	kind          kind // exact, or else loose or worse
}

// encoding is how a cell holds a number.
type encoding struct {
	width  int
	decode func(w *wave, c cell) number
}

func plainKind(c cell) kind { return c.bitwise().kind }

func integerEncoding(width int, isSigned bool) encoding {
	return encoding{width, func(_ *wave, c cell) number {
		if isSigned {
			return number{value: float64(signed(c.bits, width)), kind: plainKind(c)}
		}
		return number{value: float64(c.bits), kind: plainKind(c)}
	}}
}

func smallEncoding(s fp.Small) encoding {
	return encoding{s.Width(), func(_ *wave, c cell) number { return number{value: s.Float(c.bits), kind: plainKind(c)} }}
}

// floatEncoding reads denormals under a mode.
func floatEncoding(f fp.Format, mode denormalMode) encoding {
	leastNormal := f.Float(1 << f.FractionBits())
	return encoding{f.Width(), func(w *wave, c cell) number {
		n := number{value: f.Float(mode.apply(w.run.denormal.of(f).in, f, c.bits))}
		if c.kind == nearKind(f) {
			n.radius = f.Float(f.Abs(c.aux))
		} else {
			n.kind = plainKind(c)
		}
		if size := math.Abs(f.Float(c.bits)); size-n.radius < leastNormal {
			n.radius += size
		}
		return n
	}}
}

// reducedEncoding is xf32: a float of which ten bits of fraction count.
var reducedEncoding = encoding{32, func(w *wave, c cell) number {
	n := singleEncoding.decode(w, c)
	if !math.IsNaN(n.value) {
		n.radius += (math.Abs(n.value) + n.radius) * 0x1p-9
		n.value = fp.Single.Float(c.bits &^ ones(13))
	}
	return n
}}

var singleEncoding = floatEncoding(fp.Single, keep)

var floatFormats = map[string]fp.Format{"f16": fp.Half, "bf16": fp.BFloat, "f32": fp.Single, "f64": fp.Double}

func flushedIf(flushes bool) denormalMode {
	if flushes {
		return flushToSigned
	}
	return keep
}

// unpack cuts a value into elements of a width.
func (d *decoder) unpack(v value, t *ir.Type, width int) value {
	return d.regroup(v, d.widthsOf(t), slices.Repeat([]int{width}, int(d.layout.Bits(t))/width))
}

func (d *decoder) unpackArg(index, width int) value {
	return d.unpack(d.arg(index), d.inst.Arg(index).Type(), width)
}

// accumulator is what products are added to, and so the kind of the result.
type accumulator struct {
	encoding
	isFloat bool
	format  fp.Format
	mode    denormalMode
	// An integer saturates at these if they differ.
	lowest, highest float64
}

func floatAccumulator(f fp.Format, mode denormalMode) *accumulator {
	return &accumulator{encoding: floatEncoding(f, mode), isFloat: true, format: f, mode: mode}
}

func integerAccumulator(isSigned, saturates bool) *accumulator {
	acc := &accumulator{encoding: integerEncoding(32, isSigned)}
	switch {
	case saturates && isSigned:
		acc.lowest, acc.highest = math.MinInt32, math.MaxInt32
	case saturates:
		acc.highest = math.MaxUint32
	}
	return acc
}

// sum returns c plus the products of a and b. Integers are small enough to be exact in a double.
func (acc *accumulator) sum(w *wave, a, b []number, c number) cell {
	total, worst := c.value, c.kind
	for i := range a {
		total, worst = math.FMA(a[i].value, b[i].value, total), max(worst, a[i].kind, b[i].kind)
	}
	if !acc.isFloat {
		if acc.highest != 0 {
			total = min(max(total, acc.lowest), acc.highest)
		}
		return tainted(worst, uint64(int64(total))&ones(32), 32)
	}
	f := acc.format
	r := acc.mode.apply(keep, f, f.Round(total))
	switch {
	case math.IsNaN(total):
		r = f.NaN()
	case w.overflow == fp.Saturate && f.Is(r, fp.AnyInf) && !math.IsInf(total, 0):
		panic(overflowUnderSaturation())
	}
	if worst != exact || !w.run.options.Bounds {
		return tainted(worst, r, f.Width())
	}
	return boundSum(f, a, b, c, r)
}

func boundSum(f fp.Format, a, b []number, c number, r uint64) cell {
	size, radius, hasNaN := math.Abs(c.value), c.radius, math.IsNaN(c.value)
	for i := range a {
		x, y := math.Abs(a[i].value), math.Abs(b[i].value)
		size += x * y
		radius += x*b[i].radius + a[i].radius*(y+b[i].radius)
		hasNaN = hasNaN || math.IsNaN(x+y)
	}
	if hasNaN {
		return cell{r, 0, nearKind(f)}
	}
	// Each product and each partial sum may lose an ulp of the most that any can be, and the errors compound.
	steps := float64(2*len(a) + 2)
	growth := math.Expm1(steps * math.Ldexp(1, -f.FractionBits()))
	if size+radius > 0 {
		radius += (size+radius)*growth + steps*(1+growth)*f.Float(1<<f.FractionBits())
	}
	if f.Is(f.RoundTo(size+radius, fp.Upward), fp.AnyInf|fp.AnyNaN) {
		return tainted(loose, r, f.Width())
	}
	return cell{r, f.RoundTo(radius, fp.Upward), nearKind(f)}
}

var integerDotWidths = map[string]int{"dot2": 16, "dot4": 8, "dot8": 4}

// dot decodes the dot products within a lane.
func (d *decoder) dot(name string) (value, bool) {
	isSet := func(index int) bool { return d.immediate(index) != 0 }
	signs := strings.TrimRight(name, "dot248")
	width, isInteger := integerDotWidths[name[len(signs):]]
	words := strings.Split(name, ".")
	switch {
	case isInteger && signs == "su":
		return d.dotProduct(1, 3, 4, integerEncoding(width, isSet(0)), integerEncoding(width, isSet(2)), integerAccumulator(true, isSet(5))), true
	case isInteger && signs != "f":
		e := integerEncoding(width, signs == "s")
		return d.dotProduct(0, 1, 2, e, e, integerAccumulator(signs == "s", isSet(3))), true
	case words[0] == "dot4":
		a, _ := d.smallFormat(words[2])
		b, _ := d.smallFormat(words[3])
		return d.dotProduct(0, 1, 2, smallEncoding(a), smallEncoding(b), floatAccumulator(fp.Single, keep)), true
	case words[0] != "fdot2" && words[0] != "fdot2c":
		return nil, false
	}
	t := d.inst.Type()
	from, _ := floatFormat(d.inst.Arg(0).Type())
	to, _ := floatFormat(t)
	mode := flushedIf(d.cpu.cdna >= 2 || to == fp.BFloat)
	result := d.dotProduct(0, 1, 2, floatEncoding(from, mode), floatEncoding(from, mode), floatAccumulator(to, mode))
	if d.inst.Site.NumArgs > 3 && isSet(3) {
		result = value{d.float(d.floatOp(unary(fp.Format.Clamp, monotone), t, t), []value{result})}
	}
	return result, true
}

// dotProduct multiplies the elements of two arguments, and adds them to a third.
func (d *decoder) dotProduct(left, right, addend int, first, second encoding, acc *accumulator) value {
	a, b, c := d.unpackArg(left, first.width), d.unpackArg(right, second.width), d.arg(addend)[0]
	x, y := make([]number, len(a)), make([]number, len(a))
	return value{d.compute(func(w *wave, lane int) cell {
		for i := range a {
			x[i], y[i] = first.decode(w, w.at(a[i])[lane]), second.decode(w, w.at(b[i])[lane])
		}
		return acc.sum(w, x, y, acc.decode(w, w.at(c)[lane]))
	})}
}

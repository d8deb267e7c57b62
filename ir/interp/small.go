package interp

import (
	"math"
	"regexp"
	"slices"
	"sync"

	"wavestep/ir"
	"wavestep/ir/fp"
)

var conversionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^cvt\.(scalef32\.)?(sr\.)?(pk\.|pk32\.|2xpk16\.)?(\w+)\.(\w+)$`)
})

// conversion is what the name of an intrinsic says about a conversion to or from a small format.
type conversion struct {
	small              fp.Small
	wide               *ir.Type
	count              int
	scaled, stochastic bool
}

var (
	wideTypes   = map[string]*ir.Type{"f16": ir.Half, "bf16": ir.BFloat, "f32": ir.Float}
	packedCount = map[string]int{"": 1, "pk.": 2, "pk32.": 32, "2xpk16.": 32}
)

func (d *decoder) convertSmall(name string) (value, bool) {
	parts := conversionPattern().FindStringSubmatch(name)
	if parts == nil {
		return nil, false
	}
	c := conversion{count: packedCount[parts[3]], scaled: parts[1] != "", stochastic: parts[2] != ""}
	wide, small := parts[4], parts[5]
	widens := wideTypes[wide] != nil
	if !widens {
		wide, small = small, wide
	}
	var isSmall bool
	c.small, isSmall = d.smallFormat(small)
	c.wide = wideTypes[wide]
	if !isSmall || c.wide == nil || c.wide != ir.Float && !c.scaled {
		return nil, false
	}
	d.needs(!c.scaled || d.cpu.cdna >= 4)
	if widens {
		return d.widen(c), true
	}
	return d.narrow(c), true
}

// part returns the first of the elements that the argument at an index selects among some.
func (d *decoder) part(index int, c conversion, elements value) int {
	if c.count == len(elements) {
		return 0
	}
	first := d.immediate(index) * c.count
	if first >= len(elements) {
		panic(unsupported("%v of part %d", d.inst.Callee(), d.immediate(index)))
	}
	return first
}

// widen decodes ([old,] source, [scale,] [part,] [half]). Only a single half has an old value, whose other half stays.
func (d *decoder) widen(c conversion) value {
	merges := c.count == 1 && c.wide == ir.Half
	next := int(bit(merges))
	elements, scale := d.unpackArg(next, c.small.Width()), value{d.number(fp.Single.One())}
	if c.scaled {
		next++
		scale = d.arg(next)
	}
	op := d.floatOp(dyadic(func(f fp.Format, a, scale uint64) uint64 {
		return f.Round(c.small.Float(a) * fp.ScaleOf(scale).Float())
	}, 0), c.wide, ir.I8, ir.Float)
	var result value
	for _, element := range elements[d.part(next+1, c, elements):][:c.count] {
		result = append(result, d.float(op, []value{{element}, scale}))
	}
	if merges {
		return replaced(d.arg(0), d.immediate(next+2), result)
	}
	return result
}

// narrow decodes (sources, [random,] old, part) or, if scaled, ([old,] sources, [random,] scale, [part]).
func (d *decoder) narrow(c conversion) value {
	last, t := d.inst.Site.NumArgs-1, d.inst.Type()
	next, old := 0, last-1
	if c.scaled && c.count < 32 {
		next, old = 1, 0
	}
	sources := d.arg(next)
	next++
	if len(sources) < c.count { // two arguments take turns
		var both value
		for i, second := range d.arg(next) {
			both = append(both, sources[i], second)
		}
		sources, next = both, next+1
	}
	random, scale := d.number(0), d.number(fp.Single.One())
	if c.stochastic {
		random, next = d.arg(next)[0], next+1
	}
	if c.scaled {
		scale = d.arg(next)[0]
	}
	op := d.floatOp(c.narrowing(), ir.Int(c.small.Width()), c.wide, ir.Float, ir.I64)
	var result value
	for i, source := range sources {
		if i > 0 && c.stochastic {
			random = d.ints(namedInts["prng.b32"], ir.I32, ir.I32, value{random})[0]
		}
		seed := random
		control := d.compute(func(w *wave, lane int) cell {
			return w.at(seed)[lane].bitwise().with(cell{bits: uint64(w.overflow)}, 32)
		})
		result = append(result, d.float(op, []value{{source}, {scale}, {control}}))
	}
	if c.count < 32 {
		kept := d.unpackArg(old, c.small.Width())
		result = replaced(kept, d.part(last, c, kept), result)
	}
	return d.regroup(result, slices.Repeat([]int{c.small.Width()}, len(result)), d.widthsOf(t))
}

// narrowing is the rule for a number, a scale, and a random number under the mode of overflow.
func (c conversion) narrowing() floatRule {
	scaled := func(f fp.Format, a, scale uint64) float64 { return f.Float(a) / fp.ScaleOf(scale).Float() }
	eval := func(f fp.Format, a, scale, control uint64) uint64 {
		x, overflow := scaled(f, a, scale), fp.Overflow(control>>32)
		code := c.small.Round(x, overflow)
		if c.stochastic {
			code = c.small.RoundStochastic(x, uint32(control), overflow)
		}
		// One NaN may stand for an overflow at either end.
		return code | bit(x < 0 && math.IsNaN(c.small.Float(code)))<<8
	}
	// The manuals do not settle which way a stochastic rounding goes, nor which NaN comes out.
	other := func(f fp.Format, a, scale, control uint64) uint64 {
		x, code := scaled(f, a, scale), eval(f, a, scale, control)
		got := c.small.Float(code)
		severalNaNs := c.small != fp.E4M3FNUZ && c.small != fp.E5M2FNUZ
		return code ^ bit(c.stochastic && got != x || severalNaNs && math.IsNaN(got+x))
	}
	return floatRule{eval: eval, other: other, traits: monotone}
}

// overflowField is how s.setreg names FP16_OVFL, bit 23 of the MODE register.
const overflowField = 23<<6 | 1

// setRegister decodes s.setreg for that one bit, which makes conversions to fp8 saturate.
func (d *decoder) setRegister() {
	if d.immediate(0) != overflowField {
		panic(unsupported("%v of anything but FP16_OVFL", d.inst.Callee()))
	}
	setting := d.arg(1)[0]
	d.emit(func(w *wave) {
		w.overflow = fp.Overflow(w.decide(w.active[0], w.at(setting)[w.active[0]], "the mode") & 1)
	})
}

// refuseSaturation stops at a result that overflows under FP16_OVFL, for IR does not say what it is.
func (w *wave) refuseSaturation(op *floatOp, operands [3][]cell, results []cell) {
	for _, lane := range w.active {
		if op.format.Is(results[lane].bits, fp.AnyInf) && !op.hasSpecial(&[3]cell{operands[0][lane], operands[1][lane], operands[2][lane]}) {
			w.culprit = lane
			panic(overflowUnderSaturation())
		}
	}
}

func overflowUnderSaturation() halt { return unsupported("an overflow while FP16_OVFL is set") }

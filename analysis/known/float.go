package known

import (
	"math/bits"
	"strings"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// Unions of classes. The signed ones leave NaN out.
const (
	subnormal = fp.NegSubnormal | fp.PosSubnormal
	normal    = fp.NegNormal | fp.PosNormal
	belowZero = fp.NegInf | fp.NegNormal | fp.NegSubnormal
	aboveZero = fp.PosInf | fp.PosNormal | fp.PosSubnormal
	negative  = belowZero | fp.NegZero
	positive  = aboveZero | fp.PosZero
	anyClass  = negative | positive | fp.AnyNaN
)

// classNames holds the words for classes, each union before its parts.
var classNames = []struct {
	phrase  string
	classes fp.Class
}{
	{"NaN", fp.AnyNaN}, {"infinite", fp.AnyInf}, {"denormal", subnormal},
	{"zero", fp.AnyZero}, {"normal", normal}, {"negative", belowZero}, {"positive", aboveZero},
	{"a signaling NaN", fp.SignalingNaN}, {"a quiet NaN", fp.QuietNaN},
	{"-inf", fp.NegInf}, {"+inf", fp.PosInf}, {"-0", fp.NegZero}, {"+0", fp.PosZero},
	{"a negative denormal", fp.NegSubnormal}, {"a positive denormal", fp.PosSubnormal},
	{"a negative normal", fp.NegNormal}, {"a positive normal", fp.PosNormal},
}

// exclusions words a set of classes by what it leaves out.
type exclusions fp.Class

func (e exclusions) String() string {
	var phrases []string
	unsaid := anyClass &^ fp.Class(e)
	for _, name := range classNames {
		if fp.Class(e)&name.classes == 0 && unsaid&name.classes != 0 {
			phrases, unsaid = append(phrases, name.phrase), unsaid&^name.classes
		}
	}
	if phrases == nil {
		return "can be any value, NaN, infinite and denormal among them"
	}
	return "is never " + strings.Join(phrases, ", never ")
}

type signBit uint8

const (
	signUnknown signBit = iota
	signClear
	signSet
)

// float is what is known of a floating-point value.
type float struct {
	classes fp.Class
	nanSign signBit // of the value if it is a NaN
}

func among(classes fp.Class) float { return float{classes: classes} }

func (f float) never(classes fp.Class) bool { return f.classes&classes == 0 }

// without rules classes out if a condition holds.
func (f float) without(classes fp.Class, holds bool) float {
	if holds {
		f.classes &^= classes
	}
	return f
}

// inherit rules out each group of classes that source is never in.
func (f float) inherit(source float, groups ...fp.Class) float {
	for _, group := range groups {
		f = f.without(group, source.never(group))
	}
	return f
}

func (f float) sign() signBit {
	switch {
	case f.never(negative) && (f.never(fp.AnyNaN) || f.nanSign == signClear):
		return signClear
	case f.never(positive) && (f.never(fp.AnyNaN) || f.nanSign == signSet):
		return signSet
	}
	return signUnknown
}

func (f float) either(other float) float {
	switch {
	case f.never(fp.AnyNaN):
		f.nanSign = other.nanSign
	case !other.never(fp.AnyNaN) && f.nanSign != other.nanSign:
		f.nanSign = signUnknown
	}
	f.classes |= other.classes
	return f
}

// mirrored flips the sign of each class; their order runs from -inf to +inf.
func mirrored(classes fp.Class) fp.Class {
	return classes&fp.AnyNaN | fp.Class(bits.Reverse8(uint8(classes>>2)))<<2
}

func (f float) negated() float {
	return float{mirrored(f.classes), [...]signBit{signClear: signSet, signSet: signClear}[f.nanSign]}
}

func (f float) abs() float { return float{(f.classes | mirrored(f.classes)) &^ negative, signClear} }

// flushed adds the zeros that denormals may turn into.
func (f float) flushed(kind target.DenormalKind) float {
	if kind == target.IEEE {
		return f
	}
	if !f.never(fp.PosSubnormal) || !f.never(fp.NegSubnormal) && kind != target.PreserveSign {
		f.classes |= fp.PosZero
	}
	if !f.never(fp.NegSubnormal) && kind != target.PositiveZero {
		f.classes |= fp.NegZero
	}
	return f
}

func (q query) mode(v ir.Value) target.DenormalMode { return target.Denormals(q.fn.Global(), v.Type()) }

// operand returns what an arithmetic instruction sees of v.
func (q query) operand(v ir.Value) float { return q.float(v).flushed(q.mode(v).Input) }

func (q query) float(v ir.Value) float {
	f := among(anyClass)
	format, ok := v.Type().Format()
	if !ok {
		return f
	}
	switch v := v.(type) {
	case *ir.Const:
		return constantFloat(v, format, q.lanes)
	case *ir.Inst:
		if q.depth < maxDepth {
			f = q.deeper().instFloat(v, format)
		}
		f = f.without(fp.AnyNaN, v.Flags.Has(ir.NoNaNs)).without(fp.AnyInf, v.Flags.Has(ir.NoInfs))
	}
	own, declared := q.trustedAttrs(v)
	f.classes &^= own.ExcludedClasses() | declared.ExcludedClasses()
	for cond := range q.assumptions(v) {
		f.classes &= q.impliedClasses(v, cond, true)
	}
	return f
}

func constantFloat(c *ir.Const, format fp.Format, wanted laneSet) float {
	lanes, ok := constantLanes(c, wanted)
	if !ok && c.Kind() != ir.PoisonConst {
		return among(anyClass)
	}
	var f float
	for _, lane := range lanes {
		one := float{format.Classify(lane.Bits()), signClear}
		if lane.Bits()&format.Sign() != 0 {
			one.nanSign = signSet
		}
		f = f.either(one)
	}
	return f
}

// impliedClasses returns the classes that v can be in if a condition has an outcome.
func (q query) impliedClasses(v, cond ir.Value, outcome bool) fp.Class {
	if op, x, y := logical(cond); q.depth < maxDepth && (op == ir.And && outcome || op == ir.Or && !outcome) {
		return q.deeper().impliedClasses(v, x, outcome) & q.deeper().impliedClasses(v, y, outcome)
	}
	var tested ir.Value
	var classes fp.Class
	if test := ir.AsIntrinsic(cond, ir.LLVMIsFpclass); test != nil && ir.Number(test.Arg(1)) != nil {
		tested, classes = test.Arg(0), fp.Class(ir.Number(test.Arg(1)).Bits())
		if !outcome {
			classes ^= anyClass
		}
	} else if cmp := ir.As(cond, ir.FCmp); cmp != nil && cmp.Operand(0).Type() == v.Type() && ir.Number(cmp.Operand(1)) != nil {
		pred := cmp.Pred
		if !outcome {
			pred = pred.Inverse()
		}
		tested, classes = cmp.Operand(0), q.comparing(pred, ir.Number(cmp.Operand(1)))
	}
	if abs := ir.AsIntrinsic(tested, ir.LLVMFabs); abs != nil && abs.Arg(0) == v {
		return classes&^negative | mirrored(classes&positive)
	}
	if tested == v {
		return classes
	}
	return anyClass
}

// comparing returns the classes that have a member which compares so with c.
func (q query) comparing(pred ir.Predicate, c *ir.Const) fp.Class {
	format, _ := c.Type().Format()
	flushes := q.mode(c).Input != target.IEEE
	if format.IsNaN(c.Bits()) || flushes && format.Is(c.Bits(), subnormal) {
		return anyClass
	}
	var classes fp.Class
	if pred&ir.FloatUNO != 0 {
		classes = fp.AnyNaN
	}
	leastNormal, limit := uint64(1)<<format.FractionBits(), c.Float()
	for _, span := range [][2]uint64{{0, 0}, {1, leastNormal - 1}, {leastNormal, format.Inf() - 1}, {format.Inf(), format.Inf()}} {
		class, low, high := format.Classify(span[0]), format.Float(span[0]), format.Float(span[1])
		if class == fp.PosSubnormal && flushes {
			low = 0
		}
		for range 2 {
			if pred&ir.FloatOLT != 0 && low < limit || pred&ir.FloatOGT != 0 && high > limit ||
				pred&ir.FloatOEQ != 0 && low <= limit && limit <= high {
				classes |= class
			}
			class, low, high = mirrored(class), -high, -low
		}
	}
	return classes
}

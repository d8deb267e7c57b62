package interp

import (
	"math"
	"math/big"

	"wavestep/ir"
	"wavestep/ir/fp"
)

func (d *decoder) cast(inst *ir.Inst) value {
	source := inst.Operand(0)
	if inst.Op == ir.BitCast {
		return d.reinterpret(d.value(source), source.Type(), inst.Type())
	}
	from, to := source.Type().Scalar(), inst.Type().Scalar()
	switch inst.Op {
	case ir.AddrSpaceCast:
		return d.castSpace(source, to.Space, false)
	case ir.FPTrunc, ir.FPExt:
		return d.floats(floatConversion(from), inst.Type(), source)
	case ir.FPToUI, ir.FPToSI:
		return d.floatToInt(source, to, inst.Op == ir.FPToSI, false)
	}
	return d.elementwise([]ir.Value{source}, func(args []value) value {
		v := args[0]
		if inst.Flags.Has(ir.NonNeg) {
			v = d.poisonUnless(v, from, d.compareScalars(ir.IntSGE, 0, from, v, d.value(ir.Zero(from))))
		}
		switch inst.Op {
		case ir.UIToFP, ir.SIToFP:
			return d.intToFloat(v, from, to, inst.Op == ir.SIToFP)
		case ir.SExt, ir.ZExt:
			return d.extend(v, from, to, inst.Op == ir.SExt)
		}
		result := d.reinterpret(v, from, to)
		if inst.Flags.Has(ir.NUW) {
			result = d.poisonUnless(result, to, d.compareScalars(ir.IntEQ, 0, from, v, d.reinterpret(result, to, from)))
		}
		if inst.Flags.Has(ir.NSW) {
			result = d.poisonUnless(result, to, d.compareScalars(ir.IntEQ, 0, from, v, d.extend(result, to, from, true)))
		}
		return result
	})
}

// poisonUnless makes v poison in the lanes where a condition is false.
func (d *decoder) poisonUnless(v value, t *ir.Type, condition column) value {
	result := make(value, len(v))
	for i, width := range d.widthsOf(t) {
		result[i] = d.combine(v[i], condition, func(c, holds cell) cell {
			if holds.bits == 0 {
				return tainted(poison, c.bits, width)
			}
			return c
		})
	}
	return result
}

// extend is sext or zext. Only a source that is all poison poisons the zeros above it.
func (d *decoder) extend(v value, from, to *ir.Type, isSigned bool) value {
	top := len(v) - 1
	topWidth := d.widthsOf(from)[top]
	result := append(value{}, v[:top]...)
	for i, width := range d.widthsOf(to)[top:] {
		widen := func(bits uint64) uint64 {
			if isSigned {
				return uint64(signed(bits, topWidth)>>(64*i)) & ones(width)
			}
			return bits & ones(topWidth) >> (64 * i)
		}
		result = append(result, d.transform(v[top], func(c cell) cell {
			c = c.bitwise()
			if c.kind == poison && c.aux == ones(topWidth) {
				return tainted(poison, widen(c.bits), width)
			}
			return unknown(c.kind, widen(c.bits), widen(c.aux))
		}))
	}
	return result
}

func (d *decoder) castSpace(source ir.Value, to ir.AddrSpace, nonNull bool) value {
	from := source.Type().Scalar().Space
	if d.isResource(from) && d.isFat(to) {
		return d.elementwise([]ir.Value{source}, func(args []value) value { return append(value{d.number(0)}, args[0]...) })
	}
	if len(d.widthsOf(ir.Pointer(from)))+len(d.widthsOf(ir.Pointer(to))) > 2 {
		panic(unsupported("a cast from address space %d to %d", from, to))
	}
	return d.elementwise([]ir.Value{source}, func(args []value) value {
		return value{d.transform(args[0][0], func(c cell) cell {
			result := d.castPointer(c, from, to, nonNull)
			switch {
			case nonNull && c.kind == exact && c.bits == nullOf(from):
				return tainted(poison, result.bits, d.widthsOf(ir.Pointer(to))[0])
			case from == ir.FlatSpace && c.bits != 0 && aperture(to) != aperture(d.segment(c.bits)):
				// The pointer is to another segment, so the result means nothing.
				return tainted(max(c.kind, loose), result.bits, d.widthsOf(ir.Pointer(to))[0])
			}
			return result
		})}
	})
}

func (d *decoder) intToFloat(v value, from, to *ir.Type, isSigned bool) value {
	f, _ := floatFormat(to)
	if from.Bits > 64 {
		return d.wide(to, from.Bits, []value{v}, func(n wideInts, x []*big.Int) (*big.Int, bool) {
			if isSigned {
				x[0] = n.signed(x[0])
			}
			// Keep 63 bits and a sticky one, so that there is only one rounding.
			magnitude := new(big.Int).Abs(x[0])
			dropped := max(magnitude.BitLen()-63, 0)
			sticky := bit(int(magnitude.TrailingZeroBits()) < dropped)
			result := f.Ldexp(f.FromUint(magnitude.Rsh(magnitude, uint(dropped)).Uint64()|sticky), dropped)
			return new(big.Int).SetUint64(result | f.Sign()*bit(x[0].Sign() < 0)), true
		})
	}
	return value{d.transform(v[0], func(c cell) cell {
		if isSigned {
			return tainted(c.kind, f.FromInt(signed(c.bits, from.Bits)), to.Bits)
		}
		return tainted(c.kind, f.FromUint(c.bits), to.Bits)
	})}
}

// floatToInt truncates. A value out of range is poison unless it saturates, but either way
// its bits are those of the nearest integer, as in hardware.
func (d *decoder) floatToInt(source ir.Value, to *ir.Type, isSigned, saturates bool) value {
	f, _ := floatFormat(source.Type())
	low, high := 0.0, math.Ldexp(1, to.Bits)
	if isSigned {
		low, high = -high/2, high/2
	}
	fits := func(a uint64) bool { x := math.Trunc(f.Float(a)); return saturates || low <= x && x < high }
	if to.Bits > 64 {
		return d.elementwise([]ir.Value{source}, func(args []value) value {
			return d.wide(to, to.Bits, args, func(n wideInts, x []*big.Int) (*big.Int, bool) {
				a := x[0].Uint64()
				if f.IsNaN(a) {
					return new(big.Int), saturates
				}
				whole, _ := big.NewFloat(min(max(f.Float(a), -math.MaxFloat64), math.MaxFloat64)).Int(nil)
				return n.clamp(whole, isSigned), fits(a)
			})
		})
	}
	return d.floats(floatRule{traits: monotone | keepsDenormals, valid: fits, eval: func(_ fp.Format, a, _, _ uint64) uint64 {
		if isSigned {
			return uint64(f.ToInt(a, to.Bits))
		}
		return f.ToUint(a, to.Bits)
	}}, to, source)
}

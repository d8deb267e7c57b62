package emit

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/internal/code"
	"wavestep/ir"
)

func (w *globalWriter) writeVariable(g *ir.Global) error {
	layout, text := g.Module.Layout, &w.text
	d, size := &data{layout: layout}, layout.Size(g.ValueType)
	if !d.add(g.Init, 0) {
		return code.Refuse(nil, "a constant expression in the initializer of %v", g)
	}
	usual := dataSection
	switch {
	case g.Constant && d.relocated:
		usual = relocatedSection
	case g.Constant:
		usual = constantSection
	case d.end == 0:
		usual = zeroSection
	}
	section := w.table.enter(w.sections.of(g, usual))
	if section.kind == zeroSection.kind && d.end > 0 {
		return code.Refuse(nil, "an initializer for %v, whose section %s holds only zeros", g, section.name)
	}
	align := cmp.Or(g.Align, layout.PreferredAlign(g.ValueType))
	// A scalar load reads whole, aligned dwords. But the members of a named section may form an array.
	if _, named := g.Clause("section"); !named {
		align = max(align, 4)
	}
	fmt.Fprintf(text, "\t.type\t%s,@object\n", symbol(g))
	if g.Linkage == "common" {
		writeVisibility(text, g)
		// On AMDGPU the assembler takes this alignment as an exponent too.
		fmt.Fprintf(text, "\t.comm\t%s,%d,%d\n\n", symbol(g), max(size, 1), log2(align))
		return nil
	}
	d.padTo(max(size, 1))
	text.WriteString(section.directive())
	writeBinding(text, g)
	fmt.Fprintf(text, "\t.p2align\t%d, 0x0\n%s:\n%s\t.size\t%[2]s, %[4]d\n\n", log2(align), symbol(g), d.text.String(), size)
	return nil
}

// data writes an initializer as directives, from its first byte to its last.
type data struct {
	layout    *ir.DataLayout
	text      strings.Builder
	end       int64
	relocated bool
}

var sizeDirectives = map[int64]string{1: ".byte", 2: ".short", 4: ".long", 8: ".quad"}

func (d *data) padTo(offset int64) {
	if offset > d.end {
		fmt.Fprintf(&d.text, "\t.zero\t%d\n", offset-d.end)
		d.end = offset
	}
}

func (d *data) put(offset, size int64, value string) {
	d.padTo(offset)
	d.text.WriteString("\t" + sizeDirectives[size] + "\t" + value + "\n")
	d.end += size
}

// putBits writes a number of any size.
func (d *data) putBits(offset, size int64, bits *big.Int) {
	if sizeDirectives[size] != "" {
		d.put(offset, size, bits.String())
		return
	}
	for i, b := range slices.Backward(bits.FillBytes(make([]byte, size))) {
		d.put(offset+size-1-int64(i), 1, strconv.Itoa(int(b)))
	}
}

// add writes a constant at an offset, and reports whether an assembler can express it.
func (d *data) add(v ir.Value, offset int64) bool {
	t, size := v.Type(), d.layout.StoreSize(v.Type())
	c, _ := v.(*ir.Const)
	switch {
	case c == nil || c.Kind() == ir.ExprConst || c.Kind() == ir.SpelledConst:
		value, ok := evaluate(d.layout, v)
		ok = ok && sizeDirectives[size] != "" && (value.plus == nil || size >= 4)
		if ok {
			d.put(offset, size, value.String())
			d.relocated = d.relocated || value.plus != nil
		}
		return ok
	case c.IsZero() && (t.IsAggregate() || t.IsVector() || d.end == 0), c.IsUndefined():
	case t.IsVector() && d.layout.Bits(t.Elem)%8 != 0:
		packed := new(big.Int)
		for i := t.Len - 1; i >= 0; i-- {
			lane, ok := c.Member(i).(*ir.Const)
			if !ok || lane.Kind() == ir.ExprConst {
				return false
			}
			packed.Lsh(packed, uint(t.Elem.Bits)).Or(packed, lane.Big())
		}
		d.putBits(offset, size, packed)
	case t.IsAggregate() || t.IsVector():
		for i := range t.Members() {
			if !d.add(c.Member(i), offset+d.layout.MemberOffset(t, i)) {
				return false
			}
		}
	default:
		d.putBits(offset, size, c.Big())
	}
	return true
}

// expression is what a relocation can hold: a symbol, less another, plus a number. Either symbol may be nil.
type expression struct {
	plus, minus *ir.Global
	number      int64
}

func (e expression) String() string {
	if e.plus == nil {
		return fmt.Sprint(e.number)
	}
	text := symbol(e.plus)
	if e.minus != nil {
		text += "-" + symbol(e.minus)
	}
	if e.number != 0 {
		text += fmt.Sprintf("%+d", e.number)
	}
	return text
}

// resized truncates a plain number, or extends it with zeros.
func (e expression) resized(from, to int64) expression {
	switch {
	case e.plus != nil:
	case to < from && to < 64:
		e.number = e.number << (64 - to) >> (64 - to)
	case from < to && from < 64:
		e.number &= 1<<from - 1
	}
	return e
}

// evaluate reduces a scalar constant to an expression, if it can.
func evaluate(layout *ir.DataLayout, v ir.Value) (expression, bool) {
	if g, ok := v.(*ir.Global); ok {
		return expression{plus: g}, g.Space != ir.LocalSpace && g.Space != ir.RegionSpace
	}
	c, ok := v.(*ir.Const)
	if !ok || c.Type().IsVector() || c.Kind() == ir.SpelledConst {
		return expression{}, false
	}
	if c.Kind() == ir.IntConst {
		return expression{number: c.Int()}, true
	}
	if c.Kind() != ir.ExprConst {
		return expression{number: int64(c.Bits())}, true
	}
	props, operands := c.Expr()
	e, ok := evaluate(layout, operands[0])
	from, to := layout.Bits(operands[0].Type()), layout.Bits(c.Type())
	switch props.Op {
	case ir.BitCast, ir.IntToPtr, ir.PtrToInt, ir.PtrToAddr, ir.Trunc:
		// No relocation cuts an address and then widens it.
		return e.resized(from, to), ok && (e.plus == nil || to <= from)
	case ir.AddrSpaceCast:
		if e == (expression{}) && to < from && c.Type().Space != ir.Constant32Space {
			return expression{number: -1}, ok // null in the local and private spaces
		}
		return e, ok && from == to
	case ir.GetElementPtr:
		offset, unknown := layout.Offsets(props.ElemType, operands[1:])
		e.number += offset
		return e, ok && len(unknown) == 0
	case ir.Add:
		other, fine := evaluate(layout, operands[1])
		return expression{cmp.Or(e.plus, other.plus), cmp.Or(e.minus, other.minus), e.number + other.number},
			ok && fine && (e.plus == nil || other.plus == nil)
	case ir.Sub:
		other, fine := evaluate(layout, operands[1])
		return expression{e.plus, cmp.Or(e.minus, other.plus), e.number - other.number},
			ok && fine && other.minus == nil && (other.plus == nil || e.plus != nil && e.minus == nil)
	default:
		return expression{}, false
	}
}

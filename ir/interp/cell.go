package interp

import (
	"math"

	"wavestep/ir"
	"wavestep/ir/fp"
)

// cell is a scalar of up to 64 bits in one lane. Bits above its width are zero.
// Its kind says what another correct execution could have in its place.
type cell struct {
	bits uint64
	aux  uint64 // see kind
	kind kind
}

// kind grades a cell, from the most to the least certain.
type kind uint8

const (
	exact kind = iota
	// A pointer into the object whose address is aux. The caller chose where a
	// pinned object lies, but a placed one could be anywhere.
	pinned
	placed
	// A float within aux, a float of the same format, of the value; or any NaN if
	// the value is one. A sign on aux rules out -0. There is a kind for each fp.Format, in their order.
	nearHalf
	nearBFloat
	nearSingle
	nearDouble
	// The bits set in aux, never none, are unknown. Loose bits are some fixed value,
	// as after a freeze. Poison is tracked by bit through casts and memory, and takes
	// the whole result of any arithmetic.
	loose
	undef       // up to poison: see unwritten.go
	poison kind = math.MaxUint8
)

func (k kind) String() string {
	switch {
	case k == poison:
		return "poison"
	case k.isUndef():
		return "undef"
	}
	return "unspecified"
}

func nearKind(f fp.Format) kind  { return nearHalf + kind(f) }
func (k kind) isNear() bool      { return nearHalf <= k && k <= nearDouble }
func (k kind) format() fp.Format { return fp.Format(k - nearHalf) }
func (k kind) isPointer() bool   { return k == pinned || k == placed }

func ones(width int) uint64 { return ^uint64(0) >> (64 - width) }

func signed(bits uint64, width int) int64 { return int64(bits) << (64 - width) >> (64 - width) }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// unknown returns a cell whose bits in mask are of kind k, which is loose or worse.
func unknown(k kind, bits, mask uint64) cell {
	if mask == 0 || k < loose {
		return cell{bits: bits}
	}
	return cell{bits, mask, k}
}

// bitwise forgets that a cell is a pointer or a float: the result is exact, loose,
// undef or poison. Its mask may reach above the cell's width.
func (c cell) bitwise() cell {
	switch {
	case c.kind == pinned:
		return cell{bits: c.bits}
	case c.kind == placed:
		return cell{c.bits, ^uint64(0), loose}
	case c.kind.isNear():
		f := c.kind.format()
		if f.IsNaN(c.bits) {
			return cell{c.bits, ones(f.Width()) &^ f.Inf(), loose}
		}
		return cell{c.bits, ones(f.Width()), loose}
	}
	return c
}

// tainted returns bits, a result of some width, as uncertain as the worst input kind makes it.
func tainted(worst kind, bits uint64, width int) cell {
	if worst <= pinned {
		return cell{bits: bits}
	}
	return cell{bits, ones(width), max(worst, loose)}
}

// field returns width bits of c from an offset.
func (c cell) field(offset, width int) cell {
	c = c.bitwise()
	return unknown(c.kind, c.bits>>offset&ones(width), c.aux>>offset&ones(width))
}

// with returns c, which is bitwise, with a field placed at an offset.
func (c cell) with(field cell, offset int) cell {
	return cell{c.bits | field.bits<<offset, c.aux | field.aux<<offset, max(c.kind, field.kind)}
}

// column names a cell for every lane: in the frame, or if negative among the constants.
type column int32

// value is an IR value as its scalars, in memory order. A scalar wider than 64
// bits takes several columns, the lowest bits first.
type value []column

// maxScalars bounds the scalars of one value.
const maxScalars = 1 << 16

// shape is the width of each column of a type, or why it has none.
type shape struct {
	widths  []int
	refusal error
}

// widthsOf returns the width of each column of a type.
func (p *Program) widthsOf(t *ir.Type) []int {
	s := p.shapeOf(t)
	must(s.refusal)
	return s.widths
}

func (p *Program) shapeOf(t *ir.Type) shape {
	s, known := p.shapes[t]
	if !known {
		s.refusal = catch(func() { s.widths = p.split(t) })
		p.shapes[t] = s
	}
	return s
}

func (p *Program) split(t *ir.Type) (widths []int) {
	switch {
	case t.Scalable || t.Kind == ir.TargetKind:
		panic(unsupported("a value of type %v", t))
	case t.IsVector() || t.IsAggregate():
		for i := range t.Members() {
			widths = append(widths, p.widthsOf(t.Member(i))...)
			if max(len(widths), i+1) > maxScalars {
				panic(unsupported("a value with more than the limit of %d scalars", maxScalars))
			}
		}
	case t.IsPointer() && p.isFat(t.Space):
		return fatWidths
	default:
		for left := int(p.layout.Bits(t)); left > 0; left -= 64 {
			widths = append(widths, min(left, 64))
		}
	}
	return widths
}

// span returns which columns of a value of type t hold the member at a path.
func (p *Program) span(t *ir.Type, path ...int) (from, to int) {
	for _, index := range path {
		if t.Kind == ir.StructKind {
			for _, field := range t.Fields[:index] {
				from += len(p.widthsOf(field))
			}
		} else {
			from += index * len(p.widthsOf(t.Elem))
		}
		t = t.Member(index)
	}
	return from, from + len(p.widthsOf(t))
}

// slice is a run of bits that a reinterpretation moves between scalars.
type slice struct{ source, from, to, width int }

// regroup plans how scalars of some widths are cut and joined into others. Bits that
// the source lacks are zero.
func regroup(from, to []int) [][]slice {
	plan := make([][]slice, len(to))
	source, used := 0, 0
	for i, width := range to {
		for filled := 0; filled < width && source < len(from); {
			n := min(width-filled, from[source]-used)
			plan[i] = append(plan[i], slice{source, used, filled, n})
			filled += n
			used += n
			if used == from[source] {
				source, used = source+1, 0
			}
		}
	}
	return plan
}

// floatFormat returns the format of a scalar or vector type, if it is of floats.
func floatFormat(t *ir.Type) (fp.Format, bool) {
	format, ok := t.Format()
	if !ok && t.Scalar().IsFloat() {
		panic(unsupported("arithmetic on %v", t.Scalar()))
	}
	return format, ok
}

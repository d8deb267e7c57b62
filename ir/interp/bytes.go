package interp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"wavestep/ir/fp"
)

// Bytes is memory together with what is known of each byte. Bytes{Data: d} is fully defined.
type Bytes struct {
	Data  []byte
	marks []mark // nil if every byte is exact
}

// mark is one byte's share of a cell's aux and kind.
type mark struct {
	aux   uint8
	kind  kind
	index uint8 // of the byte within its cell
	size  uint8 // of that cell
}

func undefinedBytes(size uint64) Bytes {
	b := Bytes{make([]byte, size), make([]mark, size)}
	b.forget(0, int(size))
	return b
}

// forget makes some bytes undef.
func (b *Bytes) forget(at, size int) { b.fill(at, size, tainted(undef, 0, 8)) }

// fill writes one byte to a range, by doubling what it has written.
func (b *Bytes) fill(at, size int, c cell) {
	if size > 0 {
		b.store(at, 8, c)
	}
	for done := 1; done < size; done *= 2 {
		b.copyFrom(at+done, b, at, min(done, size-done))
	}
}

func (b *Bytes) needMarks() {
	if b.marks == nil {
		b.marks = make([]mark, len(b.Data))
	}
}

// load reads a scalar of width bits.
func (b *Bytes) load(at, width int) cell {
	size := (width + 7) / 8
	var c cell
	switch size {
	case 4:
		c.bits = uint64(binary.LittleEndian.Uint32(b.Data[at:]))
	case 8:
		c.bits = binary.LittleEndian.Uint64(b.Data[at:])
	default:
		for i, x := range b.Data[at : at+size] {
			c.bits |= uint64(x) << (8 * i)
		}
	}
	c.bits &= ones(width)
	if b.marks != nil {
		for _, m := range b.marks[at : at+size] {
			if m.kind != exact {
				return assemble(c.bits, b.marks[at:at+size], width)
			}
		}
	}
	return c
}

// setsSpareBits reports whether the last byte of a scalar has ones above it. A store of its width leaves none.
func (b *Bytes) setsSpareBits(at, width int) bool {
	return width%8 != 0 && b.Data[at+width/8]>>(width%8) != 0
}

// assemble gives loaded bits their kind. A pointer or a float keeps its own only if read whole.
func assemble(bits uint64, marks []mark, width int) cell {
	var aux, mask uint64
	first, worst, whole := marks[0].kind, loose, width%8 == 0
	for i, m := range marks {
		aux |= uint64(m.aux) << (8 * i)
		whole = whole && m.kind == first && int(m.index) == i && int(m.size) == len(marks)
		switch {
		case m.kind >= loose:
			mask |= uint64(m.aux) << (8 * i)
			worst = max(worst, m.kind)
		case m.kind > pinned:
			mask |= 0xff << (8 * i)
		}
	}
	if whole && first < loose {
		return cell{bits, aux, first}
	}
	return unknown(worst, bits, mask&ones(width))
}

// store writes a scalar of width bits.
func (b *Bytes) store(at, width int, c cell) {
	size := (width + 7) / 8
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(b.Data[at:], uint32(c.bits))
	case 8:
		binary.LittleEndian.PutUint64(b.Data[at:], c.bits)
	default:
		for i := range size {
			b.Data[at+i] = byte(c.bits >> (8 * i))
		}
	}
	if c.kind == exact && width%8 == 0 {
		if b.marks != nil {
			clear(b.marks[at : at+size])
		}
		return
	}
	if width%8 != 0 { // the rest of the last byte is unspecified
		c = c.bitwise()
		c.aux, c.kind = c.aux|^ones(width), max(c.kind, loose)
	}
	b.needMarks()
	for i := range size {
		m := mark{uint8(c.aux >> (8 * i)), c.kind, uint8(i), uint8(size)}
		if m.kind >= loose && m.aux == 0 {
			m = mark{}
		}
		b.marks[at+i] = m
	}
}

// copyFrom moves size bytes, which may overlap.
func (b *Bytes) copyFrom(at int, source *Bytes, from, size int) {
	copy(b.Data[at:at+size], source.Data[from:])
	if source.marks != nil {
		b.needMarks()
		copy(b.marks[at:at+size], source.marks[from:])
	} else if b.marks != nil {
		clear(b.marks[at : at+size])
	}
}

// Comparison is the verdict of [Bytes.Compare].
type Comparison struct {
	// Mismatch is the offset of the first byte that the reference does not allow, or -1.
	Mismatch int
	// Open counts the bytes that differ where the reference has a value that it cannot bound.
	Open int
}

// Compare tells whether got, of the same length, is something that the reference b
// allows: anything for poison and undef, and a float within its error bound.
func (b Bytes) Compare(got Bytes) Comparison {
	verdict := Comparison{Mismatch: -1}
	for at := 0; at < len(b.Data); {
		if at%sameRun == 0 && got.sameAs(b, at, min(at+sameRun, len(b.Data))) {
			at += sameRun
			continue
		}
		width := b.widthAt(at)
		want, have := b.load(at, width), got.load(at, width)
		switch {
		case !allows(want, have):
			verdict.Mismatch = at
			return verdict
		case want.kind == loose && want.bits != have.bits && want.aux == ones(width):
			verdict.Open++
		}
		at += width / 8
	}
	return verdict
}

// sameRun is how many bytes Compare passes over at once if they are equal.
const sameRun = 64

// sameAs reports whether a range needs no closer look: it has the reference's bytes, and is no less defined.
func (b Bytes) sameAs(reference Bytes, from, to int) bool {
	straddled := reference.marks != nil && to < len(reference.Data) && reference.marks[to].index != 0
	switch {
	case straddled || !bytes.Equal(b.Data[from:to], reference.Data[from:to]):
		return false
	case b.marks == nil || reference.marks != nil && slices.Equal(b.marks[from:to], reference.marks[from:to]):
		return true
	}
	return !slices.ContainsFunc(b.marks[from:to], func(m mark) bool { return m.kind >= undef })
}

// widthAt returns the width of the approximate float that starts at an offset, or else 8.
func (b Bytes) widthAt(at int) int {
	if b.marks != nil && b.marks[at].kind.isNear() {
		if width := b.marks[at].kind.format().Width(); at+width/8 <= len(b.Data) && b.load(at, width).kind.isNear() {
			return width
		}
	}
	return 8
}

func allows(want, got cell) bool {
	if want.kind.isNear() {
		f := want.kind.format()
		if got.kind >= undef || f.IsNaN(want.bits) {
			return got.kind < undef && f.IsNaN(got.bits)
		}
		if got.bits == f.Sign() && want.aux&f.Sign() != 0 {
			return false
		}
		return got.bits == want.bits || math.Abs(f.Float(got.bits)-f.Float(want.bits)) <= f.Float(f.Abs(want.aux))
	}
	wrong := want.bits ^ got.bits
	if got.kind >= undef {
		wrong |= got.aux
	}
	return wrong&^want.bitwise().aux == 0
}

// Int spells the integer of up to 64 bits at an offset: "-7", "poison".
func (b Bytes) Int(at, width int) string {
	c := b.load(at, width)
	switch {
	case c.kind >= undef && c.aux == ones(width):
		return c.kind.String()
	case c.kind >= undef:
		return fmt.Sprintf("%#x with %v in bits %#x", c.bits, c.kind, c.aux)
	case width == 1:
		return strconv.FormatBool(c.bits != 0)
	case signed(c.bits, width) >= 1<<16 || signed(c.bits, width) < -1<<16:
		return fmt.Sprintf("%d (%#x)", signed(c.bits, width), c.bits)
	}
	return strconv.FormatInt(signed(c.bits, width), 10)
}

// Float spells the float at an offset, with its error bound if it has one: "0.5 ± 1.2e-07".
func (b Bytes) Float(at int, f fp.Format) string {
	c := b.load(at, f.Width())
	if c.kind >= undef {
		return b.Int(at, f.Width())
	}
	text := strconv.FormatFloat(f.Float(c.bits), 'g', -1, max(f.Width(), 32))
	if c.kind == exact && f.IsNaN(c.bits) && c.bits != f.Inf()|1<<(f.FractionBits()-1) { // not the usual one
		text += fmt.Sprintf(" (%#x)", c.bits)
	}
	if c.kind == nearKind(f) && f.Abs(c.aux) != 0 {
		text += fmt.Sprintf(" ± %.2g", f.Float(f.Abs(c.aux)))
		if c.aux&f.Sign() != 0 && f.Abs(c.bits) == 0 {
			text += " (not -0)"
		}
	}
	return text
}

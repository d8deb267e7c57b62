package execution

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/launch"
)

// Format says how bits are shown.
type Format uint8

// The formats. A register or a dword holds two halves.
const (
	Auto Format = iota // by the IR's type, or else by the look of the bits
	Hex
	Signed
	Unsigned
	Float
	Halves
	BFloats
	NumFormats
)

// FormatNames are those by which `print` knows them.
var FormatNames = [NumFormats]string{"auto", "hex", "int", "uint", "float", "half", "bfloat"}

func (f Format) String() string { return FormatNames[f] }

// Spell words a number of up to 64 bits.
func (f Format) Spell(bits uint64, width int) string {
	bits &= 1<<width - 1
	halves := func(format fp.Format) string {
		low := strconv.FormatFloat(format.Float(bits&0xffff), 'g', 5, 32)
		if width == 16 {
			return low
		}
		return low + "," + f.Spell(bits>>16, width-16)
	}
	switch {
	case f == Signed:
		return strconv.FormatInt(int64(bits<<(64-width))>>(64-width), 10)
	case f == Unsigned:
		return strconv.FormatUint(bits, 10)
	case f == Float && width >= 32:
		return strconv.FormatFloat(fp.OfWidth(width).Float(bits), 'g', -1, width)
	case f == Halves && width%16 == 0:
		return halves(fp.Half)
	case f == BFloats && width%16 == 0:
		return halves(fp.BFloat)
	}
	return fmt.Sprintf("%0*x", (width+3)/4, bits)
}

// word spells a dword within a sentence, where hexadecimal needs its 0x.
func (f Format) word(bits uint32) string {
	if f == Auto {
		f = guess([]uint32{bits})
	}
	if f == Hex {
		return fmt.Sprintf("%#x", bits)
	}
	return f.Spell(uint64(bits), 32)
}

// guess chooses integers if all dwords are small ones, floats if all are of a likely size, and otherwise hexadecimal.
func guess(dwords []uint32) Format {
	isLarge := func(bits uint32) bool { return int32(bits) >= 1<<24 || int32(bits) < -1<<16 }
	isOdd := func(bits uint32) bool {
		x := math.Abs(float64(math.Float32frombits(bits)))
		return x != 0 && !(x > 1e-9 && x < 1e9)
	}
	switch {
	case !slices.ContainsFunc(dwords, isLarge):
		return Signed
	case !slices.ContainsFunc(dwords, isOdd):
		return Float
	}
	return Hex
}

// formatOf returns how the elements of an IR type are shown, and their width.
func formatOf(t *ir.Type) (Format, int) {
	if t.IsVector() {
		t = t.Elem
	}
	switch {
	case t == ir.Half:
		return Halves, 16
	case t == ir.BFloat:
		return BFloats, 16
	case t == ir.Float:
		return Float, 32
	case t == ir.Double:
		return Float, 64
	case t.IsInt() && t != ir.I1 && t.Bits <= 64:
		return Signed, int(t.Bits)
	case t.IsPointer() && (t.Space == ir.LocalSpace || t.Space == ir.PrivateSpace): // an offset, as `print lds` takes it
		return Signed, 32
	}
	return Hex, 0
}

// formatOfElement is [formatOf] for the type of a launch file's buffer, such as "f32".
func formatOfElement(e launch.Element) (Format, int) {
	switch e {
	case "":
		return Auto, 32
	case "f16":
		return Halves, 16
	case "bf16":
		return BFloats, 16
	}
	return map[byte]Format{'i': Signed, 'u': Unsigned, 'f': Float}[e[0]], 8 * e.Size()
}

package launch

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"wavestep/ir/fp"
)

// Element is the type of the numbers in an argument, as a launch file spells it: "f32", "u8".
// The zero value is that of bytes without a type, which count as dwords.
type Element string

// Elements lists the types.
var Elements = []Element{"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"}

// Size returns the bytes of one element.
func (e Element) Size() int {
	bits, err := strconv.Atoi(strings.TrimLeft(string(e), "iubf"))
	if err != nil {
		return 4
	}
	return bits / 8
}

// Format returns that of a floating-point type.
func (e Element) Format() (format fp.Format, isFloat bool) {
	if e == "bf16" {
		return fp.BFloat, true
	}
	return fp.OfWidth(8 * e.Size()), strings.HasPrefix(string(e), "f")
}

// IsFloat reports whether it is a floating-point type.
func (e Element) IsFloat() bool { return strings.Contains(string(e), "f") }

func (e Element) isSigned() bool { return strings.HasPrefix(string(e), "i") }

// bits returns the bytes of an element as a number, with the sign of a signed integer extended.
func (e Element) bits(element []byte) uint64 {
	var padded [8]byte
	copy(padded[:], element)
	if unused := 64 - 8*len(element); e.isSigned() {
		return uint64(int64(le.Uint64(padded[:])) << unused >> unused)
	}
	return le.Uint64(padded[:])
}

// Spell prints the bytes of one element.
func (e Element) Spell(element []byte) string {
	switch format, isFloat := e.Format(); {
	case isFloat:
		return strconv.FormatFloat(format.Float(e.bits(element)), 'g', -1, max(format.Width(), 32))
	case e.isSigned():
		return strconv.FormatInt(int64(e.bits(element)), 10)
	case e != "":
		return strconv.FormatUint(e.bits(element), 10)
	}
	return fmt.Sprintf("%0*x", 2*len(element), e.bits(element))
}

// Append appends the number that a text spells, in little-endian order.
func (e Element) Append(dst []byte, text string) ([]byte, error) {
	var bits uint64
	var err error
	switch format, isFloat := e.Format(); {
	case isFloat:
		bits, err = parseFloat(text, format)
	case e.isSigned():
		var n int64
		n, err = strconv.ParseInt(text, 10, 8*e.Size())
		bits = uint64(n)
	default:
		bits, err = strconv.ParseUint(text, 10, 8*e.Size())
	}
	return append(dst, le.AppendUint64(nil, bits)[:e.Size()]...), err
}

func parseFloat(text string, format fp.Format) (uint64, error) {
	width := 64 // for a narrow format, going through float32 would round twice
	if format == fp.Single {
		width = 32
	}
	x, err := strconv.ParseFloat(text, width)
	if math.IsNaN(x) {
		return format.NaN(), err
	}
	bits := format.Round(x)
	if format.Abs(bits) == format.Inf() && !math.IsInf(x, 0) {
		return 0, strconv.ErrRange
	}
	return bits, err
}

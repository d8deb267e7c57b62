package isa

import (
	"slices"
	"strings"
	"sync"

	"wavestep/backend/gcn/isa/internal/table"
)

// BufferFormat says how a formatted access converts its data.
type BufferFormat struct {
	// Data indexes dataFormats, and is 0 for an invalid format.
	Data   uint8
	Number NumberFormat
}

// NumberFormat says what the bits of a component stand for.
type NumberFormat uint8

// The number formats.
const (
	UNorm NumberFormat = iota
	SNorm
	UScaled
	SScaled
	UInt
	SInt
	Float NumberFormat = 7
)

var (
	// dataFormats gives the widths of the components, the highest first.
	dataFormats = []string{"INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10",
		"8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"}
	numberFormats = []string{"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"}
)

// Widths returns the bits of each component, the lowest first. It is empty for an invalid format.
func (f BufferFormat) Widths() (widths []int) {
	if f.Data == 0 || int(f.Data) >= len(dataFormats)-1 {
		return nil
	}
	for _, width := range slices.Backward(strings.Split(dataFormats[f.Data], "_")) {
		widths = append(widths, int(atoi(width)))
	}
	return widths
}

// From gfx10 on, one number counts through the pairs that exist. These have a bit for each number format, by data format.
var (
	unifiedFormats10 = unified(0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0xbf, 0xbf, 0x3f, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0)
	unifiedFormats11 = unified(0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0x80, 0x80, 0x33, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0)
)

func unified(numbers ...uint8) func() []BufferFormat {
	return sync.OnceValue(func() []BufferFormat {
		formats := []BufferFormat{{}}
		for data, set := range numbers {
			for number := range Float + 1 {
				if set>>number&1 != 0 {
					formats = append(formats, BufferFormat{uint8(data + 1), number})
				}
			}
		}
		return formats
	})
}

// BufferFormat explains the seven bits of Mods.Format, or of the format in a descriptor. On gfx9 the data format is the low four.
func (s *Set) BufferFormat(code uint8) BufferFormat {
	formats := unifiedFormats11
	switch {
	case s.edition < table.GFX1010:
		return BufferFormat{code & 15, NumberFormat(code >> 4 & 7)}
	case s.edition < table.GFX1100:
		formats = unifiedFormats10
	}
	if int(code) >= len(formats()) {
		return BufferFormat{}
	}
	return formats()[code]
}

// bufferFormatNames returns the words that spell a format, none if it has only a number.
func (s *Set) bufferFormatNames(code uint8) (names []string) {
	f := s.BufferFormat(code)
	switch {
	case s.edition < table.GFX1010:
		if f.Data != 1 {
			names = append(names, "BUF_DATA_FORMAT_"+dataFormats[f.Data])
		}
		if f.Number != UNorm {
			names = append(names, "BUF_NUM_FORMAT_"+numberFormats[f.Number])
		}
	case code == 0:
		names = append(names, "BUF_FMT_INVALID")
	case f.Data != 0:
		names = append(names, "BUF_FMT_"+dataFormats[f.Data]+"_"+numberFormats[f.Number])
	}
	return names
}

// bufferFormat reads a number, or the names of a format in brackets.
func (r reader) bufferFormat() uint32 {
	if !r.Accept("[") {
		return uint32(r.Number(0, 127))
	}
	start, want := r.Offset(), BufferFormat{Data: 1}
	for more := true; more; more = r.Accept(",") {
		name := r.Name()
		data := slices.Index(dataFormats, strings.TrimPrefix(name, "BUF_DATA_FORMAT_"))
		number := slices.Index(numberFormats, strings.TrimPrefix(name, "BUF_NUM_FORMAT_"))
		switch {
		case data >= 0:
			want.Data = uint8(data)
		case number >= 0:
			want.Number = NumberFormat(number)
		default:
			want = r.unifiedFormat(start, name)
		}
	}
	r.Expect("]")
	for code := range uint8(128) {
		if r.set.BufferFormat(code) == want {
			return uint32(code)
		}
	}
	r.Failf(start, "%s has no such format", r.set)
	return 0
}

func (r reader) unifiedFormat(start int, name string) BufferFormat {
	for code := range uint8(128) {
		if slices.Contains(r.set.bufferFormatNames(code), name) {
			return r.set.BufferFormat(code)
		}
	}
	r.Failf(start, "%.40s is not a format of %s", name, r.set)
	return BufferFormat{}
}

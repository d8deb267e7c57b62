package interp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"wavestep/ir/fp"
)

// arguments gives the bytes of printf's next argument, or of the string that it stands for.
type arguments func(isString bool) (data []byte, ok bool)

// conversionSpec is one conversion of C's printf, or of OpenCL's with a vector.
type conversionSpec struct {
	flags, length    string
	width, precision int // a precision of -1 is none
	elements         int
	verb             byte
}

var specPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%([-+ #0]*)(\d+|\*)?(\.\d*|\.\*)?(?:v(2|3|4|8|16))?(hh|hl|h|ll|l|j|z|t|L)?([diouxXfFeEgGaAcsp%])`)
})

// maxField bounds a width or a precision.
const maxField = 1 << 12

// sprintf formats as C does. A conversion that is malformed, or lacks an argument, stays as it is.
func sprintf(format string, next arguments) string {
	return specPattern().ReplaceAllStringFunc(format, func(text string) string {
		parts := specPattern().FindStringSubmatch(text)
		s := conversionSpec{flags: parts[1], length: parts[5], precision: -1, verb: parts[6][0]}
		if s.verb == '%' {
			return "%"
		}
		s.width = fieldSize(parts[2], next)
		if s.width < 0 {
			s.flags, s.width = s.flags+"-", -s.width
		}
		if parts[3] != "" {
			s.precision = max(fieldSize(parts[3][1:], next), -1)
		}
		s.elements, _ = strconv.Atoi(parts[4])
		if s.width > maxField || s.precision > maxField && s.verb != 's' {
			panic(unsupported("the conversion %s, which is wider than the limit of %d", text, maxField))
		}
		if data, ok := next(s.verb == 's'); ok {
			return s.format(data)
		}
		return text
	})
}

func fieldSize(text string, next arguments) int {
	if text == "*" {
		data, _ := next(false)
		return int(int32(littleEndian(data)))
	}
	n, _ := strconv.ParseInt(text, 10, 32) // nothing is zero, and too much is the most
	return int(n)
}

func littleEndian(data []byte) uint64 {
	var padded [8]byte
	copy(padded[:], data)
	return binary.LittleEndian.Uint64(padded[:])
}

func untilZero(data []byte) []byte {
	text, _, _ := bytes.Cut(data, []byte{0})
	return text
}

func (s conversionSpec) has(flag string) bool { return strings.Contains(s.flags, flag) }

func (s conversionSpec) format(data []byte) string {
	if s.verb == 's' {
		data = untilZero(data)
		if s.precision >= 0 {
			data = data[:min(s.precision, len(data))]
		}
		return s.pad("", string(data), false)
	}
	count := max(s.elements, 1)
	size := len(data) / (count + int(bit(count == 3)))
	texts := make([]string, count)
	for i := range texts {
		texts[i] = s.scalar(littleEndian(data[i*size:][:size]), 8*min(size, 8))
	}
	return strings.Join(texts, ",")
}

func (s conversionSpec) scalar(bits uint64, width int) string {
	switch s.verb {
	case 'c':
		return s.pad("", string([]byte{byte(bits)}), false)
	case 'p':
		if bits == 0 {
			return s.pad("", "(nil)", false)
		}
		return s.pad("0x", strconv.FormatUint(bits, 16), false)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		if stated, ok := map[string]int{"hh": 8, "h": 16, "hl": 32, "": 32}[s.length]; ok {
			width = min(width, stated)
		}
		return s.integer(bits&ones(width), width)
	}
	return s.float(fp.OfWidth(width).Float(bits))
}

func (s conversionSpec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has("+"):
		return "+"
	case s.has(" "):
		return " "
	}
	return ""
}

func (s conversionSpec) integer(bits uint64, width int) string {
	var prefix string
	verb := s.verb
	switch verb {
	case 'd', 'i':
		n := signed(bits, width)
		prefix, bits, verb = s.sign(n < 0), uint64(max(n, -n)), 'd'
	case 'u':
		verb = 'd'
	}
	digits := fmt.Sprintf("%"+string(verb), bits)
	if s.precision >= 0 {
		digits = fmt.Sprintf("%.*"+string(verb), s.precision, bits)
	}
	switch {
	case !s.has("#") || verb == 'd':
	case verb == 'o' && !strings.HasPrefix(digits, "0"):
		digits = "0" + digits
	case verb != 'o' && bits != 0:
		prefix = "0" + string(verb)
	}
	return s.pad(prefix, digits, s.precision < 0)
}

func (s conversionSpec) float(x float64) string {
	prefix, verb := s.sign(math.Signbit(x)), s.verb|0x20
	var digits string
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		digits = "nan"
	case math.IsInf(x, 0):
		digits = "inf"
	case verb == 'a':
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'x', s.precision, 64), "p")
		n, _ := strconv.Atoi(exponent)
		prefix, digits = prefix+"0x", fmt.Sprintf("%sp%+d", mantissa[2:], n)
	default:
		precision, alternate := s.precision, ""
		if precision < 0 {
			precision = 6
		}
		if s.has("#") {
			alternate = "#"
		}
		digits = fmt.Sprintf("%"+alternate+".*"+string(verb), precision, x)
	}
	if verb != s.verb {
		prefix, digits = strings.ToUpper(prefix), strings.ToUpper(digits)
	}
	return s.pad(prefix, digits, x <= math.MaxFloat64)
}

// pad fills a field. Zeros, if allowed, go between the prefix and the rest.
func (s conversionSpec) pad(prefix, rest string, zeros bool) string {
	missing := max(s.width-len(prefix)-len(rest), 0)
	switch {
	case s.has("-"):
		return prefix + rest + strings.Repeat(" ", missing)
	case zeros && s.has("0"):
		return prefix + strings.Repeat("0", missing) + rest
	}
	return strings.Repeat(" ", missing) + prefix + rest
}

func listedArguments(args [][]byte) arguments {
	return func(bool) ([]byte, bool) {
		if len(args) == 0 {
			return nil, false
		}
		arg := args[0]
		args = args[1:]
		return arg, true
	}
}

// wordArguments reads HIP's arguments: eight bytes each, and strings in place, padded to eight.
func wordArguments(data []byte) arguments {
	return func(isString bool) ([]byte, bool) {
		size := 8
		if isString {
			size = len(untilZero(data))/8*8 + 8
		}
		if size > len(data) {
			return nil, false
		}
		arg := data[:size]
		data = data[size:]
		return arg, true
	}
}

// sprintWords formats a message of HIP's that starts with its format.
func sprintWords(data []byte) string {
	next := wordArguments(data)
	format, _ := next(true)
	return sprintf(string(untilZero(format)), next)
}

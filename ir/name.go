package ir

import (
	"fmt"
	"strconv"
)

// Name is what follows the % or @ of a value or type: a text or, where that is
// empty, a number.
type Name struct {
	Text   string
	Number int
}

func (n Name) String() string { return string(n.appendTo(nil)) }

func (n Name) appendTo(out []byte) []byte {
	if n.Text == "" {
		return strconv.AppendInt(out, int64(n.Number), 10)
	}
	plain := !isDigit(n.Text[0])
	for i := 0; plain && i < len(n.Text); i++ {
		plain = nameBytes[n.Text[i]]
	}
	if !plain {
		return appendQuoted(out, n.Text)
	}
	return append(out, n.Text...)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// nameBytes are those that a name may have without quotes.
var nameBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = isLetter(byte(c)) || isDigit(byte(c))
	}
	return table
}()

func isLetter(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '.' || c == '_' || c == '-' || c == '$'
}

// appendQuoted writes a string as IR spells it, with only printable ASCII.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\\':
			out = append(out, `\\`...)
		case c == '"' || c < ' ' || c > '~':
			out = fmt.Appendf(out, `\%02X`, c)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

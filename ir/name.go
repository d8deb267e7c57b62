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

// IsNameByte reports whether a name may have a byte without being quoted.
func IsNameByte(c byte) bool { return nameBytes[c] }

var nameBytes = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._" {
		table[c] = true
	}
	return table
}()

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

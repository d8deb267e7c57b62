// Package scan reads the words and expressions of a line of assembly, for every back end.
package scan

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Error is a line of assembly that cannot be read.
type Error struct {
	// Offset is the byte of the line at fault, from 0.
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Scanner reads the words and expressions of one line of assembly. It keeps its
// first error, after which it behaves as if the line had ended.
type Scanner struct {
	text  string
	pos   int
	depth int
	err   *Error
	// Resolve gives the value of a symbol in an expression. If it is nil, a symbol is an error.
	Resolve func(name string) (int64, error)
	// IsConstant, which may be nil, reports whether a symbol stands for a number and not for an address.
	IsConstant func(name string) bool
	// Call gives the value of a function other than max, or and alignto. It may be nil.
	Call func(name string, args []int64) (value int64, ok bool)
}

// New returns a scanner at the start of the line.
func New(line string) *Scanner { return &Scanner{text: line} }

// Err returns the first error, a *Error, or nil.
func (s *Scanner) Err() error {
	if s.err == nil {
		return nil
	}
	return s.err
}

// Offset returns the position of the next word in the line.
func (s *Scanner) Offset() int {
	for s.pos < len(s.text) && (s.text[s.pos] == ' ' || s.text[s.pos] == '\t' || s.text[s.pos] == '\r') {
		s.pos++
	}
	return s.pos
}

// Seek moves to an offset that the scanner has been at or has seen. After an error it does nothing.
func (s *Scanner) Seek(offset int) {
	if s.err == nil {
		s.pos = offset
	}
}

// Since returns what has been read from an offset on.
func (s *Scanner) Since(offset int) string { return s.text[offset:s.pos] }

// Run consumes the longest run of some characters.
func (s *Scanner) Run(characters string) string {
	start := s.Offset()
	s.pos = len(s.text) - len(strings.TrimLeft(s.text[start:], characters))
	return s.Since(start)
}

// AtName reports whether a name comes next, with or without quotes.
func (s *Scanner) AtName() bool {
	word := s.PeekWord()
	return word != "" && !isDigit(word[0]) || strings.HasPrefix(s.Rest(), `"`)
}

// Quote puts a name in quotes if the assembler needs them.
func Quote(name string) string {
	if name != "" && !isDigit(name[0]) && nameLength(name) == len(name) {
		return name
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
}

// Failf records an error at the given offset.
func (s *Scanner) Failf(offset int, format string, args ...any) {
	if s.err == nil {
		s.err = &Error{offset, fmt.Sprintf(format, args...)}
	}
	s.pos = len(s.text)
}

// Rest returns the line from the next word on.
func (s *Scanner) Rest() string { return s.text[s.Offset():] }

// AtEnd reports whether nothing but a comment is left.
func (s *Scanner) AtEnd() bool {
	rest := s.Rest()
	return s.err != nil || rest == "" || rest[0] == ';' || strings.HasPrefix(rest, "//")
}

// ExpectEnd fails unless the line has ended.
func (s *Scanner) ExpectEnd() {
	if !s.AtEnd() {
		s.Failf(s.pos, "unexpected %.20q", s.Rest())
	}
}

// Accept consumes the punctuation if it comes next.
func (s *Scanner) Accept(punctuation string) bool {
	if s.AtEnd() || !strings.HasPrefix(s.text[s.pos:], punctuation) {
		return false
	}
	s.pos += len(punctuation)
	return true
}

// Expect consumes the punctuation, or fails.
func (s *Scanner) Expect(punctuation string) {
	if !s.Accept(punctuation) {
		s.Failf(s.pos, "expected %q", punctuation)
	}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// nameLength returns how many leading bytes may be part of an unquoted name.
func nameLength(text string) int {
	for i := range len(text) {
		if c := text[i]; !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'z') && c != '_' && c != '.' && c != '$' {
			return i
		}
	}
	return len(text)
}

// PeekWord returns the next name or number without consuming it.
func (s *Scanner) PeekWord() string {
	rest := s.Rest()
	return rest[:nameLength(rest)]
}

// AcceptCall consumes "name(" if it comes next.
func (s *Scanner) AcceptCall(name string) bool { return s.Accept(name + "(") }

// Name reads a name, which may be in quotes.
func (s *Scanner) Name() string {
	if strings.HasPrefix(s.Rest(), `"`) {
		return s.Quoted()
	}
	word := s.PeekWord()
	if word == "" {
		s.Failf(s.pos, "expected a name")
	}
	s.pos += len(word)
	return word
}

// Quoted reads a string with C's escapes.
func (s *Scanner) Quoted() string {
	start := s.Offset()
	s.Expect(`"`)
	var b []byte
	for s.pos < len(s.text) {
		c := s.text[s.pos]
		s.pos++
		switch {
		case c == '"':
			return string(b)
		case c == '\\' && s.pos < len(s.text):
			c = s.escape()
		}
		b = append(b, c)
	}
	s.Failf(start, "the string does not end")
	return ""
}

// escape reads what follows a backslash.
func (s *Scanner) escape() byte {
	c := s.text[s.pos]
	digits, base, most := "01234567", 8, 3
	if c == 'x' {
		digits, base, most = "0123456789abcdefABCDEF", 16, 2
		s.pos++
	}
	run := s.text[s.pos:min(s.pos+most, len(s.text))]
	run = run[:len(run)-len(strings.TrimLeft(run, digits))]
	if n, err := strconv.ParseUint(run, base, 16); err == nil {
		s.pos += len(run)
		return byte(n)
	}
	if c != 'x' {
		s.pos++
	}
	if i := strings.IndexByte("bfnrt", c); i >= 0 {
		return "\b\f\n\r\t"[i]
	}
	return c
}

// Choice reads one of the names and returns its index.
func (s *Scanner) Choice(what string, names []string) int {
	start := s.Offset()
	name := s.Name()
	i := slices.Index(names, name)
	if i < 0 {
		s.Failf(start, "%q is not %s", name, what)
	}
	return max(i, 0)
}

// Number reads an expression that must lie in the given range.
func (s *Scanner) Number(lowest, highest int64) int64 {
	start := s.Offset()
	n := s.Expr()
	if n < lowest || n > highest {
		s.Failf(start, "expected a number from %d to %d", lowest, highest)
		return lowest
	}
	return n
}

// AcceptFloat consumes a number with a decimal point or an exponent if one comes next.
func (s *Scanner) AcceptFloat() (float64, bool) {
	rest := s.Rest()
	unsigned := strings.TrimPrefix(rest, "-")
	if unsigned == "" || !isDigit(unsigned[0]) || strings.HasPrefix(unsigned, "0x") {
		return 0, false
	}
	n := nameLength(unsigned)
	if !strings.ContainsAny(unsigned[:n], ".eE") {
		return 0, false
	}
	if unsigned[n-1]|0x20 == 'e' && n < len(unsigned) {
		n += 1 + nameLength(unsigned[n+1:]) // the exponent has a sign
	}
	n += len(rest) - len(unsigned)
	x, err := strconv.ParseFloat(rest[:n], 64)
	if err != nil || math.IsInf(x, 0) {
		return 0, false
	}
	s.pos += n
	return x, true
}

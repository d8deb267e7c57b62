package isa

import (
	"strconv"
	"strings"

	"wavestep/backend/internal/scan"
	"wavestep/ir/source"
)

// scanner reads a file line by line. It reports an error by a panic that [Parse] recovers.
type scanner struct {
	*scan.Scanner // of the line, without its comment
	file, text    string
	line          Origin
	start         int // the offset of the line in text
}

func (s *scanner) offset() int { return s.start + s.Offset() }

func (s *scanner) failAt(offset int, format string, args ...any) {
	panic(source.ErrorAt(s.file, s.text, offset, format, args...))
}

func (s *scanner) fail(format string, args ...any) { s.failAt(s.offset(), format, args...) }

func (s *scanner) expect(pieces ...string) {
	for _, piece := range pieces {
		if !s.Accept(piece) {
			s.fail("expected %q", piece)
		}
	}
}

func (s *scanner) expectEnd() {
	if s.Rest() != "" {
		s.fail("expected the end of the line")
	}
}

const digits = "0123456789"

// name consumes a mnemonic, a directive or a symbol, if one comes next. A quoted one keeps its quotes.
func (s *scanner) name() string {
	name, err := strconv.QuotedPrefix(s.Rest())
	if err != nil {
		name = s.PeekWord()
	}
	s.Seek(s.Offset() + len(name))
	return name
}

// Symbol spells a name for assembly.
func Symbol(name string) string {
	if scan.Quote(name) == name {
		return name
	}
	return strconv.Quote(name)
}

// number consumes an integer within a range. It is no expression, since a dot or a sign may follow it.
func (s *scanner) number(least, most int64) int {
	at := s.offset()
	sign := s.Run("+-")
	n, err := strconv.ParseInt(sign+s.Run(digits+"xabcdef"), 0, 64)
	if err != nil || n < least || n > most {
		s.failAt(at, "expected a number from %d to %d", least, most)
	}
	return int(n)
}

// channels consumes a dot and a run of channels, such as ".XY".
func (s *scanner) channels() (first, count int) {
	s.expect(".")
	at, names := s.offset(), s.Run(channelNames)
	first = strings.Index(channelNames, names)
	if first < 0 || names == "" {
		s.failAt(at, "expected consecutive channels out of XYZW")
	}
	return first, len(names)
}

// channelOf consumes one channel, and returns it in a register.
func (s *scanner) channelOf(index int) Reg {
	channel, count := s.channels()
	if count != 1 {
		s.failAt(s.offset()-count, "expected one channel")
	}
	return T(index, channel)
}

// withoutComment cuts a line at its first semicolon outside quotes.
func withoutComment(line string) string {
	quoted := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quoted:
			i++
		case c == '"':
			quoted = !quoted
		case c == ';' && !quoted:
			return line[:i]
		}
	}
	return line
}

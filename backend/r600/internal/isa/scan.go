package isa

import (
	"strconv"
	"strings"

	"wavestep/ir/source"
)

// scanner reads a text line by line. It reports an error by a panic that [Parse] recovers.
type scanner struct {
	file, text string
	line       Origin
	rest       string // of the line, without its comment
	end        int    // the offset in text at which rest ends
}

func (s *scanner) offset() int { return s.end - len(s.rest) }

func (s *scanner) failAt(offset int, format string, args ...any) {
	panic(source.ErrorAt(s.file, s.text, offset, format, args...))
}

func (s *scanner) fail(format string, args ...any) { s.failAt(s.offset(), format, args...) }

func (s *scanner) skipSpace() { s.rest = strings.TrimLeft(s.rest, " \t") }

// accept consumes a piece of text if it comes next.
func (s *scanner) accept(piece string) (found bool) {
	s.skipSpace()
	s.rest, found = strings.CutPrefix(s.rest, piece)
	return found
}

func (s *scanner) expect(pieces ...string) {
	for _, piece := range pieces {
		if !s.accept(piece) {
			s.fail("expected %q", piece)
		}
	}
}

func (s *scanner) expectEnd() {
	s.skipSpace()
	if s.rest != "" {
		s.fail("expected the end of the line")
	}
}

// run consumes the longest run of some characters.
func (s *scanner) run(characters string) string {
	s.skipSpace()
	before := s.rest
	s.rest = strings.TrimLeft(before, characters)
	return before[:len(before)-len(s.rest)]
}

const (
	digits         = "0123456789"
	nameCharacters = digits + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$"
)

// name consumes a mnemonic, a directive or a symbol. A quoted one keeps its quotes.
func (s *scanner) name() string {
	s.skipSpace()
	if quoted, err := strconv.QuotedPrefix(s.rest); err == nil {
		s.expect(quoted)
		return quoted
	}
	return s.run(nameCharacters)
}

// Symbol spells a name for assembly.
func Symbol(name string) string {
	if strings.Trim(name, nameCharacters) == "" && strings.TrimLeft(name, digits) == name && name != "" {
		return name
	}
	return strconv.Quote(name)
}

// number consumes an integer within a range.
func (s *scanner) number(least, most int64) int {
	s.skipSpace()
	at := s.offset()
	sign := s.run("+-")
	n, err := strconv.ParseInt(sign+s.run(digits+"xabcdef"), 0, 64)
	if err != nil || n < least || n > most {
		s.failAt(at, "expected a number from %d to %d", least, most)
	}
	return int(n)
}

// channels consumes a dot and a run of channels, such as ".XY".
func (s *scanner) channels() (first, count int) {
	s.expect(".")
	at, names := s.offset(), s.run(channelNames)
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

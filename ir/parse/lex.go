package parse

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"wavestep/ir"
)

type tokenKind uint8

const (
	tokEnd      tokenKind = iota
	tokWord               // a keyword, or punctuation
	tokLabel              // name:
	tokNumber             // 7, -1.5e3, 0x3FF0000000000000
	tokString             // "text"
	tokLocal              // %name
	tokGlobal             // @name
	tokComdat             // $name
	tokMetaName           // !name
	tokMetaID             // !7
	tokGroup              // #7
	tokRecord             // #dbg_value
)

// token is one lexeme. Its text has no sigil, quotes, escapes or colon.
type token struct {
	kind       tokenKind
	quoted     bool
	start, end int
	text       string
}

// lexer reads tokens from a string, one ahead, and allocates only for escapes.
type lexer struct {
	text    string
	tok     token
	lastEnd int // where the token before tok ends
	lines   lineCounter
}

// failure is a fault in the input. It unwinds the parser as a panic, up to [catch].
type failure struct {
	offset  int
	message string
}

func fail(offset int, format string, args ...any) {
	panic(failure{offset, fmt.Sprintf(format, args...)})
}

func byteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// byteAt returns a byte of the text, or 0 past its end.
func (l *lexer) byteAt(offset int) byte {
	if offset < len(l.text) {
		return l.text[offset]
	}
	return 0
}

// seek makes the first token from an offset on the current one.
func (l *lexer) seek(offset int) {
	l.tok.end = offset
	l.next()
}

func (l *lexer) next() {
	l.lastEnd = l.tok.end
	start := l.skipBlanks(l.tok.end)
	l.tok = token{start: start, end: start}
	if start == len(l.text) {
		return
	}
	switch c := l.text[start]; c {
	case '%':
		l.scanName(tokLocal)
	case '@':
		l.scanName(tokGlobal)
	case '!', '#':
		l.scanMarked(c)
	case '"':
		l.scanString(tokString, start)
		l.scanColon()
	case '=', ',', '(', ')', '[', ']', '{', '}', '<', '>', '*', '|', '^':
		l.cut(tokWord, start, start+1)
	default:
		l.scanWord()
	}
}

// skipBlanks returns the first offset from at on that is in no space or comment.
func (l *lexer) skipBlanks(at int) int {
	for at < len(l.text) {
		switch c := l.text[at]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			at++
		case c == ';':
			for at < len(l.text) && l.text[at] != '\n' && l.text[at] != '\r' {
				at++
			}
		case c == '/' && l.byteAt(at+1) == '*':
			n := strings.Index(l.text[at+2:], "*/")
			if n < 0 {
				fail(at, "this comment is never closed")
			}
			at += n + len("/**/")
		default:
			return at
		}
	}
	return at
}

func (l *lexer) cut(kind tokenKind, from, to int) {
	l.tok.kind, l.tok.text, l.tok.end = kind, l.text[from:to], to
}

func (l *lexer) nameEnd(at int) int {
	for at < len(l.text) && ir.IsNameByte(l.text[at]) {
		at++
	}
	return at
}

func (l *lexer) scanName(kind tokenKind) {
	from := l.tok.start + 1
	if l.byteAt(from) == '"' {
		l.scanString(kind, from)
	} else {
		l.cut(kind, from, l.nameEnd(from))
	}
	if l.tok.text == "" {
		fail(l.tok.start, "expected a name after '%c'; one with unusual characters goes in double quotes", l.text[from-1])
	}
}

// scanMarked reads what starts with ! or #.
func (l *lexer) scanMarked(mark byte) {
	from := l.tok.start + 1
	to := l.nameEnd(from)
	for mark == '!' && l.byteAt(to) == '\\' {
		to = l.nameEnd(to + 1)
	}
	switch numbered := isDigit(l.byteAt(from)); {
	case to == from:
		l.cut(tokWord, from-1, from)
	case mark == '!' && numbered:
		l.cut(tokMetaID, from, to)
	case mark == '!':
		l.cut(tokMetaName, from, to)
	case numbered:
		l.cut(tokGroup, from, to)
	default:
		l.cut(tokRecord, from, to)
	}
}

func (l *lexer) closingQuote(open int) int {
	n := strings.IndexByte(l.text[open+1:], '"')
	if n < 0 {
		fail(open, "this string is never closed")
	}
	return open + 1 + n
}

func (l *lexer) scanString(kind tokenKind, open int) {
	end := l.closingQuote(open)
	l.tok.kind, l.tok.quoted, l.tok.text, l.tok.end = kind, true, unescape(l.text[open+1:end]), end+1
}

// unescape decodes \\ and \XX. Any other backslash stands for itself.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		out = append(out, text[i])
		if text[i] != '\\' {
			continue
		}
		if strings.HasPrefix(text[i+1:], `\`) {
			i++
		} else if code, _ := hex.DecodeString(text[i+1 : min(i+3, len(text))]); len(code) == 1 {
			out[len(out)-1] = code[0]
			i += 2
		}
	}
	return string(out)
}

func (l *lexer) scanColon() bool {
	if l.byteAt(l.tok.end) != ':' {
		return false
	}
	l.tok.kind = tokLabel
	l.tok.end++
	return true
}

// scanWord reads a keyword, a number, a label or the name of a comdat.
func (l *lexer) scanWord() {
	start := l.tok.start
	c := l.text[start]
	if !ir.IsNameByte(c) && c != '+' {
		l.failStray(start)
	}
	l.cut(tokWord, start, l.nameEnd(start+1))
	switch {
	case l.scanColon():
	case c == '$':
		l.scanName(tokComdat)
	case isDigit(c) || c == '-' || c == '+':
		end := l.tok.end
		if l.byteAt(end) == '+' { // the sign of an exponent
			end = l.nameEnd(end + 1)
		}
		l.cut(tokNumber, start, end)
	}
}

// failStray refuses a character that starts no token.
func (l *lexer) failStray(offset int) {
	r, size := utf8.DecodeRuneInString(l.text[offset:])
	var advice string
	switch {
	case r == '\x1b':
		advice = "; the text has a terminal's colour codes, so save it without them"
	case r == utf8.RuneError && size == 1:
		advice = "; the text is not UTF-8"
	case unicode.IsSpace(r):
		advice = "; it only looks like a space, so put a plain one in its place"
	case r >= utf8.RuneSelf:
		advice = "; a name that has it goes in double quotes"
	}
	fail(offset, "unexpected character %q%s", r, advice)
}

var bodyMarks = byteSet(`{}";/`)

// skipBody passes over a function's body, from its opening brace, without making tokens.
func (l *lexer) skipBody() {
	text, depth := l.text, 0
	for at := l.tok.start; at < len(text); at++ {
		if !bodyMarks[text[at]] {
			continue
		}
		switch text[at] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				l.seek(at + 1)
				return
			}
		case '"':
			at = l.closingQuote(at)
		default:
			at = max(l.skipBlanks(at)-1, at)
		}
	}
	fail(l.tok.start, "the body of this function is never closed: a '}' is missing")
}

// name returns the current token as the name of a value, a block or a type.
func (l *lexer) name() ir.Name {
	if l.tok.text == "" {
		fail(l.tok.start, "a name cannot be empty")
	}
	if l.tok.quoted && strings.Contains(l.tok.text, "\x00") {
		fail(l.tok.start, "a name cannot hold a null byte")
	}
	if l.tok.quoted || !isDigit(l.tok.text[0]) {
		return ir.Name{Text: l.tok.text}
	}
	if l.tok.kind == tokLabel && strings.Trim(l.tok.text, "0123456789") != "" {
		return ir.Name{Text: l.tok.text}
	}
	return ir.Name{Number: l.id()}
}

// id returns the number of the current token: %7, !7, #7.
func (l *lexer) id() int {
	n, err := strconv.Atoi(l.tok.text)
	if err != nil || n != int(int32(n)) {
		fail(l.tok.start, "%s must be a number below 2^31, or a name that starts with a letter", l.found())
	}
	return n
}

// lineCounter turns offsets, given in increasing order, into lines and columns.
type lineCounter struct{ offset, line, lineStart int }

func (l *lexer) place(offset int) ir.Pos {
	c := &l.lines
	passed := l.text[c.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		c.line += strings.Count(passed, "\n")
		c.lineStart = c.offset + last + 1
	}
	c.offset = offset
	return ir.Pos{Line: int32(c.line + 1), Column: int32(offset - c.lineStart + 1)}
}

// offsetOf is the inverse of place. It is slow, and serves only messages.
func (l *lexer) offsetOf(pos ir.Pos) int {
	offset := 0
	for range pos.Line - 1 {
		offset += strings.IndexByte(l.text[offset:], '\n') + 1
	}
	return offset + max(int(pos.Column)-1, 0)
}

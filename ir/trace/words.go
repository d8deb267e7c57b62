package trace

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// Appender is a detail or a fact that can word itself without making a string.
// The common ones are, since `trace` words millions.
type Appender interface {
	fmt.Stringer
	// AppendTo appends what String returns.
	AppendTo(out []byte) []byte
}

// Text is the String of an [Appender].
func Text(a Appender) string { return string(a.AppendTo(make([]byte, 0, 64))) }

// Append is [fmt.Append] for one fact.
func Append(out []byte, fact any) []byte {
	switch fact := fact.(type) {
	case string:
		return append(out, fact...)
	case int:
		return strconv.AppendInt(out, int64(fact), 10)
	case int64:
		return strconv.AppendInt(out, fact, 10)
	case Appender:
		if v := reflect.ValueOf(fact); v.Kind() != reflect.Pointer || !v.IsNil() {
			return fact.AppendTo(out)
		}
	}
	return fmt.Append(out, fact)
}

// Join appends some texts.
func Join(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = append(out, text...)
	}
	return out
}

// Appendf is [fmt.Appendf], and quicker where the verbs are plain.
func Appendf(out []byte, format string, facts ...any) []byte {
	start, rest := len(out), format
	for _, fact := range facts {
		at := strings.IndexByte(rest, '%')
		if at < 0 || at+1 == len(rest) || !isPlain(rest[at+1], fact) {
			return fmt.Appendf(out[:start], format, facts...)
		}
		out, rest = Append(append(out, rest[:at]...), fact), rest[at+2:]
	}
	if strings.IndexByte(rest, '%') >= 0 {
		return fmt.Appendf(out[:start], format, facts...)
	}
	return append(out, rest...)
}

// isPlain reports whether a verb prints a fact as %v does.
func isPlain(verb byte, fact any) bool {
	switch fact.(type) {
	case string:
		return verb == 'v' || verb == 's'
	case int, int64:
		return verb == 'v' || verb == 'd'
	}
	return verb == 'v'
}

// phrase is a detail that is only ever read as a sentence.
type phrase struct {
	format string
	facts  []any
	room   [3]any // for the facts of most
}

func newPhrase(format string) *phrase {
	p := &phrase{format: format}
	p.facts = p.room[:0]
	return p
}

func (p *phrase) String() string             { return Text(p) }
func (p *phrase) AppendTo(out []byte) []byte { return Appendf(out, p.format, p.facts...) }

// Say returns a detail that formats its facts as [fmt.Sprintf] does, but only when shown.
func Say(format string, facts ...any) fmt.Stringer {
	p := newPhrase(format)
	p.facts = append(p.facts, facts...) // the copy keeps the caller's slice on its stack
	return p
}

// Package source reads text files, and points at places in them.
package source

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest text that [Read] accepts, in bytes.
const MaxSize = 1 << 30

// Read returns all of r as UTF-8, honouring a byte order mark. A text of nothing but
// white space is an error: it is what a failed step of a build leaves behind.
func Read(r io.Reader) (string, error) {
	tooLarge := fmt.Errorf("the input is larger than the limit of %d MiB", MaxSize>>20)
	var text strings.Builder
	if file, ok := r.(fs.File); ok { // Its size spares a large text from being copied as it grows.
		if info, err := file.Stat(); err == nil && info.Size() > MaxSize {
			return "", tooLarge
		} else if err == nil {
			text.Grow(int(info.Size()))
		}
	}
	n, err := io.Copy(&text, io.LimitReader(transform.NewReader(bufio.NewReaderSize(r, 64<<10), encoding.BOMOverride(transform.Nop)), MaxSize+1))
	if n > MaxSize {
		return "", tooLarge
	}
	if err == nil && strings.TrimSpace(text.String()) == "" {
		return "", errors.New("it is empty")
	}
	return text.String(), err
}

// Printable returns text with a visible stand-in for each character that a
// terminal would act on or cannot show. A tab becomes a space.
func Printable(text string) string {
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
		plain++
	}
	if plain == len(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Error is a fault at a place in a text. It prints as file:line:column: error:
// message, and then the line with a caret.
type Error struct {
	File         string
	Line, Column int // from 1; the column counts bytes
	Message      string
	LineText     string
}

// ErrorAt returns the error for a byte offset in text.
func ErrorAt(file, text string, offset int, format string, args ...any) *Error {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	return &Error{File: file, Line: strings.Count(text[:start], "\n") + 1, Column: offset - start + 1,
		Message: fmt.Sprintf(format, args...), LineText: strings.TrimSuffix(line, "\r")}
}

// context is how much of a long line is shown on each side of the caret, in bytes.
const context = 120

func (e *Error) Error() string {
	at := min(max(e.Column-1, 0), len(e.LineText))
	before, after := e.LineText[:at], e.LineText[at:]
	if len(before) > context {
		before = "..." + strings.ToValidUTF8(before[len(before)-context:], "")
	}
	if len(after) > context {
		after = strings.ToValidUTF8(after[:context], "") + "..."
	}
	before = Printable(before)
	return fmt.Sprintf("%s:%d:%d: error: %s\n%s%s\n%*s^", e.File, e.Line, e.Column, Printable(e.Message),
		before, Printable(after), len([]rune(before)), "")
}

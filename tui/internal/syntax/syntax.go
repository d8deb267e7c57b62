// Package syntax highlights single lines of code. It uses chroma's core alone:
// chroma's registries would add to every start, and know neither today's IR nor AMDGPU.
package syntax

import (
	"sync"

	"github.com/alecthomas/chroma/v2"

	"wavestep/tui/internal/canvas"
)

// Language is a kind of code.
type Language uint8

// The languages.
const (
	IR Language = iota
	MachineIR
	Assembly
)

// Inks gives the ink of each kind of token.
var Inks = map[chroma.TokenType]canvas.Ink{
	chroma.Keyword:       canvas.Keyword,
	chroma.KeywordType:   canvas.Type,
	chroma.NameVariable:  canvas.Value,
	chroma.NameFunction:  canvas.Global,
	chroma.NameBuiltin:   canvas.Scalar,
	chroma.NameLabel:     canvas.Label,
	chroma.LiteralNumber: canvas.Number,
	chroma.LiteralString: canvas.String,
	chroma.Comment:       canvas.Comment,
}

// Style returns the colours of the tokens. All are in the 256-colour cube, so they survive tmux.
func Style(dark bool) *chroma.Style {
	entries := chroma.StyleEntries{}
	for token, colours := range map[chroma.TokenType]struct{ dark, light string }{
		chroma.Keyword:       {"#d7afff", "#8700af"},
		chroma.KeywordType:   {"#5fafaf", "#008787"},
		chroma.NameVariable:  {"#87afff", "#005faf"},
		chroma.NameFunction:  {"#d7d787", "#875f00"},
		chroma.NameBuiltin:   {"#87d7af", "#00875f"},
		chroma.NameLabel:     {"#d7d787", "#875f00"},
		chroma.LiteralNumber: {"#d7af87", "#af5f00"},
		chroma.LiteralString: {"#afd787", "#5f8700"},
		chroma.Comment:       {"#8787af", "#5f5f87"},
	} {
		entries[token] = colours.light
		if dark {
			entries[token] = colours.dark
		}
	}
	return chroma.MustNewStyle("wavestep", entries)
}

const (
	lexedColumns = 1024 // of a line; the rest of a huge constant stays plain
	cachedLines  = 4096
)

type line struct {
	language Language
	text     string
}

var cache = struct {
	sync.Mutex
	lines map[line]canvas.Text
}{lines: map[line]canvas.Text{}}

// Highlight returns a line in the inks of its tokens. The caller must not change the result.
func (l Language) Highlight(text string) canvas.Text {
	cache.Lock()
	defer cache.Unlock()
	spans, known := cache.lines[line{l, text}]
	if !known {
		if len(cache.lines) == cachedLines {
			clear(cache.lines)
		}
		spans = l.lex(text)
		cache.lines[line{l, text}] = spans
	}
	return spans
}

func (l Language) lex(text string) canvas.Text {
	head, tail := canvas.Plain.Text(text).Split(lexedColumns)
	tokens, err := lexers[l].Tokenise(&chroma.TokeniseOptions{State: "root"}, head.String())
	if err != nil {
		return canvas.Plain.Text(text)
	}
	var spans canvas.Text
	for token := tokens(); token != chroma.EOF; token = tokens() {
		spans = append(spans, canvas.Span{Text: token.Value, Style: canvas.Style{Ink: Inks[token.Type]}})
	}
	return spans.Add(tail)
}

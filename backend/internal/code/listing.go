package code

import (
	"iter"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// LineKind classifies a line of code.
type LineKind uint8

// The kinds of line.
const (
	Instruction LineKind = iota
	Label                // Text ends in a colon
	Verbatim             // a comment, or inline assembly that only an assembler understands
)

// Line is one line of assembly.
type Line struct {
	Kind   LineKind
	Text   string // without indentation
	Offset int    // in bytes from the start of the function
	Bytes  []byte // what a linker fills in is zero
	// Inst is the machine instruction, and Source the IR instruction that it serves. Either may be 0.
	Inst, Source trace.ID
	// Place is the DILocation of that IR instruction, or nil.
	Place *ir.Node
}

// Listing is the lines of a function, with all their texts in one string. Make it with [NewListing].
type Listing struct {
	lines  []listed
	text   string
	bytes  []byte
	places []*ir.Node // by line, up to the last that has one
}

// listed is a line as it is kept. Its text and its bytes start where those of the line before end.
type listed struct {
	textEnd, bytesEnd, offset uint32
	inst, source              trace.ID
	kind                      LineKind
}

// NewListing returns a listing with copies of some lines.
func NewListing(lines ...Line) Listing {
	textSize, codeSize, placed := 0, 0, 0
	for i := range lines {
		textSize, codeSize = textSize+len(lines[i].Text), codeSize+len(lines[i].Bytes)
		if lines[i].Place != nil {
			placed = i + 1
		}
	}
	var text strings.Builder
	text.Grow(textSize)
	l := Listing{lines: make([]listed, len(lines)), bytes: make([]byte, 0, codeSize), places: make([]*ir.Node, placed)}
	for i, line := range lines {
		text.WriteString(line.Text)
		l.bytes = append(l.bytes, line.Bytes...)
		l.lines[i] = listed{uint32(text.Len()), uint32(len(l.bytes)), uint32(line.Offset), line.Inst, line.Source, line.Kind}
		if i < placed {
			l.places[i] = line.Place
		}
	}
	l.text = text.String()
	return l
}

// Len returns the number of lines.
func (l *Listing) Len() int { return len(l.lines) }

// At returns one line.
func (l *Listing) At(i int) Line {
	var before listed
	if i > 0 {
		before = l.lines[i-1]
	}
	kept := l.lines[i]
	line := Line{Kind: kept.kind, Text: l.text[before.textEnd:kept.textEnd], Offset: int(kept.offset),
		Bytes: slices.Clip(l.bytes[before.bytesEnd:kept.bytesEnd]), Inst: kept.inst, Source: kept.source}
	if i < len(l.places) {
		line.Place = l.places[i]
	}
	return line
}

// All yields the lines in order.
func (l *Listing) All() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for i := 0; i < l.Len() && yield(l.At(i)); i++ {
		}
	}
}

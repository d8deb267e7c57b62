// Package dump reads one function as LLVM prints it between passes, IR and machine IR alike.
//
// The model is light on purpose. It knows lines, labels and names, and neither
// types nor opcodes, so it reads any version of LLVM and code that is not valid.
// Debug records, and marks that say nothing about what the code does, are left out.
package dump

import (
	"iter"
	"strings"
)

// Function is one dump.
type Function struct {
	Machine bool
	Header  string // empty if the dump has only some blocks
	Lines   []Line // starts with a label, unless it is empty
	Frame   []FrameObject
}

// Line is a label or an instruction.
type Line struct {
	Text   string
	Label  bool
	Source Location
	// DebugID is the metadata node, such as "!12", that gives an IR instruction's Source.
	DebugID string
	// Successors are those that a machine block lists.
	Successors []string
	// Registers are a machine instruction's operands, or those that a machine block lists as live on entry.
	Registers []Operand
}

// Location is a place in the source program. Line is 0 if it is not known.
type Location struct {
	File         string
	Line, Column int32
	// Inlined is the calls that it was inlined at, as machine IR prints them.
	Inlined string
}

// Call returns the innermost of those calls, if there is one.
func (l Location) Call() (at Location, inlined bool) {
	return ParseLocation(strings.TrimSuffix(l.Inlined, " ]")), l.Inlined != ""
}

// FrameObject is a piece of a machine function's stack frame. Sizes are in bytes.
type FrameObject struct {
	Name        string
	Size, Align int64
	Home        string
}

// IsBundle reports whether a line only heads some machine instructions, and repeats their operands.
func (l *Line) IsBundle() bool { return strings.HasPrefix(l.Text, "BUNDLE") }

// Name returns the name of a label, or of an instruction's first result, as an operand. It may be "".
func (l *Line) Name() string {
	if l.Label {
		end := nameEnd(l.Text, 0)
		if block, ok := strings.CutPrefix(l.Text, "bb."); ok && strings.Contains(l.Text, Arrow) {
			return "%bb." + block[:digitsEnd(block, 0)]
		}
		return "%" + l.Text[:end]
	}
	results, _ := l.Split()
	for start, end := range Names(results) {
		return results[start:end]
	}
	return ""
}

// Split returns what stands before an instruction's equals sign, and what stands after it.
func (l *Line) Split() (results, rest string) {
	text := strings.TrimPrefix(strings.TrimPrefix(l.Text, "undef "), "early-clobber ")
	if l.Label || text == "" || text[0] != '%' && text[0] != '$' {
		return "", l.Text
	}
	name := len(l.Text) - len(text) + nameEnd(text, 1)
	if i := strings.Index(l.Text[name:], " = "); i >= 0 {
		return l.Text[:name+i], l.Text[name+i+len(" = "):]
	}
	return "", l.Text
}

// Opcode returns an instruction's opcode, or "" for a label.
func (l *Line) Opcode(machine bool) string {
	if l.Label {
		return ""
	}
	_, rest := l.Split()
	for word := range strings.FieldsSeq(rest) {
		isFlag := word == "tail" || word == "musttail" || word == "notail"
		if machine {
			isFlag = word[0] < 'A' || word[0] > 'Z'
		}
		if !isFlag {
			return strings.TrimSuffix(word, ",")
		}
	}
	return "?"
}

// Names yields the bounds of each word of a text that starts with % or $, quoted text aside.
// The name of a virtual register ends before its sub-register.
func Names(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := 0; i < len(text); {
			switch text[i] {
			case '"':
				i = nameEnd(text, i)
			case '@', '!':
				i = nameEnd(text, i+1)
			case '%', '$':
				end := digitsEnd(text, i+1)
				if end == i+1 {
					end = nameEnd(text, i+1)
				}
				if end > i+1 && !yield(i, end) {
					return
				}
				i = end
			default:
				i++
			}
		}
	}
}

// NamesIn returns the words that [Names] finds.
func NamesIn(text string) (names []string) {
	for start, end := range Names(text) {
		names = append(names, text[start:end])
	}
	return names
}

// Rename returns a text with each of its [Names] passed through a function.
func Rename(text string, rename func(string) string) string {
	var out []byte
	done := 0
	for start, end := range Names(text) {
		if name := rename(text[start:end]); name != text[start:end] {
			if out == nil {
				out = make([]byte, 0, len(text)+8)
			}
			out, done = append(append(out, text[done:start]...), name...), end
		}
	}
	if out == nil {
		return text
	}
	return string(append(out, text[done:]...))
}

// Numbered reports whether LLVM may give a name to something else in its next dump:
// that of an unnamed IR value, or of a machine block.
func Numbered(name string, machine bool) bool {
	prefix := "%"
	if machine {
		prefix = "%bb."
	}
	return len(name) > len(prefix) && strings.HasPrefix(name, prefix) && digitsEnd(name, len(prefix)) == len(name)
}

func digitsEnd(text string, i int) int {
	for i < len(text) && text[i] >= '0' && text[i] <= '9' {
		i++
	}
	return i
}

// nameEnd returns where the identifier or quoted string at i ends.
func nameEnd(text string, i int) int {
	if i < len(text) && text[i] == '"' {
		if closing := strings.IndexByte(text[i+1:], '"'); closing >= 0 {
			return i + closing + 2
		}
		return len(text)
	}
	for ; i < len(text); i++ {
		if c := text[i]; (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '.' && c != '_' && c != '-' && c != '$' {
			break
		}
	}
	return i
}

// Brief returns a line's text without memory operands, metadata and the use of exec that nearly every vector instruction has.
func Brief(text string) string {
	for _, tail := range []string{" :: ", ", !"} {
		text, _, _ = strings.Cut(text, tail)
	}
	return strings.TrimSuffix(strings.TrimSuffix(text, ", implicit $exec"), ", implicit $mode")
}

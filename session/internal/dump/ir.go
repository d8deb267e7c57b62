package dump

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"wavestep/ir/lazy"
)

// unknownEntry labels an entry block whose number a loop's dump does not tell.
const unknownEntry = "999999999:"

// ParseIR reads a function's IR, or the blocks that a loop pass prints.
func ParseIR(text string) *Function {
	f := &Function{Lines: make([]Line, 0, strings.Count(text, "\n"))}
	entry, repeated := unknownEntry, false
	seen := map[string]bool{}
	var pieces []string // of the instruction being read; a switch takes many lines
	flush := func() {
		if len(pieces) > 0 {
			f.addInstruction(strings.Join(pieces, " "), entry)
			pieces = pieces[:0]
		}
	}
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == ';' || trimmed[0] == '#':
		case strings.HasPrefix(line, "define "):
			f.Header = strings.TrimSuffix(trimmed, " {")
			unnamed := 0
			for _, name := range Arguments(f.Header) {
				if Numbered(name, false) {
					unnamed++
				}
			}
			entry = strconv.Itoa(unnamed) + ":"
		case line[0] != ' ':
			if end := nameEnd(line, 0); strings.HasPrefix(line[end:], ":") {
				flush()
				// A loop's dump has an exit block once for each edge to it.
				label := line[:end+1]
				repeated, seen[label] = seen[label], true
				if !repeated {
					f.Lines = append(f.Lines, Line{Text: label, Label: true})
				}
			}
		case repeated:
		case strings.HasPrefix(line, "   ") || trimmed[0] == ']':
			pieces = append(pieces, trimmed)
		default:
			flush()
			pieces = append(pieces, trimmed)
		}
	}
	flush()
	return f
}

func (f *Function) addInstruction(text, entry string) {
	if strings.Contains(text, "call void @llvm.dbg.") {
		return
	}
	if len(f.Lines) == 0 {
		f.Lines = append(f.Lines, Line{Text: entry, Label: true})
	}
	line := Line{Text: text}
	if before, after, ok := strings.Cut(text, ", !dbg !"); ok {
		end := digitsEnd(after, 0)
		line.Text, line.DebugID = before+after[end:], "!"+after[:end]
	}
	f.Lines = append(f.Lines, line)
}

// Arguments returns the names of the parameters in a function's header.
func Arguments(header string) []string {
	var names []string
	depth, last := 0, 0
	for start, end := range Names(header) {
		depth += strings.Count(header[last:start], "(") - strings.Count(header[last:start], ")")
		last = end
		// A named type stands before the parameter's name, or within an attribute or another type.
		if rest := header[end:]; depth == 1 && (strings.HasPrefix(rest, ", ") || strings.HasPrefix(rest, ")")) {
			names = append(names, header[start:end])
		}
	}
	return names
}

var escape = lazy.MustCompile(`\\(?:\\|[0-9A-Fa-f]{2})`)

func unquote(text string) string {
	return escape.ReplaceAllStringFunc(strings.Trim(text, `"`), func(code string) string {
		if decoded, err := hex.DecodeString(code[1:]); err == nil {
			return string(decoded)
		}
		return `\`
	})
}

// FunctionName returns the name in a function's header, without its @ and its quotes.
func FunctionName(header string) string {
	_, name, _ := strings.Cut(header, "@")
	return unquote(name[:nameEnd(name, 0)])
}

// DebugInfo is a module's metadata nodes, unparsed, by names such as "!12".
type DebugInfo map[string]string

// ParseDebugInfo finds the nodes in the dump of a module.
func ParseDebugInfo(module string) DebugInfo {
	info := DebugInfo{}
	for line := range strings.Lines(module) {
		if line[0] == '!' {
			name, node, _ := strings.Cut(line, " = ")
			info[name] = node
		}
	}
	return info
}

func (d DebugInfo) field(id, name string) string {
	_, value, _ := strings.Cut(d[id], name+": ")
	return value[:nameEnd(value, min(len(value), len(value)-len(strings.TrimPrefix(value, "!"))))]
}

// Location returns the place that a DILocation names.
func (d DebugInfo) Location(id string) Location {
	const mostCalls = 256 // a damaged module may have a cycle
	at := d.place(id)
	var calls []string
	for id = d.field(id, "inlinedAt"); id != "" && len(calls) < mostCalls; id = d.field(id, "inlinedAt") {
		call := d.place(id)
		calls = append(calls, fmt.Sprintf("%s:%d:%d", call.File, call.Line, call.Column))
	}
	at.Inlined = strings.Join(calls, " @[ ") + strings.Repeat(" ]", len(calls))
	return at
}

func (d DebugInfo) place(id string) Location {
	file := d.field(d.field(id, "scope"), "file")
	return Location{File: unquote(d.field(file, "filename")), Line: number(d.field(id, "line")), Column: number(d.field(id, "column"))}
}

// Dirs returns the folder of each file that has one.
func (d DebugInfo) Dirs() map[string]string {
	dirs := map[string]string{}
	for id, node := range d {
		if strings.HasPrefix(node, "!DIFile(") {
			name := unquote(d.field(id, "filename"))
			dirs[name] = max(dirs[name], unquote(d.field(id, "directory")))
		}
	}
	return dirs
}

// number reads a decimal number, or returns 0.
func number(text string) int32 {
	n, _ := strconv.ParseInt(text, 10, 32)
	return int32(n)
}

package source

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// Kind is a kind of file.
type Kind uint8

// The kinds that wavestep reads.
const (
	IR Kind = iota + 1
	Assembly
	Launches
	Script
	Transcript
)

// wanted names each kind, and says what is needed where the file at hand cannot become one.
var wanted = [...]struct{ name, need string }{
	IR:         {name: "LLVM IR"},
	Assembly:   {"assembly", "a .s file must hold what 'wavestep compile' or llc writes"},
	Launches:   {"a launch file", `--launch takes JSON such as {"kernel": "k", "grid": [64], "group": [64], "args": []}`},
	Script:     {"a script", "a script has one debugger command on each line"},
	Transcript: {"a wavestep transcript", "'wavestep debug FILE --record OUT' makes one"},
}

// look is how a kind of file gives itself away, and what to do with it where IR is wanted.
type look struct {
	kind         Kind // zero if wavestep does not read it
	sign         string
	name, advice string
}

// magics have the first bytes of a file as their signs.
var magics = []look{
	{0, "BC\xC0\xDE", "LLVM bitcode", "convert it with 'llvm-dis FILE -o FILE.ll'"},
	{0, "\xDE\xC0\x17\x0B", "LLVM bitcode", "convert it with 'llvm-dis FILE -o FILE.ll'"},
	{0, "\x7FELF", "an ELF object", "compile its source with 'clang -S -emit-llvm'"},
	{0, "!<arch>\n", "an archive of objects", "compile their source with 'clang -S -emit-llvm'"},
	{0, "__CLANG_OFFLOAD_BUNDLE__", "a clang offload bundle", "compile with '--cuda-device-only -S -emit-llvm'"},
	{0, "\x03\x02\x23\x07", "SPIR-V", "convert it with 'llvm-spirv -r' and then 'llvm-dis'"},
	{0, "\x1F\x8B", "a gzip file", "unpack it first"},
}

// telltales have patterns for the start of a line as their signs. The first that matches
// wins, so a kind that can hold another stands before it.
var telltales = []look{
	{0, `diff -|@@ -\d|From [0-9a-f]{40} `, "a diff", "apply it, and give one of the .ll files that it holds"},
	{Transcript, `\{ ?"format": ?"wavestep-transcript"`, "a wavestep transcript", "open it with 'wavestep replay'"},
	{0, `[#;]? ?\*\*\* IR Dump `, "a log of LLVM's passes", "open it with 'wavestep debug'"},
	{0, `--- \||---\s+name:|body: +\|`, "machine IR (MIR)", "step llc through it with --llvm, or give the .ll file that it was made from"},
	{Assembly, `\.(text|amdgcn_target|globl|section|p2align|file)\b|[sv]_[a-z]\w+([ \t]+[\w.]|\r?$)`, "assembly",
		"open it with 'wavestep FILE.s', execute it with 'wavestep run FILE.s', or give the IR from 'clang -S -emit-llvm'"},
	{IR, `(define|declare) .*@|target (triple|datalayout) =|source_filename =`, "LLVM IR", ""},
	{0, `# ?(include|define|pragma|if)|(__kernel|kernel|__global__|typedef|template|static|struct|extern|void|u?int|float|double) [\w<"*]`,
		"C, C++ or OpenCL source", "compile it with 'clang -S -emit-llvm --target=amdgcn-amd-amdhsa'"},
	{Launches, `[{\[]\s*["{]`, "JSON", "a launch file goes after --launch"},
	{Script, `(step|next|continue|break|print|goto)\b`, "a script of debugger commands", "it goes after -x"},
}

// sniffedBytes is how much of a text's start says what kind it is.
const sniffedBytes = 16 << 10

// Blame returns the error for a text that failed to be read as one kind of file: what it is
// instead and what to do, or else the reader's own err.
func Blame(err error, file, text string, want Kind) error {
	start := text[:min(len(text), sniffedBytes)]
	blame := func(found look, shown string, offset int) error {
		return ErrorAt(file, shown, offset, "this is %s, not %s; %s", found.name, wanted[want].name, cmp.Or(wanted[want].need, found.advice))
	}
	for _, l := range magics {
		if strings.HasPrefix(start, l.sign) {
			return blame(l, "", 0)
		}
	}
	if strings.Contains(start, "\x00") {
		return ErrorAt(file, "", 0, "this is a binary file, or UTF-16 without a byte order mark; text is needed")
	}
	for _, l := range telltales {
		if at := regexp.MustCompile(`(?m)^[ \t]*(` + l.sign + `)`).FindStringSubmatchIndex(start); at != nil && l.kind != want {
			return blame(l, text, at[2])
		} else if at != nil {
			break
		}
	}
	if want == Assembly && strings.Contains(start, "\r") && !strings.Contains(start, "\n") {
		return ErrorAt(file, text, strings.IndexByte(text, '\r'), "the lines of this file end in CR alone; save it with LF or CRLF")
	}
	if placed, ok := errors.AsType[*Error](err); ok && want != IR && strings.Contains(placed.LineText, "\x1b[") {
		placed.Message += "; the line has a terminal's colour codes, so save it without them"
	}
	return err
}

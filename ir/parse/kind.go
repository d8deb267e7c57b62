package parse

import (
	"regexp"
	"strings"

	"wavestep/ir/source"
)

// binaryKinds are the files that their first bytes give away.
var binaryKinds = []struct{ magic, advice string }{
	{"BC\xC0\xDE", "this is LLVM bitcode, not IR text; convert it with 'llvm-dis FILE -o FILE.ll'"},
	{"\xDE\xC0\x17\x0B", "this is LLVM bitcode, not IR text; convert it with 'llvm-dis FILE -o FILE.ll'"},
	{"\x7FELF", "this is an ELF object, not LLVM IR; compile its source with 'clang -S -emit-llvm'"},
	{"!<arch>\n", "this is an archive of objects, not LLVM IR; compile their source with 'clang -S -emit-llvm'"},
	{"__CLANG_OFFLOAD_BUNDLE__", "this is a clang offload bundle, not LLVM IR; compile with '--cuda-device-only -S -emit-llvm'"},
	{"\x03\x02\x23\x07", "this is SPIR-V, not LLVM IR; convert it with 'llvm-spirv -r' and then 'llvm-dis'"},
	{"\x1F\x8B", "this is a gzip file, not LLVM IR; unpack it first"},
}

// textKinds are the files that a line gives away which no IR has. The first that matches wins.
var textKinds = []struct{ line, advice string }{
	{`diff -|@@ -\d|From [0-9a-f]{40} `, "this is a diff, not LLVM IR; apply it, and give one of the .ll files that it holds"},
	{`[#;]? ?\*\*\* IR Dump `, "this is a log of LLVM's passes, not one module; open it with 'wavestep debug'"},
	{`--- \||---\s+name:|body: +\|`, "this is machine IR (MIR), not LLVM IR; give the .ll file that it was made from"},
	{`\s*(\.(text|amdgcn_target|globl|section|p2align|file)\b|[sv]_[a-z]\w+(\s|$))`,
		"this is assembly, not LLVM IR; execute it with 'wavestep run FILE.s', or give the IR from 'clang -S -emit-llvm'"},
	{`\s*(# ?(include|define|pragma|if)|//|(__kernel|kernel|__global__|typedef|template|static|struct|extern|int|void)\s)`,
		"this is C, C++ or OpenCL source, not LLVM IR; compile it with 'clang -S -emit-llvm --target=amdgcn-amd-amdhsa'"},
	{`\s*[{\[]\s*["{]`, "this is JSON, not LLVM IR; a launch file goes after --launch, and a transcript to 'wavestep replay'"},
}

// sniffedBytes is how much of a text's start says what kind it is.
const sniffedBytes = 16 << 10

// explainKind rewords the error for a text that is not IR at all.
func explainKind(err *source.Error, text string) *source.Error {
	start := text[:min(len(text), sniffedBytes)]
	for _, kind := range binaryKinds {
		if strings.HasPrefix(start, kind.magic) {
			return &source.Error{File: err.File, Line: 1, Column: 1, Message: kind.advice}
		}
	}
	if strings.Contains(start, "\x00") {
		return &source.Error{File: err.File, Line: 1, Column: 1,
			Message: "this is a binary file, or UTF-16 without a byte order mark; LLVM IR text is needed"}
	}
	for _, kind := range textKinds {
		if regexp.MustCompile(`(?m)^(` + kind.line + `)`).MatchString(start) {
			err.Message = kind.advice
			break
		}
	}
	return err
}

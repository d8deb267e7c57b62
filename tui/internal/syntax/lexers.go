package syntax

import (
	"slices"

	"github.com/alecthomas/chroma/v2"
)

// The lexers see one line at a time. An opcode is known by its place in the
// line, not from a list, so a new one needs no change here.
var lexers = [...]chroma.Lexer{
	IR: newLexer("LLVM IR",
		rule(`^(`+name+`):`, chroma.NameLabel),
		rule(`(?<=^\s*|^\s*%(`+name+`) = |tail )[a-z_]+\b`, chroma.Keyword),
		rule(`(i\d+|half|bfloat|float|double|fp128|ptr|void|label|token|metadata)\b`, chroma.KeywordType),
		rule(`(true|false|null|poison|undef|zeroinitializer)\b`, chroma.LiteralNumber),
		rule(`[!#][\w.]*`, chroma.Comment)),
	MachineIR: newLexer("machine IR", slices.Concat([]chroma.Rule{
		rule(`^\S+:(?=\s|$)`, chroma.NameLabel),
		rule(`bb\.?\d[\w.]*`, chroma.NameLabel),
		rule(`(?<=^\s*(?!.* = )| = )[A-Za-z_]\w*`, chroma.Keyword),
		rule(`(?<=%\w+):\w+`, chroma.KeywordType)}, registers)...),
	Assembly: newLexer("AMDGPU assembly", slices.Concat([]chroma.Rule{
		rule(`^\S+:(?=\s|$)`, chroma.NameLabel),
		rule(`^\s*\..*`, chroma.Comment),
		rule(`\.L[\w.$]+`, chroma.NameLabel),
		rule(`(?<=^\s*)[A-Za-z_]\w*`, chroma.Keyword)}, registers)...),
}

const (
	name  = `[-\w.$]+|"[^"]*"`
	index = `(\d+\b|\[\d+:\d+\])`
)

// registers tells the vector registers, GCN's and R600's, from the scalar ones.
var registers = []chroma.Rule{
	rule(`[va]`+index+`|\$[va]gpr\w+|(T\d+|PV)\.[XYZW]+\b`, chroma.NameVariable),
	rule(`(s|ttmp)`+index+`|\$\w+|(vcc|exec|flat_scratch)(_lo|_hi)?\b|(scc|m0)\b|KC\d\[\d+\]\.[XYZW]`, chroma.NameBuiltin),
}

func rule(pattern string, token chroma.TokenType) chroma.Rule {
	return chroma.Rule{Pattern: pattern, Type: token}
}

// newLexer puts a language's own rules among those that all share. chroma compiles them on first use.
func newLexer(language string, own ...chroma.Rule) chroma.Lexer {
	rules := slices.Concat([]chroma.Rule{rule(`(?<!^)[ ,()]+`, chroma.Text)}, own, []chroma.Rule{
		rule(`%(`+name+`)`, chroma.NameVariable),
		rule(`@(`+name+`)`, chroma.NameFunction),
		rule(`-?(0x[\dA-Za-z]+|\d+(\.\d*)?(e[-+]?\d+)?)\b`, chroma.LiteralNumber),
		rule(`c?"[^"]*"?`, chroma.LiteralString),
		rule(`;.*`, chroma.Comment),
		rule(`[\w.]+|[\s\S]`, chroma.Text),
	})
	return chroma.MustNewLexer(&chroma.Config{Name: language}, func() chroma.Rules { return chroma.Rules{"root": rules} })
}

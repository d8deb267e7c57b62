package mirtext

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/lazy"
)

// Block is a basic block. Without a branch, the next in the function follows it.
type Block struct {
	Number int
	Insts  []*Inst
}

// Inst is one instruction. Those of a bundle stand one after another, without its header.
type Inst struct {
	Line int
	// Text is the instruction without its memory operands, its location, and its marks about liveness.
	Text   string
	Opcode string
	// Defs and Uses are the explicit operands.
	Defs, Uses, Implicit []Operand
	// Memory is the text of the memory operands.
	Memory string
}

// Kind is the sort of an operand.
type Kind uint8

// The kinds of operand.
const (
	Other       Kind = iota // Name is its text
	Virtual                 // %7.sub0:vreg_64(s64)
	Physical                // $vgpr0_vgpr1
	Integer                 // 7, i32 7, i1 true
	Label                   // %bb.7
	Stack                   // %stack.7
	FixedStack              // %fixed-stack.7
	SubRegister             // %subreg.sub0
	Symbol                  // target-flags(amdgpu-rel32-lo) @g + 7, &external
)

// Operand is one operand.
type Operand struct {
	Kind Kind
	// Name is that of a register, a subregister or a symbol, without its sigil.
	Name string
	// Value is an integer, the number of a block or a stack object, a symbol's offset, or the index of the operand that a register is tied to.
	Value int64
	// Sub, Class and Type are what follows a register, and Relocation is a symbol's flag.
	Sub, Class, Type, Relocation string
	Def, Dead, Tied              bool
}

// IsRegister reports whether the operand is a register.
func (o Operand) IsRegister() bool { return o.Kind == Virtual || o.Kind == Physical }

var (
	blockHeader = lazy.MustCompile(`^bb\.(\d+)\b.*:$`)
	// An instruction is its definitions, its flags in lower case, its opcode and its operands.
	opcodeAndRest = lazy.MustCompile(`^(?:[a-z-]+ )*([A-Z]\w*)(?: |$)`)
	liveness      = strings.NewReplacer("killed ", "", "renamable ", "", "dead ", "", "internal ", "")
)

// parseBody fills in the blocks, or returns what is wrong with a line.
func (f *Function) parseBody() (line int, problem string) {
	line = f.Body.Line
	for text := range strings.Lines(f.Body.Value) {
		line++
		text, _, _ = cutOutside(text, ";")
		text = strings.TrimSpace(text)
		switch {
		case text == "", text == "}", strings.HasPrefix(text, "successors:"), strings.HasPrefix(text, "liveins:"):
			continue
		case strings.HasPrefix(text, "bb."):
			m := blockHeader.FindStringSubmatch(text)
			if m == nil {
				return line, "expected a block's header, such as bb.0:"
			}
			number, _ := strconv.Atoi(m[1]) // one that is too large is no branch's target
			f.Blocks = append(f.Blocks, &Block{Number: number})
			continue
		case len(f.Blocks) == 0:
			return line, "expected a block's header before the first instruction"
		}
		in := parseInst(strings.TrimSpace(strings.TrimSuffix(text, "{")))
		if in == nil {
			return line, "expected an instruction"
		}
		in.Line = line
		if b := f.Blocks[len(f.Blocks)-1]; in.Opcode != "BUNDLE" {
			b.Insts = append(b.Insts, in)
		}
	}
	return 0, ""
}

// cutOutside is strings.Cut for a separator outside quotes, comments and parentheses.
func cutOutside(text, separator string) (before, after string, found bool) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case depth == 0 && c == separator[0] && strings.HasPrefix(text[i:], separator):
			return text[:i], text[i+len(separator):], true
		case c == '"':
			i += strings.IndexByte(text[i+1:], '"') + 1
		case c == '/' && strings.HasPrefix(text[i:], "/*"):
			i += strings.Index(text[i:], "*/") + 1
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return text, "", false
}

func parseInst(text string) *Inst {
	in := &Inst{}
	text, in.Memory, _ = cutOutside(text, " :: ")
	for _, trailer := range [...]string{" debug-instr-number ", " debug-location ", " pcsections ", " mmra "} {
		text, _, _ = cutOutside(text, trailer)
	}
	text = strings.TrimSuffix(text, ",")
	in.Text = liveness.Replace(text)
	if defs, rest, found := cutOutside(text, " = "); found {
		in.Defs, _ = parseOperands(defs)
		text = rest
	}
	m := opcodeAndRest.FindStringSubmatch(text)
	if m == nil || slices.ContainsFunc(in.Defs, func(o Operand) bool { return !o.IsRegister() }) {
		return nil
	}
	in.Opcode = m[1]
	in.Uses, in.Implicit = parseOperands(text[len(m[0]):])
	return in
}

func parseOperands(text string) (explicit, implicit []Operand) {
	for text != "" {
		var word string
		word, text, _ = cutOutside(text, ",")
		if o, isImplicit := parseOperand(strings.TrimSpace(word)); isImplicit {
			implicit = append(implicit, o)
		} else {
			explicit = append(explicit, o)
		}
	}
	return explicit, implicit
}

// parseOperand reads the marks before an operand, and then the operand.
func parseOperand(text string) (o Operand, implicit bool) {
	for {
		mark, rest, _ := strings.Cut(text, " ")
		switch mark {
		case "implicit":
			implicit = true
		case "implicit-def":
			implicit, o.Def = true, true
		case "def":
			o.Def = true
		case "dead":
			o.Dead = true
		case "killed", "renamable", "undef", "internal", "early-clobber", "debug-use":
		default:
			flag, isFlag := strings.CutPrefix(mark, "target-flags(")
			if !isFlag {
				o.read(text)
				return o, implicit
			}
			o.Relocation = strings.TrimSuffix(flag, ")")
		}
		text = rest
	}
}

var (
	numbered     = lazy.MustCompile(`^%(bb|stack|fixed-stack)\.(\d+)`)
	numberedKind = map[string]Kind{"bb": Label, "stack": Stack, "fixed-stack": FixedStack}
	integer      = lazy.MustCompile(`^(?:i\d+ )?(-?\d+|true|false)(?: /\*.*)?$`)
	symbol       = lazy.MustCompile(`^[@&](?:"([^"]*)"|([-\w$.]+))(?: ([-+]) (\d+))?$`)
	escape       = lazy.MustCompile(`\\[0-9A-Fa-f]{2}`)
	truths       = strings.NewReplacer("true", "-1", "false", "0")
)

func (o *Operand) read(text string) {
	o.Name = text
	if m := numbered.FindStringSubmatch(text); m != nil {
		o.Kind = numberedKind[m[1]]
		o.readNumber(m[2])
	} else if name, ok := strings.CutPrefix(text, "%subreg."); ok {
		o.Kind, o.Name = SubRegister, name
	} else if strings.HasPrefix(text, "%") || strings.HasPrefix(text, "$") {
		o.readRegister(text)
	} else if m := integer.FindStringSubmatch(text); m != nil {
		o.Kind = Integer
		o.readNumber(truths.Replace(m[1]))
	} else if m := symbol.FindStringSubmatch(text); m != nil {
		o.Kind, o.Name = Symbol, escape.ReplaceAllStringFunc(m[1]+m[2], unescape)
		o.readNumber(m[3] + "0" + m[4])
	}
}

func unescape(code string) string {
	n, _ := strconv.ParseUint(code[1:], 16, 8) // the pattern admits nothing else
	return string([]byte{byte(n)})
}

// readNumber leaves a number of more than 64 bits as text.
func (o *Operand) readNumber(digits string) {
	var err error
	if o.Value, err = strconv.ParseInt(digits, 10, 64); err != nil {
		o.Kind = Other
	}
}

func (o *Operand) readRegister(text string) {
	o.Kind = Physical
	if text[0] == '%' {
		o.Kind = Virtual
	}
	name, annotations, _ := strings.Cut(text[1:], "(")
	for annotation := range strings.SplitSeq(annotations, "(") {
		if annotation = strings.TrimRight(annotation, ") "); strings.HasPrefix(annotation, "tied-def ") {
			o.Tied = true
			o.readNumber(strings.TrimPrefix(annotation, "tied-def "))
		} else if annotation != "" {
			o.Type = annotation
		}
	}
	name, o.Class, _ = strings.Cut(strings.TrimSpace(name), ":")
	o.Name, o.Sub, _ = strings.Cut(name, ".")
}

package dump

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/lazy"
)

// Arrow stands between a machine block's label and its successors.
const Arrow = ":  ; -> "

// Operand is a register that a machine instruction reads or writes.
type Operand struct {
	Name  string // %12, or $vgpr0_vgpr1
	Sub   string // the sub-register, such as sub0_sub1, or ""
	Class string // of a virtual register: its class or bank, and its type if it has one
	Lanes uint64 // of a register that is live on entry: the part that is, or 0 for all
	From  string // in a PHI: the block that it comes from

	Def, Undef, EarlyClobber bool
}

// ParseMIR reads a machine function.
func ParseMIR(text string) *Function {
	f := &Function{Machine: true, Lines: make([]Line, 0, strings.Count(text, "\n"))}
	label := -1
	var reader instReader
	for raw := range strings.Lines(text) {
		if slot := digitsEnd(raw, 0); slot > 0 && strings.HasPrefix(raw[slot:], "B\t") {
			raw = raw[slot+1:]
		}
		line := strings.TrimSpace(raw)
		key, list, _ := strings.Cut(line, ":")
		switch {
		case strings.HasPrefix(line, "# Machine code for function "):
			f.Header = "machine function " + strings.TrimPrefix(line[:max(strings.LastIndexByte(line, ':'), 0)], "# Machine code for function ")
		case line == "" || line[0] == ';' || line[0] == '#' || line == "}" || strings.HasPrefix(line, "DBG_"):
		case strings.HasPrefix(line, "bb."):
			label = len(f.Lines)
			f.Lines = append(f.Lines, Line{Text: strings.TrimSuffix(line, ":"), Label: true})
		case label < 0:
			f.addFrameObject(line)
		case key == "successors":
			list, _, _ = strings.Cut(list, ";")
			f.Lines[label].Successors = NamesIn(list)
		case key == "liveins":
			f.Lines[label].Registers = liveIns(list)
		default:
			f.Lines = append(f.Lines, reader.read(line))
		}
	}
	for i := range f.Lines {
		if line := &f.Lines[i]; line.Label && line.Successors == nil {
			line.Text += Arrow + "exit"
		} else if line.Label {
			line.Text += Arrow + strings.Join(line.Successors, ", ")
		}
	}
	return f
}

var frameLine = lazy.MustCompile(`^fi#(-?\d+): .*?size=(\d+), align=(\d+)(?:.*at location \[(.*)\])?`)

func (f *Function) addFrameObject(line string) {
	if m := frameLine.FindStringSubmatch(strings.Clone(line)); m != nil {
		f.Frame = append(f.Frame, FrameObject{"fi#" + m[1], int64(number(m[2])), int64(number(m[3])), m[4]})
	}
}

func liveIns(list string) (registers []Operand) {
	for entry := range strings.SplitSeq(list, ",") {
		name, mask, _ := strings.Cut(strings.TrimSpace(entry), ":")
		lanes, _ := strconv.ParseUint(mask, 0, 64) // without a mask, all of it is live
		registers = append(registers, Operand{Name: name, Lanes: lanes})
	}
	return registers
}

// ParseMachineInst reads one instruction.
func ParseMachineInst(text string) Line { return new(instReader).read(text) }

// instReader reads instructions, and keeps its buffers between them.
type instReader struct {
	text     []byte
	operands []Operand
}

func (r *instReader) read(raw string) Line {
	var line Line
	raw = strings.TrimSuffix(raw, " {")
	if before, after, ok := strings.Cut(raw, " debug-location !"); ok {
		after, place, _ := strings.Cut(after[digitsEnd(after, 0):], "; ")
		raw, line.Source = strings.TrimSuffix(before, ",")+after, ParseLocation(place)
	}
	if before, after, ok := strings.Cut(raw, "<regmask"); ok { // it lists registers that are no operands
		_, after, _ = strings.Cut(after, ">")
		raw = before + "<regmask>" + after
	}
	code, memory, hasMemory := strings.Cut(raw, " :: ")
	r.text, r.operands = r.text[:0], r.operands[:0]
	inResults := true
	var next Operand
	for word := ""; code != ""; {
		word, code = cutWord(code)
		bare := strings.TrimSuffix(word, ",")
		switch {
		case bare == "" || bare == "killed" || bare == "renamable" || bare == "dead" || bare == "internal":
			continue
		case bare == "undef":
			next.Undef = true
		case bare == "early-clobber":
			next.EarlyClobber = true
		case bare == "def" || bare == "implicit-def":
			next.Def = true
		case strings.HasPrefix(bare, "%bb.") && len(r.operands) > 0:
			r.operands[len(r.operands)-1].From = bare
		case isRegister(bare):
			next.Def = next.Def || inResults
			word = next.read(bare) + word[len(bare):]
			r.operands, next = append(r.operands, next), Operand{}
		default:
			inResults = false
		}
		r.text = append(append(r.text, word...), ' ')
	}
	if hasMemory {
		r.text = append(append(append(r.text, ":: "...), memory...), ' ')
	}
	line.Text, line.Registers = string(r.text[:max(len(r.text)-1, 0)]), slices.Clone(r.operands)
	return line
}

// cutWord splits at the first space outside quotes and parentheses.
func cutWord(text string) (word, rest string) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = nameEnd(text, i) - 1
		case '(':
			depth++
		case ')':
			depth--
		case ' ':
			if depth <= 0 {
				return text[:i], text[i+1:]
			}
		}
	}
	return text, ""
}

// isRegister tells registers from the other words that start as they do: %stack.0, $1:[regdef].
func isRegister(word string) bool {
	if len(word) < 2 {
		return false
	}
	isNumber := digitsEnd(word, 1) > 1
	return word[0] == '$' && !isNumber || word[0] == '%' && (isNumber || strings.Contains(word, ":"))
}

// read fills in a register such as %5.sub0:vreg_64(tied-def 0). It returns the word
// to show, in which only a definition has the class.
func (o *Operand) read(word string) string {
	word, _, _ = strings.Cut(word, "(tied-def")
	register, class, _ := strings.Cut(word, ":")
	o.Name, o.Sub, _ = strings.Cut(register, ".")
	o.Class = class
	if o.Def {
		return word
	}
	return register
}

// ParseLocation reads "file:line:column", which may be followed by where that was inlined.
func ParseLocation(text string) (at Location) {
	text, at.Inlined, _ = strings.Cut(text, " @[ ")
	for range 2 {
		colon := strings.LastIndexByte(text, ':')
		if colon < 0 || digitsEnd(text, colon+1) != len(text) {
			break
		}
		at.Line, at.Column, text = number(text[colon+1:]), at.Line, text[:colon]
	}
	at.File = text
	return at
}

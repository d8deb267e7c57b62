package machine

import (
	"fmt"
	"strconv"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir/lazy"
)

// AsmLine is one line of inline assembly with its operands filled in.
type AsmLine struct {
	Text string
	// Inst is the instruction on the line. Its Op is isa.Invalid for anything else.
	Inst isa.Inst
	// Bytes is the room that the line takes. For what we cannot read it is an estimate.
	Bytes int
}

// AsmOperand matches $$, $0, ${0}, ${0:modifier} and ${:name}. Its groups are
// the number without braces, the number within them, and the modifier.
var AsmOperand = lazy.MustCompile(`\$(?:\$|(\d+)|\{(\d*)(?::(\w*))?\})`)

// ExpandAsm returns the lines of inline assembly whose operands have their registers.
// label names a block, and uid tells this use of the text from all others in the file.
func ExpandAsm(inst *mir.Inst, label func(*mir.Block) string, uid string) ([]AsmLine, error) {
	operands := append(inst.Defs()[:len(inst.Defs()):len(inst.Defs())], inst.Args()...)
	var err error
	text := AsmOperand.ReplaceAllStringFunc(inst.Extra.(*Asm).Text, func(match string) string {
		groups := AsmOperand.FindStringSubmatch(match)
		number, modifier := groups[1]+groups[2], groups[3]
		if special, ok := map[string]string{"": "$", "uid": uid, "comment": ";", "private": ".L"}[modifier]; ok && number == "" {
			return special
		}
		index, badNumber := strconv.Atoi(number)
		if badNumber != nil || index >= len(operands) {
			err = code.Refuse(inst.Source(), "inline assembly that names %s, which is none of its operands", match)
			return match
		}
		return spellAsmOperand(inst, operands[index], modifier, label)
	})
	return splitAsm(SetOf(inst), text), err
}

func spellAsmOperand(inst *mir.Inst, o mir.Operand, modifier string, label func(*mir.Block) string) string {
	switch target := inst.Unit().Target(o).(type) {
	case *mir.Block:
		return label(target)
	case *mir.Symbol:
		symbol := hardwareOperand(inst.Unit(), o)
		return SetOf(inst).Format(&symbol, isa.Slot{})
	}
	if o.Kind != mir.Const {
		return isa.Reg(o.Reg).Range(int(o.Class.Size))
	}
	switch {
	case modifier == "n":
		return fmt.Sprint(-o.Value())
	case modifier == "c" || -16 <= o.Value() && o.Value() <= 64:
		return fmt.Sprint(o.Value())
	case o.Class.Size == 1:
		return fmt.Sprintf("%#x", uint32(o.Value()))
	}
	return fmt.Sprintf("%#x", uint64(o.Value()))
}

// maxAsmBytes caps a size, so that absurd counts cannot overflow. It is far beyond any branch's reach.
const maxAsmBytes = 1 << 28

func splitAsm(set *isa.Set, text string) (lines []AsmLine) {
	repeats := []int{1}
	for line := range strings.Lines(text) {
		l := AsmLine{Text: strings.TrimSpace(line), Inst: isa.Inst{Set: set}}
		if l.Text == "" {
			continue
		}
		statement, _, _ := strings.Cut(l.Text, ";")
		statement = strings.TrimSpace(statement)
		word, rest := statement, ""
		if end := strings.IndexAny(statement, " \t"); end >= 0 {
			word, rest = statement[:end], statement[end:]
		}
		numbers := set.Scanner(rest)
		count := func() int { return int(min(max(numbers.Expr(), 0), maxAsmBytes)) }
		times := repeats[len(repeats)-1]
		switch word {
		case "":
		case ".space", ".skip", ".zero":
			l.Bytes = count()
		case ".fill":
			l.Bytes = count()
			if numbers.Accept(",") {
				l.Bytes *= min(count(), 8)
			}
		case ".p2align":
			l.Bytes = 1<<min(count(), 28) - 1
		case ".align", ".balign":
			l.Bytes = max(count()-1, 0)
		case ".ascii", ".asciz", ".string":
			l.Bytes = len(l.Text) // A string may hold a semicolon.
		case ".rept":
			repeats = append(repeats, min(times*count(), maxAsmBytes))
		case ".endr":
			repeats = repeats[:max(len(repeats)-1, 1)]
		default:
			const longest = 8 // of an instruction, and of a number
			switch in, err := set.Parse(statement); {
			case err == nil:
				l.Inst, l.Bytes = in, in.Size()
			case strings.HasSuffix(statement, ":"):
			case word[0] == '.':
				l.Bytes = longest * (1 + strings.Count(statement, ","))
			default:
				l.Bytes = longest
			}
		}
		l.Bytes = min(l.Bytes*times, maxAsmBytes)
		lines = append(lines, l)
	}
	return lines
}

// MeasureAsm is [ExpandAsm] for those who need only the instructions and their sizes.
func MeasureAsm(inst *mir.Inst) []AsmLine {
	lines, _ := ExpandAsm(inst, func(*mir.Block) string { return "label" }, "0") // emission reports the error
	return lines
}

// BranchReach is how many bytes a short branch can go, either way.
const BranchReach = 1<<17 - 4

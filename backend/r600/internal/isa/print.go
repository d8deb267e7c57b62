package isa

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// LineKind classifies a printed line.
type LineKind uint8

// The kinds of line.
const (
	InstructionLine LineKind = iota
	HeadingLine
	LiteralLine
)

// Line is one printed line of a kernel.
type Line struct {
	Kind    LineKind
	Text    string
	Address int // in slots
	Origin  Origin
}

// SlotBytes is the size of a slot: a control-flow or ALU instruction, two literals, or half a fetch.
const SlotBytes = 8

const fetchSlots = 2

// How the line before a clause starts.
const (
	ALUHeading   = "ALU clause starting at"
	fetchHeading = "Fetch clause starting at"
)

// Listing prints the control-flow program, the fetch clauses and the ALU clauses,
// and returns how many slots they take. Fetches must start at an even slot.
func (k *Kernel) Listing() (lines []Line, slots int) {
	slots = len(k.Program)
	starts := make([]int, len(k.Program))
	add := func(kind LineKind, text string, origin Origin, size int) {
		lines = append(lines, Line{kind, text, slots, origin})
		slots += size
	}
	lines = make([]Line, len(k.Program))
	for i, c := range k.Program {
		if c.Op == RunFetches {
			starts[i] = slots
			add(HeadingLine, fmt.Sprintf("%s %d:", fetchHeading, slots), 0, 0)
		}
		for _, f := range c.Fetches {
			add(InstructionLine, "  "+f.String(), f.Origin, fetchSlots)
		}
	}
	for i, c := range k.Program {
		if c.Op.IsALU() {
			starts[i] = slots
			add(HeadingLine, fmt.Sprintf("%s %d:", ALUHeading, slots), 0, 0)
		}
		for _, b := range c.Bundles {
			literals := b.Literals()
			for n, inst := range b {
				add(InstructionLine, "  "+inst.text(n == len(b)-1, literals), inst.Origin, 1)
			}
			for pair := range slices.Chunk(literals, 2) {
				pair = append(pair, Word{})
				add(LiteralLine, pair[0].String()+", "+pair[1].String(), 0, 1)
			}
		}
		lines[i] = Line{InstructionLine, c.text(starts[i], slots-starts[i]), i, c.Origin}
	}
	return lines, slots
}

// text prints an instruction whose clause, if it has one, takes some slots from start on.
func (c *Control) text(start, slots int) string {
	switch op := c.Op; op {
	case RunALU, PushBeforeALU, PopAfterALU:
		return fmt.Sprintf("%v %d, @%d, KC0[%v], KC1[%v]", op, slots-1, start, c.Locks[0], c.Locks[1])
	case RunFetches:
		return fmt.Sprintf("%v %d @%d", op, len(c.Fetches)-1, start)
	case Store:
		ends := 0
		if c.EndsProgram {
			ends = 1
		}
		return fmt.Sprintf("%v %s, %v, %d", op, channelRun(c.Data, c.Words), c.Index, ends)
	case MaskedStore:
		return fmt.Sprintf("%v %vW, %v", op, c.Data, c.Index)
	case Push, Jump, Else, Pop:
		return fmt.Sprintf("%v @%d POP:%d", op, c.Target, c.Pops)
	case LoopStart, LoopBreak, LoopEnd:
		return fmt.Sprintf("%v @%d", op, c.Target)
	default:
		return op.String()
	}
}

func (l Lock) String() string {
	if l == (Lock{}) {
		return ""
	}
	return fmt.Sprintf("CB0:%d-%d", l.From, l.To)
}

func channelRun(from Reg, n int) string {
	return fmt.Sprintf("T%d.%s", from.Index(), channelNames[from.Channel():][:n])
}

func (f Fetch) String() string {
	return fmt.Sprintf("VTX_READ_%d %s, %v, %d, #%d", 8*f.Bytes, channelRun(f.Result, f.Words()), f.Address, f.Offset, f.Buffer)
}

func (w Word) String() string {
	switch {
	case w.Symbol != "" && w.Bits == 0:
		return "@" + w.Symbol
	case w.Symbol != "":
		return fmt.Sprintf("@%s%+d", w.Symbol, int32(w.Bits))
	}
	value := strings.ToLower(fmt.Sprintf("%e", math.Float32frombits(w.Bits)))
	return fmt.Sprintf("%d(%s)", int32(w.Bits), strings.TrimPrefix(value, "+"))
}

// text prints an instruction of a bundle. A star marks the last.
func (inst *ALU) text(last bool, literals []Word) string {
	text := inst.Op.String() + "   "
	if last {
		text = inst.Op.String() + " * "
	}
	text += inst.Result.text(nil) + ", "
	for _, s := range inst.Sources {
		text += s.text(literals) + ", "
	}
	text += guardNames[inst.Guard]
	if len(inst.Sources) < 3 {
		text += " "
	}
	return text + inst.Swizzle.String()
}

const masked = " (MASKED)"

var specialResults = map[Kind]string{Address: "AR.x", Predicate: "Pred,PredicateBit", ExecMask: "ExecMask,PredicateBit"}

func (o Operand) String() string { return o.text([]Word{o.Word}) }

func (o Operand) text(literals []Word) (text string) {
	channel := channelNames[o.Reg.Channel()]
	switch o.Kind {
	case Register:
		text = o.Reg.String()
	case Relative:
		text = fmt.Sprintf("T(%d + AR.x).%c+", o.Reg.Index(), channel)
	case Cached:
		text = fmt.Sprintf("KC%d[%d].%c", o.Reg/LockedWords, (o.Reg % LockedWords).Index(), channel)
	case Literal:
		text = "literal." + Slot(slices.Index(literals, o.Word)).String()
	case Inline:
		text = inlineNames[o.Word.Bits]
	case Previous:
		text = "PV." + string(channel)
		if Slot(o.Reg) == Trans {
			text = "PS"
		}
	case Masked:
		text = o.Reg.String() + masked
	default:
		text = specialResults[o.Kind] + masked
	}
	if o.Abs {
		text = "|" + text + "|"
	}
	if o.Neg {
		text = "-" + text
	}
	return text
}

// The hardware registers that a kernel's configuration sets.
const (
	resourcesRegister     = 0x288d4 // SQ_PGM_RESOURCES_LS: the registers, and from bit 8 the stack
	shaderControlRegister = 0x2880c
	localMemoryRegister   = 0x288e8
)

const (
	configSection = ".AMDGPU.config"
	paramsComment = "; arguments (offset:size):"
)

// Header prints what stands before the kernel's listing.
func (k *Kernel) Header() string {
	var text strings.Builder
	fmt.Fprintf(&text, "\t.section\t%s,\"\",@progbits\n", configSection)
	for _, word := range []int{resourcesRegister, k.Registers | k.Stack<<8, shaderControlRegister, 0, localMemoryRegister, 0} {
		fmt.Fprintf(&text, "\t.long\t%d\n", word)
	}
	fmt.Fprintf(&text, "\t.text\n\t.globl\t%s\n\t.p2align\t8\n\t.type\t%[1]s,@function\n%[1]s:\n%s", k.Name, paramsComment)
	for _, p := range k.Params {
		fmt.Fprintf(&text, " %d:%d", p.Offset, p.Size)
	}
	return text.String() + "\n"
}

// Footer prints what follows the kernel's listing.
func (k *Kernel) Footer() string {
	return fmt.Sprintf("\t.size\t%s, .-%[1]s\n\t.section\t.AMDGPU.csdata,\"\",@progbits\n\t;SQ_PGM_RESOURCES:STACK_SIZE = %d\n", k.Name, k.Stack)
}

// String prints the variable's directives.
func (d *Data) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "\t.type\t%s,@object\n\t.text\n\t.p2align\t4\n%[1]s:\n", d.Name)
	for row := range slices.Chunk(d.Bytes, 16) {
		numbers := make([]string, len(row))
		for i, b := range row {
			numbers[i] = strconv.Itoa(int(b))
		}
		fmt.Fprintf(&text, "\t.byte\t%s\n", strings.Join(numbers, ", "))
	}
	fmt.Fprintf(&text, "\t.size\t%s, %d\n", d.Name, len(d.Bytes))
	return text.String()
}

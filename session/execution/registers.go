package execution

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"wavestep/backend"
	"wavestep/backend/gcn/isa"
	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/session/view"
)

// specialRegisters are those without a number. A lane mask has two for a wave of 64 lanes.
var specialRegisters = []struct {
	name   string
	reg    isa.Reg
	isMask bool
}{
	{"exec", isa.Exec, true}, {"vcc", isa.VCC, true}, {"scc", isa.SCC, false}, {"m0", isa.M0, false},
	{"exec_lo", isa.Exec, false}, {"exec_hi", isa.ExecHi, false}, {"vcc_lo", isa.VCC, false}, {"vcc_hi", isa.VCCHi, false},
}

// listedSpecials is how many of those the pane shows.
const listedSpecials = 4

func regName(r isa.Reg) string {
	if r == isa.SCC {
		return "scc"
	}
	return r.String()
}

func regRun(first isa.Reg, n int) (regs []isa.Reg) {
	for i := range isa.Reg(n) {
		regs = append(regs, first+i)
	}
	return regs
}

// registers returns those of a name such as v3, s[4:5] or exec, or nil for any other word.
func (t *Timeline) registers(word string) ([]isa.Reg, error) {
	for _, special := range specialRegisters {
		if special.name == word && special.isMask {
			return regRun(special.reg, t.WaveSize()/32), nil
		} else if special.name == word {
			return regRun(special.reg, 1), nil
		}
	}
	letter, first, last, ok := isa.SplitRange(word)
	if !ok {
		return nil, nil
	}
	owned := slices.DeleteFunc(slices.Collect(t.tape.machine.Registers()), func(r isa.Reg) bool { return !strings.HasPrefix(r.String(), letter) })
	switch {
	case first > last:
		return nil, fmt.Errorf("%s names no register; the lower number comes first", word)
	case len(owned) == 0:
		return nil, fmt.Errorf("the kernel has no %s, nor any register of that kind", word)
	case last >= len(owned):
		return nil, fmt.Errorf("the kernel has no %s%d; its last is %v", letter, last, owned[len(owned)-1])
	}
	return owned[first : last+1], nil
}

// Names reports whether a word stands for registers, or for an IR value.
func (t *Timeline) Names(word string) bool {
	regs, err := t.registers(word)
	return regs != nil || err != nil || strings.HasPrefix(word, "%")
}

// RegisterNames lists the kernel's registers, the special ones first.
func (t *Timeline) RegisterNames() (names []string) {
	for _, special := range specialRegisters[:listedSpecials] {
		names = append(names, special.name)
	}
	for r := range t.tape.machine.Registers() {
		names = append(names, r.String())
	}
	return names
}

// Reading is a number in one or two registers of the wave shown.
type Reading struct {
	Name string
	// Holds names the IR values that it is known to be.
	Holds string
	// Values has one for each lane, or only one if the registers are scalar.
	Values []uint64
	Format Format
	Width  int
	// Loading is set while a load into it has not been waited for.
	Loading bool

	regs []isa.Reg
}

// Spell words one of its values.
func (r Reading) Spell(i int) string { return r.Format.Spell(r.Values[i], r.Width) }

// Within is [Reading.Spell] for a column. A float gives up digits to fit.
func (r Reading) Within(i, columns int) string {
	text := r.Spell(i)
	for digits := 7; len(text) > columns && r.Format == Float && digits > 0; digits-- {
		text = strconv.FormatFloat(fp.OfWidth(r.Width).Float(r.Values[i]), 'g', digits, r.Width)
	}
	return text
}

// InFull is [Reading.Spell] where nothing else says the format.
func (r Reading) InFull(i int) string {
	if r.Format == Hex {
		return "0x" + r.Spell(i)
	}
	return r.Spell(i)
}

// Read returns what registers or an IR value hold, as one reading for each number in them.
func (t *Timeline) Read(word string, format Format) (readings []Reading, err error) {
	regs, err := t.registers(word)
	var typ *ir.Type
	if regs == nil && err == nil {
		var first view.Word
		regs, first, err = t.value(word)
		typ = first.Type
	}
	if err != nil {
		return nil, err
	}
	size := 1
	if _, width := formatOf(orPointer(typ)); width > 32 || len(regs) == 2 && (typ == nil || !typ.IsVector() && !typ.IsAggregate()) {
		size = 2
	}
	for part := range slices.Chunk(regs, size) {
		readings = append(readings, t.read(part, typ, format))
	}
	return readings, nil
}

func orPointer(t *ir.Type) *ir.Type {
	if t == nil {
		return ir.Pointer(ir.FlatSpace)
	}
	return t
}

// read takes one or two registers, which hold a value of a type if that is not nil.
func (t *Timeline) read(regs []isa.Reg, typ *ir.Type, format Format) Reading {
	w, pc := t.wave(), t.PC()
	r := Reading{Name: regName(regs[0]), Values: make([]uint64, 1), Format: format, Width: 32 * len(regs), regs: regs}
	if len(regs) == 2 {
		r.Name += ":" + regName(regs[1])
		if regs[1] == regs[0]+1 {
			r.Name = regs[0].Range(2)
		}
	}
	if slices.ContainsFunc(regs, isa.Reg.IsVector) {
		r.Values = make([]uint64, t.WaveSize())
	}
	var active []uint32
	for lane := range r.Values {
		for i, reg := range regs {
			r.Values[lane] |= uint64(laneOf(w, reg, lane)) << (32 * i)
		}
		if len(r.Values) == 1 || w.Exec()>>lane&1 != 0 {
			active = append(active, uint32(r.Values[lane]))
		}
	}
	words := t.code.wordsIn(regs[0], pc)
	r.Holds = spellWords(words)
	if len(regs) == 2 {
		r.Holds = ""
		for _, low := range words {
			high := view.Word{Value: low.Value, Type: low.Type, Index: 1, Count: 2}
			if low.Index == 0 && slices.Contains(t.code.wordsIn(regs[1], pc), high) {
				r.Holds = low.Value
			}
		}
	}
	if typ == nil && r.Holds != "" {
		typ = words[0].Type
	}
	own, width := formatOf(orPointer(typ))
	switch {
	case format != Auto:
	case typ != nil && width > 0 && width <= r.Width:
		r.Format, r.Width = own, width
	case typ != nil || len(regs) == 2 || !regs[0].IsVector() && !regs[0].IsSGPR() && regs[0] != isa.SCC:
		r.Format = Hex
	default:
		r.Format = guess(active)
	}
	for _, pending := range w.Pending() {
		for _, reg := range regs {
			r.Loading = r.Loading || t.code.Code[pending.Inst].Dst[0].Overlaps(new(isa.R(reg, 1)))
		}
	}
	return r
}

// Changed returns the lanes in which the last instruction of the wave shown changed a reading.
func (t *Timeline) Changed(r Reading) (lanes uint64) {
	for _, reg := range r.regs {
		lanes |= t.lastStep().changed[reg]
	}
	return lanes
}

// Operand returns the name of the register that the wave shown has just changed or, failing that, is about to write,
// or else the last VGPR that it is about to read; or "".
func (t *Timeline) Operand() string {
	best := isa.Reg(isa.NumRegs)
	for reg, lanes := range t.lastStep().changed {
		if lanes != 0 && (reg.IsVector() || reg.IsSGPR()) {
			best = min(best, reg)
		}
	}
	if dst := t.code.Code[t.PC()].Dst[0]; best == isa.NumRegs && dst.Kind == isa.Register && (dst.Reg.IsVector() || dst.Reg.IsSGPR()) {
		best = dst.Reg
	}
	for _, src := range slices.Backward(t.code.Code[t.PC()].Src[:]) {
		if best == isa.NumRegs && src.Kind == isa.Register && src.Reg.IsVector() {
			best = src.Reg
		}
	}
	if best == isa.NumRegs {
		return ""
	}
	return best.String()
}

// lanesPerRow is how many values `print` puts in a line.
const lanesPerRow = 8

// Print words a reading. The lanes that exec switches off stand in parentheses.
func (t *Timeline) Print(r Reading) string {
	text := r.Name
	if r.Holds != "" {
		text += " (" + r.Holds + ")"
	}
	loading := ""
	if r.Loading {
		loading = "; its load has not been waited for"
	}
	if len(r.Values) == 1 {
		return text + " = " + r.InFull(0) + loading + "\n"
	}
	exec, width := t.Exec(), 0
	text += fmt.Sprintf(" as %v, %d of %d lanes on%s\n", r.Format, bits.OnesCount64(exec), len(r.Values), loading)
	cells := make([]string, max(bits.Len64(t.Launched()|exec), 1)) // the lanes beyond have no work-item
	for lane := range cells {
		cells[lane] = r.Spell(lane) + " "
		if exec>>lane&1 == 0 {
			cells[lane] = "(" + r.Spell(lane) + ")"
		}
		width = max(width, len(cells[lane]))
	}
	for first := 0; first < len(cells); first += lanesPerRow {
		row := fmt.Sprintf("  %2d:", first)
		for _, cell := range cells[first:min(first+lanesPerRow, len(cells))] {
			row += fmt.Sprintf(" %*s", width, cell)
		}
		text += strings.TrimRight(row, " ") + "\n"
	}
	return text
}

// Data returns a reading for programs: a number, or a list with one for each lane.
func (r Reading) Data() any {
	if len(r.Values) == 1 {
		return r.Values[0]
	}
	return r.Values
}

// WaveLine is one wave of the group that is running.
type WaveLine struct {
	Group int   `json:"group"`
	Wave  int   `json:"wave"`
	State State `json:"state"`
	// Number is that of its instruction within the function. At a barrier it is the barrier's.
	Function string `json:"function"`
	Number   int    `json:"number"`
	Inst     string `json:"inst"`
	Source   string `json:"source,omitempty"`
	Exec     uint64 `json:"exec"`
	Pending  int    `json:"pending"`
}

// Waves returns those of the group that is running.
func (t *Timeline) Waves() (lines []WaveLine) {
	for _, w := range t.now().Waves() {
		pc := t.pcOf(w)
		if w.State() == backend.AtBarrier {
			pc = w.PC() - 1
		}
		f := t.code.functionAt(pc)
		lines = append(lines, WaveLine{t.tape.group(), w.Index(), t.stateOf(w), f.name, pc - f.first, t.code.text(pc), t.code.place(pc).String(), w.Exec(), len(w.Pending())})
	}
	return lines
}

// Counter is one of a wave's counters, with the memory operations that it has not waited for, oldest first.
type Counter struct {
	Name    string   `json:"name"`
	Pending []Flight `json:"pending"`
}

// Flight is a memory operation, with the event just before it was issued.
type Flight struct {
	Seq  int    `json:"seq"`
	Inst string `json:"inst"`
}

// Counters returns those of the wave shown.
func (t *Timeline) Counters() (counters []Counter) {
	pending := t.wave().Pending()
	for c := range isa.NumCounters {
		counter := Counter{t.tape.machine.Set().Counter(c).Name, []Flight{}}
		for _, p := range pending {
			if p.Counter == c {
				counter.Pending = append(counter.Pending, Flight{int(p.Step), t.code.describe(p.Inst)})
			}
		}
		slices.SortStableFunc(counter.Pending, func(a, b Flight) int { return a.Seq - b.Seq })
		if len(counter.Pending) > 0 || counter.Name != "" && !slices.Contains([]isa.Counter{isa.ExpCnt, isa.SampleCnt, isa.BVHCnt}, c) { // those serve graphics
			counters = append(counters, counter)
		}
	}
	return counters
}

package mir

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

// Demand is a number of registers of each bank.
type Demand [2]int

// Registers returns the demand in the terms that IR analyses use.
func (d Demand) Registers() analysis.Registers {
	return analysis.Registers{VGPRs: d[Vector], SGPRs: d[Scalar]}
}

// Max returns the greater number for each bank.
func (d Demand) Max(e Demand) Demand { return Demand{max(d[0], e[0]), max(d[1], e[1])} }

// exceeds orders by vector registers, which are the scarcer, and then by scalar ones.
func (d Demand) exceeds(e Demand) bool {
	return cmp.Or(cmp.Compare(d[Vector], e[Vector]), cmp.Compare(d[Scalar], e[Scalar])) > 0
}

// Peak is the detail of a pressure event: the most registers in use so far.
type Peak struct {
	analysis.Registers
	At *Inst
}

// Peak returns the two counts.
func (p Peak) Peak() (vgprs, sgprs int) { return p.VGPRs, p.SGPRs }

func (p Peak) String() string {
	return fmt.Sprintf("pressure reaches %d VGPRs and %d SGPRs at %v", p.VGPRs, p.SGPRs, p.At)
}

// Pressure tells how many registers are in use at each instruction: just after
// it, with its results, or just before it if that is more. It counts temps until
// the function has left SSA form, and registers from then on. The function may be
// in the middle of a stage.
type Pressure struct {
	fn       *Function
	live     *Liveness
	name     naming
	physical bool
	// classes is by variable: a temp, or one more than a register's number.
	classes []Class
	at      []Demand // by instruction ID
	peak    Demand
	peakAt  *Inst
}

// NewPressure measures a function as it is now.
func NewPressure(f *Function) *Pressure {
	p := &Pressure{fn: f, name: byTemp, physical: f.allocated(), at: make([]Demand, f.NumInsts())}
	if p.physical {
		p.nameRegisters()
	} else {
		p.classes = make([]Class, f.NumTemps())
		for t := range p.classes {
			p.classes[t] = f.temps[t].class
		}
	}
	p.live = newLiveness(f, len(p.classes), p.name)
	walk := pressureWalk{Pressure: p, set: TempSet{place: make([]int32, len(p.classes))}}
	for _, b := range f.blocks {
		walk.start(b)
		for inst := b.last; inst != nil; inst = inst.prev {
			walk.each(inst.Defs, walk.add)
			after := walk.total
			walk.stepOver(inst)
			p.at[inst.id] = after.Max(walk.total)
			p.peak = p.peak.Max(p.at[inst.id])
		}
	}
	for inst := range f.Insts() {
		if p.peakAt == nil || p.at[inst.id].exceeds(p.at[p.peakAt.id]) {
			p.peakAt = inst
		}
	}
	return p
}

// allocated reports whether every temp has been given its register.
func (f *Function) allocated() bool {
	assigned := false
	for inst := range f.Insts() {
		for _, operands := range [...][]Operand{inst.Defs, inst.Args} {
			for _, o := range operands {
				if o.IsTemp() && o.Flags&Assigned == 0 {
					return false
				}
				assigned = assigned || o.IsTemp()
			}
		}
	}
	return assigned
}

// nameRegisters makes a variable of each register that holds a temp somewhere.
func (p *Pressure) nameRegisters() {
	p.classes = make([]Class, NumRegs+1)
	for inst := range p.fn.Insts() {
		for _, o := range slices.Concat(inst.Defs, inst.Args) {
			for r := o.Reg; o.IsTemp() && r < o.Reg+Reg(o.Class.Size); r++ {
				p.classes[r+1] = Class{o.Class.Bank, 1}
			}
		}
	}
	p.name = func(o *Operand) (Temp, int) {
		if !o.HasReg() || p.classes[o.Reg+1].Size == 0 {
			return 0, 0
		}
		return Temp(o.Reg + 1), int(o.Class.Size)
	}
}

// Liveness returns the liveness behind the measure, for a function still in SSA form.
func (p *Pressure) Liveness() *Liveness { return p.live }

// At returns the pressure at an instruction; it is zero for one that is not in the function.
func (p *Pressure) At(inst *Inst) Demand {
	if int(inst.id) >= len(p.at) {
		return Demand{}
	}
	return p.at[inst.id]
}

// Peak returns the most registers of each bank that are ever in use.
func (p *Pressure) Peak() Demand { return p.peak }

// PeakAt returns the first instruction with the most vector registers and, among
// those, the most scalar ones. It returns nil for a function without instructions.
func (p *Pressure) PeakAt() *Inst { return p.peakAt }

// Report records a pressure event at each new peak, in the order of the code.
func (p *Pressure) Report() {
	if p.fn.rec == nil {
		return
	}
	var peak Demand
	for inst := range p.fn.Insts() {
		if higher := peak.Max(p.at[inst.id]); higher != peak {
			peak = higher
			p.fn.rec.Emit(trace.Pressure, inst.Ref(), Peak{peak.Registers(), inst})
		}
	}
}

// LiveValue is a temp or a register that is in use.
type LiveValue struct {
	Name  string // "%12" or "v3"
	Class Class
	Holds ir.Value // may be nil
}

// Live returns what makes up the pressure at an instruction, the largest first.
func (p *Pressure) Live(inst *Inst) []LiveValue {
	if inst == nil || p.live.Graphs[0].Node(inst.block) == graph.None {
		return nil
	}
	walk := pressureWalk{Pressure: p}
	walk.start(inst.block)
	for later := inst.block.last; later != inst; later = later.prev {
		walk.stepOver(later)
	}
	walk.each(inst.Defs, walk.add)
	after, total := slices.Clone(walk.set.Members()), walk.total
	walk.stepOver(inst)
	var values []LiveValue
	for _, bank := range [...]Bank{Vector, Scalar} {
		members := walk.set.Members()
		if total[bank] == p.at[inst.id][bank] {
			members = after
		}
		values = append(values, p.valuesAmong(members, bank)...)
	}
	return values
}

// LiveOut returns what is in use in one bank at the end of a block, the largest first.
func (p *Pressure) LiveOut(b *Block, bank Bank) []LiveValue {
	return p.valuesAmong(p.live.Out(b), bank)
}

func (p *Pressure) valuesAmong(variables []Temp, bank Bank) []LiveValue {
	var operands []Operand
	for _, t := range slices.Sorted(slices.Values(variables)) {
		switch class := p.classes[t]; {
		case class.Bank != bank || class.Size == 0:
		case p.physical:
			operands = append(operands, Phys(Reg(t-1), class))
		default:
			operands = append(operands, p.fn.Operand(t))
		}
	}
	slices.SortStableFunc(operands, func(a, b Operand) int { return cmp.Compare(b.Class.Size, a.Class.Size) })
	values := make([]LiveValue, len(operands))
	for i, o := range operands {
		values[i] = LiveValue{p.fn.spell(o), o.Class, p.fn.Holds(o.Temp)}
	}
	return values
}

// pressureWalk is what is live at one point of a backward walk.
type pressureWalk struct {
	*Pressure
	set   TempSet
	total Demand
}

func (w *pressureWalk) start(b *Block) {
	w.set.Reset()
	w.total = Demand{}
	for _, t := range w.live.Out(b) {
		w.add(t)
	}
}

func (w *pressureWalk) add(t Temp) {
	if class := w.classes[t]; w.set.Add(t) {
		w.total[class.Bank] += int(class.Size)
	}
}

func (w *pressureWalk) remove(t Temp) {
	if class := w.classes[t]; w.set.Remove(t) {
		w.total[class.Bank] -= int(class.Size)
	}
}

func (w *pressureWalk) each(operands []Operand, visit func(Temp)) {
	for k := range operands {
		first, count := w.name(&operands[k])
		for t := first; t < first+Temp(count); t++ {
			visit(t)
		}
	}
}

// stepOver moves the point from after an instruction to before it.
func (w *pressureWalk) stepOver(inst *Inst) {
	w.each(inst.Defs, w.remove)
	if !inst.IsPhi() {
		w.each(inst.Args, w.add)
	}
}

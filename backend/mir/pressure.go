package mir

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/analysis"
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

// newPeak is the detail of a pressure event: the most registers in use so far.
type newPeak struct {
	analysis.Registers
	at *Inst
}

// Peak returns the two counts.
func (p newPeak) Peak() (vgprs, sgprs int) { return p.VGPRs, p.SGPRs }

func (p newPeak) String() string {
	return fmt.Sprintf("pressure reaches %d VGPRs and %d SGPRs at %v", p.VGPRs, p.SGPRs, p.at)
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
	into    []Demand // by node
	peak    Demand
}

// NewPressure measures a function as it is now.
func NewPressure(f *Function) *Pressure {
	p := &Pressure{fn: f, name: byTemp, physical: f.allocated(),
		at: make([]Demand, f.NumInsts()), into: make([]Demand, len(f.blocks))}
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
	var held LiveSet // what the walk holds between blocks
	for _, b := range slices.Backward(slices.Concat(f.AlikeBlocks()...)) {
		walk.change(held, p.live.Out(b))
		for inst := b.last; inst != nil; inst = inst.prev {
			walk.each(inst.Defs, walk.add)
			after := walk.total
			walk.stepOver(inst)
			p.at[inst.id] = after.Max(walk.total)
			p.peak = p.peak.Max(p.at[inst.id])
		}
		held, p.into[p.live.node(b)] = p.live.In(b), walk.total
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

// Into returns what is live into a block, its phis aside.
func (p *Pressure) Into(b *Block) Demand { return p.into[p.live.node(b)] }

// Peak returns the most registers of each bank that are ever in use.
func (p *Pressure) Peak() Demand { return p.peak }

// Report records a pressure event at each new peak, in the order of the code.
func (p *Pressure) Report() {
	if p.fn.rec == nil {
		return
	}
	var peak Demand
	for inst := range p.fn.Insts() {
		if higher := peak.Max(p.at[inst.id]); higher != peak {
			peak = higher
			p.fn.rec.Emit(trace.Pressure, inst.Ref(), newPeak{peak.Registers(), inst})
		}
	}
}

// LiveValue is a temp or a register that is in use.
type LiveValue struct {
	Name  string // "%12" or "v3"
	Class Class
}

// Live returns what makes up the pressure at an instruction, the largest first.
func (p *Pressure) Live(inst *Inst) []LiveValue {
	if inst == nil || p.live.node(inst.block) == graph.None {
		return nil
	}
	walk := pressureWalk{Pressure: p}
	walk.change(LiveSet{}, p.live.Out(inst.block))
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
	return p.valuesAmong(slices.Collect(p.live.Out(b).All()), bank)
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
		values[i] = LiveValue{p.fn.spell(o), o.Class}
	}
	return values
}

// pressureWalk is what is live at one point of a backward walk.
type pressureWalk struct {
	*Pressure
	set   TempSet
	total Demand
}

// change makes a walk that holds one set hold another.
func (w *pressureWalk) change(from, to LiveSet) {
	for t := range from.Without(to) {
		w.remove(t)
	}
	for t := range to.Without(from) {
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

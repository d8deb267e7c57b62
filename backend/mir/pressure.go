package mir

import (
	"cmp"
	"slices"

	"wavestep/analysis"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

// newPeak is the detail of a pressure event: the most registers in use so far.
type newPeak struct {
	analysis.Registers
	at *Inst
}

// Peak returns the two counts.
func (p newPeak) Peak() (vgprs, sgprs int) { return p.VGPRs, p.SGPRs }

func (p newPeak) String() string { return trace.Text(p) }

func (p newPeak) AppendTo(out []byte) []byte {
	return trace.Appendf(out, "pressure reaches %d VGPRs and %d SGPRs at %v", p.VGPRs, p.SGPRs, p.at)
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
	// padded is set if some temp counts for more than its size.
	padded bool
	// classes is by variable: a temp, or one more than a register's number.
	classes []Class
	at      []analysis.Registers // by instruction ID
	into    []analysis.Registers // by node
	peak    analysis.Registers
}

// NewPressure measures a function as it is now.
func NewPressure(f *Function) *Pressure {
	return NewPaddedPressure(f, func(class Class) Class { return class })
}

// NewPaddedPressure is [NewPressure] for a target on which a temp may keep more registers
// from others than it has. pad returns the class that one of a class counts as.
func NewPaddedPressure(f *Function, pad func(Class) Class) *Pressure {
	p := &Pressure{fn: f, name: byTemp, physical: f.allocated(),
		at: make([]analysis.Registers, f.NumInsts()), into: make([]analysis.Registers, len(f.blocks))}
	if p.physical {
		p.nameRegisters()
	} else {
		p.classes = make([]Class, f.NumTemps())
		for t := range p.classes {
			p.classes[t] = pad(f.classes[t])
			p.padded = p.padded || p.classes[t] != f.classes[t]
		}
	}
	p.live = newLiveness(f, len(p.classes), p.name)
	walk := pressureWalk{Pressure: p, set: TempSet{sparse: make([]int32, len(p.classes))}}
	var held LiveSet // what the walk holds between blocks
	for _, b := range slices.Backward(slices.Concat(f.AlikeBlocks()...)) {
		walk.change(held, p.live.Out(b))
		for inst := b.last; inst != nil; inst = inst.prev {
			walk.each(inst.Defs(), walk.add)
			after := walk.total
			walk.stepOver(inst)
			p.at[inst.id] = after.Max(walk.total)
			p.peak = p.peak.Max(p.at[inst.id])
		}
		held = p.live.In(b)
		p.into[p.live.node(b)] = walk.total
	}
	return p
}

// allocated reports whether every temp has been given its register.
func (f *Function) allocated() bool {
	assigned := false
	for inst := range f.Insts() {
		for _, o := range inst.Operands() {
			if o.IsTemp() && o.Flags&Assigned == 0 {
				return false
			}
			assigned = assigned || o.IsTemp()
		}
	}
	return assigned
}

// nameRegisters makes a variable of each register that holds a temp somewhere.
func (p *Pressure) nameRegisters() {
	p.classes = make([]Class, NumRegs+1)
	for inst := range p.fn.Insts() {
		for _, o := range inst.Operands() {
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
func (p *Pressure) At(inst *Inst) analysis.Registers {
	if int(inst.id) >= len(p.at) {
		return analysis.Registers{}
	}
	return p.at[inst.id]
}

// Into returns what is live into a block, its phis aside.
func (p *Pressure) Into(b *Block) analysis.Registers { return p.into[p.live.node(b)] }

// Peak returns the most registers of each bank that are ever in use.
func (p *Pressure) Peak() analysis.Registers { return p.peak }

// Report records a pressure event at each new peak, in the order of the code.
func (p *Pressure) Report() {
	if p.fn.rec == nil {
		return
	}
	if p.padded {
		p = NewPressure(p.fn) // events agree with the panes
	}
	var peak analysis.Registers
	for inst := range p.fn.Insts() {
		if higher := peak.Max(p.at[inst.id]); higher != peak {
			peak = higher
			p.fn.rec.Emit(trace.Pressure, inst.Ref(), newPeak{peak, inst})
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
	walk.each(inst.Defs(), walk.add)
	after, total := slices.Clone(walk.set.Members()), walk.total
	walk.stepOver(inst)
	var values []LiveValue
	for _, bank := range [...]Bank{Vector, Accumulator, Scalar} {
		members := walk.set.Members()
		if total.Of(bank) == p.at[inst.id].Of(bank) {
			members = after
		}
		values = append(values, p.valuesAmong(members, bank)...)
	}
	return values
}

// LiveOut returns what is in use along one graph at the end of a block: bank by bank, the largest first.
func (p *Pressure) LiveOut(b *Block, kind GraphKind) (values []LiveValue) {
	out := slices.Collect(p.live.Out(b).All())
	for bank := range Bank(NumBanks) {
		if GraphOf(bank) == kind {
			values = append(values, p.valuesAmong(out, bank)...)
		}
	}
	return values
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
		values[i] = LiveValue{string(p.fn.appendOperand(nil, &o)), o.Class}
	}
	return values
}

// pressureWalk is what is live at one point of a backward walk.
type pressureWalk struct {
	*Pressure
	set   TempSet
	total analysis.Registers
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
	if w.set.Add(t) {
		w.total = w.total.With(w.classes[t].Bank, int(w.classes[t].Size))
	}
}

func (w *pressureWalk) remove(t Temp) {
	if w.set.Remove(t) {
		w.total = w.total.With(w.classes[t].Bank, -int(w.classes[t].Size))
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
	w.each(inst.Defs(), w.remove)
	if !inst.IsPhi() {
		w.each(inst.Args(), w.add)
	}
}

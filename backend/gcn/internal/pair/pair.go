// Package pair joins two vector instructions into one VOPD instruction, which issues both at once.
// gfx11 and gfx12 have those in waves of 32 lanes. The registers decide which two may join, so this follows allocation.
package pair

import (
	"slices"

	"wavestep/backend/gcn/internal/depgraph"
	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// reach is how many instructions ahead a partner may stand.
const reach = 12

type pairer struct {
	f     *machine.Function
	costs *machine.Costs
	// ready is when each register has its value, and now when the next instruction issues, as for one wave alone.
	ready [isa.NumRegs]int
	now   int
}

// Run pairs the instructions of a function whose instructions are all real, but for scheduling barriers.
func Run(f *machine.Function) {
	if !f.Set.Info(isa.VMovB32).Has(isa.DualX) {
		return
	}
	p := &pairer{f: f, costs: machine.CostsOf(f.Set)}
	for _, b := range f.Blocks() {
		for inst := b.First(); inst != nil; inst = inst.Next() {
			p.now = max(p.now, p.operandsAt(inst))
			if first, ok := half(inst); ok {
				p.findPartner(inst, &first)
			}
			p.issue(inst)
		}
	}
}

func (p *pairer) operandsAt(inst *mir.Inst) (at int) {
	for k := range inst.Args() {
		if arg := &inst.Args()[k]; arg.HasReg() {
			at = max(at, slices.Max(p.ready[arg.Reg:][:max(arg.Class.Size, 1)]))
		}
	}
	return at
}

func (p *pairer) issue(inst *mir.Inst) {
	if inst.Op.IsPseudo() {
		return
	}
	cost := p.costs.Of(machine.Opcode(inst))
	switch format := machine.Info(inst).Format; {
	case format == isa.DS:
		cost.Latency = p.f.Set.Costs().LocalLatency
	case format == isa.SMEM || format.IsVMEM():
		cost.Latency = p.f.Set.Costs().VectorL2
	}
	for _, def := range inst.Defs() {
		for r := range mir.Reg(def.Class.Size) {
			p.ready[def.Reg+r] = p.now + cost.Latency
		}
	}
	p.now += cost.Issue
}

// half returns an instruction as it would be in a pair, if it can be in one.
func half(inst *mir.Inst) (isa.Inst, bool) {
	if inst.Extra != nil || !machine.Info(inst).Is(isa.HasDual) && machine.Opcode(inst) != isa.VFmaF32 {
		return isa.Inst{}, false
	}
	in := machine.Hardware(inst)
	machine.Shorten(&in)
	// A half has room for one SGPR or literal.
	scalars := 0
	for _, o := range in.Srcs() {
		if o.Kind == isa.Symbol {
			return in, false
		}
		if o.IsScalarReg() || o.Kind == isa.Constant && !isa.IsInline(o.Value, isa.B32) {
			scalars++
		}
	}
	return in, in.Enc == isa.E32 && in.Info().Has(isa.DualY) && scalars <= 1
}

// findPartner moves up the first later instruction that may issue with one, and whose operands will be there.
func (p *pairer) findPartner(inst *mir.Inst, first *isa.Inst) {
	var read, written mir.RegSet // by those that a partner overtakes
	machine.AddRegs(&written, inst.Defs())
	other := inst.Next()
	for n := 0; n < reach && other != nil && mayOvertake(other); n, other = n+1, other.Next() {
		if len(other.Defs()) == 1 && (other.Defs()[0].Reg^inst.Defs()[0].Reg)&1 != 0 && p.operandsAt(other) <= p.now+n+1 &&
			!touches(other.Args(), &written) && !touches(other.Defs(), &written) && !touches(other.Defs(), &read) && p.join(inst, first, other) {
			return
		}
		machine.AddRegs(&read, other.Args())
		machine.AddRegs(&written, other.Defs())
	}
}

// mayOvertake reports whether the operands of an instruction show all that it has to do with vector arithmetic.
func mayOvertake(inst *mir.Inst) bool {
	info := machine.Info(inst)
	if inst.Op == machine.SchedBarrier {
		return !depgraph.StopsVectorALU(inst)
	}
	if inst.Memory.IsPlain() {
		return !inst.Op.IsPseudo()
	}
	return (info.Format.IsVALU() || info.Format.IsSALU()) && !info.Is(isa.SideEffects|isa.Branch|isa.Call|isa.Terminator) && !effect.SetsMode(inst) &&
		info.Writes&(isa.WithExec|isa.WithVCC) == 0 && info.Reads&isa.WithM0 == 0 && info.Op != isa.VSwapB32 && !slices.ContainsFunc(inst.Defs(), machine.IsExec)
}

func touches(operands []mir.Operand, set *mir.RegSet) bool {
	return slices.ContainsFunc(operands, func(o mir.Operand) bool { return o.HasReg() && set.HasAny(o.Reg, int(o.Class.Size)) })
}

// join makes one instruction of two, if some order of them and of their sources suits the register banks.
func (p *pairer) join(inst *mir.Inst, first *isa.Inst, other *mir.Inst) bool {
	second, ok := half(other)
	if !ok {
		return false
	}
	dual, ok := arrange(*first, second)
	return ok && p.f.Rewrite("pair", inst, func() {
		inst.Set(mir.Content{Op: inst.Op, Defs: slices.Concat(inst.Defs(), other.Defs()), Args: slices.Concat(inst.Args(), other.Args()), Extra: &machine.Dual{Inst: dual}})
		other.Erase()
	}, "%v issues together with %v", inst, other)
}

// arrange returns the VOPD instruction of two independent ones.
func arrange(x, y isa.Inst) (isa.Inst, bool) {
	if !x.Info().Has(isa.DualX) {
		x, y = y, x
	}
	// The first half must not overwrite a source of the second.
	if !x.Info().Has(isa.DualX) || slices.ContainsFunc(y.Srcs(), func(o isa.Operand) bool { return o.Overlaps(&x.Dst[0]) }) {
		return isa.Inst{}, false
	}
	x.Enc, y.Enc, x.Y = isa.DualX, isa.DualY, &y
	// This goes through all four orders of the sources.
	for _, next := range [...]*isa.Inst{&y, &x, &y, nil} {
		if !sharesBank(&x.Src[0], &y.Src[0]) && !sharesBank(&x.Src[1], &y.Src[1]) && x.Validate() == nil {
			return x, true
		}
		if next != nil {
			commute(next)
		}
	}
	return isa.Inst{}, false
}

// sharesBank reports whether two sources are VGPRs of one bank. gfx12's manual lets them be the same one, but LLVM's assembler does not.
func sharesBank(a, b *isa.Operand) bool {
	return a.IsVGPR() && b.IsVGPR() && (a.Reg^b.Reg)&3 == 0
}

// commute exchanges the sources of a half, if it can have that.
func commute(in *isa.Inst) {
	if swapped := in.Info().Swapped; swapped != isa.Invalid && in.Src[0].IsVGPR() && in.Set.Info(swapped).Has(in.Enc) {
		in.Op, in.Src[0], in.Src[1] = swapped, in.Src[1], in.Src[0]
	}
}

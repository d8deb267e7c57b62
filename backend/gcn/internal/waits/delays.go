package waits

// From gfx11 on, a vector instruction that lacks an operand stalls in the ALU, and other waves with it.
// An s_delay_alu before it names the instruction that it depends on, so that the wave stands back instead.

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// The fields of s_delay_alu, which serves one instruction and another that follows within longestSkip.
const (
	skipShift, secondShift = 4, 7
	longestSkip            = 5
	// leastDelay is the shortest stall that is worth an instruction.
	leastDelay = 2
)

// units says for the vector and the transcendental unit how s_delay_alu names its last instruction, and how far it counts back.
var units = [...]struct{ code, reach int }{{1, 4}, {5, 3}}

// result is the latest write of a register by vector arithmetic.
type result struct {
	ready int
	// number counts the instructions of its unit from 1.
	unit, number int
}

// delays follows one wave through the code, as if it never branched or waited for memory.
type delays struct {
	f       *machine.Function
	costs   *machine.Costs
	results [isa.NumRegs]result
	issued  [len(units)]int
	pipes   [isa.NumPipes]int
	now     int
	// open is an s_delay_alu with room for a second instruction, or nil, and since counts those that have followed it.
	open  *mir.Inst
	since int
}

func announceDelays(f *machine.Function) {
	d := &delays{f: f, costs: machine.CostsOf(f.Set)}
	for _, b := range f.Blocks() {
		d.open = nil
		for inst := range b.Insts() {
			d.pass(inst)
		}
	}
}

func (d *delays) pass(inst *mir.Inst) {
	info := machine.Info(inst)
	if inst.Op.IsPseudo() || info.Is(isa.Call|isa.Terminator) {
		d.open, d.now = nil, d.now+d.f.Set.Costs().VectorHit // longer than any arithmetic
		return
	}
	cost := d.costs.Of(info.Op)
	d.now = max(d.now, d.pipes[cost.Pipe])
	var last result
	for k := range inst.Args() {
		arg := &inst.Args()[k]
		for r := arg.Reg; arg.HasReg() && r < arg.Reg+mir.Reg(arg.Class.Size); r++ {
			if d.results[r].ready > last.ready {
				last = d.results[r]
			}
		}
	}
	if before := inst.Prev(); info.Format.IsVALU() && (before == nil || machine.Opcode(before) != isa.SWaitcntDepctr) {
		d.announce(inst, last)
	}
	if last.ready > 0 {
		d.now = max(d.now, last.ready+cost.Lead)
	}
	var made result
	if info.Format.IsVALU() {
		if info.Is(isa.Transcendental) {
			made.unit = 1
		}
		d.issued[made.unit]++
		made.ready, made.number = d.now+cost.Latency, d.issued[made.unit]
	}
	for _, def := range inst.Defs() {
		for r := range mir.Reg(def.Class.Size) {
			d.results[def.Reg+r] = made
		}
	}
	d.pipes[cost.Pipe] = d.now + cost.Busy
	d.now += cost.Issue
	d.since++
}

// announce names the result that an instruction would stall for.
func (d *delays) announce(inst *mir.Inst, needed result) {
	stall, back, unit := needed.ready-d.now, d.issued[needed.unit]-needed.number, units[needed.unit]
	if stall <= 0 || back >= unit.reach {
		return
	}
	code := int64(unit.code + back)
	content := func(operand int64) mir.Content { return machine.Effect(isa.SDelayAlu, mir.Imm(operand, 1)) }
	switch open := d.open; {
	case open != nil && d.since <= longestSkip:
		d.f.Rewrite("delay", inst, func() {
			open.Set(content(open.Args()[0].Value() | int64(d.since)<<skipShift | code<<secondShift))
			d.open = nil
		}, "%v would stall the ALU for about %d cycles: the s_delay_alu before it says so too", inst, stall)
	case stall >= leastDelay:
		d.f.Rewrite("delay", inst, func() {
			d.open, d.since = mir.Insert(mir.Before(inst), inst.Source(), content(code)), 0
		}, "%v would stall the ALU for about %d cycles: s_delay_alu lets other waves have them", inst, stall)
	}
}

package waits

import (
	"fmt"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/trace"
)

// A counter rises when a memory operation is issued and falls when one completes.
// Vector memory completes in order, and so does LDS, so a load is done once the counter
// is no higher than the number of such operations since. Scalar loads complete in any
// order and flat ones on either counter: while one is under way, only zero says anything.

// The two counters that code has to wait on.
const (
	vm = iota
	lgkm
)

var (
	counterBits = [...]isa.Counters{vm: isa.VMCnt, lgkm: isa.LGKMCnt}
	noWait      = counts{vm: isa.MaxVMCnt, lgkm: isa.MaxLGKMCnt}
)

// counts is the operand of s_waitcnt.
type counts [2]uint8

// load is a result that may not have arrived.
type load struct {
	first   mir.Reg
	size    uint8
	counter uint8
	// later is how many operations have certainly raised the counter since.
	later uint8
	by    *mir.Inst
}

// counters is what may be under way.
type counters struct {
	f     *machine.Function
	loads []load
	// busy and unordered say, for each counter, whether anything is under way, and anything that may overtake.
	busy, unordered [2]bool
	// scalarRead is set while a scalar load may be reading memory that can be written.
	// It takes another way than vector memory does, so a store could overtake it.
	scalarRead bool
}

func (c *counters) clone() *counters {
	twin := *c
	twin.loads = slices.Clone(c.loads)
	return &twin
}

func (c *counters) merge(other *counters) (changed bool) {
	raise := func(flag *bool, set bool) {
		if set && !*flag {
			*flag, changed = true, true
		}
	}
	for i := range c.busy {
		raise(&c.busy[i], other.busy[i])
		raise(&c.unordered[i], other.unordered[i])
	}
	raise(&c.scalarRead, other.scalarRead)
	for _, l := range other.loads {
		if i := c.find(l); i < 0 {
			c.loads, changed = append(c.loads, l), true
		} else if l.later < c.loads[i].later {
			c.loads[i], changed = l, true
		}
	}
	return changed
}

func (c *counters) find(l load) int {
	return slices.IndexFunc(c.loads, func(m load) bool { return m.first == l.first && m.size == l.size && m.counter == l.counter })
}

// demand is the wait that an instruction needs, and why.
type demand struct {
	counts
	inst *mir.Inst
	// Either load and verb say why, or else reason does.
	load         load
	verb, reason string
}

func (d demand) operand() isa.Wait {
	return isa.Wait{VM: d.counts[vm], Exp: isa.MaxExpCnt, LGKM: d.counts[lgkm]}
}

func (d demand) String() string {
	if d.verb != "" {
		d.reason = fmt.Sprintf("%s %s %s, which %s may still be loading",
			d.inst.OpName(), d.verb, isa.Reg(d.load.first).Range(int(d.load.size)), d.load.by.OpName())
	}
	return fmt.Sprintf("waits for %v: %s", d.operand(), d.reason)
}

// need returns the wait that must come before an instruction.
func (c *counters) need(inst *mir.Inst) demand {
	d, op := demand{counts: noWait, inst: inst}, machine.Opcode(inst)
	_, isCall := inst.Extra.(*machine.Callee)
	switch {
	case op == isa.SBarrier:
		d.reason = "other waves must see this one's accesses once past the barrier"
	case op == isa.SSetpcB64 && !isCall:
		d.reason = "the caller expects nothing to be under way"
	}
	if d.reason != "" {
		for i, busy := range c.busy {
			if busy {
				d.counts[i] = 0
			}
		}
		return d
	}
	if c.scalarRead && writesGlobal(inst) {
		d.counts[lgkm], d.reason = 0, inst.OpName()+" may write what a scalar load is still reading"
	}
	args, defs, clobbers := inst.Args, inst.Defs, mir.RegSet{}
	if isCall {
		args, defs = args[:1], defs[:min(len(defs), 1)] // the callee waits for the rest
	} else if inst.Op == machine.InlineAsm {
		clobbers = c.f.Clobbers(inst)
	}
	for _, l := range c.loads {
		verb := "reads"
		if !touches(args, l) {
			// A later load on the same ordered counter lands later anyway.
			inOrder := l.counter == vm && op.Info().Counters() == isa.VMCnt && !c.unordered[vm]
			if verb = "overwrites"; inOrder || !touches(defs, l) && !clobbers.HasAny(l.first, int(l.size)) {
				continue
			}
		}
		if c.unordered[l.counter] {
			l.later = 0
		}
		if l.later < d.counts[l.counter] {
			d.counts[l.counter], d.load, d.verb = l.later, l, verb
		}
	}
	return d
}

// writesGlobal reports whether an instruction may write global memory.
func writesGlobal(inst *mir.Inst) bool {
	if inst.Op == machine.InlineAsm {
		return true
	}
	info := machine.Opcode(inst).Info()
	return (info.Format == isa.Global || info.Format == isa.FLAT) && info.Access.Kind != isa.Load
}

func touches(operands []mir.Operand, l load) bool {
	for k := range operands {
		if o := &operands[k]; o.Reg < l.first+mir.Reg(l.size) && l.first < o.Reg+mir.Reg(o.Class.Size) && o.HasReg() {
			return true
		}
	}
	return false
}

// wait forgets what is certain to be done after a wait.
func (c *counters) wait(n counts) {
	c.loads = slices.DeleteFunc(c.loads, func(l load) bool {
		return n[l.counter] == 0 || !c.unordered[l.counter] && l.later >= n[l.counter]
	})
	for i := range n {
		if n[i] == 0 {
			c.busy[i], c.unordered[i] = false, false
		}
	}
	c.scalarRead = c.scalarRead && c.busy[lgkm]
}

func (c *counters) step(inst *mir.Inst, insert bool) {
	op := machine.Opcode(inst)
	if d := c.need(inst); d.counts != noWait {
		if c.wait(d.counts); insert {
			insertWait(c.f, d)
		}
	}
	switch {
	case op == isa.SWaitcnt:
		written := isa.UnpackWait(inst.Args[0].Value)
		// A fence's wait may have nothing to wait for. One that the program calls for stays.
		if source := inst.Source(); insert && source != nil && source.Op == ir.Fence && written.Exp == isa.MaxExpCnt &&
			(!c.busy[vm] || written.VM == noWait[vm]) && (!c.busy[lgkm] || written.LGKM == noWait[lgkm]) {
			inst.Erase()
		}
		c.wait(counts{written.VM, written.LGKM})
	case inst.Op == machine.InlineAsm:
		for _, line := range machine.MeasureAsm(inst) {
			if info := line.Inst.Op.Info(); info.Counters() != 0 {
				c.issue(inst, nil, info) // waiting for its results is its author's concern
			}
		}
	case op == isa.SSwappcB64:
		c.wait(counts{})
	case op.Info().Counters() != 0:
		c.issue(inst, inst.Defs, op.Info())
		c.scalarRead = c.scalarRead || machine.IsWritableScalarLoad(inst)
	}
}

func (c *counters) issue(inst *mir.Inst, results []mir.Operand, info *isa.Info) {
	for counter, bit := range counterBits {
		if info.Counters()&bit == 0 {
			continue
		}
		c.busy[counter] = true
		c.unordered[counter] = c.unordered[counter] || info.Format == isa.SMEM || info.Format == isa.FLAT
		for i := range c.loads {
			if l := &c.loads[i]; int(l.counter) == counter {
				l.later = min(l.later+1, noWait[counter]-1)
			}
		}
		for _, def := range results {
			l := load{first: def.Reg, size: def.Class.Size, counter: uint8(counter), by: inst}
			if i := c.find(l); i >= 0 {
				c.loads[i] = l
			} else {
				c.loads = append(c.loads, l)
			}
		}
	}
}

// insertWait puts a wait before its instruction, or tightens one that is there.
func insertWait(f *machine.Function, d demand) {
	rec, wait := f.Recorder(), d.operand()
	if rec != nil {
		rec.Emit(trace.Wait, d.inst.Ref(), d)
	}
	rec.Fold(func() {
		previous := d.inst.Prev()
		if previous == nil || machine.Opcode(previous) != isa.SWaitcnt {
			mir.Insert(mir.Before(d.inst), d.inst.Source(), waitFor(wait))
			return
		}
		old := isa.UnpackWait(previous.Args[0].Value)
		wait = isa.Wait{VM: min(wait.VM, old.VM), Exp: min(wait.Exp, old.Exp), LGKM: min(wait.LGKM, old.LGKM)}
		previous.Set(waitFor(wait))
	})
}

// waitFor returns an s_waitcnt. Its Extra only spells out the operand.
func waitFor(wait isa.Wait) mir.Content {
	return mir.Content{Op: mir.Op(isa.SWaitcnt), Args: []mir.Operand{mir.Imm(wait.Pack(), 1)}, Extra: wait}
}

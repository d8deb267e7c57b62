package waits

import (
	"fmt"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// A counter rises when a memory operation is issued and falls when one completes.
// Vector memory completes in order, and so does LDS, so a load is done once the counter
// is no higher than the number of such operations since. Scalar loads complete in any
// order and flat ones on either counter: while one is under way, only zero says anything.

// load is a result that may not have arrived. One of no registers stands for the latest load into LDS.
type load struct {
	first mir.Reg
	size  uint8
	queue isa.Queue
	// later is how many operations have certainly raised the counter since.
	later uint8
	by    *mir.Inst
}

// counters is what may be under way.
type counters struct {
	f *machine.Function
	// loops has each innermost loop, by the instruction that ends the way into it.
	loops map[*mir.Inst]*loop
	loads []load
	// busy and unordered say, for each counter, whether anything is under way, and anything that may overtake.
	busy, unordered [isa.NumCounters]bool
	// scalarRead is set while a scalar load may be reading memory that can be written.
	// It takes another way than vector memory does, so a store could overtake it.
	scalarRead bool
	// exported holds what an export may still have to read: its data, and EXEC.
	exported mir.RegSet
}

func (c *counters) clone() *counters {
	twin := new(counters)
	twin.become(c)
	return twin
}

func (c *counters) become(other *counters) {
	loads := append(c.loads[:0], other.loads...)
	*c = *other
	c.loads = loads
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
	if both := c.exported.Union(other.exported); both != c.exported {
		c.exported, changed = both, true
	}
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
	return slices.IndexFunc(c.loads, func(m load) bool { return m.first == l.first && m.size == l.size && m.queue == l.queue })
}

// demand is the wait that an instruction needs, and why.
type demand struct {
	counts isa.Wait
	inst   *mir.Inst
	// Either load and verb say why, or else reason does.
	load         load
	verb, reason string
}

func (d demand) String() string {
	if d.verb != "" {
		place := "LDS"
		if d.load.size > 0 {
			place = isa.Reg(d.load.first).Range(int(d.load.size))
		}
		d.reason = fmt.Sprintf("%s %s %s, which %s may still be loading", d.inst.OpName(), d.verb, place, d.load.by.OpName())
	}
	return fmt.Sprintf("waits for %v: %s", machine.SetOf(d.inst).FormatWait(d.counts), d.reason)
}

// need returns the wait that must come before an instruction.
func (c *counters) need(inst *mir.Inst) demand {
	d, op := demand{counts: isa.NoWait(), inst: inst}, machine.Opcode(inst)
	set := c.f.Set
	_, isCall := inst.Extra.(*machine.Callee)
	switch {
	case op == isa.SBarrier && !backsOff(c.f.CPU):
		d.reason = "other waves must see this one's accesses once past the barrier"
	case inst.Extra == machine.Epilog{}:
		d.reason = "the epilog expects nothing to be under way"
	case op == isa.SSetpcB64 && !isCall:
		d.reason = "the caller expects nothing to be under way"
	}
	if d.reason != "" {
		for i, busy := range c.busy {
			if busy && isa.Counter(i) != isa.VSCnt {
				d.counts[i] = 0
			}
		}
		return d
	}
	if c.scalarRead && writesGlobal(inst) {
		d.counts[set.CounterOf(isa.ScalarQueue)], d.reason = 0, inst.OpName()+" may write what a scalar load is still reading"
	}
	args, defs, clobbers := inst.Args(), inst.Defs(), mir.RegSet{}
	if isCall {
		args, defs = args[:1], defs[:min(len(defs), 1)] // the callee waits for the rest
	} else if inst.Op == machine.InlineAsm {
		clobbers = c.f.Clobbers(inst)
	}
	if c.overwritesExport(inst, clobbers) {
		d.counts[isa.ExpCnt], d.reason = 0, inst.OpName()+" overwrites what an export may still have to read"
	}
	for _, l := range c.loads {
		verb, counter := "reads", set.CounterOf(l.queue)
		if l.size == 0 {
			verb = "relies on"
			if !reliesOnLocal(inst) {
				continue
			}
		} else if !touches(args, l) {
			// Before gfx12, a later load on the same ordered counter lands later anyway.
			inOrder := l.queue == isa.VectorQueue && queuesOf(inst) == 1<<l.queue && !c.unordered[counter] && set.CPU.Generation < target.GFX12
			inOrder = inOrder && machine.Info(inst).Format != isa.MIMG && machine.Info(l.by).Format != isa.MIMG // a sampler takes its own way
			verb = "overwrites"
			if inOrder || !touches(defs, l) && !clobbers.HasAny(l.first, int(l.size)) {
				continue
			}
		}
		if c.unordered[counter] {
			l.later = 0
		}
		if l.later < d.counts[counter] {
			d.counts[counter], d.load, d.verb = l.later, l, verb
		}
	}
	return d
}

// backsOff reports whether a wave can reach a barrier with accesses under way. Fences then see to those that matter.
func backsOff(cpu *target.CPU) bool { return cpu.Generation >= target.GFX10 || cpu.SharesVectorFile() }

// acrossCalls returns the wait with which a function starts and ends. Stores with a counter of their own go on.
func acrossCalls() (counts isa.Wait) {
	counts[isa.VSCnt] = isa.NoLimit
	return counts
}

// afterJump notes that code which is not known has run.
func (c *counters) afterJump() {
	c.wait(acrossCalls())
	c.busy[isa.VSCnt] = c.f.Set.CounterOf(isa.StoreQueue) == isa.VSCnt
}

// reliesOnLocal reports whether an instruction accesses LDS, or makes it visible to other waves.
func reliesOnLocal(inst *mir.Inst) bool {
	if w, isWait := machine.WaitOf(inst); isWait {
		return w.Soft && w.Counts[w.Set.CounterOf(isa.LocalQueue)] == 0
	}
	info := machine.Info(inst)
	return inst.Memory.Regions()&mir.LocalRegion != 0 && !inst.Memory.ToLocal || info.Format == isa.DS && info.Reads&isa.WithM0 != 0
}

func (c *counters) overwritesExport(inst *mir.Inst, written mir.RegSet) bool {
	if !c.exported.Has(mir.Reg(isa.Exec)) {
		return false
	}
	machine.AddRegs(&written, inst.Defs())
	if machine.Opcode(inst) == isa.VSwapB32 {
		machine.AddRegs(&written, inst.Args())
	}
	return machine.Info(inst).Writes&isa.WithExec != 0 || written.Intersect(c.exported).Len() > 0
}

// writesGlobal reports whether an instruction may write global memory.
func writesGlobal(inst *mir.Inst) bool {
	if inst.Op == machine.InlineAsm {
		return true
	}
	return inst.Memory.Writes() && inst.Memory.Regions()&mir.GlobalRegion != 0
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
func (c *counters) wait(n isa.Wait) {
	c.loads = slices.DeleteFunc(c.loads, func(l load) bool {
		counter := c.f.Set.CounterOf(l.queue)
		return n[counter] == 0 || !c.unordered[counter] && l.later >= n[counter]
	})
	for i := range n {
		if n[i] == 0 {
			c.busy[i], c.unordered[i] = false, false
		}
	}
	if n[isa.ExpCnt] == 0 {
		c.exported = mir.RegSet{}
	}
	c.scalarRead = c.scalarRead && c.busy[c.f.Set.CounterOf(isa.ScalarQueue)]
}

func (c *counters) step(inst *mir.Inst, insert bool) {
	if inst.Next() == nil {
		defer c.enterLoop(inst, insert)
	}
	if d := c.need(inst); d.counts != isa.NoWait() {
		c.wait(d.counts)
		if insert {
			insertWait(c.f, d)
		}
	}
	written, isWait := machine.WaitOf(inst)
	switch op := machine.Opcode(inst); {
	case isWait:
		if insert && written.Soft {
			c.relax(inst, written)
		}
		c.wait(written.Counts)
	case inst.Op == machine.InlineAsm:
		for _, line := range machine.MeasureAsm(inst) {
			c.issue(inst, nil, line.Inst.Queues()) // waiting for its results is its author's concern
		}
	case op == isa.SSwappcB64:
		c.afterJump()
	case queuesOf(inst) != 0:
		c.issue(inst, inst.Defs(), queuesOf(inst))
		if machine.Opcode(inst) == isa.Exp {
			machine.AddRegs(&c.exported, append([]mir.Operand{c.f.Exec()}, inst.Args()...))
		}
		c.scalarRead = c.scalarRead || machine.IsScalarLoad(inst) && !inst.Memory.Invariant
	}
}

// relax drops a fence's wait that has nothing to wait for, and from any other the idle counters that would cost an instruction.
func (c *counters) relax(inst *mir.Inst, w machine.Wait) {
	before := w.Counts
	for counter := range isa.NumCounters {
		without := w.Counts
		without[counter] = isa.NoLimit
		if !c.busy[counter] && w.Set.PackWait(without) == w.Set.PackWait(w.Counts) {
			w.Counts = without
		}
	}
	switch {
	case w.Counts == isa.NoWait(), inst.Memory.Kind == mir.Fence && c.isIdle(w.Counts):
		c.f.Recorder().Say(trace.Erase, inst.Ref(), "the memory model's wait for %v goes: nothing is under way", w.Set.FormatWait(before))
		c.f.Recorder().Fold(inst.Erase)
	case w.Counts != before:
		content := w.Content()
		content.Memory = inst.Memory
		c.f.Recorder().Say(trace.Replace, inst.Ref(), "the memory model's wait is only for %v: nothing else is under way", w)
		c.f.Recorder().Fold(func() { inst.Set(content) })
	}
}

// isIdle reports whether nothing is under way on the counters that a wait names.
func (c *counters) isIdle(wait isa.Wait) bool {
	for counter, n := range wait {
		if n != isa.NoLimit && c.busy[counter] {
			return false
		}
	}
	return true
}

func queuesOf(inst *mir.Inst) isa.Queues {
	return machine.SetOf(inst).Queues(machine.Opcode(inst), len(inst.Defs()) > 0)
}

func (c *counters) issue(inst *mir.Inst, results []mir.Operand, queues isa.Queues) {
	set := c.f.Set
	if inst.Memory.ToLocal {
		results = []mir.Operand{{}}
	}
	for q := range isa.NumQueues {
		if !queues.Has(q) {
			continue
		}
		counter, isFlat := set.CounterOf(q), queues != 1<<q
		c.busy[counter] = true
		c.unordered[counter] = c.unordered[counter] || !q.InOrder() || isFlat || machine.Opcode(inst) == isa.Exp
		for i := range c.loads {
			if l := &c.loads[i]; l.queue == q {
				l.later = min(l.later+1, set.Counter(counter).Max-1)
			}
		}
		for _, def := range results {
			l := load{first: def.Reg, size: def.Class.Size, queue: q, by: inst}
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
	rec := f.Recorder()
	if rec != nil {
		rec.Emit(trace.Wait, d.inst.Ref(), d)
	}
	rec.Fold(func() {
		wait := machine.Wait{Set: f.Set, Counts: d.counts}
		previous := d.inst.Prev()
		if previous == nil || machine.Opcode(previous) != isa.SWaitcnt {
			mir.Insert(mir.Before(d.inst), d.inst.Source(), wait.Content())
			return
		}
		written, _ := machine.WaitOf(previous)
		wait.Counts = wait.Counts.And(written.Counts)
		previous.Set(wait.Content())
	})
}

// spellOut replaces a wait that is more than an s_waitcnt by the instructions that the set has for its counters.
func spellOut(f *machine.Function, inst *mir.Inst, counts isa.Wait) {
	var parts []isa.Inst
	for _, pair := range pairedWaits {
		if f.Set.Has(pair.op) && counts[pair.with] != isa.NoLimit && counts[isa.DSCnt] != isa.NoLimit {
			parts = append(parts, f.Set.New(pair.op, isa.Imm(int64(counts[pair.with])<<8|int64(counts[isa.DSCnt]))))
			counts[pair.with], counts[isa.DSCnt] = isa.NoLimit, isa.NoLimit
		}
	}
	parts = append(parts, f.Set.WaitInsts(counts)...)
	if len(parts) == 1 && parts[0].Op == isa.SWaitcnt {
		return
	}
	f.Recorder().Say(trace.Replace, inst.Ref(), "the wait for %v takes the instructions that %v has for those counters", inst.Extra, f.CPU)
	f.Recorder().Fold(func() {
		last := len(parts) - 1
		for k := range last {
			mir.Insert(mir.Before(inst), inst.Source(), machine.FromHardware(&parts[k]))
		}
		inst.Set(machine.FromHardware(&parts[last]))
	})
}

// pairedWaits lists the instructions that wait for LDS and another counter at once.
var pairedWaits = [...]struct {
	op   isa.Op
	with isa.Counter
}{{isa.SWaitLoadcntDscnt, isa.VMCnt}, {isa.SWaitStorecntDscnt, isa.VSCnt}}

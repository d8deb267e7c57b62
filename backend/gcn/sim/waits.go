package sim

import (
	"cmp"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// scoreboard knows the memory operations that the program has not yet waited for.
type scoreboard struct {
	// queues has them in the order of their issue.
	queues [isa.NumQueues][]operation
	// writers counts those that load each register, and loading those that load any.
	writers [isa.NumRegs]uint8
	loading int
	// filling counts the loads that go to LDS.
	filling int
}

type operation struct {
	in   *inst
	step uint64
	// address is what a scalar load may have yet to read, or where in LDS a load puts its lanes.
	address, lanes uint64
}

// Pending is a memory operation that its wave has not waited for.
type Pending struct {
	// Inst is the index of its instruction, which ran after Step others.
	Inst    int
	Step    uint64
	Counter isa.Counter
}

// Pending lists what the wave has under way, queue by queue and oldest first.
func (w *Wave) Pending() (list []Pending) {
	for q, operations := range &w.pending.queues {
		for _, op := range operations {
			list = append(list, Pending{op.in.index, op.step, w.machine.set.CounterOf(isa.Queue(q))})
		}
	}
	return list
}

func (b *scoreboard) reset() {
	for q := range isa.NumQueues {
		b.complete(q, 0)
	}
}

func (b *scoreboard) copyFrom(other *scoreboard) {
	b.writers, b.loading, b.filling = other.writers, other.loading, other.filling
	for q, operations := range &other.queues {
		b.queues[q] = append(b.queues[q][:0], operations...)
	}
}

// issue adds the instruction to some queues.
func (w *Wave) issue(in *inst, queues isa.Queues, address uint64) {
	b, dst := &w.pending, &in.Dst[0]
	for q := isa.Queue(0); queues>>q != 0; q++ {
		if !queues.Has(q) {
			continue
		}
		// A full counter stalls the wave until some operation completes. Only in order is it known which.
		if limit := int(in.Set.Counter(in.Set.CounterOf(q)).Max); len(b.queues[q]) > limit && (q.InOrder() || b.queues[q][0].in.Dst[0].Size == 0) {
			b.complete(q, len(b.queues[q])-1)
		}
		b.queues[q] = append(b.queues[q], operation{in, w.machine.steps - 1, address, w.exec()})
		b.filling += int(flag(in.info.Access.LDS))
		b.loading += int(dst.Size)
		for i := range isa.Reg(dst.Size) {
			b.writers[dst.Reg+i]++
		}
	}
}

// complete ends all but the last operations of a queue.
func (b *scoreboard) complete(q isa.Queue, left int) {
	operations := b.queues[q]
	done := len(operations) - left
	if done <= 0 {
		return
	}
	for _, op := range operations[:done] {
		dst := &op.in.Dst[0]
		b.filling -= int(flag(op.in.info.Access.LDS))
		b.loading -= int(dst.Size)
		for i := range isa.Reg(dst.Size) {
			b.writers[dst.Reg+i]--
		}
	}
	b.queues[q] = append(operations[:0], operations[done:]...)
}

func (b *scoreboard) wait(set *isa.Set, counts isa.Wait) {
	for q := range isa.NumQueues {
		if n := counts[set.CounterOf(q)]; n == 0 || n != isa.NoLimit && q.InOrder() {
			b.complete(q, int(n))
		}
	}
}

// checkWrite returns an error if a vector write could overtake a scalar load of the same bytes.
func (b *scoreboard) checkWrite(at *location, size uint64) error {
	if at.space != globalSpace && at.space != bufferSpace {
		return nil
	}
	for _, op := range b.queues[isa.ScalarQueue] {
		access := &op.in.info.Access
		if access.Kind == isa.Load && at.address < op.address+uint64(access.Bytes) && op.address < at.address+size {
			return errorf(launch.ErrMissingWait, "it writes what the scalar load %s may have yet to read: it needs %s", op.in.position(), waitFor(op.in.Set, isa.ScalarQueue, 0))
		}
	}
	return nil
}

// checkFills returns an error if an access, which has been located, uses LDS that a load of its wave has yet to fill.
func (w *Wave) checkFills(access *isa.Access) error {
	operations := w.pending.queues[isa.VectorQueue]
	for i, op := range slices.Backward(operations) {
		if !op.in.info.Access.LDS {
			continue
		}
		for lane := range simulate.Lanes(w.exec()) {
			at, stride := &w.machine.locations[lane], op.in.localStride()
			first, last := (at.address-op.address)/stride, (at.address+uint64(access.Bytes)-1-op.address)/stride
			if at.space == localSpace && (op.lanes>>first|op.lanes>>last)&1 != 0 {
				needed := waitFor(op.in.Set, isa.VectorQueue, len(operations)-1-i)
				return laneError{lane, errorf(launch.ErrMissingWait, "it uses LDS that the load %s has yet to fill: it needs %s", op.in.position(), needed)}
			}
		}
	}
	return nil
}

// check returns an error if the instruction uses a register that a load has yet to fill.
func (b *scoreboard) check(in *inst) error {
	if in.halves != nil {
		return cmp.Or(b.check(in.halves[0]), b.check(in.halves[1]))
	}
	for i := range in.info.Src {
		if o := &in.Src[i]; b.isLoading(o) {
			return b.conflict(o, "read", 0)
		}
	}
	if vcc := &in.Set.Mask.VCC; in.info.Reads&isa.WithVCC != 0 && b.isLoading(vcc) {
		return b.conflict(vcc, "read", 0)
	}
	for i := range in.info.Dst {
		if o := &in.Dst[i]; b.isLoading(o) {
			if err := b.conflict(o, "overwritten", in.follows()); err != nil {
				return err
			}
		}
	}
	return nil
}

// follows returns the queue whose results are written before the instruction's own, if there is one.
func (in *inst) follows() isa.Queues {
	switch {
	case in.info.Format == isa.DS:
		return 1 << isa.LocalQueue
	case in.info.Format.IsVMEM() && in.Set.CPU.Generation < target.GFX12:
		return 1 << isa.VectorQueue
	}
	return 0
}

func (b *scoreboard) isLoading(o *isa.Operand) bool {
	for i := range isa.Reg(o.Size) {
		if b.writers[o.Reg+i] != 0 {
			return true
		}
	}
	return false
}

// conflict returns the error for the last load of an operand's registers, outside the harmless queues.
func (b *scoreboard) conflict(o *isa.Operand, use string, harmless isa.Queues) error {
	for q := range isa.NumQueues {
		if harmless.Has(q) {
			continue
		}
		for i, op := range slices.Backward(b.queues[q]) {
			if dst := &op.in.Dst[0]; dst.Overlaps(o) {
				needed := waitFor(op.in.Set, q, len(b.queues[q])-1-i)
				return errorf(launch.ErrMissingWait, "%s is %s before the load %s has completed: it needs %s", max(o.Reg, dst.Reg), use, op.in.position(), needed)
			}
		}
	}
	return nil
}

// waitFor returns the weakest wait that covers an operation of a queue which some others have followed.
func waitFor(set *isa.Set, q isa.Queue, later int) string {
	wait, counter := isa.NoWait(), set.CounterOf(q)
	wait[counter] = uint8(min(later, int(set.Counter(counter).Max)-1) * int(flag(q.InOrder())))
	var texts []string
	for _, in := range set.WaitInsts(wait) {
		texts = append(texts, in.String())
	}
	return strings.Join(texts, " and ")
}

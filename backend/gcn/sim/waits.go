package sim

import (
	"slices"

	"wavestep/backend/gcn/isa"
)

// queue is a stream of memory operations. Vector memory and local memory each
// complete in order, so a count of n on their counter proves all but the last n
// done. Scalar loads complete in any order, so only a count of 0 proves anything.
type queue uint8

const (
	vectorQueue queue = iota
	localQueue
	scalarQueue
	numQueues
)

// scoreboard knows which registers the program has not yet waited for.
type scoreboard struct {
	// Operations are numbered from 1 in each queue.
	issued, done [numQueues]uint64
	// writer is the last operation of each queue that loads a register.
	writer [isa.NumRegs][numQueues]uint64
	// line is where the last load of each register stands.
	line [isa.NumRegs]int
	// scalarReads is the memory that scalar loads may have yet to read.
	scalarReads []scalarRead
}

type scalarRead struct {
	start, end uint64
	line       int
}

// maxScalarReads is how many scalar loads can be under way: the counter holds no more.
const maxScalarReads = 15 + 1

// startRead notes the memory of a scalar load.
func (b *scoreboard) startRead(in *inst, address uint64) {
	if len(b.scalarReads) == maxScalarReads {
		b.scalarReads = slices.Delete(b.scalarReads, 0, 1)
	}
	b.scalarReads = append(b.scalarReads, scalarRead{address, address + uint64(in.info.Access.Bytes), in.line})
}

// checkWrite returns an error if a vector write could overtake a scalar load of the same bytes.
func (b *scoreboard) checkWrite(p *place, size uint64) error {
	if p.space != globalSpace && p.space != bufferSpace {
		return nil
	}
	for _, read := range b.scalarReads {
		if p.address < read.end && read.start < p.address+size {
			return errorf(ErrMissingWait, "it writes what the scalar load on line %d may have yet to read: it needs s_waitcnt lgkmcnt(0)", read.line)
		}
	}
	return nil
}

func (b *scoreboard) busy() bool {
	return b.issued[vectorQueue]+b.issued[localQueue]+b.issued[scalarQueue] != b.done[vectorQueue]+b.done[localQueue]+b.done[scalarQueue]
}

// issue adds the instruction to a queue.
func (b *scoreboard) issue(q queue, in *inst) {
	b.issued[q]++
	dst := &in.Dst[0]
	for r := dst.Reg; r < dst.Reg+isa.Reg(dst.Size); r++ {
		b.writer[r][q], b.line[r] = b.issued[q], in.line
	}
}

// wait applies s_waitcnt.
func (b *scoreboard) wait(counts isa.Wait) {
	allBut := func(q queue, n uint8) {
		b.done[q] = max(b.done[q], b.issued[q]-min(uint64(n), b.issued[q]))
	}
	allBut(vectorQueue, counts[isa.VMCnt])
	allBut(localQueue, counts[isa.LGKMCnt])
	if counts[isa.LGKMCnt] == 0 {
		allBut(scalarQueue, 0)
		b.scalarReads = b.scalarReads[:0]
	}
}

// check returns an error if the instruction uses a register that a load has yet to fill.
func (b *scoreboard) check(in *inst) error {
	for i := range in.info.Src {
		if err := b.checkOperand(&in.Src[i], "read", numQueues); err != nil {
			return err
		}
	}
	if in.info.Reads&isa.WithVCC != 0 {
		vcc := isa.R(isa.VCC, 2)
		if err := b.checkOperand(&vcc, "read", numQueues); err != nil {
			return err
		}
	}
	// A load may overwrite the result of an earlier one that completes before it.
	inOrder := numQueues
	if in.info.Format == isa.DS {
		inOrder = localQueue
	} else if in.info.Format.IsVMEM() {
		inOrder = vectorQueue
	}
	for i := range in.info.Dst {
		if err := b.checkOperand(&in.Dst[i], "overwritten", inOrder); err != nil {
			return err
		}
	}
	return nil
}

func (b *scoreboard) checkOperand(o *isa.Operand, use string, except queue) error {
	for r := o.Reg; r < o.Reg+isa.Reg(o.Size); r++ {
		for q := range numQueues {
			if b.writer[r][q] > b.done[q] && q != except {
				return errorf(ErrMissingWait, "%s is %s before the load on line %d has completed: it needs s_waitcnt %s", r, use, b.line[r], gfx900().FormatWait(b.enough(q, r)))
			}
		}
	}
	return nil
}

// enough returns the weakest wait that covers the load of r.
func (b *scoreboard) enough(q queue, r isa.Reg) isa.Wait {
	wait, later := isa.NoWait(), b.issued[q]-b.writer[r][q]
	switch q {
	case vectorQueue:
		wait[isa.VMCnt] = uint8(min(later, 63-1))
	case localQueue:
		wait[isa.LGKMCnt] = uint8(min(later, 15-1))
	default:
		wait[isa.LGKMCnt] = 0
	}
	return wait
}

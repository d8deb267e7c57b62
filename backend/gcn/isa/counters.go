package isa

import (
	"fmt"
	"strings"

	"wavestep/ir/target"
)

// Counter counts memory operations that are under way, for the program to wait on.
type Counter uint8

// The counters. A set has only some of them.
const (
	VMCnt Counter = iota // loadcnt from gfx12 on
	ExpCnt
	LGKMCnt
	VSCnt // storecnt from gfx12 on
	SampleCnt
	BVHCnt
	DSCnt
	KMCnt
	NumCounters
)

// CounterInfo describes a counter of a set.
type CounterInfo struct {
	// Name is empty if the set lacks the counter.
	Name string
	// Max is the highest count. To wait for it is not to wait.
	Max uint8
	// field is its place in the operand of s_waitcnt; else wait is the instruction that names it.
	field field
	wait  Op
}

// Queue is a stream of memory operations that raise the same counter.
type Queue uint8

// The queues.
const (
	VectorQueue  Queue = iota // vector memory, but for what the next three take
	StoreQueue                // from gfx10 on, vector memory without a result
	SampleQueue               // from gfx10 on, images through a sampler
	RayQueue                  // ray tracing
	LocalQueue                // LDS
	ScalarQueue               // scalar memory
	MessageQueue              // s_sendmsg and the like
	ExportQueue
	NumQueues
)

// Queues is a set of queues.
type Queues uint8

// Has reports whether the queue is in the set.
func (set Queues) Has(q Queue) bool { return set>>q&1 != 0 }

// InOrder reports whether the queue's operations complete in the order of their issue.
// If so, a count of n proves all but its last n done; if not, only a count of 0 proves anything.
func (q Queue) InOrder() bool { return q != ScalarQueue && q != MessageQueue }

// counterModel is the counters of a generation, and the one that each queue raises.
type counterModel struct {
	counters [NumCounters]CounterInfo
	raises   [NumQueues]Counter
}

var counterModels = map[target.Generation]*counterModel{
	target.GFX9: {
		[NumCounters]CounterInfo{
			VMCnt:   {Name: "vmcnt", Max: 63, field: at(0, 4).then(14, 2)},
			ExpCnt:  {Name: "expcnt", Max: 7, field: at(4, 3)},
			LGKMCnt: {Name: "lgkmcnt", Max: 15, field: at(8, 4)},
		},
		[...]Counter{VMCnt, VMCnt, VMCnt, VMCnt, LGKMCnt, LGKMCnt, LGKMCnt, ExpCnt},
	},
}

// Counter describes a counter.
func (s *Set) Counter(c Counter) *CounterInfo { return &s.waits.counters[c] }

// CounterOf returns the counter that a queue raises.
func (s *Set) CounterOf(q Queue) Counter { return s.waits.raises[q] }

// Queues returns the queues that the instruction joins. A flat access joins two, and completes in only one's order.
func (in *Inst) Queues() Queues { return in.Set.Queues(in.Op, in.Mods.GLC) }

// Queues is [Inst.Queues] for an opcode. An atomic returns a result with glc.
func (s *Set) Queues(op Op, glc bool) Queues {
	switch info := s.Info(op); {
	case info.Format == SMEM:
		return 1 << ScalarQueue
	case info.Format == DS:
		return 1 << LocalQueue
	case info.Format == FLAT:
		return 1<<VectorQueue | 1<<LocalQueue
	case info.Format.IsVMEM() && info.Access.Kind != NoAccess:
		return 1 << VectorQueue
	}
	return 0
}

// Wait says how many operations may stay under way on each counter. The zero value waits for everything.
type Wait [NumCounters]uint8

// NoLimit is the count of a counter that is not waited on.
const NoLimit = 255

// NoWait returns the wait for nothing.
func NoWait() Wait {
	return Wait{NoLimit, NoLimit, NoLimit, NoLimit, NoLimit, NoLimit, NoLimit, NoLimit}
}

// And returns the wait that does what both do.
func (w Wait) And(other Wait) Wait {
	for c := range w {
		w[c] = min(w[c], other[c])
	}
	return w
}

// PackWait returns the operand of s_waitcnt. It leaves out counters that have an instruction of their own.
func (s *Set) PackWait(w Wait) int64 {
	var imm words
	for c, counter := range &s.waits.counters {
		counter.field.put(&imm, uint32(min(w[c], counter.Max)))
	}
	return int64(imm[0])
}

// UnpackWait is the inverse of PackWait.
func (s *Set) UnpackWait(imm int64) Wait {
	w := NoWait()
	for c, counter := range &s.waits.counters {
		if n := uint8(counter.field.get(&words{uint32(imm)})); counter.field.exists() && n < counter.Max {
			w[c] = n
		}
	}
	return w
}

// Wait returns what the instruction waits for, if it is one that waits on counters.
func (in *Inst) Wait() (w Wait, ok bool) {
	if in.Op == SWaitcnt {
		return in.Set.UnpackWait(in.Src[0].Value), true
	}
	return NoWait(), false
}

// WaitInsts returns the instructions that make up a wait.
func (s *Set) WaitInsts(w Wait) (insts []Inst) {
	if imm := s.PackWait(w); imm != s.PackWait(NoWait()) {
		insts = append(insts, s.New(SWaitcnt, Imm(imm)))
	}
	for c, counter := range &s.waits.counters {
		if counter.wait != Invalid && !counter.field.exists() && w[c] < counter.Max {
			insts = append(insts, s.New(counter.wait, Imm(int64(w[c]))))
		}
	}
	return insts
}

// FormatWait prints the counters that are waited on, as in "vmcnt(0) lgkmcnt(1)". For none, it prints those of s_waitcnt.
func (s *Set) FormatWait(w Wait) string {
	var parts []string
	for c, counter := range &s.waits.counters {
		if w[c] < counter.Max || w == NoWait() && counter.field.exists() {
			parts = append(parts, fmt.Sprintf("%s(%d)", counter.Name, min(w[c], counter.Max)))
		}
	}
	return strings.Join(parts, " ")
}

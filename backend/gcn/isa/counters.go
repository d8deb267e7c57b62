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
	target.GFX10: {
		[NumCounters]CounterInfo{
			VMCnt:   {Name: "vmcnt", Max: 63, field: at(0, 4).then(14, 2), wait: SWaitcntVmcnt},
			ExpCnt:  {Name: "expcnt", Max: 7, field: at(4, 3), wait: SWaitcntExpcnt},
			LGKMCnt: {Name: "lgkmcnt", Max: 63, field: at(8, 6), wait: SWaitcntLgkmcnt},
			VSCnt:   {Name: "vscnt", Max: 63, wait: SWaitcntVscnt},
		},
		[...]Counter{VMCnt, VSCnt, VMCnt, VMCnt, LGKMCnt, LGKMCnt, LGKMCnt, ExpCnt},
	},
	target.GFX11: {
		[NumCounters]CounterInfo{
			VMCnt:   {Name: "vmcnt", Max: 63, field: at(10, 6), wait: SWaitcntVmcnt},
			ExpCnt:  {Name: "expcnt", Max: 7, field: at(0, 3), wait: SWaitcntExpcnt},
			LGKMCnt: {Name: "lgkmcnt", Max: 63, field: at(4, 6), wait: SWaitcntLgkmcnt},
			VSCnt:   {Name: "vscnt", Max: 63, wait: SWaitcntVscnt},
		},
		[...]Counter{VMCnt, VSCnt, VMCnt, VMCnt, LGKMCnt, LGKMCnt, LGKMCnt, ExpCnt},
	},
	target.GFX12: {
		[NumCounters]CounterInfo{
			VMCnt:     {Name: "loadcnt", Max: 63, wait: SWaitLoadcnt},
			ExpCnt:    {Name: "expcnt", Max: 7, wait: SWaitExpcnt},
			VSCnt:     {Name: "storecnt", Max: 63, wait: SWaitStorecnt},
			SampleCnt: {Name: "samplecnt", Max: 63, wait: SWaitSamplecnt},
			BVHCnt:    {Name: "bvhcnt", Max: 7, wait: SWaitBvhcnt},
			DSCnt:     {Name: "dscnt", Max: 63, wait: SWaitDscnt},
			KMCnt:     {Name: "kmcnt", Max: 31, wait: SWaitKmcnt},
		},
		[...]Counter{VMCnt, VSCnt, SampleCnt, BVHCnt, DSCnt, KMCnt, KMCnt, ExpCnt},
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
	info := s.Info(op)
	switch {
	case info.Format == SMEM:
		return 1 << ScalarQueue
	case info.Format == DS:
		return 1 << LocalQueue
	case info.Format == EXP, info.Format == LDSDIR:
		return 1 << ExportQueue
	case op == SSendmsgRtnB32, op == SSendmsgRtnB64, op == SGetBarrierState:
		return 1 << MessageQueue
	case op == GlobalInv:
		return 1 << VectorQueue
	case op == GlobalWb, op == GlobalWbinv:
		return 1 << StoreQueue
	case !info.Format.IsVMEM() || info.Access.Kind == NoAccess:
		return 0
	}
	queue := VectorQueue
	switch {
	case s.CPU.Generation < target.GFX10:
	case info.Access.Kind == Store, info.Access.Kind == Atomic && !glc:
		queue = StoreQueue
	case info.Format == MIMG && imageShapeOf(info).rays:
		queue = RayQueue
	case info.Format == MIMG && info.samples():
		queue = SampleQueue
	}
	if info.Format == FLAT {
		return 1<<queue | 1<<LocalQueue
	}
	return 1 << queue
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
func (s *Set) PackWait(w Wait) int64 { return s.waits.pack(w) }

func (m *counterModel) pack(w Wait) int64 {
	var imm words
	for c, counter := range &m.counters {
		counter.field.put(&imm, uint32(min(w[c], counter.Max)))
	}
	return int64(imm[0])
}

// UnpackWait is the inverse of PackWait.
func (s *Set) UnpackWait(imm int64) Wait { return s.waits.unpack(imm) }

func (m *counterModel) unpack(imm int64) Wait {
	w := NoWait()
	for c := range m.counters {
		counter := &m.counters[c]
		if n := uint8(counter.field.get(&words{uint32(imm)})); counter.field.exists() && n < counter.Max {
			w[c] = n
		}
	}
	return w
}

// waitSpelling returns the counters of s_waitcnt. gfx12 has kept it as gfx11 spells it, and ignores its operand.
func (s *Set) waitSpelling() *counterModel { return counterModels[min(s.CPU.Generation, target.GFX11)] }

// Wait returns what the instruction waits for, if it is one that waits on counters.
func (in *Inst) Wait() (w Wait, ok bool) {
	if !in.Info().Is(SideEffects) || !in.Info().Format.IsSALU() {
		return NoWait(), false
	}
	s, w := in.Set, NoWait()
	limit := func(c Counter, n int64) {
		if n < int64(s.Counter(c).Max) {
			w[c] = uint8(n)
		}
	}
	switch imm := in.Src[0].Value & 0xffff; in.Op {
	case SWaitcnt:
		if s.CPU.Generation >= target.GFX12 {
			return Wait{}, true
		}
		return s.UnpackWait(imm), true
	case SWaitIdle:
		return Wait{}, true
	case SWaitLoadcntDscnt:
		limit(VMCnt, imm>>8&63)
		limit(DSCnt, imm&63)
		return w, true
	case SWaitStorecntDscnt:
		limit(VSCnt, imm>>8&63)
		limit(DSCnt, imm&63)
		return w, true
	default:
	}
	for c := range NumCounters {
		if s.Counter(c).wait != in.Op {
			continue
		}
		// A count that an SGPR adds to is not known, and proves nothing.
		if sources := in.Srcs(); len(sources) == 1 || sources[0].Reg == Null {
			limit(c, sources[len(sources)-1].Value&0xffff)
		}
		return w, true
	}
	return w, false
}

// WaitInsts returns the instructions that make up a wait.
func (s *Set) WaitInsts(w Wait) (insts []Inst) {
	if imm := s.PackWait(w); imm != s.PackWait(NoWait()) {
		insts = append(insts, s.New(SWaitcnt, Imm(imm)))
	}
	for c, counter := range &s.waits.counters {
		switch count := Imm(int64(w[c])); {
		case counter.field.exists() || w[c] >= counter.Max:
		case s.Info(counter.wait).Format == SOPK:
			insts = append(insts, s.New(counter.wait, R(Null, 1), count))
		default:
			insts = append(insts, s.New(counter.wait, count))
		}
	}
	return insts
}

// FormatWait prints the counters that are waited on, as in "vmcnt(0) lgkmcnt(1)". For none, it prints those of s_waitcnt.
func (s *Set) FormatWait(w Wait) string { return s.waits.format(w) }

func (m *counterModel) format(w Wait) string {
	var parts []string
	for c, counter := range &m.counters {
		if w[c] < counter.Max || w == NoWait() && counter.field.exists() {
			parts = append(parts, fmt.Sprintf("%s(%d)", counter.Name, min(w[c], counter.Max)))
		}
	}
	return strings.Join(parts, " ")
}

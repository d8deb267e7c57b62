// Package live finds the blocks of a function's final code, and the registers that are live at each instruction.
//
// A scalar register is live if some path of the wave reads it before writing it. A vector register
// is live if that holds for the path of a lane that runs the instruction. A write does not reach the
// lanes that are switched off, so the analysis follows those too: they take the branches that a wave
// without lanes would, and come back where a mask is restored. This rests on masks being restored in the
// reverse order of their narrowing, as compilers do. A register that nothing can have written yet is not live.
package live

import (
	"slices"

	"wavestep/analysis"
	"wavestep/backend/gcn/object"
	"wavestep/ir/graph"
)

// Function is the analysed code of one function. Instructions go by their index in Code.
type Function struct {
	Code   []object.Inst
	Blocks []Block
	// Graph has a node for each block.
	Graph  *graph.Lists
	Doubts Doubts

	kernel        *object.Kernel
	blockOf       []int32
	reachable     []bool // by block
	effects       []effect
	named         Set
	before, after []Set
}

// Doubts is a set of reasons for which more registers may count as live than are.
type Doubts uint8

// The doubts.
const (
	Calls      Doubts = 1 << iota // a call may read any register of arguments
	Returns                       // a return may hand over any register of results
	Jumps                         // a jump to an unknown place may read any register
	Indexes                       // an indexed operand may be any register above it
	Unreadable                    // so may bytes that are no instruction
)

// Analyze takes the code of a function, of which there must be some. The kernel is nil if it is none.
func Analyze(code []object.Inst, kernel *object.Kernel) *Function {
	f := &Function{Code: withoutPadding(code), kernel: kernel}
	f.findBlocks()
	f.reachable = make([]bool, len(f.Blocks))
	for _, n := range graph.ReversePostorder(f.Graph) {
		f.reachable[n] = true
	}
	f.findEffects()
	f.findMaskChanges()
	f.findNeeded()
	f.dropUnwritten()
	return f
}

// Reachable reports whether a known path leads from the entry to an instruction.
func (f *Function) Reachable(i int) bool { return f.reachable[f.blockOf[i]] }

// findNeeded works backwards from the reads.
func (f *Function) findNeeded() {
	f.before, f.after = make([]Set, len(f.Code)), make([]Set, len(f.Code))
	entries, order := make([]lanes, len(f.Blocks)), f.inOrder()
	slices.Reverse(order)
	settle(order, f.Graph.Preds, func(n int) bool {
		var l lanes
		for _, succ := range f.Graph.Succs(n) {
			l.add(f.along(n, succ, entries[succ]))
		}
		for i := f.Blocks[n].End - 1; i >= f.Blocks[n].Start; i-- {
			e := &f.effects[i]
			l.cross(e.change, -1)
			f.after[i] = l.upTo(e.runDepth)
			l[0] = l[0].Without(e.kills).Or(e.reads)
			for depth := uint8(1); depth <= e.readDepth; depth++ {
				if depth <= e.runDepth {
					l[depth] = l[depth].Without(e.kills)
				}
				l[depth] = l[depth].Or(e.reads.And(vectors))
			}
			f.before[i] = l.upTo(e.runDepth)
		}
		changed := l != entries[n]
		entries[n] = l
		return changed
	})
}

// dropUnwritten works forwards from the writes.
func (f *Function) dropUnwritten() {
	exits := make([]Set, len(f.Blocks))
	entry := func(n int) (s Set) {
		if n == 0 {
			s = f.atEntry()
		}
		if n > 0 && f.Doubts&Jumps != 0 {
			s = f.named
		}
		for _, pred := range f.Graph.Preds(n) {
			s = s.Or(exits[pred])
		}
		return s
	}
	settle(f.inOrder(), f.Graph.Succs, func(n int) bool {
		s := entry(n)
		for i := f.Blocks[n].Start; i < f.Blocks[n].End; i++ {
			s = s.Or(f.effects[i].writes)
		}
		changed := s != exits[n]
		exits[n] = s
		return changed
	})
	for n, b := range f.Blocks {
		s := entry(n)
		for i := b.Start; i < b.End; i++ {
			f.before[i] = f.before[i].And(s).joined()
			s = s.Or(f.effects[i].writes)
			f.after[i] = f.after[i].And(s).joined()
		}
	}
}

// Before returns the registers that are live when an instruction starts.
func (f *Function) Before(i int) Set { return f.before[i] }

// After returns those that are live when it is done.
func (f *Function) After(i int) Set { return f.after[i] }

// Reads returns the live registers that an instruction may read.
func (f *Function) Reads(i int) Set { return f.effects[i].reads.joined().And(f.before[i]) }

// Writes returns the registers that an instruction is sure to write, and the live ones that it may.
func (f *Function) Writes(i int) Set {
	e := &f.effects[i]
	return e.kills.joined().Or(e.writes.joined().And(f.after[i]))
}

// Named returns the registers that some instruction has as an operand.
func (f *Function) Named() Set { return f.named.joined() }

// InUse returns the registers that an instruction needs room for: among the scalar ones, and among
// the vector ones, either those live before it, or its results with those live after it, whichever are more.
func (f *Function) InUse(i int) (s Set) {
	before, after := f.before[i], f.after[i].Or(f.effects[i].kills.joined())
	for _, bank := range [...]Set{scalars, vectors} {
		if before.count(bank) > after.count(bank) {
			s = s.Or(before.And(bank))
		} else {
			s = s.Or(after.And(bank))
		}
	}
	return s
}

// Pressure counts [Function.InUse].
func (f *Function) Pressure(i int) analysis.Registers { return f.InUse(i).Count() }

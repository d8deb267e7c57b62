package interp

import (
	"math/bits"
	"slices"
	"unsafe"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/sanitize"
)

const (
	maxLanes     = 64
	maxCallDepth = 10_000
	// timeSlice is how many steps a wave runs before the next has its turn, so that one may wait in a loop
	// for another. It then runs on to the end of its loop, where the states of an endless one are soonest seen to repeat.
	timeSlice = 1 << 14
)

// wave is up to 64 work-items in lockstep.
type wave struct {
	run    *run
	group  *group
	first  int // the index of lane 0 in the group
	width  int // how many lanes exist
	exec   uint64
	active []int // the lanes of exec

	frame *frame
	cells []cell   // of frame
	spare []*frame // to use again
	stack arena

	barrier  bool        // waiting at one
	signaled bool        // between the halves of a split one
	missed   uint64      // the lanes that were absent from one
	culprit  int         // the lane that an error is about, or -1
	overflow fp.Overflow // FP16_OVFL
	clock    uint64

	complete sanitize.Horizon // what it has released
	lastUse  unwrittenUse
}

// frame is one call.
type frame struct {
	fn      *function
	caller  *frame
	depth   int
	cells   []cell
	block   *block
	at      int       // the place of that block
	next    int       // the operation to run, in block
	waiting []arrival // the latest block first
	result  value     // where the caller wants it
	lanes   uint64    // that made the call
	objects int       // the depth of the private stack on entry
	passing *object   // the variable arguments of the call in progress
	// pending holds the lanes of an indirect call in progress that have other callees, and
	// together those that go on after it.
	pending, together uint64
}

// arrival is some lanes waiting at a block.
type arrival struct {
	block int
	lanes uint64
}

func (f *frame) inst() *ir.Inst {
	if f.block == nil || f.next == 0 {
		return nil
	}
	return f.block.ops[f.next-1].inst
}

func (w *wave) at(c column) []cell { return w.within(w.cells, c) }

func (w *wave) within(cells []cell, c column) []cell {
	if c < 0 {
		return w.run.constants[^c]
	}
	return cells[int(c)*w.width:][:w.width]
}

func (w *wave) activate(lanes uint64) {
	if lanes == w.exec {
		return
	}
	w.exec, w.active = lanes, w.active[:0]
	for ; lanes != 0; lanes &= lanes - 1 {
		w.active = append(w.active, bits.TrailingZeros64(lanes))
	}
}

// move copies the active lanes of a column.
func (w *wave) move(to, from []cell) {
	if len(w.active) == w.width {
		copy(to, from)
		return
	}
	for _, lane := range w.active {
		to[lane] = from[lane]
	}
}

// send makes lanes wait at a block.
func (f *frame) send(block int, lanes uint64) {
	at := len(f.waiting)
	for at > 0 && f.waiting[at-1].block < block {
		at--
	}
	if at > 0 && f.waiting[at-1].block == block {
		f.waiting[at-1].lanes |= lanes
	} else {
		f.waiting = slices.Insert(f.waiting, at, arrival{block, lanes})
	}
}

func (w *wave) frameSize(fn *function) uint64 {
	return uint64(fn.columns*w.width) * uint64(unsafe.Sizeof(cell{}))
}

// enter calls a function with the active lanes.
func (w *wave) enter(fn *function, args, result value) {
	var f *frame
	if n := len(w.spare); n > 0 {
		f, w.spare = w.spare[n-1], w.spare[:n-1]
	} else {
		f = &frame{}
	}
	depth, size := 0, fn.columns*w.width
	if w.frame != nil {
		depth = w.frame.depth + 1
	}
	if depth > maxCallDepth {
		panic(unsupported("calls that nest deeper than the limit of %d", maxCallDepth))
	}
	must(w.run.memory.Reserve("a call's values", w.frameSize(fn)))
	*f = frame{fn: fn, caller: w.frame, depth: depth, cells: slices.Grow(f.cells[:0], size)[:size],
		waiting: append(f.waiting[:0], arrival{0, w.exec}), result: result, lanes: w.exec, objects: len(w.stack.objects)}
	for i, arg := range args {
		w.move(w.within(f.cells, column(i)), w.at(arg))
	}
	w.frame, w.cells = f, f.cells
}

// leave ends the call once all its lanes have returned.
func (w *wave) leave() {
	f := w.frame
	w.pop(f.objects, f.lanes)
	w.run.memory.Release(w.frameSize(f.fn))
	w.frame, w.spare = f.caller, append(w.spare, f)
	if w.frame == nil {
		w.noteArrival()
		return
	}
	w.cells = w.frame.cells
	if w.frame.pending != 0 {
		w.activate(w.frame.pending)
		w.frame.next-- // the same call again, for the next callee
		return
	}
	w.activate(f.lanes | w.frame.together)
	w.frame.together = 0
}

// retire ends the active lanes, at whatever depth of calls.
func (w *wave) retire() {
	for f := w.frame; f != nil; f = f.caller {
		f.lanes, f.together = f.lanes&^w.exec, f.together&^w.exec
	}
	w.activate(0)
}

// resume runs the wave until it ends, meets a barrier or has used its time slice.
func (w *wave) resume() {
	if s := w.run.search; s != nil {
		s.wave = w
		defer s.flush()
	}
	for end := w.run.steps + timeSlice; w.frame != nil && !w.barrier; {
		f := w.frame
		switch {
		case f.block != nil && f.next < len(f.block.ops) && w.exec != 0:
			for ops := f.block.ops; f.next < len(ops); {
				op := &ops[f.next]
				f.next++
				op.run(w)
				if op.yields {
					break
				}
			}
		case len(f.waiting) == 0:
			w.leave()
		default:
			next := f.waiting[len(f.waiting)-1]
			b := f.fn.blocks[next.block]
			if b.source == nil && w.run.steps >= end {
				return
			}
			f.waiting = f.waiting[:len(f.waiting)-1]
			w.activate(next.lanes)
			w.run.visit(b)
			f.block, f.at, f.next = b, next.block, len(b.ops) // the limit is blamed on the terminator
			w.run.charge(b.steps)
			if w.group.insts += b.insts; w.group.insts > w.run.limits.GroupSteps {
				panic(halt{w.run.limits.GroupTooLong()})
			}
			f.next = 0
		}
	}
}

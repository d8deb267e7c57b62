// Package hoistloads moves loads out of the loops in which they always read the same.
package hoistloads

import (
	"slices"

	"wavestep/analysis"
	"wavestep/backend/internal/structure"
	"wavestep/ir"
	"wavestep/ir/graph"
)

const (
	// maxBytes is how much may be loaded ahead of one loop, since it stays in registers throughout.
	maxBytes = 64
	// maxSteps bounds the instructions that move along to compute an address.
	maxSteps = 12
	// maxBlocks bounds the size of a loop, so that a deep nest takes linear time.
	maxBlocks = 128
)

type hoister struct {
	cfg    *analysis.CFG
	memory *analysis.MemDep
	// halts has, by node, an instruction that may keep a work-item from going on, or nil.
	halts []*ir.Inst
}

// Run moves each selected load to the preheader of its loop, and on from there, if its address is the
// same in each iteration, nothing in the loop may write there, and it is sure to run or cannot do harm.
func Run(f *ir.Function, selected func(load *ir.Inst) bool) {
	h := hoister{cfg: analysis.NewCFG(f)}
	if !slices.ContainsFunc(h.cfg.Loops().Loops, func(loop *graph.Loop) bool { return h.hasCandidate(loop, selected) }) {
		return
	}
	h.cfg = structure.AddPreheaders(f)
	h.memory, h.halts = analysis.NewMemDep(h.cfg), make([]*ir.Inst, h.cfg.Len())
	for inst := range f.Insts() {
		if mayHalt(inst) {
			h.halts[h.cfg.Node(inst.Block())] = inst
		}
	}
	for _, loop := range slices.Backward(h.cfg.Loops().Loops) {
		room := int64(maxBytes)
		for _, load := range h.loadsOf(loop, selected) {
			steps, isInvariant := h.stepsTo(load.Address(), loop)
			if isInvariant && h.hoist(load, steps, loop, room) {
				room -= analysis.LocationOf(load).Size
			}
		}
	}
}

func (h *hoister) hasCandidate(loop *graph.Loop, selected func(*ir.Inst) bool) bool {
	return slices.ContainsFunc(h.loadsOf(loop, selected), func(load *ir.Inst) bool {
		_, isInvariant := h.stepsTo(load.Address(), loop)
		return isInvariant
	})
}

// loadsOf returns the selected loads of a loop that are in no inner one, each after those that dominate it.
func (h *hoister) loadsOf(loop *graph.Loop, selected func(*ir.Inst) bool) (loads []*ir.Inst) {
	if len(loop.Nodes) > maxBlocks {
		return nil
	}
	for _, n := range loop.Nodes {
		if h.cfg.Loops().Innermost(n) != loop {
			continue
		}
		for inst := range h.cfg.Block(n).Insts() {
			if inst.Op == ir.Load && selected(inst) {
				loads = append(loads, inst)
			}
		}
	}
	return loads
}

// stepsTo returns the instructions of a loop that compute a value, in order, if it is the same in each iteration.
func (h *hoister) stepsTo(v ir.Value, loop *graph.Loop) (steps []*ir.Inst, isInvariant bool) {
	budget := maxSteps
	var visit func(ir.Value) bool
	visit = func(v ir.Value) bool {
		inst, ok := v.(*ir.Inst)
		if !ok || !loop.Contains(h.cfg.Node(inst.Block())) || slices.Contains(steps, inst) {
			return true
		}
		budget--
		if budget < 0 || !isAddressArithmetic(inst) {
			return false
		}
		for k := range inst.NumOperands() {
			if !visit(inst.Operand(k)) {
				return false
			}
		}
		steps = append(steps, inst)
		return true
	}
	isInvariant = visit(v)
	return steps, isInvariant
}

func isAddressArithmetic(inst *ir.Inst) bool {
	switch inst.Op {
	case ir.GetElementPtr, ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor, ir.ICmp, ir.Select:
		return true
	}
	return inst.Op.IsCast()
}

// mayHalt reports whether an instruction may end the work-item, or be what it waits on for ever.
func mayHalt(inst *ir.Inst) bool {
	if inst.Op.IsCall() {
		return inst.HasSideEffects() && !analysis.IsBarrier(inst) && !inst.Intrinsic().IsHint()
	}
	return inst.Address() != nil && !inst.IsSimple() && len(inst.Uses()) > 0
}

func (h *hoister) hoist(load *ir.Inst, steps []*ir.Inst, loop *graph.Loop, room int64) bool {
	rec, header := load.Block().Function().Recorder(), h.cfg.Block(loop.Header)
	try := rec.Try("invariant-load", load.Ref())
	defer try.End()
	if !load.IsSimple() {
		return try.Decline("%v stays in the loop at %v: it is volatile or atomic", load, header)
	}
	switch q := h.memory.InLoop(load, loop); q.Answer {
	case analysis.Clobber:
		return try.Decline("%v stays in the loop at %v: its memory may change at %v", load, header, q.Inst)
	case analysis.Unknown:
		return try.Decline("%v stays in the loop at %v, which writes in too many places to look at", load, header)
	}
	obstacle := h.obstacleTo(load, loop)
	switch size := analysis.LocationOf(load).Size; {
	case obstacle != nil && !h.memory.PlaceOf(load).IsAlwaysReadable(load.Align):
		return try.Decline("%v stays in the loop at %v: because of %v in %v it may never run, and it might fault or race", load, header, obstacle, obstacle.Block())
	case size == analysis.UnknownSize || size > room:
		return try.Decline("%v stays in the loop at %v: at most %d bytes are kept in registers for one loop", load, header, maxBytes)
	case !try.Fire("%v reads the same in each iteration of the loop at %v, and moves before it", load, header):
		return false
	}
	end := ir.Before(structure.Preheader(h.cfg, loop).Terminator())
	for _, inst := range append(steps, load) {
		inst.Move(end)
	}
	if obstacle != nil {
		forgetPromises(load)
	}
	return true
}

// obstacleTo returns an instruction that may keep a work-item that enters a loop from a load in its first iteration, or nil.
func (h *hoister) obstacleTo(load *ir.Inst, loop *graph.Loop) *ir.Inst {
	home := h.cfg.Node(load.Block())
	for _, n := range loop.Nodes {
		if n != home && h.cfg.Dominators().Dominates(home, n) {
			continue
		}
		if h.halts[n] != nil {
			return h.halts[n]
		}
		endsIteration := func(succ int) bool { return succ == loop.Header || !loop.Contains(succ) }
		if n != home && slices.ContainsFunc(h.cfg.Succs(n), endsIteration) {
			return h.cfg.Block(n).Terminator()
		}
	}
	return nil
}

// forgetPromises drops what held only where the load stood.
func forgetPromises(load *ir.Inst) {
	props := load.Props()
	props.Meta = ir.Attachments{}.With(ir.DebugLocation, load.Meta.Get(ir.DebugLocation))
	load.SetProps(props)
}

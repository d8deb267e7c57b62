package interp

import (
	"math"
	"math/big"

	"wavestep/ir"
)

// Trail is the way that a run took through the code. It guides the search for other inputs.
type Trail struct {
	// Blocks has each block that a work-item entered, once.
	Blocks []*ir.Block
	// Guards has the comparisons behind the branches, if [World.Watch] is set.
	Guards []Guard
}

// Guard is a comparison that steers a branch, as the first or the last work-item to pass had it.
type Guard struct {
	GuardID
	Type *ir.Type
	A, B uint64
}

// GuardID tells the guards of a run apart, and is the same in another run.
type GuardID struct {
	Branch *ir.Inst
	index  int // among the branch's comparisons
	last   bool
}

// Gap returns A - B, or nil if that is no number. Integers wrap around.
func (g Guard) Gap() *big.Rat {
	f, isFloat := g.Type.Format()
	if !isFloat {
		return big.NewRat(signed(g.A-g.B, g.Type.Bits), 1)
	}
	a, b := f.Float(g.A), f.Float(g.B)
	if math.IsNaN(a-b) || math.IsInf(a-b, 0) {
		return nil
	}
	gap := new(big.Rat).SetFloat64(a)
	return gap.Sub(gap, new(big.Rat).SetFloat64(b))
}

func (r *run) visit(b *block) {
	if b.lastRun != r.runs && b.source != nil {
		b.lastRun = r.runs
		r.trail.Blocks = append(r.trail.Blocks, b.source)
	}
}

// maxGuards bounds the comparisons that are watched for one branch.
const maxGuards = 32

// watchGuards emits the code that notes what a terminator's comparisons were given.
func (d *decoder) watchGuards(branch *ir.Inst) {
	if !d.options.Bounds { // only a reference guides a search
		return
	}
	var pairs [][2]ir.Value
	switch {
	case branch.Op == ir.Br && branch.NumOperands() > 1:
		pairs = comparisonsBehind(branch.Operand(0), 0, nil)
	case branch.Op == ir.Switch:
		for i := 2; i < branch.NumOperands(); i += 2 {
			pairs = append(pairs, [2]ir.Value{branch.Operand(0), branch.Operand(i)})
		}
	}
	for index, pair := range pairs[:min(len(pairs), maxGuards)] {
		t := pair[0].Type()
		if _, isFloat := t.Format(); t.IsVector() || !isFloat && (!t.IsInt() || t.Bits > 64) {
			continue
		}
		a, b := d.value(pair[0])[0], d.value(pair[1])[0]
		var lastRun, at int
		d.emit(func(w *wave) {
			if !w.run.World.Watch {
				return
			}
			seenBy := func(lane int, last bool) Guard {
				return Guard{GuardID{branch, index, last}, t, w.at(a)[lane].bits, w.at(b)[lane].bits}
			}
			guards := &w.run.trail.Guards
			if lastRun != w.run.runs {
				*guards = append(*guards, seenBy(w.active[0], false), Guard{})
				lastRun, at = w.run.runs, len(*guards)-1
			}
			(*guards)[at] = seenBy(w.active[len(w.active)-1], true)
		})
	}
}

// comparisonsBehind appends the operands of the comparisons that a condition is made of.
func comparisonsBehind(condition ir.Value, depth int, pairs [][2]ir.Value) [][2]ir.Value {
	const maxDepth = 5
	inst, ok := condition.(*ir.Inst)
	if !ok || inst.Type() != ir.I1 || depth > maxDepth || len(pairs) >= maxGuards {
		return pairs
	}
	switch inst.Op {
	case ir.ICmp, ir.FCmp:
		return append(pairs, [2]ir.Value{inst.Operand(0), inst.Operand(1)})
	case ir.And, ir.Or, ir.Xor, ir.Select, ir.Freeze, ir.Phi:
		for _, operand := range inst.Operands()[:min(inst.NumOperands(), 3)] {
			pairs = comparisonsBehind(operand, depth+1, pairs)
		}
	}
	return pairs
}

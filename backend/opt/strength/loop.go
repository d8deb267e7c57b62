package strength

import (
	"math"
	"slices"

	"wavestep/analysis"
	"wavestep/backend/internal/rewrite"
	"wavestep/backend/internal/structure"
	"wavestep/ir"
	"wavestep/ir/graph"
)

// How many registers of each bank the rules may add to what is live in a loop, counting those of the loops around it.
const mostVGPRs, mostSGPRs = 12, 16

// loop is one loop under way. A counter is a phi of its header that grows by the same amount each time round.
type loop struct {
	*reducer
	nodes                    *graph.Loop
	header, preheader, latch *ir.Block
	// bottom is the last block of every iteration that does more than jump.
	bottom *ir.Block
	// follows holds the phis of the header and the sums that are made of them and of invariant values.
	follows map[*ir.Inst]bool
	added   analysis.Registers // so far, here and in the loops inside
}

// reduceLoops takes inner loops first, since their counters start from values that follow the outer ones.
func (r *reducer) reduceLoops() {
	cfg := r.graph()
	own := map[*graph.Loop][]*ir.Block{}
	for node := range cfg.Len() {
		nodes := cfg.Loops().Innermost(node)
		own[nodes] = append(own[nodes], cfg.Block(node))
	}
	added := map[*graph.Loop]analysis.Registers{}
	for _, nodes := range slices.Backward(cfg.Loops().Loops) {
		l := &loop{reducer: r, nodes: nodes, header: cfg.Block(nodes.Header), preheader: structure.Preheader(cfg, nodes),
			follows: map[*ir.Inst]bool{}, added: added[nodes]}
		preds := l.header.Preds()
		l.latch = preds[1-slices.Index(preds, l.preheader)]
		l.bottom = l.latch
		if before := l.latch.Preds(); len(before) == 1 && l.latch.First().Op == ir.Br && len(before[0].Succs()) > 1 {
			l.bottom = before[0]
		}
		for _, inst := range slices.Backward(l.findFollowers(own[nodes])) {
			if inst.Block() != nil {
				l.reduce(inst)
			}
		}
		l.eraseIdleCounters()
		l.simplifyExit()
		added[nodes.Parent] = added[nodes.Parent].Max(l.added)
	}
}

func (l *loop) contains(inst *ir.Inst) bool { return l.nodes.Contains(l.cfg.Node(inst.Block())) }

func (l *loop) isInvariant(v ir.Value) bool {
	inst, ok := v.(*ir.Inst)
	return !ok || !l.contains(inst)
}

// before returns a builder for the end of the preheader.
func (l *loop) before(origin *ir.Inst) rewrite.Builder {
	return rewrite.At(ir.Before(l.preheader.Terminator()), origin)
}

// findFollowers returns in order the arithmetic that follows the phis of the header.
func (l *loop) findFollowers(blocks []*ir.Block) (followers []*ir.Inst) {
	for phi := range l.header.Phis() {
		next, ok := phi.IncomingFrom(l.latch).(*ir.Inst)
		l.follows[phi] = ok && isLinear(next)
	}
	follows := func(v ir.Value) bool {
		inst, ok := v.(*ir.Inst)
		return ok && l.follows[inst]
	}
	for _, b := range blocks {
		for inst := range b.Insts() {
			if !isLinear(inst) {
				continue
			}
			operands := inst.Operands()
			if slices.ContainsFunc(operands, follows) && !slices.ContainsFunc(operands, func(v ir.Value) bool { return !follows(v) && !l.hoist(v) }) {
				l.follows[inst] = true
				followers = append(followers, inst)
			}
		}
	}
	return followers
}

// take counts the registers of a value that is to live throughout the loop, unless there are too few.
func (l *loop) take(t *ir.Type, divergent bool) bool {
	added, most := &l.added.SGPRs, mostSGPRs
	if divergent {
		added, most = &l.added.VGPRs, mostVGPRs
	}
	size := l.indexType(t).Bits / 32
	if *added+size > most {
		return false
	}
	*added += size
	return true
}

// hoist moves a value before the loop with its operands if that can be done, and reports whether it stands there.
func (l *loop) hoist(v ir.Value) bool {
	const deepest = 4
	var insts []*ir.Inst
	var gather func(v ir.Value, depth int) bool
	gather = func(v ir.Value, depth int) bool {
		inst, _ := v.(*ir.Inst)
		if l.isInvariant(v) || slices.Contains(insts, inst) {
			return true
		}
		if depth == deepest || !isArithmetic(inst) || slices.ContainsFunc(inst.Operands(), func(v ir.Value) bool { return !gather(v, depth+1) }) {
			return false
		}
		insts = append(insts, inst)
		return true
	}
	if ok := gather(v, 0); !ok || len(insts) == 0 {
		return ok
	}
	try := l.f.Recorder().Try("invariant", v.(*ir.Inst).Ref())
	defer try.End()
	if !l.take(v.Type(), l.isDivergent(v)) {
		return try.Decline("%v stays in the loop at %v, which has been given enough registers", v, l.header)
	}
	if !try.Fire("%v is the same in each iteration of the loop at %v, and moves to %v", v, l.header, l.preheader) {
		return false
	}
	l.f.Recorder().Fold(func() {
		for _, inst := range insts {
			inst.Move(ir.Before(l.preheader.Terminator()))
		}
	})
	return true
}

// progression is a value that starts at one invariant sum and grows by another.
type progression struct{ start, step sum }

func (l *loop) varies(t term) bool {
	return !l.isInvariant(t.x.value) || t.y.value != nil && !l.isInvariant(t.y.value)
}

// counter returns the progression of a phi of the header, whose start looks into what enters accepts.
func (l *loop) counter(f factor, enters func(*ir.Inst) bool) (progression, bool) {
	phi := ir.As(f.value, ir.Phi)
	if phi == nil || phi.Block() != l.header {
		return progression{}, false
	}
	step := l.sumOf(factor{phi.IncomingFrom(l.latch), f.view}, l.contains).plus(single(f), -1)
	return progression{l.sumOf(factor{phi.IncomingFrom(l.preheader), f.view}, enters), step}, !slices.ContainsFunc(step.terms, l.varies)
}

// progressionOf returns that of a value, or else the factor that is no counter.
func (l *loop) progressionOf(v ir.Value, enters func(*ir.Inst) bool) (p progression, obstacle ir.Value) {
	var varying sum
	varying, p.start = l.sumOf(factor{value: v}, enters).part(l.varies)
	for _, t := range varying.terms {
		if l.isInvariant(t.x.value) {
			t.x, t.y = t.y, t.x
		}
		scale := sum{constant: 1}
		if t.y.value != nil {
			scale = single(t.y)
		}
		counter, isCounter := l.counter(t.x, enters)
		start, startFits := product(counter.start, scale)
		step, stepFits := product(counter.step, scale)
		if !isCounter || !startFits || !stepFits || slices.ContainsFunc(scale.terms, l.varies) {
			return p, t.x.value
		}
		p = progression{p.start.plus(start, t.times), p.step.plus(step, t.times)}
	}
	return p, nil
}

func (l *loop) isDivergentSum(s sum) bool { return slices.ContainsFunc(s.terms, l.isDivergentTerm) }

// runsAlways reports whether a block is on every way round the loop.
func (l *loop) runsAlways(b *ir.Block) bool {
	return l.cfg.Dominators().Dominates(l.cfg.Node(b), l.cfg.Node(l.latch))
}

// reduce gives a value a counter of its own, if adding to that is cheaper than computing it.
func (l *loop) reduce(inst *ir.Inst) bool {
	// A value that outlives its iteration would need a copy of the counter.
	outlives := func(use ir.Use) bool {
		return use.User.Op == ir.Phi && use.User.Block() == l.header || !l.contains(use.User)
	}
	if pointer, _ := withoutOffset(inst); pointer != inst || isScaledIndex(inst) || slices.ContainsFunc(inst.Uses(), outlives) {
		return false
	}
	insts, saved := l.onlyFor(inst, l.contains)
	if l.freesCounter(insts) {
		saved += plain
	}
	t, divergent := inst.Type(), l.isDivergent(inst)
	if saved <= plain {
		return false
	}
	if divergent && t.IsPointer() && l.indexType(t) == ir.I64 && l.runsAlways(inst.Block()) && l.useScalarBase(inst, saved) {
		return true
	}
	try := l.f.Recorder().Try("induction", inst.Ref())
	defer try.End()
	p, obstacle := l.progressionOf(inst, l.contains)
	switch {
	case obstacle != nil:
		return try.Decline("%v is computed anew in each iteration: %v may wrap, or does not grow evenly", inst, obstacle)
	case !l.runsAlways(inst.Block()):
		return try.Decline("%v is computed where it is needed, which is not in every iteration", inst)
	case saved <= l.addCost(t, divergent):
		return try.Decline("%v is as cheap to compute as a counter of its own", inst)
	case !l.take(t, divergent):
		return try.Decline("%v gets no counter: the loop at %v has been given enough registers", inst, l.header)
	case !try.Fire("%v grows evenly in the loop at %v, and becomes a counter", inst.String(), l.header):
		return false
	}
	l.f.Recorder().Fold(func() { replace(inst, l.addCounter(inst, p, t)) })
	return true
}

// freesCounter reports whether, without some instructions, a counter that they read would only count iterations.
func (l *loop) freesCounter(insts []*ir.Inst) bool {
	for _, inst := range insts {
		for _, operand := range inst.Operands() {
			if phi := ir.As(operand, ir.Phi); phi != nil && phi.Block() == l.header && l.onlyCounts(phi, insts) {
				return true
			}
		}
	}
	return false
}

// onlyCounts reports whether a phi serves only its own increment, the test at the bottom, and some other instructions.
func (l *loop) onlyCounts(phi *ir.Inst, others []*ir.Inst) bool {
	next, ok := phi.IncomingFrom(l.latch).(*ir.Inst)
	isOther := func(use ir.Use) bool {
		return use.User != phi && use.User != next && use.User != l.exitTest() && !slices.Contains(others, use.User)
	}
	return ok && !slices.ContainsFunc(phi.Uses(), isOther) && !slices.ContainsFunc(next.Uses(), isOther)
}

// useScalarBase parts an address into a counter in SGPRs and an offset of 32 bits that is the same in each iteration.
func (l *loop) useScalarBase(address *ir.Inst, saved cost) bool {
	t := address.Type()
	p, obstacle := l.progressionOf(address, anywhere)
	if obstacle != nil || l.isDivergentSum(p.step) || saved < l.addCost(t, false) {
		return false
	}
	try := l.f.Recorder().Try("scalar-base", address.Ref())
	defer try.End()
	var offset sum
	offset, p.start = p.start.part(l.isDivergentTerm)
	if culprit := l.exceedsDword(offset); culprit != nil {
		return try.Decline("%v keeps its base in VGPRs: with %v, the lanes' offsets may not fit 32 bits without a sign", address, culprit)
	}
	if !l.take(t, false) || !l.take(ir.I32, true) {
		return try.Decline("%v gets no counter: the loop at %v has been given enough registers", address, l.header)
	}
	if !try.Fire("%v is a uniform base that grows evenly in the loop at %v, plus 32 bits for each lane", address.String(), l.header) {
		return false
	}
	l.f.Recorder().Fold(func() {
		b := l.before(address)
		lanes := b.Cast(ir.ZExt, l.build(b, offset, ir.I32), ir.I64)
		replace(address, rewrite.Before(address).Offset(l.addCounter(address, p, t), lanes))
	})
	return true
}

// exceedsDword returns the factor with which a sum may be negative or need more than 32 bits, or nil.
func (r *reducer) exceedsDword(s sum) ir.Value {
	total := uint64(0)
	for _, t := range s.terms {
		most := uint64(t.times)
		for _, f := range [...]factor{t.x, t.y} {
			if f.value == nil {
				continue
			}
			greatest := r.facts.Bits(f.value).Max()
			if f.value.Type().IsPointer() || greatest > math.MaxInt32 || most > math.MaxUint32 {
				return f.value
			}
			most *= greatest
		}
		total += most
		if total > math.MaxUint32 {
			return t.x.value
		}
	}
	return nil
}

// addCounter returns a new phi that goes through a progression.
func (l *loop) addCounter(origin *ir.Inst, p progression, t *ir.Type) *ir.Inst {
	before := l.before(origin)
	return l.addPhi(origin, l.build(before, p.start, t), l.build(before, p.step, l.indexType(t)))
}

func (l *loop) addPhi(origin *ir.Inst, start, step ir.Value) *ir.Inst {
	phi := ir.NewBuilder(ir.AfterPhis(l.header), origin).Phi(start.Type())
	phi.AddIncoming(start, l.preheader)
	l.divergent[phi] = l.isDivergent(start) || l.isDivergent(step)
	b := rewrite.At(ir.Before(l.bottom.Terminator()), origin)
	if start.Type().IsPointer() {
		phi.AddIncoming(b.Offset(phi, step), l.latch)
	} else {
		phi.AddIncoming(b.Op(ir.Add, phi, step), l.latch)
	}
	return phi
}

// eraseIdleCounters erases the phis that nothing reads but their own increments.
func (l *loop) eraseIdleCounters() {
	for _, phi := range slices.Collect(l.header.Phis()) {
		if next, ok := phi.IncomingFrom(l.latch).(*ir.Inst); ok && l.follows[phi] && len(next.Uses()) == 1 && len(phi.Uses()) == 1 && phi.Uses()[0].User == next {
			rewrite.Step(l.f, "sweep", phi, func() { replace(phi, ir.Poison(phi.Type())) }, "nothing needs the counter %v", phi.String())
		}
	}
}

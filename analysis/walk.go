package analysis

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

// This file has the walks of memory dependence across blocks. Each looks only at the
// instructions that can reach the asker's memory, and gives up after maxScan of them
// or maxBlocks blocks, so a query takes constant time.

// maxBlocks is how many blocks one query enters.
const maxBlocks = 128

// MemDep answers memory dependence queries across the blocks of one function. Unlike LLVM's,
// it minds other work-items: what a barrier or an acquire lets them have written.
//
// It stays valid while the graph stays, and no instruction that writes is added or moved.
type MemDep struct {
	*Aliasing
	cfg *CFG
	rec *trace.Recorder
	// explains makes each query keep what it looked at.
	explains bool

	touches []*touch   // by ID
	blocks  [][]*touch // by node
	lists   map[filter]*touchList
	writers *kernelWriters
}

// NewMemDep returns the memory dependence of a function. Each query reports a memdep.query
// event, with an alias.query child for each instruction that it looks at.
func NewMemDep(cfg *CFG) *MemDep {
	m := &MemDep{Aliasing: NewAliasing(cfg.fn), cfg: cfg, rec: cfg.fn.Recorder(), lists: map[filter]*touchList{}}
	m.index()
	return m
}

// Explainer answers on demand, without events, for as long as its function does not change.
type Explainer struct{ m *MemDep }

// NewExplainer takes time in proportion to the function.
func NewExplainer(f *ir.Function) Explainer {
	m := NewMemDep(NewCFG(f))
	m.rec, m.explains = nil, true
	return Explainer{m}
}

// Explain answers the queries that the optimisations would put about an access. Each has its Looks.
func (e Explainer) Explain(access *ir.Inst) []MemDepQuery {
	m := e.m
	queries := []MemDepQuery{m.Before(access)}
	if access.Op == ir.Store {
		return append(queries, m.After(access))
	}
	if loop := m.cfg.Loops().Innermost(m.cfg.Node(access.Block())); loop != nil && access.Op == ir.Load {
		queries = append(queries, m.InLoop(access, loop))
	}
	return queries
}

// walk is a query under way. Its methods return false once it has its answer.
type walk struct {
	MemDepQuery
	m             *MemDep
	place         *Place
	scope         trace.Scope
	looks, blocks int // how many more it may take
}

func (m *MemDep) begin(access *ir.Inst, reach Reach) walk {
	w := walk{m: m, place: m.PlaceOf(access), looks: maxScan, blocks: maxBlocks}
	w.MemDepQuery = MemDepQuery{Location: w.place.Location, Access: ir.Writes, From: access, Reach: reach}
	if access.Op == ir.Load {
		w.Access = ir.Reads
	}
	w.scope = m.rec.Begin(trace.MemDepQuery, access.Ref(), nil)
	return w
}

func (w *walk) end() MemDepQuery {
	if w.m.rec != nil {
		w.scope.Describe(w.MemDepQuery)
		w.scope.End()
	}
	return w.MemDepQuery
}

func (w *walk) answer(answer Dependence, inst *ir.Inst, note string) bool {
	w.Answer, w.Inst, w.Note = answer, inst, note
	return false
}

func (w *walk) enterBlock() bool {
	w.blocks--
	return w.blocks >= 0 || w.answer(Unknown, nil, tooManyBlocks)
}

// isInvariant answers for a load of memory that never changes.
func (w *walk) isInvariant(answer Dependence) bool {
	if w.Access != ir.Reads || !w.place.IsInvariant(w.From) {
		return false
	}
	w.answer(answer, nil, "nothing writes it while the kernel runs")
	return true
}

// look relates an instruction to the place, and reports that.
func (w *walk) look(t *touch, varies varying) (look AliasQuery, goesOn bool) {
	w.looks--
	if w.looks < 0 {
		return look, w.answer(Unknown, nil, tooManyLooks)
	}
	if t.inst.Block() == nil {
		return AliasQuery{Overlap: NoAlias}, true
	}
	look = w.m.relate(t, w.place, w.Access, varies)
	look.report(w.m.rec)
	if w.m.explains {
		w.Looks = append(w.Looks, look)
	}
	return look, true
}

// conflicts reports whether the asker's access must keep its order with an instruction.
func (w *walk) conflicts(look AliasQuery) bool {
	return look.Access&ir.Writes != 0 || look.Access != ir.NoAccess && w.Access != ir.Reads
}

// passAll looks for a conflict among instructions that may or may not run.
func (w *walk) passAll(touches []*touch, varies varying, note string) bool {
	for _, t := range slices.Backward(touches) {
		look, goesOn := w.look(t, varies)
		if !goesOn {
			return false
		}
		if w.conflicts(look) {
			return w.answer(Clobber, t.inst, note)
		}
	}
	return true
}

// passBack looks for a Def or a conflict among instructions that are sure to have run.
func (w *walk) passBack(touches []*touch, varies varying) bool {
	for _, t := range slices.Backward(touches) {
		look, goesOn := w.look(t, varies)
		switch {
		case !goesOn:
			return false
		case look.Overlap != MustAlias && look.Overlap != PartialAlias:
		case t.inst.Op == ir.Store && t.place.covers(w.place):
			w.Offset = t.place.gapTo(w.place)
			return w.answer(Def, t.inst, "")
		case t.inst.Op == ir.Load && look.Overlap == MustAlias && t.inst.IsSimple() && t.inst.Type() == w.From.AccessType():
			return w.answer(Def, t.inst, "")
		}
		if w.conflicts(look) {
			return w.answer(Clobber, t.inst, "")
		}
	}
	return true
}

// Before finds what an access depends on. A Def dominates it, and holds all its bytes: a store,
// or a load of the same type. Nothing on any path between the two writes there.
func (m *MemDep) Before(access *ir.Inst) MemDepQuery {
	w := m.begin(access, Backward)
	dominating, between := filter{w.place.memories, anyTouch}, filter{w.place.memories, writesOnly}
	if w.Access != ir.Reads {
		between = dominating
	} else if w.place.IsInvariant(access) {
		dominating.only, between.memories = loadsOnly, 0
	}
	w.climb(m.list(dominating), m.list(between))
	return w.end()
}

// SinceEntry finds a write that may come before a load. The answer is NonFuncLocal if there is none.
func (m *MemDep) SinceEntry(load *ir.Inst) MemDepQuery {
	w := m.begin(load, ToEntry)
	if !w.isInvariant(NonFuncLocal) {
		writes := m.list(filter{w.place.memories, writesOnly})
		w.climb(writes, writes)
	}
	return w.end()
}

// climb walks up the dominator tree through one list, and takes the blocks between each node and its parent from another.
func (w *walk) climb(dominating, between *touchList) {
	cfg := w.m.cfg
	n := cfg.Node(w.From.Block())
	touches, _ := dominating.around(n, w.m.touches[w.From.ID()])
	var varies varying
	for w.passBack(touches, varies) {
		if !dominating.follows[n] || cfg.Dominators().Parent(n) == graph.None {
			w.answer(NonFuncLocal, nil, "")
			return
		}
		parent := cfg.Dominators().Parent(n)
		if !w.enterBlock() {
			return
		}
		if len(cfg.Preds(n)) > 1 {
			if !w.passBetween(parent, n, between) {
				return
			}
			varies = nothingVaries
		}
		n, touches = parent, dominating.blocks[parent]
	}
}

// nothingVaries is for accesses whose addresses have the same values, though a loop may lie between them.
func nothingVaries(ir.Value) bool { return false }

// passBetween looks for a conflict on the paths to a block from its immediate dominator.
func (w *walk) passBetween(parent, n int, list *touchList) bool {
	cfg, dom := w.m.cfg, w.m.cfg.Dominators()
	// Such a path computes no value again that dominates the parent's end.
	varies := func(v ir.Value) bool {
		inst, ok := v.(*ir.Inst)
		return ok && (cfg.Node(inst.Block()) == graph.None || !dom.Dominates(cfg.Node(inst.Block()), parent))
	}
	seen := make([]int, 1, 16)
	seen[0] = parent
	for i, at := 1, n; ; i++ {
		if len(cfg.Preds(at)) > maxBlocks {
			return w.answer(Unknown, nil, tooManyBlocks)
		}
		for _, pred := range cfg.Preds(at) {
			isQuiet := len(list.blocks[pred]) == 0 && !list.follows[pred]
			if isQuiet || !dom.Reachable(pred) || slices.Contains(seen, pred) {
				continue
			}
			seen = append(seen, pred)
			if !w.enterBlock() || !w.passAll(list.blocks[pred], varies, "on some paths") {
				return false
			}
		}
		if i == len(seen) {
			return true
		}
		at = seen[i]
	}
}

// InLoop finds what in a loop may write where one of its loads reads. The answer is NonLocal if nothing does.
func (m *MemDep) InLoop(load *ir.Inst, loop *graph.Loop) MemDepQuery {
	w := m.begin(load, RoundLoop)
	w.Loop = m.cfg.Block(loop.Header)
	if w.isInvariant(NonLocal) {
		return w.end()
	}
	varies := func(v ir.Value) bool {
		inst, ok := v.(*ir.Inst)
		return ok && (m.cfg.Node(inst.Block()) == graph.None || loop.Contains(m.cfg.Node(inst.Block())))
	}
	writes := m.list(filter{w.place.memories, writesOnly})
	w.Answer = NonLocal
	for _, n := range loop.Nodes {
		if !w.enterBlock() || !w.passAll(writes.blocks[n], varies, "") {
			break
		}
	}
	return w.end()
}

// After finds who may see what a store writes. The answer is Def if every path writes all its bytes
// again first, or ends the life of its object; Inst is then the first such store, if there is one.
func (m *MemDep) After(store *ir.Inst) MemDepQuery {
	w := m.begin(store, Forward)
	list, home := m.list(filter{w.place.memories, anyTouch}), m.cfg.Node(store.Block())
	w.Answer = Def
	_, touches := list.around(home, m.touches[store.ID()])
	var varies varying
	for i, seen := 0, []int{home}; i < len(seen); i++ {
		if i > 0 {
			touches, varies = list.blocks[seen[i]], nothingVaries
		}
		isOverwritten, goesOn := w.passOn(touches, varies)
		if goesOn && !isOverwritten {
			seen, goesOn = w.leave(seen[i], seen)
		}
		if !goesOn {
			break
		}
	}
	return w.end()
}

// passOn looks forward through one block, up to a store over the whole place.
func (w *walk) passOn(touches []*touch, varies varying) (isOverwritten, goesOn bool) {
	for _, t := range touches {
		look, goesOn := w.look(t, varies)
		switch isExact := look.Overlap == MustAlias || look.Overlap == PartialAlias; {
		case !goesOn:
			return false, false
		case look.Access&ir.Reads != 0:
			return false, w.answer(Clobber, t.inst, "")
		case t.hasHiddenEffect && t.inst.Block() != nil && w.place.memories != privateMemory:
			return false, w.answer(Clobber, t.inst, "whose effect may be seen")
		case isExact && t.inst.Op == ir.Store && t.place.covers(w.place):
			if w.Inst == nil {
				w.Inst = t.inst
			}
			return true, true
		}
	}
	return false, true
}

// leave adds the successors of a block to those that a forward walk has seen. The first of those is the asker's.
func (w *walk) leave(n int, seen []int) (more []int, goesOn bool) {
	cfg := w.m.cfg
	switch succs := cfg.Succs(n); {
	case len(succs) > maxBlocks:
		return seen, w.answer(Unknown, nil, tooManyBlocks)
	case len(succs) == 0 && !w.place.isInFrame():
		return seen, w.answer(NonFuncLocal, nil, "")
	}
	for _, succ := range cfg.Succs(n) {
		// Only there can the address be computed again.
		if cfg.Dominators().Dominates(succ, seen[0]) {
			w.Loop = cfg.Block(succ)
			return seen, w.answer(NonLocal, nil, "")
		}
		if slices.Contains(seen, succ) {
			continue
		}
		if !w.enterBlock() {
			return seen, false
		}
		seen = append(seen, succ)
	}
	return seen, true
}

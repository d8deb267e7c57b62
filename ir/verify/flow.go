package verify

import (
	"errors"
	"fmt"

	"wavestep/ir"
	"wavestep/ir/graph"
)

func (v *verifier) node(b *ir.Block) int { return int(v.nodes[b.ID()]) }

func (v *verifier) flow() (ir.Local, error) {
	if entry := v.blocks[0]; len(entry.Uses()) > 0 {
		return entry.Uses()[0].User, fmt.Errorf("no branch may lead to the entry block, %v", entry)
	}
	v.cfg = graph.New(len(v.blocks))
	for n, b := range v.blocks {
		for index := range b.Last().NumOperands() {
			if succ, ok := b.Last().Operand(index).(*ir.Block); ok {
				v.cfg.AddEdge(n, v.node(succ))
			}
		}
	}
	tally := make([]edgeTally, len(v.blocks))
	for _, b := range v.blocks {
		for inst := b.First(); inst != nil; inst = inst.Next() {
			var err error
			switch {
			case inst.Op == ir.Phi:
				err = v.checkPhi(inst, tally)
			case inst.Op.IsPad() || inst.Op.IsTerminator():
				err = v.checkExceptions(inst)
			}
			if err != nil {
				return inst, err
			}
			if user, err := v.checkDominance(inst); err != nil {
				return user, err
			}
		}
	}
	return nil, nil
}

// edgeTally matches a phi's entries for one block against the edges from it.
type edgeTally struct {
	edges int // not yet matched
	value ir.Value
}

// checkPhi takes, and on success leaves, a tally with no unmatched edges.
func (v *verifier) checkPhi(phi *ir.Inst, tally []edgeTally) error {
	preds := v.cfg.Preds(v.node(phi.Block()))
	for _, n := range preds {
		tally[n] = edgeTally{edges: tally[n].edges + 1}
	}
	for index, pred := range phi.Incoming() {
		t, value := &tally[v.node(pred)], phi.Operand(index)
		switch {
		case t.edges == 0:
			return fmt.Errorf("the phi has an entry for %v that matches no edge from there to %v", pred, phi.Block())
		case t.value != nil && !ir.Same(t.value, value):
			return fmt.Errorf("the phi takes both %v and %v from %v", t.value, value, pred)
		}
		*t = edgeTally{t.edges - 1, value}
	}
	for _, n := range preds {
		if tally[n].edges > 0 {
			return fmt.Errorf("the phi lacks an entry for the edge from %v", v.blocks[n])
		}
	}
	return nil
}

func (v *verifier) dominates(a, b *ir.Block) bool {
	if a == b || a.Prev() == nil {
		return true
	}
	return v.tree().Dominates(v.node(a), v.node(b))
}

func (v *verifier) tree() *graph.Tree {
	if v.dom == nil {
		v.dom = graph.Dominators(v.cfg)
	}
	return v.dom
}

// checkDominance checks that def dominates its uses, and otherwise returns one
// that it does not. A phi uses a value at the end of its predecessor, and
// unreachable code may use anything.
func (v *verifier) checkDominance(def *ir.Inst) (*ir.Inst, error) {
	var normal *ir.Block // where the result of an invoke comes to exist
	var onlyByReturn bool
	if def.Op == ir.Invoke && len(def.Uses()) > 0 {
		normal = def.Operand(def.NumOperands() - 2).(*ir.Block)
		onlyByReturn = v.enteredOnlyFrom(def.Block(), normal)
	}
	for _, use := range def.Uses() {
		user, at := use.User, use.User.Block()
		if at.Function() != v.fn {
			continue // That function's own turn will come.
		}
		if user.Op == ir.Phi {
			at = user.Incoming()[use.Index]
		}
		var ok bool
		switch {
		case normal != nil:
			ok = user.Op == ir.Phi && user.Block() == normal && at == def.Block() || onlyByReturn && v.dominates(normal, at)
		case at == def.Block():
			ok = user.Op == ir.Phi || def.Precedes(user)
		default:
			ok = v.dominates(def.Block(), at)
		}
		if !ok && v.tree().Reachable(v.node(at)) {
			return user, dominanceError(def, user, at)
		}
	}
	return nil, nil
}

// enteredOnlyFrom reports whether every path to a block first gets there by the one edge from pred.
func (v *verifier) enteredOnlyFrom(pred, b *ir.Block) bool {
	entries := 0
	for _, use := range b.Uses() {
		if from := use.User.Block(); from == pred || !v.dominates(b, from) {
			entries++
		}
	}
	return entries == 1
}

func dominanceError(def, user *ir.Inst, at *ir.Block) error {
	switch {
	case def == user && def.Op != ir.Phi:
		return errors.New("only a phi may use its own result")
	case def.Op == ir.Invoke:
		return fmt.Errorf("%v does not dominate this use: it exists only after the invoke returns normally", def)
	case def.Block() == at:
		return fmt.Errorf("%v does not dominate this use: it is defined later in the block", def)
	}
	return fmt.Errorf("%v does not dominate this use: some path reaches %v without passing %v", def, at, def.Block())
}

package ir

import (
	"errors"
	"fmt"

	"wavestep/ir/graph"
)

func (v *verifier) node(b *Block) int { return int(v.nodes[b.id]) }

func (v *verifier) flow() (Local, error) {
	if entry := v.blocks[0]; len(entry.uses) > 0 {
		return entry.uses[0].User, fmt.Errorf("no branch may lead to the entry block, %v", entry)
	}
	v.cfg = graph.New(len(v.blocks))
	for n, b := range v.blocks {
		for _, op := range b.last.ops {
			if succ, ok := op.value.(*Block); ok {
				v.cfg.AddEdge(n, v.node(succ))
			}
		}
	}
	tally := make([]edgeTally, len(v.blocks))
	for _, b := range v.blocks {
		for inst := b.first; inst != nil; inst = inst.next {
			var err error
			switch {
			case inst.Op == Phi:
				err = v.checkPhi(inst, tally)
			case inst.Op.IsPad():
				err = v.checkPad(inst)
			case inst.Op == Invoke && !inst.Operand(len(inst.ops)-1).(*Block).FirstNonPhi().Op.IsPad():
				err = fmt.Errorf("an invoke must unwind to a landing pad, and %v has none", inst.Operand(len(inst.ops)-1))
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
	value Value
}

// checkPhi takes, and on success leaves, a tally with no unmatched edges.
func (v *verifier) checkPhi(phi *Inst, tally []edgeTally) error {
	preds := v.cfg.Preds(v.node(phi.block))
	for _, n := range preds {
		tally[n] = edgeTally{edges: tally[n].edges + 1}
	}
	for index, pred := range phi.incoming {
		t, value := &tally[v.node(pred)], phi.Operand(index)
		switch {
		case t.edges == 0:
			return fmt.Errorf("the phi has an entry for %v that matches no edge from there to %v", pred, phi.block)
		case t.value != nil && !Same(t.value, value):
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

func (v *verifier) checkPad(pad *Inst) error {
	switch {
	case v.fn.global.Personality == nil:
		return fmt.Errorf("a function with a %v needs a personality", pad.Op)
	case pad.block.prev == nil:
		return fmt.Errorf("a %v cannot be in the entry block", pad.Op)
	case pad.Op != LandingPad:
		return nil
	}
	for _, use := range pad.block.uses {
		if from := use.User; from.Op != Invoke || use.Index != len(from.ops)-1 {
			return fmt.Errorf("only an invoke's unwind edge may lead to a landing pad, but %v branches here", from.block)
		}
	}
	return nil
}

func (v *verifier) dominates(a, b *Block) bool {
	if a == b || a.prev == nil {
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
func (v *verifier) checkDominance(def *Inst) (*Inst, error) {
	var normal *Block // where the result of an invoke comes to exist
	var onlyByReturn bool
	if def.Op == Invoke && len(def.uses) > 0 {
		normal = def.Operand(len(def.ops) - 2).(*Block)
		onlyByReturn = v.enteredOnlyFrom(def.block, normal)
	}
	for _, use := range def.uses {
		user, at := use.User, use.User.block
		if at.fn != v.fn {
			continue // That function's own turn will come.
		}
		if user.Op == Phi {
			at = user.incoming[use.Index]
		}
		var ok bool
		switch {
		case normal != nil:
			ok = user.Op == Phi && user.block == normal && at == def.block || onlyByReturn && v.dominates(normal, at)
		case at == def.block:
			ok = user.Op == Phi || def.Precedes(user)
		default:
			ok = v.dominates(def.block, at)
		}
		if !ok && v.tree().Reachable(v.node(at)) {
			return user, dominanceError(def, user, at)
		}
	}
	return nil, nil
}

// enteredOnlyFrom reports whether every path to a block first gets there by the one edge from pred.
func (v *verifier) enteredOnlyFrom(pred, b *Block) bool {
	entries := 0
	for _, use := range b.uses {
		if from := use.User.block; from == pred || !v.dominates(b, from) {
			entries++
		}
	}
	return entries == 1
}

func dominanceError(def, user *Inst, at *Block) error {
	switch {
	case def == user && def.Op != Phi:
		return errors.New("only a phi may use its own result")
	case def.Op == Invoke:
		return fmt.Errorf("%v does not dominate this use: it exists only after the invoke returns normally", def)
	case def.block == at:
		return fmt.Errorf("%v does not dominate this use: it is defined later in the block", def)
	}
	return fmt.Errorf("%v does not dominate this use: some path reaches %v without passing %v", def, at, def.block)
}

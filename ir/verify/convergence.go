package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/graph"
)

const (
	convergenceEntry  = "llvm.experimental.convergence.entry"
	convergenceAnchor = "llvm.experimental.convergence.anchor"
	convergenceLoop   = "llvm.experimental.convergence.loop"
)

func makesToken(v ir.Value) bool {
	return v.Type() == ir.Token && strings.HasPrefix(intrinsicCalled(v), "llvm.experimental.convergence.")
}

// tokenOf returns the call that made the convergence token which an instruction takes, or nil.
func tokenOf(inst *ir.Inst) *ir.Inst {
	if inst.Op.IsCall() {
		if operands := bundleOperands(inst, convergenceBundle); operands != nil {
			return operands[0].(*ir.Inst)
		}
	}
	return nil
}

// convergence checks a function that controls convergence with tokens.
func (v *verifier) convergence() (ir.Local, error) {
	if !v.controlled {
		return nil, nil
	}
	v.cycles = graph.Cycles(v.cfg)
	// A use of a token ends the regions of those made since, so the open regions form a stack.
	atEnd := make([][]*ir.Inst, len(v.blocks))
	reached := make([]bool, len(v.blocks))
	for _, n := range graph.ReversePostorder(v.cfg) {
		open, first := []*ir.Inst(nil), true
		for _, pred := range v.cfg.Preds(n) {
			switch {
			case !reached[pred]:
			case first:
				open, first = slices.Clone(atEnd[pred]), false
			default:
				open = slices.DeleteFunc(open, func(token *ir.Inst) bool { return !slices.Contains(atEnd[pred], token) })
			}
		}
		var at *ir.Inst
		var err error
		if atEnd[n], at, err = v.checkRegions(v.blocks[n], open); err != nil {
			return at, err
		}
		reached[n] = true
	}
	return nil, nil
}

// checkRegions takes the tokens that are open at the start of a block, and returns those at its end.
func (v *verifier) checkRegions(b *ir.Block, open []*ir.Inst) ([]*ir.Inst, *ir.Inst, error) {
	follows := false // whether a convergent call has come in this block
	for call := range b.Insts() {
		if !call.Op.IsCall() {
			continue
		}
		token := tokenOf(call)
		if err := v.checkControlled(call, token, follows); err != nil {
			return nil, call, err
		}
		if token != nil {
			depth := slices.Index(open, token)
			if depth < 0 {
				return nil, call, fmt.Errorf("the region of %v has ended, since a token that is older was used", token)
			}
			open = open[:depth+1]
		}
		if makesToken(call) {
			open = append(open, call)
		}
		follows = follows || token != nil || makesToken(call)
	}
	return open, nil, nil
}

func (v *verifier) checkControlled(call, token *ir.Inst, follows bool) error {
	name, convergent := intrinsicCalled(call), call.CallHas("convergent")
	switch {
	case token != nil && (name == convergenceEntry || name == convergenceAnchor), token == nil && name == convergenceLoop:
		return fmt.Errorf("of the intrinsics that make a token, %s takes one and no other does", convergenceLoop)
	case name == convergenceEntry && (call.Block().Prev() != nil || !v.fn.Global().Attrs.Has("convergent")):
		return fmt.Errorf("%s can only stand in the entry block of a convergent function", name)
	case follows && (name == convergenceEntry || name == convergenceLoop):
		return fmt.Errorf("%s must be the first convergent call of its block", name)
	case token == nil && convergent && !makesToken(call):
		return errors.New("in a function with convergence tokens, every convergent call must take one")
	case token == nil:
		return nil
	}
	loop := v.cycles.Innermost(v.node(call.Block()))
	if loop == nil || loop.Contains(v.node(token.Block())) {
		return nil
	}
	return require(name == convergenceLoop && loop.Header == v.node(call.Block()) && len(loop.Entries) == 1 && (loop.Parent == nil || loop.Parent.Contains(v.node(token.Block()))),
		"%v comes from outside this loop, so only %s in the header of the outermost such loop can take it", token, convergenceLoop)
}

package structure

import (
	"slices"

	"wavestep/analysis"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/graph"
)

// SingleReturn makes every path end at one ret, so that all lanes return together.
// An endless loop gets an exit that is never taken, which [Clean] would undo.
func SingleReturn(f *ir.Function) {
	openEndlessLoops(f)
	var ends []*ir.Inst
	for b := range f.Blocks() {
		if end := b.Terminator(); end.Op != ir.Br {
			ends = append(ends, end)
		}
	}
	if len(ends) == 1 && ends[0].Op == ir.Ret {
		return
	}
	rewrite.Step(f, "single-return", ends[0], func() { joinEnds(f, ends) }, "the %d ends of %v lead to one return", len(ends), f.Global())
}

func joinEnds(f *ir.Function, ends []*ir.Inst) {
	exit := newBlock(f.LastBlock(), "return")
	b := ir.NewBuilder(ir.AtEnd(exit), ends[len(ends)-1])
	var result *ir.Inst
	if t := f.Global().ValueType.Elem; t == ir.Void {
		b.Ret()
	} else {
		result = b.Phi(t)
		b.Ret(result)
	}
	for _, end := range ends {
		switch {
		case result != nil && end.Op == ir.Ret:
			result.AddIncoming(end.Operand(0), end.Block())
		case result != nil:
			result.AddIncoming(ir.Poison(result.Type()), end.Block())
		}
		rewrite.Before(end).Jump(exit)
		end.Erase()
	}
}

func openEndlessLoops(f *ir.Function) {
	cfg := analysis.NewCFG(f)
	components := graph.Components(cfg)
	componentOf := make([]int, cfg.Len())
	for c, nodes := range components {
		for _, n := range nodes {
			componentOf[n] = c
		}
	}
	for c, nodes := range components {
		leaves := func(n int) bool {
			return len(cfg.Succs(n)) == 0 || slices.ContainsFunc(cfg.Succs(n), func(succ int) bool { return componentOf[succ] != c })
		}
		if slices.ContainsFunc(nodes, leaves) {
			continue
		}
		head := cfg.Block(nodes[0])
		rewrite.Step(f, "endless-loop", head, func() {
			onward := edgesFrom(head)[0].split()
			never := newBlock(onward.from(), "never")
			ir.NewBuilder(ir.AtEnd(never), onward.User).Add(ir.Props{Op: ir.Unreachable}, ir.Void)
			rewrite.Before(onward.User).Branch(ir.ConstBool(true), onward.to(), never)
			onward.User.Erase()
		}, "the loop at %v never ends: it gets an exit that is never taken", head)
	}
}

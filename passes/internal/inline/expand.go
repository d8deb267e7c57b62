package inline

import (
	"slices"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/graph"
)

// expansion copies one callee to one call. Blocks are copied in reverse postorder,
// so every operand but a phi's has its copy by the time it is needed. Unreachable
// blocks are left behind.
type expansion struct {
	call           *ir.Inst
	caller, callee *ir.Function
	copies         []ir.Value // by the callee's IDs
	copied         []*ir.Inst // the callee's instructions that have a copy
	locations      map[*ir.Node]*ir.Node
	tail           *ir.Block // what follows the call; nil if the callee is one block that returns
	returns        []*ir.Inst
}

// Expand replaces a plain call by a copy of the callee's body.
func Expand(call *ir.Inst, callee *ir.Function) {
	caller := call.Block().Function()
	e := &expansion{call: call, caller: caller, callee: callee,
		copies: make([]ir.Value, callee.NumIDs()), locations: map[*ir.Node]*ir.Node{}}
	for i, param := range callee.Args() {
		e.copies[param.ID()] = e.argument(param, call.Arg(i))
	}
	stack := e.saveStack()

	cfg := analysis.NewCFG(callee)
	order := graph.ReversePostorder(cfg)
	e.addBlocks(cfg, order)
	for _, n := range order {
		e.copyBlock(cfg.Block(n))
	}
	for _, inst := range e.copied {
		e.finish(inst)
	}

	if call.Type() != ir.Void && len(e.returns) > 0 {
		ir.ReplaceUses(call, e.result())
	}
	if stack != nil {
		ir.NewBuilder(ir.Before(call), call).Intrinsic(ir.LLVMStackrestore, ir.Void, stack)
	}
	call.Erase()
}

// frameBuilder inserts at the top of the caller, where an alloca has a fixed place.
func (e *expansion) frameBuilder() *ir.Builder {
	b := ir.NewBuilder(ir.AtStart(e.caller.Entry()), e.call)
	b.Location = nil
	return b
}

// argument returns what stands for a parameter: the argument or, for byval, a copy of its memory.
func (e *expansion) argument(param *ir.Arg, arg ir.Value) ir.Value {
	byval, ok := param.Attrs().Get("byval")
	if !ok {
		return arg
	}
	layout := e.caller.Layout()
	props := ir.Props{Op: ir.Alloca, ElemType: byval.Type, Align: max(param.Attrs().Number("align"), layout.PreferredAlign(byval.Type))}
	slot := e.frameBuilder().Named(param.Name().Text).Add(props, ir.Pointer(layout.AllocaSpace))
	b := ir.NewBuilder(ir.Before(e.call), e.call)
	b.Intrinsic(ir.LLVMMemcpy, ir.Void, slot, arg, ir.ConstInt(ir.I64, layout.StoreSize(byval.Type)), ir.ConstBool(false))
	return b.Cast(ir.AddrSpaceCast, slot, param.Type())
}

// saveStack returns the stack pointer to restore afterwards, if the callee moves it.
func (e *expansion) saveStack() ir.Value {
	for inst := range e.callee.Insts() {
		if inst.Op == ir.Alloca && !analysis.IsFixedAlloca(inst) {
			return ir.NewBuilder(ir.Before(e.call), e.call).Named("stack").Intrinsic(ir.LLVMStacksave, inst.Type())
		}
	}
	return nil
}

// addBlocks makes room for the reachable blocks. The callee's entry, which no branch
// leads to, continues the block of the call.
func (e *expansion) addBlocks(cfg *analysis.CFG, reachable []int) {
	entry := e.callee.Entry()
	e.copies[entry.ID()] = e.call.Block()
	if entry.Terminator().Op == ir.Ret {
		return
	}
	// The caller's fixed allocas must stay in its entry block.
	for inst := e.call; inst != nil; inst = inst.Next() {
		for next := inst.Next(); next != nil && analysis.IsFixedAlloca(next); next = inst.Next() {
			next.Move(ir.Before(e.call))
		}
	}
	e.tail = ir.SplitBlock(e.call, e.callee.Global().Name.Text+".exit")
	for _, n := range slices.Sorted(slices.Values(reachable))[1:] {
		b := e.caller.NewBlock(inlinedName(cfg.Block(n)))
		e.caller.InsertBlock(b, e.tail)
		e.copies[cfg.Block(n).ID()] = b
	}
}

func inlinedName(v ir.Local) string {
	if v.Name().Text == "" {
		return ""
	}
	return v.Name().Text + ".i"
}

func (e *expansion) copyOf(v ir.Value) ir.Value {
	local, ok := v.(ir.Local)
	switch {
	case !ok:
		return v
	case e.copies[local.ID()] == nil: // a debug record may mention what is unreachable
		return ir.Poison(v.Type())
	}
	return e.copies[local.ID()]
}

func (e *expansion) copyBlock(block *ir.Block) {
	at := ir.AtEnd(e.copyOf(block).(*ir.Block))
	if e.tail == nil {
		at = ir.Before(e.call)
	}
	for inst := range block.Insts() {
		b := ir.NewBuilder(at, e.call)
		props := inst.Props()
		props.Meta = e.metadata(inst)
		// A tail call promises to leave the frame alone, which is now the caller's.
		props.Flags &^= ir.Tail
		var operands []ir.Value
		switch {
		case inst.Intrinsic() == ir.LLVMExperimentalNoaliasScopeDecl:
			continue
		case inst.Op == ir.Ret:
			e.returns = append(e.returns, inst)
			if e.tail == nil {
				e.copyRecords(inst, e.call)
				continue
			}
			props.Op, operands = ir.Br, []ir.Value{e.tail}
		case inst.Op != ir.Phi:
			operands = inst.Operands()
			for i, v := range operands {
				operands[i] = e.copyOf(v)
			}
		}
		if analysis.IsFixedAlloca(inst) {
			b, props.Meta = e.frameBuilder(), nil
		}
		e.copies[inst.ID()] = b.Named(inlinedName(inst)).Add(props, inst.Type(), operands...)
		e.copied = append(e.copied, inst)
	}
}

// finish gives a copy what may refer forward: a phi's entries, and debug records.
func (e *expansion) finish(inst *ir.Inst) {
	twin := e.copyOf(inst).(*ir.Inst)
	for i, pred := range inst.Incoming() {
		if from, reachable := e.copies[pred.ID()].(*ir.Block); reachable {
			twin.AddIncoming(e.copyOf(inst.Operand(i)), from)
		}
	}
	if !analysis.IsFixedAlloca(inst) {
		e.copyRecords(inst, twin)
	}
}

// result returns what the callee returns, merged by a phi if it does so in several places.
func (e *expansion) result() ir.Value {
	if len(e.returns) == 1 {
		return e.copyOf(e.returns[0].Operand(0))
	}
	phi := ir.NewBuilder(ir.AfterPhis(e.tail), e.call).Named(inlinedName(e.call)).Phi(e.call.Type())
	for _, ret := range e.returns {
		phi.AddIncoming(e.copyOf(ret.Operand(0)), e.copyOf(ret.Block()).(*ir.Block))
	}
	return phi
}

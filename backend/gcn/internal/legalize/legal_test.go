package legalize_test

import (
	"fmt"
	"slices"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/legalize"
	"wavestep/backend/opt"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/verify"
)

// lowered returns a function after all the stages on IR, checked after each.
func lowered(g *ir.Global) (*ir.Function, error) {
	f, err := g.Body()
	if err != nil {
		return nil, err
	}
	options := target.Defaults()
	cpu, err := options.CPUFor(g)
	if err != nil {
		return nil, err
	}
	stages := []func(*ir.Function, *target.CPU) error{legalize.Prepare}
	for _, step := range opt.Steps(func(f *ir.Function) *ir.Function { return f }, opt.Policy{Promotes: opt.Always, Accesses: opt.Always}) {
		stages = append(stages, func(f *ir.Function, _ *target.CPU) error { return step.Run(f) })
	}
	for _, stage := range append(stages, legalize.Lower, legalize.Structure) {
		if err := stage(f, cpu); err != nil {
			return nil, err
		}
		if err := verify.Function(f); err != nil {
			return nil, fmt.Errorf("%w\n%v", err, f)
		}
	}
	for inst := range f.Insts() {
		if !isLegal(inst) {
			return nil, fmt.Errorf("illegal: %s", inst.Text())
		}
	}
	return f, checkShape(f)
}

func isRegister(t *ir.Type) bool {
	return t == ir.I1 || t == ir.I32 || t == ir.I64 || t.IsFloat() || t.IsPointer()
}

func isLegal(inst *ir.Inst) bool {
	t := inst.Type()
	switch op := inst.Op; {
	case op == ir.UDiv || op == ir.SDiv || op == ir.URem || op == ir.SRem || op == ir.FRem || op == ir.Freeze || op == ir.ShuffleVector:
		return false
	case t == ir.Vector(2, ir.I16) || t == ir.Vector(2, ir.Half):
		return op != ir.Phi && op != ir.Select && op != ir.Load
	case op.IsBinary() || op == ir.Phi || op == ir.Select:
		return isRegister(t)
	case op == ir.ICmp || op == ir.FCmp:
		return isRegister(inst.Operand(0).Type())
	case op == ir.SIToFP || op == ir.UIToFP:
		return inst.Operand(0).Type() == ir.I32
	case op == ir.FPToSI || op == ir.FPToUI:
		return t == ir.I32
	case op == ir.GetElementPtr:
		return inst.ElemType == ir.I8 && inst.NumOperands() == 2
	case op == ir.Load || op == ir.Store:
		t = inst.AccessType()
		return t != ir.I1 && (isRegister(t) || t == ir.I8 || t == ir.I16 || t.Scalar() == ir.I32)
	case op == ir.Call && ir.LLVMAbs <= inst.Intrinsic() && inst.Intrinsic() <= ir.LLVMUsubSat:
		return t == ir.I32
	}
	return !inst.Op.IsTerminator() || inst.Op == ir.Br || inst.Op == ir.Ret && inst.Block().Next() == nil
}

// checkShape tests what the package promises of the control flow.
func checkShape(f *ir.Function) error {
	cfg := analysis.NewCFG(f)
	loops := cfg.Loops()
	if loops.Irreducible {
		return fmt.Errorf("%v is irreducible", f.Global())
	}
	for n := range cfg.Len() {
		for _, succ := range cfg.Succs(n) {
			if len(cfg.Succs(n)) > 1 && len(cfg.Preds(succ)) > 1 {
				return fmt.Errorf("the edge from %v to %v is critical", cfg.Block(n), cfg.Block(succ))
			}
		}
	}
	for _, loop := range loops.Loops {
		var exits []int
		for _, n := range loop.Nodes {
			for _, succ := range cfg.Succs(n) {
				if !loop.Contains(succ) {
					exits = append(exits, cfg.Succs(succ)...)
				}
			}
		}
		if len(cfg.Preds(loop.Header)) != 2 || len(slices.Compact(exits)) != 1 {
			return fmt.Errorf("the loop at %v has several entries, latches or exits", cfg.Block(loop.Header))
		}
		for _, n := range loop.Nodes {
			for inst := range cfg.Block(n).Insts() {
				for _, use := range inst.Uses() {
					if at := cfg.Node(use.User.Block()); !loop.Contains(at) && (at != exits[0] || use.User.Op != ir.Phi) {
						return fmt.Errorf("%v leaves its loop without a phi", inst)
					}
				}
			}
		}
	}
	return nil
}

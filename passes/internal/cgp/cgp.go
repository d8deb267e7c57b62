// Package cgp is amdgpu-codegenprepare: rewrites of single instructions that need
// facts which instruction selection no longer has, such as known bits across blocks.
//
// The walk goes from the last instruction to the first, so a rule sees its operands
// before any rule has expanded them. What a rule replaces joins DeadVals, the walk
// passes over those, and one sweep at the end erases them along with the operands that
// only they kept alive. The walk visits only what the input had.
package cgp

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"wavestep/analysis"
	"wavestep/analysis/known"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/passes/deadvals"
)

type pass struct {
	fn         *ir.Function
	rec        *trace.Recorder
	options    *target.Options
	cpu        *target.CPU
	facts      known.Facts
	uniformity func() *analysis.Uniformity // of the function as it is at the first call
	dead       *deadvals.Set
	chains     map[*ir.Inst]*phiChain
}

// Run runs the pass on a function. It leaves code for R600 alone, as LLVM does.
func Run(f *ir.Function, options *target.Options) error {
	cpu, err := options.CPUFor(f.Global())
	if err != nil || cpu.Arch() != target.GCN {
		return err
	}
	p := &pass{fn: f, rec: f.Recorder(), options: options, cpu: cpu, facts: known.New(f).Reporting(),
		dead: deadvals.New(f), chains: map[*ir.Inst]*phiChain{}}
	p.uniformity = sync.OnceValue(func() *analysis.Uniformity { return analysis.NewUniformity(analysis.NewCFG(f)) })
	insts := f.InstList()
	if options.WidenConstantLoads || slices.ContainsFunc(insts, p.mayUseMul24) {
		p.uniformity() // These rules follow LLVM, which analyses the input.
	}
	if options.Bugs.Has(target.ForwardErase) {
		return p.walkErasing(insts)
	}
	if options.Order != target.Forward {
		slices.Reverse(insts)
	}
	for _, inst := range insts {
		p.visit(inst)
	}
	p.dead.Sweep()
	return nil
}

// walkErasing is the forward-erase bug: it notes which instruction comes next, and then
// lets the visit erase things.
func (p *pass) walkErasing(insts []*ir.Inst) error {
	for _, inst := range insts {
		if inst.Block() == nil {
			continue
		}
		next := inst.Next()
		p.visit(inst)
		p.dead.Sweep()
		if next != nil && next.Block() == nil {
			p.rec.Say(trace.Visit, next.Ref(), "arrives at %v, which is erased", next)
			return fmt.Errorf("the walk reached %v, which the rewrite of %v had erased", next, inst)
		}
	}
	return nil
}

func (p *pass) visit(inst *ir.Inst) {
	defer inst.Visit().End()
	switch {
	case p.dead.Has(inst):
		p.rec.Say(trace.DeadSkip, inst.Ref(), "passes over %v, which is in DeadVals", inst)
	case inst.Type() == ir.Void || inst.Type().Scalable:
	case inst.IsDead():
		p.rec.Say(trace.DeadSkip, inst.Ref(), "passes over %v, which nothing uses", inst)
	default:
		for _, rule := range rulesFor(inst) {
			if rule(p, inst) {
				return
			}
		}
	}
}

// A rule reports whether it rewrote the instruction. The first that does ends the visit.
// Rules see only instructions that have a result, and finish with [pass.replace].
type rule func(p *pass, inst *ir.Inst) bool

var (
	opcodeRules = [math.MaxUint8 + 1][]rule{
		ir.Add:           {(*pass).foldIntoSelect, (*pass).narrow},
		ir.Sub:           {(*pass).foldIntoSelect},
		ir.Mul:           {(*pass).foldIntoSelect, (*pass).mul24, (*pass).narrow},
		ir.UDiv:          {(*pass).foldIntoSelect, (*pass).intDivision},
		ir.SDiv:          {(*pass).foldIntoSelect, (*pass).intDivision},
		ir.URem:          {(*pass).foldIntoSelect, (*pass).intDivision},
		ir.SRem:          {(*pass).foldIntoSelect, (*pass).intDivision},
		ir.Shl:           {(*pass).foldIntoSelect},
		ir.LShr:          {(*pass).foldIntoSelect},
		ir.AShr:          {(*pass).foldIntoSelect},
		ir.And:           {(*pass).foldIntoSelect},
		ir.Or:            {(*pass).foldIntoSelect},
		ir.Xor:           {(*pass).foldIntoSelect},
		ir.FAdd:          {(*pass).foldIntoSelect},
		ir.FSub:          {(*pass).foldIntoSelect},
		ir.FMul:          {(*pass).foldIntoSelect},
		ir.FRem:          {(*pass).foldIntoSelect},
		ir.FDiv:          {(*pass).floatDivision},
		ir.Select:        {(*pass).guardedFract},
		ir.Phi:           {(*pass).breakPhi},
		ir.Load:          {(*pass).widenLoad},
		ir.AddrSpaceCast: {(*pass).nonNullCast},
	}
	intrinsicRules = map[ir.Intrinsic][]rule{
		ir.LLVMSqrt:       {(*pass).sqrt},
		ir.LLVMMinnum:     {(*pass).bareFract},
		ir.LLVMMinimum:    {(*pass).bareFract},
		ir.LLVMMinimumnum: {(*pass).bareFract},
		ir.GCNMbcntLo:     {(*pass).laneID},
		ir.GCNMbcntHi:     {(*pass).upperLaneCount, (*pass).laneID},
	}
)

func rulesFor(inst *ir.Inst) []rule {
	if inst.Op == ir.Call {
		return intrinsicRules[inst.Intrinsic()]
	}
	return opcodeRules[inst.Op]
}

// replace hands an instruction's uses to another value and puts it in DeadVals. It
// returns true, for the rule to pass on.
func (p *pass) replace(old *ir.Inst, with ir.Value) bool {
	ir.ReplaceUses(old, with)
	p.dead.Add(old, with)
	return true
}

// replaceNow is for the rules after which LLVM sweeps nothing: the operands stay.
func replaceNow(old *ir.Inst, with ir.Value) bool {
	ir.ReplaceUses(old, with)
	deadvals.Erase(old, with)
	return true
}

// Package outargs is amdgpu-rewrite-out-arguments. A store to private memory is
// slow, so a function that hands results back through pointers is made to return
// them in registers:
//
//	define void @f(ptr addrspace(5) %out)      ; stores %v to %out
//
// becomes @f.body, which returns { %v }, and an alwaysinline stub @f that calls it
// and does the store. Once the stub is inlined, the store is in the caller's sight.
//
// The pass first sinks each argument's last store to its return, as far as memory
// dependence allows. A store that has sunk no longer stands in the way of earlier
// ones, so the arguments are tried again until none is gained. Then it splits the
// function. Each step keeps the function's meaning.
package outargs

import (
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

const (
	ruleOutArgument trace.Rule = "out-argument"
	ruleSplit       trace.Rule = "split"

	registerBytes = 4
	maxStores     = 11 // to one argument
)

// outArg is a pointer argument that the function only stores to.
type outArg struct {
	arg    *ir.Arg
	stored *ir.Type
	last   []*ir.Inst // the last store before each return, once they have sunk
	field  int        // in the returned struct
}

type rewriter struct {
	fn      *ir.Function
	options *target.Options
	rec     *trace.Recorder
	memory  *analysis.Aliasing
	returns []*ir.Inst
	tails   []*ir.Inst // for each return, the first store that has sunk to it, or itself
	sunk    []*outArg  // in the order in which they sank
}

// Run runs the pass on a function.
func Run(f *ir.Function, options *target.Options) error {
	r := &rewriter{fn: f, options: options, rec: f.Recorder()}
	stored := slices.DeleteFunc(slices.Clone(f.Args()), func(arg *ir.Arg) bool {
		return !arg.Type().IsPointer() || !slices.ContainsFunc(pointerUses(arg), isStoreAddress)
	})
	if len(stored) == 0 || !r.canSplit() {
		return nil
	}
	var waiting []*outArg
	for _, arg := range stored {
		if out := r.classify(arg); out != nil {
			waiting = append(waiting, out)
		}
	}
	r.memory, r.tails = analysis.NewAliasing(f), slices.Clone(r.returns)
	r.memory.Spaces, r.memory.AsLLVM = options.SpaceAliasing, true
	for before := -1; before != len(waiting); {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, r.sink)
	}
	if len(r.sunk) > 0 {
		r.split()
	}
	return nil
}

func (r *rewriter) has(bug target.Bug) bool { return r.options.Bugs.Has(bug) }

// registers counts the whole registers in a value of a type.
func (r *rewriter) registers(t *ir.Type) int { return int(r.fn.Layout().StoreSize(t) / registerBytes) }

// canSplit looks for what rules out every argument, and collects the returns.
func (r *rewriter) canSplit() bool {
	try := r.rec.Try(ruleSplit, trace.Ref{})
	defer try.End()
	g := r.fn.Global()
	switch result := g.ValueType.Elem; {
	case isEntryPoint(g):
		return try.Decline("%v is an entry point, which has no caller to return values to", g)
	case g.SplitFrom != nil || len(r.fn.Parts()) > 0:
		return try.Decline("%v is the result of a split already", g)
	case g.ValueType.Variadic:
		return try.Decline("%v is variadic, so a stub cannot pass its arguments on", g)
	case slices.ContainsFunc(g.ParamAttrs, func(attrs ir.Attrs) bool { return attrs.Has("sret") }):
		return try.Decline("%v returns its result through an sret argument", g)
	case result != ir.Void && r.registers(result) >= r.options.MaxReturnRegisters:
		return try.Decline("the result of %v takes %d registers, and the limit is %d", g, r.registers(result), r.options.MaxReturnRegisters)
	case g.Attrs.Has("noinline") && !r.has(target.OutArgNoinline):
		return try.Decline("%v is noinline, so its stub cannot be alwaysinline", g)
	}
	for b := range r.fn.Blocks() {
		switch last := b.Last(); {
		case last.Op == ir.IndirectBr:
			return try.Decline("the blocks of %v have their addresses taken, so they cannot move", g)
		case last.Op == ir.Ret && last.Prev() != nil && last.Prev().Flags.Has(ir.MustTail):
			return try.Decline("nothing can come between the musttail call in %v and its return", b)
		case last.Op == ir.Ret:
			r.returns = append(r.returns, last)
		}
	}
	return len(r.returns) > 0 || try.Decline("%v never returns", g)
}

func isEntryPoint(g *ir.Global) bool {
	stage, isGPU := strings.CutPrefix(string(g.Conv), "amdgpu_")
	return g.IsKernel() || isGPU && slices.Contains([]string{"vs", "gs", "ps", "cs", "es", "hs", "ls", "cs_chain", "cs_chain_preserve"}, stage)
}

// pointerUses returns the uses of a pointer, looking through bitcasts.
func pointerUses(pointer ir.Local) []ir.Use {
	var uses []ir.Use
	for work := []ir.Local{pointer}; len(work) > 0; work = work[1:] {
		for _, use := range work[0].Uses() {
			if use.User.Op == ir.BitCast {
				work = append(work, use.User)
			} else {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

func isStoreAddress(use ir.Use) bool { return use.User.Op == ir.Store && use.Index == 1 }

// classify returns an argument that is stored to as an out argument, or nil if it is none.
func (r *rewriter) classify(arg *ir.Arg) *outArg {
	out := &outArg{arg: arg}
	try := r.rec.Try(ruleOutArgument, arg.Ref())
	defer try.End()
	if !r.onlyStored(try, out) || !r.fits(try, out) {
		return nil
	}
	return out
}

func (r *rewriter) onlyStored(try trace.Attempt, out *outArg) bool {
	arg, private := out.arg, r.fn.Layout().AllocaSpace
	uses := pointerUses(arg)
	switch space := arg.Type().Space; {
	case space != private && !r.options.AnySpaceOutArguments:
		return try.Decline("%v points to address space %d, and private memory is %d", arg, space, private)
	case arg.Attrs().Has("byval"):
		return try.Decline("%v is byval, so the caller never sees what is stored to it", arg)
	}
	for _, use := range uses {
		switch user := use.User; {
		case !isStoreAddress(use):
			return try.Decline("%v is not only stored to: %v uses it", arg, user)
		case !user.IsSimple():
			return try.Decline("a store to %v is volatile or atomic", arg)
		case out.stored != nil && out.stored != user.AccessType():
			return try.Decline("%v receives both %v and %v", arg, out.stored, user.AccessType())
		}
		out.stored = use.User.AccessType()
	}
	return len(uses) <= maxStores || try.Decline("%v is stored to %d times, and the limit is %d", arg, len(uses), maxStores)
}

// fits applies the register limit. As in LLVM, it holds for the result and one
// argument at a time, not for their sum.
func (r *rewriter) fits(try trace.Attempt, out *outArg) bool {
	limit, size := r.options.MaxReturnRegisters, r.fn.Layout().StoreSize(out.stored)
	if size > int64(limit)*registerBytes {
		return try.Decline("%v receives %d bytes, and the limit is %d registers", out.arg, size, limit)
	}
	if result := r.fn.Global().ValueType.Elem; result != ir.Void && r.registers(result)+r.registers(out.stored) > limit {
		return try.Decline("%v needs %d registers beside the result's %d, and the limit is %d",
			out.arg, r.registers(out.stored), r.registers(result), limit)
	}
	return true
}

// sink moves an argument's last store before each return to just before those that have sunk.
func (r *rewriter) sink(out *outArg) bool {
	try := r.rec.Try(ruleOutArgument, out.arg.Ref())
	defer try.End()
	// The store moves like a write. LLVM asks as for a read, which passes other reads.
	access := ir.Writes
	if r.has(target.OutArgStaleLoad) {
		access = ir.Reads
	}
	var stores []*ir.Inst
	for i, ret := range r.returns {
		r.rec.Say(trace.Visit, ret.Ref(), "looks for the last store to %v before the return in %v", out.arg, ret.Block())
		q := r.memory.QueryDependence(analysis.Location{Pointer: out.arg, Size: analysis.UnknownSize}, access, r.tails[i])
		switch {
		case q.Answer == analysis.Unknown:
			return try.Decline("no store to %v is near enough to the return in %v", out.arg, ret.Block())
		case q.Inst == nil:
			return try.Decline("%v returns without storing to %v in that block", ret.Block(), out.arg)
		case q.Answer != analysis.Def || !r.storesTo(q.Inst, out.arg):
			return try.Decline("no store to %v can move past %v in %v, which may access the same memory", out.arg, q.Inst, ret.Block())
		}
		stores = append(stores, q.Inst)
	}
	if !try.Fire("before each return, the last access to %v is a store of %v, which can wait until then", out.arg, out.stored) {
		return false
	}
	for i, store := range stores {
		if store.Next() != r.tails[i] {
			store.Move(ir.Before(r.tails[i]))
		}
		r.tails[i] = store
	}
	out.last, r.sunk = stores, append(r.sunk, out)
	return true
}

// storesTo guards against taking another pointer's store, or a load, for this argument's.
func (r *rewriter) storesTo(inst *ir.Inst, arg *ir.Arg) bool {
	if inst.Op != ir.Store {
		return false
	}
	base, offset := analysis.ConstantOffset(r.fn.Layout(), inst.Address())
	return base == arg && offset == 0
}

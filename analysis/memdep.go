package analysis

import (
	"fmt"
	"slices"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// Dependence is the answer to a memory dependence query.
type Dependence uint8

// The answers, as LLVM's MemDep names them.
const (
	Unknown      Dependence = iota // the scan gave up
	Def                            // an instruction defines the location, or uses it in a way that decides the query
	Clobber                        // an instruction may interfere with the location
	NonLocal                       // nothing in this block does either
	NonFuncLocal                   // nothing in this function does either
)

func (d Dependence) String() string {
	return [...]string{"Unknown", "Def", "Clobber", "NonLocal", "NonFuncLocal"}[d]
}

// maxScan is how many instructions one query looks at.
const maxScan = 100

// MemDepQuery is a memory dependence query with its answer. It is the detail of a
// memdep.query event.
type MemDepQuery struct {
	Location Location
	// Access is ir.Reads if the asker would only read the location, so that other
	// reads are no obstacle, and otherwise ir.Writes.
	Access ir.Access
	From   *ir.Inst // the scan starts just before it
	Answer Dependence
	Inst   *ir.Inst // the Def or the Clobber
}

func (q MemDepQuery) String() string {
	verb := "read"
	if q.Access != ir.Reads {
		verb = "write"
	}
	text := fmt.Sprintf("a %s of %v, before %v in %v: %v", verb, q.Location, q.From, q.From.Block(), q.Answer)
	switch q.Answer {
	case Unknown:
		return fmt.Sprintf("%s, the scan stops after %d instructions", text, maxScan)
	case NonLocal:
		return text + ", nothing in the block touches it"
	case NonFuncLocal:
		return text + ", nothing in the function touches it"
	}
	return fmt.Sprintf("%s, %v", text, q.Inst)
}

// AliasQuery is one instruction that a dependence query looked at. It is the
// detail of an alias.query event.
type AliasQuery struct {
	Location Location
	Inst     *ir.Inst
	Overlap  Overlap   // of the location and whatever Inst accesses
	Access   ir.Access // what Inst may do to the location
	Why      string
}

func (q AliasQuery) String() string {
	does := [...]string{"leaves alone", "may read", "may write", "may read and write"}[q.Access]
	if q.Overlap == MustAlias || q.Overlap == PartialAlias {
		does = [...]string{"creates", "reads", "writes", "reads and writes"}[q.Access]
	}
	return fmt.Sprintf("%v: %v %s %v; %s", q.Overlap, q.Inst, does, q.Location, q.Why)
}

// QueryDependence scans back from an instruction, within its block, for what an
// access to a location there would depend on. It reports a memdep.query event, with
// an alias.query child for each instruction that touches memory.
//
// Only a store that must alias is a Def; one that may is a Clobber. For a write,
// a load that may alias is a Def too.
func (a *Aliasing) QueryDependence(at Location, access ir.Access, from *ir.Inst) MemDepQuery {
	rec := from.Block().Function().Recorder()
	scope := rec.Begin(trace.MemDepQuery, from.Ref(), nil)
	defer scope.End()
	q := MemDepQuery{Location: at, Access: access, From: from, Answer: NonLocal}
	if from.Block().Prev() == nil {
		q.Answer = NonFuncLocal
	}
	// The instruction that asks counts towards the limit, as does the one that exhausts it.
	budget := maxScan - 2
	for inst := from.Prev(); inst != nil; inst, budget = inst.Prev(), budget-1 {
		if budget == 0 {
			q.Answer = Unknown
			break
		}
		look, touches := a.look(inst, at)
		if !touches {
			continue
		}
		rec.Emit(trace.AliasQuery, inst.Ref(), look)
		if answer, decides := look.decide(access); decides {
			q.Answer, q.Inst = answer, inst
			break
		}
	}
	scope.Describe(q)
	return q
}

// look relates an instruction to a location, unless it has nothing to do with memory.
func (a *Aliasing) look(inst *ir.Inst, at Location) (q AliasQuery, touches bool) {
	q = AliasQuery{Location: at, Inst: inst}
	born := ir.Value(inst)
	if inst.Intrinsic() == ir.LLVMLifetimeStart {
		born = inst.Arg(inst.Site.NumArgs - 1)
	}
	switch {
	case isLocalObject(born) && slices.Equal(objectsOf(at.Pointer), []ir.Value{born}):
		q.Overlap, q.Why = MustAlias, "the object starts its life here"
	case inst.Effects().Any() == ir.NoAccess:
		return q, false
	case (inst.Op == ir.Store || inst.Op == ir.Load) && inst.Ordering <= ir.Monotonic:
		q.Overlap, q.Why = a.Alias(LocationOf(inst), at)
		if q.Overlap != NoAlias {
			q.Access = inst.Effects().Args
		}
	default:
		q.Access, q.Why = a.access(inst, at)
		if q.Access == ir.NoAccess {
			q.Overlap = NoAlias
		}
	}
	return q, true
}

// decide reports whether the scan for an access ends at this instruction, and how.
func (q AliasQuery) decide(access ir.Access) (answer Dependence, decides bool) {
	onlyReads := access == ir.Reads
	switch {
	case q.Overlap == NoAlias:
		return Unknown, false
	case q.Overlap == MustAlias:
		return Def, true
	case onlyReads && q.Inst.Op == ir.Fence && q.Inst.Ordering == ir.Release:
		return Unknown, false
	case onlyReads && q.Access == ir.Reads:
		return Clobber, q.Overlap == PartialAlias
	case q.Inst.Op == ir.Load && q.Access == ir.Reads:
		return Def, true
	}
	return Clobber, true
}

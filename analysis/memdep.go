package analysis

import (
	"fmt"
	"slices"
	"strings"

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
	NonLocal                       // nothing in this block, or in the loop asked about, does either
	NonFuncLocal                   // nothing in this function does either
)

func (d Dependence) String() string {
	return [...]string{"Unknown", "Def", "Clobber", "NonLocal", "NonFuncLocal"}[d]
}

// maxScan is how many instructions one query looks at.
const maxScan = 100

// Reach says where a query looks.
type Reach uint8

// The reaches.
const (
	InBlock   Reach = iota // back within one block, as LLVM's passes do
	Backward               // back across blocks
	ToEntry                // back across blocks, at writes only
	RoundLoop              // at the writes of a loop
	Forward                // on across blocks
)

// MemDepQuery is a memory dependence query with its answer. It is the detail of a
// memdep.query event.
type MemDepQuery struct {
	Location Location
	// Access is ir.Reads if the asker would only read the location, so that other
	// reads are no obstacle, and otherwise ir.Writes.
	Access ir.Access
	From   *ir.Inst // the scan starts beside it
	Reach  Reach
	Loop   *ir.Block // the header of the loop that was asked about, or that ended a forward walk

	Answer Dependence
	Inst   *ir.Inst // the Def or the Clobber
	Offset int64    // of the location in what a Def of a [MemDep] accesses
	Note   string   // what there is to add to the answer
	// Looks is filled in by an [Explainer] alone.
	Looks []AliasQuery
}

// Why a walk across blocks gives up.
var (
	tooManyLooks  = fmt.Sprintf("the walk stops after %d accesses", maxScan)
	tooManyBlocks = fmt.Sprintf("the walk stops after %d blocks", maxBlocks)
)

func (q MemDepQuery) String() string {
	verb := "read"
	if q.Access != ir.Reads {
		verb = "write"
	}
	where := fmt.Sprintf("before %v in %v", q.From, q.From.Block())
	switch q.Reach {
	case ToEntry:
		where = fmt.Sprintf("from the entry to %v", q.From)
	case RoundLoop:
		where = fmt.Sprintf("round the loop at %v", q.Loop)
	case Forward:
		where = fmt.Sprintf("after %v in %v", q.From, q.From.Block())
	}
	return fmt.Sprintf("a %s of %v, %s: %v, %s", verb, q.Location, where, q.Answer, q.finding())
}

func (q MemDepQuery) finding() string {
	switch {
	case q.Inst != nil && q.Reach != InBlock && q.Inst.Block() != q.From.Block():
		return strings.TrimSuffix(fmt.Sprintf("%v in %v, %s", q.Inst, q.Inst.Block(), q.Note), ", ")
	case q.Inst != nil:
		return strings.TrimSuffix(fmt.Sprintf("%v, %s", q.Inst, q.Note), ", ")
	case q.Note != "":
		return q.Note
	case q.Answer == Unknown:
		return fmt.Sprintf("the scan stops after %d instructions", maxScan)
	case q.Reach == Forward && q.Answer == Def:
		return "nothing ever reads it"
	case q.Reach == Forward && q.Answer == NonLocal:
		return fmt.Sprintf("it lasts into the next iteration of the loop at %v", q.Loop)
	case q.Reach == Forward:
		return "it lasts until the function returns"
	case q.Reach == RoundLoop:
		return "nothing in the loop writes it"
	case q.Reach == ToEntry, q.Reach == Backward && q.Access == ir.Reads:
		return "nothing in the function writes it first"
	case q.Reach == Backward:
		return "nothing in the function touches it first"
	case q.Answer == NonLocal:
		return "nothing in the block touches it"
	}
	return "nothing in the function touches it"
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

func (q AliasQuery) String() string { return trace.Text(q) }

// AppendTo makes it a [trace.Appender].
func (q AliasQuery) AppendTo(out []byte) []byte {
	does := [...]string{"leaves alone", "may read", "may write", "may read and write"}[q.Access]
	if q.Overlap == MustAlias || q.Overlap == PartialAlias {
		does = [...]string{"creates", "reads", "writes", "reads and writes"}[q.Access]
	}
	out = q.Inst.AppendTo(trace.Join(out, q.Overlap.String(), ": "))
	return trace.Join(q.Location.AppendTo(trace.Join(out, " ", does, " ")), "; ", q.Why)
}

func (q AliasQuery) report(rec *trace.Recorder) {
	if rec != nil {
		trace.EmitNote(rec, trace.AliasQuery, q.Inst.Ref(), q.Inst.Block().Function(), aliasNote{q.Location, q.Why, q.Overlap, q.Access})
	}
}

// aliasNote is an [AliasQuery] without its instruction, which is the subject of its event.
type aliasNote struct {
	location Location
	why      string
	overlap  Overlap
	access   ir.Access
}

func (n aliasNote) Detail(f *ir.Function, inst trace.ID) fmt.Stringer {
	return AliasQuery{n.location, f.Value(inst).(*ir.Inst), n.overlap, n.access, n.why}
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
		look.report(rec)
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

// Package known works out what holds for a value whatever the inputs are: which of
// its bits are known, how many repeat its sign, and which floating-point classes it
// can be in. What it says of a vector holds for every lane, and it says nothing
// about poison, for which any answer is right.
//
// Each query walks up the operands, at most six deep as LLVM's do, and keeps nothing,
// so answers stay right while a pass edits. The rules are meant to be as strong as
// LLVM 22's and no stronger, since they decide which rewrites fire.
package known

import (
	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/trace"
)

// maxDepth is how many instructions deep a query looks.
const maxDepth = 6

// Facts answers questions about the values of one function. It is a small value:
// [Facts.At], [Facts.Bare], [Facts.Unfrozen] and [Facts.Reporting] return changed copies.
type Facts struct {
	fn       *ir.Function
	assumes  map[topic][]*ir.Inst
	at       *ir.Inst
	rec      *trace.Recorder
	bare     bool
	unfrozen bool
}

// New returns the facts of a function. They report no events.
func New(f *ir.Function) Facts {
	facts := Facts{fn: f, assumes: map[topic][]*ir.Inst{}}
	for inst := range f.Insts() {
		if inst.Intrinsic() == ir.LLVMAssume {
			facts.indexAssume(inst, inst.Arg(0), 0)
		}
	}
	return facts
}

// Reporting returns facts that emit a bits.query event for each answer.
func (f Facts) Reporting() Facts {
	f.rec = f.fn.Recorder()
	return f
}

// At returns the facts where an instruction stands, which include what llvm.assume
// promises there. Without a place, or at nil, no assumption counts.
func (f Facts) At(inst *ir.Inst) Facts {
	f.at = inst
	return f
}

// Bare returns facts that make no use of nuw, nsw, exact and !range.
func (f Facts) Bare() Facts {
	f.bare = true
	return f
}

// Unfrozen returns facts for a function whose freezes have been dropped. They trust an
// attribute such as range only beside noundef, since otherwise it may be broken without harm.
// Nor do they take the amount of a shift to be valid.
func (f Facts) Unfrozen() Facts {
	f.unfrozen = true
	return f
}

// trustedAttrs is [resultAttrs], as far as the facts may rely on them.
func (f Facts) trustedAttrs(v ir.Value) (own, declared ir.Attrs) {
	own, declared = resultAttrs(v)
	if f.unfrozen && !own.Has("noundef") && !declared.Has("noundef") {
		return nil, nil
	}
	return own, declared
}

func (f Facts) flags(props *ir.Props) ir.Flags {
	if f.bare {
		return 0
	}
	return props.Flags
}

// Bits returns the known bits of an integer or a pointer. Of a value wider than 64
// bits it knows nothing; the two Width methods take any width.
func (f Facts) Bits(v ir.Value) Bits {
	bits := f.start().bits(v)
	if f.rec != nil {
		f.report(v, "%v has the bits %v", v, bits)
	}
	return bits
}

// UnsignedWidth returns how many bits an integer needs as an unsigned number.
func (f Facts) UnsignedWidth(v ir.Value) int {
	width := f.start().unsignedWidth(v)
	if f.rec != nil {
		f.report(v, "%v needs %d of its %d bits as an unsigned number", v, width, v.Type().Scalar().Bits)
	}
	return width
}

// SignedWidth returns how many bits an integer needs as a signed number, the sign among them.
func (f Facts) SignedWidth(v ir.Value) int {
	all := v.Type().Scalar().Bits
	width := all - f.start().signBits(v) + 1
	if f.rec != nil {
		f.report(v, "%v needs %d of its %d bits as a signed number", v, width, all)
	}
	return width
}

// Classes returns the classes that a floating-point value can be in.
func (f Facts) Classes(v ir.Value) fp.Class {
	classes := f.start().float(v).classes
	if f.rec != nil {
		f.report(v, "%v %v", v, exclusions(classes))
	}
	return classes
}

func (f Facts) report(v ir.Value, format string, facts ...any) {
	var subject trace.Ref
	if local, ok := v.(ir.Local); ok {
		subject = local.Ref()
	} else if f.at != nil {
		subject = f.at.Ref()
	}
	f.rec.Say(trace.BitsQuery, subject, format, facts...)
}

// query is one step of a walk up the operands.
type query struct {
	Facts
	depth int
	lanes laneSet // those that the asker cares about
}

func (f Facts) start() query { return query{Facts: f, lanes: allLanes} }

func (q query) deeper() query {
	q.depth++
	return q
}

// shallow returns the query that may look at only one more instruction.
func (q query) shallow() query {
	q.depth = maxDepth - 1
	return q
}

func (q query) in(lanes laneSet) query {
	q.lanes = lanes
	return q
}

// leaving returns the query at the end of a block.
func (q query) leaving(b *ir.Block) query {
	if q.at != nil {
		q.at = b.Last()
	}
	return q
}

// resultAttrs returns the attributes that describe a value: an argument's, or those
// that a call and its callee put on the result.
func resultAttrs(v ir.Value) (own, declared ir.Attrs) {
	switch v := v.(type) {
	case *ir.Arg:
		own = v.Attrs()
	case *ir.Inst:
		if v.Op.IsCall() {
			own = v.Site.ResultAttrs
		}
		if callee := v.Callee(); callee != nil {
			declared = callee.ResultAttrs
		}
	}
	return own, declared
}

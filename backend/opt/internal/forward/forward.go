// Package forward removes loads whose value is at hand.
package forward

import (
	"math/bits"
	"slices"

	"wavestep/analysis"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/graph"
	"wavestep/passes/deadvals"
)

// Run replaces each selected load by the value that every path to it has
// stored there or loaded from there, as memory dependence finds it.
func Run(f *ir.Function, selected func(load *ir.Inst) bool) {
	cfg := analysis.NewCFG(f)
	memory, dead := analysis.NewMemDep(cfg), deadvals.New(f)
	for _, n := range graph.ReversePostorder(cfg) {
		for inst := range cfg.Block(n).Insts() {
			if inst.Op == ir.Load && inst.IsSimple() && selected(inst) {
				forward(inst, memory, dead)
			}
		}
	}
	dead.Sweep()
}

func forward(load *ir.Inst, memory *analysis.MemDep, dead *deadvals.Set) bool {
	try := load.Block().Function().Recorder().Try("forward", load.Ref())
	defer try.End()
	q := memory.Before(load)
	switch earlier := q.Inst; {
	case q.Answer == analysis.Clobber:
		return try.Decline("%v must read memory, which may have changed at %v", load, earlier)
	case q.Answer == analysis.Unknown:
		return try.Decline("%v must read memory: no access near enough has the value", load)
	case q.Answer != analysis.Def:
		return try.Decline("%v must read memory: no access that always comes first has the value", load)
	case !earlier.IsSimple():
		return try.Decline("%v must read memory: %v is volatile or atomic", load, earlier)
	case promisesMore(earlier, load):
		return try.Decline("%v promises more about the value than %v does", earlier, load)
	case !isPartOf(load.Type(), earlier.AccessType(), q.Offset):
		return try.Decline("%v is no element of the %v in %v", load, earlier.AccessType(), earlier)
	}
	value := valueOf(q.Inst, dead)
	format := "%v reads %v, which is at hand"
	if value.Type() != load.Type() {
		format = "%v reads bits of %v, which is at hand"
	}
	if !try.Fire(format, load, value) {
		return false
	}
	value = partOf(rewrite.Before(load), value, load.Type(), q.Offset)
	ir.ReplaceUses(load, value)
	dead.Add(load, value)
	return true
}

// promises make a loaded value poison if it breaks them.
var promises = []ir.AttachmentKind{"range", "nonnull", "align", "nofpclass"}

func promisesMore(earlier, load *ir.Inst) bool {
	return earlier.Op == ir.Load && slices.ContainsFunc(promises, func(kind ir.AttachmentKind) bool {
		promise := earlier.Meta.Get(kind)
		return promise != nil && promise != load.Meta.Get(kind)
	})
}

// isPartOf reports whether a value of one type, at an offset into a value of another, is all of it or a lane of it.
func isPartOf(part, whole *ir.Type, offset int64) bool {
	if part == whole {
		return true
	}
	partBits, wholeBits := plainBits(part), plainBits(whole)
	return partBits > 0 && wholeBits > 0 && wholeBits%partBits == 0 && 8*offset%partBits == 0
}

// widestPart bounds, in bits, the values that are taken apart.
const widestPart = 128

// plainBits returns the size of a number or a vector of numbers in whole bytes, or 0 for any other type.
func plainBits(t *ir.Type) int64 {
	lane := t.Scalar()
	if t.Scalable || !lane.IsInt() && !lane.IsFloat() || lane.Bits < 8 || bits.OnesCount(uint(lane.Bits)) != 1 {
		return 0
	}
	size := int64(lane.Bits)
	if t.IsVector() {
		size *= int64(t.Len)
	}
	if size > widestPart || bits.OnesCount64(uint64(size)) != 1 {
		return 0
	}
	return size
}

// partOf keeps the lanes of a vector apart, since one that is poison would spoil all of a wider integer.
func partOf(b rewrite.Builder, whole ir.Value, t *ir.Type, offset int64) ir.Value {
	if whole.Type() == t || plainBits(whole.Type()) == plainBits(t) {
		return b.Cast(ir.BitCast, whole, t)
	}
	laneBits := int64(t.Scalar().Bits)
	whole = b.Cast(ir.BitCast, whole, ir.Vector(int(plainBits(whole.Type())/laneBits), t.Scalar()))
	first := int(8 * offset / laneBits)
	if !t.IsVector() {
		return b.Element(whole, first)
	}
	lanes := make([]ir.Value, t.Len)
	for k := range lanes {
		lanes[k] = b.Element(whole, first+k)
	}
	return b.Vector(lanes...)
}

// valueOf returns what a load or store found in memory or left there.
func valueOf(access *ir.Inst, dead *deadvals.Set) ir.Value {
	switch {
	case access.Op == ir.Store:
		return access.Operand(0)
	case dead.Has(access):
		return dead.Heir(access)
	}
	return access
}

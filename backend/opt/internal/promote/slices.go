package promote

import (
	"fmt"
	"slices"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// access is a load or store of the bytes from start up to end.
type access struct {
	inst       *ir.Inst
	start, end int64
}

// object is an alloca with everything that uses its address.
type object struct {
	alloca   *ir.Inst
	accesses []access
	// markers are the lifetime intrinsics, and the instructions that compute addresses.
	markers []*ir.Inst
}

// variable is one slice of an object.
type variable struct {
	alloca     *ir.Inst
	start, end int64
	// typ is that of the accesses if they all agree and cover just this slice, and otherwise an integer.
	typ *ir.Type

	storedIn []int // nodes of the graph
	// exposed says that some block loads the variable before it stores it.
	exposed bool
	current ir.Value
}

func (v *variable) String() string { return fmt.Sprintf("%v[%d:%d]", v.alloca, v.start, v.end) }

// trace follows an address, at an offset into the object, to all its uses. It
// returns false, with the reason in the attempt, if one keeps the object in memory.
func (o *object) trace(address *ir.Inst, offset int64, try trace.Attempt) bool {
	layout := address.Block().Function().Layout()
	for _, use := range address.Uses() {
		user, further := use.User, offset
		switch in := user.Intrinsic(); {
		case user.Op == ir.Load || user.Op == ir.Store && use.Index == 1:
			end := offset + layout.StoreSize(user.AccessType())
			if !user.IsSimple() {
				return try.Decline("%v stays in memory: %v is volatile or atomic", o.alloca, user)
			}
			if offset < 0 || end > sizeOf(o.alloca) {
				return try.Decline("%v stays in memory: %v reaches outside it", o.alloca, user)
			}
			o.accesses = append(o.accesses, access{user, offset, end})
			continue
		case user.Op == ir.GetElementPtr && user.Type().IsPointer():
			constant, terms := layout.Offsets(user.ElemType, user.Operands()[1:])
			if len(terms) > 0 {
				return try.Decline("%v stays in memory: %v indexes it by %v", o.alloca, user, terms[0].Index)
			}
			further += constant
		case user.Op == ir.AddrSpaceCast || user.Op == ir.BitCast, in == ir.LLVMLifetimeStart || in == ir.LLVMLifetimeEnd:
		default:
			return try.Decline("%v stays in memory: its address goes to %v", o.alloca, user)
		}
		o.markers = append(o.markers, user)
		if !o.trace(user, further, try) {
			return false
		}
	}
	return true
}

func sizeOf(alloca *ir.Inst) int64 {
	size := alloca.Block().Function().Layout().Size(alloca.ElemType)
	if alloca.NumOperands() > 0 {
		size *= int64(ir.Number(alloca.Operand(0)).Bits()) // The count is unsigned.
	}
	return size
}

// maxPunnedBytes bounds an access that is put together from slices or reinterpreted. It
// goes through one integer, in code that grows with the square of its width.
const maxPunnedBytes = 512

// cut returns the variables of each access, lowest first, and how many there are in all.
func (o *object) cut() (covered [][]*variable, count int) {
	var cuts []int64
	for _, a := range o.accesses {
		cuts = append(cuts, a.start, a.end)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	variables := make([]*variable, len(cuts))
	for _, a := range o.accesses {
		first, _ := slices.BinarySearch(cuts, a.start)
		end, _ := slices.BinarySearch(cuts, a.end)
		for k := first; k < end; k++ {
			if variables[k] == nil {
				variables[k] = &variable{alloca: o.alloca, start: cuts[k], end: cuts[k+1], typ: a.inst.AccessType()}
				count++
			}
			if v := variables[k]; end-first > 1 || v.typ != a.inst.AccessType() {
				v.typ = ir.Int(int(8 * (v.end - v.start)))
			}
		}
		covered = append(covered, variables[first:end])
	}
	return covered, count
}

// canBeCut declines an object that has an access which cannot be treated as bits, but would have to be.
func (o *object) canBeCut(covered [][]*variable, try trace.Attempt) bool {
	for i, a := range o.accesses {
		switch t := a.inst.AccessType(); {
		case len(covered[i]) == 1 && covered[i][0].typ == t:
		case t.IsAggregate():
			return try.Decline("%v stays in memory: it is accessed both as an aggregate and otherwise", o.alloca)
		case a.end-a.start > maxPunnedBytes:
			return try.Decline("%v stays in memory: it is accessed both as %v and otherwise, and the limit for that is %d bytes", o.alloca, t, maxPunnedBytes)
		}
	}
	return true
}

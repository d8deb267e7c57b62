package analysis

import (
	"fmt"
	"math"
	"slices"

	"wavestep/ir"
)

// UnknownSize is the Size of a location that may reach any distance before or after its pointer.
const UnknownSize = -1

// Location is some bytes of memory.
type Location struct {
	Pointer ir.Value
	Size    int64
}

// LocationOf returns what a load, a store or an atomic operation accesses.
func LocationOf(access *ir.Inst) Location {
	if t := access.AccessType(); !t.Scalable {
		return Location{access.Address(), access.Block().Function().Layout().StoreSize(t)}
	}
	return Location{access.Address(), UnknownSize}
}

func (l Location) String() string {
	switch l.Size {
	case UnknownSize:
		return fmt.Sprint("the memory at ", l.Pointer)
	case 1:
		return fmt.Sprint("the byte at ", l.Pointer)
	}
	return fmt.Sprintf("the %d bytes at %v", l.Size, l.Pointer)
}

// Overlap is how two locations relate.
type Overlap uint8

// The answers of alias analysis.
const (
	MayAlias     Overlap = iota // nothing is known
	NoAlias                     // they share no byte
	PartialAlias                // they overlap, but start at different addresses
	MustAlias                   // they start at the same address
)

func (o Overlap) String() string {
	return [...]string{"MayAlias", "NoAlias", "PartialAlias", "MustAlias"}[o]
}

// Aliasing answers questions about the memory of one function, from the objects
// that pointers are based on and their constant offsets. It stays valid while no
// pointer gains a use.
type Aliasing struct {
	// Spaces lets AMDGPU's address spaces prove that locations are apart.
	Spaces bool

	layout  *ir.DataLayout
	escapes map[ir.Value]bool
}

// NewAliasing returns the alias analysis of a function, with address spaces on.
func NewAliasing(f *ir.Function) *Aliasing {
	return &Aliasing{Spaces: true, layout: f.Layout(), escapes: map[ir.Value]bool{}}
}

// Alias relates two locations, and says why.
func (a *Aliasing) Alias(x, y Location) (answer Overlap, why string) {
	if a.Spaces && disjointSpaces(x.Pointer.Type().Scalar().Space, y.Pointer.Type().Scalar().Space) {
		return NoAlias, "they are in different address spaces"
	}
	baseX, offsetX := ConstantOffset(a.layout, x.Pointer)
	baseY, offsetY := ConstantOffset(a.layout, y.Pointer)
	if ir.Same(baseX, baseY) && !ir.IsUndefined(baseX) {
		switch gap := offsetY - offsetX; {
		case gap == 0:
			return MustAlias, "they are the same address"
		case x.Size == UnknownSize || y.Size == UnknownSize:
			return MayAlias, "they are in the same object"
		case gap >= x.Size || -gap >= y.Size:
			return NoAlias, "their offsets in one object keep them apart"
		}
		return PartialAlias, "they overlap in one object"
	}
	objectsY := objectsOf(baseY)
	for _, p := range objectsOf(baseX) {
		for _, q := range objectsY {
			why = a.apart(p, q)
			if why == "" {
				why = a.apart(q, p)
				if why == "" {
					return MayAlias, "nothing tells the pointers apart"
				}
			}
		}
	}
	return NoAlias, why
}

// apart says why nothing based on p is based on q, or returns "". It is not symmetric.
func (a *Aliasing) apart(p, q ir.Value) string {
	arg, isArg := q.(*ir.Arg)
	switch c, _ := p.(*ir.Const); {
	case c != nil && (c.IsUndefined() || c.IsZero() && c.Type() == ir.Pointer(ir.FlatSpace)):
		return "one pointer is null or undefined"
	case ir.Same(p, q):
		return ""
	case isLocalObject(p) && (isArg || isLocalObject(q) || isGlobalObject(q)):
		if _, ok := p.(*ir.Arg); ok {
			return "one is a noalias or byval argument"
		}
		return "one is allocated in this function"
	case isGlobalObject(p) && isGlobalObject(q):
		return "they are different globals"
	case isLocalObject(p) && comesFromOutside(q) && !a.mayEscape(p):
		return "the address of one never escapes"
	case isArg && a.objectSize(p) < arg.Attrs().Number("dereferenceable"):
		return "the argument is dereferenceable for more bytes than the global has"
	}
	return ""
}

// objectSize returns an upper bound on the size of the object at p.
func (a *Aliasing) objectSize(p ir.Value) int64 {
	if g, ok := p.(*ir.Global); ok && g.Kind == ir.VariableGlobal && g.Init != nil && !MayBeReplaced(g) {
		return ir.AlignUp(a.layout.Size(g.ValueType), max(g.Align, 1))
	}
	return math.MaxInt64
}

// MayBeReplaced reports whether the linker may pick a different definition of a symbol.
func MayBeReplaced(g *ir.Global) bool {
	return slices.Contains([]ir.Linkage{"weak", "linkonce", "common", "extern_weak"}, g.Linkage)
}

func disjointSpaces(x, y ir.AddrSpace) bool {
	const lastBufferSpace = 9
	memory := func(space ir.AddrSpace) ir.AddrSpace {
		if space == ir.ConstantSpace || space >= ir.Constant32Space {
			return ir.GlobalSpace
		}
		return space
	}
	switch {
	case max(x, y) > lastBufferSpace:
		return false
	case min(x, y) == ir.FlatSpace:
		return max(x, y) == ir.RegionSpace
	}
	return memory(x) != memory(y)
}

// access says what an instruction may do to a location, and why. An atomic that
// orders other accesses counts as reading and writing everything.
func (a *Aliasing) access(inst *ir.Inst, at Location) (access ir.Access, why string) {
	effects := inst.Effects()
	switch {
	case effects.Args|effects.Other == ir.NoAccess:
		return ir.NoAccess, "it touches no memory that a pointer reaches"
	case inst.Op.IsCall():
		return a.callAccess(inst, effects, at)
	case effects.Other != ir.NoAccess || inst.Address() == nil:
		return ir.ReadsAndWrites, "it may order or change any memory"
	}
	overlap, why := a.Alias(LocationOf(inst), at)
	if overlap == NoAlias {
		return ir.NoAccess, why
	}
	return effects.Args, why
}

func (a *Aliasing) callAccess(call *ir.Inst, effects ir.Effects, at Location) (access ir.Access, why string) {
	access, why = effects.Other, "the callee may access any memory"
	if access == ir.NoAccess {
		why = "the callee accesses only its arguments, and none points there"
	} else if !slices.ContainsFunc(objectsOf(at.Pointer), func(p ir.Value) bool { return !isLocalObject(p) || a.mayEscape(p) }) {
		access, why = ir.NoAccess, "the address never escapes, and no argument points there"
	}
	for i, arg := range call.Args() {
		through := effects.Args & argumentAccess(call, i)
		if !arg.Type().Scalar().IsPointer() || access|through == access {
			continue
		}
		if overlap, _ := a.Alias(Location{arg, UnknownSize}, at); overlap != NoAlias {
			access, why = access|through, "an argument of the call may point there"
		}
	}
	return access, why
}

// argumentAccess bounds what a call does through one of its arguments.
func argumentAccess(call *ir.Inst, index int) ir.Access {
	attrs := argumentAttrs(call, index)
	switch {
	case attrs.Has("readnone"):
		return ir.NoAccess
	case attrs.Has("readonly") || attrs.Has("byval") || isTransfer(call) && index > 0:
		return ir.Reads
	case attrs.Has("writeonly") || isTransfer(call):
		return ir.Writes
	}
	return ir.ReadsAndWrites
}

func argumentAttrs(call *ir.Inst, index int) ir.Attrs {
	if callee := call.Callee(); callee != nil {
		return slices.Concat(call.Site.Param(index), callee.Param(index))
	}
	return call.Site.Param(index)
}

// isTransfer reports whether a call writes through its first argument, and at most reads through the rest.
func isTransfer(call *ir.Inst) bool {
	switch call.Intrinsic() {
	case ir.LLVMMemcpy, ir.LLVMMemcpyInline, ir.LLVMMemmove, ir.LLVMMemset, ir.LLVMMemsetInline:
		return true
	}
	return false
}

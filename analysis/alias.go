package analysis

import (
	"slices"

	"wavestep/analysis/known"
	"wavestep/ir"
	"wavestep/ir/trace"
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

func (l Location) String() string { return trace.Text(l) }

// AppendTo makes it a [trace.Appender].
func (l Location) AppendTo(out []byte) []byte {
	switch l.Size {
	case UnknownSize:
		return trace.Appendf(out, "the memory at %v", l.Pointer)
	case 1:
		return trace.Appendf(out, "the byte at %v", l.Pointer)
	}
	return trace.Appendf(out, "the %d bytes at %v", l.Size, l.Pointer)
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
// that pointers are based on and their offsets in them. It stays valid while no
// pointer gains a use. Set its fields before the first question.
type Aliasing struct {
	// Spaces lets AMDGPU's address spaces prove that locations are apart.
	Spaces bool
	// AsLLVM keeps to the reasoning that LLVM's passes get for their questions:
	// constant offsets only, and neither alias scopes nor the space behind a flat pointer.
	AsLLVM bool

	fn      *ir.Function
	layout  *ir.DataLayout
	escapes map[ir.Value]bool
	objects map[ir.Value][]object // by base
	facts   *known.Facts
	bits    map[ir.Value]known.Bits
}

// NewAliasing returns the alias analysis of a function, with address spaces on.
func NewAliasing(f *ir.Function) *Aliasing {
	return &Aliasing{Spaces: true, fn: f, layout: f.Layout(),
		escapes: map[ir.Value]bool{}, objects: map[ir.Value][]object{}, bits: map[ir.Value]known.Bits{}}
}

// Alias relates two locations, and says why.
func (a *Aliasing) Alias(x, y Location) (answer Overlap, why string) {
	return a.place(x).overlap(a.place(y), nil)
}

func (a *Aliasing) bitsOf(v ir.Value) known.Bits {
	bits, ok := a.bits[v]
	if !ok {
		if a.facts == nil {
			a.facts = new(known.New(a.fn).Unfrozen())
		}
		bits = a.facts.Bits(v)
		a.bits[v] = bits
	}
	return bits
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

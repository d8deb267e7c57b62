package interp

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// Memory is a set of separate objects in three arenas: global, local for each
// work-group and private for each wave. A pointer remembers its object, so an
// access beyond it is caught even where it lands in another.

// Where objects lie, beside those that package launch places. Everything here
// has a 32-bit address, as R600 and address space 6 need.
const (
	privateStart   = 0x0001_0000
	privateEnd     = 0x1000_0000
	localStart     = 8 * launch.MaxLocalSize // above the local arguments on any CPU
	variablesStart = privateEnd
	buffersStart   = 0x8000_0000
	addressesEnd   = 0xffff_0000
	objectGap      = 256
	segmentNull    = 0xffff_ffff // the null of the local and private spaces
)

type object struct {
	base, size uint64
	name       string
	alloca     *ir.Inst   // in place of a name
	global     *ir.Global // that it is, if any
	param      int        // the kernel's parameter that points to it, counted from 1; or 0
	local      bool
	ofHost     bool // the host accesses it too, at times of its own
	readOnly   bool
	// Bytes holds the content: of a private object, each lane's in turn.
	Bytes
	stride int    // between lanes; zero unless private
	owners uint64 // the lanes for which a private object is allocated
}

func (o *object) String() string {
	if o.alloca != nil {
		return o.alloca.String()
	}
	return o.name
}

// end returns where a lane's content ends in Bytes.
func (o *object) end(lane int) int { return lane*o.stride + int(o.size) }

// pointer returns the object's address.
func (o *object) pointer(k kind) cell { return cell{o.base, o.base, k} }

// arena is a list of objects in the order of their addresses.
type arena struct {
	objects []*object
	last    *object // the latest one found
}

func (a *arena) search(address uint64) (int, bool) {
	return slices.BinarySearchFunc(a.objects, address, func(o *object, address uint64) int { return cmp.Compare(o.base, address) })
}

func (a *arena) add(o *object) *object {
	at, _ := a.search(o.base)
	a.objects = slices.Insert(a.objects, at, o)
	return o
}

// find returns the object that an address lies in or just past, or nil.
func (a *arena) find(address uint64) *object {
	if a.last != nil && a.last.base == address {
		return a.last
	}
	at, found := a.search(address)
	if !found {
		at--
	}
	if at < 0 || address-a.objects[at].base > a.objects[at].size {
		return nil
	}
	a.last = a.objects[at]
	return a.last
}

// claim returns the next address for an object from a cursor that must stay below end.
func claim(cursor *uint64, end, size uint64, align int64) uint64 {
	base := uint64(ir.AlignUp(int64(*cursor), max(align, objectGap)))
	if size > end || base+size > end {
		panic(halt{fmt.Errorf("%w: %d bytes do not fit in their address space, which has %d left", launch.ErrMemoryLimit, size, end-min(base, end))})
	}
	*cursor = base + size + objectGap
	return base
}

func aperture(space ir.AddrSpace) uint64 {
	switch space {
	case ir.LocalSpace:
		return launch.LocalAperture
	case ir.PrivateSpace:
		return launch.PrivateAperture
	}
	return 0
}

// segment returns the space that a flat address lies in.
func (p *Program) segment(address uint64) ir.AddrSpace {
	switch high := address &^ (launch.ApertureSize - 1); {
	case high == launch.LocalAperture:
		return ir.LocalSpace
	case high == launch.PrivateAperture, p.r600 && address < privateEnd:
		return ir.PrivateSpace
	}
	return ir.GlobalSpace
}

// castPointer is addrspacecast. It maps null to null unless told that there is none.
func (p *Program) castPointer(c cell, from, to ir.AddrSpace, nonNull bool) cell {
	width := int(min(p.layout.Bits(ir.Pointer(to)), 64))
	convert := func(address uint64) uint64 { return (address | aperture(from)) & ones(width) }
	switch {
	case c.kind > placed:
		return tainted(c.kind, convert(c.bits), width)
	case c.kind.isPointer():
		return cell{convert(c.bits), convert(c.aux), c.kind}
	case !nonNull && c.bits == nullOf(from):
		return cell{bits: nullOf(to)}
	}
	return cell{bits: convert(c.bits)}
}

func nullOf(space ir.AddrSpace) uint64 {
	if space == ir.LocalSpace || space == ir.PrivateSpace || space == ir.RegionSpace {
		return segmentNull
	}
	return 0
}

// access describes what an instruction does to memory.
type access struct {
	space       ir.AddrSpace
	size, align uint64
	writes      bool
	updates     bool     // an atomic that reads and writes
	commutes    bool     // an atomic whose order among its like does not matter
	spare       uint64   // how many of the last bytes may lie past the object
	notIn       *ir.Node // the ranges of spaces that it promises to stay out of; global memory has several, so it is not held to that
	// typed is set for a load of a type that fills no whole bytes, which only a store of that type may have written.
	typed bool
	// ranged is set for an access to a buffer. Then inRange has how many of each lane's bytes take place.
	ranged  bool
	inRange column
	// guard is set for a load that some lanes may throw away.
	guard *guard
}

// reach is locateAccess for an access that counts towards races.
func (w *wave) reach(lane int, pointer cell, a *access) (*object, int) {
	o, at := w.locateAccess(lane, pointer, a)
	w.observe(lane, o, at, a)
	return o, at
}

func (w *wave) observe(lane int, o *object, at int, a *access) {
	if w.run.races != nil {
		w.touch(lane, o, at, a, false)
	}
	if w.run.search != nil {
		w.gather(lane, o, at, a, true)
	}
}

// locateAccess returns the object that a lane accesses, and the place in its Bytes.
func (w *wave) locateAccess(lane int, pointer cell, a *access) (*object, int) {
	address, anchor := pointer.bits, pointer.aux
	if !pointer.kind.isPointer() {
		anchor = w.decide(lane, pointer, "the address")
	}
	space := a.space
	if space == ir.FlatSpace {
		space = w.run.segment(anchor)
		if space != ir.GlobalSpace && !w.run.r600 {
			address, anchor = address-aperture(space), anchor-aperture(space)
		}
	}
	o := w.objectAt(space, anchor)
	if o == nil {
		panic(w.fault(lane, launch.ErrOutOfBounds, "out of bounds: %d bytes at unmapped address %#x", a.size, pointer.bits))
	}
	offset := address - o.base
	switch {
	case offset > o.size || a.size-a.spare > o.size-offset:
		panic(w.overrun(lane, o, int64(offset), a.size))
	case a.writes && o.readOnly:
		panic(w.undefined(lane, "a write to %v, which is constant", o))
	case address&(a.align-1) != 0 && w.run.options.Audit:
		panic(w.undefined(lane, "offset %d of %v is not aligned to %d", offset, o, a.align))
	case a.notIn != nil && w.run.options.Audit && space != ir.GlobalSpace && inRanges(uint64(space), a.notIn, 32):
		panic(w.undefined(lane, "an access to %v, whose space !noalias.addrspace rules out", o))
	case a.size > o.size-offset && w.run.undecided == "":
		w.undecided("an access ends past " + o.String() + ",")
	}
	return o, int(offset) + lane*o.stride
}

func (w *wave) overrun(lane int, o *object, offset int64, size uint64) halt {
	if o.base < launch.ApertureSize {
		offset = int64(int32(offset))
	}
	fault := &UndefinedError{what: fmt.Sprintf("out of bounds: %d bytes at offset %d of %v, which has %d", size, offset, o, o.size), cause: launch.ErrOutOfBounds, variable: o}
	// Each wave has its own copy of a private object, under the same name.
	if i := slices.IndexFunc(w.run.observed, func(given *object) bool { return given != nil && given.name == o.name }); i >= 0 {
		fault.cause = &Overrun{i, offset, offset + int64(size)}
	}
	w.culprit = lane
	return halt{fault}
}

func (w *wave) objectAt(space ir.AddrSpace, address uint64) *object {
	arena, symbols := &w.run.global, &w.run.symbols.global
	switch space {
	case ir.PrivateSpace:
		return w.stack.find(address)
	case ir.LocalSpace:
		arena, symbols = &w.group.local, &w.run.symbols.local
	}
	if o := arena.find(address); o != nil {
		return o
	}
	if s := symbols.find(address); s != nil && s.global.Kind == ir.VariableGlobal {
		return arena.add(w.instantiate(s))
	}
	return nil
}

// markedSize is the memory that a byte with its mark takes from the host.
const markedSize = 5

// push allocates private memory for the active lanes.
func (w *wave) push(size uint64, align int64) *object {
	cursor := uint64(privateStart)
	if n := len(w.stack.objects); n > 0 {
		cursor = w.stack.objects[n-1].base + w.stack.objects[n-1].size + objectGap
	}
	base := claim(&cursor, privateEnd, size, align)
	total := size * uint64(w.width)
	must(w.run.memory.Reserve("private memory", total*markedSize+objectGap))
	w.run.chargeBytes(total)
	o := &object{base: base, size: size, stride: int(size), owners: w.exec, Bytes: undefinedBytes(total)}
	w.stack.objects = append(w.stack.objects, o)
	return o
}

// pop frees the private objects above a depth, for some lanes.
func (w *wave) pop(depth int, lanes uint64) {
	objects := w.stack.objects
	for _, o := range objects[min(depth, len(objects)):] {
		o.owners &^= lanes
	}
	for len(objects) > depth && objects[len(objects)-1].owners == 0 {
		w.run.memory.Release(uint64(len(objects[len(objects)-1].Data))*markedSize + objectGap)
		objects = objects[:len(objects)-1]
	}
	w.stack = arena{objects: objects}
}

package interp

import (
	"wavestep/ir"
	"wavestep/ir/target"
)

// A buffer resource is two columns. The first has the base address, and so remembers its
// object, under the stride; the second has the number of records under the flags. A fat
// pointer has its offset before those.

const baseBits = 48

var (
	resourceWidths = []int{64, 64}
	fatWidths      = []int{32, 64, 64}
)

func (p *Program) isFat(space ir.AddrSpace) bool {
	return space == ir.FatSpace && p.layout.Bits(ir.Pointer(space)) == 160
}

func (p *Program) isResource(space ir.AddrSpace) bool {
	return space == ir.ResourceSpace && p.layout.Bits(ir.Pointer(space)) == 128
}

// bufferAddress is where in a buffer an access starts.
type bufferAddress struct {
	resource value
	// The scalar offset moves the base, and the others count against the records.
	index, offset, scalarOffset column
	indexed                     bool
}

// through returns the address that a pointer of any kind gives to an access of some size.
func (d *decoder) through(pointer value, size column, a *access) column {
	if !d.isFat(a.space) {
		d.checkSpace(a.space)
		return pointer[0]
	}
	return d.inBuffer(bufferAddress{resource: pointer[1:], index: d.number(0), offset: pointer[0], scalarOffset: d.number(0)}, size, a)
}

// inBuffer returns the address of a place, and makes an access global and subject to the buffer's range.
func (d *decoder) inBuffer(p bufferAddress, size column, a *access) column {
	if d.cpu.isGFX125() || p.indexed && d.cpu.generation == target.GFX8 {
		panic(unsupported("this access to a buffer on %s", d.cpu.name))
	}
	splittable := a.space == ir.FatSpace
	address := d.column()
	a.space, a.ranged = ir.GlobalSpace, true
	a.inRange = d.compute(func(w *wave, lane int) cell {
		field := func(c column, role string) uint64 { return w.decide(lane, w.at(c)[lane], role) }
		r := w.resource(field(p.resource[0], "the buffer resource"), field(p.resource[1], "the buffer resource"))
		at := bufferOffsets{field(p.index, "the index"), field(p.offset, "the offset"), field(p.scalarOffset, "the scalar offset"), p.indexed}
		total := field(size, "the length")
		kept, sure := r.inRange(at, total)
		if !sure || splittable && kept != 0 && kept != total {
			w.undecided("the range of a buffer may or may not cover an access")
		}
		base := w.at(p.resource[0])[lane]
		base.bits = (base.bits + at.index*r.stride + at.offset + at.scalar) & ones(baseBits)
		w.at(address)[lane] = base
		return cell{bits: kept}
	})
	return address
}

type bufferOffsets struct {
	index, offset, scalar uint64
	indexed               bool
}

// rangeCheck is how a buffer limits an access. RDNA chooses by these numbers.
type rangeCheck uint8

const (
	byIndexAndStride rangeCheck = iota
	byIndex
	byEmptiness
	byBytes
)

type resource struct {
	generation      target.Generation
	stride, records uint64
	check           rangeCheck
	unbound         bool
}

func (w *wave) resource(low, high uint64) resource {
	r, oddity := decodeResource(w.run.cpu.generation, low, high)
	if oddity != "" {
		panic(unsupported("an access to %s", oddity))
	}
	return r
}

// decodeResource also says what a resource is, if it is no plain buffer.
func decodeResource(g target.Generation, low, high uint64) (r resource, oddity string) {
	flags := high >> 32
	r = resource{generation: g, stride: low >> baseBits & ones(14), records: high & ones(32), check: rangeCheck(flags >> 28 & 3)}
	swizzle, format := low>>62, flags>>12&ones(6)
	switch {
	case g < target.GFX10:
		swizzle, format = low>>63, flags>>15&ones(4)
	case g == target.GFX10:
		swizzle, format = low>>63, flags>>12&ones(7)
	}
	switch {
	case swizzle != 0:
		oddity = "a swizzled buffer"
	case flags>>23&1 != 0:
		oddity = "a buffer that adds the lane to the index"
	case flags>>30 != 0:
		oddity = "a resource that is no buffer"
	}
	r.unbound = format == 0
	return r, oddity
}

// inRange returns how many of an access's first bytes the buffer covers, dword by dword. It
// follows the manuals, and is not sure where they differ from each other or from LLVM's account.
func (r resource) inRange(at bufferOffsets, size uint64) (kept uint64, sure bool) {
	// A dword counts if its start lies before the end, or else only if all of it does.
	upTo := func(end uint64, byStart bool) uint64 {
		room := end - min(at.offset, end)
		if byStart {
			room += 3
		}
		if room >= size && at.offset+(size-1)&^3 < end {
			return size
		}
		return min(room&^3, size)
	}
	check := r.check
	if r.generation < target.GFX10 {
		check = byBytes
		if at.indexed && r.stride != 0 {
			check = byIndex
		}
	}
	switch {
	case r.records == 0 || check <= byIndex && at.index >= r.records:
		return 0, true
	case r.unbound:
		return 0, false
	case check == byIndexAndStride:
		return upTo(r.stride, r.generation == target.GFX10), true
	case check != byBytes:
		return size, true
	}
	most, least := upTo(r.records, r.generation < target.GFX10), upTo(r.records-min(at.scalar, r.records), false)
	if r.generation < target.GFX10 {
		return most, most == least
	}
	return least, most == least
}

// covered returns how many of the bytes of a lane's access take place. The others read as zero.
func (w *wave) covered(lane int, a *access) uint64 {
	if a.ranged {
		return w.at(a.inRange)[lane].bits
	}
	return a.size
}

// readCovered returns the bytes of a load that a buffer cuts short.
func (w *wave) readCovered(lane int, pointer cell, a access) *Bytes {
	content := &Bytes{Data: make([]byte, a.size)}
	a.size, a.spare = w.covered(lane, &a), 0
	if a.size != 0 {
		o, at := w.reach(lane, pointer, &a)
		content.copyFrom(0, &o.Bytes, at, int(a.size))
	}
	return content
}

// writeCovered stores the part of a value that a buffer covers.
func (w *wave) writeCovered(lane int, pointer cell, a access, v value, slots []slot) {
	kept := w.covered(lane, &a)
	if kept == 0 {
		return
	}
	content := undefinedBytes(a.size)
	for i, s := range slots {
		content.store(s.offset, s.width, w.at(v[i])[lane])
	}
	a.size, a.spare = kept, 0
	o, at := w.reach(lane, pointer, &a)
	o.copyFrom(at, &content, 0, int(kept))
}

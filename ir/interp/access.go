package interp

import (
	"bytes"
	"math/bits"
	"slices"

	"wavestep/ir"
)

// slot is where one scalar of a value lies in memory.
type slot struct{ offset, width int }

// slotsOf appends the slots of a value of type t at an offset. A vector whose elements
// are not whole bytes lies in memory as one integer.
func (p *Program) slotsOf(t *ir.Type, offset int, slots []slot) []slot {
	widths := p.widthsOf(t)
	switch {
	case len(widths) == 0:
	case t.IsVector() && p.layout.Bits(t.Elem)%8 != 0:
		widths = p.widthsOf(ir.Int(int(p.layout.Bits(t))))
	case t.IsVector() || t.IsAggregate():
		for i := range t.Members() {
			slots = p.slotsOf(t.Member(i), offset+int(p.layout.MemberOffset(t, i)), slots)
		}
		return slots
	}
	for _, width := range widths {
		slots, offset = append(slots, slot{offset, width}), offset+width/8
	}
	return slots
}

func slotWidths(slots []slot) []int {
	widths := make([]int, len(slots))
	for i, s := range slots {
		widths[i] = s.width
	}
	return widths
}

func (p *Program) hasSpareBits(t *ir.Type) bool {
	return slices.ContainsFunc(p.slotsOf(t, 0, nil), func(s slot) bool { return s.width%8 != 0 })
}

// toSlots returns the slots of a type, and v as a column for each.
func (d *decoder) toSlots(v value, t *ir.Type) (value, []slot) {
	slots := d.slotsOf(t, 0, nil)
	return d.regroup(v, d.widthsOf(t), slotWidths(slots)), slots
}

func (d *decoder) checkSpace(space ir.AddrSpace) {
	if space == ir.RegionSpace || space > ir.Constant32Space && !d.r600 {
		panic(unsupported("an access to address space %d", space))
	}
}

// accessOf returns where an instruction accesses memory, and how.
func (d *decoder) accessOf(inst *ir.Inst) (column, access) {
	a := access{space: inst.Address().Type().Space, size: uint64(d.layout.StoreSize(inst.AccessType())),
		align: uint64(max(inst.Align, 1)), writes: inst.Op != ir.Load, notIn: inst.Meta.Get("noalias.addrspace")}
	address := d.through(d.value(inst.Address()), d.number(a.size), &a)
	return address, a
}

// inRanges reports whether a value lies in one of the ranges that a node lists.
func inRanges(value uint64, ranges *ir.Node, width int) bool {
	for i := 0; ranges.Const(i) != nil && ranges.Const(i+1) != nil; i += 2 {
		if inRange(value, ranges.Const(i).Bits(), ranges.Const(i+1).Bits(), width) {
			return true
		}
	}
	return false
}

// paddingOf returns the size of the last element of an aligned vector of four. Clang
// moves a vector of three that way, even at the very end of an object.
func (d *decoder) paddingOf(t *ir.Type, a access) uint64 {
	if t.Lanes() == 4 && len(d.slotsOf(t, 0, nil)) == 4 && a.align >= a.size {
		return a.size / 4
	}
	return 0
}

func (d *decoder) load(t *ir.Type, pointer column, a access) value {
	slots := d.slotsOf(t, 0, nil)
	result := d.columns(len(slots))
	a.size = uint64(d.layout.StoreSize(t))
	a.spare = d.paddingOf(t, a)
	if (a.space == ir.ConstantSpace || a.space == ir.Constant32Space) && t == ir.I32 && a.align >= 4 {
		a.spare = 3 // a narrower load, widened to the dword around it
	}
	d.emit(func(w *wave) {
		pointers := w.at(pointer)
		var last lastRead
		for _, lane := range w.active {
			source, at := w.read(lane, pointers[lane], &a, &last)
			for i, s := range slots {
				if a.typed && source.setsSpareBits(at+s.offset, s.width) {
					w.undecided("a load has bits set beyond its type, which makes its result undefined,")
				}
				c := source.load(at+s.offset, s.width)
				if c.kind == undef {
					c = w.label(lane, c)
				}
				w.at(result[i])[lane] = c
			}
		}
	})
	return d.regroup(result, slotWidths(slots), d.widthsOf(t))
}

// lastRead is the object that the lane before found by its pointer. Most lanes of a load read the same one.
type lastRead struct {
	object *object
	anchor uint64
}

// read returns where the bytes of a load are.
func (w *wave) read(lane int, pointer cell, a *access, last *lastRead) (*Bytes, int) {
	if o := last.object; o != nil && pointer.aux == last.anchor && pointer.kind.isPointer() && pointer.bits&(a.align-1) == 0 && pointer.bits-o.base <= o.size-a.size {
		at := int(pointer.bits-o.base) + lane*o.stride
		w.observe(lane, o, at, a)
		return &o.Bytes, at
	}
	if w.covered(lane, a) < a.size {
		return w.readCovered(lane, pointer, *a), 0
	}
	o, at := w.reach(lane, pointer, a)
	if left := o.end(lane) - at; left < int(a.size) {
		padded := undefinedBytes(a.size)
		padded.copyFrom(0, &o.Bytes, at, left)
		return &padded, 0
	}
	if pointer.kind.isPointer() && !a.ranged && a.space != ir.FlatSpace {
		*last = lastRead{o, pointer.aux}
	}
	return &o.Bytes, at
}

// store writes v, which has type t, and is all or a part of source unless that is nil.
func (d *decoder) store(source ir.Value, t *ir.Type, v value, pointer column, a access) {
	v, slots := d.toSlots(v, t)
	padded, padding := t.IsAggregate(), d.paddingOf(t, a)
	computed := isComputed(source, computedDepth)
	d.emit(func(w *wave) {
		pointers := w.at(pointer)
		for _, lane := range w.active {
			if w.covered(lane, &a) < a.size {
				w.writeCovered(lane, pointers[lane], a, v, slots)
				continue
			}
			a.spare = 0
			if padding != 0 && w.at(v[3])[lane].kind >= undef {
				a.spare = padding
			}
			o, at := w.locateAccess(lane, pointers[lane], &a)
			if w.run.races != nil {
				w.touch(lane, o, at, &a, w.holds(lane, o, at, v, slots))
			}
			if w.run.search != nil {
				w.gather(lane, o, at, &a, !w.holds(lane, o, at, v, slots))
				w.checkOutput(lane, o, v, slots, computed)
			}
			if padded {
				w.run.chargeBytes(a.size)
				o.forget(at, int(a.size))
			}
			for i, s := range slots {
				if a.spare == 0 || at+s.offset+s.width/8 <= o.end(lane) {
					o.store(at+s.offset, s.width, w.at(v[i])[lane])
				}
			}
		}
	})
}

func (d *decoder) alloca(inst *ir.Inst) value {
	count := d.number(1)
	if inst.NumOperands() > 0 {
		count = d.operand(0)[0]
	}
	each, align, space := uint64(d.layout.Size(inst.ElemType)), inst.Align, inst.Type().Space
	return value{d.uniform(func(w *wave) cell {
		var most uint64
		for _, lane := range w.active {
			most = max(most, w.decide(lane, w.at(count)[lane], "the number of elements"))
		}
		o := w.push(min(most, privateEnd)*min(each, privateEnd), align)
		o.alloca = inst
		return d.castPointer(o.pointer(placed), ir.PrivateSpace, space, true)
	})}
}

// advance adds an offset to a pointer, which keeps its object.
func advance(pointer, offset cell, width int) cell {
	pointer.bits = (pointer.bits + offset.bits) & ones(width)
	if offset.kind > pinned || pointer.kind > placed {
		return tainted(max(pointer.kind, offset.kind), pointer.bits, width)
	}
	return pointer
}

func (d *decoder) displace(pointer, offset column, width int) column {
	return d.combine(pointer, offset, func(x, y cell) cell { return advance(x, y, width) })
}

func (d *decoder) elementPointer(inst *ir.Inst) value {
	widths := d.widthsOf(inst.Type().Scalar())
	if len(widths) > 1 && !d.isFat(inst.Type().Scalar().Space) {
		panic(unsupported("arithmetic on %v", inst.Type()))
	}
	width := widths[0]
	constant, terms := d.layout.Offsets(inst.ElemType, inst.Operands()[1:])
	operands := []ir.Value{inst.Operand(0)}
	for _, term := range terms {
		operands = append(operands, term.Index)
	}
	noWrap := d.options.Audit && inst.Flags&(ir.InBounds|ir.NUSW) != 0
	noNegative := noWrap && inst.Flags.Has(ir.NUW)
	result := d.elementwise(operands, func(args []value) value {
		pointer := args[0][0]
		for i, term := range terms {
			indexWidth := min(term.Index.Type().Scalar().Bits, 64)
			pointer = d.combine(pointer, args[1+i][0], func(base, index cell) cell {
				n := signed(index.bits, indexWidth)
				index.bits = uint64(n * term.Stride)
				if noWrap && (productWraps(n, term.Stride, width) || noNegative && n < 0) {
					index.kind = poison
				}
				return advance(base, index, width)
			})
		}
		if constant != 0 {
			pointer = d.displace(pointer, d.number(uint64(constant)), width)
		}
		return replaced(args[0], 0, value{pointer})
	})
	for len(result) < inst.Type().Lanes()*len(widths) { // the only vector was a constant index
		result = append(result, result[:len(widths)]...)
	}
	return result
}

// productWraps reports whether a*b is beyond the signed integers of a width.
func productWraps(a, b int64, width int) bool {
	high, low := bits.Mul64(uint64(a), uint64(b))
	high -= uint64(a>>63&b) + uint64(b>>63&a)
	return int64(high) != int64(low)>>63 || signed(low, width) != int64(low)
}

func (d *decoder) copyMemory(to, from value, length column, toSpace, fromSpace ir.AddrSpace) {
	write, read := access{space: toSpace, align: 1, writes: true}, access{space: fromSpace, align: 1}
	nothing := &object{}
	targets, sources := d.through(to, length, &write), d.through(from, length, &read)
	d.inspect(length, func(w *wave, lane int, c cell) {
		write.size = w.decide(lane, c, "the length")
		write.size = w.covered(lane, &write)
		read.size = write.size
		read.size = min(w.covered(lane, &read), write.size)
		source, start := nothing, 0
		if read.size != 0 {
			source, start = w.reach(lane, w.at(sources)[lane], &read)
		}
		if write.size != 0 {
			target, at := w.locateAccess(lane, w.at(targets)[lane], &write)
			if w.run.races != nil {
				w.touch(lane, target, at, &write, false)
			}
			if w.run.search != nil {
				w.checkCopy(lane, target, source, start, int(read.size))
				w.gather(lane, target, at, &write, !bytes.Equal(target.Data[at:][:write.size], source.Data[start:][:read.size]))
			}
			w.run.chargeBytes(write.size)
			target.copyFrom(at, &source.Bytes, start, int(read.size))
			target.fill(at+int(read.size), int(write.size-read.size), cell{})
		}
	})
}

func (d *decoder) setMemory(to value, fill, length column, space ir.AddrSpace) {
	write := access{space: space, align: 1, writes: true}
	targets := d.through(to, length, &write)
	d.inspect(length, func(w *wave, lane int, c cell) {
		write.size = w.decide(lane, c, "the length")
		write.size = w.covered(lane, &write)
		if write.size != 0 {
			target, at := w.locateAccess(lane, w.at(targets)[lane], &write)
			c := w.at(fill)[lane]
			if w.run.races != nil {
				w.touch(lane, target, at, &write, false)
			}
			if w.run.search != nil {
				w.gather(lane, target, at, &write, bytes.Count(target.Data[at:][:write.size], []byte{byte(c.bits)}) != int(write.size))
				w.checkOutput(lane, target, value{fill}, []slot{{width: 8}}, false)
			}
			w.run.chargeBytes(write.size)
			target.fill(at, int(write.size), c)
		}
	})
}

// markLifetime makes a stack object undef, as both ends of its lifetime do.
func (d *decoder) markLifetime(pointer ir.Value) {
	alloca := ir.As(pointer, ir.Alloca)
	if alloca == nil {
		return
	}
	a := access{space: alloca.Type().Space, align: 1}
	d.inspect(d.value(alloca)[0], func(w *wave, lane int, c cell) {
		o, at := w.reach(lane, c, &a)
		w.run.chargeBytes(o.size)
		o.forget(at, int(o.size))
	})
}

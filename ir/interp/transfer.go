package interp

import (
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/target"
)

// transfer decodes the accesses in which the lanes of a wave work together.
func (d *decoder) transfer(name string) (value, bool) {
	switch name {
	case "global.load.lds", "load.to.lds":
		a, offset := d.directAccess(d.inst.Arg(0).Type().Space), d.arg(3)[0]
		pointer := d.arg(0)
		width := d.widthsOf(d.inst.Arg(0).Type())[0]
		pointer = replaced(pointer, 0, value{d.displace(pointer[0], d.number(uint64(int32(d.immediate(3)))), width)})
		d.loadToLocal(d.through(pointer, d.number(a.size), &a), a, offset)
		return nil, true
	case "ds.read.tr16.b64":
		return d.transposeLocal(16, 4), true
	case "ds.read.tr8.b64":
		return d.transposeLocal(8, 8), true
	case "ds.read.tr6.b96":
		return d.transposeLocal(6, 16), true
	case "ds.read.tr4.b64":
		return d.transposeLocal(4, 16), true
	case "global.load.tr.b128":
		d.needs(d.cpu.generation == target.GFX12)
		// Each eight lanes transpose their halves. In a wave of 64, the upper lanes take the later four.
		return d.transpose(ir.Vector(8, ir.I16), 16, 256/d.cpu.waveSize, 32, func(lane, i int) (int, int) {
			return lane&24 + lane/32*4 + i, lane % 8
		}), true
	case "ds.append", "ds.consume":
		return d.countLanes(name == "ds.consume"), true
	case "global.atomic.fmin.num", "flat.atomic.fmin.num":
		return d.atomicCall(ir.RMWFMin), true
	case "global.atomic.fmax.num", "flat.atomic.fmax.num":
		return d.atomicCall(ir.RMWFMax), true
	}
	return nil, false
}

// retiredAtomics are intrinsics that older releases of ROCm emit, and that LLVM 22 turns into atomicrmw.
var retiredAtomics = map[string]ir.RMWOp{
	"atomic.inc": ir.RMWUIncWrap, "atomic.dec": ir.RMWUDecWrap, "atomic.cond.sub": ir.RMWUSubCond, "global.atomic.csub": ir.RMWUSubSat,
	"ds.fadd": ir.RMWFAdd, "global.atomic.fadd": ir.RMWFAdd, "flat.atomic.fadd": ir.RMWFAdd,
	"ds.fmin": ir.RMWFMin, "global.atomic.fmin": ir.RMWFMin, "flat.atomic.fmin": ir.RMWFMin,
	"ds.fmax": ir.RMWFMax, "global.atomic.fmax": ir.RMWFMax, "flat.atomic.fmax": ir.RMWFMax,
}

// retiredAtomic takes a name with its types, which nothing has checked.
func (d *decoder) retiredAtomic(name string) (value, bool) {
	for start, rmw := range retiredAtomics { // at most one matches
		if strings.HasPrefix(name+".", start+".") {
			return d.atomicCall(rmw), true
		}
	}
	return nil, false
}

// atomicCall decodes an intrinsic that takes a pointer and an operand.
func (d *decoder) atomicCall(rmw ir.RMWOp) value {
	t := d.inst.Type()
	_, isFloat := atomicFloats[rmw]
	if d.inst.Site.NumArgs < 2 || !d.inst.Arg(0).Type().IsPointer() || t != d.inst.Arg(1).Type() || isFloat && !t.Scalar().IsFloat() || !isFloat && !t.IsInt() {
		panic(d.unsupportedTypes())
	}
	size := uint64(d.layout.StoreSize(t))
	a := access{space: d.inst.Arg(0).Type().Space, size: size, align: size & -size, writes: true} // as the atomicrmw that it stands for
	address := d.through(d.arg(0), d.number(a.size), &a)
	return d.modify(rmw, address, a, d.arg(1))
}

// countLanes adds the number of active lanes to a counter in local memory, or subtracts it.
func (d *decoder) countLanes(subtracts bool) value {
	pointer, a := d.arg(0)[0], access{space: d.inst.Arg(0).Type().Space, size: 4, align: 4, writes: true, updates: true}
	d.checkSpace(a.space)
	op := binaryOp(ir.Add, 0, 32)
	if subtracts {
		op = binaryOp(ir.Sub, 0, 32)
	}
	return value{d.uniform(func(w *wave) cell {
		o, at := w.reach(w.active[0], w.at(pointer)[w.active[0]], &a)
		old := o.load(at, 32)
		o.store(at, 32, op.apply(old, cell{bits: uint64(len(w.active))}, cell{}))
		return old
	})}
}

// directAccess describes the source of a load into local memory, whose size is the third argument.
func (d *decoder) directAccess(space ir.AddrSpace) access {
	size := d.immediate(2)
	if !slices.Contains([]int{1, 2, 4, 12, 16}, size) {
		panic(unsupported("%v of %d bytes", d.inst.Callee(), size))
	}
	return access{space: space, size: uint64(size), align: 1}
}

// loadToLocal copies what each lane reads to that lane's slot, after the pointer in the second
// argument and an offset. A byte or two are widened to a dword.
func (d *decoder) loadToLocal(address column, from access, offset column) {
	base := d.displace(d.firstLane(d.arg(1))[0], offset, 32)
	to := access{space: ir.LocalSpace, size: max(from.size, 4), align: 1, writes: true}
	pitch := to.size
	if pitch == 12 {
		pitch = 16
	}
	d.inspect(address, func(w *wave, lane int, pointer cell) {
		content := w.readCovered(lane, pointer, from)
		o, at := w.reach(lane, advance(w.at(base)[lane], cell{bits: uint64(lane) * pitch}, 32), &to)
		o.fill(at, 4, cell{})
		o.copyFrom(at, content, 0, int(from.size))
	})
}

// transposeLocal decodes gfx950's reads. What 16 lanes read makes rows of 16 elements, and each lane gets a column.
func (d *decoder) transposeLocal(width, count int) value {
	d.needs(d.cpu.cdna >= 4)
	read := ir.Vector(width*count/32, ir.I32)
	return d.transpose(read, width, count, maxLanes, func(lane, row int) (int, int) {
		at := 16*row + lane%16
		return lane&^15 + at/count, at % count
	})
}

// transpose has the first lanes read a value each, and gives every lane count elements of some width from among those.
func (d *decoder) transpose(read *ir.Type, width, count, readers int, from func(lane, i int) (other, element int)) value {
	t := d.inst.Type()
	d.needsTypes(int(d.layout.Bits(t)) == width*count)
	if t.IsVector() && t.Elem.Bits == width { // whole floats keep their bounds
		read = ir.Vector(int(d.layout.Bits(read))/width, t.Elem)
	}
	d.emit(func(w *wave) {
		if w.exec != ones(w.run.cpu.waveSize) {
			panic(w.undefined(w.active[0], "a transposing read while some lanes are off"))
		}
	})
	var loaded value
	d.where(d.compute(func(_ *wave, lane int) cell { return cell{bits: bit(lane < readers)} }), func() {
		loaded = d.load(read, d.arg(0)[0], access{space: d.inst.Arg(0).Type().Space, align: 1})
	})
	elements := d.unpack(loaded, read, width)
	result := make(value, count)
	for i := range result {
		result[i] = d.compute(func(w *wave, lane int) cell {
			other, element := from(lane, i)
			return w.at(elements[element])[other]
		})
	}
	return d.regroup(result, slices.Repeat([]int{width}, count), d.widthsOf(t))
}

// where decodes some loads or stores for the lanes in which a condition holds, which may be none.
func (d *decoder) where(condition column, decode func()) {
	var saved uint64 // no other wave runs in between
	d.emit(func(w *wave) {
		var lanes uint64
		for _, lane := range w.active {
			lanes |= w.decide(lane, w.at(condition)[lane], "the mask") << lane
		}
		saved = w.exec
		w.activate(lanes)
	})
	decode()
	d.emit(func(w *wave) { w.activate(saved) })
}

// maskedElements decodes an access to each element of a vector that a mask selects. The
// argument at an index points to the vector, or to each element; the mask follows it.
func (d *decoder) maskedElements(t *ir.Type, index int, each func(i int, address column, a access)) {
	pointers, mask := d.inst.Arg(index).Type(), d.arg(index+1)
	if !t.IsVector() || d.layout.Bits(t.Elem)%8 != 0 || len(mask) != t.Len || pointers.IsVector() && pointers.Len != t.Len {
		panic(d.unsupportedTypes())
	}
	whole, size := d.arg(index), uint64(d.layout.StoreSize(t.Elem))
	for i := range t.Len {
		d.where(mask[i], func() {
			pointer := d.element(whole, pointers, i)
			if !pointers.IsVector() {
				pointer = replaced(pointer, 0, value{d.displace(pointer[0], d.number(uint64(i)*size), d.widthsOf(pointers)[0])})
			}
			a := access{space: pointers.Scalar().Space, size: size, align: 1}
			address := d.through(pointer, d.number(size), &a)
			each(i, address, a)
		})
	}
}

func (d *decoder) maskedLoad() (result value) {
	t := d.inst.Type()
	d.maskedElements(t, 0, func(_ int, address column, a access) { result = append(result, d.load(t.Elem, address, a)...) })
	mask, otherwise := d.arg(1), d.arg(2)
	for i, width := range d.widthsOf(t) {
		result[i] = d.pick(mask[i*len(mask)/len(result)], result[i], otherwise[i], width)
	}
	return result
}

func (d *decoder) maskedStore() {
	t, stored := d.inst.Arg(0).Type(), d.arg(0)
	d.maskedElements(t, 1, func(i int, address column, a access) {
		a.writes = true
		d.store(d.inst.Arg(0), t.Elem, d.element(stored, t, i), address, a)
	})
}

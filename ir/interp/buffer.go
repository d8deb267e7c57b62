package interp

import (
	"strings"

	"wavestep/ir"
	"wavestep/ir/target"
)

var bufferAtomics = map[string]ir.RMWOp{
	"swap": ir.RMWXchg, "add": ir.RMWAdd, "sub": ir.RMWSub, "and": ir.RMWAnd, "or": ir.RMWOr, "xor": ir.RMWXor,
	"smin": ir.RMWMin, "smax": ir.RMWMax, "umin": ir.RMWUMin, "umax": ir.RMWUMax, "inc": ir.RMWUIncWrap, "dec": ir.RMWUDecWrap,
	"cond.sub.u32": ir.RMWUSubCond, "sub.clamp.u32": ir.RMWUSubSat, "fadd": ir.RMWFAdd, "fmin": ir.RMWFMin, "fmax": ir.RMWFMax,
}

// buffer decodes the intrinsics that make and use buffer resources.
func (d *decoder) buffer(name string) (value, bool) {
	if name == "make.buffer.rsrc" {
		return d.makeResource(), true
	}
	if name == "s.buffer.load" {
		return d.scalarBufferLoad(), true
	}
	form, action, isBuffer := strings.Cut(name, ".buffer.")
	if !isBuffer || form == "s" {
		return nil, false
	}
	inst, t := d.inst, d.inst.Type()
	indexed := strings.HasPrefix(form, "struct")
	// locate reads the resource, and the index and offsets that follow it.
	locate := func(resource int, t *ir.Type, writes bool) (column, access) {
		a := access{size: uint64(d.layout.StoreSize(t)), align: 1, writes: writes}
		return d.inBuffer(d.bufferAddress(resource, resource+1, indexed), d.number(a.size), &a), a
	}
	rmw, isAtomic := bufferAtomics[strings.TrimPrefix(action, "atomic.")]
	switch {
	case action == "load":
		address, a := locate(0, t, false)
		return d.load(t, address, a), true
	case action == "store":
		address, a := locate(1, inst.Arg(0).Type(), true)
		d.store(inst.Arg(0), inst.Arg(0).Type(), d.arg(0), address, a)
		return nil, true
	case action == "load.lds":
		place, offset := d.bufferAddress(0, 3, indexed), d.arg(inst.Site.NumArgs-2)
		place.offset = d.binary(ir.Add, 0, ir.I32, value{place.offset}, offset)[0]
		a := d.directAccess(ir.GlobalSpace)
		d.loadToLocal(d.inBuffer(place, d.number(a.size), &a), a, offset[0])
		return nil, true
	case action == "atomic.cmpswap" && (t == ir.I32 || t == ir.I64):
		address, a := locate(2, t, true)
		return d.exchange(t, address, a, d.arg(1), d.arg(0))[:1], true
	case isAtomic && (d.layout.Bits(t) == 32 || d.layout.Bits(t) == 64) && (t.IsInt() || rmw == ir.RMWXchg || strings.HasPrefix(action, "atomic.f")):
		address, a := locate(1, t, true)
		return d.modify(rmw, address, a, d.arg(0)), true
	}
	return nil, false
}

func (d *decoder) resourceArg(index int) value {
	return d.regroup(d.arg(index), d.widthsOf(d.inst.Arg(index).Type()), resourceWidths)
}

// bufferAddress reads a resource, and from another argument on the index, if any, and the offsets.
func (d *decoder) bufferAddress(resource, next int, indexed bool) bufferAddress {
	p := bufferAddress{resource: d.resourceArg(resource), index: d.number(0), indexed: indexed}
	if indexed {
		p.index, next = d.arg(next)[0], next+1
	}
	p.offset, p.scalarOffset = d.arg(next)[0], d.arg(next + 1)[0]
	swizzled := 1 << 3
	if d.cpu.generation >= target.GFX12 {
		swizzled = 1 << 6
	}
	if d.immediate(d.inst.Site.NumArgs-1)&swizzled != 0 {
		panic(unsupported("an access to a swizzled buffer"))
	}
	return p
}

func (d *decoder) makeResource() value {
	d.needs(!d.cpu.isGFX125())
	from, to := d.inst.Arg(0).Type(), d.inst.Type().Space
	if d.layout.Bits(from) != 64 || !d.isFat(to) && !d.isResource(to) {
		panic(d.unsupportedTypes())
	}
	low := d.combine(d.arg(0)[0], d.arg(1)[0], func(base, stride cell) cell {
		if base.kind.isPointer() && stride.kind == exact {
			return cell{base.bits&ones(baseBits) | stride.bits<<baseBits, base.aux, base.kind}
		}
		return base.field(0, baseBits).with(stride.bitwise(), baseBits)
	})
	high := d.combine(d.arg(2)[0], d.arg(3)[0], func(records, flags cell) cell { return records.field(0, 32).with(flags.bitwise(), 32) })
	if d.isFat(to) {
		return value{d.number(0), low, high}
	}
	return value{low, high}
}

// scalarBufferLoad decodes s.buffer.load, which heeds only a resource's base and size.
func (d *decoder) scalarBufferLoad() value {
	d.needs(!d.cpu.isGFX125())
	t, resource, offset := d.inst.Type(), d.resourceArg(0), d.arg(1)[0]
	a := access{space: ir.GlobalSpace, size: uint64(d.layout.StoreSize(t)), align: 1, ranged: true}
	address, mayVary := d.column(), d.options.Bounds && ir.Number(d.inst.Arg(1)) == nil
	a.inRange = d.compute(func(w *wave, lane int) cell {
		low, high := w.decide(lane, w.at(resource[0])[lane], "the buffer resource"), w.decide(lane, w.at(resource[1])[lane], "the buffer resource")
		start := w.decide(lane, w.at(offset)[lane], "the offset")
		if (low|start)%min(a.size, 4) != 0 {
			panic(unsupported("%v at an address that is not aligned", w.frame.inst().Callee()))
		}
		w.at(address)[lane] = cell{bits: low&ones(baseBits) + start}
		end := max(low>>baseBits&ones(14), 1) * (high & ones(32))
		kept := min((end-min(start, end)+3)&^3, a.size)
		if mayVary {
			r, oddity := decodeResource(d.cpu.generation, low, high)
			if asVector, sure := r.inRange(bufferOffsets{offset: start}, a.size); oddity != "" || !sure || asVector != kept {
				w.undecided("a vector load may stand for the scalar one, and would read the resource otherwise,")
			}
		}
		return cell{bits: kept}
	})
	return d.load(t, address, a)
}

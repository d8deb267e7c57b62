package mirexec

// This file has the accesses to memory that are no real instructions: spills, and the generic ones.

import (
	"cmp"
	"strings"

	"wavestep/backend/internal/simulate"
	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/launch"
	"wavestep/ir/lazy"
)

// access moves the first bytes of a register to or from memory.
type access struct {
	data, address place
	space         ir.AddrSpace
	offset, size  int
	stores        bool
	// lanes, unless it is 0, takes the place of the active ones.
	lanes uint64
}

// piece is the most bytes that the simulator hands over at once.
const piece = 64

func (f *function) access(a access) {
	switch a.space {
	case ir.FlatSpace, ir.GlobalSpace, ir.LocalSpace, ir.ConstantSpace, ir.PrivateSpace:
	default:
		panic(unsupported("%s in address space %d", f.describe(), a.space))
	}
	var parts []place // of four bytes each
	for at := 0; at < a.size; at += 4 {
		if a.data.isMask || 8*at >= a.data.bits {
			f.refuseForm()
		}
		parts = append(parts, a.data.part(8*at, min(32, 8*(a.size-at), a.data.bits-8*at)))
	}
	f.emit(func(w *wave) error {
		lanes := w.lanesOf(&a.data)
		if a.stores {
			lanes = w.exec()
		}
		for lane := range simulate.Lanes(cmp.Or(a.lanes, lanes)) {
			if err := w.transfer(&a, parts, lane); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *wave) transfer(a *access, parts []place, lane int) error {
	address := w.get(&a.address, lane) + uint64(a.offset)
	for done := 0; done < a.size; done += piece {
		memory, err := w.Memory(a.space, address+uint64(done), lane, min(piece, a.size-done), a.stores)
		if err != nil {
			return err
		}
		for at := 0; at < len(memory); at += 4 {
			var dword [4]byte
			if part := &parts[(done+at)/4]; a.stores {
				le.PutUint32(dword[:], uint32(w.get(part, lane)))
				copy(memory[at:], dword[:])
			} else {
				copy(dword[:], memory[at:])
				w.set(part, lane, uint64(le.Uint32(dword[:])))
			}
		}
	}
	if a.stores && w.run.stored != nil {
		w.run.stored(w, lane, address, a.size)
	}
	return nil
}

func (f *function) load(dst, address place, space ir.AddrSpace, offset, size int) {
	f.access(access{data: dst, address: address, space: space, offset: offset, size: size})
}

var memoryType = lazy.MustCompile(`(?:load|store) (?:[a-z_]+ |syncscope\("[^"]*"\) )*\((<[^>]*>|\w+)\)`)

// accessedBits returns the size of a generic access, which only its memory operand has.
func (f *function) accessedBits() int {
	m := memoryType.FindStringSubmatch(f.inst.Memory)
	if m == nil {
		f.refuseForm()
	}
	return f.typeNamed(m[1]).size()
}

func spaceOf(pointer place) ir.AddrSpace { return ir.AddrSpace(pointer.typ.space) }

func (f *function) genericLoad() {
	dst, pointer, width := f.def(0), f.use(0), f.accessedBits()
	if width >= dst.typ.size() && !dst.isMask {
		f.load(dst, pointer, spaceOf(pointer), 0, (dst.bits+7)/8)
		return
	}
	if dst.typ.count > 1 {
		f.refuseForm()
	}
	loaded := f.temporary(dst, width)
	f.load(loaded, pointer, spaceOf(pointer), 0, (width+7)/8)
	f.extend(dst, loaded, map[string]extension{"G_LOAD": anyBits, "G_ZEXTLOAD": zeros, "G_SEXTLOAD": signBits}[f.inst.Opcode])
}

// temporary returns a new register in the bank in which a place's values are computed.
func (f *function) temporary(like place, width int) place {
	p := place{bank: vectorBank, bits: width, typ: lowLevelType{count: 1, bits: width}}
	if like.bank == scalarBank && !like.isMask {
		p.bank = scalarBank
	}
	return f.allocate(p)
}

func (f *function) genericStore() {
	value, pointer, width := f.use(0), f.use(1), f.accessedBits()
	if value.typ.count > 1 && width != value.bits {
		f.refuseForm()
	}
	size := (width + 7) / 8
	if width%8 != 0 {
		whole := f.temporary(value, 8*size)
		f.extend(whole, value.part(0, width), zeros)
		value = whole
	}
	f.access(access{data: value, address: pointer, space: spaceOf(pointer), size: size, stores: true})
}

// update adds an atomic operation. Its formula has the old value and then the operands.
func (f *function) update(old, pointer place, op formula, a, b place) {
	size := old.bits / 8
	if size > 8 || f.accessedBits() != old.bits {
		f.refuseForm()
	}
	f.emit(func(w *wave) error {
		for lane := range simulate.Lanes(w.exec()) {
			address := w.get(&pointer, lane)
			memory, err := w.Memory(spaceOf(pointer), address, lane, size, true)
			if err != nil {
				return err
			}
			var bytes [8]byte
			copy(bytes[:], memory)
			before := le.Uint64(bytes[:])
			le.PutUint64(bytes[:], op(before, w.get(&a, lane), w.get(&b, lane)))
			copy(memory, bytes[:])
			w.set(&old, lane, before)
			if w.run.stored != nil {
				w.run.stored(w, lane, address, size)
			}
		}
		return nil
	})
}

// atomicFormulas names the generic opcode that each atomic operation applies.
var atomicFormulas = map[string]string{
	"ADD": "G_ADD", "SUB": "G_SUB", "AND": "G_AND", "OR": "G_OR", "XOR": "G_XOR", "MAX": "G_SMAX", "MIN": "G_SMIN", "UMAX": "G_UMAX", "UMIN": "G_UMIN",
	"FADD": "G_FADD", "FSUB": "G_FSUB", "FMAX": "G_FMAXNUM", "FMIN": "G_FMINNUM", "USUB_SAT": "G_USUBSAT",
}

func (f *function) readModifyWrite() {
	old, name := f.def(0), strings.TrimPrefix(f.inst.Opcode, "G_ATOMICRMW_")
	var op formula
	switch name {
	case "XCHG":
		op = func(_, a, _ uint64) uint64 { return a }
	case "NAND":
		op = func(old, a, _ uint64) uint64 { return ^(old & a) }
	case "UINC_WRAP":
		op = func(old, a, _ uint64) uint64 { return (old + 1) * flag(old < a) }
	case "UDEC_WRAP":
		op = func(old, a, _ uint64) uint64 { return min(old-1, a) }
	case "USUB_COND":
		op = func(old, a, _ uint64) uint64 { return old - a*flag(old >= a) }
	default:
		if op = integerFormula(atomicFormulas[name], old.bits); op == nil && old.bits >= 32 {
			op = floatFormula(atomicFormulas[name], fp.OfWidth(old.bits))
		}
		if op == nil || old.typ.count > 1 {
			panic(unsupported("%s", f.inst.Opcode))
		}
	}
	f.update(old, f.use(0), op, f.use(1), number(0))
}

func (f *function) compareAndSwap(expected, desired place) {
	f.update(f.def(0), f.use(0), func(old, expected, desired uint64) uint64 {
		if old == expected {
			return desired
		}
		return old
	}, expected, desired)
	if len(f.inst.Defs) > 1 {
		f.compute(f.def(1), func(a, b, _ uint64) uint64 { return flag(a == b) }, f.def(0), expected)
	}
}

// maxBlockBytes bounds a G_MEMCPY and its kin. Longer ones have become loops before selection.
const maxBlockBytes = 1 << 20

// blockAccess copies or fills bytes.
func (f *function) blockAccess() {
	to, from, length, fills := f.use(0), f.use(1), f.use(2), f.inst.Opcode == "G_MEMSET"
	f.emit(func(w *wave) error {
		for lane := range simulate.Lanes(w.exec()) {
			size, source, target := w.get(&length, lane), w.get(&from, lane), w.get(&to, lane)
			if size > maxBlockBytes {
				return unsupported("a block of %d bytes", size)
			}
			bytes := make([]byte, size)
			for i := range bytes {
				bytes[i] = byte(source)
				if !fills {
					memory, err := w.Memory(spaceOf(from), source+uint64(i), lane, 1, false)
					if err != nil {
						return err
					}
					bytes[i] = memory[0]
				}
			}
			for i, b := range bytes {
				memory, err := w.Memory(spaceOf(to), target+uint64(i), lane, 1, true)
				if err != nil {
					return err
				}
				memory[0] = b
			}
			if w.run.stored != nil {
				w.run.stored(w, lane, target, len(bytes))
			}
		}
		return nil
	})
}

var apertures = map[ir.AddrSpace]uint64{ir.LocalSpace: launch.LocalAperture, ir.PrivateSpace: launch.PrivateAperture}

// castSpace converts pointers. In the local and private spaces, null is all ones.
func (f *function) castSpace(dst, src place) {
	const null = 1<<32 - 1
	from, to := spaceOf(src), spaceOf(dst)
	switch {
	case dst.typ.bits == 64 && src.typ.bits == 64:
		f.copy(dst, src)
	case to == ir.FlatSpace && apertures[from] != 0:
		f.elementwise(dst, func(a, _, _ uint64) uint64 { return (apertures[from] | a) * flag(a != null) }, src)
	case from == ir.FlatSpace && apertures[to] != 0:
		f.elementwise(dst, func(a, _, _ uint64) uint64 { return a | null*flag(a == 0) }, src)
	default:
		panic(unsupported("a cast from address space %d to %d", from, to))
	}
}

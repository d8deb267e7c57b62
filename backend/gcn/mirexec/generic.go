package mirexec

// This file has GlobalISel's generic opcodes, but for their arithmetic. A register without a bank has a value
// for each lane. One in the scalar bank has one for the wave, so a wrong choice of bank shows.

import (
	"math/big"
	"strconv"
	"strings"

	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/ir/fp"
)

func (f *function) generic() {
	switch name := f.inst.Opcode; name {
	case "G_IMPLICIT_DEF", "G_FENCE":
	case "G_BR":
		f.branchIf(0, func(*wave) bool { return true })
	case "G_BRCOND":
		f.conditionalBranch()
	case "G_CONSTANT", "G_FCONSTANT":
		f.constant()
	case "G_FRAME_INDEX", "G_FREEZE", "G_BITCAST", "G_ASSERT_ZEXT", "G_ASSERT_SEXT", "G_ASSERT_ALIGN", "G_CONSTANT_FOLD_BARRIER", "G_AMDGPU_READANYLANE":
		f.copy(f.def(0), f.use(0))
	case "G_GLOBAL_VALUE":
		f.copy(f.def(0), number(int64(f.addressOf(f.operand(0)))))
	case "G_AMDGPU_WAVE_ADDRESS":
		scale := f.stackScale()
		f.compute(f.def(0), func(a, _, _ uint64) uint64 { return a / scale }, f.use(0))
	case "G_AMDGPU_COPY_VCC_SCC":
		f.compute(f.def(0), func(a, _, _ uint64) uint64 { return a & 1 }, f.use(0))
	case "G_AMDGPU_COPY_SCC_VCC":
		dst, mask := f.def(0), f.use(0)
		f.do(func(w *wave) { w.set(&dst, 0, flag(w.lanesWhere(&mask) != 0)) })
	case "G_TRUNC", "G_ZEXT", "G_INTTOPTR", "G_PTRTOINT":
		f.extendElements(zeros)
	case "G_SEXT":
		f.extendElements(signBits)
	case "G_ANYEXT":
		f.extendElements(anyBits)
	case "G_ADDRSPACE_CAST":
		f.castSpace(f.def(0), f.use(0))
	case "G_SELECT":
		f.genericSelect()
	case "G_MERGE_VALUES", "G_BUILD_VECTOR", "G_BUILD_VECTOR_TRUNC", "G_CONCAT_VECTORS":
		dst := f.def(0)
		for i := range f.inst.Uses {
			width := dst.bits / len(f.inst.Uses)
			f.copy(dst.part(i*width, width), f.use(i))
		}
	case "G_UNMERGE_VALUES":
		src := f.use(0)
		for i := range f.inst.Defs {
			width := src.bits / len(f.inst.Defs)
			f.copy(f.def(i), src.part(i*width, width))
		}
	case "G_EXTRACT":
		f.copy(f.def(0), f.use(0).part(int(f.immediate(1)), f.def(0).typ.size()))
	case "G_INSERT":
		f.copy(f.def(0), f.use(0))
		f.copy(f.def(0).part(int(f.immediate(2)), f.use(1).typ.size()), f.use(1))
	case "G_EXTRACT_VECTOR_ELT":
		f.readElement(f.def(0), f.use(0), f.use(1), f.use(0).typ.bits, 0)
	case "G_INSERT_VECTOR_ELT":
		f.writeElement(f.def(0), f.use(0), f.use(1), f.use(2), f.use(0).typ.bits, 0)
	case "G_SHUFFLE_VECTOR":
		f.shuffle()
	case "G_LOAD", "G_ZEXTLOAD", "G_SEXTLOAD":
		f.genericLoad()
	case "G_STORE":
		f.genericStore()
	case "G_ATOMIC_CMPXCHG", "G_ATOMIC_CMPXCHG_WITH_SUCCESS":
		f.compareAndSwap(f.use(1), f.use(2))
	case "G_AMDGPU_ATOMIC_CMPXCHG":
		f.compareAndSwap(f.use(1).element(1), f.use(1).element(0))
	case "G_MEMCPY", "G_MEMCPY_INLINE", "G_MEMMOVE", "G_MEMSET":
		f.blockAccess()
	default:
		switch {
		case intrinsicOf(f.inst) != "":
			f.intrinsic()
		case strings.HasPrefix(name, "G_ATOMICRMW_"):
			f.readModifyWrite()
		case strings.HasPrefix(name, "G_VECREDUCE_"):
			f.reduce()
		default:
			f.arithmetic()
		}
	}
}

// elementwise applies a formula to each element of a vector, or to a scalar.
func (f *function) elementwise(dst place, op formula, sources ...place) {
	for i := range max(dst.typ.count, 1) {
		elements := make([]place, len(sources))
		for k, p := range sources {
			elements[k] = p.element(i)
		}
		f.compute(dst.element(i), op, elements...)
	}
}

// constant takes an integer of any size, or a float as IR spells it.
func (f *function) constant() {
	dst, o := f.def(0), f.operand(0)
	typ, text, _ := strings.Cut(o.Name, " ")
	if o.Kind == mirtext.Integer {
		f.copy(dst, number(o.Value|-o.Value*int64(flag(dst.isMask))))
		return
	}
	value, ok := new(big.Int).SetString(text, 0)
	switch digits, isHex := strings.CutPrefix(text, "0x"); {
	case typ == "half" && isHex, typ == "bfloat" && isHex:
		value, ok = new(big.Int).SetString(strings.TrimLeft(digits, "HR"), 16)
	case typ == "float" && ok: // with the bits of a double
		value.SetUint64(narrowExactly(value.Uint64()))
	case typ == "float", typ == "double" && !isHex:
		x, err := strconv.ParseFloat(text, 64)
		value, ok = new(big.Int).SetUint64(fp.OfWidth(dst.bits).Round(x)), err == nil
	}
	if !ok {
		panic(unsupported("the constant %s", o.Name))
	}
	for offset := 0; offset < dst.bits; offset += 32 {
		dword := new(big.Int).And(new(big.Int).Rsh(value, uint(offset)), big.NewInt(1<<32-1))
		f.copy(dst.part(offset, min(32, dst.bits-offset)), number(dword.Int64()))
	}
}

// narrowExactly returns the float that a double spells. A signalling NaN stays one.
func narrowExactly(double uint64) uint64 {
	if fp.Double.IsNaN(double) {
		dropped := fp.Double.FractionBits() - fp.Single.FractionBits()
		return double>>63<<31 | fp.Single.Inf() | double>>dropped&ones(fp.Single.FractionBits())
	}
	return fp.Single.Convert(fp.Double, double)
}

// extension says what fills the bits that a value lacks.
type extension uint8

const (
	zeros extension = iota
	signBits
	anyBits // junk, so that code which relies on them shows
)

func (f *function) extendElements(with extension) {
	dst, src := f.def(0), f.use(0)
	for i := range max(dst.typ.count, 1) {
		f.extend(dst.element(i), src.element(i), with)
	}
}

// width returns the bits of a generic scalar, or of each element.
func (p place) width() int {
	if p.typ.bits == 0 {
		return min(p.bits, 64)
	}
	return p.typ.bits
}

// extend copies a scalar of any size to one of another.
func (f *function) extend(dst, src place, with extension) {
	from, to := src.width(), dst.width()
	for offset := 0; offset < to; offset += 64 {
		// Beyond the source, its last bit says all.
		start := min(offset, from-1)
		have, kept := min(64, from-start), max(0, min(64, from-offset))
		f.compute(dst.part(offset, min(64, to-offset)), func(a, _, _ uint64) uint64 {
			filling := [...]uint64{zeros: 0, signBits: -(a >> (have - 1)), anyBits: junk<<32 | junk}[with]
			return a&ones(kept) | filling&^ones(kept)
		}, src.part(start, have))
	}
}

func (f *function) genericSelect() {
	dst, condition, a, b := f.def(0), f.use(0), f.use(1), f.use(2)
	if condition.typ.count <= 1 {
		f.choose(dst, condition, a, b)
		return
	}
	for i := range dst.typ.count {
		f.choose(dst.element(i), condition.element(i), a.element(i), b.element(i))
	}
}

func (f *function) shuffle() {
	dst, count := f.def(0), max(f.use(0).typ.count, 1)
	list := strings.TrimSuffix(strings.TrimPrefix(f.operand(2).Name, "shufflemask("), ")")
	for i, choice := range strings.Split(list, ", ") {
		if choice != "undef" {
			f.copy(dst.element(i), f.use(atoi(choice)/count).element(atoi(choice)%count))
		}
	}
}

// reduce folds a vector from its first element on, after the start that an ordered reduction has.
func (f *function) reduce() {
	name := strings.TrimPrefix(strings.TrimPrefix(f.inst.Opcode, "G_VECREDUCE_"), "SEQ_")
	if name == "FMAX" || name == "FMIN" {
		name += "NUM"
	}
	dst, vector := f.def(0), f.use(len(f.inst.Uses)-1)
	op := f.formula("G_"+name, vector.width())
	if dst.width() != vector.width() {
		f.refuseForm()
	}
	f.copy(dst, f.use(0).element(0))
	for i := 2 - len(f.inst.Uses); i < vector.typ.count; i++ {
		f.compute(dst, op, dst, vector.element(i))
	}
}

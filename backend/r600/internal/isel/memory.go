package isel

import (
	"math"
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir"
)

func (s *selector) alloca(inst *ir.Inst) word {
	const hopeless = 1 << 32 // Far past any frame, but no sum of such sizes overflows.
	size := min(s.layout.Size(inst.ElemType), hopeless)
	if inst.NumOperands() > 0 {
		size = min(size*int64(min(ir.Number(inst.Operand(0)).Bits(), math.MaxInt32)), hopeless)
	}
	object := &mir.FrameObject{Name: inst.String(), Size: size, Align: inst.Align}
	s.f.AddObject(object)
	s.f.Allocas = append(s.f.Allocas, inst)
	return s.f.AddressOf(object, 0)
}

// offset adds bytes to a pointer, without an instruction if the sum is a constant address.
func (s *selector) offset(pointer, bytes word) word {
	_, isParameter := s.f.Target(pointer).(machine.Parameter)
	if bytes.Kind == mir.Const && (pointer.Kind == mir.Const || pointer.Kind == mir.Address && !isParameter) {
		return pointer.WithValue(int64(int32(pointer.Value() + bytes.Value())))
	}
	return s.op(isa.AddInt, pointer, bytes)
}

// derivedFrom returns the pointer that an offset or a cast starts from, or nil.
func derivedFrom(pointer ir.Value) ir.Value {
	if step, ok := pointer.(*ir.Inst); ok && (step.Op == ir.GetElementPtr || step.Op == ir.AddrSpaceCast) {
		return step.Operand(0)
	}
	return nil
}

// rootOf returns the pointer at the start of a chain of offsets and casts that have been selected.
func (s *selector) rootOf(pointer ir.Value) ir.Value {
	if step, ok := pointer.(*ir.Inst); ok && s.roots[step.ID()] != nil {
		return s.roots[step.ID()]
	}
	return pointer
}

// address is a pointer taken apart: a base, plus a constant, plus some terms.
type address struct {
	base     ir.Value
	constant int64
	terms    []ir.Value
}

// maxAddressSteps bounds how far a pointer is taken apart, since each access adds its terms afresh.
const maxAddressSteps = 16

func addressOf(pointer ir.Value) address {
	a := address{base: pointer}
	for n := 0; n < maxAddressSteps && derivedFrom(a.base) != nil; n++ {
		step := a.base.(*ir.Inst)
		a.base = step.Operand(0)
		switch {
		case step.Op == ir.AddrSpaceCast:
		case ir.Number(step.Operand(1)) != nil:
			a.constant += ir.Number(step.Operand(1)).Int()
		default:
			a.terms = append(a.terms, step.Operand(1))
		}
	}
	return a
}

func (s *selector) load(inst *ir.Inst) words {
	pointer := inst.Address()
	root := s.rootOf(pointer)
	access := machine.Access{Bytes: int(s.layout.StoreSize(inst.Type())), Buffer: isa.GlobalBuffer, Volatile: !inst.IsSimple()}
	switch _, isVariable := root.(*ir.Global); {
	case isParameterPointer(root):
		access.Buffer = isa.ParameterBuffer
		at := s.word(pointer)
		if cached := at.Kind == mir.Const && at.Value() >= 0 && at.Value()+int64(access.Bytes) <= 4*machine.MaxParameters; cached && access.Bytes >= 4 {
			return s.argument(inst.Type(), 8*at.Value())
		}
	case machine.IsPrivate(pointer.Type()):
		return words{s.loadPrivate(pointer, access.Bytes)}
	case pointer.Type().Space != ir.GlobalSpace && pointer.Type().Space != ir.ConstantSpace:
		return s.refuse("a load from address space %d", pointer.Type().Space)
	case isVariable:
		access.Buffer = isa.CodeBuffer
	}
	if base, c := rewrite.WithConst(pointer, ir.GetElementPtr); c != nil && c.Bits() <= math.MaxUint16 {
		pointer, access.Offset = base, uint16(c.Bits())
	}
	results := s.temps(wordsIn(inst.Type()))
	s.emit(mir.Content{Op: machine.Fetch, Defs: results, Args: words{s.word(pointer)}, Extra: access})
	return results
}

func (s *selector) store(inst *ir.Inst) {
	pointer, value, bytes := inst.Address(), s.words(inst.Operand(0)), int(s.layout.StoreSize(inst.AccessType()))
	switch space := pointer.Type().Space; {
	case machine.IsPrivate(pointer.Type()):
		s.storePrivate(pointer, value[0], bytes)
	case space != ir.GlobalSpace:
		s.refuse("a store to address space %d", space)
	case bytes >= 4:
		s.emit(mir.Content{Op: machine.Store, Args: slices.Concat(words{s.dwordOf(pointer)}, value)})
	default:
		bits, mask := s.placed(pointer, value[0], bytes)
		s.emit(mir.Content{Op: machine.MaskedStore, Args: words{s.dwordOf(pointer), s.op(isa.AndInt, bits, mask), zero, zero, mask}})
	}
}

// dwordOf adds a pointer's constant part afresh, so that neighbouring accesses keep only their base live.
func (s *selector) dwordOf(pointer ir.Value) word {
	at := s.word(pointer)
	if base, c := rewrite.WithConst(pointer, ir.GetElementPtr); c != nil {
		at = s.offset(s.word(base), s.word(c))
	}
	return s.op(isa.Lshr, at, imm(2))
}

// shiftOf returns where in its dword a pointer leads, in the low five bits.
func (s *selector) shiftOf(pointer ir.Value) word {
	if at := s.word(pointer); s.isInFrame(at) { // Every object starts a dword.
		return imm(uint32(at.Value() & 3 * 8))
	}
	return s.op(isa.Lshl, s.word(pointer), imm(3))
}

// placed moves a byte or a short to its place in a dword, and gives the mask of that place.
func (s *selector) placed(pointer ir.Value, value word, bytes int) (bits, mask word) {
	shift := s.shiftOf(pointer)
	return s.op(isa.Lshl, value, shift), s.op(isa.Lshl, imm(1<<(8*bytes)-1), shift)
}

func (s *selector) isInFrame(w word) bool {
	_, ok := s.f.Target(w).(*mir.FrameObject)
	return ok
}

// privateDword returns the base and the index of the dword that a private pointer leads into.
func (s *selector) privateDword(pointer ir.Value) words {
	a := addressOf(pointer)
	base, index := s.word(a.base), zero
	unaligned := func(term ir.Value) bool { return s.facts.Bits(term).Zero&3 != 3 }
	if !s.isInFrame(base) || slices.ContainsFunc(a.terms, unaligned) {
		return words{zero, s.dwordOf(pointer)}
	}
	base = base.WithValue((base.Value() + a.constant) &^ 3)
	for _, term := range a.terms {
		index = s.op(isa.AddInt, s.inDwords(term), index)
	}
	return words{base, index}
}

// inDwords divides a multiple of 4 by 4.
func (s *selector) inDwords(bytes ir.Value) word {
	if x, count := rewrite.WithConst(bytes, ir.Shl); count != nil && count.Bits() >= 2 && uint64(s.facts.SignedWidth(x))+count.Bits() <= 32 {
		return s.op(isa.Lshl, s.word(x), imm(uint32(count.Bits()-2)))
	}
	return s.op(isa.Ashr, s.word(bytes), imm(2))
}

func (s *selector) readPrivate(dword words) word {
	result := s.f.NewTemp(machine.Word, s.current)
	s.emit(mir.Content{Op: machine.PrivateLoad, Defs: words{result}, Args: dword})
	return result
}

func (s *selector) loadPrivate(pointer ir.Value, bytes int) word {
	dword := s.readPrivate(s.privateDword(pointer))
	if bytes == 4 {
		return dword
	}
	return s.op(isa.BfeUint, dword, s.shiftOf(pointer), imm(uint32(8*bytes)))
}

func (s *selector) storePrivate(pointer ir.Value, value word, bytes int) {
	dword := s.privateDword(pointer)
	if bytes < 4 {
		bits, mask := s.placed(pointer, value, bytes)
		value = s.op(isa.BfiInt, mask, bits, s.readPrivate(dword))
	}
	s.emit(mir.Content{Op: machine.PrivateStore, Args: slices.Concat(dword, words{value})})
}

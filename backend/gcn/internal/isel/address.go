package isel

import (
	"cmp"
	"math"
	"math/bits"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/debuginfo"
	"wavestep/ir/target"
)

func (s *selector) elementPointer(gep *ir.Inst) []word {
	if gep.NumOperands() != 2 || gep.ElemType != ir.I8 || gep.Type().IsVector() {
		return s.refuse("a getelementptr that does not count in bytes")
	}
	if n := s.count(gep.Type()); n > resourceWords && gep.Operand(1).Type() == ir.I32 {
		ws := s.words(gep.Operand(0))
		return append([]word{s.add(ws[0], s.word(gep.Operand(1)))}, ws[1:]...)
	} else if n > 2 || n != s.count(gep.Operand(1).Type()) {
		return s.refuse("a getelementptr on a %v", gep.Type())
	}
	if s.count(gep.Type()) == 2 {
		return s.sum64(gep.Operand(0), gep.Operand(1))
	}
	if base, offset := splitOffset(gep); s.objects[base] != nil {
		return []word{s.frameAddress(s.objects[base], offset)}
	}
	return []word{s.add(s.word(gep.Operand(0)), s.word(gep.Operand(1)))}
}

// splitOffset takes the constant part off an address.
func splitOffset(pointer ir.Value) (base ir.Value, offset int64) {
	for {
		gep := ir.As(pointer, ir.GetElementPtr)
		if gep == nil || gep.NumOperands() != 2 || ir.Number(gep.Operand(1)) == nil {
			return pointer, offset
		}
		pointer, offset = gep.Operand(0), offset+ir.Number(gep.Operand(1)).Int()
	}
}

func (s *selector) offsetBy(ws []word, offset int64) []word {
	if len(ws) == 1 {
		return []word{s.add(ws[0], imm(offset))}
	}
	return s.add64(ws, []word{imm(offset), imm(offset >> 32)})
}

func (s *selector) globalAddress(g *ir.Global) []word {
	switch {
	case g.Space == ir.LocalSpace && g.Kind == ir.AliasGlobal:
		return s.words(g.Init)
	case g.Space == ir.LocalSpace:
		if g.Init != nil && !ir.IsUndefined(g.Init) {
			s.refuse("an initializer for the LDS variable %v", g)
		}
		return []word{imm(s.local.Address[g.Name])}
	case g.Space == ir.PrivateSpace || g.Space == ir.RegionSpace || g.Space >= ir.FatSpace || !s.supports(g.Type()):
		s.refuse("the global %v in address space %d", g, g.Space)
		return s.zeros(g.Type())
	}
	if os := s.f.OS(); os == target.PAL || os == target.Mesa {
		return s.absoluteAddress(code.SymbolName(g))[:s.count(g.Type())]
	}
	symbol := &mir.Symbol{Name: code.SymbolName(g), Relocation: "gotpcrel32"}
	isNear := g.Linkage.IsLocal() || g.DSOLocal || g.Visibility != ""
	if isNear {
		symbol.Relocation = "rel32"
	}
	pointer := s.pseudo(machine.SymbolAddress, machine.SGPRs(2), s.f.AddressOf(symbol, 0))
	if !isNear {
		entry := mir.Memory{Kind: mir.Load, Space: ir.ConstantSpace, Invariant: true, Unclobbered: true}
		pointer = s.emitAccess(isa.SLoadDwordx2, isa.Mods{}, entry, pointer, zero)[0]
	}
	return s.split(pointer)[:s.count(g.Type())]
}

func (s *selector) frameAddress(object *mir.FrameObject, offset int64) word {
	return s.pseudo(machine.FrameAddress, machine.SGPRs(1), s.f.AddressOf(object, offset))
}

func (s *selector) newObject(kind mir.FrameKind, name string, size, align int64) *mir.FrameObject {
	object := &mir.FrameObject{Kind: kind, Name: name, Size: size, Align: align}
	s.f.AddObject(object)
	return object
}

// baseShift turns a private address into the bytes that the stack pointer counts, and back.
func (s *selector) baseShift() word { return imm(s.f.Scratch().BaseShift()) }

func (s *selector) alloca(inst *ir.Inst) []word {
	if inst.Type().Space != ir.PrivateSpace {
		return s.refuse("an alloca outside the private address space")
	}
	size := s.layout.Size(inst.ElemType)
	if analysis.IsFixedAlloca(inst) {
		if inst.NumOperands() > 0 {
			size *= int64(ir.Number(inst.Operand(0)).Bits())
		}
		s.objects[inst] = s.newObject(mir.LocalObject, inst.String(), size, max(inst.Align, 4))
		s.objects[inst].Variable = cmp.Or(debuginfo.Local(s.f.IR, inst), inst.String())
		return nil
	}
	bytes := imm(size)
	if inst.NumOperands() > 0 {
		bytes = s.mul(s.resize(inst.Operand(0), ir.I32, false)[0], bytes)
	}
	// The wave has one stack pointer, so each lane gets as much as the neediest.
	bytes = s.reduce(ir.GCNWaveReduceUmax, bytes)
	roundUp := func(w word, align int64) word { return s.and(s.add(w, imm(align-1)), imm(-align)) }
	// The arguments of calls lie from the stack pointer up, so they move with it.
	start := roundUp(s.stackTop(), inst.Align)
	s.setStackTop(roundUp(s.add(start, bytes), machine.StackAlign))
	return []word{start}
}

func (s *selector) stackTop() word {
	return s.lshr(machine.Reg(machine.StackPointer, 1), s.baseShift())
}

func (s *selector) setStackTop(top word) {
	s.f.Interface.DynamicStack = true
	s.insert(machine.Copy(machine.Reg(machine.StackPointer, 1), s.shl(s.scalars([]word{top})[0], s.baseShift())))
}

// address is one in the form that a vector memory instruction takes.
type address struct {
	format isa.Format
	vector mir.Operand
	scalar mir.Operand // the base of a global access, the scalar offset of a private one
	offset int64
	memory mir.Memory
	buffer *bufferPlace // unless it is nil, scalar is the scalar offset into that
	// localBase is what a load into LDS takes in M0.
	localBase word
}

// addressOfAccess returns the address some bytes into an access, with the facts of that access.
func (s *selector) addressOfAccess(inst *ir.Inst, past int64) address {
	at := s.splitAddress(inst.Address(), past)
	at.memory = s.memoryOf(inst)
	at.memory.Align = 1 << bits.TrailingZeros64(uint64(inst.Align|past|16))
	return at
}

// addressPast returns the address some bytes past a pointer, for a plain access.
func (s *selector) addressPast(pointer ir.Value, past int64) address {
	at := s.splitAddress(pointer, past)
	at.memory.Space = memorySpace(pointer)
	return at
}

// splitAddress parts the address some bytes past a pointer among the fields of an instruction.
func (s *selector) splitAddress(pointer ir.Value, past int64) address {
	base, offset := splitOffset(pointer)
	offset += past
	switch pointer.Type().Space {
	case ir.RegionSpace:
		s.refuse("an access of the region address space")
		return s.addressAt(isa.DS, s.words(base), offset)
	case ir.FatSpace, ir.ResourceSpace, ir.StridedSpace:
		return s.fatAddress(base, offset)
	case ir.PrivateSpace:
		// scratch_* takes its register for a number without a sign, so that must point into the object.
		if gep := ir.As(pointer, ir.GetElementPtr); s.f.Scratch().IsArchitected() && gep != nil && !gep.Flags.Has(ir.InBounds) && !s.isInObject(base) {
			base, offset = pointer, past
		}
		return s.privateAddress(base, offset)
	case ir.LocalSpace:
		if w := s.word(base); isConst(w) {
			return s.addressAt(isa.DS, []word{zero}, w.Value()+offset)
		}
		if gep := ir.As(base, ir.GetElementPtr); gep != nil {
			if variable, ok := gep.Operand(0).(*ir.Global); ok {
				base, offset = gep.Operand(1), offset+s.word(variable).Value()
			}
		}
		return s.addressAt(isa.DS, s.words(base), offset)
	case ir.FlatSpace:
		// The segment is told from the register alone, so that must point into the object.
		if gep := ir.As(pointer, ir.GetElementPtr); gep != nil && !gep.Flags.Has(ir.InBounds) {
			base, offset = pointer, past
		}
		return s.addressAt(isa.FLAT, s.words(base), offset)
	case ir.Constant32Space:
		return s.addressAt(isa.Global, s.widePointer(s.words(pointer)), past)
	}
	if gep := ir.As(base, ir.GetElementPtr); gep != nil {
		if index := s.words(gep.Operand(1)); anyVector(index[0]) && index[1] == zero {
			if start := s.words(gep.Operand(0)); !anyVector(start...) {
				p := s.addressAt(isa.Global, start, offset)
				p.vector = index[0]
				return p
			}
		}
	}
	return s.addressAt(isa.Global, s.words(base), offset)
}

// addressAt returns the address at an offset from a pointer's words. What the offset
// field cannot hold is added in round numbers, which neighbouring accesses share.
func (s *selector) addressAt(format isa.Format, ws []word, offset int64) address {
	lowest, highest := s.f.Set.OffsetRange(s.family(format).Load[machine.Dword])
	switch {
	case format == isa.Scratch:
		lowest = 0
	case format == isa.FLAT && s.f.Suffers(machine.FlatOffset):
		lowest, highest = 0, 0
	}
	p := address{format: format, offset: offset}
	if offset < int64(lowest) || offset > int64(highest) {
		p.offset = offset & int64(highest)
		if offset < 0 && len(ws) == 1 || format == isa.FLAT {
			p.offset = 0
		}
		ws = s.offsetBy(ws, offset-p.offset)
	}
	switch {
	case format == isa.Global && !anyVector(ws...):
		p.vector, p.scalar = zero, s.join(ws...)
	case format == isa.Scratch && ws[0].IsTemp() && !anyVector(ws...):
		p.scalar, p.memory = ws[0], privateMemory
	case format == s.f.Set.Scratch:
		p.vector, p.scalar = ws[0], s.f.Scratch().NoBase
		p.memory = privateMemory
	default:
		p.vector = s.joinIn(mir.Vector, ws...)
	}
	return p
}

// isInObject reports whether a pointer is a frame object, or an index into one.
func (s *selector) isInObject(pointer ir.Value) bool {
	if gep := ir.As(pointer, ir.GetElementPtr); gep != nil {
		pointer, _ = splitOffset(gep.Operand(0))
	}
	return s.objects[pointer] != nil
}

func (s *selector) privateAddress(base ir.Value, offset int64) address {
	if object := s.objects[base]; object != nil && offset >= 0 {
		return s.objectAddress(object, offset)
	}
	if gep := ir.As(base, ir.GetElementPtr); gep != nil {
		if start, inner := splitOffset(gep.Operand(0)); s.objects[start] != nil {
			// The scalar offset is added after lanes are interleaved, so the rest must not be negative.
			index, offset := s.word(gep.Operand(1)), offset+inner
			// On gfx11, scratch_* also loses a carry out of the two lowest bits.
			mayCarry := s.f.Scratch().IsArchitected() && uint32(offset&3)+s.maybeSet(index)&3 > 3
			if offset < 0 || s.maybeSet(index) > math.MaxInt32 || mayCarry {
				index, offset = s.add(index, imm(offset)), 0
			}
			p := s.objectAddress(s.objects[start], offset)
			p.vector = index
			return p
		}
	}
	return s.addressAt(s.f.Set.Scratch, s.words(base), offset)
}

var privateMemory = mir.Memory{Space: ir.PrivateSpace}

// objectAddress returns an address in a frame object.
func (s *selector) objectAddress(object *mir.FrameObject, offset int64) address {
	return address{format: s.f.Set.Scratch, scalar: s.f.AddressOf(object, offset), memory: privateMemory}
}

// outgoingAddress returns an address among the stack arguments of a call.
func (s *selector) outgoingAddress(offset int64) address {
	low := offset & s.f.Scratch().MaxOffset()
	base := s.add(machine.Reg(machine.StackPointer, 1), s.shl(imm(offset-low), s.baseShift()))
	return address{format: s.f.Set.Scratch, scalar: base, offset: low, memory: privateMemory}
}

// access emits a memory instruction, with its arguments in the order of its format.
func (s *selector) access(op isa.Op, p address, mods isa.Mods, data ...mir.Operand) []mir.Operand {
	if p.buffer != nil {
		return s.accessBuffer(op, p, mods, data...)
	}
	mods.Offset = int32(p.offset)
	args := append([]mir.Operand{p.vector}, data...)
	switch p.format {
	case isa.Global:
		args = append(args, p.scalar)
	case s.f.Set.Scratch:
		args = s.f.Scratch().Args(machine.ScratchAddress{Index: p.vector, Base: p.scalar, Offset: mods.Offset}, &mods, data...)
	case isa.DS:
		mods = isa.Mods{Offset: mods.Offset} // LDS has no cache
	}
	return s.emitAccess(op, mods, p.memory, args...)
}

package isel

// This file selects accesses through buffer resources: those of intrinsics, and those of fat pointers.
// A resource is four words. A fat pointer has an offset before those, and a strided one an offset and an index.

import (
	"math"
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

const resourceWords = 4

// bufferPointerWords gives the size of each pointer that holds a resource.
var bufferPointerWords = map[ir.AddrSpace]int{ir.ResourceSpace: resourceWords, ir.FatSpace: resourceWords + 1, ir.StridedSpace: resourceWords + 2}

var bufferAccesses = machine.Accesses{
	Load: [...]isa.Op{isa.BufferLoadUbyte, isa.BufferLoadSbyte, isa.BufferLoadUshort, isa.BufferLoadSshort,
		isa.BufferLoadDword, isa.BufferLoadDwordx2, isa.BufferLoadDwordx3, isa.BufferLoadDwordx4},
	Store: [...]isa.Op{machine.Byte: isa.BufferStoreByte, machine.Short: isa.BufferStoreShort,
		machine.Dword: isa.BufferStoreDword, isa.BufferStoreDwordx2, isa.BufferStoreDwordx3, isa.BufferStoreDwordx4},
}

// bufferPlace is what an address in a buffer has besides its offsets.
type bufferPlace struct {
	resource ir.Value // or a fat pointer that holds it
	index    word     // or off
	scalar   ir.Value // what gives the scalar offset, or nil
}

// makeResource selects make.buffer.rsrc: 48 bits of address under the stride, the count of records, and the flags.
func (s *selector) makeResource(call *ir.Inst) []word {
	base, n := s.words(call.Arg(0)), bufferPointerWords[call.Type().Space]
	if len(base) != 2 || n == 0 {
		return s.refuse("a buffer resource of type %v at a %v", call.Type(), call.Arg(0).Type())
	}
	high := s.or(s.field(base[1], 0, 16), s.shl(s.word(call.Arg(1)), imm(16)))
	resource := []word{base[0], high, s.word(call.Arg(2)), s.word(call.Arg(3))}
	if !s.uniform.Divergent(call) { // It is put together once, outside any loop that uses it.
		s.resources[call] = s.joinIn(mir.Scalar, resource...)
	}
	return append(slices.Repeat([]word{zero}, n-resourceWords), resource...)
}

// castResource selects the cast of a pointer that holds a resource to one that holds more.
func (s *selector) castResource(x ir.Value, to ir.AddrSpace) []word {
	if x.Type().Space != ir.ResourceSpace || bufferPointerWords[to] == 0 {
		return s.refuse("a cast from address space %d to %d", x.Type().Space, to)
	}
	return append(slices.Repeat([]word{zero}, bufferPointerWords[to]-resourceWords), s.words(x)...)
}

// memorySpace returns where a pointer leads. A buffer lies in global memory, as does any later space.
func memorySpace(pointer ir.Value) ir.AddrSpace {
	if space := pointer.Type().Space; space < ir.FatSpace {
		return space
	}
	return ir.GlobalSpace
}

// resourceIn returns the earliest value that holds the same resource as a pointer.
func resourceIn(pointer ir.Value) ir.Value {
	for ir.As(pointer, ir.GetElementPtr) != nil || ir.As(pointer, ir.AddrSpaceCast) != nil {
		pointer = pointer.(*ir.Inst).Operand(0)
	}
	return pointer
}

// constantPart takes a constant that is not negative off an offset.
func (s *selector) constantPart(offset ir.Value) (word, int64) {
	if inst, ok := offset.(*ir.Inst); ok && (inst.Op == ir.Add || inst.Op == ir.Or && inst.Flags.Has(ir.Disjoint)) {
		if c := ir.Number(inst.Operand(1)); c != nil && c.Int() >= 0 {
			return s.word(inst.Operand(0)), c.Int()
		}
	}
	return s.word(offset), 0
}

// bufferAddress returns an address in a buffer. The range check covers the offset and the
// immediate, but on some CPUs not the scalar offset, so nothing moves to or from that.
func (s *selector) bufferAddress(place *bufferPlace, offset word, constant int64, scalar word) address {
	if isConst(offset) {
		offset, constant = zero, int64(int32(offset.Value()+constant))
	}
	_, highest := s.f.Set.OffsetRange(isa.BufferLoadDword)
	at := address{format: isa.MUBUF, buffer: place, scalar: scalar, memory: mir.Memory{Space: ir.GlobalSpace}}
	if constant >= 0 && constant <= math.MaxInt32 {
		at.offset = constant & int64(highest)
	}
	at.vector = s.add(offset, imm(constant-at.offset))
	return at
}

// fatAddress returns the address at an offset from a fat or a strided pointer.
func (s *selector) fatAddress(pointer ir.Value, offset int64) address {
	ws, place := s.words(pointer), &bufferPlace{resource: resourceIn(pointer)}
	switch pointer.Type().Space {
	case ir.ResourceSpace:
		s.refuse("an access through a buffer resource, which has no offset")
	case ir.StridedSpace:
		place.index = ws[1]
	}
	return s.bufferAddress(place, ws[0], offset, zero)
}

// withResource runs body with a resource and a scalar offset in SGPRs. If lanes may differ in
// those it runs in a waterfall loop, once for each pair. It returns the words that body does.
func (s *selector) withResource(place *bufferPlace, scalar word, body func(resource, scalar mir.Operand) []word) []word {
	ws := s.words(place.resource)
	ws = append(slices.Clone(ws[len(ws)-resourceWords:]), scalar)
	var varying []*word
	vary := func(v ir.Value, role string, ws []word) {
		if v == nil || !s.uniform.Divergent(v) || !anyVector(ws...) {
			return
		}
		s.f.Decline("one-access", s.inst.Ref(), "%v needs a waterfall loop: its %s must be in SGPRs, but is %s", s.inst, role, s.uniform.Explain(v))
		for k, w := range ws {
			if anyVector(w) {
				varying = append(varying, &ws[k])
			}
		}
	}
	vary(place.resource, "resource", ws[:resourceWords])
	vary(place.scalar, "scalar offset", ws[resourceWords:])
	return s.whileUniform(varying, func() []word {
		resource, ok := s.resources[place.resource]
		if !ok {
			resource = s.joinIn(mir.Scalar, ws[:resourceWords]...)
		}
		return body(resource, s.scalars(ws[resourceWords:])[0])
	})
}

// accessBuffer is access for an address in a buffer.
func (s *selector) accessBuffer(op isa.Op, at address, mods isa.Mods, data ...mir.Operand) []mir.Operand {
	info := s.f.Set.Info(op)
	mods.Offset, mods.IdxEn, mods.OffEn = int32(at.offset), at.buffer.index != off, at.vector != zero
	vector := off
	switch {
	case mods.IdxEn && mods.OffEn:
		vector = s.joinIn(mir.Vector, at.buffer.index, at.vector)
	case mods.IdxEn:
		vector = s.in(at.buffer.index, mir.Vector)
	case mods.OffEn:
		vector = s.in(at.vector, mir.Vector)
	}
	var results []mir.Class
	dwords := 0
	switch {
	case len(info.Dst) == 0 || info.Is(isa.ReturnsWithGLC) && !mods.GLC:
	case info.Is(isa.ReturnsWithGLC): // The result replaces the data.
		results, dwords = []mir.Class{data[0].Class}, int(info.Dst[0].Dwords)
	default:
		dwords = int(info.Dst[0].Dwords)
		if mods.TFE {
			dwords++
		}
		results = []mir.Class{machine.VGPRs(dwords)}
	}
	ws := s.withResource(at.buffer, at.scalar, func(resource, scalar mir.Operand) []word {
		if scalar == zero && info.Src[len(info.Src)-1].Takes&isa.Inlines == 0 {
			scalar = machine.Reg(isa.Null, 1)
		}
		c := machine.Effect(op, slices.Concat(data, []mir.Operand{vector, resource, scalar})...)
		c.Memory = at.memory
		if mods.TFE { // A load that fails writes only its status.
			c.Args = append(c.Args, s.joinIn(mir.Vector, slices.Repeat([]word{zero}, dwords)...))
		}
		if at.memory.ToLocal {
			s.setM0(at.localBase)
		}
		if defs := s.emitInto(results, c, mods); dwords > 0 {
			return s.split(defs[0])[:dwords]
		}
		return nil
	})
	if dwords == 0 {
		return nil
	}
	return []mir.Operand{s.join(ws...)}
}

// volatileBit is the bit of an intrinsic's cache policy that only speaks to the compiler.
const volatileBit = 1 << 31

// cachePolicy returns the modifiers that the last argument of a memory intrinsic asks for.
func (s *selector) cachePolicy(call *ir.Inst) (mods isa.Mods, isVolatile bool) {
	policy, cpu := s.word(call.Arg(call.Site.NumArgs-1)).Value(), s.f.CPU
	mods.GLC, mods.SLC = policy&1 != 0, policy&2 != 0
	mods.DLC = policy&4 != 0 && cpu.Generation >= target.GFX10
	mods.SC1 = policy&16 != 0 && cpu.SharesVectorFile()
	if cpu.Generation >= target.GFX12 {
		mods.Scope = isa.Scope(policy >> 3 & 3)
	}
	return mods, policy&volatileBit != 0
}

// bufferCall is a call of an intrinsic that accesses a buffer. Its arguments are any data, the resource,
// for a load into LDS the place and the size, any index, two offsets, any format or immediate offset, and the policy.
type bufferCall struct {
	*selector
	call                     *ir.Inst
	resource                 int // which argument that is
	indexed, typed, isAtomic bool
}

func (s *selector) bufferIntrinsic(call *ir.Inst, name string) ([]word, bool) {
	switch name {
	case "make.buffer.rsrc":
		return s.makeResource(call), true
	case "s.buffer.load":
		return s.scalarBufferLoad(call), true
	}
	form, action, ok := strings.Cut(name, "buffer.")
	if !ok || !strings.HasPrefix(form, "raw.") && !strings.HasPrefix(form, "struct.") {
		return nil, false
	}
	b := bufferCall{selector: s, call: call, indexed: form[0] == 's', typed: strings.HasSuffix(form, "t"), isAtomic: strings.HasSuffix(form, "atomic.")}
	action, isFormatted := strings.CutSuffix(action, ".format")
	switch action {
	case "load":
		return b.load(isFormatted || b.typed), true
	case "store":
		b.resource = 1
		b.store(isFormatted || b.typed)
		return nil, true
	case "load.lds":
		b.loadToLocal()
		return nil, true
	}
	return b.update(strings.TrimPrefix(action, "atomic.")), true
}

// address returns the address some bytes into the access, whose index or offsets start at an argument.
func (b bufferCall) address(first int, past int64) address {
	place := &bufferPlace{resource: b.call.Arg(b.resource)}
	if b.indexed {
		place.index = b.word(b.call.Arg(first))
		first++
	}
	place.scalar = b.call.Arg(first + 1)
	offset, constant := b.constantPart(b.call.Arg(first))
	return b.bufferAddress(place, offset, constant+past, b.word(place.scalar))
}

// run emits one instruction of the access, and returns the words of its result.
func (b bufferCall) run(op isa.Op, kind mir.MemoryKind, past int64, adjust func(*isa.Mods), data ...word) []word {
	at := b.address(b.resource+1, past)
	mods, isVolatile := b.cachePolicy(b.call)
	at.memory.Kind, at.memory.Volatile = kind, isVolatile
	at.memory.Invariant = kind == mir.Load && b.call.Meta.Get("invariant.load") != nil
	if b.isAtomic || kind == mir.Update {
		at.memory.Ordering = ir.Unordered
	}
	if b.typed {
		const formatBits = 0x7f
		mods.Format = uint8(b.word(b.call.Arg(b.call.Site.NumArgs-2)).Value() & formatBits)
	}
	adjust(&mods)
	var args []mir.Operand
	if len(data) > 0 {
		args = []mir.Operand{b.joinIn(mir.Vector, data...)}
	}
	if defs := b.accessByPolicy(op, at, mods, args...); len(defs) > 0 {
		return b.split(defs[0])
	}
	return nil
}

// eachInstruction calls visit with the opcode of each instruction that loads or stores a type, and the bytes before it.
func (b bufferCall) eachInstruction(t *ir.Type, kind isa.AccessKind, isFormatted bool, visit func(op isa.Op, past int64)) {
	bytes := b.layout.StoreSize(t)
	if !b.hasPlainBits(t) || bytes%4 == 3 || isFormatted && (t.Lanes() > 4 || t.Scalar().Bits != 16 && t.Scalar().Bits != 32) {
		b.refuse("%v of the type %v", b.call.Callee(), t)
		return
	}
	if isFormatted {
		visit(b.formattedOp(t, kind), 0)
		return
	}
	ops := bufferAccesses.Load
	if kind == isa.Store {
		ops = bufferAccesses.Store
	}
	for past := int64(0); past < bytes; past += int64(b.f.Set.Info(ops[widthUpTo(bytes-past)]).Access.Bytes) {
		visit(ops[widthUpTo(bytes-past)], past)
	}
}

// widthUpTo returns the widest access of no more than some bytes.
func widthUpTo(bytes int64) machine.Width {
	if bytes < 4 {
		return widthOfBytes[int(bytes)]
	}
	return machine.Dword + machine.Width(min(bytes/4, 4)-1)
}

// formattedOp returns the opcode that converts each element of a type.
func (b bufferCall) formattedOp(t *ir.Type, kind isa.AccessKind) isa.Op {
	name := "buffer_" + map[isa.AccessKind]string{isa.Load: "load", isa.Store: "store"}[kind] + "_format_"
	if b.typed {
		name = "t" + name
	}
	if t.Scalar().Bits == 16 {
		name += "d16_"
	}
	return b.f.Set.Lookup(name + "xyzw"[:t.Lanes()])
}

func (b bufferCall) load(isFormatted bool) []word {
	t := b.call.Type()
	hasStatus := t.Kind == ir.StructKind && len(t.Fields) == 2 && t.Fields[1] == ir.I32 && b.layout.StoreSize(t.Fields[0]) <= 16
	if hasStatus {
		t = t.Fields[0]
	}
	if probe := (isa.Inst{Set: b.f.Set, Op: isa.BufferLoadDword, Mods: isa.Mods{TFE: hasStatus}}); probe.CheckMods() != nil {
		return b.refuse("a buffer load with a status, which %v lacks", b.f.CPU)
	}
	var bits []word
	b.eachInstruction(t, isa.Load, isFormatted, func(op isa.Op, past int64) {
		ws := b.run(op, mir.Load, past, func(mods *isa.Mods) { mods.TFE = hasStatus })
		if bytes := b.f.Set.Info(op).Access.Bytes; bytes < 4 && !isFormatted {
			b.within(ws[0], 1<<(8*bytes)-1)
		}
		bits = append(bits, ws...)
	})
	switch n := b.bitDwords(t); {
	case b.err != nil:
		return b.zeros(b.call.Type())
	case !hasStatus:
		return b.fromBits(b.call, bits)
	case len(bits) != n+1 || b.typed:
		return b.refuse("%v of the type %v", b.call.Callee(), b.call.Type())
	case hasNarrowElements(t):
		return append(b.unpackTightly(bits, t), bits[n])
	}
	return bits
}

func (b bufferCall) store(isFormatted bool) {
	b.eachInstruction(b.call.Arg(0).Type(), isa.Store, isFormatted, func(op isa.Op, past int64) {
		data := b.bitsOf(b.call.Arg(0))[past/4:][:b.f.Set.Info(op).Src[0].Dwords]
		if bytes := int(b.f.Set.Info(op).Access.Bytes); bytes < 4 {
			data = []word{b.lowBits(data[0], 8*bytes)}
		}
		b.run(op, mir.Store, past, func(*isa.Mods) {}, data...)
	})
}

var bufferUpdates = map[string]isa.Update{
	"swap": isa.AtomicSwap, "cmpswap": isa.AtomicCmpSwap, "add": isa.AtomicAdd, "sub": isa.AtomicSub,
	"and": isa.AtomicAnd, "or": isa.AtomicOr, "xor": isa.AtomicXor, "inc": isa.AtomicInc, "dec": isa.AtomicDec,
	"smin": isa.AtomicSMin, "smax": isa.AtomicSMax, "umin": isa.AtomicUMin, "umax": isa.AtomicUMax,
	"fadd": isa.AtomicFAdd, "fmin": isa.AtomicFMin, "fmax": isa.AtomicFMax,
	"cond.sub.u32": isa.AtomicCondSub, "sub.clamp.u32": isa.AtomicSubClamp,
}

func (b bufferCall) update(action string) []word {
	t, returns := b.call.Type(), len(b.call.Uses()) > 0
	want := isa.Access{Kind: isa.Atomic, Bytes: uint8(min(b.layout.StoreSize(t), math.MaxUint8)), Update: bufferUpdates[action]}
	switch {
	case want.Update == isa.AtomicFAdd:
		want.Update = machine.FloatSum(t)
	case t.IsVector() && want.Update != isa.AtomicSwap:
		return b.lacks(b.call)
	}
	op := machine.AtomicOp(b.f.Set, isa.MUBUF, want, returns)
	if op == isa.Invalid || !b.hasPlainBits(t) {
		return b.lacks(b.call)
	}
	data := b.bitsOf(b.call.Arg(0))
	b.resource = 1
	if want.Update == isa.AtomicCmpSwap {
		b.resource, data = 2, slices.Concat(data, b.bitsOf(b.call.Arg(1)))
	}
	return b.fromBits(b.call, b.run(op, mir.Update, 0, func(mods *isa.Mods) { mods.GLC = returns }, data...))
}

// scalarBufferLoad selects s.buffer.load: through the scalar cache, unless the lanes differ in what they read.
func (s *selector) scalarBufferLoad(call *ir.Inst) []word {
	t, place := call.Type(), &bufferPlace{resource: call.Arg(0)}
	bytes := s.layout.StoreSize(t)
	if !s.hasPlainBits(t) || bytes%4 == 3 {
		return s.refuse("%v of the type %v", call.Callee(), t)
	}
	mods, _ := s.cachePolicy(call)
	memory := mir.Memory{Kind: mir.Load, Space: ir.ConstantSpace, Invariant: true}
	offset, constant := s.constantPart(call.Arg(1))
	var bits []word
	for past := int64(0); past < bytes; past = 4 * int64(len(bits)) {
		if s.uniform.Divergent(call) || bytes < 4 {
			at := s.bufferAddress(place, offset, constant+past, zero)
			at.memory = memory
			bits = append(bits, s.split(s.accessBuffer(bufferAccesses.Load[widthUpTo(bytes-past)], at, mods)[0])...)
			continue
		}
		size := len(scalarBufferLoads) - 1
		for size > 0 && 4<<size > bytes-past {
			size--
		}
		start := s.scalars([]word{s.add(offset, imm(constant+past))})[0]
		if _, highest := s.f.Set.OffsetRange(scalarBufferLoads[size]); start.Value() < 0 || start.Value() > int64(highest) {
			start = s.in(start, mir.Scalar)
		}
		resource := s.joinIn(mir.Scalar, s.words(call.Arg(0))...)
		policy := isa.Mods{GLC: mods.GLC, DLC: mods.DLC, Scope: mods.Scope}
		bits = append(bits, s.split(s.emitAccess(scalarBufferLoads[size], policy, memory, resource, start)[0])...)
	}
	return s.fromBits(call, bits)
}

// scalarBufferLoads has the load of 2 to the i dwords at index i.
var scalarBufferLoads = [...]isa.Op{
	isa.SBufferLoadDword, isa.SBufferLoadDwordx2, isa.SBufferLoadDwordx4, isa.SBufferLoadDwordx8, isa.SBufferLoadDwordx16,
}

// accessByPolicy is access for an intrinsic, whose modifiers are given. A volatile one gets what a volatile load or store would.
func (s *selector) accessByPolicy(op isa.Op, at address, mods isa.Mods, data ...mir.Operand) []mir.Operand {
	if !at.memory.Volatile {
		return s.access(op, at, mods, data...)
	}
	mods = s.withPolicyOf(at.memory, mods)
	s.drain(mir.Memory{}, true, isa.VectorQueue, isa.StoreQueue)
	defs := s.access(op, at, mods, data...)
	s.drain(mir.Memory{}, true, isa.VectorQueue, isa.StoreQueue)
	return defs
}

// withPolicyOf adds to some modifiers the cache bits that an access needs.
func (s *selector) withPolicyOf(memory mir.Memory, mods isa.Mods) isa.Mods {
	forced := s.model.policy(memory)
	mods.GLC, mods.SLC, mods.DLC = mods.GLC || forced.GLC, mods.SLC || forced.SLC, mods.DLC || forced.DLC
	mods.SC1, mods.Scope = mods.SC1 || forced.SC1, max(mods.Scope, forced.Scope)
	return mods
}

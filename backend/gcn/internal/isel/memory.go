package isel

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

var families = map[isa.Format]*machine.Accesses{
	isa.Global: {
		Load: [...]isa.Op{isa.GlobalLoadUbyte, isa.GlobalLoadSbyte, isa.GlobalLoadUshort, isa.GlobalLoadSshort,
			isa.GlobalLoadDword, isa.GlobalLoadDwordx2, isa.GlobalLoadDwordx3, isa.GlobalLoadDwordx4},
		Store: [...]isa.Op{machine.Byte: isa.GlobalStoreByte, machine.Short: isa.GlobalStoreShort,
			machine.Dword: isa.GlobalStoreDword, isa.GlobalStoreDwordx2, isa.GlobalStoreDwordx3, isa.GlobalStoreDwordx4},
	},
	isa.MUBUF: &bufferAccesses,
	isa.FLAT: {
		Load: [...]isa.Op{isa.FlatLoadUbyte, isa.FlatLoadSbyte, isa.FlatLoadUshort, isa.FlatLoadSshort,
			isa.FlatLoadDword, isa.FlatLoadDwordx2, isa.FlatLoadDwordx3, isa.FlatLoadDwordx4},
		Store: [...]isa.Op{machine.Byte: isa.FlatStoreByte, machine.Short: isa.FlatStoreShort,
			machine.Dword: isa.FlatStoreDword, isa.FlatStoreDwordx2, isa.FlatStoreDwordx3, isa.FlatStoreDwordx4},
	},
	isa.DS: {
		Load: [...]isa.Op{isa.DsReadU8, isa.DsReadI8, isa.DsReadU16, isa.DsReadI16,
			isa.DsReadB32, isa.DsReadB64, isa.DsReadB96, isa.DsReadB128},
		Store: [...]isa.Op{machine.Byte: isa.DsWriteB8, machine.Short: isa.DsWriteB16,
			machine.Dword: isa.DsWriteB32, isa.DsWriteB64, isa.DsWriteB96, isa.DsWriteB128},
	},
}

// family returns the loads and stores of a format.
func (s *selector) family(format isa.Format) *machine.Accesses {
	if accesses, ok := families[format]; ok {
		return accesses
	}
	return &s.f.Scratch().Accesses
}

// accessBytes returns the size of a load or a store, or 0 after refusing it.
func (s *selector) accessBytes(inst *ir.Inst) int64 {
	t := inst.AccessType()
	bytes := s.layout.StoreSize(t)
	if !s.supports(inst.Address().Type()) || t == ir.I1 || t.IsAggregate() || !s.isPacked(t) || bytes > 2 && bytes%4 != 0 {
		s.refuse("an access of %v through %v", t, inst.Address().Type())
		return 0
	}
	return bytes
}

// widest returns how many dwords, up to n, one instruction moves at an alignment.
func (s *selector) widest(space ir.AddrSpace, align int64, n int) int {
	switch {
	case space == ir.PrivateSpace:
		return min(n, s.f.Scratch().WidestDwords)
	case align < 16 && (space == ir.LocalSpace || space == ir.FlatSpace && s.f.Suffers(machine.MisalignedLDS) && s.f.CPU.InWGPMode()):
		return min(n, max(int(align/4), 1))
	}
	return min(n, 4)
}

// eachPiece calls visit for each instruction that an access takes, with the index
// of its first word.
func (s *selector) eachPiece(inst *ir.Inst, bytes int64, visit func(p address, kind machine.Width, first, n int)) {
	pointer := inst.Address()
	if bytes < 4 {
		visit(s.addressOfAccess(inst, 0), [...]machine.Width{1: machine.Byte, 2: machine.Short}[bytes], 0, 1)
		s.completeVolatile(inst)
		return
	}
	for first, total := 0, int(bytes/4); first < total; {
		n := s.widest(pointer.Type().Space, inst.Align, total-first)
		visit(s.addressOfAccess(inst, int64(4*first)), machine.Dword+machine.Width(n-1), first, n)
		s.completeVolatile(inst)
		first += n
	}
}

func (s *selector) load(inst *ir.Inst) []word {
	bytes := s.accessBytes(inst)
	if bytes == 0 {
		return s.zeros(inst.Type())
	}
	if s.isScalarLoad(inst) {
		return s.scalarLoad(inst, bytes)
	}
	signed := bytes < 4 && slices.ContainsFunc(inst.Uses(), func(use ir.Use) bool { return use.User.Op == ir.SExt })
	var ws []word
	s.ordered(inst, func(mods isa.Mods) {
		s.eachPiece(inst, bytes, func(p address, kind machine.Width, _, _ int) {
			if signed {
				kind++
			}
			ws = append(ws, s.split(s.access(s.family(p.format).Load[kind], p, mods)[0])...)
		})
	})
	if signed {
		s.signed(ws[0], int(8*bytes))
	} else if bytes < 4 {
		s.within(ws[0], 1<<(8*bytes)-1)
	}
	return ws
}

func (s *selector) store(inst *ir.Inst) {
	bytes := s.accessBytes(inst)
	if bytes == 0 {
		return
	}
	ws := s.words(inst.Operand(0))
	if bytes < 4 {
		ws = []word{s.lowBits(ws[0], int(8*bytes))}
	}
	s.ordered(inst, func(mods isa.Mods) {
		s.eachPiece(inst, bytes, func(p address, kind machine.Width, first, n int) {
			s.access(s.family(p.format).Store[kind], p, mods, s.joinIn(mir.Vector, ws[first:first+n]...))
		})
	})
}

func (s *selector) scalarLoad(inst *ir.Inst, bytes int64) []word {
	const offsetLimit = 1<<20 - 64
	skip, _ := s.withinDword(inst)
	base, offset := splitOffset(inst.Address())
	if ws, ok := s.preloadedAt(base, offset-skip, int(bytes+3)/4); ok {
		ws[0] = s.lshr(ws[0], imm(8*skip))
		return ws
	}
	var pointer []word
	if s.global.IsKernel() && ir.AsIntrinsic(base, ir.GCNImplicitargPtr) != nil {
		pointer, offset = s.input(machine.KernargPtr), offset+machine.KernelArguments(s.global).Hidden
	} else {
		pointer = s.scalars(s.words(base))
	}
	offset -= skip
	if offset < 0 || offset >= offsetLimit || offset%4 != 0 || len(pointer) == 1 {
		pointer, offset = s.offsetBy(pointer, offset), 0
	}
	start := s.joinIn(mir.Scalar, s.widePointer(pointer)...)
	memory := s.memoryOf(inst)
	memory.Unclobbered = true
	var ws []word
	for size := len(machine.ScalarLoads) - 1; size >= 0; size-- {
		for len(ws)+1<<size <= int(bytes+3)/4 {
			loaded := s.emitAccess(machine.ScalarLoads[size], isa.Mods{}, memory, start, imm(offset+int64(4*len(ws))))
			ws = append(ws, s.split(loaded[0])...)
		}
	}
	ws[0] = s.lshr(ws[0], imm(8*skip))
	return ws
}

// loadWord reads up to a dword.
func (s *selector) loadWord(at address, width machine.Width) word {
	at.memory.Kind = mir.Load
	return s.access(s.family(at.format).Load[width], at, isa.Mods{})[0]
}

// storeWord writes up to a dword.
func (s *selector) storeWord(at address, width machine.Width, w word) {
	at.memory.Kind = mir.Store
	s.access(s.family(at.format).Store[width], at, isa.Mods{}, w)
}

// memoryOf returns the facts of a load, a store, an atomic operation or a fence.
func (s *selector) memoryOf(inst *ir.Inst) mir.Memory {
	m := mir.Memory{Kind: mir.Update, Ordering: inst.Ordering, Failure: inst.Failure, Volatile: inst.Flags.Has(ir.Volatile)}
	if inst.Ordering > ir.Unordered {
		m.Scope = s.scopeOf(inst)
		m.OneSpace = strings.HasSuffix(inst.Scope, "one-as")
	}
	if inst.Op == ir.Fence {
		m.Kind = mir.Fence
		return m
	}
	m.Space, m.Place = memorySpace(inst.Address()), s.memory.PlaceOf(inst)
	m.Nontemporal = inst.Meta.Get("nontemporal") != nil
	switch inst.Op {
	case ir.Load:
		m.Kind = mir.Load
		m.Invariant = m.Place.IsInvariant(inst)
	case ir.Store:
		m.Kind = mir.Store
	}
	return m
}

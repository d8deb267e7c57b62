package isel

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// An accessKind indexes the loads and stores of a format. Wider ones follow dwordAccess.
type accessKind int

const (
	byteAccess accessKind = iota
	signedByteAccess
	shortAccess
	signedShortAccess
	dwordAccess
)

var families = map[isa.Format]*struct{ load, store [8]isa.Op }{
	isa.Global: {
		[...]isa.Op{isa.GlobalLoadUbyte, isa.GlobalLoadSbyte, isa.GlobalLoadUshort, isa.GlobalLoadSshort,
			isa.GlobalLoadDword, isa.GlobalLoadDwordx2, isa.GlobalLoadDwordx3, isa.GlobalLoadDwordx4},
		[...]isa.Op{byteAccess: isa.GlobalStoreByte, shortAccess: isa.GlobalStoreShort,
			dwordAccess: isa.GlobalStoreDword, isa.GlobalStoreDwordx2, isa.GlobalStoreDwordx3, isa.GlobalStoreDwordx4},
	},
	isa.FLAT: {
		[...]isa.Op{isa.FlatLoadUbyte, isa.FlatLoadSbyte, isa.FlatLoadUshort, isa.FlatLoadSshort,
			isa.FlatLoadDword, isa.FlatLoadDwordx2, isa.FlatLoadDwordx3, isa.FlatLoadDwordx4},
		[...]isa.Op{byteAccess: isa.FlatStoreByte, shortAccess: isa.FlatStoreShort,
			dwordAccess: isa.FlatStoreDword, isa.FlatStoreDwordx2, isa.FlatStoreDwordx3, isa.FlatStoreDwordx4},
	},
	isa.DS: {
		[...]isa.Op{isa.DsReadU8, isa.DsReadI8, isa.DsReadU16, isa.DsReadI16,
			isa.DsReadB32, isa.DsReadB64, isa.DsReadB96, isa.DsReadB128},
		[...]isa.Op{byteAccess: isa.DsWriteB8, shortAccess: isa.DsWriteB16,
			dwordAccess: isa.DsWriteB32, isa.DsWriteB64, isa.DsWriteB96, isa.DsWriteB128},
	},
	// Lanes are interleaved dword by dword in private memory, so nothing wider serves.
	isa.MUBUF: {
		[8]isa.Op{isa.BufferLoadUbyte, isa.BufferLoadSbyte, isa.BufferLoadUshort, isa.BufferLoadSshort, isa.BufferLoadDword},
		[8]isa.Op{byteAccess: isa.BufferStoreByte, shortAccess: isa.BufferStoreShort, dwordAccess: isa.BufferStoreDword},
	},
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
func widest(space ir.AddrSpace, align int64, n int) int {
	switch {
	case space == ir.PrivateSpace:
		return 1
	case space == ir.LocalSpace && align < 16:
		return min(n, max(int(align/4), 1))
	}
	return min(n, 4)
}

// eachPiece calls visit for each instruction that an access takes, with the index
// of its first word.
func (s *selector) eachPiece(inst *ir.Inst, bytes int64, visit func(p place, kind accessKind, first, n int)) {
	pointer := inst.Address()
	if bytes < 4 {
		visit(s.place(pointer, 0), [...]accessKind{1: byteAccess, 2: shortAccess}[bytes], 0, 1)
		s.completeVolatile(inst)
		return
	}
	for first, total := 0, int(bytes/4); first < total; {
		n := widest(pointer.Type().Space, inst.Align, total-first)
		visit(s.place(pointer, int64(4*first)), dwordAccess+accessKind(n-1), first, n)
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
		s.eachPiece(inst, bytes, func(p place, kind accessKind, _, _ int) {
			if signed {
				kind++
			}
			ws = append(ws, s.split(s.access(families[p.format].load[kind], p, mods)[0])...)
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
		s.eachPiece(inst, bytes, func(p place, kind accessKind, first, n int) {
			s.access(families[p.format].store[kind], p, mods, s.joinIn(mir.Vector, ws[first:first+n]...))
		})
	})
}

func (s *selector) scalarLoad(inst *ir.Inst, bytes int64) []word {
	const offsetLimit = 1<<20 - 64
	skip, _ := s.withinDword(inst)
	base, offset := splitOffset(inst.Address())
	var pointer []word
	if s.global.IsKernel() && ir.AsIntrinsic(base, ir.GCNImplicitargPtr) != nil {
		pointer, offset = s.input(machine.KernargPtr), offset+machine.KernelArguments(s.global).Hidden
	} else {
		pointer = s.scalars(s.words(base))
	}
	if offset -= skip; offset < 0 || offset >= offsetLimit || offset%4 != 0 || len(pointer) == 1 {
		pointer, offset = s.offsetBy(pointer, offset), 0
	}
	address := s.joinIn(mir.Scalar, s.widePointer(pointer)...)
	var ws []word
	for size := len(machine.ScalarLoads) - 1; size >= 0; size-- {
		for len(ws)+1<<size <= int(bytes+3)/4 {
			ws = append(ws, s.split(s.op(machine.ScalarLoads[size], address, imm(offset+int64(4*len(ws)))))...)
		}
	}
	ws[0] = s.lshr(ws[0], imm(8*skip))
	return ws
}

// privateLoad reads a dword of private memory.
func (s *selector) privateLoad(p place) word { return s.access(isa.BufferLoadDword, p, isa.Mods{})[0] }

// privateStore writes a dword of private memory.
func (s *selector) privateStore(p place, w word) { s.access(isa.BufferStoreDword, p, isa.Mods{}, w) }

package isel

// This file selects the accesses in which the lanes of a wave work together.

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// The loads into LDS, by the bytes that each lane reads.
var (
	globalToLocal = map[int64]isa.Op{1: isa.GlobalLoadLdsUbyte, 2: isa.GlobalLoadLdsUshort, 4: isa.GlobalLoadLdsDword,
		12: isa.GlobalLoadLdsDwordx3, 16: isa.GlobalLoadLdsDwordx4}
	bufferToLocal = map[int64]isa.Op{1: isa.BufferLoadLdsUbyte, 2: isa.BufferLoadLdsUshort, 4: isa.BufferLoadLdsDword,
		12: isa.BufferLoadLdsDwordx3, 16: isa.BufferLoadLdsDwordx4}
)

var transposingReads = map[string]isa.Op{
	"ds.read.tr4.b64": isa.DsReadB64TrB4, "ds.read.tr6.b96": isa.DsReadB96TrB6,
	"ds.read.tr8.b64": isa.DsReadB64TrB8, "ds.read.tr16.b64": isa.DsReadB64TrB16,
	"global.load.tr.b64": isa.GlobalLoadTrB64, "global.load.tr.b128": isa.GlobalLoadTrB128,
}

func (s *selector) transfer(call *ir.Inst, name string) ([]word, bool) {
	op, transposes := transposingReads[name]
	switch {
	case transposes:
		return s.readTransposed(call, op), true
	case name == "global.load.lds" || name == "load.to.lds":
		s.pointerToLocal(call)
		return nil, true
	case name == "global.atomic.ordered.add.b64":
		return s.addInOrder(call), true
	}
	return nil, false
}

func (s *selector) readTransposed(call *ir.Inst, op isa.Op) []word {
	if !s.f.Set.Has(op) || !s.hasPlainBits(call.Type()) || int(s.f.Set.Info(op).Dst[0].Dwords) != s.bitDwords(call.Type()) {
		return s.lacks(call)
	}
	at := s.addressPast(call.Arg(0), 0)
	at.memory.Kind = mir.Load
	return s.fromBits(call, s.split(s.access(op, at, isa.Mods{})[0]))
}

// pointerToLocal selects a load into LDS through a pointer: (from, to, size, offset, policy).
func (s *selector) pointerToLocal(call *ir.Inst) {
	from, offset := call.Arg(0), s.word(call.Arg(3)).Value()
	switch from.Type().Space {
	case ir.GlobalSpace:
		s.fillLocal(call, globalToLocal, s.addressPast(from, offset), offset)
	case ir.FatSpace:
		s.fillLocal(call, bufferToLocal, s.addressPast(from, offset), offset)
	default:
		s.refuse("a load into LDS through a %v", from.Type())
	}
}

func (b bufferCall) loadToLocal() {
	offset := b.word(b.call.Arg(b.call.Site.NumArgs - 2)).Value()
	b.fillLocal(b.call, bufferToLocal, b.address(3, offset), offset)
}

// fillLocal emits a load into LDS, at an offset from the call's second argument. The
// hardware adds the immediate to both addresses, so M0 makes up for the difference.
func (s *selector) fillLocal(call *ir.Inst, ops map[int64]isa.Op, at address, offset int64) {
	op := ops[s.word(call.Arg(2)).Value()]
	if !s.f.Set.Has(op) {
		s.refuse("a load of %d bytes into LDS, which %v lacks", s.word(call.Arg(2)).Value(), s.f.CPU)
		return
	}
	if at.offset < 0 || at.offset > offset { // M0 must not be negative, and the immediate counts as unsigned for LDS.
		at = s.withoutImmediate(at)
	}
	mods, isVolatile := s.cachePolicy(call)
	at.memory = mir.Memory{Kind: mir.Load, Space: ir.GlobalSpace, ToLocal: true, Volatile: isVolatile}
	at.localBase = s.add(s.scalars(s.words(call.Arg(1)))[0], imm(offset-at.offset))
	if at.buffer == nil {
		at.vector = s.in(at.vector, mir.Vector)
		s.setM0(at.localBase)
	}
	s.accessByPolicy(op, at, mods)
}

// withoutImmediate moves the immediate offset of an address in global memory or a buffer into its registers.
func (s *selector) withoutImmediate(at address) address {
	if at.buffer == nil && at.scalar != off {
		at.scalar = s.joinIn(mir.Scalar, s.offsetBy(s.split(at.scalar), at.offset)...)
	} else {
		at.vector = s.join(s.offsetBy(s.split(at.vector), at.offset)...)
	}
	at.offset = 0
	return at
}

func (s *selector) addInOrder(call *ir.Inst) []word {
	op := machine.AtomicOp(s.f.Set, isa.Global, isa.Access{Kind: isa.Atomic, Bytes: 8, Update: isa.AtomicOrderedAdd}, true)
	if op == isa.Invalid {
		return s.lacks(call)
	}
	at := s.addressPast(call.Arg(0), 0)
	at.memory.Kind, at.memory.Ordering = mir.Update, ir.Unordered
	return s.split(s.access(op, at, isa.Mods{GLC: true}, s.joinIn(mir.Vector, s.words(call.Arg(1))...))[0])
}

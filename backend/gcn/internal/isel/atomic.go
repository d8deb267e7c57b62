package isel

// This file follows the memory model of gfx9. The waves of a work-group share an
// L1 cache that keeps their global accesses in order; those of an agent share only
// L2. LDS has no cache, but is not in order with global memory.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

func (s *selector) scopeOf(inst *ir.Inst) mir.Scope {
	widest := mir.SystemScope
	if pointer := inst.Address(); pointer != nil && pointer.Type().Space == ir.LocalSpace {
		widest = mir.WorkgroupScope
	} else if pointer != nil && pointer.Type().Space == ir.PrivateSpace {
		widest = mir.WaveScope
	}
	switch strings.TrimSuffix(strings.TrimSuffix(inst.Scope, "one-as"), "-") {
	case "singlethread", "wavefront":
		return mir.WaveScope
	case "workgroup":
		return min(mir.WorkgroupScope, widest)
	case "agent", "cluster":
		return min(mir.AgentScope, widest)
	case "":
	default:
		s.refuse("the synchronization scope %q", inst.Scope)
	}
	return widest
}

// emitOrdering emits an instruction that enforces an ordering. One of a fence says
// so; one beside an atomic access belongs to that, and has no facts of its own.
func (s *selector) emitOrdering(m mir.Memory, op isa.Op, args ...mir.Operand) {
	if m.Kind != mir.Fence {
		m = mir.Memory{}
	}
	s.emitAccess(op, isa.Mods{}, m, args...)
}

// settle waits until earlier accesses are visible in a scope.
func (s *selector) settle(m mir.Memory) {
	wait := isa.NoWait()
	if m.Scope >= mir.AgentScope {
		wait[isa.VMCnt] = 0
	}
	wait[isa.LGKMCnt] = 0
	if m.Scope > mir.WaveScope {
		s.emitOrdering(m, isa.SWaitcnt, imm(s.f.Set.PackWait(wait)))
	}
}

// acquire keeps later loads from seeing anything older than earlier accesses did.
func (s *selector) acquire(m mir.Memory) {
	s.settle(m)
	if m.Scope >= mir.AgentScope {
		s.emitOrdering(m, isa.BufferWbinvl1Vol)
	}
}

// keepOrder keeps later stages from moving accesses across this point. It waits for nothing.
func (s *selector) keepOrder() { s.emit(isa.SWaitcnt, imm(s.f.Set.PackWait(isa.NoWait()))) }

func acquires(o ir.Ordering) bool { return o == ir.Acquire || o >= ir.AcqRel }

func (s *selector) fence(inst *ir.Inst) {
	switch m := s.memoryOf(inst); {
	case m.Scope == mir.WaveScope:
		s.emitOrdering(m, isa.SWaitcnt, imm(s.f.Set.PackWait(isa.NoWait())))
	case acquires(inst.Ordering):
		s.acquire(m)
	default:
		s.settle(m)
	}
}

// ordered runs access, which emits memory instructions with the modifiers it is
// given, between the waits that its ordering calls for.
func (s *selector) ordered(inst *ir.Inst, access func(isa.Mods)) {
	m := s.memoryOf(inst)
	if inst.Ordering >= ir.Release || inst.Failure == ir.SeqCst {
		s.settle(m)
	}
	var mods isa.Mods
	isShared := m.Ordering != ir.NotAtomic && m.Space != ir.PrivateSpace
	switch {
	case m.Kind == mir.Update:
	case m.Nontemporal && !m.Volatile && !isShared:
		mods.GLC, mods.SLC = true, true
	case m.Kind == mir.Load:
		mods.GLC = m.Volatile || m.Scope >= mir.AgentScope
	}
	access(mods)
	if inst.Op != ir.Store && (acquires(inst.Ordering) || acquires(inst.Failure)) {
		s.acquire(m)
	}
}

// completeVolatile follows each instruction of an access. Those of a volatile one
// complete in turn, which LDS sees to itself.
func (s *selector) completeVolatile(inst *ir.Inst) {
	if inst.Flags.Has(ir.Volatile) && inst.Address().Type().Space != ir.LocalSpace {
		wait := isa.NoWait()
		wait[isa.VMCnt] = 0
		s.emit(isa.SWaitcnt, imm(s.f.Set.PackWait(wait)))
	}
}

var updates = map[ir.RMWOp]isa.Update{
	ir.RMWXchg: isa.AtomicSwap, ir.RMWAdd: isa.AtomicAdd, ir.RMWSub: isa.AtomicSub,
	ir.RMWAnd: isa.AtomicAnd, ir.RMWOr: isa.AtomicOr, ir.RMWXor: isa.AtomicXor,
	ir.RMWMax: isa.AtomicSMax, ir.RMWMin: isa.AtomicSMin, ir.RMWUMax: isa.AtomicUMax, ir.RMWUMin: isa.AtomicUMin,
	ir.RMWUIncWrap: isa.AtomicInc, ir.RMWUDecWrap: isa.AtomicDec,
	ir.RMWFAdd: isa.AtomicFAdd, ir.RMWFMax: isa.AtomicFMax, ir.RMWFMin: isa.AtomicFMin,
}

// atomicOp finds an opcode in the table: one without a result if there is one and
// that will do.
func (s *selector) atomicOp(format isa.Format, want isa.Access, returns bool) isa.Op {
	found := isa.Invalid
	for _, op := range s.f.Set.Ops() {
		if info := s.f.Set.Info(op); info.Format == format && info.Access == want {
			if hasResult := len(info.Dst) > 0; hasResult == returns {
				return op
			} else if hasResult {
				found = op
			}
		}
	}
	return found
}

func (s *selector) atomic(inst *ir.Inst) []word {
	p, t := s.addressOfAccess(inst, 0), inst.AccessType()
	want := isa.Access{Kind: isa.Atomic, Bytes: uint8(s.layout.StoreSize(t)), Update: updates[inst.RMW]}
	operand := s.words(inst.Operand(1))
	data := [][]word{operand}
	switch {
	case inst.Op != ir.CmpXchg:
	case p.format == isa.DS:
		want.Update, data = isa.AtomicCmpStore, append(data, s.words(inst.Operand(2)))
	default:
		want.Update, data[0] = isa.AtomicCmpSwap, slices.Concat(s.words(inst.Operand(2)), operand)
	}
	returns := len(inst.Uses()) > 0
	op := s.atomicOp(p.format, want, returns)
	if op == isa.Invalid || p.memory.Space == ir.PrivateSpace || t.IsVector() {
		return s.refuse("this atomic operation on %v through %v", t, inst.Address().Type())
	}
	var args, defs []mir.Operand
	for _, ws := range data {
		args = append(args, s.joinIn(mir.Vector, ws...))
	}
	s.ordered(inst, func(isa.Mods) {
		defs = s.access(op, p, isa.Mods{GLC: returns}, args...)
		s.completeVolatile(inst)
	})
	if !returns {
		return nil
	}
	old := s.split(defs[0])
	if inst.Op == ir.CmpXchg {
		return append(slices.Clip(old), s.compare(ir.IntEQ, old, operand))
	}
	return old
}

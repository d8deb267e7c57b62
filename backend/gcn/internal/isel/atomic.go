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

// scope is who must see an atomic operation.
type scope uint8

const (
	waveScope scope = iota
	workgroupScope
	agentScope // and the system, which needs no more
)

func (s *selector) scopeOf(inst *ir.Inst) scope {
	widest := agentScope
	if pointer := inst.Address(); pointer != nil && pointer.Type().Space == ir.LocalSpace {
		widest = workgroupScope
	} else if inst.Ordering == ir.NotAtomic || pointer != nil && pointer.Type().Space == ir.PrivateSpace {
		widest = waveScope
	}
	switch strings.TrimSuffix(strings.TrimSuffix(inst.Scope, "one-as"), "-") {
	case "singlethread", "wavefront":
		return waveScope
	case "workgroup":
		return min(workgroupScope, widest)
	case "", "agent", "cluster":
	default:
		s.refuse("the synchronization scope %q", inst.Scope)
	}
	return widest
}

// settle waits until earlier accesses are visible in a scope.
func (s *selector) settle(in scope) {
	wait := isa.NoWait()
	if in == agentScope {
		wait[isa.VMCnt] = 0
	}
	wait[isa.LGKMCnt] = 0
	if in > waveScope {
		s.emit(isa.SWaitcnt, imm(s.f.Set.PackWait(wait)))
	}
}

// acquire keeps later loads from seeing anything older than earlier accesses did.
func (s *selector) acquire(in scope) {
	s.settle(in)
	if in == agentScope {
		s.emit(isa.BufferWbinvl1Vol)
	}
}

// keepOrder keeps later stages from moving accesses across this point. It waits for nothing.
func (s *selector) keepOrder() { s.emit(isa.SWaitcnt, imm(s.f.Set.PackWait(isa.NoWait()))) }

func acquires(o ir.Ordering) bool { return o == ir.Acquire || o >= ir.AcqRel }

func (s *selector) fence(inst *ir.Inst) {
	switch in := s.scopeOf(inst); {
	case in == waveScope:
		s.keepOrder()
	case acquires(inst.Ordering):
		s.acquire(in)
	default:
		s.settle(in)
	}
}

// ordered runs access, which emits memory instructions with the modifiers it is
// given, between the waits that its ordering calls for.
func (s *selector) ordered(inst *ir.Inst, access func(isa.Mods)) {
	in := waveScope
	if inst.Ordering > ir.Unordered {
		in = s.scopeOf(inst)
	}
	if inst.Ordering >= ir.Release || inst.Failure == ir.SeqCst {
		s.settle(in)
	}
	var mods isa.Mods
	isShared := inst.Ordering != ir.NotAtomic && inst.Address().Type().Space != ir.PrivateSpace
	switch isVolatile := inst.Flags.Has(ir.Volatile); {
	case inst.Op != ir.Load && inst.Op != ir.Store:
	case !isVolatile && !isShared && inst.Meta.Get("nontemporal") != nil:
		mods.GLC, mods.SLC = true, true
	case inst.Op == ir.Load:
		mods.GLC = isVolatile || in == agentScope
	}
	access(mods)
	if inst.Op != ir.Store && (acquires(inst.Ordering) || acquires(inst.Failure)) {
		s.acquire(in)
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
	p, t := s.place(inst.Address(), 0), inst.AccessType()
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
	if op == isa.Invalid || p.format == isa.MUBUF || t.IsVector() {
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

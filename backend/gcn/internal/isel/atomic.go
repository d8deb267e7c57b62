package isel

// This file selects atomic operations and fences, and orders accesses as the [memoryModel] says.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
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

// orderingFacts returns those of an instruction that enforces an ordering. One of a fence says
// so; one beside an atomic access belongs to that, and has no facts of its own.
func orderingFacts(m mir.Memory) mir.Memory {
	if m.Kind != mir.Fence {
		return mir.Memory{}
	}
	return m
}

// drain waits until some queues are empty. Without any, it only keeps later stages from moving accesses across this point.
func (s *selector) drain(m mir.Memory, soft bool, queues ...isa.Queue) {
	wait := machine.Wait{Set: s.f.Set, Counts: machine.Drain(s.f.Set, queues...), Soft: soft}.Content()
	wait.Memory = orderingFacts(m)
	s.insert(wait)
}

func (s *selector) keepOrder() { s.drain(mir.Memory{}, false) }

func (s *selector) controlCaches(m mir.Memory, controls []cacheControl) {
	for _, c := range controls {
		s.emitAccess(c.op, c.mods, orderingFacts(m))
	}
}

// settle waits until earlier accesses have reached the cache that a scope shares.
func (s *selector) settle(m mir.Memory, soft bool) {
	switch {
	case m.Scope == mir.WaveScope:
	case m.Scope >= mir.AgentScope || s.model.drainsGroups:
		s.drain(m, soft, isa.LocalQueue, isa.VectorQueue, isa.StoreQueue, isa.SampleQueue, isa.RayQueue)
	default:
		s.drain(m, soft, isa.LocalQueue)
	}
}

// release makes earlier accesses visible in a scope.
func (s *selector) release(m mir.Memory) {
	writeBack := s.model.writeBack[m.Scope]
	s.controlCaches(m, writeBack)
	s.settle(m, len(writeBack) == 0)
}

// acquire keeps later loads from seeing anything older than earlier accesses did.
func (s *selector) acquire(m mir.Memory) {
	s.settle(m, true)
	s.controlCaches(m, s.model.invalidate[m.Scope])
}

func acquires(o ir.Ordering) bool { return o == ir.Acquire || o >= ir.AcqRel }

func (s *selector) fence(inst *ir.Inst) {
	switch m := s.memoryOf(inst); {
	case m.Scope == mir.WaveScope:
		s.drain(m, false)
	case inst.Ordering == ir.Acquire:
		s.acquire(m)
	case inst.Ordering == ir.Release:
		s.release(m)
	default:
		s.release(m)
		s.controlCaches(m, s.model.invalidate[m.Scope])
	}
}

// ordered runs access, which emits memory instructions with the modifiers it is
// given, between the waits that its ordering calls for.
func (s *selector) ordered(inst *ir.Inst, access func(isa.Mods)) {
	m := s.memoryOf(inst)
	switch {
	case inst.Op == ir.Load && inst.Ordering == ir.SeqCst:
		s.settle(m, true)
	case inst.Ordering >= ir.Release || inst.Failure == ir.SeqCst:
		s.release(m)
	}
	mods := s.model.policy(m)
	if m.Kind == mir.Store && m.Volatile && mods.Scope == isa.ScopeSystem && m.Space != ir.LocalSpace {
		// Such a store may overtake earlier accesses.
		s.drain(m, true, isa.VectorQueue, isa.StoreQueue, isa.SampleQueue, isa.RayQueue, isa.ScalarQueue)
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
		s.drain(mir.Memory{}, true, isa.VectorQueue, isa.StoreQueue)
	}
}

var updates = map[ir.RMWOp]isa.Update{
	ir.RMWXchg: isa.AtomicSwap, ir.RMWAdd: isa.AtomicAdd, ir.RMWSub: isa.AtomicSub,
	ir.RMWAnd: isa.AtomicAnd, ir.RMWOr: isa.AtomicOr, ir.RMWXor: isa.AtomicXor,
	ir.RMWMax: isa.AtomicSMax, ir.RMWMin: isa.AtomicSMin, ir.RMWUMax: isa.AtomicUMax, ir.RMWUMin: isa.AtomicUMin,
	ir.RMWUIncWrap: isa.AtomicInc, ir.RMWUDecWrap: isa.AtomicDec,
	ir.RMWFAdd: isa.AtomicFAdd, ir.RMWFMax: isa.AtomicFMax, ir.RMWFMin: isa.AtomicFMin,
}

func (s *selector) atomic(inst *ir.Inst) []word {
	p, t := s.addressOfAccess(inst, 0), inst.AccessType()
	want := isa.Access{Kind: isa.Atomic, Bytes: uint8(s.layout.StoreSize(t)), Update: updates[inst.RMW]}
	if inst.Op == ir.AtomicRMW && inst.RMW == ir.RMWFAdd {
		want.Update = machine.FloatSum(t)
	}
	operand := s.bitsOf(inst.Operand(1))
	data := [][]word{operand}
	switch {
	case inst.Op != ir.CmpXchg:
	case p.format == isa.DS:
		want.Update, data = isa.AtomicCmpStore, append(data, s.words(inst.Operand(2)))
		if s.f.CPU.Generation >= target.GFX11 { // ds_cmpstore takes the new value first
			slices.Reverse(data)
		}
	default:
		want.Update, data[0] = isa.AtomicCmpSwap, slices.Concat(s.words(inst.Operand(2)), operand)
	}
	returns := len(inst.Uses()) > 0
	op := machine.AtomicOp(s.f.Set, p.format, want, returns)
	if op == isa.Invalid || p.memory.Space == ir.PrivateSpace || t.IsVector() && inst.RMW != ir.RMWFAdd {
		return s.refuse("this atomic operation on %v through %v", t, inst.Address().Type())
	}
	var args, defs []mir.Operand
	for _, ws := range data {
		args = append(args, s.joinIn(mir.Vector, ws...))
	}
	s.ordered(inst, func(mods isa.Mods) {
		mods.GLC = returns
		defs = s.access(op, p, mods, args...)
		s.completeVolatile(inst)
	})
	if !returns {
		return nil
	}
	old := s.split(defs[0])
	if inst.Op == ir.CmpXchg {
		return append(slices.Clip(old), s.compare(ir.IntEQ, old, operand))
	}
	return s.fromBits(inst, old)
}

package analysis

import (
	"slices"
	"strings"

	"wavestep/ir"
)

// This file lists the instructions that touch memory, and says what each means for a place.

// touch is an instruction that accesses or orders memory, or has another effect.
type touch struct {
	inst  *ir.Inst
	order int
	place *Place // of an instruction with an address, once it is asked for
	// memories is where it may have an effect, and writes whether that may change what a load finds.
	memories        memories
	writes          bool
	hasHiddenEffect bool
	effects         ir.Effects
}

func (m *MemDep) index() {
	m.touches, m.blocks = make([]*touch, m.fn.NumIDs()), make([][]*touch, m.cfg.Len())
	order := 0
	for n, b := range m.cfg.blocks {
		for inst := range b.Insts() {
			address := inst.Address()
			if address == nil && (inst.Op != ir.Fence && inst.Op != ir.VAArg && !inst.Op.IsCall() || inst.Intrinsic().IsHint()) {
				continue
			}
			effects := inst.Effects()
			if effects.Any() == ir.NoAccess && !inst.HasSideEffects() {
				continue
			}
			order++
			t := &touch{inst: inst, order: order, memories: allMemories, effects: effects, writes: (effects.Args|effects.Other)&ir.Writes != 0}
			t.hasHiddenEffect = effects.Hidden&ir.Writes != 0 || address == nil && !t.writes && inst.HasSideEffects()
			if address != nil && effects.Other|effects.Hidden == ir.NoAccess {
				t.memories = memoriesOf(address.Type().Space)
			}
			m.touches[inst.ID()], m.blocks[n] = t, append(m.blocks[n], t)
		}
	}
}

// PlaceOf returns what a load, a store or an atomic operation accesses.
func (m *MemDep) PlaceOf(access *ir.Inst) *Place {
	t := m.touches[access.ID()]
	if t.place == nil {
		t.place = m.Aliasing.PlaceOf(access)
	}
	return t.place
}

// filter selects the touches that matter to a query.
type filter struct {
	memories memories
	only     touchKind
}

type touchKind uint8

const (
	anyTouch touchKind = iota
	writesOnly
	loadsOnly
)

func (f filter) takes(t *touch) bool {
	memories := t.memories
	if address := t.inst.Address(); f.only != anyTouch && address != nil && t.effects.Other == ir.NoAccess {
		memories = memoriesOf(address.Type().Space) // that it is volatile says nothing of other memory
	}
	return memories&f.memories != 0 && (f.only == anyTouch || f.only == writesOnly && t.writes || f.only == loadsOnly && t.inst.Op == ir.Load && !t.writes)
}

// touchList is the touches that pass a filter.
type touchList struct {
	blocks [][]*touch // by node
	// follows says by node whether one of them may run before the block starts.
	follows []bool
}

func (m *MemDep) list(f filter) *touchList {
	if list := m.lists[f]; list != nil {
		return list
	}
	list := &touchList{make([][]*touch, len(m.blocks)), make([]bool, len(m.blocks))}
	var work []int
	for n, touches := range m.blocks {
		for _, t := range touches {
			if f.takes(t) {
				list.blocks[n] = append(list.blocks[n], t)
			}
		}
		if len(list.blocks[n]) > 0 {
			work = append(work, n)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, succ := range m.cfg.Succs(work[0]) {
			if !list.follows[succ] {
				list.follows[succ], work = true, append(work, succ)
			}
		}
	}
	m.lists[f] = list
	return list
}

// around returns the touches of a block before one, and those after it.
func (l *touchList) around(n int, t *touch) (before, after []*touch) {
	i, isListed := slices.BinarySearchFunc(l.blocks[n], t.order, func(other *touch, order int) int { return other.order - order })
	before, after = l.blocks[n][:i], l.blocks[n][i:]
	if isListed {
		after = after[1:]
	}
	return before, after
}

// relate says what an instruction may do to a place, or let other work-items do, as far as that
// matters to one who reads or writes it.
func (m *MemDep) relate(t *touch, at *Place, asker ir.Access, varies varying) AliasQuery {
	q := m.ownEffect(t, at, varies)
	if t.effects.Other&ir.Writes == 0 || q.Access == ir.ReadsAndWrites {
		return q
	}
	why, others := "other work-items may access it between here and there", ir.ReadsAndWrites
	switch {
	case at.memories == privateMemory:
		why, others = "no other work-item reaches private memory", ir.NoAccess
	case asker != ir.Reads:
	case !t.inst.Op.IsCall() && !acquires(t.inst):
		why, others = "a release holds back no later load", ir.NoAccess
	case !m.mayKernelWrite(at):
		why, others = "no work-item of this kernel writes there", ir.NoAccess
	default:
		why = "from here on, what other work-items have written may be seen"
	}
	if others != ir.NoAccess {
		q.Overlap, q.Access, q.Why = MayAlias, others, why
	} else if q.Access == ir.NoAccess {
		q.Why = why
	}
	return q
}

// ownEffect says what an instruction itself may do to a place.
func (m *MemDep) ownEffect(t *touch, at *Place, varies varying) AliasQuery {
	q := AliasQuery{Location: at.Location, Inst: t.inst}
	switch inst := t.inst; {
	case inst.Address() != nil:
		q.Overlap, q.Why = m.PlaceOf(inst).overlap(at, varies)
		if q.Overlap != NoAlias {
			q.Access = ownAccess(inst)
		}
		return q
	case inst.Op == ir.Fence || IsBarrier(inst):
		q.Why = "it accesses nothing"
	default:
		q.Access, q.Why = m.access(inst, at.Location)
	}
	if q.Access == ir.NoAccess {
		q.Overlap = NoAlias
	}
	return q
}

func ownAccess(inst *ir.Inst) ir.Access {
	switch inst.Op {
	case ir.Load:
		return ir.Reads
	case ir.Store:
		return ir.Writes
	}
	return ir.ReadsAndWrites
}

func acquires(inst *ir.Inst) bool {
	return inst.Op != ir.Store && (inst.Ordering == ir.Acquire || inst.Ordering >= ir.AcqRel || inst.Failure >= ir.Acquire) || inst.Ordering == ir.SeqCst
}

// IsBarrier reports whether an instruction only waits, for the work-items of its group or for its own accesses.
func IsBarrier(inst *ir.Inst) bool {
	switch inst.Intrinsic() {
	case ir.GCNSBarrier, ir.GCNWaveBarrier, ir.R600GroupBarrier, ir.GCNSWaitcnt:
		return true
	case ir.UnknownIntrinsic:
		name := inst.Callee().Name.Text
		return name == "llvm.amdgcn.s.barrier.signal" || name == "llvm.amdgcn.s.barrier.wait"
	}
	return false
}

// kernelWriters is all that a kernel's work-items write.
type kernelWriters struct {
	// isOpen says that there is no telling: they call, hear from beyond their group, or write too many objects.
	isOpen bool
	places []*Place // one for each object
}

// mayKernelWrite reports whether a barrier or an acquire may bring news of a write to the object of a place.
func (m *MemDep) mayKernelWrite(at *Place) bool {
	if m.writers == nil {
		m.writers = m.findWriters()
	}
	return m.writers.isOpen || slices.ContainsFunc(m.writers.places, func(written *Place) bool {
		if written.memories&at.memories == 0 {
			return false
		}
		overlap, _ := m.overlapOfObjects(written.objects, at.objects)
		return overlap != NoAlias
	})
}

func (m *MemDep) findWriters() *kernelWriters {
	open := &kernelWriters{isOpen: true}
	if !m.fn.Global().IsKernel() {
		return open
	}
	var places []*Place
	for _, t := range slices.Concat(m.blocks...) {
		switch inst := t.inst; {
		case !t.writes || IsBarrier(inst):
		case inst.Op.IsCall() || inst.Op == ir.VAArg || acquires(inst) && !isWithinGroup(inst.Scope) || len(places) > maxScan:
			return open
		case inst.Op != ir.Fence && inst.Op != ir.Load:
			place := m.PlaceOf(inst)
			isLike := func(other *Place) bool {
				return other.memories == place.memories && slices.Equal(other.objects, place.objects)
			}
			if !slices.ContainsFunc(places, isLike) {
				places = append(places, place)
			}
		}
	}
	return &kernelWriters{places: places}
}

func isWithinGroup(scope string) bool {
	scope = strings.TrimSuffix(scope, "-one-as")
	return scope == "workgroup" || scope == "wavefront" || scope == "singlethread"
}

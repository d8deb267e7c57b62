package mir

import (
	"wavestep/analysis"
	"wavestep/ir"
)

// MemoryKind says what an instruction does with memory.
type MemoryKind uint8

// The kinds of access.
const (
	NoMemory MemoryKind = iota
	Load
	Store
	Update // reads and writes in one
	Fence  // is part of a fence: it orders accesses, and makes none
)

// Scope is who must see an atomic operation. Each takes in those before it.
type Scope uint8

// The scopes.
const (
	WaveScope Scope = iota
	WorkgroupScope
	AgentScope
	SystemScope
)

// Memory is what is known of an instruction's access of memory. The zero value says that it has none.
type Memory struct {
	Space ir.AddrSpace // of an access; a fence has none
	Kind  MemoryKind
	// Failure is the ordering of a compare-and-swap that finds another value.
	Ordering, Failure ir.Ordering
	// Scope is the widest in which the ordering matters, given who can reach the space.
	Scope Scope
	// OneSpace says that the ordering holds only among accesses of the same address space.
	OneSpace    bool
	Volatile    bool
	Nontemporal bool
	// Invariant says that nothing writes what a load reads while the kernel runs.
	Invariant bool
	// Unclobbered says that nothing writes it before the load, though something may after.
	// It is set where selection relies on it.
	Unclobbered bool
	// ToLocal says that a load writes what it reads to local memory, and not to registers.
	ToLocal bool
	// Align is what the address is known to be a multiple of, up to 16, or 0.
	Align uint8
	// Place has the bytes of the IR access that this one is, or is a part of. If it is nil, they may be anywhere in the space.
	Place *analysis.Place
}

// IsPlain reports whether the access is a load or a store that is neither volatile nor atomic.
func (m Memory) IsPlain() bool {
	return (m.Kind == Load || m.Kind == Store) && m.Ordering == ir.NotAtomic && !m.Volatile && !m.ToLocal
}

// Writes reports whether the access may change memory.
func (m Memory) Writes() bool { return m.Kind == Store || m.Kind == Update }

// Join returns what holds for one access that does the work of two plain ones of one kind and region, and starts where m does.
func (m Memory) Join(other Memory) Memory {
	if m.Space != other.Space { // the constant spaces are views of the global one
		m.Space = ir.GlobalSpace
	}
	m.Nontemporal = m.Nontemporal && other.Nontemporal
	m.Invariant = m.Invariant && other.Invariant
	m.Unclobbered = m.Unclobbered && other.Unclobbered
	m.Place = m.Place.Union(other.Place)
	return m
}

// MayAlias reports whether a lane's two accesses in one run of a block may touch the same
// byte, where an invariant load shares none with a write. It says nothing of ordering:
// ask [Memory.Commutes], or mind fences, calls and accesses that are not plain yourself.
func (m Memory) MayAlias(other Memory) bool { return m.WhyApart(other) == "" }

// WhyApart says why two accesses cannot alias, or returns "".
func (m Memory) WhyApart(other Memory) string {
	switch {
	case m.Regions()&other.Regions() == 0:
		return "they are in different address spaces"
	case m.ToLocal || other.ToLocal:
		return ""
	case m.Invariant && other.Writes(), other.Invariant && m.Writes():
		return "nothing writes what an invariant load reads"
	}
	_, why := m.Place.MayAlias(other.Place)
	return why
}

// Commutes reports whether two accesses of a block may change places as far as memory can
// tell: both are plain, and they only read or cannot alias.
func (m Memory) Commutes(other Memory) bool {
	return m.IsPlain() && other.IsPlain() && (m.Kind == Load && other.Kind == Load || !m.MayAlias(other))
}

// Regions is a set of memories that do not overlap.
type Regions uint8

// The regions.
const (
	GlobalRegion Regions = 1 << iota
	LocalRegion
	PrivateRegion

	NumRegions = iota
	AllRegions = GlobalRegion | LocalRegion | PrivateRegion
)

// Regions returns where the access may lie.
func (m Memory) Regions() Regions {
	if m.Kind == NoMemory || m.Kind == Fence {
		return 0
	}
	if m.ToLocal {
		return GlobalRegion | LocalRegion
	}
	switch m.Space {
	case ir.GlobalSpace, ir.ConstantSpace, ir.Constant32Space:
		return GlobalRegion
	case ir.LocalSpace:
		return LocalRegion
	case ir.PrivateSpace:
		return PrivateRegion
	}
	return AllRegions
}

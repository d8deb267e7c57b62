package isel

import (
	"wavestep/analysis"
	"wavestep/ir"
)

// findScalarLoads decides which loads go through the scalar cache.
func (s *selector) findScalarLoads() {
	s.scalarLoads = make([]bool, s.f.IR.NumIDs())
	for inst := range s.f.IR.Insts() {
		if inst.Op != ir.Load || s.uniform.Divergent(inst) {
			continue
		}
		switch inst.Address().Type().Space {
		case ir.ConstantSpace, ir.Constant32Space:
			_, isAligned := s.withinDword(inst)
			s.scalarLoads[inst.ID()] = isAligned && inst.IsSimple()
		case ir.GlobalSpace:
			s.scalarLoads[inst.ID()] = s.proveScalar(inst)
		}
	}
}

func (s *selector) isScalarLoad(load *ir.Inst) bool { return s.scalarLoads[load.ID()] }

// proveScalar reports whether a uniform load of global memory can do with the
// scalar cache, which does not see the writes of the vector unit.
func (s *selector) proveScalar(load *ir.Inst) bool {
	try := s.f.Recorder().Try("scalar-load", load.Ref())
	defer try.End()
	if !load.IsSimple() {
		return try.Decline("%v is uniform, but volatile or atomic", load)
	}
	if _, isAligned := s.withinDword(load); !isAligned {
		return try.Decline("%v is uniform, but the scalar unit reads aligned dwords", load)
	}
	switch q := s.memory.SinceEntry(load); {
	case q.Answer == analysis.Unknown:
		return try.Decline("%v is uniform, but follows too many writes to look at", load)
	case q.Answer != analysis.NonFuncLocal:
		return try.Decline("%v is uniform, but its memory may change at %v, which the scalar cache would miss", load, q.Inst)
	case !s.global.StartsWave() && !s.memory.PlaceOf(load).IsInvariant(load):
		return try.Decline("%v is uniform, but a caller may have written there, which the scalar cache would miss", load)
	}
	return try.Fire("%v is uniform and nothing writes there first, so the scalar unit loads it", load)
}

// withinDword returns how far into an aligned dword a load starts, if that is known
// and the load either starts the dword or ends within it.
func (s *selector) withinDword(load *ir.Inst) (int64, bool) {
	if load.Align >= 4 {
		return 0, true
	}
	base, offset := splitOffset(load.Address())
	skip := offset & 3
	isAligned := s.known.Bits(base).TrailingZeros() >= 2
	if call := ir.As(base, ir.Call); call != nil {
		_, isInput := inputIntrinsics[call.Intrinsic()]
		isAligned = isAligned || isInput
	}
	return skip, isAligned && (skip == 0 || skip+s.layout.StoreSize(load.Type()) <= 4)
}

package isel

import (
	"math"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// crossLane selects the intrinsics through which lanes see each other.
func (s *selector) crossLane(call *ir.Inst) ([]word, bool) {
	in := call.Intrinsic()
	if (in == ir.GCNBallot || in == ir.GCNIcmp || in == ir.GCNFcmp) && call.Type() != ir.I32 && call.Type() != ir.I64 {
		return nil, false
	}
	switch in {
	case ir.GCNBallot:
		return s.ballot(s.word(call.Arg(0)), call.Type()), true
	case ir.GCNIcmp, ir.GCNFcmp:
		return s.laneCompare(call)
	case ir.GCNInverseBallot:
		mask := append(slices.Clip(s.words(call.Arg(0))), zero)[:s.f.Set.Mask.Dwords]
		return []word{s.joinIn(mir.Scalar, mask...)}, call.Arg(0).Type() == ir.I32 || call.Arg(0).Type() == ir.I64
	case ir.GCNReadfirstlane:
		return s.eachDword(call, func(ws []word) word { return s.scalars(ws)[0] }, 0), true
	case ir.GCNReadlane:
		return s.eachDword(call, func(ws []word) word { return s.readLane(ws[0], s.word(call.Arg(1))) }, 0), true
	case ir.GCNWritelane:
		return s.eachDword(call, func(ws []word) word { return s.writeLane(ws[0], s.word(call.Arg(1)), ws[1]) }, 0, 2), true
	case ir.GCNDsBpermute:
		return s.emit(isa.DsBpermuteB32, s.word(call.Arg(0)), s.word(call.Arg(1))), true
	case ir.GCNDsPermute:
		return s.emit(isa.DsPermuteB32, s.word(call.Arg(0)), s.word(call.Arg(1))), true
	case ir.GCNDsSwizzle:
		pattern := int32(uint16(s.word(call.Arg(1)).Value()))
		return s.emitWith(isa.DsSwizzleB32, isa.E32, isa.Mods{Offset: pattern}, s.word(call.Arg(0))), true
	case ir.GCNMovDpp:
		return s.dpp(call, 0)
	case ir.GCNUpdateDpp:
		return s.dpp(call, 1)
	}
	if _, ok := reductions[in]; ok && call.Type() == ir.I32 {
		return []word{s.reduce(in, s.word(call.Arg(0)))}, true
	}
	return nil, false
}

// eachDword builds a call's result from the dwords, one at a time, of some
// arguments that have the result's type.
func (s *selector) eachDword(call *ir.Inst, build func([]word) word, args ...int) []word {
	t := call.Type()
	columns := make([][]word, s.dwords(t))
	for _, arg := range args {
		for k, w := range s.pack(t, s.words(call.Arg(arg)), nil) {
			columns[k] = append(columns[k], w)
		}
	}
	packed := make([]word, len(columns))
	for k, column := range columns {
		packed[k] = build(column)
	}
	return s.unpack(t, packed, nil)
}

func (s *selector) ballot(mask word, t *ir.Type) []word {
	if mask == s.f.AllLanes() {
		mask = s.in(s.f.Exec(), mir.Scalar)
	} else {
		mask = s.op(s.f.Set.Mask.And, mask, s.f.Exec())
	}
	return append(slices.Clip(s.split(mask)), zero)[:s.count(t)]
}

// laneCompare selects a ballot of a comparison whose predicate has LLVM's number.
func (s *selector) laneCompare(call *ir.Inst) ([]word, bool) {
	const firstIntPredicate = 32
	x, y, code := call.Arg(0), call.Arg(1), s.word(call.Arg(2)).Value()
	switch p := code - firstIntPredicate + int64(ir.IntEQ); {
	case isHardwareFloat(x.Type()) && code >= 0 && code <= int64(ir.FloatTrue):
		return s.ballot(s.fcmp(ir.Predicate(code), x, y), call.Type()), true
	case x.Type().IsInt() && s.count(x.Type()) <= 2 && p >= int64(ir.IntEQ) && p <= int64(ir.IntSLE):
		return s.ballot(s.icmp(ir.Predicate(p), x, y), call.Type()), true
	case isHardwareFloat(x.Type()) || x.Type().IsInt() && s.count(x.Type()) <= 2:
		return s.zeros(call.Type()), true // With no such predicate the result is poison.
	}
	return nil, false
}

func (s *selector) readLane(value, lane word) word {
	if !anyVector(value) {
		return value
	}
	return s.op(isa.VReadlaneB32, value, lane)
}

func (s *selector) writeLane(value, lane, old word) word {
	value, old = s.in(value, mir.Scalar), s.in(old, mir.Vector)
	if isConst(lane) {
		lane = imm(lane.Value() & int64(s.f.CPU.WaveSize-1))
	} else if s.f.Set.Info(isa.VWritelaneB32).ScalarInputs() > 1 {
		lane = s.in(lane, mir.Scalar)
	} else {
		// Only M0 can be read beside another SGPR.
		m0 := machine.Reg(isa.M0, 1)
		s.insert(machine.Copy(m0, s.in(lane, mir.Scalar)))
		lane = m0
	}
	return s.pseudo(mir.Op(isa.VWritelaneB32), machine.VGPRs(1), value, lane, old)
}

// dpp selects a move between lanes. The source is the argument at an index, and
// the controls follow it; lanes that get nothing keep the first argument.
func (s *selector) dpp(call *ir.Inst, source int) ([]word, bool) {
	control := func(k int) int64 { return s.word(call.Arg(source + k)).Value() }
	mods := isa.Mods{
		DPP: isa.DPPControl(control(1)), RowMask: uint8(control(2) & 15), BankMask: uint8(control(3) & 15), BoundCtrl: control(4) != 0,
	}
	// What a lane had before matters only if it may get nothing.
	keeps := !ir.IsUndefined(call.Arg(0)) && (!mods.BoundCtrl || mods.RowMask&mods.BankMask != 15)
	return s.eachDword(call, func(ws []word) word {
		if !keeps {
			return s.emitWith(isa.VMovB32, isa.DPP, mods, s.in(ws[1], mir.Vector))[0]
		}
		return s.moveAcross(mods, ws[1], ws[0])
	}, 0, source), s.f.Set.HasDPP(mods.DPP)
}

func (s *selector) moveAcross(mods isa.Mods, from, old word) word {
	return s.emitWith(isa.VMovB32, isa.DPP, mods, s.in(from, mir.Vector), s.in(old, mir.Vector))[0]
}

var reductions = map[ir.Intrinsic]struct {
	op       isa.Op
	identity int64
}{
	ir.GCNWaveReduceAdd: {isa.SAddI32, 0},
	ir.GCNWaveReduceMin: {isa.SMinI32, math.MaxInt32}, ir.GCNWaveReduceMax: {isa.SMaxI32, math.MinInt32},
	ir.GCNWaveReduceUmin: {isa.SMinU32, -1}, ir.GCNWaveReduceUmax: {isa.SMaxU32, 0},
	ir.GCNWaveReduceAnd: {isa.SAndB32, -1}, ir.GCNWaveReduceOr: {isa.SOrB32, 0}, ir.GCNWaveReduceXor: {isa.SXorB32, 0},
}

// reduce combines a word over the active lanes, in a scalar loop that visits each.
func (s *selector) reduce(in ir.Intrinsic, w word) word {
	r := reductions[in]
	if !anyVector(w) && r.op != isa.SAddI32 && r.op != isa.SXorB32 {
		return w
	}
	w = s.in(w, mir.Vector)
	active := s.in(s.f.Exec(), mir.Scalar)
	b := s.addBlocks("lane", "next", "last", "reduced")
	header, latch, leave, exit := b[0], b[1], b[2], b[3]

	s.jump(s.block, header)
	total, left := s.pseudo(mir.Phi, machine.SGPRs(1), imm(r.identity)), s.pseudo(mir.Phi, s.f.Mask(), active)
	lane := s.op(s.f.Set.Mask.FirstOne, left)
	sum := s.op(r.op, total, s.op(isa.VReadlaneB32, w, lane))
	rest := s.op(s.f.Set.Mask.AndN2, left, s.op(s.f.Set.Mask.ShiftLeft, mir.Imm(1, s.f.Set.Mask.Dwords), lane)) // sets SCC if any are left
	s.fork(mir.Content{Op: machine.BranchSCC}, latch, leave)
	for _, carried := range [...][2]word{{total, sum}, {left, rest}} {
		c := s.def(carried[0]).Content()
		c.Args = append(slices.Clip(c.Args), carried[1])
		s.def(carried[0]).Set(c)
	}
	s.jump(latch, header)
	s.jump(leave, exit)
	return s.pseudo(mir.Phi, machine.SGPRs(1), sum)
}

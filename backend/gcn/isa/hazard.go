package isa

import (
	"math/bits"
	"slices"
)

// Hazards remembers what the last few instructions did. The zero value has no hazard pending, and a copy is independent.
type Hazards struct {
	// Cautious adds the rules that llc keeps though the manuals do not ask for them. A compiler wants those, and a judge of code does not.
	Cautious bool
	count    uint8
	pending  [96]pending
}

// pending is some registers that a rule guards for a while.
type pending struct {
	first Reg
	size  uint16
	op    Op
	rule  uint8
	left  int8
}

// Hazard is a dependence that still lacks distance.
type Hazard struct {
	// Missing is how many more steps are needed. With CureNop, s_nop Missing-1 supplies them.
	Missing int
	// Reason completes "it ...", as in "reads an SGPR that a VALU instruction wrote".
	Reason string
	Cure   Cure
}

// Cure says what counts as a step between two instructions.
type Cure uint8

// The cures.
const (
	// CureNop: wait states. Any instruction is one, and s_nop n is n+1.
	CureNop Cure = iota
	// CureVALU: VALU instructions, v_nop among them.
	CureVALU
	// CureMove: VALU instructions other than v_nop.
	CureMove
	// CureDrain: VALU instructions, or else what [Set.Drain] gives for VALUWritesVGPR.
	CureDrain
)

// AnyHazards returns what may be pending just after a jump from code that is not known. That
// code has seen to its matrix products, and to the scalar registers for which settled is true.
func (s *Set) AnyHazards(settled func(Reg) bool) Hazards {
	var h Hazards
	for _, i := range s.rules {
		r := &rules[i]
		guard := func(first, end Reg) {
			h.add(pending{first: first, size: uint16(end - first), rule: i, left: r.steps})
		}
		switch {
		case r.first&^(aVALU|aSetreg) != 0:
		case r.guards&onHWReg != 0:
			guard(firstHWReg, firstHWReg+64)
		case r.guards&vectorsOnly != 0:
			guard(V0, NumRegs)
		default:
			for first, end := S0, S0; end <= NumScalars; end++ {
				if end < NumScalars && !settled(end) {
					continue
				}
				if first < end {
					guard(first, end)
				}
				first = end + 1
			}
		}
	}
	h.Wait(1) // the jump
	return h
}

// add starts to guard some registers, and reports whether that is news.
func (h *Hazards) add(p pending) bool {
	if p.left <= 0 {
		return false
	}
	var sameRule *pending
	for i := range h.pending[:h.count] {
		q := &h.pending[i]
		if q.rule != p.rule {
			continue
		}
		sameRule = q
		if q.first == p.first && q.size == p.size && (q.op == p.op || rules[p.rule].unless == nil) {
			isNews := p.left > q.left
			q.left = max(q.left, p.left)
			return isNews
		}
	}
	// The last places are kept for rules that have none yet. The others widen an entry, which errs on the safe side.
	if sameRule == nil || int(h.count) < len(h.pending)-mostRules {
		h.pending[h.count] = p
		h.count++
		return true
	}
	before, first := *sameRule, min(p.first, sameRule.first)
	end := max(p.first+Reg(p.size), before.first+Reg(before.size))
	*sameRule = pending{first, uint16(end - first), Invalid, p.rule, max(p.left, before.left)}
	return *sameRule != before
}

// Check returns the worst hazard that the instruction would meet if it came next.
func (h *Hazards) Check(in *Inst) (worst Hazard) {
	worstRule := uint8(len(rules))
	for half := in; half != nil && h.count > 0; half = half.Y {
		traits := half.traits()
		for i := range h.pending[:h.count] {
			p := &h.pending[i]
			r := &rules[p.rule]
			switch missing := int(p.left); {
			case r.then&traits == 0, r.cautious && !h.Cautious:
			case missing < worst.Missing, missing == worst.Missing && p.rule >= worstRule:
			case half.touches(r.through, p) && (r.unless == nil || !r.unless(p, half)):
				worst, worstRule = Hazard{missing, r.reason, r.cure}, p.rule
			}
		}
	}
	return worst
}

// Equal reports whether the same hazards are pending in the same order.
func (h *Hazards) Equal(other *Hazards) bool {
	return h.Cautious == other.Cautious && slices.Equal(h.pending[:h.count], other.pending[:other.count])
}

// Wait lets n wait states pass.
func (h *Hazards) Wait(n int) { h.pass([...]int8{CureNop: int8(min(n, 127)), CureDrain: 0}) }

// pass takes some steps of each kind.
func (h *Hazards) pass(steps [CureDrain + 1]int8) {
	kept := h.pending[:0]
	for _, p := range h.pending[:h.count] {
		p.left -= steps[rules[p.rule].cure]
		if p.left > 0 {
			kept = append(kept, p)
		}
	}
	h.count = uint8(len(kept))
}

// Issue records that the instruction has executed.
func (h *Hazards) Issue(in *Inst) {
	if h.count > 0 {
		h.pass(in.steps())
	}
	for half := in; half != nil; half = half.Y {
		info := half.Info()
		if info.causes == 0 {
			continue
		}
		traits := half.traits()
		for causes := info.causes; causes != 0; causes &= causes - 1 {
			i := in.Set.rules[bits.TrailingZeros64(causes)]
			if r := &rules[i]; r.first&traits != 0 && (h.Cautious || !r.cautious) {
				h.guard(half, i)
			}
		}
	}
}

// steps returns how far the instruction takes each kind of hazard.
func (in *Inst) steps() (steps [CureDrain + 1]int8) {
	const all = 127
	steps[CureNop] = 1
	switch format := in.Info().Format; {
	case in.Op == SNop:
		steps[CureNop] += int8(in.Src[0].Value & 15)
	case format.IsVALU():
		steps[CureVALU], steps[CureMove], steps[CureDrain] = 1, int8(bit(in.Op != VNop, 0)), 1
		if in.Info().Is(Transcendental) {
			steps[CureDrain] = transcendentalSteps
		}
	case format >= DS, in.Op == SWaitcntDepctr && VALUWritesVGPR.In(in.Src[0].Value) == 0:
		steps[CureDrain] = all
	}
	return steps
}

func (h *Hazards) guard(in *Inst, rule uint8) {
	r := &rules[rule]
	left := r.steps
	if r.perPass {
		left += int8(in.Passes())
	}
	if r.passes != nil && !r.passes(in.Passes()) {
		return
	}
	for places := in.places(r.guards); places != 0; places &= places - 1 {
		first, size := in.registersAt(places & -places)
		otherFile := vectorsOnly
		if first >= V0 {
			otherFile = scalarsOnly
		}
		if size > 0 && first != Null && r.guards&otherFile == 0 {
			h.add(pending{first, size, in.Op, rule, left})
		}
	}
}

// touches reports whether any of some places has a register that is guarded.
func (in *Inst) touches(through place, p *pending) bool {
	if through == 0 {
		return true
	}
	for places := in.places(through); places != 0; places &= places - 1 {
		first, size := in.registersAt(places & -places)
		if size > 0 && first < p.first+Reg(p.size) && p.first < first+Reg(size) {
			return true
		}
	}
	return false
}

// Merge adds the hazards pending on another path into the same point, and reports whether any is new.
func (h *Hazards) Merge(other *Hazards) (changed bool) {
	for _, p := range other.pending[:other.count] {
		changed = h.add(p) || changed
	}
	return changed
}

// place is a set of the places where an instruction uses registers.
type place uint32

const (
	onDst0 place = 1 << iota
	onDst1
	onSrc0
	onSrc1
	onSrc2
	onSrc3
	onSrc4
	onExec
	onVCC
	onM0
	onHWReg

	// These stand for some of the above, as the instruction has it.
	onResults
	onKept      // the result, if its old value is read
	onConstants // the sources other than lane masks
	onFactors
	onAddend
	onData
	onFlags // what src_vccz and src_execz test

	// These narrow the rest down.
	scalarsOnly
	vectorsOnly

	onSources = onSrc0 | onSrc1 | onSrc2 | onSrc3 | onSrc4
	onReads   = onSources | onKept
)

// firstHWReg numbers the hardware registers after all others.
const firstHWReg = NumRegs

// places resolves the places that depend on the instruction.
func (in *Inst) places(p place) place {
	resolved, info := p&(onResults-1), in.Info()
	if p&^(scalarsOnly|vectorsOnly) == resolved {
		return resolved
	}
	add := func(when bool, more place) {
		if when {
			resolved |= more
		}
	}
	if p&onResults != 0 {
		resolved |= onDst0 | onDst1
		add(info.Writes&WithExec != 0, onExec)
		add(info.Writes&WithM0 != 0, onM0)
		add(info.traits&aSwap != 0, onSrc0)
	}
	add(p&onKept != 0 && info.Is(ReadsDst), onDst0)
	if info.Matrix != nil {
		add(p&onFactors != 0, onSources&^onSrc2)
		add(p&onFactors != 0 && info.Matrix.Sparse || p&onAddend != 0 && !info.Matrix.Sparse, onSrc2)
		add(p&onAddend != 0 && info.Matrix.Sparse, onDst0)
	}
	for i := 0; p&(onConstants|onData|onFlags) != 0 && i < len(info.Src); i++ {
		add(p&onConstants != 0 && info.Src[i].Type != LaneMask || p&onData != 0 && info.Src[i].role == fData0, onSrc0<<i)
		add(p&onFlags != 0 && in.Src[i].Reg == VCCZ, onVCC)
		add(p&onFlags != 0 && in.Src[i].Reg == ExecZ, onExec)
	}
	return resolved
}

// registersAt returns the registers at one resolved place.
func (in *Inst) registersAt(p place) (first Reg, size uint16) {
	var o *Operand
	switch i := bits.TrailingZeros32(uint32(p)); {
	case p <= onDst1:
		o = &in.Dst[i]
	case p <= onSrc4:
		o = &in.Src[i-len(in.Dst)]
	case p == onExec:
		return Exec, 2
	case p == onVCC:
		return VCC, 2
	case p == onM0:
		return M0, 1
	default:
		return firstHWReg + Reg(UnpackHWReg(in.Src[0].Value).ID), 1
	}
	if o.Kind != Register {
		return 0, 0
	}
	return o.Reg, uint16(o.Size)
}

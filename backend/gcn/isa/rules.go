package isa

import (
	"strings"

	"wavestep/backend/gcn/isa/internal/table"
)

// rule is a dependence that the hardware does not interlock: after an instruction with one of the
// traits first, the registers that it guards must not be used, through some places, by one with a trait of then.
type rule struct {
	editions string
	first    trait
	guards   place
	then     trait
	// through is empty if the second instruction is at risk whatever its operands.
	through place
	// steps is the distance needed. With perPass, each pass of the first instruction adds one.
	steps   int8
	perPass bool
	reason  string
	cure    Cure
	// passes, unless nil, picks the first instruction by its passes. unless, unless nil, lets some second ones pass.
	passes   func(int) bool
	unless   func(first *pending, second *Inst) bool
	cautious bool
}

// trait is a set of kinds of instruction.
type trait uint32

const (
	aSALU trait = 1 << iota
	aVALU       // other than a matrix product of CDNA
	aVMEM
	aDS // or an export
	aSetreg
	aHWRegAccess
	aM0User
	aLaneAccess // v_readlane and v_writelane
	aLaneRead   // v_readlane and v_readfirstlane
	aDivFmas
	aTranscendental
	anOrdinaryVALU // not transcendental
	aDot
	aCmpx
	aPermlane
	aSwap
	anAccRead
	anAccWrite
	aWMMA
	// The matrix products of CDNA. Before gfx942, those of floats count as XDL.
	anXDL
	anSGEMM
	aDGEMM

	// These depend on operands or modifiers.
	aDPP
	aWideStore
	aShiftedResult

	anMFMA       = anXDL | anSGEMM | aDGEMM
	anyVALU      = aVALU | anMFMA
	vectorMemory = aVMEM | aDS
)

const (
	// mostRules bounds the rules of one set.
	mostRules = 40
	// transcendentalSteps is what a transcendental instruction counts for under CureDrain: two clear a hazard.
	transcendentalSteps = 3

	scalarResults = onResults | scalarsOnly
	vectorResults = onResults | vectorsOnly
	anyUse        = onReads | onDst0

	usesMatrixResult = "uses the result of a matrix product that is still under way"
	overlapsResult   = "adds to part of the result of a matrix product that is still under way"
	overwritesAddend = "overwrites the addend of a matrix product that has yet to read it"
)

func exactly(n int) func(int) bool { return func(passes int) bool { return passes == n } }
func beyond(n int) func(int) bool  { return func(passes int) bool { return passes > n } }

// accumulates reports whether a product adds to exactly what the one before it wrote.
func accumulates(first *pending, second *Inst) bool {
	addend, size := second.registersAt(second.places(onAddend))
	return addend == first.first && size == first.size
}

func overlapsOnly(first *pending, second *Inst) bool { return !accumulates(first, second) }

// rules holds those of every edition. Where two ask for the same distance, the earlier gives the reason.
var rules = [...]rule{
	{editions: "g9-90a", first: aWideStore, guards: onData, then: anyVALU, through: onDst0, steps: 1, reason: "overwrites the data of a store of more than 64 bits"},
	{editions: "g94-950", first: aWideStore, guards: onData, then: anyVALU, through: onDst0, steps: 2, reason: "overwrites the data of a store of more than 64 bits"},
	{editions: "9", first: aVALU, guards: scalarResults, then: aVMEM, through: onSources, steps: 5, reason: "reads an SGPR that a VALU instruction wrote"},
	{editions: "9", first: aVALU, guards: scalarResults, then: aDivFmas, through: onVCC, steps: 4, reason: "reads vcc, which a VALU instruction wrote"},
	{editions: "9", first: aVALU, guards: scalarResults, then: aLaneAccess, through: onSrc1, steps: 4, reason: "selects its lane with an SGPR that a VALU instruction wrote"},
	{editions: "9", first: aVALU, guards: scalarResults, then: aVALU, through: onFlags, steps: 5, reason: "reads vccz or execz after a VALU instruction wrote vcc or exec"},
	{editions: "9", first: aVALU, guards: scalarResults, then: aDPP, through: onExec, steps: 5, reason: "uses DPP after a VALU instruction wrote exec"},
	{editions: "9", first: aVALU, guards: vectorResults, then: aDPP, through: onSrc0 | onSrc1 | onKept, steps: 2, reason: "uses DPP on a VGPR that a VALU instruction wrote"},
	{editions: "9", first: aSetreg, guards: onHWReg, then: aHWRegAccess, through: onHWReg, steps: 2, reason: "uses a hardware register that s_setreg wrote"},
	{editions: "9", first: aSALU, guards: scalarResults, then: aM0User, through: onM0, steps: 1, reason: "uses m0, which a scalar instruction wrote"},

	{editions: "908-950", first: aVALU, guards: vectorResults, then: anMFMA, through: onReads, steps: 2, reason: "multiplies a VGPR that a VALU instruction wrote",
		unless: func(first *pending, second *Inst) bool {
			return second.Set.edition == table.GFX908 && first.first >= A0
		}},
	{editions: "908-950", first: aVALU, guards: scalarResults, then: anMFMA, through: onExec, steps: 4, reason: "multiplies matrices after a VALU instruction wrote exec"},

	// CDNA 1 keeps its sums in AGPRs, which only moves reach.
	{editions: "908", first: aVALU, guards: scalarResults, then: anAccWrite, through: onExec, steps: 4, reason: "writes an AGPR after a VALU instruction wrote exec"},
	{editions: "908", first: aVALU, guards: vectorResults, then: anAccWrite, through: onSrc0, steps: 2, reason: "moves a VGPR that a VALU instruction wrote"},
	{editions: "908", first: anAccWrite, guards: onDst0, then: anMFMA, through: onAddend, steps: 1, reason: "reads an AGPR that a move wrote"},
	{editions: "908", first: anAccWrite, guards: onDst0, then: anMFMA | anAccRead, through: onSrc0 | onSrc1, steps: 3, reason: "reads an AGPR that a move wrote"},
	{editions: "908", first: anAccRead, guards: onDst0, then: aVMEM, through: onSources, steps: 2, reason: "stores a VGPR that a move from an AGPR wrote", cautious: true},
	{editions: "908", first: anXDL, guards: onDst0, then: anMFMA, through: onAddend, steps: 2, unless: accumulates, reason: overlapsResult},
	{editions: "908", first: anXDL, guards: onDst0, then: anMFMA, through: onFactors, steps: 4, reason: usesMatrixResult},
	{editions: "908", first: anXDL, guards: onDst0, then: anAccRead, through: onSrc0, steps: 2, perPass: true, reason: usesMatrixResult},
	{editions: "908", first: anXDL, guards: onDst0, then: anAccWrite, through: onDst0, steps: -1, perPass: true, reason: usesMatrixResult},
	{editions: "908", first: anXDL, guards: onAddend, then: anAccWrite, through: onDst0, steps: -3, perPass: true, reason: overwritesAddend},

	// Products other than of doubles.
	{editions: "90a", first: anXDL, guards: onDst0, then: anXDL, through: onAddend, perPass: true, unless: accumulates, reason: overlapsResult},
	{editions: "90a", first: anXDL, guards: onDst0, then: aDGEMM, through: onAddend, steps: 1, perPass: true, unless: accumulates, reason: overlapsResult},
	{editions: "g94-942", first: anXDL, guards: onDst0, then: anMFMA, through: onAddend, steps: 1, perPass: true, unless: accumulates, reason: overlapsResult},
	{editions: "950", first: anXDL, guards: onDst0, then: anXDL, through: onAddend, steps: 2, perPass: true, unless: accumulates, reason: overlapsResult},
	{editions: "950", first: anXDL, guards: onDst0, then: anMFMA, through: onAddend, steps: 3, passes: exactly(2), unless: accumulates, reason: overlapsResult},
	{editions: "950", first: anXDL, guards: onDst0, then: anSGEMM | aDGEMM, through: onAddend, steps: 2, perPass: true, passes: beyond(2), unless: accumulates, reason: overlapsResult},
	{editions: "g94-950", first: anSGEMM, guards: onDst0, then: anSGEMM | aDGEMM, through: onAddend, perPass: true, unless: accumulates, reason: overlapsResult},
	{editions: "g94-950", first: anXDL | anSGEMM, guards: onDst0, then: anMFMA, through: onAddend, steps: 2, passes: exactly(2), unless: overlapsOnly, reason: usesMatrixResult},
	{editions: "90a-942", first: anXDL, guards: onDst0, then: anyVALU | vectorMemory, through: anyUse, steps: 3, perPass: true, unless: onlyAdds, reason: usesMatrixResult},
	{editions: "950", first: anXDL, guards: onDst0, then: anyVALU | vectorMemory, through: anyUse, steps: 5, passes: exactly(2), unless: onlyAdds, reason: usesMatrixResult},
	{editions: "950", first: anXDL, guards: onDst0, then: anyVALU | vectorMemory, through: anyUse, steps: 4, perPass: true, passes: beyond(2), unless: onlyAdds, reason: usesMatrixResult},
	{editions: "g94-950", first: anSGEMM, guards: onDst0, then: anyVALU | vectorMemory, through: anyUse, steps: 2, perPass: true, unless: onlyAdds, reason: usesMatrixResult},
	{editions: "90a-950", first: anXDL, guards: onAddend, then: aVALU, through: onDst0, steps: -1, perPass: true, reason: overwritesAddend},
	{editions: "90a-950", first: anXDL, guards: onAddend, then: vectorMemory, through: onDst0, steps: -1, perPass: true, reason: overwritesAddend, cautious: true},

	// Products of doubles: the small one takes four passes.
	{editions: "90a-950", first: aDGEMM, guards: onDst0, then: anSGEMM | aDGEMM, through: onAddend, steps: 4, passes: exactly(4), reason: usesMatrixResult},
	{editions: "90a-950", first: aDGEMM, guards: onDst0, then: anSGEMM | aDGEMM, through: onAddend, steps: 1, perPass: true, passes: beyond(4), unless: accumulates, reason: overlapsResult},
	{editions: "90a-950", first: aDGEMM, guards: onDst0, then: anyVALU | vectorMemory, through: anyUse, steps: 6, passes: exactly(4), unless: onlyAdds, reason: usesMatrixResult},
	{editions: "90a-950", first: aDGEMM, guards: onDst0, then: anyVALU | vectorMemory, through: anyUse, steps: 11, passes: beyond(4), unless: onlyAdds, reason: usesMatrixResult},
	{editions: "950", first: aDGEMM, guards: onDst0, then: anyVALU, through: onReads, steps: 19, passes: beyond(4), unless: onlyAdds, reason: usesMatrixResult},
	{editions: "90a-950", first: aDGEMM, guards: onDst0, then: vectorMemory, through: onSources, steps: 9, passes: exactly(4), reason: usesMatrixResult},
	{editions: "90a-950", first: aDGEMM, guards: onDst0, then: vectorMemory, through: onSources, steps: 18, passes: beyond(4), reason: usesMatrixResult},

	{editions: "90a-950", first: aDot, guards: onDst0, then: anyVALU | vectorMemory, through: anyUse, steps: 3, unless: continuesDot, reason: "uses the result of a dot product that is still under way"},
	{editions: "g94-950", first: aTranscendental, guards: onDst0, then: anOrdinaryVALU, through: onReads, steps: 1, reason: "reads the result of a transcendental instruction"},
	{editions: "g94-950", first: aShiftedResult, guards: onDst0, then: anyVALU, through: onReads, steps: 1, reason: "reads a result that was shifted into part of its register"},
	{editions: "g94-950", first: aShiftedResult, guards: onDst0, then: anyVALU, through: onDst0, steps: 1, reason: "overwrites a result that was shifted into part of its register", cautious: true},
	{editions: "g94-950", first: aVALU, guards: scalarResults, then: aVALU, through: onConstants, steps: 2, reason: "reads an SGPR that a VALU instruction wrote"},
	{editions: "g94-950", first: aVALU, guards: scalarResults, then: aVALU, through: onSources, steps: 2, reason: "reads a mask that a VALU instruction wrote", cautious: true},
	{editions: "g94-950", first: aVALU, guards: scalarResults, then: aLaneRead | aLaneAccess, through: onExec, steps: 4, reason: "reaches a lane after a VALU instruction wrote exec"},
	{editions: "g94-950", first: aVALU, guards: vectorResults, then: aLaneRead, through: onSrc0, steps: 1, reason: "reads a lane of a VGPR that a VALU instruction wrote"},
	{editions: "950", first: aCmpx, guards: onExec, then: aPermlane, steps: 4, reason: "permutes lanes after v_cmpx"},
	{editions: "950", first: aVALU, guards: vectorResults, then: aPermlane, through: onReads, steps: 2, reason: "permutes a VGPR that a VALU instruction wrote"},

	{editions: "1010-1011,11-12", first: aCmpx, guards: onExec, then: aPermlane, steps: 1, cure: CureMove, reason: "permutes lanes right after v_cmpx"},
	{editions: "11-12", first: aWMMA, guards: onDst0, then: aWMMA, through: onFactors, steps: 1, cure: CureVALU, reason: "multiplies the result of the matrix product before it"},
	{editions: "1100", first: aTranscendental, guards: onDst0, then: aVALU, through: onReads, steps: 6, cure: CureDrain, reason: "reads the result of a transcendental instruction"},
}

// onlyAdds reports whether a matrix product has the guarded registers only as its addend or result, for which there are other rules.
func onlyAdds(first *pending, second *Inst) bool {
	return second.Info().Matrix != nil && !second.touches(onFactors, first)
}

// continuesDot reports whether a dot product only adds to one of the same opcode.
func continuesDot(first *pending, second *Inst) bool {
	return first.op == second.Op && !second.touches(onSrc0|onSrc1, first)
}

// readRules picks the rules of the set, and tells each opcode which it can set off.
func (s *Set) readRules() {
	for i := range rules {
		if s.edition.In(rules[i].editions) {
			s.rules = append(s.rules, uint8(i))
		}
	}
	for _, op := range s.ops {
		info := s.infos[op]
		info.traits = info.fixedTraits()
		possible := info.traits
		if info.traits&aVALU != 0 {
			possible |= aShiftedResult
		} else if info.traits&aVMEM != 0 {
			possible |= aWideStore
		}
		for bit, i := range s.rules {
			if rules[i].first&possible != 0 {
				info.causes |= 1 << bit
			}
		}
	}
}

func (info *Info) fixedTraits() (traits trait) {
	op, format, m := info.Op, info.Format, info.Matrix
	add := func(when bool, more trait) {
		if when {
			traits |= more
		}
	}
	switch {
	case m == nil || info.set.AGPRs == 0:
		add(format.IsVALU() || format == VINTRP, aVALU)
		add(m != nil, aWMMA)
	case m.A == ElemF64:
		traits = aDGEMM
	case m.A == ElemF32 && info.set.edition >= table.Generic94:
		traits = anSGEMM
	default:
		traits = anXDL
	}
	add(format.IsSALU(), aSALU)
	add(format.IsVMEM(), aVMEM)
	add(format == DS || format == EXP, aDS)
	add(len(info.Src) > 0 && info.Src[0].Type == HWRegField, aHWRegAccess)
	add(op == SSetregB32 || op == SSetregImm32B32, aSetreg)
	add(!format.IsVALU() && info.Reads&^info.Writes&WithM0 != 0 && op != DsAppend && op != DsConsume, aM0User)
	if !format.IsVALU() {
		return traits
	}
	add(op == VReadlaneB32 || op == VWritelaneB32, aLaneAccess)
	add(op == VReadlaneB32 || op == VReadfirstlaneB32, aLaneRead)
	add(info.Reads&WithVCC != 0, aDivFmas)
	add(info.Is(Transcendental), aTranscendental)
	add(!info.Is(Transcendental), anOrdinaryVALU)
	add(strings.HasPrefix(info.Name, "v_dot"), aDot)
	add(info.Writes&WithExec != 0, aCmpx)
	add(strings.HasPrefix(info.Name, "v_permlane"), aPermlane)
	add(strings.Contains(info.Name, "swap"), aSwap)
	add(op == VAccvgprReadB32, anAccRead)
	add(op == VAccvgprWriteB32, anAccWrite)
	return traits
}

func (in *Inst) traits() trait {
	info, m := in.Info(), &in.Mods
	traits := info.traits
	switch {
	case in.Enc.crossesLanes():
		traits |= aDPP
	case in.Enc == SDWA && m.DstSel != Dword, info.Format == VOP3 && (m.OpSel&OpSelDst != 0 || info.selects == 4 && info.Is(ReadsDst) && m.OpSel&4 != 0):
		traits |= aShiftedResult
	case traits&aVMEM != 0 && info.Access.Kind >= Store && info.Format != MIMG:
		// A buffer store whose offset is in an SGPR has time to read its data.
		if memory := in.Memory(); memory.Data[0].Size > 2 && memory.Offset.Kind != Register {
			traits |= aWideStore
		}
	}
	return traits
}

package waits

// This file works around the faults of RDNA that last until something cures them, however
// far apart the two instructions are. Each keeps a few sets of registers along the wave graph.

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// suspects is what a workaround remembers. Each gives the sets its own meaning; paths unite them.
type suspects [3]mir.RegSet

// remedy asks for an instruction to come first, with a reason that completes "it ...".
type remedy func(cure isa.Inst, reason string)

// workaround moves past one instruction. It is also shown the cures that it asks for.
type workaround struct {
	erratum machine.Erratum
	pass    func(s *suspects, in *isa.Inst, ask remedy)
	// unknown is what holds after code that is not known.
	unknown suspects
}

var (
	numberedSGPRs = mir.Run(mir.Reg(isa.S0), int(isa.VCCHi)+1) // with vcc
	vcc           = mir.Run(mir.Reg(isa.VCC), 2)
	exec          = mir.Run(mir.Reg(isa.Exec), 2)
	allScalars    = mir.Run(mir.Reg(isa.S0), isa.NumScalars).Minus(mir.Run(mir.Reg(isa.Null), 1))
	none          mir.RegSet
)

var workarounds = [...]workaround{
	{machine.MemoryReadsLate, lateReads, suspects{}}, // a function starts and ends with a wait
	{machine.LDSBranchMemory, accessesAcrossBranches, suspects{}},
	{machine.StaleMask, staleScalars(masksOf, true), suspects{numberedSGPRs}},
	{machine.StaleSGPR, staleScalars(pairsOf, false), suspects{numberedSGPRs}},
	{machine.PartialForwarding, partialForwarding, suspects{}},
}

func workAround(f *machine.Function) {
	for i := range workarounds {
		if w := &workarounds[i]; f.Suffers(w.erratum) {
			start := &fault{f: f, workaround: w}
			if !f.StartsWave() {
				start.suspects = w.unknown
			}
			solve(f, start)
		}
	}
}

// fault is the state of one workaround.
type fault struct {
	f *machine.Function
	*workaround
	suspects

	// These serve each step in turn, which would otherwise allocate them.
	code    []isa.Inst
	cure    remedy
	patient *mir.Inst // where cures go, or nil
}

func (s *fault) clone() *fault { return &fault{f: s.f, workaround: s.workaround, suspects: s.suspects} }

func (s *fault) become(other *fault) { s.suspects = other.suspects }

func (s *fault) merge(other *fault) bool {
	before := s.suspects
	for i, set := range other.suspects {
		s.suspects[i] = s.suspects[i].Union(set)
	}
	return s.suspects != before
}

func (s *fault) step(inst *mir.Inst, insert bool) {
	if s.cure == nil {
		s.cure = func(cure isa.Inst, reason string) {
			s.pass(&s.suspects, &cure, nil)
			if s.patient != nil {
				insertCure(s.f, s.patient, cure, reason)
			}
		}
	}
	if s.code, s.patient = appendHardware(s.code[:0], inst), nil; insert {
		s.patient = inst
	}
	for i := range s.code {
		in := &s.code[i]
		s.pass(&s.suspects, in, s.cure)
		if in.Info().Is(isa.Call) {
			s.merge(&fault{suspects: s.unknown})
		}
	}
}

func registersOf(operands []isa.Operand) (set mir.RegSet) {
	for _, o := range operands {
		if o.Kind == isa.Register {
			set.Add(mir.Reg(o.Reg), int(o.Size))
		}
	}
	return set
}

func withImplicit(set mir.RegSet, implicit isa.Implicit) mir.RegSet {
	if implicit&isa.WithVCC != 0 {
		set = set.Union(vcc)
	}
	if implicit&isa.WithExec != 0 {
		set = set.Union(exec)
	}
	if implicit&isa.WithM0 != 0 {
		set.Add(mir.Reg(isa.M0), 1)
	}
	return set
}

func readBy(in *isa.Inst) mir.RegSet {
	set := withImplicit(registersOf(in.Srcs()), in.Info().Reads)
	if in.Info().Is(isa.ReadsDst) {
		set = set.Union(registersOf(in.Dst[:1]))
	}
	if in.Y != nil {
		return set.Union(readBy(in.Y))
	}
	return set
}

func writtenBy(in *isa.Inst) mir.RegSet {
	set := withImplicit(registersOf(in.Dst[:]), in.Info().Writes)
	if in.Y != nil {
		return set.Union(writtenBy(in.Y))
	}
	return set
}

func meet(a, b mir.RegSet) bool {
	for i := range a {
		if a[i]&b[i] != 0 {
			return true
		}
	}
	return false
}

func drains(in *isa.Inst, d isa.Dependence) bool {
	return in.Op == isa.SWaitcntDepctr && d.In(in.Src[0].Value) == 0
}

func isVectorAccess(format isa.Format) bool { return format == isa.DS || format.IsVMEM() }

// lateReads keeps the SGPRs that vector and scalar memory instructions may have yet to read.
func lateReads(s *suspects, in *isa.Inst, ask remedy) {
	byVector, byScalar, format := &s[0], &s[1], in.Info().Format
	switch written := writtenBy(in); {
	case (format.IsSALU() || format == isa.SMEM) && meet(written, *byVector):
		ask(in.Set.Drain(isa.VMEMReadsSource), "overwrites an SGPR that a vector memory instruction may have yet to read")
	case format.IsVALU() && meet(written, *byScalar):
		ask(in.Set.New(isa.SMovB32, isa.R(isa.Null, 1), isa.Imm(0)), "overwrites an SGPR that a scalar load may have yet to read")
	}
	wait, isWait := in.Wait()
	switch {
	case format.IsVALU(), drains(in, isa.VMEMReadsSource), in.Op == isa.SWaitcnt && in.Src[0].Value == 0:
		*byVector = none
	case isVectorAccess(format):
		*byVector = byVector.Union(readBy(in).Intersect(allScalars))
	case format == isa.SMEM:
		*byScalar = byScalar.Union(readBy(in))
	}
	if wait[isa.LGKMCnt] == 0 || format.IsSALU() && format != isa.SOPP && !isWait {
		*byScalar = none
	}
}

// accessesAcrossBranches keeps the kind of the last access, as a set of one or two stand-in registers, before and after a branch.
func accessesAcrossBranches(s *suspects, in *isa.Inst, ask remedy) {
	last, beforeBranch, info := &s[0], &s[1], in.Info()
	switch wait, _ := in.Wait(); {
	case wait[isa.VSCnt] == 0:
		*last, *beforeBranch = none, none
	case info.Is(isa.Branch):
		*beforeBranch = beforeBranch.Union(*last)
	case isVectorAccess(info.Format) && info.Format != isa.FLAT:
		kind := mir.Run(0, 1)
		if info.Format == isa.DS {
			kind = mir.Run(1, 1)
		}
		if beforeBranch.Minus(kind) != none {
			ask(in.Set.New(isa.SWaitcntVscnt, isa.R(isa.Null, 1), isa.Imm(0)), "follows a branch that follows an access of the other memory")
		}
		*last, *beforeBranch = kind, none
	}
}

// masksOf returns the lane masks that a VALU instruction reads.
func masksOf(in *isa.Inst) mir.RegSet {
	set := withImplicit(none, in.Info().Reads)
	for i, slot := range in.Info().Src {
		if slot.Type == isa.LaneMask {
			set = set.Union(registersOf(in.Src[i : i+1]))
		}
	}
	return set.Intersect(numberedSGPRs)
}

// pairsOf returns the aligned pairs of SGPRs of which an instruction reads any.
func pairsOf(in *isa.Inst) (set mir.RegSet) {
	for r := range readBy(in).Intersect(numberedSGPRs).All() {
		set.Add(r&^1, 2)
	}
	return set
}

// staleScalars keeps the SGPRs that VALU instructions have put at risk, and those of them that either unit has written since.
// Unless anyReader is set, memory instructions read them safely, and the scalar unit waits for the vector unit by itself.
func staleScalars(endangers func(*isa.Inst) mir.RegSet, anyReader bool) func(*suspects, *isa.Inst, remedy) {
	return func(s *suspects, in *isa.Inst, ask remedy) {
		atRisk, bySALU, byVALU, format := &s[0], &s[1], &s[2], in.Info().Format
		const reason = "may read an old value of an SGPR that was written after a VALU instruction read it"
		read, leaves := readBy(in), in.Op == isa.SSetpcB64 || in.Op == isa.SSwappcB64
		if leaves {
			read = numberedSGPRs
		}
		missesVALU := anyReader || leaves || format.IsVALU()
		if (missesVALU || format.IsSALU()) && meet(read, *bySALU) {
			ask(in.Set.Drain(isa.SALUWritesSGPR), reason)
		}
		if missesVALU && meet(read, byVALU.Minus(vcc)) {
			ask(in.Set.Drain(isa.VALUWritesSGPR), reason)
		}
		if missesVALU && meet(read, byVALU.Intersect(vcc)) {
			ask(in.Set.Drain(isa.VALUWritesVCC), reason)
		}
		switch {
		case drains(in, isa.SALUWritesSGPR):
			*bySALU = none
		case drains(in, isa.VALUWritesSGPR):
			*byVALU = byVALU.Intersect(vcc)
		case drains(in, isa.VALUWritesVCC):
			*byVALU = byVALU.Minus(vcc)
		case format.IsVALU():
			*atRisk = atRisk.Union(endangers(in))
			*byVALU = byVALU.Union(writtenBy(in).Intersect(*atRisk))
		case format.IsSALU() && !leaves:
			*byVALU = byVALU.Minus(read)
			*bySALU = bySALU.Union(writtenBy(in).Intersect(*atRisk))
		}
	}
}

// partialForwarding keeps the VGPRs that VALU instructions have written before and after the last write of EXEC.
func partialForwarding(s *suspects, in *isa.Inst, ask remedy) {
	before, after, format := &s[0], &s[1], in.Info().Format
	switch {
	case isVectorAccess(format), drains(in, isa.VALUWritesVGPR):
		*before, *after = none, none
	case format.IsVALU():
		if read := readBy(in); meet(read, *before) && meet(read, *after) {
			ask(in.Set.Drain(isa.VALUWritesVGPR), "reads results from both sides of a write of EXEC")
		}
		written := writtenBy(in).Minus(allScalars)
		*before, *after = before.Minus(written), after.Union(written)
	case meet(writtenBy(in), exec):
		*before, *after = before.Union(*after), none
	}
}

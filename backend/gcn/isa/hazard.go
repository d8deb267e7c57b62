package isa

// The hardware does not interlock some dependences; the program must put wait
// states between the two instructions. Any instruction is one wait state, and
// s_nop n is n+1. docs/simulator.md has the table of these dependences.

// Hazards remembers what the last few instructions did. The zero value has no
// hazard pending. It is comparable, so a dataflow pass can test for a fixed point.
type Hazards struct {
	// Index i is about the instruction that i wait states have followed.
	valuScalars [5]regSet
	valuVectors [2][2]regSet
	setregs     [2]uint64 // by hardware register
	storeData   [2]regSet
	saluM0      bool
}

// AnyHazards returns what may be pending just after a jump from code that is not
// known. That code has seen to the scalar registers for which settled is true.
func (s *Set) AnyHazards(settled func(Reg) bool) Hazards {
	const all = ^uint64(0)
	var h Hazards
	for r := range ExecHi + 1 {
		if !settled(r) {
			h.valuScalars[0].add(r)
		}
	}
	h.valuVectors[0], h.setregs[0] = [2]regSet{{all, all}, {all, all}}, all
	h.Wait(1) // the jump
	return h
}

// regSet is a set of 128 registers: the scalar ones, or half of the vector ones.
type regSet [2]uint64

func (s *regSet) add(r Reg)      { s[r>>6&1] |= 1 << (r & 63) }
func (s *regSet) has(r Reg) bool { return s[r>>6&1]>>(r&63)&1 != 0 }
func (s *regSet) merge(t regSet) { s[0], s[1] = s[0]|t[0], s[1]|t[1] }

func addVectors(set *[2]regSet, o *Operand) {
	for r := o.Reg; o.IsVGPR() && r < o.Reg+Reg(o.Size); r++ {
		set[r>>7&1].add(r)
	}
}

func hasVector(set *[2]regSet, o *Operand) bool {
	for r := o.Reg; o.IsVGPR() && r < o.Reg+Reg(o.Size); r++ {
		if set[r>>7&1].has(r) {
			return true
		}
	}
	return false
}

// Hazard is a dependence that still lacks wait states.
type Hazard struct {
	// Missing is how many more are needed: s_nop Missing-1 supplies them.
	Missing int
	// Reason completes "it ...", as in "reads an SGPR that a VALU instruction wrote".
	Reason string
}

func (worst *Hazard) raise(missing int, reason string) {
	if missing > worst.Missing {
		*worst = Hazard{missing, reason}
	}
}

// sinceVALU returns how many of the needed wait states are missing after a VALU write of scalar registers.
func (h *Hazards) sinceVALU(first Reg, size uint8, needed int) int {
	for age := range needed {
		for r := first; r < first+Reg(size) && r <= ExecHi; r++ {
			if h.valuScalars[age].has(r) {
				return needed - age
			}
		}
	}
	return 0
}

// Check returns the worst hazard that the instruction would meet if it came next.
func (h *Hazards) Check(in *Inst) Hazard {
	var worst Hazard
	info := in.Info()
	switch {
	case info.Format.IsVALU():
		return h.checkVALU(in)
	case info.Format.IsVMEM():
		for i := range info.Src {
			if o := &in.Src[i]; o.IsScalarReg() {
				worst.raise(h.sinceVALU(o.Reg, o.Size, 5), "reads an SGPR that a VALU instruction wrote")
			}
		}
	case len(info.Src) > 0 && info.Src[0].Type == HWRegField:
		for age, written := range h.setregs {
			if written>>UnpackHWReg(in.Src[0].Value).ID&1 != 0 {
				worst.raise(len(h.setregs)-age, "uses a hardware register that s_setreg wrote")
			}
		}
	case h.saluM0 && info.Reads&^info.Writes&WithM0 != 0 && in.Op != DsAppend && in.Op != DsConsume:
		worst.raise(1, "uses m0, which a scalar instruction wrote")
	}
	return worst
}

func (h *Hazards) checkVALU(in *Inst) Hazard {
	var worst Hazard
	info := in.Info()
	if hasVector(&h.storeData, &in.Dst[0]) {
		worst.raise(1, "overwrites the data of a store of more than 64 bits")
	}
	if info.Reads&WithVCC != 0 {
		worst.raise(h.sinceVALU(VCC, 2, 4), "reads vcc, which a VALU instruction wrote")
	}
	if lane := &in.Src[1]; (in.Op == VReadlaneB32 || in.Op == VWritelaneB32) && lane.Kind == Register {
		worst.raise(h.sinceVALU(lane.Reg, 1, 4), "selects its lane with an SGPR that a VALU instruction wrote")
	}
	for i := range info.Src {
		switch in.Src[i].Reg {
		case VCCZ:
			worst.raise(h.sinceVALU(VCC, 2, 5), "reads vccz after a VALU instruction wrote vcc")
		case ExecZ:
			worst.raise(h.sinceVALU(Exec, 2, 5), "reads execz after a VALU instruction wrote exec")
		default:
		}
	}
	if in.Enc == DPP {
		worst.raise(h.sinceVALU(Exec, 2, 5), "uses DPP after a VALU instruction wrote exec")
		for age := range h.valuVectors {
			written := &h.valuVectors[age]
			if hasVector(written, &in.Src[0]) || hasVector(written, &in.Src[1]) || info.Is(ReadsDst) && hasVector(written, &in.Dst[0]) {
				worst.raise(len(h.valuVectors)-age, "uses DPP on a VGPR that a VALU instruction wrote")
			}
		}
	}
	return worst
}

// Wait lets n wait states pass.
func (h *Hazards) Wait(n int) {
	for range min(n, len(h.valuScalars)) {
		s := &h.valuScalars
		s[4], s[3], s[2], s[1], s[0] = s[3], s[2], s[1], s[0], regSet{}
		h.valuVectors[1], h.valuVectors[0] = h.valuVectors[0], [2]regSet{}
		h.setregs[1], h.setregs[0] = h.setregs[0], 0
		h.storeData, h.saluM0 = [2]regSet{}, false
	}
}

// Issue records that the instruction has executed.
func (h *Hazards) Issue(in *Inst) {
	if in.Op == SNop {
		h.Wait(int(in.Src[0].Value&15) + 1)
		return
	}
	h.Wait(1)
	switch info := in.Info(); {
	case info.Format.IsVALU():
		for i := range info.Dst {
			o := &in.Dst[i]
			addVectors(&h.valuVectors[0], o)
			for r := o.Reg; o.IsScalarReg() && r < o.Reg+Reg(o.Size); r++ {
				h.valuScalars[0].add(r)
			}
		}
		if in.Op == VSwapB32 {
			addVectors(&h.valuVectors[0], &in.Src[0])
		}
		if info.Writes&WithExec != 0 {
			h.valuScalars[0].add(Exec)
		}
	case in.Op == SSetregB32 || in.Op == SSetregImm32B32:
		h.setregs[0] = 1 << UnpackHWReg(in.Src[0].Value).ID
	case info.Format.IsSALU():
		h.saluM0 = info.Writes&WithM0 != 0 || in.Dst[0].Reg == M0
	case info.Format.IsVMEM() && info.Access.Kind != Load:
		// A buffer store whose offset is in an SGPR has time to read its data.
		if m := in.Memory(); m.Data[0].Size > 2 && m.Offset.Kind != Register {
			addVectors(&h.storeData, m.Data[0])
		}
	}
}

// Merge adds the hazards pending on another path into the same point, and reports whether any is new.
func (h *Hazards) Merge(other *Hazards) (changed bool) {
	before := *h
	for age := range h.valuScalars {
		h.valuScalars[age].merge(other.valuScalars[age])
	}
	for i := range 2 {
		h.valuVectors[0][i].merge(other.valuVectors[0][i])
		h.valuVectors[1][i].merge(other.valuVectors[1][i])
		h.storeData[i].merge(other.storeData[i])
		h.setregs[i] |= other.setregs[i]
	}
	h.saluM0 = h.saluM0 || other.saluM0
	return *h != before
}

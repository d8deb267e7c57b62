package machine

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// Erratum is a fault of some CPUs that the code must work around. The hazards that the manuals state stand in isa.
type Erratum uint8

// The errata.
const (
	// FewInitialSGPRs: a wave of 32 lanes must start with at least 16 SGPRs filled.
	FewInitialSGPRs Erratum = iota
	// WideProductOverlap: the result of v_mad_u64_u32 and v_mad_i64_i32 must not overlap a source.
	WideProductOverlap
	// IgnoredTrap: s_trap 2 does nothing in a privileged wave.
	IgnoredTrap
	// FlatOffset: a flat access of global memory ignores its offset.
	FlatOffset
	// MisalignedLDS: in WGP mode, an LDS access of several dwords must be aligned to its size.
	MisalignedLDS
	// BranchBy63: a branch goes wrong if its distance is 63 dwords.
	BranchBy63
	// ShiftByLastVGPR: a shift of 64 bits goes wrong if its amount is in the last VGPR that the wave has.
	ShiftByLastVGPR
	// UnsignedPC: s_getpc_b64 does not extend the sign of its 48 bits.
	UnsignedPC
	// MemoryReadsLate: a memory instruction may read an SGPR after a later instruction has overwritten it.
	MemoryReadsLate
	// LDSBranchMemory: an LDS access and a vector memory access go wrong with a branch between them.
	LDSBranchMemory
	// StaleMask: in a wave of 64 lanes, an SGPR that a VALU instruction read as a mask may be read too soon after its next write.
	StaleMask
	// PartialForwarding: in a wave of 64 lanes, a VALU instruction may miss a result from just before a write of EXEC.
	PartialForwarding
	// StaleSGPR: an SGPR of a pair that a VALU instruction has read may be read too soon after any later write.
	StaleSGPR
)

var (
	gfx101 = strings.Fields("gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic")
	gfx110 = strings.Fields("gfx1100 gfx1101 gfx1102 gfx1103 gfx11-generic")
	gfx11  = append(strings.Fields("gfx1150 gfx1151 gfx1152 gfx1153"), gfx110...)
	gfx120 = strings.Fields("gfx1200 gfx1201 gfx12-generic")

	affected = [...][]string{
		FewInitialSGPRs:    {"gfx1100", "gfx1102", "gfx11-generic"},
		WideProductOverlap: gfx110,
		IgnoredTrap:        gfx110,
		FlatOffset:         gfx101,
		MisalignedLDS:      gfx101,
		BranchBy63:         gfx101,
		ShiftByLastVGPR:    {"gfx90a"},
		UnsignedPC:         gfx120,
		MemoryReadsLate:    gfx101,
		LDSBranchMemory:    gfx101,
		StaleMask:          gfx11,
		PartialForwarding:  gfx11,
		StaleSGPR:          gfx120,
	}
)

var onlyInWavesOf = map[Erratum]int{FewInitialSGPRs: 32, StaleMask: 64, PartialForwarding: 64}

// Suffers reports whether the function's CPU has an erratum.
func (f *Function) Suffers(e Erratum) bool {
	lanes := onlyInWavesOf[e]
	return slices.Contains(affected[e], f.CPU.Name) && (lanes == 0 || lanes == f.CPU.WaveSize)
}

// MayShiftWrongly reports whether an instruction is at risk of [ShiftByLastVGPR], depending on its registers.
func (f *Function) MayShiftWrongly(c *mir.Content) bool {
	op := isa.Op(c.Op)
	return (op == isa.VLshlrevB64 || op == isa.VLshrrevB64 || op == isa.VAshrrevI64) && c.Args[0].Class.Bank == mir.Vector && f.Suffers(ShiftByLastVGPR)
}

// NeedsOwnResult reports whether an erratum keeps an instruction's first result apart from its arguments.
func (f *Function) NeedsOwnResult(c *mir.Content) bool {
	op := isa.Op(c.Op)
	return (op == isa.VMadU64U32 || op == isa.VMadI64I32) && f.Suffers(WideProductOverlap) || f.MayShiftWrongly(c)
}

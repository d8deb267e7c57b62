package machine

import (
	"slices"
	"strings"
)

// Erratum is a fault of some CPUs that the code must work around. Those that are hazards stand in isa.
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
	// UnsignedPC: s_getpc_b64 does not extend the sign of its 48 bits.
	UnsignedPC
)

var (
	gfx101 = strings.Fields("gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic")
	gfx110 = strings.Fields("gfx1100 gfx1101 gfx1102 gfx1103 gfx11-generic")

	affected = [...][]string{
		FewInitialSGPRs:    {"gfx1100", "gfx1102", "gfx11-generic"},
		WideProductOverlap: gfx110,
		IgnoredTrap:        gfx110,
		FlatOffset:         gfx101,
		MisalignedLDS:      gfx101,
		BranchBy63:         gfx101,
		UnsignedPC:         {"gfx1200", "gfx1201", "gfx12-generic"},
	}
)

// Suffers reports whether the function's CPU has an erratum.
func (f *Function) Suffers(e Erratum) bool { return slices.Contains(affected[e], f.CPU.Name) }

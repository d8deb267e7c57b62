// Package target describes what a compilation is for and how it is to run: the
// CPUs, the function attributes that tune code for them, the options and the bug
// switches.
package target

import (
	"slices"
	"strings"

	"wavestep/ir/suggest"
)

// Arch is a family of CPUs with one back end, as a triple spells it.
type Arch string

// The architectures.
const (
	GCN  Arch = "amdgcn"
	R600 Arch = "r600"
)

// ArchOf returns the architecture that a triple names, which may be neither of those.
func ArchOf(triple string) Arch {
	arch, _, _ := strings.Cut(triple, "-")
	return Arch(arch)
}

// Generation is a revision of the instruction set. Later ones compare greater.
type Generation uint8

// The generations.
const (
	R6xx Generation = iota
	R7xx
	Evergreen
	NorthernIslands
	GFX6
	GFX7
	GFX8
	GFX9
	GFX10
	GFX11
	GFX12
)

// Features is a set of abilities that differ between CPUs.
type Features uint32

// The features.
const (
	Insts16      Features = 1 << iota // 16-bit integer and half arithmetic
	Packed16                          // two 16-bit lanes in one instruction
	PackedF32                         // two float lanes in one instruction
	MadF32                            // v_mad_f32 and v_mac_f32
	FastFMA                           // v_fma_f32 runs at full rate
	FP64                              // double arithmetic
	FractBug                          // v_fract can return 1.0
	FlatInsts                         // flat_load and flat_store
	GlobalInsts                       // global_load and global_store
	AccRegisters                      // the matrix unit's AGPRs
	AlignedVGPRs                      // tuples of VGPRs start at an even register
	PackedIDs                         // the three work-item IDs arrive in v0
	FlatScratch                       // private memory is reached by scratch_*, which the hardware sets up
	ScalarBytes                       // scalar loads of 8 and 16 bits
	Wave32                            // waves of 32 lanes as well as 64
	SRAMECC                           // error correction of its SRAM is a mode that code may ask for
	WGPs                              // a work-group spreads over two compute units, unless in CU mode
	CUMode                            // a mode: a work-group stays on one compute unit of its WGP
	SplitGroups                       // a mode: the waves of a work-group may run on different compute units
)

// featureNames are the spellings in "target-features" that change a CPU.
var featureNames = map[string]Features{
	"16-bit-insts": Insts16, "vop3p": Packed16, "packed-fp32-ops": PackedF32,
	"mad-mac-f32-insts": MadF32, "fast-fmaf": FastFMA, "cumode": CUMode, "tgsplit": SplitGroups,
}

// CPU is one processor in one wave size. Treat it as read-only.
type CPU struct {
	Name       string
	aliases    []string
	Assumed    bool // neither the input nor the user named it
	Generation Generation
	Features   Features
	WaveSize   int // lanes in a wave
	MaxWaves   int // waves that one SIMD can hold

	VGPRs       int // that one wave can name; on R600, registers of four channels
	VGPRFile    int // that the waves of a SIMD share
	VGPRGranule int // VGPRs are handed out in multiples of this
	SGPRs       int // that one wave can name, vcc and its kin aside
	LDSBytes    int // that one work-group can use

	WaveVGPRs  int // that one wave can be given, with AGPRs and those that only a mode switch reaches
	FixedSGPRs int // that every wave is given, to avoid a fault of the hardware; mostly 0
	Unit       Unit

	modes            string // features that all its functions get; see [CPU.InModes]
	hasAllIntrinsics bool   // that the input names; see [AssumeFor]
}

// Unit is the part of a GPU that holds whole work-groups: a compute unit, or the two of a WGP.
type Unit struct {
	SIMDs, Barriers int
	LDSBytes        int
}

func (c *CPU) String() string { return c.Name }

// Label returns the name for people, which says so if the CPU is assumed.
func (c *CPU) Label() string {
	if c.Assumed {
		return c.Name + " (assumed)"
	}
	return c.Name
}

// AsAssumed returns a copy that is marked as assumed.
func (c *CPU) AsAssumed() *CPU {
	assumed := *c
	assumed.Assumed = true
	return &assumed
}

// Arch returns the CPU's architecture.
func (c *CPU) Arch() Arch {
	if c.Generation < GFX6 {
		return R600
	}
	return GCN
}

// Has reports whether the CPU has all of some features.
func (c *CPU) Has(features Features) bool { return c.Features&features == features }

// SharesVectorFile reports whether AGPRs and VGPRs come from one file.
func (c *CPU) SharesVectorFile() bool { return c.Has(AccRegisters | AlignedVGPRs) }

// InWGPMode reports whether a work-group runs on both compute units of a WGP.
func (c *CPU) InWGPMode() bool { return c.Has(WGPs) && !c.Has(CUMode) }

// SpreadsGroups reports whether the waves of a work-group may have different first-level caches.
func (c *CPU) SpreadsGroups() bool {
	return c.InWGPMode() || c.SharesVectorFile() && c.Has(SplitGroups)
}

// HasXNACK reports whether the CPU can run memory instructions again after a page fault: gfx9 and gfx10.1 can.
func (c *CPU) HasXNACK() bool { return c.Generation == GFX9 || c.Generation == GFX10 && c.Has(MadF32) }

// CPUs lists every CPU, oldest first.
func CPUs() []*CPU { return slices.Clone(cpus) }

// Lookup returns the CPU with a name or an alias.
func Lookup(name string) (*CPU, error) {
	if i := slices.IndexFunc(cpus, func(c *CPU) bool { return c.Name == name || slices.Contains(c.aliases, name) }); i >= 0 {
		return cpus[i], nil
	}
	var names []string
	for _, c := range cpus {
		names = append(append(names, c.Name), c.aliases...)
	}
	return nil, suggest.Unknown("CPU", name, names, "names look like gfx900, gfx1100, tahiti or redwood")
}

// InMode returns the CPU as it runs waves of so many lanes, with each work-group on one compute unit or not.
func (c *CPU) InMode(waveSize int, cuMode bool) *CPU {
	if waveSize > c.WaveSize {
		c = c.withFeatures("+wavefrontsize64")
	}
	if cuMode {
		c = c.withFeatures("+cumode")
	}
	return c
}

// withFeatures applies a list such as "+wavefrontsize64,-vop3p" to a copy of the CPU.
func (c *CPU) withFeatures(list string) *CPU {
	if list == "" {
		return c
	}
	tuned := *c
	for entry := range strings.SplitSeq(list, ",") {
		if name, on := strings.CutPrefix(entry, "+"); on {
			tuned.Features |= featureNames[name]
		} else {
			tuned.Features &^= featureNames[strings.TrimPrefix(entry, "-")]
		}
		if entry == "+wavefrontsize64" && tuned.Has(Wave32) && tuned.WaveSize == 32 {
			// Twice the lanes make each register twice as large.
			tuned.WaveSize, tuned.VGPRFile, tuned.VGPRGranule = 64, c.VGPRFile/2, c.VGPRGranule/2
		}
		if entry == "+cumode" && c.Has(WGPs) {
			tuned.Unit = Unit{c.Unit.SIMDs / 2, c.Unit.Barriers / 2, c.Unit.LDSBytes / 2}
		} else if entry == "-cumode" {
			tuned.Unit = c.Unit
		}
	}
	return &tuned
}

// modeFeatures are the features that choose how a GPU runs a work-group.
var modeFeatures = []string{"wavefrontsize64", "cumode", "tgsplit"}

// InModes returns a copy in the modes that a list such as "+wavefrontsize64,+cumode" names; other features
// are ignored. As [Options.CPU] it hands them to each function for that CPU, as llc's -mattr does.
func (c *CPU) InModes(list string) *CPU {
	modes := slices.DeleteFunc(strings.Split(list, ","), func(entry string) bool {
		return !slices.Contains(modeFeatures, strings.TrimLeft(entry, "+-"))
	})
	if len(modes) == 0 {
		return c
	}
	tuned := c.withFeatures(strings.Join(modes, ","))
	tuned.modes = strings.Join(modes, ",")
	return tuned
}

// Occupancy returns how many waves the register files hold when each uses so many registers.
// The SGPRs include vcc and the other reserved ones. The answer is at least 1.
// A function's occupancy has other limits too, which analysis.Residency adds.
func (c *CPU) Occupancy(vgprs, sgprs int) int {
	waves := c.MaxWaves
	for waves > 1 {
		if maxVGPRs, maxSGPRs := c.Budget(waves); vgprs <= maxVGPRs && sgprs <= maxSGPRs {
			break
		}
		waves--
	}
	return waves
}

// reservedSGPRs is the room for vcc, flat_scratch and xnack_mask beyond CPU.SGPRs.
const reservedSGPRs = 6

// The most SGPRs that allow so many waves, where that is a limit.
var (
	gfx6SGPRBudget = map[int]int{10: 48, 9: 56, 8: 64, 7: 72, 6: 80}
	gfx8SGPRBudget = map[int]int{10: 80, 9: 88, 8: 100}
)

// Budget is the inverse of Occupancy: the most registers that still allow so many waves.
func (c *CPU) Budget(waves int) (vgprs, sgprs int) {
	waves = min(max(waves, 1), c.MaxWaves)
	vgprs = min(c.VGPRFile/waves/c.VGPRGranule*c.VGPRGranule, c.WaveVGPRs)
	switch c.Generation {
	case GFX6, GFX7:
		sgprs = gfx6SGPRBudget[waves]
	case GFX8, GFX9:
		sgprs = gfx8SGPRBudget[waves]
	}
	if sgprs == 0 {
		sgprs = c.SGPRs + reservedSGPRs
	}
	return vgprs, sgprs
}

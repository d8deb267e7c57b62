package analysis

import (
	"fmt"

	"wavestep/ir"
	"wavestep/ir/target"
)

// Limit names what keeps more waves from running at once.
type Limit string

// The limits on occupancy.
const (
	ByHardware  Limit = "the hardware"
	ByVGPRs     Limit = "VGPRs"
	BySGPRs     Limit = "SGPRs"
	ByLDS       Limit = "LDS"
	ByGroupSize Limit = "group size" // the slots left over are too few for a whole group
	ByBarriers  Limit = "barriers"   // each group of several waves takes one
	ByAttribute Limit = "amdgpu-waves-per-eu"
)

// Resource returns what a programmer would change: registers, LDS, the group size or the attribute.
func (l Limit) Resource() string {
	switch l {
	case ByVGPRs, BySGPRs:
		return "registers"
	case ByBarriers:
		return string(ByGroupSize)
	}
	return string(l)
}

// Occupancy is how many waves run on one SIMD at once, and why no more do. The zero value is an unknown one.
type Occupancy struct {
	Waves int
	Limit Limit
}

func (o Occupancy) String() string {
	return fmt.Sprintf("%s a SIMD, limited by %s", counted(o.Waves, "wave"), o.Limit)
}

func (o Occupancy) atMost(waves int, limit Limit) Occupancy {
	if waves < o.Waves {
		return Occupancy{waves, limit}
	}
	return o
}

// Residency is all that decides a function's occupancy besides its registers.
type Residency struct {
	cpu     *target.CPU
	ceiling Occupancy
	// Required is how many waves must fit on a SIMD, which sets the budget of registers.
	Required int
	// Requested says whether "amdgpu-waves-per-eu" sets Required. Otherwise the largest work-group does.
	Requested bool
}

// NewResidency describes a function whose work-groups each take so much LDS.
func NewResidency(cpu *target.CPU, g *ir.Global, ldsBytes int64) *Residency {
	r := &Residency{cpu: cpu, ceiling: Occupancy{cpu.MaxWaves, ByHardware}, Required: 1}
	if cpu.Arch() == target.R600 {
		return r
	}
	smallest, largest := cpu.WavesPerGroup(g)
	r.ceiling = groupOccupancy(cpu, smallest, largest, ldsBytes)
	r.Required = cpu.LeastWaves(g)
	// A request is void if the work-groups do not allow its minimum.
	if least, most := cpu.WavesPerEU(g); least <= r.ceiling.Waves {
		r.Required, r.Requested = least, least > r.Required
		// Waves are kept out by asking for VGPRs, so the maximum is only as fine as their granule.
		padded, _ := cpu.Budget(most)
		r.ceiling = r.ceiling.atMost(cpu.Occupancy(padded, 0), ByAttribute)
	}
	return r
}

// GroupResidency describes a finished kernel by the bounds on the work-items of its groups, and the LDS that each takes.
func GroupResidency(cpu *target.CPU, smallest, largest int, ldsBytes int64) *Residency {
	return &Residency{cpu: cpu, Required: 1, ceiling: groupOccupancy(cpu, divideUp(smallest, cpu.WaveSize), divideUp(largest, cpu.WaveSize), ldsBytes)}
}

// Occupancy returns the occupancy of code that takes some registers, vcc and its kin among them.
// It is the figure that llc prints. So it has the best of the sizes that a work-group
// may have, counts LDS to the byte, and does not round the waves that registers allow down to whole groups.
func (r *Residency) Occupancy(used Registers) Occupancy {
	used = used.Folded(r.cpu)
	o := r.ceiling.atMost(r.cpu.Occupancy(0, max(used.SGPRs, r.cpu.FixedSGPRs)), BySGPRs)
	return o.atMost(r.cpu.Occupancy(used.VGPRs, 0), ByVGPRs)
}

// groupOccupancy returns what whole work-groups allow, whose sizes are given in waves.
func groupOccupancy(cpu *target.CPU, smallest, largest int, ldsBytes int64) Occupancy {
	slots := cpu.MaxWaves * cpu.Unit.SIMDs
	waves := func(barriers, ldsShares int) int {
		groups := func(size int) int {
			if size == 1 { // it needs no barrier
				return min(slots, ldsShares)
			}
			return min(slots/size, barriers, ldsShares)
		}
		// The candidates are the largest groups, and the largest of which as many fit as of the smallest.
		filled := groups(largest) * largest
		if n := groups(smallest); n*smallest > filled {
			filled = n * min(slots/n, largest)
		}
		return max(divideUp(filled, cpu.Unit.SIMDs), 1)
	}
	ldsShares := slots
	if ldsBytes > 0 {
		ldsShares = cpu.Unit.LDSBytes / int(ldsBytes)
	}
	o := Occupancy{waves(cpu.Unit.Barriers, ldsShares), ByHardware}
	switch {
	case o.Waves < waves(cpu.Unit.Barriers, slots):
		o.Limit = ByLDS
	case o.Waves < waves(slots, slots):
		o.Limit = ByBarriers
	case o.Waves < cpu.MaxWaves:
		o.Limit = ByGroupSize
	}
	return o
}

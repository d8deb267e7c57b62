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
	cpu               *target.CPU
	smallest, largest int // the waves of a work-group
	ldsBytes          int64
	asked             int // the most waves that "amdgpu-waves-per-eu" lets in
	ceiling           Occupancy
	// Required is how many waves must fit on a SIMD, which sets the budget of registers.
	Required int
	// Requested says whether "amdgpu-waves-per-eu" sets Required. Otherwise the largest work-group does.
	Requested bool
}

// NewResidency describes a function whose work-groups each take so much LDS.
func NewResidency(cpu *target.CPU, g *ir.Global, ldsBytes int64) *Residency {
	smallest, largest := cpu.WavesPerGroup(g)
	r := newResidency(cpu, smallest, largest, ldsBytes)
	if cpu.Arch() == target.R600 {
		return r
	}
	r.Required = cpu.LeastWaves(g)
	// A request is void if the work-groups do not allow its minimum.
	if least, most := cpu.WavesPerEU(g); least <= r.ceiling.Waves {
		r.Required, r.Requested = least, least > r.Required
		// Waves are kept out by asking for VGPRs, so the maximum is only as fine as their granule.
		padded, _ := cpu.Budget(most)
		r.asked = cpu.Occupancy(padded, 0)
		r.settle()
	}
	return r
}

// GroupResidency describes a finished kernel by the bounds on the work-items of its groups, and the LDS that each takes.
func GroupResidency(cpu *target.CPU, smallest, largest int, ldsBytes int64) *Residency {
	return newResidency(cpu, divideUp(smallest, cpu.WaveSize), divideUp(largest, cpu.WaveSize), ldsBytes)
}

func newResidency(cpu *target.CPU, smallest, largest int, ldsBytes int64) *Residency {
	r := &Residency{cpu: cpu, smallest: smallest, largest: largest, ldsBytes: ldsBytes, asked: cpu.MaxWaves, Required: 1}
	r.settle()
	return r
}

func (r *Residency) settle() {
	r.ceiling = Occupancy{r.cpu.MaxWaves, ByHardware}
	if r.cpu.Arch() != target.R600 {
		r.ceiling = groupOccupancy(r.cpu, r.smallest, r.largest, r.ldsBytes).atMost(r.asked, ByAttribute)
	}
}

// Dispatch is what a kernel's occupancy depends on and only its launch says.
type Dispatch struct {
	GroupSize int     // in work-items; 0 if it is not known
	LDS       *uint32 // the dynamic LDS in bytes; nil if it is not known
}

// Under returns the residency in a launch. The budget of registers stays, as the compiler knows no launch.
func (r *Residency) Under(d Dispatch) *Residency {
	r = new(*r)
	if d.GroupSize > 0 {
		r.smallest = divideUp(d.GroupSize, r.cpu.WaveSize)
		r.largest = r.smallest
	}
	if d.LDS != nil {
		r.ldsBytes += int64(*d.LDS)
	}
	r.settle()
	return r
}

// LDSBytes returns what a work-group takes, static and dynamic.
func (r *Residency) LDSBytes() int64 { return r.ldsBytes }

// NextWave is the most that a function may take for more waves to fit. What need not shrink is as it was.
type NextWave struct {
	Waves int `json:"occupancy"`
	Registers
	LDSBytes int64 `json:"lds_bytes"`
}

// Next returns the nearest step above the occupancy of some registers, or nil if neither fewer of them nor less LDS leads to one.
func (r *Residency) Next(used Registers) *NextWave {
	used = used.Folded(r.cpu)
	want, lean := r.Occupancy(used).Waves+1, *r
	for lean.ceiling.Waves < want && lean.ldsBytes > 0 {
		groups, granule := int64(r.cpu.Unit.LDSBytes)/lean.ldsBytes+1, ldsGranule(r.cpu)
		lean.ldsBytes = int64(r.cpu.Unit.LDSBytes) / groups / granule * granule
		lean.settle()
	}
	vgprs, sgprs := r.cpu.Budget(want)
	next := &NextWave{Registers: Registers{VGPRs: min(used.VGPRs, vgprs), SGPRs: min(used.SGPRs, sgprs)}, LDSBytes: lean.ldsBytes}
	next.Waves = lean.Occupancy(next.Registers).Waves
	if next.Waves < want {
		return nil
	}
	return next
}

// ldsGranule returns the size of the blocks in which the hardware hands out LDS.
func ldsGranule(cpu *target.CPU) int64 {
	if cpu.LDSBytes == 160<<10 {
		return 1280
	}
	return 512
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

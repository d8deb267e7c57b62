package schedule

import (
	"fmt"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/mir"
)

const (
	// hiddenSGPRs is the room for what this stage cannot count: lane masks, the special and stack registers, and alignment.
	hiddenSGPRs = 24
	// calleeSGPRs is about how many SGPRs a function has without saving any.
	calleeSGPRs = 24
	// elbowRoom is how many VGPRs a few wide loads take. A kernel may give up waves to have them, as long as enoughWaves remain.
	elbowRoom, enoughWaves = 12, 4
)

// occupancy relates a function's VGPRs to the waves that a SIMD holds.
type occupancy struct {
	f *machine.Function
	*analysis.Residency
}

func newOccupancy(f *machine.Function) occupancy {
	return occupancy{f, analysis.NewResidency(f.CPU, f.IR.Global(), f.Interface.LocalBytes)}
}

func (o occupancy) with(vgprs int) analysis.Occupancy {
	return o.Occupancy(analysis.Registers{VGPRs: vgprs})
}

// ample returns the pressure up to which there is no reason to lower it.
func (o occupancy) ample() int {
	vgprs, _ := o.f.CPU.Budget(o.with(0).Waves)
	return less(min(vgprs, o.usable()))
}

// usable returns how many VGPRs the function has without spilling or saving any.
func (o occupancy) usable() int {
	vgprs := min(regfile.Asked(o.f).VGPRs, o.f.Set.VGPRs)
	if !o.f.StartsWave() {
		return min(vgprs, machine.FirstSavedVGPR)
	}
	return vgprs
}

// less takes from some VGPRs those that the allocator needs to place tuples without moving any.
func less(vgprs int) int { return vgprs - 1 - vgprs/16 }

// budget is the pressure up to which instructions may move up.
type budget struct {
	// need is the peak of VGPRs in the most frugal orders, and free the most that keep its waves.
	need, free int
	waves      analysis.Occupancy
	// limit may be beyond free, and then leaves fewer waves.
	limit registers
	fewer int
}

func newBudget(f *machine.Function, need int) budget {
	o := newOccupancy(f)
	within := func(waves int) int {
		vgprs, _ := f.CPU.Budget(waves)
		return less(min(vgprs, o.usable()))
	}
	taken := min(need, regfile.Asked(f).VGPRs) // the rest is spilled
	b := budget{need: need, waves: o.with(taken)}
	b.fewer = b.waves.Waves
	if roomy := o.with(taken + elbowRoom).Waves; roomy >= enoughWaves {
		b.fewer = roomy
	}
	_, sgprs := f.CPU.Budget(b.waves.Waves)
	sgprs = min(sgprs, regfile.Asked(f).SGPRs+regfile.SpecialSGPRs) - hiddenSGPRs
	if !f.StartsWave() {
		sgprs = min(sgprs, calleeSGPRs)
	}
	b.free, b.limit = within(b.waves.Waves), registers{within(b.fewer), max(sgprs, 0)}
	return b
}

func (b budget) String() string {
	text := fmt.Sprintf("the budget for hiding latency is %d VGPRs and %d SGPRs: the code needs %d VGPRs, and this keeps %v",
		b.free, b.limit.scalar, b.need, b.waves)
	if b.limit.vector > b.free {
		text += fmt.Sprintf("; a block that gains more than %d waves lose may take %d", b.fewer, b.limit.vector)
	}
	return text
}

// registers is a count of vector registers, AGPRs among them, and of SGPRs.
type registers struct{ vector, scalar int }

func registersOf(class mir.Class) registers {
	if class.Bank == mir.Scalar {
		return registers{scalar: int(class.Size)}
	}
	return registers{vector: int(class.Size)}
}

func (r registers) plus(other registers) registers {
	return registers{r.vector + other.vector, r.scalar + other.scalar}
}

func (r registers) minus(other registers) registers {
	return registers{r.vector - other.vector, r.scalar - other.scalar}
}

func (r registers) max(other registers) registers {
	return registers{max(r.vector, other.vector), max(r.scalar, other.scalar)}
}

func (r registers) within(limit registers) bool {
	return r.vector <= limit.vector && r.scalar <= limit.scalar
}

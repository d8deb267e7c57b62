package view

import (
	"wavestep/analysis"
	"wavestep/ir/target"
)

// OccupancyStep is the most VGPRs with which so many waves fit on a SIMD.
type OccupancyStep struct{ VGPRs, Waves int }

// allowedBy returns the occupancy that a peak allows. An estimate says nothing about that.
func (v *Viewer) allowedBy(m *measurement) analysis.Occupancy {
	if !m.machine || v.src.Residency() == nil {
		return analysis.Occupancy{}
	}
	return v.src.Residency().Occupancy(packed(m.peak, v.src.CPU()))
}

// occupancySteps lists the steps that LDS, the work-groups and so many SGPRs leave to the VGPRs.
func (v *Viewer) occupancySteps(sgprs int) (steps []OccupancyStep) {
	cpu, residency := v.src.CPU(), v.src.Residency()
	if residency == nil {
		return nil
	}
	if cpu.SGPRs == 0 {
		sgprs = 0
	}
	for waves := residency.Occupancy(Registers{SGPRs: sgprs}).Waves; waves > 0; waves-- {
		if vgprs, _ := cpu.Budget(waves); len(steps) == 0 || vgprs*channels(cpu) > steps[len(steps)-1].VGPRs {
			steps = append(steps, OccupancyStep{vgprs * channels(cpu), waves})
		}
	}
	return steps
}

// channels returns how many of the VGPRs that pressure counts share one register.
func channels(cpu *target.CPU) int {
	if cpu.Arch() == target.R600 {
		return 4
	}
	return 1
}

// packed returns the registers of the hardware that a pressure takes.
func packed(r Registers, cpu *target.CPU) Registers {
	if cpu.SGPRs == 0 {
		r = Registers{VGPRs: r.VGPRs + r.SGPRs}
	}
	return Registers{VGPRs: (r.VGPRs + channels(cpu) - 1) / channels(cpu), SGPRs: r.SGPRs}
}

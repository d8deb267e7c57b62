package sim

import (
	"wavestep/analysis"
	"wavestep/backend/gcn/object"
	"wavestep/backend/gcn/timing"
)

// newModel returns the timing model for groups of at most so many waves.
func (m *Machine) newModel(k *object.Kernel, groupWaves int) *timing.Model {
	return timing.New(m.set, m.program.Code, m.residentGroups(k, groupWaves), groupWaves)
}

// residentGroups returns how many work-groups a compute unit holds at once.
func (m *Machine) residentGroups(k *object.Kernel, groupWaves int) int {
	cpu := m.set.CPU.InMode(m.waveSize, false) // the model has a whole WGP, also in CU mode
	used := analysis.Registers{VGPRs: int(k.Settings[object.NextFreeVGPR]), SGPRs: int(k.Settings[object.NextFreeSGPR])}
	if k.Metadata != nil && k.Metadata.SGPRs > 0 {
		used.SGPRs = int(k.Metadata.SGPRs) // with vcc and its kin
	}
	items, local := groupWaves*m.waveSize, int(m.dispatch.LocalSize)
	occupancy := analysis.GroupResidency(cpu, items, items, int64(local)).Occupancy(used)
	groups := occupancy.Waves * cpu.Unit.SIMDs / groupWaves
	if local > 0 {
		groups = min(groups, cpu.Unit.LDSBytes/local) // the occupancy is that of the fullest SIMD
	}
	return max(groups, 1)
}

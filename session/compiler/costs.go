package compiler

// Cost names one figure of a compilation, as users see it.
type Cost string

// The costs.
const (
	IRInstructions Cost = "IR instructions"
	PeakVGPRs      Cost = "peak VGPRs"
	PeakSGPRs      Cost = "peak SGPRs"
	VGPRs          Cost = "VGPRs"
	SGPRs          Cost = "SGPRs"
	Instructions   Cost = "instructions"
	Spills         Cost = "spills"
	ScratchBytes   Cost = "scratch bytes"
	Occupancy      Cost = "occupancy"
	Executed       Cost = "executed"
	Cycles         Cost = "estimated cycles"
)

// Costs holds those that a compilation got far enough to have.
type Costs map[Cost]int

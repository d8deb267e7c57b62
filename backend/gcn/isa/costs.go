package isa

import "wavestep/backend/gcn/isa/internal/table"

// Each number in this file names its source. docs/timing.md says where to find them.
//
//	aco     Mesa's aco_statistics.cpp, which is itself an estimate
//	calc    AMD's matrix instruction calculator
//	manual  AMD's manual or white paper for the generation
//	pyhip   latencies measured on an MI308X, in pyhip's mem_latency.md
//	trace   tinygrad's thread traces of gfx1100 and gfx1200
//	guess   none
//
// A generation keeps what it does not set from the one that it starts from. For it, that is a guess.

// Pipe is a part of a SIMD that works on one instruction at a time, whichever wave's it is.
type Pipe uint8

// The pipes.
const (
	NoPipe Pipe = iota
	ScalarPipe
	BranchPipe
	VectorPipe
	TranscendentalPipe
	MatrixPipe
	LocalPipe  // hands instructions to LDS
	MemoryPipe // hands instructions to the vector cache
	NumPipes
)

// Cost is the time that an instruction takes, in cycles.
type Cost struct {
	Pipe Pipe
	// Issue is how long it holds its wave, and Busy how long it holds the pipe.
	Issue, Busy int
	// Latency is when arithmetic can use its result. For a load, see [MemoryCosts].
	Latency int
	// Lead is how much earlier than arithmetic it needs its operands.
	Lead int
}

// Costs is the timing of a CPU.
type Costs struct {
	classes [numCostClasses]Cost
	// wmma is the cycles of a product of 16-bit, 8-bit and 4-bit elements.
	wmma [3]int
	// Lanes is the width of a vector instruction that the costs are for. A wider wave issues it twice.
	Lanes int
	// Interlocked is set if a wave can issue before its last result is ready, so that the hardware must watch its registers.
	Interlocked bool
	// Jump is what a branch adds when it is taken. Barrier is the time from the last arrival until the waves go on.
	Jump, Barrier int
	MemoryCosts
}

// MemoryCosts describes LDS and the caches. Latencies are in cycles, sizes in bytes, and rates in bytes a cycle.
type MemoryCosts struct {
	// Sharers is the number of SIMDs that share the banks of LDS and a vector cache.
	Sharers int
	// Banks are a dword wide. LocalRate is that between them and one SIMD.
	Banks, LocalLatency, LocalRate int

	LineBytes                            int
	ScalarBytes, VectorBytes, L2Bytes    int
	ScalarHit, ScalarL2                  int
	VectorHit, VectorL2, Store, Uncached int
	VectorRate, L2Rate, UncachedRate     int
}

var vegaCosts = Costs{
	classes: [...]Cost{
		costControl:        {NoPipe, 4, 0, 0, 0},        // aco
		costHint:           {NoPipe, 4, 0, 0, 0},        // aco
		costBranch:         {BranchPipe, 4, 4, 4, 0},    // aco
		costScalar:         {ScalarPipe, 4, 4, 4, 0},    // aco
		costScalarFloat:    {ScalarPipe, 4, 4, 4, 0},    // there are none
		costScalarMemory:   {ScalarPipe, 4, 4, 0, 0},    // aco
		costLocal:          {LocalPipe, 4, 4, 0, 0},     // aco
		costMemory:         {MemoryPipe, 4, 4, 0, 0},    // aco
		costVector:         {VectorPipe, 4, 4, 4, 0},    // aco
		costWide:           {VectorPipe, 8, 8, 8, 0},    // aco
		costConvert:        {VectorPipe, 16, 16, 16, 0}, // aco
		costMultiply:       {VectorPipe, 16, 16, 16, 0}, // aco
		costTranscendental: {VectorPipe, 16, 16, 16, 0}, // aco
		costDoubleConvert:  {VectorPipe, 16, 16, 16, 0}, // aco
		costDoubleAdd:      {VectorPipe, 32, 32, 32, 0}, // aco
		costDouble:         {VectorPipe, 64, 64, 64, 0}, // aco
		costDoubleRoot:     {VectorPipe, 64, 64, 64, 0}, // aco
		costMatrix:         {MatrixPipe, 4, 0, 0, 0},    // guess; Inst.Passes has the rest, from calc and manual
	},
	Lanes:   64, // manual
	Jump:    16, // guess
	Barrier: 20, // guess, after RDNA
	MemoryCosts: MemoryCosts{
		Sharers:      4,        // manual
		Banks:        32,       // manual
		LocalLatency: 48,       // pyhip: 50 with the two cycles in the banks
		LocalRate:    64,       // pyhip
		LineBytes:    64,       // manual
		ScalarBytes:  16 << 10, // guess
		VectorBytes:  16 << 10, // manual: half of CDNA 3's
		L2Bytes:      2 << 20,  // guess: it differs between products
		ScalarHit:    30,       // aco
		ScalarL2:     200,      // aco
		VectorHit:    120,      // guess
		VectorL2:     320,      // aco, which has it for every vector access
		Store:        320,      // aco
		Uncached:     650,      // pyhip: 500 to 800
		VectorRate:   64,       // guess
		L2Rate:       64,       // guess
		UncachedRate: 32,       // pyhip
	},
}

var (
	vega20Costs = vegaCosts.withDoubles(8) // manual, for gfx908; guess for gfx906
	cdna2Costs  = vegaCosts.withDoubles(4) // manual
	cdna3Costs  = cdna2Costs.with(func(c *Costs) {
		c.LineBytes = 128        // manual
		c.VectorBytes = 32 << 10 // manual
		c.L2Bytes = 4 << 20      // manual
		c.VectorRate = 128       // guess
		c.L2Rate = 128           // manual
	})
	cdna4Costs = cdna3Costs.with(func(c *Costs) {
		c.Banks = 64      // manual
		c.LocalRate = 128 // guess: doubled with the banks
	})
)

var rdnaCosts = Costs{
	classes: [...]Cost{
		costControl:        {NoPipe, 1, 0, 0, 0},              // aco, trace
		costHint:           {NoPipe, 0, 0, 0, 0},              // manual, for s_delay_alu; guess for s_waitcnt_depctr
		costBranch:         {BranchPipe, 1, 3, 2, 8},          // aco; the lead from trace
		costScalar:         {ScalarPipe, 1, 1, 2, 0},          // aco
		costScalarFloat:    {ScalarPipe, 1, 1, 4, 0},          // aco
		costScalarMemory:   {ScalarPipe, 1, 1, 0, 0},          // aco
		costLocal:          {LocalPipe, 1, 1, 0, 13},          // aco; the lead from trace
		costMemory:         {MemoryPipe, 1, 1, 0, 13},         // aco; the lead from trace
		costVector:         {VectorPipe, 1, 1, 5, 0},          // aco
		costWide:           {VectorPipe, 1, 2, 6, 0},          // aco
		costConvert:        {VectorPipe, 1, 1, 5, 0},          // aco
		costMultiply:       {VectorPipe, 1, 4, 8, 0},          // aco
		costTranscendental: {TranscendentalPipe, 1, 4, 10, 0}, // aco
		costDoubleConvert:  {VectorPipe, 1, 16, 22, 0},        // aco
		costDoubleAdd:      {VectorPipe, 1, 16, 22, 0},        // aco
		costDouble:         {VectorPipe, 1, 16, 22, 0},        // aco
		costDoubleRoot:     {VectorPipe, 1, 16, 24, 0},        // aco
		costMatrix:         {VectorPipe, 1, 0, 4, 0},          // aco; wmma adds to it
	},
	wmma:        [...]int{32, 32, 16}, // calc
	Lanes:       32,                   // manual
	Interlocked: true,                 // manual
	Jump:        8,                    // trace
	Barrier:     20,                   // trace
	MemoryCosts: MemoryCosts{
		Sharers:      2,        // manual
		Banks:        32,       // manual: for each pair of SIMDs
		LocalLatency: 31,       // trace: 32 with the cycle in the banks
		LocalRate:    128,      // guess
		LineBytes:    128,      // guess
		ScalarBytes:  16 << 10, // guess
		VectorBytes:  16 << 10, // guess
		L2Bytes:      4 << 20,  // guess: it differs between products
		ScalarHit:    30,       // aco
		ScalarL2:     200,      // aco
		VectorHit:    120,      // guess
		VectorL2:     320,      // aco, which has it for every vector access
		Store:        320,      // aco; trace has 327 to 368
		Uncached:     785,      // trace, of gfx1100
		VectorRate:   128,      // guess
		L2Rate:       128,      // guess
		UncachedRate: 32,       // guess, after CDNA
	},
}

var (
	rdna3Costs = rdnaCosts.with(func(c *Costs) {
		c.VectorBytes = 32 << 10 // guess
	})
	rdna4Costs = rdna3Costs.with(func(c *Costs) {
		c.wmma = [...]int{16, 8, 8} // calc
		c.Uncached = 1080           // trace
	})
)

func (c Costs) with(change func(*Costs)) Costs {
	change(&c)
	return c
}

// withDoubles sets the cycles in which doubles are added and multiplied.
func (c Costs) withDoubles(cycles int) Costs {
	c.classes[costDouble] = Cost{VectorPipe, cycles, cycles, cycles, 0}
	c.classes[costDoubleAdd] = c.classes[costDouble]
	return c
}

// Costs returns the timing of the set's CPU. Callers must not change it.
func (s *Set) Costs() *Costs {
	switch e := s.edition; {
	case e >= table.GFX1200:
		return &rdna4Costs
	case e >= table.GFX1100:
		return &rdna3Costs
	case e >= table.GFX1010:
		return &rdnaCosts
	case e >= table.GFX950:
		return &cdna4Costs
	case e >= table.Generic94:
		return &cdna3Costs
	case e >= table.GFX90A:
		return &cdna2Costs
	case e >= table.GFX906:
		return &vega20Costs
	}
	return &vegaCosts
}

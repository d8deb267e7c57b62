package gcn

import (
	"sync"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/emit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/printf"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/internal/code"
	"wavestep/ir/target"
)

// moduleFacts is what takes a look at a whole module, each worked out when first needed.
type moduleFacts struct {
	local    *machine.LocalMemory
	formats  func() *printf.Formats
	sections func() *emit.Sections
	// widest has a func() analysis.Registers for each cpuKey.
	widest sync.Map
}

// factsOf returns the facts of a job's module.
func factsOf(job *code.Job) *moduleFacts {
	m := job.Source.Global().Module
	return code.Cached(job.Cache, &moduleFacts{
		local:    machine.NewLocalMemory(m),
		formats:  sync.OnceValue(func() *printf.Formats { return printf.FormatsOf(m) }),
		sections: sync.OnceValue(func() *emit.Sections { return emit.NewSections(m) }),
	})
}

// cpuKey is what a CPU's budgets depend on.
type cpuKey struct {
	name     string
	features target.Features
	waveSize int
}

// widestCallee returns what gives the registers to allow for a callee whose code is not known.
func (facts *moduleFacts) widestCallee(job *code.Job) func() analysis.Registers {
	cpu, m := job.CPU, job.Source.Global().Module
	find, _ := facts.widest.LoadOrStore(cpuKey{cpu.Name, cpu.Features, cpu.WaveSize},
		sync.OnceValue(func() analysis.Registers { return regfile.WidestCallee(cpu, m) }))
	return find.(func() analysis.Registers)
}

package gcn

import (
	"sync"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/emit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/printf"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/internal/code"
)

// moduleFacts is what takes a look at a whole module, each worked out when first needed.
type moduleFacts struct {
	local        *machine.LocalMemory
	formats      func() *printf.Formats
	sections     func() *emit.Sections
	widestCallee func() analysis.Registers
}

// factsOf returns the facts of a job's module. Its first job gives the CPU, of which a file has only one.
func factsOf(job *code.Job) *moduleFacts {
	m, cpu := job.Source.Global().Module, job.CPU
	return code.Cached(job.Cache, &moduleFacts{
		local:        machine.NewLocalMemory(m),
		formats:      sync.OnceValue(func() *printf.Formats { return printf.FormatsOf(m) }),
		sections:     sync.OnceValue(func() *emit.Sections { return emit.NewSections(m) }),
		widestCallee: sync.OnceValue(func() analysis.Registers { return regfile.WidestCallee(cpu, m) }),
	})
}

package gcn

import (
	"sync"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// moduleFacts is what takes a look at a whole module, each worked out when first needed.
type moduleFacts struct {
	module       *ir.Module
	local        *machine.LocalMemory
	widestCallee func() mir.Demand
}

// latest spares each function of a module from working out its facts again. They depend
// only on the module, which never changes, so it does not matter who does that, or how often.
var latest struct {
	sync.Mutex
	facts moduleFacts
}

// factsOf returns the facts of a module. All CPUs of this back end have the same registers.
func factsOf(m *ir.Module, cpu *target.CPU) moduleFacts {
	latest.Lock()
	defer latest.Unlock()
	if latest.facts.module != m {
		latest.facts = moduleFacts{m, machine.NewLocalMemory(m), sync.OnceValue(func() mir.Demand { return regfile.WidestCallee(cpu, m) })}
	}
	return latest.facts
}

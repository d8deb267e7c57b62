package gcn

import (
	"sync"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/ir"
)

// latestLocal spares each function of a module from laying out all its LDS again.
// The layout depends only on the module, so it does not matter who makes it, or how often.
var latestLocal struct {
	sync.Mutex
	module *ir.Module
	memory *machine.LocalMemory
}

func localMemoryOf(m *ir.Module) *machine.LocalMemory {
	latestLocal.Lock()
	defer latestLocal.Unlock()
	if latestLocal.module != m {
		latestLocal.module, latestLocal.memory = m, machine.NewLocalMemory(m)
	}
	return latestLocal.memory
}

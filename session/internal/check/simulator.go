package check

import (
	gcn "wavestep/backend/gcn/sim"
	r600 "wavestep/backend/r600/sim"
	"wavestep/ir/launch"
)

// Simulator is loaded assembly.
type Simulator interface {
	Run(launch.Launch, launch.Limits) (*launch.Result, error)
}

// Load reads assembly into the simulator for its architecture.
func Load(name, text string) (Simulator, error) {
	if r600.Recognizes(text) {
		return r600.Load(name, text)
	}
	return gcn.Load(name, text)
}

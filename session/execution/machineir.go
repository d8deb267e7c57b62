package execution

import (
	"wavestep/backend"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

// SimulateMachineIR runs a .mir file. That does not say which passes it has been through, so no waits are demanded of it.
func SimulateMachineIR(in pipeline.Input, config pipeline.Config) (Runner, error) {
	work, err := compiler.MachineInput(in, config)
	if err != nil {
		return nil, err
	}
	program, err := backend.LoadMachineIR(in.Name, in.Text, "", work.Pipeline.Options(), backend.DemandNothing)
	if err != nil {
		return nil, err
	}
	return program.Run, nil
}

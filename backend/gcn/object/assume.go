package object

import (
	"fmt"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/target"
)

// AssembleFor is [Assemble] with the CPU for text that names none.
func AssembleFor(cpu *target.CPU, name, text string) (*Program, error) {
	a := newAssembler(name, text)
	a.program.Target.CPU, a.set = cpu, isa.For(cpu)
	if a.set == nil {
		return nil, fmt.Errorf("the instruction set of %v is not supported", cpu)
	}
	if cpu.Has(target.Wave32) {
		a.waveSizes = findWaveSizes(text)
	}
	return a.assemble()
}

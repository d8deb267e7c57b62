package emit

import (
	"math/bits"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
)

// addPreloader adds the code that loads a kernel's first arguments. Firmware that preloads them starts the kernel past it.
func (a *assembler) addPreloader() {
	inputs, set := a.f.Interface.Inputs, a.f.Set
	if inputs.Preloaded() == 0 {
		return
	}
	add := func(in isa.Inst) { a.addInst(nil, &in, in.String()) }
	for k := 0; k < inputs.Preloaded(); {
		first, log := inputs.FirstPreloaded()+isa.Reg(k), bits.Len(uint(inputs.Preloaded()-k))-1
		for int(first)%set.Alignment(isa.S0, 1<<log) != 0 {
			log--
		}
		add(set.New(machine.ScalarLoads[log], isa.R(first, 1<<log), isa.R(inputs.KernelReg(machine.KernargPtr), 2), isa.Imm(int64(4*k))))
		k += 1 << log
	}
	add(set.New(isa.SWaitcnt, isa.Imm(set.PackWait(isa.Wait{}))))
	start := ".Lpreloaded" + a.tag
	add(set.New(isa.SBranch, isa.Operand{Kind: isa.Label, Name: start, Value: int64(kernelAlign-a.offset)/4 - 1}))
	a.addLine(nil, code.Verbatim, ".p2align 8")
	a.offset = kernelAlign
	a.addLine(nil, code.Label, start+":")
}

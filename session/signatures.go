package session

import (
	"fmt"

	"wavestep/session/draft"
)

// Signatures returns that of the kernel of a name or, for "", of each kernel.
func (f File) Signatures(e Executable, name string) (all []draft.Signature, err error) {
	switch {
	case e.Code != nil:
		all, err = signaturesOfCode(e, name)
	case e.IR != nil:
		all, err = signaturesOfIR(e, name)
	default:
		return nil, fmt.Errorf("R600 assembly does not list its kernels' arguments; make the launch from the IR of %s", f.Name())
	}
	switch {
	case err != nil:
		return nil, err
	case len(all) == 0 && name != "":
		return nil, fmt.Errorf("%s is no kernel, so it cannot be launched", name)
	case len(all) == 0:
		return nil, fmt.Errorf("%s has no kernel", f.Name())
	}
	for i := range all {
		if f.Triton != nil && f.Triton.Name == all[i].Kernel {
			all[i].FromTriton(f.Triton)
		}
	}
	return all, nil
}

func signaturesOfIR(e Executable, name string) (all []draft.Signature, err error) {
	functions, err := e.IR.Functions(name)
	for _, g := range functions {
		if !g.IsKernel() {
			continue
		}
		cpu, err := e.IR.Options().CPUFor(g)
		if err != nil {
			return nil, err
		}
		all = append(all, draft.OfIR(g, cpu))
	}
	return all, err
}

func signaturesOfCode(e Executable, name string) (all []draft.Signature, err error) {
	functions, err := e.Code.Functions(name)
	for _, function := range functions {
		program, kernel, err := e.Code.Kernel(function)
		if err != nil {
			return nil, err
		}
		if kernel == nil {
			continue
		}
		s, err := draft.OfCode(program, kernel)
		if err != nil {
			return nil, err
		}
		s.Kernel = function.Name // among namesakes it has its number
		all = append(all, s)
	}
	return all, err
}

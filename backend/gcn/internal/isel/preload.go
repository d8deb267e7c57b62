package isel

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/target"
)

const mostUserSGPRs = 16

// withPreloaded adds to a kernel's inputs as many of its leading inreg arguments as the hardware can put in SGPRs.
func (s *selector) withPreloaded(set machine.Inputs) machine.Inputs {
	if !s.global.IsKernel() || s.f.OS() != target.HSA || !object.PreloadLength.ExistsOn(s.f.CPU) {
		return set
	}
	with, dwords := set, 0
	with.Add(machine.KernargPtr)
	for i, place := range machine.KernelArguments(s.global).Args {
		end := int(place.Offset+place.Size+3) / 4
		if !s.global.Param(i).Has("inreg") || place.ByRef || with.UserSGPRs()+end > mostUserSGPRs {
			break
		}
		dwords = end
	}
	if dwords == 0 {
		return set
	}
	return with.Preloading(dwords)
}

func (s *selector) takePreloaded(arrived *arrivals) {
	set := s.f.Interface.Inputs
	for k := range set.Preloaded() {
		s.preloaded = append(s.preloaded, arrived.in(set.FirstPreloaded()+isa.Reg(k), 1, nil))
	}
}

// preloadedAt returns the dwords at an offset from a pointer, if they have arrived in SGPRs.
func (s *selector) preloadedAt(base ir.Value, offset int64, dwords int) ([]word, bool) {
	first := int(offset / 4)
	if ir.AsIntrinsic(base, ir.GCNKernargSegmentPtr) == nil || offset < 0 || offset%4 != 0 || first+dwords > len(s.preloaded) {
		return nil, false
	}
	return append([]word(nil), s.preloaded[first:first+dwords]...), true
}

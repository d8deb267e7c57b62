package sim

import (
	"errors"
	"fmt"

	"wavestep/backend/gcn/isa"
)

// registerNeeds is the part of the register files that a kernel must own.
type registerNeeds struct {
	vgprs, sgprs     uint16
	vcc, flatScratch bool
}

func (n *registerNeeds) add(o *isa.Operand) {
	switch end := uint16(o.Reg) + uint16(o.Size); {
	case o.Kind != isa.Register:
	case o.Reg.IsVGPR():
		n.vgprs = max(n.vgprs, end-uint16(isa.V0))
	case o.Reg.IsSGPR():
		n.sgprs = max(n.sgprs, end)
	case o.Reg&^1 == isa.VCC:
		n.vcc = true
	case o.Reg&^1 == isa.FlatScratch:
		n.flatScratch = true
	}
}

// cover returns an error unless n, what the kernel owns, includes the need.
func (n registerNeeds) cover(need registerNeeds) error {
	if need.vgprs <= n.vgprs && need.sgprs <= n.sgprs && (n.vcc || !need.vcc) && (n.flatScratch || !need.flatScratch) {
		return nil
	}
	return n.shortfall(need)
}

func (n registerNeeds) shortfall(need registerNeeds) error {
	switch {
	case need.vgprs > n.vgprs:
		return fmt.Errorf("v%d is beyond the kernel's registers: .amdhsa_next_free_vgpr is %d", need.vgprs-1, n.vgprs)
	case need.sgprs > n.sgprs:
		return fmt.Errorf("s%d is beyond the kernel's registers: .amdhsa_next_free_sgpr is %d", need.sgprs-1, n.sgprs)
	case need.vcc && !n.vcc:
		return errors.New("vcc is beyond the kernel's registers: .amdhsa_reserve_vcc is 0")
	}
	return errors.New("flat_scratch is beyond the kernel's registers: .amdhsa_reserve_flat_scratch is 0")
}

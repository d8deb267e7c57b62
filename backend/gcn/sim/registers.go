package sim

import (
	"fmt"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/target"
)

// registerNeeds is the part of the register files that a kernel must own.
type registerNeeds struct {
	vgprs, agprs, sgprs uint16
	vcc, flatScratch    bool
}

// ownedRegisters returns what a descriptor gives each wave.
func ownedRegisters(set *isa.Set, s object.Settings) registerNeeds {
	cpu, vectors := set.CPU, uint16(s[object.NextFreeVGPR])
	n := registerNeeds{
		vgprs: vectors, sgprs: uint16(s[object.NextFreeSGPR]), vcc: s[object.ReserveVCC] != 0,
		flatScratch: s[object.ReserveFlatScratch] != 0 || cpu.Has(target.FlatScratch),
	}
	switch {
	case cpu.SharesVectorFile():
		n.vgprs = min(vectors, uint16(s[object.AccumOffset]))
		n.agprs = min(vectors-n.vgprs, uint16(set.AGPRs))
	case cpu.Has(target.AccRegisters):
		n.agprs = vectors
	case cpu.Generation >= target.GFX10: // every wave has all scalar registers
		n.sgprs, n.vcc, n.flatScratch = uint16(set.SGPRs), true, true
	}
	return n
}

func (n *registerNeeds) add(o *isa.Operand) {
	switch end := uint16(o.Reg) + uint16(o.Size); {
	case o.Kind != isa.Register:
	case o.Reg.IsAGPR():
		n.agprs = max(n.agprs, end-uint16(isa.A0))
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

// covers reports whether n, what the kernel owns, includes the need.
func (n *registerNeeds) covers(need *registerNeeds) bool {
	return need.vgprs <= n.vgprs && need.agprs <= n.agprs && need.sgprs <= n.sgprs && (n.vcc || !need.vcc) && (n.flatScratch || !need.flatScratch)
}

func (k *kernel) shortfall(need *registerNeeds) string {
	switch n := &k.owned; {
	case need.vgprs > n.vgprs && n.agprs > 0 && k.set.CPU.SharesVectorFile():
		return fmt.Sprintf("v%d is beyond the kernel's registers: %v is %d", need.vgprs-1, object.AccumOffset, n.vgprs)
	case need.vgprs > n.vgprs:
		return fmt.Sprintf("v%d is beyond the kernel's registers: %v is %d", need.vgprs-1, object.NextFreeVGPR, n.vgprs)
	case need.agprs > n.agprs:
		return fmt.Sprintf("a%d is beyond the kernel's registers: %v leaves %d AGPRs", need.agprs-1, object.NextFreeVGPR, n.agprs)
	case need.sgprs > n.sgprs:
		return fmt.Sprintf("s%d is beyond the kernel's registers: %v is %d", need.sgprs-1, object.NextFreeSGPR, n.sgprs)
	case need.vcc && !n.vcc:
		return "vcc is beyond the kernel's registers: .amdhsa_reserve_vcc is 0"
	}
	return "flat_scratch is beyond the kernel's registers: .amdhsa_reserve_flat_scratch is 0"
}

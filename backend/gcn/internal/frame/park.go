package frame

// This file keeps spilled VGPRs in AGPRs that a kernel can have for nothing, which saves the trip to memory.

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// park gives AGPRs to as many spill slots as they hold. Only a kernel without calls knows which are free.
func (fr *frame) park() {
	f := fr.f
	if f.Set.AGPRs == 0 || !f.StartsWave() || fr.calls || f.Resources.Spilled.VGPRs == 0 {
		return
	}
	taken := f.Named().Union(fr.destroyed()).Union(fr.detour())
	for _, r := range fr.laneVGPRs {
		taken.Add(r, 1)
	}
	vgprs := int(taken.Intersect(machine.Files[mir.Vector]).End()) - int(isa.V0)
	free := machine.Lowest(mir.Accumulator, regfile.AGPRsBeside(f, vgprs)).Minus(taken)
	fr.parked = map[*mir.FrameObject]mir.Reg{}
	for inst := range f.Insts() {
		if inst.Op != machine.Reload || inst.Defs()[0].Class.Bank != mir.Vector || fr.parked[objectOf(inst)] != 0 {
			continue
		}
		o, size := objectOf(inst), inst.Defs()[0].Class.Size
		if first, ok := regfile.Find(f.Set, free, mir.Class{Bank: mir.Accumulator, Size: size}); ok {
			free.Remove(first, int(size))
			fr.parked[o] = first
			fr.place(o, 0, isa.Reg(first).Range(int(size)))
		}
	}
}

// transferParked moves VGPRs to the AGPRs from first on, or back.
func (w *writer) transferParked(reg mir.Operand, first mir.Reg, way direction) {
	for i := range mir.Reg(reg.Class.Size) {
		vgpr, agpr := machine.Reg(reg.Reg+i, 1), machine.Reg(first+i, 1)
		if way == toFrame {
			w.real(isa.VAccvgprWriteB32, agpr, vgpr)
		} else {
			w.real(isa.VAccvgprReadB32, vgpr, agpr)
		}
	}
}

package mirexec

import (
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/target"
)

// memory decodes a memory instruction. The mode is the part of its opcode that says how it is addressed.
func (d *decoder) memory(mode string) {
	has := func(word string) bool { return strings.Contains(mode+"_", "_"+word+"_") }
	roles := d.Memory()
	switch format := d.info.Format; {
	case format == isa.DS:
		d.local()
		return
	case d.info.Access.Kind == isa.NoAccess && len(d.info.Src) == 0:
		if len(d.rest) > 0 {
			d.cachePolicy()
		}
		return
	case format == isa.SMEM:
		d.take(roles.Data[0], roles.Base)
		if has("SGPR") {
			d.take(roles.Offset)
		} else {
			d.give(roles.Offset, number(0))
		}
	case format == isa.MUBUF:
		d.Mods.OffEn, d.Mods.IdxEn = has("OFFEN") || has("BOTHEN"), has("IDXEN") || has("BOTHEN")
		d.take(roles.Data[0])
		if !has("OFFSET") {
			d.take(roles.Address)
		}
		d.take(roles.Base, roles.Offset)
	case format == isa.Scratch:
		d.take(roles.Data[0])
		if !has("SADDR") && !has("ST") {
			d.take(roles.Address)
		}
		if has("SADDR") || has("SVS") {
			d.take(roles.Base)
		}
	case format != isa.Global && format != isa.FLAT:
		panic(unsupported("%s", d.inst.Opcode))
	case !has("SADDR"):
		d.take(roles.Address, roles.Data[0])
	case d.info.Access.Kind == isa.Load:
		d.take(roles.Base, roles.Address)
	default:
		d.take(roles.Address, roles.Data[0], roles.Base)
	}
	if d.info.Format != isa.SMEM || has("IMM") {
		d.Mods.Offset = int32(d.nextNumber())
	}
	d.cachePolicy()
	d.takeTied()
	if d.info.Format == isa.MUBUF && len(d.rest) > 0 {
		d.nextNumber() // whether the descriptor swizzles, which it says itself
	}
	d.takeZeros()
	d.chooseHalf()
}

// take gives the next operands to those of some roles that the opcode has.
func (d *decoder) take(roles ...*isa.Operand) {
	for _, role := range roles {
		for i := range d.info.Src {
			if role == &d.Src[i] {
				d.src[i] = d.nextPlace()
			}
		}
	}
}

func (d *decoder) give(role *isa.Operand, p place) {
	for i := range d.info.Src {
		if role == &d.Src[i] {
			d.src[i] = &p
		}
	}
}

func (d *decoder) cachePolicy() {
	const glc, slc, dlc, sc1, scopeShift = 1, 2, 4, 16, 3
	bits, m := d.nextNumber(), &d.Mods
	m.GLC, m.SLC, m.DLC = bits&glc != 0, bits&slc != 0, bits&dlc != 0
	if d.set.CPU.Generation >= target.GFX12 {
		m.Scope = isa.Scope(bits >> scopeShift & 3)
	} else {
		m.SC1 = bits&sc1 != 0
	}
}

func (d *decoder) local() {
	for i := range d.info.Src {
		d.src[i] = d.nextPlace()
	}
	d.takeTied()
	d.Mods.Offset = int32(uint16(d.nextNumber()))
	if d.info.Access.Stride != 0 {
		d.Mods.Offset1 = uint8(d.nextNumber())
	}
	if len(d.rest) > 0 {
		d.Mods.GDS = d.nextNumber() != 0
	}
	d.chooseHalf()
}

// chooseHalf changes an access to the high half of a physical register into the opcode for that.
func (d *decoder) chooseHalf() {
	data, suffix := d.dst[0], "_hi"
	for i := range d.info.Src {
		if d.info.Access.Kind == isa.Store && d.Memory().Data[0] == &d.Src[i] {
			data, suffix = d.src[i], "_d16_hi"
		}
	}
	if data == nil || data.virtual || data.bank != vectorBank || data.first%32 == 0 {
		return
	}
	if d.Op = d.set.Lookup(d.Op.String() + suffix); d.Op == isa.Invalid {
		d.refuseForm()
	}
	*data = physical(data.reg(), 1)
}

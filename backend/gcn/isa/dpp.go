package isa

import (
	"fmt"
	"slices"
)

// DPPControl says which lane each lane takes its first source from. It is the
// dpp_ctrl operand of llvm.amdgcn.update.dpp.
type DPPControl uint16

// The controls. Values up to 0xff are quad_perm; a row shift or rotation adds its distance, 1 to 15.
const (
	RowShl        DPPControl = 0x100
	RowShr        DPPControl = 0x110
	RowRor        DPPControl = 0x120
	WaveShl       DPPControl = 0x130
	WaveRol       DPPControl = 0x134
	WaveShr       DPPControl = 0x138
	WaveRor       DPPControl = 0x13c
	RowMirror     DPPControl = 0x140
	RowHalfMirror DPPControl = 0x141
	RowBcast15    DPPControl = 0x142
	RowBcast31    DPPControl = 0x143
	RowShare      DPPControl = 0x150 // plus the lane that each row reads; row_newbcast on CDNA
	RowXMask      DPPControl = 0x160 // plus the bits to flip in a lane's number
)

// dppForm spells some controls other than quad_perm. It covers the
// arguments from first to last, or has none if both are 0.
type dppForm struct {
	editions, name string
	control        DPPControl // for the first argument
	first, last    DPPControl
}

var dppForms = [...]dppForm{
	{"9-12", "row_shl", RowShl + 1, 1, 15}, {"9-12", "row_shr", RowShr + 1, 1, 15}, {"9-12", "row_ror", RowRor + 1, 1, 15},
	{"9", "wave_shl", WaveShl, 1, 1}, {"9", "wave_rol", WaveRol, 1, 1}, {"9", "wave_shr", WaveShr, 1, 1}, {"9", "wave_ror", WaveRor, 1, 1},
	{"9-12", "row_mirror", RowMirror, 0, 0}, {"9-12", "row_half_mirror", RowHalfMirror, 0, 0},
	{"9", "row_bcast", RowBcast15, 15, 15}, {"9", "row_bcast", RowBcast31, 31, 31},
	{"90a-950", "row_newbcast", RowShare, 0, 15}, {"10-12", "row_share", RowShare, 0, 15}, {"10-12", "row_xmask", RowXMask, 0, 15},
}

func (s *Set) dppForm(c DPPControl) *dppForm {
	for i := range dppForms {
		if f := &dppForms[i]; c >= f.control && c <= f.control+f.last-f.first && s.edition.In(f.editions) {
			return f
		}
	}
	return nil
}

// HasDPP reports whether the set has a control.
func (s *Set) HasDPP(c DPPControl) bool { return c < RowShl || s.dppForm(c) != nil }

// hasValidDPP also applies the rule that an operation on 64 bits can only broadcast.
func (in *Inst) hasValidDPP() bool {
	info, isWide := in.Info(), func(slot Slot) bool { return slot.Dwords == 2 && slot.Type != LaneMask }
	if slices.ContainsFunc(info.Src, isWide) || slices.ContainsFunc(info.Dst, isWide) {
		return in.Mods.DPP&^15 == RowShare && in.Set.HasDPP(in.Mods.DPP)
	}
	return in.Set.HasDPP(in.Mods.DPP)
}

func (s *Set) appendDPP(b []byte, c DPPControl) []byte {
	switch f := s.dppForm(c); {
	case c < RowShl:
		return appendList(append(b, "quad_perm:"...), uint32(c), 4, 2)
	case f == nil:
		return fmt.Appendf(b, "dpp_ctrl:%#x", uint16(c))
	case f.last == 0:
		return append(b, f.name...)
	default:
		return appendInt(append(append(b, f.name...), ':'), c-f.control+f.first)
	}
}

func isDPPControl(name string) bool {
	return name == "quad_perm" || slices.ContainsFunc(dppForms[:], func(f dppForm) bool { return f.name == name })
}

// dppControl reads what follows the name of a control.
func (r reader) dppControl(name string) uint32 {
	if name == "quad_perm" {
		return r.list(4, 2)
	}
	start := r.Offset()
	var n DPPControl
	if r.Accept(":") {
		n = DPPControl(r.Number(0, 64))
	}
	for _, f := range dppForms {
		if f.name == name && n >= f.first && n <= f.last && r.set.edition.In(f.editions) {
			return uint32(f.control + n - f.first)
		}
	}
	r.Failf(start, "%s does not take %d on %s", name, n, r.set)
	return 0
}

// Source returns the lane that the given lane reads, if there is one.
func (c DPPControl) Source(lane int) (from int, ok bool) {
	const lanes = 64 // only gfx9 shifts across the wave
	row, column, n := lane&^15, lane&15, int(c&15)
	switch {
	case c < RowShl:
		return lane&^3 | int(c)>>(2*(lane&3))&3, true
	case c < RowShr:
		return lane + n, column+n < 16
	case c < RowRor:
		return lane - n, column >= n
	case c < WaveShl:
		return row | (column-n)&15, true
	case c == WaveShl || c == WaveRol:
		return (lane + 1) % lanes, c == WaveRol || lane < lanes-1
	case c == WaveShr || c == WaveRor:
		return (lane + lanes - 1) % lanes, c == WaveRor || lane > 0
	case c == RowMirror:
		return lane ^ 15, true
	case c == RowHalfMirror:
		return lane ^ 7, true
	case c == RowBcast15:
		return row - 1, row > 0
	case c == RowBcast31:
		return 31, lane > 31
	case c < RowXMask:
		return row | n, true
	}
	return lane ^ n, true
}

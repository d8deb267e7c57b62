package isa

import "fmt"

// HWReg is the operand of s_getreg and s_setreg: a run of bits in a hardware register.
type HWReg struct{ ID, Offset, Width uint8 }

// IDs of hardware registers.
const (
	HWRegMode     = 1
	HWRegStatus   = 2
	HWRegID       = 4
	HWRegMemBases = 15
)

var hwRegNames = [...]string{
	HWRegMode: "HW_REG_MODE", HWRegStatus: "HW_REG_STATUS", 3: "HW_REG_TRAPSTS", HWRegID: "HW_REG_HW_ID",
	5: "HW_REG_GPR_ALLOC", 6: "HW_REG_LDS_ALLOC", 7: "HW_REG_IB_STS", HWRegMemBases: "HW_REG_SH_MEM_BASES",
	16: "HW_REG_TBA_LO", 17: "HW_REG_TBA_HI", 18: "HW_REG_TMA_LO", 19: "HW_REG_TMA_HI",
}

// Pack returns the immediate.
func (h HWReg) Pack() int64 { return int64(h.ID) | int64(h.Offset)<<6 | int64(h.Width-1)<<11 }

// UnpackHWReg is the inverse of Pack.
func UnpackHWReg(imm int64) HWReg {
	return HWReg{ID: uint8(imm & 63), Offset: uint8(imm >> 6 & 31), Width: uint8(imm>>11&31) + 1}
}

// String prints the operand, as in "hwreg(HW_REG_MODE, 4, 2)".
func (h HWReg) String() string {
	name := fmt.Sprint(h.ID)
	if int(h.ID) < len(hwRegNames) && hwRegNames[h.ID] != "" {
		name = hwRegNames[h.ID]
	}
	if h.Offset == 0 && h.Width == 32 {
		return "hwreg(" + name + ")"
	}
	return fmt.Sprintf("hwreg(%s, %d, %d)", name, h.Offset, h.Width)
}

// messageNames names the messages of s_sendmsg that take no further operand.
var messageNames = [...]string{
	1: "MSG_INTERRUPT", 4: "MSG_SAVEWAVE", 5: "MSG_STALL_WAVE_GEN", 6: "MSG_HALT_WAVES",
	7: "MSG_ORDERED_PS_DONE", 8: "MSG_EARLY_PRIM_DEALLOC", 9: "MSG_GS_ALLOC_REQ", 10: "MSG_GET_DOORBELL",
}

var indexModeNames = [...]string{"SRC0", "SRC1", "SRC2", "DST"}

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
)

// dppForms spells the controls other than quad_perm. A form covers the
// arguments from first to last, or has none if both are 0.
var dppForms = [...]struct {
	name        string
	control     DPPControl // for the first argument
	first, last DPPControl
}{
	{"row_shl", RowShl + 1, 1, 15}, {"row_shr", RowShr + 1, 1, 15}, {"row_ror", RowRor + 1, 1, 15},
	{"wave_shl", WaveShl, 1, 1}, {"wave_rol", WaveRol, 1, 1}, {"wave_shr", WaveShr, 1, 1}, {"wave_ror", WaveRor, 1, 1},
	{"row_mirror", RowMirror, 0, 0}, {"row_half_mirror", RowHalfMirror, 0, 0},
	{"row_bcast", RowBcast15, 15, 15}, {"row_bcast", RowBcast31, 31, 31},
}

// Valid reports whether gfx9 has the control.
func (c DPPControl) Valid() bool { return c.String() != "" }

// String prints the control as a modifier, or nothing for an invalid one.
func (c DPPControl) String() string {
	if c < RowShl {
		return fmt.Sprintf("quad_perm:[%d,%d,%d,%d]", c&3, c>>2&3, c>>4&3, c>>6)
	}
	for _, f := range dppForms {
		switch {
		case c < f.control || c > f.control+f.last-f.first:
		case f.last == 0:
			return f.name
		default:
			return fmt.Sprintf("%s:%d", f.name, c-f.control+f.first)
		}
	}
	return ""
}

// Source returns the lane that the given lane reads, if there is one.
func (c DPPControl) Source(lane int) (from int, ok bool) {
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
		return (lane + 1) % 64, c == WaveRol || lane < 64-1
	case c == WaveShr || c == WaveRor:
		return (lane + 64 - 1) % 64, c == WaveRor || lane > 0
	case c == RowMirror:
		return lane ^ 15, true
	case c == RowHalfMirror:
		return lane ^ 7, true
	case c == RowBcast15:
		return row - 1, row > 0
	}
	return 31, lane > 31
}

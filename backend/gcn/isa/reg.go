package isa

import (
	"errors"
	"fmt"
	"strconv"

	"wavestep/backend/gcn/isa/internal/table"
	"wavestep/ir/lazy"
)

// Reg is a 32-bit register. It has the same number in every set, mostly that of the hardware's source field.
type Reg uint16

// The registers. A pair goes by its first.
const (
	S0           Reg = 0
	VCC          Reg = 106
	VCCHi        Reg = 107
	TTMP0        Reg = 108
	M0           Reg = 124
	Null         Reg = 125 // reads as zero, and drops what is written
	Exec         Reg = 126
	ExecHi       Reg = 127
	FlatScratch  Reg = 128
	XnackMask    Reg = 130
	SharedBase   Reg = 235 // this and the next seven can only be read
	SharedLimit  Reg = 236
	PrivateBase  Reg = 237
	PrivateLimit Reg = 238
	ExitingWave  Reg = 239
	VCCZ         Reg = 251
	ExecZ        Reg = 252
	SCC          Reg = 253
	V0           Reg = 256
	A0           Reg = 512
)

// Bounds of the numbers: of the scalar registers that hold a value, and of all.
const (
	NumScalars = 132
	NumRegs    = 768
)

// ScratchSymbols name the first two dwords of the scratch descriptor, which a driver without HSA fills in.
var ScratchSymbols = [...]string{"SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"}

// S returns scalar register n.
func S(n int) Reg { return S0 + Reg(n) }

// V returns vector register n.
func V(n int) Reg { return V0 + Reg(n) }

// IsVGPR reports whether r is a vector register.
func (r Reg) IsVGPR() bool { return r >= V0 && r < A0 }

// A returns accumulator register n.
func A(n int) Reg { return A0 + Reg(n) }

// IsAGPR reports whether r is an accumulator register.
func (r Reg) IsAGPR() bool { return r >= A0 }

// IsVector reports whether r has a value for each lane: a VGPR or an AGPR.
func (r Reg) IsVector() bool { return r >= V0 }

// IsSGPR reports whether r is one of the numbered scalar registers.
func (r Reg) IsSGPR() bool { return r < VCC }

func (r Reg) isTTMP() bool { return r >= TTMP0 && r < M0 }

func (r Reg) isReadOnly() bool { return r >= NumScalars && r < V0 }

// specialRegs names the special registers. A size of 0 means that the name
// serves as a source of either 32 or 64 bits.
var specialRegs = [...]struct {
	name string
	reg  Reg
	size uint8
}{
	{"vcc", VCC, 2}, {"vcc_lo", VCC, 1}, {"vcc_hi", VCCHi, 1},
	{"exec", Exec, 2}, {"exec_lo", Exec, 1}, {"exec_hi", ExecHi, 1},
	{"m0", M0, 1}, {"null", Null, 0}, {"src_pops_exiting_wave_id", ExitingWave, 0},
	{"flat_scratch", FlatScratch, 2}, {"flat_scratch_lo", FlatScratch, 1}, {"flat_scratch_hi", FlatScratch + 1, 1},
	{"xnack_mask", XnackMask, 2}, {"xnack_mask_lo", XnackMask, 1}, {"xnack_mask_hi", XnackMask + 1, 1},
	{"src_shared_base", SharedBase, 0}, {"src_shared_limit", SharedLimit, 0},
	{"src_private_base", PrivateBase, 0}, {"src_private_limit", PrivateLimit, 0},
	{"src_vccz", VCCZ, 0}, {"src_execz", ExecZ, 0}, {"src_scc", SCC, 0},
}

func (r Reg) specialName(size uint8) (string, bool) {
	for _, s := range specialRegs {
		if s.reg == r && (s.size == size || s.size == 0 && size <= 2) {
			return s.name, true
		}
	}
	return "", false
}

var registerRange = lazy.MustCompile(`^\$?([sva])(?:(\d{1,3})|\[(\d{1,3}):(\d{1,3})\])$`)

// SplitRange takes apart a name as users type it, such as v3 or $s[4:5]. It does not check the numbers.
func SplitRange(word string) (letter string, first, last int, ok bool) {
	parts := registerRange.FindStringSubmatch(word)
	if parts == nil {
		return "", 0, 0, false
	}
	first, _ = strconv.Atoi(parts[2] + parts[3])
	last, _ = strconv.Atoi(parts[2] + parts[4])
	return parts[1], first, last, true
}

// String returns the register's name.
func (r Reg) String() string { return r.Range(1) }

// Range returns the name of the size registers from r on, as in "s[4:7]" or "vcc".
func (r Reg) Range(size int) string { return string(r.AppendRange(nil, size)) }

// AppendRange appends what Range returns.
func (r Reg) AppendRange(b []byte, size int) []byte {
	prefix, n := "s", int(r)
	switch {
	case r.IsVGPR():
		prefix, n = "v", int(r-V0)
	case r.IsAGPR():
		prefix, n = "a", int(r-A0)
	case r.isTTMP():
		prefix, n = "ttmp", int(r-TTMP0)
	case !r.IsSGPR():
		if name, ok := r.specialName(uint8(size)); ok {
			return append(b, name...)
		}
	}
	b = append(b, prefix...)
	if size == 1 {
		return appendInt(b, n)
	}
	b = appendInt(append(b, '['), n)
	b = appendInt(append(b, ':'), n+size-1)
	return append(b, ']')
}

var errNoRegister = errors.New("is not a register of this target")

// checkRegs says why the size registers from r on cannot be an operand.
func (s *Set) checkRegs(r Reg, size uint8) error {
	last := r + Reg(size) - 1
	switch {
	case r.IsVGPR() && last < V(s.VGPRs), r.IsAGPR() && last < A(s.AGPRs), last < S(s.SGPRs), r.isTTMP() && last.isTTMP():
		if align := s.Alignment(r, int(size)); int(r)%align != 0 {
			return fmt.Errorf("must start at a multiple of %d", align)
		}
		return nil
	case r == Null && s.edition < table.GFX1010, r >= FlatScratch && r < NumScalars && s.edition >= table.GFX1010:
		return errNoRegister
	}
	if _, ok := r.specialName(size); !ok {
		return errNoRegister
	}
	return nil
}

// gfx9 has flat_scratch and xnack_mask where later sets have four more SGPRs.
const codeFlatScratch = 102

// accBit marks an AGPR in a source field that has room for it.
const accBit = 512

// regCode returns the number of a register in a source field.
func (s *Set) regCode(r Reg) uint32 {
	switch {
	case r.IsAGPR():
		return uint32(r-A0+V0) | accBit
	case r >= FlatScratch && r < NumScalars:
		return uint32(r-FlatScratch) + codeFlatScratch
	case (r == M0 || r == Null) && s.edition >= table.GFX1100:
		return uint32(M0 + Null - r)
	}
	return uint32(r)
}

// regAt is the inverse of regCode, for a code without accBit.
func (s *Set) regAt(code uint32) Reg {
	r := Reg(code)
	switch {
	case r >= S(s.SGPRs) && r < VCC:
		return r - codeFlatScratch + FlatScratch
	case (r == M0 || r == Null) && s.edition >= table.GFX1100:
		return M0 + Null - r
	}
	return r
}

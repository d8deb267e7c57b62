package isa

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa/internal/table"
)

// This file prints and reads the operands that are a number with a syntax of its own.

// symbols names numbers. The names in a row go to consecutive numbers.
type symbols []struct {
	editions string
	first    int64
	names    string
}

// name returns the first name that a number has in the set, or nothing.
func (list symbols) name(s *Set, n int64) string {
	for _, row := range list {
		if names := strings.Fields(row.names); n >= row.first && n-row.first < int64(len(names)) && s.edition.In(row.editions) {
			return names[n-row.first]
		}
	}
	return ""
}

// read reads a name with a prefix, or a number.
func (list symbols) read(r reader, what, prefix string, highest int64) int64 {
	if !r.AtName() {
		return r.Number(0, highest)
	}
	start := r.Offset()
	name := r.Name()
	for _, row := range list {
		if i := slices.Index(strings.Fields(row.names), strings.TrimPrefix(name, prefix)); i >= 0 && r.set.edition.In(row.editions) {
			return row.first + int64(i)
		}
	}
	r.Failf(start, "%.40q is not %s", name, what)
	return 0
}

// HWReg is the operand of s_getreg and s_setreg: a run of bits in a hardware register.
type HWReg struct{ ID, Offset, Width uint8 }

// IDs of hardware registers.
const (
	HWRegMode     = 1
	HWRegStatus   = 2
	HWRegID       = 4
	HWRegMemBases = 15
)

var hwRegNames = symbols{
	{"12", 1, "WAVE_MODE WAVE_STATUS"},
	{"12", 4, "WAVE_STATE_PRIV WAVE_GPR_ALLOC WAVE_LDS_ALLOC"},
	{"12", 10, "PERF_SNAPSHOT_DATA PERF_SNAPSHOT_PC_LO PERF_SNAPSHOT_PC_HI"},
	{"12", 15, "PERF_SNAPSHOT_DATA1 PERF_SNAPSHOT_DATA2 WAVE_EXCP_FLAG_PRIV WAVE_EXCP_FLAG_USER WAVE_TRAP_CTRL WAVE_SCRATCH_BASE_LO WAVE_SCRATCH_BASE_HI"},
	{"12", 23, "WAVE_HW_ID1 WAVE_HW_ID2"},
	{"12", 26, "WAVE_SCHED_MODE"},
	{"12", 29, "SHADER_CYCLES_LO SHADER_CYCLES_HI WAVE_DVGPR_ALLOC_LO WAVE_DVGPR_ALLOC_HI"},
	{"12", 17, "EXCP_FLAG_PRIV EXCP_FLAG_USER TRAP_CTRL SCRATCH_BASE_LO SCRATCH_BASE_HI"},
	{"9-12", 1, "MODE STATUS"},
	{"9-11", 3, "TRAPSTS"},
	{"9", 4, "HW_ID"},
	{"9-12", 5, "GPR_ALLOC LDS_ALLOC IB_STS"},
	{"9-11", 15, "SH_MEM_BASES"},
	{"9-10", 16, "TBA_LO TBA_HI TMA_LO TMA_HI"},
	{"g94-950", 20, "XCC_ID SQ_PERF_SNAPSHOT_DATA SQ_PERF_SNAPSHOT_DATA1 SQ_PERF_SNAPSHOT_PC_LO SQ_PERF_SNAPSHOT_PC_HI"},
	{"11", 18, "PERF_SNAPSHOT_PC_LO PERF_SNAPSHOT_PC_HI"},
	{"10-11", 20, "FLAT_SCR_LO FLAT_SCR_HI"},
	{"1010-1011", 22, "XNACK_MASK"},
	{"10-12", 23, "HW_ID1 HW_ID2"},
	{"10", 25, "POPS_PACKER"},
	{"11", 27, "PERF_SNAPSHOT_DATA"},
	{"1030-11", 29, "SHADER_CYCLES"},
}

// String prints the operand with its number. [Set.Format] knows the names.
func (h HWReg) String() string { return fmt.Sprintf("hwreg(%d, %d, %d)", h.ID, h.Offset, h.Width) }

// Pack returns the immediate.
func (h HWReg) Pack() int64 { return int64(h.ID) | int64(h.Offset)<<6 | int64(h.Width-1)<<11 }

// UnpackHWReg is the inverse of Pack.
func UnpackHWReg(imm int64) HWReg {
	return HWReg{ID: uint8(imm & 63), Offset: uint8(imm >> 6 & 31), Width: uint8(imm>>11&31) + 1}
}

func (s *Set) appendHWReg(b []byte, h HWReg) []byte {
	b = append(b, "hwreg("...)
	if name := hwRegNames.name(s, int64(h.ID)); name != "" {
		b = append(append(b, "HW_REG_"...), name...)
	} else {
		b = appendInt(b, h.ID)
	}
	if h.Offset != 0 || h.Width != 32 {
		b = fmt.Appendf(b, ", %d, %d", h.Offset, h.Width)
	}
	return append(b, ')')
}

func (r reader) hwReg() int64 {
	h := HWReg{ID: uint8(hwRegNames.read(r, "a hardware register", "HW_REG_", 63)), Width: 32}
	if r.Accept(",") {
		h.Offset = uint8(r.Number(0, 31))
		r.Expect(",")
		h.Width = uint8(r.Number(1, 32))
	}
	return h.Pack()
}

// Messages of s_sendmsg that compute kernels use.
const (
	MessageInterrupt    = 1
	MessageDeallocVGPRs = 3 // from gfx11 on
	MessageRealTime     = 131
)

// Up to gfx10, these messages have an operation.
const (
	messageGS     = 2
	messageGSDone = 3
	messageSystem = 15
)

var (
	messageNames = symbols{
		{"9-12", 1, "INTERRUPT"},
		{"9-10", 2, "GS GS_DONE SAVEWAVE"},
		{"11-12", 2, "HS_TESSFACTOR DEALLOC_VGPRS"},
		{"9-11", 5, "STALL_WAVE_GEN HALT_WAVES"},
		{"9-10", 7, "ORDERED_PS_DONE EARLY_PRIM_DEALLOC GS_ALLOC_REQ GET_DOORBELL"},
		{"11-12", 9, "GS_ALLOC_REQ"},
		{"10", 11, "GET_DDID"},
		{"9-10", 15, "SYSMSG"},
		{"11-12", 128, "RTN_GET_DOORBELL RTN_GET_DDID RTN_GET_TMA RTN_GET_REALTIME RTN_SAVE_WAVE RTN_GET_TBA RTN_GET_TBA_TO_PC"},
		{"12", 135, "RTN_GET_SE_AID_ID"},
	}
	gsOperations     = symbols{{"9-10", 0, "GS_OP_NOP GS_OP_CUT GS_OP_EMIT GS_OP_EMIT_CUT"}}
	systemOperations = symbols{{"9-10", 1, "SYSMSG_OP_ECC_ERR_INTERRUPT SYSMSG_OP_REG_RD"}, {"9-10", 4, "SYSMSG_OP_TTRACE_PC"}}
)

func (s *Set) appendMessage(b []byte, n int64) []byte {
	id, operation, stream := n&15, n>>4&7, n>>8&3
	isOld := s.edition < table.GFX1100
	if !isOld {
		id, operation, stream = n&255, 0, 0
	}
	name := messageNames.name(s, id)
	isGS, isSystem := isOld && (id == messageGS || id == messageGSDone), isOld && id == messageSystem
	switch {
	case name == "":
	case isGS && operation >= 1 && operation <= 3:
		return fmt.Appendf(b, "sendmsg(MSG_%s, %s, %d)", name, gsOperations.name(s, operation), stream)
	case stream != 0:
	case isGS && id == messageGSDone && operation == 0:
		return append(b, "sendmsg(MSG_GS_DONE, GS_OP_NOP)"...)
	case isSystem && systemOperations.name(s, operation) != "":
		return fmt.Appendf(b, "sendmsg(MSG_%s, %s)", name, systemOperations.name(s, operation))
	case !isGS && !isSystem && operation == 0:
		return fmt.Appendf(b, "sendmsg(MSG_%s)", name)
	}
	if n == id|operation<<4|stream<<8 {
		return fmt.Appendf(b, "sendmsg(%d, %d, %d)", id, operation, stream)
	}
	return appendInt(b, n)
}

func (r reader) message() int64 {
	n := messageNames.read(r, "a supported message", "MSG_", 255)
	operations := gsOperations
	if n == messageSystem {
		operations = systemOperations
	}
	if r.Accept(",") {
		n |= operations.read(r, "an operation of the message", "", 7) << 4
	}
	if r.Accept(",") {
		n |= r.Number(0, 3) << 8 // the stream
	}
	return n
}

// Dependence is a field of the operand of s_waitcnt_depctr, which gfx12 calls s_wait_alu.
// It counts instructions that have yet to write a result or to read a source.
type Dependence uint8

// The dependences.
const (
	HoldCount       Dependence = iota
	SALUWritesSGPR             // sa_sdst
	VALUWritesVGPR             // va_vdst
	VALUWritesSGPR             // va_sdst
	VALUReadsSGPR              // va_ssrc
	VALUWritesVCC              // va_vcc
	VMEMReadsSource            // vm_vsrc
)

var dependences = [...]struct {
	name  string
	field field
}{
	{"depctr_hold_cnt", at(7, 1)}, {"depctr_sa_sdst", at(0, 1)}, {"depctr_va_vdst", at(12, 4)}, {"depctr_va_sdst", at(9, 3)},
	{"depctr_va_ssrc", at(8, 1)}, {"depctr_va_vcc", at(1, 1)}, {"depctr_vm_vsrc", at(2, 3)},
}

// In returns the count that an operand lets stay.
func (d Dependence) In(imm int64) int { return int(dependences[d].field.get(&words{uint32(imm)})) }

// firstDependence skips the one that gfx10.1 lacks.
func (s *Set) firstDependence() Dependence { return Dependence(bit(s.edition < table.GFX1030, 0)) }

// noDependences returns the operand that waits for nothing.
func (s *Set) noDependences() int64 {
	var w words
	for _, d := range dependences[s.firstDependence():] {
		d.field.put(&w, d.field.mask())
	}
	return int64(w[0])
}

// Drain returns the instruction that waits until a dependence has counted down to zero.
func (s *Set) Drain(d Dependence) Inst {
	var w words
	dependences[d].field.put(&w, dependences[d].field.mask())
	return s.New(SWaitcntDepctr, Imm(s.noDependences()&^int64(w[0])))
}

func (s *Set) appendDependences(b []byte, n int64) []byte {
	none := s.noDependences()
	if n&^none != 0 {
		return appendHex(b, n)
	}
	separator := ""
	for d := s.firstDependence(); int(d) < len(dependences); d++ {
		if d.In(n) != d.In(none) || n == none {
			b, separator = fmt.Appendf(b, "%s%s(%d)", separator, dependences[d].name, d.In(n)), " "
		}
	}
	return b
}

func (r reader) dependences() int64 {
	w := words{uint32(r.set.noDependences())}
	var names []string
	for _, d := range dependences {
		names = append(names, d.name)
	}
	r.calls("a dependence", names, func(i int) {
		var old words
		field := &dependences[i].field
		field.put(&old, field.mask())
		w[0] &^= old[0]
		field.put(&w, uint32(r.Number(0, int64(field.mask()))))
	})
	return int64(w[0])
}

// calls reads a list such as "a(1) & b(2)". argument reads what is in the parentheses, given the name's index.
func (r reader) calls(what string, names []string, argument func(int)) {
	for r.AtName() {
		i := r.Choice(what, names)
		r.Expect("(")
		argument(i)
		r.Expect(")")
		_ = r.Accept("&") || r.Accept("|") || r.Accept(",")
	}
}

func (r reader) waitCounts() int64 {
	w, model := NoWait(), r.set.waitSpelling()
	r.calls("a counter", []string{VMCnt: "vmcnt", ExpCnt: "expcnt", LGKMCnt: "lgkmcnt"}, func(c int) {
		w[c] = uint8(r.Number(0, int64(model.counters[c].Max)))
	})
	return model.pack(w)
}

var (
	delayCauses = strings.Fields("NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 TRANS32_DEP_3 " +
		"FMA_ACCUM_CYCLE_1 SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3")
	delayNames  = []string{"instid0", "instskip", "instid1"}
	delayFields = [...]field{at(0, 4), at(4, 3), at(7, 4)}
	delayValues = [...][]string{delayCauses, {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"}, delayCauses}
)

func appendDelay(b []byte, n int64) []byte {
	start, separator := len(b), ""
	for i, name := range delayNames {
		switch value := int(delayFields[i].get(&words{uint32(n)})); {
		case value >= len(delayValues[i]) || n>>11 != 0:
			return appendHex(b[:start], n)
		case value != 0:
			b = append(append(append(b, separator...), name...), '(')
			b, separator = append(append(b, delayValues[i][value]...), ')'), " | "
		}
	}
	if n == 0 {
		b = append(b, '0')
	}
	return b
}

func (r reader) delay() int64 {
	var w words
	r.calls("a field of s_delay_alu", delayNames, func(i int) {
		delayFields[i].put(&w, uint32(r.Choice("a value of "+delayNames[i], delayValues[i])))
	})
	return int64(w[0])
}

var (
	versionNames = map[int64]string{0: "GFX7", 4: "GFX10", 6: "GFX11", 9: "GFX12"}
	versionBits  = [...]string{"W64_BIT", "W32_BIT", "MDP_BIT"}
)

const firstVersionBit = 13

func appendVersion(b []byte, n int64) []byte {
	flags := uint(n >> firstVersionBit)
	if n>>8&31 != 0 {
		return appendHex(b, n)
	}
	b = append(b, strings.Repeat("(", max(bits.OnesCount(flags)-1, 0))...)
	if name, ok := versionNames[n&255]; ok {
		b = append(append(b, "UC_VERSION_"...), name...)
	} else {
		b = appendInt(b, n&255)
	}
	for i, name := range versionBits {
		if flags>>i&1 == 0 {
			continue
		}
		b = append(append(b, "|UC_VERSION_"...), name...)
		if flags>>i > 1 {
			b = append(b, ')')
		}
	}
	return b
}

func (r reader) version() int64 {
	outer := r.Resolve
	defer func() { r.Resolve = outer }()
	r.Resolve = func(symbol string) (int64, error) {
		name := strings.TrimPrefix(symbol, "UC_VERSION_")
		if i := slices.Index(versionBits[:], name); i >= 0 {
			return 1 << (firstVersionBit + i), nil
		}
		for n, known := range versionNames {
			if known == name {
				return n, nil
			}
		}
		return 0, fmt.Errorf("%.40q is not a version", symbol)
	}
	return r.Expr()
}

var indexModeNames = []string{"SRC0", "SRC1", "SRC2", "DST"}

var exportTargets = symbols{
	{"9-12", 0, "mrt0 mrt1 mrt2 mrt3 mrt4 mrt5 mrt6 mrt7 mrtz"},
	{"9-10", 9, "null"},
	{"9-12", 12, "pos0 pos1 pos2 pos3"},
	{"10-12", 16, "pos4"},
	{"10-12", 20, "prim"},
	{"11-12", 21, "dual_src_blend0 dual_src_blend1"},
	{"9-10", 32, "param0 param1 param2 param3 param4 param5 param6 param7 param8 param9 param10 param11 param12 param13 param14 param15 " +
		"param16 param17 param18 param19 param20 param21 param22 param23 param24 param25 param26 param27 param28 param29 param30 param31"},
}

// appendField prints an operand that has a field of its own.
func (s *Set) appendField(b []byte, n int64, t Type) []byte {
	if t == ByteOffset {
		return appendHex(b, n)
	}
	if t == Count && n >= -16 && n < 0 {
		return appendInt(b, n)
	}
	n &= 0xffff
	switch {
	case t == SImm16, t == UImm16, t == Count && n > 64, t == IndexMode && n > 15:
		return appendHex(b, n)
	case t == Decimal:
		return appendInt(b, int16(n))
	case t == WaitCounts:
		model := s.waitSpelling()
		return append(b, model.format(model.unpack(n))...)
	case t == HWRegField:
		return s.appendHWReg(b, UnpackHWReg(n))
	case t == Message:
		return s.appendMessage(b, n)
	case t == Dependences:
		return s.appendDependences(b, n)
	case t == Delay:
		return appendDelay(b, n)
	case t == Version:
		return appendVersion(b, n)
	case t == ExportTarget && exportTargets.name(s, n) != "":
		return append(b, exportTargets.name(s, n)...)
	case t == ExportTarget:
		return appendInt(append(b, "invalid_target_"...), n)
	case t == Attribute:
		return fmt.Appendf(b, "attr%d.%c", n>>2, channelNames[n&3])
	case t == Parameter && n < int64(len(parameterNames)):
		return append(b, parameterNames[n]...)
	case t == IndexMode:
		var modes []string
		for i, name := range indexModeNames {
			if n>>i&1 != 0 {
				modes = append(modes, name)
			}
		}
		return fmt.Appendf(b, "gpr_idx(%s)", strings.Join(modes, ","))
	}
	return appendInt(b, n)
}

// field reads an operand that has a field of its own, in its special syntax or as a number.
func (r reader) field(t Type) Operand {
	var n int64
	switch {
	case t == Target && r.AtName():
		return To(r.Name())
	case t == WaitCounts && r.AtName():
		return Imm(r.waitCounts())
	case t == Dependences && r.AtName():
		return Imm(r.dependences())
	case t == Delay && r.AtName():
		return Imm(r.delay())
	case t == Version:
		return Imm(r.version())
	case t == ExportTarget:
		return Imm(exportTargets.read(r, "a target of exports", "", 63))
	case t == Attribute:
		return Imm(r.attribute())
	case t == Parameter:
		return Imm(int64(r.Choice("a parameter", parameterNames)))
	case t == HWRegField && r.AcceptCall("hwreg"):
		n = r.hwReg()
	case t == Message && r.AcceptCall("sendmsg"):
		n = r.message()
	case t == IndexMode && r.AcceptCall("gpr_idx"):
		for r.AtName() {
			n |= 1 << r.Choice("an operand to index", indexModeNames)
			r.Accept(",")
		}
	default:
		return Imm(r.Expr())
	}
	r.Expect(")")
	return Imm(n)
}

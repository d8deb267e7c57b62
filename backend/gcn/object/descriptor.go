package object

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"wavestep/ir/target"
)

// Descriptor is the record from which the hardware starts a kernel's waves.
type Descriptor [64]byte

const entryOffsetAt = 16

// EntryOffset returns the distance from the descriptor to the kernel's first instruction.
func (d *Descriptor) EntryOffset() int64 { return int64(le.Uint64(d[entryOffsetAt:])) }

// Field is a setting of a descriptor, with a directive of its own.
type Field uint8

// The fields, in the order in which they are written. Those that enable SGPRs
// are in the order in which the hardware loads them.
const (
	GroupSegmentSize Field = iota
	PrivateSegmentSize
	KernargSize
	UserSGPRCount
	SGPRPrivateSegmentBuffer
	SGPRDispatchPtr
	SGPRQueuePtr
	SGPRKernargPtr
	SGPRDispatchID
	SGPRFlatScratchInit
	SGPRPrivateSegmentSize
	PreloadLength
	PreloadOffset
	Wave32
	SGPRWaveOffset
	EnablePrivateSegment
	SGPRGroupIDX
	SGPRGroupIDY
	SGPRGroupIDZ
	SGPRGroupInfo
	WorkItemIDs
	NextFreeVGPR
	NextFreeSGPR
	AccumOffset
	ReserveVCC
	ReserveFlatScratch
	ReserveXNACKMask
	Round32
	Round16And64
	Denorm32
	Denorm16And64
	DX10Clamp
	IEEEMode
	FP16Overflow
	SplitGroups
	WGPMode
	MemoryOrdered
	ForwardProgress
	SharedVGPRs
	PrefetchSize
	RoundRobin
	TrapInvalid
	TrapDenormal
	TrapDivideByZero
	TrapOverflow
	TrapUnderflow
	TrapInexact
	TrapIntegerDivideByZero
	DynamicStack
	numFields
)

// fieldRow describes a field. One with no bits only tells the assembler how many SGPRs to count.
type fieldRow struct {
	directive  string // without ".amdhsa_"
	bit, width uint
	initial    uint32
	on         func(*target.CPU) bool // nil for all
}

// The first bits of the descriptor's words.
const (
	rsrc3      = 352
	rsrc1      = 384
	rsrc2      = 416
	properties = 448
)

func generations(first, last target.Generation) func(*target.CPU) bool {
	return func(c *target.CPU) bool { return first <= c.Generation && c.Generation <= last }
}

func architectedScratch(c *target.CPU) bool { return c.Has(target.FlatScratch) }
func programmedScratch(c *target.CPU) bool  { return !architectedScratch(c) }

var (
	cdna        = (*target.CPU).SharesVectorFile
	rdna        = generations(target.GFX10, target.GFX12)
	beforeGFX12 = generations(target.GFX6, target.GFX11)
)

var fields = [numFields]fieldRow{
	GroupSegmentSize:         {"group_segment_fixed_size", 0, 32, 0, nil},
	PrivateSegmentSize:       {"private_segment_fixed_size", 32, 32, 0, nil},
	KernargSize:              {"kernarg_size", 64, 32, 0, nil},
	UserSGPRCount:            {"user_sgpr_count", rsrc2 + 1, 5, 0, nil},
	SGPRPrivateSegmentBuffer: {"user_sgpr_private_segment_buffer", properties, 1, 0, programmedScratch},
	SGPRDispatchPtr:          {"user_sgpr_dispatch_ptr", properties + 1, 1, 0, nil},
	SGPRQueuePtr:             {"user_sgpr_queue_ptr", properties + 2, 1, 0, nil},
	SGPRKernargPtr:           {"user_sgpr_kernarg_segment_ptr", properties + 3, 1, 0, nil},
	SGPRDispatchID:           {"user_sgpr_dispatch_id", properties + 4, 1, 0, nil},
	SGPRFlatScratchInit:      {"user_sgpr_flat_scratch_init", properties + 5, 1, 0, programmedScratch},
	SGPRPrivateSegmentSize:   {"user_sgpr_private_segment_size", properties + 6, 1, 0, nil},
	PreloadLength:            {"user_sgpr_kernarg_preload_length", properties + 16, 7, 0, cdna},
	PreloadOffset:            {"user_sgpr_kernarg_preload_offset", properties + 23, 9, 0, cdna},
	Wave32:                   {"wavefront_size32", properties + 10, 1, 1, rdna},
	SGPRWaveOffset:           {"system_sgpr_private_segment_wavefront_offset", rsrc2, 1, 0, programmedScratch},
	EnablePrivateSegment:     {"enable_private_segment", rsrc2, 1, 0, architectedScratch},
	SGPRGroupIDX:             {"system_sgpr_workgroup_id_x", rsrc2 + 7, 1, 1, nil},
	SGPRGroupIDY:             {"system_sgpr_workgroup_id_y", rsrc2 + 8, 1, 0, nil},
	SGPRGroupIDZ:             {"system_sgpr_workgroup_id_z", rsrc2 + 9, 1, 0, nil},
	SGPRGroupInfo:            {"system_sgpr_workgroup_info", rsrc2 + 10, 1, 0, nil},
	WorkItemIDs:              {"system_vgpr_workitem_id", rsrc2 + 11, 2, 0, nil},
	NextFreeVGPR:             {"next_free_vgpr", rsrc1, 6, 0, nil},
	NextFreeSGPR:             {"next_free_sgpr", rsrc1 + 6, 4, 0, nil},
	AccumOffset:              {"accum_offset", rsrc3, 6, 0, cdna},
	ReserveVCC:               {"reserve_vcc", 0, 0, 1, nil},
	ReserveFlatScratch:       {"reserve_flat_scratch", 0, 0, 1, programmedScratch},
	ReserveXNACKMask:         {"reserve_xnack_mask", 0, 0, 1, generations(target.GFX8, target.GFX10)},
	Round32:                  {"float_round_mode_32", rsrc1 + 12, 2, 0, nil},
	Round16And64:             {"float_round_mode_16_64", rsrc1 + 14, 2, 0, nil},
	Denorm32:                 {"float_denorm_mode_32", rsrc1 + 16, 2, 0, nil},
	Denorm16And64:            {"float_denorm_mode_16_64", rsrc1 + 18, 2, 3, nil},
	DX10Clamp:                {"dx10_clamp", rsrc1 + 21, 1, 1, beforeGFX12},
	IEEEMode:                 {"ieee_mode", rsrc1 + 23, 1, 1, beforeGFX12},
	FP16Overflow:             {"fp16_overflow", rsrc1 + 26, 1, 0, generations(target.GFX9, target.GFX12)},
	SplitGroups:              {"tg_split", rsrc3 + 16, 1, 0, cdna},
	WGPMode:                  {"workgroup_processor_mode", rsrc1 + 29, 1, 1, rdna},
	MemoryOrdered:            {"memory_ordered", rsrc1 + 30, 1, 1, rdna},
	ForwardProgress:          {"forward_progress", rsrc1 + 31, 1, 1, rdna},
	SharedVGPRs:              {"shared_vgpr_count", rsrc3, 4, 0, generations(target.GFX10, target.GFX11)},
	PrefetchSize:             {"inst_pref_size", rsrc3 + 4, 8, 0, generations(target.GFX11, target.GFX12)},
	RoundRobin:               {"round_robin_scheduling", rsrc1 + 21, 1, 0, generations(target.GFX12, target.GFX12)},
	TrapInvalid:              {"exception_fp_ieee_invalid_op", rsrc2 + 24, 1, 0, nil},
	TrapDenormal:             {"exception_fp_denorm_src", rsrc2 + 25, 1, 0, nil},
	TrapDivideByZero:         {"exception_fp_ieee_div_zero", rsrc2 + 26, 1, 0, nil},
	TrapOverflow:             {"exception_fp_ieee_overflow", rsrc2 + 27, 1, 0, nil},
	TrapUnderflow:            {"exception_fp_ieee_underflow", rsrc2 + 28, 1, 0, nil},
	TrapInexact:              {"exception_fp_ieee_inexact", rsrc2 + 29, 1, 0, nil},
	TrapIntegerDivideByZero:  {"exception_int_div_zero", rsrc2 + 30, 1, 0, nil},
	DynamicStack:             {"uses_dynamic_stack", properties + 11, 1, 0, nil},
}

// String returns the field's directive.
func (f Field) String() string { return ".amdhsa_" + fields[f].directive }

// ExistsOn reports whether the CPU's descriptors have the field.
func (f Field) ExistsOn(cpu *target.CPU) bool { return fields[f].on == nil || fields[f].on(cpu) }

// highest returns the greatest value of the field's directive.
func (f Field) highest(cpu *target.CPU) uint32 {
	switch f {
	case NextFreeVGPR:
		return uint32(cpu.WaveVGPRs)
	case NextFreeSGPR:
		return uint32(cpu.SGPRs)
	case AccumOffset:
		return uint32(cpu.VGPRs)
	case UserSGPRCount, PreloadLength:
		return 16
	case WorkItemIDs:
		return 2
	default:
		return 1<<max(fields[f].width, 1) - 1
	}
}

// Settings gives fields their values, as the directives count them.
type Settings map[Field]uint32

// Write prints a directive for each setting that the CPU has.
func (s Settings) Write(w io.Writer, cpu *target.CPU) {
	for _, f := range slices.Sorted(maps.Keys(s)) {
		if f.ExistsOn(cpu) {
			_, _ = fmt.Fprintf(w, "\t\t%v %d\n", f, s[f]) // its callers write to memory
		}
	}
}

// sgprCounts has the number of SGPRs that each field enables.
var sgprCounts = [numFields]uint32{
	SGPRPrivateSegmentBuffer: 4, SGPRDispatchPtr: 2, SGPRQueuePtr: 2, SGPRKernargPtr: 2, SGPRDispatchID: 2,
	SGPRFlatScratchInit: 2, SGPRPrivateSegmentSize: 1, PreloadLength: 1,
}

// UserSGPRs returns how many SGPRs the settings ask the runtime to fill.
func (s Settings) UserSGPRs() (count uint32) {
	for f := SGPRPrivateSegmentBuffer; f <= PreloadLength; f++ {
		count += sgprCounts[f] * s[f]
	}
	return count
}

// complete gives each field that is not stated its default.
func (s Settings) complete(id TargetID) {
	for f := range numFields {
		if _, stated := s[f]; stated || !f.ExistsOn(id.CPU) {
			continue
		}
		switch {
		case f == UserSGPRCount:
			s[f] = s.UserSGPRs()
		case f == ReserveXNACKMask && id.XNACK == Off:
			s[f] = 0
		default:
			s[f] = fields[f].initial
		}
	}
}

// granule returns the unit in which a field counts registers, or 0. Such a field holds one unit less than it means.
func (s Settings) granule(f Field, cpu *target.CPU) uint32 {
	switch {
	case f == NextFreeVGPR && (cpu.SharesVectorFile() || s[Wave32] != 0), f == NextFreeSGPR:
		return 8
	case f == NextFreeVGPR, f == AccumOffset:
		return 4
	}
	return 0
}

// specialSGPRs returns how many SGPRs are counted beyond the numbered ones, before gfx10.
func (s Settings) specialSGPRs(cpu *target.CPU) uint32 {
	return max(2*s[ReserveVCC], 4*s[ReserveXNACKMask], 6*s[ReserveFlatScratch], 6*bit(architectedScratch(cpu)))
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// Encode returns the descriptor with these settings, for a kernel that starts at the given distance from it.
func (s Settings) Encode(cpu *target.CPU, entryOffset int64) (d Descriptor) {
	le.PutUint64(d[entryOffsetAt:], uint64(entryOffset))
	for f, value := range s {
		row := &fields[f]
		if row.width == 0 || f == NextFreeSGPR && rdna(cpu) { // there, every wave has all SGPRs
			continue
		}
		if f == NextFreeSGPR {
			value += s.specialSGPRs(cpu)
		}
		if granule := s.granule(f, cpu); granule != 0 {
			value = (max(value, 1) - 1) / granule
		}
		word := d[row.bit/32*4:]
		le.PutUint32(word, le.Uint32(word)|value<<(row.bit%32))
	}
	return d
}

// Resources returns the two registers of resources that the settings amount to, with the defaults of those not stated.
func (s Settings) Resources(cpu *target.CPU) (first, second uint32) {
	s = maps.Clone(s)
	maps.DeleteFunc(s, func(f Field, _ uint32) bool { return !f.ExistsOn(cpu) })
	s.complete(TargetID{CPU: cpu})
	d := s.Encode(cpu, 0)
	return le.Uint32(d[rsrc1/8:]), le.Uint32(d[rsrc2/8:])
}

// Settings returns the fields of the descriptor. Its register counts are the most
// that it allows, and the special SGPRs count as reserved.
func (d *Descriptor) Settings(cpu *target.CPU) Settings {
	s := Settings{}
	for f := range numFields {
		if !f.ExistsOn(cpu) {
			continue
		}
		row := &fields[f]
		s[f] = le.Uint32(d[row.bit/32*4:]) >> (row.bit % 32) & (1<<row.width - 1)
		if row.width == 0 {
			s[f] = row.initial
		}
		if granule := s.granule(f, cpu); granule != 0 {
			s[f] = min((s[f]+1)*granule, f.highest(cpu))
		}
	}
	if rdna(cpu) {
		s[NextFreeSGPR] = NextFreeSGPR.highest(cpu)
	}
	return s
}

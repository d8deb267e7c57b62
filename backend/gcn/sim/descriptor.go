package sim

import (
	"math"
	"slices"
	"strings"

	"wavestep/backend/internal/scan"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// kernel is what the descriptor and the metadata say about a kernel.
type kernel struct {
	entry       int
	settings    [numSettings]uint32
	params      []launch.Param
	hasMetadata bool
	// dynamicLocal says that the kernel counts on LDS beyond its fixed size.
	dynamicLocal bool
	kernargAlign uint64
}

// setting is a field of a kernel descriptor.
type setting int

const (
	// These enable initial SGPRs, in the order in which the hardware loads them.
	privateSegmentBuffer setting = iota
	dispatchPtr
	queuePtr
	kernargSegmentPtr
	dispatchID
	flatScratchInit
	privateSegmentSize
	groupIDX
	groupIDY
	groupIDZ
	groupInfo
	scratchWaveOffset

	userSGPRCount
	workItemIDs
	localSize
	privateSize
	dynamicStack
	nextFreeVGPR
	nextFreeSGPR
	reserveVCC
	reserveFlatScratch
	round32
	round64
	denorm32
	denorm64
	dx10Clamp
	ieeeMode
	fp16Overflow
	numSettings
)

// settingRow gives a setting's directive, without ".amdhsa_", its default and its maximum.
type settingRow struct {
	name             string
	initial, highest uint32
}

var settingRows = [numSettings]settingRow{
	privateSegmentBuffer: {"user_sgpr_private_segment_buffer", 0, 1},
	dispatchPtr:          {"user_sgpr_dispatch_ptr", 0, 1},
	queuePtr:             {"user_sgpr_queue_ptr", 0, 1},
	kernargSegmentPtr:    {"user_sgpr_kernarg_segment_ptr", 0, 1},
	dispatchID:           {"user_sgpr_dispatch_id", 0, 1},
	flatScratchInit:      {"user_sgpr_flat_scratch_init", 0, 1},
	privateSegmentSize:   {"user_sgpr_private_segment_size", 0, 1},
	groupIDX:             {"system_sgpr_workgroup_id_x", 1, 1},
	groupIDY:             {"system_sgpr_workgroup_id_y", 0, 1},
	groupIDZ:             {"system_sgpr_workgroup_id_z", 0, 1},
	groupInfo:            {"system_sgpr_workgroup_info", 0, 1},
	scratchWaveOffset:    {"system_sgpr_private_segment_wavefront_offset", 0, 1},
	userSGPRCount:        {"user_sgpr_count", 0, 16},
	workItemIDs:          {"system_vgpr_workitem_id", 0, 2},
	localSize:            {"group_segment_fixed_size", 0, math.MaxUint32},
	privateSize:          {"private_segment_fixed_size", 0, math.MaxUint32},
	dynamicStack:         {"uses_dynamic_stack", 0, 1},
	nextFreeVGPR:         {"next_free_vgpr", 0, 256},
	nextFreeSGPR:         {"next_free_sgpr", 0, 102},
	reserveVCC:           {"reserve_vcc", 1, 1},
	reserveFlatScratch:   {"reserve_flat_scratch", 1, 1},
	round32:              {"float_round_mode_32", 0, 3},
	round64:              {"float_round_mode_16_64", 0, 3},
	denorm32:             {"float_denorm_mode_32", 0, 3},
	denorm64:             {"float_denorm_mode_16_64", 3, 3},
	dx10Clamp:            {"dx10_clamp", 1, 1},
	ieeeMode:             {"ieee_mode", 1, 1},
	fp16Overflow:         {"fp16_overflow", 0, 0}, // saturating halves are not modelled
}

// descriptor is an .amdhsa_kernel block whose expressions are yet to be evaluated.
type descriptor struct {
	name  string
	at    int
	exprs [numSettings]span
}

const descriptorSize = 64

// kernelName reads the name after .amdhsa_kernel, which llc leaves without quotes even if it needs them.
func (l *loader) kernelName(header *scan.Scanner) string {
	whole := strings.TrimSuffix(l.text[l.rest(header).start:l.line.end], "\r")
	if l.symbols[whole] != nil {
		return whole
	}
	return header.Name()
}

func (l *loader) readDescriptor(header *scan.Scanner) error {
	d := descriptor{at: l.rest(header).start, name: l.kernelName(header)}
	if l.current != nil {
		l.label(header, 0, d.name+".kd")
		l.fill(header, descriptorSize, nil)
	}
	for header.Err() == nil && l.nextLine() {
		s := l.scan(l.line)
		if s.AtEnd() {
			continue
		}
		start, directive := s.Offset(), s.Name()
		name, isSetting := strings.CutPrefix(directive, ".amdhsa_")
		switch i := slices.IndexFunc(settingRows[:], func(row settingRow) bool { return row.name == name }); {
		case directive == ".end_amdhsa_kernel":
			l.descriptors = append(l.descriptors, d)
			return nil
		case isSetting && i >= 0:
			d.exprs[i] = l.rest(s)
		case name != "kernarg_size" && name != "reserve_xnack_mask" && !strings.HasPrefix(name, "exception_"):
			s.Failf(start, "%s is not a field of a gfx900 kernel descriptor", directive)
		}
		if err := l.check(s, l.line); err != nil {
			return err
		}
	}
	header.Failf(0, "no .end_amdhsa_kernel follows")
	return nil
}

func (l *loader) linkKernels() error {
	for _, d := range l.descriptors {
		entry := l.symbols[d.name]
		if entry == nil || entry.section != l.code {
			return l.errorAt(d.at, "%s is not a label in the code", d.name)
		}
		k := &kernel{entry: entry.inst}
		for i, expr := range d.exprs {
			var err error
			if k.settings[i], err = l.evaluate(settingRows[i], expr); err != nil {
				return err
			}
		}
		for _, required := range [...]setting{nextFreeVGPR, nextFreeSGPR} {
			if d.exprs[required] == (span{}) {
				return l.errorAt(d.at, "the descriptor lacks .amdhsa_%s", settingRows[required].name)
			}
		}
		l.assumeUnstated(k, d.name)
		l.program.kernels[d.name] = k
	}
	for _, root := range l.metadata {
		for _, entry := range root.child("amdhsa.kernels").children {
			if err := l.describeKernel(entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// assumeUnstated fills in what only code object version 5 and later have fields for.
func (l *loader) assumeUnstated(k *kernel, name string) {
	if l.program.abi.Hidden() == target.HiddenV5 {
		return
	}
	k.dynamicLocal = true
	for _, suffix := range [...]string{".has_dyn_sized_stack", ".has_recursion"} {
		if value, err := l.resolve(name + suffix); err == nil && value != 0 {
			k.settings[dynamicStack] = 1
		}
	}
}

func (l *loader) evaluate(row settingRow, expr span) (uint32, error) {
	if expr == (span{}) {
		return row.initial, nil
	}
	s := l.scan(expr)
	value := s.Expr()
	s.ExpectEnd()
	if value < 0 || value > int64(row.highest) {
		s.Failf(0, ".amdhsa_%s is %d, and must be from 0 to %d", row.name, value, row.highest)
	}
	return uint32(value), l.check(s, expr)
}

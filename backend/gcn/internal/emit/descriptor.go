package emit

import (
	"fmt"
	"math/bits"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// kernelAlign is the alignment of a kernel's first instruction.
const kernelAlign = 256

// describe writes the directives around a function's code, and a kernel's descriptor and metadata.
func describe(f *machine.Function, out *code.Function, tag string) {
	g, align := f.IR.Global(), int64(4)
	if f.IsKernel() {
		align = kernelAlign
	}
	var before, after strings.Builder
	before.WriteString("\t.text\n")
	writeBinding(&before, g)
	fmt.Fprintf(&before, "\t.p2align\t%d\n\t.type\t%s,@function\n%[2]s:\n", log2(max(align, g.Align)), symbol(g))
	fmt.Fprintf(&after, ".Lfunc_end%s:\n\t.size\t%s, .Lfunc_end%[1]s-%[2]s\n", tag, symbol(g))
	if f.IsKernel() {
		writeDescriptor(&after, f, &out.Stats)
		out.Metadata = kernelMetadata(f, &out.Stats)
	}
	fmt.Fprintf(&after, "; %v\n\n", out.Stats)
	out.Before, out.After = before.String(), after.String()
}

func log2(n int64) int { return bits.TrailingZeros64(uint64(n)) }

// argumentBytes returns the size of a kernel's argument segment.
func argumentBytes(f *machine.Function, segment machine.Segment) int64 {
	if f.Interface.Inputs.Has(machine.HiddenArgsPtr) {
		return segment.Hidden + machine.HiddenArgsBytes
	}
	return ir.AlignUp(segment.Bytes, 4)
}

// denormalMode returns the two bits of the mode register that keep denormal inputs and outputs of a type.
func denormalMode(g *ir.Global, t *ir.Type) int64 {
	mode := target.Denormals(g, t)
	return flag(!mode.Input.Flushes()) | flag(!mode.Output.Flushes())<<1
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

func writeDescriptor(text *strings.Builder, f *machine.Function, stats *code.Stats) {
	g, inputs := f.IR.Global(), f.Interface.Inputs
	has := func(in machine.Input) int64 { return flag(inputs.Has(in)) }
	fmt.Fprintf(text, "\t.section\t.rodata,\"a\",@progbits\n\t.p2align\t6, 0x0\n\t.amdhsa_kernel %s\n", symbol(g))
	for _, field := range []struct {
		name  string
		value int64
	}{
		{"group_segment_fixed_size", stats.LDSBytes},
		{"private_segment_fixed_size", stats.ScratchBytes},
		{"kernarg_size", argumentBytes(f, machine.KernelArguments(g))},
		{"user_sgpr_count", int64(inputs.UserSGPRs())},
		{"user_sgpr_private_segment_buffer", has(machine.ScratchDescriptor)},
		{"user_sgpr_dispatch_ptr", has(machine.DispatchPtr)},
		{"user_sgpr_queue_ptr", has(machine.QueuePtr)},
		{"user_sgpr_kernarg_segment_ptr", has(machine.KernargPtr)},
		{"user_sgpr_dispatch_id", has(machine.DispatchID)},
		{"user_sgpr_flat_scratch_init", has(machine.FlatScratchInit)},
		{"uses_dynamic_stack", flag(stats.DynamicStack)},
		{"system_sgpr_private_segment_wavefront_offset", flag(f.Resources.UsesScratch)},
		{"system_sgpr_workgroup_id_x", has(machine.WorkgroupIDX)},
		{"system_sgpr_workgroup_id_y", has(machine.WorkgroupIDY)},
		{"system_sgpr_workgroup_id_z", has(machine.WorkgroupIDZ)},
		{"system_vgpr_workitem_id", int64(inputs.LastWorkitemAxis())},
		{"next_free_vgpr", int64(stats.VGPRs)},
		{"next_free_sgpr", int64(stats.SGPRs - specialSGPRs(f))},
		{"reserve_vcc", 1},
		{"reserve_flat_scratch", has(machine.FlatScratchInit)},
		{"float_denorm_mode_32", denormalMode(g, ir.Float)},
		{"float_denorm_mode_16_64", denormalMode(g, ir.Double)},
		{"dx10_clamp", flag(g.Attrs.Value("amdgpu-dx10-clamp") != "false")},
		{"ieee_mode", flag(g.Attrs.Value("amdgpu-ieee") != "false")},
	} {
		fmt.Fprintf(text, "\t\t.amdhsa_%s %d\n", field.name, field.value)
	}
	text.WriteString("\t.end_amdhsa_kernel\n")
}

package emit

import (
	"fmt"
	"math/bits"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// kernelAlign is the alignment of a kernel's first instruction.
const kernelAlign = 256

// describe writes the directives around a function's code, and a kernel's descriptor and metadata.
func describe(f *machine.Function, out *code.Function, tag string, sections *Sections) {
	g, align := f.IR.Global(), int64(4)
	if f.IsKernel() {
		align = kernelAlign
	}
	var before, after strings.Builder
	before.WriteString(sections.of(g, textSection).directive())
	writeBinding(&before, g)
	fmt.Fprintf(&before, "\t.p2align\t%d\n\t.type\t%s,@function\n%[2]s:\n", log2(max(align, g.Align)), symbol(g))
	fmt.Fprintf(&after, ".Lfunc_end%s:\n\t.size\t%s, .Lfunc_end%[1]s-%[2]s\n", tag, symbol(g))
	if f.IsKernel() {
		reserved := reservation(f, out.Stats)
		writeDescriptor(&after, f, reserved)
		out.Metadata = kernelMetadata(f, reserved)
	}
	fmt.Fprintf(&after, "; %v\n\n", out.Stats)
	out.Before, out.After = before.String(), after.String()
}

func log2(n int64) int { return bits.TrailingZeros64(uint64(n)) }

// assumedAllocas is the room left for allocas of variable size where the runtime adds none.
const assumedAllocas = 4 << 10

// declaresDynamicStack reports whether a kernel can ask its runtime for more stack.
func declaresDynamicStack(g *ir.Global) bool {
	return target.ABIOf(g.Module).Version >= target.ObjectV5
}

// reservation returns what a kernel asks the runtime for, which may be more than it uses.
func reservation(f *machine.Function, used code.Stats) *code.Stats {
	g := f.IR.Global()
	if used.DynamicStack && !declaresDynamicStack(g) {
		used.ScratchBytes = min(used.ScratchBytes+assumedAllocas, f.Set.MaxScratchBytes())
	}
	// Only a lack of registers keeps the hardware from running more waves.
	if _, most := f.CPU.WavesPerEU(g); most < f.CPU.MaxWaves {
		tooFew, _ := f.CPU.Budget(most + 1)
		used.VGPRs = max(used.VGPRs, tooFew+1)
	}
	return &used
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
	fmt.Fprintf(text, "%s\t.p2align\t6, 0x0\n\t.amdhsa_kernel %s\n", constantSection.directive(), symbol(g))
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
	if declaresDynamicStack(g) {
		fmt.Fprintf(text, "\t\t.amdhsa_uses_dynamic_stack %d\n", flag(stats.DynamicStack))
	}
	text.WriteString("\t.end_amdhsa_kernel\n")
	if stats.DynamicStack && !declaresDynamicStack(g) { // as llc notes it
		fmt.Fprintf(text, "\t.set %s, 1\n", isa.QuoteSymbol(code.SymbolName(g)+".has_dyn_sized_stack"))
	}
}

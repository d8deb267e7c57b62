package emit

import (
	"fmt"
	"math/bits"
	"strings"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// kernelAlign is the alignment of a kernel's first instruction.
const kernelAlign = 256

// describe writes the directives around a function's code, and a kernel's descriptor and metadata.
func describe(f *machine.Function, out *code.Function, tag string, sections *Sections) {
	g, align := f.IR.Global(), int64(4)
	if f.StartsWave() {
		align = kernelAlign
	}
	var before, after strings.Builder
	before.WriteString(sections.of(g, textSection).directive())
	writeBinding(&before, g)
	fmt.Fprintf(&before, "\t.p2align\t%d\n\t.type\t%s,@function\n%[2]s:\n", log2(max(align, g.Align)), symbol(g))
	writeVariables(&after, f)
	fmt.Fprintf(&after, ".Lfunc_end%s:\n\t.size\t%s, .Lfunc_end%[1]s-%[2]s\n", tag, symbol(g))
	if f.OS() != target.HSA {
		out.Driven = forDriver(f, out, before.String(), fmt.Sprintf("%s; %v\n\n", &after, out.Stats))
	}
	if g.IsKernel() {
		reserved := reservation(f, out.Stats)
		writeDescriptor(&after, f, reserved, out.Numbered)
		out.Metadata = kernelMetadata(f, reserved, out.Numbered).Entry()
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
		most = max(most, f.CPU.Occupancy(f.CPU.WaveVGPRs, 0)) // No wave can ask for more.
		tooFew, _ := f.CPU.Budget(most + 1)
		used.VGPRs = max(used.VGPRs, tooFew+1)
	}
	return &used
}

// denormalMode returns the two bits of the mode register that keep denormal inputs and outputs of a type.
func denormalMode(g *ir.Global, t *ir.Type) uint32 {
	mode := target.Denormals(g, t)
	return flag(!mode.Input.Flushes()) | flag(!mode.Output.Flushes())<<1
}

func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

func descriptorSettings(f *machine.Function, stats *code.Stats, numbered analysis.Registers) object.Settings {
	g, inputs := f.IR.Global(), f.Interface.Inputs
	has := func(in machine.Input) uint32 { return flag(inputs.Has(in)) }
	settings := object.Settings{
		object.GroupSegmentSize:         uint32(stats.LDSBytes),
		object.PrivateSegmentSize:       uint32(stats.ScratchBytes),
		object.KernargSize:              uint32(argumentBytes(f, machine.KernelArguments(g))),
		object.UserSGPRCount:            uint32(inputs.UserSGPRs()),
		object.SGPRPrivateSegmentBuffer: has(machine.ScratchDescriptor),
		object.SGPRDispatchPtr:          has(machine.DispatchPtr),
		object.SGPRQueuePtr:             has(machine.QueuePtr),
		object.SGPRKernargPtr:           has(machine.KernargPtr),
		object.SGPRDispatchID:           has(machine.DispatchID),
		object.SGPRFlatScratchInit:      has(machine.FlatScratchInit),
		object.Wave32:                   flag(f.CPU.WaveSize == 32),
		object.SGPRWaveOffset:           flag(f.Resources.UsesScratch),
		object.EnablePrivateSegment:     flag(f.Resources.UsesScratch),
		object.SGPRGroupIDX:             has(machine.WorkgroupIDX),
		object.SGPRGroupIDY:             has(machine.WorkgroupIDY),
		object.SGPRGroupIDZ:             has(machine.WorkgroupIDZ),
		object.WorkItemIDs:              uint32(inputs.LastWorkitemAxis()),
		object.NextFreeVGPR:             uint32(stats.VGPRs),
		object.NextFreeSGPR:             uint32(stats.SGPRs - specialSGPRs(f)),
		object.AccumOffset:              uint32(ir.AlignUp(max(numbered.VGPRs, 1), 4)),
		object.SplitGroups:              flag(f.CPU.Has(target.SplitGroups)),
		object.WGPMode:                  flag(f.CPU.InWGPMode()),
		object.MemoryOrdered:            1,
		object.ForwardProgress:          1,
		object.ReserveVCC:               1,
		object.ReserveFlatScratch:       has(machine.FlatScratchInit) | flag(f.Interface.FlatFromDescriptor),
		object.Denorm32:                 denormalMode(g, ir.Float),
		object.Denorm16And64:            denormalMode(g, ir.Double),
		object.DX10Clamp:                flag(g.Attrs.Value("amdgpu-dx10-clamp") != "false"),
		object.IEEEMode:                 flag(target.IEEEMode(g)),
	}
	if inputs.Preloaded() > 0 {
		settings[object.PreloadLength], settings[object.PreloadOffset] = uint32(inputs.Preloaded()), 0
	}
	if declaresDynamicStack(g) {
		settings[object.DynamicStack] = flag(stats.DynamicStack)
	}
	return settings
}

func writeDescriptor(text *strings.Builder, f *machine.Function, stats *code.Stats, numbered analysis.Registers) {
	g := f.IR.Global()
	fmt.Fprintf(text, "%s\t.p2align\t6, 0x0\n\t.amdhsa_kernel %s\n", constantSection.directive(), symbol(g))
	descriptorSettings(f, stats, numbered).Write(text, f.CPU)
	text.WriteString("\t.end_amdhsa_kernel\n")
	if stats.DynamicStack && !declaresDynamicStack(g) { // as llc notes it
		fmt.Fprintf(text, "\t.set %s, 1\n", isa.QuoteSymbol(code.SymbolName(g)+".has_dyn_sized_stack"))
	}
}

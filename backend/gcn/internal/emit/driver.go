package emit

// This file describes code to the drivers that read no HSA descriptor. They are told the values of hardware registers.

import (
	"fmt"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/object"
	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// The addresses of registers, in bytes. Each stage's second register of resources follows its first.
const (
	computeResources  = 0xb848
	computeScratch    = 0xb860
	graphicsScratch   = 0x286e8
	pixelInputsOn     = 0x286cc
	pixelInputsPlaced = 0x286d0
	// These two only carry statistics.
	spilledSGPRs, spilledVGPRs = 4, 8
)

// stage is a stage of the hardware's pipeline.
type stage struct {
	name      string
	resources uint32
	// wave32 is the bit, and the register that has it, which asks for waves of 32 lanes.
	wave32 code.Setting
}

const stagesEnabled = 0x28b54

var (
	computeStage = stage{"cs", computeResources, code.Setting{Register: 0xb800, Value: 1 << 15}}
	stages       = map[ir.CallConv]stage{
		ir.PixelConv:    {"ps", 0xb028, code.Setting{Register: 0x286d8, Value: 1 << 15}},
		ir.VertexConv:   {"vs", 0xb128, code.Setting{Register: stagesEnabled, Value: 1 << 23}},
		ir.GeometryConv: {"gs", 0xb228, code.Setting{Register: stagesEnabled, Value: 1 << 22}},
		ir.ExportConv:   {name: "es", resources: 0xb328},
		ir.HullConv:     {"hs", 0xb428, code.Setting{Register: stagesEnabled, Value: 1 << 21}},
		ir.LocalConv:    {name: "ls", resources: 0xb528},
	}
)

func stageOf(g *ir.Global) stage {
	if s, ok := stages[g.Conv]; ok {
		return s
	}
	return computeStage
}

// Fields of the registers of resources.
const (
	registerCounts  = 1<<10 - 1
	computeModes    = 7 << 29 // where the other stages have fields of their own
	enablesScratch  = 1
	localShift      = 15
	extraLocalShift = 8
)

// orderedMemory has the bit of each graphics stage that makes accesses complete in order, from gfx10 on.
var orderedMemory = map[ir.CallConv]uint32{ir.PixelConv: 1 << 25, ir.VertexConv: 1 << 27, ir.GeometryConv: 1 << 25, ir.HullConv: 1 << 24}

// program is how a function's waves are to be started.
type program struct {
	*machine.Function
	stats    *code.Stats
	settings object.Settings
	// rsrc1 and rsrc2 are the registers of resources as the compute stage has them.
	rsrc1, rsrc2 uint32
}

func newProgram(f *machine.Function, finished *code.Function) program {
	stats := reservation(f, finished.Stats)
	p, g := program{Function: f, stats: stats, settings: descriptorSettings(f, stats, finished.Numbered)}, f.IR.Global()
	if !g.IsKernel() {
		const implicitBuffer = 2
		p.settings[object.UserSGPRCount] = implicitBuffer * flag(g.IsShader() && f.OS() == target.Mesa)
		for field := object.SGPRGroupIDX; field <= object.WorkItemIDs; field++ {
			p.settings[field] = 0
		}
	}
	p.rsrc1, p.rsrc2 = p.settings.Resources(f.CPU)
	return p
}

const localGranule = 512

func (p program) localBlocks() uint32 {
	return uint32(ir.AlignUp(p.stats.LDSBytes, localGranule) / localGranule)
}

// secondResources returns the second register of resources of the function's own stage.
func (p program) secondResources() uint32 {
	g := p.IR.Global()
	switch {
	case stageOf(g) == computeStage:
		return p.rsrc2 | p.localBlocks()<<localShift
	case g.Conv != ir.PixelConv:
		return 0
	case p.CPU.Generation >= target.GFX11:
		return (p.localBlocks() + 1) / 2 << extraLocalShift
	}
	return p.localBlocks() << extraLocalShift
}

// scratchSize returns the register that sizes a wave's private memory.
func (p program) scratchSize() uint32 {
	const sizeShift = 12
	granule := int64(1024)
	if p.CPU.Generation >= target.GFX11 {
		granule = 256
	}
	return uint32(ir.AlignUp(p.stats.ScratchBytes*int64(p.CPU.WaveSize), granule)/granule) << sizeShift
}

// config returns the pairs of register and value that precede a function in the section .AMDGPU.config.
func (p program) config() string {
	var text strings.Builder
	set := func(register, value uint32) { fmt.Fprintf(&text, "\t.long\t%#x\n\t.long\t%#x\n", register, value) }
	g := p.IR.Global()
	text.WriteString("\t.section\t.AMDGPU.config,\"\",@progbits\n")
	if s := stageOf(g); s == computeStage && g.Conv != ir.GraphicsConv {
		set(s.resources, p.rsrc1)
		set(s.resources+4, p.secondResources())
		set(computeScratch, p.scratchSize())
	} else {
		set(s.resources, p.rsrc1&registerCounts)
		set(graphicsScratch, p.scratchSize())
	}
	if g.Conv == ir.PixelConv {
		set(stageOf(g).resources+4, p.secondResources())
		set(pixelInputsOn, p.Interface.Shader.Enabled)
		set(pixelInputsPlaced, p.Interface.Shader.Placed)
	}
	set(spilledSGPRs, uint32(p.stats.SGPRSpills))
	set(spilledVGPRs, uint32(p.stats.VGPRSpills))
	return text.String()
}

// palSettings returns the registers that PAL sets for the function.
func (p program) palSettings() []code.Setting {
	g, first, second := p.IR.Global(), p.rsrc1, p.secondResources()
	s := stageOf(g)
	if s != computeStage {
		first = first&^computeModes | orderedMemory[g.Conv]*flag(p.CPU.Generation >= target.GFX10)
		second |= enablesScratch * flag(p.stats.ScratchBytes > 0)
	}
	settings := []code.Setting{{Register: s.resources, Value: first}, {Register: s.resources + 4, Value: second}}
	if g.Conv == ir.PixelConv {
		settings = append(settings, code.Setting{Register: pixelInputsOn, Value: p.Interface.Shader.Enabled},
			code.Setting{Register: pixelInputsPlaced, Value: p.Interface.Shader.Placed})
	}
	if p.CPU.WaveSize == 32 && p.StartsWave() && s.wave32.Value != 0 {
		settings = append(settings, s.wave32)
	}
	return settings
}

// kernelCodeFields names the parts of the two registers of resources.
var kernelCodeFields = [...]struct {
	name       string
	bit, width int
}{
	{"granulated_workitem_vgpr_count", 0, 6}, {"granulated_wavefront_sgpr_count", 6, 4}, {"float_mode", 12, 8},
	{"enable_dx10_clamp", 21, 1}, {"enable_ieee_mode", 23, 1},
	{"enable_wgp_mode", 29, 1}, {"enable_mem_ordered", 30, 1}, {"enable_fwd_progress", 31, 1},
	{"enable_sgpr_private_segment_wave_byte_offset", 32, 1}, {"user_sgpr_count", 33, 5},
	{"enable_sgpr_workgroup_id_x", 39, 1}, {"enable_sgpr_workgroup_id_y", 40, 1}, {"enable_sgpr_workgroup_id_z", 41, 1},
	{"enable_vgpr_workitem_id", 43, 2}, {"granulated_lds_size", 47, 9},
}

// kernelCode returns the header that Mesa reads at a kernel's symbol. The code follows it.
func (p program) kernelCode() string {
	g, s := p.IR.Global(), p.settings
	segment := machine.KernelArguments(g)
	var text strings.Builder
	text.WriteString("\t.amd_kernel_code_t\n")
	put := func(key string, value int64) { fmt.Fprintf(&text, "\t\t%s = %d\n", key, value) }
	resources := int64(p.secondResources())<<32 | int64(p.rsrc1)
	for _, field := range kernelCodeFields {
		put(field.name, resources>>field.bit&(1<<field.width-1))
	}
	for k, name := range [...]string{"private_segment_buffer", "dispatch_ptr", "queue_ptr", "kernarg_segment_ptr", "dispatch_id", "flat_scratch_init"} {
		put("enable_sgpr_"+name, int64(s[object.SGPRPrivateSegmentBuffer+object.Field(k)]))
	}
	put("private_element_size", 1) // dwords
	put("is_ptr64", 1)
	put("enable_wavefront_size32", int64(s[object.Wave32]))
	put("is_dynamic_callstack", int64(flag(p.stats.DynamicStack)))
	put("workitem_private_segment_byte_size", p.stats.ScratchBytes)
	put("workgroup_group_segment_byte_size", p.stats.LDSBytes)
	put("kernarg_segment_byte_size", argumentBytes(p.Function, segment))
	put("kernarg_segment_alignment", int64(log2(max(segment.Align, 16))))
	put("wavefront_sgpr_count", int64(p.stats.SGPRs))
	put("workitem_vgpr_count", int64(p.stats.VGPRs))
	put("wavefront_size", int64(log2(int64(p.CPU.WaveSize))))
	text.WriteString("\t.end_amd_kernel_code_t\n")
	return text.String()
}

// forDriver returns what stands around a function's code in a file for another OS than HSA, given its label and its end.
func forDriver(f *machine.Function, finished *code.Function, label, end string) *code.Driven {
	g := f.IR.Global()
	p := newProgram(f, finished)
	out := &code.Driven{Before: label, After: end, Reserved: *p.stats, Refusal: unmetByDriver(f)}
	switch {
	case f.OS() == target.PAL:
		if f.StartsWave() || g.Conv == ir.GraphicsConv {
			out.Settings = p.palSettings()
		}
	case f.OS() == target.Mesa && g.IsKernel():
		out.Before = p.config() + label + "\t.amdgpu_hsa_kernel " + symbol(g) + "\n" + p.kernelCode()
	default:
		out.Before = p.config() + label
	}
	return out
}

// unmetByDriver names what a function needs and its driver does not provide, or returns "".
func unmetByDriver(f *machine.Function) string {
	g := f.IR.Global()
	if g.IsKernel() && f.OS() == target.PAL && f.Resources.UsesScratch && f.Scratch().Descriptor().Len() > 0 {
		return "private memory in a kernel for amdpal, which has a scratch descriptor only for shaders"
	}
	for inst := range f.IR.Insts() {
		if in := inst.Intrinsic(); (in == ir.GCNDispatchPtr || in == ir.GCNQueuePtr) && f.BuildsDescriptor() {
			return fmt.Sprintf("%v without HSA", inst.Callee())
		}
		for _, operand := range inst.Operands() {
			variable, ok := operand.(*ir.Global)
			if ok && variable.Space == ir.LocalSpace && variable.Linkage == "" && (g.IsShader() || g.Conv == ir.GraphicsConv) && f.OS() != target.PAL {
				return fmt.Sprintf("the LDS variable %v of a shader, which the driver would place since it is not internal", variable)
			}
		}
	}
	return ""
}

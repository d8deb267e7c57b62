package emit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestep/backend/internal/code"
	"wavestep/ir"
)

// palStackAlign is the unit in which PAL is told of private memory.
const palStackAlign = 16

// palMetadata returns the document that describes a pipeline to PAL. Where several
// functions are for one stage, the last is its entry, and it gets what any of them needs.
func palMetadata(file code.Contents) string {
	registers, stages, functions := map[uint32]uint32{}, map[string]string{}, map[string]string{}
	needs := map[string]code.Stats{}
	for _, f := range file.Functions {
		g, used := f.Global, f.Driven.Reserved
		for _, setting := range f.Driven.Settings {
			registers[setting.Register/4] |= setting.Value
		}
		name := fmt.Sprintf("%q", code.SymbolName(g))
		switch s := stageOf(g).name; {
		case g.IsKernel() || g.IsShader():
			used.Registers, used.ScratchBytes = used.Max(needs[s].Registers), max(used.ScratchBytes, needs[s].ScratchBytes)
			needs[s] = used
			stages["."+s] = fmt.Sprintf("{.entry_point: _amdgpu_%s_main, .entry_point_symbol: %s, .scratch_memory_size: %d, %s}",
				s, name, ir.AlignUp(used.ScratchBytes, palStackAlign), palCounts(file, used))
		case g.Conv == ir.GraphicsConv:
			functions[name] = fmt.Sprintf("{.backend_stack_size: %d, .lds_size: %d, .stack_frame_size_in_bytes: %[1]d, %[3]s}",
				used.ScratchBytes, used.LDSBytes, palCounts(file, used))
		}
	}
	var text strings.Builder
	text.WriteString("\t.amdgpu_pal_metadata\n---\namdpal.pipelines:\n  - .registers:")
	if len(registers) == 0 {
		text.WriteString(" {}")
	}
	text.WriteString("\n")
	for _, register := range slices.Sorted(maps.Keys(registers)) {
		fmt.Fprintf(&text, "      %#x: %#x\n", register, registers[register])
	}
	writeEntries(&text, ".hardware_stages", stages)
	writeEntries(&text, ".shader_functions", functions)
	text.WriteString("...\n\t.end_amdgpu_pal_metadata\n")
	return text.String()
}

func palCounts(file code.Contents, used code.Stats) string {
	counts := fmt.Sprintf(".sgpr_count: %d, .vgpr_count: %d", used.SGPRs, used.VGPRs)
	if file.CPU.SharesVectorFile() {
		counts += fmt.Sprintf(", .agpr_count: %d", used.AGPRs)
	}
	return counts
}

func writeEntries(text *strings.Builder, key string, entries map[string]string) {
	if len(entries) > 0 {
		fmt.Fprintf(text, "    %s:\n", key)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		fmt.Fprintf(text, "      %s: %s\n", name, entries[name])
	}
}

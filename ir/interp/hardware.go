package interp

import (
	"strings"

	"wavestep/ir/fp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// Hardware is what the meaning of IR depends on in a CPU. The zero value suits gfx900 and R600.
type Hardware struct {
	name       string
	generation target.Generation
	waveSize   int
	localBytes uint64
	cdna       int // the revision of the matrix unit, or 0
}

var cdnaRevisions = map[string]int{"gfx908": 1, "gfx90a": 2, "gfx942": 3, "gfx9-4-generic": 3, "gfx950": 4}

// HardwareOf describes a CPU.
func HardwareOf(cpu *target.CPU) Hardware {
	return Hardware{cpu.Name, cpu.Generation, cpu.WaveSize, max(uint64(cpu.LDSBytes), launch.MaxLocalSize), cdnaRevisions[cpu.Name]}
}

var defaultHardware = Hardware{name: "gfx900", generation: target.GFX9, waveSize: maxLanes, localBytes: launch.MaxLocalSize}

// isGFX125 reports whether the CPU is of a family that has buffer resources and matrices of its own.
func (h Hardware) isGFX125() bool { return strings.HasPrefix(h.name, "gfx125") }

// needs refuses the current intrinsic unless the CPU gives it a meaning.
func (d *decoder) needs(has bool) {
	if !has {
		panic(unsupported("%v on %s in waves of %d", d.inst.Callee(), d.cpu.name, d.cpu.waveSize))
	}
}

// needsTypes refuses the current intrinsic unless its types fit the CPU and the size of a wave.
func (d *decoder) needsTypes(fit bool) {
	if !fit {
		panic(unsupported("%v with the type %v on %s in waves of %d", d.inst.Callee(), d.inst.Site.FuncType, d.cpu.name, d.cpu.waveSize))
	}
}

var smallFormats = map[string]fp.Small{"fp8": fp.E4M3, "bf8": fp.E5M2, "fp6": fp.E2M3, "bf6": fp.E3M2, "fp4": fp.E2M1}

// smallFormat returns what a word in an intrinsic's name stands for on this CPU.
func (d *decoder) smallFormat(name string) (fp.Small, bool) {
	format, ok := smallFormats[name]
	if !ok {
		return 0, false
	}
	d.needs(d.cpu.cdna >= 3 || d.cpu.generation >= target.GFX12)
	switch {
	case d.cpu.cdna == 3 && format == fp.E4M3:
		return fp.E4M3FNUZ, true
	case d.cpu.cdna == 3 && format == fp.E5M2:
		return fp.E5M2FNUZ, true
	}
	return format, true
}

package target

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/lazy"
)

// maskIntrinsics start the names of the intrinsics that have a mask with a bit for each lane.
var maskIntrinsics = strings.Fields(`ballot. inverse.ballot. icmp. fcmp. if. else. loop. end.cf.`)

// laneIntrinsics start the names of the others whose effect depends on which work-items share a wave.
var laneIntrinsics = strings.Fields(`mbcnt. readlane readfirstlane writelane ds.bpermute ds.permute ds.swizzle ds.append ds.consume
	mov.dpp update.dpp permlane wave. mfma. smfmac. wmma. swmmac. ds.read.tr ds.load.tr global.load.tr`)

var (
	maskRegister   = lazy.MustCompile(`\b(exec|vcc)(_lo|_hi)?\b`)
	registerAccess = lazy.MustCompile(`^llvm\.(read|write)_register\.`) // nearly always of exec
)

// checkRetarget refuses a function that depends on another wave size than that of [Options.Retarget].
func (o *Options) checkRetarget(g *ir.Global) error {
	size, feature := o.ownWaveSize(g)
	if size == o.Retarget.WaveSize || g.Source == nil {
		return nil
	}
	signs := search(g, func(operand ir.Value) string {
		if size != 0 {
			return dependenceOnLanes(operand)
		}
		// Where nothing says what the function was made for, only the widths of its masks can.
		if callee, ok := operand.(*ir.Global); ok && isOneOf(callee.Name.Text, maskIntrinsics) && maskWidth(callee) != o.Retarget.WaveSize {
			return callee.String()
		}
		return ""
	})
	if feature != "" {
		signs = append(signs, feature)
	}
	if signs == nil {
		return nil
	}
	own := "another wave size"
	if size != 0 {
		own = fmt.Sprintf("waves of %d lanes", size)
	}
	return Misfit{fmt.Errorf("%v cannot be retargeted to %v, whose waves have %d lanes: it depends on %s through %s; compile its source for %[2]v",
		g, o.Retarget, o.Retarget.WaveSize, own, listed(signs))}
}

// ownWaveSize returns the wave size that a function was made for, or 0, and the feature that chose it.
// A feature that repeats the size of its CPU is no choice: clang writes one on every function.
func (o *Options) ownWaveSize(g *ir.Global) (size int, feature string) {
	if cpu, err := Lookup(g.Attrs.Value("target-cpu")); err == nil {
		size = cpu.WaveSize
	} else if o.CPU != nil && !o.CPU.Assumed {
		size = o.CPU.WaveSize
	}
	for entry := range strings.SplitSeq(g.Attrs.Value("target-features"), ",") {
		if lanes := waveFeatures[entry]; lanes != 0 && lanes != size {
			return lanes, entry
		}
	}
	return size, ""
}

var waveFeatures = map[string]int{"+wavefrontsize32": 32, "+wavefrontsize64": 64}

// maskWidth returns that of the mask which one of the maskIntrinsics gives or takes.
func maskWidth(intrinsic *ir.Global) int {
	result, params := intrinsic.ValueType.Elem, intrinsic.ValueType.Fields
	for _, t := range slices.Concat([]*ir.Type{result}, result.Fields, params) {
		if t == ir.I32 || t == ir.I64 {
			return t.Bits
		}
	}
	return 0
}

// dependenceOnLanes names an operand that makes its instruction depend on the wave size, or returns "".
func dependenceOnLanes(operand ir.Value) string {
	switch v := operand.(type) {
	case *ir.Global:
		if name := v.Name.Text; isOneOf(name, maskIntrinsics) || isOneOf(name, laneIntrinsics) || registerAccess.MatchString(name) {
			return v.String()
		}
	case *ir.InlineAsm:
		if name := maskRegister.FindString(v.Text); name != "" {
			return "inline assembly that names " + name
		}
	}
	return ""
}

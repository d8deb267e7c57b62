package emit

import (
	"cmp"
	"slices"
	"strings"

	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// targetID returns the name by which a loader matches a file with a GPU. It states
// each mode of the GPU that some function asks to be on or off.
func targetID(file code.Contents) (string, error) {
	id := "amdgcn-amd-" + target.ABIOf(file.Module).OS.String() + "--" + file.CPU.Name
	if file.Retargeted {
		return id, nil
	}
	var modes []string
	if file.CPU.Has(target.SRAMECC) {
		modes = append(modes, "sramecc")
	}
	if file.CPU.HasXNACK() {
		modes = append(modes, "xnack")
	}
	for _, mode := range modes {
		var first *ir.Global
		for g := range file.Module.Definitions() {
			switch sign := featureSign(g, mode); {
			case sign == "":
			case first == nil:
				first, id = g, id+":"+mode+sign
			case sign != featureSign(first, mode) && file.Loadable:
				return "", code.Refuse(nil, "both settings of %s in one file, as %v and %v ask for", mode, first, g)
			}
		}
	}
	return id, nil
}

// featureSign returns "+" or "-", as the last mention of a feature has it, or "".
func featureSign(g *ir.Global, feature string) (sign string) {
	for entry := range strings.SplitSeq(g.Attrs.Value("target-features"), ",") {
		if entry != "" && entry[1:] == feature {
			sign = entry[:1]
		}
	}
	return sign
}

// unmetFeatures returns those that ask for another convention than the CPU's, or for code that counts on less of the hardware.
func unmetFeatures(cpu *target.CPU) []string {
	features := []string{"+precise-memory", "-trap-handler", "-unaligned-access-mode"}
	if cpu.WaveSize != 32 {
		features = append(features, "+wavefrontsize32")
	}
	if !cpu.Has(target.FlatScratch) {
		features = append(features, "+enable-flat-scratch", "+architected-flat-scratch")
	}
	if cpu.Generation < target.GFX12 {
		features = append(features, "+architected-sgprs")
	}
	return features
}

// screenABI refuses a module that asks for another ABI than the file would have.
func screenABI(file code.Contents) error {
	m := file.Module
	triple, abi := m.TripleInForce(), target.ABIOf(m)
	remedy := "--mtriple"
	if m.Triple != "" {
		remedy = "the target triple"
	}
	switch {
	case !strings.HasPrefix(cmp.Or(triple, string(target.GCN)), string(target.GCN)):
		return code.Refuse(nil, "the ABI of the triple %q; %s amdgcn-amd-amdhsa gives code for HSA", triple, remedy)
	case abi.OS == target.PAL && len(m.NamedNodes("amdgpu.pal.metadata"))+len(m.NamedNodes("amdgpu.pal.metadata.msgpack")) > 0:
		return code.Refuse(nil, "PAL metadata that the module brings, in !amdgpu.pal.metadata or its msgpack form")
	case !abi.Version.IsSupported():
		return code.Refuse(nil, "code object version %d; it writes 4, 5 and 6", abi.Version)
	case abi.Version < target.ObjectV6 && strings.HasSuffix(file.CPU.Name, "-generic"):
		return code.Refuse(nil, "%v in code object version %d; it needs 6", file.CPU, abi.Version)
	}
	for _, f := range file.Functions {
		g := f.Global
		if first := file.Functions[0]; f.CPU.WaveSize != first.CPU.WaveSize {
			return code.Refuse(nil, "two wave sizes in one file: %v has %d lanes and %v has %d", first.Global, first.CPU.WaveSize, g, f.CPU.WaveSize)
		}
		if g.IsShader() && abi.OS == target.HSA {
			return code.Refuse(nil, "the shader %v under HSA, which starts only kernels; %s amdgcn-amd-amdpal gives code", g, remedy)
		}
		if f.Driven != nil && f.Driven.Refusal != "" {
			return code.Refuse(nil, "%s, in %v", f.Driven.Refusal, g)
		}
		for _, feature := range unmetFeatures(f.CPU) {
			if featureSign(g, feature[1:]) == feature[:1] && !file.Retargeted && f.Warning == "" {
				return code.Refuse(nil, "the feature %s, in %v", feature, g)
			}
		}
		if slices.ContainsFunc(g.ParamAttrs, func(as ir.Attrs) bool { return as.Has("amdgpu-hidden-argument") }) {
			return code.Refuse(nil, "preloaded hidden arguments, in %v", g)
		}
	}
	return nil
}

package pipeline_test

import (
	"strings"
	"testing"

	"wavestep/session/pipeline"
)

// The triple of a RUN line decides the ABI as the module's own would.
func TestARunLineDecidesTheABI(t *testing.T) {
	in := pipeline.Input{Name: "test.ll", Text: "; RUN: llc -mtriple=amdgcn -mcpu=gfx900\ndefine amdgpu_kernel void @k() {\n  ret void\n}\n"}
	for triple, isHSA := range map[string]bool{"": false, "amdgcn-amd-amdhsa": true} {
		config := pipeline.DefaultConfig()
		config.Triple = triple
		var assembly strings.Builder
		p, err := pipeline.Open(in, config)
		if err == nil {
			_, err = p.WriteAssembly(&assembly, "", false)
		}
		if err != nil || strings.Contains(assembly.String(), ".amdhsa_kernel") != isHSA {
			t.Errorf("with the triple %q: %v\n%s", triple, err, &assembly)
		}
	}
}

package pipeline_test

import (
	"io"
	"strings"
	"testing"

	"wavestep/session/pipeline"
)

// The triple of a RUN line decides the ABI as the module's own would.
func TestAssemblyIsOnlyForHSA(t *testing.T) {
	in := pipeline.Input{Name: "test.ll", Text: "; RUN: llc -mtriple=amdgcn -mcpu=gfx900\ndefine amdgpu_kernel void @k() {\n  ret void\n}\n"}
	write := func(triple string) error {
		config := pipeline.DefaultConfig()
		config.Triple = triple
		p, err := pipeline.Open(in, config)
		if err == nil {
			_, err = p.WriteAssembly(io.Discard, "", false)
		}
		return err
	}
	if err := write(""); err == nil || !strings.Contains(err.Error(), `"amdgcn"; --mtriple amdgcn-amd-amdhsa`) {
		t.Errorf("got %v, want the triple refused", err)
	}
	if err := write("amdgcn-amd-amdhsa"); err != nil {
		t.Error(err)
	}
}

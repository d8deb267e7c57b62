package check_test

import (
	"strings"
	"testing"

	"wavestep/ir/target"
	"wavestep/samples"
	"wavestep/session/check"
)

func TestFindsBugsInTheirSamples(t *testing.T) {
	const outArgs, prepare = "amdgpu-rewrite-out-arguments rewrite", "amdgpu-codegenprepare rewrite"
	const late = "amdgpu-late-codegenprepare rewrite"
	for bug, want := range map[target.Bug]string{
		target.OutArgSwap: outArgs, target.OutArgStoreOrder: outArgs, target.OutArgStaleLoad: outArgs,
		target.OutArgReturnAttrs: outArgs, target.OutArgNoinline: outArgs,
		target.DivNarrowSign: prepare, target.Div64Shrink: prepare, target.FractInfinity: prepare,
		target.Div24Inexact: prepare, target.FoldDenormal: prepare, target.RsqNoInfs: prepare, target.OutArgCallConv: outArgs,
		target.CoerceTerminator: late, target.WidenNoundef: late,
		target.ForwardErase: "amdgpu-codegenprepare error", target.ReturnAddressUnsaved: "@checksum frame",
		target.R600FrameOffset: "frame frame.object", target.R600LoopPhi: "private dom.query",
	} {
		t.Run(bug.String(), func(t *testing.T) {
			sample, _ := samples.Lookup(bug.Sample())
			for seed := range uint64(3) {
				if got := describe(run(t, sample.Text, bug.String(), withBackEnd, check.Request{Seed: seed}).Finding); !strings.Contains(got, want) {
					t.Errorf("seed %d: got %s, want %s", seed, got, want)
				}
			}
		})
	}
}

func TestSamplesCompileCorrectly(t *testing.T) {
	for _, sample := range samples.All() {
		if f := run(t, sample.Text, "none", withBackEnd, check.Request{}).Finding; f != nil {
			t.Errorf("%s: %s", sample.Name, describe(f))
		}
	}
}

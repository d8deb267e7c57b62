package regs

import (
	"maps"
	"slices"
	"testing"

	"wavestep/analysis"
	"wavestep/session/internal/dump"
)

func TestPeak(t *testing.T) {
	for _, c := range []struct {
		name, text string
		allocating bool
		wave       int
		want       analysis.Registers
	}{
		{name: "only the live part of a tuple counts", want: analysis.Registers{VGPRs: 5}, text: `bb.0:
  %0:vreg_128 = IMPLICIT_DEF
  %1:vreg_128 = COPY %0.sub0:vreg_128
  USE %0.sub3:vreg_128, %1:vreg_128`},
		{name: "a tuple fills up lane by lane", want: analysis.Registers{VGPRs: 4}, text: `bb.0:
  %9:vreg_96 = IMPLICIT_DEF
  undef %0.sub0:vreg_128 = COPY %9.sub0:vreg_96
  USE %9:vreg_96
  %0.sub1:vreg_128 = IMPLICIT_DEF
  USE %0:vreg_128`},
		{name: "two halves share a register", want: analysis.Registers{VGPRs: 1}, text: `bb.0:
  undef %0.lo16:vgpr_32 = IMPLICIT_DEF
  %0.hi16:vgpr_32 = IMPLICIT_DEF
  USE %0:vgpr_32`},
		{name: "an early result overlaps its operands", want: analysis.Registers{SGPRs: 4}, text: `bb.0:
  %0:sreg_64 = IMPLICIT_DEF
  early-clobber %1:sreg_64_xexec = LOAD %0:sreg_64`},
		{name: "a value stays live around a loop", want: analysis.Registers{VGPRs: 3}, text: `bb.0:
  successors: %bb.1(0x80000000); %bb.1(100.00%)
  %0:vgpr_32 = IMPLICIT_DEF
bb.1:
  successors: %bb.1, %bb.2
  USE %0:vgpr_32
  %1:vreg_64 = IMPLICIT_DEF
bb.2:`},
		{name: "a phi reads on the edge", want: analysis.Registers{VGPRs: 2}, text: `bb.0:
  successors: %bb.1
  %0:vreg_64 = IMPLICIT_DEF
bb.1:
  successors: %bb.1
  %1:vreg_64 = PHI %0:vreg_64, %bb.0, %2:vreg_64, %bb.1
  %2:vreg_64 = NEXT %1:vreg_64`},
		{name: "a lane mask is as wide as the wave", wave: 32, want: analysis.Registers{SGPRs: 1, AGPRs: 16}, text: `bb.0:
  %0:vreg_1, %1:areg_512_align2 = IMPLICIT_DEF`},
		{name: "GlobalISel's types", want: analysis.Registers{SGPRs: 2, VGPRs: 4}, text: `bb.0:
  %0:sgpr(p4), %1:vgpr(<8 x s16>), %2:_(s32) = G_IMPLICIT_DEF`},
		{name: "arguments do not count before allocation", want: analysis.Registers{VGPRs: 1}, text: `bb.0:
  %0:vgpr_32 = LOAD $sgpr0_sgpr1_sgpr2_sgpr3, $vgpr0_vgpr1`},
		{name: "SGPRs are allocated first", allocating: true, want: analysis.Registers{SGPRs: 4, VGPRs: 1}, text: `bb.0:
  %0:vgpr_32 = LOAD $sgpr0_sgpr1_sgpr2_sgpr3, $vgpr0_vgpr1`},
		{name: "live-ins with masks, and no clobber list", allocating: true, want: analysis.Registers{VGPRs: 2}, text: `bb.0:
  successors: %bb.1
  CALL <regmask $vgpr40 $vgpr41 $vgpr42 and 9 more...>, implicit $exec
bb.1:
  liveins: $vgpr0_vgpr1_vgpr2:0x0000000000000003, $vgpr7`},
	} {
		if c.wave == 0 {
			c.wave = 64
		}
		if got := Measure(dump.ParseMIR(c.text), c.wave, c.allocating).Peak; got != c.want {
			t.Errorf("%s: the peak is %v, want %v", c.name, got, c.want)
		}
	}
}

func TestLiveAtThePeak(t *testing.T) {
	p := Measure(dump.ParseMIR(`bb.0:
  %0:vreg_128 = IMPLICIT_DEF
  %1:sreg_64 = IMPLICIT_DEF
  %2:vreg_128 = IMPLICIT_DEF
  USE %0.sub2_sub3:vreg_128, %1:sreg_64`), 64, false)
	want := map[string]analysis.Registers{"%0": {VGPRs: 2}, "%1": {SGPRs: 2}, "%2": {VGPRs: 4}}
	if got := p.Live(p.PeakLine); p.PeakLine != 3 || !maps.Equal(got, want) {
		t.Errorf("at line %d: %v, want %v", p.PeakLine, got, want)
	}
}

func TestSpillsByDepth(t *testing.T) {
	scalar, vector := Spills(dump.ParseMIR(`bb.0:
  successors: %bb.1
  SI_SPILL_V64_SAVE %0:vreg_64, %stack.0
  SI_SPILL_S32_SAVE %1:sreg_32, %stack.1
bb.1:
  successors: %bb.1
  %2:vreg_64 = SI_SPILL_V64_RESTORE %stack.0
  $vgpr0 = SI_SPILL_S32_TO_VGPR $sgpr4, 0, $vgpr0(tied-def 0)`))
	if !slices.Equal(scalar, []Traffic{{1, 0, 1}}) || !slices.Equal(vector, []Traffic{{1, 0, 2}, {0, 1, 0}}) {
		t.Errorf("scalar %v, vector %v", scalar, vector)
	}
}

package sim

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

var testedCPUs = []string{"gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1100w64", "gfx1150", "gfx1200", "gfx1200w64"}

// sampleInst returns an instruction with registers for operands wherever it can.
func sampleInst(set *isa.Set, op isa.Op) isa.Inst {
	info := set.Info(op)
	var operands []isa.Operand
	for i, slot := range slices.Concat(info.Dst, info.Src) {
		size := int(slot.Dwords)
		o := isa.Imm(0)
		switch {
		case slot.Type == isa.LaneMask:
			o = set.Mask.VCC
		case slot.Type == isa.HWRegField:
			o = isa.Imm(isa.HWReg{ID: isa.HWRegMode, Width: 1}.Pack())
		case slot.Takes&isa.Absent != 0 && (slot.Takes&isa.SGPRs != 0 || info.Format == isa.MUBUF):
			o = isa.Operand{Kind: isa.Off}
		case slot.Takes&isa.VGPRs != 0:
			o = isa.R(isa.V(4*i%16), size)
		case slot.Takes&isa.AGPRs != 0:
			o = isa.R(isa.A(4*i%16), size)
		case slot.Takes&isa.SGPRs != 0:
			o = isa.R(isa.S(12), size)
		}
		if i == 0 && info.Is(isa.ReturnsWithGLC) {
			o = isa.Operand{}
		}
		operands = append(operands, o)
	}
	return set.New(op, operands...)
}

// sampler returns a function that gives a wave, with all its vector registers zero, before the sample of an opcode.
func sampler(t *testing.T, set *isa.Set) func(isa.Op) (*Wave, *inst) {
	template, at := mustLoadText(t, kernelFor(set, "s_nop 0")), strings.Count(prologue, "\n")
	return func(op isa.Op) (*Wave, *inst) {
		template.Code[at].Inst = sampleInst(set, op)
		p := New(template.Program)
		w := startWave(t, p)
		if err := w.machine.RunTo(uint64(at)); err != nil {
			t.Fatal(err)
		}
		return w, p.at(at)
	}
}

// refusedOpcodes matches what docs/simulator.md lists as not supported.
var refusedOpcodes = regexp.MustCompile(`^(image_|exp|tbuffer_|buffer_\w*format|buffer_store_lds|v_interp_|l?ds_param_load|v_screen_|v_mullit_|v_illegal|v_mfma_ld_scale|v_cvt_sr_b?f16|` +
	`ds_(gws|ordered|bvh|condxchg|\w+_src2|\w+_gs_reg|read_b96_tr)|global_(load_tr|atomic_ordered)|\w+_block$|` +
	`s_(scratch_|rfe|cbranch_(\w_fork|join)|setvskip|subvector|alloc_vgpr|barrier_|get_barrier|get_waveid|wait_event|endpgm_ordered|sendmsg_rtn))`)

func TestEveryOpcodeRunsOrIsRefused(t *testing.T) {
	seen := map[isa.Op]bool{}
	for _, cpu := range testedCPUs {
		set := setNamed(cpu)
		sample := sampler(t, set)
		for _, op := range set.Ops() {
			info := set.Info(op)
			if seen[op] && info.Matrix == nil && cpu != "gfx1200" {
				continue
			}
			seen[op] = true
			w, in := sample(op)
			clear(w.vgprs)
			err := w.machine.Step()
			// Addresses are garbage here, so whatever uses one may fault.
			mayFault := info.Access.Kind != isa.NoAccess || info.Is(isa.Branch|isa.Call|isa.SideEffects)
			_, isFault := errors.AsType[*launch.Fault](err)
			refused := errors.Is(err, errors.ErrUnsupported)
			if refused != refusedOpcodes.MatchString(op.String()) || err != nil && !refused && (!isFault || !mayFault) {
				t.Errorf("%s: %v: got the error %v", cpu, in, err)
			}
		}
	}
}

func TestFastPathsEqualTheGeneralOne(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(3, 4)), 0
	for _, set := range []*isa.Set{setNamed("gfx90a"), setNamed("gfx1100")} {
		sample := sampler(t, set)
		for _, op := range set.Ops() {
			in := &inst{info: set.Info(op)}
			in.Inst.Inst = sampleInst(set, op)
			if !in.info.Format.IsVALU() || len(in.info.Src) == 0 || plainHandler(in) == nil {
				continue
			}
			for _, exec := range []uint64{0, 1 << (set.WaveSize - 1), random.Uint64(), ^uint64(0)} {
				fast, in := sample(op)
				general, _ := sample(op)
				for _, w := range []*Wave{fast, general} {
					w.setPair(isa.Exec, exec)
					copy(w.vgprs[4][:8], w.vgprs[8][:8]) // some lanes compare equal
				}
				if err := errors.Join(in.run(fast, in), general.vectorALU(in)); err != nil {
					t.Fatal(err)
				}
				compared++
				if fast.sgprs != general.sgprs || !slices.Equal(fast.vgprs, general.vgprs) {
					t.Errorf("%s: %s differs under the mask %#x", set, in, exec)
				}
			}
		}
	}
	if compared == 0 {
		t.Error("no opcode has a fast path")
	}
}

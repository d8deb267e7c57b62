package sim

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// Each file of an archive in testdata/scripts is the body of a kernel that runs
// as one wave. It starts with the scratch descriptor in s[0:3], the address of
// a zeroed buffer of 1022 bytes in s[4:5], and the lane number in v0. A comment
// says what must hold once its line has run:
//
//	v_add_u32 v1, 1, v0    ; v1[3] = 4, v1 = 1      (lane 0 unless given)
//	s_trap 2               ; error: trapped
//
// A name that starts with a CPU, as in "gfx1100w64 halves", runs on that one.
const (
	prologue = "k: s_add_u32 s0, s0, s9\ns_addc_u32 s1, s1, 0\ns_load_dwordx2 s[4:5], s[4:5], 0\ns_waitcnt 0\n"
	epilogue = `
s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_private_segment_buffer 1
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_user_sgpr_flat_scratch_init 1
  .amdhsa_system_sgpr_private_segment_wavefront_offset 1
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_private_segment_fixed_size 32
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr 32
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .args:
      - .offset: 0
        .size: 8
    .name: k
.end_amdgpu_metadata
`
)

func launchOf(items uint32) launch.Launch {
	return launch.Launch{Kernel: "k", Grid: []uint32{items}, Group: []uint32{items}, Args: []launch.Arg{{Kind: launch.Buffer, Size: 1022}}}
}

// setNamed returns the instruction set for a name such as "gfx90a" or "gfx1100w64".
func setNamed(name string) *isa.Set {
	cpu, wide := strings.CutSuffix(name, "w64")
	if wide {
		return isa.Named(cpu).WithWaveSize(64)
	}
	return isa.Named(cpu)
}

// kernelFor is the prologue and the epilogue around a body, for any CPU.
func kernelFor(set *isa.Set, body string) string {
	cpu := set.CPU
	start := prologue
	if cpu.Has(target.FlatScratch) {
		start = "k: s_nop 0\ns_nop 0\n" + set.Info(isa.SLoadDwordx2).Name + " s[4:5], s[0:1], 0\ns_waitcnt 0\n"
	}
	var descriptor strings.Builder
	object.Settings{
		object.SGPRPrivateSegmentBuffer: 1, object.SGPRKernargPtr: 1, object.SGPRFlatScratchInit: 1, object.SGPRWaveOffset: 1,
		object.EnablePrivateSegment: 1, object.GroupSegmentSize: 1024, object.PrivateSegmentSize: 32, object.Denorm32: 3,
		object.NextFreeVGPR: 128, object.AccumOffset: 64, object.NextFreeSGPR: 32, object.Wave32: uint32(flag(set.WaveSize == 32)),
	}.Write(&descriptor, cpu)
	_, end, _ := strings.Cut(epilogue, ".end_amdhsa_kernel")
	return fmt.Sprintf(".amdgcn_target \"amdgcn-amd-amdhsa--%v\"\n%s%s\ns_endpgm\n.rodata\n.amdhsa_kernel k\n%s.end_amdhsa_kernel%s", cpu, start, body, &descriptor, end)
}

func mustLoad(t testing.TB, body string) *Program {
	t.Helper()
	return mustLoadText(t, prologue+body+epilogue)
}

func mustLoadText(t testing.TB, text string) *Program {
	t.Helper()
	p, err := Load("test.s", text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// startWave returns the one wave of a launch, before its first instruction.
func startWave(t *testing.T, p *Program) *Wave {
	t.Helper()
	m, err := p.Start(launchOf(uint32(p.Kernel("k").WaveSize())), launch.Limits{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return m.Current()
}

func gfx900() *isa.Set { return isa.Named("gfx900") }

func TestScripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/scripts/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no scripts")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			t.Run(filepath.Base(path)+"/"+file.Name, func(t *testing.T) { runScript(t, scriptText(file)) })
		}
	}
}

func scriptText(file txtar.File) string {
	if cpu, _, _ := strings.Cut(file.Name, " "); strings.HasPrefix(cpu, "gfx") {
		return kernelFor(setNamed(cpu), string(file.Data))
	}
	return prologue + string(file.Data) + epilogue
}

func runScript(t *testing.T, text string) {
	p := mustLoadText(t, text)
	lines := strings.Split(text, "\n")
	w, unchecked := startWave(t, p), strings.Count(text, ";")
	for !w.machine.Done() {
		line := lines[p.at(w.pc).Line-1]
		err := w.machine.Step()
		_, comment, _ := strings.Cut(line, "; ")
		if want, ok := strings.CutPrefix(comment, "error: "); ok || err != nil {
			if !ok || err == nil || !strings.Contains(err.Error(), want) {
				t.Fatalf("%s\ngot the error %v", line, err)
			}
		} else if comment != "" {
			for claim := range strings.SplitSeq(comment, ", ") {
				if err := checkClaim(w, claim); err != nil {
					t.Errorf("%s\n%v", line, err)
				}
			}
		}
		unchecked -= int(flag(comment != ""))
	}
	if unchecked > 0 {
		t.Errorf("%d lines with a comment did not run", unchecked)
	}
}

var claimPattern = regexp.MustCompile(`^(.+?)(?:\[(\d+)\])? = (\S+)$`)

func checkClaim(w *Wave, claim string) error {
	parts := claimPattern.FindStringSubmatch(claim)
	if parts == nil {
		return errors.New("cannot read " + claim)
	}
	o, ok := w.machine.set.ParseRegister(parts[1])
	if !ok {
		return errors.New("no register in " + claim)
	}
	var got uint64
	if lane, _ := strconv.Atoi(parts[2]); o.IsVector() {
		for i := range int(o.Size) {
			got |= uint64(w.vgpr(&o, i)[lane]) << (32 * i)
		}
	} else {
		got = w.scalarRegister(&o)
	}
	if want := uint64(gfx900().Scanner(parts[3]).Expr()) << (64 - 32*o.Size) >> (64 - 32*o.Size); got != want {
		return fmt.Errorf("%s, but it is %#x", claim, got)
	}
	return nil
}

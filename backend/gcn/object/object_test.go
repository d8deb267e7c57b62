package object

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"wavestep/ir/target"
)

const sample = `.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack+"
.file "whole.cl"
.file 1 "/src" "k.cl" md5 0x1f496727b1c02690b3c4b8778ba8ee1e
.type f,@function
f:	s_setpc_b64 s[30:31]
.p2align 8
k:	.loc 1 7 3 prologue_end
	s_mov_b32 s0, table@abs32@lo+8
again:	.loc 1 9 is_stmt 0
	s_cbranch_scc1 again
	.loc 1 0 0
	s_mov_b32 s1, elsewhere@abs32@hi
.rodata
table: .quad 1, again
.p2align 6
.amdhsa_kernel k
	.amdhsa_next_free_vgpr 5
	.amdhsa_next_free_sgpr 2
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k ; the kernel
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .name: !str "n;"}]
.end_amdgpu_metadata
`

func TestAssemble(t *testing.T) {
	p, err := Assemble("test.s", sample)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	fmt.Fprintln(&got, p.Target, p.Kernel("k").Metadata.Args[0].Name, p.Undefined[0].Name)
	for _, s := range p.Symbols {
		fmt.Fprintf(&got, "%s %d %x\n", s.Name, s.Kind, s.Address)
	}
	for _, in := range p.Body(p.Symbols[1]) {
		fmt.Fprintf(&got, "%x line %d %v %x %x\n", in.Address, in.Line, in.Source, in.Literal, in.Target)
	}
	const want = `gfx900:xnack+ n; elsewhere
f 1 100000000
k 1 100000100
again 0 100000108
table 2 200000000
k.kd 2 200000040
100000100 line 8 &{/src/k.cl 7 3 <nil>} 8 0
100000108 line 10 &{/src/k.cl 9 0 <nil>} 0 100000108
10000010c line 12 <nil> 1 0
`
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
	k, data := p.Kernel("k"), p.Data[0].Contents()
	if le.Uint64(data[8:]) != 0x100000108 || !bytes.Equal(data[64:], k.Descriptor[:]) || 0x200000040+k.Descriptor.EntryOffset() != int64(k.Entry) {
		t.Errorf("got the data % x", data)
	}
	if len(p.Body(p.Symbols[0])) != 1 {
		t.Error("f does not end where k starts")
	}
}

func TestMetadataSurvivesWriting(t *testing.T) {
	want := &KernelMetadata{Name: "k", Symbol: "k.kd", DynamicStack: new(false), RequiredGroupSize: []int64{64, 1, 1}}
	for _, name := range []Text{"n", "1", "a b", "a: 'b' # \"c\"; //", "é\n", "null"} {
		want.Args = append(want.Args, Argument{Name: name, Size: 4, Kind: ByValue})
	}
	code, _, _ := strings.Cut(sample, "amdhsa.kernels")
	p, err := Assemble("test.s", code+Metadata{}.Document(want.Entry())+".end_amdgpu_metadata")
	if err != nil {
		t.Fatal(err)
	}
	if got := p.Kernel("k").Metadata; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBadMetadata(t *testing.T) {
	code, _, _ := strings.Cut(sample, "amdhsa.kernels")
	for document, want := range map[string]string{
		"amdhsa.kernels:\n- .name: k\n  .sgpr_count: many":  "test.s:23:1: error: in the metadata: cannot unmarshal",
		"amdhsa.kernels: [{.name: k, .args: [{.size: 4}]}]": "needs a number for .offset",
		"amdhsa.kernels: [~]":                               "is empty",
		"a: [":                                              "in the metadata",
	} {
		if _, err := Assemble("test.s", code+document+"\n.end_amdgpu_metadata"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", document, err, want)
		}
	}
}

var descriptorCPUs = []string{"gfx900", "gfx908", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1200"}

// randomSettings returns settings that llvm-mc accepts, with about half of the fields stated.
func randomSettings(random *rand.Rand, cpu *target.CPU) Settings {
	s := Settings{NextFreeVGPR: 8 + random.Uint32N(249), NextFreeSGPR: random.Uint32N(97), AccumOffset: 4 + 4*random.Uint32N(2)}
	for f := range numFields {
		_, stated := s[f]
		switch {
		case !f.ExistsOn(cpu):
			delete(s, f)
		case stated, f == UserSGPRCount, f == ReserveXNACKMask, f == SharedVGPRs, f == Wave32, random.IntN(2) == 0:
		case f == PreloadLength, f == PreloadOffset:
			s[f], s[KernargSize] = random.Uint32N(2), 64
		default:
			s[f] = random.Uint32N(min(f.highest(cpu), 60) + 1)
		}
	}
	return s
}

func TestDescriptors(t *testing.T) {
	assembler, _ := exec.LookPath("llvm-mc-22")
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range descriptorCPUs {
		id, err := ParseTargetID(name)
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		var want []byte
		for i := range 20 {
			s := randomSettings(random, id.CPU)
			fmt.Fprintf(&text, ".text\nk%d: s_endpgm\n.rodata\n.amdhsa_kernel k%[1]d\n", i)
			s.Write(&text, id.CPU)
			text.WriteString(".end_amdhsa_kernel\n")
			s.complete(id)
			d := s.Encode(id.CPU, 0)
			want = append(want, d[:]...)
			for f, got := range d.Settings(id.CPU) {
				isCount := f == NextFreeVGPR || f == NextFreeSGPR || fields[f].width == 0
				if got < s[f] || got > s[f] && !isCount {
					t.Errorf("%s: %v is written as %d and read as %d", name, f, s[f], got)
				}
			}
		}
		if assembler == "" {
			continue
		}
		if got := rodata(t, assembler, name, text.String()); !bytes.Equal(got, want) {
			t.Errorf("%s: llvm-mc gives\n%x, and we\n%x", name, got, want)
		}
	}
}

func rodata(t *testing.T, assembler, cpu, text string) []byte {
	t.Helper()
	var messages strings.Builder
	cmd := exec.CommandContext(t.Context(), assembler, "-triple=amdgcn-amd-amdhsa", "-mcpu="+cpu, "-filetype=obj")
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), &messages
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.500s", cpu, err, &messages)
	}
	file, err := elf.NewFile(bytes.NewReader(out))
	if err != nil {
		t.Fatal(err)
	}
	data, err := file.Section(".rodata").Data()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEachKernelIsReadInItsWaveSize(t *testing.T) {
	kernel := func(name, mask string, wave32 int) (code, descriptor string) {
		return fmt.Sprintf(".text\n%s: v_cmp_eq_u32 %s, 0, v0\n", name, mask), fmt.Sprintf(
			".rodata\n.amdhsa_kernel %s\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n%v %d\n.end_amdhsa_kernel\n", name, Wave32, wave32)
	}
	const header = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n"
	wide, wideDescriptor := kernel("wide", "vcc", 0)
	narrow, narrowDescriptor := kernel("narrow", "vcc_lo", 1)
	p, err := Assemble("test.s", header+wide+wideDescriptor+narrow+narrowDescriptor)
	if err != nil {
		t.Fatal(err)
	}
	if p.Code[0].Set.WaveSize != 64 || p.Code[1].Set.WaveSize != 32 || p.Kernel("narrow").WaveSize() != 32 {
		t.Errorf("got waves of %d and %d lanes", p.Code[0].Set.WaveSize, p.Code[1].Set.WaveSize)
	}
	_, err = Assemble("test.s", header+wide+"narrow: s_endpgm\n"+wideDescriptor+narrowDescriptor)
	if err == nil || !strings.Contains(err.Error(), "was read for waves of 64 lanes") {
		t.Errorf("got %v for a descriptor that comes too late", err)
	}
}

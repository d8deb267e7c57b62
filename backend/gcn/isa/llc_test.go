package isa

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wavestep/backend/gcn/isa/internal/table"
)

var listings = flag.String("listings", "", "more of llc's assembly to hold the hazards against: a pattern, with CPU for the CPU's name")

// product is a matrix intrinsic: its name after llvm.amdgcn, and the types of its factors and its sum.
type product struct{ editions, name, factor, sum string }

var products = []product{
	{"908-950", "mfma.f32.4x4x1f32", "float", "<4 x float>"},
	{"908-950", "mfma.f32.16x16x4f32", "float", "<4 x float>"},
	{"908-950", "mfma.f32.32x32x2f32", "float", "<16 x float>"},
	{"908-950", "mfma.f32.4x4x4f16", "<4 x half>", "<4 x float>"},
	{"908-950", "mfma.f32.16x16x4f16", "<4 x half>", "<16 x float>"},
	{"908-950", "mfma.f32.16x16x16f16", "<4 x half>", "<4 x float>"},
	{"908-950", "mfma.f32.32x32x8f16", "<4 x half>", "<16 x float>"},
	{"908-950", "mfma.f32.32x32x4f16", "<4 x half>", "<32 x float>"},
	{"90a-950", "mfma.f64.4x4x4f64", "double", "double"},
	{"90a-950", "mfma.f64.16x16x4f64", "double", "<4 x double>"},
	{"942-950", "mfma.i32.16x16x32.i8", "i64", "<4 x i32>"},
	{"942-950", "mfma.f32.32x32x16.fp8.bf8", "i64", "<16 x float>"},
	{"942", "mfma.f32.16x16x8.xf32", "<2 x float>", "<4 x float>"},
	{"950", "mfma.f32.16x16x32.f16", "<8 x half>", "<4 x float>"},
	{"950", "mfma.f32.32x32x16.f16", "<8 x half>", "<16 x float>"},
	{"11", "wmma.f32.16x16x16.f16", "<16 x half>", "<8 x float>"},
	{"12", "wmma.f32.16x16x16.f16", "<8 x half>", "<8 x float>"},
}

// kernels returns IR in which results are used at once: by another product, by arithmetic and by a store.
func (p product) kernels(number int) string {
	more := ", i32 0, i32 0, i32 0"
	if strings.HasPrefix(p.name, "wmma") {
		more = ""
	}
	return strings.NewReplacer("$N", fmt.Sprint(number), "$call", "call "+p.sum+" @llvm.amdgcn."+p.name, "$more", more, "$F", p.factor, "$S", p.sum).Replace(`
define amdgpu_kernel void @stored$N(ptr addrspace(1) %p, $F %a, $F %b, $S %c) {
  %x = $call($F %a, $F %b, $S %c$more)
  %y = $call($F %b, $F %a, $S %x$more)
  store $S %y, ptr addrspace(1) %p
  ret void
}
define amdgpu_kernel void @chained$N(ptr addrspace(1) %p, $F %a, $S %c) {
  %room = alloca [128 x i8], addrspace(5)
  %x = $call($F %a, $F %a, $S %c$more)
  store $S %x, ptr addrspace(5) %room
  %b = load $F, ptr addrspace(5) %room
  %y = $call($F %b, $F %a, $S %c$more)
  store $S %y, ptr addrspace(5) %room
  %word = load i32, ptr addrspace(5) %room
  %sum = add i32 %word, 1
  store i32 %sum, ptr addrspace(1) %p
  ret void
}`)
}

// forwarding uses the results of ordinary instructions at once.
const forwarding = `
define amdgpu_kernel void @forwarding(ptr addrspace(1) %p, float %x, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %f = bitcast i32 %id to float
  %root = call float @llvm.amdgcn.sqrt.f32(float %f)
  %sum = fadd float %root, %x
  %quotient = fdiv float %sum, %f
  %bits = bitcast float %quotient to i32
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %bits, i32 273, i32 15, i32 15, i1 true)
  %lane = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %moved)
  %read = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 %lane)
  %less = icmp ult i32 %id, %read
  %picked = select i1 %less, i32 %n, i32 %id
  %wide = insertelement <4 x i32> zeroinitializer, i32 %picked, i32 0
  store volatile <4 x i32> %wide, ptr addrspace(1) %p
  ret void
}`

// TestHazardsAgreeWithLLC holds the rules against llc's code. That must break none, and its padding must be no more than they ask.
func TestHazardsAgreeWithLLC(t *testing.T) {
	llc, err := exec.LookPath("llc-22")
	if err != nil {
		t.Skip("needs llc-22")
	}
	eachSet(t, func(t *testing.T, s *Set) {
		if s.WaveSize != s.CPU.WaveSize || s.edition == table.Generic9 || s.edition == table.Generic94 {
			return
		}
		text := forwarding
		for i, p := range products {
			if s.edition.In(p.editions) {
				text += p.kernels(i)
			}
		}
		cmd := exec.CommandContext(t.Context(), llc, "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+s.String(), "-mattr=-xnack")
		cmd.Stdin, cmd.Stderr = strings.NewReader(text), t.Output()
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		if padded := checkPadding(t, s, "llc", string(out)); padded == 0 && s.edition <= table.GFX950 {
			t.Error("llc pads nothing")
		}
		paths, _ := filepath.Glob(strings.ReplaceAll(*listings, "CPU", s.String()))
		for _, path := range paths {
			listing, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkPadding(t, s, path, string(listing))
		}
	})
}

// checkPadding follows the straight runs of a listing, and returns how many times it is padded.
func checkPadding(t *testing.T, s *Set, name, listing string) (padded int) {
	// all has seen the whole run, and unpadded all but its latest padding.
	all, unpadded := Hazards{Cautious: true}, Hazards{Cautious: true}
	var previous Inst
	padding, sinceLabel := 0, 0
	for number, line := range strings.Split(listing, "\n") {
		in, err := s.Parse(line)
		switch {
		case strings.HasPrefix(line, ".L") || strings.Contains(line, "ASM") || previous.Info().Is(Terminator|Call):
			all, unpadded, padding, sinceLabel = Hazards{Cautious: true}, Hazards{Cautious: true}, 0, 0
			previous = Inst{}
			continue
		case err != nil:
			continue
		case in.Op == SNop:
			padding += int(in.Src[0].Value) + 1
			all.Issue(&in)
			continue
		}
		if hazard := all.Check(&in); hazard.Missing > 0 {
			t.Errorf("%s:%d: %s %s: %d steps are missing", name, number+1, in, hazard.Reason, hazard.Missing)
		}
		const longest = 20 // of the hazards that may reach across a label
		if asked := unpadded.Check(&in).Missing; padding > asked && (sinceLabel > longest || name == "llc") && !padsForMore(&previous, &in, padding) {
			t.Errorf("%s:%d: llc pads with %d and we ask for %d between %s and %s", name, number+1, padding, asked, previous, in)
		}
		padded += min(padding, 1)
		all.Issue(&in)
		unpadded, previous, padding = all, in, 0
		sinceLabel++
	}
	return padded
}

// padsForMore reports whether llc has a reason to pad that the manuals do not give.
func padsForMore(previous, in *Inst, padding int) bool {
	before, format := previous.Info().Format, in.Info().Format
	switch {
	case in.Enc.IsDPP(): // llc takes the lanes that DPP leaves alone for a read of the result
		return padding <= 2
	case before == SMEM && format == SMEM, before.IsVMEM() && format.IsVMEM(): // it ends a [Clause]
	case in.Op == SSendmsg: // from gfx11 on, before the message that frees the VGPRs
	case before == VOP3P && format.IsVALU(): // llc takes the first bit of op_sel_hi for a shifted result
	default:
		return false
	}
	return padding == 1
}

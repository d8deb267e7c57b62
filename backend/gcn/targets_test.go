package gcn_test

import (
	"regexp"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/launch"
)

const (
	emptyKernel = "define amdgpu_kernel void @k() { ret void }"
	selectTwice = `define i32 @f(i32 %a, i32 %b, i32 inreg %s) {
		%c = icmp ult i32 %a, %b
		%x = select i1 %c, i32 %a, i32 7
		%t = add i32 %s, 1
		%r = mul i32 %x, %t
		ret i32 %r }`
	joinsSides = `define i32 @f(i32 %a, i32 %b) {
		%c = icmp ult i32 %a, %b
		%x = mul i32 %a, %b
		br i1 %c, label %then, label %end
	then:	%y = add i32 %a, 1
		%z = mul i32 %x, %y
		br label %end
	end:	%r = phi i32 [%x, %0], [%z, %then]
		ret i32 %r }`
	storesAcrossBranch = `define void @f(ptr addrspace(1) %g, ptr addrspace(3) %l, i32 inreg %s) {
		store volatile i32 0, ptr addrspace(3) %l
		%c = icmp eq i32 %s, 0
		br i1 %c, label %then, label %end
	then:	store i32 0, ptr addrspace(1) %g
		br label %end
	end:	ret void }`
	storesUnderMask = `define void @f(ptr addrspace(1) %g, i32 %a) {
		%c = icmp eq i32 %a, 0
		br i1 %c, label %then, label %end
	then:	store i32 %a, ptr addrspace(1) %g
		br label %end
	end:	ret void }`
	flatField    = "define i32 @f(ptr %p) { %q = getelementptr inbounds i8, ptr %p, i64 16  %r = load i32, ptr %q  ret i32 %r }"
	wideProduct  = "define i64 @f(i32 %a, i32 %b) { %x = zext i32 %a to i64  %y = zext i32 %b to i64  %r = mul i64 %x, %y  ret i64 %r }"
	indexes      = "define ptr addrspace(1) @f(ptr addrspace(1) %p, i64 %i) { %r = getelementptr i32, ptr addrspace(1) %p, i64 %i  ret ptr addrspace(1) %r }"
	shiftsByV7   = "define i64 @f(i64 %x, <5 x i32> %unused, i32 %n) { %m = zext i32 %n to i64  %r = shl i64 %x, %m  ret i64 %r }"
	traps        = "define void @f() { call void @llvm.trap()  ret void }"
	takesSymbol  = "@g = internal addrspace(1) global i32 0\ndefine ptr addrspace(1) @f() { ret ptr addrspace(1) @g }"
	countsCycles = "define i64 @f() { %r = call i64 @llvm.readcyclecounter()  ret i64 %r }"
	addsFloat    = `define void @f(ptr addrspace(1) %p) { %r = atomicrmw fadd ptr addrspace(1) %p, float 1.0 syncscope("agent") monotonic  ret void }`
	runsAlone    = `define amdgpu_kernel void @k() "amdgpu-waves-per-eu"="1,1" "amdgpu-flat-work-group-size"="1,64" { ret void }`
	usesAGPR     = `define i32 @f(i32 %x) { %r = call i32 asm "; $0 $1", "=a,a"(i32 %x)  ret i32 %r }`
)

// TestWhatDiffersBetweenTargets gives a module to a target that needs something of its own, and to one that must go without.
func TestWhatDiffersBetweenTargets(t *testing.T) {
	for _, c := range []struct{ name, with, without, module, pattern string }{
		{"sixteen initial SGPRs", "gfx1100", "gfx1101", emptyKernel, `user_sgpr_count 15\n`},
		{"and only in wave32", "gfx1100", "gfx1100+wavefrontsize64", emptyKernel, `user_sgpr_count 15\n`},
		{"WGP mode", "gfx1030", "gfx1030+cumode", emptyKernel, `workgroup_processor_mode 1(?s:.*)workgroup_processor_mode: +1`},
		{"split groups", "gfx942+tgsplit", "gfx942", emptyKernel, `tg_split 1`},
		{"padding for the prefetcher", "gfx1100", "gfx900", emptyKernel, `\.fill 96, 4, 3214868480`},
		{"a stale SGPR", "gfx1200", "gfx1100", selectTwice, `s_add\w+ .*\n\ts_wait\w+ depctr_sa_sdst\(0\)\n\tv_mul`},
		{"a stale mask", "gfx1100+wavefrontsize64", "gfx1100", selectTwice, `depctr_va_vcc\(0\)\n\tv_cndmask`},
		{"partial forwarding", "gfx1100+wavefrontsize64", "gfx1100", joinsSides, `depctr_va_vdst\(0\)\n\tv_mul`},
		{"a branch between memories", "gfx1010", "gfx1030", storesAcrossBranch, `s_waitcnt_vscnt null, 0x0\n\tglobal_store`},
		{"a late read of EXEC", "gfx1010", "gfx1030", storesUnderMask, `depctr_vm_vsrc\(0\)\n\ts_mov_b32 exec_lo`},
		{"a flat offset", "gfx1030", "gfx1010", flatField, `flat_load.* offset:16`},
		{"a product apart from its factors", "gfx1100", "gfx1030", wideProduct, `v_mad_u64_u32 v\[2:3\]`},
		{"a shift and a sum of 64 bits", "gfx942", "gfx90a", indexes, `v_lshl_add_u64 v\[0:1\], v\[2:3\], 2, v\[0:1\]`},
		{"a shift by the last VGPR", "gfx942", "gfx90a", shiftsByV7, `v_lshlrev_b64 v\[\d:\d\], v7`},
		{"an ignored trap", "gfx1100", "gfx1200", traps, `s_trap 2(?s:.*)MSG_RTN_GET_DOORBELL(?s:.*)MSG_INTERRUPT.*\n\ts_sethalt 5`},
		{"the sign of the PC", "gfx1200", "gfx1100", takesSymbol, `s_getpc_b64(?s:.*)s_sext_i32_i16`},
		{"the cycle counter", "gfx1100", "gfx1030", countsCycles, `HW_REG_SHADER_CYCLES, 0, 20`},
		{"an atomic sum of floats that keeps denormals", "gfx1200", "gfx90a gfx942 gfx1100", addsFloat, `global_atomic_add_f32`},
		{"the fewest waves that registers can enforce", "gfx1100", "gfx1030", runsAlone, `next_free_vgpr 241\n`},
		{"and with a smaller file", "gfx1030", "gfx942", runsAlone, `next_free_vgpr 193\n`},
		{"a copy of an AGPR", "gfx908", "", usesAGPR, `v_accvgpr_write_b32 a0, v0(?s:.*); a\d a0(?s:.*)v_accvgpr_read_b32 v0`},
	} {
		for _, name := range strings.Fields(c.with + " " + c.without) {
			build, err := gcntest.Compile(c.module, gcntest.Options(name))
			if err != nil {
				t.Fatalf("%s, %s: %v", c.name, name, err)
			}
			if found := regexp.MustCompile(c.pattern).MatchString(build.Assembly); found != (name == c.with) {
				t.Errorf("%s: on %s, a match of %s is %v:\n%.900s", c.name, name, c.pattern, found, build.Assembly)
			}
		}
	}
}

func TestCallsPassTheOffsetsOfFatPointersLast(t *testing.T) {
	for typ, offsets := range map[string]string{"ptr addrspace(7)": "v4", "<2 x ptr addrspace(7)>": "v8 v9"} {
		module := strings.ReplaceAll("define T @f(T %p) { %q = getelementptr i8, T %p, i32 3  ret T %q }", "T", typ)
		build, err := gcntest.Compile(module, gcntest.Options("gfx900"))
		if err != nil {
			t.Fatal(err)
		}
		for reg := range strings.FieldsSeq(offsets) {
			if !strings.Contains(build.Assembly, "v_add_u32_e32 "+reg+", 3, "+reg) {
				t.Errorf("%s: no offset in %s:\n%.500s", typ, reg, build.Assembly)
			}
		}
	}
}

func TestGraphicsCallsPassABitOnTheStack(t *testing.T) {
	const module = `target triple = "amdgcn-amd-amdpal"
define amdgpu_gfx i32 @f(i1 inreg zeroext %c, i32 %x) { %r = select i1 %c, i32 %x, i32 7  ret i32 %r }`
	build, err := gcntest.Compile(module, gcntest.Options("gfx900"))
	if err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`buffer_load_\w+ v1, off, s\[0:3\], s32\n(?s:.*)v_and_b32\w* v1, 1, v1(?s:.*)v_cndmask_b32\w* v0, 7, v0`).MatchString(build.Assembly) {
		t.Errorf("%.600s", build.Assembly)
	}
}

func TestGraphicsCallsLendACopyOfWhatIsPassedByValue(t *testing.T) {
	const module = `target triple = "amdgcn-amd-amdpal"
declare amdgpu_gfx void @g(ptr addrspace(5) byval(i32))
define amdgpu_gfx void @f(ptr addrspace(5) %p) { tail call amdgpu_gfx void @g(ptr addrspace(5) byval(i32) %p)  ret void }`
	build, err := gcntest.Compile(module, gcntest.Options("gfx900"))
	if err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`buffer_load_dword v\d+, v0, (?s:.*)buffer_store_dword v\d+, off, s\[0:3\], s33 offset:4(?s:.*)v_mov_b32\w* v0, s\d+\s+s_swappc_b64`).MatchString(build.Assembly) {
		t.Errorf("%.1200s", build.Assembly)
	}
}

func TestHalvesAreExchangedOnlyInAWholeWave(t *testing.T) {
	const module = "define i32 @f(i32 %a, i32 %b) { %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %b)  ret i32 %r }"
	for cpu, want := range map[string]string{"gfx1100": "v_mov_b32_e32 v0, v1", "gfx1100+wavefrontsize64": "v_permlane64_b32 v0, v1"} {
		if build, err := gcntest.Compile(module, gcntest.Options(cpu)); err != nil || !strings.Contains(build.Assembly, want) {
			t.Errorf("%s: %v, %+v", cpu, err, build)
		}
	}
}

// llvm-mc prints such an operand, but does not read it.
func TestLiteralDoublesHaveNoSigns(t *testing.T) {
	const module = "define double @f(double %x) { %r = frem double %x, 77.0  ret double %r }"
	build, err := gcntest.Compile(module, gcntest.Options("gfx1100"))
	if err != nil {
		t.Fatal(err)
	}
	if line := regexp.MustCompile(`_f64.*(\||neg\()0x.*`).FindString(build.Assembly); line != "" {
		t.Errorf("got %s", line)
	}
}

func TestSpillsGoToFreeAGPRs(t *testing.T) {
	const module = `define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,64" {
		%id = call i32 @llvm.amdgcn.workitem.id.x()
		%at = getelementptr <300 x i32>, ptr addrspace(1) %p, i32 %id
		%v = load volatile <300 x i32>, ptr addrspace(1) %at
		%w = add <300 x i32> %v, splat (i32 5)
		store volatile <300 x i32> %w, ptr addrspace(1) %at
		ret void
	}`
	input := make([]byte, 4*2048)
	for i := range input {
		input[i] = byte(i / 3)
	}
	for _, name := range []string{"gfx908", "gfx90a", "gfx942"} {
		build, err := gcntest.Compile(module, gcntest.Options(name))
		if err == nil {
			err = build.Compare(launch.Launch{Kernel: "k", Grid: []uint32{4}, Group: []uint32{4}, Args: []launch.Arg{{Kind: launch.Buffer, Data: input}}})
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if stats := build.Functions[0].Stats; stats.VGPRSpills == 0 || stats.ScratchBytes > 0 {
			t.Errorf("%s: got %v, want spills and no scratch", name, stats)
		}
	}
}

func TestNoBranchOfGFX1010GoesBy63(t *testing.T) {
	padded := 0
	for nops := 60; nops < 66; nops++ {
		text := strings.Replace(storesAcrossBranch, "store i32 0, ptr addrspace(1) %g",
			`call void asm sideeffect "`+strings.Repeat(`v_nop\0A`, nops)+`", ""()`, 1)
		build, err := gcntest.Compile(text, gcntest.Options("gfx1010"))
		if err != nil {
			t.Fatal(err)
		}
		for line := range build.Functions[0].Lines.All() {
			if strings.HasPrefix(line.Text, "s_cbranch") && line.Bytes[0] == 63 {
				t.Errorf("with %d instructions between, %s goes by 63", nops, line.Text)
			}
		}
		padded += strings.Count(build.Assembly, "s_nop 0")
	}
	if padded != 1 {
		t.Errorf("%d branches are padded, want 1", padded)
	}
}

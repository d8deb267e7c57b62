package gcn_test

import (
	"encoding/binary"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/target"
)

const (
	noOS = "amdgcn"
	mesa = "amdgcn-mesa-mesa3d"
	pal  = "amdgcn-amd-amdpal"
)

func withTriple(triple, text string) string {
	return fmt.Sprintf("target triple = %q\n%s", triple, text)
}

func optionsFor(t *testing.T, cpu string) target.Options {
	options := target.Defaults()
	if err := options.Set("mcpu", cpu); err != nil {
		t.Fatal(err)
	}
	return options
}

// throughLLVM returns what one of LLVM's tools makes of a text, or skips the test.
func throughLLVM(t *testing.T, tool, text string, flags ...string) string {
	path, err := exec.LookPath(tool)
	if err != nil {
		t.Skip(err)
	}
	var complaints strings.Builder
	command := exec.Command(path, append(flags, "-o", "-")...)
	command.Stdin, command.Stderr = strings.NewReader(text), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, &complaints)
	}
	return string(output)
}

const pixelShader = `define amdgpu_ps <{ float, i32 }> @ps(i32 inreg %primitive, <2 x float> %unused, <2 x float> %at, i32 %index) {
  %array = alloca [8 x i32], addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 %primitive, ptr addrspace(5) %p
  %i = extractelement <2 x float> %at, i32 0
  %j = extractelement <2 x float> %at, i32 1
  %half = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 3, i32 %primitive)
  %red = call float @llvm.amdgcn.interp.p2(float %half, float %j, i32 1, i32 3, i32 %primitive)
  %flat = call float @llvm.amdgcn.interp.mov(i32 2, i32 0, i32 1, i32 %primitive)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 5, float %red, float poison, float %flat, float poison, i1 true, i1 true)
  %some = insertvalue <{ float, i32 }> poison, float %red, 0
  %all = insertvalue <{ float, i32 }> %some, i32 7, 1
  ret <{ float, i32 }> %all
}`

const quadShader = `define amdgpu_ps float @ps(i32 inreg %primitive, float %i, float %j) {
  %p = call float @llvm.amdgcn.lds.param.load(i32 1, i32 3, i32 %primitive)
  %half = call float @llvm.amdgcn.interp.inreg.p10(float %p, float %i, float %p)
  %whole = call float @llvm.amdgcn.interp.inreg.p2(float %p, float %j, float %half)
  ret float %whole
}`

const mergedShader = `define amdgpu_gs void @gs([9 x i32] inreg %user, i32 inreg %counts, i32 %index) {
  call void @llvm.amdgcn.init.exec.from.input(i32 %counts, i32 8)
  %array = alloca [8 x i32], addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 1, ptr addrspace(5) %p
  ret void
}`

const storingKernel = `define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}`

// The registers and the values here are those of llc 22.
func TestDrivers(t *testing.T) {
	for name, test := range map[string]struct{ triple, cpu, input, patterns string }{
		"pixels without an OS": {noOS, "gfx900", pixelShader, `.AMDGPU.config
			.long 0xb028
			.long 0x286cc
			.long 0x6$
			s_mov_b32 s4, SCRATCH_RSRC_DWORD0
			s_mov_b32 s7, 0xe00000
			s_add_u32 s4, s4, s1
			s_mov_b32 m0, s0
			v_interp_p1_f32_e32 v\d, v0, attr3.y
			v_interp_p2_f32_e32 v\d, v1, attr3.y
			v_interp_mov_f32_e32 v\d, p0, attr1.x
			exp mrt0 v\d, off, v\d, off done vm
			s_mov_b32 s0, 7
			expcnt\(0\)
			!s_endpgm
			!amdhsa`},
		"pixels for Mesa": {mesa, "gfx1030", pixelShader, `s_load_dwordx2 s\[4:5\], s\[0:1\], 0x0
			s_mov_b32 s7, 0x31c16000
			s_add_u32 s4, s4, s3
			s_mov_b32 m0, s2`},
		"pixels for PAL": {pal, "gfx1030", pixelShader, `s_getpc_b64 s\[4:5\]
			s_mov_b32 s4, s0
			s_load_dwordx4 s\[4:7\], s\[4:5\], 0x0
			0x2c0a: 0x22f0000
			0x2c0b: 0x1$
			0xa1b3: 0x6
			0xa1b6: 0x8000
			.ps: .*_amdgpu_ps_main
			!AMDGPU.config`},
		"interpolation in quads": {pal, "gfx1100", quadShader, `s_mov_b32 m0, s0
			s_mov_b32 exec_lo, -1
			lds_param_load v2, attr3.y wait_vdst:0
			s_mov_b32 exec_lo, s\d+
			v_interp_p10_f32 v\d, v2, v0, v2 wait_exp:0
			lds_param_load v2, attr3.y wait_vdst:0
			v_interp_p2_f32 v\d, v2, v1, v\d wait_exp:0`},
		"interpolation on gfx12": {pal, "gfx1200", quadShader, "ds_param_load v\\d, attr3.y wait_va_vdst:0 wait_vm_vsrc:0"},
		"merged stages": {pal, "gfx900", mergedShader, `s_mov_b32 s12, s8
			s_add_u32 s12, s12, s5
			s_bfe_u32 s\d+, s9, 0x70008
			s_bfm_b64 exec
			s_endpgm`},
		"kernel without an OS": {noOS, "gfx942", storingKernel, `.long 0xb84c
			.long 0x90$
			s_load_dwordx2 s\[\d:\d\], s\[4:5\], 0x24`},
		"kernel for Mesa": {mesa, "gfx900", storingKernel, `.amd_kernel_code_t
			enable_sgpr_kernarg_segment_ptr = 1
			kernarg_segment_byte_size = 24
			.end_amd_kernel_code_t
			s_load_dwordx2 s\[\d:\d\], s\[4:5\], 0x0`},
		"kernel for PAL": {pal, "gfx1200", storingKernel, `0x2e12: 0xe00f0000
			.cs: .*_amdgpu_cs_main`},
	} {
		t.Run(name, func(t *testing.T) {
			assembly, err := loadable(withTriple(test.triple, test.input), optionsFor(t, test.cpu))
			if err != nil {
				t.Fatal(err)
			}
			(&fileTest{T: t}).match(strings.ReplaceAll(test.patterns, "\t", ""), strings.Split(strings.ReplaceAll(assembly, "\t", " "), "\n"))
			t.Run("llvm-mc", func(t *testing.T) {
				throughLLVM(t, "llvm-mc-22", assembly, "-triple="+test.triple, "-mcpu="+test.cpu, "-filetype=obj")
			})
		})
	}
}

// The shader reads its neighbour in the quad. Lane 1 is demoted and still helps, lane 6 is killed, and lanes 10 and 11 are only helpers.
const helpedShader = `define amdgpu_ps void @ps(ptr addrspace(4) inreg %arguments, i32 %id) {
  %out = load ptr addrspace(1), ptr addrspace(4) %arguments
  %shown = icmp ne i32 %id, 1
  call void @llvm.amdgcn.wqm.demote(i1 %shown)
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 100)
  %second = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %lane, i32 85, i32 15, i32 15, i1 true)
  %fourth = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %lane, i32 255, i32 15, i32 15, i1 true)
  %both = add i32 %second, %fourth
  %sum = call i32 @llvm.amdgcn.wqm.i32(i32 %both)
  %stays = icmp ne i32 %id, 6
  call void @llvm.amdgcn.kill(i1 %stays)
  %index = sub i32 %lane, 100
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" {
  call void asm "s_branch ps", "~{v15},~{s31}"()
  ret void
}`

// The simulator starts only kernels, so one with the same registers jumps into the shader.
func TestHelperLanes(t *testing.T) {
	build, err := gcntest.Compile(withTriple(pal, helpedShader), optionsFor(t, "gfx942"))
	if err != nil {
		t.Fatal(err)
	}
	result, err := build.Simulate((&fileTest{T: t}).launch(`{"kernel": "k", "grid": [10], "group": [10], "args": [{"kind": "buffer", "size": 48}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for lane, want := range []uint32{204, 0, 204, 204, 212, 212, 0, 212, 220, 220, 0, 0} {
		if got := binary.LittleEndian.Uint32(result.Buffers[0][4*lane:]); got != want {
			t.Errorf("lane %d stores %d, want %d", lane, got, want)
		}
	}
}

// imageCalls has a result type, an intrinsic with its arguments, and the instruction for gfx900 with the sizes of its operands.
var imageCalls = [][3]string{
	{"<3 x float>", "load.mip.2darray(i32 11, i32 %i, i32 %j, i32 %k, i32 1, <8 x i32> %r, i32 0, i32 1)", "image_load_mip 3, 4, s dmask:0xb unorm glc da"},
	{"{ <2 x half>, i32 }", "load.3d(i32 3, i16 %a, i16 %b, i16 1, <8 x i32> %r, i32 1, i32 0)", "image_load 2, 2, s dmask:0x3 unorm a16 tfe d16"},
	{"<4 x float>", "sample.c.d.cl.o.3d(i32 15, i32 %i, float %x, float %y, float %z, float 1.0, float 2.0, float 3.0, float 4.0, float 5.0, " +
		"float 6.0, float 7.0, float 8.0, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)", "image_sample_c_d_cl_o 4, 12, s, s dmask:0xf"},
	{"float", "sample.d.2d(i32 1, half %h, half 1.0, half 2.0, half 3.0, half %h, half 4.0, <8 x i32> %r, <4 x i32> %s, i1 1, i32 0, i32 0)",
		"image_sample_d 1, 3, s, s dmask:0x1 unorm a16"},
	{"<4 x float>", "gather4.b.cube(i32 2, float %x, float %y, float %z, float 1.0, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)",
		"image_gather4_b 4, 4, s, s dmask:0x2 da"},
	{"<2 x float>", "getresinfo.2d(i32 3, i32 %i, <8 x i32> %varying, i32 0, i32 0)", "image_get_resinfo 2, 1, s dmask:0x3 unorm"},
	{"i64", "atomic.cmpswap.2d(i64 1, i64 2, i32 %i, i32 %j, <8 x i32> %r, i32 0, i32 0)", "image_atomic_cmpswap 4, 2, s dmask:0xf unorm glc"},
	{"void", "store.2dmsaa(<2 x float> zeroinitializer, i32 5, i32 %i, i32 %j, i32 %k, <8 x i32> %r, i32 0, i32 2)", "image_store 2, 3, s dmask:0x5 unorm slc"},
}

var (
	imageLine    = regexp.MustCompile(`(?m)^\s*image_.*$`)
	vectorRun    = regexp.MustCompile(`v\[(\d+):(\d+)\]|v\d+`)
	vectorList   = regexp.MustCompile(`\[v.*?\], s|v\[\d+:\d+\],|v\d+,`)
	scalarTuples = regexp.MustCompile(`s\[\d+:\d+\]`)
)

// imageShapes returns the image instructions of a file, with the size of each vector operand in its place.
func imageShapes(assembly string) (shapes []string) {
	for _, line := range imageLine.FindAllString(assembly, -1) {
		line = vectorList.ReplaceAllStringFunc(line, func(operand string) string {
			size := 0
			for _, run := range vectorRun.FindAllString(operand, -1) {
				var first, last int
				_, _ = fmt.Sscanf(run, "v[%d:%d]", &first, &last) // a single register leaves both 0
				size += last - first + 1
			}
			return fmt.Sprint(size, operand[strings.LastIndex(operand, ","):])
		})
		shapes = append(shapes, strings.Join(strings.Fields(scalarTuples.ReplaceAllString(line, "s")), " "))
	}
	return shapes
}

func TestImages(t *testing.T) {
	var module strings.Builder
	var want []string
	for n, call := range imageCalls {
		fmt.Fprintf(&module, "define amdgpu_ps void @f%d(<8 x i32> inreg %%r, <4 x i32> inreg %%s, i32 %%i, i32 %%j, i32 %%k, i16 %%a, i16 %%b, "+
			"float %%x, float %%y, float %%z, half %%h, <8 x i32> %%varying, ptr addrspace(1) %%out) {\n", n)
		if call[0] == "void" {
			fmt.Fprintf(&module, "call void @llvm.amdgcn.image.%s\n", call[1])
		} else {
			fmt.Fprintf(&module, "%%v = call %s @llvm.amdgcn.image.%s\nstore %[1]s %%v, ptr addrspace(1) %%out\n", call[0], call[1])
		}
		module.WriteString("ret void\n}\n")
		want = append(want, call[2])
	}
	input := withTriple(noOS, module.String())
	for _, cpu := range []string{"gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1200"} {
		t.Run(cpu, func(t *testing.T) {
			assembly, err := loadable(input, optionsFor(t, cpu))
			if err != nil {
				t.Fatal(err)
			}
			expected := want
			if cpu != "gfx900" {
				throughLLVM(t, "llvm-mc-22", assembly, "-triple="+noOS, "-mcpu="+cpu)
				expected = imageShapes(throughLLVM(t, "llc-22", input, "-mcpu="+cpu))
			}
			if got := imageShapes(assembly); !slices.Equal(got, expected) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(expected, "\n"))
			}
		})
	}
}

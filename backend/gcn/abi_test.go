package gcn_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"wavestep/backend"
	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

// loadable returns the file that `compile` prints.
func loadable(text string, options target.Options) (string, error) {
	module, err := parse.Module("test.ll", text)
	if err != nil {
		return "", err
	}
	var assembly strings.Builder
	_, err = backend.WriteModule(&assembly, module, backend.Output{Options: &options, Loadable: true}, gcntest.Env(&options).Callee)
	return assembly.String(), err
}

func objectVersion(n int) string {
	return fmt.Sprintf("\n!llvm.module.flags = !{!99}\n!99 = !{i32 1, !\"amdhsa_code_object_version\", i32 %d00}\n", n)
}

// empty returns a definition that does nothing.
func empty(header string) string { return "define " + header + " {\n  ret void\n}\n" }

// Each input has patterns as a "code" section does. The values are those of llc 22.
var loadableFiles = map[string]struct{ input, patterns, target string }{
	"default version": {input: empty("amdgpu_kernel void @k(i8 %x)"), patterns: `object_version 6$
.amdhsa_kernarg_size 264$
!hidden_printf_buffer
amdhsa.target: amdgcn-amd-amdhsa--gfx900$`},
	"version 4": {input: empty(`amdgpu_kernel void @k(i8 %x) "amdgpu-no-default-queue" "uniform-work-group-size"="true"`) + objectVersion(4),
		patterns: `object_version 4$
.amdhsa_kernarg_size 64$
.offset: 8$
hidden_global_offset_x
.offset: 32$
hidden_hostcall_buffer
.offset: 40$
hidden_none
hidden_completion_action
.offset: 56$
hidden_multigrid_sync_arg
amdhsa.version
- 1$
- 1$
!dynamic_stack|block_count|uniform_work`},
	"few hidden arguments": {input: empty(`amdgpu_kernel void @k() "amdgpu-implicitarg-num-bytes"="16"`) + objectVersion(4),
		patterns: "kernarg_size 16$\nglobal_offset_y\n!global_offset_z"},
	"no hidden arguments": {input: empty(`amdgpu_kernel void @k(i8 %x) "amdgpu-no-implicitarg-ptr"`), patterns: "kernarg_size 4$\n!hidden_"},
	"local argument":      {input: empty("amdgpu_kernel void @k(ptr addrspace(3) %p)"), patterns: ".offset: 128$\nhidden_dynamic_lds_size"},
	"printf": {input: empty("amdgpu_kernel void @k()") + "!llvm.printf.fmts = !{!0}\n!0 = !{!\"1:1:4:n=%d\"}", patterns: `.offset: 72$
hidden_printf_buffer
^amdhsa.printf:
- .*"1:1:4:n=%d"`},
	"target ID": {input: empty("void @library()") + empty(`amdgpu_kernel void @k() "target-cpu"="gfx906" "target-features"="+xnack,-sramecc"`),
		patterns: `.amdgcn_target "amdgcn-amd-amdhsa--gfx906:sramecc-:xnack\+"
amdhsa.target: 'amdgcn-amd-amdhsa--gfx906:sramecc-:xnack\+'`, target: "-mcpu=gfx906 -mattr=+xnack,-sramecc"},
	"a mode that the CPU lacks": {input: empty(`void @f() "target-cpu"="gfx900" "target-features"="+sramecc"`), patterns: `--gfx900"$`},
	"generic CPU":               {input: empty(`void @f() "target-cpu"="gfx9-generic"`), patterns: "--gfx9-generic\"$\nobject_version 6$", target: "-mcpu=gfx9-generic"},
	"sections": {input: `$shared = comdat any
$"a b" = comdat nodeduplicate
@count = linkonce_odr addrspace(1) global i32 0, comdat($shared)
@"a b" = addrspace(4) constant i32 3, comdat
@fixed = addrspace(4) constant i8 1, section "t\61ble"
@loose = addrspace(1) global i8 0, section "table"
@zeros = addrspace(1) global i64 0, section ".bss.mine"
@merged = common addrspace(1) global i64 0
@theirs = available_externally addrspace(1) global i32 7
@note = addrspace(1) global i32 7, section "llvm.metadata"
@"\01plain" = addrspace(1) global i32 7
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @kept]
@llvm.global_ctors = appending addrspace(1) global [0 x { i32, ptr, ptr }] zeroinitializer
` + empty("linkonce_odr void @shared() comdat") + empty(`void @cold() section ".text.cold"`) + empty("internal void @kept()"),
		patterns: `.section .text.shared,"axG",@progbits,shared,comdat$
.section .text.cold,"ax",@progbits$
.section .text.kept,"axR",@progbits
.section .bss.count,"awG",@nobits,shared,comdat$
.section ".rodata.a b","aG",@progbits,"a b"$
.section table,"a",@progbits$
.p2align 0,
.section table,"aw",@progbits,unique,
.section .bss.mine,"aw",@nobits$
.comm merged,8,3$
^plain:
!theirs|note`},
	"OpenCL": {input: empty(`amdgpu_kernel void @k(ptr addrspace(4) %a, ptr addrspace(4) %b, ptr addrspace(1) %c, ptr addrspace(1) %d,
  ptr addrspace(1) noalias writeonly %e) "amdgpu-max-num-workgroups"="9,4294967295,1" "device-fini"
  !kernel_arg_base_type !0 !kernel_arg_access_qual !1 !kernel_arg_type_qual !2 !vec_type_hint !3 !work_group_size_hint !4`) + `
!0 = !{!"image2d_array_depth_t", !"sampler_t", !"queue_t", !"float", !"int*"}
!1 = !{!"read_write", !"none", !"none", !"write_only", !"none"}
!2 = !{!"", !"", !"", !"pipe", !""}
!3 = !{<2 x i16> poison, i32 0}
!4 = !{i32 32, i32 2, i32 1}`, patterns: `.access: read_write
kind: image
kind: sampler
kind: queue
.access: write_only
kind: pipe
.actual_access: write_only
.address_space: global
kind: global_buffer
.kind: fini
.max_num_workgroups_x: 9
.max_num_workgroups_z: 1
.vec_type_hint: ushort2
.workgroup_size_hint:
- 32
!constant|workgroups_y|access: none`},
	"most waves": {input: empty(`amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,64" "amdgpu-waves-per-eu"="1,3"`), patterns: "next_free_vgpr 65$"},
	"LDS laid out before": {input: `@placed = addrspace(3) global i32 poison, !absolute_symbol !0
@free = addrspace(3) global i64 poison
define amdgpu_kernel void @k() "amdgpu-lds-size"="96" {
  store volatile i64 1, ptr addrspace(3) @free
  store volatile i32 2, ptr addrspace(3) @placed
  ret void
}
!0 = !{i32 80, i32 81}`, patterns: `, 0x60$|offset:96
group_segment_fixed_size 104$`},
	"later features": {input: empty(`void @f() "target-cpu"="gfx900" "target-features"="+gfx11-insts,+wavefrontsize32"`),
		patterns: "; warning: @f asks for \\+gfx11-insts\ns_trap"},
}

func TestLoadableFiles(t *testing.T) {
	for name, test := range loadableFiles {
		t.Run(name, func(t *testing.T) {
			assembly, err := loadable(test.input, target.Defaults())
			if err != nil {
				t.Fatal(err)
			}
			(&fileTest{T: t}).match(test.patterns, strings.Split(strings.ReplaceAll(assembly, "\t", " "), "\n"))
			t.Run("llvm-mc", func(t *testing.T) {
				assembler, err := exec.LookPath("llvm-mc-22")
				if err != nil {
					t.Skip(err)
				}
				flags := "-triple=amdgcn-amd-amdhsa -filetype=obj -o " + t.TempDir() + "/test.o " + cmp.Or(test.target, "-mcpu=gfx900")
				command := exec.Command(assembler, strings.Fields(flags)...)
				command.Stdin = strings.NewReader(assembly)
				if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
					t.Errorf("%v\n%s", err, output)
				}
			})
		})
	}
}

// What only a linker or a loader would miss does not keep code from the simulator.
func TestUnloadableFiles(t *testing.T) {
	const list = ` = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @f, ptr null }]` + "\n"
	const r600 = "target triple = \"r600--\"\n"
	f := empty("void @f()")
	for want, input := range map[string]string{
		"the LDS variable @l of a shader": "target triple = \"amdgcn\"\n@l = addrspace(3) global i32 poison\n" +
			"define amdgpu_gs void @s() {\nstore i32 0, ptr addrspace(3) @l\nret void\n}",
		"the shader @s under HSA":             empty("amdgpu_ps void @s()"),
		"PAL metadata that the module brings": `target triple = "amdgcn--amdpal"` + f + "!amdgpu.pal.metadata = !{!0}\n!0 = !{i32 1, i32 2}",
		`the triple "nvptx64"`:                `target triple = "nvptx64"` + f,
		"code object version 3":               f + objectVersion(3),
		"gfx9-generic in code object":         empty(`void @f() "target-cpu"="gfx9-generic"`) + objectVersion(5),
		"global constructors":                 "@llvm.global_ctors" + list + f,
		"global destructors":                  "@llvm.global_dtors" + list + f,
		"both settings of xnack":              empty(`void @f() "target-features"="+xnack"`) + empty(`void @g() "target-features"="-xnack"`),
		"@f is for gfx902 and @g for gfx904":  empty(`void @f() "target-cpu"="gfx902"`) + empty(`void @g() "target-cpu"="gfx904"`),
		"+enable-flat-scratch, in @f":         empty(`void @f() "target-features"="+enable-flat-scratch"`),
		"thread-local storage, in @v":         "@v = thread_local addrspace(1) global i32 0",
		"appending linkage":                   "@v = appending addrspace(1) global [1 x i8] zeroinitializer",
		"partitions":                          `@v = addrspace(1) global i32 0, partition "p"`,
		"!exclude":                            `@v = addrspace(1) global i32 0, section "s", !exclude !{}`,
		"largest of the comdat $v":            "$v = comdat largest\n@v = addrspace(1) global i32 0, comdat",
		"prefix and prologue data":            empty("void @f() prefix i32 1"),
		"the attribute naked":                 empty("void @f() naked"),
		"preloaded hidden arguments":          empty(`amdgpu_kernel void @k(i32 inreg "amdgpu-hidden-argument" %x)`),
		"!llvm.dependent-libraries":           "!llvm.dependent-libraries = !{!0}\n!0 = !{!\"m\"}",
		"module-level assembly on R600":       r600 + `module asm "x"`,
		"the section of @f on R600":           r600 + empty(`void @f() section "s"`),
		"@v outside the constant":             r600 + "@v = addrspace(1) global i32 1",
	} {
		if _, err := loadable(input, target.Defaults()); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want the refusal of %s", err, want)
		}
		if _, err := gcntest.Compile(input, target.Defaults()); err != nil {
			t.Errorf("%s, for the simulator: %v", want, err)
		}
	}
}

// The kernel copies its argument segment, from the start and from the hidden arguments on.
const segmentCopier = `define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %first, i64 %second, i8 %last) {
  %segment = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %segment, i64 WHERE
  %some = load <4 x i32>, ptr addrspace(4) %at, align 4
  store <4 x i32> %some, ptr addrspace(1) %out
  %more = load <4 x i32>, ptr addrspace(4) %hidden, align 4
  %next = getelementptr i8, ptr addrspace(1) %out, i64 16
  store <4 x i32> %more, ptr addrspace(1) %next
  %from = ptrtoint ptr addrspace(4) %segment to i32
  %to = ptrtoint ptr addrspace(4) %hidden to i32
  %distance = sub i32 %to, %from
  %sum = add i32 %distance, %first
  %end = getelementptr i8, ptr addrspace(1) %out, i64 32
  store i32 %sum, ptr addrspace(1) %end
  ret void
}
`

func TestArgumentSegments(t *testing.T) {
	const launch = `{"kernel": "k", "grid": [6, 1], "group": [2, 1], "offset": [50, 60], "args": [{"kind": "buffer", "size": 36},
		{"kind": "value", "hex": "e8030000"}, {"kind": "value", "hex": "0700000008000000"}, {"kind": "value", "hex": "01"}]}`
	for _, test := range []struct{ triple, flags, offset, want string }{
		{"amdgcn-amd-amdhsa", "", "8", "1000 0 7 8  3 1 1 65538  1032"},
		{"amdgcn-amd-amdhsa", objectVersion(5), "8", "1000 0 7 8  3 1 1 65538  1032"},
		{"amdgcn-amdhsa", objectVersion(4), "8", "1000 0 7 8  50 0 60 0  1032"},
		{"amdgcn-mesa-mesa3d", "", "8", "1000 0 7 8  2 50 60 0  1028"},
		{"amdgcn--amdpal", objectVersion(4), "8", "1000 0 7 8  2 50 60 0  1028"},
		{"amdgcn--", "", "44", "1000 0 7 8  2 50 60 0  1064"},
		{"amdgcn", "", "0", "3 1 1 6"},
		{"amdgcn", "", "20", "1 2 1 1"},
	} {
		input := fmt.Sprintf("target triple = %q\n", test.triple) + strings.Replace(segmentCopier, "WHERE", test.offset, 1) + test.flags
		t.Run(test.triple, func(t *testing.T) {
			file := fileTest{t, input, target.Defaults()}
			file.do("words", ir.Name{}, launch+"\n"+test.want)
			file.do("run", ir.Name{}, launch)
		})
	}
}

// Each side of a call must agree with the type's layout in memory, as code from llc does: the
// callee is called as if it took a pointer, and one that takes a pointer as if it gave a result.
const largeResult = `define hidden TYPE @gives(ptr addrspace(1) %in) noinline {
  %x = load TYPE, ptr addrspace(1) %in, align 1
  ret TYPE %x
}
define hidden void @stores(ptr addrspace(5) %to, ptr addrspace(1) %in) noinline {
  %x = load TYPE, ptr addrspace(1) %in, align 1
  store TYPE %x, ptr addrspace(5) %to, align 1
  ret void
}
@functions = addrspace(1) global [2 x ptr] [ptr @gives, ptr @stores]
define amdgpu_kernel void @k(ptr addrspace(1) %direct, ptr addrspace(1) %given, ptr addrspace(1) %taken, ptr addrspace(1) %in) {
  %frame = alloca { i8, TYPE, i8 }, addrspace(5)
  %area = getelementptr { i8, TYPE, i8 }, ptr addrspace(5) %frame, i32 0, i32 1
  %after = getelementptr { i8, TYPE, i8 }, ptr addrspace(5) %frame, i32 0, i32 2
  store volatile i8 77, ptr addrspace(5) %after
  %x = load TYPE, ptr addrspace(1) %in, align 1
  store TYPE %x, ptr addrspace(1) %direct, align 1
  %gives = load volatile ptr, ptr addrspace(1) @functions
  call void %gives(ptr addrspace(5) %area, ptr addrspace(1) %in)
  %y = load TYPE, ptr addrspace(5) %area
  store TYPE %y, ptr addrspace(1) %given, align 1
  %stores = load volatile ptr, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @functions, i64 8)
  %z = call TYPE %stores(ptr addrspace(1) %in)
  store TYPE %z, ptr addrspace(1) %taken, align 1
  %fence = load volatile i8, ptr addrspace(5) %after
  store i8 %fence, ptr addrspace(1) %in
  ret void
}`

func TestLargeResults(t *testing.T) {
	in := make([]byte, 512)
	for i := range in {
		in[i] = byte(37*i + 11)
	}
	out := launch.Arg{Kind: launch.Buffer, Size: uint64(len(in))}
	l := launch.Launch{Kernel: "k", Grid: []uint32{1}, Group: []uint32{1}, Args: []launch.Arg{out, out, out, {Kind: launch.Buffer, Data: in}}}
	for _, result := range []string{"[33 x i32]", "{ i16, [17 x i64] }", "[41 x i8]", "[35 x half]", "[11 x <3 x i32>]", "<35 x i1>", "<34 x i8>",
		"[9 x <{ i8, i64, i16 }>]", "[4 x { i1, <3 x i1>, i24, <3 x half>, i65, <2 x i24>, ptr addrspace(3) }]"} {
		build, err := gcntest.Compile(strings.ReplaceAll(largeResult, "TYPE", result), target.Defaults())
		if err != nil {
			t.Fatalf("%s: %v", result, err)
		}
		got, err := build.Simulate(l)
		if err != nil {
			t.Fatalf("%s: %v", result, err)
		}
		if b := got.Buffers; !bytes.Equal(b[1], b[0]) || !bytes.Equal(b[2], b[0]) || b[3][0] != 77 {
			t.Errorf("%s: the callee gives\n%x\nthe caller takes\n%x\nwant\n%x\nand the byte after it is %d", result, b[1], b[2], b[0], b[3][0])
		}
	}
}

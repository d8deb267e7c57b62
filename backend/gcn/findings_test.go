package gcn_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/gcn/sim"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
)

// findingCase is a kernel that runs in groups of 128 work-items.
type findingCase struct {
	name   string
	groups uint32
	// body has instructions between semicolons, in the short words of findingWords.
	body string
	// want matches the findings, each as "kind: text". It is empty for sound code.
	want string
}

var findingWords = strings.NewReplacer(
	";", "\n", "LDS ", "ptr addrspace(3) ", "GLOBAL ", "ptr addrspace(1) ", "STACK ", "ptr addrspace(5) ",
	"BARRIER", `fence syncscope("workgroup") release`+"\ncall void @llvm.amdgcn.s.barrier()\n"+`fence syncscope("workgroup") acquire`,
	"GROUP", `syncscope("workgroup")`, "AGENT", `syncscope("agent")`,
)

// findingPrologue gives a work-item its own slot in LDS and in the output, and those of one in another wave.
const findingPrologue = `entry: %id = call i32 @llvm.amdgcn.workitem.id.x(); %group = call i32 @llvm.amdgcn.workgroup.id.x()
%other = xor i32 %id, 64; %low = icmp ult i32 %id, 64; %lead = icmp eq i32 %id, 0; %first = icmp eq i32 %group, 0
%base = shl i32 %group, 7; %item = add i32 %base, %id; %value = add i32 %item, 1
%mine = getelementptr i32, LDS @tile, i32 %id; %theirs = getelementptr i32, LDS @tile, i32 %other
%at = getelementptr i32, GLOBAL %out, i32 %item; %slot = getelementptr i32, GLOBAL %data, i32 %id; %far = getelementptr i32, GLOBAL %data, i32 %other
`

// handOver has the first group fill the data and set the flag, and the second wait for that and read.
func handOver(release, acquire string) string {
	return `br i1 %first, label %give, label %wait
give: store i32 %value, GLOBAL %slot; BARRIER; br i1 %lead, label %set, label %end
set: store atomic i32 1, GLOBAL %flag ` + release + `, align 4; br label %end
wait: %f = load atomic i32, GLOBAL %flag ` + acquire + `, align 4; %no = icmp eq i32 %f, 0; br i1 %no, label %wait, label %take
take: %x = load i32, GLOBAL %far; store i32 %x, GLOBAL %at; br label %end; end:`
}

var findingCases = []findingCase{
	{"a read before the write", 1, "store i32 0, LDS %mine; BARRIER; store i32 %value, LDS %mine; %x = load i32, LDS %theirs; store i32 %x, GLOBAL %at",
		`^race: a write of byte \d+ of (@tile|LDS) races with a read by another wave, with no barrier between them`},
	{"a write after the read", 1, "store i32 %value, LDS %mine; BARRIER; %x = load i32, LDS %theirs; store i32 %x, GLOBAL %at; store i32 %id, LDS %mine", "^race: "},
	{"two writes in a group", 1, "%n = and i32 %id, 63; %p = getelementptr i32, GLOBAL %data, i32 %n; store i32 %value, GLOBAL %p",
		"^race: a write of byte 0 of data races with a write by another wave"},
	{"two writes of two groups", 2, "store i32 %value, GLOBAL %slot", "^race: a write of byte 0 of data races with a write by another work-group$"},
	{"a barrier does not order groups", 2, "%x = load i32, GLOBAL %far; store i32 %x, GLOBAL %at; BARRIER; br i1 %first, label %end, label %w; w: store i32 %value, GLOBAL %slot; br label %end; end:",
		"^race: a write .* a read by another work-group$"},
	{"a byte of another's word", 1, "store i32 %value, GLOBAL %slot; %p = getelementptr i8, GLOBAL %far, i32 2; store i8 9, GLOBAL %p", "^race: "},
	{"an update of what is being set", 1, "store i32 0, LDS %mine; BARRIER; store i32 7, LDS %mine; atomicrmw add LDS %theirs, i32 1 GROUP monotonic; BARRIER; %x = load i32, LDS %mine; store i32 %x, GLOBAL %at",
		"^race: .*an atomic update"},
	{"a flag that is not acquired", 2, handOver("AGENT release", "AGENT monotonic"), "^race: .*by another work-group, which was released but not acquired$"},

	{"a read that a select keeps", 1, "store i32 %value, LDS %mine; %x = load i32, LDS @tile; %y = select i1 %low, i32 7, i32 %x; store i32 %y, GLOBAL %at", "^race: "},

	{"a read that other waves select away", 1, "%c = icmp ult i32 %id, 32; store i32 %value, LDS %mine; %x = load i32, LDS @tile; %y = select i1 %c, i32 %x, i32 7; store i32 %y, GLOBAL %at", ""},
	{"a barrier in LDS", 2, "store i32 %value, LDS %mine; BARRIER; %x = load i32, LDS %theirs; BARRIER; store i32 %x, LDS %mine; store i32 %x, GLOBAL %at", ""},
	{"a barrier in global memory", 1, "store i32 %value, GLOBAL %slot; BARRIER; %x = load i32, GLOBAL %far; BARRIER; store i32 %x, GLOBAL %slot", ""},
	{"lanes of one wave", 1, "%n = xor i32 %id, 1; %p = getelementptr i32, LDS @tile, i32 %n; store i32 %value, LDS %mine; %x = load i32, LDS %p; store i32 %x, GLOBAL %at", ""},
	{"neighbouring bytes", 1, "%n = shl i32 %id, 2; %m = lshr i32 %id, 5; %o = or i32 %n, %m; %q = and i32 %o, 127; %p = getelementptr i8, GLOBAL %data, i32 %q; %b = trunc i32 %value to i8; store i8 %b, GLOBAL %p", ""},
	{"one value from all", 3, "store i32 5, GLOBAL %data; store i32 6, LDS @tile; %x = load i32, GLOBAL %slot; %y = load i32, LDS @tile; %s = add i32 %x, %y; store i32 %s, GLOBAL %at", ""},
	{"atomics", 3, "atomicrmw add GLOBAL %far, i32 %value AGENT monotonic; %x = atomicrmw umax GLOBAL %data, i32 %value AGENT monotonic; store i32 %x, GLOBAL %at", ""},
	{"atomics that need a loop", 3, "store i32 0, LDS %mine; BARRIER; atomicrmw nand LDS @tile, i32 %value GROUP monotonic; atomicrmw nand GLOBAL %data, i32 %value AGENT monotonic", ""},
	{"an atomic byte among unwritten ones", 1, "store i8 0, LDS %mine; BARRIER; %b = atomicrmw add LDS %theirs, i8 1 GROUP monotonic; %x = zext i8 %b to i32; store i32 %x, GLOBAL %at", ""},
	{"a flag between groups", 2, handOver("AGENT release", "AGENT acquire"), ""},
	{"a flag in LDS", 1, `store i32 0, LDS @ready; BARRIER; br i1 %low, label %wait, label %give
give: store i32 %value, LDS %mine; store i32 %value, GLOBAL %slot; %w = lshr i32 %id, 5; %n = shl i32 1, %w; atomicrmw or LDS @ready, i32 %n GROUP release; br label %end
wait: %f = load atomic i32, LDS @ready GROUP acquire, align 4; %no = icmp ne i32 %f, 12; br i1 %no, label %wait, label %take
take: %x = load i32, LDS %theirs; %y = load i32, GLOBAL %far; %s = add i32 %x, %y; store i32 %s, GLOBAL %at; br label %end; end:`, ""},
	{"a stored flag in LDS", 1, `store i32 0, LDS @ready; BARRIER; br i1 %lead, label %give, label %wait
give: store i32 9, LDS @tile; store atomic i32 1, LDS @ready GROUP release, align 4; br label %end
wait: br i1 %low, label %end, label %spin
spin: %f = load atomic i32, LDS @ready GROUP acquire, align 4; %no = icmp eq i32 %f, 0; br i1 %no, label %spin, label %take
take: %x = load i32, LDS @tile; store i32 %x, GLOBAL %at; br label %end; end:`, ""},
	{"the last group sums up", 6, `store i32 %value, GLOBAL %at; fence AGENT release; BARRIER; br i1 %lead, label %count, label %meet
count: %n = atomicrmw add GLOBAL %flag, i32 1 AGENT acq_rel; store i32 %n, LDS @ready; br label %meet
meet: BARRIER; %seen = load i32, LDS @ready; %last = icmp eq i32 %seen, 5; br i1 %last, label %sum, label %end
sum: %i = mul i32 %id, 5; %p = getelementptr i32, GLOBAL %out, i32 %i; %x = load i32, GLOBAL %p; store i32 %x, GLOBAL %slot; br label %end; end:`, ""},
	{"a lock", 3, `%n = and i32 %id, 63; %takes = icmp eq i32 %n, 0; br i1 %takes, label %lock, label %end
lock: %c = cmpxchg GLOBAL %flag, i32 0, i32 1 AGENT acquire monotonic; %got = extractvalue {i32, i1} %c, 1; br i1 %got, label %own, label %lock
own: %x = load i32, GLOBAL %data; %y = add i32 %x, 1; store i32 %y, GLOBAL %data; store atomic i32 0, GLOBAL %flag AGENT release, align 4; br label %end; end:`, ""},

	{"unwritten LDS as an output", 1, "%x = load i32, LDS %mine; store i32 %x, GLOBAL %at; BARRIER; store i32 1, LDS %theirs",
		"^uninitialized: the value that goes to global memory depends on byte 0 of (@tile|LDS), which nothing has written$"},
	{"unwritten LDS in a later group", 2, "br i1 %first, label %w, label %r; w: store i32 %value, LDS %mine; br label %r; r: BARRIER; %x = load i32, LDS %theirs; store i32 %x, GLOBAL %at", "^uninitialized: "},
	{"unwritten LDS as an address", 1, "%x = load i32, LDS %mine; %i = and i32 %x, 7; %p = getelementptr i32, GLOBAL %data, i32 %i; %y = load i32, GLOBAL %p; store i32 %y, GLOBAL %at; BARRIER; store i32 1, LDS %theirs",
		"^uninitialized: the address depends on"},
	{"unwritten LDS in an equation", 1, "%x = load i32, LDS %mine; %c = icmp eq i32 %x, 12345; br i1 %c, label %w, label %end; w: store i32 1, GLOBAL %at; br label %end; end: BARRIER; store i32 1, LDS %theirs",
		"^uninitialized: the branch (condition )?depends on"},
	{"a count that starts unwritten", 1, "atomicrmw add LDS %mine, i32 1 GROUP monotonic; BARRIER; %x = load i32, LDS %theirs; atomicrmw add GLOBAL %at, i32 %x AGENT monotonic", "^uninitialized: "},
	{"one element of a vector", 1, "%f = load float, LDS %mine; %g = fadd float %f, 1.0; %v = insertelement <4 x float> zeroinitializer, float %g, i32 1; %p = getelementptr <4 x float>, GLOBAL %out, i32 %id; store <4 x float> %v, GLOBAL %p; BARRIER; store i32 1, LDS %theirs",
		"^uninitialized: "},
	{"an unwritten element of an array", 1, `%a = alloca [64 x i32], addrspace(5); %i = and i32 %id, 31; %j = add i32 %i, 1
%p = getelementptr i32, STACK %a, i32 %i; %q = getelementptr i32, STACK %a, i32 %j; store volatile i32 1, STACK %p; %x = load volatile i32, STACK %q; store i32 %x, GLOBAL %at`,
		`^uninitialized: .* byte \d+ of (%a|scratch memory)`},

	{"unwritten bits masked away", 1, "store i8 3, LDS %mine; BARRIER; %x = load i32, LDS %theirs; %y = and i32 %x, 255; %z = mul i32 %y, %value; store i32 %z, GLOBAL %at", ""},
	{"an unwritten value selected away", 1, "br i1 %low, label %w, label %r; w: store i32 %value, LDS %mine; br label %r; r: BARRIER; %x = load i32, LDS %theirs; %y = select i1 %low, i32 7, i32 %x; store i32 %y, GLOBAL %at", ""},
	{"padding", 1, "%p = getelementptr i64, LDS @tile, i32 %id; store i16 3, LDS %p; BARRIER; %q = getelementptr i64, LDS @tile, i32 %other; %x = load i64, LDS %q; %o = getelementptr i64, GLOBAL %out, i32 %id; store i64 %x, GLOBAL %o", ""},
	{"a vector of three", 1, "%f = uitofp i32 %id to float; %s = insertelement <3 x float> zeroinitializer, float %f, i32 2; %t = fmul <3 x float> %s, %s; %v = shufflevector <3 x float> %t, <3 x float> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 3>; %p = getelementptr <4 x float>, GLOBAL %out, i32 %id; store <4 x float> %v, GLOBAL %p", ""},
	{"a vector of three halves", 1, `%p = getelementptr i64, LDS @tile, i32 %id; store <3 x half> splat (half 2.0), LDS %p; BARRIER
%q = getelementptr i64, LDS @tile, i32 %other; %x = load <4 x half>, LDS %q; %t = shufflevector <4 x half> %x, <4 x half> poison, <3 x i32> <i32 0, i32 1, i32 2>; %u = fmul <3 x half> %t, %t
%v = shufflevector <3 x half> %u, <3 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>; %o = getelementptr i64, GLOBAL %out, i32 %id; store <4 x half> %v, GLOBAL %o`, ""},
	{"an unwritten value copied about", 1, "%x = load i32, LDS %mine; BARRIER; store i32 %x, LDS %theirs; store i32 1, GLOBAL %at", ""},

	{"a store past the end", 1, "%p = getelementptr i32, GLOBAL %flag, i32 %id; store i32 1, GLOBAL %p", "^bounds: out of bounds: 4 bytes at offset 4 of buffer 2"},
	{"a race before a fault", 2, "store i32 %value, GLOBAL %slot; %p = getelementptr i32, GLOBAL %flag, i32 %group; store volatile i32 1, GLOBAL %p", "^race: .*\nbounds: "},
	{"a barrier for some", 1, "br i1 %low, label %b, label %end; b: BARRIER; store i32 1, GLOBAL %at; br label %end; end:", "^barrier: "},
}

func findingModule() string {
	text := "target triple = \"amdgcn-amd-amdhsa\"\n@tile = internal addrspace(3) global [256 x i32] poison, align 16\n@ready = internal addrspace(3) global i32 poison\n"
	for i, c := range findingCases {
		text += findingWords.Replace(fmt.Sprintf("define amdgpu_kernel void @k%d(GLOBAL %%out, GLOBAL %%data, GLOBAL %%flag) {\n%s%s\nret void\n}\n", i, findingPrologue, c.body))
	}
	return text
}

func checkFindings(t *testing.T, run func(launch.Launch, launch.Limits) (*launch.Result, error)) {
	t.Helper()
	for i, c := range findingCases {
		l := launch.Launch{Kernel: fmt.Sprint("k", i), Grid: []uint32{128 * c.groups}, Group: []uint32{128}, Args: []launch.Arg{{Size: 4096}, {Size: 512}, {Size: 4}}}
		result, err := run(l, launch.Limits{Sanitized: true, Steps: 1 << 20})
		if _, isFinding := launch.KindOf(err); err != nil && !isFinding {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		var lines []string
		for _, f := range result.Findings {
			lines = append(lines, fmt.Sprintf("%v: %s", f.Kind, f.Text))
		}
		if got := strings.Join(lines, "\n"); (got == "") != (c.want == "") || !regexp.MustCompile("(?m)"+c.want).MatchString(got) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func checkFindingsOfCode(t *testing.T, assembly string) {
	t.Helper()
	program, err := sim.Load("k.s", assembly)
	if err != nil {
		t.Fatal(err)
	}
	checkFindings(t, program.Run)
}

const namedVariables = `@k.first = internal addrspace(3) global [128 x i32] poison; @k.tile = internal addrspace(3) global [128 x i32] poison
define i32 @pick(i32 %i) noinline {
%other = alloca [40 x i32], addrspace(5); %slot = alloca [200 x i32], addrspace(5); #dbg_declare(STACK %slot, !4, !DIExpression(), !5)
%o = getelementptr i32, STACK %other, i32 %i; store volatile i32 1, STACK %o, !dbg !5
%p = getelementptr i32, STACK %slot, i32 %i; %x = load volatile i32, STACK %p; ret i32 %x
}
define amdgpu_kernel void @k(GLOBAL %out) {
%own = alloca [128 x i32], addrspace(5); %id = call i32 @llvm.amdgcn.workitem.id.x()
%a = getelementptr i32, LDS @k.first, i32 %id; store volatile i32 1, LDS %a
%b = getelementptr i32, LDS @k.tile, i32 %id; %x = load volatile i32, LDS %b; store volatile i32 %x, GLOBAL %out
%c = getelementptr i32, STACK %own, i32 %id; %y = load volatile i32, STACK %c; store volatile i32 %y, GLOBAL %out
%i = add i32 %id, 3; %z = call i32 @pick(i32 %i); store volatile i32 %z, GLOBAL %out; ret void
}
!llvm.module.flags = !{!0}; !llvm.dbg.cu = !{!1}; !0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug); !2 = !DIFile(filename: "src/k.cl", directory: "/top")
!3 = distinct !DISubprogram(name: "pick", file: !2, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "sums", scope: !3); !5 = !DILocation(line: 7, scope: !3)`

func TestOurCodeNamesItsVariables(t *testing.T) {
	text := strings.Replace(findingWords.Replace(namedVariables), "noinline", "noinline !dbg !3", 1)
	for _, cpu := range []string{"gfx900", "gfx1100"} {
		build, err := gcntest.Compile(text, gcntest.Options(cpu))
		if err != nil {
			t.Fatal(err)
		}
		code, err := sim.Load("k.s", build.Assembly)
		if err != nil {
			t.Fatal(err)
		}
		l := launch.Launch{Kernel: "k", Grid: []uint32{1}, Group: []uint32{1}, Args: []launch.Arg{{Size: 4}}}
		for i, run := range []func(launch.Launch, launch.Limits) (*launch.Result, error){code.Run, interp.New(build.Module, (*ir.Global).Body, interp.Options{}).Run} {
			result, err := run(l, launch.Limits{Sanitized: true})
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprint(result.Findings)
			if !regexp.MustCompile("byte 0 of tile,.*byte 0 of %own,.*byte 12 of sums,").MatchString(got) {
				t.Errorf("%s: got %s", cpu, got)
			} else if read := result.Findings[2].Other; i == 1 && read.Place() != "/top/src/k.cl:7" {
				t.Errorf("the read is at %s", read.Place())
			}
		}
	}
}

// TestFindings holds the interpreter, our code and llc's to the same findings, under each memory model.
func TestFindings(t *testing.T) {
	text := findingModule()
	for _, cpu := range modelTargets {
		t.Run(cpu, func(t *testing.T) {
			t.Parallel()
			options := gcntest.Options(cpu)
			build, err := gcntest.Compile(text, options)
			if err != nil {
				t.Fatal(err)
			}
			t.Run("IR", func(t *testing.T) {
				checkFindings(t, interp.New(build.Module, (*ir.Global).Body, interp.Options{Hardware: interp.HardwareOf(options.CPU)}).Run)
			})
			t.Run("ours", func(t *testing.T) { checkFindingsOfCode(t, build.Assembly) })
			t.Run("llc", func(t *testing.T) {
				llc, err := exec.LookPath("llc-22")
				if err != nil {
					t.Skip(err)
				}
				command := exec.Command(llc, gcntest.LLVMFlags(cpu)...)
				command.Stdin = strings.NewReader(text)
				assembly, err := command.Output()
				if err != nil {
					t.Fatal(err)
				}
				checkFindingsOfCode(t, string(assembly))
			})
		})
	}
}

package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func global(format string, args ...any) string {
	return "@g = external addrspace(1) global " + fmt.Sprintf(format, args...)
}

func kernel(format string, args ...any) string {
	return "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n" + fmt.Sprintf(format, args...) + "\nret void\n}\n"
}

// squaring is a kernel that applies an operation to a value from memory.
func squaring(op, valueType string) string {
	return kernel("%%x = load %[2]s, ptr addrspace(1) %%p\n%%y = %[1]s %[2]s %%x, %%x\nstore %[2]s %%y, ptr addrspace(1) %%p", op, valueType)
}

func touching(alloca string) string {
	return kernel("%%a = alloca %s, addrspace(5)\nstore volatile i8 0, ptr addrspace(5) %%a", alloca)
}

// Each case has a figure as the manual writes it, an input just past it, and how the refusal names it.
func TestInputPastEachLimitOfTheManualIsRefused(t *testing.T) {
	page := readPage(t, "../../docs/limits.md")
	t.Chdir(t.TempDir())
	save(t, "launch.json", `{"kernel": "k", "grid": [1], "group": [1], "args": [{"kind": "buffer", "size": 8}]}`)
	save(t, "kernel.ll", kernel(""))
	save(t, "large.npy", "")
	if err := os.Truncate("large.npy", 1<<30+1<<20); err != nil {
		t.Fatal(err)
	}
	const run, launch = "run in --launch launch.json", "run kernel.ll --launch in"
	for _, limit := range []struct{ what, figure, command, input, refusal string }{
		{"nesting", "256 levels", "opt in", global("%si8%s", strings.Repeat("[1 x ", 257), strings.Repeat("]", 257)), "256 levels"},
		{"integer width", "65,536 bits", "opt in", global("i65537"), "65536"},
		{"vector length", "65,536 elements", "opt in", global("<65537 x i8>"), "65536"},
		{"array length", "2^40 elements", "opt in", global("[%d x i8]", 1<<40+1), fmt.Sprint(1 << 40)},
		{"fields of a struct", "1,048,576", "opt in", "%a = type {" + strings.Repeat("i8, ", 1024) + "i8}\n" + global("{%s%%a}", strings.Repeat("%a, ", 1024)), "1048576"},
		{"size of a type", "2^48 bytes", "opt in", global("[257 x [%d x i8]]", 1<<40), "2^48"},
		{"spelling of the type", "4,096 bytes", "opt in", "%word = type [1 x {" + strings.Repeat("i8, ", 1024) + "i8}]\n" + global("%%word"), "4096"},
		{"alignment", "2^32 bytes", "opt in", global("i8, align %d", 1<<33), fmt.Sprint(1 << 32)},
		{"digits of a number", "65,536", "opt in", "@g = global i8 " + strings.Repeat("1", 65537), "65536"},
		{"address space", "below 2^24", "opt in", global("ptr addrspace(%d)", 1<<24), fmt.Sprint(1<<24 - 1)},
		{"the number of a value", "below 2^31", "opt in", fmt.Sprintf("!%d = !{}", 1<<31), "below 2^31"},
		{"integer width", "1,024 bits", "compile in", squaring("mul", "i1025"), "1024"},
		{"integer width", "128 in a vector", "compile in", squaring("mul", "<2 x i129>"), "128"},
		{"scalars in one value", "4,096", "compile in", squaring("mul", "<4097 x i8>"), "4096"},
		{"lanes of an `frem`", "256", "compile in", squaring("frem", "<257 x float>"), "256"},
		{"an atomic access", "64 bits", "compile in", kernel("store atomic i128 0, ptr addrspace(1) %%p monotonic, align 16"), "64 bits"},
		{"size of an `alloca`", "below 2^40 bytes", "compile in", touching(fmt.Sprintf("[%d x i8]", 1<<40)), "2^40"},
		{"scratch memory", "131,056 bytes", "compile in", touching("[131057 x i8]"), "131056"},
		{"LDS of a kernel", "64 KiB", "compile in", "@l = addrspace(3) global [65537 x i8] poison\n" + kernel("store i8 0, ptr addrspace(3) @l"), "65536"},
		{"size, checked before it is read", "1 GiB", launch, `{"kernel": "k", "grid": [1], "group": [1], "args": [{"kind": "buffer", "file": "large.npy"}]}`, "1073741824"},
		{"events in one function", "`--max-events` raises it", "trace in --max-events 5", kernel(""), "more than 5 events"},
		{"scripts that", "16 deep", "debug kernel.ll --batch -x in", "source in", "16 deep"},
		{"instructions in a launch", "50,000,000", launch, `{"kernel": "k", "grid": [50000001], "group": [1], "args": [{"kind": "buffer", "size": 8}]}`, "50000000"},
		{"memory of a launch", "1 GiB", launch, `{"kernel": "k", "grid": [1], "group": [1], "args": [{"kind": "buffer", "size": 1073741825}]}`, "1073741824"},
		{"work-items in a group", "1,024", launch, `{"kernel": "k", "grid": [1025], "group": [1025], "args": []}`, "1024"},
		{"depth of calls", "10,000", run, "define void @f() {\ncall void @f()\nret void\n}\n" + kernel("call void @f()"), "10000"},
		{"private memory", "256 MiB", run, touching(fmt.Sprintf("[%d x i8]", 256<<20+1)), "address space"},
		{"scalars in one value", "65,536", run, kernel("%%x = load [65537 x i8], ptr addrspace(1) %%p"), "65536"},
	} {
		if !regexp.MustCompile(`\| ` + regexp.QuoteMeta(limit.what) + `.*\| .*` + regexp.QuoteMeta(limit.figure)).MatchString(page) {
			t.Errorf("the manual has no row with %q and %q", limit.what, limit.figure)
		}
		save(t, "in", limit.input)
		var stdout, stderr strings.Builder
		status := execute(strings.Fields(limit.command), nil, &stdout, &stderr)
		if message, _, _ := strings.Cut(stderr.String(), "\n"); status != exitFailure || !strings.Contains(message, limit.refusal) {
			t.Errorf("%s: status %d and %.300q, want a refusal with %q", limit.what, status, message, limit.refusal)
		}
	}
}

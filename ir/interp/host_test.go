package interp_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"wavestep/ir/interp"
	"wavestep/ir/launch"
)

// printed runs two work-items with @format, and returns their output and any failure.
func printed(t *testing.T, format, body, rest string) (string, error) {
	t.Helper()
	text := abbreviations.Replace(kernel(body+"; %r = add i32 0, 0")) + fmt.Sprintf(`
@format = constant [%d x i8] c"%s\00"
@name = constant [5 x i8] c"wave\00"
`, len(format)+1, format) + abbreviations.Replace(rest)
	p, _ := program(t, "target triple = \"amdgcn-amd-amdhsa\"\n"+text, interp.Options{})
	result, err := p.Run(oneGroup(2), launch.Limits{})
	if stop, ok := errors.AsType[*interp.Error](err); ok {
		return stop.Output, err
	}
	if err != nil {
		t.Fatal(err)
	}
	return result.Output, nil
}

func TestFormats(t *testing.T) {
	for _, c := range []struct{ format, args, want string }{
		{"%d|%5i|%-4d|%+04d|%.3d|%.0d|%u", "i32 -1, i32 2, i32 3, i32 4, i32 -5, i32 0, i32 -1", "-1|    2|3   |+004|-005||4294967295"},
		{"%hhd %hx %ld %#x %#X %#o", "i32 255, i32 -1, i64 -9223372036854775808, i32 0, i32 171, i32 8", "-1 ffff -9223372036854775808 0 0XAB 010"},
		{"%f %.1e %g %g %#g %G %a %08.2f", "double 1.5, double 1250.0, double 100000.0, double 1.0e6, double 1.0, double 0.00001, double 0.75, float -1.0",
			"1.500000 1.2e+03 100000 1e+06 1.00000 1E-05 0x1.8p-1 -0001.00"},
		{"%05f %F", "double 0xFFF0000000000000, double 0x7FF8000000000000", " -inf NAN"},
		{"%s|%.2s|%*s|%c|%p|%%", "ptr @name, ptr @name, i32 -5, ptr @name, i32 65, ptr null", "wave|wa|wave |A|(nil)|%"},
		{"%v3hhu %.1v2hlf", "<3 x i8> <i8 1, i8 -1, i8 3>, <2 x float> <float 0.5, float 2.0>", "1,255,3 0.5,2.0"},
		{"%d %d %y %n", "i32 1", "1 %d %y %n"},
	} {
		got, err := printed(t, c.format, "call i32 (ptr, ...) @printf(ptr @format, "+c.args+")", "declare i32 @printf(ptr, ...)")
		if err != nil || got != c.want+c.want {
			t.Errorf("%s: got %q, %v; want %q twice", c.format, got, err, c.want)
		}
	}
}

// hostcall sends a whole message in one packet, as the device library does: a stream, the format "<%d>" and the ID.
const hostcall = `%h = call ptr addrspace(4) @.implicitarg.ptr(); %hp = getelementptr i64, ptr addrspace(4) %h, i32 10; %b = load p1 , ptr addrspace(4) %hp;
	%fields = load [6 x i64], p1 %b; %free = extractvalue [6 x i64] %fields, 3; %mask = extractvalue [6 x i64] %fields, 5; %index = and i64 %free, %mask;
	%headers = load p1 , p1 %b; %header = getelementptr [3 x i64], p1 %headers, i64 %index;
	store {i64, i64, i32, i32} {i64 0, i64 3, i32 SERVICE, i32 1}, p1 %header;
	%pp = getelementptr i64, p1 %b, i32 1; %payloads = load p1 , p1 %pp; %slot = getelementptr [64 x [8 x i64]], p1 %payloads, i64 %index, i32 %id;
	%wide = zext i32 %id to i64; %words = insertvalue [4 x i64] [i64 99, i64 0, i64 u0x3e64253c, i64 0], i64 %wide, 3; store [4 x i64] %words, p1 %slot;
	%ready = getelementptr i64, p1 %b, i32 4; store i64 %free, p1 %ready; %cp = getelementptr i32, p1 %header, i32 5; br label %wait;
	wait: call void @.s.sleep(i32 1); %control = load i32, p1 %cp; %busy = trunc i32 %control to i1; br i1 %busy, label %wait, label %done; done: add i32 0, 0`

func TestWaysToPrint(t *testing.T) {
	const ockl = `declare i64 @__ockl_printf_begin(i64)
declare i64 @__ockl_printf_append_string_n(i64, ptr, i64, i32)
declare i64 @__ockl_printf_append_args(i64, i32, i64, i64, i64, i64, i64, i64, i64, i32)`
	record := func(typ, fields string, size, at int) string {
		return fmt.Sprintf("%%p = call p1 @__printf_alloc(i32 %d); %%v = insertvalue <{%s}> <{%s}>, i32 %%id, %d; store <{%[2]s}> %%v, p1 %%p", size, typ, fields, at)
	}
	formats := func(entry string) string {
		return "declare p1 @__printf_alloc(i32)\n!llvm.printf.fmts = !{!0}\n!0 = !{!\"" + entry + "\"}"
	}
	for _, c := range []struct{ name, body, rest, want, failure string }{
		{"HIP by name", "%a = call i64 @__ockl_printf_begin(i64 0); %b = call i64 @__ockl_printf_append_string_n(i64 %a, ptr @format, i64 7, i32 0);" +
			"%c = call i64 @__ockl_printf_append_string_n(i64 %b, ptr @name, i64 5, i32 0); %w = zext i32 %id to i64;" +
			"call i64 @__ockl_printf_append_args(i64 %c, i32 1, i64 %w, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i32 1)", ockl, "wave 0,wave 1,", ""},
		{"a hostcall", strings.Replace(hostcall, "SERVICE", "2", 1), "", "<0><1>", ""},
		{"another service", strings.Replace(hostcall, "SERVICE", "3", 1), "", "", "the host's service 3"},
		{"HIP's buffer", record("i32, i64, i32, i32", "i32 82, i64 u0xabc, i32 0, i32 0", 20, 2), formats("0:0:abc,a:%d,"), "a:0,a:1,", ""},
		{"OpenCL's buffer, and a trap", record("i32, [4 x i8], i32, float", `i32 1, [4 x i8] c"ab\00\00", i32 0, float 0.5`, 16, 2) + "; call void @llvm.trap()",
			formats(`1:3:4:4:4:%s\\72%d %g\\n`), "ab:0 0.5\nab:1 0.5\n", "the program traps"},
		{"an assertion", "call void @__assert_fail(ptr @format, ptr @name, i32 7, ptr @name)", "declare void @__assert_fail(ptr, ptr, i32, ptr)",
			"wave:7: wave: the assertion `%s %d,` fails\n", "an assertion fails"},
	} {
		got, err := printed(t, "%s %d,", c.body, c.rest)
		if got != c.want || (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestOutputHasALimit(t *testing.T) {
	_, err := printed(t, "%4000d", "br label %l; l: call i32 (ptr, ...) @printf(ptr @format, i32 0); br label %l; x: add i32 0, 0", "declare i32 @printf(ptr, ...)")
	if err == nil || !strings.Contains(err.Error(), "prints more than the limit") {
		t.Errorf("got %v", err)
	}
}

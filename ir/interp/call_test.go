package interp_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
)

func program(t testing.TB, text string, options interp.Options) (*interp.Program, *ir.Module) {
	t.Helper()
	m, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	return interp.New(m, (*ir.Global).Body, options), m
}

const surroundings = `
@table = addrspace(4) constant [3 x i16] [i16 5, i16 6, i16 7], align 4
@second = addrspace(1) global ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @table, i32 1)
@other = alias [3 x i16], ptr addrspace(4) @table
@shared = addrspace(3) global i32 poison
@blank = addrspace(1) global [3 x i32] poison
declare void @external()
declare i16 @llvm.amdgcn.atomic.dec.i16.p3(ptr addrspace(3), i16, i32, i32, i1)
define i32 @bump(ptr addrspace(5) byval(i32) %p) {
  %v = load i32, ptr addrspace(5) %p
  %w = add i32 %v, 1
  store i32 %w, ptr addrspace(5) %p
  ret i32 %w
}
define i32 @difference(...) {
  %list = alloca ptr, addrspace(5)
  %copy = alloca ptr, addrspace(5)
  call void @llvm.va_start(ptr addrspace(5) %list)
  %a = va_arg ptr addrspace(5) %list, i32
  %skipped = va_arg ptr addrspace(5) %list, i64
  call void @llvm.va_copy(ptr addrspace(5) %copy, ptr addrspace(5) %list)
  call void @llvm.va_end(ptr addrspace(5) %list)
  %next = load ptr, ptr addrspace(5) %copy
  %b = load i32, ptr %next
  %r = sub i32 %a, %b
  ret i32 %r
}
define i32 @forever() {
  %r = call i32 @forever()
  ret i32 %r
}
attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
!0 = !{float 2.5}
`

// evaluate runs instructions, separated by semicolons, that define %r. A type may be followed by attributes.
func evaluate(t *testing.T, result, body string) (*interp.Outcome, *ir.Type, error) {
	t.Helper()
	result, attrs, _ := strings.Cut(result, " ")
	text := fmt.Sprintf("define %s @f() %s {\n%s\nret %s %%r\n}\n", result, attrs, strings.ReplaceAll(body, ";", "\n"), result)
	p, m := program(t, text+surroundings, interp.Options{Audit: true, Bounds: true})
	f := m.Lookup(ir.Name{Text: "f"})
	outcome, err := p.Call(interp.Call{Function: f}, launch.Limits{Steps: 100_000})
	return outcome, f.ValueType.Elem, err
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ result, body, want string }{
		{"i8", "%r = add i8 127, 1", "-128"},
		{"i8", "%r = add nsw i8 127, 1", "poison"},
		{"i8", "%r = sub nuw i8 1, 2", "poison"},
		{"i64", "%r = mul nsw i64 -4294967296, 2147483648", "-9223372036854775808 (0x8000000000000000)"},
		{"i64", "%r = mul nsw i64 4294967296, 2147483648", "poison"},
		{"i7", "%r = sdiv i7 -63, 2", "-31"},
		{"i32", "%r = lshr exact i32 3, 1", "poison"},
		{"i32", "%r = shl i32 1, 32", "poison"},
		{"i32", "%r = or disjoint i32 3, 1", "poison"},
		{"i1", "%r = icmp samesign ult i8 1, -1", "poison"},
		{"i8", "%r = trunc nsw i32 128 to i8", "poison"},
		{"i32", "%r = zext nneg i8 -1 to i32", "poison"},
		{"i32", "%r = and i32 undef, 0", "0"},
		{"i32", "%r = and i32 undef, 12", "0x0 with undef in bits 0xc"},
		{"i32", "%r = and i32 poison, 0", "poison"},
		{"i1", "%a = or i8 undef, 16; %r = icmp ugt i8 %a, 3", "true"},
		{"i32", "%r = select i1 true, i32 4, i32 poison", "4"},
		{"i32", "%a = freeze i32 poison; %r = and i32 %a, 0", "0"},
		{"i8", "%a = bitcast <2 x i8> <i8 9, i8 poison> to i16; %r = trunc i16 %a to i8", "9"},
		{"i8", "%r = bitcast <8 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0> to i8", "5"},
		{"i8", "%r = extractelement <2 x i8> <i8 1, i8 2>, i32 2", "poison"},
		{"i8", "%i = add i32 0, 1; %v = insertelement <2 x i8> poison, i8 3, i32 %i; %r = extractelement <2 x i8> %v, i32 %i", "3"},
		{"i8", "%v = call <4 x i8> @llvm.vector.insert(<4 x i8> poison, <2 x i8> <i8 1, i8 2>, i64 2); %r = extractelement <4 x i8> %v, i32 3", "2"},
		{"i8", "%a = insertvalue {i32, [2 x i8]} undef, i8 6, 1, 1; %r = extractvalue {i32, [2 x i8]} %a, 1, 1", "6"},

		{"i32", "%a = shl i200 3, 150; %b = udiv i200 %a, 3; %c = lshr i200 %b, 148; %r = trunc i200 %c to i32", "4"},
		{"i32", "%a = sext i8 -7 to i130; %b = srem i130 %a, 4; %c = ashr i130 %b, 1; %r = trunc i130 %c to i32", "-2"},
		{"i32", "%a = call i128 @llvm.ctlz(i128 1, i1 false); %r = trunc i128 %a to i32", "127"},
		{"i32", "%a = call i96 @llvm.bswap(i96 1); %b = lshr i96 %a, 88; %r = trunc i96 %b to i32", "1"},
		{"float", "%a = shl i128 -1, 100; %r = sitofp i128 %a to float", "-1.2676506e+30"},
		{"i32", "%a = fptoui double 0x4630000000000000 to i128; %b = lshr i128 %a, 99; %r = trunc i128 %b to i32", "2"},
		{"i32", "switch i128 18446744073709551616, label %a [i128 0, label %a i128 18446744073709551616, label %b]; a: unreachable; b: %r = add i32 1, 1", "2"},

		{"i8", "%r = call i8 @llvm.sadd.sat(i8 -100, i8 -100)", "-128"},
		{"i8", "%r = call i8 @llvm.usub.sat(i8 3, i8 4)", "0"},
		{"i8", "%r = call i8 @llvm.sshl.sat(i8 3, i8 6)", "127"},
		{"i8", "%r = call i8 @llvm.fshl(i8 1, i8 -128, i8 9)", "3"},
		{"i8", "%r = call i8 @llvm.fshr(i8 1, i8 2, i8 8)", "2"},
		{"i8", "%r = call i8 @llvm.scmp.i8.i32(i32 -1, i32 1)", "-1"},
		{"i1", "%a = call {i8, i1} @llvm.umul.with.overflow(i8 16, i8 16); %r = extractvalue {i8, i1} %a, 1", "true"},
		{"i8", "%r = call i8 @llvm.vector.reduce.smin(<3 x i8> <i8 4, i8 -2, i8 0>)", "-2"},
		{"i32", "%r = call i32 @llvm.amdgcn.mul.i24.i32(i32 16777215, i32 5)", "-5"},
		{"i32", "%r = call i32 @llvm.amdgcn.sbfe.i32(i32 240, i32 4, i32 4)", "-1"},
		{"i32", "%r = call i32 @llvm.amdgcn.sffbh.i32(i32 -2)", "31"},
		{"i32", "%r = call i32 @llvm.amdgcn.sad.u8(i32 u0x0105, i32 u0x0300, i32 10)", "17"},
		{"i32", "%r = call i32 @llvm.amdgcn.msad.u8(i32 u0x0105, i32 u0x0300, i32 10)", "12"},
		{"i32", "%r = call i32 @llvm.amdgcn.perm(i32 1, i32 2, i32 202113028)", "513"},

		{"float", "%r = bitcast i32 -1 to float", "NaN (0xffffffff)"},
		{"float", "%r = fdiv float 1.0, 3.0", "0.33333334"},
		{"float", "%r = fdiv float 1.0, 3.0, !fpmath !0", "0.33333334 ± 8.9e-08"},
		{"float", "%a = fdiv float 1.0, 3.0, !fpmath !0; %r = fmul float %a, 4.0", "1.3333334 ± 3.6e-07"},
		{"float", "%a = fdiv float 1.0, 3.0, !fpmath !0; %r = call float @llvm.floor(float %a)", "0"},
		{"float", "%r = fadd nnan float 0x7FF8000000000000, 1.0", "poison"},
		{"float", "%r = fmul float 0x3810000000000000, 0.5", "5.877472e-39"},
		{"float #0", "%r = fmul float 0x3810000000000000, 0.5", "0 ± 5.9e-39"},
		{"float", "%r = call float @llvm.amdgcn.rcp(float 0x3800000000000000)", "+Inf"},
		{"float", "%r = call float @llvm.amdgcn.rsq.clamp(float 0.0)", "3.4028235e+38"},
		{"i1", "%a = call i64 @llvm.readcyclecounter(); %b = call i64 @llvm.readcyclecounter(); %r = icmp ult i64 %a, %b", "true"},
		{"half", "%r = fptrunc double 65520.0 to half", "+Inf"},
		{"i8", "%r = fptosi float 128.0 to i8", "poison"},
		{"i8", "%r = call i8 @llvm.fptosi.sat.i8.f32(float 128.0)", "127"},
		{"i32", "%a = call {double, i32} @llvm.frexp.f64.i32(double 8.0); %r = extractvalue {double, i32} %a, 1", "4"},

		{"i32", "%p = alloca i32, addrspace(5); %r = load i32, ptr addrspace(5) %p", "undef"},
		{"i16", "%p = load ptr addrspace(4), ptr addrspace(1) @second; %r = load i16, ptr addrspace(4) %p", "6"},
		{"i32", "%p = alloca i32, addrspace(5); store i32 1, ptr addrspace(5) %p; call void @llvm.lifetime.start(ptr addrspace(5) %p);" +
			"%r = load i32, ptr addrspace(5) %p", "undef"},
		{"i32", "%p = alloca i32, addrspace(5); call void @llvm.memset.p5.i32(ptr addrspace(5) %p, i8 3, i32 3, i1 false);" +
			"%r = load i32, ptr addrspace(5) %p", "0x30303 with undef in bits 0xff000000"},
		{"i32", "%a = load [65536 x [65536 x {}]], ptr addrspace(4) @table, align 1; %r = load i32, ptr addrspace(1) @blank", "poison"},
		{"i16", "%r = load i16, ptr addrspace(4) @other", "5"},
		{"i32", "%r = call i32 (...) @difference(i32 9, i64 100, i32 2)", "7"},
		{"i32", "%p = alloca i32, addrspace(5); store i32 1, ptr addrspace(5) %p;" +
			"%r = call i32 (...) @difference(i32 9, i64 100, ptr addrspace(5) byval(i32) %p)", "8"},
		{"i32", "%r = load i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i32 4)", "0x7 with undef in bits 0xffff0000"},
		{"i32", "%p = addrspacecast ptr addrspace(3) @shared to ptr; store i32 8, ptr %p; %r = load i32, ptr addrspace(3) @shared", "8"},
		{"i32", "%p = addrspacecast ptr null to ptr addrspace(5); %r = ptrtoint ptr addrspace(5) %p to i32", "-1"},
		{"i32", "%p = alloca i32, addrspace(5); store i32 1, ptr addrspace(5) %p; %a = call i32 @bump(ptr addrspace(5) byval(i32) %p);" +
			"%b = load i32, ptr addrspace(5) %p; %r = add i32 %a, %b", "3"},
		{"i8", "%n = add i32 2, 2; %p = alloca i16, i32 %n, addrspace(5); call void @llvm.memset.p5.i32(ptr addrspace(5) %p, i8 3, i32 8, i1 false);" +
			"%q = getelementptr i8, ptr addrspace(5) %p, i32 7; %r = load i8, ptr addrspace(5) %q", "3"},
		{"i1", "%p = alloca i8, addrspace(5); store {<2 x i1>} {<2 x i1> <i1 0, i1 1>}, ptr addrspace(5) %p;" +
			"%v = load <2 x i1>, ptr addrspace(5) %p; %r = extractelement <2 x i1> %v, i32 1", "true"},
		{"i32", "store i32 0, ptr addrspace(3) @shared; %a = atomicrmw udec_wrap ptr addrspace(3) @shared, i32 9 monotonic;" +
			"%b = cmpxchg ptr addrspace(3) @shared, i32 9, i32 4 monotonic monotonic; %r = load i32, ptr addrspace(3) @shared", "4"},
		{"i32", "%r = call range(i32 0, 4) i32 @llvm.umax(i32 4, i32 0)", "poison"},
		{"i32", "e: br label %l; l: %a = phi i32 [1, %e], [%r, %l]; %r = phi i32 [2, %e], [%a, %l]; %n = phi i1 [true, %e], [false, %l];" +
			"br i1 %n, label %l, label %x; x:", "1"},
	} {
		outcome, typ, err := evaluate(t, c.result, c.body)
		if err != nil {
			t.Errorf("%s: %v", c.body, err)
			continue
		}
		got := outcome.Result.Int(0, typ.Bits)
		if typ.IsFloat() {
			got = outcome.Result.Float(0, fp.OfWidth(typ.Bits))
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.body, got, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	undefined := func(err error) bool { _, ok := errors.AsType[*interp.UndefinedError](err); return ok }
	unsupported := func(err error) bool { _, ok := errors.AsType[*interp.UnsupportedError](err); return ok }
	is := func(limit error) func(error) bool { return func(err error) bool { return errors.Is(err, limit) } }
	for _, c := range []struct {
		body  string
		class func(error) bool
		want  string
	}{
		{"%r = udiv i32 1, 0", undefined, "division by zero, at `%r = udiv i32 1, 0` in @f, work-item (0, 0, 0)"},
		{"%p = getelementptr i8, ptr addrspace(3) @shared, i32 1;" +
			"%a = call i16 @llvm.amdgcn.atomic.dec.i16.p3(ptr addrspace(3) %p, i16 1, i32 0, i32 0, i1 0); %r = add i32 0, 0", undefined, "not aligned to 2"},
		{"%r = srem i32 -2147483648, -1", undefined, "overflows"},
		{"br i1 undef, label %a, label %a; a: %r = add i32 0, 0", undefined, "the branch condition is undef"},
		{"%p = alloca i32, addrspace(5); %o = alloca i32, addrspace(5); %q = getelementptr i8, ptr addrspace(5) %p, i32 512;" +
			"%r = load i32, ptr addrspace(5) %q", undefined, "4 bytes at offset 512 of %p, which has 4"},
		{"%r = load i32, ptr addrspace(1) null", undefined, "unmapped address 0x0"},
		{"%p = addrspacecast ptr addrspace(3) @shared to ptr; %r = atomicrmw add ptr %p, i32 1 monotonic, !noalias.addrspace !{i32 3, i32 4}", undefined, "rules out"},
		{"store i16 0, ptr addrspace(4) @table; %r = add i32 0, 0", undefined, "@table, which is constant"},
		{"%r = load i32, ptr addrspace(3) @shared, !noundef !{}", undefined, "a noundef value is undef"},
		{`%r = call i32 asm "v_mov_b32 $0, 1", "=v"()`, unsupported, "inline assembly"},
		{"call void @external(); %r = add i32 0, 0", unsupported, "@external, which has no body"},
		{"%r = call i32 @llvm.amdgcn.s.getreg(i32 1)", unsupported, "llvm.amdgcn.s.getreg"},
		{"%a = call i128 @llvm.lround(float 1.0); %r = add i32 0, 0", unsupported, "@llvm.lround with the type i128 (float)"},
		{"%a = call i128 @llvm.amdgcn.ballot(i1 true); %r = add i32 0, 0", unsupported, "with the type i128 (i1)"},
		{"%a = call <2 x i32> @llvm.amdgcn.mul.u24(i32 1, i32 2); %r = add i32 0, 0", unsupported, "with the type <2 x i32> (i32, i32)"},
		{"%a = call <3 x half> @llvm.ldexp(<3 x half> undef, <2 x i8> undef); %r = add i32 0, 0", unsupported, "@llvm.ldexp with the type"},
		{"%a = call i1 @llvm.amdgcn.class(<2 x half> undef, i32 1); %r = add i32 0, 0", unsupported, "with the type i1 (<2 x half>, i32)"},
		{"%a = freeze [65537 x i8] undef; %r = add i32 0, 0", unsupported, "the limit of 65536 scalars"},
		{strings.Repeat("freeze <65536 x i8> undef;", 100) + "%r = add i32 0, 0", is(launch.ErrMemoryLimit), "the decoded code of @f needs"},
		{"br label %l; l: %r = add i32 0, 0; br label %l; x:", is(launch.ErrEndless), "at `br label %l`"},
		{"br label %l; l: %r = phi i32 [0, %0], [%s, %l]; %s = add i32 %r, 1; br label %l; x:", is(launch.ErrStepLimit), "after 100000 instructions, at `br label %l`"},
		{"%r = call i32 @forever()", unsupported, "calls that nest deeper than the limit of 10000"},
		{"%p = alloca [4000000000 x i8], addrspace(5); %r = add i32 0, 0", is(launch.ErrMemoryLimit), "do not fit"},
	} {
		if _, _, err := evaluate(t, "i32", c.body); !c.class(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.body, err, c.want)
		}
	}
}

func TestStepsFollowTheWork(t *testing.T) {
	const memory = "%p = alloca [8192 x i8], addrspace(5);"
	for body, want := range map[string]uint64{
		"%a = add <4 x i8> undef, undef":                      4,
		"%a = add <2000 x i8> undef, undef":                   8 * 2000,
		"%a = insertelement <2000 x i8> undef, i8 1, i32 7":   1,
		"%a = call i8 @llvm.vector.reduce.or(<9 x i8> undef)": 9,
		"%a = add i128 1, 2":                                  2 + 2,
		memory:                                                1 + 8,
		memory + strings.Repeat("call void @llvm.memset.p5.i32(ptr addrspace(5) %p, i8 0, i32 512, i1 false);", 4): 1 + 8 + 4 + 2,
	} {
		const rest = 2 // the add and the ret
		if outcome, _, err := evaluate(t, "i32", body+"; %r = add i32 0, 0"); err != nil || outcome.Steps != want+rest {
			t.Errorf("%s: got %+v, %v; want %d steps", body, outcome, err, want+rest)
		}
	}
}

func TestCompare(t *testing.T) {
	const third = "%a = fdiv float 1.0, 3.0, !fpmath !0;"
	for _, c := range []struct {
		result, reference, candidate string
		allowed                      bool
	}{
		{"i32", "%r = add i32 poison, 1", "%r = add i32 1, 1", true},
		{"i32", "%r = add i32 1, 1", "%r = add i32 poison, 2", false},
		{"i32", "%r = and i32 undef, 3", "%r = add i32 1, 1", true},
		{"i32", "%r = and i32 undef, 3", "%r = add i32 2, 2", false},
		{"float", "%r = fdiv float 0.0, 0.0", "%r = bitcast i32 -1 to float", true},
		{"float", "%r = fneg float 0x7FF8000000000000", "%r = bitcast i32 -1 to float", false},
		{"float", "%r = fsub float 1.0, 1.0", "%r = fneg float 0.0", false},
		{"float", "%r = fsub nsz float 1.0, 1.0", "%r = fneg float 0.0", true},
		{"float", third + "%r = fneg float %a", "%r = fneg float 0x3FD55555A0000000", true},
		{"float", third + "%r = fneg float %a", "%r = fneg float 0x3FD55555E0000000", false},
		{"i1", third + "%r = fcmp oeq float %a, 0x3FD5555580000000", "%r = xor i1 0, 1", true},
		{"i1", third + "%r = fcmp olt float %a, 0.5", "%r = xor i1 1, 1", false},
		{"float", "%m = fmul contract float 0x3FF0000020000000, 0x3FF0000020000000; %r = fsub contract float %m, 0x3FF0000040000000",
			"%r = call float @llvm.fma(float 0x3FF0000020000000, float 0x3FF0000020000000, float 0xBFF0000040000000)", true},
	} {
		want, _, wantErr := evaluate(t, c.result, c.reference)
		got, _, gotErr := evaluate(t, c.result, c.candidate)
		if err := errors.Join(wantErr, gotErr); err != nil {
			t.Fatal(err)
		}
		if allowed := want.Result.Compare(got.Result).Mismatch < 0; allowed != c.allowed {
			t.Errorf("%s in place of %s: allowed is %v", c.candidate, c.reference, allowed)
		}
	}
}

func TestBranchOnApproximation(t *testing.T) {
	for limit, undecided := range map[string]bool{"0.5": false, "0x3FD5555560000000": true} {
		outcome, _, err := evaluate(t, "i1", "%a = fdiv float 1.0, 3.0, !fpmath !0; %r = fcmp olt float %a, "+limit+"; br i1 %r, label %x, label %x; x:")
		if err != nil || (outcome.Undecided != "") != undecided {
			t.Errorf("against %s: %+v, %v", limit, outcome, err)
		}
	}
}

func TestLoadWithSpareBits(t *testing.T) {
	for _, c := range []struct {
		stored, loaded string
		undecided      bool
	}{
		{"i1 true", "i1", false}, {"i8 1", "i1", false}, {"i8 2", "i1", true},
		{"i20 -1", "i20", false}, {"i32 1048576", "i20", true},
		{"i8 7", "<3 x i1>", false}, {"i8 8", "<3 x i1>", true}, {"i8 -1", "<8 x i1>", false},
	} {
		outcome, _, err := evaluate(t, "i32", "store "+c.stored+", ptr addrspace(1) @blank; load "+c.loaded+", ptr addrspace(1) @blank; %r = add i32 0, 0")
		if err != nil || (outcome.Undecided != "") != c.undecided {
			t.Errorf("%s as %s: %+v, %v", c.stored, c.loaded, outcome, err)
		}
	}
}

func TestObjectsInEverySpace(t *testing.T) {
	for _, space := range []ir.AddrSpace{ir.GlobalSpace, ir.LocalSpace, ir.PrivateSpace} {
		p, m := program(t, fmt.Sprintf(`define i8 @f(ptr addrspace(%[1]d) %%a, ptr %%b) {
  store i8 9, ptr addrspace(%[1]d) %%a
  %%r = load i8, ptr %%b
  ret i8 %%r
}`, space), interp.Options{})
		outcome, err := p.Call(interp.Call{Function: m.Globals[0], Args: []interp.Arg{{Offset: 1}, {Offset: 1}},
			Objects: []interp.Object{{Space: space, Data: []byte{1, 2}}}}, launch.Limits{})
		if err != nil || outcome.Result.Int(0, 8) != "9" || string(outcome.Memory[0].Data) != "\x01\x09" {
			t.Errorf("address space %d: %+v, %v", space, outcome, err)
		}
	}
}

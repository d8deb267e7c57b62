package known_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wavestep/analysis/known"
	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/parse"
	"wavestep/ir/trace"
)

// build returns a function of lines separated by ";", and the value %r in it.
func build(t *testing.T, lines string) (*ir.Function, *ir.Inst) {
	t.Helper()
	module, err := parse.Module("t.ll", "define void @f(i8 %x, i8 noundef %n, i8 range(i8 4, 8) %small, i1 %c, "+
		"ptr addrspace(3) align 16 %p, float %f, float nofpclass(nan inf) %finite) {\nentry:\n"+strings.ReplaceAll(lines, ";", "\n")+"\nret void\n}")
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Lookup(ir.Name{Text: "f"}).Body()
	if err != nil {
		t.Fatal(err)
	}
	for inst := range f.Insts() {
		if inst.Name().Text == "r" {
			return f, inst
		}
	}
	t.Fatalf("%s has no %%r", lines)
	return nil, nil
}

func TestBits(t *testing.T) {
	for lines, want := range map[string]string{
		"%r = shl i8 %small, 2": "0001??00",
		"%r = load i8, ptr null, !range !{i8 0, i8 3, i8 8, i8 9}":                                                                            "0000?0??",
		"%t = icmp ult i8 %n, 16; %r = select i1 %t, i8 %n, i8 0":                                                                             "0000????",
		"%t = icmp ult i8 %x, 16; %r = select i1 %t, i8 %x, i8 0":                                                                             "????????", // %x may be undef
		"%t = icmp ult i8 %x, 4; call void @llvm.assume(i1 %t); %r = or i8 %x, 8":                                                             "000010??",
		"%a = and i8 %x, 1; %r = freeze i8 %a":                                                                                                "????????", // %x may be poison
		"%a = and i8 %x, 1; %t = icmp eq i8 %a, 0; br i1 %t, label %b, label %b; b: %r = freeze i8 %a":                                        "0000000?", // or the branch is undefined
		"%a = and i8 %x, 1; store volatile i8 0, ptr null; %d = udiv i8 1, %a; %r = freeze i8 %a":                                             "????????", // the store may not return
		"%a = and i8 %n, 1; %r = freeze i8 %a":                                                                                                "0000000?",
		"%a = call i8 @llvm.ctlz.i8(i8 %n, i1 false); %r = freeze i8 %a":                                                                      "0000????",
		"%a = call i8 @llvm.ctlz.i8(i8 %n, i1 true); %r = freeze i8 %a":                                                                       "????????", // poison for 0
		"%r = call i8 @llvm.ctlz.i8(i8 %x, i1 true)":                                                                                          "00000???",
		"%r = call i8 @llvm.fshl.i8(i8 %small, i8 %x, i8 2)":                                                                                  "0001????",
		"%i = call i32 @llvm.amdgcn.workitem.id.x(); %r = trunc i32 %i to i12":                                                                "00??_????????",
		"%g = getelementptr i32, ptr addrspace(3) %p, i8 %x; %r = ptrtoint ptr addrspace(3) %g to i8":                                         "??????00",
		"%v = insertelement <2 x i8> <i8 1, i8 2>, i8 %x, i32 0; %r = extractelement <2 x i8> %v, i32 1":                                      "00000010",
		"%v = insertelement <2 x i8> <i8 1, i8 2>, i8 %x, i32 0; %r = bitcast <2 x i8> %v to i16":                                             "00000010_????????",
		"%a = call float @llvm.fabs.f32(float %f); %b = bitcast float %a to i32; %s = lshr i32 %b, 24; %r = trunc i32 %s to i8":               "0???????",
		"br label %l; l: %r = phi i8 [0, %entry], [%s, %l]; %s = add nsw i8 %r, 4; br i1 %c, label %l, label %e; e:":                          "0?????00",
		"%t = icmp ult i32 6, 3; br i1 %t, label %b, label %a; a: br label %b; b: %w = phi i32 [6, %entry], [1, %a]; %r = trunc i32 %w to i8": "00000???",
		"%t = icmp ugt i8 %x, 7; br i1 %t, label %a, label %b; a: br label %b; b: %r = phi i8 [%x, %entry], [1, %a]":                          "00000???",
	} {
		f, r := build(t, lines)
		if got := known.New(f).At(r).Bits(r).String(); got != want {
			t.Errorf("%s: got %s, want %s", lines, got, want)
		}
	}
}

func TestAssumptions(t *testing.T) {
	const assume, small = "call void @llvm.assume(i1 %t)", "%t = icmp ult i8 %x, 4; "
	for lines, want := range map[string]string{
		"%r = or i8 %x, 8; " + small + assume:                                                            "000010??",
		"%r = or i8 %x, 8; call void poison(); " + small + assume:                                        "????1???", // the call may not return
		small + assume + "; br label %b; b: %r = or i8 %x, 8":                                            "000010??",
		"%r = or i8 %x, 8; br label %b; b: " + small + assume:                                            "????1???",
		"%t = icmp ult i8 %n, 4; " + assume + "; %r = or i8 %x, 8":                                       "????1???",
		"%m = and i8 %x, 3; %e = icmp eq i8 %m, 1; %t = and i1 %c, %e; " + assume + "; %r = or i8 %x, 8": "????1?01",
	} {
		f, r := build(t, lines)
		if got := known.New(f).At(r).Bits(r).String(); got != want {
			t.Errorf("%s: got %s, want %s", lines, got, want)
		}
	}
}

func TestAnAssumptionPassesToAReplacement(t *testing.T) {
	f, r := build(t, "%r = mul i8 %x, 2; %t = icmp ult i8 %r, 4; call void @llvm.assume(i1 %t)")
	facts := known.New(f).At(f.Entry().Last())
	sum := ir.NewBuilder(ir.Before(r), r).Binary(ir.Add, r.Operand(0), r.Operand(0))
	ir.ReplaceUses(r, sum)
	if got := facts.UnsignedWidth(sum); got != 2 {
		t.Errorf("the replacement needs %d bits, want 2", got)
	}
}

func TestWidths(t *testing.T) {
	const wide = "%w = sext i8 %x to i32; "
	for lines, want := range map[string][2]int{
		wide + "%r = add i32 %w, %w":                      {32, 9},
		wide + "%r = mul i32 %w, 100":                     {32, 16},
		wide + "%r = sdiv i32 %w, 16":                     {32, 4},
		wide + "%s = shl i32 %w, 20; %r = ashr i32 %s, 8": {32, 20},
		"%r = srem i8 %x, 5":                              {8, 4},
		"%w = zext i8 %x to i128; %r = mul i128 %w, %w":   {16, 18},
		"%a = call i8 @llvm.smin.i8(i8 %x, i8 7); %r = call i8 @llvm.smax.i8(i8 %a, i8 -8)": {8, 4},
	} {
		f, r := build(t, lines)
		if got := [2]int{known.New(f).UnsignedWidth(r), known.New(f).SignedWidth(r)}; got != want {
			t.Errorf("%s: got %v, want %v", lines, got, want)
		}
	}
}

func TestAQueryLooksSixDeep(t *testing.T) {
	for depth, want := range map[int]int{6: 1, 7: 8} {
		lines := "%v1 = and i8 %x, 1"
		for i := 2; i < depth; i++ {
			lines += fmt.Sprintf("; %%v%d = xor i8 %%v%d, 1", i, i-1)
		}
		f, r := build(t, lines+fmt.Sprintf("; %%r = xor i8 %%v%d, 1", depth-1))
		if got := known.New(f).UnsignedWidth(r); got != want {
			t.Errorf("through %d instructions the width is %d, want %d", depth, got, want)
		}
	}
}

func TestClassesAreReported(t *testing.T) {
	for lines, want := range map[string]string{
		"%r = fadd float %f, %f":                       "can be any value, NaN, infinite and denormal among them",
		"%r = fmul float %finite, %finite":             "is never NaN",
		"%r = uitofp i8 %x to float":                   "is never NaN, never infinite, never denormal, never negative, never -0",
		"%r = call float @llvm.sin.f32(float %finite)": "is never NaN, never infinite",
		"%a = call float @llvm.fabs.f32(float %f); %t = fcmp one float %a, 0x7FF0000000000000; call void @llvm.assume(i1 %t); %r = fneg float %f": "is never NaN, never infinite",
		"%r = fpext float %f to double":                                       "is never denormal",
		"%r = call float @llvm.floor.f32(float %finite)":                      "is never NaN, never infinite, never denormal",
		"%t = fcmp oge float %f, 1.0; %r = select i1 %t, float %f, float 1.0": "is never NaN, never denormal, never zero, never negative",
	} {
		f, r := build(t, lines)
		rec := trace.NewRecorder()
		f.Record(rec)
		known.New(f).Classes(r)
		known.New(f).At(r).Reporting().Classes(r)
		if events := slices.Collect(rec.Timeline().Between(0, rec.Latest())); len(events) != 1 || events[0].Kind != trace.BitsQuery || events[0].Detail().String() != "%r "+want {
			t.Errorf("%s: got %v, want %s", lines, events, want)
		}
	}
}

func TestClassesHoldEveryResult(t *testing.T) {
	const s = fp.Single
	numbers := []uint64{s.NaN()}
	for _, n := range []uint64{0, 1, 1<<23 - 1, 1 << 23, s.Round(0.5), s.One(), s.Round(1 << 24), s.Inf() - 1, s.Inf()} {
		numbers = append(numbers, n, s.Neg(n))
	}
	unary := func(op func(uint64) uint64) func(a, _ uint64) uint64 {
		return func(a, _ uint64) uint64 { return op(a) }
	}
	flushing := func(op func(uint64) uint64) func(a, _ uint64) uint64 {
		return unary(func(a uint64) uint64 { return s.Flush(op(s.Flush(a))) })
	}
	for inst, compute := range map[string]func(a, b uint64) uint64{
		"fadd float A, B": s.Add, "fsub float A, B": s.Sub, "fmul float A, B": s.Mul, "fdiv float A, B": s.Div, "frem float A, B": s.Rem,
		"minnum(float A, float B)": s.MinNum, "maxnum(float A, float B)": s.MaxNum, "minimum(float A, float B)": s.Minimum,
		"sqrt(float A)": unary(s.Sqrt), "floor(float A)": unary(s.Floor), "exp2(float A)": unary(s.Exp2), "log2(float A)": unary(s.Log2),
		"amdgcn.rcp(float A)": flushing(s.Rcp), "amdgcn.rsq(float A)": flushing(s.Rsq),
		"amdgcn.exp2(float A)": flushing(s.Exp2), "amdgcn.log(float A)": flushing(s.Log2),
		"ldexp(float A, i32 23)": func(a, _ uint64) uint64 { return s.Ldexp(a, 23) },
		"ldexp(float A, i32 -2)": func(a, _ uint64) uint64 { return s.Ldexp(a, -2) },
	} {
		if strings.Contains(inst, "(") {
			inst = "call float @llvm." + inst
		}
		for _, a := range numbers {
			for _, b := range numbers {
				line := strings.NewReplacer("A", ir.ConstBits(ir.Float, a).String(), "B", ir.ConstBits(ir.Float, b).String()).Replace(inst)
				if f, r := build(t, "%r = "+line); !s.Is(compute(a, b), known.New(f).Classes(r)) {
					t.Fatalf("%s gives %v, which its classes leave out", line, ir.ConstBits(ir.Float, compute(a, b)))
				}
			}
		}
	}
}

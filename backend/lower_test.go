package backend_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"wavestep/backend"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/ir/verify"
)

// lowered is a function of an i32 %x after the back end, with what its events say.
type lowered struct {
	module *ir.Module
	f      *ir.Function
	stats  backend.Stats
	events string
}

// lower compiles lines, separated by ";", that compute the i32 %r.
func lower(t *testing.T, lines string) (lowered, error) {
	t.Helper()
	module, err := parse.Module("test.ll", "define i32 @f(i32 %x) {\nentry:\n"+strings.ReplaceAll(lines, ";", "\n")+"\nret i32 %r\n}")
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Lookup(ir.Name{Text: "f"}).Body()
	if err != nil {
		t.Fatal(err)
	}
	rec := trace.NewRecorder()
	f.Record(rec)
	result, err := backend.Compile(f, backend.Env{Options: new(target.Defaults()), Verify: true})
	if err != nil {
		return lowered{}, err
	}
	var events strings.Builder
	for _, event := range rec.Timeline().Events() {
		if event.Kind == trace.Decline || event.Kind == trace.DomQuery {
			fmt.Fprintln(&events, event.Detail())
		}
	}
	return lowered{module, f, result.Functions[0].Stats, events.String()}, verify.Function(f)
}

func mustLower(t *testing.T, lines string) lowered {
	t.Helper()
	l, err := lower(t, lines)
	if err != nil {
		t.Fatalf("%.200s: %v", lines, err)
	}
	return l
}

func (l lowered) call(t *testing.T, x int32) uint32 {
	t.Helper()
	program := interp.New(l.module, func(*ir.Global) (*ir.Function, error) { return l.f, nil }, interp.Options{})
	arg := interp.Arg{Data: binary.LittleEndian.AppendUint32(nil, uint32(x))}
	outcome, err := program.Call(interp.Call{Function: l.f.Global(), Args: []interp.Arg{arg}}, launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return binary.LittleEndian.Uint32(outcome.Result.Data)
}

func TestLoweredValues(t *testing.T) {
	const (
		bits     = "; %r = bitcast float %v to i32"
		wide     = "%w = sext i32 %x to i64; %e = shl i64 %w, 32; %v = call float @llvm.ldexp.f32.i64(float 3.0, i64 %e)" + bits
		narrow   = "%e = trunc i32 %x to i8; %v = call float @llvm.ldexp.f32.i8(float 3.0, i8 %e)" + bits
		power    = "%v = call float @llvm.powi.f32.i32(float -2.0, i32 %x)" + bits
		fifth    = "%b = sitofp i32 %x to float; %v = call float @llvm.powi.f32.i32(float %b, i32 5)" + bits
		masking  = "; %f = freeze i32 %d; %r = and i32 %f, 255"
		unsigned = "; %f = freeze float %v; %d = bitcast float %f to i32; %r = and i32 %d, 2147483647"
	)
	float := math.Float32bits
	for _, c := range []struct {
		lines string
		x     int32
		want  uint32
	}{
		{wide, 1, float(float32(math.Inf(1)))}, {wide, -1, 0}, {wide, 0, float(3)}, {narrow, 255, float(1.5)},
		{power, 0, float(1)}, {power, 5, float(-32)}, {power, -2, float(0.25)}, {fifth, 3, float(243)},
		// What is frozen breaks its promise here, and the mask must still apply.
		{"%d = sub nuw i32 255, %x" + masking, 256, 255},
		{"%s = sub nuw i32 255, %x; %d = xor i32 %s, 1" + masking, 256, 254},
		{"%d = call range(i32 0, 256) i32 @llvm.bswap(i32 %x)" + masking, 1, 0},
		{"%d = call i32 @llvm.ctlz(i32 %x, i1 true); %f = freeze i32 %d; %r = and i32 %f, 31", 0, 0},
		{"%c = trunc i32 %x to i1; %v = select nnan i1 %c, float 0xFFF8000000000000, float 1.0" + unsigned, 1, 0x7fc00000},
		{"%b = sitofp i32 %x to float; %v = call nofpclass(nan ninf nnorm nsub nzero) float @llvm.floor(float %b)" + unsigned, -1, float(1)},
	} {
		if got := mustLower(t, c.lines).call(t, c.x); got != c.want {
			t.Errorf("%s\ngives %#x for %d, want %#x", c.lines, got, c.x, c.want)
		}
	}
}

func TestAFrozenOvershiftKeepsItsMask(t *testing.T) {
	l := mustLower(t, "%a = or i32 %x, 32; %d = lshr i32 %x, %a; %f = freeze i32 %d; %r = and i32 %f, 255")
	if !strings.Contains(l.f.String(), " = and i32 ") {
		t.Errorf("the mask is gone:\n%v", l.f)
	}
}

func TestALoopLeavesAllocasInTheFrame(t *testing.T) {
	l := mustLower(t, "call void @llvm.memset(ptr null, i8 0, i32 %x, i1 false); %slot = alloca i32, addrspace(5);"+
		"store i32 %x, ptr addrspace(5) %slot; %r = load i32, ptr addrspace(5) %slot")
	if l.stats.DynamicStack || l.stats.ScratchBytes != 0 {
		t.Errorf("the alloca stays in memory: %v", l.stats)
	}
}

func TestALoopCutsALongBlock(t *testing.T) {
	const additions = 1600
	lines := "%f = uitofp i32 %x to float; %m = frem float %f, 8.0; %v0 = fptoui float %m to i32"
	for i := range additions {
		lines += fmt.Sprintf("; %%v%d = add i32 %%v%d, %%x", i+1, i)
	}
	l := mustLower(t, lines+fmt.Sprintf("; %%r = add i32 %%v%d, 0", additions))
	if got, want := l.call(t, 11), uint32(3+11*additions); got != want || !strings.Contains(l.f.String(), "\nrest") {
		t.Errorf("got %d, want %d from a block in pieces", got, want)
	}
}

func TestPromotionSaysWhy(t *testing.T) {
	punned := func(vector string) string {
		return "%s = alloca " + vector + ", addrspace(5); store " + vector + " zeroinitializer, ptr addrspace(5) %s; %r = load i32, ptr addrspace(5) %s"
	}
	for lines, want := range map[string]string{
		punned("<129 x i32>"): "accessed both as <129 x i32> and otherwise, and the limit for that is 512 bytes",
		punned("[2 x i32]"):   "accessed both as an aggregate and otherwise",
		"%s = alloca i32, addrspace(5); %c = trunc i32 %x to i1; br i1 %c, label %a, label %b; a: store i32 1, ptr addrspace(5) %s;" +
			"br label %b; b: %r = load i32, ptr addrspace(5) %s": "%s[0:4] is stored in [%a], whose iterated dominance frontier is [%b]",
	} {
		if got := mustLower(t, lines).events; !strings.Contains(got, want) {
			t.Errorf("no event says %q:\n%s", want, got)
		}
	}
	if got := mustLower(t, punned("<128 x i32>")).stats; got.ScratchBytes != 0 {
		t.Errorf("an object at the limit stays in memory: %v", got)
	}
}

func TestAnAtomicIsNeverTorn(t *testing.T) {
	for lines, want := range map[string]string{
		"%r = load atomic i32, ptr addrspace(3) null monotonic, align 2":        "aligned to less than its size",
		"%r = atomicrmw add ptr null, i32 %x monotonic, align 1":                "aligned to less than its size",
		"store atomic i128 0, ptr null monotonic, align 16; %r = add i32 %x, 1": "more than 64 bits",
	} {
		if _, err := lower(t, lines); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v; want %q", lines, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		lines string // with the size for %d
		most  int
		want  string
	}{
		{"%%v = load i%d, ptr null", 1024, "integers of more than 1024 bits"},
		{"%%v = load <2 x i%d>, ptr null", 128, "vectors of integers of more than 128 bits"},
		{"%%v = load [%d x i8], ptr null", 4096, "values of more than 4096 scalars"},
		{"%%v = frem <%d x float> poison, poison", 256, "on more than 256 lanes"},
		{"%%v = udiv <%d x i65> poison, splat (i65 3)", 256, "on more than 256 lanes"},
		{"%%v = alloca [%d x i8], addrspace(5)", 1<<40 - 1, "an alloca of 2^40 bytes or more"},
	} {
		const result = "; %r = add i32 %x, 1"
		mustLower(t, fmt.Sprintf(c.lines, c.most)+result)
		if _, err := lower(t, fmt.Sprintf(c.lines, c.most+1)+result); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("past the limit, %s gives the error %v; want %q", c.lines, err, c.want)
		}
	}
}

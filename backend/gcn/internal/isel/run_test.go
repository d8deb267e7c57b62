package isel_test

// These tests compile kernels through the whole back end, run them in the
// simulator, and hold the results to the interpreter's.

import (
	"cmp"
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wavestep/backend"
	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

var otherTarget = flag.String("target", "", "the one target for the kernels that name no CPU, as in gfx1100+wavefrontsize64")

// outputBytes is the size of the buffer that each kernel fills.
const outputBytes = 64 * 16 * 8

// agree is [agreeOn] for the default CPU.
func agree(t *testing.T, text string, input []byte, skip ...trace.Decision) {
	t.Helper()
	agreeOn(t, cmp.Or(*otherTarget, target.DefaultCPU), text, input, skip...)
}

// agreeOn runs each kernel of a module as one work-group of 64, on an output and an input buffer.
// The compilation passes over the decisions in skip.
func agreeOn(t *testing.T, name, text string, input []byte, skip ...trace.Decision) {
	t.Helper()
	options := gcntest.Options(name)
	build := must(gcntest.Compile(text, options, skip...))(t)
	module := build.Module
	for g := range module.Definitions() {
		if !g.IsKernel() {
			continue
		}
		hardware := interp.HardwareOf(must(options.CPUFor(g))(t))
		reference := interp.New(module, (*ir.Global).Body, interp.Options{Hardware: hardware, Audit: true, Bounds: true})
		l := launch.Launch{Kernel: g.Name.Text, Grid: []uint32{64}, Group: []uint32{64}, Args: []launch.Arg{
			{Kind: launch.Buffer, Size: outputBytes}, {Kind: launch.Buffer, Data: input},
		}}
		want := must(reference.Launch(l, launch.Limits{}))(t).Memory[0]
		got := must(build.Simulate(l))(t).Buffers[0]
		if at := want.Compare(interp.Bytes{Data: got}).Mismatch; at >= 0 {
			at &^= 7
			_, listing, _ := strings.Cut(build.Assembly, "\n"+g.Name.Text+":")
			listing, _, _ = strings.Cut(listing, "s_endpgm")
			t.Fatalf("%v: at byte %d, got %x, want %x\n%v%s", g, at, got[at:at+8], want.Data[at:at+8], must(g.Body())(t), listing)
		}
	}
}

// TestKernels runs the kernels in testdata/run on an input of 256 random dwords.
func TestKernels(t *testing.T) {
	input := make([]byte, 1024)
	must(rand.NewChaCha8([32]byte{}).Read(input))(t)
	for _, path := range must(filepath.Glob("testdata/run/*.ll"))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) { agree(t, string(must(os.ReadFile(path))(t)), input) })
	}
}

// edges has sixteen telling bit patterns for each type.
var edges = map[string][16]uint64{
	"i32": {0, 1, 2, 5, 31, 32, 0xff, 0x8000, 0xffff, 0xffffff, 0x1000000, 0x12345678, 0x7fffffff, 0x80000000, 0xfedcba98, 0xffffffff},
	"i64": {0, 1, 7, 31, 32, 33, 63, 0x80000000, 0xffffffff, 1 << 32, 0x123456789abcdef0, 1<<63 - 1, 1 << 63,
		0xffffffff00000000, 0xffffffff80000000, 1<<64 - 1},
	"half": {0, 0x8000, 1, 0x03ff, 0x0400, 0x3555, 0x3800, 0x3c00, 0xbe00, 0x4100, 0x4248, 0xd640, 0x7bff, 0x7c00, 0xfc00, 0x7e00},
	"float": {0, 1 << 31, 1, 0x007fffff, 0x00800000, 0x3eaaaaab, 0x3f000000, 0x3f800000, 0xbfc00000, 0x40200000, 0x40490fdb,
		0xce6e6b28, 0x7f7fffff, 0x7f800000, 0xff800000, 0x7fc00000},
	"double": {0, 1 << 63, 1, 1<<52 - 1, 1 << 52, 0x3fd5555555555555, 0x3fe << 52, 0x3ff << 52, 0xbff8 << 48, 0x4004 << 48,
		0x400921fb54442d18, 0xc1cdcd6500000000, 0x7ff<<52 - 1, 0x7ff << 52, 0xfff << 52, 0x7ff8 << 48},
}

// operationKernel tries an operation on %a, %b and %c with sixteen rounds of edge
// values. Each operand is divergent (v) or uniform (s), as banks says.
func operationKernel(typ, body, banks string) string {
	var operands strings.Builder
	for k, index := range [...]string{"%id", "%mixed", "%row"} {
		if banks[k] == 's' {
			index = [...]string{"%round", "%fifth", "%third"}[k]
		}
		fmt.Fprintf(&operands, `%%%[1]c.index = and i32 %[2]s, 15
			%%%[1]c.at = getelementptr i64, ptr addrspace(4) %%in, i32 %%%[1]c.index
			%%%[1]c = load %[3]s, ptr addrspace(4) %%%[1]c.at, align 8
			`, 'a'+k, index, typ)
	}
	return fmt.Sprintf(`define amdgpu_kernel void @%s(ptr addrspace(1) %%out, ptr addrspace(4) %%in) {
		entry:
			%%id = call i32 @llvm.amdgcn.workitem.id.x()
			%%row = lshr i32 %%id, 2
			br label %%loop
		loop:
			%%round = phi i32 [0, %%entry], [%%next, %%loop]
			%%mixed = add i32 %%row, %%round
			%%third = mul i32 %%round, 3
			%%next = add i32 %%round, 1
			%%fifth = mul i32 %%next, 5
			%s%s
			%%at = getelementptr [64 x i64], ptr addrspace(1) %%out, i32 %%round, i32 %%id
			store %s %%r, ptr addrspace(1) %%at
			%%more = icmp ult i32 %%next, 16
			br i1 %%more, label %%loop, label %%done
		done:
			ret void
		}
		`, banks, operands.String(), body, typ)
}

func agreeOnOperation(t *testing.T, name, typ, body string, banks ...string) {
	t.Helper()
	var text string
	for _, b := range banks {
		text += operationKernel(typ, body, b)
	}
	agreeOn(t, cmp.Or(*otherTarget, name), text, edgeBytes(t, typ))
}

func edgeBytes(t *testing.T, typ string) []byte {
	return must(binary.Append(nil, binary.LittleEndian, edges[typ]))(t)
}

// TestOperations reads lines of the form "types: instruction; instruction", where
// T stands for each of the types and the result is %r.
func TestOperations(t *testing.T) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/operations.txt"))(t))) {
		types, body, ok := strings.Cut(strings.TrimSpace(line), ": ")
		if !ok || line[0] == '#' {
			continue
		}
		for typ := range strings.FieldsSeq(types) {
			t.Run(typ+" "+body, func(t *testing.T) {
				t.Parallel()
				suffix := strings.NewReplacer("half", "f16", "float", "f32", "double", "f64").Replace(typ)
				text := strings.NewReplacer("; ", "\n", ".T", "."+suffix, "T", typ).Replace(body)
				agreeOnOperation(t, target.DefaultCPU, typ, text, "vvv", "sss", "vsv", "svs")
				agreeOnOperation(t, gcntest.TargetFor(uint64(crc32.ChecksumIEEE([]byte(text)))), typ, text, "ssv")
			})
		}
	}
}

// randomExpression chains integer operations, with the masks, shifts and
// extensions that the folds look for.
func randomExpression(r *rand.Rand, typ string, width int) string {
	values, body := []string{"%a", "%b", "%c"}, ""
	value := func() string { return values[max(r.IntN(len(values)), r.IntN(len(values)))] }
	operand := func() string {
		if r.IntN(3) == 0 {
			return fmt.Sprint(int64(edges[typ][r.IntN(16)]) << (64 - width) >> (64 - width))
		}
		return value()
	}
	oneOf := func(words string) string { all := strings.Fields(words); return all[r.IntN(len(all))] }
	for n := range 10 {
		var step string
		switch r.IntN(8) {
		case 0:
			step = fmt.Sprintf("N = %s T %s, %d", oneOf("shl lshr ashr"), value(), r.IntN(width))
		case 1:
			step = fmt.Sprintf("N = %s T %s, %d", oneOf("shl lshr ashr"), value(), 8*r.IntN(width/8))
		case 2:
			step = fmt.Sprintf("N.t = trunc T %s to %[2]s\nN = %s %[2]s N.t to T",
				value(), fmt.Sprint("i", 8*(1+r.IntN(width/8-1))), oneOf("zext sext"))
		case 3:
			step = fmt.Sprintf("N.t = icmp %s T %s, %s\nN = select i1 N.t, T %s, T %s",
				oneOf("eq ne ult ule ugt uge slt sle sgt sge"), value(), operand(), operand(), operand())
		case 4:
			step = fmt.Sprintf("N = call T @llvm.%s.T(T %s, T %s)", oneOf("smin smax umin umax"), value(), operand())
		default:
			step = fmt.Sprintf("N = %s T %s, %s", oneOf("add add sub mul and or xor"), operand(), operand())
		}
		values = append(values, fmt.Sprintf("%%v%d", n))
		body += strings.NewReplacer("N", values[len(values)-1], "T", typ).Replace(step) + "\n"
	}
	return body + strings.ReplaceAll("%p = add T %v9, %v8\n%q = xor T %v7, %v5\n%r = sub T %p, %q", "T", typ)
}

// TestSkip checks that no rewrite depends on another having fired.
func TestSkip(t *testing.T) {
	text := operationKernel("i64", randomExpression(rand.New(rand.NewPCG(1, 0)), "i64", 64), "svs")
	options := target.Defaults()
	f := must(must(parse.Module("test.ll", text))(t).Lookup(ir.Name{Text: "svs"}).Body())(t)
	f.Record(trace.NewRecorder())
	must(backend.Compile(f, gcntest.Env(&options)))(t)
	tried := 0
	for _, e := range f.Recorder().Timeline().Events() {
		if e.Kind == trace.Rewrite && e.Pass == "combine" {
			agree(t, text, edgeBytes(t, "i64"), e.Decision())
			tried++
		}
	}
	if tried == 0 {
		t.Error("the combiner rewrote nothing")
	}
}

func FuzzExpressions(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		width := 32 << (seed % 2)
		typ := fmt.Sprint("i", width)
		agreeOnOperation(t, gcntest.TargetFor(seed), typ, randomExpression(rand.New(rand.NewPCG(seed, 0)), typ, width), "vvv", "sss", "svs")
	})
}

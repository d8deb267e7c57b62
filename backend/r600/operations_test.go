package r600_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"wavestep/backend/r600/sim"
	"wavestep/ir/launch"
)

const (
	workItems = 192
	slotBytes = 32
)

// onOperands wraps a body that computes %r from %a and %b.
const onOperands = `define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %local = call i32 @llvm.r600.read.tidig.x()
  %group = call i32 @llvm.r600.read.tgid.x()
  %size = call i32 @llvm.r600.read.local.size.x()
  %first = mul i32 %group, %size
  %id = add i32 %first, %local
  %pa = getelementptr [2 x [32 x i8]], ptr addrspace(1) %in, i32 %id, i32 0
  %pb = getelementptr [2 x [32 x i8]], ptr addrspace(1) %in, i32 %id, i32 1
  %a = load $T, ptr addrspace(1) %pa
  %b = load $T, ptr addrspace(1) %pb
  $BODY
  %pr = getelementptr [32 x i8], ptr addrspace(1) %out, i32 %id
  store $R %r, ptr addrspace(1) %pr
  ret void
}`

var edges = []uint32{0, 0, 1, 2, 31, 32, 33, 63, 1 << 31, 1<<31 - 1, math.MaxUint32, math.MaxUint32,
	0x3f800000, 0x3f000000, 0xc0200000, 0x7f800000, 0xff800000, 0x7fc00000, 0x007fffff, 0x00800000, 0x7f7fffff}

// mixedWords returns edge values, small integers, moderate floats and arbitrary bits.
func mixedWords(size int) (data []byte) {
	rng := rand.New(rand.NewPCG(6, 0))
	for len(data) < size {
		choices := []uint32{edges[rng.IntN(len(edges))], rng.Uint32(), uint32(rng.Int32() >> rng.IntN(32)), math.Float32bits(float32(20 * rng.NormFloat64()))}
		data = binary.LittleEndian.AppendUint32(data, choices[rng.IntN(len(choices))])
	}
	return data
}

func operandLaunch(items int) launch.Launch {
	return launch.Launch{Kernel: "k", Grid: []uint32{uint32(items)}, Group: []uint32{96},
		Args: []launch.Arg{{Size: uint64(items) * slotBytes}, {Data: mixedWords(2 * items * slotBytes)}}}
}

func operation(operand, result, body string) string {
	return strings.NewReplacer("$T", operand, "$R", strings.ReplaceAll(result, "$T", operand)).Replace(strings.Replace(onOperands, "$BODY", body, 1))
}

func TestOperations(t *testing.T) {
	const (
		integers = "i1|i8|i16|i24|i32|i64|i96|<3 x i32>|<4 x i8>"
		scalars  = "i8|i32|i64"
		floats   = "float|<2 x float>"
	)
	for _, family := range []struct{ types, results, words, body string }{
		{integers, "$T", "add sub mul and or xor", "%r = $OP $T %a, %b"},
		{"i16|i32|i64|i128", "$T", "shl lshr ashr", "%n = and $T %b, 63\n %r = $OP $T %a, %n"},
		{"i64", "$T", "1 31 32 45", "%l = shl $T %a, $OP\n %s = ashr $T %b, $OP\n %r = xor $T %l, %s"},
		{scalars, "$T", "udiv urem sdiv srem", "%even = and $T %b, -2\n %d = or $T %even, 2\n %r = $OP $T %a, %d"},
		{scalars, "$T", "udiv urem sdiv srem", "%r = $OP $T %a, -7"},
		{scalars, "i1", "eq ne ult ule ugt uge slt sle sgt sge", "%r = icmp $OP $T %a, %b"},
		{"i32", "$T", "eq ne sgt sge slt", "%c = icmp $OP $T %a, 0\n %r = select i1 %c, $T %b, $T 5"},
		{"i32", "$T", "eq ne sgt sge ult", "%c = icmp $OP $T %a, %b\n br i1 %c, label %j, label %t\n t: store i32 1, ptr addrspace(1) %pa\n br label %j\n j: %r = load $T, ptr addrspace(1) %pa"},
		{scalars, "$T", "smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat", "%r = call $T @llvm.$OP($T %a, $T %b)"},
		{"i16|i32|i64", "$T", "ctpop bswap bitreverse", "%r = call $T @llvm.$OP($T %a)"},
		{scalars, "$T", "abs ctlz cttz", "%r = call $T @llvm.$OP($T %a, i1 false)"},
		{scalars, "$T", "fshl fshr", "%x = call $T @llvm.$OP($T %a, $T %b, $T %b)\n %r = call $T @llvm.$OP($T %x, $T %b, $T 5)"},
		{"i1|i8|i32", "i64", "zext sext", "%r = $OP $T %a to $R"},
		{"i32|i64", "i1|i8", "trunc", "%r = $OP $T %a to $R"},
		{"i1|" + scalars, "float", "sitofp uitofp", "%r = $OP $T %a to $R"},
		{"float", scalars, "fptosi fptoui", "%r = $OP $T %a to $R"},
		{"float", scalars, "fptosi fptoui", "%r = call $R @llvm.$OP.sat($T %a)"},
		{floats, "$T", "fadd fsub fmul fdiv frem", "%r = $OP $T %a, %b"},
		{"float", "$T", "arcp", "%r = fdiv $OP $T %a, %b"},
		{"float", "i1", "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une", "%r = fcmp $OP $T %a, %b"},
		{"float", "$T", "fabs sqrt floor ceil trunc rint round canonicalize exp exp2 exp10 log log2 log10 sin cos", "%r = call $T @llvm.$OP($T %a)"},
		{"float", "$T", "copysign minnum maxnum minimum maximum", "%n = fneg $T %b\n %r = call $T @llvm.$OP($T %a, $T %n)"},
		{"float", "$T", "fmuladd", "%m = call $T @llvm.fabs($T %b)\n %n = fneg $T %m\n %r = call $T @llvm.$OP($T %a, $T %n, $T %m)"},
		{"float", "i1", "3 96 264 519 144", "%r = call i1 @llvm.is.fpclass($T %a, i32 $OP)"},
		{"float", "{float, i32}", "frexp", "%r = call $R @llvm.$OP($T %a)"},
		{"<4 x i32>", "i32", "extractelement", "%x = extractelement $T %b, i32 0\n %i = and i32 %x, 3\n %r = $OP $T %a, i32 %i"},
		{"<8 x i16>", "<2 x i64>", "bitcast", "%s = shufflevector $T %a, $T %b, <8 x i32> <i32 9, i32 0, i32 3, i32 3, i32 15, i32 8, i32 1, i32 2>\n %r = $OP $T %s to $R"},
	} {
		for operand := range strings.SplitSeq(family.types, "|") {
			for result := range strings.SplitSeq(family.results, "|") {
				for word := range strings.FieldsSeq(family.words) {
					t.Run(fmt.Sprint(word, " ", operand, " ", result), func(t *testing.T) {
						agree(t, operation(operand, result, strings.ReplaceAll(family.body, "$OP", word)), operandLaunch(workItems))
					})
				}
			}
		}
	}
}

// The interpreter allows R600 some error in these, so Go's arithmetic is the judge.
func TestFloatsRoundCorrectly(t *testing.T) {
	const items = 96 * 200
	l := operandLaunch(items)
	for body, want := range map[string]func(a, b float32) float32{
		"%r = fdiv $T %a, %b":            func(a, b float32) float32 { return a / b },
		"%r = call $T @llvm.sqrt($T %a)": func(a, _ float32) float32 { return float32(math.Sqrt(float64(a))) },
		"%i = bitcast $T %b to i32\n %n = ashr i32 %i, 23\n %r = call $T @llvm.ldexp($T %a, i32 %n)": func(a, b float32) float32 {
			return float32(math.Ldexp(float64(a), int(int32(math.Float32bits(b))>>23)))
		},
	} {
		assembly, err := compile(read(t, operation("float", "float", body)), environment(0, true))
		if err != nil {
			t.Fatal(err)
		}
		program, err := sim.Load("test.s", assembly)
		if err != nil {
			t.Fatal(err)
		}
		result, err := program.Run(l, launch.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		at := func(data []byte, slot int) float32 {
			return math.Float32frombits(binary.LittleEndian.Uint32(data[slot*slotBytes:]))
		}
		for i := range items {
			a, b, got := at(l.Args[1].Data, 2*i), at(l.Args[1].Data, 2*i+1), at(result.Buffers[0], i)
			if want := want(a, b); math.Float32bits(got) != math.Float32bits(want) && !math.IsNaN(float64(got+want)) || math.IsNaN(float64(got)) != math.IsNaN(float64(want)) {
				t.Fatalf("%s: for %g and %g, got %g, want %g", body, a, b, got, want)
			}
		}
	}
}

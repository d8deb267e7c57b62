package legalize_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
)

// Each work-item has a slot in each of three buffers: the result, %a and %b.
const (
	workItems = 256
	slotBytes = 64
)

// harness has no triple, which lets an alloca be flat.
const harness = `
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %as, ptr addrspace(1) %bs) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %po = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %id
  %pa = getelementptr [64 x i8], ptr addrspace(1) %as, i32 %id
  %pb = getelementptr [64 x i8], ptr addrspace(1) %bs, i32 %id
  %a = load $T, ptr addrspace(1) %pa
  %b = load $T, ptr addrspace(1) %pb
  BODY
  store $R %r, ptr addrspace(1) %po
  ret void
}
!0 = !{float 3.0}
`

// justPastTie rounds up to a half, but down if it is first rounded to a float.
const justPastTie = 1 + 0x1p-11 + 0x1p-40

// operands fills a buffer with edge values and random ones of many magnitudes.
func operands(rng *rand.Rand, t string) []byte {
	data := make([]byte, workItems*slotBytes)
	format, isFloat := map[string]fp.Format{"half": fp.Half, "bfloat": fp.BFloat, "float": fp.Single, "double": fp.Double}[t]
	for at := 0; at < len(data); at += 8 {
		word := rng.Uint64()
		switch kind := rng.IntN(8); {
		case isFloat && kind == 0:
			word = format.Round([]float64{0, math.Copysign(0, -1), 0.5, -2.5, justPastTie, math.Inf(1), math.Inf(-1), math.NaN()}[rng.IntN(8)])
		case isFloat && kind > 2:
			word = format.Round(math.Ldexp(rng.NormFloat64(), rng.IntN(1<<(kind-1))))
		case kind == 0:
			word = []uint64{0, 1, math.MaxUint64}[rng.IntN(3)]
		case kind == 1:
			word = 1<<rng.IntN(64) - rng.Uint64N(2)
		case kind < 5:
			word = uint64(int64(word) >> rng.IntN(64))
		}
		binary.LittleEndian.PutUint64(data[at:], word)
	}
	return data
}

// compare runs a kernel as written and as lowered, and reports a result that the former rules out.
func compare(t *testing.T, text, operandType string) {
	t.Helper()
	module, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	l := launch.Launch{Kernel: "k", Grid: []uint32{workItems}, Group: []uint32{workItems},
		Args: []launch.Arg{{Size: workItems * slotBytes}, {Data: operands(rng, operandType)}, {Data: operands(rng, operandType)}}}
	want, err := interp.New(module, (*ir.Global).Body, interp.Options{Audit: true, Bounds: true}).Launch(l, launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	got, err := interp.New(module, lowered, interp.Options{}).Run(l, launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if at := want.Memory[0].Compare(interp.Bytes{Data: got.Buffers[0]}).Mismatch; at >= 0 {
		slot := func(data []byte) []byte { return data[at/slotBytes*slotBytes:][:16] }
		t.Errorf("for a = %x and b = %x\n got %x\nwant %x\n%s", slot(l.Args[1].Data), slot(l.Args[2].Data), slot(got.Buffers[0]), slot(want.Memory[0].Data), text)
	}
}

// each tests a body, which computes %r of type $R from %a and %b of type $T, at
// every pair of types and with each word for $OP. An empty result type is $T.
func each(t *testing.T, types, results, words []string, body string) {
	for _, operand := range types {
		for _, result := range results {
			for _, word := range words {
				text := strings.ReplaceAll(strings.Replace(harness, "BODY", body, 1), "$OP", word)
				text = strings.ReplaceAll(strings.ReplaceAll(text, "$R", cmp.Or(result, operand)), "$T", operand)
				t.Run(fmt.Sprint(word, " ", operand, " ", result), func(t *testing.T) { compare(t, text, operand) })
			}
		}
	}
}

var (
	same     = []string{""}
	integers = []string{"i1", "i8", "i13", "i16", "i32", "i40", "i64", "i96", "i100", "i128"}
	floats   = []string{"half", "bfloat", "float", "double"}
	list     = strings.Fields
)

func TestIntegerArithmetic(t *testing.T) {
	each(t, integers, same, list("add sub mul and or xor"), `%r = $OP $T %a, %b`)
	each(t, integers[1:], same, list("shl lshr ashr"), `%n = and $T %b, 127
		%r = $OP $T %a, %n`)
	each(t, integers, list("i1"), list("eq ne ult uge slt sge"), `%r = icmp $OP $T %a, %b`)
	each(t, integers[:7], list("i65 i128"), list("zext sext"), `%r = $OP $T %a to $R`)
	each(t, integers[4:], list("i1 i7 i31"), list("trunc"), `%r = $OP $T %a to $R`)
}

func TestDivision(t *testing.T) {
	ops := list("udiv sdiv urem srem")
	each(t, integers[1:], same, ops, `%plus = add $T %b, 1
		%unsafe = icmp ule $T %plus, 1
		%d = select i1 %unsafe, $T 3, $T %b
		%r = $OP $T %a, %d`)
	for _, divisor := range list("1 2 3 7 14 64 -8 -7 641 1000 2147483647 -2147483648") {
		each(t, list("i32 i64"), same, ops, "%r = $OP $T %a, "+divisor)
	}
}

func TestIntegerIntrinsics(t *testing.T) {
	each(t, integers[1:], same, list("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat scmp ucmp"), `%r = call $T @llvm.$OP($T %a, $T %b)`)
	each(t, integers[1:], same, list("sshl.sat ushl.sat"), `%n = and $T %b, 7
		%r = call $T @llvm.$OP($T %a, $T %n)`)
	each(t, integers, same, list("abs ctlz cttz"), `%r = call $T @llvm.$OP($T %a, i1 false)`)
	each(t, integers, same, list("ctpop bitreverse"), `%r = call $T @llvm.$OP($T %a)`)
	each(t, list("i16 i48 i64 i128"), same, list("bswap"), `%r = call $T @llvm.$OP($T %a)`)
	each(t, integers, same, list("fshl fshr"), `%r = call $T @llvm.$OP($T %a, $T %b, $T %b)`)
	each(t, integers, []string{"{ $T, i1 }"}, list("sadd uadd ssub usub smul umul"), `%r = call $R @llvm.$OP.with.overflow($T %a, $T %b)`)
}

func TestConversions(t *testing.T) {
	each(t, integers, list("half float double"), list("sitofp uitofp"), `%r = $OP $T %a to $R`)
	each(t, floats, list("i8 i40 i64 i128"), list("fptosi fptoui"), `%r = $OP $T %a to $R`)
	each(t, floats, list("i8 i32 i64"), list("fptosi.sat fptoui.sat"), `%r = call $R @llvm.$OP($T %a)`)
	each(t, floats[2:], floats[:2], list("fptrunc"), `%r = $OP $T %a to $R`)
	each(t, floats[:2], floats[2:], list("fpext"), `%r = $OP $T %a to $R`)
}

func TestFloats(t *testing.T) {
	each(t, floats, same, list("fadd fmul frem"), `%r = $OP $T %a, %b`)
	each(t, floats, same, list("sqrt round roundeven nearbyint"), `%r = call $T @llvm.$OP($T %a)`)
	each(t, floats, same, list("minimum maximum"), `%r = call $T @llvm.$OP($T %a, $T %b)`)
	each(t, list("half float"), same, list("exp exp2 exp10 log log2 log10"), `%r = call $T @llvm.$OP($T %a), !fpmath !0`)
	each(t, floats, []string{"{ $T, i32 }"}, list("frexp"), `%r = call $R @llvm.$OP($T %a)`)
	each(t, floats, []string{"{ $T, $T }"}, list("modf"), `%r = call $R @llvm.$OP($T %a)`)
}

func TestVectors(t *testing.T) {
	types := []string{"<6 x i8>", "<48 x i1>", "<3 x i16>", "<2 x i24>", "<3 x half>", "i48"}
	each(t, types, types, list("bitcast"), `%r = $OP $T %a to $R`)
	each(t, []string{"<3 x i8>", "<5 x i16>", "<8 x i64>"}, same, list("add mul"), `%r = $OP $T %a, %b`)
	each(t, []string{"<4 x i8>"}, list("i8"), list("add and smax umin"), `%r = call i8 @llvm.vector.reduce.$OP($T %a)`)
	each(t, []string{"<4 x i16>"}, same, list("dynamic"), `%i = and i32 %id, 3
		%j = xor i32 %i, 1
		%e = extractelement $T %b, i32 %j
		%s = shufflevector $T %a, $T %b, <4 x i32> <i32 7, i32 poison, i32 0, i32 2>
		%r = insertelement $T %s, i16 %e, i32 %i`)
	each(t, []string{"{ i8, [2 x <2 x i16>], double }"}, same, list("members"), `%m = extractvalue $T %b, 1, 0
		%r = insertvalue $T %a, <2 x i16> %m, 1, 1`)
}

func TestMemory(t *testing.T) {
	each(t, []string{"[64 x i8]"}, same, []string{"i32 23", "i32 %n"}, `%n = and i32 %id, 31
		%slot = alloca [64 x i8], addrspace(5)
		store $T %a, ptr addrspace(5) %slot
		%inner = getelementptr i8, ptr addrspace(5) %slot, i32 5
		call void @llvm.memmove(ptr addrspace(5) %inner, ptr addrspace(5) %slot, $OP, i1 false)
		call void @llvm.memcpy(ptr addrspace(5) %slot, ptr addrspace(1) %pb, $OP, i1 false)
		%tail = getelementptr i8, ptr addrspace(5) %slot, i32 33
		call void @llvm.memset(ptr addrspace(5) %tail, i8 -7, $OP, i1 false)
		%r = load $T, ptr addrspace(5) %slot`)
	each(t, []string{"<4 x float>"}, same, list("overlapping"), `%slot = alloca $T, addrspace(5)
		store $T %a, ptr addrspace(5) %slot
		%inner = getelementptr i8, ptr addrspace(5) %slot, i32 3
		%flat = addrspacecast ptr addrspace(5) %inner to ptr
		%wide = zext i32 %id to i64
		store i64 %wide, ptr %flat, align 1
		%r = load $T, ptr addrspace(5) %slot`)
	each(t, []string{"<4 x i32>"}, list("i32"), list("flat-alloca"), `%slot = alloca $T
		store $T %a, ptr %slot
		%lane = and i32 %id, 3
		%inner = getelementptr i32, ptr %slot, i32 %lane
		%r = load i32, ptr %inner`)
	atomic := `%old = atomicrmw $OP ptr addrspace(1) %pa, $T %b monotonic
		%new = load $T, ptr addrspace(1) %pa
		%first = insertvalue $R poison, $T %old, 0
		%r = insertvalue $R %first, $T %new, 1`
	each(t, list("i8 i16 i32"), []string{"[2 x $T]"}, list("add nand umax xchg uinc_wrap udec_wrap usub_cond usub_sat"), atomic)
	each(t, list("half float double"), []string{"[2 x $T]"}, list("fadd fsub"), atomic)
	each(t, list("i8 i32"), list("{$T,$T,i1}"), list("%a %b"), `%slot = alloca $T, addrspace(5)
		store volatile $T %a, ptr addrspace(5) %slot
		%pair = cmpxchg ptr addrspace(5) %slot, $T $OP, $T 7 monotonic monotonic
		%old = atomicrmw sub ptr addrspace(5) %slot, $T %b monotonic
		%new = load volatile $T, ptr addrspace(5) %slot
		%swapped = extractvalue { $T, i1 } %pair, 1
		%first = insertvalue $R poison, $T %old, 0
		%second = insertvalue $R %first, $T %new, 1
		%r = insertvalue $R %second, i1 %swapped, 2`)
}

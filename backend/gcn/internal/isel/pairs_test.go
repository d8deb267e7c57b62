package isel_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/target"
)

// pairKernel computes %r from %a and %b, which differ between lanes, and from %u, which does not.
const pairKernel = `define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %in) "target-cpu"="CPU" {
	%id = call i32 @llvm.amdgcn.workitem.id.x()
	%pa = getelementptr i64, ptr addrspace(4) %in, i32 %id
	%pb = getelementptr i64, ptr addrspace(4) %pa, i32 64
	%a = load T, ptr addrspace(4) %pa, align 8
	%b = load T, ptr addrspace(4) %pb, align 8
	%u = load T, ptr addrspace(4) %in, align 8
	BODY
	%to = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id
	store T %r, ptr addrspace(1) %to
	ret void
}`

// TestPairs checks that operations on two lanes are right, and take no more vector arithmetic than is listed.
func TestPairs(t *testing.T) {
	const shorts, halves, floats = "<4 x i16>", "<2 x half>", "<2 x float>"
	for _, c := range []struct{ cpu, typ, body, want string }{
		{"gfx900", shorts, "%r = sub T %a, %u", "v_pk_sub_u16 v_pk_sub_u16"},
		{"gfx900", shorts, "%p = mul T %a, splat (i16 -3); %r = add T %b, %p", "v_pk_mad_u16 v_pk_mad_u16"},
		{"gfx900", shorts, "%r = ashr T %a, <i16 1, i16 15, i16 4, i16 4>", "v_pk_ashrrev_i16 v_pk_ashrrev_i16"},
		{"gfx900", shorts, "%r = call T @llvm.sadd.sat(T %a, T splat (i16 30000))", "v_pk_add_i16 v_pk_add_i16"},
		{"gfx900", shorts, "%r = xor T %a, %b", "v_xor_b32 v_xor_b32"},
		{"gfx1100", "<2 x i16>", "%r = call T @llvm.abs(T %a, i1 false)", "v_pk_sub_i16 v_pk_max_i16"},
		{"gfx1100", "<2 x i16>", "%r = call T @llvm.umin(T %a, T splat (i16 15360))", "v_pk_min_u16"},
		{"gfx900", halves, "%r = fsub T %a, splat (half 2.0)", "v_pk_add_f16"},
		{"gfx900", halves, "%r = fmul T %a, <half 1.0, half 0.0>", "v_pk_mul_f16"},
		{"gfx900", halves, "%n = fneg T %b; %r = call T @llvm.fma(T %a, T %n, T %u)", "v_pk_fma_f16"},
		{"gfx900", halves, "%s = shufflevector T %b, T poison, <2 x i32> <i32 1, i32 1>; %r = fmul T %a, %s", "v_pk_mul_f16"},
		{"gfx900", halves, "%s = shufflevector T %a, T %b, <2 x i32> <i32 1, i32 2>; %r = fadd T %a, %s", "v_perm_b32 v_pk_add_f16"},
		{"gfx1200", halves, "%p = fadd T %a, %b; %r = call T @llvm.maxnum(T %p, T zeroinitializer)", "v_pk_add_f16 v_pk_max_num_f16"},
		{"gfx900", "<2 x bfloat>", "%r = call T @llvm.fabs(T %a)", "v_and_b32"},
		{"gfx942", floats, "%r = fsub T %a, %u", "v_pk_add_f32"},
		{"gfx942", floats, "%r = fmul T %a, splat (float 3.0)", "v_pk_mul_f32"},
		{"gfx942", floats, "%r = fmul T %a, <float 1.0, float 3.0>", "v_pk_mul_f32"},
		{"gfx942", floats, "%s = shufflevector T %b, T poison, <2 x i32> <i32 1, i32 1>; %r = fmul T %a, %s", "v_pk_mul_f32"},
		{"gfx950", floats, "%h = fptrunc T %a to <2 x bfloat>; %w = bitcast <2 x bfloat> %h to float; %r = insertelement T %b, float %w, i32 0", "v_cvt_pk_bf16_f32"},
	} {
		t.Run(c.cpu+" "+c.typ+" "+c.body, func(t *testing.T) {
			text := pairText(c.cpu, c.typ, strings.ReplaceAll(c.body, "; ", "\n"))
			agree(t, text, randomInput(t))
			_, code, _ := strings.Cut(must(gcntest.Compile(text, target.Defaults()))(t).Assembly, "global_load")
			var got []string
			for line := range strings.Lines(code) {
				// Moves and shifts are the harness's, for the address of the result.
				if name, _, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, "v_") &&
					!strings.HasPrefix(name, "v_mov") && !strings.HasPrefix(name, "v_lshlrev_b32") {
					got = append(got, strings.TrimSuffix(name, "_e32"))
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}

// randomPairs chains operations on vectors of i16 with the shuffles, selects and single elements that come between them.
func randomPairs(r *rand.Rand, lanes int) string {
	values, body := []string{"%a", "%b", "%u"}, "%odd = trunc i32 %id to i1\n"
	value := func() string { return values[max(r.IntN(len(values)), r.IntN(len(values)))] }
	list := func(element func() string) string {
		elements := make([]string, lanes)
		for k := range elements {
			elements[k] = element()
		}
		return "<" + strings.Join(elements, ", ") + ">"
	}
	operand := func() string {
		element := func() string { return fmt.Sprint("i16 ", []int{0, 1, -1, 64, -17, 0x3c00, 0x4000, -32768}[r.IntN(8)]) }
		return []string{list(element), "splat (" + element() + ")", value(), value(), value()}[r.IntN(5)]
	}
	oneOf := func(words string) string { all := strings.Fields(words); return all[r.IntN(len(all))] }
	for n := range 8 {
		step := []string{
			fmt.Sprintf("N = %s T %s, %s", oneOf("add sub mul and or xor"), operand(), value()),
			fmt.Sprintf("N = %s T %s, %s", oneOf("shl lshr ashr"), value(), list(func() string { return fmt.Sprint("i16 ", r.IntN(16)) })),
			fmt.Sprintf("N = call T @llvm.%s(T %s, T %s)", oneOf("smin umax sadd.sat usub.sat ssub.sat"), value(), operand()),
			fmt.Sprintf("N = shufflevector T %s, T %s, <%d x i32> %s", value(), operand(), lanes, list(func() string { return fmt.Sprint("i32 ", r.IntN(2*lanes)) })),
			fmt.Sprintf("N = select i1 %%odd, T %s, T %s", value(), operand()),
			fmt.Sprintf("N.e = extractelement T %s, i32 %d\nN.s = %s i16 N.e, 3\nN = insertelement T %s, i16 N.s, i32 %d",
				value(), r.IntN(lanes), oneOf("add lshr ashr"), value(), r.IntN(lanes)),
		}[r.IntN(6)]
		values = append(values, fmt.Sprintf("%%v%d", n))
		body += strings.ReplaceAll(step, "N", values[len(values)-1]) + "\n"
	}
	return body + "%p = add T %v7, %v6\n%r = sub T %p, %v4"
}

func FuzzPairs(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		lanes := 2 + r.IntN(3)
		cpu := []string{"gfx900", "gfx942", "gfx1100", "gfx1200"}[r.IntN(4)]
		agree(t, pairText(cpu, fmt.Sprintf("<%d x i16>", lanes), randomPairs(r, lanes)), randomInput(t))
	})
}

func pairText(cpu, typ, body string) string {
	return strings.NewReplacer("CPU", cpu, "T ", typ+" ", "T,", typ+",").Replace(strings.Replace(pairKernel, "BODY", body, 1))
}

func randomInput(t *testing.T) []byte {
	input := make([]byte, 1024)
	must(rand.NewChaCha8([32]byte{}).Read(input))(t)
	return input
}

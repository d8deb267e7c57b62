package ir_test

import (
	"fmt"
	"testing"

	"wavestep/ir"
	"wavestep/ir/parse"
)

func TestFold(t *testing.T) {
	for _, c := range []struct{ inst, want string }{
		{"add i8 200, 100", "44"},
		{"mul i128 18446744073709551616, 3", "55340232221128654848"},
		{"sdiv i8 -7, 2", "-3"},
		{"srem i8 -7, 2", "-1"},
		{"udiv i8 -7, 2", "124"},
		{"sdiv i8 -128, -1", "poison"},
		{"srem i8 -128, -1", "poison"},
		{"urem i8 1, 0", "poison"},
		{"ashr i8 -128, 7", "-1"},
		{"shl i8 1, 8", "poison"},
		{"add i8 poison, undef", "poison"},
		{"xor i8 undef, undef", "0"},
		{"or i8 undef, 1", "-1"},
		{"and i8 undef, -1", "undef"},
		{"mul i8 undef, 2", "0"},
		{"mul i8 undef, 3", "undef"},
		{"udiv i8 1, undef", "poison"},
		{"icmp slt i8 -1, 0", "true"},
		{"icmp ult i8 -1, 0", "false"},
		{"icmp uge i8 undef, 3", "true"},
		{"icmp eq ptr null, null", "true"},
		{"fadd half 0xH3C00, 0xH1000", "0xH3C00"},
		{"fdiv float 1.0, 0.0", "0x7FF0000000000000"},
		{"fmul double undef, 2.0", "0x7FF8000000000000"},
		{"fneg float 0.0", "-0.000000e+00"},
		{"fcmp une float 0x7FF8000000000000, 1.0", "true"},
		{"fcmp oge float -0.0, 0.0", "true"},
		{"sext i1 true to i70", "-1"},
		{"zext i8 undef to i16", "0"},
		{"fptoui float 255.5 to i8", "-1"},
		{"fptoui float 256.0 to i8", "poison"},
		{"fptosi float -0.5 to i8", "0"},
		{"uitofp i8 -1 to float", "2.550000e+02"},
		{"fptrunc double 1.0e10 to half", "0xH7C00"},
		{"bitcast <2 x i8> <i8 1, i8 2> to i16", "513"},
		{"bitcast float 1.0 to <2 x i16>", "<i16 0, i16 16256>"},
		{"udiv <2 x i8> splat (i8 6), <i8 3, i8 0>", "<i8 2, i8 poison>"},
		{"select <2 x i1> <i1 true, i1 false>, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer", "<i8 1, i8 0>"},
		{"select i1 false, ptr null, ptr @f", "@f"},
		{"extractelement <2 x i8> <i8 1, i8 2>, i32 2", "poison"},
		{"insertelement <2 x i8> poison, i8 1, i32 1", "<i8 poison, i8 1>"},
		{"shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> splat (i8 3), <3 x i32> <i32 2, i32 poison, i32 1>", "<i8 3, i8 poison, i8 2>"},
		{"insertvalue { i8, [2 x i8] } zeroinitializer, i8 5, 1, 1", `{ i8 0, [2 x i8] [i8 0, i8 5] }`},
		{`extractvalue [2 x i8] c"ab", 1`, "98"},
		{"insertvalue [1099511627776 x i8] zeroinitializer, i8 1, 0", "<nil>"},
		{"bitcast <65536 x i64> splat (i64 1) to <32768 x i128>", "<nil>"},
		{"add i8 %x, 1", "<nil>"},
		{"ptrtoint ptr @f to i64", "<nil>"},
		{"addrspacecast ptr null to ptr addrspace(5)", "<nil>"},
	} {
		module, err := parse.Module("fold.ll", "define void @f(i8 %x) {\n%r = "+c.inst+"\nret void\n}")
		if err != nil {
			t.Fatal(err)
		}
		f, err := module.Lookup(ir.Name{Text: "f"}).Body()
		if err != nil {
			t.Fatal(err)
		}
		inst := f.Entry().First()
		if got := fmt.Sprint(ir.Fold(inst.Props(), inst.Type(), inst.Operands()...)); got != c.want {
			t.Errorf("%s folds to %s, want %s", c.inst, got, c.want)
		}
	}
}

package backend_test

import (
	"errors"
	"strings"
	"testing"
)

func TestIntrinsicsWhoseVectorsDisagree(t *testing.T) {
	for _, call := range []string{
		"<2 x i32> @llvm.amdgcn.mul.u24(i32 %x, i32 2)",
		"<3 x half> @llvm.ldexp(<3 x half> undef, <2 x i8> undef)",
		"i32 @llvm.fptoui.sat(<2 x float> undef)",
	} {
		_, err := lower(t, "%v = call "+call+"; %r = add i32 %x, 1")
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "with the type") {
			t.Errorf("%s gives the error %v", call, err)
		}
	}
}

func TestInlineAssemblyInTheFramesRegisters(t *testing.T) {
	for lines, want := range map[string]string{
		`%r = call i32 asm sideeffect "", "={s1}"()`:         "in s1, which",
		`%r = call i32 asm sideeffect "", "=v,{s32}"(i32 7)`: "in s32, which",
		`%s = alloca i32, i32 %x, addrspace(5); store volatile i32 0, ptr addrspace(5) %s; %r = call i32 asm sideeffect "", "={s33}"()`: "in s33, which",
	} {
		if _, err := lower(t, lines); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v; want %q", lines, err, want)
		}
	}
	mustLower(t, `%r = call i32 asm sideeffect "", "={s33}"()`) // A leaf has no frame pointer.
}

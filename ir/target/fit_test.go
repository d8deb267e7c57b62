package target_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

const (
	ballot32 = "call i32 @llvm.amdgcn.ballot.i32(i1 true)"
	ballot64 = "call i64 @llvm.amdgcn.ballot.i64(i1 true)"
	laneID   = "call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)"
	dot      = "call i32 @llvm.amdgcn.sdot4(i32 1, i32 2, i32 3, i1 false)"
	gfx1100  = `"target-cpu"="gfx1100" "target-features"="+gfx11-insts,+wavefrontsize32"`
)

func TestAssumedAndForcedCPUsMustFit(t *testing.T) {
	for _, c := range []struct{ settings, attributes, body, want string }{
		{"", "", ballot64, "gfx900 (assumed)"},
		{"", `"target-features"="+16-bit-insts,+s-memtime-inst,-mai-insts"`, "", "gfx900 (assumed)"},
		{"", `"target-cpu"="gfx900"`, "", "gfx900"},
		{"mcpu=gfx942", "", dot, "gfx942"},
		{"", "", dot, "it uses @llvm.amdgcn.sdot4; name its CPU with --mcpu"},
		{"", "", "call void @usesDot()", "it uses @llvm.amdgcn.sdot4; name its CPU with --mcpu"},
		{"", `"target-features"="+mai-insts,+wavefrontsize32"`, "", "it uses +mai-insts, +wavefrontsize32; name its CPU with --mcpu"},

		{"retarget=gfx900", gfx1100, "", "gfx900"},
		{"retarget=gfx900", gfx1100, "call i32 @llvm.amdgcn.wavefrontsize()", "gfx900"},
		{"retarget=gfx1030", gfx1100, ballot32, "gfx1030"},
		{"retarget=gfx900", `"target-cpu"="gfx1100" "target-features"="+wavefrontsize64"`, ballot64, "gfx900"},
		{"retarget=gfx900", "", ballot64, "gfx900"},
		{"retarget=gfx900", gfx1100, ballot32, "waves of 32 lanes through @llvm.amdgcn.ballot.i32; compile its source for gfx900"},
		{"retarget=gfx900", gfx1100, laneID, "through @llvm.amdgcn.mbcnt.lo; compile its source for gfx900"},
		{"retarget=gfx900", gfx1100, `call void asm "s_mov_b32 exec_lo, 1", ""()`, "inline assembly that names exec_lo; compile its source for gfx900"},
		{"retarget=gfx900", `"target-features"="+wavefrontsize32"`, "", "through +wavefrontsize32; compile its source for gfx900"},
		{"retarget=gfx900", "", ballot32, "another wave size through @llvm.amdgcn.ballot.i32; compile its source for gfx900"},
		{"retarget=gfx1100 mcpu=gfx942", "", laneID, "waves of 64 lanes through @llvm.amdgcn.mbcnt.lo; compile its source for gfx1100"},
	} {
		module, err := parse.Module("t.ll", fmt.Sprintf(`define void @f() %s {
			%s
			ret void
		}
		define void @usesDot() alwaysinline {
			%s
			ret void
		}`, c.attributes, c.body, dot))
		if err != nil {
			t.Fatal(err)
		}
		options := target.Defaults()
		for setting := range strings.FieldsSeq(c.settings) {
			name, value, _ := strings.Cut(setting, "=")
			if err := options.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
		cpu, err := options.CPUFor(module.Lookup(ir.Name{Text: "f"}))
		refused := errors.Is(err, errors.ErrUnsupported) && strings.Contains(c.want, ";") && strings.HasSuffix(err.Error(), c.want)
		if err == nil && cpu.Label() != c.want || err != nil && !refused {
			t.Errorf("%+v: got %v, %v", c, cpu.Label(), err)
		}
	}
}

package cgp_test

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/passes/internal/cgp"
	"wavestep/passes/internal/passtest"
)

func TestFiles(t *testing.T) { passtest.Run(t, "amdgpu-codegenprepare") }

const inverseRoot = `define float @f(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %root = call contract float @llvm.sqrt.f32(float %x), !fpmath !0
  %q = fdiv contract float 1.0, %root, !fpmath !0
  ret float %q
}
!0 = !{float 2.5}`

func record(t *testing.T, skip map[trace.Decision]bool) (*ir.Function, *trace.Timeline) {
	t.Helper()
	module, err := parse.Module("test.ll", inverseRoot)
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Lookup(ir.Name{Text: "f"}).Body()
	if err != nil {
		t.Fatal(err)
	}
	rec, options := trace.NewRecorder(), target.Defaults()
	rec.Skip = skip
	f.Record(rec)
	if err := cgp.Run(f, &options); err != nil {
		t.Fatal(err)
	}
	return f, rec.Timeline()
}

func TestEventsNestUnderTheirCauses(t *testing.T) {
	_, timeline := record(t, nil)
	var got strings.Builder
	depth := map[trace.Seq]int{trace.NoEvent: -1}
	for _, event := range timeline.Events() {
		depth[event.Seq] = depth[event.Cause] + 1
		fmt.Fprintf(&got, "%s%v ", strings.Repeat(">", depth[event.Seq]), event.Kind)
	}
	const want = "visit " +
		"visit >rewrite >>insert >>replace >>dead.add >>dead.add " +
		"visit >dead.skip " +
		"dead.sweep >erase >replace >dead.sweep >>erase "
	if got.String() != want {
		t.Errorf("got  %s\nwant %s", &got, want)
	}
}

func TestSkippingARuleLetsTheNextOneFire(t *testing.T) {
	_, timeline := record(t, nil)
	skip := map[trace.Decision]bool{}
	for _, event := range timeline.Events() {
		if event.Kind == trace.Rewrite {
			skip[event.Decision()] = true
		}
	}
	f, _ := record(t, skip)
	if text := f.String(); strings.Contains(text, "amdgcn.rsq") || !strings.Contains(text, "amdgcn.rcp") || !strings.Contains(text, "amdgcn.sqrt") {
		t.Errorf("want rcp of sqrt, got\n%s", text)
	}
}

package command

import (
	"context"
	"strings"
	"testing"

	"wavestep/session/compilation"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// miscompiler is our compiler, but subtracts where it should add.
type miscompiler struct{ compiler.Compiler }

func (m *miscompiler) Work() (compiler.Work, error) {
	work, err := m.Compiler.Work()
	if err != nil {
		return work, err
	}
	var assembly strings.Builder
	_, err = work.Pipeline.WriteAssembly(&assembly, "", false)
	work.Foreign = &compiler.Foreign{Machine: true, Assembly: strings.ReplaceAll(assembly.String(), "s_add_i32", "s_sub_i32"),
		Blame: func(context.Context, int, []string) (view.Event, string, error) {
			return view.Event{Function: "k", Seq: 3}, "", nil
		}}
	return work, err
}

func TestRunTakesTheInputOfADifference(t *testing.T) {
	const text = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}`
	ours, err := compilation.Open(pipeline.Input{Name: "k.ll", Text: text}, pipeline.DefaultConfig())
	if err != nil {
		t.Fatal(err)
	}
	s, err := Open(t.Context(), &miscompiler{ours}, "")
	if err != nil {
		t.Fatal(err)
	}
	_, verdict, _ := strings.Cut(must(t, s, "check all"), "input:")
	input, _, _ := strings.Cut(strings.TrimSpace(verdict), "\n")
	if output := must(t, s, "run"); input == "" || !strings.Contains(output, "found the difference: "+input) {
		t.Errorf("the check's input is %q, and run says: %s", input, output)
	}
	if output := must(t, s, "break s_sub_i32", "continue"); !strings.Contains(output, "(hit)") {
		t.Errorf("the wrong instruction does not run: %s", output)
	}
	must(t, s, "leave")
	if s.View().Cursor() != 3 {
		t.Errorf("leave goes to event %d, and not to the check's", s.View().Cursor())
	}
}

func TestANewCommandTakesNoPrefixFromTheCompilation(t *testing.T) {
	s := openSample(t, "divergent-lanes")
	if output := must(t, s, "wa %n"); !strings.HasPrefix(output, "Watch 1") {
		t.Errorf("wa: %s", output)
	}
	if output := must(t, s, "run", "comp"); s.Execution() != nil {
		t.Errorf("comp in the execution: %s", output)
	}
}

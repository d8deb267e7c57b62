package inline_test

import (
	"fmt"
	"testing"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/passes/internal/inline"
	"wavestep/passes/internal/passtest"
)

func TestFiles(t *testing.T) { passtest.Run(t, "amdgpu-rewrite-out-arguments", "always-inline") }

func TestAChainThatDoublesStopsGrowing(t *testing.T) {
	text := "define i32 @f0(i32 %x) alwaysinline {\n%r = mul i32 %x, %x\nret i32 %r\n}\n"
	for level := range 40 {
		text += fmt.Sprintf(`define i32 @f%d(i32 %%x) alwaysinline {
  %%a = call i32 @f%d(i32 %%x)
  %%b = call i32 @f%[2]d(i32 %%a)
  ret i32 %%b
}
`, level+1, level)
	}
	module, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	bodies, total := map[*ir.Global]*ir.Function{}, 0
	for g := range module.Definitions() {
		if bodies[g], err = g.Body(); err != nil {
			t.Fatal(err)
		}
		inline.Run(bodies[g], func(callee *ir.Global) (*ir.Function, error) { return bodies[callee], nil })
		for range bodies[g].Insts() {
			total++
		}
	}
	// The first 16 levels double up to 32,768 instructions, and the rest add little.
	if total < 1<<16 || total > 1<<16+1024 {
		t.Errorf("the functions have %d instructions in all", total)
	}
}

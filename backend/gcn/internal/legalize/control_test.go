package legalize_test

import (
	"bytes"
	"strings"
	"testing"

	"wavestep/backend/internal/maze"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
)

func TestArbitraryControlFlow(t *testing.T) {
	for seed := range uint64(200) {
		module, err := parse.Module("maze.ll", maze.Kernel(seed))
		if err != nil {
			t.Fatal(err)
		}
		var results [2][]byte
		for i, bodies := range []ir.Bodies{(*ir.Global).Body, lowered} {
			result, err := interp.New(module, bodies, interp.Options{}).Run(maze.Launch(seed), launch.Limits{})
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			results[i] = result.Buffers[0]
		}
		if !bytes.Equal(results[0], results[1]) {
			t.Fatalf("seed %d: lowering changed the result of\n%s", seed, maze.Kernel(seed))
		}
	}
}

func lowerText(t *testing.T, text string) (*ir.Function, error) {
	t.Helper()
	module, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	return lowered(module.Lookup(ir.Name{Text: "f"}))
}

func TestEveryPathEndsAtOneReturn(t *testing.T) {
	f, err := lowerText(t, `
declare i32 @g()
define i32 @f(i32 %x, ptr addrspace(1) %p) personality ptr @g {
  switch i32 %x, label %calls [ i32 0, label %spins  i32 1, label %stops ]
spins:
  store volatile i32 1, ptr addrspace(1) %p
  br label %spins
stops:
  unreachable
calls:
  %r = invoke i32 @g() to label %returns unwind label %pad
returns:
  ret i32 %r
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}`)
	if err != nil {
		t.Fatal(err)
	}
	if text := f.String(); strings.Count(text, " ret ") != 1 || !strings.Contains(text, "call i32 @g()") || !strings.Contains(text, "store volatile") {
		t.Errorf("want one ret, the call and the endless loop in\n%s", text)
	}
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"the type fp128":          `define fp128 @f(fp128 %x) { ret fp128 %x }`,
		"vectors of integers":     `define void @f(<2 x i256> %x) { ret void }`,
		"more than 1024 bits":     `define i2048 @f() { ret i2048 0 }`,
		"more than 4096 scalars":  `define void @f(ptr %p) { store [5000 x i8] zeroinitializer, ptr %p  ret void }`,
		"4096 scalars, in: store": `define void @f(ptr %p) { store [4096 x [4096 x [4096 x {}]]] zeroinitializer, ptr %p  ret void }`,
		"alloca of 2^40 bytes":    `define ptr @f() { %a = alloca i32, i64 4611686018427387904  ret ptr %a }`,
		"instruction indirectbr":  "define void @f(ptr %p) { indirectbr ptr %p, [label %a]\na: ret void }",
	} {
		if _, err := lowerText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal of %s", err, want)
		}
	}
}

func TestLoadsAreForwardedOnlyWhereMemoryCannotHaveChanged(t *testing.T) {
	for between, loads := range map[string]int{
		"":                                      0,
		"store i32 2, ptr addrspace(1) %global": 0,
		"store i8 2, ptr addrspace(3) %p":       1,
		"store i32 2, ptr addrspace(3) %other":  0,
		"call void @llvm.amdgcn.s.barrier()":    1,
		`fence syncscope("workgroup") acquire`:  1,
	} {
		f, err := lowerText(t, `define i32 @f(ptr addrspace(3) noalias %p, ptr addrspace(3) %other, ptr addrspace(1) %global, i32 %x) {
			store i32 %x, ptr addrspace(3) %p
			`+between+`
			%a = load i32, ptr addrspace(3) %p
			%b = load i32, ptr addrspace(3) %p
			%sum = mul i32 %a, %b
			ret i32 %sum
		}`)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(f.String(), "= load"); got != loads {
			t.Errorf("with %q between, %d loads remain, want %d:\n%v", between, got, loads, f)
		}
	}
}

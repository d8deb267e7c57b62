package reduce

import (
	"context"
	"errors"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"wavestep/session/check"
	"wavestep/session/compilation"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

// brittle is a compiler that fails on a text with all of some words.
type brittle struct {
	compiler.Compiler
	fault error
}

func (b brittle) Fault() error { return b.fault }
func (b brittle) Close() error { return nil }

func failingOn(t *testing.T, words ...string) Job {
	t.Helper()
	text, err := os.ReadFile("testdata/everything.ll")
	if err != nil {
		t.Fatal(err)
	}
	return Job{Input: pipeline.Input{Name: "everything.ll", Text: string(text)},
		Compile: func(_ context.Context, in pipeline.Input) (compiler.Compiler, error) {
			for _, word := range words {
				if !strings.Contains(in.Text, word) {
					return brittle{fault: errors.New("another failure")}, nil
				}
			}
			return brittle{fault: errors.New("the failure")}, nil
		}}
}

var predecessors = regexp.MustCompile(` +; preds.*`)

func TestOnlyWhatMattersIsLeft(t *testing.T) {
	for _, test := range []struct {
		words []string
		want  string
	}{
		{[]string{"udiv"}, "define amdgpu_kernel void @k() {\nentry:\n  %0 = udiv i32 0, 0\n  ret void\n}\n"},
		{[]string{"nsw i32 %"}, "define internal i32 @helper(i32 %0) {\n  %2 = add nsw i32 %0, 5\n  ret i32 0\n}\n"},
		{[]string{"i32 2, label"}, "define amdgpu_kernel void @k() {\nentry:\n  switch i32 0, label %loop [\n    i32 2, label %done\n  ]\n\n" +
			"loop:\n  ret void\n\ndone:\n  ret void\n}\n"},
		{[]string{"!nontemporal", "\"wanted\""}, "define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {\nentry:\n" +
			"  store i32 0, ptr addrspace(1) %out, align 4, !nontemporal !9\n  ret void\n}\n\nattributes #0 = { \"wanted\" }\n\n!9 = !{i32 1}\n"},
	} {
		result, err := Run(t.Context(), failingOn(t, test.words...))
		if err != nil {
			t.Fatal(err)
		}
		if predecessors.ReplaceAllString(result.IR, "") != test.want {
			t.Errorf("for %q:\n%s\nwant:\n%s", test.words, result.IR, test.want)
		}
	}
}

func TestTheCoresDoNotMatter(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results []Result
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		result, err := Run(t.Context(), failingOn(t, "phi", "@helper(i32 %"))
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, *result)
	}
	if results[0] != results[1] {
		t.Errorf("on one core:\n%+v\non five:\n%+v", results[0], results[1])
	}
}

func TestAnInterruptionKeepsTheBest(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	job := failingOn(t, "udiv")
	var best string
	job.Improved = func(r *Result) error {
		best = r.IR
		if r.After.Instructions < r.Before.Instructions {
			interrupt()
		}
		return nil
	}
	result, err := Run(ctx, job)
	if !errors.Is(err, context.Canceled) || result.IR != best || !strings.Contains(best, "udiv") || !strings.Contains(best, "store") {
		t.Errorf("got %v with\n%s", err, result.IR)
	}
}

func TestAMiscompileStaysOne(t *testing.T) {
	config := pipeline.DefaultConfig()
	job := failingOn(t)
	job.Compile = func(_ context.Context, in pipeline.Input) (compiler.Compiler, error) {
		return compilation.Open(in, config)
	}
	if _, err := Run(t.Context(), job); !errors.Is(err, ErrSound) {
		t.Errorf("without a bug: %v", err)
	}
	if err := config.Set("bugs", "div-narrow-sign"); err != nil {
		t.Fatal(err)
	}
	result, err := Run(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	if s := result.Symptom; s.Kind != check.WrongResult || s.Pass != "amdgpu-codegenprepare" || result.After.Instructions != 4 {
		t.Errorf("%v\n%s", result, result.IR)
	}
}

func TestComplaintsAreComparedWithoutTheirParticulars(t *testing.T) {
	const running = "\n2. Running pass 'Select' on function "
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{"Cannot select: 0x1a: i32 = fold 0x2b, Constant:i32<9>" + running + "'@f'", "Cannot select: t7: i32 = fold t3, t4" + running + "'@g'", true},
		{"Cannot select: t7: i32 = fold t3", "Cannot select: t7: i32 = spin t3", false},
		{"Cannot select: t7: i32 = fold t3", "Cannot select: t7: i64 = fold t3", false},
		{"a.ll:3:9: in function f void (i32): no room for %x", "a.ll:1:2: in function g void (): no room for %7", true},
		{"LLVM crashed" + running + "'@f'", "LLVM crashed\n2. Running pass 'Allocate' on function '@f'", false},
	} {
		if same := gist(test.a) == gist(test.b); same != test.same {
			t.Errorf("%q and %q: same is %v", gist(test.a), gist(test.b), same)
		}
	}
}

func TestCommentsCommandNothing(t *testing.T) {
	result := Result{Symptom: Symptom{Kind: check.WrongResult, Function: "RUN: touch x", Problem: "one\nXFAIL: *\x1b"}}
	test := result.Test(Commands{Run: []string{"llc", "<", "%s"}, Check: []string{"wavestep", "check", "%s"}})
	if !strings.HasPrefix(test, "; RUN: llc < %s | FileCheck %s\n") || strings.Count(test, "RUN:") != 1 ||
		strings.Contains(test, "XFAIL:") || strings.Contains(test, "\x1b") {
		t.Error(test)
	}
}

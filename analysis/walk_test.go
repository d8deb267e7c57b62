package analysis

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/ir"
)

func TestAliasOfIndexes(t *testing.T) {
	for _, c := range []struct {
		x, y string // each an instruction that gives a number of bytes
		want Overlap
	}{
		{"add nsw i32 %i, 4", "add nsw i32 %i, 8", NoAlias},
		{"add nsw i32 %i, 4", "add nsw i32 %i, 6", PartialAlias},
		{"shl nsw i32 %i, 2", "mul nsw i32 %i, 4", MustAlias},
		{"add i32 %i, 4", "add nsw i32 %i, 4", MayAlias}, // the first may wrap before it is extended
		{"add nsw i32 %i, 4", "add nsw i32 %k, 8", MayAlias},
		{"shl i32 %i, 3", "or disjoint i32 %eights, 4", NoAlias},
		{"shl i32 %i, 3", "or disjoint i32 %eights, 6", MayAlias},
		{"shl i32 %i, 2", "or disjoint i32 %eights, 4", MayAlias},
		{"and i32 %i, 60", "add nsw i32 %small, 64", NoAlias},
		{"and i32 %i, 60", "add nsw i32 %small, 63", MayAlias},
		{"and i32 %i, 60", "sub nsw i32 64, %small", MayAlias},
	} {
		f := function(t, fmt.Sprintf(`define void @f(ptr %%p, i32 %%i, i32 %%k) {
  %%eights = shl i32 %%k, 3
  %%small = and i32 %%k, 255
  %%xi = %s
  %%yi = %s
  %%x = getelementptr i8, ptr %%p, i32 %%xi
  %%y = getelementptr i8, ptr %%p, i32 %%yi
  ret void
}`, c.x, c.y))
		x, y := Location{named[ir.Local](t, f, "x"), 4}, Location{named[ir.Local](t, f, "y"), 4}
		for _, pair := range [][2]Location{{x, y}, {y, x}} {
			if got, why := NewAliasing(f).Alias(pair[0], pair[1]); got != c.want {
				t.Errorf("%s and %s: %v because %s; want %v", c.x, c.y, got, why, c.want)
			}
		}
	}
}

func TestPlacesOfAKernel(t *testing.T) {
	f := function(t, `@dynamic = external addrspace(3) global [0 x i32]
@other = external addrspace(3) global [0 x i32]
@static = addrspace(3) global i32 poison
define amdgpu_kernel void @f(ptr %p, ptr %q, ptr addrspace(3) %lds) {
  %flat = load i32, ptr %p, !alias.scope !{!1}
  %outside = load i32, ptr %q, !noalias !{!1}
  %unrelated = load i32, ptr %q, !noalias !{!2}
  %local = load i32, ptr addrspace(3) %lds
  %first = load i32, ptr addrspace(3) @dynamic
  %second = load i32, ptr addrspace(3) @other
  %third = load i32, ptr addrspace(3) @static
  ret void
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}`)
	a := NewAliasing(f)
	for pair, want := range map[[2]string]bool{
		{"flat", "outside"}: false, {"flat", "unrelated"}: true, {"flat", "local"}: false,
		{"first", "second"}: true, {"first", "third"}: false, {"local", "first"}: true,
	} {
		if got, why := a.PlaceOf(named[*ir.Inst](t, f, pair[0])).MayAlias(a.PlaceOf(named[*ir.Inst](t, f, pair[1]))); got != want {
			t.Errorf("%v: may alias is %v (%s)", pair, got, why)
		}
	}
}

// An offset keeps two accesses apart only while their indexes are from one iteration.
func TestAnEarlierIterationClobbers(t *testing.T) {
	f := function(t, `define void @f(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %here = getelementptr i32, ptr %p, i64 %i
  %ahead = getelementptr i32, ptr %p, i64 %next
  store i32 0, ptr %ahead
  %v = load i32, ptr %here
  br i1 %c, label %loop, label %done
done:
  ret void
}`)
	got := events(f, func() { NewMemDep(NewCFG(f)).SinceEntry(named[*ir.Inst](t, f, "v")) })
	want := `memdep.query a read of the 4 bytes at %here, from the entry to %v: Clobber, the store to %ahead, on some paths
alias.query NoAlias: the store to %ahead leaves alone the 4 bytes at %here; their offsets in one object keep them apart
alias.query MayAlias: the store to %ahead may write the 4 bytes at %here; their indexes into one object may meet
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestWalksKeepToTheirLimits(t *testing.T) {
	const apart, elsewhere = "store i32 0, ptr addrspace(1) %apart\n", "store i32 0, ptr addrspace(3) %lds\n"
	chain := func(n int) (text string) {
		for i := range n {
			text += fmt.Sprintf("br label %%b%d\nb%[1]d:\n", i)
		}
		return text
	}
	for between, want := range map[string]Dependence{
		strings.Repeat(apart, maxScan-1): Def, strings.Repeat(apart, maxScan): Unknown,
		strings.Repeat(elsewhere, 2*maxScan): Def,
		chain(maxBlocks):                     Def, chain(maxBlocks + 1): Unknown,
	} {
		f := function(t, "define void @f(ptr addrspace(1) %p, ptr addrspace(1) noalias %apart, ptr addrspace(3) %lds) {\n"+
			"store i32 1, ptr addrspace(1) %p\n"+between+"%v = load i32, ptr addrspace(1) %p\nret void\n}")
		if got := NewMemDep(NewCFG(f)).Before(named[*ir.Inst](t, f, "v")); got.Answer != want {
			t.Errorf("after %d lines like %.40q: %v; want %v", strings.Count(between, "\n"), between, got, want)
		}
	}
}

package analysis

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/ir"
)

func TestAlias(t *testing.T) {
	f := function(t, `define void @f(ptr %a, ptr %b, ptr noalias %only, ptr addrspace(3) %lds, ptr addrspace(1) %global, ptr addrspace(4) %constant, i1 %c, i64 %i) {
  %kept = alloca [4 x i32]
  %leaked = alloca i32
  store ptr %leaked, ptr %a
  %loaded = load ptr, ptr %b
  %a2 = getelementptr i8, ptr %a, i64 2
  %a4 = getelementptr i32, ptr %a, i64 1
  %back = getelementptr i8, ptr %a4, i64 -4
  %ai = getelementptr i32, ptr %a, i64 %i
  %either = select i1 %c, ptr %kept, ptr %leaked
  ret void
}`)
	for _, c := range []struct {
		x, y string
		want Overlap
	}{
		{"a", "b", MayAlias}, {"a", "only", NoAlias}, {"a", "kept", NoAlias}, {"kept", "leaked", NoAlias},
		{"a", "back", MustAlias}, {"a", "a2", PartialAlias}, {"a", "a4", NoAlias}, {"a", "ai", MayAlias},
		{"loaded", "kept", NoAlias}, {"loaded", "leaked", MayAlias}, {"loaded", "only", NoAlias},
		{"either", "a", NoAlias}, {"either", "kept", MayAlias},
		{"lds", "global", NoAlias}, {"constant", "global", MayAlias}, {"lds", "a", MayAlias},
	} {
		x, y := Location{named[ir.Local](t, f, c.x), 4}, Location{named[ir.Local](t, f, c.y), 4}
		for _, pair := range [][2]Location{{x, y}, {y, x}} {
			if got, why := NewAliasing(f).Alias(pair[0], pair[1]); got != c.want {
				t.Errorf("%v and %v: %v because %s; want %v", pair[0], pair[1], got, why, c.want)
			}
		}
	}
}

func TestAliasThroughALongChain(t *testing.T) {
	for steps, want := range map[int]Overlap{60: NoAlias, 200: MayAlias} {
		text := "define void @f(ptr noalias %p0, ptr %q, i64 %i) {\n"
		for i := range steps {
			text += fmt.Sprintf("%%p%d = getelementptr i8, ptr %%p%d, i64 %%i\n", i+1, i)
		}
		f := function(t, text+"ret void\n}")
		if got, why := NewAliasing(f).Alias(Location{f.Entry().Last().Prev(), 1}, Location{f.Args()[1], 1}); got != want {
			t.Errorf("after %d steps: %v because %s; want %v", steps, got, why, want)
		}
	}
}

func TestDependence(t *testing.T) {
	const store = "store i32 1, ptr %p\n"
	for _, c := range []struct {
		body        string
		read, write Dependence
	}{
		{"", NonFuncLocal, NonFuncLocal},
		{store + "br label %next\nnext:", NonLocal, NonLocal},
		{store, Def, Def},
		{"store i32 2, ptr %q", Clobber, Clobber},
		{"store i32 2, ptr %apart", NonFuncLocal, NonFuncLocal},
		{"load i32, ptr %q", NonFuncLocal, Def},
		{"load atomic i32, ptr %apart acquire, align 4", Clobber, Clobber},
		{"fence release", NonFuncLocal, Clobber},
		{"call void @g(ptr null)", Clobber, Clobber},
		{"call void @g(ptr %q) memory(read)", NonFuncLocal, Clobber},
		{"call void @g(ptr %apart) memory(argmem: readwrite)", NonFuncLocal, NonFuncLocal},
		{"call void @llvm.memcpy(ptr %apart, ptr %p, i64 4, i1 false)", NonFuncLocal, Clobber},
		{store + strings.Repeat("add i32 1, 2\n", 97), Def, Def},
		{store + strings.Repeat("add i32 1, 2\n", 98), Unknown, Unknown},
	} {
		f := function(t, "define void @f(ptr %p, ptr %q, ptr noalias %apart) {\n"+c.body+"\nret void\n}\ndeclare void @g(ptr)")
		for access, want := range map[ir.Access]Dependence{ir.Reads: c.read, ir.Writes: c.write} {
			if got := NewAliasing(f).QueryDependence(Location{f.Args()[0], 4}, access, f.LastBlock().Last()); got.Answer != want {
				t.Errorf("after %.60q, %v; want %v", c.body, got, want)
			}
		}
	}
}

func TestDependenceReportsWhatItLookedAt(t *testing.T) {
	f := function(t, `define void @f(ptr %p, ptr noalias %q) {
entry:
  store i32 1, ptr %p
  %v = load i32, ptr %q
  %w = add i32 %v, 1
  ret void
}`)
	got := events(f, func() { NewAliasing(f).QueryDependence(Location{f.Args()[0], 4}, ir.Reads, f.Entry().Last()) })
	want := `memdep.query a read of the 4 bytes at %p, before the ret in %entry: Def, the store to %p
alias.query NoAlias: %v leaves alone the 4 bytes at %p; one is a noalias or byval argument
alias.query MustAlias: the store to %p writes the 4 bytes at %p; they are the same address
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

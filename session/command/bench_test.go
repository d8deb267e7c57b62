package command

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// longFunction returns a function of so many blocks, each with a multiply to rewrite.
func longFunction(blocks int) string {
	var text strings.Builder
	text.WriteString("define i32 @f(i32 %v0, i32 %limit) {\n  br label %b0\n")
	for i := range blocks {
		fmt.Fprintf(&text, `b%[1]d:
  %%low%[1]d = and i32 %%v%[1]d, 4095
  %%square%[1]d = mul i32 %%low%[1]d, %%low%[1]d
  %%mixed%[1]d = xor i32 %%square%[1]d, %%limit
  %%v%[2]d = add i32 %%mixed%[1]d, %[1]d
  br label %%b%[2]d
`, i, i+1)
	}
	fmt.Fprintf(&text, "b%[1]d:\n  ret i32 %%v%[1]d\n}\n", blocks)
	return text.String()
}

// screenful words as many rows around the current one as a pane shows.
func screenful[T any](list view.List[T]) {
	const half = 15
	for i := max(list.Current-half, 0); i < min(list.Current+half, list.Len); i++ {
		list.At(i)
	}
}

// BenchmarkStep takes one step and fetches what the seven panes then show.
func BenchmarkStep(b *testing.B) {
	for _, pass := range []string{"codegenprepare", "select", "combine", "allocate"} {
		for _, blocks := range []int{20, 200, 2000, 20000} {
			b.Run(fmt.Sprintf("%s/%d", pass, blocks), func(b *testing.B) {
				s := openText(b, longFunction(blocks), pipeline.DefaultConfig())
				must(b, s, "goto "+pass, "step")
				for i := 0; b.Loop(); i++ {
					must(b, s, []string{"step", "rev step"}[i/50%2])
					v := s.View()
					screenful(v.Listing(v.Focus()).List)
					screenful(v.Events())
					screenful(v.DeadVals())
					screenful(v.MemDep(view.Ref{}).Scanned)
					screenful(v.Tree(view.Dominators, view.Ref{}))
					screenful(v.Asm(view.Ref{}))
					v.Pressure()
				}
			})
		}
	}
}

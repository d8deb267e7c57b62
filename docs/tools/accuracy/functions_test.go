package main

import (
	"strings"
	"testing"
)

func TestOnlyNamesAndNumbersAreSetAside(t *testing.T) {
	const module = `define float @f(float %a, float %b) #0 {
entry:
  br label %next

next:                                             ; preds = %entry
  %q = fdiv afn float %a, %b, !fpmath !0
  ret float %q
}

attributes #0 = { nounwind }
!0 = !{float 2.5}
`
	original := functionsOf(module)["f"]
	for _, c := range []struct {
		edits []string
		equal bool
	}{
		{[]string{"%q", "%7", "next", "later", "entry:\n", ""}, true},
		{[]string{"!0", "!4", "#0", "#2"}, true},
		{[]string{"float %a, %b", "float %b, %a"}, false},
		{[]string{"afn ", ""}, false},
		{[]string{"2.5", "1.0"}, false},
		{[]string{"nounwind", "noinline"}, false},
	} {
		if edited := functionsOf(strings.NewReplacer(c.edits...).Replace(module))["f"]; (edited == original) != c.equal {
			t.Errorf("after the edits %q, equal should be %v:\n%s\n%s", c.edits, c.equal, original, edited)
		}
	}
}

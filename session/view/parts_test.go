package view

import "testing"

func TestADiffUnderlinesWhatChanged(t *testing.T) {
	diff := NewDiff("pass", "%5 = ADD %1.sub0, 4\nNOP\n", "WAIT 0\n%5 = ADD %12.sub0, 4, clamp\nNOP\n")
	diff.Underlined = true
	const want = `pass:
@@ -1,2 +1,3 @@
-%5 = ADD %1.sub0, 4
?         ^^
+WAIT 0
+%5 = ADD %12.sub0, 4, clamp
?         ^^^        ^^^^^^^
 NOP
`
	if got := diff.String(); got != want {
		t.Errorf("got\n%s", got)
	}
	if gone, come := ChangedParts("store i32 %x, ptr %p", "br label %exit"); gone != nil || come != nil {
		t.Errorf("unlike lines have the parts %v and %v", gone, come)
	}
}

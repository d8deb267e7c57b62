package code

import (
	"fmt"
	"testing"
)

func TestOrderIsChecked(t *testing.T) {
	pipeline := Pipeline[int]{NewStep[int]("select", "", nil), NewStep[int]("emit", "", nil)}
	for constraint, want := range map[Constraint]string{
		{"select", "emit", ""}:           "<nil>",
		{"emit", "select", "it says so"}: "emit must run before select: it says so",
		{"select", "spill", ""}:          "a constraint names spill, which is no stage",
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); got != want {
					t.Errorf("%v: got %s, want %s", constraint, got, want)
				}
			}()
			pipeline.Ordered([]Constraint{constraint})
		}()
	}
}

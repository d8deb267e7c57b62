package ir

import (
	"reflect"
	"testing"
)

// A field that equal overlooked would leak from one instruction to another.
func TestPropsThatDifferInAnyFieldAreNotShared(t *testing.T) {
	full := reflect.ValueOf(Props{Sub, IntEQ, RMWAdd, Acquire, Acquire, true, NSW, 4, I32, "agent", []int{1}, &CallSite{}, Attachments{{DebugLocation, &Node{}}}})
	for k := range full.NumField() {
		var r room
		plain, other := Props{Op: Add}, Props{Op: Add}
		reflect.ValueOf(&other).Elem().Field(k).Set(full.Field(k))
		first := r.share(&plain)
		if got := r.share(&other); got == first || !reflect.DeepEqual(*got, other) {
			t.Errorf("%s is lost", full.Type().Field(k).Name)
		}
		if r.share(&plain) != first {
			t.Errorf("equal props are not shared after a different %s", full.Type().Field(k).Name)
		}
	}
}

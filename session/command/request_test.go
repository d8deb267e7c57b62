package command

import (
	"reflect"
	"testing"

	"wavestep/session/debugger"
	"wavestep/session/view"
)

// A transcript has only the lines, so a replay depends on this.
func TestARequestDoesWhatItsLineDoes(t *testing.T) {
	keyed, typed := openSample(t, "out-args"), openSample(t, "out-args")
	both := func(request Request) {
		t.Helper()
		got := keyed.Run(t.Context(), request).Record
		if want := typed.Do(t.Context(), got.Command).Record; !reflect.DeepEqual(got, want) || got.Error != "" {
			t.Fatalf("the request gives %+v, and its line %+v", got, want)
		}
	}
	both(TurnTo(keyed.Functions()[1]))
	for _, request := range []Request{Plain("next"), Reversed("step"), GotoEdge(debugger.Forward), GotoEdge(debugger.Backward), Goto(3), WhyPeak()} {
		both(request)
	}
	for _, pass := range keyed.View().Passes() {
		both(GotoPass(pass))
		var lines []view.Ref
		for _, line := range keyed.View().Listing(view.Ref{}).All() {
			if line.Ref != (view.Ref{}) {
				lines = append(lines, line.Ref)
			}
		}
		for _, line := range lines[:min(len(lines), 3)] {
			for _, request := range []Request{Why(line), ToggleBreakpoint(line), Watch(line), Plain(Breakpoints), ToggleBreakpoint(line)} {
				both(request)
			}
		}
	}
}

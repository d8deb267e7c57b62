package trace_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"wavestep/ir/trace"
)

func outline(t *trace.Timeline) []string {
	var lines []string
	for _, e := range t.Events() {
		lines = append(lines, fmt.Sprintf("%d<%d %v %v", e.Seq, e.Cause, e.Kind, e.Detail()))
	}
	return lines
}

var subject = trace.Ref{Space: trace.IRValue, ID: 1}

// double tries a rule that asks a question, and doubles n if it is small.
func double(rec *trace.Recorder, n *int) bool {
	try := rec.Try("double", subject)
	defer try.End()
	rec.Say(trace.BitsQuery, subject, "n is %d", *n)
	switch {
	case *n == 0:
		return false
	case *n > 2:
		return try.Decline("too large")
	case !try.Fire("small"):
		return false
	}
	rec.Say(trace.Replace, subject, "doubles")
	trace.Set(rec, n, 2**n)
	return true
}

func run(rec *trace.Recorder, n *int) error {
	return rec.RunPass("p", "doubles", func() error {
		for double(rec, n) {
		}
		return nil
	})
}

func TestVerdictsComeBeforeTheQueriesTheyRestOn(t *testing.T) {
	for start, want := range map[int][]string{
		0: {"0<-1 pass.begin p: doubles", "1<0 pass.end p changed nothing"},
		2: {"0<-1 pass.begin p: doubles", "1<0 rewrite small", "2<1 bits.query n is 2", "3<1 replace doubles",
			"4<0 decline too large", "5<4 bits.query n is 4", "6<0 pass.end p is done"},
	} {
		rec := trace.NewRecorder()
		if err := run(rec, &start); err != nil {
			t.Fatal(err)
		}
		if got := outline(rec.Timeline()); !slices.Equal(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
}

func TestTheCursorUndoesAndRedoes(t *testing.T) {
	rec, n := trace.NewRecorder(), 1
	if err := run(rec, &n); err != nil {
		t.Fatal(err)
	}
	timeline := rec.Timeline()
	for _, step := range []struct {
		to   trace.Seq
		want int
	}{{trace.NoEvent, 1}, {6, 4}, {2, 1}, {3, 2}, {5, 2}, {9, 4}} {
		timeline.Goto(step.to)
		if n != step.want {
			t.Errorf("at %d, n is %d, want %d", step.to, n, step.want)
		}
	}
	seen := 0
	timeline.At(0, func() { seen = n })
	if seen != 1 || n != 4 || timeline.Cursor() != 9 {
		t.Errorf("At saw %d, and left %d with the cursor at %d", seen, n, timeline.Cursor())
	}
}

func TestASkippedDecisionChangesNothing(t *testing.T) {
	rec, n := trace.NewRecorder(), 1
	rec.Skip = map[trace.Decision]bool{{Pass: "p", Rule: "double", Subject: subject}: true}
	if err := run(rec, &n); err != nil {
		t.Fatal(err)
	}
	if got := outline(rec.Timeline())[1]; n != 1 || got != "1<0 decline skipped on request; it would have fired: small" {
		t.Errorf("n is %d after %q", n, got)
	}
}

func TestWithoutARecorderTheWorkIsTheSame(t *testing.T) {
	n := 1
	if err := run(nil, &n); err != nil || n != 4 {
		t.Errorf("got %d and %v, want 4", n, err)
	}
}

func TestAFailureEndsThePassWithAnError(t *testing.T) {
	rec, failure := trace.NewRecorder(), errors.New("stuck")
	err := rec.RunPass("p", "fails", func() error {
		rec.Begin(trace.Visit, subject, nil)
		return failure
	})
	want := []string{"0<-1 pass.begin p: fails", "1<0 visit the pass stopped before this had an outcome", "2<0 error stuck"}
	if got := outline(rec.Timeline()); err != failure || !slices.Equal(got, want) {
		t.Errorf("got %v and %q", err, got)
	}
}

// shift is an edit that names a line.
type shift struct{ by int }

func (s shift) Apply(n *int) shift {
	*n += s.by
	return shift{-s.by}
}

func (s shift) Places(*int) (trace.Ref, trace.Reach) {
	return trace.Ref{Space: trace.IRValue, ID: trace.ID(max(s.by, -s.by))}, trace.OneLine
}

func TestEditsOfSeveralTypesStayInOrder(t *testing.T) {
	rec, n, other := trace.NewRecorder(), 0, 0
	want := []int{0}
	for step := 1; step <= 3000; step++ {
		rec.Say(trace.Replace, subject, "step %d of %v", step, []string{"many"})
		trace.Do(rec, &n, shift{step})
		trace.Do(rec, &other, shift{step})
		trace.Set(rec, &n, n*3%1009)
		want = append(want, n)
	}
	timeline := rec.Timeline()
	for _, to := range []trace.Seq{2047, 0, 1024, 2999, trace.NoEvent, 9} {
		if timeline.Goto(to); n != want[to+1] || other != int(to+1)*int(to+2)/2 {
			t.Errorf("at %d, got %d and %d", to, n, other)
		}
	}
	if got := timeline.Event(2500).Detail().String(); got != "step 2501 of [many]" {
		t.Errorf("got %q", got)
	}
	for seq, want := range map[trace.Seq][]trace.ID{7: {0, 10, 10, 0, 9, 9}, 9: nil, 10: {11, 11, 0}} {
		var got []trace.ID
		for line := range timeline.PlacedSince(timeline.VersionAt(seq)) {
			got = append(got, line.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("between events 9 and %d, got %v, want %v", seq, got, want)
		}
	}
}

package pipeline

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"wavestep/ir"
	"wavestep/ir/trace"
	"wavestep/samples"
)

func open(t *testing.T, text string, settings ...string) (*Pipeline, []*ir.Global) {
	t.Helper()
	config := DefaultConfig()
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if err := config.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	p, err := Open(Input{"test.ll", text}, config)
	if err != nil {
		t.Fatal(err)
	}
	functions, _ := p.Functions("")
	return p, functions
}

func TestTarget(t *testing.T) {
	const plain, tuned = "define void @f() { ret void }", `define void @f() "target-cpu"="gfx803" { ret void }`
	for _, c := range []struct{ text, settings, want string }{
		{plain, "", "gfx900"},
		{plain, "mcpu=gfx1030", "gfx1030"},
		{plain, "mtriple=r600--", "redwood"},
		{tuned, "mcpu=gfx1030", "gfx803"},
		{tuned, "retarget=gfx900", "gfx900"},
		{"; RUN: llc -mtriple=amdgcn -mcpu=gfx942 < %s\n; RUN: llc -mcpu=gfx1100\n" + plain, "", "gfx942"},
		{"; RUN: llc -mtriple=amdgcn \\\r\n; RUN:   --mcpu gfx942\r\n" + plain, "", "gfx942"},
		{"; RUN: llc -mcpu=gfx942\n" + plain, "mcpu=gfx803", "gfx803"},
		{"; RUN: llc -march=r600 < %s\n" + plain, "", "redwood"},
		{"; RUN: llc -march=r600 -mcpu=cayman\n" + plain, "mtriple=amdgcn--", "gfx900"},
		{"; RUN: llc -march=r600\ntarget triple = \"amdgcn--\"\n" + plain, "", "gfx900"},
		{"target triple = \"r600--\"\n" + plain, "", "redwood"},
	} {
		p, functions := open(t, c.text, strings.Fields(c.settings)...)
		if cpu, err := p.Options().CPUFor(functions[0]); err != nil || cpu.Name != c.want {
			t.Errorf("%q with %q: %v, %v; want %s", c.text, c.settings, cpu, err, c.want)
		}
	}
}

func TestRecursionNeitherWaitsNorDependsOnOrder(t *testing.T) {
	const ring = 6
	var text string
	for i := range ring {
		text += fmt.Sprintf(`define void @f%d(ptr addrspace(5) %%out, i32 %%x) alwaysinline {
  %%y = call i32 @leaf(i32 %%x)
  call void @f%d(ptr addrspace(5) %%out, i32 %%y)
  ret void
}
`, i, (i+1)%ring)
	}
	text += "define i32 @leaf(i32 %x) alwaysinline {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n"
	var want string
	for first := range ring {
		p, functions := open(t, text, "enable-ipra=1")
		var workers sync.WaitGroup
		for i := range 3 {
			workers.Go(func() {
				if _, err := p.Compile(functions[(first+2*i)%ring]); err != nil {
					t.Error(err)
				}
			})
		}
		workers.Wait()
		var got strings.Builder
		if _, err := p.WriteAssembly(&got, "", false); err != nil {
			t.Fatal(err)
		}
		if first == 0 {
			want = got.String()
		}
		if got.String() != want || strings.Contains(want, "leaf@") {
			t.Fatalf("starting at @f%d gives:\n%s", first, &got)
		}
	}
}

func TestOnlyBodiesToInlineAreKept(t *testing.T) {
	p, functions := open(t, `
define void @caller(ptr %p) {
  call void @plain(ptr %p)
  call void @forced(ptr %p) alwaysinline
  ret void
}
define void @plain(ptr %p) { ret void }
define void @forced(ptr %p) { ret void }`)
	f, err := p.Body(functions[0])
	if err != nil || strings.Contains(f.String(), "@forced") {
		t.Fatalf("%v\n%v", err, f)
	}
	for key, entry := range p.bodies.entries {
		if body, _ := entry(); (body != nil) != (key.callee == functions[2]) {
			t.Errorf("for %v the pipeline holds %v", key.callee, body)
		}
	}
}

func state(run *Run) string {
	text := run.Function.String()
	if run.Machine != nil {
		for _, f := range run.Machine.Functions() {
			text += f.String()
		}
	}
	return text
}

// The limit on events stops a run for good, so its state owes nothing to undoing.
func TestRewindingEqualsStoppingThere(t *testing.T) {
	for _, name := range []string{"rsq", "inline", "divergent-loop", "spills", "calls"} {
		sample, _ := samples.Lookup(name)
		p, functions := open(t, sample.Text)
		whole, err := p.Record(t.Context(), functions[0], nil)
		if err != nil || whole.Err != nil {
			t.Fatal(err, whole)
		}
		compared, stops := 0, 40
		for i := range stops {
			seq := trace.Seq((stops - 1 - i) * (whole.Timeline.Len() - 1) / stops)
			p.config.MaxEvents = seq + 1
			stopped, err := p.Record(t.Context(), functions[0], nil)
			if err != nil {
				t.Fatal(err)
			}
			if last := stopped.Timeline.Event(stopped.Timeline.Cursor()); last.Kind != trace.Failure || !strings.Contains(last.Detail().String(), "the limit of a timeline") {
				t.Fatalf("%s: past the limit, the last event is %v: %v", name, last.Kind, last.Detail())
			}
			// A stop at an attempt that would have left no event comes early, and one
			// between stages may come before the machine IR is handed over.
			whole.Timeline.Goto(seq)
			if whole.Timeline.Version() != stopped.Timeline.Version() || stopped.Machine == nil && len(whole.Machine.Functions()) > 0 {
				continue
			}
			compared++
			if state(whole) != state(stopped) {
				t.Fatalf("%s rewound to event %d:\n%s\nstopped there:\n%s", name, seq, state(whole), state(stopped))
			}
		}
		if compared < stops/2 {
			t.Errorf("%s: only %d of %d stops could be compared", name, compared, stops)
		}
	}
}

func TestRecordingChangesNoCode(t *testing.T) {
	for _, sample := range samples.All() {
		p, functions := open(t, sample.Text)
		for _, g := range functions {
			run, err := p.Record(t.Context(), g, nil)
			if err != nil {
				t.Fatal(err)
			}
			plain, err := p.Compile(g)
			if fmt.Sprint(err) != fmt.Sprint(run.Err) {
				t.Fatalf("%s: recorded %v, unrecorded %v", sample.Name, run.Err, err)
			}
			for i, code := range run.Code {
				if fmt.Sprint(code.Lines) != fmt.Sprint(plain.Functions[i].Lines) {
					t.Errorf("%s: the code of %v differs when it is recorded", sample.Name, code.Global)
				}
			}
		}
	}
}

func TestASkipInACalleeReachesItsCallers(t *testing.T) {
	sample, _ := samples.Lookup("out-args")
	p, functions := open(t, sample.Text)
	callsBody := func(p *Pipeline) bool {
		f, err := p.Body(functions[1])
		return err == nil && strings.Contains(f.String(), "@locate.body")
	}
	run, _ := p.Record(t.Context(), functions[0], nil)
	skipping := p
	for _, e := range run.Timeline.Events() {
		if e.Rule == "out-argument" {
			skipping = skipping.Skipping(functions[0], e.Decision())
		}
	}
	if !callsBody(p) || callsBody(skipping) {
		t.Errorf("the kernel calls the split body: %v without the skips, %v with them", callsBody(p), callsBody(skipping))
	}
}

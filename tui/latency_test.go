package tui

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"wavestep/ir/launch"
	"wavestep/ir/target"
	"wavestep/session"
	"wavestep/session/execution"
	"wavestep/session/pipeline"
)

var (
	keysInput  = flag.String("input", "testdata/column.ll", "the `file` that BenchmarkKeys opens")
	keysCPU    = flag.String("mcpu", "", "the `CPU`, if the file names none")
	keysLLVM   = flag.Bool("llvm", false, "measure the timeline of llc")
	keysLaunch = flag.String("launch", "", "a launch `file` for it, with which its execution is measured too")
)

// stopwatch notes the time of each key with its redraw.
type stopwatch struct {
	*user
	times []time.Duration
	worst map[string]keyTime // by key
}

type keyTime struct {
	time.Duration
	what string
}

func (s *stopwatch) keys(place, keys string) {
	for key := range strings.FieldsSeq(keys) {
		start := time.Now()
		s.between = func() {
			s.View()
			took := time.Since(start)
			s.times, start = append(s.times, took), time.Now()
			if took > s.worst[key].Duration {
				s.worst[key] = keyTime{took, fmt.Sprintf("%s in %s, %s", key, paneNames[s.debugger().focus].title, place)}
			}
		}
		s.press(key).between()
		s.between = nil
	}
}

// everyPane presses the keys that move, and then in each pane those that select, explain and change the view.
func (s *stopwatch) everyPane(place, moves, views string) {
	s.keys(place, moves)
	for n := range s.debugger().session.Panes() {
		s.keys(place, fmt.Sprint(n+1, " s j pgdown w esc G k g z S z esc ", views, " esc"))
	}
}

func (s *stopwatch) report(b *testing.B) {
	slices.Sort(s.times)
	for name, rank := range map[string]int{"median": 50, "p99": 99, "worst": 100} {
		b.ReportMetric(s.times[(len(s.times)-1)*rank/100].Seconds()*1000, name+"-ms")
	}
	slowest := slices.SortedFunc(maps.Values(s.worst), func(x, y keyTime) int { return cmp.Compare(y.Duration, x.Duration) })
	for _, k := range slowest[:8] {
		b.Log(k.Round(time.Millisecond/10), k.what)
	}
}

// BenchmarkKeys measures keys in every pane at 160×45: in the middle of each pass, and at four places of an execution.
func BenchmarkKeys(b *testing.B) {
	var options session.Options
	options.Config = pipeline.DefaultConfig()
	options.UseLLVM = *keysLLVM
	if *keysCPU != "" {
		cpu, err := target.Lookup(*keysCPU)
		if err != nil {
			b.Fatal(err)
		}
		options.Config.Options.CPU = cpu
	}
	var launches []launch.Launch
	if *keysLaunch != "" {
		text, err := os.ReadFile(*keysLaunch)
		if err == nil {
			launches, err = launch.Parse(*keysLaunch, string(text))
		}
		if err != nil {
			b.Fatal(err)
		}
		options.Function = launches[0].Kernel
	}
	opened, err := session.Open(b.Context(), *keysInput, options)
	if err != nil {
		b.Fatal(err)
	}
	u := debugSession(b, opened, wide)
	measure := func(name string, work func(*stopwatch)) {
		b.Run(name, func(b *testing.B) {
			s := &stopwatch{user: u, worst: map[string]keyTime{}}
			for b.Loop() {
				work(s)
			}
			s.report(b)
		})
	}
	measure("compilation", func(s *stopwatch) {
		for _, pass := range opened.View().Passes() {
			s.command(fmt.Sprint("goto ", (pass.Begin+pass.End)/2))
			s.everyPane(pass.Label, "s S n N", "")
			s.keys(pass.Label, "1 d d d 5 t t t 6 p p P esc esc f s S F")
		}
		s.keys("the whole", "< r R > <")
	})
	if launches == nil {
		return
	}
	if err := opened.Plan(b.Context(), execution.Plan{Launches: launches[:1]}); err != nil {
		b.Fatal(err)
	}
	if opened.Execution() == nil {
		u.press("e")
	}
	end := u.press(">").debugger().session.Execution().Cursor()
	measure("execution", func(s *stopwatch) {
		for quarter := 1; quarter <= 4; quarter++ {
			s.command(fmt.Sprint("goto ", end*quarter/4))
			s.everyPane(fmt.Sprint("step ", end*quarter/4), "S s N n", "] [ } { v M")
		}
	})
}

package gcn_test

import (
	"flag"
	"slices"
	"testing"

	"wavestep/backend"
	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/internal/maze"
	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

var counterSeeds = flag.Uint64("counters", 130, "how many kernels with counters to generate")

// TestCounters guards strength reduction, above all against sums that wrap.
func TestCounters(t *testing.T) {
	for seed := range *counterSeeds {
		text, run := maze.Counters(seed)
		build, err := gcntest.Compile(text, gcntest.Options(gcntest.TargetFor(seed)))
		if err == nil {
			err = build.Compare(run)
		}
		if err != nil {
			t.Fatalf("seed %d, %s: %v\n%s", seed, gcntest.TargetFor(seed), err, text)
		}
	}
}

// TestSkipInLoops checks that no rule for loops depends on another having fired.
func TestSkipInLoops(t *testing.T) {
	options, skipped := target.Defaults(), map[trace.Rule]bool{}
	for seed := range uint64(40) {
		text, run := maze.Counters(seed)
		for _, e := range decisionsOn(t, text, "counters", &options) {
			if e.Kind != trace.Rewrite || e.Required || e.Pass != "strength" && e.Rule != "hoist" || skipped[e.Rule] && seed > 3 {
				continue
			}
			skipped[e.Rule] = true
			build, err := gcntest.Compile(text, options, e.Decision())
			if err == nil {
				err = build.Compare(run)
			}
			if err != nil {
				t.Errorf("seed %d without %v: %v", seed, e.Decision(), err)
			}
		}
	}
	for _, rule := range []trace.Rule{"constant-offset", "invariant", "induction", "scalar-base", "exit-test", "stride", "hoist"} {
		if !skipped[rule] {
			t.Errorf("%s never fired", rule)
		}
	}
}

// decisionsOn returns the events of compiling a function of a module.
func decisionsOn(t *testing.T, text, function string, options *target.Options) []trace.Event {
	module, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Lookup(ir.Name{Text: function}).Body()
	if err != nil {
		t.Fatal(err)
	}
	f.Record(trace.NewRecorder())
	if _, err := backend.Compile(f, gcntest.Env(options)); err != nil {
		t.Fatal(err)
	}
	return slices.Collect(f.Recorder().Timeline().Between(0, f.Recorder().Latest()))
}

package gcn_test

import (
	"flag"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/internal/maze"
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

package gcn_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/internal/maze"
	"wavestep/ir/trace"
)

var trafficSeeds = flag.Uint64("traffic", 130, "how many kernels with memory traffic to generate")

// TestMemoryTraffic guards every stage that moves, joins or drops an access.
func TestMemoryTraffic(t *testing.T) {
	for seed := range *trafficSeeds {
		build, err := gcntest.Compile(maze.Traffic(seed), gcntest.Options(gcntest.TargetFor(seed)))
		if err == nil {
			err = build.Compare(maze.TrafficLaunch(seed))
		}
		if err != nil {
			t.Errorf("seed %d, %s: %v", seed, gcntest.TargetFor(seed), err)
		}
	}
}

// TestSkipInTraffic leaves out a third of all rewrites at once, from the memory stages to the hints.
func TestSkipInTraffic(t *testing.T) {
	for seed := range uint64(len(gcntest.Targets)) {
		text, options, random := maze.Traffic(seed), gcntest.Options(gcntest.TargetFor(seed)), rand.New(rand.NewPCG(seed, 0))
		var skip []trace.Decision
		for _, e := range decisionsOn(t, text, "traffic", &options) {
			if e.Kind == trace.Rewrite && !e.Required && random.IntN(3) == 0 {
				skip = append(skip, e.Decision())
			}
		}
		build, err := gcntest.Compile(text, options, skip...)
		if err == nil {
			err = build.Compare(maze.TrafficLaunch(seed))
		}
		if err != nil || len(skip) == 0 {
			t.Errorf("seed %d, %s, without %d rewrites: %v", seed, gcntest.TargetFor(seed), len(skip), err)
		}
	}
}

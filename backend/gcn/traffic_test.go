package gcn_test

import (
	"flag"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/internal/maze"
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

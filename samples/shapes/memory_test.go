package shapes

import (
	"runtime"
	"testing"

	"wavestep/session/compilation"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// kept holds the latest timeline, so that a profile of the heap shows it.
var kept compiler.Compilation

// bytesPerEvent returns all that the timeline of a text's first function keeps alive, its code included, for each event.
func bytesPerEvent(t testing.TB, text string) float64 {
	c := compilation.New(open(t, text, pipeline.DefaultConfig()))
	functions, err := c.Functions("")
	if err != nil {
		t.Fatal(err)
	}
	kept = nil
	before := liveBytes()
	if kept, err = c.Compile(t.Context(), functions[0], func(string) {}); err != nil {
		t.Fatal(err)
	}
	return float64(liveBytes()-before) / float64(kept.Len())
}

func BenchmarkRetained(b *testing.B) {
	for _, shape := range All {
		text := shape.Text(10 * shape.Size)
		b.Run(shape.Name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(bytesPerEvent(b, text), "B/event")
			}
			b.ReportMetric(float64(kept.Len()), "events")
		})
	}
}

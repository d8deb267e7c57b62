package shapes

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"wavestep/session/compilation"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

var kernels = flag.String("kernels", "", "a `folder` of .ll files that BenchmarkRetained measures too")

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// kept holds the latest timelines, so that a profile of the heap shows them.
var kept []compiler.Compilation

// retained returns all that the timelines of a text keep alive, with their IR and machine code, and how many events they have.
func retained(t testing.TB, text string) (bytes, events int) {
	c := compilation.New(open(t, text, pipeline.DefaultConfig()))
	functions, err := c.Functions("")
	if err != nil {
		t.Fatal(err)
	}
	for range 2 { // Tables and the module's metadata are made on first use, and belong to no timeline.
		kept, events = nil, 0
		before := liveBytes()
		for _, f := range functions {
			timeline, err := c.Compile(t.Context(), f, func(string) {})
			if err != nil {
				t.Fatal(err)
			}
			kept, events = append(kept, timeline), events+timeline.Len()
		}
		bytes = liveBytes() - before
	}
	runtime.KeepAlive(c)
	return bytes, events
}

func BenchmarkRetained(b *testing.B) {
	measure := func(name string, texts ...string) {
		b.Run(name, func(b *testing.B) {
			allBytes, allEvents := 0, 0
			for b.Loop() {
				for _, text := range texts {
					bytes, events := retained(b, text)
					allBytes, allEvents = allBytes+bytes, allEvents+events
				}
			}
			b.ReportMetric(float64(allBytes)/float64(allEvents), "B/event")
		})
	}
	for _, shape := range All {
		measure(shape.Name, shape.Text(shape.Size))
	}
	if *kernels == "" {
		return
	}
	var texts []string
	files, _ := filepath.Glob(filepath.Join(*kernels, "*.ll"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			b.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	measure("kernels", texts...)
}

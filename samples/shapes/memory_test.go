package shapes

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"wavestep/backend"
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

// footprint is what some timelines keep alive.
type footprint struct {
	events     int
	all        int // bytes, with the functions' IR and machine code
	unrecorded int // bytes of the same compilations without a recorder
}

// kept holds the latest timelines, so that a profile of the heap can show them.
var kept []*pipeline.Run

func (f *footprint) add(t testing.TB, text string) {
	p := open(t, text, pipeline.DefaultConfig())
	functions, _ := p.Functions("")
	recordAll := func() (runs []*pipeline.Run) {
		for _, g := range functions {
			run, err := p.Record(t.Context(), g, nil)
			if err != nil || run.Err != nil {
				t.Fatal(err, run)
			}
			runs = append(runs, run)
		}
		return runs
	}
	kept = recordAll() // Tables and the module's metadata are made on first use, and belong to no timeline.
	before := liveBytes()
	runs := recordAll()
	whole := liveBytes()
	var unrecorded []*backend.Result
	for i, g := range functions {
		f.events += runs[i].Timeline.Len()
		body, err := p.Body(g)
		if err != nil {
			t.Fatal(err)
		}
		result, err := backend.Compile(body, backend.Env{Options: p.Options(), Cache: &backend.Cache{}, Body: p.Body, Callee: p.Compile})
		if err != nil {
			t.Fatal(err)
		}
		unrecorded = append(unrecorded, result)
	}
	f.all, f.unrecorded = f.all+whole-before, f.unrecorded+liveBytes()-whole
	runtime.KeepAlive(runs)
	runtime.KeepAlive(unrecorded)
	runtime.KeepAlive(p)
}

func TestATimelineStaysSmall(t *testing.T) {
	const target = 200
	var total footprint
	for _, shape := range All {
		if shape.Name == "long block" || shape.Name == "many live values" { // those that are most like real kernels
			total.add(t, shape.Text(300))
		}
	}
	if each := total.all / total.events; each > target {
		t.Errorf("a timeline keeps %d bytes for each event, and should keep at most %d", each, target)
	}
}

func BenchmarkRetained(b *testing.B) {
	measure := func(name string, texts ...string) {
		b.Run(name, func(b *testing.B) {
			var total footprint
			for b.Loop() {
				for _, text := range texts {
					total.add(b, text)
				}
			}
			b.ReportMetric(float64(total.all)/float64(total.events), "B/event")
			b.ReportMetric(float64(total.all-total.unrecorded)/float64(total.events), "added-B/event")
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

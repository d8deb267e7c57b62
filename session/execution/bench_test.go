package execution

import (
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"wavestep/backend"
	"wavestep/ir/launch"
	"wavestep/session/compilation"
	"wavestep/session/debugger"
	"wavestep/session/pipeline"
)

// tiled is a quarter of a product of matrices, whose instructions are slow to simulate.
func tiled(b *testing.B) *Target {
	const side = 512
	text := must(os.ReadFile("testdata/tiled.ll"))(b)
	config := pipeline.DefaultConfig()
	if err := config.Set("mcpu", "gfx1100"); err != nil {
		b.Fatal(err)
	}
	c := must(compilation.Open(pipeline.Input{Name: "tiled.ll", Text: string(text)}, config))(b)
	l := launch.Launch{Kernel: "square", Grid: []uint32{side, side / 4}, Group: []uint32{16, 16}, Args: []launch.Arg{{Size: 4 * side * side}, {Size: 4 * side * side}}}
	return must(Plan{Launches: []launch.Launch{l}}.Target(b.Context(), c, 1, ""))(b)
}

func liveMiB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

// BenchmarkTenMillion steps launches of about that many instructions.
func BenchmarkTenMillion(b *testing.B) {
	b.Run("mirror", func(b *testing.B) { benchmarkLaunch(b, mirror(b, 1024, 271)) })
	b.Run("tiled", func(b *testing.B) { benchmarkLaunch(b, tiled(b)) })
}

func benchmarkLaunch(b *testing.B, target *Target) {
	loaded := liveMiB() // the tables, the program and the launch, which `wavestep run` holds too
	d, timeline := open(b, target)
	even := slices.Clone(timeline.tape.marks[1:])
	// A step back costs most where it crosses one of the first run's snapshots. The time includes what the panes ask.
	b.Run("step back", func(b *testing.B) {
		var worst time.Duration
		for i := 0; b.Loop(); i++ {
			b.StopTimer()
			timeline.Goto(even[i*37%len(even)].seq + i%3)
			timeline.Where()
			before := b.Elapsed()
			b.StartTimer()
			must(d.Move(b.Context(), debugger.ToEvent, debugger.Backward, 1))(b)
			timeline.lastStep()
			worst = max(worst, b.Elapsed()-before)
		}
		b.ReportMetric(worst.Seconds()*1000, "worst-ms")
		b.ReportMetric(float64(timeline.Len()), "steps")
	})
	// The live heap after those jumps, and that of `wavestep run` at its end.
	b.Run("memory", func(b *testing.B) {
		var stepping, running float64
		for b.Loop() {
			stepping = liveMiB()
			m := must(backend.PrepareSteps(target.program).Start(target.launch, launch.Limits{Timed: true, Sanitized: true}, nil))(b)
			_ = m.RunTo(launch.DefaultSteps)
			running = loaded + liveMiB() - stepping
			runtime.KeepAlive(m)
		}
		b.ReportMetric(stepping, "stepping-MiB")
		b.ReportMetric(running, "run-MiB")
	})
	b.Run("rev continue", func(b *testing.B) {
		breakAt(b, d, "buffer 0 0", true, "group > 0")
		for b.Loop() {
			timeline.Goto(timeline.Len())
			must(d.Continue(b.Context(), debugger.Backward))(b)
		}
	})
}

package shapes

import (
	"io"
	"testing"

	"wavestep/session/compilation"
	"wavestep/session/pipeline"
	"wavestep/session/report"
)

func open(t testing.TB, text string, config pipeline.Config) *pipeline.Pipeline {
	p, err := pipeline.Open(pipeline.Input{Name: "shape.ll", Text: text}, config)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// A shape that the compiler folded away would measure nothing.
func TestEachPartLeavesCode(t *testing.T) {
	const parts = 40
	config := pipeline.DefaultConfig()
	config.Verify = true
	for _, shape := range All {
		code, err := open(t, shape.Text(parts), config).WriteAssembly(io.Discard, "", false)
		if err != nil {
			t.Errorf("%s: %v", shape.Name, err)
		} else if got := code[0].Stats.Instructions; got < 2*parts {
			t.Errorf("%s: %d parts gave only %d instructions", shape.Name, parts, got)
		}
	}
}

func benchmark(b *testing.B, work func(*pipeline.Pipeline) error) {
	for _, shape := range All {
		text := shape.Text(shape.Size)
		b.Run(shape.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := work(open(b, text, pipeline.DefaultConfig())); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	benchmark(b, func(p *pipeline.Pipeline) error {
		_, err := p.WriteAssembly(io.Discard, "", false)
		return err
	})
}

func BenchmarkTrace(b *testing.B) {
	benchmark(b, func(p *pipeline.Pipeline) error {
		return report.WriteTrace(b.Context(), io.Discard, compilation.New(p), "")
	})
}

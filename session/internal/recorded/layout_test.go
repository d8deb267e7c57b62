package recorded

import (
	"math/rand/v2"
	"slices"
	"testing"

	"wavestep/ir/trace"
	"wavestep/samples"
	"wavestep/session/pipeline"
)

func sourceOf(t *testing.T, sample samples.Sample) *source {
	p, err := pipeline.Open(pipeline.Input{Name: sample.Name, Text: sample.Text}, pipeline.DefaultConfig())
	if err != nil {
		t.Fatal(err)
	}
	functions, _ := p.Functions("")
	run, err := p.Record(t.Context(), functions[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	return newSource(run)
}

func TestThePatchedLayoutIsTheFreshOne(t *testing.T) {
	for _, sample := range samples.All() {
		s, random := sourceOf(t, sample), rand.New(rand.NewPCG(1, 2))
		last := s.Timeline().Len() - 1
		for middle := range last + 1 {
			for _, seq := range []int{middle, min(max(middle+random.IntN(21)-10, 0), last)} {
				s.Timeline().Goto(trace.Seq(seq))
				code := s.Code().(laidOut)
				got, gotBlocks := code.Graph(0)
				want, wantBlocks := code.form.Graph(0)
				same := slices.Equal(code.Rows(), code.form.Rows()) && slices.Equal(gotBlocks, wantBlocks)
				for n := 0; same && n < want.Len(); n++ {
					same = slices.Equal(got.Succs(n), want.Succs(n))
				}
				if !same {
					t.Fatalf("sample:%s has a stale layout at event %d", sample.Name, seq)
				}
			}
		}
	}
}

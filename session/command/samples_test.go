package command

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wavestep/ir/target"
	"wavestep/samples"
	"wavestep/session/execution"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// Passes are caught in the middle of a rewrite, and bug switches leave invalid IR.
func TestEveryEventCanBeShown(t *testing.T) {
	for _, bug := range target.AllBugs() {
		sample, ok := samples.Lookup(bug.Sample())
		if !ok {
			continue
		}
		t.Run(bug.String(), func(t *testing.T) {
			t.Parallel()
			config := pipeline.DefaultConfig()
			config.Options.Bugs = target.Bugs(0).With(bug)
			s := openText(t, sample.Text, config)
			for seq := range s.View().Len() {
				must(t, s, fmt.Sprint("goto ", seq), "print listing", "print postdomtree", "print pressure", "print deadvals", "print memdep")
			}
		})
	}
}

func TestEachBugHasASampleThatShowsIt(t *testing.T) {
	for _, bug := range target.AllBugs() {
		if _, ok := samples.Lookup(bug.Sample()); !ok {
			t.Errorf("%v has no sample", bug)
			continue
		}
		comparison := openSample(t, bug.Sample()).Do(t.Context(), "compare bugs "+bug.String()).Comparison
		if comparison == nil || len(comparison.IR.Lines)+len(comparison.Code.Lines) == 0 {
			t.Errorf("%v changes nothing in the first function of sample:%s", bug, bug.Sample())
		}
	}
}

func TestSamplesShowWhatTheyPromise(t *testing.T) {
	for name, where := range map[string]string{
		"rsq": "rule rsq", "mul24": `decline if rule == "mul24"`, "division": "rule div32", "out-args": "rule split", "inline": "rule mul24",
		"byte-vectors": "rule coerce", "divergent-loop": "pass exec", "spills": "spill", "calls": "frame.save", "return-address": "frame.save",
		"restrict": "rule invariant-load", "wave32-loop": "pass exec", "matrix-product": `rewrite if rule == "accumulate"`,
	} {
		if output := must(t, openSample(t, name), "break "+where, "continue"); !strings.Contains(output, "(hit)") {
			t.Errorf("sample:%s never stops at %s", name, where)
		}
	}
}

func TestSamplesWithALaunchRunAsTheySay(t *testing.T) {
	for name, want := range map[string]string{"race": "race: a write of byte 256", "divergent-lanes": "This launch has no finding"} {
		if output := must(t, openSample(t, name), "run", "print findings"); !strings.Contains(output, want) {
			t.Errorf("sample:%s: %s", name, output)
		}
	}
	for _, sample := range samples.All() {
		if (sample.Launch != "") != (execution.SampleLaunches(pipeline.SamplePrefix+sample.Name) != nil) {
			t.Errorf("the launch of sample:%s cannot be read", sample.Name)
		}
	}
}

func TestEverySampleFillsEveryPane(t *testing.T) {
	for _, sample := range samples.All() {
		s := openSample(t, sample.Name)
		must(t, s, "goto end")
		v := s.View()
		reasons := []string{v.DeadVals().Empty, v.Tree(view.Dominators, view.Ref{}).Empty, v.Pressure().Empty, v.Asm(view.Ref{}).Empty, v.MemDep(view.Ref{}).Empty}
		if why := strings.Join(reasons, ""); why != "" {
			t.Errorf("sample:%s leaves a pane empty: %s", sample.Name, why)
		}
	}
}

// A user of the tour can give no flag, so a hint has to work from the prompt.
func TestHintsWorkAtThePrompt(t *testing.T) {
	for _, sample := range samples.All() {
		if strings.Contains(sample.Watch, "--") {
			t.Errorf("the hint of sample:%s names a flag", sample.Name)
		}
		s := openSample(t, sample.Name)
		for pair := range slices.Chunk(strings.Split(sample.Watch, "`"), 2) {
			if len(pair) == 2 && pair[1] == "skip" {
				must(t, s, "break rule inline", "continue")
			}
			must(t, s, pair[1:]...)
		}
	}
}

package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/trace"
)

// FindPass returns the index of the pass of a name or a label, or -1. Of several runs it takes
// the first of LLVM's that changes the code, unless the name is followed by a number from 1, as in greedy#3.
func (v *Viewer) FindPass(name string) int {
	name, number, numbered := strings.Cut(name, "#")
	runs := v.runsOf(name)
	run, _ := strconv.Atoi(number)
	if !numbered {
		run = max(slices.IndexFunc(runs, func(i int) bool { return !v.src.Inferred() || v.edits(v.passes[i]) }), 0) + 1
	}
	if run < 1 || run > len(runs) {
		return -1
	}
	return runs[run-1]
}

func (v *Viewer) edits(pass Pass) bool {
	return v.timeline.VersionAt(trace.Seq(pass.Begin)-1) != v.timeline.VersionAt(trace.Seq(pass.End))
}

// runsOf returns the index of each pass of a name or a label.
func (v *Viewer) runsOf(name string) []int {
	return v.runs.get(struct{}{}, func() map[string][]int {
		runs := map[string][]int{}
		for i, pass := range v.passes {
			for _, name := range slices.Compact([]string{pass.Name, pass.Label}) {
				runs[name] = append(runs[name], i)
			}
		}
		return runs
	})[name]
}

// SpellRun returns a pass's name or label with the number that tells it from its other runs, if it has any.
func (v *Viewer) SpellRun(name string, pass Pass) string {
	runs := v.runsOf(name)
	if len(runs) == 1 {
		return name
	}
	run, _ := slices.BinarySearch(runs, v.passOf(trace.Seq(pass.Begin)))
	return fmt.Sprint(name, "#", run+1)
}

// Outline words an inferred timeline: each pass with its events by kind, and each run of idle passes as one row.
func (v *Viewer) Outline() string {
	var rows, idle []string
	for i, pass := range v.passes {
		name := v.SpellRun(pass.Name, pass)
		if !v.Folded(pass.Begin) {
			rows = append(rows, fmt.Sprintf("%s %s\tevents %d to %d\t%s", pick(i == v.CurrentPass(), ">", " "), name, pass.Begin, pass.End, v.tally(pass)))
			continue
		}
		idle = append(idle, name)
		if pass.End == v.Len()-1 || !v.Folded(pass.End+1) {
			rows = append(rows, fmt.Sprintf("  …\tevents %d to %d\tno change in %s", v.passes[i+1-len(idle)].Begin, pass.End, strings.Join(idle, ", ")))
			idle = nil
		}
	}
	return Table("", rows)
}

func (v *Viewer) tally(pass Pass) string {
	if pass.Failed {
		return "failed: " + v.Event(pass.End).Text
	}
	counts := map[trace.Kind]int{}
	for e := range v.timeline.Between(trace.Seq(pass.Begin+1), trace.Seq(pass.End-1)) {
		counts[e.Kind]++
	}
	var parts []string
	for _, kind := range trace.Kinds() {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
		}
	}
	return pick(pass.Idle, "no change", strings.Join(parts, ", "))
}

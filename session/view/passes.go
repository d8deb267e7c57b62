package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/trace"
)

// FindPass returns the index of the pass of a name or a label, or -1. Of several runs it takes
// the first that is not idle, unless the name is followed by a number from 1, as in greedy#3.
func (v *Viewer) FindPass(name string) int {
	name, number, numbered := strings.Cut(name, "#")
	var runs []int
	for i, pass := range v.passes {
		if pass.Name == name || pass.Label == name {
			runs = append(runs, i)
		}
	}
	run, _ := strconv.Atoi(number)
	if !numbered {
		run = max(slices.IndexFunc(runs, func(i int) bool { return !v.passes[i].Idle }), 0) + 1
	}
	if run < 1 || run > len(runs) {
		return -1
	}
	return runs[run-1]
}

// runsOf returns the first event of each run of the pass of a label.
func (v *Viewer) runsOf(label string) []int {
	return v.runs.get(struct{}{}, func() map[string][]int {
		runs := map[string][]int{}
		for _, pass := range v.passes {
			runs[pass.Label] = append(runs[pass.Label], pass.Begin)
		}
		return runs
	})[label]
}

// RunOf returns which run of its pass one is, from 1.
func (v *Viewer) RunOf(pass Pass) int {
	run, _ := slices.BinarySearch(v.runsOf(pass.Label), pass.Begin)
	return run + 1
}

// SpellPass returns the word that [Viewer.FindPass] takes for a pass.
func (v *Viewer) SpellPass(pass Pass) string {
	if len(v.runsOf(pass.Label)) == 1 {
		return pass.Name
	}
	return fmt.Sprint(pass.Name, "#", v.RunOf(pass))
}

// Tally counts the events of each kind within a pass.
func (v *Viewer) Tally(pass Pass) string {
	counts := map[trace.Kind]int{}
	for _, e := range v.events[pass.Begin+1 : pass.End] {
		counts[e.Kind]++
	}
	var parts []string
	for _, kind := range trace.Kinds() {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
		}
	}
	return pick(pass.Idle, "changed nothing", strings.Join(parts, ", "))
}

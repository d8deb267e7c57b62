// Package diff compares two runs: of two compilers pass by pass, or of one under a what-if.
package diff

import (
	"fmt"
	"slices"

	"wavestep/ir/target"
	"wavestep/session/compiler"
	"wavestep/session/view"
)

// Comparison is one function's outcome in two runs.
type Comparison struct {
	Before, After string // what sets each run apart
	Figures       []Figure
	Notes         []string  // what the figures rest on
	Failures      []string  // why a run has no machine code
	IR, Code      view.Diff // after the IR passes, and at the end
}

// Summary returns the figures side by side.
func (c *Comparison) Summary() string {
	rows := []string{"\t" + c.Before + "\t" + c.After + "\t"}
	for _, figure := range c.Figures {
		rows = append(rows, figure.String())
	}
	return view.Columns(rows...) + view.Table("", slices.Concat(c.Notes, c.Failures))
}

// noteAssumed notes which of the two runs had their CPU assumed, and returns the name of that CPU or "".
// A run that got no CPU has nil.
func (c *Comparison) noteAssumed(before, after *target.CPU) (name string) {
	var runs []string
	for i, cpu := range []*target.CPU{before, after} {
		if cpu != nil && cpu.Assumed {
			name, runs = cpu.Name, append(runs, []string{c.Before, c.After}[i])
		}
	}
	if len(runs) == 1 {
		c.Notes = append(c.Notes, fmt.Sprintf("%s is assumed for %s", name, runs[0]))
	} else if runs != nil {
		c.Notes = append(c.Notes, name+" is assumed")
	}
	return name
}

// Figure is one cost in two runs. It is -1 for a run that did not get so far.
type Figure struct {
	Name   compiler.Cost `json:"name"`
	Before int           `json:"before"`
	After  int           `json:"after"`
}

// MoreIsBetter reports whether a rise is a gain.
func (f Figure) MoreIsBetter() bool { return f.Name == compiler.Occupancy }

func (f Figure) String() string {
	cell := func(n int) string {
		if n < 0 {
			return "-"
		}
		return fmt.Sprint(n)
	}
	text := string(f.Name) + "\t" + cell(f.Before) + "\t" + cell(f.After) + "\t"
	if f.Before != f.After && min(f.Before, f.After) >= 0 {
		text += fmt.Sprintf("%+d", f.After-f.Before)
	}
	return text
}

func figures(before, after compiler.Costs, names ...compiler.Cost) (all []Figure) {
	of := func(costs compiler.Costs, name compiler.Cost) int {
		if n, ok := costs[name]; ok {
			return n
		}
		return -1
	}
	for _, name := range names {
		all = append(all, Figure{name, of(before, name), of(after, name)})
	}
	return all
}

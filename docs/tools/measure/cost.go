//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// cost is what some commands took together.
type cost struct {
	wall, cpu time.Duration
	peak      int64 // the resident bytes of the largest
}

// work is commands to run one after another. Their output is thrown away.
type work [][]string

func (w work) run() (total cost, err error) {
	for _, args := range w {
		var complaint bytes.Buffer
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Stderr = &complaint
		start := time.Now()
		if err := cmd.Run(); err != nil {
			return total, fmt.Errorf("%v: %w\n%s", cmd, err, &complaint)
		}
		total.wall += time.Since(start)
		total.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		total.peak = max(total.peak, int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)<<10)
	}
	return total, nil
}

// sideBySide runs works in turn, so that a change in the machine's load meets
// them all, and returns for each the run whose wall time is the median.
func sideBySide(rounds int, works ...work) ([]cost, error) {
	runs := make([][]cost, len(works))
	for range rounds {
		for i, w := range works {
			c, err := w.run()
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], c)
		}
	}
	medians := make([]cost, len(works))
	for i, costs := range runs {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = costs[(rounds-1)/2]
	}
	return medians, nil
}

// row prints a measure with the one it is held against, and the highest ratio that meets the target.
func row(name, format string, measure, against, target float64) {
	verdict := "holds"
	if measure > against*target {
		verdict = "**misses**"
	}
	fmt.Printf("| %s | "+format+" | "+format+" | %.2f | %g | %s |\n", name, measure, against, measure/against, target, verdict)
}

func (m *meter) timeRow(name string, c, against cost, target float64) {
	if m.byCPU {
		c.wall, against.wall = c.cpu, against.cpu
	}
	row(name, "%.0f ms", c.wall.Seconds()*1000, against.wall.Seconds()*1000, target)
}

func memoryRow(name string, c, against cost, target float64) {
	row(name+", peak memory", "%.0f MiB", float64(c.peak)/(1<<20), float64(against.peak)/(1<<20), target)
}

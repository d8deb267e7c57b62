package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
)

// ratios are the figures of a report that the table holds against llc's.
var ratios = []struct{ figure, title string }{{"vgprs", "VGPRs"}, {"executed", "executed instructions"}, {"cycles", "estimated cycles"}}

// kernel is a row of a report.
type kernel struct {
	Function string
	Figures  map[string]float64
}

// printCode prints a column for each CPU.
func (b *bench) printCode() error {
	titles := []string{"right with our code", "right with llc's"}
	for _, r := range ratios {
		titles = append(titles, r.title, "at worst")
	}
	rows := make([][]string, len(titles))
	for _, cpu := range cpus {
		column, err := b.codeColumn(b.kernelsFor(cpu), cpu)
		if err != nil {
			return err
		}
		for i, cell := range column {
			rows[i] = append(rows[i], cell)
		}
	}
	fmt.Printf("| | %s |\n|---|%s\n", strings.Join(cpus, " | "), strings.Repeat("--:|", len(cpus)))
	for i, row := range rows {
		fmt.Printf("| %s | %s |\n", titles[i], strings.Join(row, " | "))
	}
	return nil
}

func (b *bench) codeColumn(file, cpu string) (column []string, err error) {
	var sides [2][]kernel
	for i, compiler := range [][]string{nil, {"--llvm=" + b.llc}} {
		args := append(compiler, file, "--launch", launches, "--json")
		if sides[i], err = b.report(args); err != nil {
			return nil, err
		}
		column = append(column, fmt.Sprintf("%d of %d", b.countRight(sides[i], args), len(sides[i])))
	}
	ours, theirs := sides[0], sides[1]
	if len(ours) == 0 || !slices.EqualFunc(ours, theirs, func(a, b kernel) bool { return a.Function == b.Function }) {
		return nil, fmt.Errorf("the two reports for %s do not have the same kernels", cpu)
	}
	for _, r := range ratios {
		logSum, worst := 0.0, 0.0
		for i, k := range ours {
			ratio := k.Figures[r.figure] / theirs[i].Figures[r.figure]
			logSum, worst = logSum+math.Log(ratio), max(worst, ratio)
			if ratio > 1.2 {
				log.Printf("over 1.2: %s for %s has %.0f %s, and llc's %.0f", k.Function, cpu, k.Figures[r.figure], r.title, theirs[i].Figures[r.figure])
			}
		}
		column = append(column, fmt.Sprintf("%.2f", math.Exp(logSum/float64(len(ours)))), fmt.Sprintf("%.2f", worst))
	}
	return column, nil
}

func (b *bench) report(args []string) (kernels []kernel, err error) {
	printed, err := output(nil, b.wavestep, append([]string{"report", "--brief"}, args...)...)
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(printed) {
		var k kernel
		if err := json.Unmarshal(line, &k); err != nil {
			return nil, err
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

// countRight counts the kernels whose machine code computes what their IR does, with no finding.
// A check ends at its first difference, so after a failure each kernel is checked alone.
func (b *bench) countRight(kernels []kernel, args []string) (right int) {
	if simulated, err := b.check(args); err == nil {
		return simulated
	}
	for _, k := range kernels {
		if simulated, err := b.check(append([]string{"--function", k.Function}, args...)); err != nil {
			log.Printf("not right: %v", err)
		} else {
			right += simulated
		}
	}
	return right
}

// check returns how many kernels were compared as machine code, if all was well.
func (b *bench) check(args []string) (simulated int, err error) {
	printed, err := output(nil, b.wavestep, append([]string{"check"}, args...)...)
	if err != nil {
		return 0, fmt.Errorf("%w%s", err, printed)
	}
	var verdict struct{ Simulated []string }
	err = json.Unmarshal(printed, &verdict)
	return len(verdict.Simulated), err
}

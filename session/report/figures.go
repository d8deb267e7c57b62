package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/suggest"
	"wavestep/session/compiler"
)

// Figure is one of a kernel's, by its name in JSON and in thresholds.
type Figure string

// The figures.
const (
	Occupancy     Figure = "occupancy"
	VGPRs         Figure = "vgprs"
	SGPRs         Figure = "sgprs"
	Spills        Figure = "spills"
	ScratchBytes  Figure = "scratch_bytes"
	LDSBytes      Figure = "lds_bytes"
	Instructions  Figure = "instructions"
	Executed      Figure = "executed"
	Cycles        Figure = "cycles"
	BankConflicts Figure = "bank_conflicts"
	CacheLines    Figure = "cache_lines"
)

var (
	launchFigures = []Figure{Executed, Cycles, BankConflicts, CacheLines}
	allFigures    = append([]Figure{Occupancy, VGPRs, SGPRs, Spills, ScratchBytes, LDSBytes, Instructions}, launchFigures...)

	costFigures = map[Figure]compiler.Cost{VGPRs: compiler.VGPRs, SGPRs: compiler.SGPRs, Spills: compiler.Spills,
		ScratchBytes: compiler.ScratchBytes, Instructions: compiler.Instructions}
	titles = map[Figure]string{Occupancy: "waves", VGPRs: "VGPRs", SGPRs: "SGPRs", Spills: "spills", ScratchBytes: "scratch", LDSBytes: "LDS",
		Instructions: "instructions", Executed: "executed", Cycles: "cycles", BankConflicts: "conflicts", CacheLines: "cache lines"}
)

// Threshold is the least or the most that a figure may be.
type Threshold struct {
	Figure Figure
	Bound  int
	Least  bool
}

// ParseThreshold reads FIGURE=NUMBER.
func ParseThreshold(text string, least bool) (Threshold, error) {
	name, number, _ := strings.Cut(text, "=")
	var names []string
	for _, figure := range allFigures {
		if name == string(figure) || strings.EqualFold(name, titles[figure]) {
			bound, err := strconv.Atoi(number)
			if err != nil || bound < 0 {
				return Threshold{}, fmt.Errorf("%q is not %s=NUMBER", text, name)
			}
			return Threshold{figure, bound, least}, nil
		}
		names = append(names, string(figure))
	}
	return Threshold{}, suggest.Unknown("figure", name, names, "there are "+strings.Join(names, ", "))
}

// NeedsLaunch reports whether only a launch gives the figure.
func (t Threshold) NeedsLaunch() bool { return slices.Contains(launchFigures, t.Figure) }

// unmet words the thresholds that a row does not meet. A figure that is not known meets none.
func (r *Row) unmet(thresholds []Threshold) (unmet []string) {
	for _, t := range thresholds {
		wanted := fmt.Sprint("at most ", t.Bound)
		if t.Least {
			wanted = fmt.Sprint("at least ", t.Bound)
		}
		switch n, known := r.Figures[t.Figure]; {
		case !known:
			unmet = append(unmet, fmt.Sprintf("%s is not known%s, and must be %s", t.Figure, r.whyUnknown(t), wanted))
		case t.Least && n < t.Bound || !t.Least && n > t.Bound:
			unmet = append(unmet, fmt.Sprintf("%s is %d, and must be %s", t.Figure, n, wanted))
		case r.Summary.LacksLDS && (t.Figure == Occupancy && t.Least || t.Figure == LDSBytes && !t.Least):
			unmet = append(unmet, fmt.Sprintf("%s is not known without the dynamic LDS, which --lds gives, and must be %s", t.Figure, wanted))
		}
	}
	return unmet
}

func (r *Row) whyUnknown(t Threshold) string {
	switch {
	case r.Errors != nil:
		return ""
	case t.NeedsLaunch():
		return " without a launch of it"
	case r.Summary != nil && r.Summary.Unresolved != nil:
		return " since it calls " + listed(r.Summary.Unresolved)
	}
	return ""
}

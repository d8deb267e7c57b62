package llvm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/analysis"
	"wavestep/ir/target"
	"wavestep/session/compiler"
	"wavestep/session/view"
)

// Report explains a function's registers. Its JSON is a line of `wavestep pressure --json`.
type Report struct {
	// Summary has the peak just before allocation, and the occupancy of the final code.
	view.Summary
	AGPRs     int         `json:"agprs"`
	Budget    Budget      `json:"budget"`
	Allocated *Allocation `json:"allocated,omitempty"`
	Spills    []Spills    `json:"spills"`
	Passes    []PassPeak  `json:"passes"`
	// IRPasses has wavestep's estimates of the IR, in the input and after each pass that changes it.
	IRPasses []PassPeak `json:"ir_passes"`
}

// Budget is the most registers that the allocator may use.
type Budget struct {
	view.Registers
	Waves  int    `json:"waves"` // that must fit on a SIMD
	Reason string `json:"reason"`
}

// Allocation is what the final code takes.
type Allocation struct {
	view.Registers
	Occupancy    int            `json:"occupancy,omitempty"` // 0 if the log lacks the function's attributes
	LimitedBy    analysis.Limit `json:"limited_by,omitempty"`
	Instructions int            `json:"instructions"`
}

// Spills counts the instructions that spill and reload at one depth of loops.
type Spills struct {
	Depth       int `json:"loop_depth"`
	VGPRSpills  int `json:"vgpr_spills"`
	VGPRReloads int `json:"vgpr_reloads"`
	SGPRSpills  int `json:"sgpr_spills"`
	SGPRReloads int `json:"sgpr_reloads"`
}

// PassPeak is the peak after a pass that changed the code.
type PassPeak struct {
	Pass string `json:"pass"`
	Seq  int    `json:"seq"` // its last event
	view.Registers
	Allocating bool `json:"allocating"` // whether allocation had begun
}

var errNoMachineIR = fmt.Errorf("LLVM printed no machine IR, so %w", compiler.ErrNoRegisters)

// Report implements [compiler.Compilation]. It adds the budget, the spills and the peak after each pass.
func (t *Timeline) Report() (compiler.Report, error) {
	r, err := t.measure()
	if err != nil {
		return nil, cmp.Or(t.Failure(), err)
	}
	r.IRPasses = []PassPeak{}
	for i, pass := range t.history.Passes {
		if !pass.Changed || pass.Machine() {
			continue
		}
		if peak, ok := t.PeakAfter(i); ok {
			r.IRPasses = append(r.IRPasses, PassPeak{Pass: t.Passes()[i].Name, Seq: int(pass.End), Registers: peak.Registers})
		}
	}
	return r, t.Failure()
}

// Costs implements [compiler.Compilation].
func (t *Timeline) Costs() compiler.Costs {
	r, err := t.measure()
	if err != nil {
		return nil
	}
	costs := compiler.Costs{compiler.PeakVGPRs: r.VGPRs, compiler.PeakSGPRs: r.SGPRs}
	a := r.Allocated
	if a == nil {
		return costs
	}
	costs[compiler.VGPRs], costs[compiler.SGPRs] = a.VGPRs, a.SGPRs
	costs[compiler.Instructions], costs[compiler.Spills] = a.Instructions, 0
	if a.Occupancy > 0 {
		costs[compiler.Occupancy] = a.Occupancy
	}
	if bytes, known := t.remarks["ScratchSize"]; known {
		costs[compiler.ScratchBytes] = bytes
	}
	for _, depth := range slices.Concat(t.history.VectorSpills, t.history.ScalarSpills) {
		costs[compiler.Spills] += depth.Registers
	}
	return costs
}

func (t *Timeline) measure() (*Report, error) {
	r := &Report{Budget: t.budget(), Spills: t.spills()}
	measured := t.history.Measured()
	for i, pass := range t.history.Passes {
		if pass.Machine() && pass.Changed {
			r.Passes = append(r.Passes, PassPeak{t.Passes()[i].Name, int(pass.End), t.history.Registers(pass.Peak), pass.Allocating})
		}
	}
	if measured == nil {
		return nil, errNoMachineIR
	}
	defer t.Goto(t.Cursor())
	t.Goto(int(measured.End))
	var final view.Final
	if g := t.run.declaration(t.function); g != nil {
		final = compiler.FinalOf(g, t.run.config.Dispatch)
	}
	var err error
	if len(final.Unresolved) == 0 {
		r.Allocated, err = t.allocation()
	}
	if a := r.Allocated; a != nil {
		final.Taken, final.Occupancy = a.Registers, analysis.Occupancy{Waves: a.Occupancy, Limit: a.LimitedBy}
	}
	r.Summary = t.Conclude(final)
	r.Registers, r.AGPRs = t.history.Registers(measured.Peak), measured.Peak.AGPRs
	r.Basis = "in LLVM's machine IR as first printed"
	if measured.Pass != nil {
		r.Basis = "in LLVM's machine IR after " + measured.Pass.Name
	}
	if t.doubt != "" {
		r.Basis += ", taking the CPU for " + t.cpu.Name + " since " + t.doubt
	}
	return r, err
}

func (t *Timeline) budget() Budget {
	g := t.run.declaration(t.function)
	b := Budget{Waves: 1, Reason: "the register file; the log does not have the function's attributes"}
	if g != nil {
		b.Waves = t.residency.Required
		switch _, items := target.FlatWorkGroupSize(g); {
		case b.Waves == 1:
			b.Reason = "the register file"
		case t.residency.Requested:
			b.Reason = `"amdgpu-waves-per-eu"="` + g.Attrs.Value("amdgpu-waves-per-eu") + `"`
		case g.Attrs.Has("amdgpu-flat-work-group-size"):
			b.Reason = fmt.Sprintf(`work-groups of up to %d work-items, from "amdgpu-flat-work-group-size"`, items)
		default:
			b.Reason = fmt.Sprintf(`work-groups of up to %d work-items, the default without "amdgpu-flat-work-group-size"`, items)
		}
	}
	b.VGPRs, b.SGPRs = t.cpu.Budget(b.Waves)
	if g == nil {
		return b
	}
	if n, _ := strconv.Atoi(g.Attrs.Value("amdgpu-num-vgpr")); n > 0 {
		if t.cpu.SharesVectorFile() {
			n *= 2 // LLVM allows as many AGPRs again
		}
		if n < b.VGPRs {
			b.VGPRs, b.Reason = n, `"amdgpu-num-vgpr"`
		}
	}
	if n, _ := strconv.Atoi(g.Attrs.Value("amdgpu-num-sgpr")); n > 0 && n < b.SGPRs {
		b.SGPRs, b.Reason = n, b.Reason+`, and "amdgpu-num-sgpr"`
	}
	return b
}

func (t *Timeline) spills() []Spills {
	h := t.history
	byDepth := make([]Spills, max(len(h.ScalarSpills), len(h.VectorSpills)))
	for depth := range byDepth {
		s := &byDepth[depth]
		s.Depth = depth
		if depth < len(h.VectorSpills) {
			s.VGPRSpills, s.VGPRReloads = h.VectorSpills[depth].Spills, h.VectorSpills[depth].Reloads
		}
		if depth < len(h.ScalarSpills) {
			s.SGPRSpills, s.SGPRReloads = h.ScalarSpills[depth].Spills, h.ScalarSpills[depth].Reloads
		}
	}
	return byDepth
}

// allocation returns llc's own figures or, without them, those of the last machine IR; or nil if that is not wholly allocated.
func (t *Timeline) allocation() (*Allocation, error) {
	last := t.history.Passes[len(t.history.Passes)-1]
	if !last.Allocated || t.history.Failure != nil {
		return nil, nil
	}
	a := &Allocation{Registers: t.history.Registers(last.Extent)}
	a.VGPRs, a.SGPRs = t.remarks.or("NumVgprs", a.VGPRs), t.remarks.or("NumSgprs", a.SGPRs)
	var ours analysis.Occupancy
	if t.residency != nil {
		ours = t.residency.Occupancy(a.Registers)
	}
	a.Occupancy = t.remarks.or("Occupancy", ours.Waves)
	if a.Occupancy == ours.Waves { // Another version of LLVM may count otherwise, and then we cannot say why.
		a.LimitedBy = ours.Limit
	}
	code, err := t.history.Output()
	if err != nil {
		return nil, err
	}
	for _, line := range code {
		if line.Kind == view.InstLine {
			a.Instructions++
		}
	}
	return a, nil
}

// chartWidth is how many columns the highest peak takes.
const chartWidth = 40

// Details implements [compiler.Report].
func (r *Report) Details() string {
	var b strings.Builder
	if r.AGPRs > 0 {
		fmt.Fprintf(&b, "  of the peak: %s\n", view.Count(r.AGPRs, "AGPR"))
	}
	fmt.Fprintf(&b, "  budget: %v, for %s a SIMD; set by %s\n", r.Budget.Registers, view.Count(r.Budget.Waves, "wave"), r.Budget.Reason)
	if a := r.Allocated; a != nil {
		fmt.Fprintf(&b, "  allocated: %v, %s\n", a.Registers, view.Count(a.Instructions, "instruction"))
	}
	section := func(title string, rows []string) {
		b.WriteString("  " + title + ":\n")
		for line := range strings.Lines(view.Columns(rows...)) {
			b.WriteString("    " + line)
		}
	}
	if rows := []string{"loop depth\tVGPR spills\treloads\tSGPR spills\treloads"}; len(r.Spills) > 0 {
		for _, s := range r.Spills {
			rows = append(rows, fmt.Sprintf("%d\t%d\t%d\t%d\t%d", s.Depth, s.VGPRSpills, s.VGPRReloads, s.SGPRSpills, s.SGPRReloads))
		}
		section("spills", rows)
	} else if r.Allocated != nil {
		b.WriteString("  spills: none\n")
	}
	if len(r.IRPasses) > 0 {
		section("wavestep's estimate from IR, after each pass that changes it", chart(r.IRPasses, true))
	}
	section("peak after each pass that changes it", chart(r.Passes, false))
	if pass, rise := r.steepestInIR(); rise > 0 {
		fmt.Fprintf(&b, "  of the IR passes, %s raises the estimate most: by %s\n", pass, view.Count(rise, "VGPR"))
	}
	return b.String()
}

// steepestInIR returns the IR pass that adds the most VGPRs.
func (r *Report) steepestInIR() (pass string, rise int) {
	for i := 1; i < len(r.IRPasses); i++ {
		if by := r.IRPasses[i].VGPRs - r.IRPasses[i-1].VGPRs; by > rise {
			pass, rise = r.IRPasses[i].Pass, by
		}
	}
	return pass, rise
}

func chart(peaks []PassPeak, estimated bool) (rows []string) {
	highest, mark := 1, view.EstimateMark(estimated)
	for _, p := range peaks {
		highest = max(highest, p.VGPRs)
	}
	for i, p := range peaks {
		rise := ""
		if i > 0 && p.Registers == peaks[i-1].Registers {
			continue
		} else if i > 0 && p.VGPRs != peaks[i-1].VGPRs {
			rise = fmt.Sprintf("%+d", p.VGPRs-peaks[i-1].VGPRs)
		}
		rows = append(rows, fmt.Sprintf("%s\t%s%dv\t%s%ds\t%s\t%s", p.Pass, mark, p.VGPRs, mark, p.SGPRs, rise, strings.Repeat("█", p.VGPRs*chartWidth/highest)))
	}
	return rows
}

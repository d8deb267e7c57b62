package llvm

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"wavestep/ir/target"
	"wavestep/session/llvm/internal/history"
	"wavestep/session/llvm/internal/regs"
	"wavestep/session/view"
)

// Report explains a function's registers. Its JSON is a line of `wavestep pressure --json`.
type Report struct {
	Function string `json:"function"`
	CPU      string `json:"cpu"`
	// Registers is the peak just before allocation. Its VGPRs take in the AGPRs.
	view.Registers
	AGPRs     int         `json:"agprs"`
	Occupancy int         `json:"occupancy"` // that the peak allows
	Basis     string      `json:"basis"`
	At        string      `json:"at"`
	Source    string      `json:"source,omitempty"`
	Live      []view.Live `json:"live"`
	Budget    Budget      `json:"budget"`
	Allocated *Allocation `json:"allocated,omitempty"`
	Spills    []Spills    `json:"spills"`
	Passes    []PassPeak  `json:"passes"`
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
	Occupancy    int `json:"occupancy"`
	Instructions int `json:"instructions"`
}

// Spills counts the instructions that spill and reload at one depth of loops.
type Spills struct {
	Depth       int `json:"loop_depth"`
	VGPRSpills  int `json:"vgpr_spills"`
	VGPRReloads int `json:"vgpr_reloads"`
	SGPRSpills  int `json:"sgpr_spills"`
	SGPRReloads int `json:"sgpr_reloads"`
}

// PassPeak is the peak after a machine pass that changed the code.
type PassPeak struct {
	Pass string `json:"pass"`
	Seq  int    `json:"seq"` // its last event
	view.Registers
	Allocating bool `json:"allocating"` // whether allocation had begun
}

// ErrNoMachineIR is why a function has no [Report].
var ErrNoMachineIR = errors.New("LLVM printed no machine IR, so there are no registers to count")

// Report measures the function.
func (t *Timeline) Report() (*Report, error) {
	r := &Report{Function: t.Function(), CPU: t.cpu.Name, Budget: t.budget(), Spills: t.spills()}
	var measured *history.Pass
	for i, pass := range t.history.Passes {
		if pass.Machine() {
			if measured == nil || !pass.Allocating {
				measured = &t.history.Passes[i]
			}
			r.Passes = append(r.Passes, PassPeak{t.Passes()[i].Name, int(pass.End), t.history.Registers(pass.Peak), pass.Allocating})
		}
	}
	if measured == nil {
		return nil, ErrNoMachineIR
	}
	defer t.Goto(t.Cursor())
	t.Goto(int(measured.End))
	p, live := t.Peak()
	r.Registers, r.AGPRs, r.At = t.history.Registers(measured.Peak), measured.Peak[regs.AGPR], p.PeakInst
	r.Occupancy = t.cpu.Occupancy(r.VGPRs, r.SGPRs)
	if r.Basis = "in LLVM's machine IR as first printed"; measured.Pass != nil {
		r.Basis = "in LLVM's machine IR after " + measured.Pass.Name
	}
	if t.doubt != "" {
		r.Basis += ", taking the CPU for " + t.cpu.Name + " since " + t.doubt
	}
	if r.Live = append([]view.Live{}, live...); p.Empty == "" {
		r.Source = t.Location(p.Insts[p.PeakIndex]).String()
	}
	var err error
	r.Allocated, err = t.allocation()
	return r, err
}

func (t *Timeline) budget() Budget {
	g := t.run.declaration(t.function)
	b := Budget{Waves: 1, Reason: "the register file; the log does not have the function's attributes"}
	if g != nil {
		b.Waves, _ = t.cpu.WavesPerEU(g)
		asked := g.Attrs.Value("amdgpu-waves-per-eu")
		least, _, _ := strings.Cut(asked, ",")
		switch _, items := target.FlatWorkGroupSize(g); {
		case b.Waves == 1:
			b.Reason = "the register file"
		case least == strconv.Itoa(b.Waves):
			b.Reason = `"amdgpu-waves-per-eu"="` + asked + `"`
		case g.Attrs.Has("amdgpu-flat-work-group-size"):
			b.Reason = fmt.Sprintf(`work-groups of up to %d work-items, from "amdgpu-flat-work-group-size"`, items)
		default:
			b.Reason = fmt.Sprintf(`work-groups of up to %d work-items, the default without "amdgpu-flat-work-group-size"`, items)
		}
	}
	b.VGPRs, b.SGPRs = t.cpu.Budget(b.Waves)
	sharedFile := t.cpu.Has(target.AccRegisters | target.AlignedVGPRs)
	if sharedFile { // the AGPRs lie beyond the VGPRs that a wave can name
		b.VGPRs = t.cpu.VGPRFile / b.Waves / t.cpu.VGPRGranule * t.cpu.VGPRGranule
	}
	if g == nil {
		return b
	}
	if n, _ := strconv.Atoi(g.Attrs.Value("amdgpu-num-vgpr")); n > 0 {
		if sharedFile {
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
		if s.Depth = depth; depth < len(h.VectorSpills) {
			s.VGPRSpills, s.VGPRReloads = h.VectorSpills[depth].Spills, h.VectorSpills[depth].Reloads
		}
		if depth < len(h.ScalarSpills) {
			s.SGPRSpills, s.SGPRReloads = h.ScalarSpills[depth].Spills, h.ScalarSpills[depth].Reloads
		}
	}
	return byDepth
}

// remark matches the figures that llc writes as comments after a function. They take in its callees and its LDS.
// Where a callee is in another file they are expressions, which it passes over.
var remark = regexp.MustCompile(`(?m)^; (?:Total)?(NumVgprs|NumSgprs|Occupancy): (\d+)$`)

// allocation returns llc's own figures or, without them, those of the last machine IR; or nil if that is not wholly allocated.
func (t *Timeline) allocation() (*Allocation, error) {
	last := t.history.Passes[len(t.history.Passes)-1]
	if !last.Allocated || t.history.Failure != nil {
		return nil, nil
	}
	a := &Allocation{Registers: t.history.Registers(last.Extent)}
	a.Occupancy = t.cpu.Occupancy(a.VGPRs, a.SGPRs)
	code, err := t.history.Output()
	if err != nil {
		return nil, err
	}
	for _, line := range code {
		if line.Kind == view.InstLine {
			a.Instructions++
		}
	}
	text, err := t.run.log.Text(t.function.Assembly)
	for _, m := range remark.FindAllStringSubmatch(text, -1) {
		figure := map[string]*int{"NumVgprs": &a.VGPRs, "NumSgprs": &a.SGPRs, "Occupancy": &a.Occupancy}[m[1]]
		*figure, _ = strconv.Atoi(m[2])
	}
	return a, err
}

// chartWidth is how many columns the highest peak takes.
const chartWidth = 40

// String words the report for people.
func (r *Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "@%s: peak %s, %s, occupancy %d (%s)\n", r.Function, view.Count(r.VGPRs, "VGPR"), view.Count(r.SGPRs, "SGPR"), r.Occupancy, r.Basis)
	if r.AGPRs > 0 {
		fmt.Fprintf(&b, "  of those: %s\n", view.Count(r.AGPRs, "AGPR"))
	}
	fmt.Fprintf(&b, "  budget: %v on %s, for %s a SIMD; set by %s\n", r.Budget.Registers, r.CPU, view.Count(r.Budget.Waves, "wave"), r.Budget.Reason)
	if a := r.Allocated; a != nil {
		fmt.Fprintf(&b, "  allocated: %v, occupancy %d, %s\n", a.Registers, a.Occupancy, view.Count(a.Instructions, "instruction"))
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
	section("peak after each pass that changes it", r.chart())
	var rows []string
	for _, live := range r.Live {
		rows = append(rows, live.String())
	}
	if title := "live at " + r.At; r.Source != "" {
		section(title+" ("+r.Source+")", rows)
	} else if rows != nil {
		section(title, rows)
	}
	return b.String()
}

func (r *Report) chart() (rows []string) {
	highest := 1
	for _, p := range r.Passes {
		highest = max(highest, p.VGPRs)
	}
	for i, p := range r.Passes {
		rise := ""
		if i > 0 && p.Registers == r.Passes[i-1].Registers {
			continue
		} else if i > 0 && p.VGPRs != r.Passes[i-1].VGPRs {
			rise = fmt.Sprintf("%+d", p.VGPRs-r.Passes[i-1].VGPRs)
		}
		rows = append(rows, fmt.Sprintf("%s\t%dv\t%ds\t%s\t%s", p.Pass, p.VGPRs, p.SGPRs, rise, strings.Repeat("█", p.VGPRs*chartWidth/highest)))
	}
	return rows
}

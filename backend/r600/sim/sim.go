// Package sim runs Evergreen assembly, ours or llc's, as the hardware does, and
// reports what the hardware would get silently wrong.
//
// Load refuses code that breaks a rule of bundles or clauses. Run executes the
// waves of a launch one after another, each through the control-flow program with
// its stack of active lanes. docs/r600.md lists the checks.
package sim

import (
	"strings"

	"wavestep/backend/internal/simulate"
	"wavestep/backend/r600/internal/isa"
	"wavestep/ir/launch"
	"wavestep/ir/source"
)

// Program is loaded assembly. Running it does not change it, so several launches may run at once.
type Program struct {
	name, text string
	file       *isa.File
}

// Simulator is this package's entry in the table of back ends.
var Simulator = simulate.Simulator{
	Recognizes: Recognizes,
	Load:       func(name, text string) (simulate.Program, error) { return Load(name, text) },
}

// Recognizes reports whether assembly is for R600 rather than GCN.
func Recognizes(text string) bool {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, ";")
		line = strings.TrimSpace(line)
		if line == isa.End.String() || strings.HasPrefix(line, isa.ALUHeading) {
			return true
		}
	}
	return false
}

// Load reads assembly in llc's syntax. The name appears in errors, which are of type *source.Error.
func Load(name, text string) (*Program, error) {
	file, err := isa.Parse(name, text)
	if err != nil {
		return nil, err
	}
	if len(file.Kernels) == 0 {
		return nil, source.ErrorAt(name, text, 0, "the assembly holds no kernel")
	}
	return &Program{name, text, file}, nil
}

// Run executes one launch on fresh memory. An error in the running code is a
// *launch.Fault; one about a symbol from another file wraps errors.ErrUnsupported.
func (p *Program) Run(l launch.Launch, limits launch.Limits) (*launch.Result, error) {
	k, err := p.kernel(l.Kernel)
	if err != nil {
		return nil, err
	}
	d, err := newDevice(p.file, k, l, limits)
	if err != nil {
		return nil, err
	}
	w := &wave{device: d, kernel: k, registers: make([]lanes, k.Registers*isa.Channels), limits: limits.OrDefault()}
	if err := l.CheckGroups(w.limits.Steps); err != nil {
		return nil, err
	}
	if limits.Sanitized {
		w.search = newSearch(p, d, limits)
	}
	for group := range l.Groups() {
		w.groupStart = w.steps
		for first := 0; first < group.Len(); first += waveSize {
			w.reset(group, first)
			w.search.startWave(group, first)
			if err := w.run(); err != nil {
				return p.failed(w, l, group, first, err)
			}
		}
	}
	d.result.Findings, d.result.Unsearched = w.search.findings()
	return d.result, nil
}

// failed returns the fault of a wave, and the findings with it.
func (p *Program) failed(w *wave, l launch.Launch, group launch.Group, first int, err error) (*launch.Result, error) {
	fault := &launch.Fault{File: p.name, Line: int(w.line), Inst: p.instructionAt(w.line), WorkItem: group.GlobalID(first + w.culprit), Err: err}
	result := &launch.Result{Kernel: l.Kernel}
	result.Findings, _ = w.search.findings()
	if kind, ok := launch.KindOf(err); ok {
		site := launch.Site{Inst: fault.Inst, Code: launch.Position{File: p.name, Line: fault.Line}, WorkItem: fault.WorkItem, Wave: first / waveSize, Lane: w.culprit}
		result.Findings = append(result.Findings, launch.Finding{Kind: kind, Text: err.Error(), Site: site})
	}
	return result, fault
}

func (p *Program) kernel(name string) (*isa.Kernel, error) {
	var names []string
	for _, k := range p.file.Kernels {
		if k.Name == isa.Symbol(name) {
			return k, nil
		}
		names = append(names, k.Name)
	}
	return nil, simulate.NoSuchKernel(p.name, name, names)
}

func (p *Program) instructionAt(line isa.Origin) string {
	text := strings.SplitN(p.text, "\n", int(line)+1)[line-1]
	return strings.TrimSuffix(strings.Join(strings.Fields(text), " "), ",")
}

// Package latecgp is amdgpu-late-codegenprepare, which runs just before selection.
// It widens small loads of constant memory to what a scalar load can do (widen.go),
// and keeps vectors of bytes packed in whole registers between blocks (coerce.go).
//
// The walk goes from the last instruction to the first. What it replaces joins
// DeadVals, and is erased at the end.
package latecgp

import (
	"fmt"
	"wavestep/analysis"
	"wavestep/analysis/known"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/passes/deadvals"
)

type pass struct {
	fn      *ir.Function
	options *target.Options
	cpu     *target.CPU
	rec     *trace.Recorder
	dead    *deadvals.Set

	// These two are set only if the function has a load to ask about.
	uniformity *analysis.Uniformity
	facts      known.Facts

	packed   map[*ir.Inst]ir.Value
	unpacked map[valueInBlock]ir.Value
	skipped  map[*ir.Inst]bool // members of the webs that the user skipped
	// What is known of the def-use graph until it next changes.
	sinks      map[*ir.Inst]*ir.Inst // one that the value reaches, or nil if it reaches none
	unpackable map[*ir.Inst]ir.Value // phis of a web that merges this value
}

// Run runs the pass on a function. It does nothing on R600.
func Run(f *ir.Function, options *target.Options) error {
	cpu, err := options.CPUFor(f.Global())
	if err != nil || cpu.Arch() != target.GCN {
		return err
	}
	p := &pass{fn: f, options: options, cpu: cpu, rec: f.Recorder(), dead: deadvals.New(f),
		packed: map[*ir.Inst]ir.Value{}, unpacked: map[valueInBlock]ir.Value{}, skipped: map[*ir.Inst]bool{}}
	p.forgetUses()
	for inst := range f.Insts() {
		if p.isSmallConstantLoad(inst) {
			p.uniformity, p.facts = analysis.NewUniformity(analysis.NewCFG(f)), known.New(f).Reporting()
			break
		}
	}
	for b := f.LastBlock(); b != nil; b = b.Prev() {
		for inst := b.Last(); inst != nil; {
			previous := inst.Prev()
			p.visit(inst)
			inst = previous
		}
	}
	p.dead.Sweep()
	return nil
}

func (p *pass) has(bug target.Bug) bool { return p.options.Bugs.Has(bug) }

func (p *pass) visit(inst *ir.Inst) {
	if p.rec != nil {
		scope := p.rec.Begin(trace.Visit, inst.Ref(), nil)
		defer scope.End()
		trace.DescribeByNote(scope, inst.Block().Function(), arrival{})
	}
	if p.isSmallConstantLoad(inst) {
		p.widen(inst)
	}
	if p.isLooselyHeld(inst.Type()) {
		p.coerce(inst)
	}
}

// arrival is the note of a visit event.
type arrival struct{}

func (arrival) Detail(f *ir.Function, inst trace.ID) fmt.Stringer {
	return trace.Say("visits %v", f.Value(inst))
}

// Package gcn is the back end for gfx9 to gfx12: GCN, CDNA and RDNA.
// Use it through package backend.
package gcn

import (
	"slices"

	"wavestep/backend/gcn/internal/accumulate"
	"wavestep/backend/gcn/internal/combine"
	"wavestep/backend/gcn/internal/emit"
	"wavestep/backend/gcn/internal/flow"
	"wavestep/backend/gcn/internal/frame"
	"wavestep/backend/gcn/internal/isel"
	"wavestep/backend/gcn/internal/legalize"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/pair"
	"wavestep/backend/gcn/internal/printf"
	"wavestep/backend/gcn/internal/regalloc"
	"wavestep/backend/gcn/internal/schedule"
	"wavestep/backend/gcn/internal/spill"
	"wavestep/backend/gcn/internal/verify"
	"wavestep/backend/gcn/internal/waits"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/backend/opt"
	"wavestep/backend/opt/strength"
	"wavestep/ir"
	"wavestep/ir/target"
)

// part is one function on its way through the stages.
type part struct {
	job      *code.Job
	facts    *moduleFacts
	source   *ir.Function
	f        *machine.Function // from selection on
	pressure *mir.Pressure     // from spilling to allocation
}

// pipeline lists the stages.
var pipeline = slices.Concat(
	code.Pipeline[*part]{
		code.NewStep("prepare", "removes what never runs, and expands hints and block moves", (*part).prepare).In(opt.Group),
	},
	opt.Steps(func(p *part) *ir.Function { return p.source }, opt.Policy{Promotes: opt.Always, Accesses: opt.Always}),
	code.Pipeline[*part]{
		code.NewStep("legalize", "rewrites what the hardware has no instruction for", onIR(legalize.Lower)),
		code.NewStep("structure", "gives control flow the shape that execution masks need", onIR(legalize.Structure)).In("structure"),
		code.NewStep("strength", "computes addresses and counters from those at hand", code.Infallible((*part).reduceStrength)).In("structure"),
		code.NewStep("select", "chooses machine instructions, and SGPRs or VGPRs for each value", (*part).selectCode),
		code.NewStep("combine", "folds constants, modifiers and neighbouring instructions", onMachine(combine.Run)).In("combine"),
		code.NewStep("schedule", "reorders each block to hide latency, within a budget of registers", onMachine(schedule.Run)).In("combine"),
		code.NewStep("accumulate", "moves the sums of matrix products to AGPRs where VGPRs will not do", onMachine(accumulate.Run)).In("combine"),
		code.NewStep("exec", "adds the masks that take lanes through divergent branches", onMachine(flow.Masks)),
		code.NewStep("spill", "brings register pressure within the budget", (*part).spill),
		code.NewStep("allocate", "gives each value its registers, and leaves SSA form", (*part).allocate),
		code.NewStep("frame", "lays out the stack frame, and saves what the caller relies on", (*part).finishFrame),
		code.NewStep("pair", "joins two vector instructions into one of dual issue", onMachine(pair.Run)),
		code.NewStep("wait", "waits for memory, and pads hazards", onMachine(waits.Run)),
		code.NewStep("emit", "chooses encodings, and relaxes branches", (*part).emit),
	},
).Ordered(opt.Order, order)

// order says what must run before what.
var order = []code.Constraint{
	{First: "prepare", Then: "promote", Why: "every block must be reachable, and a memcpy would keep its object in memory"},
	{First: "drop-stores", Then: "legalize", Why: "an access that has been split matches no other"},
	{First: "legalize", Then: "structure", Why: "some expansions are loops"},
	{First: "prune", Then: "structure", Why: "joining blocks would bring critical edges back"},
	{First: "structure", Then: "strength", Why: "a counter starts in the preheader, and grows on the way to the one latch"},
	{First: "structure", Then: "select", Why: "a value must leave its loop through a phi"},
	{First: "select", Then: "combine", Why: "it works on machine IR"},
	{First: "combine", Then: "schedule", Why: "folding and merging change what is live"},
	{First: "schedule", Then: "exec", Why: "it and combine know only the lane graph"},
	{First: "schedule", Then: "accumulate", Why: "it asks how many VGPRs the final order needs"},
	{First: "accumulate", Then: "exec", Why: "it knows only the lane graph"},
	{First: "exec", Then: "spill", Why: "saved masks count as pressure"},
	{First: "spill", Then: "allocate", Why: "allocation relies on everything fitting"},
	{First: "allocate", Then: "frame", Why: "only registers that are written are saved"},
	{First: "frame", Then: "pair", Why: "it needs the final registers, and moves pair too"},
	{First: "pair", Then: "wait", Why: "a pair counts as one instruction between two that are too close"},
	{First: "frame", Then: "wait", Why: "spill code and saves need their waits too"},
	{First: "wait", Then: "emit", Why: "waits and padding lengthen branches"},
}

// Supports reports whether the back end has code for a CPU.
func Supports(cpu *target.CPU) bool { return isa.For(cpu) != nil }

// Stages lists the stages in order.
func Stages() []code.Stage { return pipeline.Stages() }

// Compile runs each stage in turn on all parts of the job.
func Compile(job *code.Job) error {
	job.Unit = mir.NewUnit(machine.Syntax{Set: isa.For(job.CPU)}, job.Source.Recorder())
	var parts []*part
	for _, source := range job.Source.WithParts() {
		parts = append(parts, &part{job: job, facts: factsOf(job), source: source})
	}
	return pipeline.Run(job, parts...)
}

// File returns the text of an assembly file around its functions.
func File(file code.Contents) (code.File, error) { return emit.File(file) }

func onIR(run func(*ir.Function, *target.CPU) error) func(*part) error {
	return func(p *part) error { return run(p.source, p.job.CPU) }
}

func onMachine(run func(*machine.Function)) func(*part) error {
	return code.Infallible(func(p *part) { run(p.f) })
}

// check runs a validator, if the job asks for them.
func (p *part) check(validator func(*machine.Function) error) error {
	if !p.job.Verify {
		return nil
	}
	return validator(p.f)
}

func (p *part) prepare() error {
	if err := printf.Lower(p.source, p.facts.formats); err != nil {
		return err
	}
	return legalize.Prepare(p.source, p.job.CPU)
}

func (p *part) reduceStrength() {
	set := isa.For(p.job.CPU)
	strength.Run(p.source, strength.Hardware{ScalarAdd64: set.Has(isa.SAddU64), VectorAdd64: set.Has(isa.VLshlAddU64)})
}

func (p *part) selectCode() error {
	p.f = &machine.Function{Function: p.job.Unit.NewFunction(p.source), CPU: p.job.CPU, Set: isa.For(p.job.CPU), Options: p.job.Options,
		Local: p.facts.local, CodeOf: p.job.Callee}
	return isel.Run(p.f)
}

func (p *part) spill() (err error) {
	if err := p.check(verify.SSA); err != nil {
		return err
	}
	p.pressure, err = spill.Run(p.f)
	return err
}

func (p *part) allocate() error {
	if err := regalloc.Run(p.f, p.pressure); err != nil {
		return err
	}
	if err := p.check(verify.Allocation); err != nil {
		return err
	}
	return regalloc.LeaveSSA(p.f)
}

func (p *part) finishFrame() error {
	if err := frame.Run(p.f); err != nil {
		return err
	}
	flow.Tidy(p.f)
	return p.check(verify.Saves)
}

func (p *part) emit() error {
	finished, err := emit.Function(p.f, p.facts.sections(), p.facts.widestCallee(p.job))
	if err == nil {
		if reason := legalize.WhyTrap(finished.Global, p.job.CPU); reason != "" {
			finished.Warning = reason
			finished.Before += "\t; warning: " + reason + "\n"
		}
		p.job.Functions = append(p.job.Functions, finished)
	}
	return err
}

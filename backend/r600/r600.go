// Package r600 is the back end for the Evergreen CPUs, such as redwood.
// Use it through package backend.
package r600

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/backend/internal/code"
	"wavestep/backend/internal/structure"
	"wavestep/backend/mir"
	"wavestep/backend/opt"
	"wavestep/backend/r600/internal/combine"
	"wavestep/backend/r600/internal/emit"
	"wavestep/backend/r600/internal/isel"
	"wavestep/backend/r600/internal/legalize"
	"wavestep/backend/r600/internal/machine"
	"wavestep/backend/r600/internal/nest"
	"wavestep/backend/r600/internal/pack"
	"wavestep/backend/r600/internal/private"
	"wavestep/backend/r600/internal/regalloc"
	"wavestep/ir"
	"wavestep/ir/target"
)

// kernel is one function on its way through the stages.
type kernel struct {
	*code.Job
	f     *machine.Function // from selection on
	frame *private.Frame
}

// pipeline lists the stages.
var pipeline = slices.Concat(
	code.Pipeline[*kernel]{
		code.NewStep("flatten", "inlines every call", (*kernel).flatten),
	},
	opt.Steps(func(k *kernel) *ir.Function { return k.Source }, policy),
	code.Pipeline[*kernel]{
		code.NewStep("legalize", "rewrites what the hardware has no instruction for", func(k *kernel) error { return legalize.Lower(k.Source) }),
		code.NewStep("structure", "gives each loop one way in and one way out", code.Infallible(func(k *kernel) { structure.Loops(k.Source) })),
		code.NewStep("select", "chooses machine instructions", (*kernel).selectCode),
		code.NewStep("frame", "gives each private object its offset", (*kernel).layFrame),
		code.NewStep("private", "turns private loads and stores into copies, phis and relative moves", (*kernel).lowerPrivate),
		code.NewStep("combine", "folds copies, constants and modifiers", code.Infallible(func(k *kernel) { combine.Run(k.f) })),
		code.NewStep("allocate", "gives each value a channel of a T register, and leaves SSA form", func(k *kernel) error { return regalloc.Run(k.f) }),
		code.NewStep("nest", "nests the blocks into ifs and loops for the control-flow stack", func(k *kernel) error { return nest.Run(k.f) }),
		code.NewStep("pack", "schedules instructions into clauses and bundles", code.Infallible(func(k *kernel) { pack.Run(k.f) })),
		code.NewStep("emit", "writes the control-flow program", (*kernel).emit),
	},
).Ordered(opt.Order, order)

// order says where the optimisations must stand.
var order = []code.Constraint{
	{First: "flatten", Then: "promote", Why: "an address that goes to a call keeps its object in memory"},
	{First: "prune", Then: "legalize", Why: "what never runs must not be refused"},
	{First: "drop-stores", Then: "legalize", Why: "an access that has been split matches no other"},
}

// policy leaves private memory to the stage of that name. The exception is a pointer variable, as
// unoptimised code has for each argument: in memory, it would hide that the addresses it holds are constant.
var policy = opt.Policy{
	Promotes: func(alloca *ir.Inst) bool { return alloca.ElemType.IsPointer() && machine.IsPrivate(alloca.ElemType) },
	Accesses: func(access *ir.Inst) bool { return !machine.IsPrivate(access.Address().Type()) },
}

// Supports reports whether the back end has code for a CPU.
func Supports(cpu *target.CPU) bool { return cpu.Generation == target.Evergreen }

// Stages lists the stages in order.
func Stages() []code.Stage { return pipeline.Stages() }

// Compile runs each stage in turn. A function that no launch can start gets only a comment.
func Compile(job *code.Job) error {
	if g := job.Source.Global(); !isEntryPoint(g) {
		note := code.Line{Kind: code.Verbatim, Text: fmt.Sprintf("; %v is no kernel: its code is inlined into those that call it", g)}
		job.Functions = append(job.Functions, &code.Function{Global: g, CPU: job.CPU, Lines: code.NewListing(note),
			Stats: code.Stats{Occupancy: job.CPU.MaxWaves, LimitedBy: analysis.ByHardware}})
		return nil
	}
	job.Unit = mir.NewUnit(machine.Syntax{}, job.Source.Recorder())
	return pipeline.Run(job, &kernel{Job: job})
}

// isEntryPoint reports whether a function is a kernel. R600 has no calls, so that is
// any visible function with no result and no argument that only a caller could give.
func isEntryPoint(g *ir.Global) bool {
	needsCaller := func(t *ir.Type) bool { return t.IsPointer() && machine.IsPrivate(t) }
	visible := g.Linkage != "internal" && g.Linkage != "private"
	return g.IsKernel() || visible && g.ValueType.Elem == ir.Void && !slices.ContainsFunc(g.ValueType.Fields, needsCaller)
}

// File returns the text of an assembly file around its functions.
func File(file code.Contents) (code.File, error) {
	if what := unwritten(file); what != "" && file.Loadable {
		return code.File{}, code.Refuse(nil, "%s on R600", what)
	}
	data, err := emit.Data(file.Module)
	return code.File{After: data}, err
}

// unwritten names a part of the module that the file would lose, or returns "".
func unwritten(file code.Contents) string {
	if len(file.Module.Asm) > 0 {
		return "module-level assembly"
	}
	for g := range file.Globals() {
		if strings.HasPrefix(g.Name.Text, "llvm.") {
			continue
		}
		if section, _ := g.Clause("section"); section != "" {
			return fmt.Sprint("the section of ", g)
		}
		if what := machine.Unplaceable(g); what != "" && g.Init != nil && g.Linkage == "" && g.Space != ir.LocalSpace {
			return what
		}
	}
	return ""
}

func (k *kernel) flatten() error {
	if err := legalize.Inline(k.Source, k.Body); err != nil {
		return err
	}
	return legalize.Prepare(k.Source)
}

func (k *kernel) selectCode() error {
	k.f = &machine.Function{Function: k.Unit.NewFunction(k.Source), CPU: k.CPU, Options: k.Options}
	return isel.Run(k.f)
}

func (k *kernel) layFrame() (err error) {
	k.frame, err = private.Lay(k.f)
	if err != nil || !k.Verify {
		return err
	}
	return k.frame.Verify()
}

func (k *kernel) lowerPrivate() error { return private.Lower(k.frame, k.Verify) }

func (k *kernel) emit() error {
	finished, err := emit.Function(k.f)
	if err == nil {
		k.Functions = append(k.Functions, finished)
	}
	return err
}

// Package interp executes LLVM IR for AMDGPU: kernels over a grid, and plain
// functions on given arguments. It is the reference that compiled code is held to.
//
// A function is decoded on its first call. Vectors and aggregates are split into
// scalars of at most 64 bits, each scalar gets a column with a cell for every
// lane of a wave, and each instruction becomes closures over columns. A cell
// carries, beside its bits, how far they can be trusted: see cell.go. Waves run in
// lockstep and reconverge by the order of blocks in order.go.
package interp

import (
	"cmp"
	"errors"
	"fmt"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// Options says how a [Program] runs. The zero value suits gfx900 and R600.
type Options struct {
	Hardware Hardware
	// Audit holds the IR to its promises: noundef, range, nofpclass, assume and the like.
	Audit bool
	// Bounds tracks how far each floating-point result may differ in another correct
	// execution. [Bytes.Compare] needs it on the side of the reference.
	Bounds bool
	// Relaxed are fast-math flags that the bounds grant every operation.
	Relaxed ir.Flags
	// External stands in for what other files define, in place of refusing it: a variable holds
	// zeros, and a call is an [Effect] with a result from [Program.World].
	External bool
	// Probes does the same for the idioms by which tests make and keep values: see external.go.
	// No machine code can be held to a run with probes.
	Probes bool
	// Races notes in [Outcome.Undecided] when the order of work-items matters. It is slow.
	Races bool
	// Visible lets findings count only on the order that machine code is bound to show:
	// a barrier orders what fences around it do, and loads and stores are never atomic.
	Visible bool
}

// Program is a module ready to run. It reads each body once, when first called,
// so a body that changes needs a new Program. It is not safe for concurrent use.
type Program struct {
	// World answers the runs that follow.
	World World

	module  *ir.Module
	layout  *ir.DataLayout
	bodies  ir.Bodies
	options Options
	cpu     Hardware
	r600    bool

	functions map[ir.Name]*function
	symbols   symbolTable
	constants [][]cell // each the same in every lane
	constant  map[cell]column
	shapes    map[*ir.Type]shape
	runs      int    // how many have started
	size      uint64 // of the decoded code
}

// New returns a program that takes its functions from bodies.
func New(module *ir.Module, bodies ir.Bodies, options Options) *Program {
	return &Program{
		module: module, layout: module.Layout, bodies: bodies, options: options, cpu: cmp.Or(options.Hardware, defaultHardware),
		r600:      module.Layout.Bits(ir.Pointer(ir.GlobalSpace)) == 32,
		functions: map[ir.Name]*function{},
		symbols:   newSymbolTable(),
		constant:  map[cell]column{},
		shapes:    map[*ir.Type]shape{},
	}
}

// Size estimates the memory that the code decoded so far takes.
func (p *Program) Size() uint64 { return p.size }

// Outcome is what a run left behind.
type Outcome struct {
	// Result is the returned value as it would lie in memory.
	Result Bytes
	// Memory has each object of a [Call], or for a launch each argument's buffer.
	Memory []Bytes
	// Variables has the module's writable global variables that the run touched, by name.
	Variables map[ir.Name]Bytes
	// Undecided, if not empty, says where the run took one of several paths that the
	// IR allows. Another correct run may then end with any result.
	Undecided string
	// Effects lists, in order, what the run did outside the module.
	Effects []Effect
	// Output is what the run printed. With [Options.External] it prints nothing.
	Output string
	Trail
	// Called lists the functions that ran, in the order of their first calls.
	Called []*ir.Global
	// Steps is what the run counted against [launch.Limits].
	Steps uint64
	// Findings and Unsearched are as in [launch.Result].
	Findings   []launch.Finding
	Unsearched string
	// Vague is set if a sanitized run read unwritten memory, or let something unspecified out. Its code may rightly use unwritten bits.
	Vague bool
}

// Run executes a launch on fresh memory and returns its buffers. An *[Error] comes with the findings.
func (p *Program) Run(l launch.Launch, limits launch.Limits) (*launch.Result, error) {
	outcome, err := p.Launch(l, limits)
	if stop, ok := errors.AsType[*Error](err); ok {
		return &launch.Result{Kernel: l.Kernel, Findings: stop.Findings}, err
	} else if err != nil {
		return nil, err
	}
	result := &launch.Result{Kernel: l.Kernel, Output: outcome.Output, Findings: outcome.Findings, Unsearched: outcome.Unsearched}
	for _, buffer := range outcome.Memory {
		result.Buffers = append(result.Buffers, buffer.Data)
	}
	return result, nil
}

// Launch is Run with all that the interpreter knows about the outcome.
func (p *Program) Launch(l launch.Launch, limits launch.Limits) (*Outcome, error) {
	kernel := p.module.Lookup(ir.Name{Text: l.Kernel})
	if kernel == nil || kernel.Source == nil {
		return nil, fmt.Errorf("%s defines no kernel named %q", p.module.File, l.Kernel)
	}
	if !kernel.IsKernel() && (!p.r600 || kernel.ValueType.Elem != ir.Void) { // on R600 any function is an entry
		return nil, fmt.Errorf("%v is a function, not a kernel", kernel)
	}
	r, err := p.prepare(kernel, l, limits)
	if err != nil {
		return nil, err
	}
	return r.execute()
}

// Initial returns what a global variable holds before any run.
func (p *Program) Initial(g *ir.Global) (initial Bytes, err error) {
	initial.Data = make([]byte, p.layout.Size(g.ValueType))
	if g.Init != nil {
		err = catch(func() { p.initialize(&initial, 0, g.Init) })
	}
	return initial, err
}

// Call is one call of a function or a kernel.
type Call struct {
	Function *ir.Global
	Args     []Arg
	Objects  []Object
	// Group is the size of a work-group, and Groups their number; zeros mean 1. All work-items
	// get the same arguments. The outcome has the result and private memory of a group's first.
	Group, Groups launch.Dim3
	// Movable says that the objects could lie anywhere, so that results which
	// depend on their addresses are unspecified.
	Movable bool
}

// Grid returns a launch of the call's work-items, without a kernel or arguments.
func (c Call) Grid() (l launch.Launch) {
	dims := 1
	for d := range c.Group {
		size, count := max(c.Group[d], 1), max(c.Groups[d], 1)
		l.Group, l.Grid = append(l.Group, size), append(l.Grid, size*count)
		if size*count > 1 {
			dims = d + 1
		}
	}
	l.Group, l.Grid = l.Group[:dims], l.Grid[:dims]
	return l
}

// Object is memory that the arguments of a [Call] can point into.
type Object struct {
	Space ir.AddrSpace
	Data  []byte
}

// Arg is a value, given by the bytes it would have in memory, or if Data is nil a
// pointer to an offset in one of the call's objects.
type Arg struct {
	Data           []byte
	Object, Offset int
}

// Call executes a call on fresh memory.
func (p *Program) Call(c Call, limits launch.Limits) (*Outcome, error) {
	r, err := p.prepareCall(c, limits)
	if err != nil {
		return nil, err
	}
	return r.execute()
}

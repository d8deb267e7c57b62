// Package launch describes one run of a kernel and sets a device up for it.
//
// It holds what the IR interpreter and the simulators have in common: the
// launch file, the limits of a run, global memory, the HSA ABI of code object
// version 5, and the numbering of work-groups and work-items.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"

	"wavestep/ir/target"
)

// MaxLocalSize is how many bytes of local memory (LDS) a work-group can have.
const MaxLocalSize = 64 << 10

// Launch is one kernel dispatch.
type Launch struct {
	Kernel string
	// Grid counts work-items; its length is the number of dimensions.
	Grid []uint32
	// Group is the size of a work-group in each dimension of the grid.
	Group []uint32
	// Offset is the global offset in each dimension, or nil.
	Offset []uint64
	Args   []Arg
	// LDS is the dynamic local memory in bytes, which follows the static. It is nil if the launch does not say.
	LDS *uint32
	// Variables replaces, by symbol, what some writable variables of machine code hold at the start.
	Variables map[string][]byte
}

// ArgKind says how an argument is passed.
type ArgKind uint8

// The kinds of argument.
const (
	Buffer ArgKind = iota // a pointer to fresh global memory
	Value                 // the bytes themselves
	Local                 // a pointer to local memory of each work-group
	Alias                 // a pointer into the memory of an earlier argument; no launch file has one
)

var kindNames = [...]string{Buffer: "buffer", Value: "value", Local: "local"}

// Arg is one explicit kernel argument. Its content is Data, followed by zeros up to Size.
type Arg struct {
	Kind ArgKind
	Data []byte
	Size uint64
	// Name, Type and Shape are as the launch file or its arrays gave them, or empty. They change no run.
	Name  string
	Type  Element
	Shape []uint64
	// Expect is what a buffer must hold in the end, or nil. [Arg.Compare] checks it.
	Expect *Expectation
	// Of is the argument that an [Alias] shares memory with.
	Of int
	// Offset is how many bytes into its memory a pointer points.
	Offset uint64
}

// Len returns the length of the argument's content in bytes.
func (a Arg) Len() uint64 { return max(a.Size, uint64(len(a.Data))) }

// Limits bounds a run. A zero field stands for its default.
type Limits struct {
	// Steps is how many instructions a launch may execute. An instruction
	// counts once for a wave, whatever the number of active lanes. In the
	// interpreter, one that does the work of several counts as several.
	Steps uint64
	// GroupSteps is how many instructions one work-group may execute, whatever their work. An endless loop
	// never leaves its group, so this ends it sooner. The default is Steps, if that is given.
	GroupSteps uint64
	// Memory is how many bytes of buffers, globals and private memory may exist at once.
	Memory uint64
	// EarlyExit lets work-items end without reaching a barrier, as the hardware does.
	// One that misses a barrier and comes to a later one is an error all the same.
	EarlyExit bool
	// RestOfLDS gives an array of no stated size all the LDS that is left, even if the kernel's metadata does not ask for that.
	RestOfLDS bool
	// Timed asks for an estimate of the cycles, which takes longer and changes no result.
	Timed bool
	// Sanitized asks for races and unwritten memory to be found, which takes longer.
	Sanitized bool
}

// The default limits.
const (
	DefaultSteps      = 50_000_000
	DefaultGroupSteps = 12_000_000
	DefaultMemory     = 1 << 30
)

// OrDefault returns the limits with each zero field set to its default.
func (l Limits) OrDefault() Limits {
	l.GroupSteps = cmp.Or(l.GroupSteps, l.Steps, DefaultGroupSteps)
	l.Steps, l.Memory = cmp.Or(l.Steps, DefaultSteps), cmp.Or(l.Memory, DefaultMemory)
	return l
}

// The errors of a run that reached a limit wrap one of these.
var (
	ErrStepLimit   = errors.New("step limit reached")
	ErrMemoryLimit = errors.New("memory limit reached")
)

// Result is what a launch left in its buffers. One that ended in an error may have a result too, of which only the findings count.
type Result struct {
	Kernel string
	// Buffers is indexed by argument; an argument that is no buffer has nil.
	Buffers [][]byte
	// Output is what the kernel printed. Only the interpreter collects it.
	Output string
	// Variables has, by symbol, the global variables that the launch changed, with any
	// padding that follows them. It is nil unless the GCN simulator made the result.
	Variables map[string][]byte
	// Executed counts the instructions of all waves together. It is 0 unless the GCN simulator made the result.
	Executed uint64
	// Timing is nil unless the GCN simulator made the result, under [Limits.Timed].
	Timing *Timing
	// Approximate lists, in order of name, the opcodes that ran and whose results a GPU may round differently.
	Approximate []string
	// FlushedInMemory is set if an atomic sum in global memory has lost a denormal.
	FlushedInMemory bool
	// Findings are in the order in which they were first seen. A fault that ended the launch is the last.
	Findings []Finding
	// Unsearched says what the search for findings had to leave out, if anything.
	Unsearched string
}

// validate checks the shape of the grid.
func (l Launch) validate() error {
	dims := len(l.Grid)
	switch {
	case l.Kernel == "":
		return errors.New("kernel: a name is required")
	case dims < 1 || dims > 3:
		return fmt.Errorf("grid: has %d dimensions, want 1 to 3", dims)
	case len(l.Group) != dims:
		return fmt.Errorf("group: has %d dimensions, but grid has %d", len(l.Group), dims)
	case len(l.Offset) != 0 && len(l.Offset) != dims:
		return fmt.Errorf("offset: has %d dimensions, but grid has %d", len(l.Offset), dims)
	}
	items := uint64(1)
	for d := range dims {
		if l.Grid[d] == 0 {
			return fmt.Errorf("grid[%d]: must be at least 1", d)
		}
		if l.Group[d] == 0 {
			return fmt.Errorf("group[%d]: must be at least 1", d)
		}
		items = min(items*uint64(l.Group[d]), math.MaxUint32)
	}
	if items > target.MaxWorkGroupSize {
		return fmt.Errorf("group: %v has more than the limit of %d work-items", l.Group, target.MaxWorkGroupSize)
	}
	return nil
}

// Dim3 is a size or an ID in x, y and z.
type Dim3 [3]uint32

// String prints the three components, as in "(4, 0, 0)".
func (d Dim3) String() string { return fmt.Sprintf("(%d, %d, %d)", d[0], d[1], d[2]) }

func padded(sizes []uint32) Dim3 {
	d := Dim3{1, 1, 1}
	copy(d[:], sizes)
	return d
}

// GridSize returns the work-items of the grid, with 1 in unused dimensions.
func (l Launch) GridSize() Dim3 { return padded(l.Grid) }

// GroupSize returns the work-items of a full group, with 1 in unused dimensions.
func (l Launch) GroupSize() Dim3 { return padded(l.Group) }

// GroupCount returns the number of work-groups, partial ones included.
func (l Launch) GroupCount() Dim3 {
	count, group := l.GridSize(), l.GroupSize()
	for d := range count {
		count[d] = (count[d]-1)/group[d] + 1
	}
	return count
}

// CheckGroups refuses at once a valid launch that has more work-groups than it may take steps.
func (l Launch) CheckGroups(steps uint64) error {
	if groups := l.GroupCount(); float64(groups[0])*float64(groups[1])*float64(groups[2]) > float64(steps) {
		return fmt.Errorf("%w: %v work-groups need more than %d instructions", ErrStepLimit, groups, steps)
	}
	return nil
}

// Group is one work-group of a launch.
type Group struct {
	ID Dim3
	// Size is smaller than the launch's group size at a ragged edge of the grid.
	Size Dim3
	// origin is the position in the grid of the group's first work-item.
	origin Dim3
}

// Groups yields the work-groups of a valid launch, x fastest.
func (l Launch) Groups() iter.Seq[Group] {
	return func(yield func(Group) bool) {
		g, more := l.GroupAt(Dim3{}), true
		for more && yield(g) {
			g, more = l.GroupAfter(g)
		}
	}
}

// GroupAt returns the work-group with an ID.
func (l Launch) GroupAt(id Dim3) Group {
	grid, size := l.GridSize(), l.GroupSize()
	g := Group{ID: id}
	for d := range id {
		g.origin[d] = id[d] * size[d]
		g.Size[d] = min(size[d], grid[d]-g.origin[d])
	}
	return g
}

// GroupAfter returns the work-group that runs after g, if there is one.
func (l Launch) GroupAfter(g Group) (Group, bool) {
	id := g.ID
	for d, count := range l.GroupCount() {
		id[d]++
		if id[d] < count {
			return l.GroupAt(id), true
		}
		id[d] = 0
	}
	return g, false
}

// Len returns the number of work-items in the group.
func (g Group) Len() int { return int(g.Size[0] * g.Size[1] * g.Size[2]) }

// LocalID returns the ID within the group of its i-th work-item. Waves take
// work-items in this order.
func (g Group) LocalID(i int) Dim3 {
	n := uint32(i)
	return Dim3{n % g.Size[0], n / g.Size[0] % g.Size[1], n / (g.Size[0] * g.Size[1])}
}

// GlobalID returns the position in the grid of the group's i-th work-item,
// without the global offset. Errors name work-items by it.
func (g Group) GlobalID(i int) Dim3 {
	id := g.LocalID(i)
	for d := range id {
		id[d] += g.origin[d]
	}
	return id
}

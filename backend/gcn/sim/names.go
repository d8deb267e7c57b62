package sim

// This file names the instructions and the memory that findings are about.

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// names is the machine as a [sanitize.Program].
type names struct{ *Machine }

func (n names) Site(index int) launch.Site {
	in := n.program.at(index)
	site := launch.Site{Inst: "(no instruction)", Code: launch.Position{File: n.program.File, Line: in.Line, Address: in.fileAddress()}}
	if in.Op != isa.Invalid {
		site.Inst = in.String()
	}
	source := in.Source
	if source == nil {
		source = n.program.sourceNear(in)
		site.Near = source != nil
	}
	if source != nil {
		site.File, site.Line = source.File, source.Line
	}
	return site
}

// sourceNear returns a line for an instruction that has none, as one that merges several:
// that which made what it stores, or else the last before it in its function. It may be nil.
func (p *Program) sourceNear(in *inst) (nearest *object.Location) {
	const reach = 256
	for i := in.index - 1; i >= max(in.index-reach, 0) && p.Code[i].Op != isa.SEndpgm && p.Code[i].Op != isa.SSetpcB64; i-- {
		before := &p.Code[i]
		if data := in.memory.Data[0]; data != nil && before.Source != nil && before.Dst[0].Overlaps(data) {
			return before.Source
		}
		nearest = cmp.Or(nearest, before.Source)
	}
	return nearest
}

// Variable is asked during the access.
func (n names) Variable(space ir.AddrSpace, address uint64) (name string, offset uint64) {
	if space == ir.GlobalSpace && address < launch.LowestAddress {
		return n.symbolAt(address)
	}
	buffer, _ := n.memory.Near(address)
	for i, arg := range n.launch.Args {
		switch start := n.dispatch.Pointers[i]; {
		case space == ir.GlobalSpace && arg.Kind == launch.Buffer && start == buffer:
			return cmp.Or(n.parameter(i), fmt.Sprint("buffer ", i)), address - start
		case space == ir.LocalSpace && arg.Kind == launch.Local && address-start < arg.Len():
			return cmp.Or(n.parameter(i), fmt.Sprint("local argument ", i)), address - start
		}
	}
	return n.resident(space, address)
}

func (n names) scope() object.Scope {
	return n.program.ScopeAt(n.program.Kernel(n.launch.Kernel).Entry)
}

func (n names) parameter(i int) string {
	if declared := n.scope().Parameters; len(declared) == len(n.argNames) {
		return cmp.Or(declared[i], n.argNames[i])
	}
	return n.argNames[i]
}

// resident looks in the kernel's LDS and frame, and in the frame of the function that runs. Where variables share a place, it names none.
func (n names) resident(space ir.AddrSpace, address uint64) (name string, offset uint64) {
	if space == ir.GlobalSpace {
		return "", 0
	}
	kernel := n.scope()
	all := append(n.calleeFrame(kernel), kernel.Residents...)
	all = slices.DeleteFunc(all, func(r object.Resident) bool { return r.Space != space })
	// What leaves LDS has left its only variable.
	alone := space == ir.LocalSpace && len(all) == 1 && all[0].Size == uint64(len(n.local))
	for _, r := range all {
		switch {
		case address < r.Offset || r.Size != 0 && address-r.Offset >= r.Size && !alone:
		case name != "" && name != r.Name:
			return "", 0
		default:
			name, offset = r.Name, address-r.Offset
		}
	}
	return name, offset
}

// calleeFrame returns the variables of the function that runs, at their addresses, unless that is the kernel.
func (n names) calleeFrame(kernel object.Scope) (frame []object.Resident) {
	w := n.Current()
	in := n.program.at(max(w.pc-1, 0))
	callee := n.program.ScopeAt(in.Address)
	if callee.Start == kernel.Start {
		return nil
	}
	// The stack pointer of code that reaches scratch memory through a buffer counts the bytes of all lanes.
	scale := uint64(n.waveSize)
	if in.info.Format == isa.Scratch || n.set.CPU.Generation >= target.GFX11 || scopesInBits(n.set) {
		scale = 1
	}
	for _, r := range callee.Residents {
		r.Offset += w.Scalar(isa.R(r.Base, 1)) / scale
		frame = append(frame, r)
	}
	return frame
}

func (n names) symbolAt(address uint64) (name string, offset uint64) {
	i := n.program.sectionNear(address)
	if i < 0 || address < n.program.Data[i].Address {
		return "", 0
	}
	for _, symbol := range n.program.SymbolsIn(n.program.Data[i].Address, address+1) {
		if symbol.Kind != object.Function {
			name, offset = symbol.Name, address-symbol.Address
		}
	}
	return name, offset
}

package code

import (
	"iter"

	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// Job is the compilation of one function with the parts split off it.
type Job struct {
	Source  *ir.Function
	CPU     *target.CPU
	Options *target.Options
	// Verify asks for the validators and the allocation checker between stages.
	Verify bool
	// External returns the code of a function that is no part of the job, or nil
	// for a declaration or a recursive call.
	External func(*ir.Global) *Function
	// Body returns the body of a callee, to inline.
	Body ir.Bodies
	// Cache is that of the source's module.
	Cache *Cache

	// The back end fills these in as it goes.
	Unit      *mir.Unit
	Functions []*Function

	callees map[*ir.Global]*Function
}

// Callee returns the finished code of a function, or nil if there is none yet.
func (j *Job) Callee(g *ir.Global) *Function {
	if g == nil {
		return nil
	}
	for _, part := range j.Source.WithParts() {
		if part.Global().Name == g.Name {
			return Find(j.Functions, g)
		}
	}
	callee, asked := j.callees[g]
	if !asked {
		if j.callees == nil {
			j.callees = map[*ir.Global]*Function{}
		}
		callee = j.External(g)
		j.callees[g] = callee
	}
	return callee
}

// Find returns the code of g among some functions, or nil.
func Find(functions []*Function, g *ir.Global) *Function {
	for _, f := range functions {
		if f.Global.Name == g.Name {
			return f
		}
	}
	return nil
}

// Contents is what goes into an assembly file.
type Contents struct {
	Module    *ir.Module
	CPU       *target.CPU
	Functions []*Function
	// Retargeted says that the CPU and the features that functions name do not count.
	Retargeted bool
	// Loadable says that the file is for a linker and a loader, and not only for a simulator.
	Loadable bool
}

// Globals yields the functions that have code in the file, and the globals that are no definitions of functions.
func (c Contents) Globals() iter.Seq[*ir.Global] {
	return func(yield func(*ir.Global) bool) {
		for _, f := range c.Functions {
			if !yield(f.Global) {
				return
			}
		}
		for _, g := range c.Module.Globals {
			if g.Source == nil && !yield(g) {
				return
			}
		}
	}
}

// File is the text of an assembly file around its functions.
type File struct{ Before, After string }

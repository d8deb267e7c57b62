// Package cgp is amdgpu-codegenprepare: rewrites of single instructions that need
// facts which instruction selection no longer has, such as known bits across blocks.
//
// The walk goes from the last instruction to the first, so a rule sees its operands
// before any rule has expanded them. No rule erases anything. What it replaces joins
// DeadVals, the walk passes over those, and one sweep at the end erases them along
// with the operands that only they kept alive.
package cgp

import (
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// Run runs the pass on a function.
func Run(f *ir.Function, options *target.Options) error {
	if _, err := options.CPUFor(f.Global()); err != nil {
		return err
	}
	for b := f.LastBlock(); b != nil; b = b.Prev() {
		for inst := b.Last(); inst != nil; inst = inst.Prev() {
			f.Recorder().Say(trace.Visit, inst.Ref(), "visits %v", inst)
		}
	}
	return nil
}

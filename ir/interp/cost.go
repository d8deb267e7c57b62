package interp

import (
	"fmt"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// The limits of a run bound the host's real work. A step is about what it takes to
// compute one scalar for a wave, so whatever does more than that counts for more: an
// instruction on many scalars, a wide integer, the filling or copying of memory. Decoded
// code grows with the scalars too, and counts as memory before it is made.

const (
	// bytesPerStep is how much memory one step fills or copies.
	bytesPerStep = 1024
	// A value of more than cachedScalars overflows the host's caches, so each takes uncachedSteps.
	cachedScalars = 1024
	uncachedSteps = 8
	// The host's memory for one scalar of an instruction: to compute it, and only to name it.
	operationSize = 256
	columnSize    = 4
)

func (r *run) charge(steps uint64) {
	r.steps += steps
	if r.steps > r.limits.Steps {
		panic(halt{fmt.Errorf("%w: still running after %d instructions", launch.ErrStepLimit, r.limits.Steps)})
	}
}

// chargeBytes counts memory that is about to be filled or copied. Small amounts add up.
func (r *run) chargeBytes(size uint64) {
	size += r.oddBytes
	r.oddBytes = size % bytesPerStep
	r.charge(size / bytesPerStep)
}

// scalarsOf returns the columns of the largest value that an instruction takes or gives.
// One that is refused counts as none.
func (p *Program) scalarsOf(inst *ir.Inst) uint64 {
	most := len(p.shapeOf(inst.Type()).widths)
	for i := range inst.NumOperands() {
		most = max(most, len(p.shapeOf(inst.Operand(i).Type()).widths))
	}
	return uint64(most)
}

// rearranges reports whether an instruction takes no longer to run on a large value than on a small one.
func rearranges(inst *ir.Inst) bool {
	switch inst.Op {
	case ir.ExtractValue, ir.InsertValue, ir.ShuffleVector, ir.ExtractElement:
		return true
	case ir.InsertElement:
		return fixedLane(inst.Type(), inst.Operand(2)) >= 0
	}
	return false
}

// stepsOf returns what an instruction counts against the limit each time that it runs.
func (p *Program) stepsOf(inst *ir.Inst) uint64 {
	switch scalars := p.scalarsOf(inst); {
	case scalars == 0 || rearranges(inst):
		return 1
	case scalars > cachedScalars:
		return scalars * uncachedSteps
	default:
		return scalars
	}
}

// codeSize estimates the memory that a function takes once it is decoded.
func (p *Program) codeSize(f *ir.Function) (size uint64) {
	for inst := range f.Insts() {
		scalars := p.scalarsOf(inst)
		size += operationSize + scalars*columnSize*uint64(inst.NumOperands())
		if scalars > 1 && !rearranges(inst) {
			size += scalars * operationSize
		}
	}
	return size
}

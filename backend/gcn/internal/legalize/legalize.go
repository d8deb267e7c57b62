package legalize

import (
	"wavestep/analysis/known"
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/floats"
	"wavestep/backend/internal/screen"
	"wavestep/backend/internal/split"
	"wavestep/backend/internal/structure"
	"wavestep/backend/opt/simplify"
	"wavestep/ir"
	"wavestep/ir/target"
)

// Prepare removes what never runs, and spells out the accesses that intrinsics hide from the optimisations.
func Prepare(f *ir.Function, cpu *target.CPU) error {
	if err := screen.CallBrs(f); err != nil {
		return err
	}
	trapIfForeign(f, cpu)
	containJumps(f)
	structure.Clean(f)
	if err := screenTokens(f); err != nil {
		return err
	}
	expand.Apply(f, tokens, variadics, unconstrained)
	if err := screen.Values(f); err != nil {
		return err
	}
	expand.ConstantExpressions(f)
	expand.Apply(f, expand.Hints, expand.BlockMoves, expand.Reductions, atomicCalls, waveReductions(cpu))
	expand.Apply(f, maskedAccesses, checksAllowed)
	lowerPixels(f)
	return nil
}

// Lower leaves only legal types and operations.
func Lower(f *ir.Function, cpu *target.CPU) error {
	structure.LowerSwitches(f)
	structure.SingleReturn(f)
	expand.Apply(f, flatAllocas, expand.KnownSpaces, atomics(cpu))
	if f.Global().IsKernel() {
		loadArguments(f)
	}
	split.Vectors(f, memory{}, pairing(cpu))
	facts := known.New(f).Unfrozen()
	expand.Apply(f, unlessPacked(cpu, widePointers, expand.Addresses, expand.IntegerIntrinsics, expand.Divisions,
		divisions(cpu, facts), floats.NarrowIntegers(facts), floats.Conversions, brainFloats, floats.Operations, functions)...)
	splitFatPointers(f)
	split.Integers(f)
	simplify.Run(f)
	return nil
}

// Structure gives the control flow the shape that exec masks need.
func Structure(f *ir.Function, _ *target.CPU) error {
	structure.Loops(f)
	return nil
}

// memory describes the loads and stores of gfx9.
type memory struct{}

func (memory) Widest(space ir.AddrSpace, size, align int64) int64 {
	switch space {
	case ir.ConstantSpace, ir.Constant32Space:
		if size >= 32 && align >= 4 {
			return min(size&^31, 64)
		}
	case ir.FlatSpace, ir.GlobalSpace, ir.FatSpace, ir.StridedSpace:
	default:
		if align < 4 {
			size = min(size, align)
		}
	}
	if size >= 4 {
		return min(size&^3, 16)
	}
	return min(size, 2)
}

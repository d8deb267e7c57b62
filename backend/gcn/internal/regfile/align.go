package regfile

// Counting is enough to know that values fit, if they count as their padded classes,
// none fragments its bank, and their sum is within the capacity on both sides of an instruction.
//
// For the vector banks, which are one run that starts at an even register, here is why.
// What lives across the instruction is packed from the bottom, tuples first, and leaves
// no gap. The tuples of either side follow from the next even register. That skips one
// only if the count so far is odd; theirs and the capacity are even, so it was to spare.
// Single registers then go wherever there is room.

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// alignmentSlack is how many SGPRs the alignment of tuples can waste.
const alignmentSlack = 4

// Alignment returns the number at whose multiples a value of a class may start.
func Alignment(set *isa.Set, class mir.Class) int {
	return set.Alignment(machine.FirstReg[class.Bank], int(class.Size))
}

// Aligned reports whether a value of a class may start at a register.
func Aligned(set *isa.Set, r mir.Reg, class mir.Class) bool { return int(r)%Alignment(set, class) == 0 }

// Padded returns the class that a value counts as: an aligned vector tuple takes whole pairs.
func Padded(set *isa.Set, class mir.Class) mir.Class {
	if class.Bank != mir.Scalar {
		class.Size = ir.AlignUp(class.Size, uint8(Alignment(set, class)))
	}
	return class
}

// Pressure measures a function by the padded classes of its temps.
func Pressure(f *machine.Function) *mir.Pressure {
	return mir.NewPaddedPressure(f.Function, func(class mir.Class) mir.Class { return Padded(f.Set, class) })
}

// Capacity returns how many of the usable registers can be live at once and
// still be sure to fit, unless one of the values [Fragments] the bank.
func Capacity(set *isa.Set, bank mir.Bank, usable mir.RegSet) int {
	n := usable.Len()
	if bank == mir.Scalar {
		return n - alignmentSlack
	}
	return n - n%Alignment(set, mir.Class{Bank: bank, Size: 2})
}

// Fragments reports whether a value may find no place even within the capacity, because
// the stack registers part the SGPRs into two runs, or because alignment wastes room after it.
func Fragments(class mir.Class) bool {
	return class.Bank == mir.Scalar && (class.Size > 4 || class.Size == 3)
}

// Find returns the lowest place for a value among the free registers.
func Find(set *isa.Set, free mir.RegSet, class mir.Class) (mir.Reg, bool) {
	align := mir.Reg(Alignment(set, class))
	for r := range free.All() {
		if r&(align-1) == 0 && free.HasAll(r, int(class.Size)) {
			return r, true
		}
	}
	return 0, false
}

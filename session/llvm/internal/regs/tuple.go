package regs

import (
	"fmt"
	"math/bits"
	"strings"

	"wavestep/session/internal/dump"
)

// Tuple is a run of physical registers, or else a special one such as $vcc.
type Tuple struct {
	special     string
	bank        string // sgpr, vgpr or agpr
	first, size int
}

func tupleOf(physical string) Tuple {
	units := Units(physical)
	if len(units) == 0 || units[0].lanes != lanesOf(32) {
		return Tuple{special: strings.Clone(physical)}
	}
	return Tuple{bank: units[0].Name[1:5], first: units[0].Index, size: len(units)}
}

// Holding returns all that a virtual register has, given the physical one that stands for an operand of it.
func Holding(virtual dump.Operand, physical string, waveSize int) Tuple {
	if virtual.Sub == "" {
		return tupleOf(physical)
	}
	units := Units(physical)
	if len(units) == 0 {
		return tupleOf(strings.TrimSuffix(strings.TrimSuffix(physical, "_lo"), "_hi"))
	}
	t := tupleOf(units[0].Name)
	t.first -= bits.TrailingZeros64(uint64(subLanes(virtual.Sub))) / 2
	t.size = classNamed(virtual.Class, waveSize).all.registers()
	return t
}

// Units returns the name of each of its 32-bit registers.
func (t Tuple) Units() (names []string) {
	for i := range t.size {
		names = append(names, fmt.Sprint("$", t.bank, t.first+i))
	}
	return names
}

// String spells it as assembly does.
func (t Tuple) String() string {
	switch {
	case t.bank == "":
		return t.special
	case t.size == 1:
		return fmt.Sprint(t.bank[:1], t.first)
	}
	return fmt.Sprintf("%s[%d:%d]", t.bank[:1], t.first, t.first+t.size-1)
}

// Short spells a physical register as assembly does, and leaves a virtual one as it is.
func Short(register string) string { return tupleOf(register).String() }

package regs

import (
	"math/bits"
	"strconv"
	"strings"

	"wavestep/analysis"
	"wavestep/ir/lazy"
)

// uncounted is the bank of exec, vcc and their kin, and of a virtual register that has none yet.
const uncounted analysis.Bank = analysis.NumBanks

// lanes is a part of a register, with a bit for each 16 bits of it, as in LLVM's lane masks.
type lanes uint64

func lanesOf(bitWidth int) lanes { return 1<<((bitWidth+15)/16) - 1 }

// registers counts the 32-bit registers that the lanes touch.
func (l lanes) registers() int { return bits.OnesCount64(uint64(l|l>>1) & 0x5555555555555555) }

// subLanes reads a sub-register such as sub2_sub3, hi16 or sub1_lo16.
func subLanes(sub string) (l lanes) {
	word := 0
	for part := range strings.SplitSeq(sub, "_") {
		switch part {
		case "lo16":
			return 1 << (2 * word)
		case "hi16":
			return 2 << (2 * word)
		}
		n, _ := strconv.ParseUint(strings.TrimPrefix(part, "sub"), 10, 5)
		word = int(n)
		l |= 3 << (2 * word)
	}
	return l
}

// class is the bank and the extent of a virtual register.
type class struct {
	bank analysis.Bank
	all  lanes
}

var (
	digits = lazy.MustCompile(`\d+`)
	// genericType matches a type of GlobalISel: s32, p1, <4 x s16>.
	genericType = lazy.MustCompile(`\((?:<(\d+) x )?([a-z]+)(\d+)`)
	pointerBits = map[int]int{0: 64, 1: 64, 4: 64, 7: 160, 8: 128, 9: 192}
)

// classNamed reads a class such as vreg_128_align2, or a bank with a type such as sgpr(s64).
func classNamed(text string, waveSize int) class {
	name, _, _ := strings.Cut(text, "(")
	width, _ := strconv.Atoi(digits.FindString(name))
	if m := genericType.FindStringSubmatch(text); m != nil && width == 0 {
		elements, _ := strconv.Atoi(m[1])
		width, _ = strconv.Atoi(m[3])
		if m[2] == "p" {
			width = max(pointerBits[width], 32)
		}
		width = max(width*max(elements, 1), 16)
	}
	bank := uncounted
	switch family, _, _ := strings.Cut(name, "_"); {
	case name == "vcc" || width == 1: // a bit for each lane of the wave
		bank, width = analysis.Scalar, waveSize
	case family == "agpr" || family == "areg":
		bank = analysis.Accumulator
	case family == "vgpr" || family == "vreg" || family == "av" || family == "vs":
		bank = analysis.Vector
	case family == "sreg" || strings.Contains(name, "sgpr"):
		bank = analysis.Scalar
	}
	return class{bank, lanesOf(min(max(width, 16), 1024))}
}

var bankNames = map[string]analysis.Bank{"sgpr": analysis.Scalar, "vgpr": analysis.Vector, "agpr": analysis.Accumulator}

// Unit is one physical 32-bit register.
type Unit struct {
	Name  string // such as $vgpr3
	Bank  analysis.Bank
	Index int
	lanes lanes
}

// Units splits a physical register such as $vgpr2_vgpr3 or $vgpr1_hi16. Special registers have none.
func Units(name string) (units []Unit) {
	for part := range strings.SplitSeq(strings.TrimPrefix(name, "$"), "_") {
		if bank, ok := bankNames[part[:min(len(part), 4)]]; ok {
			index, _ := strconv.Atoi(part[4:])
			units = append(units, Unit{"$" + part, bank, index, lanesOf(32)})
		} else if len(units) > 0 {
			units[len(units)-1].lanes = subLanes(part)
		}
	}
	return units
}

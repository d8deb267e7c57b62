package analysis

import (
	"cmp"
	"fmt"

	"wavestep/ir/target"
)

// Registers is a number of 32-bit registers of each file. Its VGPRs take in the AGPRs: see [WithAGPRs].
type Registers struct {
	VGPRs int `json:"vgprs"`
	SGPRs int `json:"sgprs"`
}

// WithAGPRs returns how many VGPRs stand for so many VGPRs and AGPRs. Where the
// two share a file they add up, and otherwise the larger number decides.
func WithAGPRs(cpu *target.CPU, vgprs, agprs int) int {
	const firstAGPRAlignment = 4
	if cpu.SharesVectorFile() && agprs > 0 {
		return divideUp(vgprs, firstAGPRAlignment)*firstAGPRAlignment + agprs
	}
	return max(vgprs, agprs)
}

func (r Registers) plus(n int, other Registers) Registers {
	return Registers{r.VGPRs + n*other.VGPRs, r.SGPRs + n*other.SGPRs}
}

// Max returns the larger number of each file.
func (r Registers) Max(other Registers) Registers {
	return Registers{max(r.VGPRs, other.VGPRs), max(r.SGPRs, other.SGPRs)}
}

// Compare orders by VGPRs, which are the scarcer, and then by SGPRs.
func (r Registers) Compare(other Registers) int {
	return cmp.Or(cmp.Compare(r.VGPRs, other.VGPRs), cmp.Compare(r.SGPRs, other.SGPRs))
}

// String leaves out a file of which there are none.
func (r Registers) String() string {
	switch {
	case r.SGPRs == 0:
		return counted(r.VGPRs, "VGPR")
	case r.VGPRs == 0:
		return counted(r.SGPRs, "SGPR")
	}
	return counted(r.VGPRs, "VGPR") + ", " + counted(r.SGPRs, "SGPR")
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func divideUp(n, by int) int { return (n + by - 1) / by }

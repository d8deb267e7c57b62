package analysis

import (
	"cmp"
	"fmt"
	"strings"

	"wavestep/ir/target"
)

// Bank is a file of registers.
type Bank uint8

// The banks.
const (
	Scalar      Bank = iota // SGPRs, with one value for the wave
	Vector                  // VGPRs, with one value for each lane
	Accumulator             // AGPRs: like VGPRs, but few instructions can name them

	NumBanks = iota
)

func (b Bank) String() string { return [...]string{"scalar", "vector", "accumulator"}[b] }

// Noun returns what one register of the bank is called.
func (b Bank) Noun() string { return [...]string{"SGPR", "VGPR", "AGPR"}[b] }

// Registers is a number of 32-bit registers of each bank.
type Registers struct {
	VGPRs int `json:"vgprs"`
	SGPRs int `json:"sgprs"`
	// AGPRs is 0 in a figure that is shown, whose VGPRs take them in: see [Registers.Folded].
	AGPRs int `json:"-"`
}

func (r *Registers) count(bank Bank) *int {
	switch bank {
	case Scalar:
		return &r.SGPRs
	case Vector:
		return &r.VGPRs
	}
	return &r.AGPRs
}

// Of returns the number in one bank.
func (r Registers) Of(bank Bank) int { return *r.count(bank) }

// With returns the count with n more in one bank.
func (r Registers) With(bank Bank, n int) Registers {
	*r.count(bank) += n
	return r
}

// Folded returns the count with its AGPRs among its VGPRs, which is how they bear on occupancy.
func (r Registers) Folded(cpu *target.CPU) Registers {
	return Registers{VGPRs: WithAGPRs(cpu, r.VGPRs, r.AGPRs), SGPRs: r.SGPRs}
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
	return Registers{r.VGPRs + n*other.VGPRs, r.SGPRs + n*other.SGPRs, r.AGPRs + n*other.AGPRs}
}

// Plus returns the sum in each file.
func (r Registers) Plus(other Registers) Registers { return r.plus(1, other) }

// Max returns the larger number of each file.
func (r Registers) Max(other Registers) Registers {
	return Registers{max(r.VGPRs, other.VGPRs), max(r.SGPRs, other.SGPRs), max(r.AGPRs, other.AGPRs)}
}

// Compare orders by vector registers, which are the scarcer, and then by SGPRs.
func (r Registers) Compare(other Registers) int {
	return cmp.Or(cmp.Compare(r.VGPRs+r.AGPRs, other.VGPRs+other.AGPRs), cmp.Compare(r.SGPRs, other.SGPRs))
}

// String leaves out a bank of which there are none.
func (r Registers) String() string {
	var parts []string
	for _, bank := range [...]Bank{Vector, Accumulator, Scalar} {
		if n := r.Of(bank); n != 0 {
			parts = append(parts, counted(n, bank.Noun()))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "0 VGPRs")
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func divideUp(n, by int) int { return (n + by - 1) / by }

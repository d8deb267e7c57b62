// Package simulate holds what the simulators of all targets have in common.
package simulate

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"wavestep/ir/launch"
	"wavestep/ir/source"
)

// Simulator is a back end's way to run its code.
type Simulator struct {
	// Recognizes tells its assembly from that of other back ends. It is nil for the usual one.
	Recognizes func(text string) bool
	Load       func(name, text string) (Program, error)
}

// Program is loaded code.
type Program interface {
	// Run executes one launch on fresh memory. An error in the running code is a *launch.Fault.
	Run(launch.Launch, launch.Limits) (*launch.Result, error)
}

// Lanes yields the lanes of a mask in ascending order.
func Lanes(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; mask != 0; mask &= mask - 1 {
			// The remainder spares the callers their bounds checks.
			if !yield(bits.TrailingZeros64(mask) % 64) {
				return
			}
		}
	}
}

// NoSuchKernel returns the error for a launch of a kernel that is not among those of the file.
func NoSuchKernel(file, wanted string, kernels []string) error {
	const listed = 10
	if len(kernels) == 0 {
		return fmt.Errorf("%s has no kernel", file)
	}
	if len(kernels) > listed {
		kernels = slices.Concat(kernels[:listed], []string{"..."})
	}
	return fmt.Errorf("%s has no kernel %q; it has %s", file, wanted, source.Printable(strings.Join(kernels, ", ")))
}

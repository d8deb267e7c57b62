// Package samples holds the examples that are built into the program.
//
// A sample is the file NAME.ll. Its first line is a comment on what to watch for. NAME.json may launch it.
package samples

import (
	"embed"
	"strings"
)

//go:embed *.ll *.json
var files embed.FS

// tour lists the samples in the order in which a newcomer should meet them.
var tour = []string{
	// The IR passes.
	"rsq", "mul24", "division", "out-args", "inline", "byte-vectors",
	// The back end.
	"divergent-loop", "restrict", "wave32-loop", "matrix-product", "spills", "calls", "return-address", "r600-structs", "r600-loop",
	// The execution.
	"divergent-lanes", "race",
	// One for each other bug switch.
	"div-narrow-sign", "div24-inexact", "div64-shrink", "fract-infinity", "fold-denormal", "rsq-ninf", "sqrt-half",
	"slice-placement", "nonnull-offset", "forward-erase", "widen-noundef", "coerce-terminator", "coerce-before-landingpad",
	"out-arg-store-order", "out-arg-stale-load", "out-arg-return-attrs", "out-arg-noinline", "out-arg-poison-pointer",
	"out-arg-align", "out-arg-call-conv",
}

// Sample is one example.
type Sample struct {
	Name  string
	Watch string // one line on what to watch for
	Text  string // the IR
	// Launch is a launch file for it, or "".
	Launch string
}

// All returns every sample, in the order of the tour.
func All() []Sample {
	all := make([]Sample, len(tour))
	for i, name := range tour {
		all[i], _ = Lookup(name)
	}
	return all
}

// Lookup returns the sample of a name.
func Lookup(name string) (Sample, bool) {
	data, err := files.ReadFile(name + ".ll")
	first, _, _ := strings.Cut(string(data), "\n")
	launch, _ := files.ReadFile(name + ".json")
	return Sample{name, strings.Trim(first, "; \r"), string(data), string(launch)}, err == nil
}
